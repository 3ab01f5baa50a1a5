"""Renames a blank, a fixed value, a table or a choice: in one prompt's unsaved text, or throughout the catalog."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from promptc_runtime import PromptcError
from promptc_runtime.words import quoted

from ..diagnostics import errors_in
from ..source.files import SETTINGS, is_prompt
from ..workspace import Workspace
from .blanks import BlankRenaming
from .change import Change
from .choices import ChoiceRenaming
from .meaning import check_catalog, check_prompt

Rename = BlankRenaming | ChoiceRenaming


def rename_in_text(workspace: Workspace, path: str, text: str, rename: Rename) -> str:
    """The new text of the file at `path`, which declares what is renamed. Nothing is written."""
    renamed = rename.where_declared(text)
    if is_prompt(path):
        renamed = _with_examples_mended(workspace, path, renamed, {}, rename)
        before, after = (workspace.preview(path, {path: version.encode()}) for version in (text, renamed))
        with _advice(rename):
            check_prompt(before, after, rename)
    return renamed


def rename_shared(workspace: Workspace, rename: Rename) -> None:
    """Rename something in the settings, and in every prompt and shared text that uses it."""
    workspace = workspace.with_changes({})
    change = Change(workspace.files)
    change.write(SETTINGS, rename.where_declared(change.read_text(SETTINGS)))
    users = [unit for unit in workspace.units.values() if unit.uses.get(rename.subject)]
    readers = (unit for unit in users if any(found and path != unit.path for path, found in unit.reads.items()))
    included = {m.path for unit in readers for m in workspace.preview(unit.path, {}).mentions if m.is_included}
    for path in sorted(included):
        _rewrite(change, path, rename.in_shared_text)
    shared = change.outcome()
    for unit in users:
        _rewrite(change, unit.path, rename.where_used)
        change.write(
            unit.path, _with_examples_mended(workspace, unit.path, change.read_text(unit.path), shared, rename)
        )
    with _advice(rename):
        check_catalog(workspace, change, rename)
    change.commit()


@contextmanager
def _advice(rename: Rename) -> Iterator[None]:
    """Somebody who overwrites a choice may not mean to rename it."""
    try:
        yield
    except PromptcError as error:
        if isinstance(rename, ChoiceRenaming):
            raise PromptcError(f"{error} To replace the choice, add the new one, and then remove the old.") from None
        raise


def _rewrite(change: Change, path: str, rewrite: Callable[[str], str]) -> None:
    text = change.read_text(path)
    try:
        change.write(path, rewrite(text))
    except PromptcError as error:
        raise PromptcError(f"Nothing was changed, because of {quoted(path)}. {error}") from None


def _with_examples_mended(
    workspace: Workspace, path: str, text: str, others: dict[str, bytes | None], rename: Rename
) -> str:
    """An example that expects a choice to be printed then expects the new one."""
    if isinstance(rename, ChoiceRenaming) and "examples" in text:
        errors = errors_in(workspace.preview(path, others | {path: text.encode()}).diagnostics)
        failed = {error.span.start for error in errors if error.span.source.path == path}
        for offset in sorted(failed, reverse=True):
            text = rename.in_failed_example(text, offset)
    return text
