"""Renders a prompt with stand-in values and each of its choices, where the analysis cannot tell that it works."""

import math
from collections.abc import Callable, Iterator
from itertools import islice, product
from time import thread_time

from promptc_runtime import RenderError, RequestError, model
from promptc_runtime.errors import AbsentError, EmptyError, LimitError
from promptc_runtime.words import listed, quoted

from ..diagnostics import Findings, Related, Span
from .analysis.doubts import Doubts

Values = dict[str, str]

_MOST_RENDERINGS = 200
_MOST_SECONDS = 1.0


def report_limit(found: Findings, span: Span, error: LimitError) -> None:
    found.error("render-limit", span, str(error), "Look for a very large number, or for loops inside loops.")


def _options(argument: model.Argument) -> list[str]:
    """Every value that it can be given, or nothing if people may enter anything."""
    if argument.get("type") == "boolean":
        return ["yes", "no"]
    choices = argument.get("choices", [])
    if len(choices) > _MOST_RENDERINGS:  # they are a table's rows, which a template treats alike
        choices = choices[:10]
    if argument.get("type") == "list":
        choices = [model.encode([choice]).decode() for choice in choices]
    return [*choices, ""] if choices and not argument["required"] and not argument.get("default") else choices


def _combinations(options: dict[str, list[str]]) -> Iterator[Values]:
    """All of them if they are few. Otherwise each choice once, with the first choice of the other arguments."""
    if math.prod(map(len, options.values())) <= _MOST_RENDERINGS:
        yield from (dict(zip(options, values, strict=True)) for values in product(*options.values()))
        return
    first = {name: values[0] for name, values in options.items()}
    for n in range(_MOST_RENDERINGS):
        yield from (first | {name: values[n]} for name, values in options.items() if n < len(values))


def _when(chosen: Values) -> str:
    said = [f"`{name}` is {quoted(value) if value else 'left out'}" for name, value in islice(chosen.items(), 4)]
    return f" when {' and '.join(said)}" if said else ""


class Trial:
    def __init__(
        self, found: Findings, render: Callable[[Values], object], arguments: list[model.Argument], span: Span
    ) -> None:
        self.found, self.render, self.span = found, render, span
        self.options = {argument["name"]: values for argument in arguments if (values := _options(argument))}
        free = [argument for argument in arguments if argument["name"] not in self.options]
        # `1` is the smallest of values, and it is text, a number and a list of one.
        self.stand_ins = {
            a["name"]: a.get("default") or ("2000-01-01" if a.get("type") == "date" else "1") for a in free
        }
        self.optional = {argument["name"]: "" for argument in free if not argument["required"]}

    def run(self, doubts: Doubts) -> None:
        empty: list[Values] = []
        tried, deadline = 0, thread_time() + _MOST_SECONDS
        is_size_the_only_doubt = not (doubts.places or doubts.may_be_empty)
        for chosen in islice(_combinations(self.options), 1 if is_size_the_only_doubt else _MOST_RENDERINGS):
            error = self._error(self.stand_ins | chosen)
            tried += 1
            if isinstance(error, LimitError):
                return report_limit(self.found, self.span, error)
            if isinstance(error, EmptyError):
                if isinstance(self._error(self.stand_ins | self.optional | chosen), EmptyError):
                    empty.append(chosen)
            elif error and not doubts.needs_real_values:
                return self._report_failure(chosen, error, doubts)
            if thread_time() > deadline:
                break
        return self._report_empty(empty, is_always=len(empty) == tried) if empty else None

    def _error(self, values: Values) -> RenderError | None:
        try:
            self.render(values)
        except RenderError as error:
            return error
        except RequestError:
            pass  # a refusal tells its reader what to enter
        return None

    def _report_failure(self, chosen: Values, error: RenderError, doubts: Doubts) -> None:
        places = list(dict.fromkeys(parsed.span(node) for parsed, node in doubts.places[:50]))
        outer = [a for a in places if not any(a != b and b.start <= a.start and a.end <= b.end for b in places)]
        span, related = self.span, [Related(place, "this may be the cause") for place in outer[:3]]
        if len(outer) == 1:
            span, related = outer[0], []
        message = f"This prompt cannot be rendered{_when(chosen)}: {error.__cause__}."
        help = 'For a value that may be missing, test it first with `{% if ... %}`, or follow it with `| default("")`.'
        if not isinstance(error, AbsentError):
            help = "A variable or a cell is text, and may be empty. `| float` makes it a number, and `| date` a date."
        self.found.error("render-failed", span, message, help, None, *related)

    def _report_empty(self, empty: list[Values], *, is_always: bool) -> None:
        help = "Add an `{% else %}` with text for that case, or some text outside the condition."
        if is_always and self.stand_ins:
            self.found.warning("no-message", self.span, "With some values, this prompt sends nothing at all.", help)
            return
        # Leave out the arguments that make no difference.
        chosen = {
            name: value
            for name, value in empty[0].items()
            if not all(empty[0] | {name: other} in empty for other in self.options[name])
        }
        message = f"This prompt sends nothing at all{_when(chosen)}."
        if len(chosen) == 1:
            [name] = chosen
            if others := [v for v in self.options[name] if v and v != chosen[name] and empty[0] | {name: v} in empty]:
                message += f" Nor does it for {listed(others)}."
        self.found.error("no-message", self.span, message, help)
