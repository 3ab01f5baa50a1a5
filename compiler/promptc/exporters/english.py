"""Tags and expressions as instructions that a model can follow and a person can read."""

from collections.abc import Sequence

from jinja2 import nodes

from promptc_runtime import PromptcError
from promptc_runtime.model import Argument

from ..compile.outline import Notation, Writer
from ..compile.outline.expressions import TIGHTEST, Instead

OPEN, CLOSE = "⟦", "⟧"
"""Every bracket on a keyboard turns up in prompts' own text."""

_TAGS = {
    "if": "If {}:",
    "elif": "Otherwise, if {}:",
    "else": "Otherwise:",
    "endif": "End of if",
    "for": "For each {}:",
    "empty": "If there are none:",
    "endfor": "End of for each",
    "set": "Let {}",
    "endset": "End of the text that it stands for",
    "with": "Let {}",
    "endwith": "End of let",
    "filter": "Put the following through the Jinja filter {}:",
    "endfilter": "End of filter",
    "macro": "{} stands for:",
    "endmacro": "End of what it stands for",
    "import": "The macros below come from {}",
    "from": "From {}",
}
_COMPARISONS = {
    "eq": "is",
    "ne": "is not",
    "gt": "is more than",
    "gteq": "is at least",
    "lt": "is less than",
    "lteq": "is at most",
    "in": "is in",
    "notin": "is not in",
}
_FILTERS = {
    ("upper", 0): "{} in capitals",
    ("lower", 0): "{} in small letters",
    ("capitalize", 0): "{} with a capital first letter",
    ("title", 0): "{} with a capital to each word",
    ("trim", 0): "{} without white space at its ends",
    ("urlencode", 0): "{} encoded for a web address",
    ("tojson", 0): "{} as JSON",
    ("length", 0): "the length of {}",
    ("count", 0): "the length of {}",
    ("wordcount", 0): "the number of words in {}",
    ("first", 0): "the first of {}",
    ("last", 0): "the last of {}",
    ("sum", 0): "the sum of {}",
    ("sort", 0): "{} in order",
    ("join", 1): "{} joined by {}",
    ("replace", 2): "{} with {} replaced by {}",
    ("default", 1): "{}, or {} if that is not given",
    ("d", 1): "{}, or {} if that is not given",
    ("float", 0): "{} as a number",
    ("int", 0): "{} with its decimals cut off",
    ("date", 0): "{} as a date",
    ("date", 1): "{} as a {} date",
    ("money", 1): "{} as an amount in the currency {}",
    ("round", 0): "{} rounded to a whole number",
    ("round", 1): "{} rounded to {} decimals",
    ("decimals", 0): "{} with 2 decimals",
    ("decimals", 1): "{} with {} decimals",
    ("decimals", 2): "{} with {} decimals after a {}",
    ("decimals", 3): "{} with {} decimals after a {}, and {} between thousands",
}
"""By name and number of arguments."""
_LOOP = {
    "index": "this item's number, from 1",
    "index0": "this item's number, from 0",
    "length": "the number of items",
    "first": "this is the first item",
    "last": "this is the last item",
}
_TRUTH = {"boolean": ("is yes", "is no"), "number": ("is given and is not 0", "is not given or is 0")}
_BY_VALUE = "float int decimals money date round abs sum sort min max groupby map selectattr rejectattr".split()  # noqa: SIM905
_ROUNDING = ("round", "decimals", "money", "format")
_NOT_ROWS = ("map", "length", "count", "sum")
_OPERATIONS = (nodes.Filter, nodes.Compare, nodes.Concat, nodes.Test, nodes.CondExpr)


class English(Notation):
    """For one prompt. It keeps track of what is left to the model."""

    may_be_blank = ""

    def __init__(self, arguments: Sequence[Argument], tables: Sequence[str]) -> None:
        self.types = {argument["name"]: argument.get("type", "text") for argument in arguments}
        self.tables = set(tables)
        self.rows = set[str]()
        """The template's own names for a table's rows."""
        self.needs_values = False
        """Whether the template reads, compares or prints something as a number or a date."""
        self.rounds = self.has_open_currency = False
        self.calculations: dict[str, None] = {}
        self.currencies: dict[str, None] = {}
        self.date_styles: dict[str, None] = {}
        self.has_logic = self.has_marks_in_text = False

    def writer(self, instead: Instead) -> Writer:
        return _Words(self, instead)

    def text(self, text: str) -> str:
        self.has_marks_in_text |= OPEN in text or CLOSE in text
        return text

    def value(self, node: nodes.Node, write: Writer) -> str:
        if not isinstance(node, nodes.Name) and any(map(_goes_by_value, (node, *node.find_all(nodes.Expr)))):
            self.calculations[Writer()(node)] = None
        return OPEN + write(node) + CLOSE

    def tag(self, kind: str, words: str = "") -> str:
        if kind == "include":
            raise PromptcError("Its partials and loops multiply into too much text to write out.")
        self.has_logic = True
        return OPEN + _TAGS[kind].format(words) + CLOSE

    def is_rows(self, node: nodes.Node | None) -> bool:
        """Whether it gives rows of a table, and not just cells."""
        match node:
            case nodes.Name(name=name):
                return name in self.tables or name in self.rows
            case nodes.Getitem(node=nodes.Name(name=name)) | nodes.Getattr(node=nodes.Name(name=name)):
                return name in self.tables
            case nodes.Filter(name=name):
                return name not in _NOT_ROWS and self.is_rows(node.node)
        return False


def _is_of_loop(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Getattr) and node.node == nodes.Name("loop", "load") and node.attr in _LOOP


class _Words(Writer):
    """What has no words here keeps Jinja's spelling."""

    def __init__(self, english: English, instead: Instead) -> None:
        super().__init__(instead)
        self._english = english

    def __call__(self, node: nodes.Node, at_least: int = 0) -> str:
        self._english.needs_values |= _goes_by_value(node)
        self._english.rounds |= isinstance(node, nodes.Filter) and node.name in _ROUNDING
        if (text := self.instead(node)) is not None:
            return text
        match node:
            case nodes.Filter(name="money", args=[nodes.Const(value=code)]):
                self._english.currencies[code] = None
            case nodes.Filter(name="money"):
                self._english.has_open_currency = True
            case nodes.Filter(name="date", args=[nodes.Const(value=style)]):
                self._english.date_styles[style] = None
        if (phrase := self._phrase(node)) is None:
            return super().__call__(node, at_least)
        return f"({phrase})" if at_least and isinstance(node, _OPERATIONS) else phrase

    def _phrase(self, node: nodes.Node) -> str | None:
        english = self._english
        match node:
            case nodes.Name(name="today") if "today" not in english.types:
                return "today's date"
            case nodes.Getattr(attr=key) if _is_of_loop(node):
                return _LOOP[key]
            case nodes.Getitem(node=nodes.Name(name=name)) if name in english.tables and not _is_slice(node):
                return f"the row for {self(node.arg, 1)} in the table {self(node.node)}"
            case nodes.Getattr() if english.is_rows(node.node):
                return f'"{node.attr}" of {self(node.node, 1)}'
            case nodes.Getitem() if english.is_rows(node.node) and not _is_slice(node):
                return f"{self(node.arg, 1)} of {self(node.node, 1)}"
            case nodes.Filter(node=nodes.Node() as value, kwargs=[]) if (node.name, len(node.args)) in _FILTERS:
                return _FILTERS[node.name, len(node.args)].format(
                    *(self(each, TIGHTEST) for each in (value, *node.args))
                )
            case nodes.Compare():
                others = (f" {_COMPARISONS[other.op]} {self(other.expr, TIGHTEST)}" for other in node.ops)
                return self(node.expr, TIGHTEST) + "".join(others)
            case nodes.Concat():
                return " followed by ".join(self(part, TIGHTEST) for part in node.nodes)
            case nodes.Test(name="defined" | "undefined"):
                return f"{self(node.node, TIGHTEST)} is {'given' if node.name == 'defined' else 'not given'}"
            case nodes.CondExpr():
                otherwise = self(node.expr2) if node.expr2 else "nothing"
                return f"{self(node.expr1, 1)} if {self.condition(node.test)}, and otherwise {otherwise}"
        return None

    def condition(self, node: nodes.Node) -> str:
        match node:
            case nodes.And() | nodes.Or():
                return f"{self._side(node.left, node)} {node.operator} {self._side(node.right, node)}"
            case nodes.Not(node=nodes.Name() as name):
                return f"{self(name)} {self._truth(name)[1]}"
            case nodes.Not():
                return f"it is not so that {self._side(node.node, node)}"
            case nodes.Name():
                return f"{self(node)} {self._truth(node)[0]}"
        is_statement = isinstance(node, nodes.Compare | nodes.Test | nodes.Call) or _is_of_loop(node)
        return self(node) if is_statement else f"{self(node, TIGHTEST)} is not empty"

    def _side(self, node: nodes.Node, whole: nodes.Node) -> str:
        is_mixed = isinstance(node, nodes.And | nodes.Or | nodes.Not) and type(node) is not type(whole)
        return f"({self.condition(node)})" if is_mixed else self.condition(node)

    def _truth(self, name: nodes.Name) -> tuple[str, str]:
        if name.name not in self._english.types:
            return "is neither empty nor no", "is empty or no"
        return _TRUTH.get(self._english.types[name.name], ("is given", "is not given"))

    def loop(self, node: nodes.For) -> str:
        self._name_rows(node.target, node.iter)
        only = f" for which {self.condition(node.test)}" if node.test else ""
        return f"{self(node.target)} in {self(node.iter)}{only}"

    def assignment(self, node: nodes.Assign) -> str:
        self._name_rows(node.target, node.node)
        return f"{self(node.target)} be {self(node.node)}"

    def _name_rows(self, target: nodes.Node, value: nodes.Node) -> None:
        if self._english.is_rows(value) and isinstance(target, nodes.Name):
            self._english.rows.add(target.name)


def _goes_by_value(node: nodes.Node) -> bool:
    if isinstance(node, nodes.BinExpr):
        return not isinstance(node, nodes.And | nodes.Or)
    if isinstance(node, nodes.Filter):
        return node.name in _BY_VALUE
    return isinstance(node, nodes.Compare) and any(part.op in ("gt", "gteq", "lt", "lteq") for part in node.ops)


def _is_slice(node: nodes.Getitem) -> bool:
    return isinstance(node.arg, nodes.Slice)
