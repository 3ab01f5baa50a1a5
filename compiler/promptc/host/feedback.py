"""What authors hear back: how often each prompt is used, and colleagues' notes.

The server writes both, and the studio reads them.
"""

import json
import time
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from promptc_runtime import PromptcError
from promptc_runtime.model import Json, encode

from ..source import disk
from .allowance import Allowance
from .home import Home

DAYS = 30
NOTE_CHARACTERS = 2000
NOTES_A_DAY = 20
NOTES_A_TEAM = 1000

_OPEN, _DONE = ".json", ".done"


class UseCounter:
    """Counts in memory. Each team has a file for each day, which `store` adds to."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._new: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def count(self, team: str, prompt: str) -> None:
        self._new[team][prompt] += 1

    def take(self) -> dict[str, Counter[str]]:
        """What was counted since the last time. Call it in the thread that counts."""
        new, self._new = self._new, defaultdict(Counter)
        return new

    def store(self, counts: dict[str, Counter[str]]) -> None:
        """On a full disk these counts are dropped, and the server goes on."""
        days = _days()
        for team, new in counts.items():
            folder = self._home.uses(team)
            with suppress(OSError):
                disk.save(folder / days[0], encode(_counts_in(folder / days[0]) + new))
                for file in folder.glob("*.json"):
                    if file.name not in days:
                        disk.remove(file)


def uses(home: Home, team: str) -> Counter[str]:
    """How often each prompt was used in the last `DAYS`, by the name that it had then."""
    total: Counter[str] = Counter()
    for day in _days():
        total.update(_counts_in(home.uses(team) / day))
    return total


def _days() -> list[str]:
    """The names of the files that count, today's first."""
    today = datetime.now(UTC).date()
    return [f"{today - timedelta(days=back)}.json" for back in range(DAYS)]


def _counts_in(file: Path) -> Counter[str]:
    with suppress(FileNotFoundError, ValueError):
        return Counter(json.loads(file.read_bytes()))
    return Counter()


class Notes:
    """A note is a file named after its time. It holds the prompt's name and the text, and not who wrote it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._allowance = Allowance(NOTES_A_DAY, f"You can leave {NOTES_A_DAY} notes a day. Try again tomorrow.")

    def leave(self, team: str, prompt: str, text: str, person: str) -> None:
        text, folder = text.strip(), self._home.notes(team)
        if not text:
            raise PromptcError("Write your note first.")
        if len(text) > NOTE_CHARACTERS:
            raise PromptcError(f"A note can have {NOTE_CHARACTERS:,} characters, and this one has {len(text):,}.")
        if len(list(folder.glob(f"*{_OPEN}"))) >= NOTES_A_TEAM:
            raise PromptcError("The authors have more notes than they have read yet. Tell them in another way.")
        self._allowance.spend(person)
        for old in sorted(folder.glob(f"*{_DONE}"))[:-NOTES_A_TEAM]:
            disk.remove(old)
        number = time.time_ns()
        while not disk.create(folder / f"{number}{_OPEN}", encode({"prompt": prompt, "text": text})):
            number += 1

    def open(self, team: str) -> list[Json]:
        """Newest first."""
        notes = []
        for file in sorted(self._home.notes(team).glob(f"*{_OPEN}"), reverse=True):
            with suppress(FileNotFoundError, ValueError):  # it was marked as done meanwhile, or a power cut emptied it
                notes.append({"id": file.stem, "time": int(file.stem) / 1e9, **json.loads(file.read_bytes())})
        return notes

    def mark(self, team: str, number: int, *, is_done: bool) -> None:
        opened, done = (self._home.notes(team) / f"{number}{ending}" for ending in (_OPEN, _DONE))
        origin, target = (opened, done) if is_done else (done, opened)
        with suppress(FileNotFoundError):  # another author was quicker
            disk.rename(origin, target)
