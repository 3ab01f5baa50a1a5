"""Follows every fix, and every "write this", of every case and of `errors.md`, and finds that it leads to a prompt."""

import re
from contextlib import suppress

import pytest

from promptc.compile.examples import sample_values
from promptc.diagnostics import errors_in, fixes
from promptc.workspace import Workspace
from promptc_runtime import PromptcError
from support import write
from support.cases import CASES, files_of
from support.error_docs import SECTIONS, write_example

WRITE_THIS = re.compile(r"(?:Did you mean|\b[Ww]rite|\b[Aa]dd|\bPut)(?: the line| a line such as)? `([^`]+)`")

BY_HAND = [
    ("`for: row in tickets`", r"- messages:", r"- for: row in names\n    messages:"),
    ("`description:` and `template:`", r"\Z", "description: D\ntemplate: Hi\n"),
    (r"`template: \|`", r"(?m)^template:\n|\Z", "template: |\n  Hi\n"),
    ("a line such as|add the line", r"\A", "ADVICE\n"),
    ("where its value should go", r"(template: .*)|(?=  - )", r"\1  - user: Use ADVICE\n"),
    ("or add `when:", r"( *)- resource: .*\n", r"\g<0>\1  ADVICE\n\1- user: Hi\n"),
    ("as: file}", r"resource: (\S+\.\w+)\n", r"resource: {file: \1, as: file}\n"),
    ("`messages:` below it", r"( *)- for: .*\n(?! *messages:)", r"\g<0>\1  messages: [user: Hi]\n"),
]
"""Advice that does not simply replace what is underlined: its words, a pattern in the file, and what a reader types."""

CONTRADICTORY = {"templates: comparisons that never hold": ["impossible-comparison"]}
"""Cases that use one argument as two types, so that no choice of fixes can mend every use."""


def ways(diagnostic):
    """For each thing that the diagnostic offers, the file that it changes, and that file's text afterwards."""
    source = diagnostic.span.source
    if diagnostic.fixes or not (advice := WRITE_THIS.search(diagnostic.help)):
        return [made(fix, fix.source or source) for fix in diagnostic.fixes]
    for words, pattern, typed in BY_HAND:
        if re.search(words, diagnostic.help):
            return [(source.path, re.sub(pattern, typed.replace("ADVICE", advice[1]), source.text, count=1))]
    return [made(diagnostic.span.fix("", advice[1]), source)]


def made(fix, source):
    return source.path, fixes.apply(source.text, fix.edits)


def renders(catalog, entry):
    """With some values. A condition or a calculation may need particular ones."""
    samples = sample_values(entry["arguments"])
    free = [a["name"] for a in entry["arguments"] if not {"type", "choices"} & a.keys()]
    for word in ("x", "1", "Ada"):
        with suppress(PromptcError):
            return bool(catalog.get(entry["name"], samples | dict.fromkeys(free, word))["messages"])
    return False


def follow_all(folder, *, remains=(), ignored=""):
    """Take each way in turn, and from there the first way of whatever is reported next."""
    workspace = Workspace(folder)
    on_disk = {}

    def diagnostics(changes):
        write(folder, {path: typed[path] for path in on_disk.keys() - changes.keys()} | changes)
        on_disk.update(changes)
        workspace.refresh()
        return [diagnostic for diagnostic in workspace.diagnostics() if diagnostic.code != ignored]

    first = diagnostics({})
    starts = [(diagnostic, way) for diagnostic in first for way in ways(diagnostic)]
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    typed = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    without_advice = {*remains, *(diagnostic.code for diagnostic in first if not ways(diagnostic))}
    lead_to_a_prompt = set()
    for step in starts:
        changes, states, story = {}, [], []
        while step:
            diagnostic, (path, text) = step
            changes[path] = text
            states.append(frozenset(changes.items()))
            if states[-1] in lead_to_a_prompt:
                break
            story.append(f"{diagnostic.message} {diagnostic.help} gives:\n{text}")
            assert len(story) < 40, f"The advice goes round in a circle: {story[-1]}"
            left = diagnostics(changes)
            step = next(((other, way) for other in left for way in ways(other)), None)
        else:
            errors = [other.message for other in errors_in(left) if other.code not in without_advice]
            assert not errors, "\n".join([*errors, *story])
            for prompt in () if workspace.errors() else workspace.catalog.compiled:
                assert renders(workspace.catalog, prompt.entry), "\n".join(["It does not render.", *story])
        lead_to_a_prompt.update(states)


@pytest.mark.parametrize(
    "sections", [case for case in CASES if any(kind == "reports" for kind, _, _ in case.values[0])]
)
def test_the_advice_in_a_case_works(sections, tmp_path, request):
    remains = [code for kind, _, text in sections if kind == "remains" for code in text.split()]
    remains += CONTRADICTORY.get(request.node.callspec.id, [])
    follow_all(write(tmp_path / "case", files_of(sections)), remains=remains, ignored="missing-description")


@pytest.mark.parametrize("code", SECTIONS)
def test_the_advice_in_the_list_of_errors_works(code, tmp_path):
    follow_all(write_example(tmp_path / "docs", code, "Wrong"))
