"""`try`, against a mock model on loopback."""

import gc
import html.parser
import io
import os
import shlex
import signal
import socket
import subprocess

import anyio
import openpyxl
import pytest
import wcwidth
from openpyxl.utils.escape import unescape

from promptc import load
from promptc.source.writer import dump
from promptc.trying import Answer, Model
from promptc.trying.reports import may_replace
from promptc_runtime import PromptcError
from support import DEADLINE, PNG, PROMPTC, ROOT, write
from support.documents import workbook
from support.inline import inline
from support.model import KEY, NASTY, model_server


@pytest.fixture
def server(monkeypatch):
    with model_server() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


def prompt(template="Say {{ text }}", words=(), **keys):
    examples = [{"arguments": {"text": word}} for word in words]
    return dump({"description": "D.", "arguments": {"text": "T."}, "template": template, "examples": examples, **keys})


@pytest.fixture
def ask(tmp_path, server):
    def ask(word, file=None):
        async def collect():
            return [piece async for piece in Model("small").ask(compiled, {"text": word}, answer)]

        compiled, answer = load(write(tmp_path, {"p.yaml": file or prompt(), "a.png": PNG})).find("p"), Answer()
        return anyio.run(collect), answer

    return ask


def test_an_answer_arrives_in_pieces_with_its_tokens(ask, server):
    pieces, answer = ask("hello")
    assert (pieces, answer.text, answer.problem) == (["Sa", "y hello"], "Say hello", "")
    assert answer.cost.startswith("1,200 tokens in, 7 out, ")
    assert [(each["model"], each["key"]) for each in server.requests] == [("small", f"Bearer {KEY}")]


@pytest.mark.parametrize("word", ["strict", "terse", "whole", "still", "done", "eos"])
def test_a_server_that_cannot_count_or_stream_or_ends_in_its_own_way_still_answers(ask, word):
    _, answer = ask(word)
    assert (answer.text, answer.problem) == (f"Say {word}", "")


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("401", "refused the key. Check OPENAI_API_KEY."),
        ("403", "does not let this key use the model `small`"),
        ("region", "It says: Not in your region."),
        ("404", "ends in /v1. It says: No, with [the key]."),
        ("abort", "ended it with `abort`"),
        ("crash", "failed to answer. It says: Out of memory."),
        ("unknown", "has no model called `small`"),
        ("429", "rate limit"),
        ("400", "refused the request. It says: No, with [the key]."),
        ("500", "failed to answer"),
        ("long", "cut off at the model's limit"),
        ("drop", "ended early"),
        ("empty", "answer was empty"),
        ("page", "Check OPENAI_BASE_URL"),
        ("junk", "no answer that can be read"),
        (" ", "needs a value for the required argument `text`"),
    ],
)
def test_each_failure_gets_a_sentence_without_the_key(ask, word, said):
    _, answer = ask(word)
    assert said in answer.problem
    assert KEY not in answer.problem
    assert answer.text == (f"Say {word}" if word in ("long", "drop", "abort", "crash") else "")


@pytest.mark.parametrize("ending", ["?api-version=1", "/?api-version=1", "/chat/completions?api-version=1"])
def test_a_query_in_the_address_is_sent_with_each_request(ask, server, monkeypatch, ending):
    monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"] + ending)
    assert ask("hello")[1].problem == ""
    assert [each["path"] for each in server.requests] == ["/v1/chat/completions?api-version=1"]


def test_a_server_without_structured_output_gets_the_schema_as_an_instruction(ask, server, tmp_path):
    write(tmp_path, {"_a.json": '{"type": "object"}'})
    ask('"shapeless"', prompt(output="_a.json"))
    assert "JSON Schema" in server.requests[-1]["messages"][-1]["content"]


def test_a_proxy_setting_that_cannot_be_used_gets_a_sentence(ask, monkeypatch):
    monkeypatch.setenv("all_proxy", "nonsense://127.0.0.1")
    monkeypatch.delenv("no_proxy", raising=False)
    assert "a setting for a proxy" in ask("hello")[1].problem
    gc.collect()  # or the client that was half made would try to close itself during another test


def test_a_refusal_names_the_attachment_that_may_be_its_cause(ask):
    file = "description: D.\narguments: {text: T.}\nmessages: [image: a.png, user: '{{ text }}']"
    assert "attaches an image, which this model may not be able to take" in ask("400", file)[1].problem


def test_a_server_that_is_not_running_is_named_without_the_password_in_its_address(ask, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:password@{host}/v1")
        assert ask("hello")[1].problem.startswith(f"The connection to {host} failed.")


@pytest.mark.parametrize(
    ("address", "key", "said"),
    [
        ("", "", "Set OPENAI_API_KEY"),
        ("localhost:8080", "", "whole address"),
        ("http://localhost", "a\nb", "character"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_anything_is_sent(monkeypatch, address, key, said):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(PromptcError, match=said):
        Model("small")


@pytest.fixture
def run(tmp_path, server):
    def run(files, *options, **env):
        return inline("try", "new", "p", *options, cwd=write(tmp_path, files), env=env)

    return run


def sent(server):
    return sorted(request["messages"][-1]["content"] for request in server.requests)


def test_a_drafts_examples_are_the_cases_and_one_that_fails_does_not_stop_the_rest(run):
    files = {
        "new/p.yaml": prompt(words=["one", "429", "nasty", "two"], draft="yes"),
        "new/q.yaml": prompt("{{ oops }}"),
    }
    result = run(files, OPENAI_API_KEY="")
    assert result.returncode == 1
    assert all(words in result.stdout for words in ("Say one\n[1,200 tokens in", "Failed: The key has", "Say two"))
    assert "\x1b" not in result.stdout
    assert "3 cases answered, 1 failed." in result.stderr


def test_the_old_wording_stands_beside_the_new_and_gets_the_arguments_that_it_had(run, server):
    new = prompt("Shout {{ text }} {{ how }}", arguments={"text": "T.", "how": "H."}, aliases=["was"])
    result = run(
        {"old/was.yaml": prompt(), "new/p.yaml": new}, "text=東京 " * 20, "how=now", "--against", "old", COLUMNS="61"
    )
    rows = [line.partition("│") for line in result.stdout.splitlines() if "│" in line]
    assert (result.returncode, len(server.requests)) == (0, 2)
    assert [rows[2][0].split()[0], rows[2][2].split()[0]] == ["Say", "Shout"]
    assert {wcwidth.wcswidth(left) for left, _, _ in rows} == {30}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "\ufeffMy cases\r\n\r\nText;Unit price;Notes\r\na;1200.5;x\r\nb;;y\r\n"),
        ("c.xlsx", workbook([["text", "unit_price", "Notes"], ["a", 1200.5, "x"], ["b", None, "y"]], B2="#,##0.00")),
    ],
    ids=["csv", "xlsx"],
)
def test_a_table_gives_a_case_for_each_row(run, server, name, content):
    arguments = {"text": "T.", "unit_price": {"type": "number", "default": "3"}, "end": "E."}
    files = {"new/p.yaml": prompt("{{ text }} {{ unit_price }} {{ end }}", arguments=arguments), name: content}
    result = run(files, "end=ok", "--cases", name)
    assert (result.returncode, sent(server)) == (0, ["a 1200.5 ok", "b 3 ok"])
    assert "`Notes`" in result.stderr


def test_an_answer_stays_text_in_a_page_and_a_cell(run, tmp_path):
    files = {"old/p.yaml": prompt(), "new/p.yaml": prompt(words=["nasty", "400"])}
    for name in ("r.html", "r.xlsx"):
        assert run(files, "--against", "old", "-o", name).stdout == f"Wrote {name}.\n"
    page, texts, tags = html.parser.HTMLParser(), [], []
    page.handle_data, page.handle_starttag = texts.append, lambda tag, _: tags.append(tag)
    page.feed((tmp_path / "r.html").read_text("utf-8"))
    assert (texts.count(NASTY), "script" in tags, KEY in "".join(texts)) == (2, False, False)
    book = openpyxl.load_workbook(io.BytesIO((tmp_path / "r.xlsx").read_bytes()))
    cell = book.active["D2"]
    assert (book.active["D1"].value, cell.data_type, unescape(cell.value)) == (
        "New",
        "s",
        NASTY.replace("\x1b", "\ufffd"),
    )
    assert may_replace(tmp_path / "r.html") and may_replace(tmp_path / "r.xlsx")
    book.active["Z1"] = "My note"
    book.save(tmp_path / "r.xlsx")
    assert not may_replace(tmp_path / "r.xlsx")


@pytest.mark.parametrize(
    ("options", "env", "said"),
    [
        ("", {"PROMPTC_MODEL": ""}, "--model"),
        ("-o r.txt", {}, "must end in .html or .xlsx"),
        ("-o mine.html", {}, "is no report of promptc's"),
        ("--against old", {}, "old has no prompt called `p`"),
        ("--against bad", {}, "`p` has errors in bad"),
        ("--against nowhere", {}, "no folder or bundle called nowhere"),
        ("--cases c.csv", {}, "c.csv has no column for `text`"),
        ("txet=a", {}, "Did you mean `text`?"),
    ],
)
def test_a_slip_costs_no_request(run, server, options, env, said):
    files = {"new/p.yaml": prompt(words=["a"]), "old/q.yaml": prompt(), "mine.html": "Mine", "c.csv": "a,b\n1,2\n"}
    result = run(files | {"bad/p.yaml": prompt("{{ oops }}", draft="yes")}, *options.split(), **env)
    assert (bool(result.returncode), server.requests) == (True, [])
    assert said in result.stdout + result.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_four_are_asked_at_a_time_and_ctrl_c_keeps_the_answers_so_far(server, tmp_path):
    write(tmp_path, {"new/p.yaml": prompt(words=["first", *["hang"] * 4, "last"])})
    command = [*PROMPTC, "try", "new", "p", "-o", "r.html"]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert all(server.hanging.acquire(timeout=DEADLINE) for _ in range(4))
        process.send_signal(signal.SIGINT)
        assert process.wait(DEADLINE) == 130
    page = (tmp_path / "r.html").read_text("utf-8")
    assert ("Say first" in page, page.count("It was stopped"), page.count("It was not asked")) == (True, 4, 1)
    assert len(server.requests) == 5


def test_a_key_that_is_refused_ends_the_run_early_and_leaves_the_last_report(run, server, tmp_path):
    assert run({"new/p.yaml": prompt(words=["one"])}, "-o", "r.html").returncode == 0
    before = (tmp_path / "r.html").read_bytes()
    result = run({"c.csv": "text\n" + "401\n" * 40}, "--cases", "c.csv", "-o", "r.html")
    assert (result.returncode, (tmp_path / "r.html").read_bytes()) == (1, before)
    assert 12 <= len(server.requests[1:]) < 16
    assert result.stderr.count("refused the key") == 1
    assert "`Row 2`, `Row 3`" in result.stderr
    printed = run({}, "--cases", "c.csv").stdout
    assert printed.count("== Row") == printed.count("refused the key") < 16


@pytest.mark.parametrize("word", ["403", "404", "unknown"])
def test_a_wrong_model_or_path_ends_the_run_early(run, word):
    assert "not asked.\n" in run({"new/p.yaml": prompt(words=[word] * 20)}).stderr


def test_an_address_where_nothing_listens_ends_the_run_early(run, monkeypatch):
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        assert "not asked.\n" in run({"new/p.yaml": prompt(words=["a"] * 20)}, OPENAI_BASE_URL=address).stderr


@pytest.mark.parametrize("word", ["429", "400", "500", "empty", "hangup", " "])
def test_no_other_failure_ends_the_run(run, monkeypatch, word):
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0)
    table = "text,note\n" + f"{word},x\n" * 20 + "last,x\n"
    assert "1 case answered, 20 failed.\n" in run({"new/p.yaml": prompt(), "c.csv": table}, "--cases", "c.csv").stderr


@pytest.mark.parametrize("word", ["400", "404"])
def test_a_refused_attachment_does_not_end_the_run(run, word):
    file = "description: D.\narguments: {text: T.}\nmessages: [image: a.png, user: '{{ text }}']"
    files = {"new/p.yaml": file, "new/a.png": PNG, "c.csv": "text\n" + f"{word}\n" * 20 + "last\n"}
    assert "1 case answered, 20 failed.\n" in run(files, "--cases", "c.csv").stderr


def test_a_key_that_worked_once_is_tried_to_the_end(run):
    assert "1 case answered, 20 failed.\n" in run({"new/p.yaml": prompt(words=["first", *["401"] * 20])}).stderr


def test_a_prompt_without_examples_says_which_values_to_give(run, server):
    result = run({"new/p.yaml": prompt()})
    assert (result.returncode, server.requests) == (1, [])
    assert 'Add text="..." to the command' in result.stderr


def test_the_commands_in_the_manual_run(server, tmp_path):
    inline("init", cwd=tmp_path)
    inline("build", "-o", "released.promptc", cwd=write(tmp_path, {"cases.csv": "message\nWhere is my parcel?\n"}))
    page = (ROOT / "docs/authors/try.md").read_text("utf-8")
    commands = [shlex.split(line)[1:] for line in page.splitlines() if line.startswith("promptc ")]
    assert [inline(*words, cwd=tmp_path).returncode for words in commands] == [0, 0, 0]


def test_try_says_whether_each_answer_fits_the_output(tmp_path, server):
    schema = '{"type": "object", "properties": {"score": {"type": "integer"}}, "required": ["score"]}'
    answers = ['{"score": 3}', '{"score": "high"}', "Three."]
    write(tmp_path, {"p.yaml": prompt("{{ text }}", answers, output="_a.json"), "_a.json": schema})
    result = inline("try", tmp_path, "p", "--model", "small")
    _, fitting, wrong, prose = result.stdout.split("== Example")
    assert ", fits the schema]" in fitting
    assert "Failed: The answer does not fit `output` at `score`: 'high' is not of type 'integer'." in wrong
    assert "Failed: The answer does not fit `output`: it is not JSON" in prose
    assert result.returncode == 1
    assert [each["response_format"]["type"] for each in server.requests] == ["json_schema"] * 3
