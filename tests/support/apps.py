"""The real AI apps that `.ci/apps.sh` installs, talking to a mock model.

They call home by default. So they run in a network namespace that has only loopback, with an empty environment, a
scratch home and a dummy key.
"""

import json
import os
import re
import select
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from support import write
from support.outside import installed, program

PATIENCE = 180
"""Seconds. The apps are slow to start on a busy machine."""


class Turn(NamedTuple):
    status: int
    shown: str
    """What the app printed."""
    requests: list
    """What the model received."""

    @property
    def texts(self):
        """Every string in the conversations that the model received."""
        conversations = [request.get(key) for request in self.requests for key in ("messages", "contents", "input")]
        return list(_strings(conversations))

    def sent(self, text):
        return any(text in whole for whole in self.texts)


def _strings(data):
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)


class Terminal:
    """An app's own interface, in a pseudo-terminal."""

    _CONTROLS_AND_SPACES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\s")

    def __init__(self, descriptor):
        self._descriptor, self._unread = descriptor, b""

    def press(self, keys):
        os.write(self._descriptor, keys.encode())

    def shows(self, words):
        """Wait until the app draws these words. It moves the cursor in place of spaces, so those do not count."""
        deadline = time.monotonic() + PATIENCE
        while "".join(words.split()) not in (drawn := self._drawn()):
            assert select.select([self._descriptor], [], [], max(0, deadline - time.monotonic()))[0], drawn[-3000:]
            self._unread += os.read(self._descriptor, 1 << 16)
        self._unread = b""

    def press_until(self, keys, is_done):
        """The app drops a key that comes just as it has drawn something, so this presses again each second."""
        deadline, next_press = time.monotonic() + PATIENCE, 0
        while not is_done():
            assert time.monotonic() < deadline, self._drawn()[-3000:]
            if time.monotonic() >= next_press:
                self.press(keys)
                next_press = time.monotonic() + 1
            if select.select([self._descriptor], [], [], 0.1)[0]:
                self._unread += os.read(self._descriptor, 1 << 16)

    def _drawn(self):
        return self._CONTROLS_AND_SPACES.sub("", self._unread.decode(errors="replace"))


class Desk:
    """One person's computer. The apps start in `project`."""

    def __init__(self, folder, programs, pid, port):
        self.folder, self.home, self.project = folder, folder / "home", write(folder / "project", {})
        self.inside = ["nsenter", f"--target={pid}", "--net"]
        self.url = f"http://127.0.0.1:{port}"
        self.env = {
            "PATH": f"{programs}:{Path(program('node')).parent}:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(write(folder / "tmp", {})),
            "PROMPTC_CACHE_DIR": str(folder / "cache"),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
        }
        write(self.home, _settings(self.url))

    def run(self, *command, env=None):
        """Run `claude`, `gemini`, `codex`, `opencode` or any other program."""
        log = write(self.folder, {"requests.jsonl": ""}) / "requests.jsonl"
        done = subprocess.run(
            [*self.inside, *map(str, command)],
            cwd=self.project,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        requests = [json.loads(line) for line in log.read_bytes().splitlines()]
        return Turn(done.returncode, done.stdout + done.stderr, requests)

    def type(self, app, line, env=None):
        """Start the app, by the name that `connect` knows it by, and type one line."""
        command = {
            "claude-code": ["claude", "-p"],
            "gemini": ["gemini", "-m", "gemini-2.5-flash", "-p"],
            "codex": ["codex", "exec", "--skip-git-repo-check"],
            "opencode": ["opencode", "run"],
        }[app]
        return self.run(*command, line, env=env)

    @contextmanager
    def claude_code(self):
        """Its terminal interface, past the questions of a first start."""
        import termios

        project = {"hasTrustDialogAccepted": True, "enableAllProjectMcpServers": True}
        settings = {"hasCompletedOnboarding": True, "theme": "dark", "projects": {str(self.project): project}}
        settings["customApiKeyResponses"] = {"approved": ["dummy"], "rejected": []}
        write(self.home, {".claude.json": json.dumps(settings)})
        write(self.folder, {"requests.jsonl": ""})
        ours, theirs = os.openpty()
        termios.tcsetwinsize(ours, (50, 160))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        env = self.env | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
        with subprocess.Popen([*self.inside, "claude"], cwd=self.project, env=env, **streams) as process:
            os.close(theirs)
            try:
                yield Terminal(ours)
            finally:
                process.kill()
                os.close(ours)

    def model_has_got(self, text):
        return json.dumps(text).strip('"') in (self.folder / "requests.jsonl").read_text(encoding="utf-8")

    def model_will_call(self, tool, arguments, **more):
        """In Codex and opencode, once the tool is offered."""
        write(self.folder, {"call.json": json.dumps({"name": tool, "arguments": json.dumps(arguments), **more})})


def _settings(url):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url, "apiKey": "dummy"}, "models": {"m": {}}}
    return {
        ".gemini/settings.json": json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}}),
        ".config/opencode/opencode.json": json.dumps({"provider": {"mock": provider}, "model": "mock/m"}),
        # On a busy machine, Codex would send its first request before a server has started.
        ".codex/config.toml": 'model = "m"\nmodel_provider = "mock"\nmcp_optional_startup_grace_ms = 30000\n\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}"\nwire_api = "responses"\n',
    }


@contextmanager
def desk_in(folder):
    """A `Desk` whose files are in `folder`."""
    if sys.platform != "linux":
        pytest.skip("needs a network namespace")
    programs = installed("PROMPTC_TEST_APPS") / "node_modules/.bin"
    command = ["unshare", "--net", sys.executable, "-I", Path(__file__).with_name("mock_model.py"), folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as model:
        try:
            yield Desk(folder, programs, model.pid, int(model.stdout.readline()))
        finally:
            model.kill()
