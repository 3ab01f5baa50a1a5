"""Runs the cases. `support/cases.py` says how to write one."""

import json
import re

import pytest
import yaml
from jsonschema import Draft202012Validator

from promptc.compile.examples import TODAY, text_of
from promptc.diagnostics import fixes, report
from promptc.editing.fix import repair
from promptc.format.schema import generate
from promptc.workspace import Workspace
from promptc_runtime import PromptcError
from support import write
from support.cases import CASES, CRASH, files_of, sections_of

KINDS = {"file", "gives", "sends", "refuses", "lists", "reports", "fixed", "chosen", "remains"}
SCHEMAS = {kind: Draft202012Validator(generate(kind)) for kind in ("prompt", "settings")}


def reported(workspace):
    assert CRASH not in report.as_text(workspace.diagnostics())
    found = [d for d in workspace.diagnostics() if d.code != "missing-description"]
    return [f"{d.code}: {d.span.text.partition(chr(10))[0]}".rstrip(" ") for d in found]


@pytest.mark.parametrize("sections", CASES)
def test_case(sections, tmp_path):
    assert {kind for kind, _, _ in sections} <= KINDS
    files = files_of(sections)
    workspace = Workspace(folder := write(tmp_path / "team", files))
    workspace.refresh()
    expected = [line for kind, _, text in sections if kind == "reports" for line in text.split("\n")[:-1]]
    assert reported(workspace) == expected
    for title, text in ((header, text) for kind, header, text in sections if kind == "chosen"):
        offered = [(d, fix) for d in workspace.diagnostics() for fix in d.fixes if fix.title.startswith(title)]
        assert [fixes.apply((fix.source or d.span.source).text, fix.edits) for d, fix in offered[:1]] == [text]
    list(repair(workspace))
    fixed = files | {name or "p.yaml": text.encode() for kind, name, text in sections if kind == "fixed"}
    assert {name: (folder / name).read_bytes() for name in files} == fixed
    for kind, header, text in sections:
        arguments = json.loads(header or "{}") if kind in ("gives", "sends", "refuses") else {}
        if kind == "gives":
            assert text_of(workspace.catalog.get("p", arguments, today=TODAY)) == text.removesuffix("\n")
        elif kind == "sends":
            assert workspace.catalog.get("p", arguments)["messages"] == json.loads(text)
        elif kind == "lists":
            assert workspace.catalog.listing == json.loads(text)
        elif kind == "refuses":
            assert text.strip(), "no words would match any error"
            with pytest.raises(PromptcError, match=re.escape(text.strip())):
                workspace.catalog.get("p", arguments)
    if not workspace.errors():
        for name in files.keys() & {"p.yaml", "promptc.yaml"}:
            as_an_editor_reads_it = json.loads(json.dumps(yaml.safe_load(fixed[name]), default=str))
            SCHEMAS["prompt" if name == "p.yaml" else "settings"].validate(as_an_editor_reads_it)


@pytest.mark.parametrize(
    "wrong",
    [
        ">>> givs\nHi\n",
        ">>>gives:\nHi\n",
        ">>> gives\nHo\n",
        ">>> sends\n[]\n",
        ">>> lists\n[]\n",
        ">>> refuses\nHi\n",
        '>>> refuses {"x": "1"}\n',
        ">>> reports\nunknown-key: template\n",
        ">>> fixed\ntemplate: Ho\n",
        ">>> chosen Write\ntemplate: Hi\n",
        ">>> fixed other.yaml\ntemplate: Hi\n",
    ],
)
def test_a_case_with_a_misspelt_section_or_a_wrong_output_fails(wrong, tmp_path):
    test_case(sections_of("template: Hi\n>>> gives\nHi\n"), tmp_path / "right")
    with pytest.raises((AssertionError, pytest.fail.Exception)):
        test_case(sections_of(f"template: Hi\n{wrong}"), tmp_path / "wrong")


@pytest.mark.parametrize(
    "sections", [case for case in CASES if case.id.startswith("odd_but_correct") and "whole file" not in case.id]
)
def test_a_slip_in_an_odd_file_gives_one_message(sections, tmp_path):
    files = files_of(sections)
    slipped = re.sub(rb"(?m)^(?=template:|messages:)", b"deprecated: a: b\n", files["p.yaml"])
    workspace = Workspace(write(tmp_path, files | {"p.yaml": slipped}))
    workspace.refresh()
    assert reported(workspace) == ["needs-quotes: :"]
