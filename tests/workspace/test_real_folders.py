"""What teams do to a folder: stray files, sync tools, merges, slow saves, and other owners."""

import os
import shutil
import sys
import threading

import anyio
import pytest

from promptc.compile import pipeline
from promptc.editing.fix import repair
from promptc.source import settling
from promptc.workspace import Workspace, watch
from promptc.workspace.stand_ins import problem_of
from promptc_runtime import PromptcError
from support import DEADLINE, diagnostics, needs_links, promptc, write

STRAYS = {
    "deployment.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 2\n",
    "two.yaml": "kind: Secret\nmetadata: {name: a}\n---\n",
    "action.yml": "name: Greet\ndescription: Say hello\ninputs:\n  who: {required: true}\nruns:\n  using: node20\n",
    "mkdocs.yml": "site_name: Docs\ntheme:\n  name: material\nnav:\n  - Home: index.md\n",
    "secrets.yaml": "name: production\nuser: admin\npassword: hunter2\n",
    "broken-secrets.yaml": "password: hunter2: x\n",
    "issue.yml": "name: Bug\ndescription: Report one\ntitle: Bug\nlabels: [bug]\nbody:\n  - type: markdown\n",
    "locale.yaml": "messages:\n  hello: Hallo\nlabel: German\n",
    "release-drafter.yml": "name-template: v1\ntag-template: v1\ncategories: [a]\ntemplate: Changes\n",
    "Chart.yaml": "apiVersion: v2\nname: web\ndescription: A chart\nkeywords: [a]\n",
    "openshift.yaml": "apiVersion: v1\nkind: Job\nmetadata: {name: a}\ntemplate:\n  spec: {}\n",
}


def prompt(text, *lines):
    return "".join(f"{line}\n" for line in ("description: d", *lines, f"template: {text}"))


def after(workspace, files=()):
    write(workspace.folder, dict(files))
    workspace.refresh()
    return workspace


def texts(catalog):
    """What each name gives. A prompt that only refuses gives None."""
    return {
        name: None if problem_of(found) else catalog.get(name)["messages"][0]["content"]["text"]
        for name, found in catalog.by_name.items()
    }


def codes(workspace):
    return [(found.span.source.path, found.code) for found in workspace.diagnostics()]


@pytest.fixture
def team(tmp_path):
    return Workspace(write(tmp_path / "team", {}))


@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_file_is_reported_but_never_fixed_or_listed(team, name):
    after(team, {name: STRAYS[name]})
    assert (list(repair(team)), team.catalog.listing) == ([], [])
    assert team.errors()
    assert (team.folder / name).read_text() == STRAYS[name]


@pytest.mark.parametrize("name", STRAYS)
def test_a_yaml_file_that_is_attached_is_an_attachment(team, name):
    after(team, {name: STRAYS[name], "p.yaml": f"description: d\nmessages:\n  - resource: {name}\n"})
    assert codes(team) == []
    assert team.catalog.get("p")["messages"][0]["content"]["resource"]["text"] == STRAYS[name]


def test_an_attached_file_is_not_fixed_even_if_it_looks_like_a_prompt(team):
    after(team, {"sample.yaml": "prompt: Hi\n", "p.yaml": "description: d\nmessages:\n  - resource: sample.yaml\n"})
    assert list(repair(team)) == []


@pytest.mark.parametrize("text", ["template: Hi {{ hunter2 }}\n", "template: hunter2: x\n", prompt("x", "hunter2: a")])
def test_a_client_is_told_the_place_and_kind_of_a_mistake_and_none_of_the_source(team, text):
    for workspace in (after(after(team, {"p.yaml": prompt("good")}), {"p.yaml": text}), after(Workspace(team.folder))):
        said = str(workspace.catalog.listing) + problem_of(workspace.catalog.find("p"))
        assert "p.yaml, line" in said
        assert "hunter2" not in said


@pytest.mark.parametrize(
    "line", ["draft: yes", "darft: yes", "Draft: true", "draft: maybe", "draft:yes", "  draft: yes", "hidden: true"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_broken_file_that_may_be_a_draft_is_hidden_and_its_old_text_does_not_come_back(team, line, encoding):
    after(team, {"p.yaml": prompt("good")})
    assert texts(after(team, {"p.yaml": prompt("a: b", line).encode(encoding)}).catalog) == {}
    assert texts(after(team, {"p.yaml": prompt("a: b")}).catalog) == {"p": None}


@pytest.mark.parametrize("tags", ["tags: [hr]", "tags: [hr", "tgas: [hr]", "", "tags: [support]\ntags: [hr]"])
@pytest.mark.parametrize("text", ["a: b", "Hi {% include 'gone.md' %}"])
def test_taking_a_tag_away_hides_a_prompt_although_it_has_a_mistake(team, tags, text):
    after(team, {"p.yaml": prompt("good", "tags: [support]")})
    assert texts(after(team, {"p.yaml": prompt(text, "tags: [support]")}).catalog.tagged(["support"])) == {"p": "good"}
    assert texts(after(team, {"p.yaml": prompt(text, tags)}).catalog.tagged(["support"])) == {}


@pytest.mark.parametrize(
    "copy", ["refund (1).yaml", "refund-DESKTOP-7F3K.yaml", "refund (Kim's conflicted copy 2027-01-02).yaml", "a.yaml"]
)
@pytest.mark.parametrize("line", ["name: refund", "aliases: [money_back]"])
def test_the_file_that_bears_the_name_is_served_and_not_its_copy(team, copy, line):
    after(team, {"refund.yaml": prompt("real", line), copy: prompt("copy", line)})
    assert texts(team.catalog)["refund"] == "real"
    assert texts(team.catalog).get("money_back") != "copy"
    assert copy in dict(codes(team))
    assert "refund.yaml" not in dict(codes(team)) or copy == "a.yaml"


@pytest.mark.parametrize("copy", ["refund-LAPTOP-1A.yaml", "refund.sync-conflict-2027.yaml", "refund_LOCAL_41.yaml"])
def test_a_copy_is_not_served_under_its_own_name_either(team, copy):
    assert texts(after(team, {"refund.yaml": prompt("real"), copy: prompt("copy")}).catalog) == {"refund": "real"}


@pytest.mark.parametrize("original", [prompt("a: b"), prompt("real", "draft: yes")])
def test_a_copy_does_not_step_in_for_a_broken_or_hidden_original(team, original):
    after(team, {"refund.yaml": original, "refund (1).yaml": prompt("copy", "name: refund")})
    assert "copy" not in texts(team.catalog).values()


def test_of_two_files_with_an_equal_claim_neither_is_served(team):
    after(team, {"a.yaml": prompt("one", "name: x"), "b.yaml": prompt("two", "name: x")})
    assert set(texts(team.catalog).values()) == {None}
    assert codes(team) == [("a.yaml", "duplicate-name"), ("b.yaml", "duplicate-name")]


def test_a_clash_is_placed_in_a_file_with_a_long_list_of_aliases(tmp_path):
    aliases = "aliases:\n" + "".join(f"  - former-name-{n}\n" for n in range(30))
    write(tmp_path, {"a/x.yaml": prompt("one", aliases), "x.yaml": prompt("two", "aliases: [former-name-29]")})
    assert ("a/x.yaml", 32) in [(found["file"], found["line"]) for found in diagnostics(tmp_path)]


CONFLICT = "<<<<<<< HEAD\nmine\n=======\ntheirs\n>>>>>>> main\n"
USES_ALL = (
    "description: d\nmessages:\n  - user: good {% include '_a.md' %}{{ verbatim('b.txt') }}\n  - resource: c.md\n"
)


@pytest.mark.parametrize(
    "change",
    [
        *({name: CONFLICT.replace("\n", end)} for name in ("_a.md", "b.txt", "c.md") for end in ("\n", "\r\n")),
        {"p.yaml": prompt("|\n  Hi\n" + CONFLICT)},
        {"p.yaml": prompt("|\n  " + CONFLICT.replace("\n", "\n  "))},
    ],
)
def test_a_merge_conflict_is_an_error_and_the_last_good_version_stays(team, change):
    after(team, {"p.yaml": USES_ALL, "_a.md": "a", "b.txt": "b", "c.md": "c"})
    assert codes(after(team, change)) == [(*change, "merge-conflict")]
    assert texts(team.catalog) == {"p": "good ab"}


def test_a_prompt_about_merge_conflicts_can_show_one(team):
    shown = ("|\n{% raw %}\n" + CONFLICT + "{% endraw %}").replace("\n", "\n  ")
    assert texts(after(team, {"p.yaml": prompt(shown)}).catalog) == {"p": CONFLICT.strip()}


@pytest.mark.skipif(sys.platform == "darwin", reason="the system does not say who is writing")
@pytest.mark.parametrize("start", [b"", b"be half"])
def test_a_file_that_is_still_being_written_is_not_served(team, start):
    after(team, {"p.yaml": prompt("x {% include '_a.md' %}"), "_a.md": "be kind"})
    with (team.folder / "_a.md").open("wb", buffering=0) as stream:
        stream.write(start)
        assert texts(after(team).catalog) == {"p": "x be kind"}
        stream.write(b" and whole")
    assert texts(after(team).catalog) == {"p": f"x {start.decode()} and whole"}


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows lets a writer keep readers out")
def test_a_save_that_keeps_readers_out_is_waited_for(team):
    import _winapi

    write(after(team, {"p.yaml": prompt("one")}).folder, {"p.yaml": prompt("two")})
    handle = _winapi.CreateFile(str(team.folder / "p.yaml"), _winapi.GENERIC_WRITE, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        assert (texts(after(team).catalog), team.files.saves.busy) == ({"p": "one"}, {"p.yaml"})
    finally:
        _winapi.CloseHandle(handle)
    assert texts(after(team).catalog) == {"p": "two"}


def test_a_rescan_waits_for_a_save_that_has_only_emptied_the_file(team):
    after(team, {"p.yaml": prompt("x {% include '_a.md' %}"), "_a.md": "be kind"})
    write(team.folder, {"_a.md": ""})
    os.utime(team.folder / "_a.md", (0, 0))  # the system sets the new date only after it has emptied the file
    rest_of_the_save = threading.Timer(0.05, write, [team.folder, {"_a.md": "be brief"}])
    rest_of_the_save.start()
    team.refresh()
    rest_of_the_save.join()
    assert texts(team.catalog) == {"p": "x be brief"}


def test_where_the_system_cannot_tell_half_a_save_is_not_kept_as_the_last_good_version(team, monkeypatch):
    monkeypatch.setattr(settling, "_is_open_for_writing", lambda location: None)
    monkeypatch.setattr(settling, "_LONGEST_PAUSE_SECONDS", DEADLINE)
    after(after(team, {"p.yaml": prompt("good")}), {"p.yaml": prompt("half")})
    assert texts(after(team, {"p.yaml": prompt("half") + "  {{ oops }}\n"}).catalog) == {"p": "good"}


async def follow_until(workspace, change, expected):
    with anyio.fail_after(DEADLINE):
        async for _ in workspace.changes():
            if texts(after(workspace).catalog) == expected:
                return
            change, _ = (lambda: None), change()


@pytest.mark.anyio
@pytest.mark.parametrize("error", [PermissionError("a hidden folder"), OSError("OS file watch limit reached")])
async def test_a_folder_that_cannot_be_watched_is_polled_and_the_log_says_so(team, monkeypatch, capsys, error):
    async def refuse(*places, ignore_permission_denied, **options):
        if not ignore_permission_denied:
            raise error
        await anyio.sleep_forever()
        yield

    monkeypatch.setattr(watch, "awatch", refuse)
    after(team, {"p.yaml": prompt("one")})
    await follow_until(team, lambda: write(team.folder, {"p.yaml": prompt("two")}), {"p": "two"})
    assert capsys.readouterr().err.count("cannot be watched") == 1


@pytest.mark.anyio
async def test_a_file_that_keeps_its_size_and_all_its_dates_is_still_seen(team, monkeypatch):
    from promptc.source import files

    found = files._Found
    monkeypatch.setattr(files, "_Found", lambda location, *dates_and_size: found(location))
    after(team, {"p.yaml": prompt("one")})
    await follow_until(team, lambda: write(team.folder, {"p.yaml": prompt("two")}), {"p": "two"})


@needs_links
def test_folders_that_link_to_each_other_are_refused(team):
    for a in range(8):
        write(team.folder / f"_{a}", {"x.md": "x"})
        for b in range(8):
            (team.folder / f"_{a}" / f"to{b}").symlink_to(f"../_{b}")
    assert texts(after(team, {"p.yaml": prompt("x {% include '_0/to1/x.md' %}")}).catalog) == {"p": "x x"}
    assert len(team.files.found) < 200


@pytest.mark.skipif(sys.platform != "linux", reason="other systems cannot make these files")
@pytest.mark.parametrize("name", ["con.yaml", "_Q: what?.md", "aux/notes.txt", "_Same.md", "_notes/x.md"])
def test_a_path_that_a_colleague_could_not_check_out_gets_a_warning(team, name):
    after(team, {name: prompt("x"), "_same.md": "", "_Notes/y.md": ""})
    assert [(found.severity, found.code) for found in team.diagnostics()] == [("warning", "unportable-path")]


@pytest.mark.parametrize("part", ['{"type": "text"}', '{"pattern": "("}', '{"required": 3}'])
def test_house_rules_that_refer_to_nonsense_are_reported(team, part):
    rules = f'{{"properties": {{"description": {{"$ref": "#/mine"}}}}, "$ref": "#/mine", "mine": {part}}}'
    after(team, {"promptc.yaml": "rules: r.json\n", "r.json": rules, "p.yaml": prompt("x")})
    assert codes(team) == [("promptc.yaml", "bad-rules")]


def test_a_crash_on_one_file_stays_with_that_file(team, monkeypatch):
    read = pipeline.read_document
    monkeypatch.setattr(
        pipeline, "read_document", lambda source, model: read(source, model if "a" in source.path[0] else 0)
    )
    assert texts(after(team, {"a.yaml": prompt("one"), "b.yaml": prompt("two")}).catalog) == {"a": "one", "b": None}
    with pytest.raises(PromptcError, match=r"b\.yaml"):
        team.catalog.get("b")


def test_a_spreadsheet_that_is_read_as_text_is_named_as_the_cause(team):
    shutil.make_archive(team.folder / "x", "zip", team.folder.parent, "team")
    (team.folder / "x.zip").rename(team.folder / "x.xlsx")
    [found] = after(team, {"p.yaml": prompt("x {{ verbatim('x.xlsx') }}")}).diagnostics()
    assert (found.span.source.path, "`tables`" in found.help) == ("p.yaml", True)


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"settings.yaml": "variables: {a: b}\n"}, "only from `promptc.yaml`"),
        (
            {"p.yaml": "description: d\nmessages:\n  - resource: a.md, b.md\n", "a.md": "", "b.md": ""},
            "one file at a time",
        ),
    ],
)
def test_a_file_that_is_named_wrongly_gets_the_way_to_name_it(team, files, advice):
    [found] = after(team, files).diagnostics()
    assert advice in found.help


def test_a_value_arrives_as_it_was_typed(tmp_path):
    write(tmp_path, {"p.yaml": prompt("x {{ text }}", "arguments: {text: Any.}")})
    value = "$$5, 100%% %USERNAME% $PATH ~ *"
    assert promptc("render", tmp_path, "p", f"text={value}").stdout == f"x {value}\n"
