"""Finds the tags of each wording, even of one that is half typed, and says what each is.

`Span` in `static/studio/wording/spans.js` describes the result.
"""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from jinja2 import TemplateSyntaxError, nodes

from promptc_runtime.model import Json
from promptc_runtime.templating import syntax
from promptc_runtime.templating.syntax import Piece

from ....compile.outline import Writer
from ....source.nodes import List, Map, Node, Scalar
from ..offsets import utf16_offsets
from . import forms
from .sentences import Sentences, spoken
from .trial import holds

_MOST_BROKEN_TAGS = 50
"""Each costs another scan. A wording with more shows all its tags as they are."""
_LONGEST_LITERAL = 60
_BUILT_IN = ("today", "loop", "verbatim", "range")
_WHOLE_TAG = {"when": "{%% if %s %%}{%% endif %%}", "for": "{%% for %s %%}{%% endfor %%}"}


def wordings(text: Node | str | None, scope: Json, values: dict[str, Any]) -> list[tuple[str, list[Json]]]:
    """Each wording of a prompt's tree, or a shared text, with its spans. `values` are the preview's.

    A message's `when` and `for` count as the empty passages that they would head.
    """
    sentences = Sentences(scope)
    found: dict[str, list[Json]] = {}

    def read(source: str, items: dict[str, str]) -> dict[str, str]:
        reader = _Reader(source, scope, sentences, values, items)
        found[source] = reader.read()
        return reader.last_items

    def walk(node: Node | None, items: dict[str, str], key: str = "") -> None:
        if isinstance(node, Scalar):
            read(_WHOLE_TAG.get(key, "%s") % node.value, items)
        elif isinstance(node, List):
            for message in node.items:
                walk(message, items)
        elif isinstance(node, Map):
            if isinstance(loop := node.child("for"), Scalar):
                items = items | read(_WHOLE_TAG["for"] % loop.value, items)
            for name in node.pairs.keys() - {"for"}:
                walk(node.child(name), items, name)

    if isinstance(text, str):
        read(text, {})
    elif text:
        walk(text.child("template"), {})
        walk(text.child("messages"), {})
    return list(found.items())


def _pieces(source: str) -> list[Piece]:
    """A tag that cannot be read counts as text."""
    for _ in range(_MOST_BROKEN_TAGS):
        try:
            return syntax.scan(source)
        except syntax.ScanError as error:
            if error.problem == "too-long":
                break
            source = source[: error.tag] + "  " + source[error.tag + 2 :]
    return []


@dataclass
class _Passage:
    """One that has been opened, and not closed yet."""

    kind: str
    items: dict[str, str]
    tags: list[Json] = field(default_factory=list)
    is_taken: bool | None = False
    """Whether the preview's values take one of its branches so far. None if that is not known."""


class _Reader:
    def __init__(
        self, source: str, scope: Json, sentences: Sentences, values: dict[str, Any], items: dict[str, str]
    ) -> None:
        self._source, self._sentences, self._values, self._locale = source, sentences, values, scope["locale"]
        self._known = {*_BUILT_IN, *sentences.tables, *(blank["name"] for blank in scope["blanks"])}
        self._known |= {name.partition(".")[0] for name in scope["variables"]}
        self._set = set[str]()
        """The names that the wording gives a value itself."""
        self._open = [_Passage("", items)]
        self._spans: list[Json] = []
        self.last_items: dict[str, str] = {}
        """What the last repeat calls its item."""

    def read(self) -> list[Json]:
        pieces = iter(_pieces(self._source))
        for piece in pieces:
            if piece.kind == "marker":
                self._raw(piece, next(pieces), next(pieces))
            elif piece.kind != "text":
                span = self._add("tag", piece.start, piece.end)
                with suppress(TemplateSyntaxError, RecursionError):
                    self._describe(piece, span)
        for passage in self._open:
            for span in passage.tags:
                span.update(kind="tag", words="", made=None, skipped=False, passage=None)
        offset = utf16_offsets(self._source)
        return [span | {"start": offset(span["start"]), "end": offset(span["end"])} for span in self._spans]

    @property
    def _items(self) -> dict[str, str]:
        return self._open[-1].items

    def _add(self, kind: str, start: int, end: int, words: str = "", **more: Any) -> Json:
        self._spans.append({"kind": kind, "start": start, "end": end, "words": words, **more})
        return self._spans[-1]

    def _raw(self, opening: Piece, inside: Piece, closing: Piece) -> None:
        text = self._source[inside.start : inside.end]
        if 0 < len(text) <= _LONGEST_LITERAL and "\n" not in text:
            self._add("literal", opening.start, closing.end, text)
        else:
            self._add("raw", opening.start, opening.end, "Exactly as typed", passage=opening.start)
            self._add("end", closing.start, closing.end, "End", passage=opening.start)

    def _describe(self, piece: Piece, span: Json) -> None:
        if piece.kind == "comment":
            note = self._source[piece.start + 2 : piece.end - 2].strip("-+").strip()
            span.update(kind="note", words=f"Note: {note}", made={"note": note})
        elif piece.kind == "print":
            span.update(is_unknown=True)  # which it stays if it cannot be parsed
            self._value(_expression(piece, 0), span, self._source[piece.start : piece.end])
        elif piece.tokens:
            self._statement(piece, span)

    def _value(self, node: nodes.Node, span: Json, typed: str) -> None:
        """A tag with an unknown name is a chip only if it is spaced as ours are. Another tool's shows as pasted."""
        span.update(is_unknown=not self._is_known(node))
        is_ours = not span["is_unknown"] or _unbracketed(typed) == _unbracketed(f"{{{{ {Writer()(node)} }}}}")
        if path := _verbatim(node):
            span.update(kind="shared", words=f"Text of {_title(path)}", made={"path": path, "verbatim": True})
        elif is_ours and (made := forms.value(node, self._sentences.tables)):
            span.update(kind="value", words=self._sentences.value(node, self._items), made=made)

    def _statement(self, piece: Piece, span: Json) -> None:
        word, inside = piece.tokens[0].value, self._open[-1]
        if word == "include" and [token.type for token in piece.tokens] == ["name", "string"]:
            path = piece.tokens[1].value
            span.update(kind="shared", words=f"Shared text: {_title(path)}", made={"path": path, "verbatim": False})
        elif word in ("if", "for"):
            self._open.append(_Passage(word, self._items))
            self._join(span, word)
            (self._branch if word == "if" else self._repeat)(piece, span)
        elif word == "elif" and inside.kind == "if":
            self._join(span, word)
            self._branch(piece, span)
        elif word == "else" and inside.kind:
            self._join(span, word)
            span.update(words="Otherwise" if inside.kind == "if" else "If there are none", skipped=inside.is_taken)
        elif inside.kind and word == f"end{inside.kind}":
            self._join(span, "end")
            span.update(words="End")
            self._open.pop()
        elif word in ("set", "with", "macro", "import", "from"):
            self._set |= set(_names_set_by(piece))

    def _join(self, span: Json, kind: str) -> None:
        tags = self._open[-1].tags
        tags.append(span)
        span.update(kind=kind, passage=tags[0]["start"])

    def _branch(self, piece: Piece, span: Json) -> None:
        passage = self._open[-1]
        was_taken, passage.is_taken = passage.is_taken, passage.is_taken or None
        test = _expression(piece, 1)
        result = self._holds(test)
        span.update(skipped=bool(was_taken) or result is False)
        if result or was_taken is False:
            passage.is_taken = result
        lead = "Only if" if span["kind"] == "if" else "Otherwise, if"
        span.update(words=f"{lead} {self._sentences.condition(test, self._items)}", made=forms.condition(test))

    def _holds(self, test: nodes.Node) -> bool | None:
        names = _names(test)
        if not names or not names <= self._values.keys() - self._set - self._items.keys():
            return None
        return holds(Writer()(test), self._values, self._locale)

    def _repeat(self, piece: Piece, span: Json) -> None:
        passage = self._open[-1]
        passage.is_taken = None
        [loop] = syntax.parse_loop([Piece("block", piece.start, piece.end, piece.tokens[1:])]).find_all(nodes.For)
        if not isinstance(loop.target, nodes.Name):
            self._set |= _names(loop.target)
            return
        passage.is_taken = self._holds(loop.iter)
        noun = self._sentences.item(loop.iter)
        span.update(skipped=passage.is_taken is False)
        if forms.is_place(loop.iter) and not loop.test:
            source = Writer()(loop.iter)
            label = spoken(source) if noun == "row" else self._sentences.value(loop.iter, self._items)
            span.update(words=f"For each {noun} of {label}", made={"item": loop.target.name, "source": source})
        self.last_items = {loop.target.name: f"This {noun}"}
        passage.items = passage.items | self.last_items

    def _is_known(self, node: nodes.Node) -> bool:
        return all(name in self._known or name in self._set or name in self._items for name in _names(node))


def _expression(piece: Piece, skipped: int) -> nodes.Node:
    """What follows the tag's first `skipped` words."""
    tree = syntax.parse_condition([Piece("block", piece.start, piece.end, piece.tokens[skipped:])])
    return next(tree.find_all(nodes.If)).test


def _unbracketed(tag: str) -> str:
    return tag.replace("(", "").replace(")", "")


def _names(node: nodes.Node) -> set[str]:
    return {name.name for name in (node, *node.find_all(nodes.Name)) if isinstance(name, nodes.Name)}


def _names_set_by(piece: Piece) -> Iterator[str]:
    """Those before a `set`'s equals sign, and all that the other tags mention."""
    for token in piece.tokens[1:]:
        if token.type == "assign" and piece.tokens[0].value == "set":
            return
        if token.type == "name":
            yield token.value


def _verbatim(node: nodes.Node) -> str | None:
    """The path in `verbatim("a.txt") | trim`, or in the same without its filter."""
    match node:
        case nodes.Filter(name="trim", node=nodes.Call() as call, args=[]):
            return _verbatim(call)
        case nodes.Call(node=nodes.Name(name="verbatim"), args=[nodes.Const(value=str(path))]):
            return path
    return None


def _title(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path.replace("\\", "/")))[0]
