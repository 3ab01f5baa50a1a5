"""Puts a script, the modules that it imports, and styles into one HTML document. A chat app loads nothing else."""

import re
from collections.abc import Sequence
from pathlib import Path

from promptc_runtime.version import __version__

# The scripts have only named imports and exported declarations, and the linter keeps circles out of them.
_IMPORT = re.compile(r'^import \{([\w\s,]*)\} from "(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function|class|const) (\w+))", re.MULTILINE)


def document(script: Path, styles: Sequence[Path]) -> str:
    modules: dict[Path, str] = {}
    _add_module(script, modules)
    code = "\n".join(modules.values())
    css = "".join(style.read_text(encoding="utf-8") for style in styles)
    return (
        f'<!doctype html>\n<html lang="en" data-version="{__version__}">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>Prompts</title>\n'
        f"<style>\n{css}</style>\n"
        f'<body>\n<script type="module">\n{code}</script>\n</body>\n</html>\n'
    )


def _add_module(file: Path, modules: dict[Path, str]) -> None:
    """Add it after those that it imports, as a function that is called at once and gives its exports."""

    def imported(statement: re.Match[str]) -> str:
        other = (file.parent / statement[2]).resolve()
        if other not in modules:
            _add_module(other, modules)
        return f"const {{{statement[1].replace(' as ', ': ')}}} = {_variable(other)};"

    source = _IMPORT.sub(imported, file.read_text(encoding="utf-8"))
    exports = ", ".join(_EXPORT.findall(source))
    modules[file] = f"const {_variable(file)} = (() => {{\n{_EXPORT.sub('', source)}return {{{exports}}};\n}})();\n"


def _variable(file: Path) -> str:
    return f"${file.parent.name}_{file.stem}"
