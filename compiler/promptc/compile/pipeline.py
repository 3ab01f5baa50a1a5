"""Compiles one file: its bytes, to a tree, to a definition, to a prompt that has passed its examples."""

import unicodedata

from promptc_runtime import limits, model

from ..diagnostics import Findings, Source, errors_in, fixes, unique
from ..format.definitions import PromptFile, as_typed
from ..format.document import Document, read_document
from ..format.heading import read_heading
from ..format.names import check_prompt_name, name_from_path
from ..source.files import Files, decode, is_misnamed_prompt, portable_name
from ..source.reader import Reader
from .analysis.scope import Aspect, Settings
from .examples import try_prompt
from .lowering import Lowering
from .settings import read_settings
from .strays import report_extension, report_stray
from .unit import SettingsUnit, Unit


def compile_settings(files: Files, folder_name: str, last: model.Info | None) -> tuple[Settings, SettingsUnit]:
    reader = Reader(files)
    name = portable_name(folder_name)
    settings = read_settings(reader, last or model.Info(name=name), name)
    return settings, SettingsUnit(settings.info, reader.reads, settings.provides, unique(reader.found), reader.mentions)


def compile_prompt(files: Files, settings: Settings, path: str, *, is_preview: bool = False) -> Unit:
    reader = Reader(files)
    unit = Unit(path, name_from_path(path), reader.reads, reader.uses)
    settings.note_use(reader, Aspect.RULES)
    try:
        _read_and_compile(reader, settings, unit)
    except Exception as error:  # a fault of ours on one file must not stop the others
        message = f"promptc failed on this file, with {type(error).__name__}. This is a fault in promptc."
        reader.found.error("unreadable-file", Source(path, "").span(), message, "Please report it, with the file.")
        unit.prompt = unit.untested = None
    if not unit.prompt:
        _salvage(reader, unit)
    unit.diagnostics, unit.warned = unique(reader.found), bool(reader.found)
    if is_preview:
        unit.mentions = reader.mentions
    return unit


def _read_and_compile(reader: Reader, settings: Settings, unit: Unit) -> None:
    if is_misnamed_prompt(unit.path):
        report_extension(reader, unit.path)
    elif source := reader.source(unit.path):
        document = read_document(source, PromptFile)
        if not report_stray(reader, document):
            _compile(reader, settings, document, unit)
            if not document.tree and len(fixes.compatible(reader.found)) == len(reader.found):
                _look_past_fixes(reader, settings, source, unit)


def _salvage(reader: Reader, unit: Unit) -> None:
    """How a file with an error is to be listed. A `draft` line must hide it in whatever encoding it was saved."""
    try:
        content = reader.files.read(unit.path).data[: limits.SOURCE_BYTES]
    except (OSError, KeyError):
        unit.is_prompt = unit.is_read = False
        return
    text = decode(content.replace(b"\0", b"").decode(errors="ignore").encode())
    likeness, unit.name, unit.aliases, unit.title, unit.tags, unit.draft = read_heading(Source(unit.path, text))
    unit.is_prompt = likeness == "sure" and not is_misnamed_prompt(unit.path)
    unit.is_prompt &= not any(found.code == "sync-copy" for found in reader.found)


def _look_past_fixes(reader: Reader, settings: Settings, source: Source, unit: Unit) -> None:
    """Where each slip in the layout has one sure meaning, also report the mistakes that they hide."""
    slips, reader.found = reader.found, Findings()
    edits = [edit for slip in slips if slip.fix for edit in slip.fix.edits]
    mended = Source(source.path, fixes.apply(source.text, edits))
    _compile(reader, settings, read_document(mended, PromptFile), unit)
    slips += [fixes.in_original(hidden, mended, source, edits) for hidden in errors_in(reader.found)]
    reader.found, unit.prompt, unit.untested = slips, None, None


def _compile(reader: Reader, settings: Settings, document: Document[PromptFile], unit: Unit) -> None:
    reader.found += document.diagnostics
    if not (validated := document.validated):
        return
    found, root = reader.found, validated.root
    definition = validated.value
    unit.draft, unit.tags, unit.title = definition.draft, definition.tags, definition.title
    unit.examples = [
        (e.name, {name: as_typed(value) for name, value in e.arguments.items()}) for e in definition.examples
    ]
    if definition.name is None:
        check_prompt_name(found, unit.name, root.source.span(), is_typed=False)
    else:
        unit.name = unicodedata.normalize("NFC", definition.name)
        check_prompt_name(found, unit.name, root.at("name").span, is_typed=True)
    aliases = unit.aliases = [unicodedata.normalize("NFC", alias) for alias in definition.aliases]
    for n, alias in enumerate(aliases):
        check_prompt_name(found, alias, root.at("aliases", n).span, is_typed=True)
    is_valid = not found.failed
    lowering = Lowering(reader, settings, validated)
    prompt = unit.untested = lowering.prompt(unit.name, aliases)
    if prompt:
        try_prompt(found, prompt, definition.examples, root, lowering.templates.doubts)
    if settings.rules and is_valid:
        settings.rules.check(found, root)
    unit.prompt = None if found.failed else prompt
