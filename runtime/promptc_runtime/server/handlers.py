"""Answers MCP requests from the live catalog. Results are plain dicts, which the SDK checks and fits to the era."""

from collections.abc import Callable
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server import InitializationOptions, NotificationOptions, Server
from mcp.server.subscriptions import ListenHandler
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from ..errors import PromptcError, RequestError
from ..flatten import flatten
from ..model import Json
from ..version import __version__
from .live import Context, LegacyRelay, Live

_MOST_COMPLETIONS = 100
_LEGACY_RESOURCE_NOT_FOUND = -32002


class PromptServer(Server[Any]):
    def __init__(self, live: Live, *, flat: bool = False) -> None:
        info = live.catalog.info
        relay = LegacyRelay(live)
        self.live, self.flat = live, flat
        self.listeners = ListenHandler(live.bus)
        super().__init__(
            info["name"],
            version=__version__,
            title=info.get("title"),
            instructions=info.get("instructions"),
            on_subscriptions_listen=self.listeners,
        )
        self.add_notification_handler("notifications/initialized", types.NotificationParams, relay.initialized)
        self.add_request_handler("resources/subscribe", types.SubscribeRequestParams, relay.subscribe)
        self.add_request_handler("resources/unsubscribe", types.UnsubscribeRequestParams, relay.unsubscribe)
        self._answer("prompts/list", types.PaginatedRequestParams, self._list_prompts)
        self._answer("prompts/get", types.GetPromptRequestParams, self._get_prompt)
        self._answer("completion/complete", types.CompleteRequestParams, self._complete)
        self._answer("resources/list", types.PaginatedRequestParams, self._list_resources)
        self._answer("resources/templates/list", types.PaginatedRequestParams, self._list_resource_templates)
        self._answer("resources/read", types.ReadResourceRequestParams, self._read_resource)

    def create_initialization_options(self, *args: Any, **kwargs: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(prompts_changed=True, resources_changed=True))

    def _answer(self, method: str, params_type: type[Any], answer: Callable[[Context, Any], Json]) -> None:
        async def handler(ctx: Context, params: Any) -> Json:
            try:
                return {**answer(ctx, params), "resultType": "complete"}
            except PromptcError as error:
                raise MCPError(error.code, str(error)) from None

        self.add_request_handler(method, params_type, handler)

    def _cacheable(self, **result: Any) -> Json:
        return {**result, "ttlMs": 0, "cacheScope": "private"}

    def _list_prompts(self, ctx: Context, params: types.PaginatedRequestParams) -> Json:
        # One page, because several clients read only the first.
        return self._cacheable(prompts=self.live.catalog.listing)

    def _get_prompt(self, ctx: Context, params: types.GetPromptRequestParams) -> Json:
        result = self.live.catalog.get(params.name, params.arguments)
        return flatten(result) if self.flat else result

    def _complete(self, ctx: Context, params: types.CompleteRequestParams) -> Json:
        values = []
        if isinstance(params.ref, types.PromptReference):
            values = self.live.catalog.complete(params.ref.name, params.argument.name, params.argument.value)
        page = values[:_MOST_COMPLETIONS]
        return {"completion": {"values": page, "total": len(values), "hasMore": len(values) > len(page)}}

    def _list_resources(self, ctx: Context, params: types.PaginatedRequestParams) -> Json:
        return self._cacheable(resources=self.live.catalog.resources)

    def _list_resource_templates(self, ctx: Context, params: types.PaginatedRequestParams) -> Json:
        return self._cacheable(resourceTemplates=[])

    def _read_resource(self, ctx: Context, params: types.ReadResourceRequestParams) -> Json:
        try:
            return self._cacheable(contents=[self.live.catalog.read(params.uri)])
        except RequestError as error:
            code = error.code if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS else _LEGACY_RESOURCE_NOT_FOUND
            raise MCPError(code, str(error), {"uri": params.uri}) from None
