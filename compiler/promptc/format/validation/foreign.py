"""The shapes that people bring from other tools, and how each is written here."""

import re

from promptc_runtime.values import parse_boolean

from ...diagnostics import Edit, Fix, fixes
from ...source import edits
from ...source.nodes import List, Map, Node, Scalar
from ...source.repairs import lines_of, shifted
from ...source.writer import dump, flow, quote
from ..words import MESSAGE_KEYS, VALUES
from .place import Place


def report_key(place: Place) -> bool:
    """True if the key is part of another tool's shape."""
    parent = place.parent
    if "user" in parent.slot.keys and place.name in ("content", "text") and "role" in parent.keys:
        message = (
            "A message is written as `user:`, `assistant:` or `system:` and its text, not with `role` and `content`."
        )
        _report(parent.under("role"), message, _role_and_content(parent.node, place.name))
    elif place.name.lower() == "optional" and "required" in parent.slot.keys:
        message = "There is no key `optional`. An argument is optional if it has a `default` or `required: no`."
        _report(place, message, _as_required(place))
    elif not parent.location and place.in_prompt and _is_loose_message(place):
        if place.name == next(key for key in parent.keys if _is_loose_message(place.at(key))):
            message = f"A prompt has no `{place.name}` key at its top: texts and attachments are items of `messages`."
            _report(place, message, _into_messages(parent))
    else:
        return False
    return True


def _report(place: Place, message: str, fix: Fix | None, help: str = "") -> None:
    place.found.error("foreign-shape", place.key.span, message, help, fix)


def _as_required(optional: Place) -> Fix | None:
    is_optional, beside = parse_boolean(str(optional.node.data()) or "yes"), optional.parent.keys
    if "required" in beside or "default" in beside:
        return optional.fix("Remove it", edits.remove, sure=bool(is_optional) and "required" not in beside)
    typed = f"required: {'no' if is_optional else 'yes'}"
    pair = optional.key.span._replace(end=optional.node.span.end)
    return pair.fix(f"Write `{typed}`", typed, sure=is_optional is not None)


def _is_loose_message(place: Place) -> bool:
    name = place.name.lower()
    return name in MESSAGE_KEYS and name not in ("template", "prompt") and not place.is_used(place.name)


def _role_and_content(message: Node, name: str) -> Fix | None:
    assert isinstance(message, Map)
    (role_key, role), (key, content) = message.pairs["role"], message.pairs[name]
    word = str(role.data()).lower()
    word = VALUES.get(word, word)
    if word not in ("user", "assistant", "system"):
        return None
    changes = [Edit(key.start, key.end, word)]
    if isinstance(content, Map) and content.pairs.keys() == {"type", "text"} and content.at("type").data() == "text":
        text_key, text = content.pairs["text"]
        if "#" in message.source.text[key.start : text_key.start] or re.match(r"[|>].?\d", text.span.text):
            return None
        changes = [Edit(key.start, text_key.end, word)]
        if content.flow or text is not content.children()[-1]:
            changes.append(Edit(text.span.end, content.span.end, ""))
    elif not isinstance(content, Scalar):
        return None
    pairs = list(message.pairs.values())
    n = pairs.index((role_key, role))
    start, end = (role_key.start, pairs[n + 1][0].start) if n + 1 < len(pairs) else (pairs[n - 1][1].span.end, role.end)
    comments = re.findall(r"#.*", message.source.text[start:end])
    if comments and n + 1 == len(pairs):
        return None
    kept = "".join(f"{comment}\n{' ' * message.source.column(start)}" for comment in comments)
    return Fix(f"Write `{word}:`", (*changes, Edit(start, end, kept)))


def _into_messages(top: Place) -> Fix | None:
    """Every key that stands for a message, as an item of `messages`. What the user says goes after the attachments."""
    loose = [top.at(key) for key in top.keys if key in ("template", "prompt") or _is_loose_message(top.at(key))]
    loose.sort(key=lambda place: {"system": 0, "user": 2, "assistant": 2}.get(MESSAGE_KEYS[place.name.lower()], 1))
    messages, source = top.node.child("messages"), top.root.source
    if [place.name.lower() for place in loose] == ["user"] and not messages:
        return loose[0].key.span.fix("Write `template`", "template")
    if top.root.flow or source.column(top.root.start) or any(isinstance(place.node, Map) for place in loose):
        return None
    if messages and not (isinstance(messages, List) and not messages.flow):
        return None
    column = source.column(messages.start) if messages else 2
    items = "".join(_as_items(place, column) for place in loose)
    cuts = [Edit(*lines_of(place.key, place.node)[1:], "") for place in loose]
    if messages:
        cuts.append(Edit(start := source.line_start(messages.start), start, items))
    else:
        cuts[-1] = cuts[-1]._replace(text=f"messages:\n{items}")
    is_before = all(MESSAGE_KEYS[place.name.lower()] not in ("user", "assistant") for place in loose)
    return Fix("Move it into `messages`", tuple(cuts), is_before or not messages)


def _as_items(place: Place, column: int) -> str:
    kind, node = MESSAGE_KEYS[place.name.lower()], place.node
    is_picture = re.compile(r"(?i)\.(?:png|jpe?g|gif|webp)$").search
    if isinstance(node, List) or (kind == "resource" and is_picture(node.data())):
        paths = [scalar.value for scalar in node.scalars()]
        return dump(
            [{"image" if kind == "resource" and is_picture(path) else kind: path} for path in paths], " " * column
        )
    text = node.source.text[place.key.end : lines_of(place.key, node).end].removesuffix("\n")
    return f"{' ' * column}- {kind}{shifted(text, column + 2)}\n"


def report_listed_arguments(place: Place) -> bool:
    """Report `arguments` if it is a list of names, or of items that have a `name`."""
    key, arguments = place.key, place.node
    if not isinstance(arguments, List) or not all(map(_has_a_name, arguments.items)):
        return False
    fix = None
    if not arguments.flow:
        changes = [_named(item, key.source.column(key.start)) for item in arguments.items]
        # In `- name: code`, `name` is the key of other tools, unless its neighbours are short forms.
        is_mixed = len({_is_keyed(item) for item in arguments.items if isinstance(item, Map)}) > 1
        fix = Fix("Write each name as a key", tuple(filter(None, changes)), not is_mixed) if all(changes) else None
    elif all(isinstance(item, Scalar) for item in arguments.items) and "#" not in arguments.span.text:
        fix = arguments.span.fix("Write each name as a key", flow({item.data(): {} for item in arguments.items}))
    message = "`arguments` is not a list here: each argument's name is a key."
    help = "An argument is required unless it has a `default` or `required: no`."
    _report(place, message, fix, help)
    return True


def _has_a_name(item: Node) -> bool:
    return isinstance(item, Scalar) or isinstance(item.child("name"), Scalar) or _is_keyed(item)


def _is_keyed(item: Node) -> bool:
    """`- code: The code.` needs only to lose its dash."""
    return isinstance(item, Map) and not item.flow and len(item.pairs) == 1 and "name" not in item.pairs


def _named(item: Node, column: int) -> Edit | None:
    """`- name: code` and what follows it, as `code:` and the same."""
    source = item.source
    dash = source.text.rfind("-", 0, item.start)
    shift = 2 if source.column(dash) == column else 0
    if source.text[dash + 1 : item.start].strip(" "):
        return None
    if not isinstance(item, Map):
        return None if "\n" in item.span.text else Edit(dash, item.end, f"{' ' * shift}{item.span.text}:")
    if _is_keyed(item):
        return Edit(dash, item.start, " " * shift)
    name_key, name = item.pairs["name"]
    head, end = f"{' ' * shift}{quote(name.data())}:", item.span.end
    if item.flow:
        rest = ", ".join(source.text[k.start : v.end] for k, v in item.pairs.values() if k is not name_key)
        return None if "\n" in item.span.text else Edit(dash, end, f"{head} {{{rest}}}")
    if name_key.start == item.start:
        return Edit(dash, end, head + shifted(source.text[name.end : end], shift))
    if "#" in source.text[name.end : source.line_end(name.end)]:
        return None
    cut = Edit(source.line_start(name_key.start) - 1 - item.start, name.end - item.start, "")
    rest = fixes.apply(source.text[item.start : end], [cut])
    return Edit(dash, end, head + shifted(f"\n{' ' * source.column(item.start)}{rest}", shift))
