"""A prompt as one text for a model to follow, with the files that it refers to. A skill has no arguments or roles."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import count

from promptc_runtime import PromptcError, model, notation, output
from promptc_runtime.arguments import split_list
from promptc_runtime.content import text_of, what_to_enter
from promptc_runtime.flatten import block_text, flat_text, link_text, text_block
from promptc_runtime.render import render
from promptc_runtime.tables import Table
from promptc_runtime.values import markdown_table
from promptc_runtime.words import listed

from ..compile.outline import Folded, Lookup, Step, fold, variants
from ..source.files import WINDOWS_DEVICE
from .english import CLOSE, OPEN, English

_INPUTS = (
    "This prompt has inputs. Take them from the message that asked for it. "
    "If a required one is missing, or a value is not among those allowed, ask before you go on."
)
_MARKS = (
    f"Follow the prompt below. What stands between {OPEN} and {CLOSE} is a note to you: "
    "put in the value that it names, or do as it says."
)
_JINJA = "In such a note, `|` applies a Jinja filter."
_DATES = "Write a date as 2030-12-31, unless its note names a style. A date less a date is a number of days."
_TWO_READINGS = "If an entered number has two readings, as 12.345 and 12,345 have, ask which is meant."
_BLANKS = "A blank is never 0: if you are to calculate with one, ask for it or say that it is missing."
_HALVES = "Round a half away from zero."
_MISSING_ROW = "If a table below has no row for the inputs, say so, and do not guess."
_AMOUNT, _DAY = Decimal("1234.50"), date(2030, 12, 31)
_EXACT = "Where a value ends in `(= …)`, calculate and compare with that part, and never put it in."
_KINDS = {"number": "A number.", "list": "A list. Where it is put in whole, put commas between its items."}
_READ_BY_APPS = re.compile(r"(?:skill|claude(?:\.local)?|agents(?:\.override)?|gemini)\.md")
"""Apps take a file of such a name for instructions of its own, in whatever folder."""
_MOST_INLINE = 2000
"""Characters. A longer table or list of choices gets a file, which a model can search."""


class DataError(PromptcError):
    """The text would hold data that no rendering of the prompt may send."""


class Instructions:
    """`warnings` are for what may go wrong with a skill, or surprise its author."""

    def __init__(self, prompt: model.Prompt, *, with_data: bool = False) -> None:
        """`with_data` allows variables and tables that the prompt needs, and may never send."""
        self.files: dict[str, bytes] = {}
        self.warnings: list[str] = []
        self._prompt, self._entry = prompt, prompt.entry
        folded = fold(prompt, partial(English, self._entry["arguments"]))
        self._english = folded.notation
        self._has_turns = any(step.message.get("role") == "assistant" for step in _all(folded.outline.steps))
        if not self._entry["arguments"] and "today" not in folded.outline.words:
            self.text = flat_text(render(prompt, {}, attach=self._attached))
            return
        if folded.given_away and not with_data:
            raise DataError(" ".join(folded.given_away))
        self.warnings += (f"{reason} Anyone who has the skill can read it." for reason in folded.given_away)
        self.text = self._open_text(folded)

    def _open_text(self, folded: Folded[English]) -> str:
        """For a prompt that depends on the request."""
        english, arguments, written = self._english, self._entry["arguments"], folded.outline
        parts = list(self._steps(written.steps))
        parts += (f"{OPEN}{heading}, for the notes above:{CLOSE}\n{text}" for heading, text in written.extras)
        parts += map(self._lookup, folded.lookups)
        parts += (self._table(name, table) for name, table in written.tables.items())
        if "output" in self._entry:
            parts.append(output.instruction(self._prompt)["content"]["text"])
        body = "\n\n".join(parts)
        rules = [_MARKS]
        if re.search(f"{OPEN}[^{CLOSE}]* [|] ", body):
            rules.append(_JINJA)
        if "today" in written.words or "date" in english.types.values():
            rules.append(_DATES)
        if folded.lookups or written.tables:
            rules.append(_MISSING_ROW)
        if folded.has_exact_values or written.tables:
            rules.append(_EXACT)
        rules += self._notation_rules()
        inputs = [_INPUTS, "\n".join(map(self._input, arguments))] if arguments else []
        if english.calculations:
            self.warnings.append(f"The model works out {listed(english.calculations, 'and', 5)}, and may slip.")
        if english.has_marks_in_text:
            self.warnings.append(f"Its own text has {OPEN} or {CLOSE}, which the model may take for a note to it.")
        return "\n\n".join([*inputs, " ".join(rules), "---", body])

    def _notation_rules(self) -> Iterator[str]:
        """How the server would read and print numbers and dates, by example."""
        english, locale = self._english, self._entry.get("locale")
        if locale and (english.needs_values or {"number", "date"} & {*english.types.values()}):
            number, day = notation.format_grouped(_AMOUNT, locale), notation.format_date(_DAY, "short", locale)
            yield f"Inputs are written as in {locale}, like {number} and {day}: ask about one that is not."
            yield f"In a note, a number has a decimal point. Write a result like {number}."
        elif english.needs_values and english.types:
            yield _TWO_READINGS
        if english.needs_values:
            yield _BLANKS
        if english.rounds:
            yield _HALVES
        for code in english.currencies:
            if notation.is_currency(code):
                yield f'Write an amount in {code} like "{notation.format_money(_AMOUNT, code, locale)}".'
        if english.has_open_currency:
            euros, francs = (notation.format_money(_AMOUNT, code, locale) for code in ("EUR", "CHF"))
            yield f'Write an amount with its currency as you would "{euros}" and "{francs}".'
        for style in english.date_styles:
            if style in notation.DATE_STYLES:
                yield f'Write a {style} date like "{notation.format_date(_DAY, style, locale)}".'

    def _input(self, argument: model.Argument) -> str:
        need = "required" if argument["required"] else "optional"
        if default := argument.get("default"):
            value = split_list(default) if argument.get("type") == "list" else default
            need += f"; if it is not given, it is {json.dumps(value, ensure_ascii=False)}"
        about = " ".join((argument.get("description") or argument.get("title", "")).split())
        sentences = [about + "." if about[-1:].isalnum() else about, _KINDS.get(argument.get("type", ""))]
        said = " ".join(filter(None, [*sentences, self._allowed(argument)]))
        return f"- `{argument['name']}` ({need}): {said}".rstrip(": ")

    def _allowed(self, argument: model.Argument) -> str:
        if "choices" not in argument:
            return "" if argument.get("type") in _KINDS else what_to_enter(argument)
        labels = argument.get("labels", {})
        choices = [
            f'"{value}" (for {labels[value]})' if value in labels else f'"{value}"' for value in argument["choices"]
        ]
        allowed = ", ".join(choices)
        if len(allowed) > _MOST_INLINE:
            allowed = "the lines of " + self._link(f"choices/{argument['name']}.txt", "\n".join(choices).encode())
        return f"{'Any' if argument.get('type') == 'list' else 'One'} of {allowed}."

    def _steps(self, steps: Sequence[Step]) -> Iterator[str]:
        for step in steps:
            text = "\n\n".join(self._steps(step.inner)) if step.message["kind"] == "repeat" else self._message(step)
            for key, kind in (("loop", "for"), ("when", "if")):
                if key in step.texts:
                    text = self._between(kind, step.texts[key], text)
            if text.strip():
                yield text

    def _between(self, kind: str, words: str, text: str) -> str:
        return f"{self._english.tag(kind, words)}\n{text}\n{self._english.tag(f'end{kind}')}"

    def _message(self, step: Step) -> str:
        message, texts, _ = step
        assert message["kind"] != "repeat"
        if message["kind"] == "text":
            text = texts["text"]
        elif message["kind"] == "document":
            text = block_text({"type": "resource", "resource": texts}, ())
        elif message["kind"] == "link":
            text = link_text({"name": texts["uri"], **texts})
        else:
            text = "\n".join(self._variant(chosen, file) for chosen, file in variants(message, self._entry))
        return f"{message['role'].capitalize()}:\n{text}" if self._has_turns and text.strip() else text

    def _variant(self, chosen: list[str], file: model.File) -> str:
        sentence = self._attachment(file)
        return self._between("if", " and ".join(chosen), sentence) if chosen else sentence

    def _attached(self, prompt: model.Prompt, kind: str, file: model.File) -> model.Json:
        return text_block(self._attachment(file))

    def _attachment(self, file: model.File) -> str:
        path, content = f"files/{file['path']}", self._prompt.blobs[file["digest"]]
        is_extracted = file["is_text"] and path.lower().endswith((".docx", ".pdf"))
        sentence = (
            f"Open {self._link(f'{path}.md' if is_extracted else path, content)}. That file is part of this prompt."
        )
        if not file["is_text"] and (text := text_of(self._prompt, file)):
            sentence += f" Its text is in {self._link(f'{path}.md', text.encode())}."
        return sentence

    def _lookup(self, lookup: Lookup) -> str:
        rows, inputs = list(lookup.rows()), " and ".join(lookup.inputs)
        text = self._inline_or_linked(f"by-{'-'.join(lookup.inputs)}", markdown_table(rows))
        return f"{OPEN}The values for each {inputs}, for the notes above:{CLOSE}\n{text}"

    def _table(self, name: str, table: Table) -> str:
        """A whole table. It has a hidden column only if the prompt names that."""
        text = self._inline_or_linked(name, table.with_values([*table.columns, *table.hidden]))
        found_by = f'its "{table.key}"' if table.key else "its place, from 0"
        return f"{OPEN}The table {name}, for the notes above. A row is found by {found_by}:{CLOSE}\n{text}"

    def _inline_or_linked(self, name: str, table: str) -> str:
        if len(table) <= _MOST_INLINE:
            return table
        return f"It is in {self._link(f'tables/{name}.md', table.encode())}."

    def _link(self, wanted: str, content: bytes) -> str:
        """Keep a file beside the text, under a path that needs no escape in a link and is valid on every system."""
        stem, suffix = posixpath.splitext("/".join(map(_safe_name, wanted.lower().split("/"))))
        taken = {path for path, held in self.files.items() if held != content}
        paths = (f"{stem}-{n}{suffix}" if n > 1 else stem + suffix for n in count(1))
        path = next(path for path in paths if path not in taken)
        self.files[path] = content
        return f"[{path}]({path}) in this skill's folder"


def _safe_name(name: str) -> str:
    name = WINDOWS_DEVICE.sub(r"\1-file", re.sub(r"[^\w.-]", "-", name).strip(".")) or "file"
    return f"{name}.txt" if _READ_BY_APPS.fullmatch(name) else name


def _all(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from _all(step.inner)
