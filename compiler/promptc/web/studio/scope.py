"""What the open file's wording can use, for the buttons that put things in. It is known even while it has mistakes."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from promptc_runtime.model import Json
from promptc_runtime.tables import Table

from ...compile.analysis.scope import Scope
from ...compile.declarations import declare
from ...compile.unit import Unit
from ...diagnostics import Source
from ...format.definitions import PromptFile
from ...format.document import read_document
from ...format.names import is_argument_name
from ...source.files import is_prompt
from ...source.reader import Reader
from .. import filling
from .session import Session
from .working import Working

_MOST_NAMES = 200


def scope(session: Session, file: Working, unit: Unit | None) -> Json:
    """Shared text is also offered the blanks of the prompt that it is seen through."""
    settings, _ = session.listing.settings_with(file.overlays)
    names = Scope(Reader(session.listing.files), settings)
    if is_prompt(file.path):
        if validated := read_document(Source(file.path, file.text or ""), PromptFile).validated:
            declare(names, validated)
    elif unit and unit.untested:
        names.own = {argument["name"]: argument for argument in unit.untested.entry["arguments"]}
    known = dict.fromkeys(names)
    values = {name: value for name in known if (value := names.variable(name)) is not None}
    texts = {name: value for name, value in values.items() if not isinstance(value, Table)}
    return {
        "blanks": filling.fields(filter(None, (names.argument(name) for name in known if name not in values))),
        "variables": list(islice(_dotted(texts), _MOST_NAMES)),
        "tables": [_table(name, value) for name, value in values.items() if isinstance(value, Table)],
        "unread_tables": names.unread_tables(),
        "locale": names.locale or settings.locale or "",
    }


def _dotted(group: dict[str, Any]) -> Iterator[str]:
    for name in filter(is_argument_name, group):
        if isinstance(group[name], dict):
            yield from (f"{name}.{inner}" for inner in _dotted(group[name]))
        else:
            yield name


def _table(name: str, table: Table) -> Json:
    return {
        "name": name,
        "columns": table.columns,
        "key": table.key,
        "keys": list(islice(table.by_key, _MOST_NAMES)),
        "size": len(table),
        "digest": table.digest,
    }
