"""Reads and checks `promptc.yaml`."""

from promptc_runtime import model
from promptc_runtime.tables import Table

from ..diagnostics import Diagnostic, errors_in
from ..format.definitions import SettingsFile
from ..format.document import read_document
from ..format.validation import Validated
from ..source.files import SETTINGS
from ..source.nodes import Map
from ..source.reader import Reader
from .analysis.prose.unfilled import warn_of_tags
from .analysis.scope import Aspect, Scope, Settings
from .declarations import declare
from .locales import UNREAD


def read_settings(reader: Reader, fallback: model.Info, folder_name: str) -> Settings:
    """`fallback` is how the server goes on introducing itself while the file is broken."""
    validated = _read(reader)
    settings = _define(reader, validated, folder_name) if validated else Settings(model.Info(name=folder_name))
    mistakes = errors_in(reader.found)
    if not all(validated and _is_about_a_table(mistake, validated.root) for mistake in mistakes):
        settings = Settings(fallback, locale=settings.locale)
    elif validated and validated.value.rules is not None:
        _read_rules(reader, settings, validated.value.rules, validated.root)
    settings.mistakes = mistakes
    shared = {name: ["argument", argument] for name, argument in settings.arguments.items()}
    for name, value in settings.variables.items():
        shared[name] = ["table", value.digest] if isinstance(value, Table) else ["variable", value]
    shared |= {Aspect.NAME: [settings.info["name"]], Aspect.ORDER: [*settings.arguments]}
    if mistakes:
        shared[Aspect.MISTAKES] = [str(reader.reads)]
    settings.provides |= {key: model.digest(model.encode(value)) for key, value in shared.items()}
    if settings.locale:
        settings.provides[Aspect.LOCALE] = settings.locale
    elif mistakes and _names_a_locale(mistakes):
        settings.provides[Aspect.LOCALE] = UNREAD
    return settings


def _names_a_locale(mistakes: list[Diagnostic]) -> bool:
    """Whether broken settings seem to have the key, which has then not been read."""
    texts = (mistake.span.source.text for mistake in mistakes if mistake.span.source.path == SETTINGS)
    return any(line.lstrip().startswith("locale") for text in texts for line in text.splitlines())


def _read(reader: Reader) -> Validated[SettingsFile] | None:
    reader.reads[SETTINGS] = reader.files.fingerprint(SETTINGS)
    if not reader.reads[SETTINGS] or not (source := reader.source(SETTINGS)):
        return None
    document = read_document(source, SettingsFile)
    reader.found += document.diagnostics
    if document.tree and not document.validated and document.tree.data():
        help = "Write one `key: value` a line, such as `name: acme`."
        reader.found.error("wrong-type", document.tree.span, "The settings must be a group of keys.", help)
    return document.validated


def _define(reader: Reader, validated: Validated[SettingsFile], folder_name: str) -> Settings:
    definition = validated.value
    info = model.Info(name=(definition.name or "").strip() or folder_name)
    for key in ("title", "instructions"):
        if text := getattr(definition, key):
            info[key] = text
            warn_of_tags(reader.found, validated.root.child(key), f"`{key}`")
    declare(scope := Scope(reader, Settings(info)), validated)
    variables = {name: value for name, value in scope.variables.items() if value is not None}
    arguments = {name: argument for name, argument in scope.own.items() if argument}
    return Settings(info, variables, arguments, locale=scope.locale, unread_tables=scope.unread_tables())


def _is_about_a_table(mistake: Diagnostic, root: Map) -> bool:
    """Such a mistake takes away only that table, and the arguments whose choices it gives."""
    tables = root.child("tables")
    is_in_its_file = mistake.span.source.path != SETTINGS
    return (
        mistake.code == "bad-table"
        or is_in_its_file
        or bool(tables and tables.start <= mistake.span.start < tables.end)
    )


def _read_rules(reader: Reader, settings: Settings, typed: str, root: Map) -> None:
    from ..format.rules import read_rules  # jsonschema is slow to import

    span = root.at("rules").span
    if (path := reader.resolve(typed, span)) and (source := reader.source(path, span)):
        settings.rules = read_rules(reader.found, source, span)
        settings.provides[Aspect.RULES] = str(reader.reads[path])
