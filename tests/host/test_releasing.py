"""Releases under crashes, a full disk and a remote repository, and the quota. These run in the test's own process."""

import errno
import os
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

import promptc as library
from promptc.editing import change
from promptc.editing.unsaved import Draft
from promptc.host import allowance, approving, quota, sending
from promptc.host.home import Home
from promptc.host.remote import Remote
from promptc.host.repository import Repository
from promptc.host.supervisor import TeamRules
from promptc.host.team import Team, begin
from promptc.host.teams import Teams
from promptc.host.working_copy import WorkingCopy
from promptc.source import disk
from promptc.source.files import Files
from promptc_runtime import PromptcError
from promptc_runtime.server.access_file import parse_rules
from promptc_runtime.server.people import Person
from promptc_runtime.server.rules import Team as Settings
from support import needs_links, write
from support.host import OWN_GIT
from support.repository import commit, git, needs_git
from support.served import prompt

pytestmark = needs_git

ANA = Person("ana@example.com", "Ana", "ana@example.com", rights={"main": "approve"})


@pytest.fixture(autouse=True)
def own_git(monkeypatch):
    for name, value in OWN_GIT.items():
        monkeypatch.setenv(name, value)


def opened(home, **settings):
    team = Team(Home(home), "main", Settings(**settings), [])
    approving.follow(team)
    return team


def started(tmp_path):
    begin(
        Repository(Home(tmp_path / "host").repository("main")), Files(write(tmp_path / "c", {"a.yaml": prompt("Old")}))
    )
    return opened(tmp_path / "host")


def served(team):
    catalog = library.load(team.home.bundle("main"))
    return {name: catalog.render(name).messages[0].content.text for name in catalog.by_name}


def sent(team, files):
    copy = WorkingCopy(team, ANA.id)
    copy.catch_up()
    copy.write({path: prompt(text).encode() for path, text in files.items()})
    return sending.send(copy, files, "A change", None, ANA).number


def approve(team, number):
    return approving.approve(team, number, approving.of_review(team, team.reviews.get(number)).version, ANA)


def before_each_write(monkeypatch, interrupt):
    """Every file is put in place by a rename, and git's by the commands that are named here."""
    rename, run = disk.rename, Repository.run

    def renaming(*paths):
        interrupt()
        rename(*paths)

    def running(repository, *arguments, **options):
        if arguments[0] in ("update-ref", "fast-import"):
            interrupt()
        return run(repository, *arguments, **options)

    monkeypatch.setattr(disk, "rename", renaming)
    monkeypatch.setattr(Repository, "run", running)


OLD, NEW = {"a": "Old"}, {"a": "New", "b": "New"}


def check_whole(team, number):
    """The review is published exactly if it is served, it can still be published if not, and nobody has lost work."""
    assert (served(team), team.reviews.get(number).state) in [(OLD, "waiting"), (NEW, "published")]
    if served(team) == OLD:
        approve(team, number)
    ben = WorkingCopy(team, "ben")
    ben.catch_up()
    assert served(team) == NEW and (ben.changed(), ben.clashes) == (["own.yaml"], [])
    assert ben.read(["b.yaml", "own.yaml"]) == {"b.yaml": prompt("New").encode(), "own.yaml": b"mine"}


def test_a_kill_at_any_write_of_a_release_or_of_its_arrival_leaves_the_old_or_the_new(tmp_path, monkeypatch):
    team, copies = started(tmp_path), []
    number, ben = sent(team, {"a.yaml": "New", "b.yaml": "New"}), WorkingCopy(team, "ben")
    ben.write({"own.yaml": b"mine"})
    with monkeypatch.context() as patch:
        before_each_write(patch, lambda: copies.append(shutil.copytree(team.home.root, tmp_path / f"{len(copies)}")))
        approve(team, number)
        ben.catch_up()
    outcomes = []
    for copy in copies:
        outcomes.append(served(restarted := opened(copy)))
        check_whole(restarted, number)
    assert (outcomes[0], outcomes[-1]) == (OLD, NEW)


@pytest.mark.parametrize("writes", range(8))
def test_a_disk_that_fills_up_during_a_release_leaves_the_old_or_the_new(tmp_path, monkeypatch, writes):
    team = started(tmp_path)
    number, room = sent(team, {"a.yaml": "New", "b.yaml": "New"}), iter(range(writes))
    WorkingCopy(team, "ben").write({"own.yaml": b"mine"})

    def fill():
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, suppress(OSError):
        before_each_write(patch, fill)
        approve(team, number)
    assert served(team) in (OLD, NEW)
    approving.follow(team)
    assert team.problems == []
    check_whole(team, number)


def test_a_review_that_is_sent_again_while_its_approval_is_checked_is_not_published(tmp_path, monkeypatch):
    team = started(tmp_path)
    number = sent(team, {"a.yaml": "First"})
    with monkeypatch.context() as patch, pytest.raises(approving.Outdated, match="has just changed this review"):
        patch.setattr(approving, "check_builds", lambda _: sent(team, {"a.yaml": "Second"}))
        approve(team, number)
    assert served(team) == OLD
    approve(team, number)
    assert served(team) == {"a": "Second"}


def test_a_commit_that_was_never_released_cannot_be_rolled_back_to(tmp_path):
    team = started(tmp_path)
    review, release = team.reviews.get(sent(team, {"a.yaml": "Not approved"})), team.release
    stray = team.repository.commit(release.commit, release.folder, review.tree, review.author, review.author, "Stray")
    with pytest.raises(PromptcError, match="no such release"):
        approving.roll_back(team, stray, approving.of_review(team, review).version, ANA)
    assert served(team) == OLD


def test_a_release_after_a_restart_holds_neither_drafts_nor_earlier_wording(tmp_path):
    files = {"a.yaml": prompt("Old"), "b.yaml": prompt("Kept"), "c.yaml": prompt("Unfinished") + "draft: yes\n"}
    begin(Repository(Home(tmp_path / "host").repository("main")), Files(write(tmp_path / "c", files)))
    opened(tmp_path / "host")
    team = opened(tmp_path / "host")
    approve(team, sent(team, {"a.yaml": "New"}))
    bundle = team.home.bundle("main").read_bytes()
    assert [bundle.count(text) for text in (b'"Old', b'"Unfinished', b'"Kept', b'"New')] == [0, 0, 1, 1]


def test_a_release_that_no_longer_builds_after_an_upgrade_stays_served_and_can_be_mended(tmp_path):
    home = started(tmp_path).home
    home.release_record("main").unlink()
    begin(Repository(home.repository("main")), Files(write(tmp_path / "c", {"a.yaml": prompt("'{{ nothing }}'")})))
    team = opened(home.root)
    assert "`a.yaml`" in team.problems[0] and served(team) == OLD
    approve(team, sent(team, {"a.yaml": "Mended"}))
    assert (team.problems, served(team)) == ([], {"a": "Mended"})


class Engineers:
    def __init__(self, tmp_path):
        self.clone = write(tmp_path / "clone", {"catalog/a.yaml": prompt("Old"), "app.py": "", "catalog/.keep": ""})
        commit(self.clone)
        self.remote = tmp_path / "remote.git"
        git(tmp_path, "clone", "-q", "--bare", self.clone, self.remote)
        git(self.clone, "remote", "add", "origin", self.remote)
        self.team = opened(tmp_path / "host", repository="../remote.git", folder="catalog")

    def push(self, files):
        git(self.clone, "pull", "-q", "origin", "main")
        commit(write(self.clone, files))
        git(self.clone, "push", "-q", "origin", "main")

    def refuse(self, pattern, words="Not here"):
        hook = f'#!/bin/sh\ncase "$1" in {pattern}) echo "{words}"; exit 1;; esac\n'
        (write(self.remote, {"hooks/update": hook}) / "hooks/update").chmod(0o755)


def test_the_engineers_repository_is_the_truth_and_a_release_is_pushed_on_top_of_it(tmp_path):
    engineers = Engineers(tmp_path)
    team = engineers.team
    number = sent(team, {"b.yaml": "Ana's"})
    seen = approving.of_review(team, team.reviews.get(number)).version
    engineers.push({"catalog/a.yaml": prompt("Pushed")})
    with pytest.raises(PromptcError, match="changed while you read it"):
        approving.approve(team, number, seen, ANA)
    assert served(team) == {"a": "Pushed"}
    engineers.push({"app.py": "print()"})  # this changes nothing that an approver reads
    approve(team, number)
    assert served(team) == {"a": "Pushed", "b": "Ana's"}
    files = git(engineers.remote, "ls-tree", "-r", "--name-only", "main").split()
    assert files == ["app.py", "catalog/.keep", "catalog/a.yaml", "catalog/b.yaml"]
    assert git(engineers.remote, "log", "--format=%an", "main").split() == ["Ana", "Test", "Test", "Test"]


def test_a_release_never_replaces_what_an_engineer_pushes_at_the_same_moment(tmp_path, monkeypatch):
    engineers, push = Engineers(tmp_path), Remote.push
    number = sent(engineers.team, {"b.yaml": "Ana's"})

    def overtaken(remote, commit):
        engineers.push({"catalog/a.yaml": prompt("Pushed")})
        push(remote, commit)

    monkeypatch.setattr(Remote, "push", overtaken)
    with pytest.raises(PromptcError, match="changed at the same moment"):
        approve(engineers.team, number)
    assert git(engineers.remote, "log", "--format=%an", "main").split() == ["Test", "Test"]
    assert (served(engineers.team), engineers.team.reviews.get(number).state) == ({"a": "Pushed"}, "waiting")


def test_a_review_is_not_published_once_somebody_else_has_changed_the_same_lines(tmp_path):
    engineers = Engineers(tmp_path)
    number = sent(engineers.team, {"a.yaml": "Ana's", "b.yaml": "Ana's"})
    engineers.push({"catalog/a.yaml": prompt("Pushed")})
    approving.follow(engineers.team)
    with pytest.raises(PromptcError, match="changed the same lines"):
        approve(engineers.team, number)
    assert served(engineers.team) == {"a": "Pushed"}


def test_a_main_that_does_not_build_or_cannot_be_reached_is_a_sentence_and_the_last_release_stays(tmp_path):
    engineers = Engineers(tmp_path)
    number = sent(engineers.team, {"b.yaml": "Ana's"})
    engineers.push({"catalog/a.yaml": prompt("'{{ nothing }}'")})
    with pytest.raises(PromptcError, match=r"Nothing was published.*cannot be served.*`a.yaml`"):
        approve(engineers.team, number)
    engineers.remote.rename(tmp_path / "away")
    team = opened(tmp_path / "host", repository="../remote.git", folder="catalog")
    assert ["cannot be reached" in problem for problem in team.problems] == [True, False]
    assert served(team) == OLD and WorkingCopy(team, "ben").read(["a.yaml"])["a.yaml"] == prompt("Old").encode()
    (tmp_path / "away").rename(engineers.remote)
    engineers.push({"catalog/a.yaml": prompt("Old")})
    approve(team, number)
    assert (team.problems, served(team)) == ([], {"a": "Old", "b": "Ana's"})


def test_the_last_release_is_bundled_again_at_a_start_while_main_does_not_build(tmp_path):
    engineers = Engineers(tmp_path)
    engineers.push({"catalog/a.yaml": prompt("'{{ nothing }}'")})
    approving.follow(engineers.team)
    engineers.team.home.bundle("main").unlink()
    assert served(opened(tmp_path / "host", repository="../remote.git", folder="catalog")) == OLD


def test_a_repository_takes_the_place_of_the_sample_prompts_and_may_be_pushed_to_by_force(tmp_path):
    opened(tmp_path / "host")
    engineers = Engineers(tmp_path)
    assert not engineers.team.notice
    assert approve(engineers.team, sent(engineers.team, {"b.yaml": "Ana's"})).state == "published"
    git(engineers.clone, "push", "-q", "--force", "origin", "main")
    approving.follow(engineers.team)
    assert (engineers.team.problems, served(engineers.team)) == ([], OLD)
    assert "was rewritten, and no longer has `" in engineers.team.notice
    assert approve(engineers.team, sent(engineers.team, {"b.yaml": "Again"})).state == "published"
    assert not engineers.team.notice


@pytest.mark.parametrize("answer", ["push", "give up"])
def test_a_repository_does_not_replace_releases_that_were_made_without_it(tmp_path, answer):
    engineers, team = Engineers(tmp_path), opened(tmp_path / "host")
    approve(team, sent(team, {"a.yaml": "Ana's"}))
    team = opened(tmp_path / "host", repository="../remote.git", folder="catalog")
    assert ["lacks releases that were published here" in problem for problem in team.problems] == [True]
    assert served(team) == {"a": "Ana's"}
    assert not opened(tmp_path / "host").problems
    if answer == "push":
        git(team.repository.folder, "push", "-q", engineers.remote, "main")
    else:
        git(team.repository.folder, "branch", "-D", "unpushed")
    approving.follow(team)
    assert (team.problems, served(team)) == ([], {"a": "Ana's"} if answer == "push" else OLD)
    assert git(team.repository.folder, "branch", "--list", "unpushed") == ""


@pytest.mark.parametrize("has_release", [True, False])
def test_a_repository_that_was_never_served_is_not_served_once_it_is_taken_out(tmp_path, has_release):
    Engineers(tmp_path)
    if has_release:
        opened(tmp_path / "other")
    assert "no folder" in opened(tmp_path / "other", repository="../remote.git", folder="misspelt").problems[0]
    team = opened(tmp_path / "other")
    assert (team.problems, sorted(library.load(team.home.bundle("main")).by_name)) == ([], ["reply", "summarize"])


def test_two_teams_can_have_folders_side_by_side_in_one_repository():
    text = "".join(f'[teams.{name}]\nrepository = "a:r"\nfolder = "prompts/{name}"\n' for name in ("hr", "hr2"))
    assert list(parse_rules(text, Path("access.toml")).teams) == ["hr", "hr2"]


def test_a_review_that_was_read_before_git_is_tidied_can_be_published_afterwards(tmp_path):
    team = started(tmp_path)
    first, second = sent(team, {"a.yaml": "New"}), sent(team, {"b.yaml": "New"})
    approve(team, first)
    approving.of_review(team, team.reviews.get(second))
    for file in team.repository.folder.rglob("*"):
        os.utime(file, (1e9, 1e9))
    approving.tidy(team)
    approve(team, second)
    assert served(team) == NEW


def test_a_rule_that_changes_while_a_team_is_opened_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(Teams, "_follow", lambda teams, name: None)
    teams = Teams(Home(tmp_path), {})
    teams.apply({"hr": TeamRules(Settings(), [])})
    strict = {"hr": TeamRules(Settings(second_approver=True), ["Dee"])}
    monkeypatch.setattr(approving, "settle", lambda team: teams.apply(strict))
    team = teams.open("hr")
    assert (team.settings.second_approver, team.approvers) == (True, ["Dee"])


def test_a_password_in_what_the_repository_says_is_shown_to_nobody(tmp_path):
    engineers = Engineers(tmp_path)
    number = sent(engineers.team, {"b.yaml": "Ana's"})
    engineers.refuse("*", "See https://bot:secret@example.com/rules")
    with pytest.raises(PromptcError, match=r"It says: See https://example\.com/rules"):
        approve(engineers.team, number)


@needs_links
def test_a_link_that_is_pushed_is_never_followed(tmp_path):
    engineers = Engineers(tmp_path)
    (engineers.clone / "catalog/b.yaml").symlink_to("../../access.toml")
    engineers.push({})
    approving.follow(engineers.team)
    assert "`b.yaml` is a link" in engineers.team.problems[0] and served(engineers.team) == OLD


def test_on_a_protected_branch_a_review_waits_there_until_it_is_squashed_or_closed(tmp_path):
    engineers = Engineers(tmp_path)
    team, (first, second) = engineers.team, (sent(engineers.team, {name: "Ana's"}) for name in ("b.yaml", "c.yaml"))
    engineers.refuse("*")
    with pytest.raises(PromptcError, match="It says: Not here"):
        approve(team, first)
    engineers.refuse("*/main")
    squashed, closed = approve(team, first), approve(team, second)
    assert (squashed.state, served(team)) == ("pushed", OLD)
    engineers.refuse("nothing")
    engineers.push({"catalog/b.yaml": git(engineers.remote, "show", f"{squashed.branch}:catalog/b.yaml")})
    git(engineers.remote, "branch", "-D", squashed.branch, closed.branch)
    approving.follow(team)
    assert [review.state for review in team.reviews] == ["published", "returned"]
    assert served(team) == {"a": "Old", "b": "Ana's"}


def test_an_author_past_her_quota_can_only_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(quota, "SAVED_BYTES", 100)
    monkeypatch.setattr(quota, "NEW_FILES", 2)
    monkeypatch.setattr(quota, "UNSAVED_BYTES", 100)
    copy = WorkingCopy(started(tmp_path), ANA.id)
    copy.write({"big.md": b"x" * 150})
    token = change.before_commit.set(partial(quota.check_saved, copy))
    try:
        with pytest.raises(PromptcError, match="MiB that is not published"):
            copy.write({"more.md": b"x"})
        copy.write({"big.md": b"x" * 120})
        with pytest.raises(PromptcError, match="2 new files"):
            copy.write({"big.md": b"", "b.md": b"", "c.md": b""})
    finally:
        change.before_commit.reset(token)
    unsaved = quota.LimitedUnsaved(copy.workspace.folder)
    unsaved.put("a.md", Draft("x" * 60, None))
    unsaved.check_room("a.md", Draft("y" * 60, None))
    with pytest.raises(PromptcError, match="too much that is not saved"):
        unsaved.check_room("b.md", Draft("x" * 60, None))
    unsaved.follow("a.md", "moved.md")
    assert unsaved.paths() == ["moved.md"]


def test_an_allowance_is_each_persons_own_and_comes_back_after_a_day(monkeypatch):
    questions = allowance.Allowance(2, "Enough.")
    questions.spend("ana", 2)
    questions.spend("ben")
    with pytest.raises(PromptcError, match="Enough"):
        questions.spend("ana")
    monkeypatch.setattr(allowance, "_DAY_SECONDS", -1)
    questions.spend("ana", 2)
