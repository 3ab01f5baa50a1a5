"""The catalog being served, and telling clients of both protocol eras when it is replaced."""

import math
from collections.abc import Collection, Iterator
from typing import Any

import anyio
import mcp_types as types
from mcp.server import ServerRequestContext
from mcp.server.subscriptions import (
    InMemorySubscriptionBus,
    PromptsListChanged,
    ResourcesListChanged,
    ResourceUpdated,
    ServerEvent,
)

from ..catalog import Catalog

Context = ServerRequestContext[Any]


class Live:
    """A request reads `catalog` once, so it sees one version whole."""

    def __init__(self, catalog: Catalog, tags: Collection[str] = ()) -> None:
        self._tags = tags
        self.catalog = catalog.tagged(tags)
        self.bus = InMemorySubscriptionBus()

    async def swap(self, catalog: Catalog) -> None:
        old, self.catalog = self.catalog, catalog.tagged(self._tags)
        for event in _changes(old, self.catalog):
            await self.bus.publish(event)


def _changes(old: Catalog, new: Catalog) -> Iterator[ServerEvent]:
    if old.compiled == new.compiled:
        return
    yield PromptsListChanged()
    before, after = ({uri: file for uri, (_, file) in catalog.files.items()} for catalog in (old, new))
    if before != after:
        yield ResourcesListChanged()
        yield from (ResourceUpdated(uri) for uri, file in before.items() if after.get(uri) != file)


class LegacyRelay:
    """Passes events on to sessions from before `subscriptions/listen`, which the SDK's bus does not reach."""

    def __init__(self, live: Live) -> None:
        self._bus = live.bus
        self._subscribed: dict[int, set[str]] = {}

    async def initialized(self, ctx: Context, params: types.NotificationParams) -> None:
        """Runs for as long as the session lasts: the SDK cancels it then."""
        session = _session_key(ctx)
        if session in self._subscribed:
            return
        uris = self._subscribed[session] = set()
        send, receive = anyio.create_memory_object_stream[ServerEvent](math.inf)
        unsubscribe = self._bus.subscribe(send.send_nowait)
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


def _session_key(ctx: Context) -> int:
    # `ctx.session` is made anew for each message, but the handshake's parameters last as long as the session.
    return id(ctx.session.client_params)
