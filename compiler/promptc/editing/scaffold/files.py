"""The files that a catalog or a prompt starts from. Nothing here replaces a file that exists."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...source.disk import create
from ...source.files import SETTINGS, Files, portable_name
from ...source.writer import dump
from .own_locale import own_locale

_STARTER_FILES = Path(__file__).with_name("starters")
_SCHEMA = ".promptc/{}.schema.json"
"""A hidden folder, which is not searched for prompts."""


def starter_file(name: str) -> str:
    return (_STARTER_FILES / name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class Starter:
    title: str
    about: str
    file: str

    def text(self, name: str) -> str:
        """A prompt file for the prompt `name`, which needs no other file."""
        words = re.sub(r"[_-]+", " ", name).strip() or name
        return dump({"title": words[:1].upper() + words[1:]}) + starter_file(self.file)


STARTERS = {
    "simple": Starter("Simple", "One request, with one blank to fill in.", "simple.yaml"),
    "form": Starter("Form", "A drop-down, a yes/no switch and wording that depends on them.", "form.yaml"),
    "conversation": Starter("Conversation", "A worked example, then the real request.", "conversation.yaml"),
}


def schema_comment(folder: Path, path: str) -> str:
    """The first line for the file at `path` that points editors at its schema. Empty if the catalog keeps none."""
    schema = _SCHEMA.format("settings" if path == SETTINGS else "prompt")
    if not (folder / schema).is_file():
        return ""
    return f"# yaml-language-server: $schema={'../' * path.count('/') or './'}{schema}\n"


def _create_all(folder: Path, texts: Mapping[str, str]) -> list[Path]:
    return [folder / path for path, text in texts.items() if create(folder / path, text.encode())]


def init_catalog(folder: Path) -> list[Path]:
    """Make a starter catalog, and return the files written. One that is begun gets only the settings and schemas."""
    from ...format.schema import generate

    folder.mkdir(parents=True, exist_ok=True)
    files = Files(folder)
    is_begun = SETTINGS in files.found or bool(files.prompts())
    schemas = {_SCHEMA.format(kind): json.dumps(generate(kind), indent=2) + "\n" for kind in ("prompt", "settings")}
    written = _create_all(folder, schemas)
    name = dump({"name": portable_name(os.path.basename(os.path.abspath(folder)))})
    texts = {SETTINGS: "# The name that AI apps show beside these prompts.\n" + name}
    if not is_begun:
        if locale := own_locale():
            texts[SETTINGS] += "\n# How people write numbers and dates here.\n" + dump({"locale": locale})
        texts[SETTINGS] += starter_file("settings.yaml")
        texts |= {"summarize.yaml": STARTERS["simple"].text("summarize"), "reply.yaml": starter_file("reply.yaml")}
        written += _create_all(folder, {"_shared/voice.md": starter_file("voice.md")})
    return written + _create_all(folder, {path: schema_comment(folder, path) + text for path, text in texts.items()})
