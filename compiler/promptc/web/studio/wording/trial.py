"""Whether the preview's values meet a condition, so that a passage that they skip can be dimmed."""

import json
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any

from promptc_runtime import PromptcError, model, render
from promptc_runtime.arguments import convert, when_left_out
from promptc_runtime.dates import Date
from promptc_runtime.templating.sandbox import Compiled

from ... import filling


def trial_values(prompt: model.Prompt, form: filling.Values) -> dict[str, Any]:
    """As a template gets them. A blank that is refused, or that has yet to be filled in, has none."""
    given = filling.answers(prompt, form)
    values: dict[str, Any] = {"today": Date(date.today())}
    for argument in prompt.entry["arguments"]:
        name = argument["name"]
        with suppress(PromptcError):
            if isinstance(typed := given.get(name), list):
                values[name] = convert(argument, json.dumps(typed))
            elif typed:
                values[name] = convert(argument, typed)
            elif not argument["required"]:
                values[name] = when_left_out(argument)
    return values


def holds(condition: str, values: dict[str, Any], locale: str) -> bool | None:
    """None if it cannot be worked out."""
    # Python refuses the code of some conditions that Jinja parses.
    with suppress(PromptcError, SyntaxError), render.budget({}, locale=locale or None):
        return bool(_compiled(condition).render(values))
    return None


@lru_cache(maxsize=2000)
def _compiled(condition: str) -> Compiled:
    return Compiled(model.Template(source=condition), condition=True)
