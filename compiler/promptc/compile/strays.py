"""Files that lie among the prompts without being one."""

import posixpath
import re
from dataclasses import replace

from ..diagnostics import Diagnostic, Source
from ..format.definitions import PromptFile
from ..format.document import Document
from ..format.heading import read_heading
from ..source.files import SETTINGS, original_of
from ..source.nodes import Node, Scalar
from ..source.reader import Reader
from ..source.salvage import top_level

_LEAVE_OUT = "If this file is not meant as a prompt, start its name, or its folder's, with `_`."


def report_extension(reader: Reader, path: str) -> None:
    reader.reads[path] = reader.files.fingerprint(path)
    better = re.sub(r"(\.\w+|\s+)$", "", posixpath.basename(path))
    help = f"Save it as plain text and call it `{better}`. Your computer may hide the ending. {_LEAVE_OUT}"
    reader.found.error(
        "wrong-extension", Source(path, "").span(), "This file's name does not end in `.yaml`, so it is not read.", help
    )


def report_stray(reader: Reader, document: Document[PromptFile]) -> bool:
    """True if the file is one, and so is not to be compiled. If it may be one, its errors say how to leave it out."""
    source, tree, definition = document.source, document.tree, document.definition
    if not (definition and definition.name) and _report_sync_copy(reader, source):
        return True
    if definition and not document.diagnostics and (definition.template or definition.messages):
        return False
    if tree and tree.data() in ("", {}):
        help = "Write `description:` and `template:` in it, or delete it."
        reader.found.error("empty-file", source.span(), "This file is empty.", help)
        return True
    likeness = read_heading(source).likeness
    if likeness == "sure" and (definition or not tree):
        return False
    first_line = source.span(tree.start if tree else 0).line
    if likeness != "sure" and re.fullmatch(r"(?i)(?:promptc(?: .*)?|settings)\.ya?ml", posixpath.basename(source.path)):
        help = f"Settings are read only from `{SETTINGS}`, spelt so, in the catalog's top folder."
        reader.found.error("not-a-prompt", first_line, "This file looks like settings, but is read as a prompt.", help)
        return True
    if (tree and not definition) or (likeness == "none" and (tree or top_level(source))):
        reader.found.error("not-a-prompt", first_line, "This file does not look like a prompt.", _what_to_do(tree))
        return True
    document.diagnostics[:] = map(_with_way_out, document.diagnostics)
    return False


def _report_sync_copy(reader: Reader, source: Source) -> bool:
    if not (original := original_of(source.path)):
        return False
    reader.reads[original] = fingerprint = reader.files.fingerprint(original)
    if fingerprint:
        help = f"Move what you want to keep into `{original}`, and delete this. Or give it another name."
        reader.found.error("sync-copy", source.span(), f"This looks like a sync tool's copy of `{original}`.", help)
    return bool(fingerprint)


def _what_to_do(tree: Node | None) -> str:
    parts = tree.children() if tree else []
    if any(isinstance(part.child("template"), Scalar) or part.child("messages") for part in parts):
        return "Each prompt has a file of its own, whose keys start their lines, with no name or `-` before them."
    return f"A prompt has keys such as `description:` and `template:`. {_LEAVE_OUT}"


def _with_way_out(diagnostic: Diagnostic) -> Diagnostic:
    if diagnostic.severity != "error":
        return diagnostic
    return replace(diagnostic, help=f"{diagnostic.help}\n{_LEAVE_OUT}".lstrip())
