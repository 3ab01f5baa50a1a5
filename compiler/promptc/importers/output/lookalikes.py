"""Text in a finished template that looks like a blank: it is named in the report, or marked as meant."""

import re
from collections.abc import Collection

from promptc_runtime.templating import syntax
from promptc_runtime.words import listed

from ...compile.analysis.prose import placeholders
from ...source.writer import raw
from ..blanks import GUESSED, NO_BLANK, WORDS
from ..definition import Definition
from ..prose import Code

_LOOKALIKE = re.compile(
    r"(?=[{\[<%$｛［【«_X])(?:"  # the look ahead only saves time
    r"(?<!\$)\{\{[^{}\n]{1,80}\}\}|\$\{[^\W\d][^{}\n]{0,60}\}|[｛［【][^｛｝［］【】\n]{1,60}[｝］】]|«\w+_\w+»"
    rf"|(?<![A-Za-z0-9_\\!^{{\]])(?:\{{ ?{WORDS}(?:[.:,][^{{}}\n\"]{{1,80}})?\}}"
    rf"|\[\[?{WORDS}(?:[:,(.?|][^\[\]\n]{{0,80}})?\]\]?(?![(\[]))"
    rf"|<<{WORDS}>>|(?<!\w)<(?:[^\W\d][\w-]{{3,40}}|[A-Z]{{3}}|[^\W\d_]{{1,30}}(?: [^\W\d_]{{1,30}}){{1,5}})>"
    r"|%[A-Z_]{2,40}%|%\(\w{1,40}\)s|(?<![\w\\$])\$(?!ARGUMENTS)[A-Za-z][A-Za-z_]{2,40}\b"
    r"|(?<!\w)(?:_{3,60}|X{3,9})(?=[ .,]))"
)
_LETTER = r"[^\W\d]"
_HOW_ONE_STARTS = re.compile(
    rf"\{{\{{(?! \w+ \}}\}})|\{{(?<!\{{\{{)[!\s]?{_LETTER}|\{{%"  # any brace but those of a plain `{{ name }}`
    rf"|\[ ?{_LETTER}|<{_LETTER}|%\(?{_LETTER}|\${_LETTER}|\*\||｛|［|【|«|___|XXX"
)
"""Most templates have none of these, and are spared the slow searches."""


def note(definition: Definition) -> None:
    """Name what is still text, outside code samples, though it may have been meant as a blank."""
    found = dict.fromkeys(blank for message in definition.messages for blank in _in(message.template))
    # What was taken as a blank in one place may be left as text in another.
    told = " ".join(note for note in definition.notes if not note.startswith(GUESSED))
    if blanks := [blank for blank in found if f"`{blank}`" not in told]:
        definition.note(f"Left as text, though it may be a blank to fill in: {listed(blanks, 'and', most=10)}.")


def _in(template: str) -> list[str]:
    if not _HOW_ONE_STARTS.search(template):
        return []
    text = sent_as_typed(template)
    tags = set(re.findall(r"[<\[]/([^<>\[\]\n]{1,61})[>\]]", text))
    found = (match[0] for match in Code(text).outside(_LOOKALIKE))
    return [blank for blank in found if blank[0] not in "[<" or not (blank[1:-1] in tags or NO_BLANK.fullmatch(blank))]


def sent_as_typed(template: str) -> str:
    """A template's text, with `?` where a value goes."""
    try:
        pieces = syntax.scan(template)
    except syntax.ScanError:
        return template
    kept = (piece for piece in pieces if piece.kind in ("text", "raw", "print"))
    return "".join("?" if piece.kind == "print" else template[piece.start : piece.end] for piece in kept)


def marked_as_meant(definition: Definition, template: str, shared: Collection[str]) -> str:
    """`check` takes text such as `{topic}` for a slip if there is an argument of that name, unless it is `raw`."""
    names = {*shared, *(argument.name for argument in definition.arguments.values())}
    if not (names and _HOW_ONE_STARTS.search(template)):
        return template
    try:
        lookalikes = placeholders.find(template, syntax.scan(template))
    except syntax.ScanError:
        return template
    parts, position = [], 0
    for start, end, word, is_weak in lookalikes:
        if not is_weak and names.intersection(placeholders.spellings(word)):
            if template.endswith("{", position, start):  # it would run into the tag
                start -= 1
            parts += [template[position:start], raw(template[start:end])]
            position = end
    return "".join([*parts, template[position:]])
