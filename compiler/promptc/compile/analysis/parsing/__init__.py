"""From a template's text to its tree, with the checks that do not depend on which prompt uses it."""

from bisect import bisect_right
from itertools import accumulate

from jinja2 import TemplateSyntaxError, nodes

from promptc_runtime import limits
from promptc_runtime.templating import syntax

from ....diagnostics import Source
from ....source.nodes import Scalar
from . import blocks, errors, misread
from .tree import BRACKETS, TAGS, Form, Parsed, report_too_deep, whole_file

__all__ = ["parse", "parse_partial"]

_BLOCKS = (nodes.If, nodes.For, nodes.With, nodes.FilterBlock, nodes.AssignBlock, nodes.Macro)
_GROWING = (nodes.Add, nodes.Mul, nodes.Pow, nodes.Mod, nodes.Call, nodes.Assign, nodes.AssignBlock, nodes.With)
_UNUSUAL = (nodes.Macro, nodes.Keyword, nodes.Slice)
_DEEPEST_TREE = 3 * limits.NESTING
_LEAVES = (nodes.Name, nodes.TemplateData)


def parse(text: Scalar, form: Form = "text") -> Parsed:
    parsed = Parsed(text, form)
    try:
        parsed.pieces = (syntax.scan if form == "text" else syntax.scan_condition)(text.value)
    except syntax.ScanError as error:
        errors.report_scan_error(parsed, error)
        return parsed
    misread.check(parsed)
    if not parsed.found and (tree := _tree(parsed)):
        _measure(parsed, tree)
        parsed.tree = None if parsed.found else tree
    return parsed


def parse_partial(source: Source) -> Parsed:
    return parse(whole_file(source))


def _tree(parsed: Parsed) -> nodes.Template | None:
    """None if it cannot be parsed, which is reported."""
    pieces, failure = parsed.pieces, None
    try:
        if parsed.form != "text":
            return (syntax.parse_loop if parsed.form == "for" else syntax.parse_condition)(pieces)
        if all(piece.tokens[0].value in TAGS for piece in pieces if piece.kind == "block" and piece.tokens):
            return syntax.parse(parsed.text.value, pieces)[0]
    except (TemplateSyntaxError, RecursionError) as error:
        failure = error
    if parsed.form == "text":
        blocks.check(parsed)
    if parsed.found:  # Jinja notices a mistake in the blocks too late to name the tag
        return None
    if isinstance(failure, TemplateSyntaxError):
        tags = [piece.start for piece in pieces if piece.kind in ("print", "block")]
        start = tags[max(0, bisect_right(tags, failure.lineno) - 1)]
        errors.report_tag(parsed, start, failure.lineno)
    else:
        report_too_deep(parsed.found, parsed.text, next(piece.start for piece in pieces if piece.tokens))
    return None


def _measure(parsed: Parsed, tree: nodes.Template) -> None:
    """Check how deep the tree is, and note whether it needs a closer look."""
    stack: list[tuple[nodes.Node, int, int, int]] = [(tree, 0, 0, 0)]
    while stack:
        node, depth, nesting, loops = stack.pop()
        if nesting > limits.NESTING or depth > _DEEPEST_TREE:
            return report_too_deep(parsed.found, parsed.text, node.lineno)
        branches = set(map(id, node.elif_)) if isinstance(node, nodes.If) else ()
        parsed.is_unusual |= depth > 12 or len(branches) > 50 or isinstance(node, _UNUSUAL)
        parsed.may_grow |= loops > 1 or _may_grow(parsed, node)
        for child in node.nodes if isinstance(node, nodes.Output) else node.iter_child_nodes():
            if isinstance(child, _LEAVES):
                continue
            is_block = isinstance(child, _BLOCKS) and id(child) not in branches
            stack.append((child, depth + 1, nesting + is_block, loops + isinstance(child, nodes.For)))
    for piece in (piece for piece in parsed.pieces if len(piece.tokens) > limits.NESTING):
        if max(accumulate(BRACKETS.get(token.type, 0) for token in piece.tokens)) > limits.NESTING:
            return report_too_deep(parsed.found, parsed.text, piece.start)
    return None


def _may_grow(parsed: Parsed, node: nodes.Node) -> bool:
    match node:
        case nodes.Filter(name="replace" | "format" | "join"):
            return True
        case nodes.Const(value=int(number)):
            return number > 1000
        case nodes.Include():
            return parsed.is_partial
    return isinstance(node, _GROWING)
