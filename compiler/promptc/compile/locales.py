"""Checks a file's `locale`, and what a prompt with its own takes from a catalog that has another."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import JsonValue

from promptc_runtime import RequestError, model, notation
from promptc_runtime.argument_types import LOCAL_TYPES, type_of
from promptc_runtime.arguments import convert
from promptc_runtime.values import digits_of
from promptc_runtime.words import quoted

from ..diagnostics import Findings, Span
from ..source.nodes import Node

UNREAD = "unread"
"""The fingerprint of a locale that a mistake in the settings hides."""

_UNCLEAR = {"en": ("en-US", "en-GB"), "es": ("es-ES", "es-MX")}
"""Languages whose large countries write numbers or dates in different ways."""


def read_locale(found: Findings, typed: str, node: Node) -> str | None:
    """The locale's tag in its usual spelling. None if there is a mistake."""
    locale = notation.known_locale(typed)
    if locale is None:
        help = "Write a language and a country, such as `en-US`, `en-GB` or `de-DE`."
        found.error("bad-value", node.span, f"There is no locale {quoted(typed)}.", help)
    elif locale in _UNCLEAR:
        message = f"Countries that speak `{locale}` write numbers or dates in different ways."
        fixes = [node.span.fix(f"Write `{tag}`", tag) for tag in _UNCLEAR[locale]]
        found.error("bad-value", node.span, message, f"Add the country, as in `{_UNCLEAR[locale][0]}`.", fixes)
        return None
    return locale


def in_locale(argument: model.Argument, locale: str | None) -> model.Argument:
    """A shared argument for a prompt with this locale. Its default and suggestions keep their values.

    Choices are picked and not typed, so they stay as the catalog writes them.
    """
    is_typed = type_of(argument) in LOCAL_TYPES and "choices" not in argument
    if not locale or not is_typed or argument.get("locale") == locale:
        return argument
    moved = argument | {"locale": locale}
    if argument.get("default", "").strip():
        moved["default"] = _respelt(argument, argument["default"], locale)
    if "suggestions" in argument and type_of(argument) != "list":
        moved["suggestions"] = [_respelt(argument, text, locale) for text in argument["suggestions"]]
    return moved


def _respelt(argument: model.Argument, text: str, locale: str) -> str:
    with suppress(RequestError):
        value = convert(argument, text)
        if type_of(argument) == "number":
            return notation.with_decimal_mark(digits_of(value), locale)
        if type_of(argument) == "list":
            return model.encode(value).decode()
        return str(value)
    return text


def check_shared_variable(found: Findings, span: Span, name: str, value: JsonValue, written: str, read: str) -> None:
    """Reports a variable that is one number or date in the catalog's locale, and another in the prompt's."""
    for text in _texts(value):
        meant, taken = _readings(text, written), _readings(text, read)
        if meant and taken and meant != taken:
            message = f"The shared variable `{name}` holds {quoted(text)}, which means something else in `{read}`."
            help = f"Give this prompt a `{name}` of its own under `variables`, written for `{read}`."
            found.error("bad-value", span, message, help)
            return


def _readings(text: str, locale: str) -> set[object]:
    return {*notation.number_readings(text, locale).values(), *notation.date_readings(text, locale).values()}


def _texts(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
