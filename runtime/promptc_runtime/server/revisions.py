"""Content in a form that older protocol revisions can take. The SDK would send it to them as it is."""

from collections.abc import Sequence

from mcp_types.version import is_version_at_least

from ..flatten import file_of, link_text, text_block
from ..model import File, Json

_FIRST_WITH_AUDIO = "2025-03-26"
_FIRST_WITH_LINKS = "2025-06-18"


def downgrade(result: Json, files: Sequence[File], version: str) -> Json:
    """A `prompts/get` result for a client of that revision."""
    if is_version_at_least(version, _FIRST_WITH_LINKS):
        return result
    messages = [{**message, "content": _fit(message["content"], files, version)} for message in result["messages"]]
    return {**result, "messages": messages}


def _fit(block: Json, files: Sequence[File], version: str) -> Json:
    if block["type"] == "resource_link":
        return text_block(link_text(block))
    if block["type"] == "audio" and not is_version_at_least(version, _FIRST_WITH_AUDIO):
        file = file_of(block, files)
        assert file
        resource = {"uri": file["uri"], "mimeType": block["mimeType"], "blob": block["data"]}
        return {"type": "resource", "resource": resource}
    return block
