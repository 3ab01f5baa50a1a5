"""Values of the wrong kind: a word that is not allowed, text for a list, keys for a text."""

from functools import partial

from promptc_runtime.words import closest, listed, quoted

from ...diagnostics import Fix
from ...source import edits
from ...source.advice import report_needs_quotes
from ...source.nodes import Map, Scalar, Slot
from ...source.repairs import as_text
from ..words import MENU_WORDS, VALUES
from . import foreign, reshapes
from .place import Place


def subject(place: Place) -> str:
    return quoted(place.name) if isinstance(place.location[-1], str) else f"Each item of {quoted(place.name)}"


def report_bad_value(place: Place, node: Scalar, allowed: list[str]) -> bool:
    """True if the value could be mended in the tree to what was meant."""
    word, beside = node.value.strip().lower(), place.parent.keys
    if place.name == "role" and "content" in beside:
        return False  # reported with `content`
    synonym = VALUES.get(word, word)
    meant = synonym if synonym in allowed else closest(word, allowed)
    help = f"It can be {listed(allowed)}."
    offer: list[Fix | None] = [node.span.fix(f"Write `{meant}`", meant)] if meant else []
    if place.name == "type" and word in MENU_WORDS:
        help = "A menu needs no `type`. List its values under `choices`."
        offer = [place.fix("Remove `type`", edits.remove, sure=bool({"choices", "options", "enum"} & {*beside}))]
    elif not meant:
        others = allowed if len(allowed) == 2 else allowed[:1]
        offer = [place.fix(f"Write `{other}`", partial(edits.put, value=other)) for other in others]
    place.found.error(
        "bad-value", node.span, f"{subject(place)} cannot be {quoted(node.value) if word else 'empty'}.", help, offer
    )
    node.value = meant or node.value
    return bool(meant)


def report_wrong_type(place: Place) -> None:
    node, wanted = place.node, place.slot
    if place.location == ("arguments",) and foreign.report_listed_arguments(place):
        return
    offer, is_item = reshapes.of(place), place.key is node
    column = node.source.column(place.key.start) - (len("- ") if is_item else 0)
    is_sure = any(fix and fix.sure for fix in offer)
    may_be_text = wanted.text and wanted.keys and node.span.text.startswith(("[", "{")) and not is_sure
    if wanted.text_only and isinstance(node, Map) and not node.flow and not is_item:
        keep = as_text(node.span, column, sure=False)._replace(title="Keep all of it as one text")
        message = f"{subject(place)} must be one text, but YAML finds {listed(place.keys[:5], 'and')} below it as keys."
        place.found.error("wrong-type", node.span, message, "", [*offer, keep])
    elif wanted.text_only or may_be_text:
        is_words = place.name == "choices" and isinstance(node, Map) and len(node.pairs) == 1 and not node.flow
        report_needs_quotes(place.found, node.span, column, sure=is_words, likelier=offer)
    else:
        kind, help = _wanted(wanted)
        message = f"{subject(place)} must be {'text or ' if wanted.text else ''}{kind}."
        place.found.error("wrong-type", node.span, message, "" if any(offer) else help, offer)


def _wanted(slot: Slot) -> tuple[str, str]:
    """What should stand there, and how to write it."""
    if slot.item:
        return "a list", "Write one item a line, each after `- `."
    if "user" in slot.keys:
        return "a message", "Say who speaks, as in `- user: Hello`."
    return "a group of keys", "Write one `key: value` a line, indented below it."
