"""The folder that holds all of a host's state. Nothing in it names an absolute path, so a copy starts anywhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from promptc_runtime import PromptcError
from promptc_runtime.model import digest
from promptc_runtime.terminal import shown

from ..source import disk


@dataclass(frozen=True)
class Home:
    """A catalog that has no `name` is called after its folder, so each copy is in a folder of the team's name."""

    root: Path

    @property
    def access(self) -> Path:
        return self.root / "access.toml"

    @property
    def secret(self) -> Path:
        return self.root / "secret"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def repositories(self) -> Path:
        return self.root / "git"

    def repository(self, team: str) -> Path:
        return self.repositories / f"{team}.git"

    def bundle(self, team: str) -> Path:
        return self.root / "releases" / f"{team}.promptc"

    def published(self, team: str) -> Path:
        """The files of the release that is served."""
        return self.root / "published" / team

    def release_record(self, team: str) -> Path:
        """Which release that is."""
        return self.root / "releases" / f"{team}.json"

    def working_copy(self, team: str, person: str) -> Path:
        return self.root / "authors" / key_of(person) / team

    def reviews(self, team: str) -> Path:
        return self.root / "reviews" / team

    def notes(self, team: str) -> Path:
        return self.root / "notes" / team

    def uses(self, team: str) -> Path:
        return self.root / "uses" / team

    def is_someone_elses(self) -> bool:
        """Whether the folder holds files, and yet no host has been started or prepared in it."""
        if not self.root.exists() or self.access.exists() or (self.root / "lock").exists():
            return False
        return any(not entry.name.startswith(".") and entry.name != "lost+found" for entry in self.root.iterdir())

    def clear_leftovers(self) -> None:
        """Removes the half-written bundles of a host that was killed."""
        for file in (self.root / "releases").glob(".*.tmp"):
            disk.remove(file)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Refuses a second host. The system ends the lock with the process, so a kill or a copy leaves none behind."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = disk.lock(self.root / "lock", wait=False)
        except BlockingIOError:
            raise PromptcError(f"Another `promptc host` is running on {shown(self.root)}. Stop it first.") from None
        with lock:
            yield


def key_of(person: str) -> str:
    """A name for a person's folder or git reference, whatever characters their address has."""
    return digest(person.encode())[:20]
