"""What the model receives from the real apps, after `promptc connect` alone."""

import json
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from support import PROMPTC, write
from support.apps import desk_in
from support.served import Server

CODE = 'def add(a, b):\n\treturn  "a" - b  # don\'t, $1 C:\\new ${name} 東京'
RISKY = "Refund $500 of $ARGUMENTS, as !`touch ran` shows."
CATALOG = {
    "promptc.yaml": "name: team\n",
    "review.yaml": "description: Review code.\narguments:\n  code: The code.\n  language: {default: any}\n"
    "template: 'Review <{{ language }}> code: <{{ code }}>'\n",
    "translate.yaml": "description: Translate.\narguments:\n  text: The text.\n  language: Into what.\n"
    "template: 'Put <{{ text }}> into <{{ language }}>'\n",
    "commit.yaml": "description: Commit.\narguments:\n  style: {choices: [short, long], default: short}\n"
    "  notes: {required: no}\nmessages:\n  - user: Be {{ style }}.\n  - user: 'Notes: <{{ notes }}>'\n",
    "refund.yaml": "description: Refund.\narguments:\n  count: {type: number}\n"
    f"template: |\n  {RISKY} Count: {{{{ count }}}}\n",
}


@pytest.fixture
def desk(tmp_path):
    with desk_in(tmp_path) as desk:
        write(desk.project / "catalog", CATALOG)
        yield desk


def connect(desk, app, *options):
    done = desk.run(*PROMPTC, "connect", app, *options)
    assert done.status == 0, done.shown


@contextmanager
def team_server(desk, app, *options):
    """Started behind a token, with the app connected to it."""
    desk.env["PROMPTC_TOKEN"] = "t0ken"
    command = [*desk.inside, *PROMPTC, "serve", *options, "--http", "--port", "0"]
    with subprocess.Popen(command, cwd=desk.project, env=desk.env, stderr=subprocess.PIPE, encoding="utf-8") as process:
        server = Server(process)
        try:
            connect(desk, app, "--url", server.says("Serving ").split()[-1])
            yield
        finally:
            server.stop()


def is_told(turn, words):
    return words in turn.shown and not turn.requests


def test_claude_code_sends_the_authors_wording_with_all_that_was_typed(desk):
    connect(desk, "claude-code")
    for line, text in [
        (f"review {CODE}", f"Review <any> code: <{CODE}>"),
        (f'review language="Visual Basic" {CODE * 500}', f"Review <Visual Basic> code: <{CODE * 500}>"),
        ('translate "Good morning" German', "Put <Good morning> into <German>"),
        ("commit fixed the login bug style=long", "Notes: <fixed the login bug>"),
        ("refund 2", f"{RISKY} Count: 2"),
    ]:
        turn = desk.type("claude-code", f"/mcp__team__{line}")
        assert text in turn.texts, turn.shown
        assert "typed_line" not in json.dumps(turn.requests)
    assert not (desk.project / "ran").exists()
    assert is_told(desk.type("claude-code", "/mcp__team__translate Good morning"), 'language="..." <text>')


def test_claude_code_without_the_hook_says_what_to_type_and_that_works(desk):
    connect(desk, "claude-code")
    (desk.project / ".claude/settings.json").unlink()
    for words in (CODE, "two words"):
        assert is_told(desk.type("claude-code", f"/mcp__team__review {words}"), 'code="..." [language="..."]')
    turn = desk.type("claude-code", """/mcp__team__review code='print("a b")' language=go""")
    assert 'Review <go> code: <print("a b")>' in turn.texts


def test_claude_code_sends_the_whole_line_to_a_team_server(desk):
    with team_server(desk, "claude-code", "catalog"):
        assert f"Review <any> code: <{CODE}>" in desk.type("claude-code", f"/mcp__team__review {CODE}").texts


def test_claude_code_is_refused_cut_words_by_a_replica(desk):
    with team_server(desk, "claude-code", "catalog", "--stateless"):
        assert is_told(desk.type("claude-code", f"/mcp__team__review {CODE}"), "cut your text")


@pytest.mark.parametrize("is_remote", [False, True])
def test_claude_code_asks_for_what_is_missing_in_its_own_form(desk, is_remote):
    with ExitStack() as stack:
        if is_remote:
            stack.enter_context(team_server(desk, "claude-code", "catalog"))
        else:
            connect(desk, "claude-code")
        terminal = stack.enter_context(desk.claude_code())
        terminal.shows("Claude Code v")
        terminal.press("/mcp__team__trans")
        terminal.shows("Translate.")
        terminal.press("late Good morning, you")
        terminal.shows("you")
        terminal.press("\r")
        terminal.shows("Into what.")
        terminal.press('Old "Norse" $500')
        terminal.shows("$500")
        terminal.press_until("\r", lambda: desk.model_has_got('Put <Good morning, you> into <Old "Norse" $500>'))


def test_gemini_gives_loose_words_to_the_main_argument(desk):
    connect(desk, "gemini")
    for line, text in [
        ("/commit fixed the login bug", "Be short.\n\nNotes: <fixed the login bug>"),
        ('/translate Good morning to you language="Old Norse"', "Put <Good morning to you> into <Old Norse>"),
        ("/review --language=go x := 1", "Review <go> code: <x := 1>"),
    ]:
        turn = desk.type("gemini", line)
        assert json.dumps(text) in turn.texts, turn.shown
    assert is_told(desk.type("gemini", "/translate Good morning"), 'language="..." <text>')


def fetch_refund(desk, app, name="refund"):
    arguments = {"name": name, "arguments": {"count": "2"}}
    if app == "codex":
        desk.model_will_call("get_prompt", arguments, namespace="mcp__team")
    else:
        desk.model_will_call("team_get_prompt", arguments)
    return desk.type(app, f"{name} 2")


@pytest.mark.parametrize("app", ["codex", "opencode"])
def test_a_model_that_asks_for_a_prompt_gets_it_to_the_letter(desk, app):
    connect(desk, app)
    turn = fetch_refund(desk, app)
    assert turn.sent(f"{RISKY} Count: 2"), turn.shown
    assert not (desk.project / "ran").exists()


def test_opencode_has_no_command_that_would_run_what_a_prompt_quotes(desk):
    connect(desk, "opencode")
    turn = desk.run("opencode", "run", "--command", "team:refund", "2")
    assert is_told(turn, 'Command not found: "team:refund"'), turn.shown
    assert not (desk.project / "ran").exists()


@pytest.mark.parametrize("app", ["claude-code", "gemini", "codex", "opencode"])
def test_each_app_takes_the_dotted_names_of_a_team_server_behind_a_token(desk, app):
    with team_server(desk, app, "support=catalog"):
        if app in ("codex", "opencode"):
            assert fetch_refund(desk, app, "support.refund").sent(f"{RISKY} Count: 2")
        else:
            command = "/support.review" if app == "gemini" else "/mcp__team__support.review"
            assert desk.type(app, f"{command} one two three four").sent("Review <any> code: <one two three four>")
