"""`releases/` holds each release's example catalog, its bundle, and a digest of each answer that it gave."""

import hashlib
import json
import zipfile

import pytest

import promptc
from support import ROOT

RELEASES = sorted((ROOT / "tests/releases").glob("*.jsonl"))


def digest(messages):
    return hashlib.sha256(json.dumps(messages, sort_keys=True).encode()).hexdigest()[:16]


@pytest.mark.parametrize("answers", RELEASES, ids=lambda path: path.stem)
@pytest.mark.parametrize("kind", ["folder", "bundle"])
def test_an_earlier_release_s_example_gives_the_messages_that_it_gave(answers, kind, tmp_path):
    with zipfile.ZipFile(answers.with_suffix(".zip")) as archive:
        archive.extractall(tmp_path)
    catalog = promptc.load(tmp_path if kind == "folder" else answers.with_suffix(".promptc"))
    expected = [json.loads(line) for line in answers.read_text(encoding="utf-8").splitlines()]
    assert set(catalog.by_name) == {name for name, _, _ in expected}
    for name, values, was in expected:
        assert digest(catalog.get(name, values, today="2027-01-02")["messages"]) == was, (name, values)
