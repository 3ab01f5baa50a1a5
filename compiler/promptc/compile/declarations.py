"""The variables, tables and arguments that a prompt, or the settings, declares."""

from itertools import combinations

from ..diagnostics import Findings, Related
from ..format.definitions import PromptFile, SettingsFile
from ..format.names import check_argument_names
from ..format.validation import Validated
from ..source.nodes import Map
from .analysis.prose import commands, unfilled
from .analysis.scope import Aspect, Scope
from .arguments import lower_argument
from .locales import UNREAD, read_locale
from .table_values import read_table

_GROUPS = {"variables": "variable", "tables": "table", "arguments": "argument"}


def declare(scope: Scope, validated: Validated[PromptFile] | Validated[SettingsFile]) -> list[str]:
    """Put them in `scope`. Returns the names that no template could write."""
    found, root, definition = scope.reader.found, validated.root, validated.value
    bad_names = _check_names(found, root, definition)
    scope.locale = _locale(scope, definition.locale, root)
    scope.variables |= definition.variables
    if variables := root.child("variables"):
        unfilled.warn_of_tags(scope.reader.found, variables, "A variable")
        for scalar in variables.scalars():
            commands.report(found, scalar)
    for name, table in definition.tables.items():
        node = root.at("tables", name)
        scope.variables[name] = None if node in validated.damaged else read_table(scope, name, table, node)
    scope.is_open = any(gone[0] in _GROUPS and len(gone) < 3 for gone in validated.lost) or (
        bool(validated.lost) and root.at("arguments").data() == ""
    )
    own = {}  # apart from `scope`, so that `choices_from` sees a shared table that has an argument's name
    for name, argument in definition.arguments.items():
        node = root.at("arguments", name)
        own[name] = None if node in validated.damaged else lower_argument(scope, name, argument, node)
    scope.own = own
    return bad_names


def _locale(scope: Scope, typed: str | None, root: Map) -> str | None:
    """The file's own locale, or else the catalog's."""
    if typed:
        return read_locale(scope.reader.found, typed, root.at("locale"))
    scope.settings.note_use(scope.reader, Aspect.LOCALE)
    if scope.settings.provides.get(Aspect.LOCALE) == UNREAD:
        scope.may_be_unread()  # reports the settings' mistakes, since numbers would be misread without their locale
    return scope.settings.locale


def _check_names(found: Findings, root: Map, definition: PromptFile | SettingsFile) -> list[str]:
    groups = {key: names for key in _GROUPS if (names := getattr(definition, key))}
    for first, second in combinations(groups, 2):
        for name in filter(groups[first].__contains__, groups[second]):
            related = Related(root.key_at(first, name).span, f"the {_GROUPS[first]}")
            message = f"`{name}` is the name of a {_GROUPS[first]} already."
            found.error("duplicate-key", root.key_at(second, name).span, message, "Rename one.", None, related)
    taken = {name for names in groups.values() for name in names}
    return [name for key in _GROUPS for name in check_argument_names(found, root, key, taken)]
