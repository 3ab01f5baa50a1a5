"""Agent Skills: a folder for each prompt, safe for every app that reads it."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from promptc_runtime import Catalog, PromptcError
from promptc_runtime.model import Entry, Prompt

from ..compile.analysis.prose.commands import runnable
from ..workspace.stand_ins import problem_of
from .instructions import DataError, Instructions
from .items import Item, Plan, as_zip, source_of, with_slugs, yaml_text

PROMPT_FILE = "prompt.md"

_REPLACED = re.compile(r"\$(?:\d+|ARGUMENTS|\{(?:ARGUMENTS|CLAUDE_|user_config\.)\S*)|@(?<![A-Za-z0-9_`]@)[^\s`,]+")
"""What Claude Code or opencode replaces in `SKILL.md`. No escape works in both, but neither touches a linked file.

Each alternative starts with its sign, since a search that starts by looking behind is many times slower.
"""
_POINTER = f"The prompt is in [{PROMPT_FILE}]({PROMPT_FILE}), in this skill's folder. Read it all now, and follow it."
_LONGEST_DESCRIPTION = 1024
_MOST_BYTES = 30_000_000
"""What Anthropic takes as one skill, unzipped."""
_NO_ANGLES = str.maketrans("<>", "‹›")


def skill_plans(catalog: Catalog, *, zipped: bool = False, with_data: bool = False) -> Iterator[Plan]:
    def make(prompt: Prompt, name: str) -> Item:
        item = skill(prompt, name, {}, {"agents/openai.yaml": _for_openai(prompt.entry)}, with_data=with_data)
        return item.zipped() if zipped else item

    for prompt, name in with_slugs(catalog.compiled):
        yield Plan(f"{name}.zip" if zipped else name, partial(make, prompt, name), source_of(prompt, with_data))


def skill_zip(prompt: Prompt) -> tuple[str, bytes]:
    """The name and content of a file to upload to claude.ai or ChatGPT. Raises `PromptcError`.

    It is the same for everyone: it has none of the defaults that a caller's copy of the prompt has.
    """
    item = _download(prompt)
    if not item.files:  # the reason is for authors, since it names their tables
        raise PromptcError(f"The prompt `{item.prompt}` cannot be made a skill. Copy it, or connect your app.")
    return f"{item.place}.zip", as_zip(item.files)


def has_skill(prompt: Prompt) -> bool:
    """Whether `skill_zip` gives one. The first call for a prompt takes about as long as that does."""
    memo = (prompt.origin or prompt).memo
    if "has skill" not in memo:
        memo["has skill"] = bool(_download(prompt).files)
    return bool(memo["has skill"])


def _download(prompt: Prompt) -> Item:
    [plan] = skill_plans(Catalog({"name": ""}, [prompt.origin or prompt]))
    item = plan.make()
    return item._replace(files={}) if _size(item.files) > _MOST_BYTES else item


def _size(files: Mapping[str, bytes]) -> int:
    return sum(map(len, files.values()))


def skill(
    prompt: Prompt, name: str, more_keys: Mapping[str, str], more_files: Mapping[str, bytes], *, with_data: bool
) -> Item:
    """`more_keys` are for the front matter, with their values in YAML."""
    entry = prompt.entry
    try:
        if problem_of(prompt):
            raise PromptcError("It has a mistake.")
        written = Instructions(prompt, with_data=with_data)
    except DataError as error:
        return Item(name, {}, entry["name"], [f"{error} If all who get the skill may read that, add `--with-data`."])
    except PromptcError as error:
        return Item(name, {}, entry["name"], [str(error)])
    text, files, notes = written.text, {**written.files, **more_files}, written.warnings
    metadata = {"title": entry["title"]} if "title" in entry else {}
    if _would_be_altered(text):
        metadata["prompt-file"], files[PROMPT_FILE], text = PROMPT_FILE, f"{text}\n".encode(), _POINTER
    keys = {"name": yaml_text(name), "description": yaml_text(_description(entry, notes)), **more_keys}
    lines = [f"{key}: {value}" for key, value in keys.items()]
    if metadata:
        lines += ["metadata:", *(f"  {key}: {yaml_text(value)}" for key, value in metadata.items())]
    files["SKILL.md"] = "\n".join(["---", *lines, "---", "", text, ""]).encode()
    notes += _refusals(name, files)
    return Item(name, {f"{name}/{path}": content for path, content in files.items()}, entry["name"], notes)


def _would_be_altered(text: str) -> bool:
    """Whether an app would run, replace or drop a part of it in `SKILL.md`."""
    if "!`" in text or next(runnable(text), None):  # a backtick that somebody types could end such a command
        return True
    return bool(_REPLACED.search(text) or re.match(r"[ \t]*\n", text))


def _description(entry: Entry, notes: list[str]) -> str:
    whole = entry["description"].strip() or entry.get("title", "").strip() or entry["name"]
    text = whole.translate(_NO_ANGLES)
    if text != whole:
        notes.append("Its description has ‹ and › for < and >, which claude.ai refuses.")
    if len(text) > _LONGEST_DESCRIPTION:
        notes.append(f"Its description is cut to {_LONGEST_DESCRIPTION:,} characters.")
        return text[: _LONGEST_DESCRIPTION - 3] + "..."
    return text


def _refusals(name: str, files: Mapping[str, bytes]) -> Iterator[str]:
    if (size := _size(files)) > _MOST_BYTES:
        yield f"It has {size / 1e6:.1f} MB, and Anthropic takes no skill over {_MOST_BYTES // 10**6} MB. Attach less."
    if word := re.search("claude|anthropic", name):
        yield f"claude.ai refuses a skill whose name holds `{word[0]}`."


def _for_openai(entry: Entry) -> bytes:
    """A prompt is for a person to choose, so the model is not to start it by itself."""
    title = yaml_text(entry.get("title") or entry["name"])
    return f"interface:\n  display_name: {title}\npolicy:\n  allow_implicit_invocation: false\n".encode()
