"""The studio's server, over real HTTP: who gets in, and what becomes of the files."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

from support import DEADLINE, EXAMPLE, PNG, WAV, connect, diagnostics, text_of, write
from support.inline import inline
from support.model import KEY, model_server
from support.studio import running

HELLO = "description: Greet.\ntemplate: Hello\n"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>document.title = "ran"</script></svg>'

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links or signals")


@pytest.fixture(scope="module")
def studio(tmp_path_factory, model):
    home = write(tmp_path_factory.mktemp("studio"), {"secret.txt": "secret"})
    files = {
        "promptc.yaml": "variables: {company: Acme}\nrules: _rules.json\n",
        "_rules.json": "{}",
        ".env": "secret",
        "hello.yaml": HELLO,
        "_voice.md": "We are {{ company }}.",
        "voiced.yaml": 'description: d\ntemplate: |\n  {% include "_voice.md" %}\n',
        "team/guide.md": "Guide",
        "team/guided.yaml": "description: d\nmessages:\n  - resource: guide.md\n",
        "logo.svg": SVG,
        "page.html": "<script>document.title = 'ran'</script>",
    }
    with running(write(home / "catalog", files), env=model.environment) as studio:
        yield studio


@pytest.fixture(scope="module")
def model():
    with model_server() as server:
        yield server


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    with running(shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "catalog")) as studio:
        yield studio


def test_a_request_without_the_token_is_refused(studio):
    for path in (
        "/",
        "/api/catalog",
        "/wrong/api/catalog",
        "/static/studio/main.js",
        studio.address.path[:-2] + "/api/catalog",
    ):
        assert studio.request(path).status == 403
    assert studio.api("catalog").status == 200


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.example"}, {"Origin": "https://other.example"}, {"Origin": "null"}, {"Host": "localhost"}],
)
def test_another_site_cannot_save_even_with_the_token(studio, headers):
    body = json.dumps({"name": "planted", "starter": "empty"})
    assert studio.request(f"{studio.address.path}api/new", body, headers).status == 403
    assert not (studio.folder / "planted.yaml").exists()


def test_it_listens_on_loopback_only(studio):
    import psutil

    sockets = psutil.Process(studio.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def assert_unreachable(studio, path):
    home = studio.folder.parent
    studio.edit("hello.yaml")
    before = {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}
    for action in ("file", "save", "tried", "delete", "clash"):
        assert list(studio.call(action, path=path, changes=[{"op": "text", "value": "x"}])) == ["error"], action
    assert studio.api(f"media?{urlencode({'path': path})}").status == 400
    assert studio.api(f"upload?{urlencode({'path': f'{path}/p.yaml', 'name': 'a.png'})}", PNG).status == 400
    assert "error" in studio.call("new", name="fresh", folder=f"{path}/..", starter="simple")
    assert "error" in studio.call("rename", path="hello.yaml", name="fresh", folder=f"{path}/..", keep_alias=False)
    assert before == {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}


@pytest.mark.parametrize("path", ["../secret.txt", "team/../../secret.txt", "..\\secret.txt", ".env", "C:/x", "a\0b"])
def test_no_path_leaves_the_catalog_or_names_a_hidden_file(studio, path):
    assert_unreachable(studio, path)


def test_an_absolute_path_is_refused(studio):
    assert_unreachable(studio, str(studio.folder.parent / "secret.txt"))


@posix_only
def test_a_link_that_leads_out_is_not_followed(studio):
    (studio.folder / "_out").symlink_to(studio.folder.parent)
    (studio.folder / "_leak.txt").symlink_to(studio.folder.parent / "secret.txt")
    assert_unreachable(studio, "_out/secret.txt")
    assert_unreachable(studio, "_leak.txt")


@pytest.mark.parametrize("path", ["logo.svg", "page.html"])
def test_an_attachment_is_never_served_as_a_page(studio, path):
    headers = studio.api(f"media?path={path}").headers
    assert "sandbox" in headers["Content-Security-Policy"]
    assert headers["Content-Disposition"] == "attachment"
    assert "html" not in headers["Content-Type"]


@pytest.mark.parametrize("body", ["", "[]", '{"path": 1}', '{"path": "a.md", "text": "\\ud800"}', b"\xff"])
def test_a_senseless_request_gets_a_sentence(studio, body):
    response = studio.api("file", body)
    assert (response.status, list(json.loads(response.content))) == (400, ["error"])


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        (b"\xef\xbb\xbfa\r\nb\r\n", "a\nnew\nb\n", b"\xef\xbb\xbfa\r\nnew\r\nb\r\n"),
        (b"a\r\nb\nc\r\nd\n", "A\nb\nc\nD\n", b"A\r\nb\nc\r\nD\n"),
        (b"a\rb", "a\nb\nc", b"a\rb\rc"),
        (b"a\rb\n", "a\n\nb\n", b"a\r\rb\r"),
        (b"\xef\xbb\xbfa", "é😀\n", "\ufeffé😀\n".encode()),
    ],
)
def test_saving_keeps_the_byte_order_mark_and_the_line_ends(studio, before, text, after):
    write(studio.folder, {"_ends.md": before})
    assert studio.save("_ends.md", text)["saved"]
    assert (studio.folder / "_ends.md").read_bytes() == after


@pytest.mark.parametrize("content", ["café".encode("cp1252"), "text".encode("utf-16"), "text".encode("utf-16-le"), PNG])
def test_a_file_that_is_not_utf8_is_never_written(studio, content):
    write(studio.folder, {"_old.md": content})
    assert "UTF-8" in studio.edit("_old.md")["locked"]
    assert "UTF-8" in studio.save("_old.md", "new")["error"]
    assert (studio.folder / "_old.md").read_bytes() == content
    studio.call("discard", path="_old.md")


def put(path, value):
    return {"op": "set", "path": path, "value": value}


def flat(view):
    return view["preview"]["conversation"]["flat"]


def kept_texts(studio, path):
    versions = studio.call("versions", path=path)["versions"]
    return [studio.call("version", path=path, id=version["id"])["text"] for version in versions]


ANNOTATED = """\
# Ask Billing before changing this.
description: Greet.  # shown in the menu
arguments:
  who: A name.  # first name only
  tone:
    choices:
      - warm  # the usual
      - formal
meta: {owner: support}
template: |
  Hello {{ who }}, {{ tone }}.
"""


def test_the_form_changes_only_its_own_span_and_puts_new_keys_where_they_belong(studio):
    studio.add({"annotated.yaml": ANNOTATED})
    view = studio.edit(
        "annotated.yaml",
        put(["title"], "Greeting"),
        put(["arguments", "tone", "title"], "Tone"),
        put(["arguments", "tone", "choices"], ["warm", "brisk", "formal"]),
        {"op": "rename", "path": ["arguments", "who"], "name": "guest"},
    )
    expected = ANNOTATED.replace("who", "guest").replace("    choices", "    title: Tone\n    choices")
    expected = expected.replace("      - formal", "      - brisk\n      - formal")
    assert view["text"].replace("title: Greeting\n", "") == expected
    assert view["text"].index("title: Greeting") < view["text"].index("description")


def test_numbered_choices_keep_their_order(studio):
    choices = {"=": [["3", "High"], ["1", "Low"]]}
    view = studio.edit("ranked.yaml", put(["template"], "{{ rank }}"), put(["arguments", "rank", "choices"], choices))
    assert [choice["label"] for choice in view["preview"]["fields"][0]["choices"]] == ["High", "Low"]


def test_a_mistake_is_placed_at_its_field(studio):
    text = "description: d\narguments:\n  a: {choices: [x], default: y}\nmessages:\n  - user: Hi\n  - user: '{{ b }}'\n"
    fields = [problem["here"]["field"] for problem in studio.type("placed.yaml", text)["problems"]]
    assert fields == [["arguments", "a", "default"], ["messages", 1, "user"]]


def test_unsaved_text_is_there_after_a_restart_on_another_port(tmp_path):
    folder = write(tmp_path / "catalog", {"hello.yaml": HELLO})
    with running(folder) as first:
        first.edit("hello.yaml", put(["template"], "Unsaved"))
    with running(folder) as second:
        view = second.edit("hello.yaml")
        assert (view["unsaved"], flat(view)) == (True, "Unsaved")
        assert b"unsaved changes are kept" in second.request(first.address.path).content
    assert (folder / "hello.yaml").read_text() == HELLO


def test_changes_to_different_lines_are_merged(studio):
    studio.add({"merged.yaml": HELLO})
    studio.edit("merged.yaml", put(["template"], "Mine"))
    write(studio.folder, {"merged.yaml": "title: Theirs\n" + HELLO})
    assert studio.call("save", path="merged.yaml")["saved"]
    assert (studio.folder / "merged.yaml").read_text() == "title: Theirs\ndescription: Greet.\ntemplate: Mine\n"


@pytest.mark.parametrize("winner", ["mine", "theirs"])
def test_the_losing_side_of_a_clash_is_kept(studio, winner):
    path = f"_{winner}.md"
    studio.add({path: "start"})
    studio.type(path, "mine")
    write(studio.folder, {path: "first"})
    shown = studio.call("clash", path=path)["version"]
    write(studio.folder, {path: "theirs"})
    assert studio.call("save", path=path, over=shown) == {"saved": False}
    studio.call("save" if winner == "mine" else "discard", path=path, over=studio.call("clash", path=path)["version"])
    assert (studio.folder / path).read_text() == winner
    assert {"mine", "theirs"} - {winner} <= set(kept_texts(studio, path))


@pytest.mark.parametrize(("keep", "days"), [("mine", 14), ("theirs", 60)])
def test_a_choice_decides_only_the_clash(studio, keep, days):
    text = "description: Old\ntags: [a]\ntemplate: Refund within 30 days.\n"
    studio.add({(path := f"clash-{keep}.yaml"): text})
    studio.type(path, text.replace("30", "14").replace("Old", "Mine"))
    write(studio.folder, {path: text.replace("30", "60").replace("[a]", "[a, theirs]")})
    shown = studio.call("clash", path=path)
    assert [field["label"] for field in shown["mine"] + shown["theirs"]] == ["Wording", "Wording"]
    assert studio.call("save", path=path, over=shown["version"], keep=keep)["saved"]
    saved = f"description: Mine\ntags: [a, theirs]\ntemplate: Refund within {days} days.\n"
    assert (studio.folder / path).read_text() == saved


@pytest.mark.parametrize("apart", ["browsers", "studios"])
def test_two_people_on_one_file_each_save_their_own_text(studio, apart):
    studio.add({(path := f"two-{apart}.yaml"): HELLO})
    with running(studio.folder) if apart == "studios" else nullcontext(studio.in_browser("other")) as other:
        studio.edit(path, put(["template"], "Mine"))
        assert other.edit(path)["text"] == HELLO
        other.edit(path, put(["description"], "Halfway thr"))
        assert studio.call("save", path=path)["saved"]
        assert (studio.folder / path).read_text() == "description: Greet.\ntemplate: Mine\n"
        assert other.call("save", path=path)["saved"]
    assert (studio.folder / path).read_text() == "description: Halfway thr\ntemplate: Mine\n"


def test_what_the_last_release_kept_in_history_is_shown_as_it_showed_it(tmp_path):
    """The sample was made with that release's studio, and `shown.json` has its answers."""
    shutil.unpack_archive(Path(__file__).parents[1] / "releases/0.2.0.history", tmp_path, "zip")
    shown = json.loads((tmp_path / "shown.json").read_bytes())
    with running(tmp_path / "catalog") as studio:
        assert studio.call("file", path="saved.yaml")["drafts"] == shown["drafts"]
        for path, file in shown["files"].items():
            view, versions = studio.edit(path), studio.call("versions", path=path)["versions"]
            assert [view[key] for key in ("text", "unsaved", "clash")] == [file["text"], file["unsaved"], file["clash"]]
            assert [[version["why"], version["time"]] for version in versions] == [
                kept[:2] for kept in file["versions"]
            ]
            assert [*map(wording, kept_texts(studio, path))] == [wording(kept[2]) for kept in file["versions"]]
        studio.call("new", name="Gone", starter="simple")
        logo, gone = deleted = studio.call("deleted")["files"]
        assert [[file["path"], file["time"]] for file in deleted] == shown["deleted"]
        assert studio.call("restore", **logo) == {"path": "_logo.png"}
        assert "taken" in studio.call("restore", **gone)
        assert flat(studio.edit(studio.call("restore", **gone, name="First")["path"])) == "Gone"
    assert (tmp_path / "catalog/_logo.png").read_bytes().endswith(b"\0old")


def wording(text):
    """A version comes back with the names that its prompt has now."""
    return re.sub(r"aliases:.*\n", "", text)


def test_a_page_that_is_behind_does_not_wipe_out_what_another_has_typed(studio):
    studio.add({"_tabs.md": "start"})
    behind = studio.edit("_tabs.md")
    studio.type("_tabs.md", "a long afternoon's work")
    studio.change(behind, {"op": "text", "value": "starts"})
    assert "a long afternoon's work" in kept_texts(studio, "_tabs.md")


def test_unsaved_text_follows_a_file_that_a_colleague_renames(studio):
    text = "description: Travels.\ntemplate: Hello\n"
    studio.add({"before.yaml": text})
    view = studio.edit("before.yaml", put(["template"], "Mine"))
    (studio.folder / "before.yaml").unlink()
    studio.add({"team/after.yaml": text})
    followed = studio.change(view)
    assert (followed["path"], flat(followed)) == ("team/after.yaml", "Mine")


def test_the_history_says_what_changed_in_the_words_of_the_form(studio):
    studio.add({"dated.yaml": "description: d\ntemplate: Refunds within 14 days.\n"})
    studio.save("dated.yaml", "description: d\ntemplate: Refunds within 30 days.\n")
    latest = studio.call("versions", path="dated.yaml")["versions"][0]
    parts = [["same", "Refunds within "], ["del", "14"], ["ins", "30"], ["same", " days."]]
    assert studio.call("version", path="dated.yaml", id=latest["id"])["made"] == [{"label": "Wording", "parts": parts}]


def test_a_deleted_file_comes_back_where_it_was(studio):
    studio.add({"team/_doomed.md": "precious"})
    studio.call("delete", path="team/_doomed.md")
    [gone] = [file for file in studio.call("deleted")["files"] if file["path"] == "team/_doomed.md"]
    assert not (studio.folder / gone["path"]).exists()
    studio.call("restore", **gone)
    assert (studio.folder / gone["path"]).read_text() == "precious"


def test_a_change_to_what_is_shared_names_the_prompts_that_it_touches_and_breaks(studio):
    for path, text, breaks in [
        ("_voice.md", "New {{ company }}", False),
        ("_voice.md", "{{ nobody }}", True),
        ("promptc.yaml", "variables: {company: Zenith}\nrules: _rules.json\n", False),
        ("promptc.yaml", "rules: _rules.json\n", True),
    ]:
        studio.type(path, text)
        assert studio.call("affected", path=path) == {
            "total": 1,
            "prompts": [{"path": "voiced.yaml", "breaks": breaks}],
        }
        studio.call("discard", path=path)
    assert studio.call("affected", path="team/guide.md", deleted=True)["prompts"][0]["path"] == "team/guided.yaml"
    assert "voiced.yaml" in str(studio.call("affected", path="promptc.yaml", deleted=True))


def test_a_new_prompt_takes_neither_a_name_nor_a_file_that_exists(studio):
    def refusal(name, folder, starter="simple"):
        return studio.call("new", name=name, folder=folder, starter=starter)["error"]

    assert "taken by `hello.yaml`" in refusal("HELLO", "team")
    assert "already" in refusal("Guide", "team", "shared")
    assert "not be read as a prompt" in refusal("x", "_old")
    assert "same capitals" in refusal("x", "Team")
    assert "Windows" in refusal("con", "")


def test_a_new_a_copied_and_a_renamed_prompt_have_the_title_that_was_typed(studio):
    def made(action, **body):
        view = studio.edit(studio.call(action, **body)["path"])
        return view["path"], view["preview"]["title"]

    assert made("new", name="What's new: 50%?", folder="team/", starter="form") == (
        "team/whats-new-50.yaml",
        "What's new: 50%?",
    )
    assert made("new", name="長" * 100, folder=" My team / EU", starter="form") == (
        "My team/EU/prompt-148be1.yaml",
        "長" * 100,
    )
    assert made("duplicate", path="team/whats-new-50.yaml", name="Old news") == ("team/old-news.yaml", "Old news")
    assert made("rename", path="team/old-news.yaml", name="Archive") == ("archive.yaml", "Archive")
    assert studio.edit("team/old-news.yaml")["path"] == "archive.yaml"


def test_a_prompt_and_shared_text_are_moved_without_breaking_anything(example):
    assert example.call("rename", path="support/reply.yaml", name=None, folder="moved") == {"path": "moved/reply.yaml"}
    assert example.call("rename", path="_shared/voice.md", name="tone", folder="_text") == {"path": "_text/tone.md"}
    assert example.call("rename-shared", section="variables", old="company", new="firm") == {}
    assert "{{ firm }}" in (example.folder / "_text/tone.md").read_text()
    assert diagnostics(example.folder) == []


def test_the_list_tells_a_prompt_that_is_not_finished_from_one_that_has_a_mistake(studio):
    empty = studio.call("new", name="Not begun", starter="empty")["path"]
    includes = "description: d\ntemplate: \"{% include '_torn.md' %}\"\n"
    studio.add({"torn.yaml": includes, "_torn.md": "{{ open", "typo.yaml": "template: '{{ nobody }}'\n"})
    marks = {row["path"]: row.get("mark") for row in json.loads(studio.api("catalog").content)["rows"]}
    paths = (empty, "torn.yaml", "_torn.md", "typo.yaml", "hello.yaml")
    assert [marks[path] for path in paths] == ["unfinished", "error", "error", "error", None]


def test_an_upload_is_stored_as_what_it_is_and_becomes_no_prompt(studio):
    def upload(name, content):
        answer = studio.upload("team/guided.yaml", name, content)
        return answer["kind"], answer["typed"]

    assert upload("My {photo}.png", PNG) == upload("My {photo}.png", PNG) == ("image", "My-photo.png")
    assert upload("../call.wav", WAV) == ("audio", "call.wav")
    assert upload("data.yaml", b"a: 1") == ("resource", "_data.yaml")
    assert upload("logo.svg", SVG) == ("resource", "logo-2.svg")
    assert upload("cars.txt", b"BMW owners write in often.") == ("resource", "cars.txt")


@pytest.mark.parametrize(
    ("name", "size", "use"),
    [("huge.bin", 21 * 2**20, "attachment"), ("a.docx", 9, "attachment"), ("a.xlsx", 9, "table")],
)
def test_a_file_that_is_refused_does_not_stay_in_the_catalog(studio, name, size, use):
    assert "error" in studio.upload("hello.yaml", name, b"\xff" * size, use=use)
    assert not (studio.folder / name).exists()


def test_a_revised_file_replaces_the_old_one_only_when_the_author_says_so(studio):
    studio.add({"rev/policy.md": "Old", "rev/policed.yaml": "description: d\nmessages:\n  - resource: policy.md\n"})
    asked = studio.upload("rev/policed.yaml", "Policy.md", b"New")
    assert (asked["taken"], asked["affected"]["total"]) == ("rev/policy.md", 1)
    assert studio.upload("rev/policed.yaml", "policy.md", b"New", if_taken="both")["typed"] == "policy-2.md"
    assert (studio.folder / "rev/policy.md").read_text() == "Old"
    assert studio.upload("rev/policed.yaml", "policy.md", b"New", if_taken="replace")["is_used"]
    assert kept_texts(studio, "rev/policy.md") == ["New", "Old"]
    assert "another kind" in studio.upload("rev/policy.md", "image.png", PNG, use="replacement")["error"]


def test_screenshots_in_a_folder_and_at_the_top_get_names_that_cannot_be_confused(studio):
    names = [
        studio.upload(path, "image.png", PNG + path.encode(), if_taken="both")["typed"]
        for path in ("team/guided.yaml", "hello.yaml")
    ]
    assert names == ["image.png", "image-2.png"]


@pytest.mark.parametrize(
    ("name", "stored"), [("Policy (2027).md", "Policy-2027.md"), ("★.md", "prompt.md"), ("x" * 200 + ".md", "xx.md")]
)
def test_an_attached_file_gets_a_plain_name_and_keeps_its_ending(studio, name, stored):
    assert studio.upload("hello.yaml", name, b"Text")["typed"].endswith(stored)


def test_search_looks_in_the_wording_and_in_prompts_with_mistakes(studio):
    studio.add({"s1.yaml": "description: d\ntemplate: A Crème brûlée\n", "s2.yaml": "title: Creme cake\ntemplate: {{"})
    assert sorted(studio.call("search", query="CREME")["paths"]) == ["s1.yaml", "s2.yaml"]
    assert studio.call("search", query="brulee crème")["paths"] == ["s1.yaml"]
    studio.add({"s1.yaml": HELLO})
    assert studio.call("search", query="brulee")["paths"] == []


@pytest.mark.parametrize(
    ("path", "text", "shown"),
    [
        ("_voice.md", "Here is {{ company }}.", "Here is Acme."),
        ("promptc.yaml", "variables: {company: Zenith}", "We are Zenith."),
    ],
)
def test_shared_text_and_the_settings_are_previewed_through_a_prompt_before_saving(studio, path, text, shown):
    assert flat(studio.type(path, text)) == shown
    studio.call("discard", path=path)


@pytest.mark.parametrize(
    ("path", "text"),
    [("_unused.md", "{{ open"), ("promptc.yaml", "nmae: x"), ("_rules.json", "{"), ("_voice.md", "{{ x }}")],
)
def test_a_file_that_is_no_prompt_shows_its_mistakes_too(studio, path, text):
    assert [problem["path"] for problem in studio.type(path, text)["problems"]] == [path]
    studio.call("discard", path=path)


def test_shared_text_is_seen_through_a_prompt_in_which_it_has_a_mistake_or_else_through_one_that_works(studio):
    includes = "description: d\ntemplate: \"{% include '_seen.md' %} WORD\"\n"
    users = {
        "seen1.yaml": includes.replace("WORD", "{{ nobody }}") + "arguments: {who: W.}\n",
        "seen2.yaml": includes + "arguments: {who: W.}\n",
    }
    studio.add({**users, "_seen.md": "{{ who }}"})
    assert studio.edit("_seen.md")["through"] == "seen2.yaml"
    studio.add({"seen3.yaml": includes})
    assert studio.edit("_seen.md")["through"] == "seen3.yaml"


def test_a_prompt_whose_example_fails_is_still_previewed(studio):
    view = studio.type("failing.yaml", HELLO + "examples:\n  - contains: Goodbye\n")
    assert (len(view["problems"]), flat(view)) == (1, "Hello")


REFUND = """\
description: d
arguments:
  amount: {type: number}
  currency: {choices: [EUR, USD]}
  people: {type: list, required: no}
template: Refund {{ amount }} {{ currency }} to {{ people | length }}
"""


def test_values_that_are_missing_are_marked_and_never_copied(studio):
    assert flat(studio.type("refund.yaml", REFUND)) == "Refund ⟦Amount⟧ ⟦Currency⟧ to 0"
    assert studio.call("tried", path="refund.yaml") == {"error": "Fill in Amount and Currency first."}
    refusal = studio.edit("refund.yaml", values={"amount": "ten"})["preview"]["conversation"]["refusal"]
    assert refusal.startswith("“Amount” must be a number")
    sums = studio.type("refund.yaml", REFUND.replace("{{ amount }}", "{{ amount * 2 }}"))
    assert sums["preview"]["conversation"]["samples"] == ["“1” for Amount", "“EUR” for Currency"]


def test_a_list_has_one_item_a_line_and_a_choice_that_has_gone_is_refused(studio):
    studio.type("listed.yaml", REFUND + "examples:\n  - arguments: {amount: 1, currency: eur, people: [A, B]}\n")
    view = studio.edit(
        "listed.yaml", example=-1, values={"amount": "5", "currency": "EUR", "people": ["Smith, John", ""]}
    )
    assert flat(view) == "Refund 5 EUR to 1"
    gone = studio.edit("listed.yaml", example=-1, values={"currency": "GBP"})
    assert "no longer offered" in gone["preview"]["conversation"]["refusal"]
    assert view["preview"]["examples"][0]["values"] == {"amount": "1", "currency": "EUR", "people": ["A", "B"]}


def test_a_large_attachment_is_cut_in_the_preview_and_whole_in_the_copy(studio):
    studio.upload("hello.yaml", "big.txt", b"line\n" * 1_000_000 + b"the end")
    assert len(json.dumps(studio.type("big.yaml", "description: d\nmessages:\n  - resource: big.txt\n"))) < 100_000
    assert studio.call("tried", path="big.yaml")["text"].endswith("line\nthe end\n--- end of big.txt ---")


@pytest.mark.anyio
async def test_the_flattened_preview_of_every_example_prompt_is_what_a_client_gets(example):
    compared = 0
    async with connect(example.folder, "--flatten") as client:
        for row in json.loads(example.api("catalog").content)["rows"]:
            view, copied = example.edit(row["path"]), example.call("tried", path=row["path"])
            if "name" in row and not row.get("draft") and "text" in copied:
                values = {k: v if isinstance(v, str) else json.dumps(v) for k, v in copied["values"].items()}
                assert flat(view) == copied["text"] == await text_of(client, row["name"], values)
                compared += 1
    assert compared > 5


def ask(studio, path, version="", **values):
    body = json.dumps({"path": path, "model": "small", "version": version, "trial": {"values": values}})
    answer = studio.api("ask", body).content.decode()
    assert KEY not in answer
    return [json.loads(line) for line in answer.splitlines()]


def test_the_model_answers_any_version_in_pieces_or_the_author_is_told_why_not(studio, model):
    def said(*version, **values):
        return "".join(line.get("text", "") for line in ask(studio, "asked.yaml", *version, **values))

    sent_before = len(model.requests)
    studio.add({"asked.yaml": "description: d\narguments: {former_name: N.}\ntemplate: First {{ former_name }}\n"})
    studio.save("asked.yaml", "description: d\ntemplate: Second\n")
    studio.save("asked.yaml", "description: d\narguments: {word: W.}\ntemplate: Third {{ word }}\n")
    studio.type("asked.yaml", "description: d\narguments: {word: W.}\ntemplate: Typed {{ word }}\n")
    _, second, first = (version["id"] for version in studio.call("versions", path="asked.yaml")["versions"])
    assert ask(studio, "asked.yaml") == [{"error": "Fill in Word first."}]
    assert "no value that it takes for Former name" in ask(studio, "asked.yaml", first, word="x")[0]["error"]
    assert model.requests[sent_before:] == []
    assert ask(studio, "asked.yaml", word="x")[:2] == [{"text": "Ty"}, {"text": "ped x"}]
    assert (said("saved", word="x"), said(second, word="x")) == ("Third x", "Second")
    assert "[the key]" in ask(studio, "asked.yaml", word="429")[-1]["problem"]
    (studio.folder / "asked.yaml").unlink()
    assert ask(studio, "asked.yaml", "saved", word="x") == [{"error": "There is no saved version."}]


def test_an_earlier_version_is_said_to_be_sent_with_todays_attachments(studio):
    studio.save("team/guided.yaml", "description: Newer.\nmessages:\n  - resource: guide.md\n")
    older = studio.call("versions", path="team/guided.yaml")["versions"][1]["id"]
    assert "today's `team/guide.md`" in ask(studio, "team/guided.yaml", older)[0]["note"]


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = inline("studio", tmp_path / "new", "--no-open", "--port", port)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"Cannot listen on port {port}" in result.stderr
    assert not (tmp_path / "new").exists()


@posix_only
def test_the_browser_gets_an_address_that_works_once_and_ctrl_c_stops_quietly(tmp_path, model):
    os.mkfifo(pipe := tmp_path / "pipe")
    browser = shlex.join([sys.executable, "-c", f"import sys; open({str(pipe)!r}, 'w').write(sys.argv[1])"])
    environment = model.environment | {"BROWSER": f"{browser} %s"}
    folder = write(tmp_path / "catalog", {"slow.yaml": "description: d\ntemplate: hang\n"})
    with ThreadPoolExecutor() as pool, running(folder, ["--port", "0"], environment) as run:
        ticket = urlsplit(pool.submit(Path.read_text, pipe).result(DEADLINE)).path
        waiting = pool.submit(run.api, "catalog?after=99")
        assert run.request(ticket).headers["Location"] == run.address.path != ticket
        assert run.request(ticket).status == 403
        pool.submit(ask, run, "slow.yaml")
        assert model.hanging.acquire(timeout=DEADLINE)
        run.process.send_signal(signal.SIGINT)
        assert run.process.wait(DEADLINE / 2) == 0  # the model gives up by itself at the deadline
        assert "Traceback" not in run.process.stderr.read()
        assert waiting.exception() or waiting.result().status == 503
