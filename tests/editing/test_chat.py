import json
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from promptc.editing.saved import Saved
from promptc.workspace import Workspace
from promptc_runtime import RequestError
from support import ERAS, PROMPTC, connect, diagnostics, needs_links, text_of, write
from support.inline import inline
from support.repository import snapshot
from support.served import (
    async_web,
    client_of,
    hello,
    message,
    next_change,
    notifications,
    prompt,
    release,
    request,
    serving,
)

pytestmark = pytest.mark.anyio

SETTINGS = "variables: {company: Acme}\narguments: {tone: How it sounds.}\n"


@pytest.fixture
def folder(tmp_path):
    files = {"promptc.yaml": SETTINGS, "team/Review.yaml": prompt("ours", "aliases: [critique]\n")}
    return write(tmp_path / "catalog", files)


def saved(folder, *tags):
    workspace = Workspace(folder)
    workspace.refresh()
    return Saved(workspace, tags)


def served(folder):
    workspace = Workspace(folder)
    workspace.refresh()
    assert workspace.errors() == []
    return workspace.catalog


async def test_a_prompt_is_saved_replaced_and_removed_without_a_watcher(folder):
    async with connect(folder, "--allow-save", "--no-watch") as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["save_template", "remove_template"]
        await client.call_tool("save_template", {"name": "shorten", "instruction": "Shorten {input} {{ x }}."})
        assert await text_of(client, "shorten", {"input": "this"}) == "Shorten {input} {{ x }}.\n\nthis"
        await client.call_tool("save_template", {"name": "Shorten", "instruction": "Cut it.", "argument": "text"})
        [item] = [item for item in (await client.list_prompts()).prompts if item.name.lower() == "shorten"]
        assert (item.name, item.description) == ("Shorten", "Cut it.")
        assert [(argument.name, argument.required) for argument in item.arguments] == [("text", True)]
        assert [path.name for path in (folder / "saved").iterdir()] == ["shorten.yaml"]
        assert diagnostics(folder) == []
        assert not (await client.call_tool("remove_template", {"name": "shorten"})).is_error
        assert len((await client.list_prompts()).prompts) == 2
        assert (await client.call_tool("remove_template", {"name": "shorten"})).is_error
        assert (await client.call_tool("save_template", {"name": "a", "instruction": "b", "tags": [1]})).is_error
        (folder / "saved").rmdir()
        write(folder, {"saved": "a file"})
        refused = await client.call_tool("save_template", {"name": "a", "instruction": "b"})
        assert refused.is_error
        assert "cannot write in `saved/`" in refused.content[0].text


@pytest.mark.parametrize(("era", "options"), [*zip(ERAS, ([], ["--no-watch"]), strict=True)])
def test_a_save_and_a_removal_are_announced(folder, era, options):
    def shaped(method, params, number):
        return message(method, params if era == "legacy" else request(method, params)["json"]["params"], number)

    listen = shaped("subscriptions/listen", {"notifications": {"promptsListChanged": True}}, 1)
    command = [*PROMPTC, "serve", folder, "--allow-save", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(*items):
            print(*map(json.dumps, items), sep="\n", file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        send(*([hello(), message("notifications/initialized")] if era == "legacy" else [listen]))
        for tool, more in (("save_template", {"instruction": "Do it."}), ("remove_template", {})):
            both = [send(shaped("tools/call", {"name": tool, "arguments": {"name": "a", **more}}, 2))]
            both.append(json.loads(server.stdout.readline()))
            notice, reply = sorted(both, key=lambda item: "id" in item)
            assert notice["method"] == "notifications/prompts/list_changed"
            assert reply["result"]["isError"] is False


async def test_over_http_everybody_hears_of_a_save_and_can_use_it(folder):
    with serving(folder, "--allow-save", "--no-watch") as server:
        async with (
            async_web() as http,
            notifications(http, f"{server.url}/flat", "legacy") as legacy,
            notifications(http, server.url, "modern") as modern,
            client_of(server.url, "modern") as author,
            client_of(f"{server.url}/flat", "legacy") as colleague,
        ):
            await author.call_tool("save_template", {"name": "a", "instruction": "Do it."})
            assert await text_of(colleague, "a", {"input": "now"}) == "Do it.\n\nnow"
            await next_change(legacy)
            await next_change(modern)


PIECES = ["{", "}", "{{", "}}", "{%", "%}", "{#", "#}", "{input}", "{tone}", "[COMPANY]", "${company}", "<input>"]
PIECES += ["{% endraw %}", "{%- raw -%}", "{% if x %}", "\n", "\r\n", "\r", " ", "\t", " #", ": ", "'", '"', "\\", "a"]
PIECES += ["C:\\new", "\x00", "\x1b", "\x85", "\u2028", "\ufeff", "---", "- ", "|", "é", "😀", "“", "”", "\xa0"]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), min_size=1, max_size=8).map("".join))
@example("{{｛tone｝ and {tone\n}")
@example("Ends in breaks\n\n\n")
@example("\n  indented\n\ttabbed \n")
@example("{% if x %}\n{# note #}\n{% endif %}")
def test_any_instruction_is_kept_to_the_letter(tmp_path_factory, instruction):
    folder = write(tmp_path_factory.mktemp("c"), {"promptc.yaml": SETTINGS})
    if not instruction.strip():
        with pytest.raises(RequestError, match="blank"):
            saved(folder).save("a", instruction)
        return
    saved(folder).save("a", instruction)
    result = served(folder).render("a", {"input": "{{ 1 }}\n"})
    assert (result.description, result.messages[0].content.text) == (instruction, instruction + "\n\n{{ 1 }}\n")


@pytest.mark.parametrize("name", ["a.yaml", "promptc", "总结", "no", "007", "-x"])
@pytest.mark.parametrize("argument", ["from", "company", "today", "名前"])
def test_odd_names_that_are_valid_work(folder, name, argument):
    saved(folder).save(name, "Do it.", argument)
    assert served(folder).render(name, {argument: "x"}).messages[0].content.text == "Do it.\n\nx"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        *(({"name": name}, "A prompt's name holds") for name in ("", "../up", "a/b", "a\\b", "/a", "..", ".a", "_a")),
        *(({"name": name}, "belongs to a prompt") for name in ("Review", "REVIEW", "critique", "other", "wip")),
        ({"name": "a" * 300}, "too long"),
        ({"name": "NUL"}, "Windows"),
        ({"argument": "x }} {{ y"}, "Try `x_y`"),
        ({"argument": "self"}, "Try `self_value`"),
        ({"instruction": "a" * 3_000_000}, "2 MiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refused_save_changes_nothing(folder, change, words):
    write(folder, {"saved/Other.yaml": prompt("x", "name: renamed\n"), "saved/wip.yaml": prompt("x", "draft: yes\n")})
    before = snapshot(folder.parent)
    with pytest.raises(RequestError, match=words):
        saved(folder).save(**{"name": "a", "instruction": "Do it."} | change)
    assert snapshot(folder.parent) == before


@pytest.mark.parametrize("name", ["Review", "critique", "../team/Review", "../promptc"])
def test_only_saved_prompts_can_be_removed(folder, name):
    before = snapshot(folder)
    with pytest.raises(RequestError, match="no other can be removed"):
        saved(folder).remove(name)
    assert snapshot(folder) == before


@needs_links
@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("saved", "../outside"),
        ("saved", "_private"),
        ("saved/a.yaml", "../_private/a.yaml"),
        ("saved/a.yaml", "../../outside/a.yaml"),
        ("saved/a.yaml", "../../outside/absent.yaml"),
        ("saved/deep", "../_private"),
    ],
)
def test_neither_tool_follows_a_link(folder, link, target):
    write(folder.parent, {"outside/a.yaml": prompt("x"), "catalog/_private/a.yaml": prompt("x")})
    (folder / link).parent.mkdir(exist_ok=True)
    (folder / link).symlink_to(target)
    before = snapshot(folder.parent)
    with pytest.raises(RequestError):
        saved(folder).save("a", "Do it.")
    with pytest.raises(RequestError):
        saved(folder).remove("a")
    assert snapshot(folder.parent) == before


def test_house_rules_are_met_where_they_can_be_and_explained_where_not(folder):
    write(folder, {"promptc.yaml": "rules: _rules.json", "_rules.json": '{"required": ["title", "tags"]}'})
    (folder / "team/Review.yaml").unlink()
    saved(folder).save("a", "Do it.")
    assert served(folder).find("a").entry["tags"] == ["saved"]
    write(folder, {"_rules.json": '{"required": ["tags"], "properties": {"tags": {"items": {"enum": ["x", "y"]}}}}'})
    with pytest.raises(RequestError, match=r"Nothing was saved.*`tags` must be `x` or `y`"):
        saved(folder).save("a", "Do it.")
    saved(folder).save("a", "Do it.", tags=["x"])
    assert served(folder).find("a").entry["tags"] == ["x"]


def test_a_tagged_server_shows_what_it_saves_and_leaves_alone_what_it_hides(folder):
    saved(folder, "support").save("a", "Do it.")
    assert list(served(folder).tagged(["support"]).by_name) == ["a"]
    with pytest.raises(RequestError, match="belongs to a prompt"):
        saved(folder, "sales").save("a", "Mine now.")
    with pytest.raises(RequestError, match="No prompt called"):
        saved(folder, "sales").remove("a")
    saved(folder, "SUPPORT").remove("a")


def test_saving_is_refused_for_a_bundle(tmp_path):
    done = inline("serve", release(tmp_path / "b.promptc", {"a.yaml": prompt("x")}), "--allow-save")
    assert done.returncode == 2
    assert "needs a catalog folder" in done.stderr
