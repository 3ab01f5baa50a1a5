import datetime
import io
import re
import zipfile

import pytest

from promptc.compile import tables
from support.importing import as_csv, as_xlsx, edited

HEADINGS = ["Plan", "Unit price", "Notes"]
ROWS = [["007", "12,50", 'Say "hi";\nthen, stop.'], ["Pro", "15%", ""]]
ALL = [HEADINGS, *ROWS]

SAVED = {
    "commas.csv": as_csv(ALL),
    "semicolons.csv": as_csv(ALL, ";"),
    "tabs.tsv": as_csv(ALL, "\t"),
    "bars.csv": as_csv(ALL, "|"),
    "EXCEL.CSV": "\ufeff" + as_csv(ALL, ";", "\r\n"),
    "fenced.csv": f"```csv\n{as_csv(ALL)}```\n",
    "notes.xlsx": as_xlsx(Notes=[["Ask before you edit."]], Prices=ALL),
    "hint.csv": "sep=;\n" + as_csv(ALL, ";"),
    "titled.csv": "Prices, as of March\n\n" + as_csv(ALL, ";"),
    "titles.csv": as_csv([["Prices"], ["Plan"], ["Made by:", "Billing"], [], *ALL]),
    "gaps.csv": as_csv([HEADINGS, [], ROWS[0], HEADINGS, ["", "", ""], ROWS[1][:2], []]),
    "shifted.csv": as_csv([["", *row, ""] for row in ALL]),
    "spaced.csv": 'Plan, Unit price, Notes\n007, "12,50", "Say ""hi"";\nthen, stop."\nPro, 15%,\n',
    "book.xlsx": as_xlsx(
        Empty=[], Prices=[["Prices"], [], [None, " Plan", "Unit\nprice", "Notes"], *([None, *r] for r in ROWS)]
    ),
}


def read(name, content, **options):
    return tables.read(content.encode() if isinstance(content, str) else content, name, tables.Options(**options))


def with_xml(rows, after=""):
    """A workbook whose sheet is written by hand, as other programs than openpyxl write it."""
    sheet = f"<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>"
    replaced = {"xl/worksheets/sheet1.xml": sheet}
    original = zipfile.ZipFile(io.BytesIO(as_xlsx(A=[["x"]])))
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in ({name: original.read(name) for name in original.namelist()} | replaced).items():
            archive.writestr(name, content)
    return stream.getvalue()


def row(*cells):
    return "<row>" + "".join(c if c.startswith("<") else f'<c t="str"><v>{c}</v></c>' for c in cells) + "</row>"


@pytest.mark.parametrize("expected", [(), ["plan"]])
@pytest.mark.parametrize("name", SAVED)
def test_a_table_is_the_same_however_it_is_saved(name, expected):
    table = read(name, SAVED[name], expected=expected)
    assert (table.headings, table.rows) == (HEADINGS, ROWS)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Plan;Price\nA;1,5\nB;2,5\n", [["A", "1,5"], ["B", "2,5"]]),
        ("Plan;Price, net\nA;1,5\n", [["A", "1,5"]]),
        ("Plan,Tags\nA,x;y;z\nB,x;y;w\n", [["A", "x;y;z"], ["B", "x;y;w"]]),
        ("Question\nWhy, then?\nHow?\nWhen?\n", [["Why, then?"], ["How?"], ["When?"]]),
        ("Plan,Note\nA,x\nB\nC\n", [["A", "x"], ["B", ""], ["C", ""]]),
        ("Plan,2026,2027\n\nA,1,2\n", [["A", "1", "2"]]),
        ("Plan,Price\n", []),
    ],
)
def test_a_separator_inside_the_cells_is_text(text, rows):
    assert read("t.csv", text).rows == rows


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "Plan\nCafé".encode("cp1252"), "CSV UTF-8"),
        ("t.csv", "Plan\nA".encode("utf-16-le"), "CSV UTF-8"),
        ("t.csv", "\n,,\n", "empty"),
        ("t.csv", "a;b,c\n1;x,3\n", "divided by `,` or `;`"),
        ("t.csv", "a,b\n1,2\n3,4,5,6\n7,8\n", "Row 3 has 4 cells"),
        ("t.csv", 'a,b\n1,"2\n3,4\n', "quotes in row 2"),
        ("t.csv", "a,b,a\n1,2,3\n", "`a` is there a second time, in cell C1"),
        ("t.csv", "a,,c\n0,x,y\n1,z,w\n", "row 1 or row 2"),
        ("t.csv", "a,b,\n0,x,\n1,z,w\n2,y,\n3,y,\n", "cell C3 has no heading"),
        ("t.csv", "," * 4_000_000, "3,000,000 cells"),
        ("t.csv", "\n" * 2_000_000, "lines"),
        ("t.xlsx", b"PK", "damaged"),
        ("t.xlsx", with_xml("<row>"), "damaged"),
        ("t.xlsx", as_xlsx(A=[["a"], [1]], B=[["b"], [2]]), "several sheets.*`A` or `B`"),
        ("t.xlsx", as_xlsx(A=[["a", "b"], [1, "=A2*2"]]), "cell B2 of the sheet `A` has a formula with no stored"),
        ("t.xlsx", with_xml(row("a") + row("<c><f>1+1</f><v>0</v></c>")), "cell A2 .* no stored result"),
        ("t.xlsx", as_xlsx(A=[["a", "b"], [1, "#N/A"]]), "cell B2 of the sheet `A` shows the error `#N/A`"),
        ("t.xlsx", with_xml("<row/>" * 2_000_000), "unpacks to more"),
    ],
    ids=range(18),
)
def test_what_cannot_be_read_with_certainty_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(tables.TableError, match=cause):
        read(name, content)


def test_a_sheet_is_chosen_by_its_name_and_a_hidden_one_only_so():
    def hide(sheet):
        sheet.parent.create_sheet("2027").append(["new"])
        sheet.sheet_state, sheet.parent.active = "hidden", 1

    book = edited([["old"]], hide)
    assert [read("t.xlsx", book, sheet=sheet).headings for sheet in (None, "2027", "a")] == [["new"], ["new"], ["old"]]
    with pytest.raises(tables.TableError, match=r"no sheet `2028`\. Its sheets are `A` and `2027`"):
        read("t.xlsx", book, sheet="2028")


MOMENT = datetime.datetime(2027, 3, 4, 9, 5, 7)
SHOWN = [
    (7, "000", "007"),
    (0.15, "0%", "15%"),
    (12.5, "0.00", "12.50"),
    (0.1 + 0.2, "General", "0.3"),
    (4006381333931, "General", "4006381333931"),
    (0.00001, "General", "0.00001"),
    (2.675, "0.00", "2.68"),
    (-0.001, "0.00", "0.00"),
    (1234567.5, "#,##0", "1,234,568"),
    (-1234.5, '#,##0.00\\ "€"', "-1,234.50 €"),
    (9.9, "[$£-809]#,##0.00", "£9.90"),
    (-5, "#,##0_);[Red](#,##0)", "(5)"),
    (-5, "0;[Red]0", "-5"),
    (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$ -"),
    (0, '0;-0;"free"', "free"),
    (3, '0 "days"', "3 days"),
    (3, 'General" seats"', "3 seats"),
    (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
    (1500000, '0.0,,"M"', "1.5M"),
    (12345, "0.00E+00", "1.23E+04"),
    (1.5, "# ?/?", "1 1/2"),
    (1.5, "0.0##", "1.5"),
    (MOMENT, "dd/mm/yy", "2027-03-04"),
    (MOMENT, "mm-dd-yy", "2027-03-04"),
    (MOMENT, "[$-407]d. mmmm yyyy h:mm;@", "2027-03-04 09:05"),
    (MOMENT.time(), "h:mm:ss AM/PM", "09:05:07"),
    (1.5, "[h]:mm", "36:00"),
    (True, "General", "TRUE"),
    (MOMENT, "dddd", "Thursday"),
    (MOMENT, "mmm yyyy", "Mar 2027"),
    (MOMENT, "[$-407]mmmm", "März"),
    (MOMENT, "ddd h:mm", "Thu 09:05"),
    (MOMENT, "dddd, mmmm d, yyyy", "Thursday, 2027-03-04"),
    (MOMENT, '"Due "d/m/yy h:mm "UTC"', "Due 2027-03-04 09:05 UTC"),
    (65.25 / 86400, "mm:ss.00", "00:01:05.25"),
    ("204", '"ID-"@', "ID-204"),
    ("a", '0;-0;0;"<"@">"', "<a>"),
    (-5, "[<0](0);0", "(5)"),
    (-5, '[>=1000]0,"k";0', "-5"),
    (-5, "General;[Red]General", "-5"),
    (1.5, '# ?/? "in"', "1 1/2 in"),
    (0.3, "$ ?/10", "$ 3/10"),
]


@pytest.mark.parametrize(("value", "code", "shown"), SHOWN)
def test_a_cell_is_the_text_that_the_sheet_shows(value, code, shown):
    book = edited([["a"], [value]], lambda sheet: setattr(sheet["A2"], "number_format", code))
    assert read("t.xlsx", book).rows == [[shown]]


@pytest.mark.parametrize("value", ["secret", 5])
def test_a_format_that_shows_nothing_gives_an_empty_cell(value):
    book = edited([["a", "b"], ["x", value]], lambda sheet: setattr(sheet["B2"], "number_format", ";;;"))
    assert read("t.xlsx", book).rows == [["x", ""]]


def test_a_number_is_kept_beside_its_text_and_a_cell_knows_its_place():
    book = edited(
        [[None, "a", "b"], [], [None, 0.155, "12"]], lambda sheet: setattr(sheet["B3"], "number_format", "0%")
    )
    table = read("t.xlsx", book)
    [[share, typed]] = table.rows
    assert (share, share.number, isinstance(typed, tables.Number)) == ("16%", 0.155, False)
    assert table.place(0, 1) == "cell C3 of the sheet `A`"


def test_a_workbook_may_count_its_days_from_1904():
    book = edited([["a"], [MOMENT.date()]], lambda sheet: setattr(sheet.parent, "epoch", datetime.datetime(1904, 1, 1)))
    assert read("t.xlsx", book).rows == [["2027-03-04"]]


def test_a_merged_cell_counts_wherever_it_stands_but_a_title_is_no_header():
    rows = [["Prices"], ["Region", "Plan", "Price"], [None, None, "EUR", "USD"], ["EU", "A", "Free"], [None, "B", 1, 2]]
    merged = ["A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5", "C4:D4"]
    table = read("t.xlsx", edited(rows, lambda sheet: [sheet.merge_cells(cells) for cells in merged]))
    assert [table.headings, *table.rows] == [
        ["Region", "Plan", "Price EUR", "Price USD"],
        ["EU", "A", "Free", "Free"],
        ["EU", "B", "1", "2"],
    ]


def test_stored_results_and_texts_in_several_runs_are_read():
    runs = '<c t="inlineStr"><is><r><t>東</t></r> <r><t>京_x000D_\n</t></r><rPh><t>とう</t></rPh></is></c>'
    cells = row(runs, "<c><f>1+1</f><v>2</v></c>", '<c t="str"><f>""</f><v></v></c>')
    assert read("t.xlsx", with_xml(row("a", "b", "c") + cells)).rows == [["東京\n", "2", ""]]


def test_a_row_with_a_formula_for_the_sum_above_is_a_total_whatever_it_is_called():
    total = "<c><f>SUBTOTAL(109,B2:B3)</f><v>30</v></c>"
    rows = row("Item", "Price") + row("Lamp", "30") + row("Sofa", "9") + row("Shown", total)
    assert read("t.xlsx", with_xml(rows)).rows == [["Lamp", "30"], ["Sofa", "9"]]


def test_cells_far_to_the_right_or_far_down_take_no_room():
    rows = "".join(row(f"r{n}", f'<c r="XFD{n}" s="0"/>') for n in range(1, 10_001))
    last = '<row r="1048576"><c r="A1048576"><v>1</v></c></row>'
    table = read("t.xlsx", with_xml(rows + last, '<mergeCells><mergeCell ref="B1:XFD1048576"/></mergeCells>'))
    assert (len(table.rows), table.rows[-1], table.row_numbers[-1]) == (10_000, ["1"], 1048576)


def test_one_text_that_is_merged_over_many_rows_counts_towards_the_limit():
    rows = row("a", "b") + row("x" * 30_000, "1") + "".join(row("", str(n)) for n in range(5000))
    with pytest.raises(tables.TableError, match=re.escape("50 MiB of text")):
        read("t.xlsx", with_xml(rows, '<mergeCells><mergeCell ref="A2:A9999"/></mergeCells>'))
