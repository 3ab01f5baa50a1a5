"""The names that one prompt's templates can use, and which of them they do use."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NewType

from promptc_runtime import model
from promptc_runtime.tables import Table

from ...diagnostics import Diagnostic
from ...source.reader import Reader
from . import shapes
from .shapes import Shape

if TYPE_CHECKING:
    from ...format.rules import Rules


ValueName = NewType("ValueName", str)
"""The name of a variable, a table or a shared argument."""


class Aspect(StrEnum):
    """What else of the settings a prompt can depend on. Each holds a space, which no `ValueName` does."""

    NAME = "the name"
    ORDER = "the order of arguments"
    RULES = "the house rules"
    MISTAKES = "the mistakes"
    LOCALE = "the locale"


@dataclass
class Settings:
    """What all of a catalog's prompts share."""

    info: model.Info
    variables: dict[str, Any] = field(default_factory=dict)
    """Tables among them."""
    arguments: dict[str, model.Argument] = field(default_factory=dict)
    rules: "Rules | None" = None
    mistakes: list[Diagnostic] = field(default_factory=list)
    """The errors that keep some or all of the variables and arguments from being known."""
    provides: dict[str, str] = field(default_factory=dict)
    """A fingerprint for each `Aspect` and `ValueName`."""
    locale: str | None = None
    unread_tables: list[str] = field(default_factory=list)
    """The names of the tables that have a mistake."""

    def note_use(self, reader: Reader, key: Aspect | ValueName) -> None:
        reader.uses[key] = self.provides.get(key)


class Scope:
    """A loop's names hide the prompt's own, which hide the shared ones."""

    def __init__(self, reader: Reader, settings: Settings) -> None:
        self.reader, self.settings = reader, settings
        self.own: dict[str, model.Argument | None] = {}
        self.variables: dict[str, Any] = {}
        """The prompt's own arguments, and its variables and tables. None is one whose mistake was reported."""
        self.local: dict[str, Shape] = {}
        """What the `for` messages around this one set."""
        self.is_open = False
        """Whether some declarations could not be read, so that an unknown name may be one of them."""
        self.locale: str | None = None
        """How this file's numbers and dates are written: its own `locale`, or else the catalog's."""
        self.used: set[str] = set()
        self.unclear_columns: set[tuple[str, str]] = set()
        """The columns whose values are needed and not known, each as its table's digest and its heading."""
        self.calculated_columns: set[tuple[str, str]] = set()
        """The columns that are needed as numbers or dates, so that taking them as text would not do."""
        self.owners: dict[int, list[Shape]] = {}
        """What each key is looked up in, by the id of the node that names it."""
        self._shapes: dict[str, Shape | None] = {}

    def __iter__(self) -> Iterator[str]:
        shared = self.settings
        return iter((*self.local, *self.own, *self.variables, *shared.arguments, *shared.variables, "today"))

    @contextmanager
    def within(self, names: dict[str, Shape]) -> Iterator[None]:
        """The inside of a `for` message that sets these names."""
        outer, used_outside = self.local, self.used & names.keys()
        self.local = outer | names
        yield
        self.local, self.used = outer, (self.used - names.keys()) | used_outside

    def peek(self, name: str) -> Shape | None:
        """None if there is no such name. Ask only when all is declared, since the answer is kept."""
        if name not in self._shapes and name not in self.local:
            self._shapes[name] = self._declared(name)
        return self.local.get(name) or self._shapes[name]

    def _declared(self, name: str) -> Shape | None:
        if argument := self.argument(name):
            return shapes.of_argument(argument, self.locale)
        if (value := self.variable(name)) is not None:
            if isinstance(value, Table):
                return shapes.of_table(value)
            return shapes.of_values([value], "variable", self.locale)
        if not self._is_shared(name):
            return shapes.UNKNOWN
        return shapes.DATE if name == "today" else None

    def use(self, name: str) -> Shape | None:
        """As `peek`, for a name that a tag uses."""
        shape = self.peek(name)
        if shape is None:
            return shapes.UNKNOWN if self.may_be_unread() else None
        self.used.add(name)
        return shape

    def may_be_unread(self) -> bool:
        """Whether an unknown name may be declared where there is a mistake, which is then reported as the cause."""
        self.settings.note_use(self.reader, Aspect.MISTAKES)
        self.reader.found += [d for d in self.settings.mistakes if d not in self.reader.found]
        return self.is_open or bool(self.settings.mistakes)

    def _is_shared(self, name: str) -> bool:
        """Whether the settings decide what this name is. The prompt then depends on that."""
        if name in self.local or name in self.own or name in self.variables:
            return False
        self.settings.note_use(self.reader, ValueName(name))
        return True

    def argument(self, name: str) -> model.Argument | None:
        if self._is_shared(name):
            return self.settings.arguments.get(name)
        return None if name in self.local else self.own.get(name)

    def variable(self, name: str) -> Any:
        """A variable's value or a table, or else None."""
        if self._is_shared(name):
            return self.settings.variables.get(name)
        return None if name in self.local else self.variables.get(name)

    def is_variable(self, name: str) -> bool:
        return self.variable(name) is not None

    def unread_tables(self) -> list[str]:
        """The names of the file's own tables and of the shared ones, where they have a mistake."""
        own = [name for name, value in self.variables.items() if value is None]
        return [*own, *filter(self._is_shared, self.settings.unread_tables)]

    def arguments(self) -> list[model.Argument]:
        """The prompt's own, and then the shared ones that it uses."""
        shared = [name for name in self.settings.arguments if name in self.used and self._is_shared(name)]
        if len(shared) > 1:
            self.settings.note_use(self.reader, Aspect.ORDER)
        return [argument for name in (*self.own, *shared) if (argument := self.argument(name))]
