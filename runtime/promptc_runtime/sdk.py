"""A catalog's prompts and files as objects of the SDK's `MCPServer`."""

from functools import partial
from typing import TYPE_CHECKING, Any

from mcp import MCPError
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.prompts.base import AssistantMessage, Message, Prompt, UserMessage
from mcp.server.mcpserver.resources import BinaryResource, Resource, TextResource

from . import model
from .errors import PromptcError
from .words import listed

if TYPE_CHECKING:
    from .catalog import Catalog


def sdk_prompts(catalog: "Catalog") -> list[Prompt]:
    # `Prompt.from_function` is not used: it refuses names such as `from`, and takes a millisecond a prompt.
    return [
        Prompt.model_validate({**item, "meta": item.get("_meta"), "fn": partial(_messages, catalog, item["name"])})
        for item in catalog.listing
    ]


async def _messages(catalog: "Catalog", name: str, /, **arguments: str) -> list[Message]:
    try:
        result = catalog.render(name, arguments)
    except PromptcError as error:
        raise MCPError(error.code, str(error)) from None
    return [(UserMessage if m.role == "user" else AssistantMessage)(m.content) for m in result.messages]


def _resource(prompt: model.Prompt, file: model.File) -> Resource:
    data = prompt.blobs[file["digest"]]
    if file["is_text"]:
        return TextResource(uri=file["uri"], name=file["path"], mime_type=file["mime_type"], text=data.decode())
    return BinaryResource(uri=file["uri"], name=file["path"], mime_type=file["mime_type"], data=data)


def add_to(catalog: "Catalog", server: MCPServer[Any]) -> None:
    # The SDK keeps the old one of two with the same name, and its public listings cannot be called without a loop.
    taken = [prompt.name for prompt in server._prompt_manager.list_prompts() if prompt.name in catalog.by_name]
    taken += [item.uri for item in server._resource_manager.list_resources() if item.uri in catalog.files]
    if taken:
        raise NameTakenError(f"The server already has {listed(taken, 'and')}. Rename one side.")
    for prompt in sdk_prompts(catalog):
        server.add_prompt(prompt)
    for owner, file in catalog.files.values():
        server.add_resource(_resource(owner, file))


class NameTakenError(PromptcError, ValueError):
    """The server already has a prompt or a resource of that name."""
