"""Keys that are misspelt or stand at the wrong level, and where each belongs."""

import re
from itertools import pairwise

from promptc_runtime.words import quoted

from ...diagnostics import Fix
from ...source import edits
from ...source.advice import report_short_form
from ...source.document import fits
from ...source.nodes import MESSAGE_KINDS, Location, Map, Scalar
from ...source.repairs import indented
from ..words import advice_on, meant_key
from . import foreign
from .place import Place

_ALSO_NAMES = ("name", "title", "description", "tags")
"""Deep in a file, these may be meant for the argument or message that they stand in, and not for the prompt."""


def report_unknown(place: Place) -> bool:
    """True if the key could be renamed in the tree to what was meant."""
    parent, name, key = place.parent, place.name, place.key.span
    known, message = parent.slot.keys, f"There is no key {quoted(name)} here."
    meant, sure = meant_key(name, known)
    sure = sure and not _may_be_wording(place)
    rename = [key.fix(f"Write `{meant}`", meant, sure=sure)] if meant and meant not in parent.keys else []
    if foreign.report_key(place) or _report_own_name(place):
        return False
    if not (rename and sure) and (homes := _homes(place)):
        report_misplaced(place, homes)
        return False
    is_key = rename and (name.islower() or any(map(place.is_used, place.keys[:20])))
    if not is_key and (as_text := _into_text_above(place)):
        place.found.error("unknown-key", key, message, "", [as_text, rename[0] if rename else _removal(place)])
        return False
    if meant and rename and isinstance(group := parent.node, Map):
        place.found.error("unknown-key", key, message, f"Did you mean `{meant}`?", rename)
        group.pairs = {meant if other == name else other: pair for other, pair in group.pairs.items()}
        return True
    help = f"If it means `{meant}`, that is already written here." if meant else advice_on(known)
    place.found.error("unknown-key", key, message, help, _removal(place))
    return False


def _may_be_wording(place: Place) -> bool:
    """As `Tags: three words` may be, anywhere below a `|` text."""
    if place.name.islower():
        return False
    above = (part.node for part in place.parent.parts if part.key.start < place.key.start)
    return any(isinstance(node, Scalar) and node.is_block for node in above)


def _moved(place: Place, home: Place, *, sure: bool) -> Fix | None:
    """The key at `place`, in the group at `home`."""

    def change(text: str, location: Location) -> str:
        if home.slot.text and home.slot.keys:
            text = edits.expand(text, home.location, home.slot.short_key)
        elif len(home.location) == 1 and home.name not in place.at().keys:
            text = edits.insert(text, home.location, {}, _before_text(place))
        text = edits.insert(text, (*home.location, place.name), place.node.data())
        return edits.remove(text, location)

    title = f"Move it {_where(home, 'to', 'into')}"
    if isinstance(words := place.root.find(*home.location), Scalar) and words.value and home.slot.keys:
        title += f", and the words to `{home.slot.short_key}:`"
    return None if place.name in home.keys else place.fix(title, change, sure=sure)


def _before_text(place: Place) -> int | None:
    return next((n for n, key in enumerate(place.at().keys) if key in ("template", "messages")), None)


def _where(home: Place, at: str = "at", within: str = "in") -> str:
    if not home.location:
        return f"{at} the top of the file"
    return f"{within} the item of `{home.name}`" if isinstance(home.location[-1], int) else f"under `{home.name}`"


def report_misplaced(place: Place, homes: list[Place], *, may_be_sure: bool = True) -> None:
    """Report a key that belongs in one of `homes`."""
    offer = [_moved(place, home, sure=may_be_sure and place.name not in _ALSO_NAMES) for home in homes]
    words = place.root.find(*homes[0].location)
    if isinstance(words, Scalar) and words.value and homes[0].slot.keys:
        report_short_form(place.found, place.key.span, homes[0].slot, offer)
    else:
        message = f"{quoted(place.name)} is at the wrong level. It belongs {' or '.join(map(_where, homes))}."
        place.found.error("misplaced-key", place.key.span, message, "", offer)
    place.lost.append((*homes[0].location, place.name))


def _homes(place: Place) -> list[Place]:
    """The groups that the line would be in with more indentation, or else with less, and that lack this key."""

    def takes_it(home: Place) -> bool:
        slot = home.slot.keys.get(place.name)
        is_group = isinstance(home.node, Map) or (home.slot.text and isinstance(home.node, Scalar))
        return bool(slot and is_group and place.name not in home.keys and (slot.item or fits(place.node, slot)))

    inner = [place.above] if place.above else []
    while inner and (parts := inner[-1].parts):
        inner.append(parts[-1])
    outer = (place.at(*place.location[:depth]) for depth in reversed(range(len(place.location) - 1)))
    return [*filter(takes_it, inner)] or [*filter(takes_it, outer)]


def _report_own_name(place: Place) -> bool:
    """Report a name that the author chose, which stands among promptc's keys."""
    parent, name, arguments = place.parent, place.name, place.at("arguments")
    is_in_example = "contains" in parent.slot.keys
    if is_in_example and (name in arguments.keys or place.is_used(name)):
        report_misplaced(place, [parent.under("arguments")])
    elif parent.location or not name.isidentifier() or not place.is_used(name) or _homes(place):
        return False
    elif place.above == arguments and not arguments.keys:
        report_misplaced(place, [arguments])
    else:
        report_misplaced(place, [arguments, place.at("variables")])
    return True


def _into_text_above(place: Place) -> Fix | None:
    """For `Name: Anna` after a `|` text, with the unknown keys that follow it."""
    above, source = place.above, place.root.source
    if not (above and isinstance(text := above.node, Scalar) and text.is_block):
        return None
    if place.found and not edits.is_affordable(place.found, source):
        return None
    keys = place.parent.keys
    after = keys[keys.index(place.name) :]
    last = place.parent.under(next((a for a, b in pairwise(after) if b in place.parent.slot.keys), after[-1]))
    column = source.column(place.key.start)
    shift = text.indent - column if text.indent else 2
    end = max(last.node.span.end, last.key.end)
    lines = re.compile(r"(?m)^( *)(\S)").finditer(source.text, place.key.start - column, end)
    columns = {source.span(*line.span(2)): len(line[1]) + shift for line in lines}
    return indented("If it is part of the text above, indent it", columns, sure=False)


def _removal(place: Place) -> Fix | None:
    """For a key that means nothing anywhere, unless it may hold the text that its group lacks."""
    parent = place.parent
    text_keys = parent.slot.keys.keys() & {"template", "messages", *MESSAGE_KINDS}
    lacks_text = text_keys and text_keys.isdisjoint(parent.keys)
    if lacks_text or (len(parent.keys) == 1 and not parent.slot.text):
        return None
    return place.fix("Remove it", edits.remove)
