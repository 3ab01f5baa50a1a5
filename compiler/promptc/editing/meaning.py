"""Checks a rename or a move by its result: every prompt must still work, and say what it said before."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice, product

from promptc_runtime import PromptcError, model
from promptc_runtime.render import conversation
from promptc_runtime.words import quoted

from ..compile.unit import Unit
from ..diagnostics import errors_in
from ..workspace import Workspace
from .change import Change

Values = dict[str, str | list[str]]

_MOST_COMBINATIONS = 32
_MOST_OPTIONS = 30


class Renaming:
    """What a rename is meant to change. That of a file changes nothing, and a blank and a choice have subclasses."""

    def values(self, before: Values) -> Values:
        """The same answers, as the prompt takes them afterwards."""
        return before

    def masked(self, said: str) -> str:
        """What a prompt says, without what may differ."""
        return said


def check_catalog(workspace: Workspace, change: Change, renaming: Renaming | None = None) -> None:
    """Refuse a change after which any prompt would stop working or say something else."""
    before = workspace.with_changes({})
    after = before.with_changes(change.outcome())
    for path, unit in before.units.items():
        changed = after.units.get(change.moves.get(path, path))
        lacks_examples = changed and changed.examples and not unit.examples  # as one from the cache does
        check_prompt(before.preview(path, {}) if lacks_examples else unit, changed, renaming or Renaming())
    # What remains are mistakes in the settings, and names or addresses that two prompts claim.
    known = {
        (error.code, change.moves.get(error.span.source.path, error.span.source.path)) for error in before.errors()
    }
    for error in after.errors():
        if (error.code, error.span.source.path) not in known:
            raise _refusal(quoted(error.span.source.path), f"would have a new mistake: {error.message}")


def check_prompt(before: Unit, after: Unit | None, renaming: Renaming) -> None:
    """Refuse `after` unless it does what `before` does. Nothing is asked of a prompt that could not be rendered."""
    old = before.prompt or before.untested
    if not old or after is before:
        return
    label = f"“{before.title}” ({quoted(before.path)})" if before.title else quoted(before.path)
    new = after and (after.prompt if before.prompt else after.untested)
    if not new:
        errors = errors_in(after.diagnostics) if after else []
        raise _refusal(label, f"would stop working: {errors[0].message}" if errors else "would no longer be a prompt.")
    if _material(old) != _material(new):
        raise _refusal(label, "would use another file or value.")
    if (old.entry["body"], old.entry["arguments"]) == (new.entry["body"], new.entry["arguments"]):
        return
    examples: list[Values] = [dict(values) for _, values in before.examples]
    for values in [*_samples(old.entry["arguments"]), *examples]:
        if _said(old, values, renaming) != _said(new, renaming.values(values), renaming):
            raise _refusal(label, "would say something else.")


def _refusal(label: str, outcome: str) -> PromptcError:
    return PromptcError(f"Nothing was changed, because {label} {outcome}")


def _material(prompt: model.Prompt) -> list[str]:
    """The digests of its attachments, fixed values and tables, which a sample may not reach."""
    body = json.loads(prompt.body)
    files = [file["digest"] for file in prompt.entry.get("files", ())]
    return sorted([*files, *body["variables"].values(), *body.get("tables", {}).values()])


def _said(prompt: model.Prompt, values: Values, renaming: Renaming) -> list[str]:
    """An attachment counts by its content, since its address goes with its path."""
    given = {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}
    try:
        messages = conversation(prompt, given, "2001-02-03", lambda _, kind, file: {kind: file["digest"]})
    except PromptcError as error:
        return [type(error).__name__]
    return [renaming.masked(text) for message in messages for text in _texts(message)]


def _texts(message: Mapping[str, object]) -> Iterator[str]:
    for value in message.values():
        yield from _texts(value) if isinstance(value, dict) else [str(value)]


def _samples(arguments: list[model.Argument]) -> Iterator[Values]:
    """The first combinations of answers, and then each answer once."""
    options = {argument["name"]: _options(argument, 101 + n) for n, argument in enumerate(arguments)}
    for combination in islice(product(*options.values()), _MOST_COMBINATIONS):
        yield dict(zip(options, combination, strict=True))
    first = {name: values[0] for name, values in options.items()}
    for name, values in options.items():
        yield from (first | {name: value} for value in values[1:])


def _options(argument: model.Argument, number: int) -> list[str | list[str]]:
    """`number` sets this argument's sample apart from the others'. It is good as text too."""
    kind, choices = argument.get("type"), argument.get("choices", [])[:_MOST_OPTIONS]
    options: list[str | list[str]] = [*choices] or [str(number)]
    if kind == "boolean":
        options = ["yes", "no"]
    elif kind == "date" and not choices:
        options = [f"{1900 + number}-01-02"]
    elif kind == "list":
        options = [[choice] for choice in choices] or [[str(number), str(number + 1000)]]
    return options if argument["required"] else [*options, ""]
