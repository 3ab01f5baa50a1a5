"""A config that promptfoo runs, with a test for each example.

promptfoo's templates differ from ours in many small ways, so each prompt is a function that gives rendered messages.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources

from promptc_runtime import Catalog, PromptcError, apis
from promptc_runtime.model import Json, Prompt

from ..compile.examples import TODAY
from ..compile.outline import Notation, outline
from .items import Item, json_file, with_slugs, yaml_text

Examples = Mapping[str, Sequence[tuple[str, Mapping[str, str]]]]
"""By prompt: each example's name and values."""

_CONFIG, _HELPER = "promptfooconfig.yaml", "render.cjs"
_HEAD = """\
# Written by `promptc export`. Name a model with -r, and keep your own tests and assertions in a second file:
#   promptfoo eval -c promptfooconfig.yaml -c mine.yaml -r openai:chat:MODEL
"""
_INTERPRETED = re.compile(r"(?<=\{)(?=[{%#])|(?<=#)(?=\})|(?<=^file)(?=://)|(?<=^package)(?=:)")
"""Where a space keeps promptfoo from running a value as a template, or from loading it as a file or a module."""


def promptfoo_items(catalog: Catalog, examples: Examples) -> Iterator[Item]:
    prompts, tests = list[str](), list[str]()
    for prompt, file_name in with_slugs(catalog.compiled):
        name, path = prompt.entry["name"], f"prompts/{file_name}.cjs"
        cases, notes = _cases(prompt, examples.get(name, ()))
        data = {"name": name, "arguments": [each["name"] for each in prompt.entry["arguments"]], "examples": cases}
        program = f'module.exports = require("../{_HELPER}")('.encode() + json_file(data).rstrip() + b");\n"
        yield Item(path, {path: program}, name, notes)
        prompts += [f"  - id: file://{path}", f"    label: {yaml_text(name)}"]
        tests += (line for case in cases for line in _test(name, case))
    description = yaml_text(_inert(catalog.info.get("title") or catalog.info["name"]))
    lines = [
        f"description: {description}",
        "providers: [echo]",
        "prompts:",
        *prompts,
        "tests:" if tests else "tests: []",
    ]
    yield Item(_CONFIG, {_CONFIG: (_HEAD + "\n".join([*lines, *tests, ""])).encode()})
    yield Item(_HELPER, {_HELPER: resources.files(__package__).joinpath(_HELPER).read_text("utf-8").encode()})


def _cases(prompt: Prompt, examples: Sequence[tuple[str, Mapping[str, str]]]) -> tuple[list[Json], list[str]]:
    if not examples and any(argument["required"] for argument in prompt.entry["arguments"]):
        return [], ["It has no examples, so it has no test."]
    cases, notes = [], []
    for n, (title, values) in enumerate(examples or [("", {})], 1):
        try:
            messages = apis.request(prompt, values, "openai", TODAY, only_messages=True)["messages"]
        except PromptcError as error:
            notes.append(f"Example {n} has no test. {error}")
        else:
            shown = {name: _inert(value) for name, value in values.items()}
            cases.append({"title": _inert(title) or f"example {n}", "vars": shown, "messages": messages})
    if cases and "today" in outline(prompt, Notation()).words:
        notes.append(f"In its tests, `today` is {TODAY}.")
    return cases, notes


def _inert(text: str) -> str:
    """For promptfoo to show, and to find the example by. The model gets the text as it was typed."""
    return _INTERPRETED.sub(" ", text.rstrip("\n"))


def _test(name: str, case: Json) -> list[str]:
    values = [f"      {yaml_text(key)}: {yaml_text(value)}" for key, value in case["vars"].items()]
    description = yaml_text(f"{name}: {case['title']}")
    head = [f"  - description: {description}", f"    prompts: [{yaml_text(name)}]"]
    return [*head, "    vars:" if values else "    vars: {}", *values]
