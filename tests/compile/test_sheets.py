"""Sheets as people lay them out: what is read, what is asked, and what each answer gives."""

import datetime
import io
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.table import Table

import promptc
import promptc_runtime
from promptc.compile import tables
from promptc.diagnostics import fixes
from promptc.workspace import Workspace
from promptc_runtime import tables as runtime
from support import write
from support.importing import as_csv, as_xlsx, edited
from support.inline import inline

GOODS = [["Item", "Price"], ["Lamp", 30], ["Desk", 200]]
READ = "Item|Price Lamp|30 Desk|200"
WHOLE = "tables: {t: t.xlsx}\ntemplate: '{{ t }}'\n"


def book(rows, *, merge=(), bold=(), hide=(), marked=(), **formats):
    def change(sheet):
        for cells in merge:
            sheet.merge_cells(cells)
        for cell in bold:
            sheet[cell].font = Font(bold=True)
        for line in hide:
            (sheet.row_dimensions if isinstance(line, int) else sheet.column_dimensions)[line].hidden = True
        for n, (cells, totals) in enumerate(marked):
            sheet.add_table(Table(displayName=f"Goods{n}", ref=cells, totalsRowCount=totals))
        for cell, code in formats.items():
            sheet[cell].number_format = code

    return edited(rows, change)


def calculated(rows):
    """A workbook in which each formula has come to 99."""
    source = zipfile.ZipFile(io.BytesIO(book(rows)))
    with zipfile.ZipFile(data := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>99</v>", source.read(name)))
    return data.getvalue()


def compact(markdown):
    lines = markdown.split("\n")
    return " ".join("|".join(map(str.strip, line[1:-1].split("|"))) for line in (lines[0], *lines[2:]))


def read(content, **options):
    name = "t.xlsx" if isinstance(content, bytes) else "t.csv"
    table = tables.read(content if name == "t.xlsx" else content.encode(), name, tables.Options(**options))
    return " ".join("|".join(row) for row in (table.headings, *table.rows))


ONE_READING = {
    "a date above the header": (book([["Valid from", datetime.date(2027, 1, 1)], *GOODS]), READ),
    "the same in a CSV": (as_csv([["Valid from", "2027-01-01"], ["Version", "3"], *GOODS]), READ),
    "a name above a wider header": ("By,Ann\nItem,Price,Unit\nLamp,30,each\n", "Item|Price|Unit Lamp|30|each"),
    "a name above a bold header": (book([["By", "Ann"], *GOODS], bold=["A2", "B2"]), READ),
    "a bold first column": (
        book([["Q", "A"], ["Why?", "So."], ["How?", "Thus."]], bold=["A2"]),
        "Q|A Why?|So. How?|Thus.",
    ),
    "subtotals beside their group": (
        "Area,Rep,Sum\nN,Ann,10\nN,Bob,25\nN,Total,35\nS,Cy,8\nS,Total,8\n",
        "Area|Rep|Sum N|Ann|10 N|Bob|25 S|Cy|8",
    ),
    "prices that go on rising": ("A,B\nS,5\nM,10\nL,15\nX,30\nY,40\n", "A|B S|5 M|10 L|15 X|30 Y|40"),
    "a last price that is the sum of the whole ones": ("A,B\nS,9.99\nM,49\nL,49\n", "A|B S|9.99 M|49 L|49"),
    "plans whose prices happen to add up": ("A,B\nF,0\nS,10\nM,20\nL,30\nX,90\n", "A|B F|0 S|10 M|20 L|30 X|90"),
    "a title above words": ("Staff\nName,Team\nAnn,Sales\n", "Name|Team Ann|Sales"),
    "a merged date above": (
        book([["Valid from", "2027-01-01"], ["Item", "Net", "Gross"], ["Lamp", 1, 2]], merge=["B1:C1"]),
        "Item|Net|Gross Lamp|1|2",
    ),
    "a merged title": (book([["Goods"], *GOODS], merge=["A1:B1"]), READ),
    "a marked table below notes": (book([["By", "Ann"], *GOODS], marked=[("A2:B4", 0)]), READ),
    "dates as headings": ("Item,2027-01-01,2027-02-01\nLamp,yes,no\n", "Item|2027-01-01|2027-02-01 Lamp|yes|no"),
    "an empty corner": (",Q1,Q2\nNorth,1,2\n", "Row|Q1|Q2 North|1|2"),
    "a merged heading above": (
        book([[None, "In thousands"], ["Item", "Net", "Gross"], ["Crane", 1, 2]], merge=["B1:C1"]),
        "Item|In thousands Net|In thousands Gross Crane|1|2",
    ),
    "two rows in a CSV": (
        "Item,2026,,2027,\n,Net,Gross,Net,Gross\nLamp,1,2,3,4\n",
        "Item|2026 Net|2026 Gross|2027 Net|2027 Gross Lamp|1|2|3|4",
    ),
    "a row of units": ("Item,Price,Note\n,EUR,\nLamp,30,x\n", "Item|Price EUR|Note Lamp|30|x"),
    "a read-me sheet": (as_xlsx(Readme=[["Read me"], ["Ask Ann before you edit."]], Goods=GOODS), READ),
    "a marked total": (book([*GOODS, ["Mean", 115]], marked=[("A1:B4", 1)]), READ),
    "a total": (as_csv([*GOODS, [], ["Summe:", "230"]]), READ),
    "a total with no name": (as_csv([*GOODS, ["", "230"]]), READ),
    "subtotals": (
        'A;B\na;1,5\nb;2\nSubtotal;3,5\nc;4\nd;"1.000,5"\nSubtotal;1.004,5\nGrand total;1.008\n',
        "A|B a|1,5 b|2 c|4 d|1.000,5",
    ),
    "a serial number that is a sum": ("N,A,B\n1,a,10\n2,b,25\n3,Total care,9\n", "N|A|B 1|a|10 2|b|25 3|Total care|9"),
    "a total after a serial number": ("No,A,B\n1,a,10\n2,b,25\n3,Total,35\n", "No|A|B 1|a|10 2|b|25"),
    "subtotals of German Excel": ("A;B\na;1\nb;4\nNord Ergebnis;5\nGesamtergebnis;5\n", "A|B a|1 b|4"),
    "a running total": (calculated([["A", "B", "C"], ["a", 1, "=SUM(B$2:B2)"]]), "A|B|C a|1|99"),
    "a sum over another sheet": (calculated([*GOODS, ["Bed", "=SUM(Data!B2:B3)"]]), f"{READ} Bed|99"),
    "a product that is called a total": ("A,B\nLamp,30\nTotal care,9\n", "A|B Lamp|30 Total care|9"),
    "a comparison that starts with words": (
        "Feature,S,L\nHelp,Mail,Phone\nUsers,5,9\nSSO,no,yes\n",
        "Feature|S|L Help|Mail|Phone Users|5|9 SSO|no|yes",
    ),
    "one that repeats a word": ("Feature,S,L\nAPI,yes,yes\nUsers,5,9\n", "Feature|S|L API|yes|yes Users|5|9"),
    "a first price that is none": ("Item,Price\nBed,n/a\nDesk,200\n", "Item|Price Bed|n/a Desk|200"),
    "the same after a gap": ("A,B\na,1\n\nb,on request\nc,5\n", "A|B a|1 b|on request c|5"),
    "a title whose unit the table shows": ("Prices in EUR\nItem,Price\nLamp,30 €\n", "Item|Price Lamp|30 €"),
    "a title with a unit above words": ("Thousands of names\nName,Team\nAnn,Sales\n", "Name|Team Ann|Sales"),
    "one column with decimal commas": ("Preis\n1,5\n2,25\n", "Preis 1,5 2,25"),
    "years as headings": ("Item,2026,2027\nLamp,3,2\n", "Item|2026|2027 Lamp|3|2"),
    "prices that count down": ("A,B\nL,30\nM,20\nS,10\n", "A|B L|30 M|20 S|10"),
    "prices that count up": ("A,B\nS,10\nM,20\nL,30\n", "A|B S|10 M|20 L|30"),
}


@pytest.mark.parametrize("name", ONE_READING)
def test_a_layout_with_one_reading_needs_no_question(name):
    content, expected = ONE_READING[name]
    assert read(content) == expected


QUESTIONS = {
    "hidden rows": (book([*GOODS, ["Sofa", 900]], hide=[4]), [READ, f"{READ} Sofa|900"]),
    "a section": (
        book([GOODS[0], ["Office"], *GOODS[1:]], merge=["A2:B2"]),
        [READ, "Item|Price Office| Lamp|30 Desk|200"],
    ),
    "a footnote": (book([*GOODS, ["* Net"]]), [READ, f"{READ} * Net|"]),
    "a sum by another name": (book([*GOODS, ["Set", 230]]), [READ, f"{READ} Set|230"]),
    "a total that is no sum": (book([*GOODS, ["Total", 999]]), [READ, f"{READ} Total|999"]),
    "a total of rounded amounts": (book([*GOODS, ["Total (net)", 229]]), [READ, f"{READ} Total (net)|229"]),
    "one with no name": (book([*GOODS, [None, 231]]), [READ, f"{READ} |231"]),
    "a formula with tax": (calculated([*GOODS, ["Due", "=SUM(B2:B3)*1.19"]]), [READ, f"{READ} Due|99"]),
    "a formula that adds cells": (calculated([*GOODS, ["Both", "=B2+B3"]]), [READ, f"{READ} Both|99"]),
    "a formula at the top": (
        calculated([GOODS[0], ["All", "=SUM(B3:B4)"], *GOODS[1:]]),
        [READ, "Item|Price All|99 Lamp|30 Desk|200"],
    ),
    "a row of a group that happens to be a sum": (
        book([["Room", *GOODS[0]], ["Hall", *GOODS[1]], ["Den", *GOODS[2]], [None, "Bed", 230]]),
        ["Room|Item|Price Hall|Lamp|30 Den|Desk|200", "Room|Item|Price Hall|Lamp|30 Den|Desk|200 |Bed|230"],
    ),
    "a rate below a marked table": (book([*GOODS, [], ["VAT", 19]], marked=[("A1:B3", 0)]), [READ, f"{READ} VAT|19"]),
    "a rate below rows as wide": (book([*GOODS, [], ["VAT", 19]]), [READ, f"{READ} VAT|19"]),
    "two rates below more rows": (
        book([*GOODS, ["Sofa", 900], [], ["VAT", 19], ["Discount", 5]]),
        [f"{READ} Sofa|900", f"{READ} Sofa|900 VAT|19 Discount|5"],
    ),
    "a rate below wider rows": (
        book([["Item", "Net", "Gross"], ["Lamp", 1, 2], [], ["VAT", 19]]),
        ["Item|Net|Gross Lamp|1|2", "Item|Net|Gross Lamp|1|2 VAT|19|"],
    ),
    "an average": (book([*GOODS, ["Average", 115]]), [READ, f"{READ} Average|115"]),
    "groups that are not merged": (
        book([["What", None, "EUR"], ["No", "Item", "Price"], [1, "Lamp", 30]]),
        ["What No|What Item|EUR Price 1|Lamp|30", "No|Item|Price 1|Lamp|30"],
    ),
    "two tables": (book([*GOODS, [], GOODS[0], ["Lamp", 7]]), [READ, "Item|Price Lamp|7", f"{READ} Lamp|7"]),
    "two unlike tables": (
        book([*GOODS, [], ["Region", "Tax"], ["EU", 19]]),
        [READ, "Region|Tax EU|19", f"{READ} Region|Tax EU|19"],
    ),
    "a second table with months as headings": (
        book([*GOODS, [], ["Item", "May-27"], ["Bed", 7]]),
        [READ, "Item|May-27 Bed|7", f"{READ} Item|May-27 Bed|7"],
    ),
    "two sheets": (as_xlsx(Readme=[["By", "Ann"]], Goods=GOODS), ["By|Ann", READ]),
    "a date above words": (
        book([["From", "2027-01-01"], ["Name", "Team"], ["Ann", "Sales"]]),
        ["From|2027-01-01 Name|Team Ann|Sales", "Name|Team Ann|Sales"],
    ),
    "a name above a header as wide": (book([["By", "Ann"], *GOODS]), [f"By|Ann {READ}", READ]),
    "a letterhead above a gap": (
        book([["Acme", "List", "Sales"], [], ["Item", "Net", "Gross"], ["Lamp", 1, 2]]),
        ["Acme|List|Sales Item|Net|Gross Lamp|1|2", "Item|Net|Gross Lamp|1|2"],
    ),
    "a title above quantities": (book([["Tiers"], ["Item", 10, 50], ["Lamp", 3, 2]]), ["Item|10|50 Lamp|3|2"]),
    "a price in the header": (book([["Lamp", "$30"], ["Desk", "$200"]]), ["Lamp|$30 Desk|$200"]),
    "a whole number in it": (book([["Lamp", 30], ["Desk", 200]]), ["Lamp|30 Desk|200"]),
    "a title with a unit": (book([["In TEUR"], *GOODS]), ["Item|Price (In TEUR) Lamp|30 Desk|200", READ]),
    "a note with a unit": (book([["Currency:", "USD"], *GOODS]), ["Item|Price (Currency: USD) Lamp|30 Desk|200", READ]),
    "a total at the top": (
        book([GOODS[0], ["Total", 230], *GOODS[1:]]),
        [READ, "Item|Price Total|230 Lamp|30 Desk|200"],
    ),
    "one by another name": (
        book([GOODS[0], ["All goods", 230], *GOODS[1:]]),
        [READ, "Item|Price All goods|230 Lamp|30 Desk|200"],
    ),
    "a subtotal beside its group that is no sum": (
        book([["Room", *GOODS[0]], ["Hall", *GOODS[1]], ["Hall", "Total", 31]]),
        ["Room|Item|Price Hall|Lamp|30", "Room|Item|Price Hall|Lamp|30 Hall|Total|31"],
    ),
    "a second group whose subtotal is no sum": (
        book([["Area", "Rep", "Sum"], ["N", "Ann", 10], ["N", "Total", 10], ["S", "Cy", 8], ["S", "Total", 9]]),
        ["Area|Rep|Sum N|Ann|10 S|Cy|8", "Area|Rep|Sum N|Ann|10 N|Total|10 S|Cy|8 S|Total|9"],
    ),
    "a row with its own name that holds the word Total": (
        book([["Plan", "Cover", "Fee"], ["S", "Theft", 10], ["M", "Fire", 20], ["L", "Total", 30]]),
        ["Plan|Cover|Fee S|Theft|10 M|Fire|20", "Plan|Cover|Fee S|Theft|10 M|Fire|20 L|Total|30"],
    ),
    "a name above a header that is only partly bold": (
        book([["By", "Ann"], *GOODS], bold=["A2"]),
        [f"By|Ann {READ}", READ],
    ),
    "an invoice's last lines": (
        book([*GOODS, ["Bed", 70], ["Net amount", 300], ["VAT", 60], ["Amount due", 360]]),
        [f"{READ} Bed|70", f"{READ} Bed|70 Net amount|300 VAT|60 Amount due|360"],
    ),
    "a unit in Japanese": (book([["単位:千円"], *GOODS]), ["Item|Price (単位:千円) Lamp|30 Desk|200", READ]),
    "a unit in brackets": (book([["Plan (£bn)"], *GOODS]), ["Item|Price (Plan (£bn)) Lamp|30 Desk|200", READ]),
    "tax between totals": (book([*GOODS, ["Subtotal", 230], ["VAT", 46], ["Total", 276]]), [READ, f"{READ} VAT|46"]),
    "a section in the second column": (
        book([["No", "Item", "Price"], [None, "Office"], [1, "Lamp", 30], [2, "Desk", 200]]),
        ["No|Item|Price 1|Lamp|30 2|Desk|200", "No|Item|Price |Office| 1|Lamp|30 2|Desk|200"],
    ),
    "a numbered section": (
        book([["No", "Item", "Price"], ["A", "Office"], [1, "Lamp", 30], [2, "Desk", 200]], bold=["A1", "A2"]),
        ["No|Item|Price 1|Lamp|30 2|Desk|200", "No|Item|Price A|Office| 1|Lamp|30 2|Desk|200"],
    ),
    "a signature": (book([*GOODS, [], ["Prepared by", "Ann"]]), [READ, f"{READ} Prepared by|Ann"]),
    "a labelled footnote": (book([*GOODS, ["As of:", "2027-01-01"]]), [READ, f"{READ} As of:|2027-01-01"]),
    "a row that is dragged shut": (
        edited([*GOODS, ["Sofa", 900]], lambda sheet: setattr(sheet.row_dimensions[4], "height", 0.75)),
        [READ, f"{READ} Sofa|900"],
    ),
    "a unit above a heading": (book([[None, "EUR"], *GOODS]), ["Item|EUR Price Lamp|30 Desk|200", READ]),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_layout_with_two_readings_is_a_question_whose_answer_is_stored(tmp_path, name):
    content, readings = QUESTIONS[name]
    workspace = Workspace(write(tmp_path, {"p.yaml": WHOLE, "t.xlsx": content}))
    workspace.refresh()
    [question] = workspace.errors()
    assert not any(fix.sure for fix in question.fixes)
    answered = [fixes.apply(WHOLE, fix.edits) for fix in question.fixes]
    assert [compact(promptc.load(write(tmp_path, {"p.yaml": text})).text("p")) for text in answered] == readings


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (book([["Question"], ["Refund?", "In 14 days."]]), {}, "row 1 or row 2"),
        (book([["A", "B", None, "C", "D"], [1, 2, None, 3, 4], [5, 6]]), {}, "second table .* cell D1"),
        (book(GOODS), {"header": "9"}, "no headings in row 9"),
        (book(GOODS), {"header": "top"}, "not the number of a row"),
        (book(GOODS), {"leave_out": ["Lamps"]}, "no row `Lamps`"),
        (edited(GOODS, lambda sheet: setattr(sheet["B2"], "font", Font(color="FFFFFF"))), {}, "B2 .* its background"),
        (edited(GOODS, lambda sheet: setattr(sheet["B2"], "font", Font(color="FDFDFD"))), {}, "B2 .* its background"),
    ],
    ids=range(7),
)
def test_a_layout_that_cannot_be_read_is_refused_with_its_place(content, options, cause):
    with pytest.raises(tables.TableError, match=cause):
        read(content, **options)


def test_a_row_is_left_out_by_its_key_or_its_first_cell_and_its_errors_do_not_count():
    rows = [["No", "Item", "Price"], [1, "Lamp", 30], [2, "Desk", "#N/A"], [3, "Sofa", 9]]
    assert read(book(rows), expected=["Item"], leave_out=["Desk", "3"]) == "No|Item|Price 1|Lamp|30"


def test_struck_and_raised_text_is_marked_and_white_on_a_colour_is_seen():
    def change(sheet):
        sheet["A1"].font, sheet["A1"].fill = Font(color="FFFFFF"), PatternFill("solid", fgColor="000080")
        sheet["A2"] = CellRichText(TextBlock(InlineFont(strike=True), "30"), "14 days")
        sheet["A3"] = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))
        sheet["B2"].font = Font(strike=True)

    assert read(edited(GOODS, change)) == "Item|Price ~~30~~14 days|~~30~~ 10⁶|200"


def test_a_symbol_font_gives_the_character_that_it_shows():
    def change(sheet):
        sheet["A2"] = CellRichText("5 ", TextBlock(InlineFont(rFont="Symbol"), "m"), "g")
        sheet["A3"], sheet["A3"].font = "ü", Font(name="Wingdings")

    assert read(edited(GOODS, change)) == "Item|Price 5 µg|30 ✓|200"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (-12, '"$"#,##0.00;[Red]"$"#,##0.00', "-$12.00"),
        (-12, '0 "€";[Red]0 "€";"-"', "-12 €"),
        (-12, '0 "Cr";0 "Dr"', "12 Dr"),
        (0.0625, 'h"h "mm"m"', "1h 30m"),
        (1.0625, '[h]"h "mm"m"', "25h 30m"),
        (0.0625, '[mm]" min"', "90 min"),
        (46450, 'dd.mm.yyyy" (est.)"', "2027-03-04 (est.)"),
        (0, 'dd.mm.yyyy;;"open"', "open"),
    ],
)
def test_a_format_keeps_the_sign_and_the_words_that_it_shows(value, code, shown):
    assert read(book([["V"], [value]], A2=code), header="1") == f"V {shown}"


@pytest.mark.parametrize(
    ("codes", "kind"),
    [(('0 "kg"', '0 "g"'), "mixed"), (('"CHF" 0', "0 [$EUR]"), "mixed"), (('0 "€"', "0 [$EUR]"), "number")],
)
def test_numbers_whose_formats_show_different_units_have_no_order(codes, kind):
    assert tables.load(book(GOODS, B2=codes[0], B3=codes[1]), "t.xlsx", tables.Options()).types["Price"] == kind


def test_a_cell_that_a_rule_or_its_format_makes_white_is_named():
    def by_rule(sheet):
        sheet.conditional_formatting.add("B3:B9", FormulaRule(["B3>100"], font=Font(color="FFFFFF")))

    def by_format(sheet):
        sheet["B3"].number_format = "[White]0"

    def in_part(sheet):
        sheet["B3"] = CellRichText("200", TextBlock(InlineFont(color="FFFFFF"), " or 150"))

    for change in (by_rule, by_format, in_part):
        with pytest.raises(tables.TableError, match="B3"):
            read(edited(GOODS, change))


def test_a_conditional_format_does_not_excuse_white_text():
    def change(sheet):
        sheet["B2"].font = Font(color="FFFFFF")
        sheet.conditional_formatting.add("A2:B3", FormulaRule(["B2>100"], fill=PatternFill(bgColor="000080")))

    with pytest.raises(tables.TableError, match=r"B2 .* its background"):
        read(edited(GOODS, change))


def test_a_workbook_shows_its_numbers_and_months_as_the_locale_has_them():
    rows = [["A", "B", "C"], [1234.5, 0.5, datetime.date(2027, 3, 4)]]
    assert read(book(rows, A2="#,##0.00", C2="mmmm yyyy"), locale="de-DE") == "A|B|C 1.234,50|0,5|März 2027"
    assert read(book([["A"], [1234567]], A2="#,##0"), locale="en-IN") == "A 12,34,567"


def test_a_hidden_column_reaches_only_what_names_it(tmp_path):
    rows = [["Item", "Price", "Cost", "Supplier", None], ["Lamp", 30, 7777, "SECRET", "=1/0"]]
    head = "description: d\narguments: {x: X}\ntemplate: "
    files = {
        "promptc.yaml": "tables: {t: {file: t.xlsx, key: Item}}",
        "t.xlsx": book(rows, hide="CDE"),
        "all.yaml": head + "'{{ t }} {{ x }} {{ t.Lamp.values() }} {{ t.Lamp[x] | default }}'",
    }
    folder = write(tmp_path / "c", files)

    def written():
        inline("build", folder, cwd=tmp_path)
        inline("export", folder, "--to", "skills", "-o", tmp_path / "out", cwd=tmp_path)
        exported = [path.read_bytes() for path in (tmp_path / "out").rglob("*.md")]
        assert exported
        return (tmp_path / "dist/c.promptc").read_bytes(), b"".join(exported)

    assert not [word for content in written() for word in (b"SECRET", b"7777", b"Supplier") if word in content]
    write(folder, {"cost.yaml": head + "'{{ t }} {{ t[x].Cost }}'"})
    assert [(b"7777" in content, b"SECRET" in content) for content in written()] == [(True, False)] * 2
    catalog = promptc_runtime.load(tmp_path / "dist/c.promptc")
    assert catalog.text("cost", {"x": "Lamp"}) == "| Item | Price |\n| --- | --- |\n| Lamp | 30 | 7777"
    assert "7777" not in catalog.text("all", {"x": "Cost"})


@pytest.mark.parametrize(
    ("template", "is_named"),
    [
        ("{{ open.Lamp.Cost }}", False),
        ("{{ open.Lamp.get('Cost') }} {{ open | sum(attribute='Cost') }}", False),
        ("{{ limits.Cost }}", False),
        ("{% for row in open %}{{ row['Cost'] }}{% endfor %}", False),
        ("{{ open.Lamp.Cost }} {{ t | sum(attribute='Cost') }}", True),
        ("{% macro cost(row) %}{{ row.Cost }}{% endmacro %}{{ cost(open.Lamp) }} {{ cost(t.Lamp) }}", True),
        ("{% for each in [open, t] %}{{ each.Lamp.Cost }}{% endfor %}", True),
        ("{% set row = open.Lamp %}{% if today %}{% set row = t.Lamp %}{% endif %}{{ row.Cost }}", True),
        ("{{ (open.Lamp if today.year < 2000 else t.Lamp).Cost }}", True),
    ],
)
def test_the_same_heading_on_something_else_does_not_name_a_hidden_column(tmp_path, template, is_named):
    settings = "tables: {t: {file: t.xlsx, key: Item}, open: {file: o.csv, key: Item}}\nvariables: {limits: {Cost: 5}}"
    files = {
        "promptc.yaml": settings,
        "t.xlsx": book([["Item", "Price", "Cost"], ["Lamp", 30, 7777]], hide="C"),
        "o.csv": "Item,Cost\nLamp,4\n",
        "p.yaml": "description: d\ntemplate: |\n  {{ t }} " + template,
    }
    inline("build", write(tmp_path / "c", files), cwd=tmp_path)
    assert (b"7777" in (tmp_path / "dist/c.promptc").read_bytes()) == is_named
    assert ("7777" in promptc_runtime.load(tmp_path / "dist/c.promptc").text("p")) == is_named


def test_a_rounded_cell_is_the_same_number_in_a_skill_and_in_a_diff(tmp_path):
    prompt = (
        "description: d\ntables: {t: {file: t.xlsx, key: Plan}}\narguments: {plan: P}\ntemplate: '{{ t[plan].Fee%s }}'"
    )
    for name, fee in (("old", 0.00125), ("new", 0.00126)):
        files = {"p.yaml": prompt % " | float", "shown.yaml": prompt % ""}
        write(tmp_path / name, files | {"t.xlsx": book([["Plan", "Fee"], ["Pro", fee]], B2="0.00%")})
        inline("export", tmp_path / name, "--to", "skills", "-o", tmp_path / f"{name}-out", cwd=tmp_path)
    skills = {path.parent.name: path.read_text(encoding="utf-8") for path in (tmp_path / "old-out").rglob("SKILL.md")}
    assert "| Pro | 0.00125 |" in skills["p"]
    assert "| Pro | 0.13% |" in skills["shown"]
    assert promptc.load(tmp_path / "old").text("p", {"plan": "Pro"}) == "0.00125"
    difference = inline("diff", tmp_path / "old", tmp_path / "new", cwd=tmp_path).stdout
    assert "0.13% (= 0.00125)" in difference
    assert "0.13% (= 0.00126)" in difference


@pytest.mark.parametrize(
    "prompt", [WHOLE.replace("xlsx", "csv"), "template: '{{ verbatim(\"t.csv\") }}'", "messages: [resource: t.csv]"]
)
def test_a_pointer_of_git_lfs_is_not_taken_for_its_file(tmp_path, prompt):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"
    with pytest.raises(promptc_runtime.PromptcError, match="Git LFS pointer"):
        promptc.load(write(tmp_path, {"p.yaml": prompt, "t.csv": pointer}))


def test_a_table_of_format_2_keeps_its_own_order_and_comparisons():
    rows = [["a", "10", "24.03.2027", "15%"], ["b", "9", "03.04.2027", "5%"]]
    stored = {"columns": ["K", "N", "D", "P"], "rows": rows, "numbers": {"P": ["0.15", "0.05"]}}
    table = runtime.Table(stored, "")
    assert [runtime.ranked(table, heading)[0]["K"] for heading in "NDP"] == ["b", "a", "b"]
    assert (runtime.ranked(table, "K,N"), table[0]["N"] < table[1]["N"]) == (None, True)


def loaded(*cells, **options):
    content = as_csv([["K", "V", "W"], *([f"k{n}", cell, "w"] for n, cell in enumerate(cells))], ";")
    return tables.load(content.encode(), "t.csv", tables.Options(header="1", **options))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["49,--", "12,- €", "1.299,00 €"], ["49", "12", "1299"]),
        (["Fr. 12.\u2013", "Fr. 1'200.50", "CHF-5.00"], ["12", "1200.5", "-5"]),
        (["Rs. 1,20,000/-", "\u2013 Rs. 9,500/-"], ["120000", "-9500"]),
        ([" $1,200.50 ", " $-   "], ["1200.5", "0"]),
        ([" -   € ", "80 Euro"], ["0", "80"]),
        (["$10/mo", "$9.50/mo"], ["10", "9.5"]),
        (["12 kg", "2,5 kg"], ["12", "2.5"]),
    ],
)
def test_amounts_are_read_as_each_country_writes_them(cells, numbers):
    assert [row["V"].number for row in loaded(*cells)] == numbers


@pytest.mark.parametrize(
    "cells",
    [("10 T€", "9 T€"), ("$1.2M", "$9M"), ("5 kg", "300 g"), ("ab 12,50", "ab 9"), ("<5", "10"), ("1/2", "1 1/4")],
)
def test_an_amount_whose_digits_do_not_tell_its_value_is_not_calculated_with(cells):
    table = loaded(*cells)
    assert (table.types["V"], hasattr(table[0]["V"], "number")) == ("mixed", False)


def test_two_spellings_of_one_currency_are_one_unit():
    assert loaded("CHF 12.50", "Fr. 9.00").types == loaded("₹ 12", "Rs. 9").types == {"V": "number"}


def test_a_code_that_starts_like_a_currency_is_text():
    assert loaded("PEN-001", "PEN-002").types == {}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.decimals(-(10**7), 10**7, places=3), min_size=1, max_size=5),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", "CHF {}"]),
)
def test_a_column_gives_its_numbers_or_a_question_and_never_another_number(numbers, marks, form):
    cells = [form.format(f"{number.normalize():,f}".translate(str.maketrans(",.", marks))) for number in numbers]
    answer = {"V": "decimal point" if marks[1] == "." else "decimal comma"}
    for read_as in ({}, answer):
        table = loaded(*cells, read_as=read_as)
        if read_as or "V" not in table.memo["questions"]:
            assert [row["V"].order for row in table] == numbers
