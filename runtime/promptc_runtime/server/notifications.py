"""Tells clients of both protocol eras that their prompts have changed."""

import math
from collections.abc import Callable

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server.subscriptions import (
    ListenHandler,
    PromptsListChanged,
    ResourcesListChanged,
    ResourceUpdated,
    ServerEvent,
)

from .live import Context, Listener, Live, caller
from .people import Person

OPEN_STREAMS = "promptc.open_streams"
"""In an ASGI scope, the ids of the legacy sessions that have a stream open for the server's messages."""

_MOST_LISTENERS = 10_000


class _PersonalBus:
    """The SDK's `SubscriptionBus`, with only the events that one person may hear of."""

    def __init__(self, live: Live, person: Person) -> None:
        self._live, self._person = live, person

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        return self._live.subscribe(self._person, listener)

    async def publish(self, event: ServerEvent) -> None:
        raise NotImplementedError("Only `Live` publishes.")


class Listeners:
    """Answers `subscriptions/listen`."""

    def __init__(self, live: Live) -> None:
        self._live = live
        self._open: set[ListenHandler] = set()

    async def __call__(
        self, ctx: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        if len(self._open) >= _MOST_LISTENERS:
            raise MCPError(types.INTERNAL_ERROR, "Subscription limit reached")
        handler = ListenHandler(_PersonalBus(self._live, caller(ctx)))
        self._open.add(handler)
        try:
            return await handler(ctx, params)
        finally:
            self._open.remove(handler)

    def close(self) -> None:
        for handler in self._open:
            handler.close()


class LegacyRelay:
    """Passes events on to sessions from before `subscriptions/listen`, which the SDK's bus does not reach."""

    def __init__(self, live: Live) -> None:
        self._live = live
        self._subscribed: dict[str, set[str]] = {}

    async def initialized(self, ctx: Context, params: types.NotificationParams) -> None:
        """Runs for as long as the session lasts: the SDK cancels it then."""
        session = _session_key(ctx)
        if session in self._subscribed:
            return
        uris = self._subscribed[session] = set()
        send, receive = anyio.create_memory_object_stream[ServerEvent](math.inf)
        unsubscribe = self._live.subscribe(caller(ctx), send.send_nowait)
        try:
            async for event in receive:
                match event:
                    case PromptsListChanged():
                        await ctx.session.send_prompt_list_changed()
                    case ResourcesListChanged():
                        await ctx.session.send_resource_list_changed()
                    case ResourceUpdated(uri=uri) if uri in uris:
                        await ctx.session.send_resource_updated(uri)
        finally:
            unsubscribe()
            del self._subscribed[session]
            send.close()
            receive.close()

    async def subscribe(self, ctx: Context, params: types.SubscribeRequestParams) -> types.EmptyResult:
        self._subscribed.get(_session_key(ctx), set()).add(params.uri)
        return types.EmptyResult()

    async def unsubscribe(self, ctx: Context, params: types.UnsubscribeRequestParams) -> types.EmptyResult:
        self._subscribed.get(_session_key(ctx), set()).discard(params.uri)
        return types.EmptyResult()


def _session_key(ctx: Context) -> str:
    # `ctx.session` is made anew for each message. Over stdio there is no HTTP request, and only one session.
    return str(ctx.request.headers["mcp-session-id"]) if ctx.request else ""
