"""How two versions of a prompt are compared for somebody who reads no tags."""

import pytest

from promptc.web.studio.differences import differences
from promptc.workspace import Workspace
from support import write

BLANKS = "arguments:\n  a: {title: Plan}\n  b: x\n  c: x\n"


def wording(old, new):
    [field] = differences(None, "p.yaml", *(f"{BLANKS}template: |\n  {text}\n" for text in (old, new)))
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


def test_shared_text_has_chips_with_the_labels_of_a_prompt_and_an_attached_text_has_none(tmp_path):
    old, new = "Dear {{ a }}\n", "Dear {{ a }}{% if b %}!{% endif %}\n"
    prompt = "description: x\narguments:\n  a: {title: Customer}\n  b: {type: boolean, title: Urgent}\n"
    prompt += "messages:\n  - user: '{% include \"_shared.md\" %}'\n  - resource: _attached.md\n"
    workspace = Workspace(write(tmp_path, {"p.yaml": prompt, "_shared.md": new, "_attached.md": new}))
    workspace.refresh()
    assert not workspace.errors()
    [shared], [attached] = (differences(workspace, path, old, new) for path in ("_shared.md", "_attached.md"))
    assert list(shared["chips"]["del"].values()) == ["Customer"]
    assert list(shared["chips"]["ins"].values()) == ["Customer", "Only if Urgent is yes", "End"]
    assert "chips" not in attached
    [unused] = differences(workspace, "_unused.md", old, new)
    assert list(unused["chips"]["del"].values()) == ["A"]
