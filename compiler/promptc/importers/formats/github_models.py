"""GitHub Models' prompt files."""

import re
from collections.abc import Iterator

from ..chat import texts
from ..data import described, items, mapping
from ..definition import Result, Skipped, fill
from ..schemas import take_schema
from ..sources import File

_PLACEHOLDER = re.compile(r"\{\{(\w[\w.-]*)\}\}")


def read(file: File) -> Iterator[Result]:
    keys = mapping(file.data)
    if not keys.get("messages"):
        yield Skipped("It has no `messages`.")
        return
    definition = described(keys, file.name)
    has_schema = keys.get("responseFormat") == "json_schema" and take_schema(definition, keys.get("jsonSchema"))
    output_keys = ("responseFormat", "jsonSchema") if has_schema else ()
    definition.leave_out(keys, ("messages", "testData", *output_keys))
    for role, body in texts(definition, keys["messages"]):
        definition.add(role, fill(body, _PLACEHOLDER, lambda match: definition.placeholder(match[1])), body)
    definition.examples = [mapping(row) for row in items(keys.get("testData"))]
    unused = {f"testData.{key}": True for row in definition.examples for key in row if key not in definition.arguments}
    definition.leave_out(unused, ())
    yield definition
