"""What a change means for colleagues, as the page shows it to its author and to an approver."""

from collections.abc import Mapping

from promptc_runtime.model import Json

from ..compile import media
from ..compile.unit import Unit
from ..diff import compare, parts
from ..diff.changes import Attachment, Change
from ..diff.reports import visible
from ..diff.sides import Side
from ..editing import storage
from ..editing.merging import find_renames
from ..web.studio.differences import differences
from ..web.studio.wording import shared_text_chips
from ..workspace import Workspace
from .repository import Changes, Repository
from .team import Release

MOST_MISTAKES = 20
FILES_AT_FIRST = 30
"""The page asks for the others' wording when they are opened."""
PROMPTS_WITH_ROWS = 100
MOST_ROWS = 2000

_TABLES = (".csv", ".tsv")


def comparison(repository: Repository, release: Release, changes: Changes, new: Workspace) -> Json:
    """`new` is the release with these changes."""
    return {"files": _files(repository, release, changes, new), **_effects(release.workspace, new)}


def _effects(old: Workspace, new: Workspace) -> Json:
    """The mistakes that `new` has or, if it has none, each prompt, table and document that differs."""
    if errors := new.errors():
        mistakes = [{"path": error.span.source.path, "message": error.message} for error in errors[:MOST_MISTAKES]]
        return {"mistakes": mistakes, "breaks": [], "prompts": [], "attachments": []}
    report = compare(Side(old.catalog, units=old.units), Side(new.catalog, units=new.units))
    titles = {unit.name: title_of(unit) for workspace in (old, new) for unit in workspace.units.values()}
    return {
        "mistakes": [],
        "breaks": [{"title": titles[name], "message": each.message} for name, each in report.breaks],
        "prompts": [_prompt(change, titles, place, new) for place, change in enumerate(report.changes)],
        "attachments": [_attachment(attachment, titles, new) for attachment in report.attachments],
    }


def title_of(unit: Unit) -> str:
    return (unit.prompt and unit.prompt.entry.get("title")) or unit.title or unit.name


def _prompt(change: Change, titles: Mapping[str, str], place: int, workspace: Workspace) -> Json:
    """Its `rows` are what the model gets, with shared text, fixed values and single cells of a table filled in."""
    has_rows = change.status == "changed" and place < PROMPTS_WITH_ROWS
    shown: Json = {
        "name": change.name,
        "title": titles[change.name],
        "status": change.status,
        "notes": change.notes,
        "rows": [*map(visible, change.messages.rows[:MOST_ROWS])] if has_rows else [],
    }
    if shown["rows"]:
        arguments = workspace.catalog.by_name[change.name].entry["arguments"]
        sides = {"del": change.messages.before, "ins": change.messages.after}
        shown["chips"] = {side: shared_text_chips("\n".join(parts.lines(sides[side])), arguments) for side in sides}
    return shown


def _attachment(attachment: Attachment, titles: Mapping[str, str], workspace: Workspace) -> Json:
    columns: list[str] = []
    if attachment.kind == "table":
        table = parts.messages(workspace.catalog.by_name[attachment.prompts[0]])[1][attachment.path]
        columns = [*table.columns, *table.hidden]
    return {
        "kind": attachment.kind,
        "path": attachment.path,
        "columns": columns,
        "about": attachment.about,
        "rows": [*map(visible, attachment.rows[:MOST_ROWS])],
        "row_count": len(attachment.rows),
        "prompts": [titles[name] for name in attachment.prompts],
    }


def _files(repository: Repository, release: Release, changes: Changes, workspace: Workspace) -> list[Json]:
    """Each file that changes, the first ones with their wording, old and new."""
    before = repository.read(release.tree, changes.keys())
    after = {path: content for path, content in changes.items() if content is not None}
    renames = {new: old for old, new in find_renames(before, after).items()}
    listed = []
    for place, path in enumerate(sorted(changes.keys() - set(renames.values()))):
        old, new = before.get(renames.get(path, path)), after.get(path)
        unit = workspace.units.get(path) or release.workspace.units.get(path)
        file: Json = {
            "path": path,
            "title": unit and title_of(unit),
            "what": "Renamed" if path in renames else what_happens(old is not None, new is not None),
            "was": renames.get(path),
            "mime_type": media.sniff(new or old or b""),
        }
        if place < FILES_AT_FIRST:
            file["fields"] = wording(workspace, path, old, new)
        listed.append(file)
    return listed


def what_happens(was_there: bool, is_there: bool) -> str:
    if not was_there:
        return "New"
    return "Changed" if is_there else "Deleted"


def wording(workspace: Workspace, path: str, old: bytes | None, new: bytes | None) -> list[Json] | None:
    """How a file's text differs. None for a table or a document, whose rows or text are among the attachments."""
    before, after = storage.as_text(old or b""), storage.as_text(new or b"")
    if before is None or after is None or path.lower().endswith(_TABLES):
        return None
    fields = differences(workspace, path, before, after)
    return [field | {"parts": [(kind, _visible(text)) for kind, text in field["parts"]]} for field in fields]


def _visible(text: str) -> str:
    return "\n".join(map(visible, text.split("\n")))
