"""Keys at the wrong level that the definitions accept, as an argument's name or as a line of text."""

import re
import textwrap
from collections.abc import Iterator
from itertools import islice

from promptc_runtime.argument_types import TYPES
from promptc_runtime.values import parse_boolean

from ...diagnostics import Source
from ...source.advice import long_form_help
from ...source.document import fits
from ...source.nodes import List, Map, Scalar
from ...source.parser import Unreadable, parse
from ...source.repairs import indented
from ...source.writer import KEY_IN_BLOCK
from ..words import ARGUMENT_WORDS, MESSAGE_KEYS
from . import foreign
from .place import Place

_TEXTS = ("template", "messages")
_MOST_CHECKS = 50
"""In one file. Each reads much of the file again."""


def check(top: Place) -> None:
    arguments = top.at("arguments")
    suspects = {*arguments.slot.under("").keys, *top.slot.keys, *ARGUMENT_WORDS}
    names = [] if _is_one_named_argument(arguments) else [name for name in arguments.keys if name in suspects]
    for place in map(arguments.under, names):
        if not place.is_used(place.name) and (home := _owner(place) or _top(place)):
            _report(place, home)
    for example in top.at("examples").parts[:_MOST_CHECKS] if top.in_prompt else ():
        _check_example(example)
    text = top.root.source.text
    if any(node.is_block and KEY_IN_BLOCK.search(text, node.start, node.end) for node in top.root.scalars()):
        for place, block in islice(_blocks(top), _MOST_CHECKS):
            _check_block(place, block)


def _report(place: Place, home: Place) -> None:
    from .keys import report_misplaced  # a catalog with no mistakes starts sooner without it

    report_misplaced(place, [home], may_be_sure=not _may_be_an_argument(place))
    place.lost.append(place.location)


def _may_be_an_argument(place: Place) -> bool:
    """As `default: The default plan` may be, and `required: no` is not."""
    value = place.node.data()
    if place.parent.location != ("arguments",) or place.name in _TEXTS or not isinstance(value, str):
        return False
    return value not in TYPES and parse_boolean(value) is None


def _is_one_named_argument(arguments: Place) -> bool:
    """Report `name: customer` with `description:` beside it, where only `customer` is used."""
    keys = arguments.node.data() if "name" in arguments.keys else {}
    name = keys.pop("name", None)
    if not isinstance(name, str) or name in keys or not keys.keys() <= arguments.under("name").slot.keys.keys():
        return False
    if arguments.is_used("name") or not name.isidentifier() or not arguments.is_used(name):
        return False
    foreign.report(arguments.under("name"), "This argument would be called `name`.", foreign.ARGUMENTS_HELP)
    arguments.lost.append(arguments.location)
    return True


def _may_be_used_elsewhere(place: Place) -> bool:
    return not place.in_prompt or bool(re.search(r"\{%-?\s*(?:include|import|from)\b", place.root.source.text))


def _owner(place: Place) -> Place | None:
    """The argument above, if this unused one, called `default` or the like, is rather one of its keys."""
    name, value, settings = place.name, place.node.data(), (*place.slot.keys, *ARGUMENT_WORDS)
    names = place.parent.keys
    above = next((key for key in reversed(names[: names.index(name)]) if key not in settings or place.is_used(key)), "")
    owner = place.parent.under(above)
    if name not in settings or not above or name in owner.keys:
        return None
    if not isinstance(value, str):
        is_setting = not fits(place.node, place.slot)
    elif name in ("type", "required", "optional"):
        is_setting = value.isalpha()
    elif name in ("title", "description"):
        is_setting = not _may_be_used_elsewhere(place) and not owner.node.data()
    else:
        is_setting = not _may_be_used_elsewhere(place) or (name == "default" and not value.endswith("."))
    return owner if is_setting else None


def _top(place: Place) -> Place | None:
    """The top of the file, if this unused argument is rather one of the keys there."""
    name, top = place.name, place.at()
    if name not in top.slot.keys or name in top.keys:
        return None
    if name in _TEXTS:
        return None if {*_TEXTS} & {*top.keys} else top
    is_switch = name == "draft" and parse_boolean(str(place.node.data())) is not None
    is_word = (is_switch or name in ("description", "deprecated")) and not _may_be_used_elsewhere(place)
    return top if is_word or not fits(place.node, place.slot) else None


def _check_example(example: Place) -> None:
    values, arguments = example.under("arguments"), example.at("arguments")
    for name in ("contains", "not_contains", "equals"):
        if name in values.keys and name not in arguments.keys and not example.is_used(name):
            _report(values.under(name), example)


def _blocks(place: Place) -> Iterator[tuple[Place, Scalar]]:
    if isinstance(text := place.node, Scalar) and text.is_block and isinstance(place.location[-1], str):
        yield place, text
    for part in place.parts:
        yield from _blocks(part)


def _check_block(place: Place, text: Scalar) -> None:
    """Warn if a `|` text ends in lines that would be valid keys with less indentation."""
    source, indent = text.source, text.indent
    key = KEY_IN_BLOCK.search(source.text, text.start, text.end)
    if not indent or not key or re.match(r"[|>][-+]?\d", text.span.text):
        return
    words = source.text[source.line_end(text.start) : key.start()].rstrip()
    is_in_sample = re.match(r" *(?:(?:- )?[\w-]+: \S|```)", words.rpartition("\n")[2])
    lines = list(re.compile(r"(?m)^( *)(\S.*)").finditer(source.text, key.start(), text.end))
    tail = _keys_or_items(source.text[key.start() : text.end])
    if len(lines[0][1]) != indent or is_in_sample or not tail or not (home := _home_of(place, tail)):
        return
    help = ""
    if home is place:
        as_keys, help = None, long_form_help(place.slot)
    elif place.root.at(*place.location[: len(home.location) + 1]).end > text.end:
        as_keys = None  # it would come between this text and the keys that follow in its group
    else:
        shift = source.column(home.node.start) - indent
        columns = {source.span(*line.span(2)): len(line[1]) + shift for line in lines}
        as_keys = indented("If it is a key, indent it less", columns, sure=False)
    after_bar, depth = text.span.part(1, 1), indent - source.column(place.key.start)
    as_text = after_bar.fix("If it is text, say how far the text is indented", str(depth)) if depth < 10 else None
    message = f"This line is indented like the text of `{place.name}`, so it is part of that text and not a key."
    place.found.warning("over-indented", source.span(*lines[0].span(2)), message, help, [as_keys, as_text])


def _keys_or_items(lines: str) -> Map | List | None:
    try:
        node, _ = parse(Source("", textwrap.dedent(lines)))
    except Unreadable:
        return None
    return node if isinstance(node, Map | List) and any(text.value for text in node.scalars()) else None


def _home_of(block: Place, tail: Map | List) -> Place | None:
    """The short form `block` itself, or the group or list round it, in which all of `tail` could stand."""
    names = {*tail.pairs} if isinstance(tail, Map) else set()
    if block.slot.keys and fits(tail, block.slot):
        return block
    if block.location == ("template",) and names and names <= {*MESSAGE_KEYS, "prompt"}:
        return block.parent
    for outer in (block.at(*block.location[:depth]) for depth in reversed(range(len(block.location)))):
        taken = {*outer.keys, *(_TEXTS if {*_TEXTS} & {*outer.keys} else ())}
        if type(outer.node) is type(tail) and not outer.slot.value and not names & taken and fits(tail, outer.slot):
            return outer
    return None
