"""Semantic Kernel's prompts: a YAML file, or `skprompt.txt` with its `config.json`."""

import re
from collections.abc import Callable, Iterator

from promptc_runtime.words import quoted

from .. import handlebars, jinja
from ..chat import split_at_tags
from ..data import described, first, mapping, text
from ..declarations import by_name, declare
from ..definition import Definition, PlainText, Result, fill
from ..entries import TEXT_KEYS, Entry, read_each
from ..parsing import load_json
from ..schemas import take_schema
from ..sources import File

_TAG = re.compile(
    r"""\{\{\s*+(?:\$(?P<name>\w+)|(?P<quote>["'])(?P<text>(?:\\.|(?!(?P=quote))[^\\]){0,500})(?P=quote)"""
    r"""|(?P<call>[\w.]++(?:\s[^{}]*+)?))\s*\}\}"""
)


def read(file: File) -> Iterator[Result]:
    if file.suffix != ".txt":
        yield from read_each(file, _prompt)
        return
    config = file.beside("config.json")
    keys = mapping(load_json(config.text())) if config else {}
    keys["template"] = file.text()
    yield _prompt(Entry(keys, file.name))


def _prompt(entry: Entry) -> Definition:
    keys = entry.keys
    definition = described(keys, entry.name)
    definition.leave_out(keys, (*TEXT_KEYS, "template_format", "input_variables", "input", "schema", "type"))
    for name, value in by_name(keys.get("input_variables") or mapping(keys.get("input")).get("parameters")).items():
        said = mapping(value)
        details = {"default": said.get("defaultValue"), "required": first(said, "is_required", "isRequired")}
        declare(definition, name, details | said | mapping(said.get("json_schema")))
    for settings in mapping(keys.get("execution_settings")).values():
        if take_schema(definition, mapping(mapping(settings).get("response_format"))):
            break
    engine = text(keys.get("template_format")) or "semantic-kernel"
    for role, body in split_at_tags("user", text(first(keys, *TEXT_KEYS)).removesuffix("\n")):
        _ENGINES.get(engine, jinja.add)(definition, role, body)  # Liquid is near enough to Jinja to try
    if engine != "semantic-kernel":
        jinja.adopt(definition)
    return definition


def _add(definition: Definition, role: str, body: str) -> None:
    def replace(match: re.Match[str]) -> str | None:
        if match["quote"]:
            return PlainText(re.sub(r"""\\(["'\\])""", r"\1", match["text"]))
        if name := match["name"] or (match["call"].strip() if match["call"].strip() in definition.arguments else ""):
            # Capitals do not tell its variables apart.
            return definition.placeholder(next((k for k in definition.arguments if k.lower() == name.lower()), name))
        definition.hold_back(f"Only Semantic Kernel can call {quoted(match[0])}. Ask for its value with an argument.")
        return None

    definition.add(role, fill(body, _TAG, replace), body)


_ENGINES: dict[str, Callable[[Definition, str, str], None]] = {"semantic-kernel": _add, "handlebars": handlebars.add}
