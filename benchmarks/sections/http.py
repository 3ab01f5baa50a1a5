"""How many `prompts/get` a second one process answers over Streamable HTTP, on loopback."""

import selectors
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import cycle

from ..clients import ERAS, Failure, HttpClient, Json, over_http
from ..lab import BASELINE, BUNDLE, FASTMCP, TYPESCRIPT_JSON, Lab
from ..report import Table, at_least
from .requests import gets

_CONNECTIONS = 16
_TARGET = 2.0


def _rate(port: int, era: str, requests: list[Json], seconds: float) -> list[float]:
    """Each connection asks again as soon as it is answered."""
    with ExitStack() as stack, selectors.DefaultSelector() as waiting:
        clients = [stack.enter_context(closing(HttpClient(port, era))) for _ in range(_CONNECTIONS)]
        wanted, answered, start = cycle(requests), 0, time.perf_counter()
        for client in clients:
            waiting.register(client.socket, selectors.EVENT_READ, client)
            client.send(client.encode("prompts/get", **next(wanted)))
        while waiting.get_map():
            for key, _ in waiting.select():
                if (reply := key.data.poll()) is None:
                    continue
                if b'"messages"' not in reply:
                    raise Failure(repr(reply[:500]))
                answered += 1
                if time.perf_counter() < start + seconds:
                    key.data.send(key.data.encode("prompts/get", **next(wanted)))
                else:
                    waiting.unregister(key.fileobj)
        return [answered / (time.perf_counter() - start)]


def run(lab: Lab) -> Iterator[Table]:
    library = lab.library(lab.usual_size)
    requests = gets(library.sample(100))
    trials = {}
    with ExitStack() as stack:
        for name in lab.present(BASELINE, BUNDLE, FASTMCP, TYPESCRIPT_JSON):
            _, port = stack.enter_context(over_http(library.server(name)))
            for era in ERAS:
                with closing(HttpClient(port, era)) as client:
                    library.check(name, client)
                trials[era, name] = partial(_rate, port, era, requests, lab.seconds)
        medians = lab.compare(trials)
    title = f"HTTP, one process, {_CONNECTIONS} connections, {lab.usual_size:,} prompts"
    table = Table(title, ["Protocol", "Server", "Requests a second", "Ratio", "Target"])
    for era, name in sorted(medians, key=lambda key: key[0]):
        ratio = medians[era, name][0] / medians[era, BASELINE][0]
        table.add(era, name, *medians[era, name], ratio, at_least(ratio, _TARGET if name == BUNDLE else None))
    yield table
