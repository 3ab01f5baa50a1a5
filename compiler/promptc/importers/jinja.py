"""Takes over Jinja that was written for plain Jinja: its white space, its undeclared names and its objects."""

import re

from jinja2 import TemplateSyntaxError, nodes

from promptc_runtime.templating import syntax

from ..compile.scopes import names_of
from .definition import Definition, refuse_too_long

_BUILT_IN = {"loop", "range", "caller", "self"}


def add(definition: Definition, role: str, source: str) -> None:
    """Call `adopt` after the last message."""
    refuse_too_long(source)
    definition.add(role, keeping_lines(source), source)


def keeping_lines(source: str, fewest_tags: int = 1) -> str:
    """Source in which a line of nothing but tags still gives its line, where promptc would drop it."""
    try:
        pieces = syntax.scan(source)
    except syntax.ScanError:
        return source
    outline = "".join(_outline(source[piece.start : piece.end], piece.kind) for piece in pieces)
    parts, position = [], 0
    for line in re.finditer(rf"(?m)^[^\S\n]*(?:<=*+[^\S\n]*){{{fewest_tags},}}$", outline):
        is_bare = re.fullmatch("<=*", line[0])
        parts += [source[position : line.end()], "\n" if is_bare else '{{ "" }}']
        position = line.end()
    return "".join([*parts, source[position:]])


def _outline(text: str, kind: str) -> str:
    """As long as the piece: `<===` for a tag that can vanish, and `x` for all that is seen."""
    if kind in ("text", "raw"):
        return text.replace("<", "x").replace("=", "x")
    can_vanish = kind != "print" and "-" not in (text[2], text[-3]) and not re.match(r"\{%\s*include\b", text)
    return "<".ljust(len(text), "=") if can_vanish else "x" * len(text)


def adopt(definition: Definition) -> None:
    """Make an argument of each name that the messages use. The writer deals with source that does not parse."""
    trees = {}
    for n, message in enumerate(definition.messages):
        definition.has_logic = True
        try:
            trees[n] = syntax.parse(message.template, syntax.scan(message.template))[0]
        except (syntax.ScanError, TemplateSyntaxError):  # it may use any of the declared arguments
            for argument in definition.arguments.values():
                argument.is_used = True
    uses = _Uses(definition)
    found = {n: uses.find(tree) for n, tree in trees.items()}
    for n, places in found.items():
        message = definition.messages[n]
        definition.messages[n] = message._replace(template=uses.rewrite(message.template, places))
    for tree in trees.values():
        definition.reserve(names_of(tree).defined)
    for key, argument in definition.arguments.items():
        if argument.required is None and key in uses.guarded:
            argument.required = False


class _Uses:
    """Where a template names an argument. An argument is never an object, so each field becomes one of its own."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.keys = {argument.name: key for key, argument in definition.arguments.items()}
        self.guarded: set[str] = set()
        """The keys that are tested or given a fallback, and so may be left out."""

    def find(self, tree: nodes.Template) -> list[tuple[int, list[str], bool]]:
        """Each use: its offset, its name and fields, and whether it is a whole condition."""
        self._free = {use.lineno for use in names_of(tree).free if use.name not in _BUILT_IN}
        self._places: list[tuple[int, list[str], bool]] = []
        self._visit(tree, "")
        return sorted(self._places)

    def _key(self, path: list[str]) -> str:
        return ".".join([self.keys.get(path[0], path[0]), *path[1:]])

    def _visit(self, node: nodes.Node, purpose: str) -> None:
        root, path = _path(node)
        if root and root.lineno in self._free:
            path = path[:-1] if purpose == "call" else path
            if path:
                self._found(root.lineno, path, purpose)
            return
        for name, value in node.iter_fields():
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, nodes.Node):
                    self._visit(child, _purpose(node, name, purpose))

    def _found(self, offset: int, path: list[str], purpose: str) -> None:
        argument = self.definition.argument(key := self._key(path))
        self._places.append((offset, path, purpose == "test"))
        if purpose in ("test", "fallback"):
            self.guarded.add(key)
        elif purpose == "list":  # whatever it was declared as, a loop over a text would give its letters
            argument.type = purpose
        elif purpose == "number":
            argument.type = argument.type or purpose

    def rewrite(self, source: str, places: list[tuple[int, list[str], bool]]) -> str:
        parts, position = [], 0
        for offset, path, is_test in places:
            key = self._key(path)
            fields = self.definition.fields(key) if is_test else []
            leaves = [field for field in fields if not self.definition.fields(field)]
            names = [self.definition.use(leaf) for leaf in leaves or [key]]
            self.guarded.update(leaves if key in self.guarded else ())
            steps = "".join(rf"""\s*(?:\.\s*{step}|\[\s*["']{step}["']\s*\])""" for step in path[1:])
            if typed := re.compile(re.escape(path[0]) + steps).match(source, offset):
                parts += [source[position:offset], names[0] if len(names) == 1 else f"({' or '.join(names)})"]
                position = typed.end()
        return "".join([*parts, source[position:]])


def _path(node: nodes.Node) -> tuple[nodes.Name | None, list[str]]:
    """The name and the fields of `a.b["c"]`."""
    match node:
        case nodes.Name():
            return node, [node.name]
        case nodes.Getattr(attr=step) | nodes.Getitem(arg=nodes.Const(value=str(step))) if step.isidentifier():
            root, path = _path(node.node)
            return root, [*path, step]
    return None, []


def _purpose(node: nodes.Node, field: str, outer: str) -> str:
    """What the child in that field is wanted for."""
    match node, field:
        case (nodes.If() | nodes.CondExpr(), "test"):
            return "test"
        case (nodes.And() | nodes.Or() | nodes.Not(), _) if outer == "test":
            return "test"
        case (nodes.Filter(name="default" | "d") | nodes.Test(), "node") | (nodes.Or(), "left"):
            return "fallback"
        case (nodes.For(), "iter") | (nodes.Filter(name="join"), "node"):
            return "list"
        case (nodes.Call(), "node"):
            return "call"
        case (nodes.Compare(ops=[nodes.Operand(expr=nodes.Const(value=int()))]), "expr"):
            return "number"
    return ""
