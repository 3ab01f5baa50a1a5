"""Pairs the prompts of two catalogs, and finds what differs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, NamedTuple

from promptc_runtime import Catalog
from promptc_runtime.content import text_of
from promptc_runtime.model import Prompt
from promptc_runtime.tables import Table

from ..workspace.stand_ins import problem_of
from . import lines, parts
from .breaking import Break, broken_by, tags_added, tags_lost
from .parts import Part
from .sides import Side

Status = Literal["added", "removed", "changed"]
_Key = tuple[str, str]
"""An `Attachment`'s kind and path."""


@dataclass
class Section:
    before: list[Part]
    after: list[Part]

    @cached_property
    def rows(self) -> list[str]:
        if self.before == self.after:
            return []
        return lines.rows(parts.lines(self.before), parts.lines(self.after), has_headings=True)


@dataclass
class Change:
    """One prompt. `name` is its new name, unless it was removed."""

    name: str
    status: Status
    listing: Section
    messages: Section
    old_name: str | None = None
    breaks: list[Break] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    has_new_tag: bool = False


@dataclass
class Attachment:
    """A file or a table whose content is new to some prompts. It is reported once, however many they are."""

    kind: str
    """`attachment`, or `table`, whose `path` is its name."""
    path: str
    status: Status
    about: str
    rows: list[str]
    prompts: list[str] = field(default_factory=list)


@dataclass
class Report:
    server: Section
    changes: list[Change]
    attachments: list[Attachment]
    notes: list[str]
    is_whole: bool
    """False if something could not be compared, so that a breaking change may have been missed. `notes` says what."""

    @property
    def breaks(self) -> list[tuple[str, Break]]:
        return [(change.name, each) for change in self.changes for each in change.breaks]


def compare(old: Side, new: Side) -> Report:
    comparison = _Comparison(old, new)
    changes = sorted(comparison.changes(), key=lambda change: (change.name.casefold(), change.status))
    attachments = sorted(comparison.attachments.values(), key=lambda attachment: attachment.path)
    unread = old.unread + new.unread
    return Report(_server(old, new), changes, attachments, old.notes + new.notes + unread, is_whole=not unread)


def _server(old: Side, new: Side) -> Section:
    left_out = {"label"} if old.is_named or new.is_named else {"label", "name"}
    before, after = (
        [Part(key.capitalize(), str(text)) for key, text in side.catalog.info.items() if text and key not in left_out]
        for side in (old, new)
    )
    return Section(before, after)


def _names(prompt: Prompt) -> tuple[str, ...]:
    return prompt.entry["name"], *prompt.entry.get("aliases", ())


def _successors(prompt: Prompt, catalog: Catalog) -> dict[str, Prompt]:
    """Each prompt that now answers to one of this one's names, under the first such name."""
    found: dict[str, tuple[str, Prompt]] = {}
    for name in _names(prompt):
        if successor := catalog.by_name.get(name):
            found.setdefault(successor.entry["name"], (name, successor))
    return dict(found.values())


class _Comparison:
    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new = old.catalog, new.catalog
        self.attachments: dict[tuple[str, str, str], Attachment] = {}
        self._drafts = {unit.name for unit in new.units.values() if unit.draft}
        self._added = [prompt for prompt in self.new.compiled if self.old.by_name.keys().isdisjoint(_names(prompt))]
        self._added_by_body = {prompt.entry["body"]: prompt.entry["name"] for prompt in self._added}

    def changes(self) -> Iterator[Change]:
        for prompt in self._added:
            yield self._change(None, prompt, prompt.entry["name"], "added")
        for prompt in self.old.compiled:
            if prompt != self.new.by_name.get(prompt.entry["name"]):
                yield from self._what_became_of(prompt)

    def _what_became_of(self, prompt: Prompt) -> Iterator[Change]:
        usable = None if problem_of(prompt) else prompt
        changes = [self._changed(name, usable, now) for name, now in _successors(prompt, self.new).items()]
        changes = changes or [self._removed(prompt.entry["name"], usable)]
        for name in _names(prompt) if usable else ():
            if name not in self.new.by_name:
                message = f"The name `{name}` is gone, and no prompt has it as a former name."
                changes[0].breaks.append(Break("name-removed", message))
        for change in changes:
            if not usable:
                change.notes.append("It had errors before, so there is no earlier version to compare.")
            if change.notes or change.breaks or change.attachments or change.listing.rows or change.messages.rows:
                yield change

    def _changed(self, called: str, old: Prompt | None, new: Prompt) -> Change:
        change = self._change(old, new, new.entry["name"], "changed")
        if old:
            change.breaks += broken_by(old.entry["arguments"], new.entry["arguments"])
            change.breaks += tags_lost(old.entry, new.entry)
            for tag in tags_added(old.entry, new.entry):
                change.has_new_tag = True
                change.notes.append(f"It gained the tag `{tag}`. People who get the prompts with that tag now get it.")
        if old and old.entry["name"] != change.name:
            change.old_name = old.entry["name"]
            note = f"The name `{called}` gave the prompt `{change.old_name}`, and now gives this one."
            change.notes.append(f"Its former name, `{called}`, still works." if called == change.old_name else note)
        return change

    def _removed(self, name: str, old: Prompt | None) -> Change:
        change = self._change(old, None, name, "removed")
        if name in self._drafts:
            change.notes.append("It is a draft now, so nobody gets it.")
        elif twin := old and self._added_by_body.get(old.entry["body"]):
            change.notes.append(f"If it was renamed to `{twin}`, add `{name}` to the `aliases` of that prompt.")
        return change

    def _change(self, old: Prompt | None, new: Prompt | None, name: str, status: Status) -> Change:
        listing = Section(*(parts.listing(prompt) if prompt else [] for prompt in (old, new)))
        (before, old_tables), (after, new_tables) = (parts.messages(each) if each else ([], {}) for each in (old, new))
        change = Change(name, status, listing, Section(before, after))
        for attachment in self._new_content(_contents(old, old_tables), _contents(new, new_tables)):
            attachment.prompts.append(name)
            change.attachments.append(attachment.path)
        return change

    def _new_content(self, old: dict[_Key, "_Content"], new: dict[_Key, "_Content"]) -> Iterator[Attachment]:
        digests = {content.digest for content in old.values()}
        for (kind, path), content in new.items():
            before = old.get((kind, path))
            if before.digest == content.digest if before else content.digest in digests:
                continue
            key = path, before.digest if before else "", content.digest
            if key not in self.attachments:
                status: Status = "changed" if before else "added"
                self.attachments[key] = Attachment(kind, path, status, *_difference(before, content))
            yield self.attachments[key]


class _Content(NamedTuple):
    """Of an attached file or a table."""

    digest: str
    size: int
    text: Callable[[], str | None]


def _contents(prompt: Prompt | None, tables: dict[str, Table]) -> dict[_Key, _Content]:
    if not prompt:
        return {}
    contents = {}
    for name, table in tables.items():
        contents["table", name] = _Content(table.digest, 0, partial(table.with_values, table.columns + table.hidden))
    for file in prompt.entry.get("files", ()):
        contents["attachment", file["path"]] = _Content(file["digest"], file["size"], partial(text_of, prompt, file))
    return contents


def _difference(old: _Content | None, new: _Content) -> tuple[str, list[str]]:
    """A sentence, or else rows."""
    if (text := new.text()) is None:
        size = f"{old.size:,} bytes before, {new.size:,} now" if old else f"{new.size:,} bytes"
        return f"It is not text, so it cannot be shown: {size}.", []
    before, after = ((old.text() if old else None) or "").split("\n"), text.split("\n")
    if old and before == after:
        return "Its text is the same. What differs is behind it, such as a picture or a table's key.", []
    if before[-1] == after[-1] == "":  # else the final line break is part of the change
        del before[-1], after[-1]
    return "", lines.rows(before if before != [""] else [], after)
