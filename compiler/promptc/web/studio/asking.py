"""Asks a model. The page names the model and nothing else: the address and the key are this process's own."""

import os
from collections.abc import AsyncIterator
from contextlib import aclosing

from promptc_runtime import PromptcError, model
from promptc_runtime.model import Json
from promptc_runtime.words import listed

from ...editing import restoring, storage
from ...source.files import SETTINGS
from ...trying import Answer, Model
from .. import filling
from . import views
from .session import Session

_SAVED = "saved"


class Question(views.Tried):
    model: str
    version: str = ""
    """Empty for the file as it is being edited, or `_SAVED`, or the id of a version in the history."""


def setup() -> Json:
    try:
        return {"name": os.environ.get("PROMPTC_MODEL", ""), "host": Model("").host, "problem": ""}
    except PromptcError as error:
        return {"name": "", "host": "", "problem": str(error)}


def prepare(session: Session, request: Question) -> AsyncIterator[bytes]:
    """Lines of JSON: the answer's pieces, and then how it ended. An older version gets the values that it can take."""
    if not request.model.strip():
        raise PromptcError("Name a model first.")
    path, prompt, values = views.filled_prompt(session, request)
    values = filling.complete(prompt, values)
    note = ""
    if request.version:
        prompt, note = _older(session, request, path)
        values = filling.answers(prompt, values)
        if labels := filling.missing_labels(prompt, values):
            raise PromptcError(f"That version cannot be sent: the form has no value that it takes for {labels}.")
    return stream(Model(request.model.strip()), prompt, values, note)


def _older(session: Session, request: Question, path: str) -> tuple[model.Prompt, str]:
    """The prompt at `path` with that version of the open file, and a note on what in it is not as old."""
    content = saved = storage.read(session.listing.files, request.path)
    if request.version != _SAVED:
        text = restoring.earlier_wording(session.workspace, request.path, request.version, storage.as_text(saved) or "")
        content = session.history.read(request.version) if text is None else text.encode()
    if content is None:
        raise PromptcError("There is no saved version.")
    unit = session.workspace.preview(path, {request.path: content})
    if not unit.untested:
        raise PromptcError("That version is not finished or has mistakes, so it cannot be sent.")
    others = {path, *(mention.path for mention in unit.mentions)} - {request.path}
    if any(name.isidentifier() and found for name, found in unit.uses.items()):
        others |= {SETTINGS} - {request.path}
    if request.version == _SAVED or not others:
        return unit.untested, ""
    return unit.untested, f"Only this file is as it was then. It is sent with today's {listed(sorted(others), 'and')}."


async def stream(asked: Model, prompt: model.Prompt, values: filling.Values, note: str = "") -> AsyncIterator[bytes]:
    answer = Answer()
    if note:
        yield model.encode({"note": note}) + b"\n"
    async with aclosing(asked), aclosing(asked.ask(prompt, values, answer)) as pieces:
        async for piece in pieces:
            yield model.encode({"text": piece}) + b"\n"
    problem = filling.explained(prompt, answer.refusal) if answer.refusal else answer.problem
    if answer.is_setup_wrong:
        problem = f"Your prompt is not the cause. Tell whoever set up promptc for you: “{problem}”"
    yield model.encode({"problem": problem, "cost": answer.cost}) + b"\n"
