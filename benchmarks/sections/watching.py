"""A server that watches its folder: how soon a client has a saved edit, and what it costs to wait for one."""

import json
import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import psutil

from ..clients import StdioClient, over_stdio
from ..corpus.catalog import save_by_rename
from ..corpus.prompts import Prompt
from ..lab import FOLDER, Lab, Library
from ..report import Table, grid

_PARTIAL = "a partial that one prompt in 16 includes"

Save = Callable[[Path, bytes], object]


def _until_idle(client: StdioClient) -> None:
    process = psutil.Process(client.process.pid)
    while process.cpu_percent(0.05) > 25:
        pass


def _edit(client: StdioClient, prompt: Prompt, path: Path, save: Save) -> list[float]:
    """Milliseconds until the client, asking again when notified, has the new text; and until the server is idle."""
    mark = uuid.uuid4().hex
    content = path.read_bytes().replace(b"material:\n\n", f"material: {mark}\n\n".encode())
    content = content.replace(b"You work", f"{mark} You work".encode())
    start, text = time.perf_counter(), ""
    save(path, content)
    while mark not in text:
        client.wait_for("notifications/prompts/list_changed")
        text = json.dumps(client.call("prompts/get", name=prompt.name, arguments=prompt.values()))
    has_it = time.perf_counter()
    _until_idle(client)
    return [(has_it - start) * 1000, (time.perf_counter() - start) * 1000]


def _edit_and_undo(client: StdioClient, prompt: Prompt, path: Path, save: Save, pause: float) -> list[float]:
    original = path.read_bytes()
    try:
        time.sleep(pause)
        client.call("prompts/list")  # to pass over the notifications so far
        figures = _edit(client, prompt, path, save)
        client.call("prompts/list")
    finally:
        save(path, original)
    client.wait_for("notifications/prompts/list_changed")
    _until_idle(client)
    return figures


def _idle_percent(client: StdioClient, seconds: float) -> float:
    process = psutil.Process(client.process.pid)
    return float(process.cpu_percent(seconds))


def _edits(library: Library) -> dict[str, tuple[Prompt, Path, Save]]:
    """The prompt that is asked for is the last of those that share its partial."""
    prompt, partial_name = next(
        (prompt, block.subject)
        for prompt in sorted(library.prompts, key=lambda prompt: prompt.path, reverse=True)
        for block in prompt.messages[-1].blocks
        if block.kind == "include"
    )
    path, shared = library.folder / prompt.path, library.folder / f"_shared/{partial_name}.md"
    return {
        "a prompt, in place": (prompt, path, Path.write_bytes),
        "a prompt, by rename": (prompt, path, save_by_rename),
        _PARTIAL: (prompt, shared, Path.write_bytes),
    }


def run(lab: Lab) -> Iterator[Table]:
    figures = {}
    for size in lab.large_sizes:
        library = lab.library(size)
        with over_stdio(library.server(FOLDER)) as client:
            client.call("prompts/list")
            time.sleep(2 * lab.seconds)  # it rescans once when the watch begins
            percent = _idle_percent(client, 5 * lab.seconds)
            trials = {
                label: partial(_edit_and_undo, client, *edit, lab.seconds / 5)
                for label, edit in _edits(library).items()
            }
            medians = lab.compare(trials)
        column = f"{size:,} prompts"
        figures |= {(f"Saving {label}, ms", column): ms[:1] for label, ms in medians.items()}
        figures["The same, until all of those are checked, ms", column] = medians[_PARTIAL][1:]
        figures["Idle, in percent of a core", column] = [percent]
    yield grid("From a saved edit to a client having it", "", figures)
