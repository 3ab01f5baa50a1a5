"""The lines that differ between two texts, with a few around them."""

from collections.abc import Sequence

from ..source.line_diff import gaps

_CONTEXT = 3


def rows(old: Sequence[str], new: Sequence[str], *, has_headings: bool = False) -> list[str]:
    """Each row starts with `-`, `+` or a space, or is `...`. With headings, every other line is indented."""
    result: list[str] = []
    position = 0
    for gap in gaps(old, new):
        shown = position + _CONTEXT if result else position
        if gap.old - _CONTEXT <= shown + 1:
            result += _marked(" ", old[position : gap.old])
        else:
            skipped = old[shown : gap.old - _CONTEXT]
            above = [line for line in skipped if line[:1].strip()][-1:] if has_headings else []
            result += _marked(" ", old[position:shown])
            result += _marked(" ", above) if above == skipped[:1] else ["...", *_marked(" ", above)]
            if above and above != skipped[-1:]:
                result.append("...")
            result += _marked(" ", old[gap.old - _CONTEXT : gap.old])
        result += _marked("-", old[gap.old : gap.old_end]) + _marked("+", new[gap.new : gap.new_end])
        position = gap.old_end
    if result:
        rest = old[position:]
        result += _marked(" ", rest) if len(rest) <= _CONTEXT + 1 else [*_marked(" ", rest[:_CONTEXT]), "..."]
    return result


def _marked(mark: str, lines: Sequence[str]) -> list[str]:
    return [mark + line for line in lines]
