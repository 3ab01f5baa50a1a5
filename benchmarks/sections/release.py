"""This checkout against an earlier release, which runs on the same Python and libraries."""

import compileall
import io
import os
import subprocess
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ..clients import ERAS, Failure, over_http, over_stdio
from ..corpus import variants
from ..lab import Lab, Library, Trial, cold, launch, promptc
from ..report import Table, beside
from .http import for_mcp, per_second
from .requests import gets, latency

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("compiler", "runtime")


def _git(*arguments: str) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(["git", "-C", _ROOT, *arguments], capture_output=True)


def _check_out(revision: str, folder: Path) -> Path:
    done = _git("archive", "--format=zip", "--end-of-options", revision, *_PACKAGES)
    if done.returncode:
        raise Failure(done.stderr.decode(errors="replace"))
    zipfile.ZipFile(io.BytesIO(done.stdout)).extractall(folder)
    compileall.compile_dir(folder, quiet=1)
    return folder


def _commands(lab: Lab, library: Library, sheet: Path, path: str) -> dict[str, Trial]:
    folder = library.folder
    return {
        "`check`, ms": lambda: cold("check", folder, PYTHONPATH=path),
        "`build`, ms": lambda: cold("build", folder, "-o", lab.scratch("build") / "bundle", PYTHONPATH=path),
        "Launch from a cold folder, ms": lambda: launch(
            promptc("serve", folder, cache=lab.scratch("c"), PYTHONPATH=path)
        ),
        "`import`, ms": lambda: cold("import", sheet, "-o", lab.scratch("import"), PYTHONPATH=path),
    }


def _requests(lab: Lab, library: Library, path: str, stack: ExitStack) -> dict[str, Trial]:
    bundle, requests = lab.scratch("build") / "catalog.promptc", gets(library.sample(100))
    cold("build", library.folder, "-o", bundle, PYTHONPATH=path)
    server = promptc("serve", bundle, cache=library.cache, PYTHONPATH=path)
    client, (_, port) = stack.enter_context(over_stdio(server)), stack.enter_context(over_http(server))
    small = lab.library(lab.sizes[0]).folder
    unchanged = promptc("serve", small, cache=lab.scratch("c"), PYTHONPATH=path)
    launch(unchanged)
    return {
        "Launch from a bundle, ms": partial(launch, server),
        f"Launch from a cold folder of {lab.sizes[0]}, ms": lambda: launch(
            promptc("serve", small, cache=lab.scratch("c"), PYTHONPATH=path)
        ),
        "The same folder, unchanged, ms": partial(launch, unchanged),
        "`prompts/get` over stdio, ms": partial(latency, client, "prompts/get", requests * 4),
        "`prompts/list` over stdio, ms": partial(latency, client, "prompts/list", [{}] * 5),
        **{f"HTTP requests a second, {e}": partial(per_second, port, e, for_mcp, requests, lab.seconds) for e in ERAS},
    }


def _rows(lab: Lab, old: dict[str, Trial], new: dict[str, Trial]) -> Iterator[tuple[str, float, str]]:
    for label in old:
        medians = lab.compare({"old": old[label], "new": new[label]})
        yield label, medians["old"][0], beside(medians["new"][0], medians["old"][0])


def run(lab: Lab) -> Iterator[Table]:
    title = f"Against an earlier release, {lab.sizes[-1]:,} prompts"
    if not (revision := lab.earlier or _git("describe", "--tags", "--abbrev=0").stdout.decode().strip()):
        yield Table(title, ["Not measured"], [["There is no tag. Name a revision with `--against`."]])
        return
    library = lab.library(lab.sizes[-1])
    sheet = variants.spreadsheet(lab.scratch("sheet") / "prompts.csv", library.prompts)
    checkouts = _check_out(revision, lab.scratch("release")), _ROOT
    paths = [os.pathsep.join(str(checkout / package) for package in _PACKAGES) for checkout in checkouts]
    rows = list(_rows(lab, *(_commands(lab, library, sheet, path) for path in paths)))
    with ExitStack() as stack:
        rows += _rows(lab, *[_requests(lab, library, path, stack) for path in paths])
    table = Table(title, ["", f"`{revision}`", "Now (ratio)"])
    for row in rows:
        table.add(*row)
    yield table
