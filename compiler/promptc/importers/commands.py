"""What the slash commands of several tools share: front matter, and an argument for all that the person typed."""

from typing import Any

from .data import described, items, text
from .definition import Definition
from .parsing import loose_front_matter
from .prose import heading

_WHOLE = "arguments"


def opened(source: str, name: str) -> tuple[Definition, dict[str, Any], str]:
    """A Markdown file's definition, as yet without messages, its front matter and its body."""
    keys, body = loose_front_matter(source)
    definition = described(keys, name)
    definition.title = definition.title or heading(body)
    return definition, keys, body.removesuffix("\n")


def hint_in(keys: dict[str, Any]) -> str:
    return " ".join(map(text, items(keys.get("argument-hint"))))


def appended_input(definition: Definition, hint: str = "", label: str = "", key: str = _WHOLE) -> str:
    """A command with no placeholder gets its input at its end."""
    if any(argument.is_used for argument in definition.arguments.values()):
        return ""
    return f"{{% if {key} %}}{{{{ '\\n\\n' }}}}{label}{whole_input(definition, hint, key)}{{% endif %}}"


def whole_input(definition: Definition, hint: str = "", key: str = _WHOLE) -> str:
    argument = definition.argument(key)
    argument.description, argument.required = hint or "What to work on.", False
    return definition.placeholder(key)


def word_of_input(definition: Definition, hint: str, position: int) -> str:
    """For a command that uses both its whole input and single words of it."""
    whole_input(definition, hint)
    definition.has_logic = True
    definition.note("A numbered placeholder takes one word of the input. Quotes do not hold words together.")
    return f"{{{{ {definition.use(_WHOLE)}.split()[{position}:{position + 1}] | join }}}}"
