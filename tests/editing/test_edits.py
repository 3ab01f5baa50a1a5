"""The changes that the studio makes to a prompt's text."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from promptc.editing import prompt_text, storage
from promptc.source.files import decode, is_prompt
from promptc_runtime import PromptcError
from support import EXAMPLE

LAYOUTS = [
    "template: x",
    '{"template": "x"}',
    "template: x\nexamples:\n",
    "examples: []  # none yet\ntemplate: x\n",
    "examples: [{name: a}]\ntemplate: x\n",
    "examples:\n- name: a  # first\n\n# The text.\ntemplate: x\n",
    "examples:\n    -\n      equals: |\n        x\n\ntemplate: x\n",
    "---\n  template: |2\n     x\n",
    "template:\n  Two lines\n  of text\n",
    "messages: [{user: a}, {assistant: b}]\n",
    "messages:\n- user: a\n- assistant: b\n- user: |\n    c\n",
    *(path.read_text("utf-8") for path in sorted(EXAMPLE.rglob("*.yaml")) if is_prompt(path.name)),
]


def data(text):
    return yaml.load(text, yaml.CBaseLoader)


def comments(text):
    return [line[line.index("# ") :] for line in text.splitlines() if "# " in line]


@pytest.mark.parametrize("text", LAYOUTS)
def test_a_template_can_become_a_message_in_any_layout(text):
    before, changed = data(text + "\n"), prompt_text.as_messages(text)
    assert data(changed)["messages"] == before.get("messages", [{"user": before.get("template")}])
    assert all(comment in changed for comment in comments(text))


def test_a_template_that_becomes_a_message_keeps_its_layout():
    text = "# Top\ntemplate: |  # the text\n  One\n\n    Two\n\n# Tests\ntags: [a]\n"
    assert prompt_text.as_messages(text) == (
        "# Top\nmessages:\n  - user: |  # the text\n      One\n\n        Two\n\n# Tests\ntags: [a]\n"
    )


@pytest.mark.parametrize(
    ("text", "alias", "expected"),
    [
        ("template: x\n", "old", "template: x\naliases: [old]\n"),
        ("template: x\n", None, "template: x\n"),
        ("template: x\n", "NEW", "template: x\naliases: [NEW]\n"),
        ("name: old  # why\naliases: [a]\n", "old", "name: new  # why\naliases: [a, old]\n"),
        ("aliases:\n  - a  # first\ntemplate: x\n", "old", "aliases:\n  - a  # first\n  - old\ntemplate: x\n"),
        ("aliases: [new]\ntemplate: x\n", "old", "aliases: [old]\ntemplate: x\n"),
    ],
)
def test_renaming_updates_the_name_and_the_aliases(text, alias, expected):
    assert prompt_text.renamed(text, "new", alias) == expected


def test_a_copy_has_neither_the_name_nor_the_aliases():
    assert prompt_text.without_names("name: a\n# Note\naliases:\n  - b\ntemplate: x\n") == "# Note\ntemplate: x\n"


@pytest.mark.parametrize("text", ["template: {{ x }} y: z", "a: 1\na: 2", "aliases: none"])
def test_a_text_that_cannot_be_changed_safely_is_refused(text):
    with pytest.raises(PromptcError):
        prompt_text.renamed(text, "new", "old")


@given(st.text("ab\r\n😀"), st.text("ab\n😀"))
def test_what_is_saved_reads_back_as_it_was_typed_whatever_the_line_ends(before, text):
    assert decode(storage.in_style_of(before.encode(), text)) == text
    assert storage.in_style_of(before.encode(), decode(before.encode())) == before.encode()
