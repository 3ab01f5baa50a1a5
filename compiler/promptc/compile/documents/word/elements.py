"""Finding things in Word's XML."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from docx.oxml.ns import qn

Element = Any

UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sdtEndPr", "Fallback", "rt"}
"""What is deleted, only a setting, or a second form of the same thing."""

_OFF = ("0", "false", "off")


@cache
def _tag(name: str) -> str:
    return qn(f"w:{name}")


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    return "" if element is None else element.get(_tag(name), "")


def child(element: Element, *path: str) -> Element:
    """The element at `path`, or None."""
    for step in path:
        if element is None:
            break
        element = next(element.iterchildren(_tag(step)), None)
    return element


def value(element: Element, *path: str) -> str:
    """The value of the setting at `path`. Empty if there is none."""
    return attribute(child(element, *path), "val")


def is_on(switch: Element) -> bool:
    """A switch that is there without a value is on."""
    return switch is not None and attribute(switch, "val") not in _OFF


def by_id(parent: Element, name: str, key: str) -> dict[str, Element]:
    """The children of one kind, by one of their attributes."""
    children = () if parent is None else parent.iterchildren(_tag(name))
    return {attribute(each, key): each for each in children}


def inside(element: Element, *names: str) -> Iterator[Element]:
    """The nearest elements of these kinds, through content controls and tracked changes."""
    for each in element:
        name = name_of(each)
        if name in names:
            yield each
        elif name not in UNSEEN:
            yield from inside(each, *names)
