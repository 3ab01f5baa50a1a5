"""`usage`."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import click
from wcwidth import wcswidth

from promptc_runtime import PromptcError
from promptc_runtime.model import Json

from ..diagnostics.report import one_line


class _Use(NamedTuple):
    prompt: str
    app: str
    week: str
    """The date of its Monday."""
    team: str = ""
    person: str = ""
    program: str = ""


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a row for each prompt, app, week and caller.")
def command(logs: Sequence[str], as_csv: bool) -> None:
    """A log is the stderr of `promptc serve --log-requests`. Give - to read standard input."""
    uses, offered = Counter[_Use](), set[str]()
    for log in dict.fromkeys(logs):
        its_uses, its_names = _read(log)
        uses += its_uses
        offered |= its_names
    if not uses and not offered:
        raise PromptcError("No prompt is named there. Start the server with --log-requests, and keep its stderr.")
    unused = sorted(offered - {use.prompt for use in uses})
    click.echo(_as_csv(uses, unused) if as_csv else _as_text(uses, unused), nl=False)


def _read(log: str) -> tuple[Counter[_Use], set[str]]:
    """The prompts that were filled in, and those that were on offer when the log last named them."""
    uses, offered, offered_at = Counter[_Use](), set[str](), ""
    for record in _records(log):
        match record:
            case {"event": "offered", "time": str(time), "names": list(names)} if time >= offered_at:
                if time > offered_at:
                    offered, offered_at = set(), time
                offered.update(map(str, names))
            case {"outcome": "ok", "time": str(time), "prompt": str(name)}:
                app = str(record.get("app") or "unknown")
                who = [str(record.get(key) or "") for key in ("team", "user", "program")]
                uses[_Use(name, app, _week(time), *who)] += 1
            case {"outcome": "ok", "time": str(time), "method": "prompts/get", "name": str(name)}:  # from 0.1.0
                uses[_Use(name, "unknown", _week(time))] += 1
    return uses, offered


def _records(log: str) -> Iterator[Json]:
    """Other lines are passed over, and so is whatever a log collector puts before ours."""
    with click.open_file(log, encoding="utf-8", errors="replace") as lines:
        for number, line in enumerate(lines):
            if not number and ("\0" in line or line.startswith(("\x1f", "\ufffd\ufffd"))):
                raise PromptcError(f"{log} is not UTF-8 text. If it is compressed, unpack it first.")
            try:
                record = json.loads(line[line.index('{"') :])
            except (ValueError, RecursionError):
                continue
            yield record


def _week(time: str) -> str:
    try:
        day = datetime.fromisoformat(time).date()
    except ValueError:
        return "unknown"
    return (day - timedelta(day.weekday())).isoformat()


def _as_csv(uses: Counter[_Use], unused: Sequence[str]) -> str:
    """Only a server with an access file logs teams, and only its logs get the columns for who asked."""
    columns = ["prompt", "app", "week", "uses"]
    if any(use.team for use in uses):
        columns += ["team", "person", "program"]
    else:
        uses = Counter(use._replace(person="", program="") for use in uses.elements())
    text = io.StringIO()
    text.write("\ufeff")  # or Excel takes the file for a local code page
    table = csv.DictWriter(text, columns, extrasaction="ignore")
    table.writeheader()
    for use, count in sorted(uses.items()):
        cells = {column: _cell(value) for column, value in use._asdict().items() if value}
        table.writerow(cells | {"uses": count})
    table.writerows({"prompt": _cell(name), "uses": 0} for name in unused)
    return text.getvalue()


def _cell(text: str) -> str:
    """A client chooses its own name, and a spreadsheet runs what starts like a formula. Some split cells at `;`."""
    text = one_line(text).replace(";", ",")
    return text if text[:1].isalnum() else f"'{text}"


def _as_text(uses: Counter[_Use], unused: Sequence[str]) -> str:
    sections = []
    for column in ("prompt", "team", "person", "program", "app"):
        sections.append(_table(column.capitalize(), _totals(uses, column).most_common()))
    sections.append(_table("Week of", sorted(_totals(uses, "week").items())))
    if unused:
        sections.append("Nobody used\n" + "".join(f"{one_line(name)}\n" for name in unused))
    return "\n".join(filter(None, sections))


def _totals(uses: Counter[_Use], column: str) -> Counter[str]:
    totals = Counter[str]()
    for use, count in uses.items():
        if value := getattr(use, column):
            totals[value] += count
    return totals


def _table(heading: str, counts: Sequence[tuple[str, int]]) -> str:
    if not counts:
        return ""
    rows = [(heading, "Uses"), *((one_line(name), f"{count:,}") for name, count in counts)]
    width = max(wcswidth(name) + len(count) for name, count in rows) + 2
    return "".join(f"{name}{count:>{width - wcswidth(name)}}\n" for name, count in rows)
