"""The variables, tables and arguments that a prompt, or the settings, declares."""

from itertools import combinations

from promptc_runtime import model

from ..diagnostics import Findings, Related
from ..format.definitions import Argument, PromptFile, SettingsFile
from ..format.names import check_argument_names
from ..format.validation import Validated
from ..source.nodes import Map, Node
from .analysis.prose import commands
from .analysis.prose.unfilled import warn_of_tags
from .analysis.scope import Scope
from .arguments import lower_argument
from .table_values import choices_from, read_table

_GROUPS = {"variables": "variable", "tables": "table", "arguments": "argument"}


def declare(scope: Scope, validated: Validated[PromptFile] | Validated[SettingsFile]) -> list[str]:
    """Put them in `scope`. Returns the names that no template could write."""
    found, root, definition = scope.reader.found, validated.root, validated.value
    bad_names = _check_names(found, root, definition)
    if variables := root.child("variables"):
        warn_of_tags(found, variables, "A variable")
        for scalar in variables.scalars():
            commands.report(found, scalar)
    scope.variables |= definition.variables
    for name, table in definition.tables.items():
        node = root.at("tables", name)
        scope.variables[name] = None if node in validated.damaged else read_table(scope.reader, table, node)
    scope.is_open = any(gone[0] in _GROUPS and len(gone) < 3 for gone in validated.lost) or (
        bool(validated.lost) and root.at("arguments").data() == ""
    )
    scope.own = {
        name: None if (node := root.at("arguments", name)) in validated.damaged else _lower(scope, name, argument, node)
        for name, argument in definition.arguments.items()
    }
    return bad_names


def _check_names(found: Findings, root: Map, definition: PromptFile | SettingsFile) -> list[str]:
    groups = {key: names for key in _GROUPS if (names := getattr(definition, key))}
    for first, second in combinations(groups, 2):
        for name in filter(groups[first].__contains__, groups[second]):
            related = Related(root.key_at(first, name).span, f"the {_GROUPS[first]}")
            message = f"`{name}` is the name of a {_GROUPS[first]} already."
            found.error("duplicate-key", root.key_at(second, name).span, message, "Rename one.", None, related)
    taken = {name for names in groups.values() for name in names}
    return [name for key in _GROUPS for name in check_argument_names(found, root, key, taken)]


def _lower(scope: Scope, name: str, argument: Argument, node: Node) -> model.Argument | None:
    found = scope.reader.found
    if argument.choices_from is None:
        return lower_argument(found, name, argument, node)
    if other := next((key for key in ("choices", "suggestions") if getattr(argument, key)), None):
        related = Related(node.key_at(other).span, "conflicts with this")
        span, message = node.key_at("choices_from").span, f"An argument has `{other}` or `choices_from`, not both."
        found.error("conflicting-keys", span, message, "Remove one of the two.", None, related)
        return None
    choices = choices_from(scope, model.Argument(name=name, required=True, type=argument.type), node)
    return lower_argument(found, name, argument, node, choices) if choices else None
