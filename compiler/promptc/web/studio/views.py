"""What the page shows of the open file after each change: its form's data, its mistakes, and one prompt's preview."""

from contextlib import suppress

from pydantic import BaseModel

from promptc_runtime import PromptcError, model
from promptc_runtime.model import Json

from ...compile import media
from ...compile.analysis.parsing import parse_partial
from ...compile.unit import Unit
from ...diagnostics import Diagnostic, Source
from ...editing import storage
from ...editing.unsaved import Draft
from ...source import edits
from ...source.files import SETTINGS, is_prompt
from ...source.nodes import Map
from .. import filling
from . import working
from .changes import Change, apply, pack
from .problems import problems
from .scope import scope
from .session import File, Session
from .wording import trial_values, wordings
from .working import Working

_MOST_USERS = 200


class Trial(BaseModel):
    """How a file is being tried."""

    through: str | None = None
    """For a file that is no prompt, the prompt to show."""
    example: int = 0
    values: dict[str, filling.Value] = {}
    """The author's own, which count if there is no such example."""


class Tried(File):
    trial: Trial = Trial()


class Edited(Tried):
    changes: tuple[Change, ...] = ()
    text: str | None = None
    """What the page last saw, which `changes` apply to."""
    base: str | None = None


def edit(session: Session, request: Edited) -> Json:
    seen = request.text or ""
    edited, refusal = apply(session.workspace, request.path, seen, request.changes)
    with session.writing:
        path = working.follow(session, request.path, request.base)
        if request.changes:
            working.keep(session, path, Draft(edited, request.base), seen)
        file = working.load(session, path)
    return {
        "view": _view(session, file, request.trial, seen),
        "edited": edited,
        "refusal": refusal,
        "drafts": session.unsaved.paths(),
    }


def _view(session: Session, file: Working, trial: Trial, last_text: str) -> Json:
    """A file that has gone is shown with `last_text`, so that it can be put back."""
    users = session.listing.users(file.path)
    unit = _compile(session, file, trial)
    kind = _kind(file, unit)
    text = last_text if file.text is None and file.content is None else file.text or ""
    tree = _tree(text) if kind in ("prompt", "settings") else None
    diagnostics = [*(unit.diagnostics if unit else ()), *_own_diagnostics(session, file, kind, is_used=bool(users))]
    names = scope(session, file, unit)
    values = trial_values(unit.untested, _values(unit, unit.untested, trial)) if unit and unit.untested else {}
    return {
        "path": file.path,
        "kind": kind,
        "text": text,
        "base": file.draft.base if file.draft else file.saved,
        "tree": tree and pack(tree.data()),
        "version": file.version,
        "locked": _why_locked(file) if kind == "other" else "",
        "mime_type": media.sniff(file.content or b"") if kind == "other" else "",
        "unsaved": file.draft is not None,
        "clash": file.has_clash,
        "gone": file.content is None and kind != "settings",
        "problems": problems(diagnostics, Source(file.path, text), tree),
        "users": users[:_MOST_USERS],
        "user_count": len(users),
        "through": unit and unit.path,
        "preview": _preview(unit, unit.untested, trial) if unit and unit.untested else None,
        "scope": names,
        "wordings": wordings(text if kind == "shared" else tree, names, values),
    }


def tried(session: Session, request: Tried) -> Json:
    """For Copy and for keeping an example, which both need every required value."""
    _, prompt, values = filled_prompt(session, request)
    return {"text": filling.whole_text(prompt, values), "values": filling.answers(prompt, values)}


def filled_prompt(session: Session, request: Tried) -> tuple[str, model.Prompt, filling.Values]:
    """The prompt in the preview: its path, its compiled form and its values."""
    with session.writing:
        file = working.load(session, request.path)
    unit = _compile(session, file, request.trial)
    if not unit or not unit.untested:
        raise PromptcError("Mend the mistakes in this prompt first.")
    return unit.path, unit.untested, _values(unit, unit.untested, request.trial)


def _tree(text: str) -> Map | None:
    with suppress(edits.CannotEdit):
        return root if isinstance(root := edits.tree(text), Map) else None
    return None


def _kind(file: Working, unit: Unit | None) -> str:
    """`shared` is text that prompts include, `text` is text that they attach as it is, and `other` is no text."""
    if file.content is not None and file.saved is None:
        return "other"
    if file.path == SETTINGS or is_prompt(file.path):
        return "settings" if file.path == SETTINGS else "prompt"
    mentions = [mention for mention in unit.mentions if mention.path == file.path] if unit else []
    is_template = any(m.is_included for m in mentions) if mentions else not unit or not unit.untested
    return "shared" if is_template and media.extension(file.path) in media.TEMPLATE_EXTENSIONS else "text"


def _why_locked(file: Working) -> str:
    if media.extension(file.path) in media.TEXT_TYPES or is_prompt(file.path):
        return storage.why_read_only(file.content or b"")
    return "This file is edited in its own program. Drop a newer one here to replace it."


def _compile(session: Session, file: Working, trial: Trial) -> Unit | None:
    """However many prompts use the file, one is compiled. The rest are checked before it is saved."""
    listing, users = session.listing, session.listing.users(file.path)
    if users and not is_prompt(file.path):
        path = trial.through if trial.through and trial.through in listing.units else users[0]
    elif (file.path in listing.units and file.content is not None) or (is_prompt(file.path) and file.overlays):
        path = file.path
    else:
        return None
    return session.workspace.preview(path, file.overlays)


def _own_diagnostics(session: Session, file: Working, kind: str, *, is_used: bool) -> list[Diagnostic]:
    """What is wrong with a file that is no prompt, whichever prompt it is seen through."""
    if kind == "shared":
        return [] if is_used else parse_partial(Source(file.path, file.text or "")).found
    if session.listing.is_read_by_settings(file.path):
        return list(session.listing.settings_with(file.overlays)[1].diagnostics)
    return []


def _values(unit: Unit, prompt: model.Prompt, trial: Trial) -> filling.Values:
    is_example = 0 <= trial.example < len(unit.examples)
    return filling.held(prompt, unit.examples[trial.example][1]) if is_example else trial.values


def _preview(unit: Unit, prompt: model.Prompt, trial: Trial) -> Json:
    return {
        "title": prompt.entry.get("title") or unit.name,
        "description": prompt.entry["description"],
        "draft": unit.draft,
        "fields": filling.fields(prompt.entry["arguments"]),
        "examples": [filling.example_form(prompt, name, values) for name, values in unit.examples],
        "conversation": filling.conversation(prompt, _values(unit, prompt, trial)),
    }
