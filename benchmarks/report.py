"""Markdown tables, and figures set beside their targets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field


def figure(value: float) -> str:
    """Three significant digits, but never an exponent."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}" if abs(value) >= 0.01 else f"{value:.3f}"


def at_most(value: float, target: float | None) -> str:
    return "" if target is None or math.isnan(value) else f"≤ {target:g}: {'met' if value <= target else '**missed**'}"


def at_least(value: float, target: float | None) -> str:
    return "" if target is None else f"≥ {target:g}: {'met' if value >= target else '**missed**'}"


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def add(self, *cells: str | float) -> None:
        """An int is a count, and a float a measurement."""
        texts = [figure(c) if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else c for c in cells]
        self.rows.append(texts + [""] * (len(self.columns) - len(texts)))

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.columns, *self.rows, strict=True)]
        rows = [self.columns, ["-" * width for width in widths], *self.rows]
        lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
        return "\n".join([f"### {self.title}", "", *lines, ""])


def growth(
    title: str, sizes: list[int], noun: str, medians: Mapping[tuple[str, int], list[float]], units: list[str]
) -> Table:
    """Figures at two sizes. Ten times the input may cost eleven times as much, and other factors in proportion."""
    small, large = sizes[0], sizes[-1]
    columns = [name for unit in units for name in (f"{small:,} {noun}, {unit}", f"{large:,}", "Ratio", "Target")]
    table = Table(title, ["", *columns])
    target = round(1.1 * large / small, 1) if large > small else None
    for label in [label for label, size in medians if size == small]:
        cells: list[str | float] = [label]
        for before, after in zip(medians[label, small], medians[label, large], strict=True):
            cells += [before, after, after / before, at_most(after / before, target)]
        table.add(*cells)
    return table
