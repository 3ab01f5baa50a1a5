"""Reads a JSON Schema that an author wrote: the house rules, or a prompt's `output`."""

import json
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry

from ..diagnostics import Code, Findings, Source, Span


def validator(schema: Any, *, checks_formats: bool = False) -> Validator:
    kind = validator_for(schema, default=Draft202012Validator)
    formats = kind.FORMAT_CHECKER if checks_formats else None
    return kind(schema, registry=Registry(), format_checker=formats)  # an empty registry fetches nothing


def read_schema(found: Findings, code: Code, source: Source, named_at: Span) -> Any:
    """The schema in a file. None if it has a mistake, which is reported under `code`."""
    try:
        schema = json.loads(source.text)
        validator_for(schema, default=Draft202012Validator).check_schema(schema)
    except json.JSONDecodeError as error:
        help = "Write it as JSON: double quotes round each key and text, commas between items, and no comments."
        message = f"`{source.path}` cannot be read from here on."
        found.error(code, source.span(error.pos, error.pos + 1), message, help)
    except (SchemaError, TypeError, AttributeError, RecursionError, ValueError) as error:
        where = "/".join(map(str, getattr(error, "absolute_path", ())))
        help = f"Check the value at `{where}`." if where else "A schema is a JSON object."
        found.error(code, named_at, f"`{source.path}` is not a valid JSON Schema.", help)
    else:
        return schema
    return None
