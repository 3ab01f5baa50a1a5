"""`export`: what it writes, and what it leaves alone."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from unittest.mock import ANY

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from promptc import load
from promptc.exporters import skill_plans, skill_zip, update
from promptc.importers.run import Options, import_prompts
from promptc.source.writer import dump
from support import EXAMPLE, PNG, ROOT, literal_template, needs_links, promptc, write
from support.inline import inline
from support.repository import snapshot


def skill_items(catalog):
    return [plan.make() for plan in skill_plans(catalog)]


def prompt(template="Hello", **keys):
    return dump({"description": "D.", **keys, "template": template})


@pytest.fixture
def export(tmp_path):
    def export(files, *options, to="skills", source="catalog"):
        write(tmp_path / source, files)
        return inline("export", source, "--to", to, "-o", "out", *options, cwd=tmp_path)

    return export


def files_in(folder):
    return {path.relative_to(folder).as_posix(): content for path, content in snapshot(folder).items()}


@pytest.fixture
def skill(tmp_path):
    def skill(files):
        """The text and other files of the one skill, and its notes."""
        [item] = skill_items(load(write(tmp_path / "catalog", files)))
        files = {path.partition("/")[2]: content for path, content in item.files.items()}
        return files.pop("SKILL.md").decode().split("---\n\n", 1)[1], files, "\n".join(item.notes)

    return skill


ARGUMENTS = {
    "x": "X.",
    "note": {"required": "no"},
    "urgent": {"type": "boolean", "default": "no"},
    "items": {"type": "list"},
    "n": {"type": "number"},
    "day": {"type": "date"},
}


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ('{% include "_a.md" %} {{ x }}', "From Acme: ⟦x⟧"),
        ("{% raw %}{{ x }}{% endraw %}", "{{ x }}"),
        (
            "A{% if note %}B{% elif not urgent %}C{% endif %}",
            "A⟦If note is given:⟧B⟦Otherwise, if urgent is no:⟧C⟦End of if⟧",
        ),
        (
            'A{% if urgent and (x == "a" or n > 2) %}B{% endif %}',
            'A⟦If urgent is yes and (x is "a" or n is more than 2):⟧B⟦End of if⟧',
        ),
        (
            "{% for item in items %}\n{{ loop.index }}. {{ item | upper }}\n{% endfor %}",
            "⟦For each item in items:⟧\n⟦this item's number, from 1⟧. ⟦item in capitals⟧\n⟦End of for each⟧",
        ),
        ("{{ (items | length) * n }}", "⟦(the length of items) * n⟧"),
        ("{{ note | default(firm) }}", '⟦note, or "Acme" if that is not given⟧'),
        ("{{ today - day }}", "⟦today's date - day⟧"),
        ("{% set y = x ~ '!' %}{{ y | center(9) }}", '⟦Let y be x followed by "!"⟧\n⟦y | center(9)⟧'),
    ],
)
def test_what_is_settled_is_filled_in_and_the_rest_becomes_instructions(skill, template, words):
    files = {"promptc.yaml": "variables: {firm: Acme}", "_a.md": "From {{ firm }}:\n"}
    text, _, _ = skill(files | {"p.yaml": prompt(template, arguments=ARGUMENTS)})
    assert text.endswith(f"\n---\n\n{words}\n")
    assert ("Jinja filter" in text) == (" | " in words)


def test_each_input_says_what_may_be_entered(skill):
    arguments = {
        "level": {"description": "How bad", "choices": {"S1": "All are down", "S2": "Some are"}},
        "parts": {"type": "list", "default": ["a, b", "c"]},
        "code": {"choices": [f"code {n}" for n in range(500)]},
    }
    text, files, _ = skill({"p.yaml": prompt("{{ level }}{{ parts }}{{ code }}", arguments=arguments)})
    assert '- `level` (required): How bad. One of "S1" (for All are down), "S2" (for Some are).' in text
    assert '- `parts` (optional; if it is not given, it is ["a, b", "c"]): A list.' in text
    assert "(choices/code.txt)" in text
    assert files["choices/code.txt"].count(b"code") == 500


def test_a_conversation_keeps_its_order_speakers_and_repeats(skill):
    messages = """
      - system: Be brief.
      - for: row in samples
        messages: [user: "{{ row.Q }}", assistant: "{{ row.A }}"]
      - for: item in items
        messages: [user: "{{ item }}"]
    """
    head = "description: D.\ntables: {samples: s.csv}\narguments: {items: {type: list}}\nmessages:"
    text, _, _ = skill({"p.yaml": head + messages, "s.csv": "Q,A\nq1,a1\nq2,a2\n"})
    turns = ["System:\nBe brief.", "User:\nq1", "Assistant:\na1", "User:\nq2", "Assistant:\na2"]
    assert text.endswith("\n\n".join([*turns, "⟦For each item in items:⟧\nUser:\n⟦item⟧\n⟦End of for each⟧\n"]))


def test_attachments_lie_beside_it_under_names_that_no_app_acts_on(skill):
    attached = {"a b.png": PNG, "a-b.png": PNG + b"!", "_more/SKILL.md": b"$1", "CLAUDE.md": b"@x", "$1.txt": b"A"}
    messages = [{"image" if path.endswith("png") else "resource": path} for path in attached]
    text, files, _ = skill({"p.yaml": dump({"description": "D.", "messages": messages}), **attached})
    paths = [f"files/{path}" for path in ("a-b.png", "a-b-2.png", "_more/skill.md.txt", "claude.md.txt", "-1.txt")]
    assert [files[path] for path in paths] == list(attached.values())
    assert all(f"]({path})" in text for path in paths)


@pytest.mark.parametrize(
    "text", ["$500", "$ARGUMENTS", "${CLAUDE_SESSION_ID}", "see @notes.md", "!`date`", "`Hi!`", "```!\ndate\n```"]
)
@pytest.mark.parametrize("place", ["template", "default", "cell"])
def test_text_that_an_app_would_run_or_replace_is_only_linked_to(skill, text, place):
    files = {
        "template": {"p.yaml": prompt(text)},
        "default": {"p.yaml": prompt("{{ a }}", arguments={"a": {"default": text}})},
        "cell": {"p.yaml": prompt("{{ t }}", tables={"t": "t.csv"}), "t.csv": f'A,B\n1,"{text}"\n'},
    }[place]
    body, others, _ = skill(files)
    sign = text.split("\n")[0]
    assert sign not in body
    assert "(prompt.md)" in body
    assert sign in others["prompt.md"].decode()


PIECES = ["Hi", " ", "\n", "---", "# T", "{{ x }}", "{% y", "$1", "$x", "@a.md", "a@b.c", "!`d`", "`", "⟦", "é", "a: b"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
def test_a_prompt_without_arguments_imports_back_from_its_skill_to_the_same_text(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("round")
    catalog = load(write(folder / "catalog", {"p.yaml": prompt(literal_template(text))}))
    list(update(folder / "skills", "test", list(skill_plans(catalog))))
    list(import_prompts([folder / "skills"], folder / "back", Options()))
    assert load(folder / "back").text("p", {}) == catalog.text("p", {})


def test_a_prompt_without_arguments_is_rendered_whatever_its_template_does(skill):
    template = "{% macro m(a) %}<{{ a }}>{% endmacro %}{% set b = 2 %}{% for n in range(b) %}{{ m(n) }}{% endfor %}"
    assert skill({"p.yaml": prompt(template)}) == ("<0><1>\n", {"agents/openai.yaml": ANY}, "")


def test_every_name_gets_a_folder_of_its_own_that_does_not_depend_on_the_order(tmp_path):
    names = ["a-b", "a_b", "A.B", "返信", "返事", "Größe", "x" * 70, "x" * 71, "con"]
    files = {f"p{n}.yaml": prompt(name=name) for n, name in enumerate(names)}
    places = {item.prompt: item.place for item in skill_items(load(write(tmp_path, files)))}
    assert len(set(places.values())) == len(names)
    assert (places["a-b"], places["Größe"], len(places["x" * 70])) == ("a-b", "grosse", 64)
    assert places["con"] != "con"


@pytest.mark.parametrize("description", ["no", "a --- b\n----\nc: d", '"\\ #\u2028\x7f😀'])
def test_a_description_stays_text_in_the_front_matter(tmp_path, description):
    [item] = skill_items(load(write(tmp_path, {"p.yaml": prompt(description=description)})))
    assert yaml.safe_load(item.files["p/SKILL.md"].decode().split("---")[1]) == {
        "name": "p",
        "description": description,
    }


@pytest.mark.parametrize("options", [["skills"], ["skills", "--zip"], ["claude-plugin"], ["promptfoo"]])
def test_the_bytes_are_the_same_each_time_and_from_a_bundle(tmp_path, options):
    copy = shutil.copytree(EXAMPLE, tmp_path / "elsewhere")
    if options != ["promptfoo"]:
        inline("build", copy, "-o", copy := tmp_path / "built.promptc")
    for n, (run, source) in enumerate([(inline, EXAMPLE), (promptc, copy)]):  # each process has its own order of sets
        assert run("export", source, "--to", *options, "-o", tmp_path / f"{n}").returncode == 0
    assert files_in(tmp_path / "0") == files_in(tmp_path / "1")
    assert not any("release-notes" in path for path in files_in(tmp_path / "0"))


def test_a_zip_holds_the_skills_one_folder_or_the_plugin(export, tmp_path):
    export({"a_b.yaml": prompt(), "marketplace.yaml": prompt()}, "--zip")
    export({}, "--zip", to="claude-plugin")
    name, content = skill_zip(load(tmp_path / "catalog").find("a_b"))
    assert (tmp_path / "out" / name).read_bytes() == content
    assert zipfile.ZipFile(io.BytesIO(content)).namelist() == ["a-b/SKILL.md", "a-b/agents/openai.yaml"]
    with zipfile.ZipFile(tmp_path / "out/catalog.zip") as plugin:
        assert plugin.namelist() == [".claude-plugin/plugin.json", "skills/a-b/SKILL.md", "skills/marketplace/SKILL.md"]


def test_check_writes_nothing_and_fails_until_the_folder_is_up_to_date(export, tmp_path):
    assert export({"p.yaml": prompt(), "q.yaml": prompt()}, "--check").returncode == 1
    assert not (tmp_path / "out").exists()
    export({})
    assert export({}, "--check").stdout == "out is up to date.\n"
    before = snapshot(tmp_path / "out")
    result = export({"p.yaml": prompt("New"), "q.yaml": prompt(draft="yes")}, "--check")
    assert (result.returncode, result.stdout.splitlines()[:2]) == (1, ["surplus  q", "outdated p -> p"])
    assert snapshot(tmp_path / "out") == before


def test_a_prompt_that_loses_the_tag_is_removed_and_what_others_put_there_stays(export, tmp_path):
    export({name: prompt(tags=["a"]) for name in ("p.yaml", "q.yaml", "r.yaml")}, "--tag", "a")
    write(tmp_path / "out", {"mine/SKILL.md": "Mine", "r/notes.txt": "Mine"})
    assert export({"q.yaml": prompt(), "r.yaml": prompt()}, "--tag", "A").returncode == 0
    assert sorted(path.name for path in (tmp_path / "out").glob("[!.]*")) == ["mine", "p", "r"]
    assert files_in(tmp_path / "out/r") == {"notes.txt": b"Mine"}


def test_a_file_that_was_edited_or_is_not_ours_keeps_its_whole_skill_as_it_is(export, tmp_path):
    export({"edited.yaml": prompt(), "gone.yaml": prompt()})
    write(tmp_path / "out", {f"{name}/SKILL.md": "Mine" for name in ("edited", "gone", "taken")})
    before = snapshot(tmp_path / "out")
    changes = {"edited.yaml": prompt(title="T"), "gone.yaml": prompt(draft="yes"), "taken.yaml": prompt()}
    result = export(changes | {"new.yaml": prompt()})
    assert result.returncode == 1
    assert all(words in result.stdout for words in ("edited/SKILL.md has been", "gone/SKILL.md has", "was not written"))
    after = snapshot(tmp_path / "out")
    assert {path.name for path in before if before[path] != after[path]} == {".promptc-catalog-skills.json"}
    assert {path.relative_to(tmp_path / "out").parts[0] for path in after.keys() - before.keys()} == {"new"}
    for name in ("edited", "taken"):
        (tmp_path / "out" / name / "SKILL.md").unlink()
    assert export({}).returncode == 0
    assert (tmp_path / "out/gone/SKILL.md").read_text() == "Mine"


@pytest.mark.skipif(os.name == "nt", reason="Windows does not tell a file in a folder's place from nothing")
@pytest.mark.parametrize("path", ["p", "p/agents", "p/SKILL.md/notes.txt"])
def test_a_file_in_a_folders_place_or_a_folder_in_a_files_is_kept(export, tmp_path, path):
    write(tmp_path / "out", {path: "Mine"})
    assert "something else has its name" in export({"p.yaml": prompt()}).stdout
    assert files_in(tmp_path / "out") == {path: b"Mine"}


KILLED = """
import os, sys
from promptc.cli import main

def die_at_the_fifth_file(event, details, opened=[]):
    if event == "open" and str(details[0]).endswith(("SKILL.md", "openai.yaml", ".tmp")) and details[2] & os.O_CREAT:
        opened.append(event)
        if len(opened) == 5:
            os._exit(9)

sys.addaudithook(die_at_the_fifth_file)
main()
"""


@pytest.mark.parametrize("earlier", ["", "Earlier"])
def test_what_a_killed_export_wrote_is_withdrawn_or_updated_by_the_next(export, tmp_path, earlier):
    names = [f"p{n}.yaml" for n in range(8)]
    if earlier:
        export(dict.fromkeys(names, prompt(earlier)))
    write(tmp_path / "catalog", dict.fromkeys(names, prompt("Unfinished")))
    command = [sys.executable, "-c", KILLED, "export", "catalog", "--to", "skills", "-o", "out"]
    assert subprocess.run(command, cwd=tmp_path, check=False).returncode == 9
    assert b"Unfinished" in files_in(tmp_path / "out")["p1/SKILL.md"]
    changes = dict.fromkeys(names, prompt("Last")) | {"p0.yaml": prompt(draft="yes")}
    assert export(changes, "--check").returncode == 1
    assert export({}).returncode == 0
    inline("export", "catalog", "--to", "skills", "-o", "fresh", cwd=tmp_path)
    assert files_in(tmp_path / "out") == files_in(tmp_path / "fresh")


def test_many_prompts_from_a_large_bundle_each_get_their_own_text_and_an_edit_is_still_noticed(tmp_path):
    write(tmp_path / "c", {f"p{n}.yaml": prompt(f"Text {n}. " * 1000) for n in range(450)})
    inline("build", "c", "-o", "b.promptc", cwd=tmp_path)
    command = ["export", tmp_path / "b.promptc", "--to", "skills", "-o", tmp_path / "out"]
    assert promptc(*command).stdout.endswith(": 450 written.\n")
    assert all((tmp_path / f"out/p{n}/SKILL.md").read_text().count(f"Text {n}. ") >= 999 for n in range(450))
    write(tmp_path / "out", {"p7/SKILL.md": "Mine"})
    (tmp_path / "out/p8/SKILL.md").unlink()
    assert inline(*command).stdout.endswith(": 1 written, 448 unchanged, 1 kept.\n")


def test_the_report_has_what_needs_attention_and_a_count_of_the_rest(export):
    files = {f"p{n}.yaml": prompt("$1 {{ x }}", arguments={"x": "X."}, aliases=[f"was{n}"]) for n in range(14)}
    result = export(files | {"sum.yaml": prompt("{{ n * 2 }}", arguments={"n": {"type": "number"}})})
    assert result.stdout.splitlines() == [
        "written  sum -> sum",
        "           The model works out `n * 2`, and may slip.",
        "Export of 15 prompts to out: 15 written.",
    ]


def test_a_skill_or_a_plugin_past_the_vendors_limit_says_so(export, tmp_path):
    attached = {f"{name}.png": PNG + bytes(15_100_000) + name.encode() for name in "ab"}
    files = {"p.yaml": dump({"description": "D.", "messages": [{"image": name} for name in attached]}), **attached}
    said = export(files | {"promptc.yaml": dump({"instructions": "Word " * 200})}, to="claude-plugin").stdout
    assert "Anthropic takes no skill over 30 MB" in said
    assert "description is cut to 500 characters" in said
    assert len(json.loads((tmp_path / "out/.claude-plugin/plugin.json").read_bytes())["description"]) == 500


def test_line_ends_that_git_changed_are_no_edit(export, tmp_path):
    export({"p.yaml": prompt()})
    write(tmp_path / "out", {path: text.replace(b"\n", b"\r\n") for path, text in files_in(tmp_path / "out").items()})
    assert export({}, "--check").returncode == 0
    assert export({"p.yaml": prompt("New")}).returncode == 0


def test_two_catalogs_share_a_folder(export, tmp_path):
    export({"p.yaml": prompt()}, source="one")
    export({"q.yaml": prompt()}, source="two")
    assert export({"p.yaml": prompt("Other")}, source="two").returncode == 1
    assert export({}, "--check", source="one").returncode == 0


@needs_links
def test_nothing_outside_the_folder_is_touched_through_a_link_or_an_altered_record(export, tmp_path):
    export({"p.yaml": prompt()})
    record = tmp_path / "out/.promptc-catalog-skills.json"
    digest = json.loads(record.read_bytes())["p"]["p/SKILL.md"]
    outside = shutil.move(tmp_path / "out/p", tmp_path / "outside")
    (tmp_path / "out/p").symlink_to(outside)
    paths = ["p/SKILL.md", "../outside/SKILL.md", str(outside / "SKILL.md")]
    record.write_text(json.dumps({path: {path: digest} for path in paths}))
    before = snapshot(outside)
    assert export({"p.yaml": prompt("New")}).returncode == 1
    assert snapshot(outside) == before


@pytest.mark.parametrize(
    ("files", "options", "status", "said"),
    [
        ({"catalog/q.yaml": prompt("{{ oops }}")}, [], 1, "q.yaml:2"),
        ({}, ["--tag", "nope"], 1, "No prompt has the tag `nope`"),
        ({}, ["-o", "catalog/skills"], 2, "would be taken for prompts"),
        ({}, ["--to", "promptfoo", "--zip"], 2, "Leave out `--zip`"),
        ({"out/.promptc-catalog-skills.json": "<<<<<<<"}, [], 1, "is damaged"),
    ],
)
def test_a_mistake_gets_a_plain_error_and_changes_nothing(export, tmp_path, files, options, status, said):
    export({"p.yaml": prompt()})
    before = snapshot(write(tmp_path, files))
    result = export({}, *options)
    assert (result.returncode, snapshot(tmp_path)) == (status, before)
    assert said in result.stderr


def test_the_commands_in_the_manual_run_and_write_the_skill_that_it_shows(tmp_path):
    inline("init", cwd=tmp_path)
    page = (ROOT / "docs/authors/export.md").read_text("utf-8")
    commands = [line.split()[1:] for line in page.splitlines() if line.startswith("promptc ")]
    assert [inline(*words, cwd=tmp_path).returncode for words in commands] == [0] * 5
    assert f"```markdown\n{(tmp_path / '.agents/skills/reply/SKILL.md').read_text('utf-8')}```" in page
