"""The runtime without the compiler, and what it leans on."""

import ast
import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import anyio
import pytest
from mcp import Client, StdioServerParameters

from promptc_runtime import PromptcError
from promptc_runtime.server.reloader import Reloader
from support import DEADLINE, EXAMPLE, text_of
from support.inline import inline
from support.served import hello, message, prompt, release

pytestmark = pytest.mark.anyio

RUNTIME = EXAMPLE.parent / "runtime"
WITHOUT_COMPILER = """
import runpy, sys
sys.modules.update(promptc=None, yaml=None, watchfiles=None)
runpy.run_module("promptc_runtime", run_name="__main__")
"""


def dependencies(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]


def test_the_runtime_declares_all_that_it_imports():
    imported = set()
    for path in RUNTIME.glob("promptc_runtime/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    owners = packages_distributions()
    needed = {owners[name][0].lower().replace("_", "-") for name in imported - sys.stdlib_module_names}
    assert needed <= {re.match(r"[\w-]+", line)[0] for line in dependencies(RUNTIME)}


def test_the_full_package_asks_for_the_same_versions_as_the_runtime():
    assert set(dependencies(RUNTIME)) <= set(dependencies(RUNTIME.parent))


def test_the_runtime_serves_a_bundle_with_no_part_of_the_compiler(tmp_path):
    inline("build", EXAMPLE, "-o", tmp_path / "b.promptc")
    get = message("prompts/get", {"name": "review_code", "arguments": {"code": "x = 1"}}, 2)
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_COMPILER, tmp_path / "b.promptc", "--tools"],
        input="".join(json.dumps(item) + "\n" for item in (hello(), get)),
        capture_output=True,
        encoding="utf-8",
        timeout=DEADLINE,
    )
    assert "x = 1" in done.stdout


def test_the_runtime_says_what_to_do_with_a_folder():
    done = subprocess.run([sys.executable, "-m", "promptc_runtime", EXAMPLE], capture_output=True, encoding="utf-8")
    assert done.returncode == 1
    assert "Compile it with `promptc build`" in done.stderr
    assert "Traceback" not in done.stderr


async def test_the_runtime_follows_a_replaced_bundle(tmp_path):
    bundle = release(tmp_path / "b.promptc", {"p.yaml": prompt("One")})
    server = StdioServerParameters(command=sys.executable, args=["-m", "promptc_runtime", str(bundle)])
    async with Client(server) as client, client.listen(prompts_list_changed=True) as changes:
        assert await text_of(client, "p") == "One"
        release(bundle, {"p.yaml": prompt("Two")})
        with anyio.fail_after(DEADLINE):
            await anext(changes)
        assert await text_of(client, "p") == "Two"


async def test_a_failed_reload_is_tried_again_with_no_further_change_and_reported_once(capsys):
    failures, published = [PromptcError("Locked."), PromptcError("Locked.")], anyio.Event()

    class Locked(Reloader):
        async def changes(self):
            yield

        def load(self):
            if failures:
                raise failures.pop()
            return True

        async def publish(self):
            published.set()

    with anyio.fail_after(DEADLINE):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(Locked().follow)
            await published.wait()
            tasks.cancel_scope.cancel()
    assert capsys.readouterr().err == "Locked. The last good version is still served.\n"
