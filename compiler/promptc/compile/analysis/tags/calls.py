"""Filters, tests, functions and macros that do not exist, or that are given what they cannot take."""

import inspect
from collections.abc import Callable, Collection
from functools import cache

from jinja2 import nodes

from promptc_runtime.templating import library
from promptc_runtime.words import closest, listed, quoted

from ....diagnostics import Code
from ..context import Context
from ..parsing.errors import CALCULATION, CHOICE
from ..parsing.tree import in_quotes, names_in
from ..shapes import Locals, Shape
from ..spelling import choice_called
from ..tag_fixes import Advice

INSTEAD = {
    **dict.fromkeys(("now", "datetime"), "`today` gives the date."),
    **dict.fromkeys(
        ("vlookup", "xlookup", "hlookup", "lookup"),
        "Name the sheet under `tables`, with the column to search as its `key`. A cell is then `prices[plan].Price`.",
    ),
    **dict.fromkeys(
        ("sumif", "countif", "sumifs", "countifs"),
        'Pick the rows first, as in `rows | selectattr("Region", "eq", region) | length`.',
    ),
    **dict.fromkeys(
        ("strftime", "text"), 'A date is printed as in `due | date("long")`, and a number as in `total | decimals(2)`.'
    ),
    "currency": 'An amount is printed as in `total | money("EUR")`.',
    **dict.fromkeys(
        ("workday", "networkdays", "edate", "eomonth", "weekday", "weeknum"),
        "Dates count only calendar days, as in `today + 3`. For the rest, ask the AI in words to work it out.",
    ),
    "if": CHOICE,
    **dict.fromkeys(("and", "or"), "Conditions are joined as in `seats > 1 and not trial`."),
    "namespace": "Use `loop.index`, or a filter such as `sum` or `selectattr`.",
    "dict": 'Write `{"key": value}`.',
    "cycler": "Use `loop.cycle(...)`.",
    "joiner": "Use the filter `join`.",
    "lipsum": "Write the text itself.",
    "loop": "`loop` exists only inside `{% for %}`.",
    "range": "`range` needs a number, as in `range(3)`.",
    "verbatim": '`verbatim` needs a path, as in `verbatim("file.md")`.',
    "format": "Join text with `~`, and print a number with `| decimals(2)`.",
    "random": "A prompt gives the same text each time. Use an argument with `choices`.",
    "pprint": "Use `tojson`.",
    "attr": "Write `value.key` or `value[key]`.",
    "split": 'Write `text.split(",")`.',
    "append": "Join lists with `+`.",
}


def check_exists(here: Context, node: nodes.Filter | nodes.Test, name: str, offset: int, *, is_filter: bool) -> bool:
    """`name` is the node's own, or stands at `offset` among its values, as in `map("upper")`."""
    table, what = (library.FILTERS, "filter") if is_filter else (library.TESTS, "test")
    if name not in table:
        code: Code = "unknown-filter" if is_filter else "unknown-test"
        place = here.parsed.word_at(offset, name)
        is_test = isinstance(node, nodes.Test) and not node.args
        advice = _test_advice(here, node, place) if is_test else _filter_advice(here, name, table, place)
        here.error(code, place, f"There is no {what} {quoted(name)}.", *advice)
    elif offset == node.lineno:
        _check_call(here, node, table[name], what)
    return name in table


def _filter_advice(here: Context, name: str, table: Collection[str], place: tuple[int, int]) -> Advice:
    if name not in INSTEAD and (guess := closest(name, table)):
        return Advice(f"Did you mean `{guess}`?", here.fix.write(place, guess, sure=guess == name.lower()))
    what = "filters" if table is library.FILTERS else "tests"
    every = listed(sorted(filter(str.isidentifier, table)), "and", 99)
    return Advice(INSTEAD.get(name, f"The {what} are {every}."))


def _test_advice(here: Context, node: nodes.Filter | nodes.Test, place: tuple[int, int]) -> Advice:
    """`is` was likely meant as it is in English."""
    assert node.node
    if guess := closest(node.name, library.TESTS, 0.8):
        return Advice(f"Did you mean `{guess}`?", here.fix.write(place, guess))
    subject = here.parsed.operand(node.node)
    shape, parent = here.scope.peek(subject), here.parsed.parent(node)
    if shape and (choice := choice_called(node.name, shape)):
        is_negated = isinstance(parent, nodes.Not) and parent.lineno == node.lineno
        sign = "!=" if is_negated else "=="
        return Advice("`==` and `!=` compare.", here.fix.write(node, f"{subject} {sign} {in_quotes(choice)}"))
    return Advice('A comparison looks like `tone == "formal"`. A name alone asks whether it is yes, or filled in.')


@cache
def _signature(function: Callable[..., object]) -> tuple[inspect.Signature, int]:
    """How a filter or test is called, and how many of its first parameters the template does not write."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        signature = inspect.signature(lambda *_: None)
    return signature, 2 if next(iter(signature.parameters)) in ("context", "environment", "env", "eval_ctx") else 1


def _check_call(here: Context, node: nodes.Filter | nodes.Test, function: Callable[..., object], what: str) -> None:
    signature, hidden = _signature(function)
    try:
        signature.bind(*[None] * (hidden + len(node.args)), **{str(keyword.key): None for keyword in node.kwargs})
    except TypeError:
        help = f"It takes {listed(list(signature.parameters)[hidden:], 'and') or 'nothing between brackets'}."
        place = here.parsed.word_at(node.lineno, node.name)
        here.error("bad-call", place, f"The {what} `{node.name}` cannot be used with these values.", help)


def check_macro(here: Context, node: nodes.Call, macro: nodes.Macro) -> None:
    parameters = [parameter.name for parameter in macro.args]
    named = {keyword.key for keyword in node.kwargs}
    inside = names_in(macro)
    if (
        (len(node.args) > len(parameters) and "varargs" not in inside)
        or (named - set(parameters[len(node.args) :]) and "kwargs" not in inside)
        or set(parameters[len(node.args) : len(parameters) - len(macro.defaults)]) - named
    ):
        message = f"The macro `{macro.name}` cannot be used with these values."
        help = f"It takes {listed(parameters, 'and') or 'nothing between brackets'}."
        here.error("bad-call", node, message, help)


def report_unknown_function(here: Context, node: nodes.Call, name: str, names: Locals) -> None:
    place, word = here.parsed.word_at(node.node.lineno, name), name.lower()
    if guess := closest(name, [other for other, shape in names.items() if shape.macro]):
        advice = Advice(f"Did you mean `{guess}`?", here.fix.write(place, guess))
    elif word == "today":
        advice = Advice(INSTEAD["now"])
    elif word in library.FILTERS and word not in INSTEAD:
        advice = Advice(f"`{word}` is a filter, which follows its value, as in `{{{{ value | {word} }}}}`.")
    else:
        advice = Advice(INSTEAD.get(word, f"{CALCULATION} For the rest, ask the AI in words to work it out."))
    here.error("not-available", place, f"There is no function {quoted(name)}.", *advice)


def report_called_value(here: Context, node: nodes.Call, shape: Shape) -> None:
    help, new = "Remove the brackets after it.", here.parsed.typed(node.node)
    if len(node.args) == 1 and shape.kind in ("list", "mapping"):
        help, new = "To look something up in it, use square brackets.", f"{new}[{here.parsed.typed(node.args[0])}]"
    message = f"{here.named(node.node)} is a value, so it cannot be called."
    here.error("bad-call", node.node, message, help, here.fix.write(node, new))
