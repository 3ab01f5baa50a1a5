"""Asks for a prompt's missing values in the app's own form.

A modern client gets the form as its answer, and asks again with what was entered, so no server keeps anything. A legacy
client is sent a request of the server's own, while its `prompts/get` waits.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import anyio
import mcp_types as types
from mcp import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from ..errors import RequestError
from ..line import LineError
from ..model import Argument, Entry, Json, adapter
from .fields import form_schema, title_of
from .live import Context
from .notifications import OPEN_STREAMS

_FORM = "values"
"""The key of our one request among `inputRequests`."""
_MOST_FORMS = 5
"""For one prompt. A program that answers for a person may give the same wrong value for ever."""
_FILLING_SECONDS = 30 * 60
_STREAM_SECONDS = 2

Render = Callable[[Mapping[str, object]], Awaitable[Json]]


@dataclass
class _Progress:
    """It travels as `requestState`. A client that changes it only changes its own arguments, so it needs no seal."""

    values: dict[str, Any] = field(default_factory=dict)
    refusal: str = ""
    """What an app without forms would have been told."""
    forms_shown: int = 0
    asked: list[str] = field(default_factory=list)
    """The fields of the last form."""

    def take(self, answer: object) -> None:
        """Add what was entered. Raises the refusal if the form was cancelled."""
        if not isinstance(answer, types.ElicitResult) or answer.action != "accept":
            raise RequestError(self.refusal)
        entered = answer.content or {}
        self.values |= {name: entered.get(name) for name in self.asked}


async def render_or_ask(
    ctx: Context,
    params: types.GetPromptRequestParams,
    entry: Entry,
    read_arguments: Callable[[], Mapping[str, str]],
    render: Render,
) -> Json:
    """Give the result of `prompts/get`, asking for each value that is missing or does not fit."""
    progress = _resumed(params) if params.request_state else _begun(read_arguments)
    while True:
        try:
            return await render(progress.values)
        except RequestError as error:
            progress.refusal = progress.refusal or str(error)
            form = _form(entry, error, progress, ctx.protocol_version)
            if not form:
                raise error if progress.forms_shown else RequestError(progress.refusal) from None
        progress.forms_shown += 1
        progress.asked = list(form["requestedSchema"]["properties"])
        if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return {
                "resultType": "input_required",
                "inputRequests": {_FORM: {"method": "elicitation/create", "params": form}},
                "requestState": adapter(_Progress).dump_json(progress).decode(),
            }
        progress.take(await _ask_on_session(ctx, form))


def _begun(read_arguments: Callable[[], Mapping[str, str]]) -> _Progress:
    try:
        return _Progress(dict(read_arguments()))
    except LineError as error:
        return _Progress(dict(error.given), str(error))


def _resumed(params: types.GetPromptRequestParams) -> _Progress:
    try:
        progress: _Progress = adapter(_Progress).validate_json(params.request_state or "")
    except ValidationError:
        raise RequestError("That `requestState` is not this server's. Ask for the prompt without one.") from None
    if params.input_responses and _FORM in params.input_responses:  # without it, the protocol has us ask again
        progress.take(params.input_responses[_FORM])
    return progress


def _form(entry: Entry, error: RequestError, progress: _Progress, version: str) -> Json | None:
    """The parameters of `elicitation/create`. None if no value could mend the error."""
    at_fault = [argument for argument in entry["arguments"] if _is_at_fault(argument, error)]
    if not at_fault or progress.forms_shown >= _MOST_FORMS:
        return None
    asked = at_fault
    if not progress.forms_shown:  # the first form also offers all that was left out
        asked = [a for a in entry["arguments"] if a in at_fault or not progress.values.get(a["name"])]
    message = f"Fill in the prompt “{entry.get('title', entry['name'])}”."
    if error.complaint:
        message += f" {title_of(at_fault[0])} {error.complaint}"
    return {"mode": "form", "message": message, "requestedSchema": form_schema(asked, progress.values, version)}


def _is_at_fault(argument: Argument, error: RequestError) -> bool:
    return argument["name"] in error.missing or (argument["name"] == error.argument and bool(error.complaint))


async def _ask_on_session(ctx: Context, form: Json) -> types.ElicitResult | None:
    """None if the app cannot be reached, fails, or never answers."""
    if ctx.request and not await _has_stream(ctx):
        return None
    related = ctx.request_id if ctx.session.can_send_request else None
    with anyio.move_on_after(_FILLING_SECONDS):
        try:
            return await ctx.session.elicit_form(form["message"], form["requestedSchema"], related)
        except (MCPError, ValidationError):
            pass
    return None


async def _has_stream(ctx: Context) -> bool:
    """Over HTTP, an answer is one JSON body, so a form can go only on the session's stream. It may be just opening."""
    assert ctx.request
    session = ctx.request.headers.get("mcp-session-id")
    with anyio.move_on_after(_STREAM_SECONDS):
        while session not in ctx.request.scope[OPEN_STREAMS]:
            await anyio.sleep(0.02)
        return True
    return False
