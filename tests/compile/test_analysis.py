"""What the analysis skips or shares to stay quick, which must not change what it finds."""

import subprocess
import sys

from promptc.compile.examples import text_of
from promptc.workspace import Workspace
from support import write


def checked(folder, files):
    workspace = Workspace(write(folder, files))
    workspace.refresh()
    return workspace


def test_a_blank_in_single_braces_is_an_error_after_any_number_of_lookalikes(tmp_path):
    markup = " ".join(f"<item{n}>" for n in range(1500))
    prompt = f"description: D\narguments: {{name: N}}\ntemplate: |\n  {markup}\n  Dear {{name}},\n"
    [error] = checked(tmp_path, {"p.yaml": prompt}).errors()
    assert (error.code, error.span.text) == ("single-braces", "{name}")


def test_a_partial_that_is_parsed_once_is_still_checked_against_each_prompt(tmp_path):
    files = {
        "_count.md": "{{ seats + 1 }}",
        "a.yaml": 'arguments: {seats: {type: number}}\ntemplate: Quote {% include "_count.md" %}',
        "b.yaml": 'arguments: {seats: Any text.}\ntemplate: Quote {% include "_count.md" %}',
    }
    workspace = checked(tmp_path, files)
    assert [(error.code, error.related[0].span.source.path) for error in workspace.errors()] == [
        ("text-as-number", "b.yaml")
    ]
    assert text_of(workspace.catalog.get("a", {"seats": "2"})) == "Quote 3"


def test_an_unchanged_partial_gets_the_new_text_of_a_file_that_it_names(tmp_path, monkeypatch):
    monkeypatch.setattr("promptc.source.files._CLOCK_GRAIN_NS", 0)  # or files this new are read again at each scan
    files = {"p.yaml": 'template: A {% include "_b.md" %}', "_b.md": 'B {% include "_c.md" %}', "_c.md": "old"}
    workspace = checked(tmp_path, files)
    write(tmp_path, {"_c.md": "newer"})
    workspace.refresh()
    assert text_of(workspace.catalog.get("p", {})) == "A B newer"


def test_a_correct_prompt_does_not_load_libraries_that_it_does_not_need(tmp_path):
    write(tmp_path, {"p.yaml": "arguments: {name: N}\ntemplate: Dear {{ name | upper }}"})
    code = (
        "import pathlib, sys; from promptc.workspace import Workspace;"
        "workspace = Workspace(pathlib.Path(sys.argv[1])); workspace.refresh(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).split()
    assert "promptc.compile.analysis.templates" in loaded
    assert not {"filetype", "babel"} & {*loaded}
