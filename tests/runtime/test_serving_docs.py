"""The examples in docs/operators/clients.md."""

import re
import shlex
import shutil

import pytest

from support import EXAMPLE, PNG, ROOT, write
from support.inline import inline
from support.served import hello, message, piped


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs/operators/clients.md").read_text(encoding="utf-8"))


def commands(name):
    lines = "".join(blocks("sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line)[2:] for line in lines if line.startswith(f"promptc {name} ")]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(EXAMPLE, folder / "catalog")
    return folder


def answer(*command, method, params=None):
    return piped(*command, messages=[hello(), message(method, params, 2)])[-1]["result"]


@pytest.mark.parametrize("command", commands("serve"), ids=" ".join)
def test_each_client_option_starts_a_server(project, command):
    listed = answer(project / command[0], *command[1:], method="prompts/list")
    assert "summarize" in [item["name"] for item in listed["prompts"]]


def test_the_flattened_prompt_is_as_shown(tmp_path):
    write(tmp_path, {"plan.yaml": blocks("yaml")[0], "guide.md": "Be kind.\n", "plan.png": PNG})
    [only] = answer(tmp_path, "--flatten", method="prompts/get", params={"name": "plan"})["messages"]
    assert [only["content"]["text"] + "\n"] == blocks("text")


def test_the_saved_file_is_as_shown_and_the_example_catalog_takes_it_too(tmp_path):
    call = {"name": "save_template", "arguments": {"name": "shorten", "instruction": "Cut this to half its length."}}
    for folder in (write(tmp_path / "empty", {}), shutil.copytree(EXAMPLE, tmp_path / "example")):
        assert not answer(folder, "--allow-save", method="tools/call", params=call)["isError"]
        assert inline("check", folder, "--strict").returncode == 0
    assert (tmp_path / "empty/saved/shorten.yaml").read_text() == blocks("yaml")[1]
