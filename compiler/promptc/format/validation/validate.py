"""Runs pydantic, and sets aside whatever it refuses so that the rest of the file can still be checked."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ...diagnostics import Findings
from ...source.nodes import List, Location, Map, Node, Scalar
from ..definitions import Definition, slot
from . import unnoticed
from .place import Place

D = TypeVar("D", bound=Definition)


@dataclass
class Validated(Generic[D]):
    value: D
    root: Map
    """The tree that `value` was read from. If there were mistakes, it is a copy with those mended or set aside."""
    lost: list[Location]
    """Where something was reported and set aside."""
    damaged: set[Node]
    """The nodes that held any of it. Checks on them keep quiet, so that one mistake gives one message."""


def validate(model: type[D], typed: Map, found: Findings) -> Validated[D]:
    lost: list[Location] = []
    unnoticed.check(Place(found, typed, slot(model), lost))
    if not lost:
        with suppress(ValidationError):
            return Validated(model.model_validate(typed.data()), typed, lost, set())
    return _mend(model, Place(found, typed.copy(), slot(model), lost))


def _mend(model: type[D], top: Place) -> Validated[D]:
    """Report each mistake, and mend it in the tree or set it aside, until what is left is valid."""
    root, lost = top.root, top.lost
    damaged: set[Node] = set()
    set_aside = 0
    while True:
        for gone in lost[set_aside:]:
            damaged.update(root.at(*gone[:depth]) for depth in range(len(gone)))
        for gone in reversed(lost[set_aside:]):
            _set_aside(root, gone)
        set_aside = len(lost)
        try:
            return Validated(model.model_validate(root.data()), root, lost, damaged)
        except ValidationError as failure:
            errors = failure.errors(include_url=False, include_input=False)
        incomplete = {tuple(gone[:-1]) for gone in lost}
        for location, error in _innermost(root, errors).items():
            is_explained = error["type"] == "missing" and location in incomplete
            if is_explained or top.found.full or not _explain(top.at(*location), error):
                lost.append(location)


def _innermost(root: Map, errors: list[ErrorDetails]) -> dict[tuple[str | int, ...], ErrorDetails]:
    """Of the errors about one value, that on its innermost part says it best."""
    problems = {_locate(root, error): error for error in errors}
    for location in list(problems):
        for depth in range(len(location)):
            problems.pop(location[:depth], None)
    return problems


def _locate(root: Map, error: ErrorDetails) -> tuple[str | int, ...]:
    """The error's location, less the steps that stand for a short form or for one side of a union."""
    node: Node = root
    steps = []
    for step in error["loc"]:
        if child := node.child(step):
            node = child
            steps.append(step)
    return tuple(steps)


def _set_aside(root: Map, location: Location) -> None:
    parent = root.at(*location[:-1])
    if isinstance(parent, Map):
        parent.pairs.pop(str(location[-1]), None)
    elif isinstance(parent, List) and isinstance(index := location[-1], int) and index < len(parent.items):
        del parent.items[index]


def _explain(place: Place, error: ErrorDetails) -> bool:
    """Report the error. True if the tree could be mended to say what was surely meant."""
    from . import keys, values  # a catalog with no mistakes starts sooner without them

    if error["type"] == "extra_forbidden":
        return keys.report_unknown(place)
    if error["type"] == "missing":
        place.found.error("missing-key", place.key.span, f"{values.subject(place)} needs a `{error['loc'][-1]}`.")
    elif isinstance(place.node, Scalar) and error["type"] in ("literal_error", "bool_type"):
        allowed = re.findall(r"'(\w+)'", error.get("ctx", {}).get("expected", "")) or ["yes", "no"]
        return values.report_bad_value(place, place.node, allowed)
    else:
        values.report_wrong_type(place)
    return False
