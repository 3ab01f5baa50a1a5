"""The benchmark command."""

import os
import platform
import sys
import tempfile
import time
import traceback
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path

import click
import psutil

from . import peers
from .lab import Lab
from .sections import (
    browser,
    changes,
    choices,
    commands,
    features,
    hosting,
    http,
    interfaces,
    launch,
    payloads,
    people,
    release,
    requests,
    scaling,
    watching,
)

SECTIONS = {
    "launch": launch.run,
    "requests": requests.run,
    "http": http.run,
    "watching": watching.run,
    "release": release.run,
    "interfaces": interfaces.run,
    "features": features.run,
    "commands": commands.run,
    "scaling": scaling.run,
    "payloads": payloads.run,
    "studio": browser.run,
    "people": people.run,
    "hosting": hosting.run,
    "changes": changes.run,
    "choices": choices.run,
}


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(models, platform.machine())


def _preamble(lab: Lab) -> str:
    memory = psutil.virtual_memory().total / 2**30
    software = [f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in ("promptc-mcp", "mcp", "jinja2"))]
    software += peers.versions() if lab.with_peers else []
    return (
        f"- Machine: {_processor()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}.\n"
        f"- Software: {', '.join(software)}.\n"
        f"- Medians of {lab.repeats} turns, or of fewer for a trial that has already taken {lab.patience:g} s.\n"
        "- A ratio, in brackets, is to the hand-written `MCPServer`, unless the table says otherwise.\n"
    )


def _run(name: str, lab: Lab) -> bool:
    start = time.perf_counter()
    try:
        for table in SECTIONS[name](lab):
            if table.rows:
                print(table)
    except Exception:  # the other sections are still worth having
        traceback.print_exc(limit=-3)
        return False
    finally:
        late = ", past --minutes" if time.monotonic() > lab.deadline else ""
        print(f"[{name} took {time.perf_counter() - start:.0f} s{late}]", file=sys.stderr)
    return True


def _sizes(text: str) -> list[int]:
    sizes = sorted({int(word) for word in text.split(",")})
    if sizes[0] < 10:
        raise click.BadParameter("It takes at least 10 prompts to have the mix that the sections need.")
    return sizes


@click.command(context_settings={"show_default": True})
@click.option("--only", type=click.Choice(list(SECTIONS)), multiple=True, help="Run this section. May be repeated.")
@click.option("--sizes", type=_sizes, default="20,1000,10000", metavar="N,N,...", help="How many prompts.")
@click.option("--repeats", type=click.IntRange(1), default=5, help="Turns for each trial.")
@click.option("--patience", default=5.0, metavar="SECONDS", help="A trial that has taken this long gets no more turns.")
@click.option("--minutes", default=8.0, help="After this long, each trial gets one turn.")
@click.option("--against", metavar="REVISION", help="An earlier release, in git. Default: the latest tag.")
@click.option("--seconds", default=1.0, help="One spell of HTTP load. An idle server is watched for five.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Leave the generated files under here.")
@click.option("--no-peers", is_flag=True, help="Leave out FastMCP and TypeScript, which are installed on first use.")
def main(
    only: tuple[str, ...],
    sizes: list[int],
    repeats: int,
    patience: float,
    minutes: float,
    against: str | None,
    seconds: float,
    keep: Path | None,
    no_peers: bool,
) -> None:
    """Measure promptc beside its peers, and print Markdown.

    Sections that need one library use the second largest size, and those that show growth use the largest two.
    A server that gives the wrong text fails its section, and the run.
    """
    sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)  # type: ignore[union-attr]
    with nullcontext(keep / "promptc-benchmarks") if keep else tempfile.TemporaryDirectory() as home:
        deadline = time.monotonic() + 60 * minutes
        lab = Lab(Path(home).resolve(), sizes, repeats, patience, seconds, not no_peers, deadline, against)
        lab.home.mkdir(parents=True, exist_ok=True)
        print(_preamble(lab))
        if failed := [name for name in only or SECTIONS if not _run(name, lab)]:
            raise click.ClickException(f"These sections failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
