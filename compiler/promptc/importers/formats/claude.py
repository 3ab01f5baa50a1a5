"""Claude Code's commands and skills."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from promptc_runtime.words import listed, quoted

from ...compile.placeholders import Code
from ...source.writer import literal
from ..attachments import attach, attach_for_skill, attach_linked
from ..commands import appended_input, hint_in, opened, whole_input, word_of_input
from ..data import described, mapping, text
from ..declarations import by_name, declare_all
from ..definition import Definition, PlainText, fill
from ..sources import File
from .exported_skill import read_back

_PLACEHOLDER = re.compile(
    r"(?<!\\)\\\$(?P<escaped>\d|[^\W\d]\w*)"
    r"|\$ARGUMENTS\[(?P<index>\d{1,2})\]|\$(?P<whole>ARGUMENTS(?![A-Za-z0-9])|\{ARGUMENTS\})"
    r"|(?<!\$)\$(?P<digit>\d)(?!\w|[.,]\d)|\$(?P<name>[^\W\d][\w-]*)|\$\{(?P<braced>\w+)\}"
)
_CARRIED = ("arguments", "argument-hint")
_HINT = re.compile(r"\[([^\[\]]+)\]|<([^<>]+)>|[^\s\[\]<>,]+")
_SHELL = re.compile(r"(?<![^\s(\"'*:=])!`([^`\n]+)`|^ *```! *\n(.*)", re.MULTILINE)
_FILE = re.compile(
    r"(?<!\S)@((?:[\w.~/-]{0,200}\.[A-Za-z]\w{0,7}|[.~]?[\w./-]{0,200}/|[\w./-]{0,200}\$\w+)(?![\w/(@-]))"
)
_OWN_VARIABLE = re.compile(r"\$\{(CLAUDE_\w+)\}/?([\w./-]*)")
_PRICE_OR_WORD = (
    "{} may be a price or a word of the input, and is left as text. "
    "If it is the first word, write `{{{{ arguments.split()[0] }}}}` in its place."
)
_HAS_ITS_OWN_NUMBERS = re.compile(r"\b(?:awk|sed|perl|replace|SELECT|WHERE|VALUES)\b|\{ *print")


def read(file: File) -> Iterator[Definition]:
    definition, keys, body = opened(file.text(), file.name)
    is_skill, metadata = file.inside.name.lower() == "skill.md", mapping(keys.get("metadata"))
    definition.title = described(keys, file.name).title or text(metadata.get("title")) or definition.title
    definition.is_command = True
    has_more_metadata = metadata.keys() - {"title", "prompt-file"}
    definition.leave_out(keys, _CARRIED if has_more_metadata else (*_CARRIED, "metadata"))
    if apart := file.beside(text(metadata.get("prompt-file"))):  # `export` puts text that an app would change there
        body = apart.text().removesuffix("\n")
        if not read_back(definition, file, body):
            definition.add("user", literal(body), body)
            attach_linked(definition, file, body)
    elif "$ARGUMENTS" in body or not read_back(definition, file, body):
        _add_command(definition, file, keys, body, is_skill=is_skill)
    yield definition


def _add_command(definition: Definition, file: File, keys: dict[str, Any], body: str, *, is_skill: bool) -> None:
    declared = keys.get("arguments")
    declared = by_name(re.findall(r"[^\s,]+", declared) if isinstance(declared, str) else declared)
    declared = {name.lstrip("$"): details for name, details in declared.items()}
    declare_all(definition, declared)
    hint = hint_in(keys)
    command = _Command(definition, body, list(declared), hint, is_skill=is_skill)
    template = fill(body, _PLACEHOLDER, command.replace)
    if template.strip() and (hint or declared or not is_skill):  # the model starts most skills, with no input
        template += appended_input(definition, hint, "ARGUMENTS: ")
    definition.add("user", template, body)
    (attach_for_skill if is_skill else attach_linked)(definition, file, body)
    _name_what_is_missing(definition, file, body, command.code, is_skill=is_skill)


def _hinted(hint: str) -> list[str]:
    """What the hint says of each position. With alternatives, as in `add [x] | list`, that is the whole hint."""
    words = [(match[1] or match[2] or match[0]).strip() for match in _HINT.finditer(hint)]
    if "|" not in words:
        return words
    longest = max(len(list(group)) for _, group in groupby(words, "|".__eq__))
    return [hint] * longest


class _Command:
    """Decides which `$1` is an argument, and which one."""

    def __init__(self, definition: Definition, body: str, declared: list[str], hint: str, *, is_skill: bool) -> None:
        self.definition, self.declared, self.hint, self.code = definition, declared, hint, Code(body)
        self.names = declared or _hinted(hint)
        matches = list(_PLACEHOLDER.finditer(body))
        self.has_whole = any(match["whole"] for match in matches)
        numbered = [] if is_skill and not (self.names or self.has_whole) else self._numbered(matches)
        digits = {int(match["digit"]) for match in numbered}
        indexes = {match.start(): int(match["index"]) for match in matches if match["index"]}
        is_from_zero = not digits or 0 in digits or indexes or max(digits) < len(declared)
        first = 0 if is_from_zero else 1
        self.positions = indexes | {match.start(): int(match["digit"]) - first for match in numbered}
        """The argument's position, by the offset of each placeholder that stands for one."""
        self.is_by_word = self.has_whole and not self.names
        if not self.is_by_word:
            for position in sorted(set(self.positions.values())):  # so that the arguments are made in that order
                self._key(position)
        if not is_from_zero:
            definition.note("`$1` is taken as the first argument, though Claude Code counts from `$0`.")
        if numbered and not self.names:
            definition.note(f"Taken as input, as Claude Code does: {listed(sorted({m[0] for m in numbered}), 'and')}.")
        if left := sorted({m[0] for m in matches if m["digit"] and m.start() not in self.positions}):
            definition.note(f"Left as text, as a price or a part of a program: {listed(left, 'and')}.")

    def _numbered(self, matches: list[re.Match[str]]) -> list[re.Match[str]]:
        """Those of `$0` to `$9` that stand for arguments. Prices and the parameters of shell samples look the same."""
        candidates = [match for match in matches if match["digit"] and not self._is_in_a_program(match)]
        in_prose = {match["digit"] for match in candidates if not self.code.kind(match.start())}
        found = [match for match in candidates if self.code.kind(match.start()) != "block"]
        if not self.names:
            found = [match for match in found if match["digit"] in in_prose]
        elif not found and not self.has_whole and not any(match["name"] in self.declared for match in matches):
            found = candidates  # or the input would go nowhere
        digits = {int(match["digit"]) for match in found}
        unbroken = next(n for n in range(11) if n + 1 not in digits)  # a `$5` with no `$4` is no fifth argument
        found = [match for match in found if int(match["digit"]) <= max(len(self.names), unbroken)]
        if found and self.has_whole and not self.declared and len(self.names) < 2:  # the input has another place
            self.definition.hold_back(_PRICE_OR_WORD.format(quoted(found[0][0])))
            return []
        return found

    def _is_in_a_program(self, match: re.Match[str]) -> bool:
        before = match.string[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
        return bool(self.code.kind(match.start()) and _HAS_ITS_OWN_NUMBERS.search(before))

    def _key(self, position: int) -> str:
        if position < len(self.declared):
            return self.declared[position]
        hint = self.names[position] if position < len(self.names) else ""
        is_name = re.fullmatch(r"\w[\w -]{0,30}", hint) and self.names.count(hint) == 1
        key = hint if is_name else f"argument_{position + 1}"
        argument = self.definition.argument(key)
        argument.description = "" if is_name else hint
        argument.required = f"<{hint}>" in self.hint or not hint or (position == 0 and "optional" not in hint.lower())
        return key

    def replace(self, match: re.Match[str]) -> str | None:
        if (position := self.positions.get(match.start())) is not None:
            if self.is_by_word:
                return word_of_input(self.definition, self.hint, position)
            return self.definition.placeholder(self._key(position))
        if match["whole"]:
            return self._whole()
        if word := match["escaped"]:
            return self._unescaped(match) if word.isdigit() or word in ("ARGUMENTS", *self.declared) else None
        word = match["name"] or match["braced"] or ""
        name = word if word in self.declared else word.partition("-")[0]
        return self.definition.placeholder(name) + word[len(name) :] if name in self.declared else None

    def _unescaped(self, match: re.Match[str]) -> PlainText:
        if self.code.around(match.start()):
            self.definition.note(f"{quoted(match[0])} in a code sample loses its backslash, as it does in Claude Code.")
        return PlainText(match[0][1:])

    def _whole(self) -> str:
        if self.is_by_word or not (self.declared or self.positions):
            return whole_input(self.definition, self.hint)
        count = max(len(self.names), max(self.positions.values(), default=0) + 1)
        names = [self.definition.use(self._key(position)) for position in range(count)]
        whole_input(self.definition, "Anything more.", "rest_of_input")
        self.definition.has_logic = True
        return f'{{{{ [{", ".join(names)}, rest_of_input] | select | join(" ") }}}}'


def _name_what_is_missing(definition: Definition, file: File, body: str, code: Code, *, is_skill: bool) -> None:
    for match in _SHELL.finditer(body):
        sample = code.around(match.start())
        if not sample or sample[1]:  # not the `!` at the end of an inline sample
            definition.needs_shell(match[1] or match[2])
    for match in {match[0]: match for match in code.outside(_FILE)}.values():
        if "$" in match[1]:
            definition.hold_back(f"{quoted(match[0])} attaches no file here. If it should, ask for the file's text.")
        elif attach(definition, file, match[1]):
            continue
        elif is_skill:
            definition.note(f"{quoted(match[0])} is not among the imported files, and is not attached.")
        else:
            definition.needs_file(match[1])
    attached = {attachment.path for attachment in definition.attachments.values()}
    for name, path in _OWN_VARIABLE.findall(body):
        if path.rstrip(".") not in attached:
            definition.hold_back(f"Only Claude Code can fill in {quoted(name)}.")
