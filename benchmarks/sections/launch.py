"""From starting the process to holding the first list of prompts, and the memory in use by then."""

import time
from collections.abc import Iterator
from functools import partial

from ..clients import megabytes, over_stdio, result_of
from ..lab import BASELINE, BUNDLE, COLD, FASTMCP, FOLDER, TYPESCRIPT, TYPESCRIPT_JSON, Lab, Library
from ..report import Table, at_most

_TIME_TARGETS = {
    (20, FOLDER): 1.0,
    (20, COLD): 1.0,
    (1000, BUNDLE): 0.35,
    (1000, FOLDER): 0.45,
    (10_000, BUNDLE): 0.06,
    (10_000, FOLDER): 0.10,
}
_MEMORY_TARGETS = {(10_000, BUNDLE): 0.25, (10_000, FOLDER): 0.25}
_TYPESCRIPT_TARGETS = {1000: 1.0, 10_000: 0.5}


def _launch(library: Library, name: str, unchecked: set[str]) -> tuple[float, float]:
    server = library.server(name)
    start = time.perf_counter()
    with over_stdio(server) as client:
        reply = client.exchange(client.encode("prompts/list"))
        elapsed = time.perf_counter() - start
        memory = megabytes(client.process)
        result_of(reply)
        if name in unchecked:
            unchecked.remove(name)
            library.check(name, client)
    return elapsed * 1000, memory


def run(lab: Lab) -> Iterator[Table]:
    names = lab.present(BASELINE, BUNDLE, FOLDER, COLD, FASTMCP, TYPESCRIPT, TYPESCRIPT_JSON)
    for name in names:  # untimed, so that each program's own code is compiled and in the system's cache
        _launch(lab.library(2), name, set())
    against = Table("Launch of promptc from a bundle, against TypeScript", ["Prompts", "Peer", "Ratio", "Target"])
    for size in lab.sizes:
        library, unchecked = lab.library(size), set(names)
        for name in names:  # so that writing its files does not use up a server's turns
            library.server(name)
        medians = lab.compare({name: partial(_launch, library, name, unchecked) for name in names})
        yield _table(size, medians)
        for peer in lab.present(TYPESCRIPT, TYPESCRIPT_JSON):
            ratio = medians[BUNDLE][0] / medians[peer][0]
            against.add(size, peer, ratio, at_most(ratio, _TYPESCRIPT_TARGETS.get(size)))
    yield against


def _table(size: int, medians: dict[str, list[float]]) -> Table:
    columns = ["Server", "ms", "Ratio", "Target", "Memory, MB", "Ratio", "Target"]
    table = Table(f"Launch to first list, {size:,} prompts", columns)
    for name, (elapsed, memory) in medians.items():
        time_ratio, memory_ratio = elapsed / medians[BASELINE][0], memory / medians[BASELINE][1]
        time_target = at_most(time_ratio, _TIME_TARGETS.get((size, name)))
        memory_target = at_most(memory_ratio, _MEMORY_TARGETS.get((size, name)))
        table.add(name, elapsed, time_ratio, time_target, memory, memory_ratio, memory_target)
    return table
