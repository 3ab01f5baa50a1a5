"""GitHub Copilot's prompt files."""

import re
from collections.abc import Iterator

from promptc_runtime.words import quoted

from ...compile.placeholders import Code
from ..attachments import attach, attach_linked
from ..commands import appended_input, hint_in, opened
from ..definition import Definition, fill
from ..sources import File

_FROM_THE_EDITOR = {
    "selection": "The selected text.",
    "selectedText": "The selected text.",
    "file": "The path of the file.",
    "relativeFile": "The path of the file, from the project's folder.",
    "fileBasename": "The file's name.",
    "fileBasenameNoExtension": "The file's name, without its ending.",
    "fileDirname": "The path of the file's folder.",
    "workspaceFolder": "The path of the project's folder.",
    "workspaceFolderBasename": "The name of the project's folder.",
}
# A name starts with a letter: `${input:-x}` and `${input:0:2}` are a shell's.
_INPUT = r"input:(?P<name> *[^\W\d][^{}:|\n]*)(?:[:|](?P<hint>[^{}\n]*))?"
_PLACEHOLDER = re.compile(rf"\$\{{(?:{_INPUT}|(?P<editor>{'|'.join(_FROM_THE_EDITOR)}))\}}")
_WRAPPED = re.compile(r"\s*(`{3,})\w*[ \t]*\n(---[ \t]*\n(?s:.*?))(?:\1\s*)?\Z")
"""A whole file inside a code fence, as copied from a chat."""
_FILE = re.compile(r"#file:([\w./-]+\.\w+)")


def read(file: File) -> Iterator[Definition]:
    source = file.text()
    wrapped = _WRAPPED.match(source)
    definition, keys, body = opened(wrapped[2] if wrapped else source, file.name)
    definition.leave_out(keys, ("argument-hint",))
    definition.is_command, code = True, Code(body)

    def replace(match: re.Match[str]) -> str | None:
        key = match["editor"] or match["name"].strip()
        if match["editor"]:
            if _is_the_sample_s_own(match, code):
                return None
            definition.note(f"The editor filled in {quoted(match[0])}. It is now an argument.")
        argument = definition.argument(key)
        about = _FROM_THE_EDITOR[key] if match["editor"] else (match["hint"] or "").strip()
        argument.description = argument.description or about
        return definition.placeholder(key)

    template, hint = fill(body, _PLACEHOLDER, replace), hint_in(keys)
    if len(definition.arguments) == 1:
        [only] = definition.arguments.values()
        only.description = only.description or hint
    definition.add("user", template + appended_input(definition, hint) if hint else template, body)
    for match in code.outside(_FILE):
        if not attach(definition, file, match[1]):
            definition.needs_file(match[1])
    attach_linked(definition, file, body)
    yield definition


def _is_the_sample_s_own(match: re.Match[str], code: Code) -> bool:
    """Programs often have a variable called `file`. On a line of its own, it is still the editor's."""
    is_alone = match.string.startswith(f"\n{match[0]}\n", match.start() - 1)
    return match["editor"] == "file" and code.kind(match.start()) == "block" and not is_alone
