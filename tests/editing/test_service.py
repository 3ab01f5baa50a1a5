"""Saving, deleting, restoring, renaming and moving, on real folders."""

import pytest

from promptc.editing import change, history, prompts, storage
from promptc.editing.blanks import rename_blank, rename_shared
from promptc.editing.history import History
from promptc.editing.merging import merge_text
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
    assert prompts.restore(opened(team.folder), gone) == "support/reply.yaml"
    assert says(team.folder) == ("EU rules", "At Acme. Bye.")
    assert History(team.folder).deleted() == []


@pytest.mark.parametrize("path", ["support/reply.yaml", "support/eu.md", "_shared/voice.md"])
def test_a_file_in_the_first_releases_trash_comes_back_too(team, path):
    write(team.folder, {f".trash/1700000000000000000-{path.partition('/')[2]}": FILES[path]})
    (team.folder / path).unlink()
    [gone] = History(team.folder).deleted()
    assert prompts.restore(opened(team.folder), gone) == path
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
    assert move_file(team, "_shared/voice.md", "_words/tone.md") == ["support/reply.yaml"]
    assert says(team.folder) == ("EU rules", "At Acme. Bye.")


def test_a_file_that_an_answer_picks_is_not_moved(team):
    with pytest.raises(PromptcError, match="picks this file by an answer"):
        move_file(team, "support/eu.md", "europe.md")
    assert says(team.folder)[0] == "EU rules"


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("Support/new", "folder called support"), ("con", "Windows keeps"), ("old", "taken by `broken.yaml`")],
)
def test_a_name_that_would_cause_trouble_is_refused_with_the_reason(team, typed, reason):
    write(team.folder, {"broken.yaml": "aliases: [old]\ntemplate: a: b\n"})
    with pytest.raises(PromptcError, match=reason):
        prompts.rename(opened(team.folder), "support/reply.yaml", typed, keep_alias=True)
    assert History(team.folder).versions("support/reply.yaml") == []


def test_a_renamed_blank_takes_its_uses_along_and_nothing_else():
    text = (
        "arguments:\n  @: Who.  # who\nmessages:\n  - when: @ != 'who'\n"
        "    user: |\n      who {{ @ | upper }} {{ x.who }}\n"
        "      {% for who in [@] %}{{ who }}{% endfor %}\nexamples:\n  - arguments: {@: who}\n"
    )
    assert rename_blank(text.replace("@", "who"), "who", "person") == text.replace("@", "person")


def test_a_renamed_variable_is_followed_into_shared_text(team):
    rename_shared(team, "variables", "company", "firm")
    assert says(team.folder)[1] == "At Acme. Bye."


@pytest.mark.parametrize(
    ("mine", "theirs", "merged"),
    [
        ("A\nb\n", "a\nB\n", "A\nB\n"),
        ("A\nb\n", "A\nb\nc\n", "A\nb\nc\n"),
        ("A\nb\n", "X\nb\n", None),
        ("a\nb\nc\n", "a\nb\nd\n", None),
    ],
)
def test_changes_to_different_lines_merge(mine, theirs, merged):
    assert merge_text("a.md", "a\nb\n", mine, theirs) == merged
