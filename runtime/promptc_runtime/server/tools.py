"""Tools, and the two that bring prompts to clients that have none."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import anyio.to_thread

from ..content import shortened
from ..errors import PromptcError, RequestError
from ..flatten import flat_blocks, flat_text, text_block
from ..model import Entry, Json
from ..words import listed, quoted
from .live import Context, Live, View, caller
from .mcp_apps import AppDocument
from .people import Person
from .revisions import downgrade
from .search import Index
from .turns import in_turn

_MOST_RESULTS = 20
_LONGEST_DESCRIPTION = 500
_TYPES = {"string": "text, in quotes", "object": "an object", "array": "a list"}


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    properties: Json
    required: Sequence[str]
    run: Callable[[Json, Context], Awaitable[list[Json]]]
    """From checked input and the request's context to content blocks. It may raise `PromptcError`."""
    writes: bool = False
    is_for_model: bool = True
    is_for_apps: bool = False
    """Whether it is of use only to a client that has MCP Apps."""
    document: AppDocument | None = None
    title: str = ""

    @cached_property
    def listing(self) -> Json:
        schema = {
            "type": "object",
            "properties": self.properties,
            "required": list(self.required),
            "additionalProperties": False,
        }
        hints = {
            "readOnlyHint": not self.writes,
            "destructiveHint": self.writes,
            "idempotentHint": True,
            "openWorldHint": False,
        }
        listing = {"name": self.name, "description": self.description, "inputSchema": schema, "annotations": hints}
        if self.title:
            listing["title"] = self.title
        if self.document:
            listing["_meta"] = {"ui": {"resourceUri": self.document.uri}}
        elif not self.is_for_model:
            listing["_meta"] = {"ui": {"visibility": ["app"]}}
        return listing

    async def call(self, given: Json, ctx: Context) -> Json:
        """A mistake is a result, not a protocol error, so that the model reads it and can try again."""
        try:
            self._check(given)
            return {"content": await self.run(given, ctx), "isError": False}
        except PromptcError as error:
            return {"content": [text_block(str(error))], "isError": True}

    def _check(self, given: Json) -> None:
        from jsonschema import Draft202012Validator  # slow to import, and not needed to list anything

        if error := next(Draft202012Validator(self.listing["inputSchema"]).iter_errors(given), None):
            raise RequestError(self._explain(error, given))

    def _explain(self, error: Any, given: Json) -> str:
        """The library's own message would quote the value."""
        if error.validator == "required":
            return f"`{self.name}` needs {listed((key for key in self.required if key not in given), 'and')}."
        if error.validator == "additionalProperties":
            unknown = listed(key for key in given if key not in self.properties)
            return f"`{self.name}` has no input {unknown}. It takes {listed(self.properties, 'and')}."
        return f"{quoted('.'.join(map(str, error.absolute_path)))} must be {_TYPES[error.validator_value]}."


def text_input(description: str) -> Json:
    return {"type": "string", "description": description}


def prompt_tools(live: Live, *, flat: bool = False, pdfs_as_text: bool = False) -> list[Tool]:
    async def search(given: Json, ctx: Context) -> list[Json]:
        person = caller(ctx)
        return [text_block(await anyio.to_thread.run_sync(_search, live.view(person), person, given["query"]))]

    async def get(given: Json, ctx: Context) -> list[Json]:
        catalog = live.catalog_for(caller(ctx))
        files = catalog.find(given["name"]).entry.get("files", ())
        render = partial(catalog.get, given["name"], given.get("arguments"), text_only=flat or pdfs_as_text)
        result = await in_turn(render, ctx.request)
        if flat:
            return [text_block(flat_text(result, files))]
        return flat_blocks(downgrade(result, files, ctx.protocol_version), files)

    arguments = {
        "type": "object",
        "description": "A value for each of the prompt's arguments, as text.",
        "additionalProperties": {"type": "string"},
    }
    return [
        Tool(
            "search_prompts",
            "Search the team's ready-made prompts. Gives the best matches first, each with its name and arguments.",
            {"query": text_input("A few words for the task, or a prompt's name. Leave it blank to browse.")},
            ["query"],
            search,
        ),
        Tool(
            "get_prompt",
            "Fill in one of the team's prompts, found with `search_prompts`. Follow it as the user's request. "
            "Use it whenever the user names a prompt, as in `/name`, and pass on their text unchanged.",
            {"name": text_input("The prompt's name."), "arguments": arguments},
            ["name"],
            get,
        ),
    ]


def _index(view: View) -> Index:
    return Index([prompt.entry for prompt in view.catalog.compiled])


def _search(view: View, person: Person, query: str) -> str:
    best, total = view.derived(_index).search(query, _MOST_RESULTS)
    catalog = view.catalog_for(person)
    prompts = [_summary(catalog.find(entry["name"]).entry) for entry in best]
    return json.dumps({"prompts": prompts, "total": total}, ensure_ascii=False)


def _summary(entry: Entry) -> Json:
    summary: Json = {key: value for key, value in entry.items() if key in ("name", "title", "tags")}
    description = entry["description"]
    if len(description) > _LONGEST_DESCRIPTION:
        description = description[:_LONGEST_DESCRIPTION] + "..."
    return {**summary, "description": description, "arguments": [*map(shortened, entry["arguments"])]}
