"""From YAML text to a tree of nodes, by the events of PyYAML's C parser."""

from collections.abc import Callable
from typing import Any

import yaml

from promptc_runtime import limits

from ..diagnostics import Code, Source
from .nodes import List, Map, Node, Pair, Scalar

Duplicates = list[tuple[Pair, Pair]]
"""Each key that is written again, after its first use."""

_ENDS = {yaml.MappingEndEvent, yaml.SequenceEndEvent, yaml.DocumentEndEvent}


class Unreadable(Exception):
    """The text gives no tree. `layout` can usually say why better than this does."""

    def __init__(self, offset: int, code: Code = "yaml-syntax") -> None:
        super().__init__(offset, code)
        self.offset, self.code = offset, code
        self.is_past_limit = code in ("too-deep", "too-large")


def parse(source: Source) -> tuple[Node, Duplicates]:
    """The tree has only the first of two equal keys. That of an empty file is an empty `Scalar`."""
    try:
        builder = _Builder(source)
        return builder.document(), builder.duplicates
    except yaml.MarkedYAMLError as error:
        offset = error.problem_mark.index if error.problem_mark else 0
        raise Unreadable(offset, "too-deep" if "nesting" in str(error.problem) else "yaml-syntax") from None
    except (yaml.YAMLError, UnicodeError):
        raise Unreadable(0) from None


class _Builder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.next: Callable[[], Any] = yaml.CBaseLoader(source.text).get_event
        self.duplicates: Duplicates = []
        self.count = 0

    def document(self) -> Node:
        self.next()
        if isinstance(self.next(), yaml.StreamEndEvent):
            return Scalar(self.source, 0, 0, "")
        (root,), _ = self._parts(0, in_flow=False)
        if isinstance(event := self.next(), yaml.DocumentStartEvent):
            raise Unreadable(event.start_mark.index, "second-document")  # type: ignore[union-attr]
        return root

    def _parts(self, depth: int, in_flow: bool) -> tuple[list[Node], int]:
        """The nodes up to the end of the open mapping, list or document, and the offset of that end."""
        nodes: list[Node] = []
        while type(event := self.next()) not in _ENDS:
            start = event.start_mark.index
            self.count += 1
            if self.count > limits.YAML_VALUES:
                raise Unreadable(start, "too-large")
            if event.anchor or event.tag:
                raise Unreadable(start, "needs-quotes")
            if type(event) is yaml.ScalarEvent:
                nodes.append(Scalar(self.source, start, event.end_mark.index, event.value, event.style or "", in_flow))  # type: ignore[union-attr]
            elif depth >= limits.NESTING:
                raise Unreadable(start, "too-deep")
            else:
                nodes.append(self._collection(event, start, depth))
        return nodes, event.end_mark.index

    def _collection(self, event: Any, start: int, depth: int) -> Map | List:
        flow = bool(event.flow_style)
        parts, closed_at = self._parts(depth + 1, flow)
        if type(event) is yaml.SequenceStartEvent:
            return List(self.source, start, closed_at if flow else parts[-1].end, flow, parts)
        pairs: dict[str, Pair] = {}
        for key, value in zip(parts[::2], parts[1::2], strict=True):
            if not isinstance(key, Scalar):
                raise Unreadable(start, "needs-quotes")
            if key.value in pairs:
                self.duplicates.append((pairs[key.value], (key, value)))
            else:
                pairs[key.value] = key, value
        has_braces = flow and self.source.text.startswith("{", start)  # the mapping in `[a: b]` has none
        return Map(self.source, start, closed_at if has_braces else parts[-1].end, flow, pairs)
