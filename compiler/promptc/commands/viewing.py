"""`list` and `render`."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

import promptc_runtime
from promptc_runtime import Catalog, limits
from promptc_runtime.flatten import link_text
from promptc_runtime.model import Json

from ..diagnostics import Diagnostic, errors_in
from ..terminal import has_colour, progress, shown
from ..workspace import Workspace


def print_json(data: Json) -> None:
    click.echo(json.dumps(data, ensure_ascii=False, indent=2))


def _workspace(folder: Path) -> Workspace:
    workspace = Workspace(folder, cached="all")
    workspace.refresh(progress)
    return workspace


def _fail(errors: Sequence[Diagnostic], folder: Path) -> None:
    if errors:
        from ..diagnostics.report import as_text

        click.echo(as_text(errors, shown(folder), colour=has_colour(sys.stderr)), err=True)
        raise click.exceptions.Exit(1)


def list_prompts(source: Path, as_json: bool) -> None:
    from ..diagnostics.report import printable

    workspace = _workspace(source) if source.is_dir() else None
    listing = (workspace.catalog if workspace else promptc_runtime.load(source)).listing
    if as_json:
        print_json({"prompts": listing})
    elif listing:
        click.echo(printable("\n".join(map(_summary, listing))))
    _fail(workspace.errors() if workspace else [], source)


def _summary(item: Json) -> str:
    arguments = (a["name"] if a["required"] else f"[{a['name']}]" for a in item["arguments"])
    description = " ".join(item["description"].split())
    return " ".join((item["name"], *arguments)) + (f"\n    {description}" if description else "")


def _catalog_for(source: Path, name: str) -> Catalog:
    """A draft can be previewed here, and another prompt's mistakes are not in the way."""
    if not source.is_dir():
        return promptc_runtime.load(source)
    workspace = _workspace(source)
    served = workspace.catalog.by_name.get(name)
    unit = next((unit for unit in workspace.units.values() if unit.name == name), None)
    if unit and (not served or served.problem):
        _fail(errors_in(unit.diagnostics), source)
        if unit.draft and unit.prompt:
            click.echo(f"`{name}` is a draft, so clients do not get it.", err=True)
            return Catalog(workspace.catalog.info, [unit.prompt])
    return workspace.catalog


def _utf8(word: str) -> str:
    """A word from the command line, whatever the locale."""
    return os.fsencode(word).decode(errors="surrogateescape") if sys.getfilesystemencoding() == "ascii" else word


def _read(path: str) -> str:
    with click.open_file(path, "rb") as stream:
        content = stream.read(limits.REQUEST_BYTES + 8)
    try:
        return content.decode("utf-8-sig", "strict" if len(content) <= limits.REQUEST_BYTES else "replace")  # type: ignore[no-any-return]
    except UnicodeDecodeError:
        raise click.ClickException(f"{path} is not UTF-8 text. Save it again with that encoding.") from None


def render(source: Path, name: str, values: list[tuple[str, str]], files: list[tuple[str, str]], as_json: bool) -> None:
    given = {_utf8(key): _utf8(value) for key, value in values} | {_utf8(key): _read(path) for key, path in files}
    if len(given) < len(values) + len(files):
        raise click.UsageError("An argument is given twice.")
    result = _catalog_for(source, _utf8(name)).get(_utf8(name), given)
    messages = result["messages"]
    if as_json:
        print_json(result)
    elif [(message["role"], message["content"]["type"]) for message in messages] == [("user", "text")]:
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
