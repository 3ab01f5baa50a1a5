"""Versions of one prompt, as Langfuse exports them in JSON or as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

from promptc_runtime.words import quoted

from .data import text, words
from .definition import Definition

Version = Mapping[str, Any]


def live(versions: Sequence[Version]) -> Version:
    return max(versions, key=lambda keys: (_is_in_production(keys), text(keys.get("version")).zfill(9)))


def name_by_version(definition: Definition, own: Version, versions: Sequence[Version]) -> None:
    """The live version keeps the name, and the others are drafts."""
    version, named = text(own.get("version")), text(live(versions).get("version"))
    if version != named:
        definition.hold_back(f"It is version {version} of {quoted(definition.name)}. Version {named} has that name.")
        definition.name += f"-v{version}"
    elif len(versions) > 1 and not _is_in_production(own):
        definition.note("No version is labelled `production`, so this one, the latest, has the name.")


def _is_in_production(keys: Version) -> bool:
    return "production" in words(keys.get("labels"))
