"""Fixes that change a prompt's `arguments`."""

import re
from collections.abc import Callable, Mapping, Sequence

from promptc_runtime import RequestError, model
from promptc_runtime.arguments import convert

from ...diagnostics import Findings, Fix, Source, fixes
from ...source import edits
from ...source.nodes import Location, Map, Node, Scalar
from .guesses import default_as_expression

Keys = Mapping[str, str | Sequence[str] | None]
"""For an argument. None takes a key away."""

SAMPLES = {"text": "x", "number": "1", "boolean": "yes", "list": "x", "date": "2000-01-01"}


def change_file(
    found: Findings, source: Source, title: str, change: Callable[[str], str], *, sure: bool = False
) -> Fix | None:
    return edits.fix(source, title, change, sure=sure) if edits.is_affordable(found, source) else None


def set_keys(text: str, name: str, keys: Keys) -> str:
    text = edits.expand(text, ("arguments", name), "description")
    if keys.get("choices") and edits.tree(text).find("arguments", name, "choices_from"):
        raise edits.CannotEdit("Its choices come from a table.")
    for key, value in sorted(keys.items(), key=lambda pair: pair[1] is None):
        place = ("arguments", name, key)
        text = edits.remove(text, place) if value is None else edits.put(text, place, value)
    return text


def with_argument(text: str, name: str, keys: Mapping[str, str | list[str]]) -> str:
    """The file with a new argument, and a value for it in each example."""
    if "arguments" not in (present := edits.tree(text).names()):
        first = next(n for n, key in enumerate([*present, "template"]) if key in ("template", "messages"))
        text = edits.insert(text, ("arguments",), {name: ""}, first)
    description = f"{_in_words(name)}."
    text = edits.put(text, ("arguments", name), {"description": description, **keys} if keys else description)
    for place in _example_places(text, name):
        if not edits.tree(text).find(*place):
            text = edits.put(text, place, keys.get("choices", [SAMPLES[str(keys.get("type", "text"))]])[0])
    return text


def _example_places(text: str, name: str) -> list[Location]:
    examples = getattr(edits.tree(text).child("examples"), "items", ())
    return [("examples", n, "arguments", name) for n in range(len(examples))]


def _in_words(name: str) -> str:
    return name.replace("_", " ").strip().capitalize()


def fits(argument: model.Argument, kind: model.ArgumentType) -> bool:
    """Whether its default and its choices could stay if it had this type."""
    try:
        for value in filter(None, (argument.get("default"), *argument.get("choices", ())[:100])):
            convert(model.Argument(name=argument["name"], required=True, type=kind), value)
    except RequestError:
        return False
    return True


class Declared:
    """One argument where it is declared, and the fixes to its keys."""

    def __init__(self, found: Findings, argument: model.Argument, node: Node) -> None:
        self.found, self.argument, self.node, self.name = found, argument, node, argument["name"]

    def give(self, title: str, keys: Keys, *, sure: bool = False) -> Fix | None:
        return change_file(self.found, self.node.source, title, lambda text: set_keys(text, self.name, keys), sure=sure)

    def default_in_template(self) -> Fix | None:
        """Make the argument optional, and move its default to each tag that uses it."""
        expression = default_as_expression(self.argument.get("default", ""))
        new = f"{self.name} | default({expression})"
        use = re.compile(rf""""[^"]*"|(?<![\w.]){re.escape(self.name)}\b""")

        def change(text: str) -> str:
            made = []
            for scalar in _templates_in(text):
                changes = [
                    (*word.span(), new if tag[1].strip() == self.name else f"({new})")
                    for tag in re.finditer(r"\{[{%]([^{}]*)[%}]\}", scalar.value)
                    for word in use.finditer(scalar.value, *tag.span())
                    if word[0] == self.name
                ]
                made += [scalar.fix("", *changes)] if changes else []
            if not made or not all(made):
                raise edits.CannotEdit("Its uses are in other files.")
            text = fixes.apply(text, (edit for fix in made if fix for edit in fix.edits))
            return set_keys(text, self.name, {"required": "no", "default": None})

        title = f"Make it optional, and write `{{{{ {new} }}}}`"
        return change_file(self.found, self.node.source, title, change) if expression else None

    def default_advice(self) -> str:
        expression = default_as_expression(self.argument.get("default", "")) or "..."
        return f"Put `required: no` in its place, and `{{{{ {self.name} | default({expression}) }}}}` in the template."


def _templates_in(text: str) -> list[Scalar]:
    root = edits.tree(text)
    return [scalar for key in ("template", "messages") if (node := root.child(key)) for scalar in node.scalars()]


def for_unused(found: Findings, root: Map, name: str) -> list[Fix | None]:
    """For an argument that no template uses. Its name may stand in the text without braces."""

    def remove(text: str) -> str:
        for place in (*_example_places(text, name), ("arguments", name)):
            text = edits.remove(text, place)
        return text

    def append(text: str) -> str:
        line = f"{_in_words(name)}: {{{{ {name} }}}}"
        if isinstance(old := root.child("template"), Scalar):
            return edits.put(text, ("template",), f"{old.value.rstrip()}\n{line}\n")
        return edits.put(text, ("messages", len(root.at("messages").data())), {"user": line})

    bare = _without_braces(text.value, name) if isinstance(text := root.child("template"), Scalar) else None
    blank = f"{{{{ {name} }}}}"
    return [
        root.scalar("template").fix(f"Write `{blank}` for `{bare[0]}`", (*bare.span(), blank)) if bare else None,
        change_file(found, root.source, f"Put `{blank}` at the end", append),
        change_file(found, root.source, f"Remove the argument `{name}`", remove),
    ]


def _without_braces(template: str, name: str) -> re.Match[str] | None:
    """Where the name stands in the text. Marks round it or capitals make a place likelier."""
    word = name.replace("_", "[ _-]")
    pattern = rf"(?i)\{{[{{%#].*?[}}%#]\}}|(\( ?{word} ?\)|([#*_]{{1,2}}){word}\2|[@#]?\b{word}\b)"
    places = [match for match in re.finditer(pattern, template[:100_000]) if match[1]]
    return max(places, key=lambda match: match[1].isupper() or not match[1][0].isalpha(), default=None)
