"""promptc replaces only what is its own, and a file keeps all but its content."""

import os
import stat
import subprocess
import sys
import threading

import pytest

from promptc.editing.fix import repair
from promptc.source import disk
from promptc.workspace import Workspace
from support import DEADLINE, needs_links, write
from support.inline import inline

SLIP, MENDED = "titel: T\ndescription: d\ntemplate: Hi\n", "title: T\ndescription: d\ntemplate: Hi\n"


@pytest.mark.parametrize("content", [b"description: d\ntemplate: Mine\n", b"PK\3\4" + bytes(26) + b"word/document.xml"])
def test_a_build_replaces_no_file_that_is_not_a_bundle(tmp_path, content):
    write(tmp_path, {"c/p.yaml": MENDED, "notes": content})
    result = inline("build", "c", "-o", "notes", cwd=tmp_path)
    assert (result.returncode, (tmp_path / "notes").read_bytes()) == (1, content)
    assert "not a bundle" in result.stderr


def test_a_build_replaces_an_empty_file_and_a_bundle_that_was_cut_short(tmp_path):
    out = write(tmp_path, {"c/p.yaml": MENDED, "out": ""}) / "out"
    assert inline("build", tmp_path / "c", "-o", out).returncode == 0
    out.write_bytes((whole := out.read_bytes())[:100])
    inline("build", tmp_path / "c", "-o", out)
    assert out.read_bytes() == whole


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_build_leaves_a_pipe_alone(tmp_path):
    os.mkfifo(write(tmp_path, {"c/p.yaml": MENDED}) / "pipe")
    assert inline("build", "c", "-o", "pipe", cwd=tmp_path).returncode == 1
    assert (tmp_path / "pipe").is_fifo()


def test_a_write_protected_file_is_not_fixed_and_the_others_are(tmp_path):
    (write(tmp_path, {"a.yaml": SLIP, "b.yaml": SLIP}) / "a.yaml").chmod(0o444)
    assert "write-protected" in inline("check", "--fix", tmp_path).stderr
    assert [(tmp_path / name).read_text() for name in ("a.yaml", "b.yaml")] == [SLIP, MENDED]


def test_a_fix_does_not_undo_a_save_that_came_meanwhile(tmp_path):
    workspace = Workspace(write(tmp_path, {"a.yaml": SLIP}))
    workspace.refresh()
    write(tmp_path, {"a.yaml": "# New\n" + SLIP})
    list(repair(workspace))
    assert (tmp_path / "a.yaml").read_text() == "# New\n" + MENDED


@needs_links
def test_a_file_keeps_its_mode_and_its_links(tmp_path):
    (file := write(tmp_path, {"file": "old"}) / "file").chmod(0o640)
    (tmp_path / "soft").symlink_to(file)
    os.link(file, tmp_path / "hard")
    disk.save(tmp_path / "soft", b"new")
    assert (tmp_path / "soft").is_symlink()
    assert ((tmp_path / "hard").read_text(), stat.S_IMODE(file.stat().st_mode)) == ("new", 0o640)


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root")
def test_what_root_writes_in_a_persons_folder_is_that_persons(tmp_path):
    for path in (write(tmp_path, {"old": "old"}), tmp_path / "old"):
        os.chown(path, 1234, 1234)
    disk.save(tmp_path / "old", b"new")
    disk.create(tmp_path / "new/file", b"new")
    assert {path.stat().st_uid for path in tmp_path.rglob("*")} == {1234}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda file: disk.save(file, b"new"), {"file": "new"}),
        (lambda file: disk.rename(file, file.with_name("moved")), {"moved": "old"}),
        (disk.remove, {}),
    ],
)
def test_a_file_that_another_program_has_open_is_changed_once_it_lets_go(tmp_path, change, expected):
    with (file := write(tmp_path, {"file": "old"}) / "file").open("rb") as stream:
        letting_go = threading.Timer(0.1, stream.close)
        letting_go.start()
        change(file)
        letting_go.join()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == expected


def test_processes_that_hold_the_lock_take_turns(tmp_path):
    script = """
import pathlib, sys
from promptc.source import disk
file = pathlib.Path(sys.argv[1])
print(flush=True)
sys.stdin.read()
for _ in range(50):
    with disk.locked(file.parent):
        disk.save(file, file.read_bytes() + b"x")
"""
    command = [sys.executable, "-c", script, file := write(tmp_path, {"file": ""}) / "file"]
    both = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        process.stdin.close()
    assert [process.wait(DEADLINE) for process in both] == [0, 0]
    assert file.read_bytes() == b"x" * 100


def test_a_failed_write_leaves_the_old_content_and_no_litter(tmp_path):
    with pytest.raises(KeyboardInterrupt), disk.replacing(write(tmp_path, {"file": "old"}) / "file") as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert not disk.create(tmp_path / "file", b"other")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}
