"""The studio in a browser, as `benchmarks.studio` times it."""

import os
import shutil
from collections.abc import Iterator
from unittest import mock

from ..lab import Lab
from ..report import Table, grid
from .payloads import heavy_library


def run(lab: Lab) -> Iterator[Table]:
    if not shutil.which("chromium"):
        yield Table("The studio", ["Not measured"], [["Chromium is absent."]])
        return
    from .. import studio  # no other section needs Playwright

    libraries = {f"{size:,} prompts": lab.library(size) for size in lab.large_sizes}
    libraries["Two 15 MB attachments"] = heavy_library(lab)
    with mock.patch.dict(os.environ, PROMPTC_CACHE_DIR=str(lab.scratch("cache"))):
        figures = {
            (label, column): [milliseconds]
            for column, library in libraries.items()
            for label, milliseconds in studio.measure(library.folder).items()
        }
        long_wording = studio.measure_long_wording(lab.scratch("wording"))
    yield grid("The studio", "ms", figures)
    yield grid("The wording's editor", "ms", {(label, "Time"): [time] for label, time in long_wording.items()})
