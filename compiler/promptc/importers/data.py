"""Other tools' YAML, JSON and front matter, as plain data in which a YAML scalar is the text that was typed."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import yaml

from .definition import Definition, Unreadable

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n(?:[ \t]*\n)*|\Z)")
_COMMENTS = re.compile(r"(?:(?:#.*)?\n)*")
_ENTRY = re.compile(r"""(?m)^["']?([^\W\d][\w.-]*)["']? *:(.*\n(?:(?:[ \t#\]}-].*)?\n)*)""")
_MOST_BRACKETS = 5000
_CAUSES = {
    r"(?m)^```": "it is a Markdown code fence",
    r"(?m)^ *\t+[\w-]": "it is indented with a tab",
    r"[:=]\xa0": "a no-break space stands in place of a space",
    r"(?m)^\s*/[/*]": "it is a comment",
}


def _keeping_text(base: Any) -> Any:
    kept = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")
    resolvers = {first: [r for r in rules if r[0] in kept] for first, rules in base.yaml_implicit_resolvers.items()}
    return type("Loader", (base,), {"yaml_implicit_resolvers": resolvers})


_FAST, _CAREFUL = _keeping_text(yaml.CSafeLoader), _keeping_text(yaml.SafeLoader)


def load_yaml(source: str, first_line: int = 1) -> Any:
    """The document, or a list of them if there are several."""
    # Very deep nesting overflows the C parser's stack, where the other raises RecursionError.
    loader = _FAST if sum(map(source.count, ("[", "{", "- ", "? "))) < _MOST_BRACKETS else _CAREFUL
    try:
        documents = [document for document in yaml.load_all(source, loader) if document is not None]
    except yaml.MarkedYAMLError as error:  # its own text quotes the line, which may hold a secret
        index = error.problem_mark.line if error.problem_mark else 0
        cause = likely_cause(source, index, str(error.problem))
        raise Unreadable(f"Line {first_line + index} is not valid YAML: {cause}.") from None
    except (yaml.YAMLError, ValueError):
        raise Unreadable("It holds a control character or a value that YAML does not allow.") from None
    return documents[0] if len(documents) == 1 else documents


def load_json(source: str) -> Any:
    try:
        return json.loads(source, parse_int=str, parse_float=str, strict=False)
    except json.JSONDecodeError as error:
        is_after_comma = source[: error.pos].rstrip().endswith(",") and source.startswith(("]", "}"), error.pos)
        cause = "a comma follows the last item" if is_after_comma else likely_cause(source, error.lineno - 1, error.msg)
        raise Unreadable(f"Line {error.lineno} is not valid JSON: {cause}.") from None


def load(source: str, suffix: str) -> Any:
    return load_json(source) if suffix == ".json" else load_yaml(source)


def likely_cause(source: str, index: int, otherwise: str) -> str:
    """What a parser's complaint about the line at `index` mostly comes down to."""
    lines = "\n".join(source.split("\n")[max(0, index - 1) : index + 1])
    return next((cause for pattern, cause in _CAUSES.items() if re.search(pattern, lines)), otherwise)


def front_matter(source: str) -> tuple[dict[str, Any], str]:
    """The keys and the body of a file whose front matter must be YAML. Comments may stand above it."""
    start = _COMMENTS.match(source).end()  # type: ignore[union-attr]
    if not (match := _FRONT_MATTER.match(source, start)):
        if re.match(r"\s*---\s*\n[\w-]+:", source[start:]):
            raise Unreadable("Its front matter has no closing `---` line.")
        return {}, source
    return mapping(load_yaml(match[1], source.count("\n", 0, match.start(1)) + 1)), source[match.end() :]


def loose_front_matter(source: str) -> tuple[dict[str, Any], str]:
    """The same for Markdown, where tools take lines that are not YAML, and `---` may also be a rule in the text."""
    match = _FRONT_MATTER.match(source)
    entries = dict(_ENTRY.findall(match[1])) if match else {}
    has_keys = any(key[0].islower() or key.lower() in ("name", "title", "description") for key in entries)
    if not match or (match[1].strip() and not (has_keys and _COMMENTS.fullmatch(_ENTRY.sub("", match[1])))):
        return {}, source
    return {key.lower(): _loose_value(key, typed) for key, typed in entries.items()}, source[match.end() :]


def _loose_value(key: str, typed: str) -> Any:
    if not (key in ("argument-hint", "description", "title") and typed.lstrip(" ").startswith(("[", "{"))):
        with suppress(Unreadable):
            return load_yaml(f"key: {typed}")["key"]
    return " ".join(typed.split())


def mapping(value: Any) -> dict[str, Any]:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def text(value: Any) -> str:
    """A scalar's text. Anything else has none."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""


def first(data: Mapping[str, Any], *keys: str) -> Any:
    return next((data[key] for key in keys if data.get(key) is not None), None)


def words(value: Any) -> list[str]:
    """A list, or a text that has commas between its items."""
    parts = re.split(r"[,;\n，、]", value) if isinstance(value, str) else map(text, items(value))
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def described(data: Mapping[str, Any], file_name: str) -> Definition:
    """A definition with what most formats spell alike. A `name` that is a phrase is a title."""
    name, title, description = (text(data.get(key)).strip() for key in ("name", "title", "description"))
    name = name or file_name
    return Definition(name, title or (name if " " in name else ""), description, tags=words(data.get("tags")))
