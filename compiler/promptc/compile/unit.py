"""The result of compiling one file."""

from collections.abc import Sequence
from dataclasses import dataclass

from promptc_runtime import model

from ..diagnostics import Diagnostic
from ..source.reader import Mention


@dataclass(slots=True, eq=False)
class Unit:
    """One prompt file. It stays valid for as long as everything in `reads` and `uses` keeps its fingerprint."""

    path: str
    name: str
    reads: dict[str, str | None]
    """Files, by path. One that was looked for and is absent has None."""
    uses: dict[str, str | None]
    """What it takes from the settings."""
    diagnostics: Sequence[Diagnostic] = ()
    prompt: model.Prompt | None = None
    """None if there is an error. `name`, `aliases`, `draft` and `tags` are then the best that could be made out."""
    aliases: Sequence[str] = ()
    draft: bool = False
    tags: Sequence[str] = ()
    examples: Sequence[tuple[str, dict[str, str]]] = ()
    """Each example's name and values. Units from the cache have none."""
    warned: bool = False
    """Whether it has warnings. Units from the cache know that, but not which."""
    untested: model.Prompt | None = None
    """The prompt even if it fails an example or a house rule, for a preview."""
    mentions: Sequence[Mention] = ()
    """Where it names other files. Only a preview has them, since they keep the files' text alive."""
    title: str = ""
    is_prompt: bool = True
    """False for a file that has an error and may be something else. It is never listed, and never fixed."""
    is_read: bool = True
    """False if the file could not be opened, so that nothing is known of it."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases


@dataclass(slots=True)
class SettingsUnit:
    """What is remembered of `promptc.yaml`: enough to tell which prompts are still valid without reading it again."""

    info: model.Info
    reads: dict[str, str | None]
    provides: dict[str, str]
    diagnostics: Sequence[Diagnostic] = ()
    mentions: Sequence[Mention] = ()
