"""All the teams of a host. Each has a thread that opens it, follows its repository and tidies it."""

import threading
import time
from collections.abc import Mapping

from promptc_runtime import PromptcError
from promptc_runtime.server.reloader import explained
from promptc_runtime.terminal import say

from . import approving
from .home import Home
from .supervisor import TeamRules
from .team import Team

FETCH_SECONDS = 15
_TIDY_SECONDS = 24 * 3600


class Teams:
    def __init__(self, home: Home, rules: Mapping[str, TeamRules]) -> None:
        """Opens the teams one by one, and starts no thread: only then can a large catalog be compiled on all cores."""
        self._home, self._rules = home, rules
        self._open: dict[str, Team] = {}
        self._opening: dict[str, threading.Lock] = {}
        self._taking_rules = threading.Lock()
        self._followed: set[str] = set()
        self._said: dict[str, list[str]] = {}
        for name in rules:
            self._report(name, self._problems_opening(name))

    def get(self, name: str) -> Team | None:
        return self._open.get(name)

    def open(self, name: str) -> Team:
        with self._opening.setdefault(name, threading.Lock()):
            if name not in self._rules:
                raise PromptcError("This team is being set up. Try again in a moment.")
            if name not in self._open:
                team = Team(self._home, name, *self._rules[name])
                approving.settle(team)
                self._open[name] = team
                self._take_rules(name)  # they may have changed while it was opened
        return self._open[name]

    def apply(self, rules: Mapping[str, TeamRules]) -> None:
        """Takes the access file's teams as they are now. One that is removed keeps its files, and is not followed."""
        self._rules = rules
        for name in rules:
            self._take_rules(name)
        for name in rules.keys() - self._followed:
            self._followed.add(name)
            threading.Thread(target=self._follow, args=[name], daemon=True).start()

    def _take_rules(self, name: str) -> None:
        with self._taking_rules:
            if (team := self._open.get(name)) and (rules := self._rules.get(name)):
                team.settings, team.approvers = rules

    def _follow(self, name: str) -> None:
        tidied_at = time.monotonic()
        while True:
            try:
                if name in self._rules:
                    team = self.open(name)
                    approving.follow(team)
                    self._report(name, [*team.messages, *filter(None, [team.cause])])
                    if time.monotonic() - tidied_at > _TIDY_SECONDS:
                        tidied_at = time.monotonic()
                        approving.tidy(team)
            except Exception as error:  # one team's trouble must not end the others' work
                self._report(name, [_sentence(error)])
            time.sleep(FETCH_SECONDS)

    def _problems_opening(self, name: str) -> list[str]:
        try:
            return self.open(name).messages
        except Exception as error:
            return [_sentence(error)]

    def _report(self, name: str, problems: list[str]) -> None:
        for problem in problems:
            if problem not in self._said.get(name, ()):
                say(f"The team `{name}`: {problem}")
        self._said[name] = problems


def _sentence(error: Exception) -> str:
    return str(error) if isinstance(error, OSError) else explained(error)
