"""From a template's source to Jinja's syntax tree, with promptc's rule for white space.

Jinja's lexer knows only line numbers and is slow on long prose, so the tags are found here and Jinja's parser is fed
the tokens. Each token's `lineno`, and so each node's, is its offset in the source.
"""

import re
import warnings
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from jinja2 import Environment, TemplateSyntaxError, lexer, nodes
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser

from .. import limits

_OPEN = re.compile(r"\{[{%#]")
_RAW = re.compile(r"\{%[-+]?\s*raw\s*[-+]?%\}")
_END_RAW = re.compile(r"\{%[-+]?\s*endraw\s*[-+]?%\}")
_TOKEN = re.compile(
    r"\s*(?:(?P<close>[-+]?%\}|-?\}\})"
    rf"|(?P<float>(?ix:{lexer.float_re.pattern}))|(?P<integer>(?ix:{lexer.integer_re.pattern}))"
    r"|(?P<name>[^\s!-/:-@\[-^`{-~]+)"
    rf"|(?P<string>(?s:{lexer.string_re.pattern}))|(?P<operator>{lexer.operator_re.pattern})|(?P<stray>.))"
)
_LONE_NAME = re.compile(r" *([A-Za-z_]\w*) *\}\}", re.ASCII)


class _NoLexer(Environment):
    def _tokenize(self, *_: Any, **__: Any) -> Any:
        """A new parser asks for this, even of no text."""


_ENVIRONMENT = _NoLexer()

Problem = Literal["unclosed-tag", "unclosed-raw", "stray", "literal", "too-long"]


class ScanError(Exception):
    """Source that cannot be cut into tags. The compiler puts it into words."""

    def __init__(self, problem: Problem, tag: int, start: int, end: int) -> None:
        super().__init__(problem, tag, start, end)
        self.problem, self.tag, self.start, self.end = problem, tag, start, end


@dataclass(slots=True)
class Piece:
    """A stretch of source. `raw` is the text between two `marker` tags."""

    kind: Literal["text", "raw", "print", "block", "comment", "marker"]
    start: int
    end: int
    tokens: list[Token] = field(default_factory=list)


def scan(source: str) -> list[Piece]:
    """Text and tags by turns, with text, even if empty, first and last."""
    pieces = []
    position = count = 0
    while opening := _OPEN.search(source, position):
        start = opening.start()
        pieces.append(Piece("text", position, start))
        if opening[0] == "{#":
            end = source.find("#}", start + 2)
            if end < 0:
                raise ScanError("unclosed-tag", start, start, start + 2)
            pieces.append(Piece("comment", start, end + 2))
        elif opening[0] == "{{" and (lone := _LONE_NAME.match(source, start + 2)):
            pieces.append(Piece("print", start, lone.end(), [Token(lone.start(1), "name", lone[1])]))
        elif raw := _RAW.match(source, start):
            if not (ending := _END_RAW.search(source, raw.end())):
                raise ScanError("unclosed-raw", start, start, raw.end())
            pieces += Piece("marker", *raw.span()), Piece("raw", raw.end(), ending.start())
            pieces.append(Piece("marker", *ending.span()))
        else:
            is_print = opening[0] == "{{"
            inside = start + 2 + source.startswith(("-", "+"), start + 2)
            tokens, end = _tokens(source, start, inside, "}}" if is_print else "%}")
            pieces.append(Piece("print" if is_print else "block", start, end, tokens))
        position = pieces[-1].end
        count += len(pieces[-1].tokens) + 2
        if count > limits.TEMPLATE_TOKENS:
            raise ScanError("too-long", start, start, position)
    return [*pieces, Piece("text", position, len(source))]


def _tokens(source: str, tag: int, position: int, closer: str | None) -> tuple[list[Token], int]:
    tokens: list[Token] = []
    braces = 0
    while match := _TOKEN.match(source, position):
        kind = match.lastgroup or ""
        word, start, position = match[kind], match.start(kind), match.end()
        if kind == "close":
            if closer and word.endswith(closer) and not (braces and closer == "}}"):
                return tokens, position
            kind, word, position = "operator", word[0], start + 1
        if kind == "stray" and word.isspace():
            break
        if kind == "stray" or (kind == "name" and not word.isidentifier()):
            raise ScanError("stray", tag, start, position)
        if len(tokens) > limits.TEMPLATE_TOKENS:
            raise ScanError("too-long", tag, start, position)
        if kind == "operator":
            kind = lexer.operators[word]
            braces += word == "{"
            braces -= word == "}" and braces > 0
        try:
            tokens.append(Token(start, kind, _value(kind, word, tokens)))
        except (ValueError, ArithmeticError):
            raise ScanError("literal", tag, start, position) from None
    if closer:
        raise ScanError("unclosed-tag", tag, tag, tag + 2)
    return tokens, position


def _value(kind: str, word: str, before: list[Token]) -> Any:
    if kind == "string":
        # In a path, a backslash separates folders.
        is_path = [token.value for token in before[-2:]] in (["include"], ["import"], ["from"], ["verbatim", "("])
        if is_path or "\\" not in word:
            return word[1:-1]
        with warnings.catch_warnings(action="ignore"):
            # The last step refuses an escape that spells half a character.
            return word[1:-1].encode("ascii", "backslashreplace").decode("unicode-escape").encode().decode()
    if kind in ("integer", "float"):
        number = Decimal(word if kind == "float" else int(word, 0))
        if max(abs(number.adjusted()) + 1, len(word) - 1) > limits.NUMBER_DIGITS:
            raise ValueError(word)
        return number if kind == "float" else int(number)
    return word


def _text_spans(source: str, pieces: list[Piece]) -> tuple[list[list[int]], bool]:
    """What is left of each text piece, and whether the source then ends in a line break."""
    spans = [[piece.start, piece.end] for piece in pieces[::2]]
    tags = pieces[1::2]
    dashes = [(source[tag.start + 2] == "-", source[tag.end - 3] == "-") for tag in tags]
    gone: set[int] = set()
    first = 0
    for last, tag in enumerate(tags):
        line_end = source.find("\n", tag.end, pieces[2 * last + 2].end) + 1
        if not line_end and last + 1 < len(tags):
            continue
        line, first = range(first, last + 1), last + 1
        if any(_prints(tags[n]) or any(dashes[n]) for n in line):
            continue
        line_start = source.rfind("\n", 0, tags[line[0]].start) + 1
        starts = [line_start, *(tags[n].end for n in line)]
        ends = [*(tags[n].start for n in line), line_end or len(source)]
        if not any(source[start:end].strip() for start, end in zip(starts, ends, strict=True)):
            gone.update(line)
            spans[line[0]][1] = line_start
            for n in line:
                spans[n + 1][0] = ends[n - line[0] + 1]
    n = len(tags)
    while spans[n][0] >= spans[n][1] and n - 1 in gone:
        n -= 1
    ends_in_break = source.endswith("\n", *spans[n])
    for (before, after), left, right in zip(dashes, spans, spans[1:], strict=False):
        if before:
            left[1] = left[0] + len(source[left[0] : left[1]].rstrip())
        if after:
            right[0] = right[1] - len(source[right[0] : right[1]].lstrip())
    return spans, ends_in_break


def _prints(tag: Piece) -> bool:
    return tag.kind == "print" or any(token.value == "include" for token in tag.tokens[:1])


class _Parser(Parser):
    def __init__(self, tokens: list[Token]) -> None:
        super().__init__(_ENVIRONMENT, "")
        self.stream = TokenStream(tokens, None, None)

    def parse_tuple(self, *args: Any, **kwargs: Any) -> Any:
        """Most tags end in a lone name, which need not pass through every level of precedence."""
        token = self.stream.current
        if token.type == "name" and token.value != "not" and self.stream.look().type in ("variable_end", "block_end"):
            return self.parse_primary()
        return super().parse_tuple(*args, **kwargs)


def parse(source: str, pieces: list[Piece]) -> tuple[nodes.Template, bool]:
    """The tree, and whether its rendering is to lose one final line break."""
    spans, ends_in_break = _text_spans(source, pieces)
    tokens = []
    for n, piece in enumerate(pieces):
        if piece.kind in ("print", "block"):
            kind = "variable" if piece.kind == "print" else "block"
            tokens += [Token(piece.start, f"{kind}_begin", ""), *piece.tokens, Token(piece.end - 2, f"{kind}_end", "")]
        elif n % 2 == 0 and (text := source[slice(*spans[n // 2])]):
            tokens.append(Token(piece.start, "data", text))
    return nodes.Template(_Parser(tokens).subparse(), lineno=1), ends_in_break


def scan_condition(source: str) -> list[Piece]:
    """A message's `when` or `for` is the inside of one tag."""
    return [Piece("block", 0, len(source), _tokens(source, 0, 0, None)[0])]


def parse_loop(pieces: list[Piece]) -> nodes.Template:
    """A message's `for`, as a loop with an empty body."""
    parser = _Parser(pieces[0].tokens)
    target = parser.parse_assign_target(extra_end_rules=("name:in",))
    parser.stream.expect("name:in")
    items = parser.parse_tuple(with_condexpr=False)
    test = parser.parse_expression() if parser.stream.skip_if("name:if") else None
    if not parser.stream.eos:
        raise TemplateSyntaxError("more after the loop", parser.stream.current.lineno)
    return nodes.Template([nodes.For(target, items, [], [], test, False)]).set_lineno(0)  # type: ignore[return-value]


def parse_condition(pieces: list[Piece]) -> nodes.Template:
    """A tree that renders as some text when the condition holds, and else as nothing."""
    parser = _Parser(pieces[0].tokens)
    test = parser.parse_expression()
    if not parser.stream.eos:
        raise TemplateSyntaxError("more after the condition", parser.stream.current.lineno)
    return nodes.Template([nodes.If(test, [nodes.Output([nodes.TemplateData("yes")])], [], [])]).set_lineno(0)  # type: ignore[return-value]
