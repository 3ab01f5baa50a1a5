"""How two versions of a prompt are compared for somebody who reads no tags."""

import pytest

from promptc.web.studio.differences import differences

BLANKS = "arguments:\n  a: {title: Plan}\n  b: x\n  c: x\n"


def wording(old, new):
    [field] = differences("p.yaml", *(f"{BLANKS}template: |\n  {text}\n" for text in (old, new)))
    return field


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("😀 {{ a }}", ["Plan"]),
        ("{{ prices[a].EUR }}", ["EUR for Plan in Prices"]),
        ("{% if (a or b) and c %}x{% endif %}", ["Only if (Plan is given or B is given) and C is given", "End"]),
        ("{% raw %}{{ a }}{% endraw %} {{ a }}", ["{{ a }}"]),
        ('{% if a == "x\\u200b" %}x{% endif %}', ["End"]),
    ],
)
def test_a_tag_has_words_only_where_they_tell_the_truth(text, words):
    assert list(wording("", text)["chips"]["ins"].values()) == words


def test_a_tag_is_marked_and_shortened_whole():
    long = "Dear {{ a }}, " * 100
    parts = wording(long + "{{ b }}", long + "{{ c }}")["parts"]
    assert parts[1:] == [("del", "{{ b }}"), ("ins", "{{ c }}")]
    assert "[…]" in parts[0][1]
    assert not set(parts[0][1].replace("{{ a }}", "")) & set("{}")
