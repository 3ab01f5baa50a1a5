"""Importing a file of prompts. The page first asks for the report, and then again with the author's answers."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from promptc_runtime import model
from promptc_runtime.model import Json

from .session import Session
from .uploads import Sent, plain_name

if TYPE_CHECKING:
    from ...importers.run import Outcome


class Import(Sent):
    column: str = ""
    title_column: str = ""
    all_blanks: bool = False
    other_blanks: str = ""
    """The ids, with commas between them, of the lookalikes for which the opposite of `all_blanks` holds."""
    if_changed: Literal["ask", "update", "keep-both"] = "ask"
    write: bool = False


def import_file(session: Session, request: Import) -> Json:
    from ...importers.columns import Columns
    from ...importers.run import Options, import_prompts

    others = set(request.other_blanks.split(","))

    def is_blank(place: str, text: str) -> bool:
        return request.all_blanks != (_blank_id(place, text) in others)

    given = {"prompt": request.column, "title": request.title_column}
    columns = Columns({role: heading for role, heading in given.items() if heading})
    options = Options(columns=columns, is_blank=is_blank, if_changed=request.if_changed, dry_run=not request.write)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, plain_name(request.name))
        file.write_bytes(request.content)
        outcomes = import_prompts([file], session.workspace.folder, options)
    return {"entries": [_entry(outcome, request.name) for outcome in outcomes]}


def _entry(outcome: "Outcome", file: str) -> Json:
    lookalikes = [{"id": _blank_id(outcome.place, text), "text": text} for text in outcome.lookalikes]
    return {**outcome._asdict(), "file": file, "name": outcome.name, "lookalikes": lookalikes}


def _blank_id(place: str, text: str) -> str:
    """It is short, since the ids travel in the request's address."""
    return model.digest(model.encode([place, text]))[:8]
