"""A template as users will get it, for every value of its arguments at once.

Whatever is settled when the catalog is built (partials, variables, comments, white space) is worked out. Whatever
depends on a request stays as a tag, with all its branches. What such a tag refers to is set out in `Wording.extras`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

from jinja2 import nodes
from pydantic_core import from_json

from promptc_runtime import limits, model
from promptc_runtime.tables import Table

from ...source.writer import dump
from ..scopes import names_of
from .constants import Place, look_up, loop_at, parse
from .expressions import Writer, constant
from .page import Notation, Page

_SHORT = 60
_MOST_EXPANSIONS = 20_000
"""Partials within partials and loops within loops multiply, in a branch that no limit on rendering has met yet."""


class Passage(NamedTuple):
    """Rounds of an unrolled loop."""

    condition: str
    """Under which they are sent. Empty if they always are."""
    rounds: Sequence[Place]
    place: Place
    """For the loop's `else`."""
    is_one_item: bool = False
    """Whether the loop has a passage for each item, so that the reader has to count those that apply."""


class Wording:
    """Writes out the templates of one prompt."""

    def __init__(self, constants: Mapping[str, Any], blobs: Mapping[str, bytes], notation: Notation) -> None:
        self.blobs = blobs
        self.tables: dict[str, Table] = {}
        self.mentioned: set[str] = set()
        self._constants, self._notation = constants, notation
        self._extras: dict[tuple[str, str], None] = {}
        self._imported: set[str] = set()
        self._macros: list[tuple[nodes.Macro, Place]] = []
        self._expansions = 0

    def of(self, place: Place) -> str:
        source = place.template["source"]
        if "{" not in source:
            return self._notation.text(source.removesuffix("\n"))
        page = Page(self._notation)
        self._template(place, page)
        return page.finish()

    def extras(self) -> list[tuple[str, str]]:
        """Headings and texts for the variables, files and imported macros that the tags written so far refer to."""
        while used := [pair for pair in self._macros if pair[0].name in self.mentioned]:
            self._macros = [pair for pair in self._macros if pair[0].name not in self.mentioned]
            for macro, place in used:
                page = Page(self._notation)
                self._statement(macro, place, page)
                self._extras[f"Macro {macro.name}", page.finish()] = None
        return list(self._extras)

    def condition(self, test: nodes.Node, place: Place) -> str:
        """The words for a condition that depends on the request."""
        return self.writer(place).condition(test)

    def possible(self, message: model.FileMessage, place: Place) -> model.FileMessage:
        """The message, with the files to name."""
        return message

    def _template(self, place: Place, page: Page) -> None:
        parsed, size = parse(place.template["source"]), page.size
        self._body(parsed.tree.body, place.without(parsed.own_names), page)
        if parsed.loses_break and page.size > size:
            page.lose_break(may_be_empty=not _always_prints(parsed.tree.body))

    def _body(self, body: Sequence[nodes.Node], place: Place, page: Page) -> None:
        for node in body:
            match node:
                case nodes.Output():
                    for part in node.nodes:
                        self._print(part, place, page)
                case nodes.If():
                    self._if(node, place, page)
                case nodes.For():
                    self._for(node, place, page)
                case nodes.Include():
                    self._include(node, place, page)
                case nodes.Import() | nodes.FromImport():
                    self._import(node, place, page)
                case _:
                    self._statement(node, place, page)

    def _print(self, node: nodes.Node, place: Place, page: Page) -> None:
        if isinstance(node, nodes.TemplateData):
            page.text(node.data)
        elif (text := place.work_out(node, self.blobs)) is not None:
            page.text(text)
        else:
            page.placeholder(self._notation.value(node, self.writer(place)))

    def _if(self, node: nodes.If, place: Place, page: Page) -> None:
        is_open, otherwise = False, node.else_
        for branch in (node, *node.elif_):
            if holds := place.holds(branch.test, self.blobs):
                otherwise = branch.body
                break
            if holds is None:
                page.tag("elif" if is_open else "if", self.condition(branch.test, place))
                self._body(branch.body, place.assuming(branch.test, True), page)
                is_open, place = True, place.assuming(branch.test, False)
        if is_open and otherwise:
            page.tag("else")
        self._body(otherwise, place, page)
        if is_open:
            page.tag("endif")

    def passages(self, node: nodes.For, place: Place) -> list[Passage] | None:
        """A loop unrolled, if its rounds are the same for every request."""
        items = look_up(node.iter, place.constants)
        if node.recursive or names_of(nodes.Template(node.body)).defined:
            return None
        if not (isinstance(node.target, nodes.Name) and isinstance(items, list)):
            return None
        name = node.target.name
        if node.test and not place.with_values({name: None}).is_constant(node.test):
            return None
        if not self._may_expand(len(items)):
            return None
        if node.test:
            answers = [place.with_values({name: item}).holds(node.test, self.blobs) for item in items]
            if None in answers:
                return None
            items = list(compress(items, answers))
        rounds = [place.with_values({name: item, "loop": loop_at(n, items)}) for n, item in enumerate(items)]
        return [Passage("", rounds, place)]

    def open_loop(self, node: nodes.For, place: Place) -> tuple[str, Place]:
        """The words for a loop that is not unrolled, and the place inside it."""
        return self.writer(place).loop(node), place.without(names_of(nodes.Template([node])).defined | {"loop"})

    def _for(self, node: nodes.For, place: Place, page: Page) -> None:
        passages = self.passages(node, place) if page.size <= limits.RENDER_CHARACTERS else None
        if passages is None:
            words, inside = self.open_loop(node, place)
            page.tag("for", words)
            self._body(node.body, inside, page)
            self._end_loop(node, place, page)
        elif any(passage.is_one_item for passage in passages):
            page.tag("for", "of the passages below whose condition holds")
            self._unroll(node, passages, page)
            self._end_loop(node, place, page)
        else:
            self._unroll(node, passages, page)

    def _unroll(self, node: nodes.For, passages: Sequence[Passage], page: Page) -> None:
        for condition, rounds, place, _ in passages:
            if condition:
                page.tag("if", condition)
            for inside in rounds:
                self._body(node.body, inside, page)
            self._body([] if rounds else node.else_, place, page)
            if condition:
                page.tag("endif")

    def _end_loop(self, node: nodes.For, place: Place, page: Page) -> None:
        if node.else_:
            page.tag("empty")
            self._body(node.else_, place, page)
        page.tag("endfor")

    def _statement(self, node: nodes.Node, place: Place, page: Page) -> None:
        write = self.writer(place)
        match node:
            case nodes.Assign():
                page.tag("set", write.assignment(node))
                return
            case nodes.AssignBlock():
                kind, words = "set", write(node.target) + (f" | {write(node.filter)}" if node.filter else "")
            case nodes.With():
                kind, words = "with", write.assignments(node.targets, node.values)
            case nodes.FilterBlock():
                kind, words = "filter", write(node.filter)
            case nodes.Macro():
                kind, words = "macro", f"{node.name}({write.assignments(node.args, node.defaults)})"
            case _:
                raise ValueError(node)
        page.tag(kind, words)
        self._body(node.body, place, page)
        page.tag(f"end{kind}")

    def _may_expand(self, times: int) -> bool:
        if self._expansions + times > _MOST_EXPANSIONS:
            return False
        self._expansions += times
        return True

    def _partial(self, path: nodes.Expr, place: Place) -> tuple[str, Place]:
        key = place.template["partials"][path.as_const()]
        return key, replace(place, template=from_json(self.blobs[key]))

    def _include(self, node: nodes.Include, place: Place, page: Page) -> None:
        key, inside = self._partial(node.template, place)
        if page.size > limits.RENDER_CHARACTERS or not self._may_expand(1):
            page.tag("include", f"{constant(node.template.as_const())}, too long to show, version {key[:12]}")
            for name, value in self._constants.items():
                self._set_out(name, value)
            return
        self._template(inside if node.with_context else inside.without({*inside.constants}), page)

    def _import(self, node: nodes.Import | nodes.FromImport, place: Place, page: Page) -> None:
        """An imported file prints nothing. Its macros are set out if they are used, and the rest of it always."""
        key, inside = self._partial(node.template, place)
        path = constant(node.template.as_const())
        if isinstance(node, nodes.Import):
            page.tag("import", f"{path} as {node.target}")
        for name, alias in (name for name in getattr(node, "names", ()) if isinstance(name, tuple)):
            self.mentioned.add(name)
            page.tag("from", f"{path} import {name} as {alias}")
        if key in self._imported:
            return
        self._imported.add(key)
        parsed, rest = parse(inside.template["source"]), Page(self._notation)
        inside = inside.without(parsed.own_names)
        self._macros += [(macro, inside) for macro in parsed.tree.body if isinstance(macro, nodes.Macro)]
        statements = [part for part in parsed.tree.body if not isinstance(part, nodes.Macro | nodes.Output)]
        self._body(statements, inside, rest)
        if text := rest.finish():
            self._extras[f"Imported from {path}", text] = None

    def writer(self, place: Place) -> Writer:
        """One that fills in short values, and has long ones set out."""

        def instead(node: nodes.Node) -> str | None:
            match node:
                case nodes.Call(node=nodes.Name(name="verbatim"), args=[nodes.Const(value=path)]):
                    self._extras[f"File {path}", self.blobs[place.template["verbatim"][path]].decode()] = None
                case nodes.Name(name=name) | nodes.Getattr(attr=name) | nodes.Const(value=str(name)):
                    self.mentioned.add(name)
            value = look_up(node, place.constants)
            if value is None or isinstance(value, Table):
                if isinstance(node, nodes.Name) and node.ctx == "load" and node.name in self._constants:
                    self._set_out(node.name, self._constants[node.name])
                return None
            if len(constant(value)) <= _SHORT or value is not look_up(node, self._constants):
                return constant(value)
            self._set_out(Writer()(node), value)
            return Writer()(node)

        return self._notation.writer(instead)

    def _set_out(self, name: str, value: Any) -> None:
        if isinstance(value, Table):
            self.tables[name] = value
        else:
            self._extras[f"Variable {name}", value if isinstance(value, str) else dump(value).removesuffix("\n")] = None


def _always_prints(body: Sequence[nodes.Node]) -> bool:
    conditions = (node for node in body if isinstance(node, nodes.If))
    return any(isinstance(node, nodes.Output) for node in body) or any(
        all(map(_always_prints, [node.body, *(other.body for other in node.elif_), node.else_])) for node in conditions
    )
