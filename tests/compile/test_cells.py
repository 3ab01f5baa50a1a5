"""A CSV file's cells, as a spreadsheet in any country saves them."""

import pytest

import promptc
from promptc_runtime import PromptcError, notation
from support import write


def rendered(folder, template, *cells):
    table = "Plan;V\n" + "".join(f"p{n};{cell}\n" for n, cell in enumerate(cells))
    prompt = f"tables: {{t: {{file: t.csv, key: Plan}}}}\ntemplate: |\n  {template}"
    return promptc.load(write(folder, {"t.csv": table, "p.yaml": prompt})).text("p")


@pytest.mark.parametrize(
    "numbers",
    [
        {"12,50": "12.5", "1.200,5 €": "1200.5", "-7,5 %": "-0.075", "1 200": "1200", "1.200": "1200", "5,-": "5"},
        {"$1,200.50": "1200.5", "1,200": "1200", "15%": "0.15", "1'200.5": "1200.5", "1.25E+01": "12.5"},
        {"(500.00)": "-500", "-$3": "-3", "$-4": "-4", "7.5-": "-7.5", "USD 9": "9", "1,20,000": "120000"},
        {"0,125": "0.125", "1,125": "1.125", "0": "0", "\uff12\uff0c\uff15": "2.5", "1.200.000": "1200000"},
    ],
)
def test_a_columns_other_cells_show_how_to_read_an_amount_which_prints_as_it_stands(tmp_path, numbers):
    text = rendered(tmp_path, "{% for row in t %}{{ row.V }}={{ row.V | float }};{% endfor %}", *numbers)
    assert text == "".join(f"{cell}={number};" for cell, number in numbers.items())


@pytest.mark.parametrize("cell", ["1,200", "1.200 €", "1,2,3", "24.03.2027", "12 34"])
def test_an_amount_with_two_readings_or_none_is_no_number(tmp_path, cell):
    with pytest.raises(PromptcError, match=r"not a number|two readings"):
        rendered(tmp_path, "{{ t.p0.V | float }}", cell)


def test_a_week_is_no_date(tmp_path):
    with pytest.raises(PromptcError, match="not a date"):
        rendered(tmp_path, "{{ t.p0.V | date }}", "2027-W10")


def test_a_key_that_only_a_cell_below_the_header_has_is_no_column(tmp_path):
    write(
        tmp_path,
        {"t.csv": "Plan,Cost\na,1\nb,2\n", "p.yaml": "tables: {t: {file: t.csv, key: A}}\ntemplate: '{{ t }}'"},
    )
    with pytest.raises(PromptcError, match="has no column `A`"):
        promptc.load(tmp_path)


def test_an_empty_cell_takes_a_default(tmp_path):
    assert rendered(tmp_path, '{% for row in t %}{{ row.V | default("all") }};{% endfor %}', "EU", "") == "EU;all;"


IN_ORDER = "{{ t | sort(attribute='V') | join(' | ', attribute='V') }} to {{ (t | max(attribute='V')).V }}"


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["24.03.2026", "05.01.2027", "03.04.2027"], 2),
        (["3/24/2026", "1/5/2027", "4/3/2027", "not yet"], 2),
        (["9 March 2027", "2027-03-10", "1. April 2027"], 2),
        (["3/24/2027 12:05 AM", "3/24/2027 9:05 AM", "3/24/2027 1:00 PM"], 2),
        (["9", "10", "n/a"], 1),
        (["9:00 a.m.", "11:00 a.m.", "1:00 p.m."], 2),
        (["$9 per month", "$30 per month", "$120 per month"], 2),
        (["Gen 1", "Gen 2", "Marble 3"], 2),
        (["1 May 2027", "any", "never"], 2),
    ],
)
def test_a_column_of_dates_or_numbers_is_sorted_as_such_with_other_cells_last(tmp_path, cells, last):
    assert rendered(tmp_path, IN_ORDER, *cells[1:], cells[0]) == f"{' | '.join(cells)} to {cells[last]}"


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["03.04.2027", "04.03.2027"], "`03.04.2027` in cell B2 has two readings"),
        (["24/03/2027", "03/25/2027"], "written in two ways"),
        (["24.03.27", "01.04.27"], "no clear order"),
        (["4.3.27", "15.1.27"], "no clear order"),
        (["04-03-27", "15-01-27"], "no clear order"),
        (["Mar-27", "Apr-27"], "no clear order"),
        (["04. Mrz", "01. Apr"], "no clear order"),
        (["March 4", "April 1"], "no clear order"),
        (["Q4 2026", "Q1 2027"], "no clear order"),
        (["10/21/2027 8:00 AM EST", "12/15/2026 10:00 AM EST"], "no clear order"),
        (["April 2 2027 at 8:00", "December 15 2026 at 9:00"], "no clear order"),
        (["2027年10月", "2027年4月"], "no clear order"),
        (["14h00", "9h30"], "no clear order"),
        (["10-14 Tage", "2-3 Tage"], "no clear order"),
        (["10-14 Tage", "2-3 Tage", "5-7 Tage", "1 Tag"], "no clear order"),
    ],
)
def test_dates_whose_order_is_in_doubt_are_not_sorted(tmp_path, cells, cause):
    with pytest.raises(PromptcError, match=cause):
        rendered(tmp_path, IN_ORDER, *cells)


def test_part_numbers_are_sorted_as_text(tmp_path):
    assert rendered(tmp_path, IN_ORDER, "12-346-A", "12-345-B") == "12-345-B | 12-346-A to 12-346-A"


@pytest.mark.parametrize(
    ("amount", "own", "other"),
    [
        ("Rs. 1200", "INR", "USD"),
        ("Fr. 12.50", "CHF", "EUR"),
        ("1200円", "JPY", "CNY"),
        ("R$ 12", "BRL", "USD"),
        ("US$ 12", "USD", "CAD"),
        ("12 kr", "SEK", "EUR"),
    ],
)
def test_an_amount_is_printed_in_its_own_currency_alone(amount, own, other):
    assert notation.other_currency(amount, own, None) is None
    assert notation.other_currency(amount, other, None) in amount
