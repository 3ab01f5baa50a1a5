"""House rules: a team's own JSON Schema, which every prompt file must also satisfy."""

from typing import Any

from jsonschema import ValidationError
from referencing.exceptions import Unresolvable

from promptc_runtime.values import parse_boolean
from promptc_runtime.words import listed, quoted

from ..diagnostics import Findings, Source, Span
from ..source.nodes import Map
from .json_schemas import read_schema, validator

_DEMANDS = {
    "minLength": "must have at least {} characters",
    "maxLength": "must have at most {} characters",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "minProperties": "must have at least {} keys",
    "maxProperties": "must have at most {} keys",
    "pattern": "must match the pattern `{}`",
    "const": "must be `{}`",
    "uniqueItems": "must not hold an item twice",
    "additionalProperties": "has a key that is not allowed",
    "contains": "lacks an item that it needs",
    "type": "must be written as {}",
}
_TYPES = {"string": "text", "array": "a list", "object": "a group of keys", "boolean": "yes or no"}


class Rules:
    def __init__(self, schema: Any, named_at: Span) -> None:
        self._validator = validator(schema)
        self._named_at = named_at

    def check(self, found: Findings, root: Map) -> None:
        try:
            errors = list(self._validator.iter_errors(_with_flags(root.data())))
        except Unresolvable as error:
            message = f"The house rules refer to {quoted(error.ref)}, which is not in their file."
            found.error("bad-rules", self._named_at, message, "Nothing is fetched. Copy that part into `$defs`.")
        except RecursionError:
            found.error("bad-rules", self._named_at, "The house rules refer to themselves without end.")
        except Exception:  # a part that only a `$ref` leads to is not checked until it is used
            message = "The house rules refer to a part of their file that is not a valid JSON Schema."
            found.error("bad-rules", self._named_at, message, "Move it into `$defs`, and its mistake will be shown.")
        else:
            for mistake in errors:
                _report(found, root, mistake)


def read_rules(found: Findings, source: Source, named_at: Span) -> Rules | None:
    schema = read_schema(found, "bad-rules", source, named_at)
    return None if schema is None else Rules(schema, named_at)


def _with_flags(data: dict[str, Any]) -> dict[str, Any]:
    """Rules see a file as it was typed: all text, but for `draft` and `required`."""
    arguments = data.get("arguments") or {}
    for group, key in ((data, "draft"), *((argument, "required") for argument in arguments.values())):
        if isinstance(group, dict) and key in group:
            group[key] = parse_boolean(group[key])
    return data


def _report(found: Findings, root: Map, error: ValidationError) -> None:
    location, rule, value = list(error.absolute_path), error.validator, error.validator_value
    node = root.at(*location)
    is_key = "propertyNames" in error.absolute_schema_path
    names = [step for step in location if isinstance(step, str)]
    subject = quoted(str(error.instance)) if is_key else f"`{names[-1]}`" if names else "a prompt"
    if is_key:
        node = root.key_at(*location, str(error.instance))
    elif isinstance(node, Map):
        node = root.key_at(*location) if location else next(iter(root.pairs.values()))[0]
    if rule == "required" and isinstance(value, list):
        demand = f"must have {listed((key for key in value if key not in error.instance), 'and')}"  # type: ignore[operator]
    elif rule == "enum" and isinstance(value, list):
        demand = f"must be {listed(map(str, value))}"
    else:
        demand = _DEMANDS.get(str(rule), "is not allowed to be like this").format(_TYPES.get(str(value), value))
    if rule == "type" and value in ("integer", "number"):
        demand = "must be a number, which nothing can be: rules see every value as text, so they need a `pattern`"
    explanation = error.schema.get("description", "") if isinstance(error.schema, dict) else ""
    # A draft is not served, so it may wait in the catalog until it is mended.
    is_draft = parse_boolean(str(root.data().get("draft", "no"))) and location != ["draft"]
    report = found.warning if is_draft else found.error
    report("house-rule", node.span, f"By the house rules, {subject} {demand}.", str(explanation))
