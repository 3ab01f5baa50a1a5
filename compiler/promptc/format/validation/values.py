"""Values of the wrong kind: a word that is not allowed, text for a list, keys for a text."""

import re

from promptc_runtime.words import listed, quoted

from ...diagnostics import Fix
from ...source.advice import LIST_HELP, long_form_help, report_needs_quotes
from ...source.nodes import List, Map, Node, Scalar, Slot
from ...source.repairs import as_text
from ...source.writer import flow
from ..names import TABLES
from ..words import OTHER_TYPES, meant_key
from . import foreign
from .place import Place

_EXAMPLES = {
    "messages": "messages: [system: Be brief., user: Hello]",
    "examples": "examples: [{arguments: {customer: Ada}, contains: Ada}]",
    "arguments": "arguments: {customer: …}",
    "variables": "variables: {company: Acme}",
    "tables": "tables: {prices: prices.xlsx}",
}
_ATTACHMENTS = ("resource", "image", "audio", "link")
_WORDS_AND_COMMAS = re.compile(r"[\w-]+(?:, [\w-]+)*")


def subject(place: Place) -> str:
    return quoted(place.name) if isinstance(place.location[-1], str) else f"Each item of {quoted(place.name)}"


def report_bad_value(place: Place, node: Scalar, allowed: list[str]) -> bool:
    """Report a word that is not allowed. True if it could be mended in the tree, for later checks."""
    word = node.value.strip().lower()
    if place.name == "role" and "content" in place.parent.keys:
        return False  # reported with `content`
    meant, sure = meant_key(word, allowed)
    if OTHER_TYPES.get(word) in allowed:
        meant, sure = OTHER_TYPES[word], False
    help = f"It can be {listed(allowed)}."
    if place.name == "type":
        help += " A menu needs no `type`, only `choices: [small, large]`."
    fix = None
    if meant:
        is_yes_or_no = "yes" in allowed  # words this short are near many others
        fix = node.span.fix(f"Write `{meant}`", meant, sure=sure and not is_yes_or_no)
    message = f"{subject(place)} cannot be {quoted(node.value) if word else 'empty'}."
    place.found.error("bad-value", node.span, message, help, fix)
    node.value = meant or node.value
    return bool(meant)


def report_wrong_type(place: Place) -> None:
    """Report text, a list or a group of keys that stands where another of the three belongs."""
    node, wanted = place.node, place.slot
    is_item = place.key is node
    column = node.source.column(place.key.start) - (len("- ") if is_item else 0)
    if place.location == ("arguments",) and isinstance(node, List):
        foreign.report(place, "`arguments` is not a list here.", foreign.ARGUMENTS_HELP)
    elif place.name in _ATTACHMENTS and "user" in place.parent.slot.keys and isinstance(node, List):
        help = "Each is a message of its own, as in `messages: [resource: a.pdf, resource: b.pdf]`."
        place.found.error("wrong-type", node.span, "A message holds one attachment.", help)
    elif wanted.text_only and isinstance(node, Map) and not node.flow and not is_item:
        keep = as_text(node.span, column)._replace(title="Keep all of it as one text")
        message = f"{subject(place)} must be one text, but YAML finds {listed(place.keys[:5], 'and')} below it as keys."
        place.found.error("wrong-type", node.span, message, _if_not_text(place), keep)
    elif wanted.text_only or (wanted.text and wanted.keys and node.span.text.startswith(("[", "{"))):
        report_needs_quotes(place.found, node.span, column, sure=False, otherwise=_if_not_text(place))
    else:
        message = f"{subject(place)} must be {'text or ' if wanted.text else ''}{_kind(wanted)}."
        place.found.error("wrong-type", node.span, message, _right_form(place), _as_list(node, wanted))


def _kind(slot: Slot) -> str:
    if slot.item:
        return "a list"
    if "user" in slot.keys:
        return "a message"
    return "a group of keys"


def _right_form(place: Place) -> str:
    slot = place.slot
    if place.name in _EXAMPLES and place.name in place.outline.keys and not slot.text:
        return f"For example: `{_EXAMPLES[place.name]}`."
    if place.name == "choices" and place.node.span.text.endswith(TABLES):
        return "For a menu from a spreadsheet, use `tables: {teams: teams.csv}` and `choices_from: teams`."
    if slot.item:
        return LIST_HELP
    if slot.text and slot.keys:
        return long_form_help(slot)
    return "Write one `key: value` a line, indented below it."


def _if_not_text(place: Place) -> str:
    """How to write what a list or keys may be meant as, where text belongs."""
    if place.location == ("template",):
        return f"Several messages go under another key, as in `{_EXAMPLES['messages']}`."
    if "user" in place.parent.slot.keys and set(place.keys) & set(_ATTACHMENTS):
        return "An attachment is a message of its own, as in `messages: [user: Read this., resource: a.pdf]`."
    if "choices" in place.slot.keys:
        return "A menu is written as `choices: [small, large]`, indented below the argument's name."
    if place.name == "choices":
        return "Choices with labels have no dashes, as in `choices: {S: Small, L: Large}`."
    if place.slot.keys:
        return long_form_help(place.slot)
    return ""


def _as_list(node: Node, slot: Slot) -> Fix | None:
    """Brackets round single words that have commas between them."""
    is_list_of_words = slot.item and slot.item.text_only
    if not is_list_of_words or not isinstance(node, Scalar) or node.in_flow:
        return None
    if not _WORDS_AND_COMMAS.fullmatch(node.span.text):
        return None
    return node.span.fix("Put it between `[` and `]`", flow(node.value.split(", ")), sure=True)
