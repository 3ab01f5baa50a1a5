"""A Word file gives what Word shows, and says what it cannot give."""

import io
import zipfile

import pytest

from promptc.compile.documents import DocumentError
from promptc.compile.documents.word import read
from support import write
from support.documents import paragraph, run, word
from support.inline import inline

STYLES = (
    '<w:style w:type="character" w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:type="paragraph" w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:type="paragraph" w:styleId="SmallNote"><w:basedOn w:val="Note"/></w:style>'
    '<w:style w:type="character" w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="Greek"><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr></w:style>'
)
WHITE, DARK = '<w:color w:val="FFFFFF"/>', '<w:shd w:val="clear" w:fill="203040"/>'
INVISIBLE = "[Invisible text is left out.]"
PICTURE = '<w:r><w:drawing><pic:pic xmlns:pic="urn:picture"/></w:drawing></w:r>'


def styled(text, style):
    return run(text, f'<w:rStyle w:val="{style}"/>')


def height(text, kind):
    return run(text, f'<w:vertAlign w:val="{kind}script"/>')


def field(instruction, result=None, form=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    start = (
        mark("begin", form and f"<w:ffData>{form}</w:ffData>") + f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    )
    return start + (mark("separate") + run(result) if result else "") + mark("end")


def table(*rows):
    def cell(text, settings=""):
        return f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>"

    return "<w:tbl>" + "".join(f"<w:tr>{''.join(cell(*each) for each in row)}</w:tr>" for row in rows) + "</w:tbl>"


MENU = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Air"/><w:listEntry w:val="Sea"/></w:ddList>'
SHOWN = {
    "Yes": paragraph(run("Yes") + styled(" or no", "Aside")) + paragraph("Ask first", '<w:pStyle w:val="SmallNote"/>'),
    "Seen": paragraph(run("Seen", '<w:vanish w:val="0"/>'), '<w:pStyle w:val="Note"/>'),
    "Twice": paragraph(styled("Twice", "Aside"), '<w:pStyle w:val="Note"/>'),
    "~~60~~45 days": paragraph(styled("60", "Old") + run("45 days")),
    "20 µl ± Ω": paragraph(run("20 ") + styled("m", "Greek") + run("l ") + styled("± W", "Greek")),
    "xᵏ⁻¹ H₂O e^(Qt)": paragraph(
        run("x") + height("k-1", "super") + run(" H") + height("2", "sub") + run("O e") + height("Qt", "super")
    ),
    "10⁶ up": paragraph(run("10") + run("6", '<w:position w:val="8"/>') + run(" up", '<w:position w:val="8"/>')),
    "Pale": paragraph(run("Pale", '<w:color w:val="D9D9D9"/><w:sz w:val="12"/>')),
    "☐ Gift ☒ Rush Sea": paragraph(
        field("FORMCHECKBOX", form='<w:checkBox><w:default/><w:checked w:val="0"/></w:checkBox>')
        + run(" Gift ")
        + field("FORMCHECKBOX", form="<w:checkBox><w:default/></w:checkBox>")
        + run(" Rush ")
        + field("FORMDROPDOWN", form=MENU)
    ),
    "[Help](https://example.com/a#b), page 4": paragraph(
        field('HYPERLINK "https://example.com/a" \\l "b"', "Help") + run(", page ") + field("PAGEREF x", "4")
    ),
    "Once upon": paragraph("O", '<w:framePr w:dropCap="drop"/>') + paragraph("nce upon"),
    "One sentence": paragraph("One ", "<w:rPr><w:del/></w:rPr>") + paragraph("sentence"),
    "## Fees.\n\nPay now.": paragraph("Fees.", '<w:outlineLvl w:val="1"/><w:rPr><w:vanish/><w:specVanish/></w:rPr>')
    + paragraph("Pay now."),
    "\tindented": paragraph("<w:r><w:tab/></w:r>" + run("indented")),
    "Automatic": paragraph("Automatic", '<w:shd w:val="clear" w:fill="000000"/>'),
    "Lit": paragraph(run("Lit", WHITE + '<w:highlight w:val="black"/>')),
    "On dark": paragraph(run("On dark", WHITE), DARK),
    "| Head |  |\n| --- | --- |": table([(run("Head", WHITE), DARK), ("Gone", "<w:cellDel/>")]),
}


@pytest.mark.parametrize("shown", SHOWN)
def test_the_text_is_what_word_shows(shown):
    text = read(word(SHOWN[shown], styles=STYLES))
    assert (text.text, set(text.unread)) == (shown + "\n", set())


def test_an_empty_clause_keeps_its_number_and_a_ticked_bullet_its_tick():
    designs = {1: ("russianUpper", "%1."), 2: ("bullet", "☑")}
    numbering = "".join(
        f'<w:abstractNum w:abstractNumId="{n}"><w:lvl w:ilvl="0"><w:numFmt w:val="{style}"/><w:lvlText w:val="{mark}"/>'
        f'</w:lvl></w:abstractNum><w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>'
        for n, (style, mark) in designs.items()
    )
    items = [("x", 1), ("", 1), ("y", 1), ("z", 2)]
    body = "".join(paragraph(text, f'<w:numPr><w:numId w:val="{n}"/></w:numPr>') for text, n in items)
    assert read(word(body, numbering=numbering)).text == "А. x\n\nБ.\n\nВ. y\n\n- ☑ z\n"


@pytest.mark.parametrize(("kind", "start"), [("default", "[Page header: Valid to June]\n\n"), ("first", "")])
def test_a_header_is_read_unless_it_is_switched_off(kind, start):
    section = f'<w:sectPr><w:headerReference w:type="{kind}" r:id="header"/></w:sectPr>'
    text = read(word(paragraph("Terms") + section, header=paragraph(PICTURE + run("Valid to June"))))
    assert (text.text, set(text.unread)) == (start + "Terms\n", set())


@pytest.mark.parametrize(
    ("drawing", "shown"),
    [("", INVISIBLE), (PICTURE, INVISIBLE), ('<w:r><w:drawing><anchor behindDoc="1"/></w:drawing></w:r>', "White")],
)
def test_white_text_in_a_header_needs_a_shape_behind_it(drawing, shown):
    section = '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>'
    text = read(word(paragraph("Terms") + section, header=paragraph(drawing + run("White", WHITE))))
    assert text.text == f"[Page header: {shown}]\n\nTerms\n"


@pytest.mark.parametrize(
    ("fill", "shown"),
    [
        ('<schemeClr val="lt1"/>', INVISIBLE),
        ('<srgbClr val="FFFFFF"/>', INVISIBLE),
        ('<srgbClr val="203040"/>', "White"),
    ],
)
def test_white_text_in_a_box_needs_a_fill_behind_it(fill, shown):
    box = f"<txbx><w:txbxContent>{paragraph(run('White', WHITE))}</w:txbxContent></txbx>"
    shape = f"<w:r><w:drawing><wsp><spPr><solidFill>{fill}</solidFill></spPr>{box}</wsp></w:drawing></w:r>"
    assert read(word(paragraph(shape))).text == f"{shown}\n"


@pytest.mark.parametrize(
    ("region", "options", "shown"),
    [
        ("firstRow", "", "ab"),
        ("firstRow", '<w:tblLook w:firstRow="0"/>', ""),
        ("lastRow", "", ""),
        ("lastRow", '<w:tblLook w:val="0040"/>', "ef"),
        ("firstCol", "", "ace"),
        ("band1Horz", "", "cd"),
        ("band1Horz", '<w:tblLook w:val="0000"/>', "abef"),
        ("band2Vert", '<w:tblLook w:val="0000"/>', "bdf"),
        ("nwCell", "", "a"),
        ("wholeTable", "", "abcdef"),
    ],
)
def test_white_text_in_a_table_shows_only_in_the_cells_that_its_style_shades(region, options, shown):
    shaded = f'<w:tblStylePr w:type="{region}"><w:tcPr>{DARK}</w:tcPr></w:tblStylePr>'
    body = table(*([(run(letter, WHITE),) for letter in row] for row in ("ab", "cd", "ef")))
    body = body.replace("<w:tbl>", f'<w:tbl><w:tblPr><w:tblStyle w:val="T"/>{options}</w:tblPr>')
    text = read(word(body, styles=f'<w:style w:type="table" w:styleId="T">{shaded}</w:style>')).text
    assert "".join(filter(str.isalpha, text.replace(INVISIBLE, ""))) == shown


def test_the_strict_format_is_read():
    source, strict = zipfile.ZipFile(io.BytesIO(word(paragraph("Terms")))), io.BytesIO()
    with zipfile.ZipFile(strict, "w") as target:
        for name in source.namelist():
            part = source.read(name).decode()
            for area in ("wordprocessingml", "officeDocument"):
                part = part.replace(f"schemas.openxmlformats.org/{area}/2006", f"purl.oclc.org/ooxml/{area}")
            target.writestr(name, part)
    assert read(strict.getvalue()).text == "Terms\n"


@pytest.mark.parametrize(
    ("body", "mark", "kind"),
    [
        (paragraph(PICTURE), "[A picture is left out.]", "pictures"),
        ("<w:altChunk/>", "[An inserted file is left out.]", "objects"),
        (paragraph(run("Secret", WHITE)), INVISIBLE, "white text"),
        (paragraph(run("Secret", '<w:color w:val="FEFDFE"/>')), INVISIBLE, "white text"),
        (paragraph(run("Secret", '<w:sz w:val="2"/>')), INVISIBLE, "white text"),
        (paragraph(run("Secret", '<w:highlight w:val="black"/>')), INVISIBLE, "white text"),
        (paragraph(run("Secret", '<w:color w:val="203040"/>'), DARK), INVISIBLE, "white text"),
        (paragraph(field("EQ \\f(1,2)")), "[A field is left out.]", "fields"),
        (paragraph(run("G", '<w:rFonts w:ascii="Webdings"/>')), "[symbol]", "symbols"),
    ],
)
def test_what_cannot_be_read_leaves_a_mark_and_a_warning_until_the_author_accepts_it(tmp_path, body, mark, kind):
    files = {"a.docx": word(paragraph("Terms") + body), "p.yaml": "description: d\nmessages: [resource: a.docx]"}
    checked = inline("check", write(tmp_path, files), "--strict")
    assert (checked.returncode, f"leave_out: [{kind}]" in checked.stdout) == (1, True)
    write(tmp_path, {"p.yaml": f"description: d\nmessages: [resource: {{file: a.docx, leave_out: [{kind}]}}]"})
    assert inline("check", tmp_path, "--strict").returncode == 0
    assert inline("render", tmp_path, "p").stdout.endswith(f"Terms\n\n{mark}\n")


def test_merged_cells_give_text_in_proportion_to_the_file_or_meet_a_limit():
    first = [("long " * 500, '<w:vMerge w:val="restart"/>'), ("x",)]
    text = read(word(table(first, *[[("", "<w:vMerge/>"), ("x",)]] * 300))).text
    assert (text.count("long"), text.count("| (as above) | x |")) == (500, 300)
    with pytest.raises(DocumentError, match="more than 20 MiB of text"):
        read(word(table([("x",)] * 2400, *[[]] * 2400)))
