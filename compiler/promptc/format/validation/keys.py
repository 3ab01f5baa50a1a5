"""Keys that are misspelt or stand at the wrong level, and where each belongs."""

import re
from itertools import pairwise

from promptc_runtime.values import parse_boolean
from promptc_runtime.words import listed, quoted

from ...diagnostics import Fix
from ...source import edits
from ...source.advice import report_short_form
from ...source.document import fits
from ...source.nodes import MESSAGE_KINDS, Location, Map, Scalar
from ...source.repairs import indented
from ..words import STATUS_KEYS, advice_on, meant_key
from . import foreign
from .place import Place

_SAMPLE_KEYS = ("example", "examples", "sample", "placeholder")
_ALSO_NAMES = ("name", "title", "description", "tags")
"""Deep in a file, these may be meant for the argument or message that they stand in, and not for the prompt."""


def report_unknown(place: Place) -> bool:
    """True if the key could be renamed in the tree to what was meant."""
    parent, name, key = place.parent, place.name, place.key.span
    known, message = parent.slot.keys, f"There is no key {quoted(name)} here."
    meant, sure = meant_key(name, known)
    rename = [key.fix(f"Write `{meant}`", meant, sure=sure)] if meant and meant not in parent.keys else []
    if foreign.report_key(place) or (not rename and _report_sample(place)):
        return False
    if _report_own_name(place, is_near_a_key=bool(rename)):
        return False
    if not (rename and sure) and (homes := _homes(place)):
        report_misplaced(place, homes, sure=name not in _ALSO_NAMES or len(homes[0].location) >= len(place.location))
        return False
    is_key = rename and (name.islower() or any(map(place.is_used, place.keys[:20])))
    if not is_key and (as_text := _into_text_above(place)):
        place.found.error("unknown-key", key, message, "", [as_text, *(rename or _ways_out(place))])
        return False
    if meant and rename and isinstance(group := parent.node, Map):
        place.found.error("unknown-key", key, message, f"Did you mean `{meant}`?", rename)
        group.pairs = {meant if other == name else other: pair for other, pair in group.pairs.items()}
        return True
    help = f"If it means `{meant}`, that is already written here." if meant else advice_on(name, known)
    help = help or f"The keys here are {listed(known, 'and')}."
    place.found.error("unknown-key", key, message, help, _ways_out(place))
    return False


def _moved(place: Place, home: Place, names: list[str], *, sure: bool) -> Fix | None:
    """These keys, which stand at or beside `place`, in the group at `home`."""

    def change(text: str, location: Location) -> str:
        if home.slot.text and home.slot.keys:
            text = edits.expand(text, home.location, home.slot.short_key)
        elif len(home.location) == 1 and home.name not in place.at().keys:
            text = edits.insert(text, home.location, {}, _before_text(place))
        for name in names:
            text = edits.insert(text, (*home.location, name), place.parent.under(name).node.data())
            text = edits.remove(text, (*location[:-1], name))
        return text

    title = f"Move it {_where(home, 'to', 'into')}"
    if isinstance(words := place.root.find(*home.location), Scalar) and words.value and home.slot.keys:
        title += f", and the words to `{home.slot.short_key}:`"
    return None if {*names} & {*home.keys} else place.fix(title, change, sure=sure)


def _before_text(place: Place) -> int | None:
    return next((n for n, key in enumerate(place.at().keys) if key in ("template", "messages")), None)


def _where(home: Place, at: str = "at", within: str = "in") -> str:
    if not home.location:
        return f"{at} the top of the file"
    return f"{within} the item of `{home.name}`" if isinstance(home.location[-1], int) else f"under `{home.name}`"


def report_misplaced(place: Place, homes: list[Place], *, sure: bool, names: list[str] | None = None) -> None:
    """`names` are the keys to move together, if there are more than this one."""
    offer = [_moved(place, home, names or [place.name], sure=sure) for home in homes]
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


def _report_own_name(place: Place, *, is_near_a_key: bool) -> bool:
    """Report a name that the author chose, which stands among promptc's keys."""
    parent, name, arguments, variables = place.parent, place.name, place.at("arguments"), place.at("variables")
    has_settings = any(meant_key(key, arguments.slot.under("").keys)[0] for key in place.keys[:20])
    if "contains" in parent.slot.keys and name in arguments.keys:
        names = [key for key in parent.keys if key in arguments.keys and key not in parent.slot.keys]
        report_misplaced(place, [parent.under("arguments")], sure=True, names=names)
    elif "contains" in parent.slot.keys and place.is_used(name):
        report_misplaced(place, [parent.under("arguments")], sure=False)
    elif parent.location or not name.isidentifier() or _homes(place):
        return False
    elif not place.in_prompt and not is_near_a_key and name not in ("template", "messages"):
        report_misplaced(place, [arguments if has_settings else variables], sure=name != "description")
    elif place.is_used(name):
        is_argument = has_settings or not place.node.data() or (place.above == arguments and not arguments.keys)
        report_misplaced(place, [arguments] if is_argument else [arguments, variables], sure=True)
    else:
        return False
    return True


def _report_sample(place: Place) -> bool:
    """Report `example:` in an argument."""
    argument = place.parent
    if place.name.lower() not in _SAMPLE_KEYS or "suggestions" not in argument.slot.keys:
        return False
    values = [scalar.value for scalar in place.node.scalars() if scalar.value]
    if not values or place.keys or not all(isinstance(item, Scalar) for item in place.node.children()):
        return False
    words = f"{argument.node.data().get('description', '')}".rstrip()
    described = f"{words} For example: {', '.join(values)}".lstrip()
    offer = [
        _as_example(place),
        place.fix("Put it in the description", lambda text, at: _swap(text, at, "description", described)),
    ]
    if not {"choices", "choices_from", "suggestions"} & {*argument.keys}:
        offer.append(place.fix("Offer it as a suggestion", lambda text, at: _swap(text, at, "suggestions", values)))
    message = f"An argument has no {quoted(place.name)}. Sample values go under `examples`, at the top of a prompt."
    place.found.error("misplaced-key", place.key.span, message, "", offer)
    return True


def _swap(text: str, location: Location, key: str, value: str | list[str]) -> str:
    return edits.remove(edits.put(text, (*location[:-1], key), value), location)


def _as_example(place: Place) -> Fix | None:
    """The samples of all arguments as one example, if each required argument has one."""
    samples: dict[str, Place] = {}
    for argument in map(place.at("arguments").under, place.at("arguments").keys):
        keys = argument.node.data() if argument.keys else {}
        if isinstance(keys.get(place.name), str):
            samples[argument.name] = argument.under(place.name)
        elif "default" not in keys and parse_boolean(str(keys.get("required", "yes"))) is not False:
            return None

    def change(text: str, _: Location) -> str:
        values = {name: sample.node.data() for name, sample in samples.items()}
        text = edits.insert(text, ("examples", len(place.root.data().get("examples", ()))), {"arguments": values})
        for sample in samples.values():
            text = edits.remove(text, sample.location)
        return text

    return place.fix("Make it an example", change) if place.in_prompt and place.parent.name in samples else None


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


def _ways_out(place: Place) -> list[Fix | None]:
    """For a key that means nothing anywhere."""
    removal = place.fix("Remove it", edits.remove)
    if place.parent.location or not place.in_prompt:
        if "user" in place.parent.slot.keys and not {*MESSAGE_KINDS} & {*place.parent.keys}:
            return [place.key.span.fix(f"Write `{role}`", role, sure=False) for role in ("user", "assistant")]
        return [removal] if len(place.parent.keys) > 1 or place.parent.slot.text else []
    lacks_text = isinstance(place.node, Scalar) and not {"template", "messages"} & {*place.parent.keys}
    as_template = place.key.span.fix("Write `template`", "template", sure=False) if lacks_text else None
    fixes = [as_template, removal, _moved(place, place.at("meta"), [place.name], sure=False)]
    if place.name in STATUS_KEYS and "draft" not in place.parent.keys:
        fixes.append(place.fix("Keep the prompt out of the menu", lambda text, at: _swap(text, at, "draft", "yes")))
    return fixes
