"""Fixes for a spreadsheet's path that stands where a table's name belongs."""

from itertools import chain, count
from pathlib import PurePosixPath

from ..diagnostics import Findings
from ..source import edits
from ..source.nodes import Node, Scalar
from .names import argument_name_from

TAKE_CHOICES = "Take the choices from this table"


def table_name(root: Node, path: str) -> str:
    """The name of the file's table, if `root` has one, or else a name that is free for it."""
    for name in root.names("tables"):
        if root.at("tables", name, "file").data() == path:
            return name
    stem = argument_name_from(PurePosixPath(path).stem).lower()
    taken = {*root.names("tables"), *root.names("variables"), *root.names("arguments")}
    names = chain((stem, f"{stem}_table"), (f"{stem}_{n}" for n in count(2)))
    return next(name for name in names if name not in taken)


def with_choices_from(text: str, argument: str, key: str, path: str) -> str:
    """The argument's `key` holds `path`. It becomes `choices_from`, with the name of that file's table."""
    root, location = edits.tree(text), ("arguments", argument, key)
    if root.find(*location) is None:
        raise edits.CannotEdit("Mend the other mistakes first.")
    if (name := table_name(root, path)) not in root.names("tables"):
        text = edits.put(text, ("tables", name), path)
    return edits.rename(edits.put(text, location, name), location, "choices_from")


def report_path_in_choices_from(found: Findings, argument: str, path: Scalar) -> None:
    def change(text: str) -> str:
        return with_choices_from(text, argument, "choices_from", path.value)

    fix = edits.fix(path.source, TAKE_CHOICES, change, sure=False) if edits.is_affordable(found, path.source) else None
    help = "Give the file a name under `tables`, and write that name here."
    found.error("bad-table", path.span, "`choices_from` takes a table's name, not its file.", help, fix)
