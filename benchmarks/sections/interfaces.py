"""The same prompts through each of the other ways in: Python, the API, the colleagues' page, and the commands."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path

import promptc_runtime

from ..clients import over_http
from ..corpus import catalog
from ..lab import BUNDLE, Lab, Library, Trial, cold, each, launch, promptc, timed
from ..report import Table, grid
from .http import Encode, for_api, for_mcp, over_one_connection
from .requests import gets

_LOG_LINES_A_PROMPT = 10

_OVER_HTTP: dict[str, Encode] = {
    "`prompts/get` at `/mcp`": for_mcp,
    "`POST /api/prompts/NAME`": for_api,
    "The same, as `openai`": partial(for_api, form="openai"),
    "`GET /api/prompts`": lambda client, get: client.plain("/api/prompts"),
    "Colleagues' page: search": lambda client, get: client.plain("/api/page/search", {"query": get["name"][:6]}),
    "Colleagues' page: a prompt's form": lambda client, get: client.plain(f"/api/page/prompt/{get['name']}"),
    "Colleagues' page: preview": lambda client, get: client.plain(
        f"/api/page/preview/{get['name']}", {"values": get["arguments"]}
    ),
}


def _requests(stack: ExitStack, library: Library) -> dict[str, Trial]:
    asked, loaded = gets(library.sample(50)), promptc_runtime.load(library.bundle)
    _, port = stack.enter_context(over_http(library.server(BUNDLE).plus("--web")))
    return {
        "`catalog.get`": partial(each, lambda get: loaded.get(**get), asked),
        "`catalog.messages`, `openai`": partial(each, lambda get: loaded.messages(**get, format="openai"), asked),
        "`catalog.messages`, `anthropic`": partial(each, lambda get: loaded.messages(**get, format="anthropic"), asked),
        **{label: partial(over_one_connection, port, encode, asked) for label, encode in _OVER_HTTP.items()},
    }


def _log(library: Library) -> str:
    uses = zip(cycle(library.prompts), cycle(range(1, 29)), cycle(["claude-code", "vscode", "api"]))
    records = (
        {"time": f"2030-01-{day:02}T09:00:00.000+00:00", "method": "prompts/get", "prompt": p.name, "app": app}
        for p, day, app in islice(uses, _LOG_LINES_A_PROMPT * len(library.prompts))
    )
    return "".join(json.dumps(record | {"outcome": "ok", "ms": 0.2}) + "\n" for record in records)


def _exports_of_a_folder(lab: Lab, library: Library) -> dict[str, Trial]:
    """The catalog has been compiled before, as it has for whoever works on it."""
    home = lab.scratch("export")
    folder = shutil.copytree(library.folder, home / "catalog")
    file = next(path for path in sorted(folder.glob("*/*.yaml")) if "\ndescription: " in path.read_text("utf-8"))
    text, edits = file.read_text("utf-8"), count()

    def export(output: Path) -> tuple[float, float]:
        return timed(promptc("export", folder, "--to", "skills", "-o", output, cache=home / "cache"))

    def again() -> tuple[float, float]:
        file.write_text(text.replace("\ndescription: ", f"\ndescription: Edit {next(edits)}. ", 1), "utf-8")
        return export(home / "skills")

    export(home / "skills")
    return {
        "`export --to skills` of a folder": lambda: export(lab.scratch("export")),
        "The same again, with one file changed": again,
    }


def _commands(lab: Lab, library: Library) -> dict[str, Trial]:
    def export(to: str) -> tuple[float, float]:
        return cold("export", library.bundle, "--to", to, "-o", lab.scratch("export"))

    log = catalog.write(lab.scratch("usage"), {"server.log": _log(library)}) / "server.log"
    twice = promptc("serve", f"a={library.bundle}", f"b={library.bundle}", cache=library.cache)
    return {
        "Launch with two sources, each of this size": partial(launch, twice),
        **{f"`export --to {to}`": partial(export, to) for to in ("skills", "claude-plugin", "promptfoo")},
        **_exports_of_a_folder(lab, library),
        f"`usage`, {_LOG_LINES_A_PROMPT} uses of each prompt": partial(cold, "usage", log),
    }


def run(lab: Lab) -> Iterator[Table]:
    libraries = {f"{size:,} prompts": lab.library(size) for size in (lab.sizes[0], lab.sizes[-1])}
    with ExitStack() as stack:
        trials = {(row, size): t for size, lib in libraries.items() for row, t in _requests(stack, lib).items()}
        for trial in trials.values():  # so that no turn includes compiling the templates
            trial()
        yield grid("Python, the API and the colleagues' page", "ms", lab.compare(trials))
    trials = {(row, size): t for size, lib in libraries.items() for row, t in _commands(lab, lib).items()}
    yield grid("Several sources, `export` and `usage`", "ms; MB", lab.compare(trials))
