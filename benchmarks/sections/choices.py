"""Searching a table's choices on the colleagues' page. Each keystroke is one request for the preview."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import count, cycle, islice, product
from statistics import median

from ..clients import MODERN, HttpClient, over_http
from ..corpus import catalog
from ..lab import Lab, built, promptc
from ..report import Table, grid

_ROWS_A_PROMPT = 10
"""So the largest catalog's size, 10,000 by default, stands for 100,000 rows."""
_SEARCHES = 20
_WORDS = (
    ("Steel", "Brass", "Copper", "Walnut", "Bamboo", "Marble", "Café"),
    ("garden", "office", "kitchen", "workshop", "cellar"),
    ("hinge", "bracket", "table", "cabinet", "handle", "drawer", "shelf", "lantern", "washer"),
)
_PROMPT = """\
description: Quote a price.
tables: {prices: {file: prices.csv, key: Product}}
arguments: {product: {choices_from: prices}}
template: "{{ product }} costs {{ prices[product].Price }}."
"""
_TYPED = {
    "One letter": "e",
    "A word": "cabinet",
    "Two words and part of a number": "walnut cabinet 01",
    "Two misspelt words": "wlanut cabnet",
    "A misspelt number": "0001x2",
    "A whole choice, with its preview": "Steel garden hinge 000000",
}


def _measure(lab: Lab, rows: int) -> dict[str, list[float]]:
    names = (f"{' '.join(words)} {n:06}" for words, n in zip(cycle(product(*_WORDS)), count()))
    table = "Product,Price\n" + "".join(f"{name},5\n" for name in islice(names, rows))
    folder = catalog.write(lab.scratch("choices") / "catalog", {"quote.yaml": _PROMPT, "prices.csv": table})
    server = promptc("serve", built(folder), "--web", cache=lab.scratch("cache"))
    with over_http(server) as (_, port), closing(HttpClient(port, MODERN)) as client:

        def timed(path: str, body: dict[str, object] | None = None) -> float:
            start = time.perf_counter()
            client.fetch(client.plain(f"/api/page/{path}/quote", body))
            return (time.perf_counter() - start) * 1000

        figures = {"The first form and preview after a release": [timed("prompt") + timed("preview", {})]}
        for label, typed in _TYPED.items():
            # The server remembers its last searches, so each has another number of spaces after it.
            times = [timed("preview", {"values": {"product": typed + " " * n}}) for n in range(_SEARCHES)]
            figures[label] = [median(times), max(times)]
    return figures


def run(lab: Lab) -> Iterator[Table]:
    figures = {}
    for rows in (size * _ROWS_A_PROMPT for size in lab.large_sizes):
        figures |= {(label, f"{rows:,} rows"): times for label, times in _measure(lab, rows).items()}
    yield grid("Searching choices on the colleagues' page", "median ms; slowest", figures)
