"""A Word document as Markdown, as it reads with every tracked change accepted.

python-docx opens the package. Its own `text` leaves out insertions, content controls and text boxes, so `blocks` and
`inline` walk the elements.
"""

import io
import re
import zipfile

import docx

from promptc_runtime.limits import MIB

from ..errors import DocumentError, NoTextError, too_long
from ..result import PICTURE_MARK, Text
from .blocks import Document

MOST_UNPACKED = 20 * MIB
MOST_TAGS = 1_000_000

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_STRICT_NAMESPACE = re.compile(rb'="http://purl\.oclc\.org/ooxml/(\w+)/')
_SAVE_AGAIN = 'Open it in Word, and save it as a "Word Document (.docx)" without a password.'


def read(data: bytes) -> Text:
    if data.startswith(_OLD_OR_LOCKED):
        raise DocumentError("is locked with a password, or is in Word's old format", _SAVE_AGAIN)
    try:
        document = Document(docx.Document(_only_xml(data)).part)
        text = document.markdown()
    except DocumentError:
        raise
    except Exception:  # zipfile, lxml and python-docx raise a dozen kinds between them
        raise DocumentError("is damaged, or is not a Word document", _SAVE_AGAIN) from None
    if not text.replace(PICTURE_MARK, "").strip():
        raise NoTextError("has no text in it", "Pictures in it are not read. Attach each as an `image`.")
    return Text(text + "\n", "text/markdown", document.unread)


def _only_xml(data: bytes) -> io.BytesIO:
    """The same package with its pictures emptied. python-docx would unpack every part, whatever its size."""
    left, tags, copy = MOST_UNPACKED, 0, io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            part = source.open(name).read(left + 1) if name.endswith((".xml", ".rels")) else b""
            if (left := left - len(part)) < 0:
                raise too_long(f"{MOST_UNPACKED // MIB} MiB of text and formatting")
            if (tags := tags + part.count(b"<")) > MOST_TAGS:
                raise too_long(f"{MOST_TAGS:,} pieces of text and formatting")
            target.writestr(name, _as_transitional(part))
    return copy


def _as_transitional(part: bytes) -> bytes:
    """A "Strict Open XML Document" has the same elements in other namespaces, which python-docx does not know."""
    return _STRICT_NAMESPACE.sub(rb'="http://schemas.openxmlformats.org/\1/2006/', part)
