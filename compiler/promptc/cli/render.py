"""`render`."""

from pathlib import Path
from typing import get_args

import click

from promptc_runtime import apis
from promptc_runtime.flatten import link_text
from promptc_runtime.model import Json
from promptc_runtime.render import conversation, render
from promptc_runtime.terminal import say

from .sources import find_prompt, json_option
from .terminal import print_json
from .values import Pairs, given_values, prompt_arguments


@click.command()
@prompt_arguments
@click.option(
    "--format", "api", type=click.Choice(get_args(apis.Format)), help="Print the request for that API, as JSON."
)
@json_option
def command(source: Path, name: str, values: Pairs, files: Pairs, api: apis.Format | None, as_json: bool) -> None:
    given = given_values(values, files)
    prompt, _ = find_prompt(source, name)
    if api:
        request = apis.request(prompt, given, api)
        print_json(request)
        for warning in apis.warnings(request, api):
            say(warning)
        return
    if as_json:
        print_json(render(prompt, given))
        return
    messages = conversation(prompt, given)
    if [(message["role"], message["content"]["type"]) for message in messages] == [("user", "text")]:
        print(messages[0]["content"]["text"])  # not click.echo, which would strip escape codes from the text
    else:
        print("\n\n".join(map(_message, messages)))


def _message(message: Json) -> str:
    role, block = message["role"], message["content"]
    if block["type"] == "resource":
        resource = block["resource"]
        text = resource.get("text", "").removesuffix("\n")
        return f"[{role}: {resource['uri']}, {resource['mimeType']}]" + (f"\n{text}" if text else "")
    if block["type"] in ("image", "audio"):
        size = len(block["data"].rstrip("=")) * 3 // 4
        return f"[{role}: {block['mimeType']}, {size:,} bytes]"
    return f"[{role}]\n{block['text'] if block['type'] == 'text' else link_text(block)}"
