"""The catalog being served, and telling clients of both protocol eras when it is replaced."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import anyio
import anyio.lowlevel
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
from .labels import combined

Context = ServerRequestContext[Any]

_TURNS_TO_DELIVER = 30
"""The SDK passes a notification through several tasks, one a turn of the event loop, and never says it is out."""


class Live:
    """A request reads `catalog` once, so it sees one version whole."""

    def __init__(self, catalogs: Catalog | Mapping[str, Catalog], tags: Sequence[str] = ()) -> None:
        self.tags = tags
        whole = {"": catalogs} if isinstance(catalogs, Catalog) else catalogs
        self.parts = {label: catalog.tagged(tags) for label, catalog in whole.items()}
        """What is served of each source, by label. A lone source's label may be empty."""
        self.catalog = combined(self.parts)
        self.bus = InMemorySubscriptionBus()
        self.on_swap: list[Callable[[], None]] = []

    async def swap(self, catalog: Catalog, label: str = "") -> None:
        """When this returns, `catalog` is served, and the notifications are ahead of any later reply."""
        self.parts[label] = catalog.tagged(self.tags)
        old, self.catalog = self.catalog, combined(self.parts)
        for callback in self.on_swap:
            callback()
        for event in _changes(old, self.catalog):
            await self.bus.publish(event)
        for _ in range(_TURNS_TO_DELIVER):
            await anyio.lowlevel.checkpoint()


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
        self._subscribed: dict[str, set[str]] = {}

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


def _session_key(ctx: Context) -> str:
    # `ctx.session` is made anew for each message. Over stdio there is no HTTP request, and only one session.
    return str(ctx.request.headers["mcp-session-id"]) if ctx.request else ""
