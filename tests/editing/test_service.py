"""Saving, deleting, restoring, renaming and moving, on real folders."""

import stat
import sys

import pytest

from promptc.editing import change, history, prompts, restoring, storage
from promptc.editing.history import History
from promptc.editing.moving import move_file
from promptc.editing.unsaved import Draft, Unsaved
from promptc.workspace import Workspace
from promptc_runtime import PromptcError
from support import write

FILES = {
    "promptc.yaml": "name: team\nvariables: {company: Acme}\n",
    "_shared/voice.md": 'At {{ company }}. {% include "end.md" %}',
    "_shared/end.md": "Bye.",
    "support/eu.md": "EU rules",
    "support/us.md": "US rules",
    "support/reply.yaml": "description: d\narguments:\n  region: {choices: [eu, us]}\nmessages:\n"
    '  - resource: "{{ region }}.md"\n  - user: |\n      {% include "_shared/voice.md" %}\n',
}


def opened(folder):
    workspace = Workspace(folder)
    workspace.refresh()
    return workspace


def says(folder, name="reply"):
    workspace = opened(folder)
    assert not workspace.diagnostics()
    resource, text = (m["content"] for m in workspace.catalog.get(name, {"region": "eu"})["messages"])
    return resource["resource"]["text"], text["text"]


def save(workspace, path, text):
    change.save(workspace.files, path, text, storage.version(storage.read(workspace.files, path)))


@pytest.fixture
def team(tmp_path):
    return opened(write(tmp_path, FILES))


def test_every_save_and_what_it_replaced_is_kept_where_git_ignores_it(team):
    save(team, "_shared/end.md", "One")
    write(team.folder, {"_shared/end.md": "By hand"})
    save(team, "_shared/end.md", "Two")
    kept = History(team.folder)
    assert [kept.read(version.id) for version in kept.versions("_shared/end.md")] == [
        b"Two",
        b"By hand",
        b"One",
        b"Bye.",
    ]
    assert (team.folder / ".history/.gitignore").read_text() == "*\n"


def test_the_history_is_bounded_and_gives_up_a_deleted_file_last(team, monkeypatch):
    monkeypatch.setattr(history, "MOST_VERSIONS", 4)
    change.delete(team.files, "support/us.md")
    for n in range(10):
        save(team, "_shared/end.md", str(n))
    kept = History(team.folder)
    assert [kept.read(version.id) for version in kept.versions("_shared/end.md")] == [b"9", b"8", b"7"]
    assert [version.path for version in kept.deleted()] == ["support/us.md"]


def test_a_deleted_file_comes_back_where_it_was(team):
    change.delete(team.files, "support/reply.yaml")
    [gone] = History(team.folder).deleted()
    assert restoring.restore(opened(team.folder), gone) == "support/reply.yaml"
    assert says(team.folder) == ("EU rules", "At Acme. Bye.")
    assert History(team.folder).deleted() == []


@pytest.mark.parametrize("path", ["support/reply.yaml", "support/eu.md", "_shared/voice.md"])
def test_a_file_in_the_first_releases_trash_comes_back_too(team, path):
    write(team.folder, {f".trash/1700000000000000000-{path.partition('/')[2]}": FILES[path]})
    (team.folder / path).unlink()
    [gone] = History(team.folder).deleted()
    assert restoring.restore(opened(team.folder), gone) == path
    assert History(team.folder).deleted() == []


def test_a_moved_prompt_keeps_its_files_its_history_and_its_unsaved_text(team):
    Unsaved(team.folder).put("support/reply.yaml", Draft("typed", None))
    path = prompts.rename(team, "support/reply.yaml", "sales/answer", keep_alias=True, title="Answer")
    assert says(team.folder, "answer") == says(team.folder, "reply") == ("EU rules", "At Acme. Bye.")
    assert Unsaved(team.folder).paths() == [path]
    assert len(History(team.folder).versions(path)) == 2


def test_a_prompt_that_gets_a_capital_still_answers_to_its_old_name(team, tmp_path):
    probe = write(tmp_path / "probe", {"a": ""})
    (probe / "a").replace(probe / "A")
    if [path.name for path in probe.iterdir()] != ["A"]:
        pytest.skip("Wine 10 ignores a rename that changes only capitals")
    prompts.rename(team, "support/reply.yaml", "support/Reply", keep_alias=True)
    assert says(team.folder, "Reply") == says(team.folder, "reply")


def test_moved_shared_text_is_still_found_and_finds_what_it_includes(team):
    move_file(team, "_shared/voice.md", "_words/tone.md")
    assert says(team.folder) == ("EU rules", "At Acme. Bye.")


def test_a_file_that_an_answer_picks_is_not_moved(team):
    with pytest.raises(PromptcError, match="picks this file by an answer"):
        move_file(team, "support/eu.md", "europe.md")
    assert says(team.folder)[0] == "EU rules"


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("Support/new", "folder called support"),
        ("Support/reply", "folder called support"),
        ("con", "Windows keeps"),
        ("old", "taken by `broken.yaml`"),
    ],
)
def test_a_name_that_would_cause_trouble_is_refused_with_the_reason(team, typed, reason):
    write(team.folder, {"broken.yaml": "aliases: [old]\ntemplate: a: b\n"})
    with pytest.raises(PromptcError, match=reason):
        prompts.rename(opened(team.folder), "support/reply.yaml", typed, keep_alias=True)
    assert History(team.folder).versions("support/reply.yaml") == []


def test_a_deleted_prompt_stays_among_the_deleted_when_another_takes_its_name(team):
    change.delete(team.files, "support/reply.yaml")
    prompts.create(opened(team.folder), "support/reply.yaml", "description: d\ntemplate: Another\n")
    [gone] = History(team.folder).deleted()
    assert History(team.folder).versions("support/reply.yaml") == []
    with pytest.raises(storage.Taken):
        restoring.restore(opened(team.folder), gone)
    assert restoring.restore(opened(team.folder), gone, "first", "First") == "support/first.yaml"
    assert says(team.folder, "first") == ("EU rules", "At Acme. Bye.")
    assert History(team.folder).deleted() == []


def test_a_deleted_prompt_does_not_come_back_under_a_name_that_a_prompt_elsewhere_has_now(team):
    change.delete(team.files, "support/reply.yaml")
    write(team.folder, {"answer.yaml": "aliases: [reply]\ndescription: d\ntemplate: Another\n"})
    with pytest.raises(storage.Taken, match=r"taken by `answer\.yaml`"):
        restoring.restore(opened(team.folder), *History(team.folder).deleted())


def test_wording_from_before_a_rename_comes_back_without_the_old_name_or_place(team):
    save(team, "support/reply.yaml", "title: Reply\n" + FILES["support/reply.yaml"] + "      Old\n")
    save(team, "support/reply.yaml", "title: Reply\n" + FILES["support/reply.yaml"] + "      New\n")
    path = prompts.rename(opened(team.folder), "support/reply.yaml", "sales/answer", keep_alias=True, title="Answer")
    old = History(team.folder).versions(path)[2]
    now = opened(team.folder)
    save(now, path, restoring.earlier_wording(now, path, old.id, (team.folder / path).read_text()))
    assert says(team.folder, "reply") == says(team.folder, "answer") == ("EU rules", "At Acme. Bye.\nOld")
    assert opened(team.folder).units[path].title == "Answer"


def test_a_file_that_is_too_large_to_bring_back_is_not_deleted(team, monkeypatch):
    monkeypatch.setattr(history, "LARGEST_FILE", 5)
    with pytest.raises(PromptcError, match="could not be brought back"):
        change.delete(team.files, "support/eu.md")
    assert says(team.folder)[0] == "EU rules"


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
def test_what_history_keeps_of_a_private_file_is_as_private(team):
    (team.folder / "_shared/end.md").chmod(0o600)
    Unsaved(team.folder).put("_shared/end.md", Draft("Bye, typed.", "Bye."))
    save(team, "_shared/end.md", "Bye now.")
    move_file(opened(team.folder), "_shared/end.md", "end.md")
    change.delete(opened(team.folder).files, "end.md")
    copies = [file for file in team.folder.rglob("*") if file.is_file() and b"Bye" in file.read_bytes()]
    assert {stat.S_IMODE(file.stat().st_mode) for file in copies} == {0o600}
