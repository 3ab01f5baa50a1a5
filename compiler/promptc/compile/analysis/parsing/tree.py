"""A parsed template, and where each of its nodes was typed."""

import json
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal

from jinja2 import TemplateSyntaxError, nodes
from jinja2.lexer import Token

from promptc_runtime import RenderError, limits, model
from promptc_runtime.templating import syntax
from promptc_runtime.templating.sandbox import Compiled, Loop

from ....diagnostics import Findings, Source, Span
from ....source.nodes import Scalar
from ...placeholders import Placeholder, find_between
from ...scopes import names_of

Form = Literal["text", "when", "for"]
"""A message's `when` and `for` are the inside of one tag."""

Place = nodes.Node | tuple[int, int]
"""A node, or offsets in the template."""

AS_TEXT = "If the braces are meant as text, put `{% raw %}` before them and `{% endraw %}` after."

BLOCK_TAGS = ("if", "for", "with", "filter", "macro", "set")
TAGS = (
    *BLOCK_TAGS,
    "elif",
    "else",
    *(f"end{word}" for word in (*BLOCK_TAGS, "raw")),
    "raw",
    "include",
    "import",
    "from",
)
BRACKETS = {"lparen": 1, "lbracket": 1, "lbrace": 1, "rparen": -1, "rbracket": -1, "rbrace": -1}
_OPERANDS = (nodes.Name, nodes.Const, nodes.Getattr, nodes.Getitem, nodes.Call, nodes.Filter, nodes.List)
_WORD = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d+\.\d+|[^\s!-/:-@\[-^`{-~]+|.""", re.DOTALL)
_UNPLACED = (nodes.BinExpr, nodes.Compare, nodes.Concat, nodes.CondExpr, nodes.Slice, nodes.Tuple)
"""The offset of such a node is that of a token beside it, so only its parts count."""


def names_in(node: nodes.Node) -> set[str]:
    return {name.name for name in (node, *node.find_all(nodes.Name)) if isinstance(name, nodes.Name)}


def in_quotes(text: str) -> str:
    """Text as it is written inside a tag."""
    return json.dumps(text, ensure_ascii=False)


def with_key(owner: str, key: str) -> str:
    return f"{owner}.{key}" if key.isidentifier() else f"{owner}[{in_quotes(key)}]"


def whole_file(source: Source) -> Scalar:
    return Scalar(source, 0, len(source.text), source.text, "file")


def report_too_deep(found: Findings, text: Scalar, offset: int) -> None:
    help = f"Blocks and brackets can be {limits.NESTING} deep. Use `set` to split a long tag."
    found.error("too-deep", text.part(offset, offset + 1), "This template is nested too deeply.", help)


@dataclass(eq=False)
class Parsed:
    text: Scalar
    form: Form
    found: Findings = field(default_factory=Findings)
    pieces: list[syntax.Piece] = field(default_factory=list)
    tree: nodes.Template | None = None
    is_unusual: bool = False
    """Whether Python might refuse the code that Jinja makes of it."""
    may_grow: bool = False
    """Whether a rendering can be far larger or slower than its source and arguments."""

    @cached_property
    def refusals(self) -> Findings:
        """What only compiling shows. That is slow, so it is asked only of an unusual tree."""
        found = Findings()
        anywhere: dict[str, str] = defaultdict(str)
        template = model.Template(source=self.text.value, partials=anywhere, verbatim=anywhere)
        try:
            if self.form == "for":
                Loop(template)
            else:
                Compiled(template, condition=self.form == "when")
        except (SyntaxError, RecursionError, MemoryError, TemplateSyntaxError, RenderError) as error:
            start = next(piece.start for piece in self.pieces if piece.tokens)
            if isinstance(error, RecursionError | MemoryError) or "too many" in str(error):
                report_too_deep(found, self.text, start)
            else:
                help = "Look for a name given twice between brackets, or a comma next to a slice such as `[1:3]`."
                message = "A tag in this template cannot be carried out."
                found.error("template-syntax", self.text.part(start, start + 2), message, help)
        return found

    @cached_property
    def placeholders(self) -> list[Placeholder]:
        """Those outside its tags."""
        stretches = [(piece.start, piece.end) for piece in self.pieces if piece.kind == "text"]
        return find_between(self.text.value, stretches)

    @cached_property
    def _tokens(self) -> tuple[list[Token], list[int]]:
        tokens = [token for piece in self.pieces for token in piece.tokens]
        return tokens, [token.lineno for token in tokens]

    @cached_property
    def _parents(self) -> dict[int, nodes.Node]:
        every = [self.tree, *self.tree.find_all(nodes.Node)] if self.tree else []
        return {id(child): node for node in every for child in node.iter_child_nodes()}

    @cached_property
    def uses(self) -> dict[str, list[nodes.Name]]:
        uses = defaultdict(list)
        for node in self.tree.find_all(nodes.Name) if self.tree else ():
            uses[node.name].append(node)
        return uses

    @cached_property
    def defined_names(self) -> set[str]:
        return names_of(self.tree).defined if self.tree else set()

    @property
    def is_partial(self) -> bool:
        return self.text.style == "file"

    def parent(self, node: nodes.Node) -> nodes.Node | None:
        """For the right side of a comparison, the comparison."""
        parent = self._parents.get(id(node))
        return self._parents[id(parent)] if isinstance(parent, nodes.Operand) else parent

    def tag_at(self, offset: int) -> tuple[int, int]:
        piece = self.pieces[bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1]
        return piece.start, piece.end

    def _token_of(self, node: nodes.Node) -> int:
        """The index of a token that is surely part of `node`, and as far to its right as is known."""
        tokens, offsets = self._tokens
        n = bisect_left(offsets, node.lineno)
        if isinstance(node, nodes.Test):
            return n + 2 if tokens[n + 1].value == "not" else n + 1
        if isinstance(node, nodes.Filter) and n + 1 < len(tokens) and tokens[n + 1].type == "lparen":
            return n + 1 if self.tag_at(offsets[n]) == self.tag_at(offsets[n + 1]) else n
        return n + 1 if isinstance(node, nodes.Getattr) else n

    def extent(self, node: nodes.Node) -> tuple[int, int]:
        """The offsets of an expression, or of a tag's first word."""
        if isinstance(node, (nodes.Name, nodes.Const)):
            return node.lineno, self._word_end(node.lineno)
        tokens, offsets = self._tokens
        inner = [node, *(node.find_all(nodes.Expr) if isinstance(node, nodes.Expr) else ())]
        marks = [self._token_of(n) for n in inner if not isinstance(n, _UNPLACED)] or [self._token_of(node)]
        last = min(max(marks), len(tokens) - 1)
        first = min(*marks, last)
        depths = list(accumulate(BRACKETS.get(token.type, 0) for token in tokens[first : last + 1]))
        unopened = -min(0, *depths)
        first, depth = max(0, first - unopened), depths[-1] + unopened
        while depth > 0 and last + 1 < len(tokens):
            last += 1
            depth += BRACKETS.get(tokens[last].type, 0)
        return offsets[first], self._word_end(offsets[last])

    def _word_end(self, start: int) -> int:
        word = _WORD.match(self.text.value, start)
        return word.end() if word else start

    def span(self, place: Place) -> Span:
        return self.text.part(*(place if isinstance(place, tuple) else self.extent(place)))

    def typed_tag(self, node: nodes.Node) -> str:
        return self.text.value[slice(*self.tag_at(node.lineno))]

    def typed(self, node: nodes.Node) -> str:
        return self.text.value[slice(*self.extent(node))]

    def operand(self, node: nodes.Node) -> str:
        """As typed, with brackets if a filter or an operator beside it would take only a part."""
        return self.typed(node) if isinstance(node, _OPERANDS) else f"({self.typed(node)})"

    def word_at(self, offset: int, word: str) -> tuple[int, int]:
        """The offsets of the first `word` at or after `offset`."""
        start = self.text.value.find(word, offset)
        return (start, start + len(word)) if start >= 0 else (offset, offset + 1)
