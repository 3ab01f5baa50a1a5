"""The soak's catalog: files that state their version on every line, what changes them, and what checks the answers."""

import json
import random
import re
import time
from collections import Counter
from pathlib import Path

from promptc.source.writer import dump

from .clients import Client, Json
from .corpus import catalog
from .corpus.prompts import generate

_LINES = 400
"""Enough that a file is larger than one write buffer."""
_BYSTANDERS = 150
_PROMPTS = {
    f"soak_{n}": (f"soak/soak_{n}.yaml", f"_shared/part_{n % 2}.md", f"soak/attached_{n % 3}.txt") for n in range(60)
}
"""Each prompt's own file, its partial and its attachment. So many share a partial that some are served out of turn."""
_RENAMED = ("soak_4", "soak_5")
"""Only these prompts ever leave, so only they may be refused."""
_ACTIONS = ("rewritten", "rewritten", "rewritten", "broken", "renamed", "merged", "copied", "locked")
_COPIES = (" (1)", "-DESKTOP-7F3K", " (conflicted copy)")
_NEVER_PUBLISHED = 10**9
"""The version in a sync tool's copy, and on the other side of a merge."""


def _text(path: str, version: int) -> str:
    return "\n".join(f"{path} version {version} line {line}" for line in range(_LINES))


def _content(path: str, version: int) -> bytes:
    if not path.endswith(".yaml"):
        return _text(path, version).encode()
    _, partial, attachment = _PROMPTS[Path(path).stem]
    include = f'{{% include "{partial}" %}}'
    messages = [{"user": include}, {"user": _text(path, version)}, {"resource": attachment}, {"assistant": include}]
    return dump({"description": f"Version {version}.", "messages": messages}).encode()


class Churn:
    """Versions only rise. A file that is broken or renamed comes back as it was."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.versions = {path: 0 for paths in _PROMPTS.values() for path in paths}
        files = {path: _content(path, 0) for path in self.versions}
        self.folder = catalog.write(folder, catalog.files(generate(_BYSTANDERS)) | files)
        self.done: Counter[str] = Counter()
        self._rng = random.Random(seed)

    def _pause(self) -> None:
        """Some changes come in a burst, some during the reload that the last one caused, and some after it."""
        time.sleep(self._rng.uniform(0, self._rng.choice([0.005, 0.06, 0.2])))

    def _save_slowly(self, path: Path, content: bytes) -> None:
        with path.open("wb", buffering=0) as stream:
            stream.write(content[: (cut := self._rng.randrange(len(content)))])
            time.sleep(self._rng.choice([0.02, 0.06, 0.7]))
            stream.write(content[cut:])

    def step(self) -> None:
        name = self._rng.choice(_PROMPTS[f"soak_{self._rng.randrange(6)}"])
        path, action = self.folder / name, self._rng.choice(_ACTIONS)
        savers = [("in place", Path.write_bytes), ("by rename", catalog.save_by_rename), ("slowly", self._save_slowly)]
        how, save = self._rng.choice(savers)
        kind = {".yaml": "prompt", ".md": "partial", ".txt": "attachment"}[path.suffix]
        if action == "broken" and kind != "attachment":
            save(path, self._rng.choice([b"{% if %}", b'template: "{{ oops\n', b"template: {{ unknown }}"]))
            self._pause()
            save(path, _content(name, self.versions[name]))
            self.done[f"{kind} broken and restored {how}"] += 1
        elif action == "merged":
            sides = (_content(name, self.versions[name]), _content(name, _NEVER_PUBLISHED))
            save(path, b"<<<<<<< ours\n%s\n=======\n%s\n>>>>>>> theirs\n" % sides)
            self._pause()
            save(path, sides[0])
            self.done[f"{kind} in a merge conflict {how}"] += 1
        elif action == "copied" and kind == "prompt":
            copy = path.with_stem(path.stem + self._rng.choice(_COPIES))
            save(copy, f"name: {path.stem}\n".encode() + _content(name, _NEVER_PUBLISHED))
            self._pause()
            copy.unlink()
            self.done["conflict copy made and removed"] += 1
        elif action == "locked" and kind == "partial":
            path.parent.chmod(0)
            self._pause()
            path.parent.chmod(0o755)
            self.done["folder made unreadable and restored"] += 1
        elif action == "renamed" and (kind != "prompt" or path.stem in _RENAMED):
            moved = path.rename(path.with_stem(f"moved_{path.stem}"))
            self._pause()
            moved.rename(path)
            self.done[f"{kind} renamed and restored"] += 1
        else:
            self.versions[name] += 1
            save(path, _content(name, self.versions[name]))
            self.done[f"{kind} rewritten {how}"] += 1
        self._pause()


def versions_in(name: str, result: Json) -> dict[str, int]:
    """The version of each file behind an answer. Raises ValueError unless each is there whole, in one version."""
    own, partial, attachment = _PROMPTS[name]
    texts = [message["content"].get("resource", message["content"])["text"] for message in result["messages"]]
    if len(texts) != 4:
        raise ValueError(f"{name} has {len(texts)} messages, not 4")
    versions: dict[str, int] = {}
    for path, text in zip([partial, own, attachment, partial], texts, strict=True):
        stated = re.search(r"version (\d+)", text)
        if stated and int(stated[1]) == _NEVER_PUBLISHED:
            raise ValueError(f"{name} has a {path} that nobody published")
        if not stated or text != _text(path, versions.setdefault(path, int(stated[1]))):
            raise ValueError(f"{name} has a torn {path}, of {len(text)} characters")
    if f"Version {versions[own]}." not in result["description"]:
        raise ValueError(f"{name} has the description of another version")
    return versions


class Witness:
    """What one client has seen."""

    def __init__(self, seed: str) -> None:
        self.whole = self.refused = 0
        self.faults: list[str] = []
        self.seen: set[tuple[str, int]] = set()
        self._newest: dict[tuple[str, str], int] = {}
        self._rng = random.Random(seed)

    def check_list(self, client: Client) -> None:
        listed = client.call("prompts/list")["prompts"]
        names = [prompt["name"] for prompt in listed if "cannot be used" not in prompt["description"]]
        staying = [name for name in names if not name.endswith(_RENAMED)]
        if len(set(names)) != len(names) or len(staying) != _BYSTANDERS + len(_PROMPTS) - len(_RENAMED):
            self.faults.append(f"The list has {len(staying)} of the prompts that never leave")

    def check_one(self, client: Client, name: str | None = None) -> dict[str, int]:
        name = name or self._rng.choice(list(_PROMPTS))
        reply = json.loads(client.exchange(client.encode("prompts/get", name=name)))
        if "error" in reply and name in _RENAMED:
            self.refused += 1
            return {}
        try:
            if "error" in reply:
                raise ValueError(f"{name} was refused: {reply['error']['message']}")
            versions = versions_in(name, reply["result"])
            for path, version in versions.items():
                if version < self._newest.get((name, path), 0):
                    raise ValueError(f"{name} went back to an older {path}")
                self._newest[name, path] = version
        except ValueError as fault:
            self.faults.append(str(fault))
            return {}
        self.whole += 1
        self.seen.update(versions.items())
        return versions

    def stale(self, client: Client, on_disk: dict[str, int]) -> list[str]:
        wanted = {name: {path: on_disk[path] for path in paths} for name, paths in _PROMPTS.items()}
        return [name for name in _PROMPTS if self.check_one(client, name) != wanted[name]]
