"""Every command with ten times the prompts, and with ten times the text in each."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ..corpus import catalog, variants
from ..lab import Lab, Library, Trial, cold, promptc, timed
from ..report import Table, growth

_STRETCH = 10


def _fix(folder: Path, mistakes: dict[str, str]) -> Sequence[float]:
    return cold("check", "--fix", catalog.write(folder, mistakes))


def _trials(lab: Lab, library: Library) -> dict[str, Trial]:
    """One prompt in ten needs fixing, or has been revised."""
    home, tenth, last = lab.scratch("scaling"), library.prompts[::10], library.prompts[-1]
    files = catalog.files(library.prompts)
    revised = catalog.write(home / "revised", files | variants.edited(tenth, variants.REVISED))
    sheet = variants.spreadsheet(home / "prompts.csv", library.prompts)
    request = [last.name, "material=A short sample."]
    return {
        "check": partial(cold, "check", library.folder),
        "build": partial(cold, "build", library.folder, "-o", home / "bundle"),
        "list, unchanged folder": partial(timed, promptc("list", library.folder, cache=library.warm_cache)),
        "list, bundle": partial(cold, "list", library.bundle),
        "render, cold folder": partial(cold, "render", library.folder, *request),
        "render, unchanged folder": partial(
            timed, promptc("render", library.folder, *request, cache=library.warm_cache)
        ),
        "render, bundle": partial(cold, "render", library.bundle, *request),
        "check --fix": partial(_fix, catalog.write(home / "fix", files), variants.edited(tenth, variants.FIXABLE)),
        "import": lambda: cold("import", sheet, "-o", lab.scratch("import")),
        "diff, two cold folders": partial(cold, "diff", library.folder, revised),
    }


def run(lab: Lab) -> Iterator[Table]:
    usual, largest = lab.usual_size, lab.sizes[-1]
    shapes = dict.fromkeys([(usual, 1), (largest, 1), (usual, _STRETCH)])
    trials = {(label, *shape): trial for shape in shapes for label, trial in _trials(lab, lab.library(*shape)).items()}
    medians = lab.compare(trials)
    by_size = {(label, size): figures for (label, size, stretch), figures in medians.items() if stretch == 1}
    by_text = {(label, stretch): figures for (label, size, stretch), figures in medians.items() if size == usual}
    units = ["ms", "peak MB"]
    yield growth("Commands as the catalog grows", lab.large_sizes, "prompts", by_size, units)
    yield growth(f"Commands as the text of {usual:,} prompts grows", [1, _STRETCH], "× text", by_text, units)
