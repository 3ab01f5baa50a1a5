"""What people type, and programs pass, as an argument."""

import datetime
from decimal import Decimal
from fractions import Fraction

import pytest

import promptc
from promptc_runtime import RequestError
from support import write

PROMPTS = {
    "text": ("text", "{{ x }}"),
    "number": ("number", "{{ x }}"),
    "boolean": ("boolean", "{{ x }}"),
    "date": ("date", "{{ x }}"),
    "list": ("list", "{{ x | join('|') }}"),
    "double": ("number", "{{ x * 2 }}"),
    "twice": ("number", "{{ x + x }}"),
    "negative": ("number", "{{ -x }}"),
    "over": ("number", "{{ 500 < x }}"),
    "equal": ("number", "{{ x == 120 }}"),
    "rounded": ("number", "{{ x | round }}"),
    "formatted": ("number", "{{ '%.2f' | format(x) }}"),
    "decimals": ("number", "{{ x | decimals }}"),
    "converted": ("text", "{{ x | float }}"),
    "summed": ("list", "{{ x | map('float') | sum }}"),
}


@pytest.fixture(scope="module")
def give(tmp_path_factory):
    files = {
        f"{name}.yaml": f'arguments: {{x: {{type: {kind}, required: no}}}}\ntemplate: "={template}"'
        for name, (kind, template) in PROMPTS.items()
    }
    catalog = promptc.load(write(tmp_path_factory.mktemp("values"), files))
    return lambda name, value: catalog.text(name, {"x": value})[1:]


@pytest.mark.parametrize(
    ("typed", "items"),
    [
        ("refund of $1,200", "refund of $1,200"),
        ("$1,200,$3,400.50, 1,000,000 users", "$1,200|$3,400.50|1,000,000 users"),
        ("12,50 €, 1,5 kg, ₹1,20,000, 7,5%", "12,50 €|1,5 kg|₹1,20,000|7,5%"),
        ("1,200", "1,200"),
        ("東京、大阪，京都", "東京|大阪|京都"),
        ("返金1,200円、送料", "返金1,200円|送料"),
        ("a,b, c", "a|b|c"),
        ("1,2,30", "1|2|30"),
        ("101,102,103", "101|102|103"),
        ("2026,2027", "2026|2027"),
        ("A1,200", "A1|200"),
        ("a, b\nc", "a, b|c"),
    ],
)
def test_a_list_is_split_at_commas_but_not_inside_an_amount(give, typed, items):
    assert give("list", typed) == items


def test_yes_and_no_are_taken_in_other_languages(give):
    assert {give("boolean", word) for word in ("はい", "Ja", "OUI", "sí", "si\u0301", "ｙｅｓ")} == {"yes"}
    assert {give("boolean", word) for word in ("いいえ", "nein", "Non", "no", "não")} == {"no"}


@pytest.mark.parametrize(
    "typed",
    [
        *("2027-03-24", "20270324", "2027/3/24", "24/03/2027", "3/24/2027", "24.3.2027", "2027年3月24日"),
        *("24 March 2027", "Mar 24th, 2027", "Wednesday, 24 Mar. 2027", "24-MAR-2027", "the 24th of March 2027"),
        *(
            "24. März 2027",
            "24. Mrz 2027",
            "24 mars 2027",
            "24 de marzo de 2027",
            "2027년 3월 24일",
            "２０２７／３／２４",
        ),
    ],
)
def test_a_date_is_taken_in_any_spelling_with_one_reading(give, typed):
    assert give("date", typed) == "2027-03-24"


@pytest.mark.parametrize(
    "typed", ["03/04/2027", "3.4.2027", "24/03/27", "24 March", "2027-02-30", "Monday 24 March 2027", "1 jui 2027", "x"]
)
def test_any_other_date_is_refused(give, typed):
    with pytest.raises(RequestError, match="`x` must be a date") as refusal:
        give("date", typed)
    assert refusal.value.argument == "x"


@pytest.mark.parametrize("name", list(PROMPTS)[5:])
def test_a_number_with_two_readings_is_refused_where_it_is_calculated_with(give, name):
    with pytest.raises(RequestError, match=r"`x` is calculated with.* Write `120500` or `120\.5`\.") as refusal:
        give(name, "120.500")
    assert refusal.value.argument == "x"


def test_such_a_number_is_printed_as_typed_and_its_neighbours_are_calculated_with(give):
    assert give("number", "120.000") == give("text", "120.000") == give("list", "120.000") == "120.000"
    doubles = {"0.500": "1", "1234.500": "2469", "1.1250": "2.25", "120.00": "240"}
    doubles |= {1.125: "2.25", Decimal("120.000"): "240"}
    assert {typed: give("double", typed) for typed in doubles} == doubles


@pytest.mark.parametrize(
    ("name", "value", "printed"),
    [
        ("number", 3, "3"),
        ("number", 1e21, "1000000000000000000000"),
        ("number", Decimal("12.50"), "12.50"),
        ("double", 0.1, "0.2"),
        ("double", Fraction(1, 4), "0.5"),
        ("boolean", False, "no"),
        ("list", ("a, b", 2), "a, b|2"),
        ("list", [], ""),
        ("date", datetime.date(2027, 3, 4), "2027-03-04"),
        ("date", datetime.datetime(2027, 3, 4, 23), "2027-03-04"),
        ("text", None, ""),
    ],
)
def test_a_python_value_is_taken_where_the_type_is_that(give, name, value, printed):
    assert give(name, value) == printed


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("text", value) for value in (3, True, ["a"], b"a", {"a": "b"})),
        *(("number", value) for value in (True, float("nan"), float("inf"), Decimal("1e999999"), [1])),
        pytest.param("number", 10**5000, id="huge"),
        *(("list", value) for value in ([["a"]], [None], {"a"}, 3)),
        ("boolean", 1),
        ("date", 20270304),
    ],
)
def test_any_other_python_value_is_refused(give, name, value):
    with pytest.raises(RequestError, match="The argument `x` must be"):
        give(name, value)


def test_an_entered_value_that_is_looked_up_in_vain_is_the_callers_mistake(tmp_path):
    text = "tables: {t: {file: t.csv, key: Code}}\narguments: {note: N, code: C}\n"
    text += "template: '{{ note }} {{ t[code | upper].Name }}'"
    catalog = promptc.load(write(tmp_path, {"p.yaml": text, "t.csv": "Code,Name\nA1,Ash\nB2,Birch\n"}))
    assert catalog.text("p", {"note": "n", "code": "a1"}) == "n Ash"
    with pytest.raises(RequestError) as refusal:
        catalog.text("p", {"note": "n", "code": "z9"})
    assert (refusal.value.argument, refusal.value.code) == ("code", -32602)
    assert "z9" not in str(refusal.value).lower()
