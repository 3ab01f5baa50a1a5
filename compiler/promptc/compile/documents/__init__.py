"""The text of Word and PDF files. Their libraries are slow to import, so each is loaded when it is first needed."""

from collections.abc import Collection

from promptc_runtime.words import count

from ...diagnostics import Span
from ...source.files import Content
from ...source.reader import Reader
from .errors import DocumentError, NoTextError
from .result import Text, Unread

__all__ = [
    "DocumentError",
    "NoTextError",
    "Text",
    "extract",
    "is_document",
    "is_pdf",
    "is_word",
    "read_text",
    "unseen_text",
]

_UNREAD: dict[Unread, str] = {
    "pictures": "pictures",
    "charts": "charts or diagrams",
    "objects": "other files inside it",
    "symbols": "symbols that its fonts do not name",
    "fields": "fields that only Word can work out",
    "white text": "text that is tiny or in the colour of its background",
    "list numbers": "list numbers in a style that is sent as digits",
}


def is_word(path: str) -> bool:
    return path.lower().endswith(".docx")


def is_pdf(path: str, data: bytes = b"") -> bool:
    return path.lower().endswith(".pdf") or data.startswith(b"%PDF-")


def is_document(path: str) -> bool:
    return is_word(path) or is_pdf(path)


def extract(path: str, content: Content) -> Text | DocumentError:
    """The text, or why there is none. It is worked out once for all who ask."""
    if "document" not in content.memo:
        try:
            content.memo["document"] = _extract(path, content.data)
        except DocumentError as error:
            content.memo["document"] = type(error)(error.problem, error.help)  # without the frames that it holds
    return content.memo["document"]  # type: ignore[no-any-return]


def _extract(path: str, data: bytes) -> Text:
    if is_pdf(path, data):
        from .pdf import read
    else:
        from .word import read
    return read(data)


def read_text(reader: Reader, path: str, span: Span, content: Content, accepted: Collection[str] = ()) -> Text | None:
    """The text, where it is asked for. Having none is an error. What is unread gets a warning, unless `accepted`."""
    text = extract(path, content)
    if isinstance(text, DocumentError):
        reader.found.error("bad-document", span, f"`{path}` {text.problem}.", text.help)
        return None
    unread = [kind for kind in _UNREAD if kind in text.unread]
    if new := [_UNREAD[kind] for kind in unread if kind not in accepted]:
        message = f"Not all of `{path}` can be sent as text. It has {', and '.join(new)}."
        help = (
            "A mark stands in the place of each. Put what matters into words in the document. If the rest is enough, "
            f"attach it as `resource: {{file: ..., as: text, leave_out: [{', '.join(unread)}]}}`."
        )
        reader.found.warning("bad-document", span, message, help)
    return text


def unseen_text(path: str, text: Text) -> str:
    """A sentence on the text in a PDF that no viewer shows. Empty if there is none."""
    if not (pages := text.pages_with_unseen_text):
        return ""
    others = f" and on {count(len(pages) - 1, 'other page')}" if len(pages) > 1 else ""
    return f"`{path}` has text that no viewer shows, on page {pages[0]}{others}. The model may read it in the file."
