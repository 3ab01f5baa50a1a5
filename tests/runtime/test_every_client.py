import json
import subprocess
import sys

import pytest
from mcp import Client, MCPError
from mcp_types import PromptReference
from opentelemetry import trace

import promptc as library
from promptc_runtime import Catalog
from promptc_runtime.server.handlers import PromptServer
from promptc_runtime.server.live import Live
from promptc_runtime.server.search import Index
from support import DEADLINE, ERAS, EXAMPLE, PNG, WAV, connect, promptc, write
from support.inline import inline
from support.served import hello, message, piped, prompt

pytestmark = pytest.mark.anyio

RICH = """
description: Everything at once.
tags: [Support]
arguments:
  topic: {choices: [cats, dogs]}
messages:
  - user: About {{ topic }}.
  - resource: {file: notes/guide.md, uri: "style://house"}
  - image: pictures/plan.png
  - audio: call.wav
  - resource: form.bin
  - link: {uri: "https://example.com/a", name: Handbook}
  - assistant: Noted.
  - user: Go on.
"""
FLAT = """About cats.

--- notes/guide.md ---
Be kind.
--- end of notes/guide.md ---

[The image file pictures/plan.png (image/png) cannot be sent as text. It may be attached separately.]

[The audio file call.wav (audio/wav) cannot be sent as text. It may be attached separately.]

[The file form.bin (application/octet-stream) cannot be sent as text. It may be attached separately.]

Link: Handbook <https://example.com/a>

Assistant:
Noted.

User:
Go on."""
GET = {"name": "rich", "arguments": {"topic": "cats"}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {"rich.yaml": RICH, "notes/guide.md": "Be kind.\n", "pictures/plan.png": PNG, "call.wav": WAV}
    files |= {"form.bin": b"\0\xff", "plain.yaml": prompt("Hi", "tags: [open]\n")}
    return write(tmp_path_factory.mktemp("team"), files)


async def call(client, tool, **given):
    result = await client.call_tool(tool, given)
    return result.is_error, result.content[0].text


async def test_flattened_a_prompt_is_one_text_that_names_every_file(folder):
    async with connect(folder, "--flatten", "--tools") as client:
        [only] = (await client.get_prompt(**GET)).messages
        assert (only.role, only.content.text) == ("user", FLAT)
        assert await call(client, "get_prompt", **GET) == (False, FLAT)


@pytest.mark.parametrize(
    ("version", "audio", "link"),
    [("2024-11-05", "resource", "text"), ("2025-03-26", "audio", "text"), ("2025-06-18", "audio", "resource_link")],
)
def test_older_revisions_get_sound_and_links_in_a_form_they_know(folder, version, audio, link):
    by_tool = message("tools/call", {"name": "get_prompt", "arguments": GET}, 3)
    messages = [hello(version), message("notifications/initialized"), message("prompts/get", GET, 2), by_tool]
    results = {reply["id"]: reply["result"] for reply in piped(folder, "--tools", messages=messages)}
    blocks = [item["content"] for item in results[2]["messages"]]
    assert (blocks[3]["type"], blocks[5]["type"]) == (audio, link)
    assert blocks[3].get("resource", blocks[3])["mimeType"] == "audio/wav"
    assert "https://example.com/a" in json.dumps(blocks[5])
    first, *attached, last = results[3]["content"]
    assert attached == blocks[2:5]
    assert FLAT.startswith(first["text"] + "\n\n[The image")
    assert FLAT.endswith("separately.]\n\n" + last["text"])


@pytest.mark.parametrize("era", ERAS)
async def test_tools_find_and_fill_in_prompts_and_bad_input_is_a_result(era):
    async with connect(EXAMPLE, "--tools", era=era) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["search_prompts", "get_prompt"]
        best = json.loads((await call(client, "search_prompts", query="review code"))[1])["prompts"][0]
        assert (best["name"], best["arguments"][0]["name"]) == ("review_code", "code")
        is_error, text = await call(client, "get_prompt", name="review_code", arguments={"code": "x = 1"})
        assert (is_error, text[-5:]) == (False, "x = 1")
        for tool, given, words in (
            ("search_prompts", {}, "`search_prompts` needs `query`."),
            ("search_prompts", {"query": 7}, "`query` must be text"),
            ("search_prompts", {"query": "", "limit": 7}, "has no input `limit`"),
            ("get_prompt", {"name": "review_code", "arguments": []}, "`arguments` must be an object"),
            ("get_prompt", {"name": "review_code", "arguments": {"code": 7}}, "`arguments.code` must be text"),
            ("get_prompt", {"name": "review_code"}, "required argument `code`"),
            ("get_prompt", {"name": "reviw_code"}, "Did you mean `review_code`?"),
        ):
            is_error, text = await call(client, tool, **given)
            assert is_error
            assert words in text
        with pytest.raises(MCPError, match="no tool called `save_template`") as refusal:
            await client.call_tool("save_template", {"name": "a", "instruction": "b"})
        assert refusal.value.code == -32602


async def test_search_shows_only_the_first_of_many_choices(tmp_path):
    write(tmp_path, {"p.yaml": prompt("No. {{ n }}", f"arguments:\n  n: {{choices: {list(range(300))}}}\n")})
    async with connect(tmp_path, "--tools") as client:
        [argument] = json.loads((await call(client, "search_prompts", query=""))[1])["prompts"][0]["arguments"]
    assert (argument["choices"], argument["more_choices"]) == ([str(n) for n in range(50)], 250)


async def test_a_tag_hides_the_other_prompts_everywhere(folder):
    async with connect(folder, "--tag", "OPEN", "--tools") as client:
        assert [item.name for item in (await client.list_prompts()).prompts] == ["plain"]
        assert (await client.list_resources()).resources == []
        with pytest.raises(MCPError, match="no resource"):
            await client.read_resource("style://house")
        with pytest.raises(MCPError, match=r"The prompts are `plain`\.$"):
            await client.complete(PromptReference(name="rich"), {"name": "topic", "value": ""})
        assert json.loads((await call(client, "search_prompts", query="rich"))[1]) == {"prompts": [], "total": 0}
        assert await call(client, "get_prompt", **GET) == (
            True,
            "There is no prompt called `rich`. The prompts are `plain`.",
        )


async def test_a_tag_keeps_hidden_files_out_of_what_a_broken_prompt_says(tmp_path):
    shown = "tags: [open]\n"
    files = {
        "layoffs.yaml": "template: The layoffs are in May.\ndescription: d\naliases: [plan]\n",
        "layoffs.md": "Names",
        "good.yaml": prompt("ours", shown),
    }
    mistakes = {
        "good.yaml": prompt("ours", shown + "name: plan\n"),
        "new.yaml": prompt("ours", shown + "name: plan\n"),
        "typo.yaml": shown + "description: d\nmessages:\n  - resource: layofs.md\n",
    }
    async with connect(write(tmp_path, files), "--tag", "open", "--tools", "--allow-save", "--no-watch") as client:
        write(tmp_path, mistakes)
        await call(client, "save_template", name="reload", instruction="Do it.")
        listed = {item.name: item.description for item in (await client.list_prompts()).prompts}
        error = "because of an error, which the server's log shows."
        assert listed["good"] == f"d [This is the last good version, {error}]"
        assert (await client.get_prompt("good")).description == listed["good"]
        for name in ("new", "typo"):
            assert listed[name] == f"[This prompt cannot be used, {error}]"
            is_error, said = await call(client, "get_prompt", name=name)
            assert is_error and said.startswith(f"The prompt `{name}` cannot be used")
            assert "layof" not in said


ENTRIES = [
    {"name": "triage", "description": "Sort the tickets before a refund is made."},
    {"name": "b", "description": "Write to the customer.", "tags": ["billing"], "aliases": ["dunning"]},
    {"name": "refund", "description": "Write to the customer."},
    {"name": "c", "title": "Refund letter", "description": "Write to the customer."},
    {"name": "cv", "title": "Résumé", "description": "Größe der Straße"},
    {"name": "zh1", "description": "审查这段代码并提出建议"},
    {"name": "zh2", "description": "总结会议记录，查找行动项"},
    {"name": "meeting_summary", "description": "Итоги встречи. 회의록을 요약합니다"},
]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("refund", ["refund", "c", "triage"]),
        ("the refunds letter", ["c", "refund", "triage", "b"]),
        ("BILLING", ["b"]),
        ("dunning", ["b"]),
        ("resume", ["cv"]),
        ("re\u0301sume\u0301", ["cv"]),
        ("strasse", ["cv"]),
        ("代码审查", ["zh1", "zh2"]),
        ("会议", ["zh2", "zh1"]),
        ("summarize", ["meeting_summary"]),
        ("встреча", ["meeting_summary"]),
        ("회의록", ["meeting_summary"]),
        ("zebra", []),
        ("(*", []),
    ],
)
def test_search_ranks_by_where_a_word_stands_in_any_script(query, names):
    best, total = Index(ENTRIES).search(query, 20)
    assert ([entry["name"] for entry in best], total) == (names, len(names))


def test_search_gives_a_short_answer_from_10000_prompts():
    index = Index([{"name": f"task_{n}", "description": f"Do the task number {n}."} for n in range(10_000)])
    best, total = index.search("the task 9876", 20)
    assert (best[0]["name"], len(best), total) == ("task_9876", 20, 10_000)
    assert index.search(" ", 20)[1] == 10_000


def test_a_client_that_writes_and_closes_gets_every_answer(folder, tmp_path):
    messages = [hello(), message("notifications/initialized"), *(message("prompts/get", GET, n) for n in range(2, 200))]
    assert sorted(reply["id"] for reply in piped(folder, messages=messages) if "result" in reply) == [*range(1, 200)]
    with write(tmp_path, {"in": "\n".join(map(json.dumps, messages))}).joinpath("in").open() as stdin:
        assert promptc("serve", folder, stdin=stdin).stdout.count('"result"') == 199


def test_a_first_list_over_stdio_imports_only_what_it_needs(tmp_path):
    def imported(source, *options):
        lines = "".join(json.dumps(item) + "\n" for item in (hello(), message("prompts/list", number=2)))
        command = [sys.executable, "-X", "importtime", "-m", "promptc", "serve", source, *options]
        done = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", timeout=DEADLINE)
        assert "review_code" in done.stdout
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    slow = {"jwt", "jsonschema", "jinja2", "yaml", "promptc.compile.pipeline"}
    slow |= {f"promptc_runtime.server.{name}" for name in ("http", "auth", "process")}
    inline("build", EXAMPLE, "-o", tmp_path / "b.promptc")
    compiler = {f"promptc.{part}" for part in ("workspace", "diagnostics", "compile", "source", "editing")}
    assert not imported(tmp_path / "b.promptc", "--tools") & (slow | compiler)
    imported(EXAMPLE)  # fills the cache
    assert not imported(EXAMPLE, "--tools", "--allow-save") & slow


async def test_a_crash_is_logged_and_traced_without_its_message(monkeypatch, capsys, caplog):
    def crash(self, name, arguments, **options):
        raise ValueError(arguments["code"])

    monkeypatch.setattr(Catalog, "get", crash)
    monkeypatch.setattr(trace, "get_tracer_provider", trace.NoOpTracerProvider)
    seen = []
    monkeypatch.setattr(trace.NonRecordingSpan, "set_status", lambda self, *status: seen.append(status[1:]))
    monkeypatch.setattr(trace.NonRecordingSpan, "record_exception", lambda self, error, **_: seen.append(error))
    async with Client(PromptServer(Live(library.load(EXAMPLE)))) as client:
        with pytest.raises(MCPError, match="promptc failed"):
            await client.get_prompt("review_code", {"code": "SECRET"})
    said = capsys.readouterr().err
    assert "ValueError in prompts/get" in said
    assert "promptc failed" in repr(seen)
    assert "SECRET" not in said + caplog.text + repr(seen)
