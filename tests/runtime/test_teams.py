"""Several labelled sources on one server."""

import hashlib

import pytest
from mcp import MCPError
from mcp_types import PromptReference

from promptc_runtime import Catalog, __version__
from promptc_runtime.model import Prompt
from promptc_runtime.server.live import Live
from promptc_runtime.server.people import ANYBODY, Person
from support import ERAS, connect, listening, stdio, text_of, write
from support.inline import inline
from support.served import ask, prompt, release, serving

pytestmark = pytest.mark.anyio

REPLY = """
description: d
aliases: [answer]
tags: [{team}]
arguments: {{tone: {{choices: [warm, dry], default: warm}}}}
messages:
  - resource: guide.md
  - resource: {{file: rules.md, uri: "docs://rules"}}
  - resource: {{file: own.md, uri: "docs://{team}"}}
  - user: "{{{{ who }}}}, {{{{ tone }}}}"
"""


def files_of(team):
    """Two teams that have every name in common."""
    settings = f"name: catalog\ninstructions: Ask {team}.\nvariables: {{who: {team}}}\n"
    attached = {f"{name}.md": f"{team} {name}" for name in ("guide", "rules", "own")}
    return {"promptc.yaml": settings, "reply.yaml": REPLY.format(team=team), **attached}


def names(server):
    return [item["name"] for item in ask(server.url, "prompts/list").json()["result"]["prompts"]]


def version(server):
    return ask(server.url, "server/discover").json()["result"]["_meta"]["io.modelcontextprotocol/serverInfo"]["version"]


@pytest.mark.parametrize("era", ERAS)
async def test_each_team_has_its_own_names_settings_and_files(tmp_path, era):
    bundle, folder = release(tmp_path / "s.promptc", files_of("support")), write(tmp_path / "e", files_of("eng"))
    async with connect(f"support={bundle}", f"eng={folder}", era=era) as client:
        listed = [item.name for item in (await client.list_prompts()).prompts]
        assert listed == ["support.reply", "support.answer", "eng.reply", "eng.answer"]
        assert "`support.*`: Ask support." in client.instructions
        assert len((await client.list_resources()).resources) == 6
        for team in ("support", "eng"):
            assert await text_of(client, f"{team}.answer") == f"{team}, warm"
            attached = [message.content.resource for message in (await client.get_prompt(f"{team}.reply")).messages[:3]]
            assert (attached[0].uri, attached[2].uri) == (f"promptc://{team}/guide.md", f"docs://{team}")
            for resource in attached:
                assert resource.text.startswith(team)
                assert (await client.read_resource(resource.uri)).contents[0].text == resource.text
        completed = await client.complete(PromptReference(name="eng.reply"), {"name": "tone", "value": "d"})
        assert completed.completion.values == ["dry"]
        with pytest.raises(MCPError, match=r"`eng\.reply`"):
            await client.get_prompt("reply")


async def test_an_edit_in_one_team_is_announced_and_leaves_the_other_alone(tmp_path):
    write(tmp_path, {"a/p.yaml": prompt("one"), "b/p.yaml": prompt("other")})
    async with listening(stdio(f"a={tmp_path / 'a'}", f"b={tmp_path / 'b'}"), "legacy") as listener:
        write(tmp_path, {"a/p.yaml": prompt("two")})

        async def is_live():
            return await text_of(listener.client, "a.p") == "two"

        await listener.until(is_live)
        assert await text_of(listener.client, "b.p") == "other"


def test_sources_that_are_damaged_or_missing_at_the_start_are_left_out_until_they_are_mended(tmp_path):
    write(tmp_path, {"good/p.yaml": prompt("one"), "damaged.promptc": b"PK"})
    paths = {"good": "good", "damaged": "damaged.promptc", "late": "late.promptc", "folder": "folder"}
    with serving(*(f"{label}={path}" for label, path in paths.items()), cwd=tmp_path) as server:
        assert names(server) == ["good.p"]
        assert all(f"The prompts of `{label}` are left out" in server.said for label in ("damaged", "late", "folder"))
        for label in ("late", "damaged"):
            release(tmp_path / paths[label], {"p.yaml": prompt(label)})
            server.says(f'"source": "{label}"')
        write(tmp_path / "new", {"p.yaml": prompt("f")}).rename(tmp_path / "folder")
        server.says('"source": "folder"')
        assert names(server) == ["good.p", "damaged.p", "late.p", "folder.p"]
        write(tmp_path, {"late.promptc": b"PK"})
        server.says("The last good version is still served.")
        assert "late" in ask(server.url, "prompts/get", {"name": "late.p"}).text


def test_a_server_with_nothing_to_serve_does_not_start(tmp_path):
    done = inline("serve", "a=a.promptc", "b=b", cwd=write(tmp_path, {"a.promptc": b"PK"}), input="")
    assert done.returncode == 1
    assert "No source can be served.\na.promptc is damaged" in done.stderr


def test_a_tag_applies_to_every_team(tmp_path):
    teams = [f"{team}={write(tmp_path / team, files_of(team))}" for team in ("support", "eng")]
    with serving(*teams, "--tag", "eng") as server:
        assert names(server) == ["eng.reply", "eng.answer"]
        assert "//support" not in ask(server.url, "resources/list").text
        assert "Ask support" not in ask(server.url, "server/discover").text


def test_a_folder_with_an_equals_sign_in_its_name_is_no_label(tmp_path):
    with serving("a=b", cwd=write(tmp_path, {"a=b/p.yaml": prompt("one")})) as server:
        assert names(server) == ["p"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("one two", "Write each source as LABEL=SOURCE"),
        ("one two", "Write each source as LABEL=SOURCE"),
        ("a=", "Write each source as LABEL=SOURCE"),
        ("a.b=one", "`a.b` cannot be a label"),
        ("a=one A=two", "Two sources have the label `A`"),
        ("a=one --allow-save", "without a label"),
    ],
)
def test_unclear_sources_are_wrong_usage(words, message):
    done = inline("serve", *words.split())
    assert done.returncode == 2
    assert message in done.stderr


def test_the_version_and_the_log_name_the_release_by_its_label_or_else_its_digest(tmp_path):
    bundle = release(tmp_path / "t.promptc", {"p.yaml": prompt("one")}, "2027.1")
    with serving(bundle.name, cwd=tmp_path) as server:
        assert "(release 2027.1)" in server.said
        assert version(server) == f"{__version__} (2027.1)"
        digest = hashlib.sha256(release(bundle, {"p.yaml": prompt("two")}).read_bytes()).hexdigest()[:12]
        assert f'"event": "reload", "source": "t.promptc", "release": "{digest}", "prompts": 1' in server.says("reload")
        assert version(server) == f"{__version__} ({digest})"


def test_the_version_names_each_teams_release_under_a_tag_too(tmp_path):
    teams = [f"{team}={release(tmp_path / f'{team}.promptc', files_of(team), f'{team}1')}" for team in "ab"]
    with serving(*teams, "--tag", "a") as server:
        assert version(server) == f"{__version__} (a a1, b b1)"


def test_the_team_without_a_label_cannot_take_a_name_or_a_uri_of_another():
    def catalog(name, *names):
        files = [{"uri": "promptc://hr/a.md", "path": name, "mime_type": "text/plain", "size": 0}]
        entries = [{"name": own, "description": name, "arguments": [], "files": files} for own in names]
        return Catalog({"name": name}, map(Prompt, entries))

    live = Live({"hr": catalog("hr", "leave"), "": catalog("main", "hr.leave", "greet")})
    both, alone = (
        live.view(Person(rights=dict.fromkeys(teams, "use"))).catalog for teams in (["main", "hr"], ["main"])
    )
    assert [(item["name"], item["description"]) for item in both.listing] == [("greet", "main"), ("hr.leave", "hr")]
    assert both.find("hr.leave").entry["description"] == "hr"
    assert {item["name"]: item["uri"] for item in both.resources}["hr"] == "promptc://hr/a.md"
    assert len({item["uri"] for item in both.resources}) == 2
    assert alone.find("hr.leave").entry["description"] == "main"
    live.remove("hr")
    assert live.view(ANYBODY).catalog is alone
