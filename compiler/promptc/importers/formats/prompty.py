"""Prompty files, in the old format and the new."""

import re
from collections.abc import Iterator
from typing import Any

from promptc_runtime.words import quoted

from .. import handlebars, jinja
from ..chat import NO_HISTORY
from ..data import described, first, mapping, text
from ..declarations import by_name, declare
from ..definition import Definition
from ..parsing import front_matter
from ..prose import without_blank_ends
from ..schemas import as_json, from_properties, take_schema
from ..sources import File

_ROLE = re.compile(r"(?im)^[ \t]*+#?[ \t]*+(system|developer|user|assistant|function|tool)(?:\[.*\])?[ \t]*:[ \t]*$")
_HISTORY = re.compile(
    r"\{%-?\s*for\s+(\w+)\s+in\s+[\w.]+\s*-?%\}\s*#? *\{\{\s*\1\W+role\W*\}\}:[^%]*\{%-?\s*endfor\s*-?%\}"
)
_IMAGE = re.compile(r"!\[[^\[\]\n]*\]\(([^()\n]+)\)")
_DETAILS = {"kind", "type", "description", "required", "default", "example", "sample", "enumValues", "properties"}


def read(file: File) -> Iterator[Definition]:
    keys, body = front_matter(file.text())
    definition = described(keys, file.name)
    definition.title = definition.title or text(keys.get("displayName"))
    definition.tags = definition.tags or described(mapping(keys.get("metadata")), "").tags
    output_keys = ("outputs", "outputSchema") if _take_output(definition, keys) else ()
    definition.leave_out(keys, ("inputs", "inputSchema", "sample", "template", "displayName", *output_keys))
    body = _declare_inputs(definition, keys, body)
    body, loops = _HISTORY.subn("", body)
    if loops:
        definition.note(NO_HISTORY)
    model = mapping(keys.get("model"))
    if (api := text(first(model, "apiType", "api"))) in ("embedding", "image"):
        definition.note(f"It was written for an {api} model, and now goes to whichever model the client uses.")
    for path in _IMAGE.findall(body):
        definition.needs_file(path)
    add = handlebars.add if re.search("mustache|handlebars", _engine(keys.get("template"))) else jinja.add
    parts = ["user", *_ROLE.split(body)]
    for role, part in zip(parts[::2], parts[1::2], strict=True):
        add(definition, role, without_blank_ends(part))
    jinja.adopt(definition)
    yield definition


def _take_output(definition: Definition, keys: dict[str, Any]) -> bool:
    """Whether the file gives a schema for the answer. In the old format, `outputs` alone asks for no JSON."""
    parameters = mapping(mapping(keys.get("model")).get("parameters"))
    if take_schema(definition, parameters.get("response_format")):
        return True
    outputs = by_name(as_json(keys.get("outputs") or mapping(keys.get("outputSchema")).get("properties")))
    is_new_format = any("kind" in mapping(details) for details in outputs.values())
    if outputs and (is_new_format or mapping(parameters.get("response_format")).get("type") == "json_object"):
        definition.output = from_properties(outputs)
    return definition.output is not None


def _engine(template: Any) -> str:
    while isinstance(template, dict):
        template = first(template, "format", "kind", "type")
    return text(template)


def _declare_inputs(definition: Definition, keys: dict[str, Any], body: str) -> str:
    """Returns the body without the inputs that stand for a conversation."""
    sample = mapping(keys.get("sample"))
    if text(keys.get("sample")):
        definition.note("The `sample` is in another file, which is not read.")
    for name, value in by_name(keys.get("inputs") or mapping(keys.get("inputSchema")).get("properties")).items():
        details = value if isinstance(value, dict) and value.keys() & {*_DETAILS, "name"} else {"default": value}
        kind = text(first(details, "kind", "type"))
        if kind == "thread":
            body = re.sub(rf"\{{\{{\s*{re.escape(name)}\s*\}}\}}", "", body)
            definition.note(NO_HISTORY)
            continue
        if kind in ("image", "audio", "file"):
            definition.hold_back(f"The input {quoted(name)} is of the kind `{kind}`, but an argument can only be text.")
        declare(definition, name, details, required=False)
        if (example := first(details, "example", "sample")) is not None:
            sample.setdefault(name, example)
    definition.examples = [sample]
    return body
