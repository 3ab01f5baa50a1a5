"""What the server writes to stderr, and `promptc usage` reads. No argument's value, error message or token is in it."""

import json
import sys
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

import anyio
from mcp import MCPError
from mcp.server import CallNext, HandlerResult
from starlette.types import Scope

from ..catalog import Catalog
from ..model import Prompt
from ..terminal import crash_report, say
from .live import Context, Live, caller
from .people import ANYBODY, Person, person_of
from .turns import AbandonedError

IS_LOGGED = "promptc.is_logged"
"""In an ASGI scope, true once the request has its line."""

_LONGEST_FIELD = 200
_NAMES_A_LINE = 25
"""Log collectors cut long lines, and several workers' long lines can run into each other."""
_DAY_SECONDS = 24 * 3600


def log(**fields: object) -> None:
    """One line of JSON, so that a client's text cannot pass for another line."""
    record: dict[str, object] = {"time": _now()}
    for key, value in fields.items():
        if value is not None:
            record[key] = value[:_LONGEST_FIELD] if isinstance(value, str) else value
    sys.stderr.write(json.dumps(record) + "\n")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Use(NamedTuple):
    """One request, however it came. If it has a `prompt` and its outcome is `ok`, that prompt was used."""

    method: str
    person: Person
    prompt: Prompt | None
    team: str | None
    own_name: str | None
    """The prompt's name in its team, without the label."""
    app: str | None
    outcome: str | int
    seconds: float
    more: Mapping[str, str | None]


def report_use(
    live: Live,
    method: str,
    prompt: Prompt | None,
    app: str | None,
    outcome: str | int,
    started: float,
    scope: Scope | None,
    **more: str | None,
) -> None:
    """Tell `live.on_use` of a request. `started` is from `time.perf_counter`, and `scope` is the HTTP request's."""
    if not live.on_use:
        return
    person = ANYBODY
    if scope:
        person, scope[IS_LOGGED] = person_of(scope), True
    team, own_name = live.view(person).locate(prompt) if prompt else (None, None)
    use = Use(method, person, prompt, team, own_name, app, outcome, time.perf_counter() - started, more)
    for callback in live.on_use:
        callback(use)


def log_request(use: Use) -> None:
    """Write the line of `--log-requests`."""
    who = {"program" if use.person.is_program else "user": use.person.id or None}
    log(
        method=use.method,
        prompt=use.prompt.entry["name"] if use.prompt else None,
        app=use.app,
        outcome=use.outcome,
        ms=round(use.seconds * 1000, 2),
        **use.more,
        team=None if use.person.rights is None else use.team,
        **who,
    )


async def report_request(live: Live, ctx: Context, call_next: CallNext) -> HandlerResult:
    """A middleware that reports each MCP request."""
    if ctx.request_id is None or not live.on_use:
        return await call_next(ctx)
    started, prompt = time.perf_counter(), _prompt_asked_for(live.view(caller(ctx)).catalog, ctx)
    outcome: str | int = "cancelled"
    try:
        result = await call_next(ctx)
        outcome = _outcome_of(result)
        return result
    except MCPError as error:
        if error.code != AbandonedError.code:
            outcome = error.code
        raise
    finally:
        name, scope = (ctx.params or {}).get("name"), ctx.request.scope if ctx.request else None
        revision = None if ctx.method == "initialize" else ctx.protocol_version  # it is not yet agreed
        name = name if isinstance(name, str) else None
        report_use(live, ctx.method, prompt, _app(ctx), outcome, started, scope, name=name, revision=revision)


def _outcome_of(result: HandlerResult) -> str:
    match result:
        case {"isError": True}:
            return "tool-error"
        case {"resultType": "input_required"}:
            return "asked"
    return "ok"


def _prompt_asked_for(catalog: Catalog, ctx: Context) -> Prompt | None:
    match ctx.method, ctx.params:
        case "prompts/get", {"name": str(name)}:
            return catalog.called(name)
        case "tools/call", {"name": "get_prompt", "arguments": {"name": str(name)}}:
            return catalog.called(name)
    return None


def _app(ctx: Context) -> str | None:
    """What the client calls itself. A legacy client without a session has only its HTTP header to say so."""
    if client := ctx.session.client_params:
        return client.client_info.name
    agent = ctx.request.headers.get("user-agent", "") if ctx.request else ""
    return agent.partition("/")[0] or None


async def log_names(live: Live) -> None:
    """Name every prompt, so that a log also shows those that nobody used: daily, for logs that are rotated."""
    swapped = anyio.Semaphore(0)
    live.on_swap.append(swapped.release)
    while True:
        names, now = _names(live), _now()
        for start in range(0, len(names), _NAMES_A_LINE):
            log(time=now, event="offered", names=names[start : start + _NAMES_A_LINE])
        with anyio.move_on_after(_DAY_SECONDS):
            while _names(live) == names:
                await swapped.acquire()


def _names(live: Live) -> list[str]:
    return [prompt.entry["name"] for prompt in live.view(ANYBODY).catalog.compiled]


def crashed(doing: str, error: Exception) -> str:
    """Log a fault of our own, and give the sentence for the client."""
    say(crash_report(doing, error))
    return "promptc failed. The server's log says where."
