"""Adds a prompt to a catalog: under a name that is free and, as far as can be, within the house rules."""

import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...compile.pipeline import compile_settings
from ...compile.unit import Unit
from ...diagnostics import Diagnostic
from ...format.names import name_from_path
from ...source.edits import tree
from ...source.files import SETTINGS
from ...source.writer import Data, dump
from ...workspace import Workspace
from .. import prompts
from .files import Starter

_OPEN_KEYS = ("tags", "meta")
"""What house rules can ask for that a starter cannot know."""


class Added(NamedTuple):
    path: str
    guessed: list[str]
    """The keys that were filled in to meet the house rules."""
    diagnostics: Sequence[Diagnostic]


def add_prompt(workspace: Workspace, typed: str, starter: Starter) -> Added:
    path = prompts.free_path(workspace, typed)
    draft = _Draft(workspace, path, starter.text(name_from_path(path)))
    extra = draft.for_house_rules()
    prompts.create(workspace, path, draft.text(extra))
    return Added(path, [*extra], workspace.preview(path, {path: (workspace.folder / path).read_bytes()}).diagnostics)


class _Draft(NamedTuple):
    workspace: Workspace
    path: str
    base: str

    def text(self, extra: dict[str, Data]) -> str:
        note = "\n# The house rules ask for this. It is a guess, so check it.\n"
        return self.base + note + dump(extra) if extra else self.base

    def compile(self, extra: dict[str, Data]) -> Unit:
        return self.workspace.preview(self.path, {self.path: self.text(extra).encode()})

    def for_house_rules(self) -> dict[str, Data]:
        """The fewest keys with which the prompt passes. Empty if it passes as it is, or if no guess is right."""
        if self.compile({}).prompt:
            return {}
        for guess in self._guesses():
            for size in range(1, len(guess) + 1):
                for pairs in itertools.combinations(guess.items(), size):
                    if self.compile(dict(pairs)).prompt:
                        return dict(pairs)
        return {}

    def _guesses(self) -> Iterator[dict[str, Data]]:
        """Values from the rules themselves, and then from the nearest prompts that meet them."""
        arguments = tree(self.base).at("arguments").data()
        values = {name: "A sample." for name, argument in arguments.items() if isinstance(argument, str)}
        example: dict[str, Data] = {"examples": [{"name": "A sample", "arguments": values, "contains": "A sample."}]}
        rules = self._rules()
        yield example | {"tags": [_sample(rules, "tags", "items")], "meta": _sample(rules, "meta")}
        folder = self.path.rpartition("/")[0]
        units = sorted(self.workspace.units.values(), key=lambda unit: unit.path.rpartition("/")[0] != folder)
        entries: list[Any] = [unit.prompt.entry for unit in units if unit.prompt]
        for entry in entries[:3]:
            yield example | {key: entry[key] for key in _OPEN_KEYS if key in entry}

    def _rules(self) -> Any:
        settings, unit = compile_settings(self.workspace.files, "", None)
        paths = (path for path, found in unit.reads.items() if found and path != SETTINGS)
        return json.loads(self.workspace.files.peek(next(paths))) if settings.rules else {}


def _sample(schema: Any, *steps: str) -> Data:
    """A value that may suit the part of a JSON Schema that `steps` lead to."""
    schema = schema if isinstance(schema, dict) else {}
    if steps:
        return _sample(schema.get("properties", {}).get(steps[0]) or schema.get(steps[0]), *steps[1:])
    if "required" in schema:
        return {key: _sample(schema, key) for key in schema["required"]}
    offered = [schema[key] for key in ("const", "default") if key in schema] + schema.get("enum", [])
    return str(offered[0]) if offered else "unset"
