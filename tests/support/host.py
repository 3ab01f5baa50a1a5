"""A real `promptc host` on loopback, and the people who use it."""

import os
import subprocess
from contextlib import contextmanager

from promptc.connect.keys import make_key
from support import PROMPTC
from support.served import Server, ask, web

OWN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Host:
    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.root = server.says("Serving ").split()[-1].removesuffix("/mcp")

    def person(self, name, *groups, team="main"):
        key = make_key(self.folder / "access.toml", f"{name.lower()}@example.com", name=name, groups=groups)
        return Person(self, key, team)

    def add_rules(self, text):
        access = self.folder / "access.toml"
        access.with_suffix(".new").write_text(access.read_text(encoding="utf-8") + text, encoding="utf-8")
        access.with_suffix(".new").replace(access)


class Person:
    """Does through HTTP what the pages do."""

    def __init__(self, host, key, team="main"):
        self.host, self.key, self.team = host, key, team
        self.headers = {"authorization": f"Bearer {key}"}

    def at(self, *, host=None, team=None):
        return Person(host or self.host, self.key, team or self.team)

    def request(self, action, **options):
        return web.post(f"{self.host.root}/studio/{self.team}/api/{action}", headers=self.headers, **options)

    def call(self, action, /, **body):
        answer = self.request(action, json=body)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def refusal(self, action, /, **body):
        answer = self.request(action, json=body)
        assert answer.status_code in (400, 403), answer.text
        return answer.json()["error"]

    def text(self, path):
        self.call("status")
        view = self.call("file", path=path)["view"]
        return None if view["gone"] else view["text"]

    def type(self, path, text):
        self.call("status")
        seen = {key: self.call("file", path=path)["view"][key] for key in ("path", "text", "base")}
        self.call("file", **seen, changes=[{"op": "text", "value": text}])

    def save(self, path, text):
        self.type(path, text)
        assert self.call("save", path=path)["saved"]

    def unsent(self):
        return [file["path"] for file in self.call("status")["unsent"]]

    def send(self, sentence="A change"):
        return self.call("send", paths=self.unsent(), sentence=sentence)["number"]

    def approve(self, number):
        return self.call("approve", review=number, version=self.call("proposal", review=number)["version"])

    def gets(self, name):
        """What an MCP client is given. None if there is no such prompt."""
        answer = ask(f"{self.host.root}/mcp", "prompts/get", {"name": name}, headers=self.headers).json()
        return answer["result"]["messages"][0]["content"]["text"] if "result" in answer else None


@contextmanager
def hosting(folder, *options, env=None):
    command = [*PROMPTC, "host", str(folder), "--port", "0", *map(str, options)]
    own = {key: value for key, value in os.environ.items() if not key.startswith(("PROMPTC_", "OPENAI_"))}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, encoding="utf-8", env=own | OWN_GIT | (env or {})
    ) as process:
        server = Server(process)
        try:
            yield Host(folder, server)
        finally:
            server.stop()
    assert "Traceback" not in server.said, server.said
