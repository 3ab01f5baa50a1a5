"""A change is written whole or not at all, and never over somebody else's."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest

from promptc.editing import change, storage
from promptc.editing.change import Change
from promptc.editing.history import History
from promptc.source import disk, journal
from promptc.source.files import Files
from support import DEADLINE, needs_links, write
from support.faults import failing, visible
from support.inline import inline

BEFORE = {"a.md": b"a", "b.md": b"b", "old/c.md": b"c", "d.md": b"d"}
AFTER = {"a.md": b"A", "new/c.md": b"C", "d.md": b"d", "more/e.md": b"e"}


def planned(folder):
    made = Change(Files(folder))
    made.write("a.md", "A")
    made.delete("b.md")
    made.write("old/c.md", "C")
    made.move("old/c.md", "new/c.md")
    made.create("more/e.md", "e")
    return made


@pytest.mark.parametrize("step", ["fsync", "replace", "link", "mkdir"])
def test_a_failure_at_any_step_leaves_all_of_a_change_or_none(tmp_path, step):
    failures = 0
    for number in range(14):
        folder = write(tmp_path / str(number), BEFORE)
        try:
            with failing(step, after=number):
                planned(folder).commit()
        except OSError:
            failures += 1
            assert (visible(folder), History(folder).deleted()) == (BEFORE, [])
            assert not (folder / "new").exists()
            planned(folder).commit()
        assert visible(folder) == AFTER
    assert failures or step == "link"  # without links, it copies


def test_a_copy_of_the_folder_from_any_moment_recovers_to_before_or_after(tmp_path, monkeypatch):
    folder, numbers, copies, rename = write(tmp_path / "catalog", BEFORE), count(), [], disk.rename

    def rename_and_copy(*places):
        rename(*places)
        copies.append(shutil.copytree(folder, tmp_path / str(next(numbers))))

    with monkeypatch.context() as patched:
        patched.setattr(disk, "rename", rename_and_copy)
        planned(folder).commit()
    assert any(set(BEFORE) != {path for path in visible(copy) if path[0] != "."} != set(AFTER) for copy in copies)
    for copy in copies:
        journal.recover(copy)
        assert visible(copy) in (BEFORE, AFTER)


KILLED = """
import os, pathlib, sys
from promptc.editing.change import Change
from promptc.source.files import Files
folder, replace = pathlib.Path(sys.argv[1]), os.replace
os.replace = lambda origin, target: os._exit(9) if target.name == "p.yaml" else replace(origin, target)
change = Change(Files(folder))
change.write("promptc.yaml", "variables: {firm: Acme}")
change.write("_note.md", "New")
change.write("p.yaml", "description: d\\ntemplate: '{{ firm }}'")
change.commit()
"""


def test_the_next_command_after_a_kill_finds_the_catalog_as_it_was_but_for_what_was_edited_since(tmp_path):
    files = {"promptc.yaml": b"variables: {company: Acme}", "p.yaml": b"description: d\ntemplate: '{{ company }}'"}
    write(tmp_path, files | {"_note.md": "Old"})
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path], timeout=DEADLINE).returncode == 9
    assert b"firm" in visible(tmp_path)["promptc.yaml"]
    write(tmp_path, {"_note.md": "Edited since"})
    assert inline("check", tmp_path).returncode == 0
    assert visible(tmp_path) == files | {"_note.md": b"Edited since"}


def test_a_save_after_another_process_was_killed_first_takes_back_its_half_change(tmp_path):
    before = {"promptc.yaml": b"variables: {company: Acme}", "p.yaml": b"description: d", "_note.md": b"Old"}
    files = Files(write(tmp_path, before))
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path], timeout=DEADLINE).returncode == 9
    change.create(files, "other.md", "Mine")
    assert visible(tmp_path) == before | {"other.md": b"Mine"}


def test_a_list_of_steps_that_came_with_a_copy_moves_nothing_outside_the_catalog(tmp_path):
    folder = write(tmp_path / "catalog", {"a.md": "a"})
    info = (folder / "a.md").stat()
    steps = [["../planted.md", "a.md", [info.st_size, info.st_mtime_ns], ""]]
    write(folder, {f"{journal.FOLDER}/steps.json": json.dumps(steps)})
    journal.recover(folder)
    assert visible(tmp_path) == {"catalog/a.md": b"a"}


@pytest.mark.parametrize("path", ["a.md", "b.md", "old/c.md", "new/c.md", "more/e.md"])
def test_nothing_is_written_over_what_somebody_saved_meanwhile(tmp_path, path):
    made = planned(write(tmp_path, BEFORE))
    write(tmp_path, {path: "theirs"})
    with pytest.raises((storage.Conflict, storage.Taken)):
        made.commit()
    assert visible(tmp_path) == BEFORE | {path: b"theirs"}


def test_a_save_from_an_older_version_is_refused(tmp_path):
    files = Files(write(tmp_path, {"a.md": "newer"}))
    with pytest.raises(storage.Conflict):
        change.save(files, "a.md", "mine", storage.version(b"older"))
    assert visible(tmp_path) == {"a.md": b"newer"}


def test_of_changes_that_race_none_is_lost(tmp_path):
    files = Files(write(tmp_path, {"count.md": ""}))

    def add_one(_):
        while True:
            with suppress(storage.Conflict):
                made = Change(files)
                made.write("count.md", made.read_text("count.md") + "x")
                return made.commit(keeps_history=False)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(40)))
    assert visible(tmp_path) == {"count.md": b"x" * 40}


def test_one_write_protected_file_stops_all_of_a_change(tmp_path):
    (write(tmp_path, BEFORE) / "old/c.md").chmod(0o444)
    with pytest.raises(PermissionError):
        planned(tmp_path).commit()
    assert visible(tmp_path) == BEFORE


@needs_links
def test_a_link_is_deleted_and_written_through_as_a_link(tmp_path):
    write(tmp_path, {"real.md": "old"})
    for name in ("one.md", "two.md"):
        os.symlink("real.md", tmp_path / name)
    made = Change(Files(tmp_path))
    made.write("one.md", "new")
    made.delete("two.md")
    made.commit()
    assert (tmp_path / "one.md").is_symlink()
    assert visible(tmp_path) == {"real.md": b"new", "one.md": b"new"}
