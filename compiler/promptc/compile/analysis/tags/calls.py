"""Filters, tests, functions and macros that do not exist, or that are given what they cannot take."""

import inspect
from collections.abc import Callable, Collection
from functools import cache

from jinja2 import nodes

from promptc_runtime.tables import Table
from promptc_runtime.templating import library
from promptc_runtime.words import closest, listed, quoted

from ....diagnostics import Code, Fix
from ..context import Context
from ..parsing import formulas
from ..parsing.tree import in_quotes, names_in, with_key
from ..shapes import TEXT, Locals, Shape
from ..tag_fixes import Advice

INSTEAD = {
    **dict.fromkeys(("now", "datetime"), "`today` gives the date."),
    **dict.fromkeys(
        ("vlookup", "xlookup", "hlookup", "lookup"),
        "Name the sheet under `tables`, with the column to search as its `key`. Then write `prices[plan].Price`.",
    ),
    **dict.fromkeys(
        ("sumif", "countif", "sumifs", "countifs"),
        'Pick the rows first, as in `rows | selectattr("Region", "eq", region) | length`.',
    ),
    **dict.fromkeys(("strftime", "text"), "A date has `.day`, `.month` and `.year`. A number has `| decimals(2)`."),
    **dict.fromkeys(
        ("workday", "networkdays", "edate", "eomonth", "weekday", "weeknum"),
        "Dates count only calendar days, as in `today + 3`. For the rest, ask the AI in words to work it out.",
    ),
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
        help, fixes = _test_advice(here, node, place) if is_test else _filter_advice(here, name, table, place)
        here.error(code, place, f"There is no {what} {quoted(name)}.", help, fixes)
    elif offset == node.lineno:
        _check_call(here, node, table[name], what)
    return name in table


def _filter_advice(here: Context, name: str, table: Collection[str], place: tuple[int, int]) -> Advice:
    is_filter = table is library.FILTERS
    if is_filter and (meant := formulas.filter_for(name)):
        return f"Did you mean `{meant}`?", [here.fix.write(place, meant, sure=meant == name.lower())]
    if name not in INSTEAD and (guess := closest(name, table)):
        return f"Did you mean `{guess}`?", [here.fix.write(place, guess)]
    every = listed(sorted(filter(str.isidentifier, table)), "and", 99)
    others = f"The {'filter' if is_filter else 'test'}s are {every}."
    return INSTEAD.get(name, others), []


def _test_advice(here: Context, node: nodes.Filter | nodes.Test, place: tuple[int, int]) -> Advice:
    """`is` was likely meant as it is in English."""
    assert node.node
    name, subject, parent = node.name, here.parsed.operand(node.node), here.parsed.parent(node)
    is_negated = isinstance(parent, nodes.Not) and parent.lineno == node.lineno
    is_about_empty = name.lower() in ("empty", "blank", "missing", "null", "unticked", "unchecked")
    if is_about_empty or name.lower() in ("filled", "set", "given", "provided", "present", "ticked", "checked"):
        new = subject if is_about_empty == is_negated else f"not {subject}"
        return "A name alone asks whether it is filled in.", [here.fix.write(node, new, sure=True)]
    if guess := closest(name, library.TESTS, 0.8):
        return f"Did you mean `{guess}`?", [here.fix.write(place, guess)]
    new = f"{subject} {'!=' if is_negated else '=='} {name if here.scope.peek(name) else in_quotes(name)}"
    is_sure = (here.scope.peek(subject) or TEXT).kind == "text" or here.scope.peek(name)  # unlike `seats is positive`
    return "To compare, write `==` or `!=`.", [here.fix.write(node, new, sure=bool(is_sure))]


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
        place, fix = here.parsed.word_at(node.lineno, node.name), None
        if node.name == "date" and node.node:
            help, fix = f"{help} {INSTEAD['strftime']}", date_fix(here, node, node.node)
        here.error("bad-call", place, f"The {what} `{node.name}` cannot be used with these values.", help, fix)


def date_fix(here: Context, call: nodes.Call | nodes.Filter | nodes.Test, date: nodes.Expr) -> Fix | None:
    form = next((str(part.value) for part in call.args if isinstance(part, nodes.Const)), "")
    new = formulas.date_in_form(here.parsed.operand(date), form)
    return here.fix.write(call, new) if new else None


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
    from ..parsing import rewriting  # only a mistake needs it

    start, end = here.parsed.tag_at(node.lineno)
    tag = here.text.value[start:end]
    call = f"{name}("
    readings = [new for new in rewriting.readings(tag, here.parsed.form) if new.tag.count(call) < tag.count(call)]
    guess = closest(name, [other for other, shape in names.items() if shape.macro])
    place = here.parsed.word_at(node.node.lineno, name)
    fixes = [here.fix.write((start, end), reading.tag, sure=reading.is_sure) for reading in readings]
    help = INSTEAD.get(name.lower(), "Use a filter, as in `name | upper`, or ask the AI in words to work it out.")
    if guess:
        help, fixes = f"Did you mean `{guess}`?", [here.fix.write(place, guess)]
    elif name.lower().endswith("lookup") and (cell := _looked_up(here, node)):
        help, fixes = "A table's `key` is the column to search.", [here.fix.write(node, cell)]
    elif readings:
        help = ""
    message = f"There is no function {quoted(name)}."
    here.error("not-available", place, message, help, fixes)


def _looked_up(here: Context, node: nodes.Call) -> str | None:
    """`VLOOKUP(plan, prices, 2)` or `XLOOKUP(plan, prices.Plan, prices.EUR)`, for a table that has a key."""
    match node.args:
        case [key, nodes.Name(name=name), nodes.Const(value=column), *_]:
            pass
        case [key, nodes.Getattr(node=nodes.Name(name=name)), nodes.Getattr(attr=column), *_]:
            pass
        case _:
            return None
    if not isinstance(table := here.scope.variable(name), Table):
        return None
    heading = {str(n): heading for n, heading in enumerate(table.columns, 1)}.get(str(column), str(column))
    return with_key(f"{name}[{here.parsed.typed(key)}]", heading) if heading in table.columns else None


def report_called_value(here: Context, node: nodes.Call, shape: Shape) -> None:
    help, new = "Remove the brackets after it.", here.parsed.typed(node.node)
    if len(node.args) == 1 and shape.kind in ("list", "mapping"):
        help, new = "To look something up in it, use square brackets.", f"{new}[{here.parsed.typed(node.args[0])}]"
    fix = here.fix.write(node, new, sure=not node.args or "[" in new)
    here.error("bad-call", node.node, f"{here.named(node.node)} is a value, so it cannot be called.", help, fix)
