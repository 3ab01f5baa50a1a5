"""`studio`."""

import gc
import os
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import anyio
import click
import uvicorn

from promptc_runtime import PromptcError
from promptc_runtime.terminal import say, shown

from ..editing.scaffold import init_catalog
from ..source import git
from ..web.studio.guard import Guard
from ..web.studio.laptop import Laptop
from ..web.studio.session import OpenCatalog
from ..workspace import Workspace
from .terminal import progress

_USUAL_PORTS = [*range(7411, 7421), 0]


@click.command()
@click.argument("folder", metavar="[DIR]", default="catalog", type=click.Path(file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), help="Listen on this port. 0 takes any that is free.")
@click.option("--no-open", is_flag=True, help="Only print the address, and do not open a browser.")
def command(folder: Path, port: int | None, no_open: bool) -> None:
    """If DIR is missing or empty, a starter catalog is made there."""
    with _listen(_USUAL_PORTS if port is None else [port]) as listener, suppress(KeyboardInterrupt):
        if not folder.exists() or not any(not entry.name.startswith(".") for entry in folder.iterdir()):
            init_catalog(folder)
            say(f"Made a starter catalog in {shown(folder)}.")
        workspace = Workspace(folder, cached="clean")
        workspace.refresh(progress)
        gc.freeze()  # or each full collection walks the whole catalog, in the middle of somebody's typing
        anyio.run(_serve, workspace, listener, not no_open)


def _listen(ports: list[int]) -> socket.socket:
    for candidate in ports:
        try:
            listener = socket.create_server(("127.0.0.1", candidate))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
        else:
            # Connections inherit this. Without it, each answer's body waits some 40 ms behind its headers.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise PromptcError(f"Cannot listen on port {candidate}: {reason}. Choose another, or leave out --port.")


class _Server(uvicorn.Server):
    catalog: OpenCatalog

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """uvicorn waits for every answer, but an open page always waits for a change, and a model can take minutes."""
        git.stop_all()
        self.catalog.close()
        for connection in list(self.server_state.connections):
            connection.transport.close()
        await super().shutdown(sockets)


async def _serve(workspace: Workspace, listener: socket.socket, open_browser: bool) -> None:
    port = listener.getsockname()[1]
    catalog = OpenCatalog(workspace)
    guard = Guard(Laptop(catalog), port)
    server = _Server(uvicorn.Config(guard, log_level="warning", lifespan="off", ws="none", proxy_headers=False))
    server.catalog = catalog
    say(f"The studio for {shown(workspace.folder)} is at this address. Leave this window open, or stop it with Ctrl+C.")
    print(f"http://127.0.0.1:{port}/{guard.token}/", flush=True)
    if open_browser:  # in a thread, because some browsers do not return until they are closed
        threading.Thread(target=webbrowser.open, args=[f"http://127.0.0.1:{port}/{guard.ticket}"], daemon=True).start()
    threading.Thread(target=catalog.index.catch_up, args=[workspace.files], daemon=True).start()
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(catalog.follow)
        await server.serve([listener])
        tasks.cancel_scope.cancel()
