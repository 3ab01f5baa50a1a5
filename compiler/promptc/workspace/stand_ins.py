"""What a live folder serves in place of a prompt that is broken, or that waits to be compiled again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

from promptc_runtime import RenderError
from promptc_runtime.model import Entry, Prompt

from ..compile.unit import Unit


@dataclass(frozen=True, slots=True)
class StandIn(Prompt):
    is_current: ClassVar[bool] = False

    problem: str = ""
    """For a file that has no good version, the error to answer with."""
    notice: str = ""
    """For the last good version of a broken file, what its description ends in."""
    recompile: Callable[[], Prompt | None] | None = None
    """For a prompt that waits its turn: compiles it now, and gives it if it can be served at once."""

    def ready(self) -> Prompt:
        if self.recompile and (new := self.recompile()):
            entry = self.entry | {"body": new.entry["body"]}
            ready: Prompt = self.memo.setdefault("ready", Prompt(entry, new.blobs, new.format))
            return ready
        if self.problem:
            raise RenderError(self.problem)
        return self


def last_good(prompt: Prompt, entry: Entry, notice: str) -> StandIn:
    description = f"{entry['description']} {notice}".lstrip()
    return StandIn(entry | {"description": description}, prompt.blobs, prompt.format, notice=notice)


def waiting(served: Prompt, compile_now: Callable[[], Unit | None]) -> StandIn:
    """`served`, until a request has its file compiled out of turn.

    Only new wording is taken early. Any other change shows in the list or can clash, so it waits for the whole catalog.
    """

    def recompile() -> Prompt | None:
        unit = compile_now()
        if not unit or unit.draft or not unit.prompt:
            return None
        listed = without_notice(served).entry | {"body": ""}
        return unit.prompt if unit.prompt.entry | {"body": ""} == listed else None

    if isinstance(served, StandIn):
        return replace(served, recompile=recompile)
    return StandIn(served.entry, served.blobs, served.format, recompile=recompile)


def problem_of(prompt: Prompt) -> str:
    """Why the prompt cannot be used. Empty if it can."""
    return prompt.problem if isinstance(prompt, StandIn) else ""


def notice_of(prompt: Prompt) -> str:
    """What says that this is a last good version. Empty if it is not."""
    return prompt.notice if isinstance(prompt, StandIn) else ""


def without_notice(prompt: Prompt) -> Prompt:
    if not isinstance(prompt, StandIn) or not prompt.notice:
        return prompt
    description = prompt.entry["description"].removesuffix(prompt.notice).rstrip()
    return replace(prompt, entry=prompt.entry | {"description": description}, notice="")
