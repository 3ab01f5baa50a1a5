"""Jinja's rules on where a name is visible.

`names_of` says which names a template takes from outside. `Walker` is for a caller that follows values too.
"""

from collections import ChainMap
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from jinja2 import nodes

Value = TypeVar("Value")
Partial = nodes.Include | nodes.Import | nodes.FromImport


class Walker(Generic[Value]):
    """Visits each statement with the names that the template has set by then, each with a `Value`.

    A subclass says what a value is, by overriding the public methods that follow `walk`.
    """

    unknown: Value

    def walk(self, body: list[nodes.Node], names: ChainMap[str, Value]) -> None:
        macros: list[nodes.Macro] = []
        for node in body:
            self._statement(node, names, macros)
        for macro in macros:  # last, because a macro sees what is set after it
            self._macro(macro, names)

    def value_of(self, node: nodes.Node, names: ChainMap[str, Value]) -> Value:
        """Visit an expression."""
        raise NotImplementedError

    def printed(self, node: nodes.Expr, names: ChainMap[str, Value]) -> None:
        self.value_of(node, names)

    def tested(self, node: nodes.Node, names: ChainMap[str, Value]) -> None:
        self.value_of(node, names)

    def otherwise(self, node: nodes.If) -> None:
        """Visit the start of an `else`."""

    def item_of(self, loop: nodes.For, names: ChainMap[str, Value]) -> Value:
        self.value_of(loop.iter, names)
        return self.unknown

    def made_by(self, node: nodes.For | nodes.Macro | nodes.AssignBlock) -> Value:
        """The value of `loop`, of a macro's name, or of what a `set` block holds."""
        return self.unknown

    def partial(self, node: Partial, names: ChainMap[str, Value]) -> dict[str, Value]:
        """Visit the use of another file. Gives the values of the names that it imports, where they are known."""
        return {}

    def define(self, node: nodes.Node, name: str, value: Value, names: ChainMap[str, Value]) -> None:
        names[name] = value

    def set_key(self, target: nodes.Node) -> None:
        """Visit `set owner.key`, which defines no name."""

    def merge(self, name: str, values: list[Value], names: ChainMap[str, Value], *, may_be_unset: bool) -> Value:
        """The value after an `if`, of a name that its branches set to `values`."""
        raise NotImplementedError

    def set_in_loop(self, name: str, names: ChainMap[str, Value]) -> None:
        """A loop has set a name that also exists outside it, where it keeps its value."""

    def block(self) -> AbstractContextManager[None]:
        """What `assume` is told inside a block ends with it."""
        return nullcontext()

    def assume(self, test: nodes.Node | None, names: ChainMap[str, Value], *, holds: bool = True) -> None:
        """What follows is reached only if `test` comes out so. None is a condition that cannot be known."""

    def _statement(self, node: nodes.Node, names: ChainMap[str, Value], macros: list[nodes.Macro]) -> None:
        match node:
            case nodes.Output():
                for child in node.nodes:
                    if not isinstance(child, nodes.TemplateData):
                        self.printed(child, names)
            case nodes.If():
                self._branches(node, names, macros)
            case nodes.For():
                self._loop(node, names)
            case nodes.Assign():
                self._bind(node.target, self.value_of(node.node, names), names)
            case nodes.AssignBlock() | nodes.FilterBlock():
                self.walk(node.body, names.new_child())
                if node.filter:
                    self.value_of(node.filter, names)
                if isinstance(node, nodes.AssignBlock):
                    self._bind(node.target, self.made_by(node), names)
            case nodes.With():
                inner = names.new_child()
                for target, value in zip(node.targets, node.values, strict=True):
                    self._bind(target, self.value_of(value, names), inner)
                self.walk(node.body, inner)
            case nodes.Macro():
                self.define(node, node.name, self.made_by(node), names)
                macros.append(node)
            case nodes.Include() | nodes.Import() | nodes.FromImport():
                values = self.partial(node, names)
                for name in imported_names(node):
                    self.define(node, name, values.get(name, self.unknown), names)

    def _branches(self, node: nodes.If, names: ChainMap[str, Value], macros: list[nodes.Macro]) -> None:
        """Visit an `if`. What a branch sets is visible after it."""
        outcomes = []
        with self.block():
            for branch in (node, *node.elif_):
                self.tested(branch.test, names)
                with self.block():
                    self.assume(branch.test, names)
                    outcomes.append(self._branch(branch.body, names, macros))
                self.assume(branch.test, names, holds=False)
            if node.else_:
                self.otherwise(node)
            outcomes.append(self._branch(node.else_, names, macros))
        for name in {name for outcome in outcomes for name in outcome}:
            values = [outcome[name] for outcome in outcomes if name in outcome]
            names[name] = self.merge(name, values, names, may_be_unset=len(values) < len(outcomes))

    def _branch(
        self, body: list[nodes.Node], names: ChainMap[str, Value], macros: list[nodes.Macro]
    ) -> dict[str, Value]:
        """Gives what the branch sets."""
        own: dict[str, Value] = {}
        inner = names.new_child(own)
        for node in body:
            self._statement(node, inner, macros)
        return own

    def enter_loop(self, node: nodes.For, names: ChainMap[str, Value]) -> ChainMap[str, Value]:
        """Visit a loop's head, and give the names inside it."""
        inner = names.new_child()
        self._bind(node.target, self.item_of(node, names), inner)
        if node.test:
            self.tested(node.test, inner)
            self.assume(node.test, inner)
        return names.new_child({**inner.maps[0], "loop": self.made_by(node)})

    def _loop(self, node: nodes.For, names: ChainMap[str, Value]) -> None:
        with self.block():
            body = self.enter_loop(node, names).new_child()
            self.walk(node.body, body)
        for name in body.maps[0].keys() & names.keys():
            self.set_in_loop(name, names)
        self.walk(node.else_, names.new_child())

    def _macro(self, macro: nodes.Macro, names: ChainMap[str, Value]) -> None:
        inner = names.new_child(dict.fromkeys(("varargs", "kwargs"), self.unknown))
        for parameter in macro.args:
            self._bind(parameter, self.unknown, inner)
        for default in macro.defaults:
            self.value_of(default, inner)
        with self.block():
            self.assume(None, inner)
            self.walk(macro.body, inner)

    def _bind(self, target: nodes.Node, value: Value, names: ChainMap[str, Value]) -> None:
        if isinstance(target, nodes.Name):
            self.define(target, target.name, value, names)
        elif isinstance(target, nodes.Tuple):
            for item in target.items:
                self._bind(item, self.unknown, names)
        else:
            self.set_key(target)


def imported_names(node: Partial) -> dict[str, str]:
    """The names that a tag defines, each with the name that it has in the other file. A whole module has none."""
    if isinstance(node, nodes.Import):
        return {node.target: ""}
    names = {}
    for item in node.names if isinstance(node, nodes.FromImport) else ():
        name, alias = item if isinstance(item, tuple) else (item, item)
        names[alias] = name
    return names


@dataclass
class Names:
    free: list[nodes.Name] = field(default_factory=list)
    """The uses that may reach an argument, a variable or a built-in function such as `range`, in order."""
    defined: set[str] = field(default_factory=set)
    """What the template itself names anywhere: by `set`, `with`, a loop, a macro, a parameter or an import."""
    mixed: set[str] = field(default_factory=set)
    """Names of which one use reaches the outer value or a `set` one, depending on an `if`."""
    partials: list[tuple[Partial, set[str]]] = field(default_factory=list)
    """Each use of another file, with the template's own names that are visible there."""


def names_of(tree: nodes.Template) -> Names:
    """For a template, or for a message's `when` or `for` as `syntax` parses them."""
    collector = _Collector()
    collector.walk(tree.body, ChainMap())
    collector.found.free.sort(key=lambda use: use.lineno)
    return collector.found


class _Collector(Walker[bool]):
    """A name's value is whether the template has surely set it."""

    unknown = True

    def __init__(self) -> None:
        self.found = Names()

    def value_of(self, node: nodes.Node, names: ChainMap[str, bool]) -> bool:
        for use in (node, *node.find_all(nodes.Name)):
            if isinstance(use, nodes.Name) and not names.get(use.name):
                self.found.free.append(use)
                if use.name in names:
                    self.found.mixed.add(use.name)
        return True

    def partial(self, node: Partial, names: ChainMap[str, bool]) -> dict[str, bool]:
        self.value_of(node.template, names)
        self.found.partials.append((node, set(names)))
        return {}

    def define(self, node: nodes.Node, name: str, value: bool, names: ChainMap[str, bool]) -> None:
        self.found.defined.add(name)
        names[name] = True

    def merge(self, name: str, values: list[bool], names: ChainMap[str, bool], *, may_be_unset: bool) -> bool:
        return names.get(name, False) or (all(values) and not may_be_unset)
