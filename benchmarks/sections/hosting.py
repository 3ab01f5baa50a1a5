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
"""Sixty words a minute, without a pause."""
_STATUS_SECONDS = 4
_PUBLISH_SECONDS = 10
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

    def enter(self, view: Json, field: str, value: str) -> Json:
        seen = {key: view[key] for key in ("path", "text", "base")}
        return dict(self.call("file", {**seen, "changes": [{"op": "set", "path": [field], "value": value}]})["view"])

    def open_wording(self, paths: Iterator[str]) -> Json:
        """The next prompt that has one `template`."""
        views = (self.call("file", {"path": path})["view"] for path in paths)
        return next(view for view in views if "template" in dict(view["tree"]["="]))


class _Colleague(HttpClient):
    def __init__(self, port: int, key: str) -> None:
        super().__init__(port, MODERN)
        self._headers["authorization"] = f"Bearer {key}"


def _keystrokes(author: _Person, view: Json, start: float, end: float) -> list[float]:
    """From each key to its preview. As on the page, keys that are pressed during a request go with the next."""
    wording = dict(view["tree"]["="])["template"]
    times: list[float] = []
    while start + len(times) * _KEY_SECONDS < end:
        time.sleep(max(0, start + len(times) * _KEY_SECONDS - time.perf_counter()))
        pressed = max(len(times) + 1, math.ceil((time.perf_counter() - start) / _KEY_SECONDS))
        typed = (_TYPED * pressed)[:pressed]
        view = author.enter(view, "template", f"{typed}.\n{wording}")
        if typed not in view["preview"]["conversation"]["flat"]:
            raise Failure(f"The preview does not show what was typed into {view['path']}.")
        times += [time.perf_counter() - start - key * _KEY_SECONDS for key in range(len(times), pressed)]
    return times


def _keep_page_open(port: int, key: str, number: int, is_done: threading.Event) -> None:
    """A page waits for a new list, and asks for the status every few seconds."""

    def wait_for_lists(person: _Person, number: int) -> None:
        with suppress(Failure, OSError, HTTPException):  # the host has stopped
            while True:
                number = person.call(f"catalog?after={number}").get("number", number)

    def ask_for_status(person: _Person) -> None:
        while not is_done.wait(_STATUS_SECONDS):
            person.call("status", {})

    threading.Thread(target=wait_for_lists, args=[_Person(port, key), number], daemon=True).start()
    threading.Thread(target=ask_for_status, args=[_Person(port, key)], daemon=True).start()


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


def _measure(lab: Lab, library: Library) -> dict[str, float]:
    seconds, requests = max(lab.seconds * 20, 2), gets(library.sample(100))
    with _hosting(lab, library) as (host, port, access), ProcessPoolExecutor(1, get_context("spawn")) as colleague:
        approver = _Person(port, make_key(access, "approver@example.com", groups=["approvers"]))
        paths = {row["name"]: row["path"] for row in approver.call("catalog")["rows"] if "name" in row}
        published = paths.pop(requests[0]["name"])
        others = cycle(paths.values())
        _publish(approver, published, requests[0], "Before anybody types.")
        alone = colleague.submit(_requests, port, approver.key, requests, min(seconds, 5)).result()
        before, is_done, authors = _megabytes(host), threading.Event(), {}
        for number in range(_AUTHORS):
            author = _Person(port, make_key(access, f"author{number}@example.com", groups=["authors"]))
            _keep_page_open(port, author.key, author.call("catalog")["number"], is_done)
            author.call("search", {"query": "customer"})
            authors[author] = author.open_wording(others)
        with ThreadPoolExecutor(_AUTHORS) as threads:
            start, releases = time.perf_counter(), []
            meanwhile = colleague.submit(_requests, port, approver.key, requests, seconds)
            typing = [
                threads.submit(_keystrokes, author, view, start + _KEY_SECONDS * number / _AUTHORS, start + seconds)
                for number, (author, view) in enumerate(authors.items())
            ]
            while (due := start + 1 + len(releases) * _PUBLISH_SECONDS) < start + seconds:
                time.sleep(max(0, due - time.perf_counter()))
                releases.append(_publish(approver, published, requests[0], f"Release {len(releases)}."))
            keys = [elapsed for author in typing for elapsed in author.result()]
        is_done.set()
        return {
            "Keystroke to preview, median, ms": median(keys) * 1000,
            "Keystroke to preview, 95th percentile, ms": quantiles(keys, n=20)[-1] * 1000,
            "Opening a review of one prompt, ms": median(opening for opening, _ in releases) * 1000,
            "From Approve and publish to a client having it, ms": median(took for _, took in releases) * 1000,
            "Memory for each author, MB": (_megabytes(host) - before) / _AUTHORS,
            "A colleague's request while nobody types, ms": alone * 1000,
            "A colleague's request meanwhile, ms": meanwhile.result() * 1000,
        }


def run(lab: Lab) -> Iterator[Table]:
    figures = {
        (label, f"{size:,} prompts"): [figure]
        for size in lab.large_sizes
        for label, figure in _measure(lab, lab.library(size)).items()
    }
    title = f"A host, while {_AUTHORS} authors type five keys a second and a release is made every {_PUBLISH_SECONDS} s"
    yield grid(title, "", figures)
