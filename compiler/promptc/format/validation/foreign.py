"""The shapes that people bring from other tools, each with an example of how it is written here."""

from ..words import MESSAGE_KEYS
from .place import Place

ARGUMENTS_HELP = "Each argument's name is a key, as in `arguments: {customer: {description: Their name.}}`."


def report_key(place: Place) -> bool:
    """Report a key that is part of another tool's shape. False if it is not."""
    parent = place.parent
    if "user" in parent.slot.keys and place.name in ("content", "text") and "role" in parent.keys:
        message = "A message has no `role` and `content`."
        help = "Its key is `user`, `assistant` or `system`, as in `- user: Hello`."
        report(parent.under("role"), message, help)
    elif not parent.location and place.in_prompt and _is_loose_message(place):
        first = next(key for key in parent.keys if _is_loose_message(place.at(key)))
        if place.name == first:
            message = f"A prompt has no `{place.name}` key at its top: texts and attachments are items of `messages`."
            help = "For example: `messages: [system: Be brief., resource: policy.pdf, user: Hello]`."
            report(place, message, help)
    else:
        return False
    return True


def report(place: Place, message: str, help: str) -> None:
    place.found.error("foreign-shape", place.key.span, message, help)


def _is_loose_message(place: Place) -> bool:
    return place.name.lower() in MESSAGE_KEYS and not place.is_used(place.name)
