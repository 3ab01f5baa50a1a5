"""Every command with ten times the prompts, and with ten times the text in each."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ..corpus import catalog, variants
from ..lab import Lab, Library, Trial, cold, promptc, timed
from ..report import Table, grid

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
    libraries = {f"{size:,} prompts": lab.library(size) for size in (usual, largest)}
    libraries[f"{usual:,} with ten times the text"] = lab.library(usual, _STRETCH)
    trials = {
        (label, column): trial
        for column, library in libraries.items()
        for label, trial in _trials(lab, library).items()
    }
    yield grid("Commands, as the catalog grows", "ms; peak MB", lab.compare(trials))
