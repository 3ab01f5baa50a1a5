"""Prompts and attached files in MCP's wire form."""

from base64 import b64encode

from .model import File, Json, Prompt

_LISTED = frozenset({"name", "title", "description", "required"})


def base64(prompt: Prompt, file: File) -> str:
    return b64encode(prompt.blobs[file["digest"]]).decode("ascii")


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


def resource_listing(file: File) -> Json:
    return {"uri": file["uri"], "name": file["path"], "mimeType": file["mime_type"], "size": file["size"]}


def listing(prompt: Prompt, name: str) -> Json:
    """A prompt's item in `prompts/list`, under its name or one of its aliases."""
    entry = prompt.entry
    arguments = [a if a.keys() <= _LISTED else {k: v for k, v in a.items() if k in _LISTED} for a in entry["arguments"]]
    item: Json = {"name": name, "description": entry["description"], "arguments": arguments}
    if name != entry["name"]:  # or the menu would show twins
        item["description"] = f"{entry['description']} (Former name of {entry['name']}.)".lstrip()
    if "title" in entry:
        item["title"] = entry["title"]
    if "icon" in entry:
        mime_type = entry["icon"]["mime_type"]
        item["icons"] = [{"src": f"data:{mime_type};base64,{base64(prompt, entry['icon'])}", "mimeType": mime_type}]
    if "meta" in entry:
        item["_meta"] = entry["meta"]
    return item
