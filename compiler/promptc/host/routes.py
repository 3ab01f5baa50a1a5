"""The addresses that a hosted studio has beside those of every studio. Whoever reaches them may write for the team."""

import errno
import os
from collections.abc import Callable
from functools import partial
from typing import Literal, cast

from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from promptc_runtime import PromptcError
from promptc_runtime.model import Json

from ..trying import Model
from ..web import assets
from ..web.studio import asking, working
from ..web.studio.app import Body, application, explain, media_type_of, read, session_of
from ..web.studio.review import shown_clashes
from . import approving, comparison, overview, proposals, sending
from .allowance import Allowance
from .desks import Visit
from .relay import RELEASED
from .team import disk_problem

QUESTIONS_A_DAY = 100

Action = Callable[[Visit, Body], Json]

_questions = Allowance(QUESTIONS_A_DAY, f"You can ask the model {QUESTIONS_A_DAY} times a day. Try again tomorrow.")


class Nothing(BaseModel):
    pass


class Chosen(BaseModel):
    paths: set[str]
    number: int | None = None
    """A review of hers that is to be sent again."""


class Sending(Chosen):
    sentence: str


class Keeping(BaseModel):
    keep: dict[str, Literal["mine", "theirs"]] = {}


class Numbered(Keeping):
    number: int


def hosted_application() -> Starlette:
    routes = [
        _on_her_copy("status", Nothing, overview.status),
        _on_her_copy("send-preview", Chosen, _preview),
        _on_her_copy("send", Sending, _send),
        _on_her_copy("withdraw", Numbered, _withdraw),
        _on_her_copy("discard-changes", Chosen, _discard),
        _on_her_copy("get-back", Numbered, _get_back),
        _on_her_copy("keep", Keeping, _keep),
        _on_the_team("releases", overview.Older, overview.releases),
        _on_the_team("feedback", Nothing, overview.heard_back),
        _on_the_team("note", overview.Marked, overview.mark_note),
        _on_the_team("check", Nothing, _check, may_release=True),
        _on_the_team("proposal", proposals.Subject, proposals.show),
        _on_the_team("proposal-file", proposals.Compared, proposals.wording),
        _on_the_team("proposal-try", proposals.Tried, proposals.tried),
        _on_the_team("approve", proposals.Decision, _for_approvers(proposals.approve), may_release=True),
        _on_the_team("roll-back", proposals.Decision, _for_approvers(proposals.roll_back), may_release=True),
        _on_the_team("ask-for-changes", proposals.Returned, _for_approvers(proposals.ask_for_changes)),
        Route("/api/proposal-media", _media),
        Route("/api/proposal-ask", _ask_about_proposal, methods=["POST"]),
        Route("/api/ask", _ask, methods=["POST"]),
    ]
    app = application(routes, lambda session: {"clients": [], "in_repository": False, "is_hosted": True})
    app.add_exception_handler(OSError, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EIO):
        return JSONResponse({"error": f"That was not done. {disk_problem(error)}"}, 400)
    return explain(request, error)


def _visit_of(request: Request) -> Visit:
    return cast(Visit, session_of(request))


def _on_her_copy(name: str, shape: type[Body], action: Action[Body]) -> Route:
    async def endpoint(request: Request) -> Response:
        visit, body = _visit_of(request), await read(request, shape)
        return JSONResponse(await visit.desk.work(partial(action, visit, body)))

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _on_the_team(name: str, shape: type[Body], action: Action[Body], *, may_release: bool = False) -> Route:
    async def endpoint(request: Request) -> Response:
        visit, body = _visit_of(request), await read(request, shape)
        answer = await run_in_threadpool(action, visit, body)
        return JSONResponse(answer, headers={RELEASED: visit.team.name} if may_release else None)

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _for_approvers(action: Action[Body]) -> Action[Body]:
    def checked(visit: Visit, body: Body) -> Json:
        if not visit.person.may("approve", visit.team.name):
            raise PromptcError("Only an approver of this team can do that.")
        return action(visit, body)

    return checked


def _preview(visit: Visit, request: Chosen) -> Json:
    copy, release = visit.copy, visit.team.release
    changes = sending.to_send(copy, request.paths, sending.replaced_by(copy, request.paths, request.number))
    return comparison.comparison(visit.team.repository, release, changes, sending.as_published(copy, changes))


def _send(visit: Visit, request: Sending) -> Json:
    review = sending.send(visit.copy, request.paths, request.sentence, request.number, visit.person)
    return {"number": review.number}


def _withdraw(visit: Visit, request: Numbered) -> Json:
    sending.withdraw(visit.copy, request.number)
    return {}


def _discard(visit: Visit, request: Chosen) -> Json:
    given_up = {path: working.load(visit, path).with_draft for path in visit.copy.chosen(request.paths)}
    record = sending.discard(visit.copy, given_up, visit.person)
    for path in record.paths:
        visit.unsaved.set_aside(path)
    return {"number": record.number}


def _get_back(visit: Visit, request: Numbered) -> Json:
    return shown_clashes(visit.copy.workspace, sending.get_back(visit.copy, request.number, request.keep))


def _keep(visit: Visit, request: Keeping) -> Json:
    """Settles the clashes that it is told how to, and shows the rest."""
    visit.copy.catch_up(request.keep)
    sending.withdraw_emptied(visit.copy)
    return shown_clashes(visit.copy.workspace, visit.copy.clashes)


def _check(visit: Visit, request: Nothing) -> Json:
    approving.follow(visit.team)
    return {}


def _media(request: Request) -> Response:
    """One version of a file in a review, to look at or to download."""
    asked = proposals.File.model_validate(dict(request.query_params))
    content = proposals.content(_visit_of(request), asked, asked.path, asked.side)
    if content is None:
        raise PromptcError("There is no such file.")
    return Response(content, headers=assets.ATTACHMENT_HEADERS, media_type=media_type_of(content))


async def _ask(request: Request) -> Response:
    visit, question = _visit_of(request), await read(request, asking.Question)
    lines = await run_in_threadpool(asking.prepare, visit, question)
    _allow_question(visit, question.model)
    return StreamingResponse(lines, media_type="application/jsonl")


async def _ask_about_proposal(request: Request) -> Response:
    visit, question = _visit_of(request), await read(request, proposals.Question)
    prompt, values = await run_in_threadpool(proposals.asked, visit, question)
    model = await run_in_threadpool(Model, question.model.strip())
    _allow_question(visit, question.model)
    return StreamingResponse(asking.stream(model, prompt, values), media_type="application/jsonl")


def _allow_question(visit: Visit, model: str) -> None:
    """The operator pays, so a model that he has named is the only one."""
    if not model.strip():
        raise PromptcError("Name a model first.")
    if (only := os.environ.get("PROMPTC_MODEL")) and model.strip() != only:
        raise PromptcError(f"This server asks only the model `{only}`.")
    _questions.spend(visit.person.id)
