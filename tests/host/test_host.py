"""`promptc host`, through HTTP. Most tests share one host, and each of those has a team of its own."""

import io
import shutil
import zipfile
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from itertools import count
from urllib.parse import urlsplit

import anyio
import psutil
import pytest

import promptc as library
from promptc.host import quota
from promptc.host.home import Home
from support import DEADLINE, PNG, promptc, write
from support.host import Person, hosting
from support.repository import git, needs_git
from support.served import prompt, request, web

pytestmark = needs_git

LINES = "description: d\ntemplate: |\n  {}\n  Two\n  Three\n  Four\n  {}\n"
_numbers = count(1)


def until(condition):
    """For what a host finds by looking, and announces to nobody."""

    async def poll():
        with anyio.fail_after(DEADLINE):
            while not (found := condition()):
                await anyio.sleep(0.05)
        return found

    return anyio.run(poll)


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with hosting(tmp_path_factory.mktemp("host") / "company") as host:
        host.people = [host.person("Ana", "authors"), host.person("Ben", "authors"), host.person("Cai", "approvers")]
        yield host


class Team:
    """Two authors and an approver, in a team that is added while the host runs."""

    def __init__(self, host, more=""):
        self.name = f"team{next(_numbers)}"
        host.add_rules(
            f'\n[teams.{self.name}]\nuse = ["everyone"]\nwrite = ["authors"]\napprove = ["approvers"]\n{more}'
        )
        self.ana, self.ben, self.cai = (person.at(team=self.name) for person in host.people)
        until(lambda: f"{self.name}." in web.get(f"{host.root}/api/prompts", headers=self.ana.headers).text)

    def served(self, name):
        return self.ben.gets(f"{self.name}.{name}")

    def publish(self, author, files):
        for path, text in files.items():
            author.save(path, text)
        return self.cai.approve(author.send())


@pytest.fixture
def team(host):
    return Team(host)


def test_a_saved_change_is_only_its_authors_until_it_is_approved_and_is_then_a_commit(host, team):
    team.ana.save("hello.yaml", prompt("Hello"))
    assert (team.ana.unsent(), team.ben.text("hello.yaml"), team.served("hello")) == (["hello.yaml"], None, None)
    number = team.ana.send("Say hello")
    assert (team.ana.unsent(), team.ben.text("hello.yaml"), team.served("hello")) == ([], None, None)
    assert [review["sentence"] for review in team.cai.call("status")["reviews"]] == ["Say hello"]
    assert team.cai.approve(number)["state"] == "published"
    assert (team.served("hello"), team.ben.text("hello.yaml")) == ("Hello", prompt("Hello"))
    log = git(host.folder / f"git/{team.name}.git", "log", "-1", "--format=%an <%ae>%n%B")
    assert log.strip() == "Ana <ana@example.com>\nSay hello\n\nApproved-by: Cai <cai@example.com>"
    assert "hello" in library.load(host.folder / f"releases/{team.name}.promptc").by_name
    latest = team.ben.call("releases")["releases"][0]
    assert (latest["author"], latest["approver"], latest["sentence"]) == ("Ana", "Cai", "Say hello")


def test_what_is_published_merges_with_saved_and_unsaved_work_and_a_clash_holds_back_one_file(team):
    team.publish(team.ana, {name: LINES.format("One", "Five") for name in ("a.yaml", "b.yaml", "c.yaml")})
    team.ben.save("a.yaml", LINES.format("One", "Ben's"))
    team.ben.type("b.yaml", LINES.format("One", "Typed"))
    team.ben.save("c.yaml", LINES.format("Ben's", "Five"))
    team.publish(team.ana, {name: LINES.format("Ana's", "Five") for name in ("a.yaml", "b.yaml", "c.yaml")})
    assert team.ben.text("a.yaml") == LINES.format("Ana's", "Ben's")
    assert team.ben.text("b.yaml") == LINES.format("Ana's", "Typed")
    assert team.ben.text("c.yaml") == LINES.format("Ben's", "Five")
    assert team.ben.call("status")["clashes"] == ["c.yaml"]
    assert "Choose whose to keep" in team.ben.refusal("send", paths=["c.yaml"], sentence="Mine")
    assert team.ben.call("keep", keep={"c.yaml": "mine"})["clashes"] == []
    team.cai.approve(team.ben.send())
    assert (team.served("c")[:5], team.served("a")) == ("Ben's", "Ana's\nTwo\nThree\nFour\nBen's")


def test_typing_on_after_sending_changes_neither_the_review_nor_clashes_with_it(team):
    team.ana.save("a.yaml", prompt("First"))
    number = team.ana.send()
    team.ana.save("a.yaml", prompt("Second"))
    team.cai.approve(number)
    assert (team.served("a"), team.ana.text("a.yaml")) == ("First", prompt("Second"))
    assert (team.ana.call("status")["clashes"], team.ana.unsent()) == ([], ["a.yaml"])


def test_only_the_version_that_the_approver_saw_is_published(team):
    team.ana.save("a.yaml", prompt("Seen"))
    number = team.ana.send()
    seen = team.cai.call("proposal", review=number)["version"]
    team.ana.save("a.yaml", prompt("Slipped in"))
    assert team.ana.send() == number
    assert "changed while you read it" in team.cai.refusal("approve", review=number, version=seen)
    seen = team.cai.call("proposal", review=number)["version"]
    team.publish(team.ben, {"b.yaml": prompt("Meanwhile")})
    assert "changed while you read it" in team.cai.refusal("approve", review=number, version=seen)
    assert team.served("a") is None


def test_two_changes_that_each_build_but_not_together_are_not_published(team):
    team.publish(team.ana, {"_shared/end.md": "Bye"})
    team.ana.save("a.yaml", prompt("""'{% include "_shared/end.md" %}'"""))
    number = team.ana.send()
    team.ben.call("delete", path="_shared/end.md")
    team.cai.approve(team.ben.send())
    shown = team.cai.call("proposal", review=number)
    assert [mistake["path"] for mistake in shown["comparison"]["mistakes"]] == ["a.yaml"]
    assert "1 mistake" in team.cai.refusal("approve", review=number, version=shown["version"])
    assert len(team.cai.call("releases")["releases"]) == 3


def test_an_approver_sees_wording_rows_touched_prompts_breaks_and_invisible_text_and_can_fill_it_in(team):
    priced = "description: d\ntables: {prices: {file: prices.csv, key: Item}}\n"
    priced += "arguments: {who: {}, item: {choices: [Tea]}}\n"
    priced += """template: '{{ who }} {{ prices[item].Price }} {% include "_shared/end.md" %}'\n"""
    files = {"prices.csv": "Item,Price\nTea,3\n", "_shared/end.md": "Bye", "a.yaml": priced}
    team.publish(team.ana, files | {"gone.yaml": prompt("Gone")})
    team.ana.save("prices.csv", "Item,Price\nTea,4\n")
    team.ana.save("_shared/end.md", "Bye\u200b now")
    team.ana.call("delete", path="gone.yaml")
    number = team.ana.send()
    shown = team.cai.call("proposal", review=number)["comparison"]
    assert [(each["name"], each["status"]) for each in shown["prompts"]] == [("a", "changed"), ("gone", "removed")]
    assert ["`gone` is gone" in each["message"] for each in shown["breaks"]] == [True]
    assert "<U+200B>" in str(shown["files"][0]["fields"])
    assert [row[0] for row in shown["attachments"][0]["rows"] if "Tea" in row] == ["-", "+"]
    assert shown["attachments"][0]["columns"] == ["Item", "Price"]
    tried = team.cai.call("proposal-try", review=number, name="a", values={"who": "Dee"})
    assert (
        "Dee" in tried["before"]["flat"] and " now" in tried["after"]["flat"] and " now" not in tried["before"]["flat"]
    )


def test_a_review_goes_back_with_a_note_comes_again_and_can_be_withdrawn(team):
    team.ana.save("a.yaml", prompt("Curt"))
    number = team.ana.send()
    team.cai.call("ask-for-changes", review=number, text="Be warmer")
    (review,) = team.ana.call("status")["reviews"]
    assert (review["state"], review["remarks"][0]["text"], review["paths"]) == ("returned", "Be warmer", ["a.yaml"])
    assert "no longer waits" in team.cai.refusal("approve", review=number, version="")
    team.ana.save("a.yaml", prompt("Warm"))
    assert team.ana.send() == number
    assert "Only its author" in team.ben.refusal("withdraw", number=number)
    team.ana.call("withdraw", number=number)
    assert (team.cai.call("status")["reviews"], team.ana.unsent()) == ([], ["a.yaml"])


def test_discarded_changes_are_private_and_come_back_merged_with_what_was_published_since(team):
    team.publish(team.ana, {"a.yaml": LINES.format("One", "Five")})
    team.ana.save("a.yaml", LINES.format("Mine", "Five"))
    team.ana.save("new.yaml", prompt("New"))
    number = team.ana.call("discard-changes", paths=team.ana.unsent())["number"]
    assert (team.ana.text("a.yaml"), team.ana.text("new.yaml")) == (LINES.format("One", "Five"), None)
    assert "no such review" in team.cai.refusal("proposal", review=number)
    assert "no longer kept" in team.ben.refusal("get-back", number=number)
    team.publish(team.ben, {"a.yaml": LINES.format("One", "Ben's")})
    assert team.ana.call("get-back", number=number)["clashes"] == []
    assert (team.ana.text("a.yaml"), team.ana.text("new.yaml")) == (LINES.format("Mine", "Ben's"), prompt("New"))


def test_what_was_typed_and_not_saved_comes_back_with_the_discarded_changes(team):
    team.ana.save("a.yaml", prompt("Saved"))
    team.ana.type("a.yaml", prompt("Typed"))
    number = team.ana.call("discard-changes", paths=["a.yaml"])["number"]
    assert team.ana.text("a.yaml") is None
    team.ana.call("get-back", number=number)
    assert team.ana.text("a.yaml") == prompt("Typed")


@pytest.mark.parametrize(("side", "reviews"), [("theirs", 0), ("mine", 1)])
def test_a_review_that_keeping_their_lines_leaves_empty_is_withdrawn(team, side, reviews):
    team.publish(team.ana, {"a.yaml": LINES.format("One", "Five")})
    team.ben.save("a.yaml", LINES.format("Ben's", "Five"))
    team.ben.send()
    team.publish(team.ana, {"a.yaml": LINES.format("Ana's", "Five")})
    assert len(team.ben.call("keep")["clashes"]) == len(team.ben.call("status")["reviews"]) == 1
    assert team.ben.call("keep", keep={"a.yaml": side})["clashes"] == []
    assert len(team.ben.call("status")["reviews"]) == reviews


def test_what_the_model_is_sent_is_compared_with_chips(team):
    text = "description: d\narguments:\n  who: {title: Customer}\ntemplate: '@ {{ who }}'\n"
    team.publish(team.ana, {"a.yaml": text.replace("@", "Dear")})
    team.ana.save("a.yaml", text.replace("@", "Hello"))
    (touched,) = team.cai.call("proposal", review=team.ana.send())["comparison"]["prompts"]
    assert touched["chips"] == {"del": {"{{ who }}": "Customer"}, "ins": {"{{ who }}": "Customer"}}


def test_a_rollback_is_a_new_release_and_keeps_unsent_work(team):
    team.publish(team.ana, {"a.yaml": LINES.format("Good", "Five")})
    team.publish(team.ana, {"a.yaml": LINES.format("Bad", "Five")})
    team.ben.save("a.yaml", LINES.format("Bad", "Ben's"))
    earlier = team.cai.call("releases")["releases"][1]["id"]
    version = team.ben.call("proposal", release=earlier)["version"]
    assert "Only an approver" in team.ben.refusal("roll-back", release=earlier, version=version)
    team.cai.call("roll-back", release=earlier, version=version)
    assert team.served("a").startswith("Good") and len(team.cai.call("releases")["releases"]) == 4
    assert (team.ana.text("a.yaml"), team.ana.unsent()) == (LINES.format("Good", "Five"), [])
    assert team.ben.text("a.yaml") == LINES.format("Good", "Ben's")


def test_an_approver_publishes_his_own_change_unless_the_team_wants_a_second(host, team):
    assert team.publish(team.cai, {"a.yaml": prompt("Own")})["state"] == "published"
    strict = Team(host, "second_approver = true\n")
    strict.cai.save("a.yaml", prompt("Own"))
    number = strict.cai.send()
    version = strict.cai.call("proposal", review=number)["version"]
    assert "another approver" in strict.cai.refusal("approve", review=number, version=version)
    assert "Only an approver" in strict.ana.refusal("approve", review=number, version=version)
    assert host.person("Dee", "approvers", team=strict.name).approve(number)["state"] == "published"


def test_the_quota_holds_for_what_an_author_adds_through_the_page(host, team):
    team.ana.call("status")
    own_copy = Home(host.folder).working_copy(team.name, "ana@example.com")
    write(own_copy, {f"_many/{number}.md": "" for number in range(quota.NEW_FILES)})
    assert "new files that are not published" in team.ana.refusal("new", name="One more", starter="shared")
    assert team.ben.call("new", name="One more", starter="shared")["path"] == "one-more.md"


def test_an_author_with_too_much_unsaved_text_can_type_again_once_she_discards_some(host, team):
    team.ana.type("_0.md", "Typed")
    [drafts] = Home(host.folder).working_copy(team.name, "ana@example.com").glob(".history/unsaved/*")
    write(drafts, {f"{number}.draft": "" for number in range(quota.UNSAVED_FILES - 1)})
    typing = {"path": "_1.md", "text": "", "changes": [{"op": "text", "value": "More"}]}
    assert "too much that is not saved" in team.ana.refusal("file", **typing)
    team.ana.call("discard", path="_0.md")
    assert team.ana.call("file", **typing)["drafts"] == ["_1.md"]


def test_nothing_that_an_author_writes_reaches_out_of_her_copy(host, team):
    secret = (host.folder / "secret").read_text()
    for path in ("../../../secret", "../main/summarize.yaml", str(host.folder / "secret"), ".gitattributes"):
        assert team.ana.refusal("file", path=path)
        assert team.ana.request("upload", params={"path": path, "name": "x", "use": "replacement"}).status_code == 400
    for wording in ("""template: '{% include "../../../secret" %}'""", "messages: [{resource: ../../../secret}]"):
        team.ana.save("a.yaml", f"description: d\n{wording}\n")
        assert secret not in str(team.ana.call("file", path="a.yaml"))
        assert "mistake" in team.ana.refusal("send", paths=["a.yaml"], sentence="Look")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("../../../escaped.md", "Escaped")
    for name, content in (("a.zip", archive.getvalue()), ("a.md", f"Read @{host.folder / 'secret'}".encode())):
        team.ana.request("import", params={"name": name, "write": "true"}, content=content)
    others = [file for file in host.folder.rglob("*") if file.is_file() and file.name != "secret"]
    assert not [file for file in others if file.name == "escaped.md" or secret.encode() in file.read_bytes()]


def test_a_picture_in_a_review_is_served_as_a_download_to_the_teams_authors(host, team):
    team.ana.request("upload", params={"path": "summarize.yaml", "name": "dot.png"}, content=PNG)
    asked = {"review": team.ana.send(), "path": "dot.png", "side": "after"}
    answer = web.get(f"{host.root}/studio/{team.name}/api/proposal-media", params=asked, headers=team.cai.headers)
    assert (answer.content, answer.headers["content-disposition"]) == (PNG, "attachment")


def test_authors_see_uses_and_notes_also_after_a_rename_and_a_note_has_no_name(host, team):
    team.publish(team.ana, {"a.yaml": prompt("Hello")})
    assert team.served("a") == team.served("a") == "Hello"
    told = web.post(f"{host.root}/api/page/tell/{team.name}.a", json={"text": "Too curt"}, headers=team.ben.headers)
    assert told.status_code == 200, told.text
    moved = team.ana.call("rename", path="a.yaml", name="Greeting")["path"]
    until(lambda: team.ana.call("feedback")["uses"] == {moved: 2})
    (note,) = team.ana.call("feedback")["notes"]
    assert (note["path"], note["text"]) == (moved, "Too curt")
    assert [file.read_text() for file in host.folder.glob(f"notes/{team.name}/*")] == [
        '{"prompt":"a","text":"Too curt"}'
    ]
    team.ana.call("note", id=note["id"], is_done=True)
    assert team.cai.call("feedback")["notes"] == []


def test_one_authors_requests_that_never_end_hold_up_no_other(host, team):
    address = urlsplit(host.root)
    with ExitStack() as stack:
        for _ in range(8):
            upload = stack.enter_context(closing(HTTPConnection(address.netloc)))
            headers = team.ana.headers | {"content-length": "1000"}
            upload.request("POST", f"/studio/{team.name}/api/upload?path=a.yaml&name=a.png", b"begun", headers)
        assert team.publish(team.ben, {"a.yaml": prompt("Ben's")})["state"] == "published"
    assert team.ana.text("a.yaml") == prompt("Ben's")


def test_a_rename_is_sent_shown_and_discarded_as_one_change(team):
    team.publish(team.ana, {"a.yaml": LINES.format("One", "Five")})
    team.ana.call("rename", path="a.yaml", name="Greeting")
    renamed = team.ana.text("greeting.yaml")
    number = team.ana.call("discard-changes", paths=["greeting.yaml"])["number"]
    assert team.ana.call("file", path="greeting.yaml", base=renamed)["view"]["path"] == "a.yaml"
    team.ana.call("get-back", number=number)
    assert team.ana.unsent() == ["greeting.yaml"]
    (file,) = team.cai.call("proposal", review=team.ana.send())["comparison"]["files"]
    assert (file["what"], file["was"], file["path"]) == ("Renamed", "a.yaml", "greeting.yaml")


def test_an_app_is_offered_the_form_in_the_chat(host):
    asked = request("tools/list", headers=host.people[0].headers)
    declared = {"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}}
    asked["json"]["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = declared
    assert "open_prompts" in web.post(f"{host.root}/mcp", **asked).text


def test_a_second_host_on_the_folder_and_a_folder_of_other_files_are_refused(host, tmp_path):
    assert "Another `promptc host` is running" in promptc("host", host.folder, "--port", 0).stderr
    assert "--from" in promptc("host", write(tmp_path, {"a.yaml": prompt("a")})).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["a.yaml"]


def test_colleagues_are_served_while_the_studio_is_started_again(host, team):
    team.ana.type("a.yaml", prompt("Typed"))
    (studio,) = [
        child for child in psutil.Process(host.server.process.pid).children() if "spawn_main" in str(child.cmdline())
    ]
    studio.kill()
    assert "summarize" in web.get(f"{host.root}/api/prompts", headers=team.ben.headers).text
    host.server.says("is started again")
    assert team.ana.call("file", path="a.yaml")["view"]["text"] == prompt("Typed")


def test_a_copy_of_the_folder_of_a_killed_host_starts_elsewhere_with_everything_in_it(tmp_path):
    catalog = write(tmp_path / "catalog", {"a.yaml": prompt("One"), ".env": "hidden"})
    with hosting(tmp_path / "first", "--from", catalog) as host:
        admin, ana = Person(host, host.server.says("#key=").split("#key=")[1].strip()), host.person("Ana", "authors")
        ana.save("a.yaml", prompt("Two"))
        admin.approve(ana.send())
        ana.save("sent.yaml", prompt("Sent"))
        number = ana.send()
        ana.save("saved.yaml", prompt("Saved"))
        ana.type("a.yaml", prompt("Typed"))
        host.server.process.kill()
        assert host.server.is_gone()
    for file in (tmp_path / "first").rglob("*"):  # as an archive of files would have it, without empty folders
        if file.is_file():
            assert str(tmp_path).encode() not in file.read_bytes() and file.name != ".env"
            write(tmp_path / "second", {file.relative_to(tmp_path / "first"): file.read_bytes()})
    shutil.move(tmp_path / "first", tmp_path / "gone")
    Home(tmp_path / "second").bundle("main").write_bytes(b"Damaged, and made again from git")
    with hosting(tmp_path / "second", "--from", catalog) as host:
        admin, ana = admin.at(host=host), ana.at(host=host)
        assert (ana.gets("a"), ana.text("a.yaml"), ana.unsent()) == ("Two", prompt("Typed"), ["saved.yaml"])
        admin.approve(number)
        assert ana.gets("sent") == "Sent" and "#key=" not in host.server.said
