"""Other tools' YAML, JSON, TOML and front matter, as plain data. A YAML scalar is the text that was typed.

Their YAML may use anchors, tags and several documents, which a catalog may not, so PyYAML builds the tree. Its texts
then get the same checks for lost text as a catalog's, and each mapping keeps the doubts about what is below it.
"""

import json
import re
import tomllib
from contextlib import suppress
from typing import Any

import yaml

from promptc_runtime import limits
from promptc_runtime.words import quoted

from ..diagnostics import Diagnostic, Findings, Source, Span, errors_in
from ..source import lost_text
from ..source.nodes import Scalar, Slot
from .data import mapping
from .definition import Unreadable
from .doubts import Items, Keys, Notes, joined

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n(?:[ \t]*\n)*|\Z)")
_COMMENTS = re.compile(r"(?:(?:#.*)?\n)*+")
_ENTRY = re.compile(r"""(?m)^["']?([^\W\d][\w.-]*)["']? *:(.*\n(?:(?:[ \t#\]}-].*)?\n)*)""")
_ANCHOR_OR_TAG = re.compile(r"(?:[&!]\S*\s+)*")
_JSON_TEXT = re.compile(r'(?s)"(?:[^"\\]++|\\.)*+"?')
_NO_SENTENCE_BELOW = re.compile(
    r"(?i)(?:type|kind|role|required|requirement|version|model|format|key|id|tags?|tools|variables|path|schema)$"
)
_NOT_TEXT = re.compile(r"[Tt]rue|TRUE|[Ff]alse|FALSE|-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]+)?(?:[Ee][-+]?[0-9]{1,2})?")
_PROSE = Slot(text=True, free=True)
_MOST_BRACKETS = 5000
_MOST_VALUES = 500_000
_CAUSES = {
    r"(?m)^```": "it is a Markdown code fence",
    r"(?m)^ *\t+[\w-]": "it is indented with a tab",
    r"[:=]\xa0": "a no-break space stands in place of a space",
    r"(?m)^[ \t]*/[/*]": "it is a comment",
}
_DOUBTS = {
    "cut-by-comment": "YAML takes {lost} in {key} for a comment, so it is left out. If it is text, put it back.",
    "under-indented": "YAML takes {lost} below {key} for a comment, so it is left out. If it is text, put it back.",
    "folded-lines": "YAML joins the line {lost} of {key} to the one above. If that is wrong, put the break back.",
    "backslash": "YAML takes {lost} in {key} for another character. If it is text, put it back.",
}


class Unquoted(str):
    """A number, `true` or `false`, as it was typed. A schema needs to tell these from text."""


def load(source: str, suffix: str) -> Any:
    return {".json": load_json, ".jsonl": _load_json_lines, ".toml": _load_toml}.get(suffix, _load_yaml)(source)


def _load_toml(source: str) -> Any:
    try:
        return tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else source.count("\n")
        raise Unreadable(f"Line {line} is not valid TOML: {_likely_cause(source, line - 1, str(error))}.") from None


def _load_yaml(source: str, first_line: int = 1) -> Any:
    """The document, or a list of them if there are several."""
    marks = sum(map(source.count, ("[", "{", "- ", "? ")))
    _refuse_too_many(marks + source.count(": ") + source.count(",") // 5, limits.YAML_VALUES)  # prose has commas too
    # Very deep nesting overflows the C parser's stack, where the other raises RecursionError.
    loader = yaml.CBaseLoader if marks < _MOST_BRACKETS else yaml.BaseLoader
    try:
        values = (_Values(source).of(node, None)[0] for node in yaml.compose_all(source, loader))
        documents = [document for document in values if document is not None]
    except yaml.MarkedYAMLError as error:  # its own text quotes the line, which may hold a secret
        index = error.problem_mark.line if error.problem_mark else 0
        cause = _likely_cause(source, index, str(error.problem))
        raise Unreadable(f"Line {first_line + index} is not valid YAML: {cause}.") from None
    except (yaml.YAMLError, ValueError):
        raise Unreadable("It holds a control character or a value that YAML does not allow.") from None
    return documents[0] if len(documents) == 1 else documents


def _refuse_too_many(values: int, most: int = _MOST_VALUES) -> None:
    if values > most:
        raise Unreadable(f"It has more than the limit of {most:,} values. Split it.")


class _Values:
    def __init__(self, text: str) -> None:
        self._source = Source("", text)
        self._known: dict[yaml.Node, tuple[Any, Notes]] = {}

    def of(self, node: yaml.Node, key: Scalar | None, *, in_flow: bool = False) -> tuple[Any, Notes]:
        if node not in self._known:  # aliases can make a small file endless
            if isinstance(node, yaml.ScalarNode):
                self._known[node] = self._text(node, key, in_flow)
            elif isinstance(node, yaml.MappingNode):
                keys = self._mapping(node)
                self._known[node] = keys, joined(keys.doubts.values())
            else:
                found = [self.of(item, key, in_flow=bool(getattr(node, "flow_style", False))) for item in node.value]
                values = Items(value for value, _ in found)
                values.doubts = {n: doubts for n, (_, doubts) in enumerate(found) if doubts}
                self._known[node] = values, joined(values.doubts.values())
        return self._known[node]

    def _mapping(self, node: yaml.MappingNode) -> Keys:
        keys, merged = Keys(), []
        for name, inner in node.value:
            key = self._scalar(name, False)
            value, doubts = self.of(inner, key, in_flow=bool(node.flow_style))
            if key.value == "<<":
                merged += value if isinstance(value, list) else [value]
            elif node.flow_style and keys and inner.value == "" and not inner.style and " " in key.value:
                lost = f"YAML ends a text at the comma before {quoted(key.value)}. Put the rest back."
                keys.doubts.setdefault(next(reversed(keys)), {})[lost] = True
            else:
                keys.put(key.value, value, doubts)
        for other in merged:
            for name in [name for name in mapping(other) if name not in keys]:
                keys.put(name, other[name], other.doubts.get(name, {}))
        return keys

    def _scalar(self, node: yaml.Node, in_flow: bool) -> Scalar:
        start, end = node.start_mark.index, node.end_mark.index
        start = _ANCHOR_OR_TAG.match(self._source.text, start, end).end()  # type: ignore[union-attr]
        if not isinstance(node, yaml.ScalarNode):
            raise Unreadable(
                f"Line {node.start_mark.line + 1} is not valid YAML: text that starts with `{{` needs quotes."
            )
        return Scalar(self._source, start, end, node.value, node.style or "", in_flow)

    def _text(self, node: yaml.ScalarNode, key: Scalar | None, in_flow: bool) -> tuple[str | None, Notes]:
        text, name, found = node.value, quoted(key.value) if key else "an item", Findings()
        if node.tag.startswith("!"):
            return text, {f"Only the source's program can read the tag {quoted(node.tag)} of {name}.": True}
        if not (key and _NO_SENTENCE_BELOW.search(key.value)):
            is_item = not key or key.end < self._source.text.rfind("- ", key.end, node.start_mark.index)
            lost_text.check(found, self._scalar(node, in_flow), _PROSE, None if is_item else key)
        doubts: Notes = {}
        for error in errors_in(found):
            if error.code == "cut-by-comment" and not in_flow and _is_in_a_sentence(error.span):
                text = f"{text} {error.span.text}".strip()
                doubts[f"The text from `#` on is kept in {name}, though YAML takes it for a comment."] = False
            else:
                doubts[_doubt(error, name)] = error.code == "backslash"
        if node.style:
            return text, doubts
        if text in ("", "~", "null", "Null", "NULL"):
            return None, doubts
        return Unquoted(text) if _NOT_TEXT.fullmatch(text) else text, doubts


def _is_in_a_sentence(comment: Span) -> bool:
    """As `#1 first` is in `Rank them, #1 first`."""
    return bool(re.search(r"\S $", comment.lead) and re.match(r"#(?!TODO|FIXME|NOTE)\S", comment.text))


def _doubt(error: Diagnostic, key: str) -> str:
    sentence = _DOUBTS.get(error.code, "")
    return sentence.format(lost=quoted(error.span.text), key=key) or f"In {key}: {error.message}"


def _refuse_too_many_in_json(source: str, lines: int = 0) -> None:
    if len(source) > _MOST_VALUES:
        _refuse_too_many(lines + source.count('"') // 4)  # before the slower count, which leaves the texts out
        _refuse_too_many(lines + sum(map(_JSON_TEXT.sub("", source).count, "[{,")))


def load_json(source: str) -> Any:
    _refuse_too_many_in_json(source)
    try:
        return json.loads(
            source, parse_int=Unquoted, parse_float=Unquoted, strict=False, object_pairs_hook=_json_object
        )
    except json.JSONDecodeError as error:
        is_after_comma = source[: error.pos].rstrip().endswith(",") and source.startswith(("]", "}"), error.pos)
        complaint = "a comma follows the last item" if is_after_comma else error.msg
        cause = _likely_cause(source, error.lineno - 1, complaint)
        raise Unreadable(f"Line {error.lineno} is not valid JSON: {cause}.") from None


def _json_object(pairs: list[tuple[str, Any]]) -> Keys:
    keys = Keys()
    for name, value in pairs:
        inner = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, Keys)]
        keys.put(name, value, joined(notes for item in inner for notes in item.doubts.values()))
    return keys


def _load_json_lines(source: str) -> Any:
    """None stands for a line that is not JSON, so that the others are still read."""
    if re.match(r"\s*\[\s*\n", source):  # one array over many lines, whatever the file's name says
        return load_json(source)
    _refuse_too_many_in_json(source, source.count("\n"))
    return [_json_line(line) for line in source.split("\n") if line.strip()]


def _json_line(line: str) -> Any:
    try:
        return load_json(line)
    except Unreadable:
        return None


def _likely_cause(source: str, index: int, otherwise: str) -> str:
    """What a parser's complaint about the line at `index` mostly comes down to."""
    lines = "\n".join(source.split("\n")[max(0, index - 1) : index + 1])
    return next((cause for pattern, cause in _CAUSES.items() if re.search(pattern, lines)), otherwise)


def front_matter(source: str) -> tuple[dict[str, Any], str]:
    """The keys and the body of a file whose front matter must be YAML. Comments may stand above it."""
    start = _COMMENTS.match(source).end()  # type: ignore[union-attr]
    if not (match := _FRONT_MATTER.match(source, start)):
        if re.match(r"\s*+---\s*\n[\w-]+:", source[start:]):
            raise Unreadable("Its front matter has no closing `---` line.")
        return {}, source
    return mapping(_load_yaml(match[1], source.count("\n", 0, match.start(1)) + 1)), source[match.end() :]


def loose_front_matter(source: str) -> tuple[dict[str, Any], str]:
    """The same for Markdown, where tools take lines that are not YAML, and `---` may also be a rule in the text."""
    match = _FRONT_MATTER.match(source)
    entries = _ENTRY.findall(match[1]) if match else []
    has_keys = any(key[0].islower() or key.lower() in ("name", "title", "description") for key, _ in entries)
    if not match or (match[1].strip() and not (has_keys and _COMMENTS.fullmatch(_ENTRY.sub("", match[1])))):
        return {}, source
    keys = Keys()
    for key, typed in entries:
        keys.put(key.lower(), *_loose_value(key, typed))
    return keys, source[match.end() :]


def _loose_value(key: str, typed: str) -> tuple[Any, Notes]:
    if not (key in ("argument-hint", "description", "title") and typed.lstrip(" ").startswith(("[", "{"))):
        with suppress(Unreadable):
            if isinstance(keys := _load_yaml(f"{key}: {typed}"), Keys):
                return keys.get(key), keys.doubts.get(key, {})
    return " ".join(typed.split()), {}
