import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from promptc.diagnostics import Source
from promptc.format.definitions import Definition, PromptFile, slot
from promptc.source.layout import explain
from promptc.source.writer import dump
from promptc.workspace import Workspace
from promptc_runtime.render import render
from support import literal_template, write
from support.damage import SLIPS, damaged, examine

AWKWARD = [slip for slip in SLIPS if "ud800" not in slip] + [
    "{% endraw %}",
    "C:",
    "n",
    "a",
    "1,000",
    "\n\n",
    "  ",
    "# H",
]
TEXT = st.text() | st.lists(st.sampled_from(AWKWARD), max_size=12).map("".join)
NOT_BLANK = TEXT.filter(str.strip)


@pytest.fixture(scope="module")
def compile_text(tmp_path_factory):
    workspace = Workspace(write(tmp_path_factory.mktemp("empty"), {}))
    workspace.refresh()

    def compile_text(data):
        text = dump({"description": "d", **data})
        unit = workspace.preview("p.yaml", {"p.yaml": text.encode()})
        assert [d for d in unit.diagnostics if d.code not in ("not-a-template", "missing-description")] == []
        # Or a slip elsewhere in the file would bring false messages with it.
        assert explain(Source("p.yaml", text), slot(PromptFile)) == []
        return unit.prompt

    return compile_text


def texts(prompt, arguments=None):
    return [message["content"]["text"] for message in render(prompt, arguments or {})["messages"]]


@given(NOT_BLANK)
@example("a\n# Heading")
@example("a\ndraft: yes\n")
@example("\x07CORP\nancy")
@example(" {% endraw %}{\n{%\nendraw %}\n")
@example("\x07C:\nnew\\table")
def test_any_text_written_as_a_literal_prompt_renders_back_unchanged(compile_text, text):
    assert texts(compile_text({"template": literal_template(text)})) == [text]
    assert texts(compile_text({"messages": [{"user": literal_template(text)}] * 2})) == [text] * 2


@given(TEXT)
def test_any_text_survives_as_any_other_value(compile_text, text):
    data = {"description": text, "tags": [text, text], "meta": {"k": [text], "m": {text[:99]: text}}, "template": "Hi"}
    entry = compile_text(data).entry
    assert (entry["description"], entry["tags"], entry["meta"]) == (text, data["tags"], data["meta"])


@given(NOT_BLANK)
def test_any_value_comes_through_to_the_byte(compile_text, value):
    messages = [{"user": "{{ x }}"}, {"assistant": "{% if x %}\n{{ x }}\n{% endif %}\n"}, {"user": "<{{ x ~ x }}>"}]
    prompt = compile_text({"arguments": {"x": {"required": "no"}}, "messages": messages})
    assert texts(prompt, {"x": value}) == [value, value, f"<{value}{value}>"]


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_damaged_files_get_sound_diagnostics_and_fixes_that_settle(tmp_path, first):
    for seed in range(first, first + 100):
        examine(damaged(random.Random(seed)), tmp_path / str(seed))


def test_the_key_that_a_short_form_stands_for_is_listed_first():
    models = [model for model in Definition.__subclasses__() if model.short]
    assert len(models) > 2 and [slot(model).short_key for model in models] == [model.short for model in models]


@given(st.lists(NOT_BLANK, min_size=1, max_size=3, unique_by=lambda text: text.strip().casefold()))
@example(["a; b"])
@example(["S/M or L"])
def test_any_choices_that_are_written_read_back_clean(compile_text, choices):
    prompt = compile_text({"arguments": {"x": {"choices": choices}}, "template": "{{ x }}"})
    assert prompt.entry["arguments"][0]["choices"] == choices
