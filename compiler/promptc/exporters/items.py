"""What every exporter gives, and the names and spellings that they share."""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from promptc_runtime.bundle import add_member
from promptc_runtime.model import Prompt, SharedChoices, digest, encode
from promptc_runtime.words import without_accents

from ..source.files import WINDOWS_DEVICE
from ..source.writer import UNWRITABLE

_LONGEST_NAME = 64


class Item(NamedTuple):
    """Files that are written, replaced or removed together."""

    place: str
    """Their folder, or the one file."""
    files: Mapping[str, bytes]
    """By their paths from the output folder. Empty if it could not be exported."""
    prompt: str = ""
    notes: Sequence[str] = ()
    """What needs its author's attention, or why it could not be exported."""

    def planned(self) -> "Plan":
        return Plan(self.place, lambda: self)

    def under(self, folder: str) -> "Item":
        files = {f"{folder}/{path}": content for path, content in self.files.items()}
        return self._replace(place=f"{folder}/{self.place}", files=files)

    def zipped(self) -> "Item":
        place = f"{self.place}.zip"
        return self._replace(place=place, files={place: as_zip(self.files)} if self.files else {})


class Plan(NamedTuple):
    """An item that is made only if it is needed."""

    place: str
    make: Callable[[], Item]
    source: str = ""
    """A digest of all that it is made from, if there is one."""


def source_of(prompt: Prompt, *options: object) -> str:
    """An entry names all that its prompt uses by digest."""
    arguments = [
        {**argument, "choices": choices.digest}
        if isinstance(choices := argument.get("choices"), SharedChoices)
        else argument
        for argument in prompt.entry["arguments"]
    ]
    return digest(encode([{**prompt.entry, "arguments": arguments}, options]))


def as_zip(files: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path in sorted(files):
            add_member(archive, path, [files[path]])
    return stream.getvalue()


def slug(name: str, *, is_shared: bool = False) -> str:
    """A name that is valid for a skill or a plugin, and for a folder on every system.

    Where the letters that remain would not tell it from others, it ends in a few digits made from the whole name.
    """
    letters = without_accents(name.casefold())
    words = "-".join(re.findall("[a-z0-9]+", letters)) or "prompt"
    if is_shared or not letters.isascii() or len(words) > _LONGEST_NAME or WINDOWS_DEVICE.match(words):
        return f"{words[: _LONGEST_NAME - 7].rstrip('-')}-{digest(name.encode())[:6]}"
    return words


def with_slugs(prompts: Iterable[Prompt]) -> list[tuple[Prompt, str]]:
    """Of two names with one slug, such as `a-b` and `a_b`, only one that is spelt just so keeps it."""
    named = {prompt.entry["name"]: prompt for prompt in prompts}
    slugs = {name: slug(name) for name in sorted(named)}
    uses = Counter(slugs.values())
    return [
        (named[name], slug(name, is_shared=True) if uses[own] > 1 and own != name else own)
        for name, own in slugs.items()
    ]


def yaml_text(text: str) -> str:
    """Always quoted, since other tools take `no` or `1e3` for no text, and without `---`, at which some cut a file."""
    spelt = UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", encode(text).decode())
    return re.sub("(?<=--)-", r"\\u002d", spelt) if "---" in spelt else spelt


def json_file(data: object) -> bytes:
    return (json.dumps(data, ensure_ascii=False, indent=2) + "\n").encode()
