"""The files that a template puts in: partials, which are templates too, and `verbatim` text."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import nodes

from promptc_runtime import limits, model

from ...diagnostics import Related, Source, Span
from ...format.heading import is_surely_prompt
from ...source.files import SETTINGS, is_prompt
from .. import documents
from .context import Context, Included, PromptState
from .parsing import parse_partial
from .parsing.tree import Parsed, in_quotes, whole_file
from .prose import commands
from .shapes import Locals, Shape

_MOST_INCLUDES = 2000

Walk = Callable[[PromptState, Parsed, Locals, Related], model.Template]
"""Checks a template, and gives its compiled form."""


def include(here: Context, node: nodes.Expr, names: Locals, walk: Walk) -> dict[str, Shape] | None:
    """Walk the partial that `node` names. Gives the names that it defines, or None if it cannot be read."""
    included, including = here.prompt.included, here.prompt.including
    span = here.parsed.span(node)
    path = _path(here, node, span)
    key = (path, *((name, shape.kind) for name, shape in names.items()))
    if path in including:
        chain = " includes ".join(f"`{step}`" for step in (*including[including.index(path) :], path))
        here.error("include-cycle", node, f"This never ends: {chain}.", "Remove one of these tags.")
    elif len(including) >= limits.NESTING or len(included) > _MOST_INCLUDES:
        here.error("too-deep", node, "Partials include each other too deeply here.", "Use fewer levels.")
    elif path and key not in included and not here.found.full and (memo := _read_partial(here, node, path, span)):
        included[key] = _walk(here.prompt, memo, names.new_child(), span, walk)
    if key not in included:
        here.prompt.is_whole = False
        return None
    here.template.setdefault("partials", {})[node.as_const()] = included[key].digest
    return included[key].exports


def _read_partial(here: Context, node: nodes.Expr, path: str, span: Span) -> dict[str, Any] | None:
    """The file's memo, with its tree. All prompts share that, so a sound partial is decoded and parsed once."""
    if documents.is_document(path):
        fix = here.fix.write(here.parsed.tag_at(node.lineno), f"{{{{ verbatim({here.parsed.typed(node)}) }}}}")
        fix = fix if isinstance(here.parsed.parent(node), nodes.Include) else None
        message = f"`{path}` is a document, not a template."
        here.error("not-available", node, message, "`verbatim` puts in its text.", fix)
        return None
    if _is_spreadsheet(here, node, path) or not (content := here.scope.reader.read(path, span, limits.SOURCE_BYTES)):
        return None
    if "parsed" not in content.memo:
        if not (source := _source(here, path, span, is_template=True)):
            return None
        content.memo["parsed"] = parse_partial(source)
    return content.memo


def _walk(prompt: PromptState, memo: dict[str, Any], names: Locals, span: Span, walk: Walk) -> Included:
    parsed = memo["parsed"]
    prompt.including.append(parsed.text.source.path)
    try:
        template = walk(prompt, parsed, names, Related(span, "included here"))
    finally:
        prompt.including.pop()
    encoded, blob, digest = memo.get("stored", (None, b"", ""))
    if encoded != template:  # it holds the digests of the files that it names, which may have changed
        blob = model.encode(template)
        memo["stored"] = template, blob, (digest := model.digest(blob))
    prompt.blobs[digest] = blob
    return Included(digest, {name: shape for name, shape in names.maps[0].items() if not name.startswith("_")})


def verbatim(here: Context, node: nodes.Expr) -> None:
    reader, span, text = here.scope.reader, here.parsed.span(node), None
    if not (path := _path(here, node, span)) or _is_spreadsheet(here, node, path):
        return
    if documents.is_document(path):
        content = reader.read(path, span, limits.ATTACHMENT_BYTES)
        read = documents.read_text(reader, path, span, content) if content else None
        text = read.text if read else None
    elif source := _source(here, path, span, is_template=False):
        commands.report(here.found, whole_file(source))
        text = source.text
    if text is not None:
        here.template.setdefault("verbatim", {})[node.as_const()] = here.prompt.store(text.encode())


def _path(here: Context, node: nodes.Expr, span: Span) -> str | None:
    if isinstance(node, nodes.Const) and isinstance(node.value, str):
        return here.scope.reader.resolve(node.value, span)
    is_path = re.fullmatch(r"[\w/-]+\.\w+", typed := here.parsed.typed(node))
    fix = here.fix.write(node, in_quotes(typed), sure=True) if is_path else None
    help = "" if fix else 'It looks like `"tone.md"`. To choose between files, put each in a branch of an `{% if %}`.'
    here.error("not-available", node, "A file's path must be written out, between quotes.", help, fix)
    here.prompt.is_whole = False
    return None


def _is_spreadsheet(here: Context, node: nodes.Expr, path: str) -> bool:
    """Reports it if so."""
    if is_spreadsheet := path.lower().endswith((".xlsx", ".xls")):
        help = f"Name it under `tables`, as in `prices: {path}`. Then `{{{{ prices }}}}` puts it in."
        here.error("not-available", node, f"`{path}` is a spreadsheet, not text.", help, parts={"kind": "spreadsheet"})
    return is_spreadsheet


def _source(here: Context, path: str, span: Span, *, is_template: bool) -> Source | None:
    """The text of a file, unless it is a prompt or the settings."""
    if not (source := here.scope.reader.source(path, span)):
        return None
    files = here.scope.reader.files
    for name in (path, Path(files.found[path].location).relative_to(files.root).as_posix()):  # it may be a link
        is_yaml = is_prompt(name) or (is_template and name.lower().endswith((".yaml", ".yml")))
        if name == SETTINGS:
            what, help = "the settings", "Every prompt has the settings' variables already, as in `{{ company }}`."
        elif is_yaml and is_surely_prompt(source):
            what = "a prompt"
            help = 'Move the shared text to a file such as `_shared.md`. Both then `{% include "_shared.md" %}`.'
        else:
            continue
        message = f"`{path}` is {what}, so its keys and comments would be sent too."
        here.found.error("includes-prompt", span, message, help)
        return None
    return source
