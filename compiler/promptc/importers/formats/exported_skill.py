"""Reads a skill that `promptc export` wrote back into the prompt that it was.

The sentences here are those of `exporters/instructions.py`.
"""

import json
import re
from contextlib import suppress

from promptc_runtime import output
from promptc_runtime.words import quoted

from ..attachments import attach
from ..declarations import declare
from ..definition import Definition, fill
from ..parsing import load_json
from ..sources import File

_PREAMBLE = re.compile(
    r"(?:This prompt has inputs\..*\n\n(?P<inputs>(?:- `.*\n)+)\n)?"
    r"Follow the prompt below\. What stands between ⟦ and ⟧ .*\n\n---\n\n"
)
_INPUT = re.compile(
    r"(?m)^- `(?P<name>[^`\n]+)` \((?P<need>required|optional)"
    r'(?:; if it is not given, it is (?P<default>"(?:[^"\\]|\\.)*+"|\[.*?"\]))?\)(?:: )?(?P<about>.*?)'
    r'(?: ?A (?P<type>number|list)\.(?: Where it is put in whole.*?\.)?)?(?: ?(?:One|Any) of (?P<choices>".*)\.)?$'
)
_LOCALE = re.compile(r"Inputs are written as in ([\w-]+), like")
_CHOICE = re.compile(r'"(.*?)"(?: \(for .*?\))?(?:, (?=")|$)')
_NOTE = re.compile(r"⟦([^⟦⟧]*)⟧")
_TODAY = re.compile(r"today's date( [-+] \d+|\.(?:year|month|day)|\[\d*:\d*\]|)")
_TURN = re.compile(r"(?:\A|\n\n)(System|User|Assistant):\n")
_ATTACHMENT = re.compile(
    r"(?m)\n{0,2}^Open \[files/(.+?)\]\(files/\1\) in this skill's folder\. That file is part of this prompt\..*\n{0,2}"
)


def _take_output(definition: Definition, body: str) -> str:
    """The body without its last instruction, if that stands for `output`."""
    rest, found, schema = body.rpartition(f"\n\n{output.INSTRUCTION}\n")
    with suppress(ValueError):
        if found and isinstance(parsed := json.loads(schema), dict):
            definition.output = parsed
            return rest
    return body


def read_back(definition: Definition, skill: File, text: str) -> bool:
    """False if it has no sign of an export, or has notes such as conditions, which stay for the model to follow."""
    preamble = _PREAMBLE.match(text)
    if not (preamble or _ATTACHMENT.search(text) or output.INSTRUCTION in text):
        return False
    body = text[preamble.end() :] if preamble else text
    inputs = {line["name"]: line for line in _INPUT.finditer(preamble["inputs"] or "")} if preamble else {}
    notes = _NOTE.findall(body) if preamble else []
    if logic := [note for note in notes if note not in inputs and not _TODAY.fullmatch(note)]:
        definition.note(f"It stays as it was exported, with notes such as {quoted(logic[0])} for the model to follow.")
        return False
    for line in inputs.values():
        _declare(definition, line)
    if preamble and (locale := _LOCALE.search(preamble[0])):
        definition.locale = locale[1]
    body = _take_output(definition, body)
    turns = ["user", *_TURN.split(body)]
    if "Assistant" not in turns[2::2]:  # only then does `export` label the messages
        turns = ["user", body]
    for role, turn in zip(turns[::2], turns[1::2], strict=True):
        _add_turn(definition, skill, role, turn, has_notes=bool(preamble))
    return True


def _declare(definition: Definition, line: re.Match[str]) -> None:
    details = {
        "description": line["about"],
        "type": line["type"],
        "default": load_json(line["default"] or "null"),
        "choices": _CHOICE.findall(line["choices"] or ""),
    }
    declare(definition, line["name"], details, required=line["need"] == "required")


def _add_turn(definition: Definition, skill: File, role: str, turn: str, *, has_notes: bool) -> None:
    def replace(note: re.Match[str]) -> str | None:
        if not has_notes:
            return None
        if today := _TODAY.fullmatch(note[1]):
            definition.has_logic = True
            return f"{{{{ today{today[1]} }}}}"
        return definition.placeholder(note[1])

    parts = _ATTACHMENT.split(turn)
    for text, name in zip(parts[::2], [*parts[1::2], ""], strict=True):
        definition.add(role, fill(text, _NOTE, replace), text)
        if name and not attach(definition, skill, f"files/{name}", name):
            definition.needs_file(f"files/{name}")
