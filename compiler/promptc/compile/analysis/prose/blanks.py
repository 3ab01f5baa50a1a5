"""Text that was meant as a blank, and would be sent as it stands or left out."""

import re
from functools import lru_cache

from ....format.names import argument_name_from
from ..context import Context
from ..guesses import likeliest
from ..scope import Scope
from .placeholders import MERGE_TAGS, Lookalike, spellings

_MONEY = "(?i)price|amount|cost|total|fee|budget|salary|balance"
"""In `${price}`, the `$` may be meant."""
_NAMES_A_TAG = re.compile(r"(?i)\b(?:tag|placeholder|variable|macro|marker|token|literal|syntax|brace)")
_ABOUT_SYNTAX = re.compile(rf"{_NAMES_A_TAG.pattern}|[=;]|\w\(|^ {{4}}")
_SHOWS_A_FORM = re.compile(r"(?i)\b(?:format|form|template|structure|layout|pattern|example|placeholder|bracket)s?\b")
"""In such a prompt, `[Name]` is for the AI to fill in, or to leave."""
_FIELD = re.compile(r"(?i)x{3,5}|(?:insert|enter) .+|(?!your )(?:\w+[ _]){1,2}(?:name|number|date|id|address|amount)")
_GREETING = re.compile(r"(?i)\b(?:dear|hi|hello|hallo|liebe|bonjour|hola) $")
_COMMENT_IN_A_SENTENCE = re.compile(
    r"(?<=[\w,$€£] )\{# ?(of [\w ]+?|\w+(?: \w+)?) ?#\}(?= ?[\w.,!?])|\{# ?(of [\w ]+?) ?#\}"
)
_KEYWORD = re.compile(r"(?i)(?:if|elif|else|for|end ?if|end ?for)\b")
_MOST_WEIGHED = 1000
"""Weighing a lookalike reads the whole template. After this many, only what could be an error is looked for."""


def check(here: Context, lookalikes: list[Lookalike]) -> set[str]:
    """Gives the names that were meant."""
    meant, seen = set(), set()
    for n, lookalike in enumerate(lookalikes):
        errors_only, kind = n >= _MOST_WEIGHED or here.found.crowded, (lookalike.word, lookalike.is_weak)
        if errors_only and kind in seen:  # the first of a kind gives the error, if there is one
            continue
        seen.add(kind)
        if here.found.full:
            break
        if name := _check_blank(here, lookalike, errors_only=errors_only):
            meant.add(name)
    return meant


def name_for(scope: Scope, word: str) -> str | None:
    return next(filter(scope.peek, spellings(word)), None)


def _check_blank(here: Context, lookalike: Lookalike, *, errors_only: bool) -> str | None:
    """The name that it stands for, if it was reported."""
    scope, word, is_whole = here.scope, lookalike.word, here.templates.is_whole
    declared = name_for(scope, word)
    is_clear = not lookalike.is_weak or bool(declared and not errors_only and _stands_out(here, lookalike))
    name = declared if is_clear else None
    may_guess = is_whole and not errors_only and not _KEYWORD.match(word)
    if not name and may_guess and (unused := [name for name in scope.own if name not in scope.used]):
        name = next((name for name in spellings(word) if name in unused), None) or likeliest(word, unused)[0]
    if name:
        is_used = name in scope.used or not scope.argument(name) or not is_whole
        if is_used and (errors_only or not is_clear):
            return None
        return name if _report_declared(here, lookalike, name, is_used=is_used) else None
    if may_guess and not scope.is_open and not declared and _is_surely_a_blank(here, lookalike):
        _report_undeclared(here, lookalike)
    return None


def _stands_out(here: Context, lookalike: Lookalike) -> bool:
    """For a weak form that holds an argument's name. `<name>` may be markup, and `«name»` a quoted word."""
    marks = ("[", "<<", "((", "«") if lookalike.word.istitle() else ("[", "<<", "((")
    return here.text.value.startswith(marks, lookalike.start) and _is_in_a_sentence(here, lookalike)


def _is_surely_a_blank(here: Context, lookalike: Lookalike) -> bool:
    """Whether it looks like a blank even though no argument has its name."""
    source, scope = here.text.value, here.scope
    start, end, word, _ = lookalike
    before, after = _around(here, start, end)
    names_a_field = source.startswith(("[", "<<", "{", "X"), start) and _FIELD.fullmatch(word)
    if names_a_field and _is_in_a_sentence(here, lookalike):
        return True
    if _is_code(source, start, before, after) or (" " in word.strip() and source[start] != "«"):
        return False
    if source.startswith(MERGE_TAGS, start):
        return not _NAMES_A_TAG.search(before + after)
    if source[start] == "«":
        return bool(_GREETING.search(before) or re.search(r"_|[a-z][A-Z]|(?i:\bname$)", word))
    is_prose = source[start] == "{" and re.search(r"\w,? $", before) and not _ABOUT_SYNTAX.search(before + after)
    if not is_prose or _GREETING.search(before):
        return bool(is_prose)
    return not here.parsed.is_partial and (not (scope.own or scope.used) or _is_in_a_sentence(here, lookalike))


def _is_in_a_sentence(here: Context, lookalike: Lookalike) -> bool:
    """As opposed to code, a form for the answer, or talk of placeholders."""
    before, after = _around(here, lookalike.start, lookalike.end)
    return bool(
        not _shows_a_form(here.text.value)
        and re.search(r"\w,? $", before[-3:])
        and not _ABOUT_SYNTAX.search(before + after)
        and not _is_code(here.text.value, lookalike.start, before, after)
    )


@lru_cache(maxsize=1)  # it is asked for each placeholder
def _shows_a_form(source: str) -> bool:
    return bool(_SHOWS_A_FORM.search(source))


def _around(here: Context, start: int, end: int) -> tuple[str, str]:
    """What stands shortly before and after, on the same line."""
    source = here.text.value
    return source[max(0, start - 200) : start].rpartition("\n")[2], source[end : end + 200].partition("\n")[0]


def _is_code(source: str, start: int, before: str, after: str) -> bool:
    return bool(before.count("`") % 2 or (source.count("```", 0, start) % 2 and (before + after).strip()))


def _report_declared(here: Context, lookalike: Lookalike, name: str, *, is_used: bool) -> bool:
    """Where the argument is also used properly, this may be code or a formula that only shares its name."""
    start, end, word, is_weak = lookalike
    source = here.text.value
    if source[start] in "<[" and f"{source[start]}/{word}" in source:  # markup, with its closing tag
        return False
    before, after = _around(here, start, end)
    is_formula = bool(re.search(r"\\\w+\*?$|[\^_}]$", before))
    if is_used and (is_formula or _is_code(source, start, before, after)):
        return False
    is_prose = source[start] != "[" and re.search(r"(?:^|[\s(“])$", before) and not _ABOUT_SYNTAX.search(before + after)
    is_amount = source[start] == "$" and (is_used or re.search(_MONEY, name))
    is_exact = name in spellings(word)
    sure = is_exact and not (is_weak or is_formula or is_amount) and bool(is_prose or not is_used)
    fix = here.text.fix(f"Write `{{{{ {name} }}}}`", (start, end, f"{{{{ {name} }}}}"), sure=sure)
    message = f"`{source[start:end]}` is sent as it stands, not filled in with `{name}`."
    help = "If that is meant, put `{% raw %}` before it and `{% endraw %}` after."
    offered = fix if sure else [fix, here.fix.as_text((start, end))]
    report = here.error if is_exact and not is_used else here.warning
    report("single-braces", (start, end), message, help, offered)
    return True


def _report_undeclared(here: Context, lookalike: Lookalike) -> None:
    start, end, word, _ = lookalike
    word = re.sub(r"(?i)^(?:insert|enter) (?:the )?| here$", "", word)
    name = argument_name_from(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", word)).lower()
    fixes = [here.fix.as_blank((start, end), name), here.fix.as_text((start, end))]
    if not here.scope.peek(name) and (near := likeliest(name, here.scope.own)[0]):
        fixes.insert(1, here.fix.write((start, end), f"{{{{ {near} }}}}"))
    message = f"`{here.text.value[start:end]}` is sent as it stands, and nobody is asked to fill it in."
    help = f"A blank is written `{{{{ {name} }}}}`, and listed under `arguments`."
    here.warning("single-braces", (start, end), message, help, fixes)


def check_comments(here: Context) -> None:
    """`{# of seats #}` in a sentence was meant to be read, or filled in."""
    for comment in (piece for piece in here.parsed.pieces if piece.kind == "comment"):
        if not here.found.crowded and (match := _COMMENT_IN_A_SENTENCE.match(here.text.value, comment.start)):
            words = match[1] or match[2]
            name = argument_name_from(words.removeprefix("of ")).lower()
            fixes = [
                here.fix.as_blank(match.span(), name),
                here.fix.as_text(match.span()),
                here.text.fix("Keep it as a comment", (*match.span(), f"{{# note: {words} #}}")),
            ]
            message = "`{# ... #}` is a comment, so this is left out of the sentence."
            here.warning("accidental-comment", match.span(), message, "", fixes)
