"""Runs a prompt's examples through the runtime, as its tests."""

import dataclasses
import re
from functools import partial
from itertools import takewhile

from promptc_runtime import PromptcError, RequestError, model
from promptc_runtime.argument_types import TYPES, type_of
from promptc_runtime.errors import LimitError
from promptc_runtime.render import render
from promptc_runtime.words import closest, quoted

from ..diagnostics import Findings, Fix, Span
from ..format.definitions import Example, as_typed
from ..source import edits
from ..source.nodes import Map, Node, Scalar
from .analysis.argument_fixes import change_file
from .analysis.doubts import Doubts
from .trial import Trial, report_limit

TODAY = "2000-01-01"

_SHOWN_LINES = 12
_SHOWN_CHARACTERS = 200


def text_of(result: model.Json) -> str:
    """What examples are checked against."""
    return "\n\n".join(m["content"]["text"] for m in result["messages"] if m["content"]["type"] == "text")


def sample_values(arguments: list[model.Argument]) -> dict[str, str]:
    """Something that fits each argument, for a prompt with no example."""
    return {a["name"]: a.get("default") or a.get("choices", [TYPES[type_of(a)].sample])[0] for a in arguments}


def _without_content(prompt: model.Prompt, kind: str, file: model.File) -> model.Json:
    return {"type": kind}


def try_prompt(found: Findings, prompt: model.Prompt, examples: list[Example], root: Map, doubts: Doubts) -> None:
    """Run the examples and, if the analysis has left a doubt, stand-in values. Compiling a template is slow."""
    entry = prompt.entry.copy()
    entry.pop("output", None)  # examples are about what the author wrote
    scratch = dataclasses.replace(prompt, entry=entry)  # a copy, so that the compiled templates are not kept
    run = partial(render, scratch, today=TODAY, attach=_without_content)
    for n, example in enumerate(examples):
        node = root.at("examples", n)
        label = f"The example {quoted(example.name)}" if example.name else f"Example {n + 1}"
        try:
            text = text_of(run({name: as_typed(value) for name, value in example.arguments.items()}))
        except LimitError as error:
            return report_limit(found, _head(node), error)
        except PromptcError as error:
            _report_refusal(found, prompt, root, n, label, error)
        else:
            _compare(found, example, text, node, n, label)
    may_fail = doubts.places and not doubts.needs_real_values
    if not found.failed and (may_fail or doubts.may_be_empty or (doubts.may_grow and not examples)):
        span = root.key_at("template" if "template" in root.pairs else "messages").span
        Trial(found, run, prompt.entry["arguments"], span).run(doubts)
    return None


def _head(node: Node) -> Span:
    return next((key.span for key, _ in getattr(node, "pairs", {}).values()), node.span)


def _report_refusal(found: Findings, prompt: model.Prompt, root: Map, n: int, label: str, error: PromptcError) -> None:
    node, arguments = root.at("examples", n), {argument["name"]: argument for argument in prompt.entry["arguments"]}
    span, fixes = node.key_at("arguments").span if node.child("arguments") else _head(node), []
    if isinstance(error, RequestError) and (name := error.argument):
        place = ("examples", n, "arguments", name)
        value = root.find(*place)
        if name in arguments:
            span = value.span if value else span
            changes = {
                f"Give it {quoted(new)}": partial(edits.put, location=place, value=new)
                for new in error.readings or _values_meant(arguments[name], str(value.data()) if value else "")
            }
        else:
            span, free = root.key_at(*place).span, [other for other in arguments if not node.find("arguments", other)]
            guess = closest(name, free) or (free[0] if len(free) == 1 else None)
            changes = {f"Call it `{guess}`": partial(edits.rename, location=place, key=guess)} if guess else {}
            changes["Remove it"] = partial(edits.remove, location=place)
        fixes = [change_file(found, root.source, title, change) for title, change in changes.items()]
    found.error("bad-example", span, f"{label} cannot be run.", str(error), fixes)


def _values_meant(argument: model.Argument, typed: str) -> list[str]:
    if choices := argument.get("choices"):
        return [guess] if (guess := closest(typed, choices[:2000])) else choices[:4]
    return [sample_values([argument])[argument["name"]]]


def _compare(found: Findings, example: Example, text: str, node: Node, n: int, label: str) -> None:
    for key, should_hold in (("contains", True), ("not_contains", False)):
        for wanted in node.at(key).scalars() if node.child(key) else ():
            if wanted.value and (wanted.value in text) != should_hold:
                message = f"{label} gives text that {'lacks' if should_hold else 'holds'} {quoted(wanted.value)}."
                near = text.casefold().find(wanted.value.casefold().strip()[:20])
                help = _both(
                    "Expected somewhere" if should_hold else "Not expected", wanted.value, text, 0, max(near, 0)
                )
                fix = _as_given(wanted, text) if should_hold else None
                found.error("example-failed", wanted.span, message, help + _final_break(wanted.value, text), fix)
    if example.equals is not None and example.equals != text:
        at = sum(1 for _ in takewhile(bool, map(str.__eq__, example.equals, text)))
        message = f"{label} gives other text, from line {text.count(chr(10), 0, at) + 1} on."
        help = _both("Expected", example.equals, text, at, at) + _final_break(example.equals, text)
        place = ("examples", n, "equals")
        fix = change_file(found, node.source, "Expect what it gives", partial(edits.put, location=place, value=text))
        found.error("example-failed", node.at("equals").span, message, help, fix)


def _as_given(wanted: Scalar, text: str) -> Fix | None:
    """Where only capitals and spaces differ."""
    words = wanted.value.split()
    same = re.search(r"(?i)" + " +".join(map(re.escape, words)), text) if 0 < len(words) < 50 else None
    return wanted.fix(f"Expect {quoted(same[0])}", (0, len(wanted.value), same[0])) if same else None


def _final_break(expected: str, text: str) -> str:
    is_only_cause = expected.endswith("\n") and expected not in text and expected.rstrip("\n") in text
    return (
        "\nThe expected text ends in a line break. Write `|-` in place of `|` to leave it off." if is_only_cause else ""
    )


def _both(heading: str, expected: str, text: str, expected_at: int, text_at: int) -> str:
    return f"{heading}:\n{_excerpt(expected, expected_at)}\nThe prompt gave:\n{_excerpt(text, text_at)}"


def _excerpt(text: str, at: int) -> str:
    lines = text.split("\n")
    row = text.count("\n", 0, at)
    first = 0 if row < _SHOWN_LINES else row - 2
    column = at - text.rfind("\n", 0, at) - 1
    if column > _SHOWN_CHARACTERS - 20:
        lines[row] = "..." + lines[row][column - 40 :]
    rows = [line[:_SHOWN_CHARACTERS] + "..." if len(line) > _SHOWN_CHARACTERS else line for line in lines[first:]]
    if len(rows) > _SHOWN_LINES:
        rows[_SHOWN_LINES:] = ["..."]
    if first:
        rows.insert(0, "...")
    return "\n".join(f"  > {line}".rstrip() for line in rows)
