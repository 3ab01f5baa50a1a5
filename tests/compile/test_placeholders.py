import pytest

from promptc.compile import placeholders


@pytest.mark.parametrize(
    "typed",
    [
        "{{ Order ID }}",
        "{Order ID}",
        "${Order ID}",
        "[Order ID]",
        "[[ Order ID ]]",
        "<<Order ID>>",
        "«Order ID»",
        "%%Order ID%%",
        "【Order ID】",
    ],
)
def test_each_form_is_found_whole_with_its_words(typed):
    text = f"About {typed}, today."
    [found] = placeholders.find(text)
    assert (text[found.start : found.end], found.words, found.is_in_code) == (typed, "Order ID", False)


@pytest.mark.parametrize(
    "text",
    [
        "See [the guide](https://example.com).",
        "items[first]",
        "<note>Hi</note>",
        "[x] Done [sic]",
        "As [Smith 2020] says",
        '{"a": 1}',
        "5% of 10%",
        "a < b and c > d",
        "It costs $5.",
    ],
)
def test_other_notations_are_no_placeholders(text):
    assert placeholders.find(text) == []


def test_code_samples_and_formulas_are_told_from_prose():
    text = "Say {a}, `{b}` and \\frac{c}{d}.\n```js\nx = {e}\n```\n```\n{f}\n```\n"
    assert [found.words for found in placeholders.find(text) if not found.is_in_code] == ["a", "f"]


@pytest.mark.parametrize(
    ("words", "name"),
    [("Insert Order ID here", "order_id"), ("firstName", "first_name"), ("Customer’s name", "customer_name")],
)
def test_words_become_a_name(words, name):
    assert placeholders.name_for(words) == name


def test_a_help_desks_dotted_field_is_one_placeholder():
    assert [found.words for found in placeholders.find("Hi {{ticket.requester.name}}")] == ["ticket.requester.name"]
