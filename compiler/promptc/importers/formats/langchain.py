"""LangChain's saved prompts: plain, few-shot and chat, also as its `dumps` writes them."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from promptc_runtime.words import quoted

from ...source.writer import literal
from .. import handlebars, jinja
from ..chat import NO_HISTORY, texts
from ..data import described, first, items, mapping, text
from ..declarations import declare_all, set_default
from ..definition import Definition, PlainText, Result, Unreadable, fill
from ..detection import DATA
from ..entries import Entry, read_each, text_keys
from ..sources import File

_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_FEW_SHOT = ("prefix", "suffix", "examples", "example_prompt", "example_separator")
_CARRIED = ("_type", "input_variables", "partial_variables", "template_format", "validate_template", "messages")
_WITH_DOUBLE_BRACES = ("jinja2", "mustache")
_FINISHED = "finished"
"""In place of an engine, for a message that has no placeholders."""


class _Part(NamedTuple):
    role: str
    body: str
    engine: str


def read(file: File) -> Iterator[Result]:
    yield from read_each(file, partial(_prompt, file))


def _prompt(file: File, entry: Entry) -> Definition:
    keys = _unwrapped(file, entry.keys)
    definition = described(keys, entry.name)
    definition.name = entry.name if definition.name.endswith("PromptTemplate") else definition.name
    given = text_keys(keys)
    paths = [key for key in keys if key.endswith("_path")]
    definition.leave_out(keys, (*_CARRIED, *_FEW_SHOT, *given, *paths))
    declare_all(definition, keys.get("input_variables"))
    _set_defaults(definition, keys)
    engine = text(keys.get("template_format"))
    parts = [_Part("user", _few_shot(file, keys, engine), engine)] if "example_prompt" in keys else []
    parts += (_Part(role, keys[key].removesuffix("\n"), engine) for key, role in given.items())
    for message in items(keys.get("messages")):
        parts += _parts_of(definition, file, message, engine)
    for part in parts:
        _add(definition, *part)
    if any(part.engine in _WITH_DOUBLE_BRACES for part in parts):
        jinja.adopt(definition)
    return definition


def _set_defaults(definition: Definition, keys: dict[str, Any]) -> None:
    for name, value in mapping(keys.get("partial_variables")).items():
        if "lc" not in mapping(value):  # a function or an object of the program's
            set_default(definition, name, value)


def _unwrapped(file: File, data: Any) -> dict[str, Any]:
    """The keys, with those that name a file read from it."""
    keys = mapping(mapping(data).get("kwargs")) if "lc" in mapping(data) else mapping(data)
    for key, path in [(key.removesuffix("_path"), keys[key]) for key in keys if key.endswith("_path") and keys[key]]:
        keys[key] = _from_file(file, text(path))
    return keys


def _from_file(file: File, path: str) -> Any:
    if not (found := file.beside(path.rpartition("/")[2])):
        raise Unreadable(f"It needs the file {quoted(path)}, which is not beside it among the imported files.")
    return found.data if found.suffix in DATA else found.text()


def _parts_of(definition: Definition, file: File, message: Any, engine: str) -> Iterator[_Part]:
    classes = items(mapping(message).get("id"))  # `dumps` gives the module's path, and the class last
    if not classes or "lc" not in message:
        yield from (_Part(role, body, engine) for role, body in texts(definition, [message]))
        return
    kind, keys = text(classes[-1]), _unwrapped(file, message)
    role = text(keys.get("role")) or kind.partition("Message")[0].lower()
    if kind == "MessagesPlaceholder":
        definition.arguments.pop(text(keys.get("variable_name")), None)
        definition.note(NO_HISTORY)
    elif "content" in keys:
        yield from (_Part(role, body, _FINISHED) for _, body in texts(definition, [keys]))
    elif "prompt" not in keys:
        definition.hold_back(f"Its {quoted(kind)} is left out, since only a program can fill it in.")
    for inner in (_unwrapped(file, inner) for inner in items(keys.get("prompt"))):
        _set_defaults(definition, inner)
        for _, body in texts(definition, [{"content": inner.get("template")}]):
            yield _Part(role, body, text(inner.get("template_format")))


def _few_shot(file: File, keys: dict[str, Any], engine: str) -> str:
    """One template, in which the examples are text."""
    form, examples = text(_unwrapped(file, keys["example_prompt"]).get("template")), keys.get("examples")
    if examples is None:
        raise Unreadable("A program chooses its examples, so they are not in the file.")
    field = re.compile(r"\{\{ *(\w+) *\}\}" if engine in _WITH_DOUBLE_BRACES else r"\{\{|\}\}|\{(\w+)\}")

    def filled(example: dict[str, Any]) -> str:
        return field.sub(lambda match: text(example[match[1]]) if match[1] in example else match[0], form)

    if isinstance(examples, str):
        examples = _from_file(file, examples)
    shots = [filled(mapping(example)) for example in items(examples)]
    parts = filter(None, [text(keys.get("prefix")), *shots, text(keys.get("suffix"))])
    return text(first(keys, "example_separator") or "\n\n").join(parts).removesuffix("\n")


def _add(definition: Definition, role: str, body: str, engine: str) -> None:
    def replace(match: re.Match[str]) -> str | None:
        if match[1] is None:
            return PlainText(match[0][0])
        if all(map(str.isidentifier, match[1].split("."))):
            return definition.placeholder(match[1])
        if re.fullmatch(r"\w+[:!\[]\S+", match[1]):
            definition.hold_back(f"{quoted(match[0])} has no counterpart, and is left as text.")
        return None

    if engine == "jinja2":
        jinja.add(definition, role, body)
    elif engine == "mustache":
        handlebars.add(definition, role, body)
    else:
        definition.add(role, literal(body) if engine == _FINISHED else fill(body, _FIELD, replace), body)
