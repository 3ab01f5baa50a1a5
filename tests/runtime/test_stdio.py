import base64
import json
import os
import subprocess
import sys

import pytest
from mcp import MCPError
from mcp_types import PromptReference

from support import DEADLINE, ERAS, EXAMPLE, PDF, PROMPTC, connect, text_of, write

pytestmark = pytest.mark.anyio

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


@pytest.fixture(scope="module", params=ERAS)
async def client(request):
    async with connect(EXAMPLE, era=request.param) as client:
        yield client


async def test_there_are_no_tools_unless_asked_for(client):
    assert client.server_capabilities.tools is None


async def test_a_bad_request_gets_a_sentence_that_helps_and_holds_no_value(client):
    requests = [
        ("reviw_code", {}, "There is no prompt called `reviw_code`. Did you mean `review_code`?"),
        ("release_notes", {"changes": "secret"}, "There is no prompt called `release_notes`."),
        ("review_code", {"code": " "}, "needs a value for the required argument `code`"),
        ("review_code", {"code": "secret", "lang": "secret"}, "no argument `lang`. It takes `code` and `language`."),
        ("reply", {"message": "secret", "region": "secret"}, "The argument `region` must be `EU` or `US`."),
        ("summarize", {"text": "secret", "words": "secret"}, "The argument `words` must be a number"),
        ("review_code", {"code": "secret" * 700_000}, "larger than 4 MiB"),
    ]
    for name, arguments, sentence in requests:
        with pytest.raises(MCPError) as refusal:
            await client.get_prompt(name, arguments)
        assert refusal.value.code == -32602
        assert sentence in refusal.value.message
        assert "secret" not in refusal.value.message
    assert (await text_of(client, "review_code", {"code": "é" * 2_000_000})).endswith("é" * 2_000_000)


async def test_every_attached_file_is_listed_and_can_be_reopened(client):
    assert (client.server_info.name, client.server_info.title) == ("example", "Example team prompts")
    assert client.instructions.startswith("Prompts for a small software team")
    resources = (await client.list_resources()).resources
    assert len(resources) == 9
    assert resources[0].name == "billing/policy.docx"  # which is served as its text
    for resource in resources[1:]:
        [content] = (await client.read_resource(resource.uri)).contents
        data = content.text.encode() if hasattr(content, "text") else base64.b64decode(content.blob)
        assert (data, content.mime_type) == ((EXAMPLE / resource.name).read_bytes(), resource.mime_type)
    attached = (await client.get_prompt("voicemail_practice", {"answer": "x"})).messages[1].content.resource
    assert base64.b64decode(attached.blob) == PDF
    with pytest.raises(MCPError) as refusal:
        await client.read_resource("promptc://example/_shared/voice.md")
    assert refusal.value.code == (-32002 if client.mode == "legacy" else -32602)


@pytest.mark.parametrize("era", ERAS)
async def test_values_are_completed(tmp_path, era):
    arguments = f"""
  language: {{suggestions: [Django, go, rust]}}
  urgent: {{type: boolean}}
  parts: {{type: list, choices: [Summary, Steps]}}
  free: Anything.
  many: {{choices: {list(range(150))}}}
"""
    write(tmp_path, {"p.yaml": f"arguments:{arguments}template: Hi"})
    async with connect(tmp_path, era=era) as client:

        async def complete(name, value):
            return (await client.complete(PromptReference(name="p"), {"name": name, "value": value})).completion

        assert (await complete("language", "GO")).values == ["go", "Django"]
        assert (await complete("urgent", "")).values == ["yes", "no"]
        assert (await complete("parts", "summary, s")).values == ["summary, Steps"]
        assert (await complete("free", "x")).values == []
        many = await complete("many", "")
        assert (len(many.values), many.total, many.has_more) == (100, 150, True)


def test_only_protocol_reaches_stdout_and_the_server_ends_with_its_client(tmp_path):
    write(tmp_path, {"good.yaml": "template: Hi", "bad.yaml": "template: a: b"})
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*PROMPTC, "serve", tmp_path], **pipes) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        rest, errors = server.communicate(timeout=DEADLINE)
    assert (server.returncode, rest) == (0, b"")
    assert b"error[needs-quotes]" in errors


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_in_a_terminal_it_says_what_it_serves_and_how_to_connect():
    ours, theirs = os.openpty()
    with subprocess.Popen([*PROMPTC, "serve"], cwd=EXAMPLE.parent, stdin=theirs, stderr=subprocess.PIPE) as server:
        os.write(ours, b"\x04")
        said = server.communicate(timeout=DEADLINE)[1].decode()
    os.close(ours)
    os.close(theirs)
    assert "Serving 13 prompts from catalog" in said
    assert "promptc connect" in said
