"""The prompts as decorated Python functions: one module a folder, with default settings."""

import re
from dataclasses import dataclass
from itertools import groupby
from textwrap import indent

from .prompts import PARTIALS, VARIABLES, Argument, Block, Message, Prompt, attachments


@dataclass(frozen=True)
class Framework:
    setup: str
    """Defines `mcp` and `Message`."""
    run_http: str


MCPSERVER = Framework(
    "from mcp.server import MCPServer\n"
    "from mcp.server.mcpserver.prompts.base import Message\n"
    "mcp = MCPServer('library')",
    "mcp.run('streamable-http', port=int(sys.argv[-1]))",
)
FASTMCP = Framework(
    "from fastmcp import FastMCP\nfrom fastmcp.prompts import Message\nmcp = FastMCP('library')",
    "mcp.run('http', port=int(sys.argv[-1]))",
)

_COMMON = """\
from base64 import b64encode
from pathlib import Path
from typing import Annotated, Literal

from mcp.types import EmbeddedResource, ImageContent, TextResourceContents
from pydantic import Field
{setup}

HERE = Path(__file__).parent
{constants}

def items(text):
    return [item.strip() for item in text.split(",") if item.strip()]

def read_resource(path):
    text = (HERE / path).read_text(encoding="utf-8")
    contents = TextResourceContents(uri=f"library://{{path}}", mime_type="text/markdown", text=text)
    return EmbeddedResource(type="resource", resource=contents)

def read_image(path):
    return ImageContent(type="image", data=b64encode((HERE / path).read_bytes()).decode(), mime_type="image/png")
"""

_MAIN = """\
import sys

from common import mcp
import {modules}

if "--http" in sys.argv:
    {run_http}
else:
    mcp.run()
"""


def _f_string(text: str) -> str:
    doubled = text.replace("{", "{{").replace("}", "}}")
    return "f" + repr(re.sub(r"\{{4} (\w+) \}{4}", r"{\1}", doubled))


def _statement(block: Block) -> str:
    append = f"text += {_f_string(block.text)}"
    match block.kind:
        case "if":
            return f"if {block.subject}:\n    {append}"
        case "for":
            return f"for item in items({block.subject}):\n    {append}"
        case "include":
            return f"text += {block.subject}"
    return append


def _statements(message: Message) -> list[str]:
    if message.path:
        return [f"messages.append(Message(read_{message.kind}({_f_string(message.path)}), role='user'))"]
    send = f"messages.append(Message(text.removesuffix('\\n'), role={message.kind!r}))"
    return ["text = ''", *map(_statement, message.blocks), send]


def _parameter(argument: Argument) -> str:
    kind, default = f"Literal{list(argument.choices)}" if argument.choices else "str", repr(argument.default)
    if argument.type == "boolean":
        kind, default = "bool", "False"
    parameter = f"{argument.name}: Annotated[{kind}, Field(description={argument.description!r})]"
    return parameter if argument.default is None else f"{parameter} = {default}"


def _function(prompt: Prompt) -> str:
    statements = [line for message in prompt.messages for line in _statements(message)]
    body = "\n".join([repr(prompt.description), "messages = []", *statements, "return messages"])
    signature = f"def {prompt.name}({', '.join(map(_parameter, prompt.arguments))}):"
    return f"\n@mcp.prompt(title={prompt.title!r})\n{signature}\n{indent(body, '    ')}\n"


def files(prompts: list[Prompt], framework: Framework) -> dict[str, str | bytes]:
    """`server.py` is the program. It is tiny, since Python caches the bytecode of imported modules only."""
    constants = [f"{name} = {_f_string(text)}" for name, text in (VARIABLES | PARTIALS).items()]
    modules = {
        f"prompts_{folder}": "from common import *\n" + "".join(map(_function, group))
        for folder, group in groupby(prompts, lambda prompt: prompt.folder)
    }
    return {
        "common.py": _COMMON.format(setup=framework.setup, constants="\n".join(constants)),
        "server.py": _MAIN.format(modules=", ".join(modules), run_http=framework.run_http),
        **{f"{name}.py": source for name, source in modules.items()},
        **attachments(prompts),
    }
