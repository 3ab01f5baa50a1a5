"""Prompts and attached files in MCP's wire form."""

from base64 import b64encode

from .argument_types import hint
from .model import Argument, File, Json, Prompt

_LISTED = frozenset({"name", "title", "description", "required"})
_MOST_LISTED_CHOICES = 30
_MOST_CHOICES_AS_DATA = 50


def base64(prompt: Prompt, file: File) -> str:
    return b64encode(prompt.blobs[file["digest"]]).decode("ascii")


def data_uri(prompt: Prompt, file: File) -> str:
    return f"data:{file['mime_type']};base64,{base64(prompt, file)}"


def text_of(prompt: Prompt, file: File) -> str | None:
    """A text file's content, or the text that is kept beside a PDF."""
    key = file["digest"] if file["is_text"] else file.get("text")
    return prompt.blobs[key].decode() if key else None


def resource(prompt: Prompt, file: File) -> Json:
    """A file's content, for `resources/read` and for a message."""
    head = {"uri": file["uri"], "mimeType": file["mime_type"]}
    if file["is_text"]:
        return {**head, "text": prompt.blobs[file["digest"]].decode()}
    return {**head, "blob": base64(prompt, file)}


def block(prompt: Prompt, kind: str, file: File) -> Json:
    """A message's content, for a file that is attached as a `resource`, an `image` or `audio`."""
    if kind == "resource":
        return {"type": kind, "resource": resource(prompt, file)}
    return {"type": kind, "data": base64(prompt, file), "mimeType": file["mime_type"]}


def text_only(prompt: Prompt, kind: str, file: File) -> Json:
    """As `block`, for where only text can go: a PDF becomes its text."""
    if "text" in file:
        file = {**file, "digest": file["text"], "is_text": True, "mime_type": "text/plain"}
    return block(prompt, kind, file)


def resource_listing(file: File) -> Json:
    return {"uri": file["uri"], "name": file["path"], "mimeType": file["mime_type"], "size": file["size"]}


def what_to_enter(argument: Argument) -> str:
    """A sentence for the end of an argument's description, since most clients show nothing else."""
    kind, labels = argument.get("type"), argument.get("labels", {})
    if not (choices := argument.get("choices")):
        return hint(argument)
    shown = [f"{c} ({labels[c]})" if c in labels else c for c in choices[:_MOST_LISTED_CHOICES]]
    if len(choices) > len(shown):
        shown.append(f"and {len(choices) - len(shown):,} more")
    return f"{'Any' if kind == 'list' else 'One'} of: {', '.join(shown)}."


def shortened(argument: Argument) -> Json:
    """For a list of prompts. A table can give each of them 100,000 choices."""
    choices = argument.get("choices", [])
    if len(choices) <= _MOST_CHOICES_AS_DATA:
        return dict(argument)
    unlabelled = {key: value for key, value in argument.items() if key != "labels"}
    shown = choices[:_MOST_CHOICES_AS_DATA]
    return unlabelled | {"choices": shown, "more_choices": len(choices) - len(shown)}


def _listed_argument(argument: Argument, format: int) -> Json:
    listed = {key: value for key, value in argument.items() if key in _LISTED}
    if format > 1 and (ending := what_to_enter(argument)):
        own = argument.get("description", "").rstrip()
        listed["description"] = f"{own}. {ending}" if own[-1:].isalnum() else f"{own} {ending}".lstrip()
    return listed


def listing(prompt: Prompt, name: str) -> Json:
    """A prompt's item in `prompts/list`, under its name or one of its aliases."""
    entry = prompt.entry
    arguments = [a if a.keys() <= _LISTED else _listed_argument(a, prompt.format) for a in entry["arguments"]]
    item: Json = {"name": name, "description": entry["description"], "arguments": arguments}
    if name != entry["name"]:  # or the menu would show twins
        item["description"] = f"{entry['description']} (Former name of {entry['name']}.)".lstrip()
    if "title" in entry:
        item["title"] = entry["title"]
    if "icon" in entry:
        item["icons"] = [{"src": data_uri(prompt, entry["icon"]), "mimeType": entry["icon"]["mime_type"]}]
    if "meta" in entry:
        item["_meta"] = entry["meta"]
    return item
