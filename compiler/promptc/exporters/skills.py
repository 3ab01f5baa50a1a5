"""Agent Skills: a folder for each prompt, safe for every app that reads it."""

import re
from collections.abc import Iterator, Mapping

from promptc_runtime import Catalog, PromptcError
from promptc_runtime.model import Entry, Prompt
from promptc_runtime.words import listed, quoted

from ..compile.analysis.prose.commands import runnable
from ..workspace.stand_ins import problem_of
from .instructions import Instructions
from .items import Item, as_zip, with_slugs, yaml_text

PROMPT_FILE = "prompt.md"

_REPLACED = re.compile(r"\$(?:\d+|ARGUMENTS|\{(?:ARGUMENTS|CLAUDE_|user_config\.)\S*)|@(?<![A-Za-z0-9_`]@)[^\s`,]+")
"""What Claude Code or opencode replaces in `SKILL.md`. No escape works in both, but neither touches a linked file.

Each alternative starts with its sign, since a search that starts by looking behind is many times slower.
"""
_POINTER = f"The prompt is in [{PROMPT_FILE}]({PROMPT_FILE}), in this skill's folder. Read it all now, and follow it."
_LONGEST_DESCRIPTION = 1024
_NO_ANGLES = str.maketrans("<>", "‹›")


def skill_items(catalog: Catalog, *, zipped: bool = False) -> Iterator[Item]:
    for prompt, name in with_slugs(catalog.compiled):
        item = skill(prompt, name, {}, {"agents/openai.yaml": _for_openai(prompt.entry)})
        yield item.zipped() if zipped else item


def skill_zip(prompt: Prompt) -> tuple[str, bytes]:
    """The name and content of a file to upload to claude.ai or ChatGPT. Raises `PromptcError`."""
    [item] = skill_items(Catalog({"name": ""}, [prompt]))
    if not item.files:
        raise PromptcError(f"The prompt `{item.prompt}` cannot be made a skill. {item.notes[0]}")
    return f"{item.place}.zip", as_zip(item.files)


def skill(prompt: Prompt, name: str, more_keys: Mapping[str, str], more_files: Mapping[str, bytes]) -> Item:
    """`more_keys` are for the front matter, with their values in YAML."""
    entry = prompt.entry
    try:
        if problem_of(prompt):
            raise PromptcError("It has a mistake.")
        written = Instructions(prompt)
    except PromptcError as error:
        return Item(name, {}, entry["name"], [str(error)])
    text, files, notes = written.text, {**written.files, **more_files}, written.notes
    metadata = {"title": entry["title"]} if "title" in entry else {}
    if reason := _why_apart(text):
        notes.append(f"Its text is in {PROMPT_FILE}, for the model to open, because {reason}.")
        metadata["prompt-file"], files[PROMPT_FILE], text = PROMPT_FILE, f"{text}\n".encode(), _POINTER
    keys = {"name": yaml_text(name), "description": yaml_text(_description(entry, notes)), **more_keys}
    lines = [f"{key}: {value}" for key, value in keys.items()]
    if metadata:
        lines += ["metadata:", *(f"  {key}: {yaml_text(value)}" for key, value in metadata.items())]
    files["SKILL.md"] = "\n".join(["---", *lines, "---", "", text, ""]).encode()
    notes += _left_out(entry, name)
    return Item(name, {f"{name}/{path}": content for path, content in files.items()}, entry["name"], notes)


def _why_apart(text: str) -> str:
    if found := next(runnable(text), None):
        return f"an app would run {quoted(found[0][0].replace('`', ''))} as a command"
    if "!`" in text:
        return "a backtick that somebody types could end a command that starts in it"
    if match := _REPLACED.search(text):
        return f"an app would replace {quoted(match[0])}"
    return "apps drop the blank line at its start" if re.match(r"[ \t]*\n", text) else ""


def _description(entry: Entry, notes: list[str]) -> str:
    whole = entry["description"].strip() or entry.get("title", "").strip() or entry["name"]
    text = whole.translate(_NO_ANGLES)
    if text != whole:
        notes.append("Its description has ‹ and › for < and >, which claude.ai refuses.")
    if len(text) > _LONGEST_DESCRIPTION:
        notes.append(f"Its description is cut to {_LONGEST_DESCRIPTION:,} characters.")
        return text[: _LONGEST_DESCRIPTION - 3] + "..."
    return text


def _left_out(entry: Entry, name: str) -> Iterator[str]:
    if keys := [key for key in ("aliases", "icon", "meta") if key in entry]:
        yield f"A skill has no place for its {listed(keys, 'and')}."
    if word := re.search("claude|anthropic", name):
        yield f"claude.ai refuses a skill whose name holds `{word[0]}`."


def _for_openai(entry: Entry) -> bytes:
    """A prompt is for a person to choose, so the model is not to start it by itself."""
    title = yaml_text(entry.get("title") or entry["name"])
    return f"interface:\n  display_name: {title}\npolicy:\n  allow_implicit_invocation: false\n".encode()
