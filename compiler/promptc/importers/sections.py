"""A Markdown file that holds many prompts under headings, as against one prompt that has headings."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from ..compile import placeholders
from ..compile.placeholders import Code
from .prose import SPEAKS_TO_THE_MODEL, is_prose, split_at, without_blank_ends

_HEADING = re.compile(r"(?m)^(#{1,6}) +(.{1,200})$")
_UNDERLINED = re.compile(r"(?m)(?:\A|(?<=\n\n))(\w.{0,200})\n(?:(={3,})|-{3,})$")
_QUOTATION = re.compile(r"(?m)(?:^ {0,3}>.*\n?(?:^(?![>#]|[-*+] |\d+[.)] |---|```|~~~)\S.*\n?)*+)++")
"""As in Markdown, a line of text directly below one belongs to it."""
_PLAIN_FENCE = re.compile(r"(?i)[ \t]*[`~]+ *(?:text|txt|plain(?:text)?|markdown|md|prompt)? *\n")
_MANY = re.compile(r"(?i)\bprompts\b(?!\.\w)|prompt.(?:library|collection|list|pack)|提示词|プロンプト集")
_PART_OF_A_PROMPT = re.compile(
    r"(?i)\W*(?:(?:your|the|system|user|expected|sample|example|output|response|answer|input|key|important) )*"
    r"(?:role|identity\b.*|persona|context|background|goals?|objectives?|purpose|tasks?|instructions?|steps?\b.*|rules"
    r"|guidelines|constraints|requirements|inputs?|outputs?|format|structure|examples?\b.*|notes?|tone|style|prompt"
    r"|template|variables|description|response|tips|overview|summary|sections|before|after|good|bad)\W*"
)
_PART_OR_PROMPT = re.compile(r"(?i)\W*(?:tone|style|summary|overview|description|response|notes|tips|structure)\W*")
"""As likely the name of a prompt, in a file of many."""
_ABOUT_THE_FILE = re.compile(
    r"(?i)\W*(?:(?:table of )?contents|about|introduction|install\w*|setup|usage|how to (?:use|contribute)\b.*"
    r"|getting started|quick ?start|contribut\w*|licen[cs]e|credits|acknowledg\w*|sponsors?|star history|changelog"
    r"|references|disclaimer|prompts)\W*"
)
_ABOUT_A_PROJECT = re.compile(r"(?i)\W*(?:faq|features|resources|support|contact|development|testing|configuration)\W*")
_SHOWS_AN_ANSWER = re.compile(r"(?i)\b(?:examples?|output|response|answer|result)\b[^\n]{0,20}\s*$")
_PROMPT_LABEL = re.compile(r"(?im)^[^\w\n]*(?:(?:the|system|full) )?prompt(?: text| template)?[^\w\n]*$")
_NOT_BLANK = re.compile(r"\S")
_BULLET = re.compile(r"^(?:[-*+]|\d+[.)]) +")
_LINK = re.compile(r"\[[^\[\]]+\]\([^()]+\)")
_NAME_OF_AN_INDEX = re.compile(r"(?i)categor(?:y|ies)|\b(?:tags|index|contents|topics)\b")
_LONGEST_INTRODUCTION = 500


class Section(NamedTuple):
    title: str
    line: int
    text: str
    """All that is under the heading."""
    quoted: list[str]
    """The code blocks or quotations that are its prompts."""
    prose: str
    """What stands round those."""
    is_about_the_file: bool


class Outline(NamedTuple):
    sections: list[Section]
    says_many: bool
    """Whether its name or title speaks of prompts."""
    has_parts: bool
    """Whether it has headings such as Role, which one prompt would have."""
    is_readme: bool

    @property
    def prompts(self) -> list[Section]:
        return [section for section in self.sections if not section.is_about_the_file]

    @property
    def is_quoting(self) -> bool:
        """Whether the prompts are set off from the prose round them."""
        quoting = sum(1 for section in self.prompts if section.quoted)
        return quoting > 1 and quoting * 2 >= len(self.prompts)

    @property
    def is_collection(self) -> bool:
        """A text that speaks before its first heading is likelier one prompt with samples."""
        if len(self.prompts) < 2 or (not self.sections[0].title and SPEAKS_TO_THE_MODEL.match(self.sections[0].text)):
            return False
        if self.is_readme and all(section.quoted and is_prose(section.quoted[0]) for section in self.prompts):
            return True
        is_bare = all(section.title and section.quoted and len(section.prose) < 200 for section in self.sections)
        is_plain = self.is_list and all(placeholders.find(section.text) for section in self.sections)
        return self.says_many or is_bare or is_plain or (self.has_forms and bool(self.sections[0].title))

    @property
    def has_forms(self) -> bool:
        """Whether three or more sections, and no other, each start with a sentence that has a blank in it."""
        starts = [section.text.partition("\n")[0] for section in self.prompts]
        is_each = all(start[0].isalpha() and is_prose(start) and placeholders.find(start) for start in starts)
        return len(starts) > 2 and is_each and not self.has_parts

    @property
    def is_list(self) -> bool:
        """Whether it is nothing but headings with a paragraph each."""
        is_flat = all(section.title and "\n\n" not in section.text for section in self.sections)
        return len(self.prompts) > 1 and is_flat and not self.has_parts


def outline(text: str, file_name: str) -> Outline:
    text = _with_hash_headings(text)
    headings, is_readme = Code(text).outside(_HEADING), file_name.lower().startswith("read")
    titles = [file_name.replace("_", " "), *(heading[2] for heading in headings[:1])]
    says_many = any(map(_MANY.search, titles)) or any(heading[2] == "Prompts" for heading in headings)
    cuts = _cuts(headings, may_be_either=says_many and not is_readme)
    cuts = _without_wording(cuts, text)
    has_title = bool(headings) and all(len(other[1]) > len(headings[0][1]) for other in headings[1:])
    sections = []
    for cut, line, body in _between(cuts, text):
        title = "" if not cut or (has_title and cut is headings[0]) else _title(cut[2])
        is_about = not title or _ABOUT_THE_FILE.fullmatch(title) or (is_readme and _ABOUT_A_PROJECT.fullmatch(title))
        sections.append(Section(title, line, body, *_quoted(body), bool(is_about)))
    has_parts = len(cuts) < len(headings) or any(heading[2].rstrip().endswith(":") for heading in headings)
    return Outline(sections, says_many, has_parts, is_readme)


def is_index(text: str, title: str) -> bool:
    """Whether a page only lists links, or lists categories under a title that says so."""
    lines = [line.strip() for line in text.split("\n") if line.strip() and not line.startswith("#")]
    items = [_BULLET.sub("", line) for line in lines]
    if len(items) < 2 or not all(_BULLET.match(line) or len(line.split()) <= 3 for line in lines):
        return False
    if all(map(_LINK.match, items)):
        return True
    return bool(_NAME_OF_AN_INDEX.search(title)) and not any(map(is_prose, items))


def is_about_a_prompt(text: str) -> bool:
    """Whether a page seems to present a prompt, under a label or in a block, with words of its own round it."""
    code = Code(text)
    labels = code.outside(_PROMPT_LABEL)
    starts = [label.start() for label in labels]
    starts += [block.start() for block in code.blocks if SPEAKS_TO_THE_MODEL.match(_inside(block[0]))]
    if not starts:
        return False
    introduction = [line for line in text[: min(starts)].split("\n") if line.strip()]
    return bool(introduction) and not any(map(SPEAKS_TO_THE_MODEL.match, introduction))


def _with_hash_headings(text: str) -> str:
    """Underlined headings count only in a file that starts with one. Elsewhere, a line of dashes is likelier a rule."""
    if not re.match(r"\s*\w.*\n={3,}\n", text):
        return text
    code = Code(text)
    return _UNDERLINED.sub(lambda m: m[0] if code.kind(m.start()) else f"{'#' if m[2] else '##'} {m[1]}\n", text)


def _between(cuts: list[re.Match[str]], text: str) -> Iterator[tuple[re.Match[str] | None, int, str]]:
    """Each text that is not empty, after its heading and its line's number. A rule at its end is left out."""
    line = 1
    for cut, part in split_at(cuts, text):
        if (body := without_blank_ends(re.sub(r"\n(?:---+|\*\*\*+)$", "", part.rstrip()))).strip():
            yield cut, line, body
        line += part.count("\n")


def _cuts(headings: list[re.Match[str]], *, may_be_either: bool) -> list[re.Match[str]]:
    """The headings that can start a prompt. One such as Tone does if it is there once, at the level of the others."""
    parts = [heading for heading in headings if _PART_OF_A_PROMPT.fullmatch(heading[2])]
    if may_be_either:
        times = Counter(heading[2] for heading in parts)
        sure = {part for part in parts if times[part[2]] > 1 or not _PART_OR_PROMPT.fullmatch(part[2])}
        levels = {heading[1] for heading in {*headings} - {*parts}} - {part[1] for part in sure}
        parts = [part for part in parts if part[1] not in levels]
    return sorted({*headings} - {*parts}, key=re.Match.start)


def _without_wording(cuts: list[re.Match[str]], text: str) -> list[re.Match[str]]:
    """Leave out the headings that have nothing under them and go on from a prompt, such as those of a report."""
    kept = cuts[:1]
    for cut, following in zip_longest(cuts[1:], cuts[2:]):
        below = text[cut.end() : following.start() if following else None]
        is_empty = not below.strip() and not (following and len(following[1]) > len(cut[1]))
        goes_on = len(cut[1]) > len(kept[-1][1]) or not text.endswith("\n\n", 0, cut.start())
        if not (is_empty and goes_on and _NOT_BLANK.search(text, kept[-1].end(), cut.start())):
            kept.append(cut)
    return kept


def _title(heading: str) -> str:
    return re.sub(r"\[([^\]]*)\]\([^)]*\)|^\d+[.)] +", r"\1", heading).strip(" #*_`")


def _quoted(body: str) -> tuple[list[str], str]:
    code = Code(body)
    blocks = [block for block in code.blocks if _PLAIN_FENCE.match(block[0])] or code.outside(_QUOTATION)
    found, prose, position = [], "", 0
    for block in blocks:
        if not _SHOWS_AN_ANSWER.search(body, max(position, block.start() - 60), block.start()):
            found.append(_inside(block[0]))
            prose, position = prose + body[position : block.start()], block.end()
    prose += body[position:]
    is_sample = len(prose) > max(_LONGEST_INTRODUCTION, 3 * sum(map(len, found)))
    if is_sample:
        return [], body
    if any(map(_is_only_a_blank, found)):  # the block marks where the input goes, and the prose says what to do
        return [body], ""
    return found, prose.strip()


def _is_only_a_blank(text: str) -> bool:
    return any(text[blank.start : blank.end] == text.strip() for blank in placeholders.find(text[:200]))


def _inside(block: str) -> str:
    if block.lstrip().startswith(">"):
        return re.sub(r"(?m)^ {0,3}> ?", "", block).rstrip("\n")
    opening, *lines = block.split("\n")
    inside = "\n".join(lines[:-1] if re.fullmatch(r"\s*[`~]{3,}\s*", lines[-1]) else lines)
    return textwrap.dedent(inside) if opening[0] in " \t" else inside
