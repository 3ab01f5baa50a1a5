"""Connects a client from the page, which chooses the client and nothing of what is written, or where."""

from pathlib import Path

from pydantic import BaseModel

from promptc_runtime import PromptcError
from promptc_runtime.model import Json

from ... import connect
from .session import Session


class Choice(BaseModel):
    client: str


def choices() -> list[Json]:
    """The app for people who do not program comes first."""
    keys = sorted(connect.CLIENTS, key=lambda key: key != "claude-desktop")
    return [{"key": key, "title": connect.CLIENTS[key].title} for key in keys]


def add_to(session: Session, choice: Choice) -> Json:
    if choice.client not in connect.CLIENTS:
        raise PromptcError("Choose your app.")
    try:
        done = connect.connect(choice.client, session.workspace.folder)
    except connect.LeftAlone as error:
        return {"is_connected": False, "sentences": [str(error)], "entry": error.entry}
    hints = [hint.replace("this folder", f"`{Path.cwd()}`") for hint in done.hints]  # a page is in no folder
    return {"is_connected": True, "sentences": hints, "summary": done.summary}
