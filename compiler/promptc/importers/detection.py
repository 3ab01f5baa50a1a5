"""Which format a file is in, by its name and content, or why it is no prompt."""

import re
from typing import Any

from ..format.names import TABLES
from . import entries, marks
from .chat import is_conversation
from .data import items, mapping, records, text
from .definition import Skipped, Unreadable
from .other_settings import are_settings
from .parsing import loose_front_matter
from .sections import outline
from .sources import File

MARKDOWN = (".md", ".markdown", ".mdx", ".mdc", ".txt")
DATA = (".yaml", ".yml", ".json", ".jsonl")

_ABOUT_THE_PROJECT = re.compile(
    r"(?:(?:README|(?:UN)?LICEN[CS]E|COPYING)(?:\.(?!prompt\b)[\w-]+|[_-][A-Z\d._-]+)?"
    r"|(?i:read_?me|licen[cs]e)(?:[._-][a-z]{2}(?:[_-]\w{2,4})?)?"
    r"|CHANGELOG|CHANGES|CONTRIBUTING|CONTRIBUTORS|CODE_OF_CONDUCT|SECURITY|SUPPORT|NOTICE|AUTHORS|CLAUDE|AGENTS|GEMINI"
    r"|(?i:pull_request_template|contributing|code_of_conduct))(?i:\.md|\.markdown|\.txt)?"
    r"|(?:requirements(?:[_-](?:dev|test))?|robots|CMakeLists)\.txt"
)
_PROMPT_KEY = re.compile(
    r"(?i)\b(?:prompts?|(?:userMessage)?template|messages|instructions?|act|text|content)[\"']? *[:=]"
)


def why_not(file: File, *, is_insisted_on: bool) -> str:
    """Why its name or place shows that it is no prompt of its own. Empty if they do not."""
    name = file.inside.name.lower()
    if not is_insisted_on and _ABOUT_THE_PROJECT.fullmatch(file.inside.name) and not _holds_prompts(file):
        return "It is about the project, and not a prompt. To import it even so, name it and give `--from markdown`."
    below_github = file.inside.as_posix().partition(".github/")[2]
    if below_github and not is_insisted_on and not re.search(r"(?i)prompt|chatmode|agent|skill|instruct", below_github):
        return "It is a setting for GitHub, and not a prompt."
    if name != "skill.md" and (skill := file.library.skill_of(file)) and file.suffix != ".prompt":
        return f"It belongs to the skill `{skill.absolute().name}`."
    if (owner := {"user.md": "system.md", "config.json": "skprompt.txt"}.get(name)) and file.beside(owner):
        return f"It is read with the `{owner}` beside it."
    return ""


def _holds_prompts(file: File) -> bool:
    """For a name such as README or CHANGELOG: whether it is a command or a collection even so."""
    name = file.inside.name
    if file.suffix not in MARKDOWN:
        return False
    is_readme = name.lower().startswith("read")
    if {"commands", ".codex"} & {*file.inside.parts} and (name.islower() or not is_readme):
        is_marked = "$ARGUMENTS" in file.text() or "description" in loose_front_matter(file.text())[0]
        return is_marked or (name.islower() and not is_readme)
    if not is_readme or not (found := outline(file.text(), name)).is_collection:
        return False
    others = (other for other in file.library.files if not _ABOUT_THE_PROJECT.fullmatch(other.inside.name))
    return found.is_quoting or file.is_named or not any(not other.refusal for other in others)


def detect(file: File) -> str | Skipped | None:
    """The format's name. None if it has none that is known."""
    if file.suffix in TABLES:
        return "table"
    if file.suffix in MARKDOWN:
        return _of_markdown(file)
    if file.suffix not in (*DATA, ".toml"):
        return {".prompty": "prompty", ".prompt": "dotprompt"}.get(file.suffix)
    source = file.text()
    if marks.found_in(source) or (file.suffix == ".toml" and not _PROMPT_KEY.search(source)):
        return None
    try:
        data = file.data
    except Unreadable:
        return _of_broken_data(file, source)
    prompts = [entry.keys for entry in entries.walk(data, "") if isinstance(entry, entries.Entry)]
    form = "gemini" if file.suffix == ".toml" else _of_data(file, source, prompts)
    if form and "commands" not in file.inside.parts and are_settings(file.path.name, data, prompts):
        return Skipped(f"It looks like a program's settings. To import it even so, name it and give `--from {form}`.")
    return form


def _of_markdown(file: File) -> str:
    source, name = file.text(), file.inside.name.lower()
    if name == "skprompt.txt":
        return "semantic-kernel"
    if re.search(r"\.(?:prompt|chatmode|agent|instructions)\.md$", name):
        return "copilot"
    keys, folders = loose_front_matter(source)[0], {*file.inside.parts, *file.path.absolute().parts}
    hinted = re.findall(r"\b([A-Z][A-Z\d_]{0,60})=", str(keys.get("argument-hint")))
    if name != "skill.md" and (".codex" in folders or any(f"${word}" in source for word in hinted)):
        return "codex"
    if name == "skill.md" or "$ARGUMENTS" in source or "allowed-tools" in keys:
        return "claude"
    if "${input:" in source:
        return "copilot"
    is_placed = ("commands" in file.inside.parts or ".claude" in folders) and file.inside.name != "README.md"
    has_arguments = "argument-hint" in keys or ("arguments" in keys and "{{" not in source)
    return "claude" if is_placed or has_arguments else "markdown"


def _of_broken_data(file: File, source: str) -> str | None:
    """A recipe need not be valid YAML, and a broken file of settings is no failure."""
    if file.suffix == ".toml":
        return "gemini"
    if not (file.is_named or _PROMPT_KEY.search(source, 0, 1_000_000)):
        return None
    return _of_keys(set(re.findall(r"""(?m)^["']?(\w+)["']? *:""", source)), file, source)


def _of_data(file: File, source: str, prompts: list[dict[str, Any]]) -> str | None:
    data = file.data
    if any(mapping(match).keys() & {"replace", "form"} for match in items(mapping(data).get("matches"))):
        return "espanso"
    first = prompts[0] if prompts else {}
    has_versions = "version" in first and len({text(keys.get("name")) for keys in prompts}) < len(prompts)
    is_labelled = first.get("type") in ("text", "chat") or {"labels", "version"} <= first.keys()
    if {"name", "prompt"} <= first.keys() and (has_versions or is_labelled):
        return "langfuse"
    if "template_format" in first or "input_variables" in first or first.keys() & {"_type", "lc", "execution_settings"}:
        return _of_template(first, source)
    if (template := text(first.get("template"))) and not first.keys() & {"arguments", "args"}:
        if re.search(r"\{\{ *\$\w+ *\}\}", template) and not re.search(r"\{\{-? *(?:range|with|if) ", template):
            return "semantic-kernel"
        if re.search(r'\{\{\s*"\w+":', template) and not re.search(r"\{\{ *\w", template):  # JSON, its braces doubled
            return "langchain"
    if file.suffix.startswith(".json") and _is_table(data):
        return "table"
    form = _of_keys(set(mapping(data)), file, source)
    return None if form == "mcp-yaml" and not (prompts or file.is_named) else form


def _of_template(keys: dict[str, Any], source: str) -> str:
    """LangChain lists its variables' names, and Semantic Kernel a mapping for each."""
    if keys.get("template_format") in ("semantic-kernel", "handlebars", "liquid") or re.search(r"\{\{ *\$", source):
        return "semantic-kernel"
    is_described = "execution_settings" in keys or any(map(mapping, items(keys.get("input_variables"))))
    return "semantic-kernel" if is_described and not re.search(r"(?<!\{)\{\w+\}", source) else "langchain"


def _is_table(data: Any) -> bool:
    rows = [mapping(row) for row in records(data)]
    has_chats = any(isinstance(row.get(key), list) for row in rows for key in ("prompt", "template", "conversations"))
    is_declaring = any(row.keys() & {"messages", "arguments", "args"} for row in rows)
    return any(rows) and not (has_chats or is_declaring or is_conversation(records(data)))


def _of_keys(keys: set[str], file: File, source: str) -> str:
    """By the keys at the top. `mcp-yaml` takes the most shapes, and so whatever is left."""
    if keys & {"arguments", "args"} or ("{{#" in source and not keys & {"instructions", "testData"}):
        return "mcp-yaml"
    if "messages" in keys:
        is_github = keys & {"modelParameters", "testData", "evaluators"} or ".prompt." in file.inside.name
        return "github-models" if is_github or ("model" in keys and file.suffix != ".json") else "mcp-yaml"
    has_settings = keys & {"extensions", "parameters"} or {"version", "title"} <= keys
    is_recipe = keys & {"instructions", "recipe"} or ("prompt" in keys and has_settings)
    return "goose" if is_recipe and "template" not in keys else "mcp-yaml"
