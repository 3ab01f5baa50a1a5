"""`init`, `new`, the workflow, and the pages about them and about `connect` and `diff`."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from promptc.editing.scaffold import STARTERS, init_catalog
from support import EXAMPLE, ROOT, diagnostics, move_home, write
from support.inline import inline
from support.repository import commit, git, needs_git, snapshot

WORKFLOW = ".github/workflows/promptc.yml"
PLAIN = "description: D.\ntemplate: Hello\n"


@pytest.mark.parametrize("folder", ["catalog", "my prompts #1/No: 日本" if os.name != "nt" else "my prompts #1/日本"])
def test_a_new_catalog_builds_without_a_warning_and_has_its_name_set(tmp_path, folder):
    assert inline("init", *([] if folder == "catalog" else [folder]), cwd=tmp_path).returncode == 0
    assert inline("build", folder, "--strict", cwd=tmp_path).returncode == 0
    assert yaml.safe_load((tmp_path / folder / "promptc.yaml").read_bytes())["name"] == Path(folder).name


def test_every_starter_passes_and_fits_the_schema_that_its_first_line_names(tmp_path):
    init_catalog(tmp_path)
    for starter in STARTERS:
        assert inline("new", f"a/b/my {starter}", tmp_path, "--starter", starter).returncode == 0
    assert diagnostics(tmp_path) == []
    files = list(tmp_path.rglob("*.yaml"))
    assert len(files) == 3 + len(STARTERS)
    for file in files:
        text = file.read_text("utf-8")
        schema = file.parent / re.match(r"# yaml-language-server: \$schema=(.+)", text)[1]
        jsonschema.validate(yaml.safe_load(text), json.loads(schema.read_bytes()))


def test_the_command_line_offers_every_starter():
    assert f"[{'|'.join(STARTERS)}]" in inline("new", "--help").stdout


def test_init_overwrites_nothing_and_brings_back_no_deleted_prompt(tmp_path):
    inline("init", "--github", cwd=tmp_path)
    write(tmp_path, {"catalog/promptc.yaml": "name: mine\n", "catalog/reply.yaml": PLAIN, WORKFLOW: "mine"})
    (tmp_path / "catalog/summarize.yaml").unlink()
    before = snapshot(tmp_path)
    again = inline("init", "--github", cwd=tmp_path)
    assert (again.returncode, again.stdout, snapshot(tmp_path)) == (0, "", before)
    assert "left as" in again.stderr


@needs_git
@pytest.mark.parametrize("rules", [None, "*.log", "*.log\r\n"])
def test_with_a_workflow_git_ignores_what_build_writes(tmp_path, rules):
    commit(write(tmp_path, {".gitignore": rules} if rules else {"notes.txt": ""}))
    inline("init", "--github", cwd=tmp_path)
    inline("build", cwd=tmp_path)
    write(tmp_path, {"a.log": ""})
    listed = git(tmp_path, "status", "--porcelain")
    assert (tmp_path / "dist").is_dir()
    assert ("dist" in listed, "a.log" in listed) == (False, not rules)


def test_init_adds_no_samples_to_a_folder_of_prompts(tmp_path):
    write(tmp_path, {"team/reply.yaml": PLAIN})
    init_catalog(tmp_path)
    assert {path.name for path in tmp_path.rglob("*.yaml")} == {"reply.yaml", "promptc.yaml"}
    assert diagnostics(tmp_path) == []


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("other/TAKEN", "taken by `a/taken.yaml`"),
        ("former", "taken by `a/taken.yaml`"),
        ("unready", "taken by `draft.yml`"),
        ("lost", "taken by `broken.yaml`"),
        ("named", "is a file called named.yaml"),
        ("../outside", "would not be read"),
        ("_hidden", "would not be read"),
        ("promptc", "would not be read"),
        ("/rooted", "inside the catalog"),
        ("nul", "every system"),
        ("what?", "Try `what`"),
        ("", "Nothing cannot"),
    ],
)
def test_new_refuses_a_name_that_is_taken_or_would_not_work(tmp_path, name, said):
    files = {
        "a/taken.yaml": PLAIN + "aliases: [former]\n",
        "draft.yml": PLAIN + "name: unready\ndraft: true\n",
        "broken.yaml": "aliases: [lost]\ntemplate: '{{ oops }}'\n",
        "named.yaml": PLAIN + "name: otherwise\n",
    }
    write(tmp_path / "catalog", files)
    before = snapshot(tmp_path)
    result = inline("new", name, cwd=tmp_path)
    assert (result.returncode, snapshot(tmp_path)) == (1, before)
    assert said in result.stderr


@pytest.mark.parametrize(
    ("rules", "others"),
    [
        ({"required": ["tags"], "properties": {"tags": {"items": {"enum": ["sales"]}}}}, {}),
        ({"required": ["examples", "meta"], "properties": {"meta": {"required": ["owner"]}}}, {}),
        (
            {"required": ["tags"], "properties": {"tags": {"minItems": 2, "items": {"pattern": "^team-"}}}},
            {"other.yaml": PLAIN + "tags: [team-a, team-b]\n"},
        ),
    ],
)
def test_new_meets_house_rules_and_says_that_it_guessed(tmp_path, rules, others):
    write(tmp_path, {"promptc.yaml": "rules: rules.json\n", "rules.json": json.dumps(rules), **others})
    result = inline("new", "fresh", tmp_path)
    assert (result.returncode, diagnostics(tmp_path)) == (0, [])
    assert "Check what was filled in" in result.stderr


def test_new_passes_in_the_example_catalog(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "catalog")
    assert inline("new", "code/fresh.yaml", cwd=tmp_path).stdout == "Wrote catalog/code/fresh.yaml\n"
    assert diagnostics(tmp_path / "catalog") == []


def test_new_says_what_is_missing_when_it_cannot_meet_a_rule(tmp_path):
    write(tmp_path, {"promptc.yaml": "rules: rules.json\n", "rules.json": '{"required": ["icon"]}'})
    result = inline("new", "fresh", tmp_path)
    assert (result.returncode, (tmp_path / "fresh.yaml").exists()) == (1, True)
    assert "must have `icon`" in result.stderr


COMMIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123", "requested_revision": "main"}}


@pytest.mark.parametrize(
    ("record", "source", "said"),
    [
        ({"url": "https://example.com/p.git", **COMMIT}, "git+https://example.com/p.git@abc123", ""),
        ({"url": "https://example.com/p.zip", "subdirectory": "x"}, "https://example.com/p.zip#subdirectory=x", ""),
        ({"url": "https://me:s3cret@example.com/p", **COMMIT}, "git+https://example.com/p@abc123", "needs a login"),
        ({"url": "https://s3cret@example.com/p.whl?sig=s3cret"}, "https://example.com/p.whl", "needs a login"),
        ({"url": "ssh://git@example.com/p", **COMMIT}, "git+ssh://git@example.com/p@abc123", "needs a login"),
        ({"url": "file:///elsewhere/p"}, "file:///elsewhere/p", "GitHub cannot reach"),
        ({"url": "HERE/tools/prompt%20c"}, "./tools/prompt c", ""),
        (None, "", "not known"),
    ],
)
def test_the_workflow_installs_promptc_from_where_this_copy_came(tmp_path, monkeypatch, record, source, said):
    repository = write(tmp_path / "repository", {})
    installed = {"METADATA": "Name: promptc-mcp\nVersion: 1\n"}
    installed |= {"direct_url.json": json.dumps(record).replace("HERE", repository.as_uri())} if record else {}
    write(tmp_path / "site/promptc_mcp-1.dist-info", installed)
    monkeypatch.syspath_prepend(tmp_path / "site")
    result = inline("init", "--github", cwd=repository)
    text = (repository / WORKFLOW).read_text("utf-8")
    assert yaml.safe_load(text)["env"]["PROMPTC_SOURCE"] == source
    assert "s3cret" not in text + result.stdout + result.stderr
    assert said in result.stderr
    assert ("PROMPTC_SOURCE" in result.stderr) == bool(said)


def run_workflow(repository, scratch):
    """Run the shell steps, with a `python` that only notes what it is asked to install. Gives the job's summary."""
    workflow = yaml.safe_load((repository / WORKFLOW).read_bytes())
    programs = {"python": 'printf "%s\\n" "$@" > "$0.log"', "promptc": f'{shlex.quote(sys.executable)} -m promptc "$@"'}
    write(scratch, {name: f"#!/bin/sh\n{line}\n" for name, line in programs.items()} | {"summary": ""})
    for name in programs:
        (scratch / name).chmod(0o755)
    assert not any("${{" in value.replace("${{ '${{' }}", "") for value in workflow["env"].values())
    env = os.environ | {name: value.replace("${{ '${{' }}", "${{") for name, value in workflow["env"].items()}
    env |= {"PATH": f"{scratch}{os.pathsep}{env['PATH']}", "GITHUB_STEP_SUMMARY": str(scratch / "summary")}
    for step in workflow["jobs"]["prompts"]["steps"]:
        if "run" in step:
            subprocess.run(["bash", "-e", "-c", step["run"]], cwd=repository, env=env, check=True, capture_output=True)
    assert (scratch / "python.log").read_text().splitlines() == ["-m", "pip", "install", env["PROMPTC_SOURCE"]]
    return (scratch / "summary").read_text("utf-8")


@needs_git
@pytest.mark.skipif(os.name == "nt", reason="the workflow runs on Linux")
@pytest.mark.parametrize("folder", ["team/catalog", "-x: $(touch ran) '\" #${{ github.token }}@SOURCE@"])
def test_the_workflow_reports_on_a_pull_request_even_the_one_that_adds_the_catalog(tmp_path, folder):
    repository = write(tmp_path / "repository", {"team/notes.txt": ""})
    commit(repository)
    inline("init", "--github", repository / folder, cwd=repository / "team")

    def pull_request(number):
        git(repository, "switch", "-qc", f"change{number}")
        commit(repository)
        git(repository, "switch", "-q", "main")
        git(repository, "merge", "-q", "--no-ff", "--no-edit", f"change{number}")
        git(tmp_path, "clone", "-q", "--depth", "2", repository.as_uri(), f"checkout{number}")
        return tmp_path / f"checkout{number}"

    assert "2 prompts added" in run_workflow(pull_request(1), tmp_path / "bin")
    write(repository / folder, {"_shared/voice.md": "Be brief."})
    assert "+   Be brief." in run_workflow(pull_request(2), tmp_path / "bin")
    assert not list(tmp_path.rglob("ran"))
    write(repository / folder, {"_shared/voice.md": "{{ oops }}"})
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run_workflow(pull_request(3), tmp_path / "bin")
    assert failure.value.stdout.startswith(b"::error file=")


def run_page(name, folder):
    page = (ROOT / "docs/authors" / name).read_text("utf-8")
    lines = "".join(re.findall(r"(?s)```sh\n(.*?)```", page)).splitlines()
    results = [inline(*shlex.split(line)[1:], cwd=folder) for line in lines]
    assert {result.returncode for result in results} == {0}
    return page, results


def test_the_commands_on_the_starting_page_work(tmp_path):
    run_page("starting.md", tmp_path)
    assert (tmp_path / "catalog/support/refund.yaml").exists()
    assert (tmp_path / WORKFLOW).exists()


def test_the_commands_on_the_connect_page_work(tmp_path, monkeypatch):
    move_home(monkeypatch, tmp_path / "home")
    init_catalog(tmp_path / "catalog")
    run_page("connect.md", tmp_path)
    assert "PROMPTC_TOKEN" in (tmp_path / ".cursor/mcp.json").read_text()


@needs_git
def test_the_diff_page_shows_what_the_command_prints(tmp_path):
    init_catalog(tmp_path / "catalog")
    commit(tmp_path)
    for name, old, new in [
        ("promptc", "our company", "Acme"),
        ("reply", "friendly, ", ""),
        ("reply", "friendly", "formal"),
    ]:
        file = tmp_path / f"catalog/{name}.yaml"
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    page, results = run_page("diff.md", tmp_path)
    assert results[0].stdout == re.search(r"(?s)```text\n(.*?)```", page)[1]
