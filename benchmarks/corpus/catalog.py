"""The prompts as a catalog, which promptc and the TypeScript server both read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from promptc.source.writer import dump

from .prompts import PARTIALS, VARIABLES, Argument, Block, Message, Prompt, attachments


def write(folder: Path, files: Mapping[str, str | bytes]) -> Path:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def save_by_rename(path: Path, content: bytes) -> None:
    """As many editors save."""
    temporary = path.with_name(f".{path.name}.tmp")
    temporary.write_bytes(content)
    temporary.replace(path)


def _template(block: Block) -> str:
    match block.kind:
        case "if":
            return f"{{% if {block.subject} %}}\n{block.text}{{% endif %}}\n"
        case "for":
            return f"{{% for item in {block.subject} %}}\n{block.text}{{% endfor %}}\n"
        case "include":
            return f'{{% include "_shared/{block.subject}.md" %}}\n'
    return block.text


def _message(message: Message) -> dict[str, str]:
    return {message.kind: message.path or "".join(map(_template, message.blocks))}


def _argument(argument: Argument) -> str | dict[str, Any]:
    if argument.default is None:
        return argument.description
    fields: dict[str, Any] = {"description": argument.description}
    if argument.type != "text":
        fields["type"] = argument.type
    if argument.choices:
        fields["choices"] = argument.choices
    return fields | ({"default": argument.default} if argument.default else {"required": "false"})


def definition(prompt: Prompt) -> dict[str, Any]:
    messages = [_message(message) for message in prompt.messages]
    fields = {
        "title": prompt.title,
        "description": prompt.description,
        "tags": [prompt.folder],
        "arguments": {argument.name: _argument(argument) for argument in prompt.arguments},
        **({"template": messages[0]["user"]} if len(messages) == 1 else {"messages": messages}),
    }
    if prompt.has_example:
        fields["examples"] = [{"arguments": {"material": "A short sample."}, "contains": "A short sample."}]
    return fields


def source(prompt: Prompt) -> str:
    return dump(definition(prompt))


def files(prompts: list[Prompt]) -> dict[str, str | bytes]:
    return {
        "promptc.yaml": dump({"name": "library", "variables": VARIABLES}),
        **{f"_shared/{name}.md": text for name, text in PARTIALS.items()},
        **attachments(prompts),
        **{prompt.path: source(prompt) for prompt in prompts},
    }
