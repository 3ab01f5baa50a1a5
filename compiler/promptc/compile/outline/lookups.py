"""Small tables of what expressions come to in each case. They stand in for the variables and tables themselves."""

from collections.abc import Iterator, Sequence
from itertools import count

from .inputs import OTHER, Case, label

_Key = tuple[str, ...]


class Lookup:
    """Columns of values, in which the values of `inputs` find the row."""

    def __init__(self, inputs: _Key, *, is_shared: bool) -> None:
        self.inputs, self.is_shared = inputs, is_shared
        self.columns: dict[str, dict[_Key, str]] = {}

    def rows(self) -> Iterator[Sequence[str]]:
        """The first is the header."""
        yield [*self.inputs, *self.columns]
        for key in dict.fromkeys(key for column in self.columns.values() for key in column):
            yield [*key, *(column.get(key, "") for column in self.columns.values())]


class Lookups(list[Lookup]):
    def add(self, wanted_heading: str, values: Sequence[tuple[Case, str]]) -> str:
        """Keep a column, and give the words that refer to it."""
        inputs = tuple(each.name for each in values[0][0])
        column = {tuple(map(label, case.values())): text for case, text in values}
        # A row for anything else holds for one column alone.
        is_shared = not any(value is OTHER for case, _ in values for value in case.values())
        heading = next(each for each in _headings(wanted_heading) if self._is_free(each, inputs, column))
        self._lookup_for(heading, inputs, is_shared=is_shared).columns.setdefault(heading, {}).update(column)
        return f'"{heading}" for {" and ".join(inputs)}'

    def _is_free(self, heading: str, inputs: _Key, column: dict[_Key, str]) -> bool:
        """Whether no column has this heading, or the one that does holds the same."""
        for lookup in self:
            if lookup.inputs == inputs and heading in lookup.columns:
                held = lookup.columns[heading]
                if label(OTHER) in {part for key in (*held, *column) for part in key}:
                    return held == column
                return all(held.get(key, text) == text for key, text in column.items())
        return heading not in inputs

    def _lookup_for(self, heading: str, inputs: _Key, *, is_shared: bool) -> Lookup:
        alike = [lookup for lookup in self if lookup.inputs == inputs]
        fitting = [lookup for lookup in alike if heading in lookup.columns]
        fitting += [lookup for lookup in alike if is_shared and lookup.is_shared]
        if fitting:
            return fitting[0]
        self.append(Lookup(inputs, is_shared=is_shared))
        return self[-1]


def _headings(wanted: str) -> Iterator[str]:
    yield wanted
    yield from (f"{wanted} {n}" for n in count(2))


def without_needless(values: Sequence[tuple[Case, str]]) -> list[tuple[Case, str]]:
    """Leave out each key whose value is the one for anything else. To list it would only give the key away."""
    otherwise = {_with_others(case): text for case, text in values if _has_only_others(case)}
    return [
        (case, text) for case, text in values if _has_only_others(case) or otherwise.get(_with_others(case)) != text
    ]


def _has_only_others(case: Case) -> bool:
    return all(value is OTHER for each, value in case.items() if each.values is None)


def _with_others(case: Case) -> _Key:
    return tuple(label(OTHER if each.values is None else value) for each, value in case.items())
