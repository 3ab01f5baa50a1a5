"""`catalog.messages`, handed to each vendor's own SDK, whose request goes to a mock on this machine."""

import json
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic
import openai
import pytest
from pydantic import TypeAdapter

import promptc as compiler
from promptc_runtime import RenderError, RequestError
from support import PDF, PNG, WAV, write
from support.inline import inline

FILES = {
    "p.yaml": """
arguments: {n: {type: number}}
messages:
  - system: Be brief.
  - system: Be kind.
  - user: Hello
  - assistant: Hi
  - {link: "https://example.com", role: assistant}
  - resource: a.md
  - resource: a.pdf
  - image: a.png
  - user: "{{ n + 1 }}?"
  - assistant: "It is "
""",
    "sound.yaml": "messages: [audio: a.wav]",
    "shown.yaml": "messages: [{image: a.png, role: assistant}]",
    "handed.yaml": "messages: [{resource: a.pdf, role: assistant}]",
    "standing.yaml": "messages: [system: Be brief.]",
    "a.md": "Notes\n",
    "a.pdf": PDF,
    "a.png": PNG,
    "a.wav": WAV,
}
PDF64, PNG64, WAV64 = (b64encode(content).decode() for content in (PDF, PNG, WAV))
FIRST_TURNS = [
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": "Hi\n\nLink: <https://example.com>"},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("apis"), FILES)


@pytest.fixture(scope="module")
def catalog(folder):
    return compiler.load(folder)


@pytest.fixture
def mock():
    class Recorder(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.received = json.loads(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(b"{}")

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.options = {"base_url": f"http://127.0.0.1:{server.server_port}", "api_key": "x", "max_retries": 0}
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield server


def as_declared(kind, messages):
    """The SDKs send whatever they are given, so their own types are asked too. These drop what they do not know."""
    adapter = TypeAdapter(list[kind])
    return json.loads(json.dumps(adapter.validate_python(messages), default=list))


def test_openais_sdk_sends_each_part_in_its_own_form(catalog, mock):
    request = catalog.messages("p", {"n": 1}, format="openai")
    openai.OpenAI(**mock.options).chat.completions.create(model="m", **request)
    parts = [
        {"type": "text", "text": "--- a.md ---\nNotes\n--- end of a.md ---"},
        {"type": "file", "file": {"filename": "a.pdf", "file_data": f"data:application/pdf;base64,{PDF64}"}},
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG64}"}},
        {"type": "text", "text": "2?"},
    ]
    messages = [
        {"role": "system", "content": "Be brief.\n\nBe kind."},
        *FIRST_TURNS,
        {"role": "user", "content": parts},
        {"role": "assistant", "content": "It is "},
    ]
    assert mock.received == {"model": "m", "messages": messages}
    assert as_declared(openai.types.chat.ChatCompletionMessageParam, messages) == messages


def test_anthropics_sdk_sends_each_part_in_its_own_form(catalog, mock):
    request = catalog.messages("p", {"n": 1}, format="anthropic")
    anthropic.Anthropic(**mock.options).messages.create(model="m", max_tokens=9, **request)
    portable = {"type": "base64", "media_type": "application/pdf", "data": PDF64}
    parts = [
        {
            "type": "document",
            "source": {"type": "text", "media_type": "text/plain", "data": "Notes\n"},
            "title": "a.md",
        },
        {"type": "document", "source": portable, "title": "a.pdf"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG64}},
        {"type": "text", "text": "2?"},
    ]
    messages = [*FIRST_TURNS, {"role": "user", "content": parts}, {"role": "assistant", "content": "It is"}]
    assert mock.received == {"model": "m", "max_tokens": 9, "system": "Be brief.\n\nBe kind.", "messages": messages}
    assert as_declared(anthropic.types.MessageParam, messages) == messages


def test_a_file_that_an_api_cannot_take_is_given_as_text_or_else_refused(catalog):
    [sound] = messages = catalog.messages("sound")["messages"]
    assert sound["content"] == [{"type": "input_audio", "input_audio": {"data": WAV64, "format": "wav"}}]
    assert as_declared(openai.types.chat.ChatCompletionMessageParam, messages) == messages
    assert "Say who you are." in catalog.messages("handed")["messages"][0]["content"]
    with pytest.raises(RenderError, match=r"`a.wav` \(audio/wav\), which the `anthropic` format cannot take"):
        catalog.messages("sound", format="anthropic")
    with pytest.raises(RenderError, match="cannot take from the assistant"):
        catalog.messages("shown")
    with pytest.raises(RequestError, match="It can be `openai` or `anthropic`"):
        catalog.messages("p", format="other")


def test_the_command_prints_the_request_and_shows_the_system_role(folder):
    printed = inline("render", folder, "standing", "--format", "anthropic").stdout
    assert json.loads(printed) == {"messages": [{"role": "user", "content": "Be brief."}]}
    assert inline("render", folder, "standing").stdout == "[system]\nBe brief.\n"


@pytest.mark.parametrize(
    ("sizes", "last", "said"),
    [
        ([3_000_000], "user", ""),
        ([4_500_000], "user", "5 MB on Amazon Bedrock"),
        ([13_000_000] * 2, "user", "may refuse one over 32 MB"),
        ([0], "assistant", "The last message is the assistant's"),
    ],
)
def test_the_command_says_what_anthropic_may_refuse(tmp_path, sizes, last, said):
    images = {f"{n}.png": PNG + bytes(size) for n, size in enumerate(sizes)}
    messages = [*({"image": name} for name in images), {last: "Go"}]
    write(tmp_path, images | {"p.yaml": json.dumps({"description": "D.", "messages": messages})})
    result = inline("render", tmp_path, "p", "--format", "anthropic")
    assert (result.returncode, bool(result.stderr), said in result.stderr) == (0, bool(said), True)


SCORE = {"type": "integer", "minimum": 1}
CLOSED = {"type": "object", "properties": {"score": SCORE}, "required": ["score"], "additionalProperties": False}
OPEN = {"type": "object", "properties": {"score": SCORE, "notes": {"type": "array", "items": {"type": "string"}}}}
TREE = {"type": "object", "properties": {"parts": {"type": "array", "items": {"$ref": "#"}}}}


def closed(part):
    return CLOSED | {"properties": {"score": part}}


def nested(levels):
    return closed(nested(levels - 1)) if levels else SCORE


STRICTNESS = [
    (CLOSED, True),
    (OPEN, False),
    (TREE, False),
    (nested(10), True),
    (nested(11), False),
    (closed({"type": "integer", "enum": [*range(1001)]}), False),
    (closed({"type": "string", "enum": [f"{n:060}" for n in range(251)]}), False),
    (CLOSED | {"anyOf": [CLOSED]}, False),
]


def with_output(folder, schema, messages="[user: Judge.]"):
    files = {"prüfen.yaml": f"output: _a.json\nmessages: {messages}", "_a.json": json.dumps(schema)}
    inline("build", write(folder / "c", files), "-o", folder / "b")
    return compiler.load(folder / "b")


@pytest.mark.parametrize(("schema", "is_strict"), STRICTNESS)
def test_openai_gets_output_as_its_response_format(tmp_path, mock, schema, is_strict):
    request = with_output(tmp_path, schema).messages("prüfen")
    openai.OpenAI(**mock.options).chat.completions.create(model="m", **request)
    wanted = {"type": "json_schema", "json_schema": {"name": "pr_fen", "schema": schema, "strict": is_strict}}
    assert mock.received == {
        "model": "m",
        "messages": [{"role": "user", "content": "Judge."}],
        "response_format": wanted,
    }
    assert as_declared(openai.types.shared_params.ResponseFormatJSONSchema, [wanted]) == [wanted]


def test_anthropic_gets_output_in_the_form_that_its_sdk_would_give_it(tmp_path, mock):
    request = with_output(tmp_path, OPEN).messages("prüfen", format="anthropic")
    anthropic.Anthropic(**mock.options).messages.create(model="m", max_tokens=9, **request)
    config = mock.received["output_config"]
    assert as_declared(anthropic.types.OutputConfigParam, [config]) == [config]
    wanted = anthropic.transform_schema(OPEN)
    wanted["properties"]["score"]["description"] = '{"minimum": 1}'
    assert config == {"format": {"type": "json_schema", "schema": wanted}}
    assert mock.received["messages"] == [{"role": "user", "content": "Judge."}]


@pytest.mark.parametrize(
    ("format", "schema", "messages"),
    [
        ("openai", {"type": "array", "items": SCORE}, "[user: Judge.]"),
        ("anthropic", TREE, "[user: Judge.]"),
        ("anthropic", {"type": "object", "additionalProperties": SCORE}, "[user: Judge.]"),
        ("anthropic", CLOSED, "[user: Judge., assistant: Gladly.]"),
    ],
)
def test_output_that_an_api_cannot_take_is_a_last_instruction(tmp_path, format, schema, messages):
    request = with_output(tmp_path, schema, messages).messages("prüfen", format=format)
    assert list(request) == ["messages"]
    assert request["messages"][-1]["content"].endswith(json.dumps(schema))
