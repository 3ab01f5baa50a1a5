"""The examples in the operators' pages on `serve --http`."""

import json
import re
import shlex
import shutil

import pytest

from promptc_runtime.server.access_file import parse_rules
from support import EXAMPLE, ROOT, write
from support.inline import inline
from support.issuer import issuing
from support.served import ask, serving, web

PAGES = ("team.md", "access.md", "api.md", "deploy.md", "logs.md", "provider-tokens.md")
TEXT = "".join((ROOT / "docs/operators" / name).read_text(encoding="utf-8") for name in PAGES)
REQUEST_LINE, RELOAD_LINE = map(json.loads, re.findall(r"(?s)```json\n(.*?)```", TEXT))


def commands(start):
    lines = "".join(re.findall(r"(?s)```sh\n(.*?)```", TEXT)).replace("\\\n", "").splitlines()
    return [shlex.split(line.removeprefix(start).partition(" > ")[0]) for line in lines if line.startswith(f"{start} ")]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(EXAMPLE, folder / "catalog")
    [build] = commands("promptc build")
    assert inline("build", *build, cwd=folder).returncode == 0
    shutil.copy(folder / build[-1], folder / "team.promptc")
    return folder


SERVERS = commands("promptc serve")


def test_three_commands_give_two_colleagues_different_teams(project):
    ana, ben, *later = commands("promptc key")
    keys = [inline("key", *command, cwd=project).stdout.strip() for command in (ana, ben)]
    [command] = [command for command in SERVERS if "--access" in command]
    with serving(*command, cwd=project) as server:
        for key, team in zip(keys, ("support", "eng"), strict=True):
            listed = web.get(f"{server.root}/api/prompts", headers={"authorization": f"Bearer {key}"}).json()
            assert {item["name"].partition(".")[0] for item in listed["prompts"]} == {team}
    assert [inline("key", *command, cwd=project).returncode for command in later] == [0, 0, 0]


def test_the_access_file_is_valid():
    [text] = re.findall(r"(?s)```toml\n(.*?)```", TEXT)
    assert parse_rules(text, ROOT).people["ana@example.com"].groups == ["authors"]


@pytest.mark.parametrize("command", [command for command in SERVERS if "--access" not in command], ids=" ".join)
def test_each_team_server_starts_and_answers(project, command):
    with issuing() as issuer:
        options = [issuer.url if word == "https://login.example.com" else word for word in command]
        env = {} if issuer.url in options else {"PROMPTC_TOKEN": "t"}
        with serving(*options, env=env, cwd=project) as server:
            headers = {"authorization": f"Bearer {env.get('PROMPTC_TOKEN') or issuer.token()}"}
            assert "review_code" in ask(server.url, "prompts/list", headers=headers).text
            assert web.get(server.root).status_code == (200 if "--web" in options else 404)


def test_the_api_call_the_log_lines_and_usage_are_as_shown(project):
    [[address, *_, body]] = commands("curl")
    with serving("team.promptc", "--log-requests", cwd=project) as server:
        ask(server.url, "prompts/get", {"name": "review_code", "arguments": {"code": "x"}})
        varying = {"time": None, "ms": None, "app": None}
        assert json.loads(server.says("prompts/get")) | varying == REQUEST_LINE | varying
        reply = web.post(address.replace("https://prompts.example.com", server.root), content=body)
        assert "x = 1" in str(reply.json()["messages"])
        shutil.copy(project / "2027.1.promptc", project / "next.promptc").replace(project / "team.promptc")
        varying = {"time": None, "prompts": None}
        assert json.loads(server.says('"reload"')) | varying == RELOAD_LINE | varying
    for command in commands("promptc usage"):
        counted = inline("usage", *command, cwd=write(project, {"server.log": server.said}))
        assert "review_code" in counted.stdout
