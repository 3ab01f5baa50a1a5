"""Says where a tag cannot be parsed, and shows the right form. None of Jinja's own wording gets through."""

import re

from promptc_runtime import limits
from promptc_runtime.templating.syntax import ScanError
from promptc_runtime.words import quoted

from ....diagnostics import Fix
from ....source.writer import raw
from ... import placeholders
from . import respelling
from .tree import AS_TEXT, Parsed

DATE = r"\b(?:(?:19|20)\d\d[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d)\b"

_CURLY_PAIR = r"""[“”„«][^“”„«»"]*[“”»"]|"[^“”"]*[“”]|[‘’‚](?:[^‘’']|’(?=\w))*[‘’']|'[^‘’']*[‘’]"""
_CONDITION = 'tone == "formal" and (seats >= 5 or not trial)'
_IF = f"A condition looks like `{{% if {_CONDITION} %}}` ... `{{% endif %}}`."
_FOR = "A loop looks like `{% for item in items %}` ... `{% endfor %}`."
_ELSE = "Further branches look like `{% elif seats > 1 %}`. The last one is `{% else %}`, with no condition."
_BY_FIRST_WORD = {
    **dict.fromkeys(("if", "unless"), _IF),
    **dict.fromkeys(("for", "each"), _FOR),
    **dict.fromkeys(("elif", "else"), _ELSE),
    "set": 'A name is set as in `{% set greeting = "Hello" %}`.',
    "include": 'A file is put in as in `{% include "file.md" %}`.',
}
_BY_FORM = {"when": f"A condition looks like `{_CONDITION}`.", "for": "A loop looks like `row in tickets`."}
_BLANK = 'A blank looks like `{{ name }}`, `{{ row["Unit price"] }}` or `{{ (price * seats) | round(2) }}`.'
_NUMBER = 'A number has only digits and a dot, as in `1500.5`, and a date has quotes, as in `"2030-12-31"`.'


def report_scan_error(parsed: Parsed, error: ScanError) -> None:
    span = parsed.text.part(error.start, error.end)
    if error.problem == "too-long":
        message = f"This template has more than {limits.TEMPLATE_TOKENS:,} words and signs in its tags."
        parsed.found.error("too-large", span, message, "Use a loop, or split the prompt.")
    elif error.problem == "unclosed-raw":
        help = "Add `{% endraw %}` where it should end."
        parsed.found.error("template-syntax", span, "This `raw` is never closed.", help)
    elif parsed.text.value.startswith("{#", error.tag) and parsed.form == "text":
        report_accidental_comment(parsed, error.tag)
    else:
        report_tag(parsed, error.tag, error.start)


def report_accidental_comment(parsed: Parsed, start: int) -> None:
    text = parsed.text
    match = re.compile(r"\{#(?:[^\s{}]*\})?").match(text.value, start)
    assert match
    fix = text.fix("Keep it as text", (*match.span(), raw(match[0])), sure=len(match[0]) > 2)
    help = "If it is meant as a comment, write it as in `{# a note #}`."
    message = "`{#` starts a template comment, so the text from here on would be dropped."
    parsed.found.error("accidental-comment", text.part(*match.span()), message, help, fix)


def report_tag(parsed: Parsed, start: int, at: int) -> None:
    """The tag at `start` cannot be read from `at` on."""
    tag = _BrokenTag(parsed, start)
    if not tag.is_closed:
        tag.report_unclosed()
    elif not (tag.report_respelling() or tag.report_words() or tag.report_curly_quotes()):
        tag.report_unreadable(at)


class _BrokenTag:
    """A tag that cannot be parsed. A method that gives a bool says whether it found its mistake."""

    def __init__(self, parsed: Parsed, start: int) -> None:
        self.found, self.text, self.form = parsed.found, parsed.text, parsed.form
        self.start = start
        self.end, self.is_closed = _extent(parsed, start)
        self.typed = self.text.value[start : self.end]
        self.span = self.text.part(start, self.end)

    def write(self, new: str, *, sure: bool = False) -> Fix | None:
        return self.text.fix(f"Write {quoted(new)}", (self.start, self.end, new), sure=sure)

    def as_text(self) -> Fix | None:
        return self.text.fix("Keep it as text", (self.start, self.end, raw(self.typed)))

    def report_unclosed(self) -> None:
        opener = self.typed[:2]
        closer = "}}" if opener == "{{" else "%}"
        fix = None
        nearly_closed = re.fullmatch(r"(\{[{%][^{}%]*?[^\s{}%])\s*(?:%\s*)?\}+", self.typed)
        if nearly_closed and respelling.parses(f"{nearly_closed[1]} {closer}"):
            fix = self.write(f"{nearly_closed[1]} {closer}")
        message = f"This `{opener}` is not closed by a `{closer}`."
        self.found.error("template-syntax", self.span, message, f"{self._example()} {AS_TEXT}", fix)

    def report_respelling(self) -> bool:
        new = respelling.respell(self.typed, self.form, self.text.value)
        if new:
            fix = self.write(new.tag, sure=new.is_sure)
            self.found.error("template-syntax", self.span, new.reason, "" if fix else self._example(), fix)
        return bool(new)

    def report_words(self) -> bool:
        """`{{ Customer's name }}`."""
        found = placeholders.find(self.typed)
        if not found or (found[0].style, found[0].start, found[0].end) != ("tag", 0, len(self.typed)):
            return False
        words = found[0].words
        if re.search(r" - |[/&]| \d|['’]s?$", words):  # a calculation, or a name and the start of a sentence
            return False
        name = placeholders.name_for(words)
        as_name = self.write(f"{{{{ {name} }}}}")
        fixes = [as_name and as_name.about(kind="write-blank", arguments=(name,)), self.as_text()]
        message, help = "A blank holds one name.", "A name has only letters, digits and `_`, as in `{{ first_name }}`."
        self.found.error("template-syntax", self.span, message, help, fixes, kind="new-blank", words=words)
        return True

    def report_curly_quotes(self) -> bool:
        unquoted = re.sub(respelling.STRING, lambda string: " " * len(string[0]), self.typed)
        quote = re.search(r"[“”„«‘‚]|(?<!\w)’", unquoted)
        if not quote:
            return False
        straight, fix = re.sub(_CURLY_PAIR, _straightened, self.typed), None
        if respelling.parses(straight, self.form):
            # Beside straight quotes, some curly ones may belong to the quoted wording.
            fix = self.write(straight, sure=unquoted == self.typed)
        span = self.text.part(self.start + quote.start(), self.start + quote.end())
        self.found.error(
            "curly-quotes", span, "Inside a tag, quotes must be straight.", 'Text looks like `"formal"`.', fix
        )
        return True

    def report_unreadable(self, at: int) -> None:
        inside_end = self.end - 2 if self.form == "text" else self.end
        word = re.compile(rf"{DATE}|{respelling.STRING}|[\d.]+%|[\w.]+|\S").match(self.text.value, at, inside_end)
        span, message = self.span, "This is not finished."
        if word:
            span, message = self.text.part(*word.span()), f"This cannot be read from {quoted(word[0])} on."
        help = self._example()
        if self.typed.startswith("{{"):
            help += f" {AS_TEXT}"
        self.found.error("template-syntax", span, message, help)

    def _example(self) -> str:
        """The right form of this kind of tag."""
        example = _BLANK if self.typed.startswith("{{") else _IF
        if self.form != "text":
            example = _BY_FORM[self.form]
        elif first := re.search(r"\w+", self.typed):
            example = _BY_FIRST_WORD.get(first[0].lower(), example)
        if re.search(r"\b\d", self.typed):
            example += f" {_NUMBER}"
        return example


def _straightened(pair: re.Match[str]) -> str:
    return f'"{pair[0][1:-1]}"'


def _extent(parsed: Parsed, start: int) -> tuple[int, bool]:
    """Where a person would say that the tag at `start` ends, and whether it is closed."""
    source = parsed.text.value
    if parsed.form != "text":
        return len(source.rstrip()), True
    closed = r"\{\{\{.*?\}\}\}|\{\{(?:\{\{[\w. ]+\}\}|(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}"
    if match := re.compile(closed).match(source, start, start + 2000):
        return match.end(), True
    over_lines = r"\{\{(?:(?!\{\{)[^}])*\}\}|\{%(?:(?!\{%)[^}])*%\}"
    if match := re.compile(over_lines).match(source, start, start + 2000):
        return match.end(), True
    match = re.compile(r"..(?:[^\n{}]{0,200}\}+|.{0,60})").match(source, start)
    return match.end() if match else len(source), False
