"""How many `prompts/get` a second one process answers over Streamable HTTP, on loopback."""

import selectors
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import cycle

from ..clients import ERAS, MODERN, Failure, HttpClient, Json, over_http
from ..lab import BASELINE, BUNDLE, FASTMCP, TYPESCRIPT_JSON, Lab, each
from ..report import Table, beside
from .requests import gets

_CONNECTIONS = 16
_API = "promptc, `POST /api/prompts/NAME`"

Encode = Callable[[HttpClient, Json], bytes]


def for_mcp(client: HttpClient, get: Json) -> bytes:
    return client.encode("prompts/get", **get)


def for_api(client: HttpClient, get: Json, form: str = "mcp") -> bytes:
    return client.plain(f"/api/prompts/{get['name']}", {"arguments": get["arguments"], "format": form})


def over_one_connection(port: int, encode: Encode, requests: list[Json]) -> list[float]:
    """The median, in milliseconds."""
    with closing(HttpClient(port, MODERN)) as client:
        return each(client.fetch, [encode(client, request) for request in requests])


def per_second(port: int, era: str, encode: Encode, requests: list[Json], seconds: float) -> list[float]:
    """Each connection asks again as soon as it is answered."""
    with ExitStack() as stack, selectors.DefaultSelector() as waiting:
        clients = [stack.enter_context(closing(HttpClient(port, era))) for _ in range(_CONNECTIONS)]
        wanted, answered, start = cycle(requests), 0, time.perf_counter()
        for client in clients:
            waiting.register(client.socket, selectors.EVENT_READ, client)
            client.send(encode(client, next(wanted)))
        while waiting.get_map():
            for key, _ in waiting.select():
                if (reply := key.data.poll()) is None:
                    continue
                if b'"messages"' not in reply:
                    raise Failure(repr(reply[:500]))
                answered += 1
                if time.perf_counter() < start + seconds:
                    key.data.send(encode(key.data, next(wanted)))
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
                trials[name, era] = partial(per_second, port, era, for_mcp, requests, lab.seconds)
            if name == BUNDLE:
                trials[_API, MODERN] = partial(per_second, port, MODERN, for_api, requests, lab.seconds)
        rates = {key: rate for key, (rate,) in lab.compare(trials).items()}
    title = f"HTTP requests a second: one process, {_CONNECTIONS} connections, {lab.usual_size:,} prompts"
    table = Table(title, ["Server", *(f"Protocol {era}" for era in ERAS)])
    for name in dict.fromkeys(name for name, _ in rates):
        table.add(name, *(beside(rates[name, e], rates[BASELINE, e]) if (name, e) in rates else "" for e in ERAS))
    if (TYPESCRIPT_JSON, MODERN) in rates:
        table.add("*promptc to TypeScript*", *(rates[BUNDLE, era] / rates[TYPESCRIPT_JSON, era] for era in ERAS))
    yield table
