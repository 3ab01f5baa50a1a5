import os
import shutil
import subprocess
import sys

import pytest

from promptc.workspace import Workspace
from promptc.workspace.stand_ins import problem_of
from support import ROOT, promptc, write

FILES = {
    "promptc.yaml": "variables: {v: one}",
    "sub/p.yaml": "description: d\ntemplate: a {{ v }} {% include '_x.md' %}",
    "_x.md": "one",
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PROMPTC_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def start(folder):
    """What a new process would compile, and the text it would then give."""
    compiled = []
    workspace = Workspace(folder, cached="all")
    workspace.refresh(lambda paths: compiled.extend(paths) or paths)
    prompt = workspace.catalog.find("p")
    return compiled, problem_of(prompt) or workspace.catalog.get("p")["messages"][0]["content"]["text"]


@pytest.mark.parametrize(
    ("change", "text"),
    [
        ({"_x.md": "two"}, "a one two"),
        ({"promptc.yaml": "variables: {v: two}"}, "a two one"),
        ({"sub/p.yaml": FILES["sub/p.yaml"].replace("a {{", "b {{")}, "b one one"),
        ({"sub/_x.md": "a namesake"}, "ambiguous-path"),
        ({"promptc.yaml": "variables: {v: one}\nrules: r.json", "r.json": '{"required": ["title"]}'}, "house-rule"),
    ],
)
def test_the_cache_never_gives_stale_text(tmp_path, home, change, text):
    folder = write(tmp_path / "c", FILES)
    assert start(folder) == (["sub/p.yaml"], "a one one")
    assert start(folder) == ([], "a one one")
    times = {name: (folder / name).stat().st_mtime_ns for name in FILES}
    write(folder, change)
    for name, time in times.items():
        os.utime(folder / name, ns=(time, time))
    assert text in start(folder)[1]


@pytest.mark.parametrize("change", ["version", "code"])
def test_another_promptc_does_not_use_the_cache(tmp_path, home, change):
    folder = write(tmp_path / "c", FILES)
    for package in ("compiler/promptc", "runtime/promptc_runtime"):
        shutil.copytree(ROOT / package, tmp_path / package.partition("/")[2])
    command = [
        sys.executable,
        "-c",
        "from promptc.workspace import Workspace as W; print(len(W('c', cached='all').units))",
    ]

    def cached():
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout.strip()

    promptc("list", folder, cwd=tmp_path)
    assert cached() == b"1"
    file = tmp_path / "promptc_runtime/version.py"
    stamp = file.stat().st_mtime_ns
    if change == "version":
        file.write_text('__version__ = "10.0"')
    os.utime(file, ns=(stamp, stamp if change == "version" else stamp + 10**9))
    assert cached() == b"0"


def test_a_damaged_cache_changes_nothing(tmp_path, home):
    folder = write(tmp_path / "c", FILES)
    start(folder)
    [file] = home.iterdir()
    file.write_bytes(file.read_bytes().replace(b"a {{", b"b {{"))
    assert start(folder) == (["sub/p.yaml"], "a one one")


def test_an_unwritable_cache_changes_nothing(tmp_path, home):
    home.write_text("a file is in the way")
    result = promptc("render", write(tmp_path / "c", FILES), "p")
    assert (result.stdout, result.stderr) == ("a one one\n", "")
