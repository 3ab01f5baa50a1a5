"""Comparing with git after one file has changed: `diff`, and the studio's Send for review."""

import json
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

from ..corpus import catalog, variants
from ..lab import Lab, Library, promptc, timed
from ..report import Table, grid


def _git(folder: Path, *arguments: str | Path) -> None:
    who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", "-C", folder, *who, *arguments], check=True, capture_output=True)


def _clone(home: Path, library: Library) -> Path:
    """A repository that has the library in `catalog`, and a shared one that has the same."""
    clone = catalog.write(home / "clone/catalog", catalog.files(library.prompts)).parent
    _git(home, "init", "--bare", "-b", "main", "shared.git")
    _git(clone, "init", "-b", "main")
    _git(clone, "add", "-A")
    _git(clone, "commit", "-m", "All")
    _git(clone, "remote", "add", "origin", home / "shared.git")
    _git(clone, "push", "-u", "origin", "main")
    return clone


def _diff_again(lab: Lab, clone: Path, library: Library) -> float:
    catalog.write(clone / "catalog", variants.edited(library.prompts[-1:], variants.REVISED))
    command = promptc("diff", "main:catalog", "catalog", cache=clone.parent / "cache")
    with chdir(clone):
        timed(command)
        return lab.compare({"diff": lambda: timed(command)})["diff"][0]


def _review(clone: Path) -> dict[str, float]:
    settings = clone / "catalog/promptc.yaml"
    settings.write_bytes(settings.read_bytes().replace(b"Ledger", b"Journal").replace(b"Acme", b"Zenith"))
    program = promptc("studio", clone / "catalog", "--no-open", "--port", "0", cache=clone.parent / "cache")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(
        program.command, env=program.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as studio:
        try:
            address = studio.stdout.readline().decode().strip().rstrip("/")

            def call(name: str, **body: Any) -> tuple[Any, float]:
                request = urllib.request.Request(
                    f"{address}/api/{name}", json.dumps(body).encode(), {"Content-Type": "application/json"}
                )
                start = time.perf_counter()
                with opener.open(request) as response:
                    return json.load(response), (time.perf_counter() - start) * 1000

            call("search", query="a")  # it waits for the work that the studio does at its start
            changes, listing = call("review-changes")
            chosen = {"before": changes["before"], "paths": ["promptc.yaml"]}
            return {
                "Send for review: the list of files": listing,
                "Its comparison after a widely used setting changed: the first screen": call(
                    "review-diff", **chosen, is_first_look=True
                )[1],
                "The same, all of it": call("review-diff", **chosen)[1],
            }
        finally:
            studio.terminate()


def run(lab: Lab) -> Iterator[Table]:
    figures = {}
    for size in lab.large_sizes:
        library, column = lab.library(size), f"{size:,} prompts"
        clone = _clone(lab.scratch("changes"), library)
        figures["`diff` against a branch, the second time", column] = [_diff_again(lab, clone, library)]
        figures |= {(label, column): [milliseconds] for label, milliseconds in _review(clone).items()}
    yield grid("Comparing with git, after one file has changed", "ms", figures)
