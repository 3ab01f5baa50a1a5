"""Which prompts a change to shared text, a table, an attachment or the settings would touch."""

from collections.abc import Mapping

from promptc_runtime.model import Json

from . import working
from .session import File, Session

_MOST_CHECKED = 50


class Proposal(File):
    """By default, saving the file's unsaved changes."""

    deleted: bool = False
    name: str = ""
    """For the settings, a name that is to change."""


def of_proposal(session: Session, request: Proposal) -> Json:
    if request.name:
        return _listed(session, [u.path for u in session.listing.units.values() if u.uses.get(request.name)], {})
    if request.deleted:
        return _listed(session, _touched(session, request.path, {request.path: b""}), {})
    with session.writing:
        overlays = working.load(session, request.path).overlays
    return affected(session, request.path, overlays)


def affected(session: Session, path: str, overlays: Mapping[str, bytes]) -> Json:
    return _listed(session, _touched(session, path, overlays), overlays)


def _touched(session: Session, path: str, overlays: Mapping[str, bytes]) -> list[str]:
    return [unit.path for unit in session.listing.touched({path}, overlays) if unit.path != path]


def _listed(session: Session, paths: list[str], overlays: Mapping[str, bytes]) -> Json:
    def breaks(path: str) -> bool:
        works_now = session.listing.units[path].prompt is not None
        return works_now and bool(overlays) and not session.workspace.preview(path, overlays).prompt

    prompts = [{"path": path, "breaks": breaks(path)} for path in paths[:_MOST_CHECKED]]
    return {"total": len(paths), "prompts": sorted(prompts, key=lambda prompt: not prompt["breaks"])}
