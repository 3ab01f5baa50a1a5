"""Filters, tests, functions and macros that do not exist, or that are given what they cannot take."""

import inspect
from collections.abc import Callable
from functools import cache

from jinja2 import nodes

from promptc_runtime.templating import library
from promptc_runtime.words import closest, listed, quoted

from ....diagnostics import Code
from ..context import Context
from ..parsing.tree import names_in
from ..shapes import Locals

_NO_FUNCTIONS = (
    'A filter follows its value, as in `{{ total | round(2) }}`. A choice looks like `{{ "a" if vip else "b" }}`, '
    "a table's cell like `{{ prices[plan].Price }}`, and a date like `{{ today + 3 }}`."
)
_IS_NO_COMPARISON = 'A comparison looks like `tone == "formal"`. A name alone asks whether it is yes, or filled in.'


def check_exists(here: Context, node: nodes.Filter | nodes.Test, name: str, offset: int, *, is_filter: bool) -> bool:
    """`name` is the node's own, or stands at `offset` among its values, as in `map("upper")`."""
    table, what = (library.FILTERS, "filter") if is_filter else (library.TESTS, "test")
    if name in table:
        if offset == node.lineno:
            _check_call(here, node, table[name], what)
        return True
    place, fix = here.parsed.word_at(offset, name), None
    if guess := closest(name, table, 0.7 if is_filter else 0.8):
        help, fix = f"Did you mean `{guess}`?", here.fix.write(place, guess, sure=guess == name.lower())
    elif isinstance(node, nodes.Test):
        help = _IS_NO_COMPARISON
    else:
        help = f"The {what}s are {listed(sorted(filter(str.isidentifier, table)), 'and', 99)}."
    code: Code = "unknown-filter" if is_filter else "unknown-test"
    here.error(code, place, f"There is no {what} {quoted(name)}.", help, fix)
    return False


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
    place, help, fix = here.parsed.word_at(node.node.lineno, name), _NO_FUNCTIONS, None
    if guess := closest(name, [other for other, shape in names.items() if shape.macro]):
        help, fix = f"Did you mean `{guess}`?", here.fix.write(place, guess)
    here.error("not-available", place, f"There is no function {quoted(name)}.", help, fix)
