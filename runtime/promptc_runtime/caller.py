"""Gives a prompt the defaults that `default_from` takes from whoever is asking."""

from collections.abc import Mapping
from dataclasses import replace

from .errors import RequestError
from .model import Argument, CallerFact, Prompt

Facts = Mapping[CallerFact, str]
"""What a server knows of its caller. What it does not know is left out, or empty."""


def is_personal(prompt: Prompt) -> bool:
    return any("default_from" in argument for argument in prompt.entry["arguments"])


def for_caller(prompt: Prompt, facts: Facts) -> Prompt:
    """The prompt to list, show and render for this caller. Use it for one request, and keep it nowhere.

    It is `prompt` itself if the caller makes no difference.
    """
    if not facts or not is_personal(prompt):
        return prompt
    arguments = [_with_default(argument, facts) for argument in prompt.entry["arguments"]]
    return replace(prompt, entry=prompt.entry | {"arguments": arguments}, origin=prompt.origin or prompt)


def _with_default(argument: Argument, facts: Facts) -> Argument:
    """A fact that does not fit, such as a department that is not among the choices, counts as unknown."""
    if "default_from" not in argument:
        return argument
    fact = facts.get(argument["default_from"], "").strip()
    if not fact:
        return argument
    if "choices" in argument:
        from .arguments import convert  # it imports Jinja, which a listing does not need

        try:
            fact = convert(argument, fact)
        except RequestError:
            return argument
    return argument | {"default": fact, "required": False}
