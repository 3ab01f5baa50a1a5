import itertools
import re
import shlex
import subprocess
import sys

import pytest

from promptc.importers.columns import Columns
from promptc.importers.run import Options, import_prompts
from support import ROOT, needs_links, promptc, write
from support.importing import Imported
from support.inline import inline

TABLE = "title,prompt\nPoet,Write a poem.\nPoet,Write a song.\npoet,Write a hymn.\n"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_page_s_example_runs_as_shown(tmp_path):
    page = (ROOT / "docs/authors/import.md").read_text("utf-8")
    table, session, result = re.findall(r"(?s)```\w+\n(.*?)```", page)[:3]
    write(tmp_path, {"prompts.csv": table})
    command, _, report = session.partition("\n")
    assert inline(*shlex.split(command)[2:], cwd=tmp_path).stdout == report
    assert (tmp_path / "catalog/interview-coach.yaml").read_text("utf-8") == result
    assert inline("build", "--strict", cwd=tmp_path).returncode == 0


def test_importing_twice_adds_nothing_even_after_edits_and_moves(tmp_path):
    files = {"t.csv": TABLE, "a.prompt": "{{> b}}", "_b.prompt": "B"}
    first = Imported(tmp_path, files)
    assert sorted(first.units) == ["a", "poet", "poet-2", "poet-3"]
    poem = first.folder / "poet.yaml"
    write(first.folder, {"arts/verse.yaml": poem.read_text().replace("poem", "verse").replace("\n", "\r\n")})
    poem.unlink()
    before = snapshot(first.folder)
    second = Imported(tmp_path, files | {"t.csv": TABLE.replace("\n", "\n\n")})
    assert (second.status, snapshot(first.folder)) == (0, before)
    assert "already in arts/verse.yaml" in second.report


def test_names_and_aliases_in_the_catalog_stay_their_owners(tmp_path):
    ours = {"x/POET.yml": "template: A", "b.yaml": "name: Poet-2\naliases: [poet-3]\ntemplate: B"}
    before = snapshot(write(tmp_path / "catalog", ours))
    result = Imported(tmp_path, {"t.csv": TABLE})
    assert [result.text(f"poet-{n}") for n in (4, 5, 6)] == ["Write a poem.", "Write a song.", "Write a hymn."]
    assert before.items() <= snapshot(result.folder).items()


def test_the_catalog_s_settings_do_not_change_an_imported_text(tmp_path):
    write(tmp_path / "catalog", {"promptc.yaml": "variables: {company: Acme}\narguments: {tone: How.}"})
    result = Imported(tmp_path, {"a.md": "[COMPANY] {tone} {{company}}"})
    assert (result.text(company="X"), result.warnings) == ("[COMPANY] {tone} X", [])


def test_a_prompt_that_breaks_house_rules_is_a_draft_and_the_catalog_still_builds(tmp_path):
    write(tmp_path / "catalog", {"promptc.yaml": "rules: _r.json", "_r.json": '{"required": ["tags"]}'})
    result = Imported(tmp_path, {"a.md": "Go.", "b.md": "---\ntags: x\n---\nGo."})
    assert (result.status, {name: unit.draft for name, unit in result.units.items()}) == (0, {"a": True, "b": False})
    assert "By the house rules, a prompt must have `tags`." in result.report and result.warnings == ["house-rule"]
    served = (result.folder / "a.yaml").read_text().replace("draft: true", "")
    assert "error[house-rule]" in inline("check", cwd=write(tmp_path, {"catalog/a.yaml": served})).stdout


def test_a_house_rule_against_drafts_holds_for_an_import_too(tmp_path):
    rules = '{"required": ["tags"], "properties": {"draft": {"const": false}}}'
    write(tmp_path / "catalog", {"promptc.yaml": "rules: _r.json", "_r.json": rules})
    result = Imported(tmp_path, {"a.md": "Go."})
    assert (result.status, result.units) == (1, {}) and "house rules" in result.report


def test_a_dry_run_reports_the_same_and_writes_nothing(tmp_path):
    files = {"t.csv": TABLE, "a.prompt": "{{> b}}", "_b.prompt": "B"}
    dry = Imported(tmp_path, files, "--dry-run")
    assert not dry.folder.exists()
    assert dry.report.replace("Would import", "Imported") == Imported(tmp_path, files).report


def test_what_is_not_a_prompt_is_accounted_for(tmp_path):
    others = ["README.md", "Readme.zh-CN.md", "LICENSE.txt", "CHANGELOG.md", ".github/ISSUE_TEMPLATE/bug.md", "a.png"]
    files = dict.fromkeys([*others, ".env", "README writer.md", "commands/changelog.md"], "Some text.")
    files |= {"empty.md": "", "compose.yml": "services: {}", "package.json": '{"name": "x"}'}
    result = Imported(tmp_path, files)
    assert (result.status, sorted(result.units)) == (0, ["changelog", "readme-writer"])
    assert len(re.findall("(?m)^skipped", result.report)) == len(files) - 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", "café".encode("cp1252"), "UTF-8"),
        ("a.csv", "prompt\nGo".encode("utf-16"), "CSV UTF-8"),
        ("a.xlsx", b"PK", "damaged"),
        ("a.yaml", "key: HUSH: x\nprompt: Go", "Line 1"),
        ("a.yaml", "prompt: " + "[" * 50_000, "nested"),
        ("a.json", '[{"prompt": "Go"', "JSON"),
        ("a.json", '[{"prompt": "\\ud83d"}]', "half of a character"),
        ("a.yaml", "messages:\n\t- content: Go", "tab"),
        ("a.json", '[{"prompt": "Go"},]', "comma"),
        ("a.toml", '```toml\nprompt = "Go"\n```', "code fence"),
        ("a.toml", "prompt = Go", "TOML"),
        ("a.json", '{"prompt": [' + "1," * 600_000 + "1]}", "limit"),
        ("a.prompty", "---\nname: HUSH\nGo", "closing"),
    ],
    ids=range(13),
)
def test_a_bad_file_fails_alone_and_its_cause_is_named(tmp_path, name, content, cause):
    result = Imported(tmp_path, {name: content, "good.md": "Go."})
    assert (result.status, list(result.units)) == (1, ["good"])
    assert re.search(f"failed .*{name}.*{cause}", result.report) and "HUSH" not in result.report


@needs_links
def test_links_lead_neither_reading_nor_writing_elsewhere(tmp_path):
    write(tmp_path, {"outside/private.md": "HUSH", "library/a.prompt": "{{> b}}", "catalog/ok.yaml": "template: A"})
    (tmp_path / "library/link.md").symlink_to(tmp_path / "outside/private.md")
    (tmp_path / "library/again").symlink_to(tmp_path / "library")
    (tmp_path / "catalog/_partials").symlink_to(tmp_path / "outside")
    result = Imported(tmp_path, {"_b.prompt": "B"})
    assert list(result.units) == ["ok"] and "leads out" in result.report
    assert [path.name for path in (tmp_path / "outside").iterdir()] == ["private.md"]


def test_a_catalog_inside_the_imported_folder_is_not_imported(tmp_path):
    write(tmp_path, {"a.md": "Go."})
    reports = [inline("import", ".", "-o", "catalog", cwd=tmp_path).stdout for _ in range(2)]
    assert reports[1] == "present  a.md: already in a.yaml\nImported 0 prompts into catalog (1 already there).\n"
    assert inline("import", ".", "-o", ".", cwd=tmp_path).returncode == 2


def test_from_overrides_what_a_file_looks_like(tmp_path):
    result = Imported(tmp_path, {"a.md": "$ARGUMENTS {{x}}", "t.csv": TABLE}, "--from", "markdown")
    assert result.text(x="X") == "$ARGUMENTS X"
    table = Imported(tmp_path / "other", {"t.txt": TABLE}, "--from", "table", paths=["library/t.txt"])
    assert len(table.units) == 3


def test_a_name_in_another_script_is_written_in_any_locale(tmp_path):
    write(tmp_path, {"t.csv": "name,prompt\n翻译,Go.\n"})
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert promptc("import", "t.csv", "-o", "catalog", cwd=tmp_path, env=ascii_only).returncode == 0
    assert [path.name for path in (tmp_path / "catalog").iterdir()] == ["翻译.yaml"]


def test_a_title_in_any_script_gives_a_name_that_passes(tmp_path):
    titles = ["Rückerstattung für Große", "Smørrebrød", "退款回复", "道歉信", "Q3 报告", "Возврат", "CON", "!!!"]
    result = Imported(tmp_path, {"t.csv": "title,prompt\n" + "".join(f"{title},Go.\n" for title in titles)})
    assert sorted(unit.title for unit in result.units.values()) == sorted(titles) and result.warnings == []
    assert {"ruckerstattung-fur-grosse", "smorrebrod"} < result.units.keys() and "taken" not in result.report


def test_a_table_with_no_known_title_asks_for_that_column(tmp_path):
    files = {"t.csv": "Anlass,Prompt\nAbschied,Go.\n"}
    assert "If `Anlass` does, name it with `--title-column`" in Imported(tmp_path, files).report
    again = Imported(tmp_path, files, "--title-column", "Anlass", "--update")
    assert again.only.title == "Abschied" and "--title-column" not in again.report


def test_finding_nothing_is_an_error(tmp_path):
    result = Imported(tmp_path, {"README.md": "Hello"})
    assert result.status == 1 and "No prompts were found" in result.report


def test_a_program_gets_the_report_as_values(tmp_path):
    paths, catalog = [write(tmp_path, {"t.csv": "Title,Wording\nA,Go.\n"}) / "t.csv"], tmp_path / "catalog"
    [refused] = import_prompts(paths, catalog, Options())
    assert (refused.word, refused.prompt_columns) == ("failed", ["Title", "Wording"])
    [entry] = import_prompts(paths, catalog, Options(columns=Columns({"prompt": "Wording"}), dry_run=True))
    assert (entry.word, entry.place, entry.name, catalog.exists()) == ("imported", "row 2", "a", False)


MANY = "title,prompt\n" + "".join(f"Same,Text {n}.\n" for n in range(200))


def start_import(folder):
    words = [sys.executable, "-m", "promptc", "import", "library", "-o", "catalog"]
    return subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL)


def test_two_imports_at_once_write_each_prompt_once(tmp_path):
    write(tmp_path / "library", {"t.csv": MANY})
    assert [process.wait() for process in [start_import(tmp_path), start_import(tmp_path)]] == [0, 0]
    assert len(list((tmp_path / "catalog").iterdir())) == 200


def test_an_import_that_is_killed_leaves_whole_files_and_is_completed_by_the_next(tmp_path):
    write(tmp_path / "library", {"t.csv": MANY})
    process = start_import(tmp_path)
    while process.poll() is None and not (tmp_path / "catalog/same-20.yaml").exists():
        pass
    process.terminate()
    process.wait()
    result = Imported(tmp_path, {})
    assert sorted(map(result.text, result.units)) == sorted(f"Text {n}." for n in range(200))


@pytest.mark.parametrize("form", ["a.md|%s", "a.csv|prompt\n%s", 'a.json|[{"prompt": "%s"}]', "a.yaml|prompt: %s"])
def test_a_line_of_20_megabytes_is_refused(tmp_path, form):
    name, _, content = form.partition("|")
    result = Imported(tmp_path, {name: content % ("Lorem {{ipsum}} dolor sit amet. " * 650_000)})
    assert (result.status, result.units) == (1, {}) and "limit" in result.report


@needs_links
def test_folders_that_are_linked_to_each_other_are_read_once(tmp_path):
    folders = [write(tmp_path / f"library/f{n}", {f"p{n}.md": f"Go {n}."}) for n in range(8)]
    for folder, other in itertools.permutations(folders, 2):
        (folder / other.name).symlink_to(other, target_is_directory=True)
    assert len(Imported(tmp_path, {}).units) == 8
