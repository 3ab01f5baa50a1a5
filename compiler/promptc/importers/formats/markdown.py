"""Markdown and text files: one prompt, or many under headings."""

import re
from collections.abc import Iterator

from promptc_runtime.words import quoted

from .. import blanks
from ..data import described, first, words
from ..declarations import declare_all
from ..definition import Definition, Result, Skipped
from ..parsing import loose_front_matter
from ..prose import heading
from ..sections import Outline, Section, is_about_a_prompt, is_index, outline
from ..sources import File

_FABRIC_CALL = re.compile(r"\{\{(?:plugin|ext):[^{}\n]+\}\}")
_LABEL = re.compile(r"(?i)^[*_]{0,2}prompt(?::[*_]{0,2}|[*_]{0,2}:)\s*")
_LONGEST_DESCRIPTION = 300
_IF_IT_IS_ONE = "If the whole file is one prompt, start it with the three lines `---`, `name: my-prompt` and `---`."


def read(file: File) -> Iterator[Result]:
    keys, body = loose_front_matter(file.text())
    found = outline(body, file.inside.stem)
    is_one = file.inside.name.lower() == "system.md" or keys.keys() & {"name", "arguments", "args"}
    if not is_one and not file.is_named and is_index(body, f"{file.name} {heading(body)}"):
        yield Skipped("It is a list of links or categories. To import it even so, name it.")
        return
    if found.is_collection and not is_one:
        yield from _collection(found, file.text().count("\n") - body.count("\n"), words(keys.get("tags")))
        return
    definition = described(keys, file.name)
    definition.title = definition.title or heading(body)
    definition.leave_out(keys, ("arguments", "args"))
    declare_all(definition, first(keys, "arguments", "args"))
    second = file.beside("user.md") if file.inside.name.lower() == "system.md" else None
    _add(definition, "system" if second else "user", body)
    if second:
        _add(definition, "user", second.text())
    has_rules = file.suffix == ".txt" and "\n---\n" in body
    if not is_one and (found.is_quoting or found.is_list or found.has_forms or has_rules):
        definition.note("It may hold several prompts, and is imported as one. If so, put each in a file of its own.")
    elif is_about_a_prompt(body):
        definition.note("It may be a page about a prompt, and is imported whole. If so, delete all but the prompt.")
    yield definition


def _add(definition: Definition, role: str, body: str) -> None:
    blanks.add(definition, role, body.removesuffix("\n"))
    for call in _FABRIC_CALL.findall(body):
        definition.hold_back(f"Only Fabric can fill in {quoted(call)}. Ask for its value with an argument.")


def _collection(found: Outline, lines_above: int, tags: list[str]) -> Iterator[Result]:
    is_quoting = found.is_quoting
    for section in found.sections:
        place = f"line {lines_above + section.line}"
        if section.is_about_the_file or (is_quoting and not section.quoted):
            what = f"The text under {quoted(section.title)}" if section.title else "The introduction"
            advice = "" if section.title or is_quoting else f" {_IF_IT_IS_ONE}"
            yield Skipped(f"{what} does not look like a prompt.{advice}", place)
            continue
        for text in section.quoted if is_quoting else [_LABEL.sub("", section.text)]:
            definition = Definition(title=section.title, place=place, tags=tags)
            blanks.add(definition, "user", text, is_form=True)
            if is_quoting:
                _describe(definition, section)
            yield definition


def _describe(definition: Definition, section: Section) -> None:
    prose = " ".join(re.sub(r"(?im)^\W*prompt\W*$", "", section.prose).split())
    if (
        len(prose) > _LONGEST_DESCRIPTION
        or "```" in prose
        or re.match(r"(?i)\W*(?:contributed|by|source|author)\b", prose)
    ):
        definition.note(f"The text round the prompt is left out: {quoted(prose)}.")
    else:
        definition.description = prose
