"""What the studio says about the tags of a wording, for any wording at all."""

from hypothesis import given, settings
from hypothesis import strategies as st

from promptc.web.studio.wording import wordings

BLANKS = [
    {"name": "a", "label": "Amount", "type": "number", "choices": None},
    {"name": "b", "label": "Plan", "type": "text", "choices": [{"value": "x", "label": "Extra"}]},
    {"name": "d", "label": "Due", "type": "date", "choices": None},
]
SCOPE = {"blanks": BLANKS, "variables": ["v.w"], "tables": [{"name": "t"}], "unread_tables": [], "locale": ""}
VALUES = {"a": 3, "b": "x"}

ATOMS = [
    "a",
    "b",
    "d",
    "t",
    "t[b].c",
    "v.w",
    "today",
    "loop.index",
    "z",
    "1",
    "-2.5",
    '"x"',
    "none",
    "true",
    "[]",
    "{}",
]
FORMS = ["({} and {})", "{} or {}", "not {}{:.0}", "{} == {}", "{} <= {} <= 9", "{} in {}", "{} * {}", "{} ~ {}"]
FORMS += ["{} | money({})", "{} | nope({})", "{} | date({})", "{}[{}]", "{}[{}:]", "{}({})", "{} is eq({})", "({}, {})"]
FORMS += ["{} if {}", "{} | float - {}", "{}(k={}, k=1)", '{} | decimals({}, ".", ",")', "{} is defined and {} > 1"]
expressions = st.recursive(
    st.sampled_from(ATOMS), lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=5
)
TAGS = ["{{ X }}", "{% if X %}", "{% elif X %}", "{% for i in X %}", "{% for X in t %}", "{% set s = X %}", "{% X %}"]
LOOSE = ["{% else %}", "{% endif %}", "{% endfor %}", "{% raw %}", "{% endraw %}", "{% if %}", "{% for %}", "{{}}"]
LOOSE += ["{{", "}}", "{%", "{#", "#}", "😀", "\n", "'", '{% include "f" %}', "{%%}"]
tags = st.builds(str.replace, st.sampled_from(TAGS), st.just("X"), expressions)


def spans_of(text):
    [(_, spans)] = wordings(text, SCOPE, VALUES)
    return spans


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(tags | st.sampled_from(LOOSE), max_size=8).map("".join))
def test_spans_are_whole_tags_in_order_and_every_passage_has_its_end(text):
    units, at, last_of_passage = text.encode("utf-16-le"), 0, {}
    for span in spans_of(text):
        tag = units[2 * span["start"] : 2 * span["end"]].decode("utf-16-le")
        assert span["start"] >= at and tag[0] == "{" and tag[-1] == "}"
        at = span["end"]
        if span.get("passage") is not None:
            last_of_passage[span["passage"]] = span["kind"]
    assert set(last_of_passage.values()) <= {"end"}


def test_only_the_branches_that_the_previews_values_skip_are_dimmed():
    def skipped(*tests):
        branches = "{% elif ".join(f"{test} %}}x" for test in tests)
        return [bool(span.get("skipped")) for span in spans_of("{% if " + branches + "{% else %}y{% endif %}")][:-1]

    assert skipped("a > 5", "a > 2", "a > 1") == [True, False, True, True]
    assert skipped("a > 5", 'b == "y"') == [True, True, False]
    assert skipped("d", "a > 5") == [False, True, False]
    assert skipped("d", "a > 2") == [False, False, True]


def test_a_half_typed_tag_leaves_the_others_their_words():
    words = [span["words"] for span in spans_of("{{ a }} {{ it's {% if b == 'x' %}.{% endif %} {{ ")]
    assert words[0] == "Amount"
    assert [span["words"] for span in spans_of("{{ , {% if b == 'x' %}.{% endif %}")] == [
        "Only if Plan is Extra",
        "End",
    ]
