"""Tags in Handlebars, which are rewritten together or not at all."""

import re

from ....diagnostics import Findings
from ....source.nodes import Scalar
from .tree import AS_TEXT

_TAG = re.compile(r"\{\{~?\s*((?:[#/^!>@]|else\b|this\b)[^{}]*?)\s*~?\}\}")


def report(found: Findings, text: Scalar, start: int, end: int) -> None:
    changes = [] if "raw %}" in text.value else _changes(text.value)
    fix = None
    if start in (change[0] for change in changes):
        is_doubtful = re.search(r"\{\{\s*(?:>|#(?!if|unless|each))", text.value)  # a partial's path, or `#items`
        fix = text.fix("Rewrite the tags", *changes, sure=not is_doubtful)
    help = (
        "Write `{% if x %}` ... `{% endif %}`, `{% for item in items %}` ... `{% endfor %}`, "
        f'`{{% include "file.md" %}}` or `{{# a comment #}}`. {AS_TEXT}'
    )
    message = "This tag is in Handlebars, another template language."
    found.error("template-syntax", text.part(start, end), message, "" if fix else help, fix)


def _changes(source: str) -> list[tuple[int, int, str]]:
    """Nothing, if one of the tags has no counterpart here."""
    changes, open_blocks = [], list[str]()
    for tag in _TAG.finditer(source):
        if (new := _rewritten(tag[1], open_blocks)) is None:
            return []
        changes.append((*tag.span(), new))
    return changes


def _rewritten(tag: str, open_blocks: list[str]) -> str | None:
    """`open_blocks` holds the name of each loop's item, and an empty text for each condition."""
    items = [name for name in open_blocks if name]
    tag = re.sub(r"\bthis\b", items[-1], tag) if items else tag
    if loop := re.fullmatch(r"#each\s+([\w.]+)(?:\s+as\s+\|\s*(\w+)\s*\|)?", tag):
        open_blocks.append(loop[2] or (f"item{len(items) + 1}" if items else "item"))
        return f"{{% for {open_blocks[-1]} in {loop[1]} %}}"
    if test := re.fullmatch(r"(#if\s+|#unless\s+|#(?!if\b|each\b)|\^)([\w.]+)", tag):
        open_blocks.append("")
        return f"{{% if {'not ' if test[1].startswith(('#unless', '^')) else ''}{test[2]} %}}"
    if branch := re.fullmatch(r"else(?:\s+if\s+([\w.]+))?", tag):
        return f"{{% elif {branch[1]} %}}" if branch[1] else "{% else %}"
    if tag.startswith("/") and open_blocks:
        return "{% endfor %}" if open_blocks.pop() else "{% endif %}"
    if tag.startswith("!") and "#}" not in tag:
        return f"{{# note: {tag.strip('!- ')} #}}"
    if partial := re.fullmatch(r">\s*([\w/-]+)", tag):
        return f'{{% include "_{partial[1]}.md" %}}'
    tag = {"@index": "loop.index0", "@first": "loop.first", "@last": "loop.last"}.get(tag, tag)
    return f"{{{{ {tag} }}}}" if items and re.fullmatch(r"[\w.]+", tag) else None
