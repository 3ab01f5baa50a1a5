"""Small Word, PDF and Excel files, made from their parts."""

import io
import zipfile
import zlib

import openpyxl

_W = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def paragraph(text, settings=""):
    runs = text if text.startswith("<") else run(text)
    return f"<w:p><w:pPr>{settings}</w:pPr>{runs}</w:p>"


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(body, **parts):
    """`parts` are the insides of `styles`, `numbering`, `footnotes`, `header` and so on. Its name is each one's id."""

    def links(targets):
        each = (f'<Relationship Id="{kind}" Type="{_OFFICE}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(each)}</Relationships>'

    kinds = {"document": "document.main"} | {name: name for name in parts}
    types = (
        f'<Override PartName="/word/{name}.xml" ContentType="{_TYPE}.{kind}+xml"/>' for name, kind in kinds.items()
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{_PACKAGE}/content-types">{"".join(types)}</Types>')
        archive.writestr("_rels/.rels", links({"officeDocument": "word/document.xml"}))
        archive.writestr("word/_rels/document.xml.rels", links({name: f"{name}.xml" for name in parts}))
        for name, inside in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {_W}>{inside}</w:{name}>")
    return data.getvalue()


PICTURE = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI "


def placed(text, x=50, y=700, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def pdf(*pages, trailer="", glyphs=None, notes=""):
    """Each page is its drawing commands. Readers rebuild the table of offsets that this leaves out.

    `glyphs` gives the text that a letter of the font stands for. `notes` are each page's annotations.
    """
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    meanings = f"/ToUnicode {3 + 2 * len(pages)} 0 R" if glyphs else ""
    font = f"/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica {meanings}>>>>>>"
    about = f"/MediaBox [0 0 600 800] {font} /Annots [{notes}]"
    objects = [
        b"<</Type /Catalog /Pages 2 0 R /AcroForm <</Fields []>>>>",
        f"<</Type /Pages /Kids [{kids}] /Count {len(pages)}>>".encode(),
    ]
    for n, page in enumerate(pages):
        packed = zlib.compress(page.encode())
        objects.append(f"<</Type /Page /Parent 2 0 R {about} /Contents {4 + 2 * n} 0 R>>".encode())
        objects.append(b"<</Filter /FlateDecode /Length %d>>\nstream\n%s\nendstream" % (len(packed), packed))
    if glyphs:
        pairs = " ".join(f"<{ord(glyph):02x}> <{text.encode('utf-16-be').hex()}>" for glyph, text in glyphs.items())
        cmap = f"{len(glyphs)} beginbfchar {pairs} endbfchar".encode()
        objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(cmap), cmap))
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + f"trailer\n<</Root 1 0 R {trailer}>>\n%%EOF".encode()


def workbook(rows, **formats):
    """`formats` gives cells such as `B2` their number formats."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    book.save(data := io.BytesIO())
    return data.getvalue()
