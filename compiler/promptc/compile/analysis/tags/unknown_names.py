"""Reports a name that does not exist, with a fix for each declared thing that it may stand for."""

import re

from jinja2 import nodes

from promptc_runtime.templating import library
from promptc_runtime.words import quoted

from ....diagnostics import Fix
from ....format.names import argument_name_from
from ..context import Context
from ..parsing.tree import in_quotes, names_in
from ..shapes import UNKNOWN, Locals, Shape
from ..spelling import cells_called, choice_called, likeliest, plain, tests_for_choice
from ..tag_fixes import Advice
from .calls import INSTEAD
from .conditions import CONDITIONS


def report(here: Context, node: nodes.Name, names: Locals) -> Shape:
    if node.lineno in here.reported:  # the second half of `order-id`
        return UNKNOWN
    joined = re.compile(r"\w+(?:-\w+)+").match(here.text.value, node.lineno)
    word = joined[0] if joined else node.name
    start, end = here.parsed.word_at(node.lineno, word)
    here.reported = range(start + 1, end)
    message = f"There is no argument or variable called {quoted(word)}."
    help, fixes, _ = _advice(here, node, word, names)
    here.error("unknown-variable", (start, end), message, help, fixes, {"kind": "new-blank", "words": word})
    return UNKNOWN


def _advice(here: Context, node: nodes.Name, word: str, names: Locals) -> Advice:
    place = here.parsed.word_at(node.lineno, word)
    parent = here.parsed.parent(node)
    if word in here.parsed.defined_names and not isinstance(parent, nodes.For):
        return Advice("A name exists only after its `set`, and one from a loop or a `with` only inside that block.")
    guess, is_respelt = likeliest(word, [*names, *here.scope])
    if guess and is_respelt:
        return Advice(f"Did you mean `{guess}`?", here.fix.write(place, guess, sure=True))
    if advice := _compared_word(here, node, names):
        return advice
    if word in ("else", "endif", "endfor") and isinstance(parent, nodes.Output):
        is_inside_a_block = isinstance(here.parsed.parent(parent), nodes.If | nodes.For)
        tag = here.parsed.tag_at(node.lineno)
        fix = here.fix.write(tag, f"{{% {word} %}}", sure=word == "else" and is_inside_a_block)
        return Advice("A tag that decides or repeats is written `{% ... %}`.", fix)
    if word in ("loop", "range", "verbatim", "now"):
        return Advice(INSTEAD[word])
    if isinstance(parent, CONDITIONS) and (tests := tests_for_choice(here.scope, word)):
        return Advice("That is a choice. Say what is to have it.", [here.fix.write(place, test) for test in tests])
    if isinstance(parent, nodes.Getitem) and parent.arg is node and cells_called(here.scope, word, names):
        return Advice("A heading between square brackets needs quotes.", here.fix.write(place, in_quotes(word)))
    return _every_meaning(here, node, word, _titled(here, word) or guess, names)


def _every_meaning(here: Context, node: nodes.Name, word: str, guess: str | None, names: Locals) -> Advice:
    """Where nothing round the name says what it was meant as."""
    place = here.parsed.word_at(node.lineno, word)
    fixes = [here.fix.write(place, cell) for cell in cells_called(here.scope, word, names)]
    if guess:
        fixes.append(here.fix.write(place, guess))
    if _may_be_a_word(here, node):
        fixes.append(here.fix.write(place, in_quotes(word)))
    if not (guess and here.parsed.is_partial):  # a slip there is met by every prompt, and this fix is slow to make
        fixes.append(_declared(here, node, word))
    if _is_printed(here, node):
        fixes.append(here.fix.as_text(here.parsed.tag_at(node.lineno)))
    if guess:
        return Advice(f"Did you mean `{guess}`?", fixes)
    where = " in the prompt that includes this, or in `promptc.yaml`" if here.parsed.is_partial else ""
    return Advice(f"Add it under `arguments`, `variables` or `tables`{where}.", fixes)


def _titled(here: Context, word: str) -> str | None:
    titles = {name: argument.get("title", "") for name, argument in here.scope.own.items() if argument}
    return next((name for name, title in titles.items() if title and plain(title) == plain(word)), None)


def _is_printed(here: Context, node: nodes.Node) -> bool:
    parent = here.parsed.parent(node)
    return _is_printed(here, parent) if isinstance(parent, nodes.Getattr) else isinstance(parent, nodes.Output)


def _compared_word(here: Context, node: nodes.Name, names: Locals) -> Advice | None:
    """`size == large` or `urgent == yes`."""
    parent, word = here.parsed.parent(node), node.name.lower()
    if not isinstance(parent, nodes.Compare) or len(parent.ops) > 1 or parent.ops[0].op not in ("eq", "ne"):
        return None
    other = parent.ops[0].expr if node is parent.expr else parent.expr
    shape = here.peek(other.name, names) if isinstance(other, nodes.Name) else None
    if shape and shape.kind == "text" and (choice := choice_called(word, shape)):
        return Advice("A word to compare with needs quotes.", here.fix.write(node, in_quotes(choice), sure=True))
    if shape and shape.kind == "boolean" and word in ("yes", "no"):
        return Advice("A name alone asks whether it is yes.", here.fix.as_flag(parent, other, word == "yes"))
    return None


def _may_be_a_word(here: Context, node: nodes.Name) -> bool:
    """Whether text between quotes would make sense in its place."""
    match parent := here.parsed.parent(node):
        case nodes.Getitem() | nodes.Filter() | nodes.Test():
            return node is not parent.node
        case nodes.Or():
            return node is parent.right and _is_printed(here, parent)
        case nodes.CondExpr():
            return node is not parent.test
        case nodes.Compare():
            return len(names_in(parent)) > 1
    return isinstance(parent, nodes.List)


def _declared(here: Context, node: nodes.Name, word: str) -> Fix | None:
    """Add the argument, with the type that its use here calls for. An argument has no keys."""
    parent = here.parsed.parent(node)
    if isinstance(parent, nodes.Getattr) and parent.attr not in library.TEXT_METHODS:
        return None
    if isinstance(parent, nodes.Getitem | nodes.Call) and node is parent.node:
        return None
    name = argument_name_from(word)
    if name == node.name:
        return here.fix.declare(name, _keys_for(here, node))
    return here.fix.declare(name, also=here.fix.write(here.parsed.word_at(node.lineno, word), name))


def _keys_for(here: Context, node: nodes.Node) -> dict[str, str]:
    match parent := here.parsed.parent(node):
        case nodes.If() | nodes.Not() | nodes.And() | nodes.Or():
            is_printed = re.search(rf"\{{\{{\s*{re.escape(here.parsed.typed(node))}\b", here.text.value)
            return {"required": "no"} if is_printed else {"type": "boolean"}
        case nodes.For() | nodes.Filter(name="join" | "sort" | "first" | "last" | "unique"):
            return {"type": "list"}
        case nodes.Filter(name="default" | "d"):
            return {"required": "no"}
        case nodes.Sub(left=nodes.Name(name="today")) | nodes.Sub(right=nodes.Name(name="today")):
            return {"type": "date"}
        case nodes.BinExpr() | nodes.Filter(name="round" | "abs" | "decimals"):
            return {"type": "number"}
        case nodes.Compare() if any(isinstance(part.value, int) for part in parent.find_all(nodes.Const)):
            return {"type": "number"}
    return {}
