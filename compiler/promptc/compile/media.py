"""What kind of file an attachment is. The answer is the same on every machine, so the host's tables are not asked."""

import posixpath
import re
from contextlib import suppress

TEMPLATE_EXTENSIONS = (".md", ".txt", ".jinja", ".j2")
"""Those of the files that the studio takes for shared text, unless a prompt attaches them."""
TEXT_TYPES = {
    **dict.fromkeys((".md", ".markdown"), "text/markdown"),
    **dict.fromkeys((".txt", ".log"), "text/plain"),
    **dict.fromkeys((".html", ".htm"), "text/html"),
    **dict.fromkeys((".yaml", ".yml"), "application/yaml"),
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".css": "text/css",
    ".js": "text/javascript",
    ".py": "text/x-python",
    ".rst": "text/x-rst",
    ".json": "application/json",
    ".xml": "application/xml",
    ".toml": "application/toml",
    ".sql": "application/sql",
    ".svg": "image/svg+xml",
}
OFFICE_TYPES = {
    ".doc": "application/msword",
    ".xls": "application/vnd.ms-excel",
    ".ppt": "application/vnd.ms-powerpoint",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".odp": "application/vnd.oasis.opendocument.presentation",
}
_USUAL_NAMES = {"audio/x-wav": "audio/wav", "audio/x-flac": "audio/flac", "audio/x-aiff": "audio/aiff"}
_SVG = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>)*+<svg[\s>]", re.DOTALL
)
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]|\A%PDF-")


def extension(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def is_plain_text(path: str, content: bytes) -> bool:
    """Whether it is meant as text, going by its name or else by its content."""
    if extension(path) in TEXT_TYPES:
        return True
    if extension(path) not in (".pdf", *OFFICE_TYPES) and b"\0" not in content and not content.startswith(b"%PDF-"):
        with suppress(UnicodeDecodeError):
            content.decode()
            return True
    return False


def sniff(content: bytes) -> str:
    """The MIME type that the content itself shows."""
    if _SVG.match(content):
        return "image/svg+xml"
    if re.match(rb"\xff[\xe2\xe3]", content):  # the lowest rates of MP3, which `filetype` does not know
        return "audio/mpeg"
    import filetype  # slow to load

    start = content[:8192]
    # Some signatures are as short as `BM`, which plain text can start with too.
    mime_type = (_BINARY.search(start) and filetype.guess_mime(start)) or "application/octet-stream"
    return _USUAL_NAMES.get(mime_type, mime_type)
