"""The one translation of Handlebars and Mustache into promptc's templates."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from promptc_runtime.words import quoted

from ..source.writer import literal
from .chat import NO_HISTORY
from .definition import Definition, refuse_too_long
from .jinja import keeping_lines
from .naming import partial_paths
from .prose import without_blank_ends

Partials = Callable[[str], str | None]

_TAG = re.compile(
    r"(?P<slashes>\\{1,2})?\{\{(?P<left>~)?"
    r"(?:(?P<comment>!--(?s:.{0,5000}?)--|!(?s:.*?))|\{(?P<bare>[^{}]*)\}|(?P<inside>[^{}]*?))(?P<right>~)?\}\}"
)
_WORD = re.compile(r""""[^"]*"|'[^']*'|[()=|]|(?:\[[^\]]*\]|[^\s()=|"'])+""")
_PATH = re.compile(r"(?:\.\./)*(?:\.|(?:\./|\.|@)?(?:[\w-]+|\[[^\]]+\])(?:[./](?:[\w-]+|\[[^\]]+\]))*)")
_PARTIAL = re.compile(r"\{\{> *([\w./-]+) *\}\}\n?")
_ROLE = re.compile(r"""(?:#?role\s+|#message\s+role\s*=\s*)["'](\w+)["']""")
_LOOP = {"@index": "loop.index0", "@first": "loop.first", "@last": "loop.last"}
_OPERATORS = {"eq": "==", "ne": "!=", "gt": ">", "gte": ">=", "lt": "<", "lte": "<=", "and": "and", "or": "or"}
_CONDITIONS = {"if": "{}", "unless": "not {}", "ifEquals": "{} == {}", "unlessEquals": "{} != {}"}
_DEEPEST = 8


class _Untranslatable(Exception):
    pass


@dataclass
class _Block:
    name: str
    end: str = ""
    """The Jinja tag that closes it. Empty for a block that stays text."""
    this: str = ""
    """The loop variable that `this` stands for."""
    owner: str = ""
    """The argument that `this` stands for."""
    names: dict[str, str] = field(default_factory=dict)


def add(definition: Definition, role: str, source: str, partials: Partials | None = None) -> None:
    """Add the messages in `source`. Call `jinja.adopt` after the last.

    With `partials`, the source is known to be Handlebars. Without, braces that make no sense as a tag are text.
    """
    refuse_too_long(source)
    if partials:  # a message cannot start inside an included file
        source = _PARTIAL.sub(lambda tag: body if _ROLE.search(body := partials(tag[1]) or "") else tag[0], source)
    translation = _Translation(definition, partials, [], ())
    translation.role = role
    last = translation.run(source)
    translation.end_message(last, source[translation.start :], is_cut=translation.start > 0)


class _Translation:
    def __init__(
        self, definition: Definition, partials: Partials | None, blocks: list[_Block], within: tuple[str, ...]
    ) -> None:
        self.definition, self.partials, self.blocks, self.within = definition, partials, blocks, within
        self.role, self.start = "user", 0
        self._parts: list[str] = []
        self._text = ""

    def run(self, source: str) -> str:
        """The template source of what follows the last change of role."""
        position = 0
        for tag in _TAG.finditer(source, 0, source.rfind("}}") + 2):
            self._plain(source[position : tag.start()])
            position = tag.end()
            if tag["slashes"] == "\\" and self.partials:
                self._text += tag[0][1:]
                continue
            self._text += "\\" if tag["slashes"] and self.partials else tag["slashes"] or ""
            self._tag(tag)
        self._plain(source[position:])
        return self._take()

    def _plain(self, text: str) -> None:
        if self.partials and re.search(r"(?<!\\)\{\{", text):
            self.definition.hold_back("A `{{` is never closed, and is left as text.")
        self._text += text.replace("\\{{", "{{") if self.partials else text

    def _take(self) -> str:
        template, self._parts, self._text = "".join([*self._parts, literal(self._text)]), [], ""
        return keeping_lines(template, fewest_tags=2)  # Handlebars too drops the line of a tag that stands alone

    def end_message(self, template: str, original: str, *, is_cut: bool) -> None:
        self.definition.add(self.role, without_blank_ends(template) if is_cut else template, original.strip("\n"))

    def _tag(self, tag: re.Match[str]) -> None:
        inside = (tag["bare"] or tag["inside"] or "").strip()
        role = _ROLE.fullmatch(inside)
        if (role or inside in ("/role", "/message")) and not self.blocks and not self.within:
            self.end_message(self._take(), tag.string[self.start : tag.start()], is_cut=True)
            self.role, self.start = role[1] if role else "user", tag.end()
            return
        try:
            source = _comment(tag["comment"]) if tag["comment"] else self._translate(inside, tag)
        except _Untranslatable as reason:
            self._text += tag[0].lstrip("\\")
            if self.partials or str(reason) or re.fullmatch(r"[#^>].*|\w+(?: +[\w.\"']+)+", inside):
                self.definition.hold_back(str(reason) or f"{quoted(tag[0])} has no counterpart, and is left as text.")
            return
        self._emit(source, tag)

    def _emit(self, source: str, tag: re.Match[str]) -> None:
        if source and (tag["left"] or tag["right"]):
            # promptc keeps the line of a tag that has a dash, so what Handlebars drops on the other side goes too.
            is_alone = not source.startswith("{{") and _indent_if_alone(tag) is not None
            self._text = self._text.rstrip(" \t") if is_alone else self._text
            left, right = "-" if tag["left"] else "", "-" if tag["right"] or is_alone else ""
            source = source[:2] + left + source[2:-2] + right + source[-2:]
        if source:
            self._parts += [literal(self._text), source]
            self._text = ""

    def _translate(self, inside: str, tag: re.Match[str]) -> str:
        sign = inside[:1] if inside.startswith(("#", "^", "/", ">", "&")) else ""
        words = _WORD.findall(inside[len(sign) :])
        if inside == "^" or words[:1] == ["else"]:
            return self._otherwise(words[1:])
        if not words:
            raise _Untranslatable
        if sign in ("#", "^"):
            self.blocks.append(block := _Block(words[0]))
            return self._open(block, words, is_inverted=sign == "^")
        if sign == "/":
            if not self.blocks or self.blocks[-1].name != words[0] or not (end := self.blocks.pop().end):
                raise _Untranslatable
            return f"{{% {end} %}}"
        return self._include(words, tag) if sign == ">" else self._print(words)

    def _otherwise(self, words: list[str]) -> str:
        end = self.blocks[-1].end if self.blocks else ""
        if not end or (words and end != "endif"):
            raise _Untranslatable
        return f"{{% elif {self._condition(words)} %}}" if words else "{% else %}"

    def _condition(self, words: list[str]) -> str:
        form, values = _CONDITIONS.get(words[0], ""), self._expressions(words[1:])
        if not form or form.count("{}") != len(values):
            raise _Untranslatable
        if len(values) == 1:
            self._may_be_left_out(self._key(words[1]))
        return form.format(*values)

    def _may_be_left_out(self, key: str) -> None:
        if (argument := self.definition.arguments.get(key)) and argument.required is None:
            argument.required = False

    def _open(self, block: _Block, words: list[str], *, is_inverted: bool) -> str:
        aliases = words[words.index("|") + 1 : -1] if "|" in words else []
        words = words[: words.index("|") - 1] if "|" in words else words
        if words[:1] in (["each"], ["with"]) and len(words) == 2:
            helper, path = words
        elif len(words) == 1:
            helper, path = "", words[0]
        else:
            source, block.end = f"{{% if {self._condition(words or [''])} %}}", "endif"
            return source
        value, key = self._value(path), self._key(path)
        argument = self.definition.arguments.get(key)
        if not is_inverted and (helper == "each" or (not helper and argument and argument.type == "list")):
            if argument:
                argument.type = "list"
            return self._loop(block, value, aliases)
        self._may_be_left_out(key)
        block.end, block.owner = "endif", key if helper or (argument and not is_inverted) else ""
        return f"{{% if not {value} %}}" if is_inverted else f"{{% if {value} %}}"

    def _loop(self, block: _Block, value: str, aliases: list[str]) -> str:
        taken = {*self.definition.arguments, *(outer.this for outer in self.blocks)}
        block.this = next(name for n in range(len(taken) + 1) if (name := f"item{n or ''}") not in taken)
        block.end, block.names = "endfor", dict(zip(aliases, (block.this, "loop.index0"), strict=False))
        return f"{{% for {block.this} in {value} %}}"

    def _print(self, words: list[str]) -> str:
        if self.partials and words == ["history"] and "history" not in self.definition.arguments:
            self.definition.note(NO_HISTORY)
            return ""
        if self.partials and words[0] == "section" and len(words) == 2:
            name = words[1].strip('"')
            self.definition.note(f"The marker of the section {quoted(name)} is left out.")
            return ""
        if words[0] == "json" and len(words) > 1:
            value, argument = self._value(words[1]), self.definition.arguments.get(self._key(words[1]))
            if argument and argument.type in ("object", ""):  # its JSON is typed in
                return f"{{{{ {value} }}}}"
            indent = f"(indent={words[4]})" if words[2:4] == ["indent", "="] and "".join(words[4:]).isdigit() else ""
            return f"{{{{ {value} | tojson{indent} }}}}"
        if len(words) > 1:
            raise _Untranslatable
        return f"{{{{ {self._value(words[0])} }}}}"

    def _include(self, words: list[str], tag: re.Match[str]) -> str:
        name = words[0].strip("\"'")
        body = self.partials(name) if self.partials else None
        if body is None:
            raise _Untranslatable(f"The partial {quoted(name)} is not among the imported files.")
        if name in self.within or len(self.within) >= _DEEPEST:
            raise _Untranslatable(f"The partial {quoted(name)} includes itself, or is nested too deeply.")
        scope, settings = self._partial_scope(words[1:])
        inner = _Translation(self.definition, self.partials, [*self.blocks, scope], (*self.within, name))
        template = inner.run(body)
        path = next(p for p in partial_paths(name) if self.definition.partials.get(p, template) == template)
        self.definition.partials[path] = template
        source, indent = f'{{% include "{path}" %}}', _indent_if_alone(tag)
        if settings:
            source = f"{{% with {', '.join(settings)} %}}{source}{{% endwith %}}"
        if indent and "\n" in body.rstrip("\n"):
            source = f"{{% filter indent({json.dumps(indent)}) %}}{source}{{% endfilter %}}"
        return source + '{{ "\\n" }}' if indent is None and body.endswith("\n") else source

    def _partial_scope(self, words: list[str]) -> tuple[_Block, list[str]]:
        scope, settings = _Block(""), []
        if len(words) % 3 == 1:
            scope.owner, words = self._key(words[0]), words[1:]
        if len(words) % 3 or set(words[1::3]) - {"="} or not all(map(str.isidentifier, words[::3])):
            raise _Untranslatable
        for name, value in zip(words[::3], words[2::3], strict=True):
            scope.names[name] = name
            if (translated := self._value(value)) != name:
                settings.append(f"{name} = {translated}")
        return scope, settings

    def _expressions(self, words: list[str]) -> list[str]:
        groups: list[list[str]] = [[]]
        for before, word in zip(["", *words], words, strict=False):
            if word == "(":
                groups.append([])
            elif word == ")" and len(groups) > 1:
                call = _call(groups.pop())
                groups[-1].append(call)
            else:
                groups[-1].append(word if before == "(" else self._value(word))
        if len(groups) > 1:
            raise _Untranslatable
        return groups[0]

    def _value(self, word: str) -> str:
        if word[0] in "\"'":
            return json.dumps(word[1:-1], ensure_ascii=False)
        if re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?|true|false", word):
            return word
        contexts = self._contexts(word)
        if local := next((block.names[word] for block in reversed(self.blocks) if word in block.names), ""):
            return local
        if word in _LOOP and any(block.this for block in self.blocks):
            return _LOOP[word]
        if word.replace("../", "") in ("this", ".") and contexts and contexts[-1].this:
            return contexts[-1].this
        if not (key := self._key(word)):
            is_field = contexts and contexts[-1].this and _PATH.fullmatch(word)
            raise _Untranslatable(
                f"The items of a list are texts, and have no field {quoted(word)}." if is_field else ""
            )
        owner = self.definition.arguments.get(key.removesuffix(".length"))
        if owner and owner.type == "list" and key.endswith(".length"):
            return f"({self.definition.use(key.removesuffix('.length'))} | length)"
        # `jinja.adopt` sees the names in messages, and knows what the test of an object means.
        return self.definition.use(key) if self.within else self.definition.argument(key).name

    def _contexts(self, word: str) -> list[_Block]:
        """The blocks that change what `this` is, less those that the path climbs out of."""
        contexts = [block for block in self.blocks if block.this or block.owner]
        return [] if word.startswith("@root.") else contexts[: max(0, len(contexts) - word.count("../"))]

    def _key(self, word: str) -> str:
        """The argument that a path names. Empty if it names none."""
        path = re.sub(r"^(?:\.\./)*(?:@root\.|this\b[./]?|\./?)?|[\[\]]", "", word).replace("/", ".")
        if not _PATH.fullmatch(word) or path.startswith("@"):
            return ""
        for block in reversed(self._contexts(word)):
            is_known = path.partition(".")[0] in self.definition.arguments and not word.startswith("this")
            if block.this and not is_known:
                return ""
            inner = f"{block.owner}.{path}".rstrip(".")
            is_object = block.name in ("with", "") and not is_known
            if block.owner and (is_object or inner in self.definition.arguments):
                return inner
        return path


def _call(words: list[str]) -> str:
    if words[:1] == ["not"] and len(words) == 2:
        return f"(not {words[1]})"
    if len(words) < 3 or words[0] not in _OPERATORS:
        raise _Untranslatable
    return "(" + f" {_OPERATORS[words[0]]} ".join(words[1:]) + ")"


def _comment(inside: str) -> str:
    """Without braces, which could end it early or make the compiler take it for lost text."""
    words = inside.strip("!-").strip().replace("{", "(").replace("}", ")")
    return f"{{# {words} #}}"


def _indent_if_alone(tag: re.Match[str]) -> str | None:
    """What stands before a tag that has its line to itself."""
    source = tag.string
    before = source[source.rfind("\n", 0, tag.start()) + 1 : tag.start()]
    return before if not before.strip() and re.compile(r"[ \t]*(?:\n|\Z)").match(source, tag.end()) else None
