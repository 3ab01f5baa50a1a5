"""The messages that a form's values give: in part while it is filled in, and whole once it is complete."""

import dataclasses
from contextlib import suppress

from promptc_runtime import PromptcError, RequestError, content, model, render
from promptc_runtime.flatten import flat_text, text_block
from promptc_runtime.model import Json

from ...compile.examples import sample_values
from . import form
from .form import Values, answers, as_sent, complete, explained, label
from .notes import complaint, notes

_SHOWN = 20_000
"""Characters of one message or document. `whole_text` gives all."""
_MOST_MESSAGES = 200
_CUT = "\n[… The preview stops here. The model gets all of it.]"


def whole_text(prompt: model.Prompt, values: Values) -> str:
    """What Copy gives. Nothing in it is made up or cut off."""
    return finished(prompt, values)[0]


def finished(prompt: model.Prompt, values: Values) -> tuple[str, list[model.File]]:
    """The whole text, and the attached files that cannot be in it."""
    apart = {}

    def attach(prompt: model.Prompt, kind: str, file: model.File) -> Json:
        if kind != "resource" or not (file["is_text"] or "text" in file):
            apart[file["path"]] = file
        return content.text_only(prompt, kind, file)

    try:
        result = render.render(prompt, as_sent(prompt, complete(prompt, values)), attach=attach)
    except RequestError as error:
        raise RequestError(explained(prompt, error), error.argument) from None
    return flat_text(result, prompt.entry.get("files", ())), list(apart.values())


def conversation(prompt: model.Prompt, values: Values) -> Json:
    """The preview, kept small enough to send after every keystroke."""
    given = answers(prompt, values)
    missing = form.missing(prompt, given)
    at_fields = notes(prompt, values)
    try:
        (messages, samples), refusal = _with_stand_ins(prompt, as_sent(prompt, given), missing), ""
    except PromptcError as error:
        messages, samples, refusal = [], [], explained(prompt, error)
        if isinstance(error, RequestError) and error.complaint and error.argument in given:
            note = at_fields.setdefault(error.argument, {"value": values.get(error.argument)})
            note.update(complaint(error))
    blocks = [message["content"] for message in messages]
    written = [block.get("resource", block) for block in blocks if "file" not in block]
    characters = sum(len(part.get("text", "")) for part in written)
    for part in written:
        if len(part.get("text", "")) > _SHOWN:
            part["text"] = part["text"][:_SHOWN] + _CUT
    if len(messages) > _MOST_MESSAGES:
        files = [message for message in messages[_MOST_MESSAGES:] if "file" in message["content"]][:_MOST_MESSAGES]
        messages[_MOST_MESSAGES:] = [{"role": "user", "content": text_block(_CUT.strip())}, *files]
    as_mcp = [{**message, "role": "user"} if message["role"] == "system" else message for message in messages]
    return {
        "refusal": refusal,
        "messages": messages,
        "flat": flat_text({"messages": as_mcp}, prompt.entry.get("files", ())),
        "characters": characters,
        "attached": sum(block["file"]["size"] for block in blocks if "file" in block),
        "missing": [label(argument) for argument in missing],
        "samples": samples,
        "notes": at_fields,
    }


def _with_stand_ins(
    prompt: model.Prompt, given: dict[str, str], missing: list[model.Argument]
) -> tuple[list[Json], list[str]]:
    """Missing values are marked. Where the prompt calculates with one or looks it up, samples are used, and named."""
    marks = {argument["name"]: f"⟦{label(argument)}⟧" for argument in missing}
    typed = [a for a in missing if "choices" in a or a.get("type") in ("number", "date")]
    plain = {a["name"]: marks[a["name"]] for a in missing if a not in typed}
    if typed:
        with suppress(PromptcError):
            # If it renders with these left out, it only prints them, and so can print marks in their place.
            render.conversation(_redeclared(prompt, typed, as_text=False), given | plain, attach=_excerpt)
            return render.conversation(_redeclared(prompt, typed, as_text=True), given | marks, attach=_excerpt), []
    samples = sample_values(typed)
    named = [f"“{samples[argument['name']]}” for {label(argument)}" for argument in typed]
    return render.conversation(prompt, given | plain | samples, attach=_excerpt), named


def _redeclared(prompt: model.Prompt, optional: list[model.Argument], *, as_text: bool) -> model.Prompt:
    """The same prompt, in which these arguments are optional and have no choices."""
    arguments = {argument["name"]: argument for argument in prompt.entry["arguments"]}
    for argument in optional:
        name, kind = argument["name"], "text" if as_text else argument.get("type", "text")
        arguments[name] = model.Argument(name=name, required=False, type=kind)
    return dataclasses.replace(prompt, entry={**prompt.entry, "arguments": list(arguments.values())})


def _excerpt(prompt: model.Prompt, kind: str, file: model.File) -> Json:
    """An attachment's block without its data, which the page fetches once by itself."""
    block: Json = {"type": kind, "mimeType": file["mime_type"], "file": file}
    if kind == "resource":
        block["resource"] = {"uri": file["uri"], "mimeType": file["mime_type"]}
        if key := file["digest"] if file["is_text"] else file.get("text"):
            text = prompt.blobs[key]
            block["resource"]["text"] = text[:_SHOWN].decode(errors="ignore") + (_CUT if len(text) > _SHOWN else "")
    return block
