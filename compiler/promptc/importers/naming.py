"""Names that are valid for a prompt, and safe as a file's name on every system."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count

from promptc_runtime.words import without_accents

from ..format.names import is_prompt_name, name_from_title, prompt_name_from
from ..source.files import WINDOWS_DEVICE
from .definition import Definition
from .prose import first_sentence

_LONGEST = 64
_MOST_BYTES = 200


def wanted_name(definition: Definition) -> str:
    """The source's name if it is a valid one, or else one made of that, of the title or of the first words."""
    if is_prompt_name(unicodedata.normalize("NFC", definition.name)):
        return safe_name(definition.name)
    template = definition.messages[0].template if definition.messages else ""
    words = definition.name or definition.title or " ".join(first_sentence(template).split()[:6])
    return safe_name(name_from_title(words))


def safe_name(text: str) -> str:
    """`text` if it is a name already, and else its words in small letters."""
    name = unicodedata.normalize("NFC", text)
    if not is_prompt_name(name):
        name = re.sub(r"['’]", "", name.lower()).replace(".", " ")
    # Some clients take only A to Z. A name in another script is still better than none.
    plain = prompt_name_from(without_accents(name.replace("ß", "ss")))
    name = plain if plain.isascii() else prompt_name_from(name)
    short = name[:_LONGEST].encode()[:_MOST_BYTES].decode(errors="ignore")
    if short != name and "-" in short[len(short) // 2 :]:
        short = short.rpartition("-")[0]
    name = re.sub(r"(?i)\.(?=ya?ml)", "-", short).strip("._-") or "prompt"
    return f"{name}-prompt" if name.lower() == "promptc" else WINDOWS_DEVICE.sub(r"\1-prompt", name)


def partial_paths(name: str) -> Iterator[str]:
    stem = safe_name(name).lower()
    return (f"_partials/{_numbered(stem, n)}.md" for n in count(1))


def schema_paths(prompt: str) -> Iterator[str]:
    return (f"_schemas/{_numbered(prompt, n)}.json" for n in count(1))


def attachment_paths(prompt: str, path: str) -> Iterator[str]:
    """Places for an attached file. Each ends in the path by which the text knows it, less `../` and odd signs."""
    steps = re.sub(r'[{}<>:"|?*\\\x00-\x1f]', "-", unicodedata.normalize("NFC", path)).split("/")
    inside = "/".join(filter(None, (step.strip(". ") for step in steps)))
    return (f"_files/{_numbered(prompt, n)}/{inside}" for n in count(1))


def _numbered(name: str, number: int) -> str:
    return f"{name}-{number}" if number > 1 else name


class Names:
    """The names that are taken. Capitals do not tell names apart."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(_key, taken))
        self._last: dict[str, int] = {}

    def free(self, wanted: str) -> str:
        number = self._last.get(key := _key(wanted), 1)
        while _key(name := _numbered(wanted, number)) in self._taken:
            number += 1
        self._last[key] = number
        return name

    def take(self, name: str) -> None:
        self._taken.add(_key(name))


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).upper().casefold()
