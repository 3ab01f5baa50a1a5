"""The harness at a tiny size. It fails by itself when promptc and the hand-written server differ."""

import subprocess
import sys

import pytest

from support import ROOT
from support.outside import TEST_ALL

TINY = ["--sizes", "12", "--repeats", "1", "--seconds", "0.05", "--no-peers"]

slow = pytest.mark.skipif(not TEST_ALL, reason="starts dozens of servers: set PROMPTC_TEST_ALL=1")


def python(*args):
    return subprocess.run([sys.executable, *args], cwd=ROOT, capture_output=True, encoding="utf-8", timeout=300)


@slow
@pytest.mark.parametrize(
    ("section", "row"),
    [
        ("launch", "| hand-written MCPServer"),
        ("requests", "| search_prompts"),
        ("http", "| promptc, bundle"),
        ("watching", "| Saving a prompt, by rename"),
        ("interfaces", "| Colleagues' page: preview"),
    ],
)
def test_a_section_runs_alone_and_its_servers_return_the_same_text(section, row):
    done = python("-m", "benchmarks", "--only", section, *TINY)
    assert done.returncode == 0, done.stderr
    assert row in done.stdout


@slow
def test_one_letter_of_difference_between_the_servers_fails_the_benchmark():
    script = """
from benchmarks.__main__ import main
from benchmarks.corpus import handwritten
handwritten.VARIABLES = handwritten.VARIABLES | {"product": "ledger"}
main()
"""
    done = python("-c", script, "--only", "launch", *TINY)
    assert done.returncode == 1
    assert "promptc, bundle differs" in done.stderr


def test_every_answer_in_a_short_soak_is_wholly_one_version():
    done = python("-m", "benchmarks.soak", "--seconds", "2")
    assert done.returncode == 0, done.stderr
    assert "| stdio" in done.stdout
