"""`promptc host` while 25 authors type, an approver publishes, and a colleague asks for prompts.

Authors send the requests that the page sends, so a browser's drawing is not in these times. `studio` has that.
"""

import json
import math
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

import psutil

from promptc.connect.keys import make_key

from ..clients import MODERN, Failure, HttpClient, Json, result_of
from ..lab import Lab, Library, promptc
from ..report import Table, grid
from .requests import gets

_AUTHORS = 25
_KEY_SECONDS = 0.2
_BURST_SECONDS = 8
_PAUSES = {"40 words a minute": 4, "60 words a minute, without a pause": 0}
"""The seconds between two bursts of typing."""
_COLLEAGUE_SECONDS = 0.01
_TYPED = "quick brown foxes jumping "


class _Person:
    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self._connection = HTTPConnection("127.0.0.1", port, timeout=300)

    def call(self, action: str, body: Json | None = None) -> Json:
        """A GET if it has no body."""
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, f"/studio/main/api/{action}", content, {"authorization": f"Bearer {self.key}"})
        response = self._connection.getresponse()
        answer = response.read()
        if response.status not in (200, 204):
            raise Failure(f"{action} got {response.status}: {answer[:500]!r}")
        return dict(json.loads(answer or b"{}"))

    def reconnect(self) -> None:
        """The host closes a connection that has long been idle."""
        self._connection.close()

    def enter(self, view: Json, field: str, value: str) -> Json:
        seen = {key: view[key] for key in ("path", "text", "base")}
        return dict(self.call("file", {**seen, "changes": [{"op": "set", "path": [field], "value": value}]})["view"])

    def open_wording(self, paths: Iterator[str]) -> str:
        """The next prompt that has one `template`."""
        views = (self.call("file", {"path": path})["view"] for path in paths)
        return next(view["path"] for view in views if "template" in dict(view["tree"]["="]))


class _Colleague(HttpClient):
    def __init__(self, port: int, key: str) -> None:
        super().__init__(port, MODERN)
        self._headers["authorization"] = f"Bearer {key}"


def _typing(author: _Person, path: str, start: float, end: float, pause: float) -> list[float]:
    """The page asks for the status in a pause, and that brings in what has been published."""
    times: list[float] = []
    author.reconnect()
    view = author.call("file", {"path": path})["view"]
    while start < end:
        view = _burst(author, view, max(start, time.perf_counter()), min(start + _BURST_SECONDS, end), times)
        if pause:
            author.call("status", {})
        start += _BURST_SECONDS + pause
    return times


def _burst(author: _Person, view: Json, start: float, end: float, times: list[float]) -> Json:
    """Notes the time from each key to its preview. As on the page, keys pressed during a request go with the next."""
    wording, shown = dict(view["tree"]["="])["template"], 0
    while start + shown * _KEY_SECONDS < end:
        time.sleep(max(0, start + shown * _KEY_SECONDS - time.perf_counter()))
        pressed = max(shown + 1, math.ceil((time.perf_counter() - start) / _KEY_SECONDS))
        typed = (_TYPED * pressed)[:pressed]
        view = author.enter(view, "template", f"{typed}.\n{wording}")
        if typed not in view["preview"]["conversation"]["flat"]:
            raise Failure(f"The preview does not show what was typed into {view['path']}.")
        times += [time.perf_counter() - start - key * _KEY_SECONDS for key in range(shown, pressed)]
        shown = pressed
    return view


def _wait_for_lists(person: _Person, number: int) -> None:
    """As an open page does, until the host stops."""
    with suppress(Failure, OSError, HTTPException):
        while True:
            number = person.call(f"catalog?after={number}").get("number", number)


def _requests(port: int, key: str, requests: list[Json], seconds: float) -> float:
    """The median seconds of a colleague's request. It runs in a process of its own, away from the authors' threads."""
    times, end = [], time.perf_counter() + seconds
    with closing(_Colleague(port, key)) as client:
        while time.perf_counter() < end:
            request = client.encode("prompts/get", **requests[len(times) % len(requests)])
            start = time.perf_counter()
            reply = client.exchange(request)
            times.append(time.perf_counter() - start)
            result_of(reply)
            time.sleep(_COLLEAGUE_SECONDS)
    return median(times)


def _publish(approver: _Person, path: str, get: Json, description: str) -> tuple[float, float]:
    """The seconds to open a review of one prompt, and from approving it until a client has it."""
    approver.reconnect()
    approver.enter(approver.call("file", {"path": path})["view"], "description", description)
    approver.call("save", {"path": path})
    review = approver.call("send", {"paths": [path], "sentence": description})["number"]
    with closing(_Colleague(approver.port, approver.key)) as client:
        start = time.perf_counter()
        version = approver.call("proposal", {"review": review})["version"]
        opened = time.perf_counter()
        approver.call("approve", {"review": review, "version": version})
        if client.call("prompts/get", **get)["description"] != description:
            raise Failure("A client does not have what was published.")
        return opened - start, time.perf_counter() - opened


@contextmanager
def _hosting(lab: Lab, library: Library) -> Iterator[tuple[psutil.Process, int, Path]]:
    home = lab.scratch("host") / "company"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = promptc("host", home, "--from", library.folder, "--port", str(port), cache=lab.scratch("cache"))
    with program.running(pipes=False) as process:
        while process.poll() is None:
            with suppress(ConnectionRefusedError), closing(HttpClient(port, MODERN)) as client:
                client.fetch(client.plain("/healthz"))
                break
            time.sleep(0.1)
        else:
            raise Failure("The host stopped before it listened.")
        yield psutil.Process(process.pid), port, home / "access.toml"


def _megabytes(host: psutil.Process) -> float:
    return sum(process.memory_info().rss for process in (host, *host.children())) / 1e6


def _at_work(port: int, access: Path, paths: Iterator[str]) -> dict[_Person, str]:
    """Authors who each have the page open on a prompt, and have searched."""
    authors = {}
    for number in range(_AUTHORS):
        author = _Person(port, make_key(access, f"author{number}@example.com", groups=["authors"]))
        waiting = [_Person(port, author.key), author.call("catalog")["number"]]
        threading.Thread(target=_wait_for_lists, args=waiting, daemon=True).start()
        author.call("search", {"query": "customer"})
        authors[author] = author.open_wording(paths)
    return authors


def _measure(lab: Lab, library: Library) -> dict[tuple[str, str], float]:
    seconds, requests, figures = max(lab.seconds * 30, 1.5), gets(library.sample(100)), {}
    with _hosting(lab, library) as (host, port, access), ProcessPoolExecutor(1, get_context("spawn")) as colleague:
        approver = _Person(port, make_key(access, "approver@example.com", groups=["approvers"]))
        paths = {row["name"]: row["path"] for row in approver.call("catalog")["rows"] if "name" in row}
        publish = partial(_publish, approver, paths.pop(requests[0]["name"]), requests[0])
        publish("Before anybody types.")
        alone = colleague.submit(_requests, port, approver.key, requests, min(seconds, 5)).result()
        before = _megabytes(host)
        authors = _at_work(port, access, cycle(paths.values()))
        for pace, pause in _PAUSES.items():
            with ThreadPoolExecutor(_AUTHORS) as threads:
                start, spread = time.perf_counter() + 0.5, min(seconds / 3, _BURST_SECONDS + pause) / _AUTHORS
                meanwhile = colleague.submit(_requests, port, approver.key, requests, seconds)
                typing = [
                    threads.submit(_typing, author, path, start + spread * number, start + seconds, pause)
                    for number, (author, path) in enumerate(authors.items())
                ]
                time.sleep(seconds / 2)
                opening, publishing = publish(f"Published at {pace}.")
                keys = [elapsed for author in typing for elapsed in author.result()]
            figures |= {
                ("Keystroke to preview, median, ms", pace): median(keys) * 1000,
                ("Keystroke to preview, 95th percentile, ms", pace): quantiles(keys, n=20)[-1] * 1000,
                ("Opening a review of one prompt, ms", pace): opening * 1000,
                ("From Approve and publish to a client having it, ms", pace): publishing * 1000,
                ("Memory for each author, MB", pace): (_megabytes(host) - before) / _AUTHORS,
                ("A colleague's request, median, ms", pace): meanwhile.result() * 1000,
                ("The same, as a ratio to when nobody types", pace): meanwhile.result() / alone,
            }
    return figures


def run(lab: Lab) -> Iterator[Table]:
    by_size = {f"{size:,} prompts": _measure(lab, lab.library(size)) for size in lab.large_sizes}
    for pace in _PAUSES:
        medians = {
            (label, size): [figure]
            for size, figures in by_size.items()
            for (label, own_pace), figure in figures.items()
            if own_pace == pace
        }
        yield grid(f"A host, while {_AUTHORS} authors type at {pace}, and one release is made", "", medians)
