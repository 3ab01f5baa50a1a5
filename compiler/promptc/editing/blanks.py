"""Renames an argument, a variable or a table together with its uses."""

from collections.abc import Iterator
from typing import Literal, get_args

from jinja2 import TemplateSyntaxError, nodes

from promptc_runtime import PromptcError
from promptc_runtime.templating import syntax
from promptc_runtime.words import quoted

from ..diagnostics import Edit, fixes
from ..format.names import argument_name_from, is_argument_name
from ..source import edits
from ..source.files import SETTINGS, is_prompt
from ..source.nodes import List, Location, Map, Node, Scalar
from ..workspace import Workspace
from .change import Change

Section = Literal["arguments", "variables", "tables"]

_AS_TEMPLATE = {"when": ("{% if ", " %}{% endif %}"), "for": ("{% for ", " %}{% endfor %}")}
"""What goes before and after the value of these keys, to make a template of it."""


def rename_blank(text: str, old: str, new: str, section: Section = "arguments") -> str:
    """In the text of one prompt, or of the settings."""
    if not is_argument_name(new):
        raise PromptcError(f"A name holds letters, digits and `_`. Try `{argument_name_from(new)}`.")
    if new != old and _declares(edits.tree(text), new):
        raise PromptcError(f"The name {quoted(new)} is taken. Choose another.")
    return _rename_uses(edits.rename(text, (section, old), new), old, new)


def rename_shared(workspace: Workspace, section: Section, old: str, new: str) -> None:
    """Rename something in the settings, and in every prompt and shared text that uses it."""
    change = Change(workspace.files)
    change.write(SETTINGS, rename_blank(change.read_text(SETTINGS), old, new, section))
    users = [unit for unit in workspace.units.values() if old in unit.uses]
    included = {m.path for unit in users for m in workspace.preview(unit.path, {}).mentions if m.is_included}
    for path in sorted({unit.path for unit in users} | included):
        text = change.read_text(path)
        if is_prompt(path) and _declares(edits.tree(text), new):
            raise PromptcError(f"{quoted(path)} has a {quoted(new)} of its own. Choose another name.")
        change.write(path, _rename_uses(text, old, new) if is_prompt(path) else _in_template(text, old, new))
    change.commit()


def _declares(root: Node, name: str) -> bool:
    return any(root.find(section, name) for section in get_args(Section))


def _rename_uses(text: str, old: str, new: str) -> str:
    root = edits.tree(text)
    for location, value in _renamed_texts(root, (), old, new):
        text = edits.put(text, location, value)
    examples = root.child("examples")
    for n in range(len(examples.items) if isinstance(examples, List) else 0):
        if root.find("examples", n, "arguments", old):
            text = edits.rename(text, ("examples", n, "arguments", old), new)
    return text


def _renamed_texts(node: Node, location: Location, old: str, new: str) -> Iterator[tuple[Location, str]]:
    if isinstance(node, Map | List):
        loop = node.child("for")
        is_shadowed = loop and old in str(loop.data()).partition(" in ")[0].replace(",", " ").split()
        for step in node.pairs if isinstance(node, Map) else range(len(node.items)):
            if not is_shadowed or step == "for":
                yield from _renamed_texts(node.at(step), (*location, step), old, new)
    elif isinstance(node, Scalar) and old in node.value:
        if location[-1] == "choices_from" and node.value.partition(".")[0] == old:
            yield location, new + node.value.removeprefix(old)
        elif location[0] in ("template", "messages"):
            before, after = _AS_TEMPLATE.get(str(location[-1]), ("", ""))
            yield location, _in_template(before + node.value + after, old, new).removeprefix(before).removesuffix(after)


def _in_template(source: str, old: str, new: str) -> str:
    try:
        tree, _ = syntax.parse(source, syntax.scan(source))
    except (syntax.ScanError, TemplateSyntaxError):
        raise edits.CannotEdit("Mend the mistakes in the wording first.") from None
    return fixes.apply(source, {Edit(at, at + len(old), new) for at in _uses(tree, old)})


def _uses(node: nodes.Node, name: str) -> Iterator[int]:
    """Offsets. A loop or a macro that has a variable of the same name hides the argument."""
    if isinstance(node, nodes.Name) and node.name == name:
        yield node.lineno
    own = [node.target] if isinstance(node, nodes.For) else node.args if isinstance(node, nodes.Macro) else []
    names = (found for part in own for found in (part, *part.find_all(nodes.Name)) if isinstance(found, nodes.Name))
    is_hidden = any(found.name == name for found in names)
    for child in node.iter_child_nodes(only=("iter", "else_", "defaults") if is_hidden else None):
        yield from _uses(child, name)
