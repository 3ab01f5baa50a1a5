"""Answers MCP requests from the live catalog. Results are plain dicts, which the SDK checks and fits to the era."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import mcp_types as types
from mcp import MCPError
from mcp.server import CacheHint, CallNext, HandlerResult, InitializationOptions, NotificationOptions, Server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS, is_version_at_least
from pydantic import ValidationError

from ..errors import PromptcError, RequestError
from ..flatten import flatten
from ..model import Json
from ..version import __version__
from ..words import listed, quoted
from . import mcp_apps
from .apps import Form
from .live import Context, Live, View, caller
from .logs import crashed, report_request
from .notifications import LegacyRelay, Listeners
from .people import MAIN
from .revisions import downgrade
from .shortcuts import forget_afterwards, opt_out_of_idle_tracing, put_back, set_aside
from .turns import in_turn

if TYPE_CHECKING:
    from .tools import Tool

_MOST_COMPLETIONS = 100
_FIRST_WITH_FORMS = "2025-06-18"
_LEGACY_RESOURCE_NOT_FOUND = -32002
_CACHEABLE = (
    "server/discover",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "resources/read",
    "tools/list",
)


class PromptServer(Server[Any]):
    """Without `sessions`, legacy clients cannot be told of changes, so they are not promised that."""

    def __init__(
        self,
        live: Live,
        form: Form | None = None,
        *,
        flat: bool = False,
        tools: Sequence["Tool"] = (),
        cache: CacheHint | None = None,
        sessions: bool = True,
    ) -> None:
        self.live, self._flat, self._has_sessions = live, flat, sessions
        self._form = form or Form(live, sessions=sessions)
        self._tools = {tool.name: tool for tool in tools}
        self._documents = {tool.document.uri: tool.document for tool in tools if tool.document}
        self.listeners = Listeners(live)
        super().__init__(
            "promptc",
            version=__version__,
            cache_hints=dict.fromkeys(_CACHEABLE, cache or CacheHint(ttl_ms=0, scope="private")),  # type: ignore[arg-type]
            get_tool_input_schema=lambda name: None,  # no tool has an argument that goes in a header
            on_subscriptions_listen=self.listeners,
        )
        if self._documents:
            self.extensions[mcp_apps.EXTENSION] = {}
        opt_out_of_idle_tracing(self)
        self.middleware += [partial(report_request, live), self._finish, put_back]
        if sessions:
            self.middleware.append(forget_afterwards)
        self.middleware += self._form.middleware()
        self._add_handlers()

    def _add_handlers(self) -> None:
        self._answer("prompts/list", types.PaginatedRequestParams, self._list_prompts)
        self._answer("prompts/get", types.GetPromptRequestParams, self._get_prompt)
        self._answer("completion/complete", types.CompleteRequestParams, self._complete)
        self._answer("resources/list", types.PaginatedRequestParams, self._list_resources)
        self._answer("resources/templates/list", types.PaginatedRequestParams, self._list_templates)
        self._answer("resources/read", types.ReadResourceRequestParams, self._read_resource)
        if self._tools:
            self._answer("tools/list", types.PaginatedRequestParams, self._list_tools)
            self._answer("tools/call", types.CallToolRequestParams, self._call_tool)
        if self._has_sessions:
            relay = LegacyRelay(self.live)
            self.add_notification_handler("notifications/initialized", types.NotificationParams, relay.initialized)
            self.add_request_handler("resources/subscribe", types.SubscribeRequestParams, relay.subscribe)
            self.add_request_handler("resources/unsubscribe", types.UnsubscribeRequestParams, relay.unsubscribe)

    def _view(self, ctx: Context) -> View:
        return self.live.view(caller(ctx))

    def create_initialization_options(self, *args: Any, **kwargs: Any) -> InitializationOptions:
        changes = NotificationOptions(prompts_changed=self._has_sessions, resources_changed=self._has_sessions)
        return super().create_initialization_options(changes)

    def _answer(self, method: str, params_type: type[Any], answer: Callable[[Context, Any], Awaitable[Json]]) -> None:
        async def handler(ctx: Context, params: Any) -> Json:
            try:
                if params_type is types.PaginatedRequestParams and params.cursor:  # some apps read only one page
                    raise RequestError("That cursor is not this server's. Ask without one: every list is one page.")
                result = await answer(ctx, params)
            except PromptcError as error:
                raise MCPError(error.code, str(error)) from None
            except MCPError:
                raise
            except Exception as error:  # the SDK would log its message, which may quote an argument
                raise MCPError(types.INTERNAL_ERROR, crashed(method, error)) from None
            return {"resultType": "complete"} | result

        self.add_request_handler(method, params_type, handler)

    @property
    def server_info_stamp(self) -> Json:
        """Empty, since `_finish` fills it in for each caller."""
        return {}

    async def _finish(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """A middleware for what the SDK answers by itself: a request of the wrong shape, and who the server is."""
        try:
            result = await call_next(ctx)
        except ValidationError as error:
            raise MCPError(types.INVALID_PARAMS, _misshapen(error)) from None
        if isinstance(result, dict):
            _introduce(result, ctx.method, self._view(ctx))
        return result

    async def _list_prompts(self, ctx: Context, params: types.PaginatedRequestParams) -> Json:
        return set_aside("prompts", self._form.listing(self._view(ctx), caller(ctx)))

    async def _list_resources(self, ctx: Context, params: types.PaginatedRequestParams) -> Json:
        return set_aside("resources", self._view(ctx).catalog.resources)

    async def _list_templates(self, ctx: Context, params: types.PaginatedRequestParams) -> Json:
        return {"resourceTemplates": []}

    async def _get_prompt(self, ctx: Context, params: types.GetPromptRequestParams) -> Json:
        catalog = self.live.catalog_for(caller(ctx))
        read_arguments = partial(self._form.arguments, catalog, params.name, params.arguments or {}, ctx)
        render = partial(self._render, ctx, params.name)
        if not _shows_forms(ctx):
            return await render(read_arguments())
        from .elicitation import render_or_ask  # it imports Jinja, which a listing does not need

        return await render_or_ask(ctx, params, catalog.find(params.name).ready().entry, read_arguments, render)

    async def _render(self, ctx: Context, name: str, arguments: Mapping[str, object]) -> Json:
        catalog = self.live.catalog_for(caller(ctx))  # as it is now, since a form can stay open for minutes
        result = await in_turn(partial(catalog.get, name, arguments, text_only=self._flat), ctx.request)
        files = catalog.find(name).entry.get("files", ())
        revision = min(self._form.revision or ctx.protocol_version, ctx.protocol_version)
        result = flatten(result, files) if self._flat else downgrade(result, files, revision)
        return result | set_aside("messages", result["messages"])

    async def _complete(self, ctx: Context, params: types.CompleteRequestParams) -> Json:
        values = []
        if isinstance(params.ref, types.PromptReference):
            values = self._view(ctx).catalog.complete(params.ref.name, params.argument.name, params.argument.value)
        page = values[:_MOST_COMPLETIONS]
        return {"completion": {"values": page, "total": len(values), "hasMore": len(values) > len(page)}}

    async def _read_resource(self, ctx: Context, params: types.ReadResourceRequestParams) -> Json:
        if params.uri in self._documents:
            return {"contents": [self._documents[params.uri].contents()]}
        try:
            return {"contents": [self._view(ctx).catalog.read(params.uri)]}
        except RequestError as error:
            code = error.code if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS else _LEGACY_RESOURCE_NOT_FOUND
            raise MCPError(code, str(error), {"uri": params.uri}) from None

    def _tools_of(self, ctx: Context) -> "dict[str, Tool]":
        may_write = caller(ctx).may("write", MAIN)
        return {name: tool for name, tool in self._tools.items() if may_write or not tool.writes}

    async def _list_tools(self, ctx: Context, params: types.PaginatedRequestParams) -> Json:
        return {"tools": [tool.listing for tool in self._listed_tools(ctx)]}

    def _listed_tools(self, ctx: Context) -> "list[Tool]":
        """A legacy client without a session cannot say that it has MCP Apps. It may, unless it is a known app."""
        declared = ctx.session.client_capabilities
        has_apps = mcp_apps.shows_documents(declared) if declared else type(self._form) is Form
        return [tool for tool in self._tools_of(ctx).values() if has_apps or not tool.is_for_apps]

    async def _call_tool(self, ctx: Context, params: types.CallToolRequestParams) -> Json:
        tools = self._tools_of(ctx)
        if params.name not in tools:
            names = [tool.name for tool in self._listed_tools(ctx)]
            known = f"The tools are {listed(names, 'and')}." if names else "There are no tools."
            raise RequestError(f"There is no tool called {quoted(params.name)}. {known}")
        return await tools[params.name].call(params.arguments or {}, ctx)


def _shows_forms(ctx: Context) -> bool:
    """Whether the app has declared elicitation by a form. One that names no mode has that one."""
    declared = ctx.session.client_capabilities
    if not declared or not declared.elicitation or not is_version_at_least(ctx.protocol_version, _FIRST_WITH_FORMS):
        return False
    return declared.elicitation.form is not None or declared.elicitation.url is None


def _introduce(result: Json, method: str, view: View) -> None:
    """Put the name, release and instructions of the caller's own teams into an answer."""
    if "serverInfo" in result:
        result["serverInfo"] = view.server_info
    if types.SERVER_INFO_META_KEY in result.get("_meta", ()):
        result["_meta"][types.SERVER_INFO_META_KEY] = view.server_info
    if method in ("initialize", "server/discover") and view.catalog.info.get("instructions"):
        result["instructions"] = view.catalog.info["instructions"]


def _misshapen(error: ValidationError) -> str:
    """Which part of a request is wrong. Pydantic's own words would quote its value."""
    first = error.errors(include_input=False)[0]
    path = [str(step) for step in first["loc"] if step != "params"] or ["params"]
    if path[0] == "arguments" and len(path) > 1:
        return f"The argument {quoted(path[1])} must be sent as text, in quotes, whatever its type."
    return f"The request's {quoted('.'.join(path))} is {'missing' if first['type'] == 'missing' else 'not valid'}."
