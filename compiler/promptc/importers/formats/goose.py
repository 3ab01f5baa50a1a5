"""Goose's recipes. Goose applies Jinja to the whole file and then reads the YAML; here the order is the reverse."""

import re
from collections.abc import Iterator

from promptc_runtime.words import quoted

from ...source.writer import in_quotes
from .. import jinja
from ..data import described, mapping, text
from ..declarations import by_name, declare
from ..definition import Result, Skipped
from ..parsing import load
from ..schemas import take_schema
from ..sources import File

_TEXT_KEYS = ("system", "instructions", "instruction", "prompt")
_BLOCK_START = re.compile(r"( *)(?:- +)?[\w-]+: *[|>][-+\d]* *(?:#.*)?")
_TAG_AS_VALUE = re.compile(r"( *(?:- +|[\w-]+: +)+)(\{\{.*?) *")
_INDENT_FILTER = re.compile(r" *\| *indent\((?:width *= *)?(\d{1,3})([^()]*)\)(?= *-?\}\})")


def read(file: File) -> Iterator[Result]:
    source, has_tags_between_keys = (file.text(), False) if file.suffix == ".json" else _as_yaml(file.text())
    keys = mapping(load(source, file.suffix))
    keys = mapping(keys.get("recipe")) or keys
    bodies = {key: body.removesuffix("\n") for key in _TEXT_KEYS if (body := text(keys.get(key)))}
    if not bodies:
        yield Skipped("It has no `instructions` or `prompt`.")
        return
    definition = described(keys, file.name)
    definition.name = file.name
    take_schema(definition, mapping(keys.get("response")).get("json_schema"))
    definition.leave_out(keys, (*_TEXT_KEYS, "parameters", "version", "response"))
    for name, value in by_name(keys.get("parameters")).items():
        details = mapping(value)
        if details.get("input_type") == "file":
            definition.note(f"Goose read {quoted(name)} from a file. The argument now takes the file's text.")
            details.pop("default", None)
        declare(definition, name, details, required=details.get("requirement") != "optional")
    for key, body in bodies.items():
        jinja.add(definition, "user" if key == "prompt" else "system", body)
    jinja.adopt(definition)
    if "recipe_dir" in definition.arguments:
        definition.hold_back("Only Goose can fill in `recipe_dir`, and the files in that folder are not attached.")
    if keys.get("sub_recipes"):
        definition.hold_back("Only Goose can run its `sub_recipes`.")
    if has_tags_between_keys:
        definition.hold_back("The `{% %}` tags between the recipe's keys are left out.")
    yield definition


def _as_yaml(source: str) -> tuple[str, bool]:
    """The file with each tag inside a text, line for line, and whether any had no text to go into."""
    lines, has_strays = source.split("\n"), False
    key_depth = depth = None  # of the block that the line is in, and of that block's text
    for n, line in enumerate(lines):
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        is_tag = content.startswith(("{%", "{{", "{#"))
        if not content:
            continue
        if key_depth is not None and (is_tag or indent > key_depth):
            depth = depth or (indent if indent > key_depth else _depth_below(lines, n, key_depth))
            lines[n] = " " * (max(indent, depth) if is_tag else indent) + _less_indented(content, depth)
            continue
        block = _BLOCK_START.fullmatch(line)
        key_depth, depth = len(block[1]) if block else None, None
        if content.startswith(("{%", "{#")) and content.rstrip().endswith(("%}", "#}")) and not indent:
            lines[n], has_strays = "", has_strays or content.startswith("{%")
        elif value := _TAG_AS_VALUE.fullmatch(line):
            lines[n] = value[1] + in_quotes(value[2])
    return "\n".join(lines), has_strays


def _depth_below(lines: list[str], start: int, key_depth: int) -> int:
    below = (line for line in lines[start : start + 50] if line.strip() and not line.startswith("{"))
    line = next(below, "")
    return max(len(line) - len(line.lstrip(" ")), key_depth + 1)


def _less_indented(content: str, depth: int) -> str:
    """Recipes indent a value to keep it inside its block, and YAML then takes the block's indentation off again."""

    def replace(match: re.Match[str]) -> str:
        return f" | indent({int(match[1]) - depth}{match[2]})" if int(match[1]) > depth else ""

    return _INDENT_FILTER.sub(replace, content)
