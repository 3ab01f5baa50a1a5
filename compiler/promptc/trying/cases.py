"""The values to try a prompt with, and the answers to them."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Literal, NamedTuple

from promptc_runtime import PromptcError
from promptc_runtime.model import Argument, Prompt
from promptc_runtime.words import listed

from ..compile import tables
from .model import Answer, Model

_AT_ONCE = 4
_MOST_IN_VAIN = 12
"""If the first so many requests all fail on the key, the model or the address, no more are sent."""
_NOT_ASKED = "It was not asked."


class Version(NamedTuple):
    heading: str
    prompt: Prompt


@dataclass
class Case:
    name: str
    values: Mapping[str, str | Decimal]
    answers: list[Answer] = field(default_factory=list)
    """One for each version."""

    @property
    def outcome(self) -> Literal["answered", "failed", "not asked"]:
        problems = {answer.problem for answer in self.answers}
        return "answered" if problems == {""} else "not asked" if problems == {_NOT_ASKED} else "failed"


class Trial(NamedTuple):
    model: Model
    versions: Sequence[Version]
    """The old one first, if there are two."""
    cases: Sequence[Case]

    @property
    def title(self) -> str:
        return f"{self.versions[-1].prompt.entry['name']} on {self.model.name}"


def read_cases(path: Path, arguments: Sequence[Argument], given: Mapping[str, str]) -> tuple[list[Case], list[str]]:
    """A case for each row, and the headings that name no argument. `given` fills what a row lacks."""
    names = {_folded(word): each for each in arguments for word in (each.get("title", each["name"]), each["name"])}
    with path.open("rb") as stream:
        content = stream.read(tables.MOST_BYTES + 1)
    try:
        options = tables.Options(expected=[each["name"] for each in arguments], hidden_rows="skip", is_all_data=True)
        table = tables.read(content, path.name, options)
    except tables.TableError as error:
        raise PromptcError(f"{path}: {error}") from None
    columns = {n: names[_folded(heading)] for n, heading in enumerate(table.headings) if _folded(heading) in names}
    found = [argument["name"] for argument in columns.values()]
    missing = [each["name"] for each in arguments if each["required"] and each["name"] not in (*found, *given)]
    if missing or not found:
        wanted = listed(missing, "and") or listed(each["name"] for each in arguments) or "any argument"
        raise PromptcError(f"{path} has no column for {wanted}. Its headings are {listed(table.headings, 'and')}.")
    if twice := [name for name in found if found.count(name) > 1]:
        raise PromptcError(f"{path} has two columns for `{twice[0]}`.")
    if not table.rows:
        raise PromptcError(f"{path} has no rows below its headings.")
    cases = []
    for number, row in zip(table.row_numbers, table.rows, strict=True):
        values = {argument["name"]: _value(row[n], argument) for n, argument in columns.items() if row[n].strip()}
        cases.append(Case(f"Row {number}", {**given, **values}))
    return cases, [heading for n, heading in enumerate(table.headings) if n not in columns]


def _folded(heading: str) -> str:
    return "_".join(heading.casefold().split())


def _value(cell: str, argument: Argument) -> str | Decimal:
    """A number or a date argument gets what a workbook's cell holds, which needs no locale to be read."""
    if argument.get("type") == "number" and isinstance(cell, tables.Number):
        return Decimal(str(cell.number))
    if argument.get("type") == "date" and isinstance(cell, tables.Moment):
        return cell.value
    return cell


def run(trial: Trial, on_answer: Callable[[], None]) -> None:
    """Fill in the cases' answers, a few at a time. After Ctrl+C, they hold what had arrived."""
    for case in trial.cases:
        case.answers = [Answer(problem=_NOT_ASKED) for _ in trial.versions]
    waiting = ((case, n) for case in trial.cases for n in range(len(trial.versions)))
    names = [{argument["name"] for argument in version.prompt.entry["arguments"]} for version in trial.versions]
    sent: list[Answer] = []

    async def work() -> None:
        for case, n in waiting:
            if len(sent) >= _MOST_IN_VAIN and all(answer.is_setup_wrong for answer in sent):
                return
            only_in_other = set().union(*names) - names[n]
            values = {name: value for name, value in case.values.items() if name not in only_in_other}
            answer = case.answers[n] = Answer()
            async for _ in trial.model.ask(trial.versions[n].prompt, values, answer):
                pass
            if answer.seconds is not None:
                sent.append(answer)
            on_answer()

    async def together() -> None:
        async with aclosing(trial.model):
            await asyncio.gather(*(work() for _ in range(_AT_ONCE)))

    asyncio.run(together())
