"""Espanso's snippets, with their forms."""

import re
from collections.abc import Iterator
from typing import Any

from promptc_runtime.words import quoted

from ..data import first, items, mapping, text
from ..declarations import by_name, declare
from ..definition import Definition, PlainText, Result, Skipped, fill
from ..sources import File

_PLACEHOLDER = re.compile(r"\[\[ *(?P<field>\w+) *\]\]|\{\{ *(?P<variable>\w+)(?:\.(?P<inner>\w+))? *\}\}|\$\|\$")
_TEXT_KEYS = ("form", "replace", "markdown")


def read(file: File) -> Iterator[Result]:
    data = mapping(file.data)
    for number, entry in enumerate(items(data.get("matches")), 1):
        keys, place = mapping(entry), f"item {number}"
        variables = by_name(data.get("global_vars")) | by_name(keys.get("vars"))
        yield _snippet(keys, variables, place) if first(keys, *_TEXT_KEYS) else Skipped("It has no text.", place)


def _snippet(keys: dict[str, Any], variables: dict[str, Any], place: str) -> Definition:
    trigger = text(next(iter(items(first(keys, "trigger", "triggers"))), None))
    definition = Definition(trigger.strip(":;/!#@"), text(keys.get("label")), place=place)
    definition.leave_out(keys, (*_TEXT_KEYS, "trigger", "label", "form_fields", "vars"))

    def replace(match: re.Match[str]) -> str | None:
        if match["field"]:
            return _field(definition, match["field"], keys.get("form_fields")) if "form" in keys else None
        if not match["variable"]:  # where the cursor went
            return _field(definition, "text", {"text": {"default": ""}})
        variable = mapping(variables.get(match["variable"]))
        kind, settings = text(variable.get("type")), mapping(variable.get("params"))
        if kind == "echo":
            return PlainText(text(settings.get("echo")))
        if kind == "date" and not settings.get("offset") and "%H" not in text(settings.get("format")):
            definition.note(f"{quoted(match[0])} is now `today`, which is written as 2030-12-31.")
            return "{{ today }}"
        if kind not in ("form", "choice"):
            definition.note(f"Espanso filled in {quoted(match[0])}. It is now an argument.")
        name = match["inner"] or match["variable"]
        return _field(definition, name, settings.get("fields") if kind == "form" else {name: settings})

    body = text(first(keys, *_TEXT_KEYS)).removesuffix("\n")
    definition.add("user", fill(body, _PLACEHOLDER, replace), body)
    return definition


def _field(definition: Definition, name: str, fields: Any) -> str:
    details = mapping(mapping(fields).get(name))
    offered = details.get("values")
    options = offered.splitlines() if isinstance(offered, str) else [mapping(v).get("id", v) for v in items(offered)]
    declare(definition, name, {"default": details.get("default"), "choices": options})
    return definition.placeholder(name)
