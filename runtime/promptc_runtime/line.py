"""How the one line that a person types after a prompt's name becomes its arguments."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from .argument_types import TYPES, type_of
from .arguments import bind
from .errors import RequestError
from .model import Argument, Entry

_QUOTED = r"""(?:"(?:[^"\\]|\\[\s\S])*+"|'(?:[^'\\]|\\[\s\S])*+'|“[^“”]*+”)(?!\S)"""
_VALUE = re.compile(rf"({_QUOTED})|\S+")
_NAMED_VALUE = rf"""({_QUOTED})|[^\s"'“]\S*+"""
_SPACE = re.compile(r"\s")
_MOST_CHOICES_SHOWN = 6


class LineError(RequestError):
    """A line could be read, but what it gave is not enough, or does not fit."""

    def __init__(self, cause: RequestError, advice: str, given: dict[str, str]) -> None:
        super().__init__(
            f"{cause} {advice}",
            cause.argument,
            complaint=cause.complaint,
            readings=cause.readings,
            missing=cause.missing,
        )
        self.given = given


def read_line(entry: Entry, line: str, given: Mapping[str, str] | None = None) -> dict[str, str]:
    """The arguments that `line` adds to those `given`, or a `RequestError` that shows what to type."""
    named = dict(given or {})
    rest = _take_named(entry, line, named)
    if not rest.strip():
        return _checked(entry, named)
    unfilled = _unfilled(entry, named)
    values = list(islice(_VALUE.finditer(rest), len(unfilled) + 1))
    main = main_argument(unfilled)
    if main and not (values[0][1] and len(values) <= len(unfilled)):
        return _checked(entry, named | {main["name"]: rest})
    return _by_position(entry, named, [_unquoted(value[0]) if value[1] else value[0] for value in values])


def read_words(entry: Entry, words: Sequence[str], *, is_cut: bool) -> dict[str, str]:
    """As `read_line`, for a line that an app has split at its spaces, dropping the quotes.

    Only a value with a space in it shows that it was quoted. Other words may be pieces of one text, and are refused.
    """
    named: dict[str, str] = {}
    rest = list(words)
    for end in (0, -1):
        while rest and "=" in rest[end] and rest[end].partition("=")[0] in _names(_unfilled(entry, named)):
            name, _, value = rest.pop(end).partition("=")
            named[name] = value
    main = main_argument(_unfilled(entry, named))
    is_loose = bool(rest) and not _SPACE.search(rest[0])
    if main_argument(entry["arguments"]) and (is_cut or (main and is_loose and len(rest) > 1)):
        raise _refusal(entry, "This app cut your text into words, so the prompt was not sent.", all_named=True)
    if main and is_loose:
        return _checked(entry, named | {main["name"]: rest[0]})
    return _by_position(entry, named, rest)


def main_argument(arguments: Sequence[Argument]) -> Argument | None:
    """The one that takes whatever is typed without a name."""
    texts = [item for item in arguments if type_of(item) == "text" and "choices" not in item]
    return min(texts, key=lambda item: not item["required"], default=None)


def _take_named(entry: Entry, line: str, named: dict[str, str]) -> str:
    """Move each `name=value` at either end of the line into `named`. A name's second use is left as text."""
    for pattern in (r"\A\s*+{}(?:[ \t]*\r?\n|\s*+)", r"(?<!\S){}\s*+\Z"):
        while names := "|".join(map(re.escape, _names(_unfilled(entry, named)))):
            match = re.search(pattern.format(rf"({names})=({_NAMED_VALUE})"), line)
            if not match:
                break
            named[match[1]] = _unquoted(match[2]) if match[3] else match[2]
            line = line[: match.start()].rstrip() + line[match.end() :]
    return line


def _unquoted(value: str) -> str:
    return value[1:-1].replace("\\" + value[0], value[0])


def _names(arguments: Sequence[Argument]) -> list[str]:
    return [argument["name"] for argument in arguments]


def _unfilled(entry: Entry, named: Mapping[str, str]) -> list[Argument]:
    return [argument for argument in entry["arguments"] if argument["name"] not in named]


def _by_position(entry: Entry, named: dict[str, str], values: Sequence[str]) -> dict[str, str]:
    names = _names(_unfilled(entry, named))
    if len(values) > len(names):
        raise _refusal(entry, f"The prompt `{entry['name']}` has no place for some of the words that you typed.")
    return _checked(entry, named | dict(zip(names, values, strict=False)))


def _checked(entry: Entry, given: dict[str, str]) -> dict[str, str]:
    try:
        bind(entry["name"], entry["arguments"], given)
    except RequestError as error:
        raise LineError(error, _what_to_type(entry), given) from None
    return given


def _refusal(entry: Entry, reason: str, *, all_named: bool = False) -> RequestError:
    return RequestError(f"{reason} {_what_to_type(entry, all_named=all_named)}")


def _what_to_type(entry: Entry, *, all_named: bool = False) -> str:
    arguments = entry["arguments"]
    if not arguments:
        return "Type only its name, and say the rest in your next message."
    main = None if all_named else main_argument(arguments)
    shapes = [_shape(argument, is_main=argument is main) for argument in sorted(arguments, key=lambda a: a is main)]
    note = "" if all(argument["required"] for argument in arguments) else "\nWhat is in [ ] can be left out."
    return f"After the prompt's name, type:\n  {' '.join(shapes)}{note}"


def _shape(argument: Argument, *, is_main: bool) -> str:
    choices = argument.get("choices") or TYPES[type_of(argument)].offers
    value = "|".join(choices) if 0 < len(choices) <= _MOST_CHOICES_SHOWN else "..."
    shape = f"<{argument['name']}>" if is_main else f'{argument["name"]}="{value}"'
    return shape if argument["required"] else f"[{shape}]"
