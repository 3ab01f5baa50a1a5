"""Says what to type, for a tag that cannot be parsed. None of Jinja's own wording gets through."""

import re

from promptc_runtime import limits
from promptc_runtime.templating.syntax import ScanError
from promptc_runtime.words import quoted

from ....diagnostics import Findings, Fix
from ....source.advice import character_name
from ....source.nodes import Scalar
from ....source.writer import raw
from . import handlebars, misread, rewriting
from .tree import AS_TEXT, Form

_NOUNS = {"text": "tag", "when": "condition", "for": "loop"}
_CURLY = re.compile(r"""[“”„«][^“”„«»"]*[“”»"]|"[^“”"]*[“”]|[‘’‚](?:[^‘’']|’(?=\w))*[‘’']|'[^‘’']*[‘’]""")
_CURLY_QUOTE = re.compile(r"[“”„«‘‚]|’(?!s\b| ?\}\})|(?<!s)’(?!s\b)")
"""An apostrophe, as in `customer’s name`, is none."""
_EXAMPLES = {
    "if": '`{% if tone == "formal" %}`',
    "for": "`{% for item in items %}`",
    "set": '`{% set greeting = "Hello" %}`',
    "include": '`{% include "file.md" %}`',
}


def report_scan_error(found: Findings, text: Scalar, error: ScanError, form: Form) -> None:
    source = text.value
    if error.problem == "too-long":
        message = f"This template has more than {limits.TEMPLATE_TOKENS:,} words and signs in its tags."
        found.error("too-large", text.part(error.start, error.end), message, "Use a loop, or split the prompt.")
    elif error.problem == "unclosed-raw":
        span = text.part(error.start, error.end)
        found.error("template-syntax", span, "This `raw` is never closed.", "Add `{% endraw %}` where it should end.")
    elif source.startswith("{#", error.tag) and form == "text":
        misread.report_accidental_comment(found, text, error.tag)
    else:
        report_tag(found, text, error.tag, error.start, form)


def report_tag(found: Findings, text: Scalar, start: int, at: int, form: Form) -> None:
    """The tag at `start` cannot be read from `at` on."""
    source = text.value
    end, is_closed = _extent(source, start) if form == "text" else (len(source.rstrip()), True)
    tag = source[start:end]
    span = text.part(start, end)

    def fix(new: str, sure: bool = True) -> Fix | None:
        return text.fix(f"Write `{new}`" if len(new) < 70 else "Rewrite the tag", (start, end, new), sure=sure)

    as_text = text.fix("Keep it as text", (start, end, raw(tag)), sure=False) if tag.startswith("{{") else None
    if form != "text" and (inner := re.fullmatch(r"\s*\{(?:\{|%\s*(?:if|for)\b)([^{}]*)[%}]\}\s*", tag)):
        return found.error("template-syntax", span, f"A `{form}` is written without braces.", "", fix(inner[1].strip()))
    is_hash = re.fullmatch(r"\{\{ *#(?:\w+| *of .*) *\}\}", tag) and not re.search(r"\{\{~?\s*/", source)
    if form == "text" and not is_hash and re.match(r"\{\{~?\s*(?:[#/>^!@]|else\b)", tag):
        return handlebars.report(found, text, start, end)
    if not is_closed:
        return _report_unclosed(found, text, start, end)
    if quote := _CURLY_QUOTE.search(re.sub(rewriting.STRING, lambda match: " " * len(match[0]), tag)):
        straight = _CURLY.sub(lambda match: '"' + match[0][1:-1] + '"', tag)
        mark, message = text.part(start + quote.start(), start + quote.end()), "Inside a tag, quotes must be straight."
        return found.error("curly-quotes", mark, message, "", fix(straight) if straight != tag else as_text)
    if not source.endswith("$", 0, start) and (readings := rewriting.readings(tag, form)):
        fixes = [fix(reading.tag, reading.is_sure) for reading in readings]
        words = tag[2:-2].split() if as_text else []
        if len(words) > 1 and all(f"{word}:" in text.source.text for word in words):  # each is an argument
            fixes.insert(0, fix(" ".join(f"{{{{ {word} }}}}" for word in words)))
        fixes += [as_text] if as_text and not readings[0].is_sure else []
        return found.error("template-syntax", span, readings[0].reason, "", fixes)
    return _report_unreadable(found, text, start, end, at, form, as_text)


def _extent(source: str, start: int) -> tuple[int, bool]:
    """Where a person would say that the tag at `start` ends, and whether it is closed."""
    closed = r"\{\{\{.*?\}\}\}|\{\{(?:\{\{[\w. ]+\}\}|(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}"
    if match := re.compile(closed).match(source, start, start + 2000):
        return match.end(), True
    match = re.compile(r"..(?:[^\n{}]{0,200}\}+|.{0,60})").match(source, start)
    return match.end() if match else len(source), False


def _report_unclosed(found: Findings, text: Scalar, start: int, end: int) -> None:
    source, tag = text.value, text.value[start:end]
    closer = "}}" if tag.startswith("{{") else "%}"
    nearly = re.fullmatch(r"(\{[{%]\s*[^{}%]*?[^\s{}%])\s*(?:%\s*)?\}+", tag)
    message = f"This `{tag[:2]}` is not closed by a `{closer}`."
    if closer in source[start + 2 :].partition(tag[:2])[0] and not nearly:
        message = "This tag cannot be read."
    fix = None
    opening = r"(\{\{ ?\w+)(?: ?(?:\)\)|\]\]))?" if closer == "}}" else r"(\{%[^{}%]*[^\s{}%]) ?%?$"
    if meant := nearly or re.match(opening, tag):
        new = f"{meant[1]} {closer}"
        if closer == "}}" and re.match(r"\{\{\s*(?:if|elif|else|for|end\w+)\b", new):
            new = f"{{%{meant[1][2:]} %}}"
        fix = text.fix(f"Write `{new}`", (start, start + meant.end(), new), sure=False)
    found.error("template-syntax", text.part(start, end), message, AS_TEXT, fix)


def _report_unreadable(
    found: Findings, text: Scalar, start: int, end: int, at: int, form: Form, as_text: Fix | None
) -> None:
    source = text.value
    word = re.compile(r"[\w.]+|\S").match(source, at, end)
    if not word or (at >= end - 2 and form == "text"):
        span, message = text.part(start, end), f"This {_NOUNS[form]} is not finished."
    elif word[0] in "\"'" and word[0] not in source[at + 1 : end]:
        span, message = text.part(*word.span()), "This quote is never closed."
    else:
        odd = not word[0].isascii() and len(word[0]) == 1 and not word[0].isalnum()
        span = text.part(*word.span())
        message = f"{character_name(word[0]).replace('a', 'A', 1) if odd else quoted(word[0])} cannot stand here."
    keyword = re.compile(r"\{%[-+]?\s*(\w+)").match(source, start)
    if re.fullmatch(r"\{\{\s*\}\}", source[start:end]):
        message = "This blank is empty. It needs an argument's name between the braces."
    elif word and word[0] in ("else", "elif") and re.match(r"\{%[-+]?\s*el", source[start:end]):
        help = "`else` comes last, and once. Each branch before it is an `elif` with a condition of its own."
        message = "This follows an `else`, so it is never reached."
        return found.error("template-syntax", text.part(start, end), message, help)
    example = _EXAMPLES.get(keyword[1] if keyword else "", '`{{ name }}` or `{{ name | default("you") }}`')
    help = {
        "text": f"A tag looks like {example}. {AS_TEXT}",
        "when": 'A condition looks like `urgent` or `tone == "formal"`.',
        "for": "A loop looks like `row in tickets`.",
    }[form]
    found.error("template-syntax", span, message, help, [_with_missing_mark(text, start, end, form), as_text])
    return None


def _with_missing_mark(text: Scalar, start: int, end: int, form: Form) -> Fix | None:
    """For a tag that lacks only a closing quote or bracket."""
    tag = text.value[start:end]
    before = tag.rstrip("%}- ") if form == "text" else tag
    if len(tag) >= 200 or not before.strip("{%"):
        return None
    places = (len(before.rstrip(")]")), len(before))  # a quote is likelier to end inside the brackets
    options = [tag[:at] + mark + tag[at:] for at in places for mark in ('"', "'", ")", "]", '")')]
    whole = {"text": "{}", "when": "{{% if {} %}}", "for": "{{% for {} %}}"}[form]
    new = next((option for option in options if rewriting.parses(whole.format(option))), None)
    return text.fix(f"Write `{new}`", (start, end, new)) if new else None
