"""Sending for review and getting the latest, against a real bare repository."""

import http.server
import socket
import sys
import threading

import pytest

from promptc.editing import review
from promptc.editing.history import History
from promptc.editing.review.links import link
from promptc.source import git as running
from promptc_runtime import PromptcError
from support import write
from support.faults import failing, visible
from support.outside import program
from support.repository import git, needs_git, snapshot
from support.team import LINES, Team, isolate

pytestmark = needs_git
needs_hooks = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script that can be run")


@pytest.fixture
def team(tmp_path, monkeypatch):
    isolate(monkeypatch)
    return Team(tmp_path)


def standing(team):
    return review.find_standing(review.Repository(team.catalog))


def unsent(team):
    now = standing(team)
    return [now.repository.name_of(path) for path in review.differing(now.sent, now.repository.with_saved(now.sent))]


def send(team, *names, sentence="Be kinder", keep=None):
    return review.send(standing(team), names or unsent(team), sentence, keep or {})


def latest(team, keep=None):
    return review.get_latest(standing(team), keep or {})


def theirs_alone(team):
    """All that belongs to the person: files, index, branches, tags and settings."""
    files = {path: content for path, content in snapshot(team.author).items() if ".git" not in path.parts}
    inside = [(team.author / ".git" / name).read_bytes() for name in ("index", "HEAD", "config")]
    return files, inside, git(team.author, "for-each-ref", "refs/heads", "refs/tags", "refs/stash")


def under_review(team, branch):
    return git(team.shared, "diff", "--name-status", "--no-renames", f"main...{branch}").split()


def status(team):
    return git(team.author, "status", "--porcelain").splitlines()


def hook(repository, name, script):
    write(repository / "hooks", {name: f"#!/bin/sh\n{script}\n"})
    (repository / "hooks" / name).chmod(0o755)


def do_other_work(team):
    write(team.author, {"app.py": "staged\n", "scratch.txt": "untracked\n"})
    git(team.author, "add", "app.py")
    write(team.author, {"app.py": "staged, then changed\n"})


def test_sending_pushes_the_chosen_files_and_touches_nothing_of_the_persons(team):
    write(team.author, {"private.txt": "committed, and not pushed\n"})
    git(team.author, "add", "private.txt")
    git(team.author, "commit", "-m", "Private")
    git(team.author, "tag", "-am", "Private", "private", "HEAD~")
    git(team.author, "config", "push.followTags", "true")
    do_other_work(team)
    team.edit("one", "uno")
    write(team.catalog, {"dé [1]/new.md": "New\n", "later.md": "x", ".env": "x", "~$a.docx": "x"})
    (team.catalog / "b.yaml").unlink()
    before = theirs_alone(team)
    assert unsent(team) == ["a.yaml", "b.yaml", "dé [1]/new.md", "later.md"]

    sent = send(team, "a.yaml", "b.yaml", "dé [1]/new.md", "../app.py", ".env", sentence=" --Say it\nin Español! ")

    assert theirs_alone(team) == before
    assert sent.branch.startswith("promptc/say-it-in-espanol-")
    assert git(team.shared, "log", "--format=%an: %B", f"main..{sent.branch}") == "Author: --Say it in Español!\n\n"
    files = git(team.shared, "ls-tree", "-rz", "--name-only", sent.branch).split("\0")
    assert files == ["app.py", "catalog/a.yaml", "catalog/dé [1]/new.md", "catalog/promptc.yaml", ""]
    assert git(team.shared, "for-each-ref", "--format=%(refname:short)").split() == ["main", sent.branch]
    assert unsent(team) == ["later.md"]


def test_a_catalog_may_be_the_whole_repository(team):
    team.catalog = team.author
    write(team.author, {"new.yaml": "x", ".hidden": "x"})
    assert under_review(team, send(team).branch) == ["A", "new.yaml"]


def test_sending_again_adds_to_the_branch_and_keeps_what_a_reviewer_added(team):
    team.edit("one", "uno")
    first = send(team)
    team.colleague_edits("five", "cinq", branch=first.branch)
    team.edit("uno", "eins")
    second = send(team, sentence="In German")
    assert (second.branch, second.is_new) == (first.branch, False)
    assert team.on(first.branch) == LINES.replace("one", "eins").replace("five", "cinq")
    assert git(team.shared, "log", "--format=%s", f"main..{first.branch}") == "In German\nA change\nBe kinder\n"


def test_a_change_that_is_taken_back_leaves_the_review(team):
    team.edit("one", "uno")
    write(team.catalog, {"new.md": "x"})
    branch = send(team).branch
    team.edit("uno", "one")
    send(team)
    assert under_review(team, branch) == ["A", "catalog/new.md"]


def test_a_reviewers_lines_are_replaced_only_when_the_author_says_so(team):
    team.edit("one", "uno")
    branch = send(team).branch
    team.colleague_edits("uno", "un", branch=branch)
    team.colleague_edits("five", "cinq", branch=branch)
    team.edit("uno", "eins")
    with pytest.raises(review.Clashes):
        send(team)
    send(team, keep={"a.yaml": "mine"})
    assert team.on(branch) == LINES.replace("one", "eins").replace("five", "cinq")


def test_a_review_that_was_deleted_is_sent_again_whole(team):
    team.edit("one", "uno")
    git(team.shared, "branch", "-D", send(team).branch)
    again = send(team)
    assert again.is_new
    assert team.on(again.branch) == LINES.replace("one", "uno")


@pytest.mark.parametrize(("way", "delete"), [("merge", True), ("squash", False)])
def test_after_a_merge_the_next_sending_starts_a_new_review(team, way, delete):
    team.edit("one", "uno")
    first = send(team)
    team.colleague_edits("five", "cinq")
    team.accept(first.branch, way, delete=delete)
    assert unsent(team) == []
    team.edit("uno", "eins")
    second = send(team)
    assert second.is_new
    assert second.branch != first.branch
    assert team.on(second.branch) == LINES.replace("one", "eins").replace("five", "cinq")
    assert latest(team) == ["a.yaml"]
    assert (standing(team).branch, unsent(team)) == (second.branch, [])
    team.accept(second.branch, way, delete=delete)
    assert (latest(team), status(team)) == ([], [])


@pytest.mark.parametrize(("way", "delete"), [("merge", False), ("squash", True), ("rebase", True)])
def test_the_latest_comes_in_after_the_authors_change_was_merged_and_edited_further(team, way, delete):
    team.edit("one", "uno")
    team.edit("three", "tres")
    write(team.catalog, {"new.md": "First\n"})
    (team.catalog / "b.yaml").unlink()
    branch = send(team).branch
    team.colleague_edits("five", "cinq")
    team.accept(branch, way, delete=delete)
    team.colleague_edits("tres", "trois")
    team.edit("uno", "eins")
    write(team.catalog, {"new.md": "Second\n"})
    do_other_work(team)
    replaced = (team.catalog / "a.yaml").read_bytes()

    assert latest(team) == ["a.yaml"]

    assert team.text() == LINES.replace("one", "eins").replace("three", "trois").replace("five", "cinq")
    assert status(team) == ["MM app.py", " M catalog/a.yaml", " M catalog/new.md", "?? scratch.txt"]
    assert git(team.author, "rev-parse", "HEAD") == git(team.shared, "rev-parse", "main")
    history = History(team.catalog)
    assert history.read(history.versions("a.yaml")[1].id) == replaced
    assert unsent(team) == ["a.yaml", "new.md"]


@pytest.mark.parametrize(("way", "delete"), [("merge", True), ("squash", False), ("rebase", True)])
def test_a_reviewers_rewording_arrives_with_the_merge(team, way, delete):
    team.edit("one", "uno")
    branch = send(team).branch
    team.colleague_edits("uno", "un", branch=branch)
    team.accept(branch, way, delete=delete)
    latest(team)
    assert (team.text(), status(team)) == (LINES.replace("one", "un"), [])


def test_a_review_that_clashes_with_the_team_can_be_mended_from_the_studio(team):
    team.edit("one", "uno")
    branch = send(team).branch
    team.colleague_edits("one", "un")
    team.colleague_edits("five", "cinq")
    before = theirs_alone(team)
    with pytest.raises(review.Clashes) as raised:
        latest(team)
    assert [clash.path for clash in raised.value.clashes] == ["a.yaml"]
    assert theirs_alone(team) == before

    latest(team, {"a.yaml": "mine"})
    assert team.text() == LINES.replace("one", "uno").replace("five", "cinq")
    assert unsent(team) == []
    assert send(team).branch == branch
    team.accept(branch, "merge")
    assert team.on("main") == team.text()


@pytest.mark.parametrize(("side", "line"), [("mine", "cinq"), ("theirs", "fünf")])
def test_updating_a_review_asks_before_a_reviewers_edit_replaces_an_accepted_one(team, side, line):
    team.edit("one", "uno")
    branch = send(team).branch
    team.colleague_edits("five", "cinq", branch=branch)
    team.colleague_edits("five", "fünf")
    latest(team)
    with pytest.raises(review.UpdateClashes):
        send(team)
    review.send(standing(team), [], "Update", {}, {"a.yaml": side})
    assert team.on(branch) == LINES.replace("one", "uno").replace("five", line)


@pytest.mark.parametrize("mover", ["author", "colleague"])
def test_a_change_follows_a_file_that_the_other_has_moved(team, mover):
    mine, theirs = LINES.replace("one", "uno"), LINES.replace("five", "cinq")
    (getattr(team, mover) / "catalog/a.yaml").unlink()
    write(team.catalog, {"team/c.yaml" if mover == "author" else "a.yaml": mine})
    team.colleague_pushes({"catalog/a.yaml" if mover == "author" else "catalog/team/c.yaml": theirs})
    latest(team)
    assert (team.catalog / "team/c.yaml").read_text() == mine.replace("five", "cinq")
    assert not (team.catalog / "a.yaml").exists()
    assert History(team.catalog).deleted() == []


def test_a_full_disk_leaves_every_file_whole_and_the_retry_finds_no_change_of_the_authors(team):
    team.colleague_edits("five", "cinq")
    team.colleague_pushes({"catalog/new.md": "New\n"})
    before = visible(team.catalog)
    with pytest.raises(OSError, match="No space"), failing("fsync", after=2):
        latest(team)
    assert visible(team.catalog) == before
    assert (latest(team), status(team)) == (["a.yaml", "new.md"], [])


@pytest.mark.parametrize("side", ["mine", "theirs"])
def test_what_cannot_be_merged_by_lines_is_kept_whole_from_one_side(team, side):
    write(team.catalog, {"logo.png": b"\0mine", "b.yaml": "template: Mine\n"})
    (team.colleague / "catalog/b.yaml").unlink()
    team.colleague_pushes({"catalog/logo.png": b"\0theirs"})
    with pytest.raises(review.Clashes) as raised:
        latest(team)
    assert [(c.path, bool(c.texts), c.deleted_by) for c in raised.value.clashes] == [
        ("b.yaml", True, "theirs"),
        ("logo.png", False, None),
    ]
    latest(team, {"b.yaml": side, "logo.png": side})
    assert (team.catalog / "logo.png").read_bytes() == b"\0" + side.encode()
    assert (team.catalog / "b.yaml").exists() == (side == "mine")
    assert [version.path for version in History(team.catalog).deleted()] == ([] if side == "mine" else ["b.yaml"])


@pytest.mark.parametrize("kind", ["changed", "staged", "untracked", "ignored", "staged in the catalog"])
def test_other_work_in_the_way_stops_the_latest_before_anything_changes(team, kind):
    path = {"untracked": "new.txt", "ignored": "new.txt", "staged in the catalog": "catalog/a.yaml"}.get(kind, "app.py")
    team.colleague_edits("five", "cinq")
    team.colleague_pushes({"app.py": "theirs\n", "new.txt": "theirs\n"})
    write(team.author, {path: LINES.replace("one", "uno"), ".git/info/exclude": "new.txt" if kind == "ignored" else ""})
    if kind.startswith("staged"):
        git(team.author, "add", path)
    before = theirs_alone(team)
    with pytest.raises(PromptcError, match=f"Your work on `{path}` would be overwritten, so nothing was changed"):
        latest(team)
    assert theirs_alone(team) == before


def test_windows_line_endings_stay_on_disk_and_out_of_the_repository(tmp_path, monkeypatch):
    isolate(monkeypatch)
    team = Team(tmp_path, "-c", "core.autocrlf=true", "-c", "core.safecrlf=true")
    write(team.catalog, {"new.md": "Unix\n"})
    team.edit("one", "uno")
    assert unsent(team) == ["a.yaml", "new.md"]
    assert git(team.shared, "cat-file", "-s", f"{send(team).branch}:catalog/a.yaml") == f"{len(LINES)}\n"
    team.colleague_edits("five", "cinq")
    latest(team)
    expected = LINES.replace("one", "uno").replace("five", "cinq").replace("\n", "\r\n")
    assert (team.catalog / "a.yaml").read_bytes() == expected.encode()


def test_large_files_travel_through_lfs(team):
    program("git-lfs")
    for clone in (team.author, team.colleague):
        git(clone, "lfs", "install", "--local")
    team.colleague_pushes({".gitattributes": "*.png filter=lfs -text\n", "catalog/theirs.png": b"\0theirs"})
    latest(team)
    assert (team.catalog / "theirs.png").read_bytes() == b"\0theirs"
    write(team.catalog, {"mine.png": b"\0mine"})
    branch = send(team).branch
    assert team.on(branch, "mine.png").startswith("version https://git-lfs")
    team.accept(branch, "squash")
    assert (team.colleague / "catalog/mine.png").read_bytes() == b"\0mine"
    assert (latest(team), status(team)) == ([], [])


def test_a_shallow_clone_of_one_branch_works(tmp_path, monkeypatch):
    isolate(monkeypatch)
    team = Team(tmp_path, "--depth=1")
    team.edit("one", "uno")
    branch = send(team).branch
    team.edit("uno", "eins")
    assert send(team).branch == branch
    team.accept(branch, "squash")
    assert (latest(team), status(team)) == ([], [])


def test_a_sparse_checkout_stays_sparse(team):
    git(team.author, "sparse-checkout", "set", "catalog")
    team.colleague_pushes({"elsewhere/new.txt": "x", "catalog/new.md": "x"})
    assert (latest(team), status(team)) == (["new.md"], [])
    assert not (team.author / "elsewhere").exists()


@needs_hooks
def test_getting_the_latest_can_be_repeated_after_it_broke_off(team):
    write(team.author, {".git/info/attributes": "last.txt filter=failing\n"})
    for key, value in {"smudge": "false", "clean": "cat", "required": "true"}.items():
        git(team.author, "config", f"filter.failing.{key}", value)
    team.edit("one", "uno")
    team.colleague_edits("five", "cinq")
    team.colleague_pushes({"app.py": "theirs\n", "added.txt": "x", "last.txt": "x"})
    with pytest.raises(PromptcError, match="Not every file could be replaced"):
        latest(team)
    git(team.author, "config", "filter.failing.smudge", "cat")
    latest(team)
    assert team.text() == LINES.replace("one", "uno").replace("five", "cinq")
    assert status(team) == [" M catalog/a.yaml"]


def test_a_detached_head_can_send_but_is_not_moved(team):
    git(team.author, "checkout", "--detach")
    team.edit("one", "uno")
    assert under_review(team, send(team).branch) == ["M", "catalog/a.yaml"]
    team.colleague_edits("five", "cinq")
    with pytest.raises(PromptcError, match="one fixed version"):
        latest(team)


def test_commits_of_the_persons_own_are_left_to_git(team):
    git(team.author, "commit", "--allow-empty", "-m", "Mine")
    assert latest(team) == []
    team.colleague_edits("five", "cinq")
    with pytest.raises(PromptcError, match="commits of its own"):
        latest(team)


@pytest.mark.parametrize(
    ("where", "command", "said"),
    [
        ("author", "remote remove origin", "not connected to a shared repository"),
        ("author", "remote set-url origin ../nowhere", "was not found"),
        ("author", "checkout --orphan new", "This repository has no first version"),
        ("author", "config --unset user.email", "does not know your name and email"),
        ("author", "update-ref MERGE_HEAD HEAD", "has to be finished first"),
        ("shared", "update-ref -d refs/heads/main", "The shared repository has no first version"),
    ],
)
def test_a_repository_that_is_not_ready_is_explained(team, where, command, said):
    team.edit("one", "uno")
    git(getattr(team, where), *command.split())
    with pytest.raises(PromptcError, match=said):
        send(team)


@needs_hooks
def test_a_git_that_is_too_old_is_named(team, tmp_path, monkeypatch):
    hook(tmp_path, "git", "echo git version 2.20.1")
    monkeypatch.setenv("PATH", str(tmp_path / "hooks"))
    with pytest.raises(PromptcError, match=r"needs git 2\.27 or later, and this computer has 2\.20\."):
        send(team)


def test_a_missing_git_is_explained(team, monkeypatch):
    monkeypatch.setenv("PATH", str(team.catalog))
    with pytest.raises(PromptcError, match="needs git, which is not installed"):
        send(team)


@pytest.mark.parametrize(("code", "said"), [(401, "not signed in"), (403, "not allowed"), (404, "not found")])
def test_a_server_that_turns_the_author_away_is_explained(team, code, said):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(code)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        git(team.author, "remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/a.git")
        with pytest.raises(PromptcError, match=said):
            latest(team)
        server.shutdown()


def test_being_offline_is_explained(team):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        git(team.author, "remote", "set-url", "origin", f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/a.git")
        with pytest.raises(PromptcError, match=r"^The shared repository cannot be reached\. Check your connection"):
            latest(team)


@needs_hooks
@pytest.mark.parametrize(
    ("where", "name", "said"),
    [("shared.git", "pre-receive", "The shared repository"), ("author/.git", "pre-push", "A check on this computer")],
)
def test_a_refusal_gives_its_reason_and_the_change_stays_unsent(team, tmp_path, where, name, said):
    hook(tmp_path / where, name, "read answer 2>/dev/null </dev/tty; echo 'Not on Fridays.' >&2; exit 1")
    team.edit("one", "uno")
    with pytest.raises(PromptcError) as raised:
        send(team)
    assert str(raised.value) == f"{said} refused the changes. It says: Not on Fridays."
    assert unsent(team) == ["a.yaml"]


@needs_hooks
def test_a_hook_that_never_ends_is_stopped(team, monkeypatch):
    hook(team.author / ".git", "pre-push", "exec tail -f /dev/null")
    remote = standing(team).remote
    monkeypatch.setattr(running, "MOST_SECONDS", 0.5)
    with pytest.raises(PromptcError, match="took too long"):
        remote.push("HEAD", "new")


def test_a_branch_that_moves_during_the_push_is_not_forced(team):
    team.edit("one", "uno")
    branch = send(team).branch
    stale = standing(team)
    team.colleague_edits("five", "cinq", branch=branch)
    team.edit("uno", "eins")
    with pytest.raises(PromptcError, match="A reviewer has just changed"):
        review.send(stale, ["a.yaml"], "Again", {})
    assert "cinq" in team.on(branch)


GITHUB = "https://github.com/acme/prompts/compare/main...promptc/x?expand=1"
GITLAB = "/-/merge_requests/new?merge_request%5Bsource_branch%5D=promptc/x&merge_request%5Btarget_branch%5D=main"
BITBUCKET = "https://bitbucket.org/acme/prompts/pull-requests/new?source=promptc/x&dest=main"


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("git@github.com:acme/prompts.git", GITHUB),
        ("git@github.com-work:acme/prompts", GITHUB),
        ("github-work:acme/prompts", None),
        ("git@gitlab:acme/prompts", None),
        ("https://gitlab-prod/a/b.git", "https://gitlab-prod/a/b" + GITLAB),
        ("https://bitbucket:7990/scm/a/b.git", None),
        ("https://github.org/acme/prompts", GITHUB.replace("github.com", "github.org")),
        ("ssh://git@ssh.github.com:443/acme/prompts.git", GITHUB),
        ("https://me:p@ss@GitHub.com/acme/prompts.git/", GITHUB),
        ("git@github.acme.example:acme/prompts.git", GITHUB.replace("github.com", "github.acme.example")),
        ("git@gitlab.com:acme/support/prompts.git", "https://gitlab.com/acme/support/prompts" + GITLAB),
        ("ssh://git@gitlab.acme.example:2222/a/b.git", "https://gitlab.acme.example/a/b" + GITLAB),
        ("https://oauth2:token@gitlab.acme.example:8443/a/b", "https://gitlab.acme.example:8443/a/b" + GITLAB),
        ("git@bitbucket.org:acme/prompts.git", BITBUCKET),
        ("https://me@bitbucket.org/acme/prompts.git", BITBUCKET),
        ("git@git.acme.example:a/b.git", None),
        ("/srv/github.com/prompts.git", None),
        ("C:/github/prompts.git", None),
    ],
)
def test_the_link_opens_a_pull_request_and_holds_no_login(address, expected):
    assert link([address], "main", "promptc/x") == expected


@needs_hooks
def test_a_server_of_unknown_kind_may_give_the_link_itself(team):
    hook(team.shared, "post-receive", "echo 'Visit:'; echo '  https://me:pw@git.example/a/-/merge_requests/new?x=1'")
    team.edit("one", "uno")
    assert send(team).link == "https://git.example/a/-/merge_requests/new?x=1"
