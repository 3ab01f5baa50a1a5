"""Keeps slow renderings from holding up other requests, and stops those that nobody waits for."""

from collections.abc import Callable
from itertools import count
from typing import TypeVar

import anyio
import anyio.from_thread
import anyio.to_thread
from starlette.requests import Request

from ..errors import PromptcError
from ..limits import interrupt

T = TypeVar("T")

_CHECKS_ON_THE_LOOP = 3
"""Counted and not timed, so that a quick rendering stays here even if the system pauses the process."""

_one_thread = anyio.CapacityLimiter(1)
"""More would render no faster, and each would keep the event loop waiting for the interpreter."""


class AbandonedError(PromptcError):
    """The client hung up."""

    code = -32800


class _TooSlow(BaseException):
    """Not an `Exception`, which a rendering would report as the template's fault."""


async def in_turn(render: Callable[[], T], request: Request | None) -> T:
    """Nearly every rendering takes less than a hop to a thread. One that takes long starts again there."""
    checks = count(1)

    def give_way() -> None:
        if next(checks) >= _CHECKS_ON_THE_LOOP:
            raise _TooSlow

    token = interrupt.set(give_way)
    try:
        return render()
    except _TooSlow:
        pass
    finally:
        interrupt.reset(token)

    def until_cancelled() -> T:
        interrupt.set(anyio.from_thread.check_cancelled)
        return render()

    return await _in_thread(until_cancelled, request)


async def _in_thread(render: Callable[[], T], request: Request | None) -> T:
    failure: Exception = AbandonedError("The client left before the prompt was rendered.")
    async with anyio.create_task_group() as tasks:
        if request:
            tasks.start_soon(_cancel_on_hang_up, request, tasks.cancel_scope)
        try:
            return await anyio.to_thread.run_sync(render, limiter=_one_thread)
        except Exception as error:  # the task group would wrap it
            failure = error
        finally:
            tasks.cancel_scope.cancel()
    raise failure


async def _cancel_on_hang_up(request: Request, scope: anyio.CancelScope) -> None:
    """No answer is kept for a client that comes back, so there is no use in finishing one."""
    while (await request.receive())["type"] != "http.disconnect":
        pass
    scope.cancel()
