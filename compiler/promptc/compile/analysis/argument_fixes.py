"""Fixes that change a prompt's `arguments`."""

from collections.abc import Callable, Mapping, Sequence

from promptc_runtime import RequestError, model
from promptc_runtime.arguments import convert

from ...diagnostics import Code, Findings, Fix, Offer, Source, Span
from ...source import edits
from ...source.nodes import Location, Map, Node, Scalar

Keys = Mapping[str, str | Sequence[str] | None]
"""For an argument. None takes a key away."""


def change_file(found: Findings, source: Source, title: str, change: Callable[[str], str]) -> Fix | None:
    if not edits.is_affordable(found, source):
        return None
    return edits.fix(source, title, change, sure=False)


def about_keys(fix: Fix | None, names: Sequence[str], keys: Keys) -> Fix | None:
    """The fix, with the first of the keys that it sets or removes as its parts."""
    key, value = next(iter(keys.items()))
    if value is None:
        return fix and fix.about(kind="remove-key", arguments=tuple(names), key=key)
    text = value if isinstance(value, str) else ", ".join(value)
    return fix and fix.about(kind="set-key", arguments=tuple(names), key=key, value=text)


def set_keys(text: str, name: str, keys: Keys) -> str:
    text = edits.expand(text, ("arguments", name), "description")
    if keys.get("choices") and edits.tree(text).find("arguments", name, "choices_from"):
        raise edits.CannotEdit("Its choices come from a table.")
    for key, value in sorted(keys.items(), key=lambda pair: pair[1] is None):
        place = ("arguments", name, key)
        text = edits.remove(text, place) if value is None else edits.put(text, place, value)
    return text


def with_argument(text: str, name: str) -> str:
    """The file with a new argument, and in each example the value `1`, which is text, a number or yes."""
    if "arguments" not in (present := edits.tree(text).names()):
        first = next(n for n, key in enumerate([*present, "template"]) if key in ("template", "messages"))
        text = edits.insert(text, ("arguments",), {name: ""}, first)
    text = edits.put(text, ("arguments", name), f"{_in_words(name)}.")
    for place in _example_places(text, name):
        if not edits.tree(text).find(*place):
            text = edits.put(text, place, "1")
    return text


def _example_places(text: str, name: str) -> list[Location]:
    examples = getattr(edits.tree(text).child("examples"), "items", ())
    return [("examples", n, "arguments", name) for n in range(len(examples))]


def _in_words(name: str) -> str:
    return name.replace("_", " ").strip().capitalize()


def fits(argument: model.Argument, kind: model.ArgumentType, locale: str | None) -> bool:
    """Whether its default and its choices could stay if it had this type."""
    retyped = model.Argument(name=argument["name"], required=True, type=kind)
    if locale:
        retyped["locale"] = locale
    try:
        for value in filter(None, (argument.get("default"), *argument.get("choices", ())[:100])):
            convert(retyped, value)
    except RequestError:
        return False
    return True


class Declared:
    """One argument where it is declared, and the fixes to its keys."""

    def __init__(self, found: Findings, argument: model.Argument, node: Node) -> None:
        self.found, self.argument, self.node, self.name = found, argument, node, argument["name"]

    def give(self, title: str, keys: Keys) -> Fix | None:
        fix = change_file(self.found, self.node.source, title, lambda text: set_keys(text, self.name, keys))
        return about_keys(fix, [self.name], keys)

    def default_advice(self) -> str:
        """For a default that was meant to be worked out."""
        tag = f"{{{{ {self.name} | default(today) }}}}"
        return f"Only a template works things out. That takes `required: no` here, and a tag such as `{tag}`."

    def report_default(self, code: Code, span: Span, message: str, fixes: Offer = None) -> None:
        help = self.default_advice()
        self.found.warning(code, span, message, help, fixes, kind="default-is-text", arguments=(self.name,))


def for_unused(found: Findings, root: Map, name: str) -> list[Fix | None]:
    """For an argument that no template uses."""

    def remove(text: str) -> str:
        for place in (*_example_places(text, name), ("arguments", name)):
            text = edits.remove(text, place)
        return text

    def append(text: str) -> str:
        line = f"{_in_words(name)}: {{{{ {name} }}}}"
        if isinstance(old := root.child("template"), Scalar):
            return edits.put(text, ("template",), f"{old.value.rstrip()}\n{line}\n")
        return edits.put(text, ("messages", len(root.at("messages").data())), {"user": line})

    at_the_end = change_file(found, root.source, f"Put `{{{{ {name} }}}}` at the end", append)
    removal = change_file(found, root.source, f"Remove the argument `{name}`", remove)
    return [at_the_end, removal and removal.about(kind="remove-argument", arguments=(name,))]
