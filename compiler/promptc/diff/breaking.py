"""The changes to a prompt after which a request that used to work fails, or means something else."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptc_runtime.argument_types import TYPES, type_of
from promptc_runtime.arguments import choice_key, convert, split_list
from promptc_runtime.errors import RequestError
from promptc_runtime.model import Argument, Entry
from promptc_runtime.values import NO, YES
from promptc_runtime.words import listed

_SPELLINGS = {
    "number": ("1.5", "1,5", "1,234.5", "1.234,5", "1'234.5", "1 234"),
    "date": ("03/04/2030", "03.04.2030", "03-04-2030", "12/31/2030", "31/12/2030"),
}
"""One for each convention."""


class Break(NamedTuple):
    kind: str
    message: str


def broken_by(old: Sequence[Argument], new: Sequence[Argument]) -> Iterator[Break]:
    before, after = ({argument["name"]: argument for argument in side} for side in (old, new))
    for name in before:
        if name not in after:
            yield Break("argument-removed", f"`{name}` is no longer asked for.")
    if _is_reordered([*before], [*after]):
        orders = f"from {listed(before, 'and')} to {listed(after, 'and')}"
        yield Break("argument-reordered", f"The order of what is asked for changed {orders}. Some apps go by it.")
    for name, argument in after.items():
        if argument["required"] and name not in before:
            yield Break("argument-required", f"`{name}` is new, and must be filled in.")
        elif argument["required"] and not before[name]["required"]:
            yield Break("argument-required", f"`{name}` must be filled in now.")
        elif argument["required"] and "default_from" in before[name] and "default_from" not in argument:
            yield Break("argument-required", f"`{name}` is no longer filled in for the caller.")
        if name in before and before[name] != argument:
            yield from _read_differently(before[name], argument)
            yield from _narrowed(before[name], argument)


def tags_lost(old: Entry, new: Entry) -> Iterator[Break]:
    for tag in tags_added(new, old):
        yield Break(
            "tag-removed", f"It lost the tag `{tag}`. People who get only the prompts with that tag may lose it."
        )


def tags_added(old: Entry, new: Entry) -> list[str]:
    """A server selects by a tag in any letter case."""
    known = {tag.casefold() for tag in old.get("tags", ())}
    return sorted(tag for tag in new.get("tags", ()) if tag.casefold() not in known)


def _is_reordered(old: list[str], new: list[str]) -> bool:
    """Moving up into the place of a removed argument does not count, since that is reported already."""
    places = {name: n for n, name in enumerate(new)}
    moves = [(n, places[name]) for n, name in enumerate(old) if name in places]
    now = [to for _, to in moves]
    return now != sorted(now) or any(to > start for start, to in moves)


def _read_differently(old: Argument, new: Argument) -> Iterator[Break]:
    """A change of locale after which a number or a date that used to be taken is refused, or is another."""
    if old.get("locale") == new.get("locale") or type_of(old) != type_of(new) or "choices" in old:
        return
    for typed in _SPELLINGS.get(type_of(old), ()):
        if _fits(old, typed) and not (_fits(new, typed) and convert(old, typed) == convert(new, typed)):
            locale = f"the locale `{new['locale']}`" if "locale" in new else "no locale"
            yield Break("locale-changed", f"With {locale}, `{old['name']}` no longer reads `{typed}` as it did.")
            return


def _narrowed(old: Argument, new: Argument) -> Iterator[Break]:
    name, was, now = old["name"], old.get("type", "text"), new.get("type", "text")
    if "choices" in old:
        if lost := _refused(
            new, [*old["choices"], *old.get("labels", {}).values()], are_split=now == "list" and was != "list"
        ):
            yield Break("choice-removed", f"`{name}` no longer takes {listed(lost)}.")
        is_narrower = was == "list" and now != "list" and not _takes_anything(new)
    elif was == "boolean":
        if lost := _refused(new, sorted([*YES, *NO])):
            yield Break("type-narrowed", f"`{name}` took yes or no, and no longer takes {listed(lost)}.")
        return
    else:
        is_narrower = not _takes_anything(new) and (was != now or "choices" in new)
    if is_narrower:
        takes = listed(new["choices"]) if "choices" in new else TYPES[now].noun
        yield Break("type-narrowed", f"`{name}` took {TYPES[was].noun}, and now takes only {takes}.")


def _takes_anything(argument: Argument) -> bool:
    return "choices" not in argument and argument.get("type", "text") in ("text", "list")


def _refused(argument: Argument, values: list[str], *, are_split: bool = False) -> list[str]:
    """`are_split` where a value that used to be taken whole is now read as a list, as `Paris, Texas` would be."""
    if "choices" not in argument:
        return [value for value in values if not _fits(argument, value)]
    keys = {choice_key(argument, choice) for choice in (*argument["choices"], *argument.get("labels", {}).values())}

    def is_taken(value: str) -> bool:
        return all(choice_key(argument, item) in keys for item in (split_list(value) if are_split else [value]))

    return [value for value in values if not is_taken(value)]


def _fits(argument: Argument, value: str) -> bool:
    try:
        convert(argument, value)
    except RequestError:
        return False
    return True
