"""What a server offers while it compiles many prompts again, as after a change to a partial that they share.

A prompt that is asked for meanwhile is compiled out of turn, so that new wording does not wait for the rest.
"""

import dataclasses
from collections.abc import Iterable
from functools import partial

from promptc_runtime import Catalog, model

from ..compile.unit import Unit
from .batch import Compile


def once(compile_one: Compile) -> Compile:
    """Two threads that compile the same file both get the first result, so that no older wording follows a newer."""
    done: dict[str, Unit] = {}
    return lambda path: done.get(path) or done.setdefault(path, compile_one(path))


def early_catalog(served: Catalog, stale: Iterable[Unit], compile_one: Compile) -> Catalog:
    waiting = {
        id(unit.prompt): dataclasses.replace(unit.prompt, reworded=partial(_reworded, unit, compile_one))
        for unit in stale
        if unit.prompt
    }
    return Catalog(served.info, (waiting.get(id(prompt), prompt) for prompt in served.compiled))


def _reworded(old: Unit, compile_one: Compile) -> model.Prompt | None:
    """Any other change can clash with other prompts, or shows in the list, so it waits for the whole catalog."""
    new = compile_one(old.path)
    if new.draft or not new.prompt or not old.prompt:
        return None
    return new.prompt if new.prompt.entry | {"body": ""} == old.prompt.entry | {"body": ""} else None
