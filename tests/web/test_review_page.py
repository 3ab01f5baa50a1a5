"""Send for review and Get the latest, in a browser and against a real bare repository."""

import signal
import socket
import sys
import threading
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from support import DEADLINE, write
from support.repository import git, needs_git
from support.studio import running, serious_faults, tab
from support.team import LINES, Team, isolate

pytestmark = needs_git


@pytest.fixture
def team(tmp_path, monkeypatch):
    isolate(monkeypatch)
    return Team(tmp_path)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_an_author_sees_what_changes_sends_it_and_gets_the_link(browser, team):
    git(team.author, "remote", "set-url", "origin", "git@github.com:acme/prompts.git")
    git(team.author, "config", f"url.{team.shared.as_uri()}.insteadOf", "git@github.com:acme/prompts.git")
    team.edit("one", "{% include '_shared/word.md' %}")
    write(team.catalog, {"_shared/word.md": "<b>uno</b>", "notes.txt": "Private"})
    with running(team.catalog) as studio, tab(browser, studio) as page:
        press(page, "Send for review")
        dialog = page.get_by_role("dialog")
        expect(dialog.locator("ins")).to_contain_text("<b>uno</b>")
        expect(dialog.get_by_label("notes.txt")).not_to_be_checked()
        dialog.get_by_label("word.md").uncheck()
        expect(dialog.get_by_role("alert")).to_contain_text("the catalog has mistakes")
        dialog.get_by_label("word.md").check()
        expect(dialog.locator("del")).to_have_text("one")
        press(page, "Send")
        expect(dialog.get_by_role("alert")).to_have_text("Say in one sentence what you changed.")
        dialog.get_by_label("In one sentence").fill("Count in Spanish")
        page.keyboard.press("Enter")
        address = dialog.get_by_role("link", name="Open the request").get_attribute("href")
    branch = git(team.shared, "for-each-ref", "--format=%(refname:short)", "refs/heads/promptc").strip()
    assert address == f"https://github.com/acme/prompts/compare/main...{branch}?expand=1"
    sent = git(team.shared, "diff", "--name-only", f"main...{branch}").split()
    assert sent == ["catalog/_shared/word.md", "catalog/a.yaml"]


def test_an_author_settles_a_clash_and_brings_the_review_up_to_date(browser, team):
    team.edit("one", "uno")
    with running(team.catalog) as studio, tab(browser, studio, "a.yaml") as page:
        branch = studio.call("review-send", paths=["a.yaml"], sentence="Spanish")["branch"]
        team.colleague_edits("one", "un")
        team.colleague_edits("five", "cinq")
        press(page, "Get the latest")
        press(page, "Continue")
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Choose whose lines to keep")
        page.get_by_label("Keep mine").check()
        press(page, "Continue")
        expect(page.get_by_role("dialog")).to_contain_text("1 file changed.")
        press(page, "Close")
        expect(page.locator("#preview")).to_contain_text("cinq")
        press(page, "Send for review")
        press(page, "Update the review")
        expect(page.get_by_role("dialog")).to_contain_text(f"it is on the branch {branch}")
    assert team.on(branch) == team.text() == LINES.replace("one", "uno").replace("five", "cinq")


def test_a_rename_is_sent_as_one_change_and_a_slow_server_shows_progress(browser, team):
    with running(team.catalog) as studio, tab(browser, studio) as page:
        studio.call("rename", path="a.yaml", name="Count")
        held = []
        page.route("**/review-send", lambda route: held.append(route))
        press(page, "Send for review")
        dialog = page.get_by_role("dialog")
        expect(dialog.locator("label.option")).to_have_text(["CountRenamed: a.yaml to count.yaml"])
        dialog.get_by_label("In one sentence").fill("Name it")
        with page.expect_request("**/review-send"):
            press(page, "Send")
        expect(dialog.get_by_role("status")).to_contain_text("Sending")
        held[0].continue_()
        expect(dialog).to_contain_text("it is on the branch")
    branch = git(team.shared, "for-each-ref", "--format=%(refname:short)", "refs/heads/promptc").strip()
    assert git(team.shared, "ls-tree", "--name-only", f"{branch}:catalog").split() == [
        "b.yaml",
        "count.yaml",
        "promptc.yaml",
    ]


def test_the_author_is_told_when_what_arrives_does_not_go_with_her_own_changes(browser, team):
    write(team.catalog, {"mine/new.yaml": "description: Mine.\ntemplate: Mine\n"})
    team.colleague_pushes({"catalog/new.yaml": "description: Theirs.\ntemplate: Theirs\n"})
    with running(team.catalog) as studio, tab(browser, studio) as page:
        press(page, "Get the latest")
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("There is now a mistake in")


def test_the_comparison_has_every_prompt_that_a_change_reaches(team):
    def compared(files):
        studio.add(files)
        changes = studio.call("review-changes")
        answer = studio.call("review-diff", before=changes["before"], paths=list(files))
        return answer.get("mistakes") or [line for line in answer["lines"] if line.startswith("Changed: `")]

    team.colleague_pushes(
        {
            "catalog/promptc.yaml": "variables: {company: Acme}\n",
            "catalog/_voice.md": "Be kind.",
            "catalog/voiced.yaml": "title: Our voice\ndescription: d\ntemplate: \"{% include '_voice.md' %}\"\n",
            "catalog/signed.yaml": "description: d\ntemplate: From {{ company }}\n",
        }
    )
    git(team.author, "pull")
    with running(team.catalog) as studio:
        assert compared({"_voice.md": "Be brief."}) == ["Changed: `Our voice`"]
        assert "is taken by" in compared({"twin.yaml": "name: b\n" + LINES})[0]
        (team.catalog / "twin.yaml").unlink()
        assert compared({"promptc.yaml": "variables: {company: Zenith}\n"}) == ["Changed: `signed`"]
        assert "`company`" in compared({"promptc.yaml": "name: team\n"})[0]


def test_a_change_to_many_prompts_is_first_shown_for_a_few(team):
    users = {f"catalog/p{n}.yaml": "description: d\ntemplate: From {{ company }}\n" for n in range(30)}
    team.colleague_pushes(users | {"catalog/promptc.yaml": "variables: {company: Acme}\n"})
    git(team.author, "pull")
    with running(team.catalog) as studio:
        studio.add({"promptc.yaml": "variables: {company: Zenith}\n"})
        chosen = {"before": studio.call("review-changes")["before"], "paths": ["promptc.yaml"]}
        first, whole = (studio.call("review-diff", **chosen, is_first_look=look) for look in (True, False))
    counts = [sum(line.startswith("Changed: `") for line in answer["lines"]) for answer in (first, whole)]
    assert (counts, first["more"], "more" in whole) == ([25, 30], 5, False)
    assert not any("Nothing breaks" in line for line in first["lines"])


def test_axe_finds_no_serious_fault_in_the_dialogs(browser, team):
    team.edit("one", "uno")
    team.colleague_edits("one", "un")
    with running(team.catalog) as studio, tab(browser, studio) as page:
        for name in ("Send for review", "Get the latest"):
            press(page, name)
            expect(page.get_by_role("dialog").locator("ins").last).to_contain_text("uno")
            assert serious_faults(page) == []
            press(page, "Cancel")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_server_that_never_answers_holds_up_neither_saving_nor_stopping(team):
    def get_latest():
        with suppress(OSError):
            studio.call("review-latest")

    with socket.create_server(("127.0.0.1", 0)) as silent, running(team.catalog) as studio:
        git(team.author, "remote", "set-url", "origin", f"http://127.0.0.1:{silent.getsockname()[1]}/a.git")
        threading.Thread(target=get_latest).start()
        silent.settimeout(DEADLINE)
        with silent.accept()[0]:
            assert studio.save("a.yaml", LINES + "  six\n") == {"saved": True}
            studio.process.send_signal(signal.SIGINT)
            assert studio.process.wait(DEADLINE) == 0
