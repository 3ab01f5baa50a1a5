"""Checks that an argument's keys agree with each other, and gives its compiled form."""

from typing import Any

from promptc_runtime import RequestError, model
from promptc_runtime.argument_types import LOCAL_TYPES
from promptc_runtime.arguments import choice_key, convert, when_left_out
from promptc_runtime.words import closest, quoted

from ..diagnostics import Findings, Parts, Related
from ..format import definitions
from ..source.nodes import List, Map, Node, Scalar
from .analysis import descriptions
from .analysis.argument_fixes import Declared
from .analysis.prose import unfilled
from .analysis.scope import Scope
from .table_values import choices_from


def lower_argument(scope: Scope, name: str, definition: definitions.Argument, node: Node) -> model.Argument | None:
    """None if the argument has a mistake."""
    found, mistakes, argument = scope.reader.found, Findings(), _compiled(name, definition, scope.locale)
    for key in ("title", "description", "choices", "suggestions"):
        if getattr(definition, key):
            unfilled.warn_of_tags(found, node.at(key), f"`{key}`")
    declared = Declared(found, argument, node)
    _check_keys(mistakes, definition, declared)
    if not mistakes and definition.choices_from is not None:
        if not (choices := choices_from(scope, _bare(argument), node)):
            return None
        argument["choices"] = choices
    if not mistakes:
        _check_options(mistakes, argument, node)
    if not mistakes:
        _check_default(mistakes, declared)
    if mistakes:
        found += mistakes
        return None
    unfilled.check_default(declared)
    descriptions.check(declared, definition)
    return argument


def _compiled(name: str, definition: definitions.Argument, locale: str | None) -> model.Argument:
    required = definition.default is None if definition.required is None else definition.required
    argument = model.Argument(name=name, required=required)
    for key in ("type", "title", "description", "choices", "suggestions", "default_from"):
        if (value := getattr(definition, key)) and (key, value) != ("type", "text"):
            argument[key] = value
    if locale and definition.type in LOCAL_TYPES:
        argument["locale"] = locale
    choices: Any = definition.choices
    if choices and isinstance(choices, dict):
        argument["choices"] = list(choices)
        if labels := {value: label for value, label in choices.items() if label}:
            argument["labels"] = labels
    if definition.default is not None:
        argument["default"] = definitions.as_typed(definition.default)
    return argument


def _bare(argument: model.Argument) -> model.Argument:
    """With only its type and its locale, to try a choice against."""
    bare = model.Argument(name=argument["name"], required=True, type=argument.get("type", "text"))
    if "locale" in argument:
        bare["locale"] = argument["locale"]
    return bare


def _check_keys(found: Findings, definition: definitions.Argument, declared: Declared) -> None:
    node = declared.node

    def conflict(key: str, other: str, message: str, help: str) -> None:
        related = Related(node.key_at(other).span, "conflicts with this")
        fixes = [declared.give(f"Remove `{one}`", {one: None}) for one in (key, other)]
        parts = Parts(kind="conflict", key=key, value=other, arguments=(declared.name,))
        found.error("conflicting-keys", node.key_at(key).span, message, help, fixes, related, **parts)

    if definition.required and definition.default is not None:
        conflict("required", "default", "A required argument would never use its default.", "Remove one of the two.")
    if definition.choices and definition.suggestions:
        help = "Keep `choices` to allow only these values, or `suggestions` to allow any."
        conflict("suggestions", "choices", "An argument has `choices` or `suggestions`, not both.", help)
    for key in ("choices", "suggestions") if definition.choices_from is not None else ():
        if getattr(definition, key):
            message = f"An argument has `{key}` or `choices_from`, not both."
            conflict("choices_from", key, message, "Remove one of the two.")
    if definition.type == "boolean" and definition.choices:
        conflict("choices", "type", "A boolean is always yes or no, so it has no `choices`.", "Remove one of the two.")
    if definition.default_from and definition.type != "text":
        message = f"`{definition.default_from}` is text, so this argument cannot be of another type."
        conflict("default_from", "type", message, "Remove one of the two.")
    if definition.choices in ([], {}):
        fix = declared.give("Allow any value", {"choices": None})
        message = "With no choices, nothing could be entered."
        found.error("bad-value", node.at("choices").span, message, "List some.", fix)
    if isinstance(default := node.child("default"), List) and definition.type != "list":
        message = "This default is a list, but the argument is not."
        help = 'A list needs `type: list`. Text in brackets needs quotes, as in `default: "[none]"`.'
        found.error("wrong-type", default.span, message, help)


def _check_options(found: Findings, argument: model.Argument, node: Node) -> None:
    for key in ("choices", "suggestions"):
        seen: dict[object, Node] = {}
        for scalar in _options(node.child(key)) if key in argument else ():
            first = seen.setdefault(choice_key(argument, scalar.value), scalar)
            try:
                convert(_bare(argument), scalar.value)
            except RequestError as error:
                message = f"{quoted(scalar.value)} does not fit the type."
                found.error("bad-value", scalar.span, message, str(error))
            if key == "choices" and not scalar.value.strip():
                found.error("bad-value", scalar.span, "A choice cannot be empty.", "To allow none, add `required: no`.")
            elif key == "choices" and first is not scalar:
                message = f"{quoted(scalar.value)} is a choice already, since capitals make no difference."
                related = Related(first.span, "first written here")
                found.error("bad-value", scalar.span, message, "Remove one of the two.", None, related)
        if key == "choices" and "labels" in argument:
            _check_labels(found, argument, node.at(key), seen)


def _options(node: Node | None) -> list[Scalar]:
    if isinstance(node, Map):
        return [value for value, _ in node.pairs.values()]
    return list(node.scalars()) if node else []


def _check_labels(found: Findings, argument: model.Argument, choices: Node, seen: dict[object, Node]) -> None:
    """People may enter a value or its label, so each must stand for one choice."""
    for value, text in argument["labels"].items():
        label = choices.at(value)
        first = seen.setdefault(choice_key(argument, text), label)
        if first not in (label, choices.key_at(value)):
            message, related = f"{quoted(text)} already stands for another choice.", Related(first.span, "this one")
            found.error("bad-value", label.span, message, "Give each choice a label of its own.", None, related)


def _check_default(found: Findings, declared: Declared) -> None:
    argument, span = declared.argument, declared.node.at("default").span
    try:
        when_left_out(argument)
    except RequestError as error:
        help, meant = str(error), list(error.readings)
        if guess := closest(argument["default"], argument.get("choices", [])[:2000]):
            meant = [guess]
        if argument.get("type") == "date" and not meant:
            help += f" {declared.default_advice()}"
        fixes = [declared.give(f"Make it {quoted(value)}", {"default": value}) for value in meant]
        fixes.append(declared.give("Let it be left blank", {"required": "no", "default": None}))
        message = "This default does not fit its argument."
        found.error("bad-value", span, message, help, fixes, arguments=(declared.name,))
