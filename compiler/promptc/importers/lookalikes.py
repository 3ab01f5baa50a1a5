"""Text that looks like a blank, such as `[Name]`. It may as well be meant for the model, so the person decides."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from promptc_runtime.templating import syntax

from ..compile import placeholders
from ..compile.placeholders import Placeholder
from ..source.writer import raw
from .definition import Definition

_MARKED_AS_TEXT = re.compile(r"\{% raw %\}(\{[^{}%#]*\})\{% endraw %\}")


class _Found(NamedTuple):
    placeholder: Placeholder
    text: str
    is_raw: bool
    """Whether it stands between `{% raw %}` and `{% endraw %}`."""


def names_by_text(definition: Definition) -> dict[str, str]:
    """Each lookalike as it is typed, with the name that it would get as an argument."""
    names = {}
    for message in definition.messages:
        for found in _offered(message.template):
            names[found.text] = placeholders.name_for(found.placeholder.words)
    return names


def texts_in(template: str) -> set[str]:
    """The lookalikes of a template that was written, as they were typed."""
    return {found.text for found in _offered(_MARKED_AS_TEXT.sub(r"\1", template))}


def convert(definition: Definition, chosen: Collection[str]) -> None:
    """Make an argument of each of the `chosen` lookalikes."""
    for n, message in enumerate(definition.messages):
        template = message.template
        parts: list[str] = []
        position = 0
        for found in _offered(template):
            if found.text not in chosen:
                continue
            before = template[position : found.placeholder.start]
            tag = _as_tag(definition, found.placeholder.words)
            if found.is_raw:
                tag = "{% endraw %}" + tag + "{% raw %}"
            elif before.endswith("{"):  # it would run into the tag
                before = before[:-1] + raw("{")
            parts += before, tag
            position = found.placeholder.end
        if parts:
            template = _without_needless_raw("".join(parts) + template[position:])
            definition.messages[n] = message._replace(template=template)


def _without_needless_raw(template: str) -> str:
    """The template, less the `raw` tags round text that has no brace left."""
    parts: list[str] = []
    position = 0
    for piece in syntax.scan(template):
        inside = template[piece.start : piece.end]
        start = piece.start - len("{% raw %}")
        if piece.kind == "raw" and "{" not in inside and "\n" not in inside and template.startswith(raw(inside), start):
            parts += template[position:start], inside
            position = start + len(raw(inside))
    return "".join(parts) + template[position:]


def _as_tag(definition: Definition, words: str) -> str:
    """An argument that differs only in its spelling is the same one."""
    name = placeholders.name_for(words)
    key = next((key for key in definition.arguments if placeholders.name_for(key) == name), name)
    if key not in definition.arguments and words.istitle():
        definition.argument(key).description = words
    return definition.placeholder(key)


def marked_as_text(definition: Definition, template: str, shared: Collection[str]) -> str:
    """Wrap in `raw` what `check` would take for a slip: text such as `{topic}`, where `topic` is a known name."""
    names = {*shared, *(argument.name for argument in definition.arguments.values())}
    if not names:
        return template
    parts: list[str] = []
    position = 0
    for placeholder, _, is_raw in _find(template):
        if is_raw or placeholder.is_weak or names.isdisjoint(placeholders.spellings(placeholder.words)):
            continue
        start, end = placeholder.start, placeholder.end
        if template.endswith("{", position, start):  # it would run into the tag
            start -= 1
        parts += template[position:start], raw(template[start:end])
        position = end
    return "".join(parts) + template[position:]


def _offered(template: str) -> Iterator[_Found]:
    """Those that could be arguments. A gap such as `___` has no name, and code has brackets of its own."""
    for found in _find(template):
        is_code = found.placeholder.is_in_code and not found.text.startswith(("${", "{{"))
        if found.placeholder.style != "gap" and not is_code:
            yield found


def _find(template: str) -> Iterator[_Found]:
    try:
        pieces = syntax.scan(template)
    except syntax.ScanError:
        return
    texts = [(piece.start, piece.end) for piece in pieces if piece.kind in ("text", "raw")]
    raws = [range(piece.start, piece.end) for piece in pieces if piece.kind == "raw"]
    for placeholder in placeholders.find_between(template, texts):
        is_raw = any(placeholder.start in stretch for stretch in raws)
        yield _Found(placeholder, template[placeholder.start : placeholder.end], is_raw)
