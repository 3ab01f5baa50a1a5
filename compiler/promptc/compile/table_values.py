"""From a spreadsheet to what prompts use: a table with its keys, and the choices in one of its columns."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from jinja2 import nodes

from promptc_runtime import RequestError, limits, model
from promptc_runtime import tables as runtime
from promptc_runtime.arguments import choice_key, convert
from promptc_runtime.words import closest, listed, quoted

from ..diagnostics import Findings
from ..format import definitions
from ..format.document import read_document
from ..format.names import TABLES
from ..format.table_files import report_path_in_choices_from
from ..source import edits
from ..source.files import SETTINGS
from ..source.nodes import Node, Scalar
from . import tables
from .analysis.scope import Scope
from .analysis.shapes import UNKNOWN
from .analysis.templates import Templates

_REFERENCE = re.compile(r"""\s*([^.\[]*?)\s*(?:\.(.*?)|\[["'](.*)["']\])?\s*""", re.DOTALL)
"""`prices`, `prices.Region` or `prices["Unit price"]`."""


def options_of(definition: definitions.Table, locale: str | None) -> tables.Options:
    key = " ".join((definition.key or "").split())
    return tables.Options(
        sheet=definition.sheet or None,
        header=definition.header or None,
        hidden_rows=definition.hidden_rows,
        leave_out=definition.leave_out,
        keep=definition.keep,
        read_as={" ".join(heading.split()): way for heading, way in definition.read_as.items()},
        locale=locale,
        expected=[key] if key else [],
    )


def read_table(scope: Scope, name: str, definition: definitions.Table, node: Node) -> runtime.Table | None:
    """None if it has a mistake."""
    reader, span = scope.reader, node.at("file").span
    path = reader.resolve(definition.file, span)
    if path and not path.lower().endswith(TABLES):
        help = "Save it as an Excel workbook (`.xlsx`), or as CSV with the encoding UTF-8."
        reader.found.error("bad-table", span, f"`{path}` is not a kind of file that can be a table.", help)
        return None
    if not path or not (content := reader.read(path, span, limits.ATTACHMENT_BYTES)):
        return None
    if b"\n=======" in content.data and not path.lower().endswith(tables.WORKBOOKS):
        reported = len(reader.found)
        reader.text(path, content.data)
        if any(found.code == "merge-conflict" for found in reader.found[reported:]):
            return None
    options = options_of(definition, scope.locale)
    request = repr(options)
    if request not in content.memo:
        content.memo[request] = tables.load(content.data, path, options)
    match result := content.memo[request]:
        case tables.TableError(answers=[_, *_]):
            _report(reader.found, name, node, f"`{path}` needs an answer. {result.message}", result)
        case tables.TableError():
            _report(reader.found, name, node, f"`{path}` cannot be a table. {result.message}", result)
        case tables.NoColumn(heading, known):
            typed = node.scalar("key") if heading in options.expected else _key_for(node.at("read_as"), heading)
            _no_column(reader.found, typed, heading, f"`{path}`", known)
    return result if isinstance(result, runtime.Table) else None


def _key_for(group: Node, heading: str) -> Scalar:
    typed = next(name for name in group.data() if " ".join(name.split()) == heading)
    return group.key_at(typed)  # type: ignore[return-value]


def _report(found: Findings, name: str, node: Node, message: str, error: tables.TableError) -> None:
    """At the table's definition, with a fix that writes each answer into it."""

    def answered(answer: tables.Answer, text: str) -> str:
        text = edits.expand(text, ("tables", name), "file")
        if answer.value == []:
            return edits.remove(text, ("tables", name, *answer.key))
        return edits.put(text, ("tables", name, *answer.key), answer.value)

    answers = error.answers if edits.is_affordable(found, node.source) else ()
    fixes = [edits.fix(node.source, answer.title, partial(answered, answer), sure=False) for answer in answers]
    found.error("bad-table", (node.child(error.key) or node.at("file")).span, message, error.help, fixes)


def store_table(templates: Templates, scope: Scope, table: runtime.Table) -> str:
    """Add a table to a prompt's content, and give its digest. A hidden column goes in only if a template names it."""
    named = set()
    for node, name in _names(templates) if table.hidden else ():
        if any(owner.may_be_row_of(table) for owner in scope.owners.get(id(node), [UNKNOWN])):
            named.add(name)
    digest, content = tables.stored_form(table, named)
    templates.blobs[digest] = content
    return digest


def _names(templates: Templates) -> Iterator[tuple[nodes.Node, object]]:
    """What may be a column's heading: `row.Cost`, `row["Cost"]`, `row.get("Cost")` or `sort(attribute="Cost")`."""
    for tree in (parsed.tree for parsed in templates.seen if parsed.tree):
        for node in tree.find_all((nodes.Getattr, nodes.Getitem, nodes.Call, nodes.Filter)):
            match node:
                case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=name)):
                    yield node, name
                case nodes.Call(node=nodes.Getattr(attr="get") as method, args=[nodes.Const(value=name), *_]):
                    yield method, name
                case nodes.Filter():
                    yield from _attributes(node)


def _attributes(node: nodes.Filter) -> Iterator[tuple[nodes.Node, object]]:
    """The headings that a filter is given."""
    given = [keyword.value for keyword in node.kwargs if keyword.key == "attribute"]
    if node.name in ("selectattr", "rejectattr", "groupby", "sum"):
        given += node.args[:1]
    for attribute in given:
        if isinstance(attribute, nodes.Const):
            for name in (attribute.value, *str(attribute.value).split(",")):
                yield attribute, name


def ask_about_columns(scope: Scope, root: Node) -> None:
    """Ask how a column is written, where the prompt whose tree is `root` needs to know and the cells do not tell."""
    for name in sorted(scope.used):
        if not isinstance(table := scope.variable(name), runtime.Table):
            continue
        for heading, question in table.memo["questions"].items():
            column = table.digest, heading
            if column not in scope.unclear_columns or not (node := _definition(scope, name, root)):
                continue
            answers = question.answers
            if column in scope.calculated_columns:
                answers = [answer for answer in answers if answer.value != "text"]
            problem = "needs an answer" if answers else "has a column that cannot be calculated with"
            error = tables.TableError(question.message, question.help, answers)
            _report(scope.reader.found, name, node, f"The table `{name}` {problem}. {question.message}", error)


def _definition(scope: Scope, name: str, root: Node) -> Node | None:
    if name in scope.variables:
        return root.find("tables", name)
    source = scope.reader.source(SETTINGS)
    tree = read_document(source, definitions.SettingsFile).tree if source else None
    return tree.find("tables", name) if tree else None


def _no_column(found: Findings, typed: Scalar, column: str, table: str, columns: list[str]) -> None:
    _not_there(found, typed, column, f"{table} has no column {quoted(column)}.", "Its columns", columns)


def _not_there(found: Findings, typed: Scalar, word: str, message: str, others: str, known: list[str]) -> None:
    start, guess = typed.value.rfind(word), closest(word, known)
    fix = None
    if guess and start >= 0:
        fix = typed.fix(f"Write `{guess}`", (start, start + len(word), guess), sure=False)
    if guess:
        help = f"Did you mean `{guess}`?"
    elif known:
        help = f"{others} are {listed(known, 'and')}."
    else:
        help = "Add it under `tables`, with its file."
    found.error("bad-table", typed.span, message, help, fix)


def choices_from(scope: Scope, argument: model.Argument, node: Node) -> model.SharedChoices | None:
    """None if there is a mistake."""
    found, typed = scope.reader.found, node.scalar("choices_from")
    parts = _REFERENCE.fullmatch(typed.value)
    name, column = (parts[1], parts[2] or parts[3]) if parts else (typed.value, None)
    table = scope.variable(name)
    if isinstance(table, runtime.Table) and (column or table.key) in (*table.columns, *table.hidden):
        return _choices(found, typed, argument, table, column or table.key or "")
    if typed.value.lower().endswith(TABLES):
        report_path_in_choices_from(found, argument["name"], typed)
    elif isinstance(table, runtime.Table):
        if column:
            _no_column(found, typed, column, f"The table `{name}`", table.columns)
        else:
            _no_key(found, typed, name, table.columns)
    elif table is not None or not (name in scope.variables or scope.may_be_unread()):
        known = [name for name in scope if isinstance(scope.variable(name), runtime.Table)]
        _not_there(found, typed, name, f"There is no table called {quoted(name)}.", "The tables", known)
    return None


def _no_key(found: Findings, typed: Scalar, name: str, columns: list[str]) -> None:
    help = f"Name a column, as in `{name}.{columns[0]}`, or give the table a `key`."
    fixes = [typed.fix(f"Write `{name}.{c}`", (0, len(typed.value), f"{name}.{c}"), sure=False) for c in columns[:5]]
    found.error("bad-table", typed.span, f"The table `{name}` has no `key` to take choices from.", help, fixes)


def _choices(
    found: Findings, typed: Scalar, argument: model.Argument, table: runtime.Table, column: str
) -> model.SharedChoices | None:
    choices = _distinct(table, column)
    request = f"problem as {argument['type']} in {argument.get('locale')}"
    if request not in choices.memo:
        choices.memo[request] = _problem(argument, choices)
    if problem := choices.memo[request]:
        found.error("bad-table", typed.span, f"The column {quoted(column)} cannot give choices.", problem)
        return None
    return choices


def _distinct(table: runtime.Table, column: str) -> model.SharedChoices:
    request = f"choices {column}"
    if request not in table.memo:
        texts = (row[column].strip() for row in table)
        table.memo[request] = model.SharedChoices(dict.fromkeys(text for text in texts if text))
    return table.memo[request]  # type: ignore[no-any-return]


def _problem(argument: model.Argument, choices: Iterable[str]) -> str:
    if argument["type"] == "boolean":
        return "A boolean is always yes or no. Remove `type` or `choices_from`."
    seen: dict[object, str] = {}
    for choice in choices:
        try:
            if argument["type"] in ("number", "date"):
                convert(argument, choice)
        except RequestError:
            return f"{quoted(choice)} is not a {argument['type']}. Mend the cell, or remove `type`."
        if (first := seen.setdefault(choice_key(argument, choice), choice)) != choice:
            return f"{quoted(first)} and {quoted(choice)} would be the same choice. Spell them alike, or further apart."
    return "" if seen else "It is empty."
