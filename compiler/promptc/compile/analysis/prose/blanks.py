"""Text that was meant as a blank, and would be sent as it stands or left out."""

import re
from functools import lru_cache

from ...placeholders import Placeholder, name_for, spellings
from ..context import Context
from ..scope import Scope
from ..spelling import likeliest

_NAMES_A_TAG = r"(?i)\b(?:tag|placeholder|variable|macro|marker|token|literal|syntax|brace)"
_ABOUT_SYNTAX = rf"{_NAMES_A_TAG}|[=;]|\w\(|^ {{4}}"
_SHOWS_A_FORM = r"(?i)\b(?:format|form|template|structure|layout|pattern|example|placeholder|bracket)s?\b"
"""In such a prompt, `[Name]` is for the AI to fill in, or to leave."""
_FIELD = r"(?i)x{3,5}|(?:insert|enter) .+|(?!your )(?:\w+[ _]){1,2}(?:name|number|date|id|address|amount)"
_GREETING = r"(?i)\b(?:dear|hi|hello|hallo|liebe|bonjour|hola) $"
_COMMENT_IN_A_SENTENCE = r"(?<=[\w,$€£] )\{# ?(?:of [\w ]+?|\w+(?: \w+)?) ?#\}(?= ?[\w.,!?])|\{# ?of [\w ]+? ?#\}"
_KEYWORD = r"(?i)(?:if|elif|else|for|end ?if|end ?for)\b"
_MOST_WEIGHED = 1000
"""Past this many placeholders in a template, only errors are looked for."""


def check(here: Context) -> set[str]:
    """Report the placeholders that were meant as blanks, and give the names that were meant."""
    meant = set()
    for n, placeholder in enumerate(here.parsed.placeholders):
        if here.found.full:
            break
        name = declared_name(here.scope, placeholder.words)
        if name and _is_unused(here, name):
            _report_unused(here, placeholder, name)
            meant.add(name)
        elif n < _MOST_WEIGHED and not here.found.crowded and (name := _warn(here, placeholder, name)):
            meant.add(name)
    return meant


def declared_name(scope: Scope, words: str) -> str | None:
    return next(filter(scope.peek, spellings(words)), None)


def _is_unused(here: Context, name: str) -> bool:
    return here.prompt.is_whole and name in here.scope.own and name not in here.scope.used


def _report_unused(here: Context, placeholder: Placeholder, name: str) -> None:
    """Nothing else uses the argument, so a clear form has one meaning.

    In `${price}`, the `$` may be wording, and `[NAME]` may be a marker for the model.
    """
    has_dollar = here.text.value.startswith("$", placeholder.start)
    is_sure = not (placeholder.is_weak or placeholder.style == "square" or placeholder.is_in_code or has_dollar)
    _report_declared(here, placeholder, name, is_error=True, is_sure=is_sure)


def _warn(here: Context, placeholder: Placeholder, declared: str | None) -> str | None:
    """Warn of a placeholder that may also be meant as text. Gives the name that it stands for, if any."""
    if declared:
        if placeholder.is_in_code or (placeholder.is_weak and not _stands_out(here, placeholder)):
            return None
        is_used_nowhere = here.prompt.is_whole and here.scope.argument(declared) and declared not in here.scope.used
        _report_declared(here, placeholder, declared, is_error=bool(is_used_nowhere))
        return declared
    if not here.prompt.is_whole or re.match(_KEYWORD, placeholder.words):
        return None
    if near := likeliest(placeholder.words, [name for name in here.scope.own if _is_unused(here, name)])[0]:
        _report_declared(here, placeholder, near)
        return near
    if not here.scope.is_open and not placeholder.is_in_code and _looks_like_a_blank(here, placeholder):
        _report_undeclared(here, placeholder)
    return None


def _stands_out(here: Context, placeholder: Placeholder) -> bool:
    """For a weak form that holds a known name. `<name>` may be markup, and `«name»` a quoted word."""
    marks = ("[", "<<", "((", "«") if placeholder.words.istitle() else ("[", "<<", "((")
    return here.text.value.startswith(marks, placeholder.start) and _is_in_a_sentence(here, placeholder)


def _looks_like_a_blank(here: Context, placeholder: Placeholder) -> bool:
    """Whether it does so even though no argument has its name."""
    source, start, words = here.text.value, placeholder.start, placeholder.words
    before, after = _around(source, placeholder)
    if placeholder.style == "merge":
        return " " not in words and not re.search(_NAMES_A_TAG, before + after)
    if placeholder.style == "guillemets":
        return bool(re.search(_GREETING, before) or re.search(r"_|[a-z][A-Z]|(?i:\bname$)", words))
    if source[start] != "{" or " " in words:
        names_a_field = source.startswith(("[", "<<", "{", "X"), start) and re.fullmatch(_FIELD, words)
        return bool(names_a_field) and _is_in_a_sentence(here, placeholder)
    if not _follows_a_word(before, after):
        return False
    if re.search(_GREETING, before):
        return True
    has_blanks = here.scope.own or here.scope.used
    return not here.parsed.is_partial and not (has_blanks and _shows_a_form(source))


def _is_in_a_sentence(here: Context, placeholder: Placeholder) -> bool:
    """As opposed to code, a form for the answer, or talk of placeholders."""
    source = here.text.value
    return not _shows_a_form(source) and _follows_a_word(*_around(source, placeholder))


def _follows_a_word(before: str, after: str) -> bool:
    return bool(re.search(r"\w,? $", before[-3:])) and not re.search(_ABOUT_SYNTAX, before + after)


@lru_cache(maxsize=1)  # it is asked for each placeholder
def _shows_a_form(source: str) -> bool:
    return bool(re.search(_SHOWS_A_FORM, source))


def _around(source: str, placeholder: Placeholder) -> tuple[str, str]:
    """What stands shortly before and after, on the same line."""
    before = source[max(0, placeholder.start - 200) : placeholder.start]
    after = source[placeholder.end : placeholder.end + 200]
    return before.rpartition("\n")[2], after.partition("\n")[0]


def _report_declared(
    here: Context, placeholder: Placeholder, name: str, *, is_error: bool = False, is_sure: bool = False
) -> None:
    place = placeholder.start, placeholder.end
    fixes = [here.text.fix(f"Write `{{{{ {name} }}}}`", (*place, f"{{{{ {name} }}}}"), sure=is_sure)]
    if not is_sure:
        fixes.append(here.fix.as_text(place))
    message = f"`{here.text.value[slice(*place)]}` is sent as it stands, not filled in with `{name}`."
    help = "If that is meant, put `{% raw %}` before it and `{% endraw %}` after."
    report = here.error if is_error else here.warning
    report("single-braces", place, message, help, fixes, {"kind": "placeholder", "arguments": (name,)})


def _report_undeclared(here: Context, placeholder: Placeholder) -> None:
    place, name = (placeholder.start, placeholder.end), name_for(placeholder.words)
    fixes = [here.fix.as_blank(place, name), here.fix.as_text(place)]
    message = f"`{here.text.value[slice(*place)]}` is sent as it stands, and nobody is asked to fill it in."
    help = f"A blank is written `{{{{ {name} }}}}`, and listed under `arguments`."
    here.warning("single-braces", place, message, help, fixes, {"kind": "placeholder"})


def check_comments(here: Context) -> None:
    """`{# of seats #}` in a sentence was meant to be read, or filled in."""
    for comment in here.parsed.pieces:
        if comment.kind != "comment" or here.found.crowded:
            continue
        if match := re.compile(_COMMENT_IN_A_SENTENCE).match(here.text.value, comment.start):
            message = "`{# ... #}` is a comment, so this is left out of the sentence."
            help = "A blank looks like `{{ seats }}`, and a comment that is meant like `{# note: ask sales #}`."
            here.warning("accidental-comment", match.span(), message, help, here.fix.as_text(match.span()))
