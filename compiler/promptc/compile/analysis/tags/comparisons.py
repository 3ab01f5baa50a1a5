"""Comparisons that never hold, or that hold less often than their author would expect."""

import re

from jinja2 import nodes

from promptc_runtime import model
from promptc_runtime.dates import parse_date, readings
from promptc_runtime.values import to_text
from promptc_runtime.words import closest, listed, quoted

from ..context import Context
from ..parsing.tree import in_quotes
from ..shapes import KIND_WORDS, PRINTED_DATE, Operand, Shape, can_be_left_out, of_values
from ..tag_fixes import Advice
from . import columns, numbers
from .conditions import ONE_OF_SEVERAL

HOW_TO_COMPARE = {
    "text": 'Text has quotes, as in `tone == "formal"`.',
    "number": "A number has no quotes, as in `seats == 10`. `seats is defined` asks whether one was given.",
    "boolean": "A name alone tests for yes, as in `{% if vip %}`, and `not vip` tests for no.",
    "list": '`"a" in items` looks for an item, and `not items` for none.',
    "date": 'A date has quotes, as in `due == "2030-12-31"`.',
    "mapping": 'Compare one of its keys, as in `brand.voice == "warm"`.',
}
"""By the kind of the value."""
_MOST_CHOICES = 2000
_SEPARATOR = re.compile(r",? or |[,;/|]")


def check(here: Context, sign: str, left: Operand, right: Operand) -> None:
    kinds, is_order = {left[1].kind, right[1].kind}, sign not in ("eq", "ne")
    if isinstance(left[0], nodes.Const) and isinstance(right[0], nodes.Const) and not left[1].origin:
        _two_constants(here, left[0], right[0])
    elif sign in ("in", "notin"):
        _membership(here, left, right)
    elif is_order and (printed := [operand for operand in (left, right) if _is_printed(operand[1])]):
        _order_of_printed(here, *printed[0])
    elif columns.check_comparison(here, left, right, is_order=is_order):
        return
    elif kinds == {"date", "text"}:
        _with_date(here, *(right if left[1].kind == "date" else left), is_order=is_order)
    elif not is_order:
        _equality(here, *((left, right) if left[1].origin or not right[1].origin else (right, left)))
    elif len(kinds) == 2 and "number" in kinds:
        numbers.check(here, *(left if right[1].kind == "number" else right))
    elif kinds == {"text"}:
        _order_of_texts(here, left, right)


def _two_constants(here: Context, left: nodes.Const, right: nodes.Const) -> None:
    if isinstance(chain := here.parsed.parent(left), nodes.Compare) and len(chain.ops) > 1:
        message = f"This compares {here.named(left)} with {here.named(right)}, which never changes."
        return here.error("constant-condition", right, message, "A range looks like `10 <= seats <= 50`.")
    for node in (left, right):
        if isinstance(node.value, str) and here.scope.peek(node.value):
            message = f"Between quotes, {here.named(node)} is a word and not a name, so this never changes."
            return here.error("constant-condition", node, message, HOW_TO_COMPARE["text"])
    return None


def _is_printed(shape: Shape) -> bool:
    return shape.is_printed_number or shape is PRINTED_DATE


def _order_of_printed(here: Context, node: nodes.Expr, shape: Shape) -> None:
    """As text, `€100.00` comes before `€20.00`, and April before January."""
    if shape.is_printed_number:
        return numbers.check(here, node, shape)
    message = f"{here.named(node)} is text, so it is compared by the alphabet."
    return here.error("text-as-number", node, message, "Compare the dates themselves, as in `due < start`.")


def _order_of_texts(here: Context, left: Operand, right: Operand) -> None:
    """As text, `10` comes before `9`."""
    for operand, (_, other) in ((left, right), (right, left)):
        if operand[1].origin and other.reads_as_numbers:
            return numbers.check(here, *operand)
    for node, shape in (left, right):
        choices = [*shape.values[:_MOST_CHOICES]]
        if shape.argument and choices != sorted(choices) and not shape.reads_as_dates:
            message = f"{here.named(node)} is compared by the alphabet, and not by the order of its choices."
            help = f"{ONE_OF_SEVERAL} For the alphabet's order, put `| string` after it."
            return here.warning("two-readings", node, message, help)
    parent = here.parsed.parent(left[0])
    if left[1].is_free_text and right[1].is_free_text and left[1].argument and isinstance(parent, nodes.Compare):
        fixes = [here.fix.retype_terms(parent, "number"), here.fix.retype_terms(parent, "date")]
        message = f"{here.named(left[0])} and {here.named(right[0])} are text, in which `10` comes before `9`."
        help = "Give both `type: number` or `type: date`. For the alphabet's order, put `| string` after one."
        here.warning("text-as-number", parent, message, help, fixes, {"kind": "needs-type", "value": "number"})
    return None


def _with_date(here: Context, node: nodes.Expr, shape: Shape, *, is_order: bool) -> None:
    """Text that does not spell one date is compared with the date's ISO text."""
    if shape.is_free_text and isinstance(node, nodes.Name):
        message = f"{here.named(node)} is text, so a date that is typed as `03/04/2030` compares wrongly."
        fix = here.fix.retype([node.name], "date")
        here.warning("text-as-number", node, message, *here.fix.type_advice(shape, "date", fix))
    pattern = r"(?:\d{4}(?:-\d\d(?:-\d\d.*)?)?)?" if is_order else r"(?:\d{4}-\d\d-\d\d)?"
    others = (value for value in shape.values[:_MOST_CHOICES] if not re.fullmatch(pattern, value))
    if wrong := next((text for text in others if not parse_date(text, here.scope.locale)), None):
        days = readings(wrong, here.scope.locale) if isinstance(node, nodes.Const) else []
        fixes = [here.fix.write(node, in_quotes(day)) for day in days]
        message = f"A date cannot be compared with {quoted(wrong)}."
        here.error("impossible-comparison", node, message, "A date looks like `2030-12-31`.", fixes)


def _membership(here: Context, left: Operand, right: Operand) -> None:
    node, shape = right
    if isinstance(node, nodes.List | nodes.Tuple) and shape.values:
        items = [(item, of_values([value])) for item, value in zip(node.items, shape.values[0], strict=True)]
        if not _to_the_letter(here, left, items):
            for item in items:
                _equality(here, left, item)
    elif shape.kind == "list" and shape.origin == "argument":
        _equality(here, (node, shape.each()), left)
    elif shape.kind in ("list", "mapping") and shape.origin == "variable" and left[1].origin == "argument":
        _equality(here, left, (node, shape.each()))
    elif shape.kind == "text" and isinstance(left[0], nodes.Const) and not str(left[0].value).isupper():
        _to_the_letter(here, right, [left])
    elif isinstance(node, nodes.Const) and isinstance(node.value, str) and _SEPARATOR.search(node.value):
        _text_or_list(here, left[1], node)
    elif shape.kind == "number":
        message = f"{here.named(node)} is one number, so nothing is in it."
        here.error("text-as-list", node, message, f"A range looks like `10 <= seats <= 50`. {ONE_OF_SEVERAL}")


def _text_or_list(here: Context, sought: Shape, text: nodes.Const) -> None:
    """`country in "DE, AT"` also holds for `E`, and for a blank. It passes where no choice tells the two apart."""
    items = [item.strip() for item in _SEPARATOR.split(text.value)]
    values = [*sought.values, *([""] if sought.argument and can_be_left_out(sought.argument) else [])]
    if sought.kind != "text" or (sought.values and all((value in text.value) == (value in items) for value in values)):
        return
    as_list = here.fix.write(text, f"[{', '.join(map(in_quotes, items))}]")
    message = f"{here.named(text)} is one text, so any part of it counts, and so does a blank."
    help = f"{ONE_OF_SEVERAL} If a part of the text is meant, put `| string` after it."
    here.error("two-readings", text, message, help, [as_list, here.fix.filtered(text, "string")])


def _to_the_letter(here: Context, subject: Operand, others: list[Operand]) -> bool:
    """Report free text that is compared with words, since `Paris` is not `paris`."""
    node, shape = subject
    parent, argument = here.parsed.parent(node), shape.argument
    if not (shape.is_free_text and argument and isinstance(node, nodes.Name) and isinstance(parent, nodes.Compare)):
        return False
    words = {other: other.value for other, _ in others if isinstance(other, nodes.Const)}.items()
    if not words or not all(isinstance(word, str) for _, word in words):
        return False
    shown = (argument.get("default"), *argument.get("suggestions", ()))
    word = next((word for _, word in words if word.lower() != word.upper() and word not in shown), None)
    if not word or here.found.crowded:
        return False
    changes = [(*here.parsed.extent(other), in_quotes(word.lower())) for other, word in words]
    changes.append((*here.parsed.extent(node), f"{node.name} | lower"))
    fix = here.text.fix("Ignore capitals", *changes)
    message = f"`{node.name}` is free text, so {quoted(word)} with other capitals does not count."
    help = "Give it `choices`, or ignore capitals with `| lower`. If they matter, put `| string` after the name."
    here.warning("exact-text", parent, message, help, fix, {"kind": "free-text"})
    return True


def _equality(here: Context, subject: Operand, other: Operand) -> None:
    (node, shape), (other_node, other_shape) = subject, other
    kinds = {shape.kind, other_shape.kind}
    if shape.argument and other_node == nodes.Const(None):
        advice = Advice("`notes is defined` asks whether it was filled in, and `notes is none` whether it was not.")
        return _report_never_equal(here, node, "is an argument", other_node, advice)
    if not kinds <= KIND_WORDS.keys() or kinds in ({"boolean", "number"}, {"date", "text"}):
        return None
    if kinds == {"text", "number"} and shape.is_data and shape.kind == "text":
        return numbers.check(here, node, shape)
    if len(kinds) == 2:
        advice = _kind_advice(here, shape, other)
        return _report_never_equal(here, node, f"is {KIND_WORDS[shape.kind]}", other_node, advice)
    if shape.origin == "argument" and shape.values and other_shape.values:
        return _among_choices(here, subject, other)
    if isinstance(other_node, nodes.Const) and isinstance(other_node.value, str):
        return _with_word(here, subject, other_node)
    return None


def _with_word(here: Context, subject: Operand, other: nodes.Const) -> None:
    (node, shape), word = subject, other.value
    if isinstance(node, nodes.Filter) and node.name in ("lower", "upper"):
        if (changed := getattr(word, node.name)()) != word:
            reason = f"is all in {'small' if node.name == 'lower' else 'capital'} letters"
            _report_never_equal(here, node, reason, other, Advice("", here.fix.write(other, in_quotes(changed))))
    elif shape.origin == "table" and word and word not in shape.values:
        if guess := closest(word, shape.values[:_MOST_CHOICES], 0.8):  # otherwise the cell may be yet to come
            message, fix = f"No such cell holds {quoted(word)}.", here.fix.write(other, in_quotes(guess))
            here.warning("exact-text", other, message, f"Did you mean `{guess}`?", fix)
    else:
        _to_the_letter(here, subject, [(other, of_values([word]))])


def _among_choices(here: Context, subject: Operand, other: Operand) -> None:
    (node, shape), (other_node, other_shape) = subject, other
    argument = shape.argument
    if shape.kind not in ("text", "number") or not {*other_shape.values}.isdisjoint(shape.values):
        return
    if argument and can_be_left_out(argument) and "" in other_shape.values:
        return
    choices, word = [to_text(value) for value in shape.values[:_MOST_CHOICES]], to_text(other_shape.values[0])
    by_label = {label: value for value, label in argument.get("labels", {}).items()} if argument else {}
    guess = closest(word, [*by_label, *choices])
    advice = Advice(ONE_OF_SEVERAL)
    if guess and isinstance(other_node, nodes.Const) and shape.kind == "text":
        meant = in_quotes(by_label.get(guess, guess))
        is_sure = guess not in by_label and guess.casefold() == word.casefold()
        advice = Advice(f"Did you mean `{meant}`?", here.fix.write(other_node, meant, sure=is_sure))
    _report_never_equal(here, node, f"can only be {listed(choices)}", other_node, advice)


def _report_never_equal(here: Context, node: nodes.Expr, reason: str, other: nodes.Expr, advice: Advice) -> None:
    message = f"{here.named(node)} {reason}, so it never equals {here.named(other)}."
    here.error("impossible-comparison", other, message, *advice)


def _kind_advice(here: Context, shape: Shape, other: Operand) -> Advice:
    other_node, other_shape = other
    if shape.kind == "text" and shape.argument and other_shape.kind in ("number", "boolean"):
        kind: model.ArgumentType = "number" if other_shape.kind == "number" else "boolean"
        fix = here.fix.retype([shape.argument["name"]], kind)
        return here.fix.type_advice(shape, kind, fix, HOW_TO_COMPARE["text"])
    fix = numbers.without_quotes(here, other_node) if shape.kind == "number" else None
    return Advice(HOW_TO_COMPARE[shape.kind], fix)
