"""Compiles templates so that they reach plain data only, and run on a budget."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from time import thread_time
from typing import Any

import jinja2
from jinja2 import Undefined, nodes, pass_context
from jinja2.environment import TemplateModule
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

from .. import dates, notation
from ..errors import AbsentError, PromptcError, RenderError
from ..model import Template, adapter
from ..tables import Table
from ..values import Absent, AmbiguousNumber, Cell, as_typed, to_text
from . import library, syntax
from .arithmetic import OPERATORS, calculate
from .budget import current, reserve, spend
from .formatting import percent_format

_NO_ROW = "it looks up a row that its table does not have"

Text = Callable[[dict[str, Any]], str]


class Compiled:
    """A template that is ready to render."""

    text: Text
    jinja: jinja2.Template
    """A partial always has one, since Jinja may be asked to include it."""

    def __init__(self, template: Template, *, condition: bool = False, as_partial: bool = False) -> None:
        source = template["source"]
        if condition:
            tree, self.loses_break = syntax.parse_condition(syntax.scan_condition(source)), False
        else:
            tree, self.loses_break = syntax.parse(source, syntax.scan(source))
        if not as_partial and all(map(_is_plain, tree.body)):
            self.text = _joined(tree.body, template)
        else:
            self._generate(_Guard(template).visit(tree))

    def _generate(self, tree: nodes.Template) -> None:
        tree.set_environment(_ENVIRONMENT)
        jinja = self.jinja = _ENVIRONMENT.from_string(tree)
        jinja.globals = {}  # Jinja's empty chain of them would be walked for each rendering
        self.text = lambda values: library.concat(jinja.root_render_func(jinja.new_context(values, shared=True)))

    def render(self, values: dict[str, Any]) -> str:
        """Needs a `budget.current` rendering. Python's own messages can quote a value, so none is passed on."""
        try:
            text = self.finish(self.text(values))
        except PromptcError:
            raise
        except RecursionError:
            raise RenderError("a macro or a loop in it calls itself without end") from None
        except ZeroDivisionError:
            raise RenderError("it divides by zero") from None
        except jinja2.UndefinedError:
            raise AbsentError("it uses a value that is not there, such as the first item of an empty list") from None
        except Exception:
            raise RenderError(
                "it gives a value to a filter, method, macro or calculation that cannot take it, "
                "such as text where a number is needed"
            ) from None
        rendering = current.get()
        rendering.written += len(text)
        reserve(rendering.written)
        return text

    def finish(self, text: str) -> str:
        return text.removesuffix("\n") if self.loses_break else text


class Loop(Compiled):
    """A message's `for`. It is a loop of Jinja's own, so that it has the same rules and the same `loop`."""

    def __init__(self, template: Template) -> None:
        tree = _Guard(template).visit(syntax.parse_loop(syntax.scan_condition(template["source"])))
        [loop] = tree.body
        bound = [name for name in (loop.target, *loop.target.find_all(nodes.Name)) if isinstance(name, nodes.Name)]
        pairs = [nodes.Pair(nodes.Const(n), nodes.Name(n, "load")) for n in ("loop", *(name.name for name in bound))]
        loop.body.append(nodes.ExprStmt(_step(nodes.Dict(pairs), "on item")))
        self.loses_break = False
        self._generate(tree)

    def run(self, values: dict[str, Any], on_item: Callable[[dict[str, Any]], None]) -> None:
        """Call `on_item` for each item, with `values` and the names that the loop sets."""
        self.render(values | {"on item": lambda names: on_item(values | names)})


def _is_plain(node: nodes.Node) -> bool:
    """Most prompts have only text, `{{ name }}`, `{% if name %}` and partials, which need no code generated.

    Generating it would be most of a first request, and of running an example.
    """
    match node:
        case nodes.Output() | nodes.If(test=nodes.Name(), elif_=[]):
            return all(not isinstance(child, nodes.If) and _is_plain(child) for child in node.iter_child_nodes())
        case nodes.TemplateData() | nodes.Name() | nodes.Include(template=nodes.Const(), with_context=True):
            return True
    return False


def _joined(body: Sequence[nodes.Node], template: Template) -> Text:
    parts = [_plain(node, template) for node in body]
    return parts[0] if len(parts) == 1 else lambda values: library.concat([part(values) for part in parts])


def _plain(node: nodes.Node, template: Template) -> Text:
    match node:
        case nodes.TemplateData(data=text):
            return lambda values: text
        case nodes.Name(name=name):
            return lambda values: _print(None, values[name])
        case nodes.If(test=nodes.Name(name=name)):
            then, otherwise = _joined(node.body, template), _joined(node.else_, template)
            return lambda values: then(values) if values.get(name) else otherwise(values)
        case nodes.Include(template=nodes.Const(value=path)):
            return partial(_include, template["partials"][path])
    assert isinstance(node, nodes.Output)
    return _joined(node.nodes, template)


def _include(digest: str, values: dict[str, Any]) -> str:
    included = _load(digest)
    return included.finish(spend(included.text(values)))


@lru_cache(maxsize=32)  # so that prompts share them, while old versions do not pile up
def _partial(blob: bytes) -> Compiled:
    return Compiled(adapter(Template).validate_json(blob), as_partial=True)


def _load(digest: str) -> Compiled:
    reserve()
    rendering = current.get()
    if digest not in rendering.partials:
        started = thread_time()
        rendering.partials[digest] = _partial(rendering.blobs[digest])
        rendering.deadline += thread_time() - started
    return rendering.partials[digest]  # type: ignore[no-any-return]


def _step(node: nodes.Expr | None, name: str, *args: nodes.Expr) -> nodes.Filter:
    """A call to one of `_STEPS`. Their names hold a space, so that no template can write one as a filter."""
    return nodes.Filter(node, name, list(args), [], None, None)


class _Guard(NodeTransformer):
    """Puts a step of the budget wherever work can pile up, and digests in place of paths."""

    def __init__(self, template: Template) -> None:
        self.template = template
        self.loops = 0

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        if isinstance(node, nodes.Name | nodes.TemplateData):
            return node
        if type(node) not in library.NODES:
            raise RenderError("it uses a tag that promptc does not have")
        self.loops += isinstance(node, nodes.For)
        match node := self.generic_visit(node):
            case nodes.For():
                # Python nests 20 loops at most in one function, and Jinja gives a recursive loop its own.
                node.recursive |= self.loops % 12 == 0
                self.loops -= 1
                # Naming `loop` makes Jinja define it, so that a partial can use it too.
                subject = nodes.Name("loop", "load") if node.find(nodes.Include) else nodes.Const(None)
                node.body.insert(0, nodes.ExprStmt(_step(subject, "on step")))
                node.test = node.test and _step(node.test, "on step")  # type: ignore[arg-type]
            case nodes.Include(template=nodes.Const(value=path)):
                node.template = nodes.Const(self.template["partials"][path])
                return nodes.FilterBlock([node], _step(None, "on partial", node.template))
            case nodes.Import(template=nodes.Const(value=path)) | nodes.FromImport(template=nodes.Const(value=path)):
                node.template, node.with_context = nodes.Const(self.template["partials"][path]), True
            case nodes.Call(node=nodes.Name(name="verbatim"), args=[nodes.Const(value=path)]):
                return _step(nodes.Const(self.template["verbatim"][path]), "on verbatim")
            case nodes.Call(node=nodes.Name(name="range")):
                return _step(nodes.List(node.args), "on range")
            case nodes.Concat():
                return _step(nodes.List(node.nodes), "on concat")
            case nodes.Const(value=Decimal() as value):
                return _step(nodes.Const(f"{value:f}"), "on number")
            case nodes.Compare():
                return _step(node, "on step")
            case nodes.List() | nodes.Dict() | nodes.Tuple(ctx="load") | nodes.Getitem(arg=nodes.Slice()):
                return _step(node, "on value")
        return node


def _pass(value: Any) -> Any:
    reserve()
    return value


_STEPS: dict[str, library.Function] = {
    "on step": _pass,
    "on item": pass_context(lambda context, names: context["on item"](names)),
    "on value": spend,
    "on range": library.make_range,
    "on concat": lambda parts: spend(library.concat(map(to_text, parts))),
    "on number": lambda typed: as_typed(Fraction(typed), notation.with_decimal_mark(typed, notation.current.get())),
    "on partial": lambda text, digest: _load(digest).finish(text),
    "on verbatim": lambda digest: spend(current.get().blobs[digest].decode()),
}


@pass_context  # keeps Jinja from working out constant expressions while compiling
def _print(context: Context | None, value: Any) -> str:
    return value if type(value) is str else spend(to_text(value))


class _Sandbox(SandboxedEnvironment):
    """Nothing here reads an attribute that a template names, unless `library` lists it."""

    intercepted_binops = frozenset(OPERATORS)
    filters: dict[str, Any]
    tests: dict[str, Any]

    @staticmethod
    def concat(parts: Iterator[str]) -> str:  # type: ignore[override]
        return spend(library.concat(parts))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "%" and isinstance(left, str) and not isinstance(left, AmbiguousNumber | Cell):
            return percent_format(left, right)
        return calculate(operator, left, right)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(function, Macro | LoopContext | partial):
            raise TypeError("not callable")
        reserve()
        return context.call(function, *args, **kwargs)

    def getattr(self, obj: Any, attribute: str) -> Any:
        match obj:
            case dict() if attribute in obj:
                return obj[attribute]
            case dict() if attribute in library.MAPPING_METHODS:
                return partial(library.call_method, obj, attribute)
            case Table() if attribute in obj.by_key:
                return obj.by_key[attribute]
            case Absent() if obj._undefined_message == _NO_ROW:
                return obj
            case Undefined() if type(obj) is Undefined and attribute in dates.KEYS:  # a date that was left out
                return obj
            case dates.Date() if attribute in dates.KEYS:
                return getattr(obj.value, attribute)
            case str() if attribute in library.TEXT_METHODS:
                return partial(library.call_method, obj, attribute)
            case LoopContext() if attribute in library.LOOP_KEYS:
                value = getattr(obj, attribute)
                return partial(value) if attribute in ("cycle", "changed") else value
            case TemplateModule() if not attribute.startswith("_") and attribute in vars(obj):
                return vars(obj)[attribute]
            case tuple() if attribute in getattr(obj, "_fields", ()):
                return getattr(obj, attribute)
        return _absent(f"it uses the key `{attribute}` of a value that has no such key")

    def getitem(self, obj: Any, argument: Any) -> Any:
        reserve()
        if isinstance(obj, Table) and obj.key:
            return obj.row(argument) or _absent(_NO_ROW, argument)
        if isinstance(obj, Absent) and obj._undefined_message == _NO_ROW:
            return obj
        if isinstance(obj, Mapping) and isinstance(argument, int | Fraction) and argument not in obj:
            argument = to_text(argument)  # a variable's keys are always text
        if isinstance(obj, tuple) and argument in getattr(obj, "_fields", ()):
            return getattr(obj, argument)
        try:
            if isinstance(obj, Mapping | list | tuple | str):
                return obj[argument]
        except (LookupError, TypeError):
            pass
        return _absent("it looks up a key or a position that is not there", argument)

    def get_template(self, name: Any, *_: Any, **__: Any) -> jinja2.Template:
        return _load(name).jinja


def _absent(problem: str, key: object = None) -> Absent:
    return Absent(problem, exc=partial(AbsentError, key=key))  # type: ignore[arg-type]


_ENVIRONMENT = _Sandbox(optimized=False, finalize=_print, cache_size=0)
_ENVIRONMENT.globals.clear()
_ENVIRONMENT.filters = library.FILTERS | _STEPS
_ENVIRONMENT.tests = library.TESTS
