"""A prompt written out for a reader who may see only what it can send, as anyone who has a skill may.

Branches, attachments, rows and names that no request reaches are left out. Variables and tables are not set out: what
is needed of them is worked out for each case, and loops over them are unrolled.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar, cast

from jinja2 import nodes

from promptc_runtime import model

from ..scopes import imported_names, names_of
from .cases import Alias, Situation
from .constants import Place, loop_at, parse
from .expressions import Writer
from .inputs import Case, Input, test_for
from .lookups import Lookup, without_needless
from .messages import Outline, constants_of, reading, written_out
from .page import Notation, Page
from .residue import FAILURE, Residue, Use, fits_a_cell, heading_of
from .wording import Passage, Wording

_TOO_MANY = "It has too many cases to work out which data it can send."
_AS_IT_IS = Writer()
_ITEMS_A_CASE = 10
"""A loop's `if` is tried on so many items in the time that one case takes."""
_REORDERING = ("sort", "unique", "reverse", "list")
_WITH_MEMORY = {"cycle", "changed"}
_NEIGHBOURS = {"previtem", "nextitem"}
"""Keys of `loop`."""


Spelling = TypeVar("Spelling", bound=Notation)


class Folded(NamedTuple, Generic[Spelling]):
    outline: Outline
    notation: Spelling
    lookups: Sequence[Lookup]
    has_exact_values: bool
    """Whether a cell is given with the value that it holds, as in `0.13% (= 0.00125)`."""
    given_away: list[str]
    """Why the text holds more than a rendering can send. Empty if it does not."""


def fold(prompt: model.Prompt, notation: Callable[[list[str]], Spelling]) -> Folded[Spelling]:
    """Write the prompt out, in a new `notation` for each pass. That is given the names of the tables.

    Whether a `set` or a macro is needed shows only in what follows it, so one that turns out to be takes another pass.
    """
    inputs = {argument["name"]: Input(argument) for argument in prompt.entry["arguments"]}
    needed: dict[str, Use] = {}
    with reading():
        body, constants = constants_of(prompt)
        constants = {name: value for name, value in constants.items() if name not in inputs}
        start = Situation({"source": ""}, constants, prompt.entry.get("locale"), prompt.blobs, inputs)
        while True:
            start.effort.cases = 0
            spelling = notation([*body.get("tables", ())])
            wording = _Folding(constants, prompt.blobs, spelling, needed)
            written, residue = written_out(body, start, wording), wording.residue
            now_needed = wording.needed()
            if now_needed == needed:
                break
            needed = now_needed
        given_away = [_TOO_MANY] if start.effort.is_past_limit else [*residue.given_away()]
    return Folded(written, spelling, residue.lookups, residue.has_exact_values, given_away)


class _Folding(Wording):
    """Each `Place` here is a `Situation`. `needed` has the names whose `set` or macro is to be written."""

    def __init__(
        self, constants: Mapping[str, Any], blobs: Mapping[str, bytes], notation: Notation, needed: Mapping[str, Use]
    ) -> None:
        super().__init__(constants, blobs, notation)
        self.residue = Residue(constants)
        self._needed = needed
        self._defined: set[str] = set()

    def needed(self) -> dict[str, Use]:
        """The template's own names that the text has come to refer to."""
        needed = dict(self._needed)
        for name in self._defined & self.mentioned:
            is_sent = Use.SENT in self.residue.uses.get(name, {Use.SENT})
            if is_sent:
                needed[name] = Use.SENT
            else:
                needed.setdefault(name, Use.LIMIT if self.residue.uses[name] == {Use.LIMIT} else Use.TESTED)
        return needed

    def condition(self, test: nodes.Node, place: Place) -> str:
        return super().condition(self.residue.of_test(test, _known(place)), place)

    def possible(self, message: model.FileMessage, place: Place) -> model.FileMessage:
        place = _known(place)
        names = [nodes.Name(name, "load") for name in message["chosen_by"]]
        cases = place.cases(*names)
        if cases is None:
            return message
        keys = {model.variant_key([place.text(name, case) or "" for name in names]) for case in cases}
        return message | {"variants": {key: n for key, n in message["variants"].items() if key in keys}}

    def _body(self, body: Sequence[nodes.Node], place: Place, page: Page) -> None:
        for node in body:
            super()._body([node], place, page)
            if isinstance(node, nodes.Output | nodes.For | nodes.Include):  # none gives a name that lasts
                continue
            place = _after(node, _known(place))
            if macros := self._macros_from(node, place):
                place = replace(place, macros={**place.macros, **macros})

    def _macros_from(self, node: nodes.Node, place: Situation) -> dict[str, tuple[nodes.Macro, Situation]]:
        """Those that a statement defines or imports."""
        if isinstance(node, nodes.Macro):
            return {node.name: (node, place.without_aliases())}
        if not isinstance(node, nodes.Import | nodes.FromImport):
            return {}
        inside = _known(self._partial(node.template, place)[1])
        parsed = parse(inside.template["source"])
        inside = replace(inside.without(parsed.own_names), macros={})
        found = {each.name: (each, inside) for each in parsed.tree.body if isinstance(each, nodes.Macro)}
        if isinstance(node, nodes.Import):
            return {f"{node.target}.{name}": macro for name, macro in found.items()}
        return {alias: found[name] for alias, name in imported_names(node).items() if name in found}

    def _print(self, node: nodes.Node, place: Place, page: Page) -> None:
        if isinstance(node, nodes.TemplateData):
            page.text(node.data)
            return
        node, place = _known(place).expanded(node)
        if isinstance(node, nodes.Name) and isinstance(place.meaning(node), Input):  # most are, and need no more
            self.mentioned.add(node.name)
            self.residue.uses[node.name].add(Use.SENT)
            page.placeholder(self._notation.value(node, _AS_IT_IS))
            return
        if (called := _called(node, place)) and self._may_expand(1):
            self._body(*called, page)
            return
        cases = place.cases(node) if place.uses_data(node) or place.is_constant(node) else None
        if cases is None:
            self._placeholder(self.residue.of(node, place, Use.SENT), place, page)
            return
        texts = [(case, text) for case in cases if (text := place.text(node, case)) is not None]
        is_always_the_same = len(texts) == len(cases) and len({text for _, text in texts}) == 1
        if is_always_the_same:
            texts = [({}, texts[0][1])]
        texts = without_needless(texts)
        self.residue.printed(node, place, texts)
        if not texts:
            self._placeholder(FAILURE, place, page)
        elif is_always_the_same:
            page.text(texts[0][1])
        elif all(fits_a_cell(text) for _, text in texts):
            column = self.residue.lookups.add(heading_of(node, place), texts)
            self._placeholder(nodes.Name(column, "load"), place, page)
        else:
            for n, (case, text) in enumerate(texts):
                page.tag("elif" if n else "if", self._words_for(case, place))
                page.text(text)
            page.tag("endif")

    def _placeholder(self, node: nodes.Node, place: Place, page: Page) -> None:
        page.placeholder(self._notation.value(node, self.writer(place)))

    def _words_for(self, case: Case, place: Place) -> str:
        return super().condition(test_for(case), place) if case else ""

    def passages(self, loop: nodes.For, place: Place) -> list[Passage] | None:
        """One for each case, if the items can be worked out."""
        place, targets = _known(place), _targets(loop)
        cases = place.cases(loop.iter)
        if cases is None:
            return None
        is_of_data = place.uses_data(loop.iter) or place.uses_data(nodes.Template(loop.body))
        if not is_of_data and not loop.find(nodes.Include) and loop.body:
            return None
        if loop.recursive or _loop_keys(loop) & _WITH_MEMORY or names_of(nodes.Template(loop.body)).defined & targets:
            return None
        inside = place.with_values(dict.fromkeys(targets, ""))
        if loop.test:
            finer = inside.cases(loop.iter, loop.test)
            if finer is None:
                return self._row_by_row(loop, place) if cases == [{}] else None
            cases = finer
            if cases and not place.effort.allows(
                len(cases) * len(place.items(_unfiltered(loop), cases[0]) or ()) // _ITEMS_A_CASE
            ):
                return None
        passages = []
        for case in cases:
            items = place.items(loop, case)
            if items is None:
                continue
            if not self._may_expand(len(items)):
                return None
            if items or loop.else_:
                passages.append(self._passage(loop, place, case, items))
        return passages

    def _passage(self, loop: nodes.For, place: Situation, case: Case, items: list[dict[str, Any]]) -> Passage:
        self.residue.picked_by(case)
        place = place.in_case(case)
        values = [_item(loop.target, names) for names in items]
        rounds = [
            place.with_values({name: names[name] for name in _targets(loop)} | {"loop": loop_at(n, values)})
            for n, names in enumerate(items)
        ]
        return Passage(self._words_for(case, place), rounds, place)

    def _row_by_row(self, loop: nodes.For, place: Situation) -> list[Passage] | None:
        """For a loop whose `if` depends on what is entered: each item that can pass it, under its own condition."""
        assert loop.test
        items = place.items(_unfiltered(loop), {})
        if items is None or _loop_keys(loop) & _NEIGHBOURS or not self._may_expand(len(items)):
            return None
        passages = []
        for names in items:
            inside = place.with_values({name: names[name] for name in _targets(loop)})
            holds = inside.holds(loop.test, self.blobs)
            if holds is not False:
                words = "" if holds else self.condition(loop.test, inside)
                inside = inside.assuming(loop.test, True).without({"loop"})
                passages.append(Passage(words, [inside], place, is_one_item=True))
        return passages or [Passage("", [], place)]

    def open_loop(self, loop: nodes.For, place: Place) -> tuple[str, Place]:
        place = _known(place)
        inside = place.without(_targets(loop) | {"loop"})
        if isinstance(loop.target, nodes.Name) and (entered := _list_input(loop.iter, place)):
            inside = inside.with_name(loop.target.name, entered.item(loop.target.name))
        head = copy(loop)
        head.iter, head.test = self.residue.of(loop.iter, place, Use.SENT), None
        if loop.test and not inside.holds(loop.test, self.blobs):
            head.test = self.residue.of_test(loop.test, inside)
            inside = inside.assuming(loop.test, True)
        return self.writer(place).loop(head), inside

    def _statement(self, node: nodes.Node, place: Place, page: Page) -> None:
        place, node = _known(place), copy(node)
        match node:
            case nodes.Assign():
                if (use := self._use_of(_targets(node))) is None:
                    return
                node.node = self.residue.of(node.node, place, use)
            case nodes.AssignBlock() | nodes.FilterBlock():
                if isinstance(node, nodes.AssignBlock) and self._use_of(_targets(node)) is None:
                    return
                node.filter = node.filter and self.residue.of(node.filter, place, Use.SENT)
            case nodes.With():
                self._with(node, place, page)
                return
            case nodes.Macro():
                if node.name not in self.mentioned and self._use_of({node.name}) is None:
                    return
                place = replace(place.without_aliases().without({each.name for each in node.args}), is_in_macro=True)
                node.defaults = [self.residue.of(default, place, Use.SENT) for default in node.defaults]
        super()._statement(node, place, page)

    def _with(self, node: nodes.With, place: Situation, page: Page) -> None:
        inside, targets, values = place, [], []
        for target, value in zip(node.targets, node.values, strict=True):
            inside = _naming(target, value, place, inside)
            if use := self._use_of(_names(target)):
                targets.append(target)
                values.append(self.residue.of(value, place, use))
        if targets:
            super()._statement(nodes.With(targets, values, node.body), inside, page)
        else:
            self._body(node.body, inside, page)

    def _use_of(self, names: set[str]) -> Use | None:
        """What the text does with names that the template defines. None if it never refers to them."""
        self._defined |= names
        uses = [self._needed[name] for name in sorted(names) if name in self._needed]
        if Use.SENT in uses:
            return Use.SENT
        return next(iter(uses), None)


def _known(place: Place) -> Situation:
    return cast(Situation, place)


def _after(node: nodes.Node, place: Situation) -> Situation:
    """The place that follows a statement."""
    if isinstance(node, nodes.Assign):
        return _naming(node.target, node.node, place, place)
    if isinstance(node, nodes.If) and (node.find(nodes.Assign) or node.find(nodes.AssignBlock)):
        return place.without(names_of(nodes.Template([node])).defined)
    if isinstance(node, nodes.AssignBlock):
        return place.without(_targets(node))
    return place


def _called(call: nodes.Node, place: Situation) -> tuple[list[nodes.Node], Situation] | None:
    """A macro's body and its place, for a call that has to do with data. It is written out where it is called."""
    if not isinstance(call, nodes.Call) or call.dyn_args or call.dyn_kwargs:
        return None
    macro, home = place.macros.get(Writer()(call.node), (None, place))
    if not macro or len(call.args) > len(macro.args):
        return None
    names = [each.name for each in macro.args]
    given = dict(zip(names, call.args, strict=False)) | {pair.key: pair.value for pair in call.kwargs}
    defaults = dict(zip(reversed(names), reversed(macro.defaults), strict=False))
    if {*given, *defaults} != {*names} or not all(map(place.is_closed, given.values())):
        return None
    if not home.uses_data(macro) and not any(map(place.uses_data, given.values())):
        return None
    inside = home.reached_from(place)
    for name in names:
        inside = inside.with_name(name, Alias(given[name], place) if name in given else Alias(defaults[name], home))
    return macro.body, inside


def _naming(target: nodes.Node, value: nodes.Node, before: Situation, place: Situation) -> Situation:
    """Let a name stand for its expression, where that draws on data and means the same wherever it is used."""
    is_worth_it = before.uses_data(value) or before.cases(value) is not None
    if isinstance(target, nodes.Name) and before.is_closed(value) and is_worth_it:
        return place.with_name(target.name, Alias(value, before))
    return place.without(_names(target))


def _names(target: nodes.Node) -> set[str]:
    return {each.name for each in (target, *target.find_all(nodes.Name)) if isinstance(each, nodes.Name)}


def _targets(node: nodes.For | nodes.Assign | nodes.AssignBlock) -> set[str]:
    return _names(node.target)


def _item(target: nodes.Node, names: Mapping[str, Any]) -> Any:
    if isinstance(target, nodes.Name):
        return names[target.name]
    return tuple(_item(part, names) for part in target.iter_child_nodes())


def _unfiltered(loop: nodes.For) -> nodes.For:
    return nodes.For(loop.target, loop.iter, [], [], None, False)


def _loop_keys(loop: nodes.For) -> set[str]:
    return {each.attr for each in loop.find_all(nodes.Getattr) if each.node == nodes.Name("loop", "load")}


def _list_input(node: nodes.Node, place: Situation) -> Input | None:
    while isinstance(node, nodes.Filter) and node.node and node.name in _REORDERING:
        node = node.node
    meaning = place.meaning(node)
    return meaning if isinstance(meaning, Input) and meaning.is_list else None
