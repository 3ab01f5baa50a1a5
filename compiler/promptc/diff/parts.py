"""A compiled prompt as a reviewer reads it: parts, each with a heading and a text."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from promptc_runtime import model, output
from promptc_runtime.tables import Table

from ..compile.outline import Notation, Step, outline, variants
from ..source.writer import dump, quote

_MOST_IN_A_LINE = 20
_ARGUMENT_KEYS = ("title", "description", "default", "default_from", "choices", "suggestions")


class Part(NamedTuple):
    heading: str
    text: str = ""


def lines(parts: list[Part]) -> list[str]:
    """Only headings start at the margin, so no text can pass for one."""
    result = []
    for heading, text in parts:
        result.append(heading.replace("\n", "\\n") + (":" if text else ""))
        result += ["  " + line for line in text.split("\n")] if text else []
    return result


def listing(prompt: model.Prompt) -> list[Part]:
    """What people see before they send it."""
    entry = prompt.entry
    icon = entry.get("icon")
    parts = [
        Part("Title", entry.get("title", "")),
        Part("Description", entry["description"].removesuffix("\n")),
        Part("Aliases", _words(*sorted(entry.get("aliases", [])))),
        Part("Tags", _words(*sorted(entry.get("tags", [])))),
        Part("Locale", entry.get("locale", "")),
        Part("Icon", f"{icon['mime_type']}, version {icon['digest'][:12]}" if icon else ""),
        Part("Meta", dump(entry.get("meta", {})).removesuffix("\n")),
    ]
    return [part for part in parts if part.text] + [_argument(argument) for argument in entry["arguments"]]


@lru_cache(maxsize=16)  # many prompts can share a large table's keys as their choices
def _words(*words: str) -> str:
    """Many get a line each, so that a change among them is one line."""
    quoted = [quote(word, in_flow=True) for word in words]
    return ",\n  ".join(quoted) if len(words) > _MOST_IN_A_LINE else ", ".join(quoted)


def _argument(argument: model.Argument) -> Part:
    kind = f"{'required' if argument['required'] else 'optional'} {argument.get('type', 'text')}"
    facts: Mapping[str, Any] = argument
    keys = (key for key in _ARGUMENT_KEYS if facts.get(key))
    said = (f"{key}: {_words(*facts[key]) if isinstance(facts[key], list) else facts[key]}" for key in keys)
    labels = (f"label of {value}: {label}" for value, label in argument.get("labels", {}).items())
    return Part(f"Asks for {argument['name']} ({kind})", "\n".join([*said, *labels]))


def messages(prompt: model.Prompt) -> tuple[list[Part], dict[str, Table]]:
    """What the model gets, and the tables that it draws on. Those and attached files are only named in the parts."""
    written = outline(prompt, Notation())
    found = [*_steps(written.steps, prompt.entry), *(Part(*extra) for extra in written.extras)]
    if "output" in prompt.entry:
        found.append(Part("The answer must fit", json.dumps(output.schema_of(prompt), indent=2, ensure_ascii=False)))
    return found, written.tables


def _steps(steps: Sequence[Step], entry: model.Entry) -> Iterator[Part]:
    for message, texts, inner in steps:
        when = f", if {texts['when']}" if "when" in texts else ""
        if message["kind"] == "repeat":
            heading = f"For each {texts['loop']}" if "loop" in texts else "Repeated messages"
            yield Part(heading + when, "\n".join(lines(list(_steps(inner, entry)))))
        else:
            for heading, text in _content(message, texts, entry):
                yield Part(f"{message['role'].capitalize()}{heading}{when}", text)


def _content(message: model.Message, texts: dict[str, str], entry: model.Entry) -> Iterator[Part]:
    if message["kind"] == "text":
        yield Part("", texts["text"])
    elif message["kind"] == "document":
        yield Part(f" attaches a document ({message['mime_type']}) as {texts['uri']}", texts["text"])
    elif message["kind"] == "link":
        name = f" called {texts['name']}" if "name" in texts else ""
        mime_type = f" ({message['mime_type']})" if "mime_type" in message else ""
        yield Part(f" links to {texts['uri']}{mime_type}{name}", texts.get("description", ""))
    elif message["kind"] != "repeat":
        for chosen, file in variants(message, entry):
            yield Part(_file(message["kind"], file) + "".join(f", when {each}" for each in chosen))


def _file(kind: str, file: model.File) -> str:
    """The usual address follows from the catalog's name and the path, so it says nothing more."""
    address = file["uri"].split("/", 3)[-1].partition("?as=")[0]
    is_usual = file["uri"].startswith("promptc://") and unquote(address) == file["path"]
    verb = {"image": "shows", "audio": "plays"}.get(kind, "attaches")
    return f" {verb} {file['path']} ({file['mime_type']})" + ("" if is_usual else f" as {file['uri']}")
