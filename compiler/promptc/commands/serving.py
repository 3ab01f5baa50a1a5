"""`serve`."""

import gc
import signal
import sys
from collections.abc import Collection
from pathlib import Path

import anyio

from promptc_runtime.server.handlers import PromptServer
from promptc_runtime.server.stdio import serve_stdio

from ..feed import Feed, say
from ..terminal import count, progress, shown


def serve(source: Path, *, watch: bool, tags: Collection[str], flat: bool) -> None:
    feed = Feed(source, tags, progress)
    server = PromptServer(feed.live, flat=flat)
    gc.freeze()
    gc.enable()
    if sys.stdin.isatty() or sys.stderr.isatty():
        say(f"Serving {count(len(feed.live.catalog.compiled), 'prompt')} from {shown(source)} over stdio.")
    if sys.stdin.isatty():
        say(
            "An MCP client starts this command itself, and talks to it here. Press Ctrl+C to stop.\n"
            f"  Add it to a client:  promptc connect CLIENT {shown(source)}\n"
            f"  Try it in a browser: npx @modelcontextprotocol/inspector promptc serve {shown(source)}"
        )
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a thread that waits on a terminal would hold up a tidier exit

    async def run() -> None:
        async with anyio.create_task_group() as tasks:
            if watch:
                tasks.start_soon(feed.follow)
            await serve_stdio(server)
            tasks.cancel_scope.cancel()

    anyio.run(run, backend_options={"use_uvloop": sys.platform != "win32"})
