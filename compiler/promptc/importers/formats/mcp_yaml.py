"""YAML and JSON files of prompts or of one conversation, such as MCP prompt servers have."""

import re
from collections.abc import Iterator

from .. import blanks, handlebars, jinja
from ..chat import split_at_tags, texts
from ..data import described, first, mapping
from ..declarations import declare_all
from ..definition import Definition, Result
from ..entries import CHAT_KEYS, Entry, read_each, text_keys
from ..schemas import take_schema
from ..sources import File

_ARGUMENT_KEYS = ("arguments", "args", "parameters", "variables", "input_variables")
_IS_JINJA = re.compile(
    r"\{%[-+]?\s*+end(?:if|for)\b|\{\{ *+\w++ *\| *(?!(?:select|number|date|text\w*)\b(?! *\())\w+ *[(|}]"
)
_IS_HANDLEBARS = re.compile(r"(?<!\$)\{\{(?:[#^>{.!&~]| *+\w++\.\w)")


def read(file: File) -> Iterator[Result]:
    yield from read_each(file, _prompt)


def _prompt(entry: Entry) -> Definition:
    keys = entry.keys
    definition = described(keys, entry.name)
    declare_all(definition, first(keys, *_ARGUMENT_KEYS))
    given = text_keys(keys)
    chats = [key for key in ("system", *CHAT_KEYS) if isinstance(keys.get(key), list)]
    output_keys = ["response_format"] if take_schema(definition, mapping(keys.get("response_format"))) else []
    definition.leave_out(keys, (*chats, *given, *_ARGUMENT_KEYS, *output_keys))
    messages = [(role, keys[key].removesuffix("\n")) for key, role in given.items()]
    for key in chats:
        messages += texts(definition, [{"system": keys[key]}] if key == "system" else keys[key])
    _add_all(definition, [part for message in messages for part in split_at_tags(*message)])
    return definition


def _add_all(definition: Definition, messages: list[tuple[str, str]]) -> None:
    """These files do not name their template language, so it is told by the signs in all their messages."""
    whole, is_declaring = "".join(body for _, body in messages), bool(definition.arguments)
    is_jinja = _IS_JINJA.search(whole) and not re.search(r"\{\{[#^]", whole)
    is_handlebars = _IS_HANDLEBARS.search(whole) or (is_declaring and "{{$" not in whole)
    for role, body in messages:
        if is_jinja:
            jinja.add(definition, role, body)
        elif is_handlebars:
            handlebars.add(definition, role, _with_double_braces(definition, body, whole))
        else:
            blanks.add(definition, role, body, is_form=not is_declaring)
    if is_jinja or is_handlebars:
        jinja.adopt(definition)


def _with_double_braces(definition: Definition, body: str, whole: str) -> str:
    """Some servers spell a declared argument `{name}`, `${name}` or `$name`."""
    names = "|".join(map(re.escape, definition.arguments))
    if not names or re.search(rf"(?<!\{{)\{{\{{++[~#^ ]*+(?:\w++ +|\.)?(?:{names})\b", whole):
        return body
    return re.sub(rf"\$?\{{({names})\}}|(?<!\\)\$({names})\b", r"{{\1\2}}", body)
