"""Whether a model's answer fits the prompt's `output`."""

import json
from typing import NoReturn

from jsonschema.exceptions import best_match

from promptc_runtime.model import Prompt

from ..format.json_schemas import validator

_MOST_QUOTED = 200


def misfit(prompt: Prompt, text: str) -> str:
    """A sentence on why the answer does not fit. Empty if it does."""
    schema = json.loads(prompt.blobs[prompt.entry["output"]])
    try:
        answer = json.loads(text, parse_constant=_refuse)
    except (ValueError, RecursionError):
        return "The answer does not fit `output`: it is not JSON and nothing else."
    try:
        mistake = best_match(validator(schema, checks_formats=True).iter_errors(answer))
    except RecursionError:
        return "The answer could not be checked, because the schema in `output` refers to itself without end."
    if mistake is None:
        return ""
    where = "/".join(map(str, mistake.absolute_path))
    place = f" at `{where}`" if where else ""
    sentence = f"The answer does not fit `output`{place}: {mistake.message[:_MOST_QUOTED]}."
    return sentence.encode(errors="replace").decode()  # JSON can spell half a character


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
