"""What a value of the wrong shape may be meant as. Each function gives a fix for each meaning, the likeliest first."""

import json
import re
from typing import Any

from ...diagnostics import Fix
from ...source import edits
from ...source.nodes import MESSAGE_KINDS, Location, Scalar
from ...source.repairs import as_list, items_in
from ..names import TABLES
from ..table_files import TAKE_CHOICES, table_name, with_choices_from
from .place import Place

Fixes = list[Fix | None]

_LANGUAGE = re.compile(r"(?i)[a-z]{2}(?:[-_]\w+)?|\w+(?:ish|ese|an|ch|ic|ais|ol)")


def of(place: Place) -> Fixes:
    data = place.node.data()
    if place.location[0] == "examples" and len(place.location) < 3 and not isinstance(data, list):
        return _as_examples(place, data)
    if isinstance(place.node, Scalar):
        return _of_text(place, place.node)
    if isinstance(data, dict):
        return _of_keys(place, data)
    if data and all(isinstance(item, str) for item in data):
        return _of_words(place, data)
    return _of_groups(place, data) if data and all(isinstance(item, dict) for item in data) else []


def _put(place: Place, title: str, value: Any, *, sure: bool = False) -> Fix | None:
    return place.fix(title, lambda text, at: edits.put(text, at, value), sure=sure)


def _renamed(place: Place, key: str) -> Fixes:
    is_taken = key in place.parent.keys or place.parent.under(key).location in place.lost
    return [] if is_taken else [place.key.span.fix(f"Write `{key}`", key, sure=False)]


def _of_text(place: Place, node: Scalar) -> Fixes:
    wanted, names = place.slot, place.at("arguments").keys
    if place.location in (("messages",), ("variables",)):
        return _renamed(place, "template" if place.name == "messages" else "arguments")
    if "user" in wanted.keys and node.value.strip():
        return [_put(place, f"Write `{role}:` before it", {role: node.value}) for role in ("user", "assistant")]
    if place.location == ("arguments",) and re.fullmatch(r"[\w ,;]+", node.value):
        return [_put(place, "Write each name as a key", {name: {} for name in items_in(node.value)})]
    if place.name == "arguments" and names:
        pairs = dict(re.findall(r"(\w+) ?= ?(.*?)(?:[,;]? (?=\w+ ?=)|$)", node.value[:2000]))
        if pairs and pairs.keys() <= {*names}:
            return [_put(place, "Write each as `name: value`", pairs, sure=True)]
        return [_put(place, f"Make it the value of `{names[0]}`", {names[0]: node.value})]
    if place.location == ("tables",) and node.value.endswith(TABLES):
        return [_put(place, "Give the table a name", {table_name(place.root, node.value): node.value}, sure=True)]
    if place.location[::2] == ("arguments", "choices") and (from_table := _from_table(place, node.value)):
        return [*from_table, *_as_list(place, node)]
    return _as_list(place, node) if wanted.item and wanted.item.text_only else []


def _from_table(place: Place, typed: str) -> Fixes:
    """`choices: teams.csv`, or `choices: prices.Plan`."""
    if typed.endswith(TABLES):
        return [place.fix(TAKE_CHOICES, lambda text, at: with_choices_from(text, str(at[1]), str(at[2]), typed))]
    is_table = typed in place.at("tables").keys or re.fullmatch(r"[^\W\d]\w*\.[^\W\d][\w ]*", typed)
    return _renamed(place, "choices_from") if is_table else []


def _as_list(place: Place, node: Scalar) -> Fixes:
    items = items_in(node.value)
    if node.style or "\n" in node.span.text:
        lines = [line.strip(" -") for line in node.value.splitlines() if line.strip(" -")]
        return [_put(place, "Write it as a list", lines if len(lines) > 1 else items)]
    has_commas = len(items) == 1 or re.search("[,;、，]", node.value)
    if has_commas and not node.in_flow and not re.search(r",\S|[|/]|^\W| or | and ", node.value):
        return [as_list(node.span, items, sure=True)]
    whole = as_list(node.span, [node.value], sure=False)._replace(title="Make it a list of one item")
    return [as_list(node.span, items, sure=False), whole if len(items) > 1 and place.name != "choices" else None]


def _of_words(place: Place, words: list[str]) -> Fixes:
    if "choices" in place.slot.keys and len(words) > 1:
        return [_put(place, "Make these its `choices`", {"choices": words})]
    if place.name not in place.parent.slot.keys:  # an argument may be called `type` or `image`
        return []
    if place.name in ("type", "variables"):
        return _renamed(place, "choices" if place.name == "type" else "arguments")
    if place.name in ("resource", "image", "audio", "link"):
        return [place.fix("Give each a message", lambda text, at: _one_message_each(text, at, words), sure=True)]
    return []


def _one_message_each(text: str, location: Location, paths: list[str]) -> str:
    *messages, index, kind = location
    for path in reversed(paths[1:]):
        text = edits.insert(text, (*messages, int(index) + 1), {str(kind): path})
    return edits.put(text, location, paths[0])


def _of_groups(place: Place, groups: list[dict[str, Any]]) -> Fixes:
    pairs = [pair for group in groups for pair in group.items()]
    if place.location == ("template",):
        return _renamed(place, "messages") if groups[0].keys() & {*MESSAGE_KINDS, "role"} else []
    if place.slot.text_only or len(dict(pairs)) < len(pairs):
        return []
    return [_put(place, "Remove the dashes", dict(pairs), sure=True)]


def _of_keys(place: Place, keys: dict[str, Any]) -> Fixes:
    if "user" in place.slot.under(0).keys:
        return [_put(place, "Start each message with `-`", _messages(keys), sure=True)]
    if place.name == "choices" and isinstance(place.location[-1], int):
        return _of_choice(place, keys) if edits.is_affordable(place.found, place.root.source) else []
    is_item_with_a_colon = isinstance(place.location[-1], int) and len(keys) == 1
    if not place.slot.text_only or place.node.span.text[:1] == "{" or is_item_with_a_colon:
        return []
    if not all(isinstance(value, str) for value in keys.values()):
        return []
    if place.location == ("template",) and keys.keys() <= {*MESSAGE_KINDS}:
        return _renamed(place, "messages")
    if len(keys) > 1 and place.name in ("template", "user", "assistant", "system"):
        return [_as_branches(place, keys)]
    return [_put(place, f"Keep only the text of `{key}`", keys[key]) for key in list(keys)[:1]]


def _messages(keys: dict[str, Any]) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    for key, value in keys.items():
        if not messages or (key in MESSAGE_KINDS and messages[-1].keys() & {*MESSAGE_KINDS}):
            messages.append({})
        messages[-1][key] = value
    return messages


def _of_choice(place: Place, keys: dict[str, Any]) -> Fixes:
    """An item of `choices` that is `default: a`, or `a: Label`, or has a `value` and a `label`."""
    choices, argument = place.parent, place.parent.parent
    if keys.keys() <= argument.slot.keys.keys() - {"title", "description", *argument.keys}:

        def change(text: str, at: Location) -> str:
            for key, value in keys.items():
                text = edits.put(text, (*at[:-2], key), value)
            return edits.remove(text, at)

        return [place.fix(f"Make it a key of `{argument.name}`", change)]
    items = choices.node.data()
    pairs = [
        [*item.values()] if len(item) == 2 else [*item, *item.values()] for item in items if isinstance(item, dict)
    ]
    if len(pairs) < len(items) or not all(len(pair) == 2 and all(isinstance(p, str) for p in pair) for pair in pairs):
        return []
    return [_put(choices, "Write each choice as a key, with its label", dict(map(tuple, pairs)))]


def _as_examples(place: Place, data: Any) -> Fixes:
    if not (examples := _examples(place, data)):
        return []
    value = examples if place.slot.item else examples[0]
    return [_put(place, "Write it as an example", value, sure=isinstance(data, dict))]


def _examples(place: Place, data: Any) -> list[dict[str, Any]]:
    """The examples that a bare value, or keys with no dash, stand for."""
    names, own = place.at("arguments").keys, place.at("examples", 0).slot.keys
    if isinstance(data, str):
        return [{"arguments": {names[0]: data}}] if names else []
    if all(isinstance(value, dict) and key not in own for key, value in data.items()):
        return [{"name": name} | example for name, inner in data.items() for example in _examples(place, inner)]
    values = {key: value for key, value in data.items() if key not in own or (key == "name" and key in names)}
    if "arguments" in data or not values:
        return [data]
    return [{"arguments": values} | {key: value for key, value in data.items() if key not in values}]


def _as_branches(place: Place, texts: dict[str, str]) -> Fix | None:
    """The texts as branches, and an argument that picks one."""
    name = "language" if all(map(_LANGUAGE.fullmatch, texts)) else "version"
    tests = {f"if {name} == {json.dumps(key, ensure_ascii=False)}": text.rstrip() for key, text in texts.items()}
    template = "{% " + "{% el".join(f"{test} %}}\n{text}\n" for test, text in tests.items()) + "{% endif %}\n"

    def change(text: str, location: Location) -> str:
        text = edits.expand(edits.put(text, location, template), ("arguments", name), "description")
        return edits.put(text, ("arguments", name, "choices"), list(texts))

    return place.fix(f"Let people choose one, by the argument `{name}`", change)
