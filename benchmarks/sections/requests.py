"""One request at a time over stdio."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from statistics import median

from ..clients import ERAS, MODERN, Client, Failure, Json, over_stdio, result_of
from ..corpus.prompts import Prompt
from ..lab import BASELINE, BUNDLE, FASTMCP, FOLDER, TYPESCRIPT_JSON, Lab, Library, Trial
from ..report import Table, at_most, growth

_GET_TARGET, _LIST_TARGET = 0.4, 0.5


def latency(client: Client, method: str, requests: Sequence[Json]) -> list[float]:
    """The median, in milliseconds. Requests are encoded beforehand, and replies parsed afterwards."""
    replies, times = [], []
    for request in [client.encode(method, **params) for params in requests]:
        start = time.perf_counter()
        replies.append(client.exchange(request))
        times.append(time.perf_counter() - start)
    for result in map(result_of, replies):
        if result.get("isError"):
            raise Failure(str(result)[:500])
    return [median(times) * 1000]


def gets(prompts: Sequence[Prompt]) -> list[Json]:
    return [{"name": prompt.name, "arguments": prompt.values()} for prompt in prompts]


def _against_peers(lab: Lab, era: str) -> Table:
    library = lab.library(lab.usual_size)
    requests = gets(library.sample(200))
    with ExitStack() as stack:
        names = lab.present(BASELINE, BUNDLE, FOLDER, FASTMCP, TYPESCRIPT_JSON)
        clients = {name: stack.enter_context(over_stdio(library.server(name), era)) for name in names}
        first = {name: latency(client, "prompts/get", requests) for name, client in clients.items()}
        for name, client in clients.items():
            library.check(name, client)
        get = lab.compare({name: partial(latency, c, "prompts/get", requests * 2) for name, c in clients.items()})
        lists = lab.compare({name: partial(latency, c, "prompts/list", [{}] * 5) for name, c in clients.items()})
    columns = ["Server", "get, ms", "Ratio", "Target", "A prompt's first get, ms", "list, ms", "Ratio", "Target"]
    table = Table(f"Requests over stdio, {lab.usual_size:,} prompts, protocol {era}", columns)
    for name in names:
        is_ours = name in (BUNDLE, FOLDER)
        get_ratio, list_ratio = get[name][0] / get[BASELINE][0], lists[name][0] / lists[BASELINE][0]
        get_target = at_most(get_ratio, _GET_TARGET if is_ours else None)
        list_target = at_most(list_ratio, _LIST_TARGET if is_ours and lab.usual_size == 1000 else None)
        table.add(name, *get[name], get_ratio, get_target, *first[name], *lists[name], list_ratio, list_target)
    return table


def _own_requests(library: Library) -> dict[str, tuple[str, list[Json]]]:
    prompts = library.sample(50)
    completions = [
        {"ref": {"type": "ref/prompt", "name": prompt.name}, "argument": {"name": argument.name, "value": "g"}}
        for prompt in prompts
        for argument in prompt.arguments
        if argument.choices
    ]
    queries = [" ".join(prompt.description.split()[:3]) for prompt in prompts]
    return {
        "prompts/get": ("prompts/get", gets(prompts)),
        "prompts/list": ("prompts/list", [{}] * 3),
        "completion": ("completion/complete", completions),
        "search_prompts": ("tools/call", [{"name": "search_prompts", "arguments": {"query": q}} for q in queries]),
        "get_prompt": ("tools/call", [{"name": "get_prompt", "arguments": get} for get in gets(prompts)]),
    }


def _by_size(lab: Lab) -> Table:
    trials: dict[tuple[str, int], Trial] = {}
    firsts = {}
    with ExitStack() as stack:
        for size in lab.large_sizes:
            library = lab.library(size)
            client = stack.enter_context(over_stdio(library.server(BUNDLE).plus("--tools"), MODERN))
            client.call("prompts/list")
            own = _own_requests(library)
            method, searches = own["search_prompts"]
            firsts["the first search_prompts", size] = latency(client, method, searches[:1])
            trials |= {(label, size): partial(latency, client, *asked) for label, asked in own.items() if asked[1]}
        for trial in trials.values():  # so that no turn includes compiling the templates
            trial()
        medians = lab.compare(trials) | firsts
    return growth("Requests to promptc as the catalog grows", lab.large_sizes, "prompts", medians, ["ms"])


def run(lab: Lab) -> Iterator[Table]:
    for era in ERAS:
        yield _against_peers(lab, era)
    yield _by_size(lab)
