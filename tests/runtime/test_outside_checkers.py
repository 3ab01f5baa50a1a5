"""The protocol's own conformance suite and Inspector. `.ci/tools.sh` installs them."""

import json
import os
import re
import subprocess
import sysconfig

import pytest

from support import EXAMPLE, PNG, ROOT, write
from support.outside import program
from support.served import LEGACY, MODERN, serving

CATALOG = {
    "test_simple_prompt.yaml": "description: No arguments.\ntemplate: This is a simple prompt for testing.\n",
    "test_prompt_with_arguments.yaml": """
description: Two arguments.
arguments:
  arg1: {description: The first., suggestions: [paris, park, test]}
  arg2: The second.
template: "Prompt with arguments: arg1='{{ arg1 }}', arg2='{{ arg2 }}'"
""",
    "test_prompt_with_embedded_resource.yaml": """
description: A resource at the caller's address.
arguments:
  resourceUri: Its address.
messages:
  - resource: {uri: "{{ resourceUri }}", text: Embedded resource content for testing.}
  - user: Please process the embedded resource above.
""",
    "test_prompt_with_image.yaml": """
description: An image.
messages:
  - image: dot.png
  - user: Please analyze the image above.
""",
    "files.yaml": """
description: Attaches the resources that the suite reads.
messages:
  - resource: {file: text.txt, uri: "test://static-text"}
  - resource: {file: dot.png, uri: "test://static-binary"}
""",
    "text.txt": "This is the content of the static text resource.",
    "dot.png": PNG,
}
BOTH_ERAS = [
    "prompts-list",
    "prompts-get-simple",
    "prompts-get-with-args",
    "prompts-get-embedded-resource",
    "prompts-get-with-image",
    "completion-complete",
    "resources-list",
    "resources-read-text",
    "resources-read-binary",
    "dns-rebinding-protection",
]
SCENARIOS = [
    *((LEGACY, name) for name in (*BOTH_ERAS, "server-initialize", "resources-subscribe")),
    *((MODERN, name) for name in (*BOTH_ERAS, "sep-2164-resource-not-found", "caching")),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    program("conformance")
    with serving(write(tmp_path_factory.mktemp("conformance"), CATALOG), "--tools") as running:
        yield running


def run(command, home, cwd):
    path = os.pathsep.join((sysconfig.get_path("scripts"), os.environ["PATH"]))
    env = os.environ | {"HOME": str(home), "PATH": path, "NO_COLOR": "1"}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, env=env, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(("version", "scenario"), SCENARIOS)
def test_the_conformance_suite_passes(server, tmp_path, version, scenario):
    options = ["--url", server.url, "--scenario", scenario, "--spec-version", version]
    output = run([program("conformance"), "server", *options], tmp_path, tmp_path)
    assert re.search(r"Passed: ([1-9]\d*)/\1, 0 failed, 0 warnings", output), output


def inspect(home, *arguments):
    return json.loads(run([program("mcp-inspector"), "--cli", *arguments], home, ROOT))


GET = ["--method", "prompts/get", "--prompt-name", "review_code", "--prompt-args", "code=print(1)"]


def test_the_inspector_starts_the_example_catalog_itself(tmp_path):
    listed = inspect(tmp_path, "promptc", "serve", "catalog/", "--method", "prompts/list")
    assert "review_code" in [item["name"] for item in listed["prompts"]]
    got = inspect(tmp_path, "promptc", "serve", "catalog/", *GET)
    assert got["messages"][0]["content"]["text"].endswith("print(1)")


def test_the_inspector_reads_the_example_catalog_over_http_in_both_eras(tmp_path):
    program("mcp-inspector")
    with serving(EXAMPLE, "--tools", env={"PROMPTC_TOKEN": "t"}) as running:
        target = [running.url, "--header", "Authorization: Bearer t"]
        for era in ("legacy", "modern"):
            got = inspect(tmp_path, *target, "--protocol-era", era, *GET)
            assert got["messages"][0]["content"]["text"].endswith("print(1)")
        assert len(inspect(tmp_path, *target, "--method", "tools/list", "--strict")["tools"]) == 2
