"""Changes to the text of a prompt's file, made of the general `edits`."""

import re
from contextlib import suppress
from typing import Any

from ..source import edits
from ..source.nodes import Scalar


def as_messages(text: str) -> str:
    """With `template` as the one `user` item of `messages`."""
    root = edits.tree(text)
    if not (template := root.child("template")) or root.child("messages"):
        return text
    source, key, wanted = root.source, root.key_at("template"), [{"user": template.data()}]
    indented = re.sub(r"\n(?=.)", "\n    ", source.text[key.end : template.end])
    item = f"messages:\n{' ' * source.column(key.start)}  - user{indented}"
    if root.flow:
        return edits.put(edits.rename(text, ["template"], "messages"), ["messages"], wanted)
    return edits.put(source.text[: key.start] + item + source.text[template.end :], ["messages"], wanted)


def renamed(text: str, name: str, alias: str | None) -> str:
    """For a file that is about to be called `name`."""
    if edits.tree(text).child("name"):
        text = edits.put(text, ["name"], name)
    aliases = [other for other in _items(text, "aliases") if other != name]
    if alias and alias not in (name, *aliases):
        aliases.append(alias)
    return edits.put(text, ["aliases"], aliases) if aliases else edits.remove(text, ["aliases"])


def without_names(text: str) -> str:
    """For a copy, which cannot have the original's name or aliases. One that has mistakes is copied as it is."""
    with suppress(edits.CannotEdit):
        return edits.remove(edits.remove(text, ["name"]), ["aliases"])
    return text


def with_names_of(text: str, other: str) -> str:
    """`text`, with the `name` and the `aliases` that `other` has."""
    for key in ("name", "aliases"):
        node = edits.tree(other).child(key)
        text = edits.put(text, [key], node.data()) if node else edits.remove(text, [key])
    return text


def titled(text: str, title: str) -> str:
    with suppress(edits.CannotEdit):
        if title:
            has_one = edits.tree(text).child("title")
            return edits.put(text, ["title"], title) if has_one else edits.insert(text, ["title"], title, 0)
    return text


def title_of(text: str) -> str:
    """Empty if it has none, or cannot be read."""
    with suppress(edits.CannotEdit):
        if isinstance(title := edits.tree(text).child("title"), Scalar):
            return title.value
    return ""


def _items(text: str, key: str) -> list[Any]:
    node = edits.tree(text).child(key)
    if not isinstance(items := (node and node.data()) or [], list):
        raise edits.CannotEdit(f"`{key}` must be a list. Mend that first.")
    return items
