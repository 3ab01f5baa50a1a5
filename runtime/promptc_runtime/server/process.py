"""Runs a site on uvicorn: the socket, the workers, and a clean stop."""

import asyncio
import ipaddress
import multiprocessing
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import partial
from types import FrameType
from typing import Any

import anyio
import uvicorn
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.supervisors import Multiprocess

from ..errors import PromptcError
from .http import Site

Background = Callable[[], Coroutine[Any, Any, None]]
Factory = Callable[[], tuple[Site, Background]]
"""Makes a site, and the task that keeps it up to date. With several workers it is pickled, and called in each."""

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_BACKLOG = 2048


def resolve(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise PromptcError(f"Cannot find the address of the host `{host}`.") from None
    return min((ipaddress.ip_address(info[4][0]) for info in found), key=lambda address: address.version)


def listen(address: ipaddress.IPv4Address | ipaddress.IPv6Address, port: int) -> socket.socket:
    """Clients can connect from now on. They are answered once `run` is under way."""
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    both = address.version == 6 and address.is_unspecified and socket.has_dualstack_ipv6()
    try:
        listener = socket.create_server((str(address), port), family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise PromptcError(f"Cannot listen on {address}, port {port}: {reason}. Try another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def exit_on_signals() -> None:
    """For a signal that comes before uvicorn has started, or that it passes on once it has stopped."""
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(0))


def run(factory: Factory, listener: socket.socket, workers: int) -> None:
    config = uvicorn.Config(
        partial(_application, factory),
        factory=True,
        interface="asgi3",
        lifespan="on",
        ws="none",
        workers=workers,
        backlog=_BACKLOG,
        log_level="warning",
        access_log=False,  # it would hold query strings
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than a load balancer's usual 60, so that it is the one that hangs up
        timeout_graceful_shutdown=5,
        timeout_worker_healthcheck=30,
    )
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        uvicorn.Server(config).run([listener])


def _application(factory: Factory) -> ASGIApp:
    try:
        site, background = factory()
    except PromptcError as error:  # a worker that starts while the source is damaged is started again
        sys.exit(f"Error: {error}")

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        async with site.running(), anyio.create_task_group() as tasks:
            tasks.start_soon(_end_streams, site, stop_signal())
            threading.Thread(target=_stop_with_supervisor, daemon=True).start()
            tasks.start_soon(background)
            yield
            tasks.cancel_scope.cancel()

    start_and_stop = Router(lifespan=lifespan)

    def application(scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        return (site if scope["type"] == "http" else start_and_stop)(scope, receive, send)

    return application


def stop_signal() -> asyncio.Event:
    """uvicorn tells an application that it is stopping only after every stream has ended, so listen in."""
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    uvicorns = {number: signal.getsignal(number) for number in _STOP_SIGNALS}

    def handle(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(stopping.set)
        uvicorns[number](number, frame)  # type: ignore[index, operator, misc]

    for number in _STOP_SIGNALS:
        signal.signal(number, handle)
    return stopping


def _stop_with_supervisor() -> None:
    """The workers of a killed supervisor would keep the port, and go on accepting the token they started with."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        signal.raise_signal(signal.SIGTERM)


async def _end_streams(site: Site, stopping: asyncio.Event) -> None:
    await stopping.wait()
    while True:  # a request that was already on its way can still open one
        site.end_streams()
        await anyio.sleep(0.1)
