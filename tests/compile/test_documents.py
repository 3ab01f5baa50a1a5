"""Word and PDF files, from the file to what a client or a chat gets."""

import subprocess
import sys
import zlib
from base64 import b64decode

import pytest

import promptc
import promptc_runtime
from promptc.workspace import Workspace
from support import PNG, write
from support.documents import PICTURE, paragraph, pdf, placed, run, word
from support.inline import inline

MIB = 2**20


def text_of(folder, name, content):
    write(folder, {"p.yaml": f"messages: [resource: {{file: {name}, as: text}}]", name: content})
    return promptc.load(folder).get("p")["messages"][0]["content"]["resource"]["text"]


def reported(folder, files):
    workspace = Workspace(write(folder, files))
    workspace.refresh()
    return [d for d in workspace.diagnostics() if d.code != "missing-description"], bool(workspace.errors())


def item(text, list_id, depth=0):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>')


def level(depth, style, text):
    return f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'


def test_word_is_read_with_every_change_accepted_and_no_comment(tmp_path):
    changed = (
        f"{run('Within ')}<w:del><w:r><w:delText>14</w:delText></w:r></w:del><w:ins>{run('30')}</w:ins>"
        f"<w:moveFrom>{run(' moved')}</w:moveFrom>{run(' secret', '<w:vanish/>')}"
        f"<w:sdt><w:sdtContent>{run(' days')}</w:sdtContent></w:sdt><w:r><w:instrText>PAGE</w:instrText></w:r>"
        f'<w:r><w:commentReference w:id="1"/><w:footnoteReference w:id="7"/></w:r>{run("old", "<w:strike/>")}'
    )
    content = word(
        paragraph("Rückgabe", '<w:pStyle w:val="Mine"/>') + paragraph(changed),
        styles='<w:style w:styleId="berschrift2"><w:pPr><w:outlineLvl w:val="1"/></w:pPr></w:style>'
        '<w:style w:styleId="Mine"><w:basedOn w:val="berschrift2"/></w:style>',
        footnotes=f'<w:footnote w:id="7">{paragraph("Of delivery.")}</w:footnote>',
        comments=f'<w:comment w:id="1">{paragraph("Is this right?")}</w:comment>',
    )
    assert text_of(tmp_path, "a.docx", content) == "## Rückgabe\n\nWithin 30 days[^1]~~old~~\n\n[^1]: Of delivery.\n"


def test_clauses_keep_the_numbers_that_word_shows(tmp_path):
    levels = level(0, "decimal", "%1.") + level(1, "decimal", "%1.%2") + level(2, "lowerRoman", "(%3)")
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        f'<w:abstractNum w:abstractNumId="1">{level(0, "bullet", "o")}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="1"/></w:num>'
        f'<w:num w:numId="3"><w:abstractNumId w:val="0"/>{restart}</w:num>'
    )
    items = [(1, 0), (1, 1), (2, 0), (1, 0), (1, 1), (1, 2), (1, 2), (3, 0), (3, 0), (0, 0)]
    text = text_of(tmp_path, "a.docx", word("".join(item("x", *each) for each in items), numbering=numbering))
    marks = ["1. ", "   1.1 ", "- ", "2. ", "   2.1 ", "      (i) ", "      (ii) ", "1. ", "2. ", ""]
    assert text == "\n\n".join(f"{mark}x" for mark in marks) + "\n"


def test_a_merged_cell_of_a_word_table_counts_in_each_row_and_a_deleted_row_in_none(tmp_path):
    def row(*cells, settings=""):
        inside = "".join(f"<w:tc><w:tcPr>{merge}</w:tcPr>{paragraph(text)}</w:tc>" for text, merge in cells)
        return f"<w:tr><w:trPr>{settings}</w:trPr>{inside}</w:tr>"

    rows = (
        row(("Where", '<w:gridSpan w:val="2"/>'), ("Days", "")),
        row(("EU", '<w:vMerge w:val="restart"/>'), ("DE", ""), ("14", "")),
        row(("", "<w:vMerge/>"), ("FR", ""), ("30", "")),
        row(("US", ""), settings="<w:del/>"),
    )
    expected = "| Where | Where | Days |\n| --- | --- | --- |\n| EU | DE | 14 |\n| EU | FR | 30 |\n"
    assert text_of(tmp_path, "a.docx", word(f"<w:tbl>{''.join(rows)}</w:tbl>")) == expected


def test_a_raised_digit_and_a_sign_from_a_symbol_font_keep_their_meaning(tmp_path):
    raised = run("6", '<w:vertAlign w:val="superscript"/>')
    body = f'<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>{run("10")}{raised}{run("x", "<w:dstrike/>")}'
    body += run("\uf0fc", '<w:rFonts w:ascii="Wingdings"/>') + '<w:r><w:sym w:font="Other" w:char="F041"/></w:r>'
    assert text_of(tmp_path, "a.docx", word(paragraph(body))) == "≥10⁶~~x~~✓[symbol]\n"


def test_a_word_formula_keeps_its_meaning_on_one_line(tmp_path):
    def part(name, *inside):
        texts = (item if item.startswith("<") else f"<m:r><m:t>{item}</m:t></m:r>" for item in inside)
        return f"<m:{name}>{''.join(texts)}</m:{name}>"

    formulas = {
        "(a+b)/(2)": part("f", part("num", "a+b"), part("den", "2")),
        "P(1+r)^(n)": part("e", "P", part("sSup", part("e", part("d", part("e", "1+r"))), part("sup", "n"))),
        "[x)": part("d", part("dPr", '<m:begChr m:val="["/>'), part("e", "x")),
        "√(x)": part("rad", part("deg"), part("e", "x")),
        "(x)^(1/3)": part("rad", part("deg", "3"), part("e", "x")),
        "∑_(i) i": part("nary", part("naryPr", '<m:chr m:val="∑"/>'), part("sub", "i"), part("sup"), part("e", "i")),
        "1, 2; 3": part("m", part("mr", part("e", "1"), part("e", "2")), part("mr", part("e", "3"))),
    }
    body = "".join(paragraph(part("oMath", formula)) for formula in formulas.values())
    assert text_of(tmp_path, "a.docx", word(body)).strip().split("\n\n") == list(formulas)


def test_each_goes_in_its_usual_form_unless_told_and_a_pdf_as_text_where_only_text_can_go(tmp_path):
    files = {"a.docx": word(paragraph("From Word")), "b.pdf": pdf(placed("From PDF"))}
    prompts = {
        "usual.yaml": "messages: [resource: a.docx, resource: b.pdf]",
        "files.yaml": "messages: [resource: {file: a.docx, as: file}, resource: {file: b.pdf, as: file}]",
    }
    inline("build", write(tmp_path / "c", files | prompts), cwd=tmp_path)
    catalog = promptc_runtime.load(tmp_path / "dist/c.promptc")
    document, portable = (message.content.resource for message in catalog.render("usual").messages)
    assert (document.text, b64decode(portable.blob)) == ("From Word\n", files["b.pdf"])
    assert catalog.text("usual") == (
        "--- a.docx ---\nFrom Word\n--- end of a.docx ---\n\n--- b.pdf ---\nFrom PDF\n--- end of b.pdf ---"
    )
    assert [b64decode(m.content.resource.blob) for m in catalog.render("files").messages] == [*files.values()]
    assert "From PDF" not in catalog.text("files")


LOCK = f"/Encrypt <</Filter /Standard /V 1 /R 2 /O <{'11' * 32}> /U <{'22' * 32}> /P -4>> /ID [<00> <00>]"
UNREADABLE = {
    "cut.docx": (lambda: word(paragraph("x"))[:-40], "is damaged", True),
    "text.docx": (lambda: b"Just text", "is damaged", True),
    "locked.docx": (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "is locked with a password", True),
    "empty.docx": (lambda: word(""), "has no text", True),
    "huge.docx": (lambda: word(" " * 21 * MIB), "more than 20 MiB", True),
    "many.docx": (lambda: word("<w:p/>" * 1_000_000), "more than 1,000,000 pieces", True),
    "cut.pdf": (lambda: pdf(placed("x"))[:40], "is damaged", True),
    "picture.pdf": (lambda: PNG, "is damaged", True),
    "locked.pdf": (lambda: pdf(placed("x"), trailer=LOCK), "is locked with a password", True),
    "scan.pdf": (lambda: pdf(PICTURE), "has no text", False),
    "long.pdf": (lambda: pdf(*[placed("x")] * 501), "more than 500 pages", False),
    "huge.pdf": (lambda: pdf(" " * 51 * MIB), "more than 50 MiB", False),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_document_that_gives_no_text_says_why(tmp_path, name):
    make, cause, is_always_an_error = UNREADABLE[name]
    write(tmp_path, {name: make()})
    for resource, fails in ((name, is_always_an_error), (f"{{file: {name}, as: text}}", True)):
        [found], failed = reported(tmp_path, {"p.yaml": f"messages: [resource: {resource}]"})
        assert (found.code, cause in found.message, failed) == ("bad-document", True, fails)
    assert reported(tmp_path, {"p.yaml": f"messages: [resource: {{file: {name}, as: file}}]"}) == ([], False)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's memory.")
def test_a_pdf_that_would_fill_the_memory_is_refused(tmp_path):
    packer = zlib.compressobj()
    first, again = (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    bomb = zlib.compress(first + again * 800 + packer.flush())
    head, _, rest = pdf("x").partition(b"<</Filter")
    stream = b"<</Filter [/Fl /Fl] /Length %d>>\nstream\n%s\nendstream" % (len(bomb), bomb)
    files = {"a.pdf": head + stream + rest.partition(b"endstream")[2]}
    [found], failed = reported(tmp_path, files | {"p.yaml": "messages: [resource: {file: a.pdf, as: text}]"})
    assert failed and "more time or memory" in found.message


@pytest.mark.parametrize("use", ["messages: [resource: NOTES]", "tables: {t: t.csv}\ntemplate: '{{ t }}'"])
def test_a_merge_conflict_in_an_attached_text_or_a_table_is_an_error(tmp_path, use):
    text = "Plan,EUR\n<<<<<<< HEAD\nPro,1\n=======\nPro,2\n>>>>>>> other\n"
    [found], failed = reported(tmp_path, {"p.yaml": use, "NOTES": text, "t.csv": text})
    assert (found.code, failed) == ("merge-conflict", True)


def test_an_icon_has_a_limit(tmp_path):
    [found], _ = reported(tmp_path, {"p.yaml": "icon: a.png\ntemplate: Hi", "a.png": PNG + bytes(16 * 1024)})
    assert found.message == "`a.png` is larger than the limit for an icon, 16 KiB."


def test_a_catalog_without_documents_or_workbooks_loads_none_of_their_libraries(tmp_path):
    write(tmp_path, {"p.yaml": "tables: {t: t.csv}\ntemplate: '{{ t }}'", "t.csv": "a,b\n1,2\n"})
    program = "import sys, promptc; promptc.load('.'); print({'docx', 'pypdfium2', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "set()\n"
