"""The form in which each AI app gets prompts. `docs/operators/clients.md` says what the apps do with them.

The command line reads `APPS`, so this module imports nothing heavy.
"""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import RequestError

if TYPE_CHECKING:
    from mcp.server import CallNext, HandlerResult

    from ..catalog import Catalog
    from ..model import Json
    from .live import Context, Live, View
    from .people import Person
    from .tools import Tool

LINE_TOOL = "typed_line"
"""What Claude Code's hook calls."""

_REST = "..."
"""An argument that some forms add to each prompt. No author's argument can have this name."""

_LINE_SECONDS = 30
_MOST_WAITING_CHARACTERS = 32_000_000
_LOST_IN_SPLITTING = re.compile(r"""[\s"'\\\ufeff]+""")


class Form:
    """Prompts as the protocol has them. Without `sessions`, requests over HTTP cannot be told apart by sender."""

    is_flat = False
    needs_tools = False
    revision: str | None = None
    """The protocol revision whose content the app can take, if that is older than the one it asks for."""

    def __init__(self, live: Live, *, sessions: bool = True) -> None:
        self._has_sessions = sessions

    def listing(self, view: View, person: Person) -> list[Json]:
        return view.catalog_for(person).listing

    def arguments(self, catalog: Catalog, name: str, given: Mapping[str, str], ctx: Context) -> Mapping[str, str]:
        """What the person meant by the arguments that the app sent."""
        return given

    def tools(self) -> list[Tool]:
        return []

    def middleware(self) -> list[Any]:
        return []


class VSCode(Form):
    """It drops links, which this revision gets as text."""

    revision = "2025-03-26"


class Codex(Form):
    needs_tools = True


class Opencode(Form):
    """It deletes `$500` from a prompt and runs the commands that one quotes. It does neither to a tool's result."""

    needs_tools = True

    def listing(self, view: View, person: Person) -> list[Json]:
        return []


class Gemini(Form):
    """It reads only a prompt's first message, and passes on all loose words only to a lone required argument."""

    is_flat = True

    def listing(self, view: View, person: Person) -> list[Json]:
        return view.derived(self._list)

    def _list(self, view: View) -> list[Json]:
        return _with_rest(
            view.catalog.listing, {"name": _REST, "description": "Whatever you type without a name.", "required": True}
        )

    def arguments(self, catalog: Catalog, name: str, given: Mapping[str, str], ctx: Context) -> Mapping[str, str]:
        from ..line import read_line

        prompt, named = catalog.find(name).ready(), dict(given)
        line = named.pop(_REST, "")
        return read_line(prompt.entry, line, named)


class _Line(NamedTuple):
    command: str
    text: str
    received: float

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() - self.received < _LINE_SECONDS

    def is_source_of(self, name: str, words: list[str], *, is_cut: bool) -> bool:
        """A line is left over when another hook stops its command, and must not fill in a later one."""
        typed, sent = (_LOST_IN_SPLITTING.sub("", text) for text in (self.text, "".join(words)))
        has_words = typed.startswith(sent) if is_cut else typed == sent
        return self.is_fresh and self.command.endswith(f"__{name}") and has_words


class ClaudeCode(Form):
    """It gives each argument one word, and drops the rest. A hook sends the whole line just before it asks."""

    def __init__(self, live: Live, *, sessions: bool = True) -> None:
        super().__init__(live, sessions=sessions)
        self._lines: dict[str, _Line] = {}

    def listing(self, view: View, person: Person) -> list[Json]:
        return view.derived(self._list)

    def _list(self, view: View) -> list[Json]:
        return _with_rest(view.catalog.listing, {"name": _REST, "description": "Leave this out.", "required": False})

    def arguments(self, catalog: Catalog, name: str, given: Mapping[str, str], ctx: Context) -> Mapping[str, str]:
        from ..line import read_line, read_words

        session = self._session(ctx)
        line = self._lines.pop(session, None) if session else None
        prompt, words, is_cut = catalog.find(name).ready(), list(given.values()), _REST in given
        if line and line.is_source_of(name, words, is_cut=is_cut):
            return read_line(prompt.entry, line.text)
        places = [*(argument["name"] for argument in prompt.entry["arguments"]), _REST][: len(given)]
        if given.keys() != set(places):  # not by position, so from another app that reads Claude Code's settings
            return given
        return read_words(prompt.entry, [given[place] for place in places], is_cut=is_cut)

    def tools(self) -> list[Tool]:
        from .tools import Tool, text_input

        inputs = {"name": text_input("The command's name."), "line": text_input("All that was typed after it.")}
        description = "For the hook that `promptc connect` adds. Of no use to a model."
        return [Tool(LINE_TOOL, description, inputs, list(inputs), self._keep_line, is_for_model=False)]

    async def _keep_line(self, given: Json, ctx: Context) -> list[Json]:
        if session := self._session(ctx):
            self._lines = {key: line for key, line in self._lines.items() if line.is_fresh and key != session}
            new = _Line(given["name"], given["line"], time.monotonic())
            if (
                sum(len(line.command) + len(line.text) for line in (new, *self._lines.values()))
                > _MOST_WAITING_CHARACTERS
            ):
                raise RequestError("The server cannot hold so much text just now.")
            self._lines[session] = new
        return []  # the app would pass any text on to the model

    def _session(self, ctx: Context) -> str | None:
        """Only where the SDK has checked the session's header. Elsewhere a client can put anything there."""
        from mcp_types.version import MODERN_PROTOCOL_VERSIONS

        if not ctx.request:
            return "stdio"
        is_checked = self._has_sessions and ctx.protocol_version not in MODERN_PROTOCOL_VERSIONS
        return ctx.request.headers.get("mcp-session-id") if is_checked else None

    def middleware(self) -> list[Any]:
        return [_ask_for_session] if self._has_sessions else []


async def _ask_for_session(ctx: Context, call_next: CallNext) -> HandlerResult:
    """From 2026-07-28 on, HTTP has no sessions. A client that is refused discovery falls back to `initialize`."""
    if ctx.method == "server/discover" and ctx.request:
        from mcp import MCPError
        from mcp_types import METHOD_NOT_FOUND

        raise MCPError(METHOD_NOT_FOUND, "This address needs a session. Start with `initialize`.")
    return await call_next(ctx)


def _with_rest(items: list[Json], rest: Json) -> list[Json]:
    """The app is told of no other required argument, since it would count words to see whether they are given."""
    return [item | {"arguments": [*(a | {"required": False} for a in item["arguments"]), rest]} for item in items]


APPS: dict[str, type[Form]] = {
    "claude-code": ClaudeCode,
    "claude-desktop": Form,
    "vscode": VSCode,
    "cursor": Form,
    "gemini": Gemini,
    "codex": Codex,
    "opencode": Opencode,
}
