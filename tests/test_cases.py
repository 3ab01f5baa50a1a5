"""Runs `cases/*.txt`, which hold the format's rules as data.

A case starts with `=== what it shows`, followed by the text of `p.yaml` and then by sections:

    >>> file PATH          another file of the catalog
    >>> gives [JSON]       the text messages for these arguments, joined by a blank line
    >>> sends [JSON]       the messages, as JSON
    >>> refuses [JSON]     words from the error
    >>> lists              the prompt list, as JSON
    >>> reports            a line for each diagnostic: its code and the characters it underlines
    >>> fixed [PATH]       the file after `check --fix`

Without `reports` the catalog must be clean, and without `fixed` no file may change. A missing description is ignored.
`<U+00A0>` stands for that character, and a file of just `<PNG>`, `<WAV>` or `<PDF>` for one of that kind.
"""

import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from promptc.examples import TODAY, text_of
from promptc.repair import repair
from promptc.schema import generate
from promptc.workspace import Workspace
from promptc_runtime import PromptcError
from support import PDF, PNG, WAV, write

SCHEMAS = {kind: Draft202012Validator(generate(kind)) for kind in ("prompt", "settings")}


def read_cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for case in re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:]:
            title, _, body = case.partition("\n")
            body = re.sub(r"<U\+(\w+)>", lambda match: chr(int(match[1], 16)), body.rstrip("\n") + "\n")
            first, *rest = re.split(r"(?m)^>>> (\w+) ?(.*)\n", body)
            sections = [("file", "p.yaml", first)] * bool(first) + list(zip(*[iter(rest)] * 3, strict=True))
            yield pytest.param(sections, id=f"{path.stem}: {title}")


def files_of(sections):
    media = {"<PNG>\n": PNG, "<WAV>\n": WAV, "<PDF>\n": PDF}
    return {name: media.get(text) or text.encode() for kind, name, text in sections if kind == "file"}


CASES = list(read_cases())


def reported(workspace):
    found = [d for d in workspace.diagnostics() if d.code != "missing-description"]
    return [f"{d.code}: {d.span.text.partition(chr(10))[0]}".rstrip(" ") for d in found]


@pytest.mark.parametrize("sections", CASES)
def test_case(sections, tmp_path):
    files = files_of(sections)
    workspace = Workspace(folder := write(tmp_path / "team", files))
    workspace.refresh()
    expected = [line for kind, _, text in sections if kind == "reports" for line in text.split("\n")[:-1]]
    assert reported(workspace) == expected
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
            with pytest.raises(PromptcError, match=re.escape(text.strip())):
                workspace.catalog.get("p", arguments)
    if not workspace.errors():
        for name in files.keys() & {"p.yaml", "promptc.yaml"}:
            as_an_editor_reads_it = json.loads(json.dumps(yaml.safe_load(fixed[name]), default=str))
            SCHEMAS["prompt" if name == "p.yaml" else "settings"].validate(as_an_editor_reads_it)


@pytest.mark.parametrize(
    "sections", [case for case in CASES if case.id.startswith("odd_but_correct") and "whole file" not in case.id]
)
def test_a_slip_in_an_odd_file_gives_one_message(sections, tmp_path):
    files = files_of(sections)
    slipped = re.sub(rb"(?m)^(?=template:|messages:)", b"deprecated: a: b\n", files["p.yaml"])
    workspace = Workspace(write(tmp_path, files | {"p.yaml": slipped}))
    workspace.refresh()
    assert reported(workspace) == ["needs-quotes: :"]
