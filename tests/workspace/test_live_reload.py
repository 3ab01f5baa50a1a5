import os
import shutil
from contextlib import aclosing

import pytest
from mcp import MCPError

from promptc.source import disk
from promptc.workspace import Workspace
from promptc.workspace.backlog import Backlog
from promptc.workspace.stand_ins import problem_of
from support import ERAS, listening, needs_links, promptc, stdio, text_of, write
from support.repository import commit, git, needs_git

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")]

GUIDE = "promptc://team/guide.md"


def prompt(text):
    return f"description: d\ntemplate: {text}\n"


@pytest.fixture
def folder(tmp_path):
    return write(
        tmp_path / "catalog",
        {
            "promptc.yaml": "name: team\nvariables:\n  company: Acme\n",
            "plain.yaml": prompt("one"),
            "rich.yaml": "description: d\nmessages:\n  - resource: guide.md\n"
            "  - user: At {{ company }}, {% include '_tone.md' %}\n",
            "_tone.md": "be kind",
            "guide.md": "old guide",
        },
    )


async def listed(client):
    return {item.name: item.description for item in (await client.list_prompts()).prompts}


async def says(listener, name, expected):
    async def holds():
        return name in await listed(listener.client) and await text_of(listener.client, name) == expected

    await listener.until(holds)


async def describes(listener, name, words):
    async def holds():
        return words in (await listed(listener.client)).get(name, "gone")

    await listener.until(holds)


@pytest.mark.parametrize("era", ERAS)
async def test_clients_hear_of_every_kind_of_change(folder, era):
    async with listening(stdio(folder), era, [GUIDE]) as listener:
        assert listener.client.server_capabilities.prompts.list_changed
        write(folder, {"plain.yaml": prompt("two")})
        await says(listener, "plain", "two")
        write(folder, {"deep/er/new.yaml": prompt("new")})
        await says(listener, "new", "new")
        write(folder, {"_tone.md": "be brief"})
        await says(listener, "rich", "At Acme, be brief")
        write(folder, {"promptc.yaml": "name: team\nvariables:\n  company: Globex\n"})
        await says(listener, "rich", "At Globex, be brief")
        write(folder, {"guide.md": "new guide"})
        await listener.heard("resources")
        await listener.heard(GUIDE)
        assert (await listener.client.read_resource(GUIDE)).contents[0].text == "new guide"
        disk.remove(folder / "plain.yaml")
        await describes(listener, "plain", "gone")


def sharing(count):
    return {f"p{n}.yaml": prompt(f"No. {n}, {{% include '_tone.md' %}}") for n in range(count)}


@pytest.mark.parametrize("label", ["", "team."])
async def test_once_a_client_hears_of_a_widely_used_partial_every_prompt_has_it(folder, label):
    write(folder, sharing(200))
    async with listening(stdio(f"team={folder}" if label else folder), "legacy") as listener:
        write(folder, {"_tone.md": "be brief"})
        await says(listener, f"{label}p0", "No. 0, be brief")
        for n in (199, 100, 1):
            assert await text_of(listener.client, f"{label}p{n}") == f"No. {n}, be brief"


async def test_no_save_waits_for_the_prompts_that_are_compiled_in_the_background(folder, monkeypatch):
    monkeypatch.setattr(Backlog, "start", lambda backlog: None)  # the background never gets to them
    tested = prompt("X {% include '_tone.md' %}") + "examples:\n  - contains: kind\n"
    workspace = Workspace(write(folder, sharing(60) | {"tested.yaml": tested}))
    workspace.refresh()
    async with aclosing(workspace.changes()) as changes:
        await anext(changes)

    def served_after(files):
        write(folder, files)
        workspace.refresh()
        names = workspace.catalog.by_name.keys() & {"p0", "p1", "p2", "tested"}
        return {name: workspace.catalog.text(name) for name in names}

    expected = {"p0": "No. 0, be brief", "p1": "No. 1, be brief", "p2": "No. 2, be brief", "tested": "X be kind"}
    assert served_after({"_tone.md": "be brief"}) == expected
    later = {"p1.yaml": prompt("Secret") + "draft: true\n", "p2.yaml": prompt("Tagged") + "tags: [other]\n"}
    expected = {"p0": "No. 0, be bold", "p2": "Tagged", "tested": "X be kind"}
    assert served_after(later | {"_tone.md": "be bold"}) == expected
    assert served_after({"_tone.md": "{{ oops }}"}) == expected  # and not an older wording than was served


async def test_what_was_compiled_in_the_background_reaches_the_list(folder):
    write(folder, sharing(60))
    async with listening(stdio(folder), "legacy") as listener:
        write(folder, {"_tone.md": "{{ oops }}"})
        await describes(listener, "p59", "last good version")


async def test_a_server_that_starts_while_a_prompt_is_broken_serves_its_last_good_version(folder):
    async with listening(stdio(folder), "legacy") as listener:
        write(folder, {"plain.yaml": prompt("two")})
        await says(listener, "plain", "two")
    write(folder, {"plain.yaml": prompt("{{ oops }}")})
    assert promptc("render", folder, "plain").returncode == 1
    async with listening(stdio(folder), "legacy") as listener:
        assert await text_of(listener.client, "plain") == "two"
        assert "last good version" in (await listener.client.list_prompts()).prompts[0].description


def test_a_deleted_prompt_is_not_the_last_good_version_of_a_new_one(folder):
    def start():
        workspace = Workspace(folder, cached="last good")
        workspace.refresh()
        return workspace.catalog

    start()
    disk.remove(folder / "plain.yaml")
    start()
    write(folder, {"plain.yaml": prompt("{{ oops }}")})
    assert "cannot be used" in problem_of(start().find("plain"))


def test_another_version_of_a_catalog_shares_the_prompts_that_are_the_same(folder, tmp_path):
    workspace = Workspace(folder)
    workspace.refresh()
    changed = workspace.with_changes({"_tone.md": b"be brief", "new.yaml": prompt("new").encode()})
    assert (changed.catalog.text("new"), "be brief" in changed.catalog.text("rich")) == ("new", True)
    assert changed.units["plain.yaml"] is workspace.units["plain.yaml"]
    assert [error.code for error in changed.with_changes({"_tone.md": None}).errors()] == ["missing-file"]
    assert not workspace.refresh()
    other = Workspace(write(shutil.copytree(folder, tmp_path / "other"), {"plain.yaml": prompt("two")}), like=workspace)
    other.refresh()
    assert (other.catalog.text("plain"), other.units["rich.yaml"]) == ("two", workspace.units["rich.yaml"])


def test_a_writer_that_names_its_changes_spares_a_scan(folder):
    workspace = Workspace(folder)
    workspace.refresh()
    write(folder, {"plain.yaml": prompt("two"), "a/new.yaml": prompt("new"), "unnamed.yaml": prompt("x")})
    disk.remove(folder / "rich.yaml")
    workspace.refresh(changed=["plain.yaml", "a/new.yaml", "rich.yaml"])
    assert {name: workspace.catalog.text(name) for name in workspace.catalog.by_name} == {"new": "new", "plain": "two"}


@pytest.mark.parametrize("named", ["plain.yaml", "gone.yaml", "new.yaml", "."])
def test_events_spare_a_scan_only_if_they_name_files_that_were_rewritten(folder, named):
    workspace = Workspace(write(folder, {"gone.yaml": prompt("gone")}))
    workspace.refresh()
    write(folder, {"plain.yaml": prompt("two"), "new.yaml": prompt("new")})
    disk.remove(folder / "gone.yaml")
    root = workspace.files.root
    files = workspace.files.rewritten({str(root / "plain.yaml"), str(root / named)})
    if named == "plain.yaml":
        assert files.fingerprint("plain.yaml") != workspace.files.fingerprint("plain.yaml")
    else:
        assert files is None


async def test_a_broken_file_keeps_its_last_good_version_with_that_versions_files(folder):
    async with listening(stdio(folder), "legacy") as listener:
        good = (folder / "rich.yaml").read_text()
        write(folder, {"rich.yaml": good + "  - user: '{{ oops }}'\n"})
        await describes(listener, "rich", "last good version, because of an error in rich.yaml, line 5")
        write(folder, {"_tone.md": "be brief", "guide.md": "new guide", "plain.yaml": prompt("two")})
        await says(listener, "plain", "two")
        result = await listener.client.get_prompt("rich")
        assert result.messages[0].content.resource.text == "old guide"
        assert result.messages[1].content.text == "At Acme, be kind"
        write(folder, {"rich.yaml": good})
        await says(listener, "rich", "At Acme, be brief")
        assert (await listed(listener.client))["rich"] == "d"


async def test_a_file_that_never_compiled_is_listed_and_says_where_its_mistake_is(folder):
    write(folder, {"bad.yaml": prompt("Hi {{ custmer }}"), "draft.yaml": "draft: yes\ntemplate: a: b\n"})
    async with listening(stdio(folder), "2026-07-28") as listener:
        assert (await listed(listener.client)).keys() == {"bad", "plain", "rich"}
        with pytest.raises(MCPError, match=r"bad\.yaml, line 2: unknown-variable"):
            await listener.client.get_prompt("bad")


async def test_broken_settings_touch_only_the_prompts_that_use_them(folder):
    async with listening(stdio(folder), "legacy") as listener:
        write(folder, {"promptc.yaml": "variables: [\n", "plain.yaml": prompt("two")})
        await describes(listener, "rich", "error in promptc.yaml")
        write(folder, {"plain.yaml": prompt("three")})
        await says(listener, "plain", "three")
        assert await text_of(listener.client, "rich") == "At Acme, be kind"


@needs_git
async def test_a_checkout_goes_live(folder):
    commit(folder)
    write(folder, {"plain.yaml": prompt("two")})
    async with listening(stdio(folder), "2026-07-28") as listener:
        git(folder, "checkout", "-q", ".")
        await says(listener, "plain", "one")


async def test_it_survives_atomic_saves_and_a_replaced_folder(folder):
    async with listening(stdio(folder), "2026-07-28") as listener:
        disk.save(folder / "plain.yaml", prompt("saved").encode())
        await says(listener, "plain", "saved")
        for n, remove in enumerate((lambda: folder.rename(folder.with_name("old")), lambda: shutil.rmtree(folder))):
            disk.retrying(remove)
            write(folder, {"plain.yaml": prompt(f"replaced {n}")})
            await says(listener, "plain", f"replaced {n}")
            write(folder, {"plain.yaml": prompt("edited")})
            await says(listener, "plain", "edited")


@needs_links
async def test_a_repointed_link_goes_live(tmp_path):
    current = tmp_path / "current"
    current.symlink_to(write(tmp_path / "1", {"a.yaml": prompt("one")}))
    async with listening(stdio(current), "legacy") as listener:
        (tmp_path / "next").symlink_to(write(tmp_path / "2", {"a.yaml": prompt("two")}))
        os.replace(tmp_path / "next", current)
        await says(listener, "a", "two")


@pytest.mark.parametrize("era", ERAS)
async def test_a_replaced_bundle_goes_live_and_a_damaged_one_does_not(folder, tmp_path, era):
    bundle = tmp_path / "team.promptc"
    promptc("build", folder, "-o", bundle)
    async with listening(stdio(bundle), era) as listener:
        write(tmp_path, {bundle.name: bundle.read_bytes()[:200]})
        write(folder, {"plain.yaml": prompt("two")})
        promptc("check", folder)  # takes long enough for the server to meet the damage
        assert await text_of(listener.client, "rich") == "At Acme, be kind"
        promptc("build", folder, "-o", bundle)
        await says(listener, "plain", "two")


def test_only_what_a_change_touches_is_compiled_again(folder):
    workspace = Workspace(folder)
    workspace.refresh()

    def compiled_after(files):
        write(folder, files)
        compiled = []
        workspace.refresh(lambda paths: compiled.extend(paths) or paths)
        return compiled

    assert compiled_after({"plain.yaml": prompt("one"), "unused.md": "x"}) == []
    assert compiled_after({"plain.yaml": prompt("two")}) == ["plain.yaml"]
    assert compiled_after({"_tone.md": "be rude"}) == ["rich.yaml"]
    assert compiled_after({"promptc.yaml": "name: team\nvariables: {company: Acme, other: x}\n"}) == []
    assert compiled_after({"promptc.yaml": "name: team\nvariables: {company: Globex}\n"}) == ["rich.yaml"]


def test_a_new_file_cannot_take_a_served_prompts_name(folder):
    workspace = Workspace(folder)
    workspace.refresh()
    write(folder, {"a/plain.yaml": prompt("intruder")})
    workspace.refresh()
    assert workspace.catalog.render("plain").messages[0].content.text == "one"
    assert "duplicate-name" in problem_of(workspace.catalog.find("a.plain"))
