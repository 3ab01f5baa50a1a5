"""From the options to a server, and serving it over stdio."""

import signal
import sys
from typing import Literal

import anyio
from mcp.server import CacheHint

from ..terminal import say, shown
from ..words import count, listed
from . import stdio
from .apps import APPS, Form
from .handlers import PromptServer
from .logs import log_names, log_request
from .options import ServeOptions
from .people import ANYBODY
from .shortcuts import collect_while_serving
from .sources import go_live

_FIXED_CATALOG_TTL_MS = 60_000


class Service:
    """What the options ask for, loaded."""

    def __init__(self, options: ServeOptions) -> None:
        self.options = options
        self._sources = [options.open(path, label) for label, path in options.sources.items()]
        self.live = go_live(self._sources, options.tags)
        if options.log_requests:
            self.live.on_use.append(log_request)
        if options.tags and not self.live.view(ANYBODY).catalog.compiled:
            say(f"No prompt has the tag {listed(options.tags)}, so none is served.")

    def server(
        self, app: str | None, *, flat: bool, sessions: bool = True, scope: Literal["public", "private"] = "private"
    ) -> PromptServer:
        options, live = self.options, self.live
        form = (APPS[app] if app else Form)(live, sessions=sessions)
        flat = flat or form.is_flat
        tools = form.tools() + options.app_tools(live)
        if options.allow_save:
            tools += options.more_tools(self._sources[0])
        if options.tools or form.needs_tools:
            from .tools import prompt_tools

            tools = prompt_tools(live, flat=flat, pdfs_as_text=form.needs_tools) + tools
        # A client that does not listen would otherwise miss an edit for as long as it keeps its copy.
        is_fixed = options.no_watch and not options.allow_save and not options.access
        cache = CacheHint(ttl_ms=_FIXED_CATALOG_TTL_MS if is_fixed else 0, scope=scope)
        return PromptServer(live, form, flat=flat, tools=tools, cache=cache, sessions=sessions)

    async def keep_up(self) -> None:
        """The work between requests, until cancelled."""
        collect_while_serving()
        async with anyio.create_task_group() as tasks:
            if self.options.log_requests:
                tasks.start_soon(log_names, self.live)
            if not self.options.no_watch:
                for source in self._sources:
                    tasks.start_soon(source.follow)

    def summary(self) -> str:
        catalog = self.live.view(ANYBODY).catalog
        paths = ", ".join(shown(source.path) for source in self._sources if source.catalog)
        origin = f" from {paths}" if paths else ""
        release = f" (release {catalog.release})" if catalog.release else ""
        return f"Serving {count(len(catalog.compiled), 'prompt')}{origin}{release}"


def serve_stdio(options: ServeOptions) -> None:
    service = Service(options)
    server = service.server(options.app, flat=options.flatten)
    if sys.stdin.isatty() or sys.stderr.isatty():
        say(f"{service.summary()} over stdio.")
    if sys.stdin.isatty():
        path = shown(next(iter(options.sources.values())))
        say(
            "An MCP client starts this command itself, and talks to it here. Press Ctrl+C to stop.\n"
            f"  Add it to a client:  promptc connect CLIENT {path}\n"
            f"  Try it in a browser: npx @modelcontextprotocol/inspector promptc serve {path}"
        )
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a thread that waits on a terminal would hold up a tidier exit

    async def run() -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(service.keep_up)
            await stdio.serve_stdio(server)
            tasks.cancel_scope.cancel()

    anyio.run(run, backend_options={"use_uvloop": sys.platform != "win32"})
