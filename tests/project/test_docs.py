"""Runs the examples in the reference pages. Pages on one command are tested with that command."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from promptc_runtime.templating import library
from support import EXAMPLE, ROOT, write
from support.inline import inline

PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
BLOCK = re.compile(r"(?ms)^(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)^```$")


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page",
    [
        "authors/reference.md",
        "authors/messages.md",
        "authors/numbers.md",
        "authors/tables.md",
        "operators/ci.md",
        "operators/commands.md",
    ],
)
def test_each_command_prints_what_the_page_shows(page, tmp_path):
    if page.endswith("commands.md"):
        shutil.copytree(EXAMPLE, tmp_path / "catalog")
    shown = []
    for name, language, text in BLOCK.findall(read(f"docs/{page}")):
        if name:
            write(tmp_path / "catalog", {name: text})
        for step in re.split(r"(?m)^\$ promptc ", text)[1:] if language == "console" else ():
            command, _, output = step.partition("\n")
            shown.append(command)
            assert inline(*shlex.split(command), cwd=tmp_path).stdout.rstrip() == output.rstrip()
    assert shown


def test_the_python_examples_run(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "catalog")
    inline("build", cwd=tmp_path)
    programs = [text for _, language, text in BLOCK.findall(read("docs/operators/python.md")) if language == "python"]
    assert [subprocess.run([sys.executable, "-c", text], cwd=tmp_path).returncode for text in programs] == [0, 0, 0]


def test_the_pre_commit_example_names_a_hook_that_passes():
    hooks = {hook["id"]: hook["entry"] for hook in yaml.safe_load(read(".pre-commit-hooks.yaml"))}
    [config] = [text for _, _, text in BLOCK.findall(read("docs/operators/ci.md")) if text.startswith("repos:")]
    [hook] = yaml.safe_load(config)["repos"][0]["hooks"]
    assert inline(*hooks[hook["id"]].split()[1:], *hook["args"], cwd=ROOT).returncode == 0


def test_the_reference_lists_all_that_templates_can_call():
    def listed(kind):
        rows = re.findall(rf"(?m)^\| {kind}.*? \| (.*) \|$", read("docs/authors/reference.md"))
        return set(re.findall(r"`(\w+)`", " ".join(rows)))

    assert listed("(?:Filters|Other filters)") == library.FILTERS.keys()
    assert listed("Tests") == set(filter(str.isidentifier, library.TESTS))
    assert listed("Methods") == {*library.TEXT_METHODS, *library.MAPPING_METHODS}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readmes_prompt_is_clean(tmp_path):
    [text] = [text for _, language, text in BLOCK.findall(read("README.md")) if language == "yaml"]
    assert inline("check", write(tmp_path, {"review.yaml": text}), "--strict").returncode == 0


def test_the_readme_links_every_page():
    readme = read("README.md")
    paths = [page.relative_to(ROOT).as_posix() for page in (ROOT / "docs").rglob("*.md")]
    assert [path for path in paths if f"({path})" not in readme] == []
