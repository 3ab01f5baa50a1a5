"""Runs the examples of `docs/authors/errors.md`.

`error_outputs.txt` has the whole output of each wrong one. With PROMPTC_UPDATE=1, that file is rewritten.
"""

import os
import re
from pathlib import Path
from typing import get_args

import pytest

from promptc.diagnostics import Code
from support.error_docs import PAGE, SECTIONS, write_example
from support.inline import inline

PINNED = Path(__file__).with_name("error_outputs.txt")


@pytest.fixture(scope="module")
def outputs():
    pinned = dict(re.findall(r"(?ms)^=== (\S+)\n(.*?)(?=^=== |\Z)", PINNED.read_text(encoding="utf-8")))
    yield pinned
    if os.environ.get("PROMPTC_UPDATE"):
        PINNED.write_bytes("".join(f"=== {code}\n{pinned.get(code, '')}" for code in SECTIONS).encode())


def check(code, side, folder):
    write_example(folder / side / "catalog", code, side)
    return inline("check", "--strict", cwd=folder / side)


def test_every_code_has_a_section():
    assert list(SECTIONS) == list(get_args(Code))


@pytest.mark.parametrize("code", SECTIONS)
def test_the_wrong_example_gives_its_code_and_the_right_one_is_clean(code, outputs, tmp_path):
    wrong, right = check(code, "Wrong", tmp_path), check(code, "Right", tmp_path)
    if os.environ.get("PROMPTC_UPDATE"):
        outputs[code] = wrong.stdout
    assert (wrong.returncode, wrong.stdout) == (1, outputs[code])
    assert {*re.findall(r"(?m)^\w+\[(.*?)\]", wrong.stdout)} == {code}
    assert (right.returncode, right.stdout) == (0, "")


def test_the_message_at_the_top_of_the_page_is_a_real_one(outputs):
    assert f"```text\n{outputs['needs-quotes'].rstrip()}\n```" in PAGE
