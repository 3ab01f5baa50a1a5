"""Reports a name that does not exist, with a fix for each thing that it may stand for."""

import re

from jinja2 import nodes

from promptc_runtime.templating import library
from promptc_runtime.words import quoted

from ....format.names import argument_name_from
from ..context import Context
from ..parsing.tree import in_quotes
from ..shapes import UNKNOWN, Locals, Shape
from ..spelling import choice_called, likeliest
from ..tag_fixes import Advice
from .comparisons import HOW_TO_COMPARE


def report(here: Context, node: nodes.Name, names: Locals) -> Shape:
    joined = re.compile(r"\w+(?:-\w+)+").match(here.text.value, node.lineno)
    word = joined[0] if joined else node.name
    start, end = here.parsed.word_at(node.lineno, word)
    here.reported = range(start + 1, end)
    message = f"There is no argument or variable called {quoted(word)}."
    help, fixes, _ = _advice(here, node, word, names)
    here.error("unknown-variable", (start, end), message, help, fixes, {"kind": "new-blank", "words": word})
    return UNKNOWN


def _advice(here: Context, node: nodes.Name, word: str, names: Locals) -> Advice:
    parent = here.parsed.parent(node)
    if word == "loop" or (word in here.parsed.defined_names and not isinstance(parent, nodes.For)):
        return Advice("A name exists only after its `set`, and one from a loop or a `with` only inside that block.")
    guess, is_respelt = likeliest(word, [*names, *here.scope])
    if guess and is_respelt:
        place = here.parsed.word_at(node.lineno, word)
        return Advice(f"Did you mean `{guess}`?", here.fix.write(place, guess, sure=True))
    if word in ("else", "endif", "endfor") and isinstance(parent, nodes.Output):
        is_inside_a_block = isinstance(here.parsed.parent(parent), nodes.If | nodes.For)
        tag = here.parsed.tag_at(node.lineno)
        fix = here.fix.write(tag, f"{{% {word} %}}", sure=word == "else" and is_inside_a_block)
        return Advice("A tag that decides or repeats is written `{% ... %}`.", fix)
    other = _compared_with(here, node, names)
    if other.kind == "text" and (choice := choice_called(word, other)):
        return Advice("A word to compare with needs quotes.", here.fix.write(node, in_quotes(choice), sure=True))
    if other.kind == "boolean" and not guess:
        return Advice(HOW_TO_COMPARE["boolean"])
    return _every_meaning(here, node, word, guess)


def _compared_with(here: Context, node: nodes.Name, names: Locals) -> Shape:
    """The shape of the name on the other side of `==`, `!=`, or `in` and a list."""
    parent = here.parsed.parent(node)
    if isinstance(parent, nodes.List | nodes.Tuple):
        parent = here.parsed.parent(parent)
    match parent:
        case nodes.Compare(expr=left, ops=[nodes.Operand(op="eq" | "ne" | "in" | "notin", expr=right)]):
            other = right if node is left else left
            if isinstance(other, nodes.Name):
                return here.peek(other.name, names) or UNKNOWN
    return UNKNOWN


def _every_meaning(here: Context, node: nodes.Name, word: str, guess: str | None) -> Advice:
    """It may be a slip, a new argument, or text."""
    place, parent = here.parsed.word_at(node.lineno, word), here.parsed.parent(node)
    where = " in the prompt that includes this, or in `promptc.yaml`" if here.parsed.is_partial else ""
    help = f"Add it under `arguments`, `variables` or `tables`{where}."
    fixes = []
    if guess:
        help = f"Did you mean `{guess}`?"
        fixes.append(here.fix.write(place, guess))
    is_slip_in_partial = guess and here.parsed.is_partial  # every prompt meets it, and the next fix is slow to make
    if not is_slip_in_partial and not _is_in_a_lookup(here, node):
        name = argument_name_from(word)
        fixes.append(here.fix.declare(name, also=None if name == node.name else here.fix.write(place, name)))
    if isinstance(parent, nodes.Output):
        fixes.append(here.fix.as_text(here.parsed.tag_at(node.lineno)))
    elif not guess:
        help += ' Inside a tag, text has quotes, as in `size == "large"`.'
    return Advice(help, fixes)


def _is_in_a_lookup(here: Context, node: nodes.Name) -> bool:
    """An argument of free text would not do there: it has no keys, and most texts are no key."""
    parent = here.parsed.parent(node)
    if isinstance(parent, nodes.Getattr):
        return parent.attr not in library.TEXT_METHODS
    return isinstance(parent, nodes.Getitem)
