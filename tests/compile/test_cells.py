"""A CSV file's cells, as a spreadsheet in any country saves them."""

import pytest

import promptc
from promptc_runtime import PromptcError
from support import write


def rendered(folder, template, *cells):
    table = "Plan;V\n" + "".join(f"p{n};{cell}\n" for n, cell in enumerate(cells))
    prompt = f"tables: {{t: {{file: t.csv, key: Plan}}}}\ntemplate: |\n  {template}"
    return promptc.load(write(folder, {"t.csv": table, "p.yaml": prompt})).text("p")


def test_an_amount_with_one_reading_is_a_number_and_prints_as_it_stands(tmp_path):
    cells = ["12,50", "1.200,5 €", "$1,200.50", "15%", "-7,5 %", "1 200", "1'200.5", "1.200.000", "0,125", "1,25E+01"]
    numbers = ["12.5", "1200.5", "1200.5", "0.15", "-0.075", "1200", "1200.5", "1200000", "0.125", "12.5"]
    text = rendered(tmp_path, "{% for row in t %}{{ row.V }}={{ row.V | float }};{% endfor %}", *cells)
    assert text == "".join(f"{cell}={number};" for cell, number in zip(cells, numbers, strict=True))


@pytest.mark.parametrize("cell", ["1,200", "1.200 €", "1,2,3", "24.03.2027", "12 34"])
def test_an_amount_with_two_readings_or_none_is_no_number(tmp_path, cell):
    with pytest.raises(PromptcError, match="not a number"):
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
