"""An immutable set of compiled prompts: list, render, complete, read.

Jinja and the SDK are imported when first needed, since a listing needs neither and a check needs no SDK.
"""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import content
from .errors import RequestError
from .flatten import flat_text
from .model import File, Info, Json, Prompt
from .words import closest, listed, quoted

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.prompts import Prompt as SDKPrompt
    from mcp_types import GetPromptResult

    from .apis import Format


class Catalog:
    """`render`, `prompts` and `add_to` give the SDK's objects. `get`, `read` and the lists give MCP's wire form."""

    def __init__(self, info: Info, compiled: Iterable[Prompt], digest: str = "") -> None:
        """`digest` is the SHA-256 of the bundle's file, if the catalog came from one."""
        self.info, self.digest = info, digest
        self.compiled = list(compiled)
        self.by_name = {
            name: prompt
            for prompt in self.compiled
            for name in (prompt.entry["name"], *prompt.entry.get("aliases", ()))
        }

    @property
    def release(self) -> str:
        return self.info.get("label") or self.digest[:12]

    def tagged(self, tags: Collection[str]) -> "Catalog":
        """The prompts that have any of these tags, in any letter case. With no tags given, all."""
        if not tags:
            return self
        wanted = {tag.casefold() for tag in tags}
        kept = (p for p in self.compiled if any(tag.casefold() in wanted for tag in p.entry.get("tags", ())))
        return Catalog(self.info, kept, self.digest)

    @cached_property
    def listing(self) -> list[Json]:
        return [content.listing(prompt, name) for name, prompt in self.by_name.items()]

    @cached_property
    def files(self) -> dict[str, tuple[Prompt, File]]:
        """Attached files by URI. Where a last good version holds an older copy, the current one wins."""
        prompts = sorted(self.compiled, key=lambda prompt: prompt.is_current)
        return {file["uri"]: (prompt, file) for prompt in prompts for file in prompt.entry.get("files", ())}

    @cached_property
    def resources(self) -> list[Json]:
        return [content.resource_listing(self.files[uri][1]) for uri in sorted(self.files)]

    def called(self, name: str) -> Prompt | None:
        return self.by_name.get(name) or self.by_name.get(unicodedata.normalize("NFC", name))

    def find(self, name: str) -> Prompt:
        if prompt := self.called(name):
            return prompt
        guess = closest(name, self.by_name)
        others = f"The prompts are {listed(self.by_name, 'and', 10)}." if self.by_name else "The catalog is empty."
        raise RequestError(
            f"There is no prompt called {quoted(name)}. {f'Did you mean `{guess}`?' if guess else others}"
        )

    def get(
        self,
        name: str,
        arguments: Mapping[str, object] | None = None,
        *,
        today: str | None = None,
        text_only: bool = False,
    ) -> Json:
        """With `text_only`, a PDF is given as its text."""
        from .render import render

        return render(self.find(name), arguments or {}, today, content.text_only if text_only else content.block)

    def text(self, name: str, arguments: Mapping[str, object] | None = None, *, today: str | None = None) -> str:
        """The whole prompt as one text, to paste into a chat."""
        return flat_text(self.get(name, arguments, today=today, text_only=True), self.find(name).entry.get("files", ()))

    def messages(
        self,
        name: str,
        arguments: Mapping[str, object] | None = None,
        format: "Format" = "openai",
        *,
        today: str | None = None,
    ) -> Json:
        """What to pass to that vendor's SDK, as in `create(model=..., **result)`."""
        from .apis import request

        return request(self.find(name), arguments or {}, format, today)

    def complete(self, name: str, argument: str, typed: str) -> list[str]:
        from .arguments import complete, find_argument

        return complete(find_argument(name, self.find(name).entry["arguments"], argument), typed)

    def read(self, uri: str) -> Json:
        if uri not in self.files:
            raise RequestError(f"There is no resource at {quoted(uri)}. `resources/list` gives those that there are.")
        return content.resource(*self.files[uri])

    def render(self, name: str, arguments: Mapping[str, object] | None = None) -> "GetPromptResult":
        """The prompt's messages. Raises `RequestError` or `RenderError`."""
        from mcp_types import GetPromptResult

        return GetPromptResult.model_validate(self.get(name, arguments))

    def prompts(self) -> list["SDKPrompt"]:
        """Objects that list and render as those from the SDK's `Prompt.from_function` do."""
        from .sdk import sdk_prompts

        return sdk_prompts(self)

    def add_to(self, server: "MCPServer[Any]") -> None:
        """Add every prompt and attached file to `server`. If a name or URI is taken, add nothing and raise."""
        from .sdk import add_to

        add_to(self, server)
