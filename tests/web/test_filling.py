"""What a form's values become, without a browser."""

import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import promptc
from promptc.web import filling
from promptc.web.filling import choices
from promptc_runtime import RequestError
from promptc_runtime.model import SharedChoices
from support import write

WORDS = ["Walnut", "Marble", "Zürich", "Cabinet", "Lantern"]
PRODUCTS = {
    "name": "product",
    "choices": SharedChoices([*(f"{a} {b} {n}" for n in range(40) for a in WORDS for b in WORDS), "Philadelphia", "7"]),
}
REPLY = """\
description: d
arguments:
  tone: {choices: {w: Warm, f: Formal}, default: w}
  topics: {type: list, choices: [price, speed], default: [price]}
  rate: {type: number, choices: ["1.50", "2.50"], default: "2.5"}
template: "{{ tone }} [{{ topics }}]{% if rate > 2 %} high{% endif %}"
"""


@pytest.fixture(scope="module")
def reply(tmp_path_factory):
    return promptc.load(write(tmp_path_factory.mktemp("filling"), {"reply.yaml": REPLY})).find("reply")


def offered(typed):
    return [option["value"] for option in choices.search(PRODUCTS, typed)["options"]]


def test_only_a_field_that_was_not_touched_gets_its_default(reply):
    assert [field["default"] for field in filling.fields(reply.entry["arguments"])] == ["w", ["price"], "2.50"]
    assert filling.whole_text(reply, {}) == "w [price] high"
    assert filling.whole_text(reply, {"tone": "f", "topics": [], "rate": "1.50"}) == "f []"
    assert filling.held(reply, {"tone": "formal", "topics": "[]"}) == {"tone": "f", "topics": []}


@pytest.mark.parametrize("values", [{"tone": "gone"}, {"tone": "Warm"}, {"topics": ["price", "gone"]}])
def test_a_value_that_the_form_no_longer_offers_is_refused_at_its_field(reply, values):
    [name] = values
    assert filling.conversation(reply, values)["notes"][name]["is_wrong"]
    with pytest.raises(RequestError, match="no longer offered"):
        filling.whole_text(reply, values)


def test_a_search_puts_the_exact_choice_first_and_counts_all_that_match():
    assert offered("7")[0] == "7"
    assert choices.search(PRODUCTS, "ZURICH")["total"] == 9 * 40
    assert offered("philadelfia") == ["Philadelphia"]
    assert offered("qqqq") == []


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(WORDS), st.integers(0, 4), st.sampled_from(string.ascii_lowercase), st.integers(0, 3))
def test_a_word_with_one_slip_finds_its_choices(word, n, letter, kind):
    before, after = word[:n], word[n:]
    slips = [after[1:], after[1] + after[0] + after[2:], letter + after[1:], letter + after]
    found = offered(before + slips[kind])
    assert found
    assert all(word in choice for choice in found)
