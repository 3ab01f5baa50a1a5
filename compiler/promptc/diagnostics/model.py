"""Places in files, diagnostics and fixes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypedDict, Unpack

from promptc_runtime.words import closest

from .codes import Code

MOST_PER_FILE = 100
"""Nobody reads on past this many diagnostics, and wording each takes time."""

Severity = Literal["error", "warning"]


class Source(NamedTuple):
    """A file's path in the catalog, and its text: with `\\n` line ends and no byte-order mark."""

    path: str
    text: str

    def span(self, start: int = 0, end: int = 0) -> "Span":
        start = min(start, len(self.text))
        return Span(self, start, min(max(start, end), len(self.text)))

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def lead(self, offset: int) -> str:
        """What stands before `offset` on its line."""
        return self.text[self.line_start(offset) : offset]

    def column(self, offset: int) -> int:
        return offset - self.line_start(offset)

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, counting characters from 1."""
        return self.text.count("\n", 0, offset) + 1, self.column(offset) + 1


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Parts(TypedDict, total=False):
    """What a diagnostic or a fix is about. Code reads these, and never the sentences."""

    kind: str
    """Which of its code's mistakes it is, or what a fix does, for a page that has its own words for that."""
    arguments: tuple[str, ...]
    """The names of the arguments that it is about."""
    words: str
    """The author's own words, such as a name that does not exist."""
    key: str
    value: str
    """A key of the file, and the value that it has or needs."""


class Fix(NamedTuple):
    """Edits to the diagnostic's file.

    `--fix` makes only those that are `sure`, which needs the mistake to have one meaning. A sure fix changes no number,
    no condition's grouping and no word of the wording.
    """

    title: str
    edits: tuple[Edit, ...]
    sure: bool = False
    source: Source | None = None
    """The file to edit, if it is another, as for a partial's blank that a prompt must declare. Never `sure`."""
    parts: Parts | None = None

    def about(self, **parts: Unpack[Parts]) -> "Fix":
        return self._replace(parts=parts)


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def lead(self) -> str:
        """What stands before it on its line."""
        return self.source.lead(self.start)

    @property
    def line(self) -> "Span":
        """From its start to the end of that line."""
        return self.source.span(self.start, self.source.line_end(self.start))

    @property
    def with_gap(self) -> "Span":
        """With the white space before it, line breaks too."""
        return self._replace(start=len(self.source.text[: self.start].rstrip()))

    def part(self, start: int, end: int) -> "Span":
        """Where `text[start:end]` stands."""
        return self.source.span(self.start + start, self.start + end)

    def fix(self, title: str, text: str, *, sure: bool = False) -> Fix:
        return Fix(title, (Edit(self.start, self.end, text),), sure)


class Related(NamedTuple):
    span: Span
    label: str


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: Severity
    code: Code
    span: Span
    message: str
    help: str = ""
    fixes: tuple[Fix, ...] = ()
    """One for each meaning that the mistake may have, the likeliest first. Of several, none is sure."""
    related: tuple[Related, ...] = ()
    parts: Parts = field(default_factory=Parts, hash=False)

    @property
    def fix(self) -> Fix | None:
        return self.fixes[0] if self.fixes else None

    def as_question(self) -> "Diagnostic":
        """The same, but `--fix` leaves it alone."""
        return replace(self, fixes=tuple(fix._replace(sure=False) for fix in self.fixes))


Offer = Fix | list[Fix | None] | list[Fix] | None
"""A fix, or several to choose from with the likeliest first. A None stands for one that cannot be made here."""


def _fixes(offer: Offer) -> tuple[Fix, ...]:
    offered = offer if isinstance(offer, list) else [offer]
    return tuple(fix._replace(sure=fix.sure and len(offered) == 1) for fix in offered if fix)


class Findings(list[Diagnostic]):
    """The diagnostics of one file, with those of the partials it includes."""

    def error(
        self,
        code: Code,
        span: Span,
        message: str,
        help: str = "",
        fix: Offer = None,
        *related: Related,
        **parts: Unpack[Parts],
    ) -> None:
        if not self.full:
            self.append(Diagnostic("error", code, span, message, help, _fixes(fix), related, parts))

    def warning(
        self,
        code: Code,
        span: Span,
        message: str,
        help: str = "",
        fix: Offer = None,
        *related: Related,
        **parts: Unpack[Parts],
    ) -> None:
        if not self.crowded:
            self.append(Diagnostic("warning", code, span, message, help, _fixes(fix), related, parts))

    @property
    def crowded(self) -> bool:
        """Whether further warnings are dropped."""
        return len(self) >= MOST_PER_FILE

    @property
    def full(self) -> bool:
        """Whether checking may stop. Warnings alone never end it, or they could hide an error."""
        return self.crowded and self.failed

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self)


def errors_in(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]


def unique(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """In file order, and a mistake in a shared file once, however many prompts met it."""
    first: dict[tuple[str, int, str, str], Diagnostic] = {}
    for diagnostic in sorted(diagnostics, key=lambda diagnostic: diagnostic.severity):
        span = diagnostic.span
        first.setdefault((span.source.path, span.start, diagnostic.code, diagnostic.message), diagnostic)
    return [first[key] for key in sorted(first)]


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "") -> str:
    guess = closest(word, known)
    return f"Did you mean `{guess}`?" if guess else otherwise
