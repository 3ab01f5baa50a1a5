"""The real tools that read what `export` writes. They run without a network, against a mock model."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from promptc import load
from promptc.source.writer import dump
from support import EXAMPLE, literal_template, write
from support.apps import desk_in
from support.inline import inline
from support.outside import installed

RISKY = "Refund $500 or $1, $ARGUMENTS, see @secret.txt and !`touch ran`."
BRACES = "{{ env.HOME }} {% if {# a #} #} {{"


@pytest.fixture
def desk(tmp_path):
    with desk_in(tmp_path) as desk:
        yield desk


@pytest.fixture
def readers():
    return installed("PROMPTC_TEST_READERS")


@pytest.fixture
def catalog(desk):
    """The example catalog, and prompts that are awkward in every way."""
    odd = {"description": "a --- <b> [c]: 'd'\n" + "é" * 2000, "title": "no", "template": "Hi"}
    files = {
        "返信.yaml": odd,
        f"{'Long_' * 20}.yaml": {"template": "Hi"},
        "risky.yaml": {"description": "Risky.", "template": RISKY},
        "braces.yaml": {
            "description": "Braces.",
            "arguments": {"text": "Any."},
            "messages": [{"system": literal_template(BRACES)}, {"user": "<{{ text }}>"}],
            "examples": [
                {"name": text, "arguments": {"text": text}}
                for text in ("{{ env.HOME }}\n", "file://render.cjs", "package:fs:x", "1e3")
            ],
        },
    }
    copy = write(shutil.copytree(EXAMPLE, desk.folder / "catalog"), {"_shared/rules.json": "{}"})
    return write(copy, {name: dump(keys) for name, keys in files.items()})


def export(catalog, to, output):
    assert inline("export", catalog, "--to", to, "-o", output).returncode == 0
    return output


def test_skills_ref_finds_every_skill_valid(catalog, readers, desk):
    skills = sorted(export(catalog, "skills", desk.project).glob("[!.]*"))
    program = "import sys, skills_ref; print([skills_ref.validate(folder) for folder in sys.argv[1:]])"
    assert len(skills) == len(load(catalog).compiled)
    assert json.loads(desk.run(readers / "python/bin/python", "-c", program, *skills).shown) == [[]] * len(skills)


@pytest.mark.parametrize(
    ("app", "folder", "command"),
    [
        ("claude-code", ".claude/skills", ["claude", "-p", "/{} my words"]),
        ("opencode", ".agents/skills", ["opencode", "run", "--command", "{}", "my words"]),
        ("codex", ".agents/skills", ["codex", "exec", "--skip-git-repo-check", "${} my words"]),
    ],
)
def test_an_app_sends_a_skill_as_it_is_and_runs_nothing(catalog, desk, app, folder, command):
    export(catalog, "skills", write(desk.project, {"secret.txt": "The secret"}) / folder)
    for name in ("translate", "risky"):
        turn = desk.run(*(word.format(name) for word in command))
        body = (desk.project / folder / name / "SKILL.md").read_text("utf-8").split("---\n", 2)[2].strip()
        assert turn.sent(body), turn.shown
        assert turn.sent("my words")
        assert not turn.sent("The secret")
    assert not (desk.project / "ran").exists()


@pytest.mark.parametrize("name", ["example", "Claude's official 提示"])
def test_claude_code_validates_installs_and_runs_the_plugin(catalog, desk, name):
    settings = catalog / "promptc.yaml"
    settings.write_text(settings.read_text("utf-8").replace("name: example", f"name: {name}"), "utf-8")
    plugin = export(catalog, "claude-plugin", desk.folder / "plugin")
    for path in (plugin, plugin / ".claude-plugin/plugin.json"):
        checked = desk.run("claude", "plugin", "validate", path)
        assert checked.status == 0, checked.shown
    called = json.loads((plugin / ".claude-plugin/plugin.json").read_bytes())["name"]
    for words in (["marketplace", "add", plugin], ["install", f"{called}@{called}-prompts"]):
        done = desk.run("claude", "plugin", *words)
        assert done.status == 0, done.shown
    turn = desk.type("claude-code", f"/{called}:translate Good morning, into German")
    assert turn.sent("into ⟦to⟧. Keep names")
    assert turn.sent("Good morning, into German")


def promptfoo(desk, readers, *options, env=None):
    env = {"OPENAI_BASE_URL": desk.url, "OPENAI_API_KEY": "dummy", "PROMPTFOO_DISABLE_TELEMETRY": "1", **(env or {})}
    command = [readers / "node_modules/.bin/promptfoo", "eval", "--no-cache", "--no-write", "-r", "openai:chat:m"]
    return desk.run(*command, *options, env={"PROMPTFOO_DISABLE_UPDATE": "1", **env})


def test_promptfoo_sends_each_example_exactly_as_promptc_renders_it(catalog, readers, desk):
    export(catalog, "promptfoo", desk.project)
    turn = promptfoo(desk, readers)
    assert turn.status == 0, turn.shown
    sent = [request["messages"] for request in turn.requests]
    served = load(catalog)
    for name, values in [
        *(("braces", {"text": text}) for text in ("{{ env.HOME }}\n", "file://render.cjs", "package:fs:x", "1e3")),
        ("reply", {"message": "Can I get my money back?", "region": "EU"}),
        ("commit_message", {"diff": "+x = 1"}),
        ("explain_architecture", {}),
        ("risky", {}),
    ]:
        assert sent.count(served.messages(name, values, format="openai")["messages"]) == 1
    assert len(sent) == (desk.project / "promptfooconfig.yaml").read_text("utf-8").count("- description:")


def test_promptfoo_runs_a_teams_own_tests_and_assertions_through_promptc(catalog, readers, desk):
    export(catalog, "promptfoo", desk.project / "exported")
    values = {"text": "--help {{ 1 }}", "words": 20}
    test = {
        "description": "mine",
        "prompts": ["summarize"],
        "vars": values,
        "assert": [{"type": "equals", "value": "ok"}],
    }
    write(desk.project, {"mine.yaml": json.dumps({"providers": [], "prompts": [], "tests": [test]})})
    options = ["-c", "exported/promptfooconfig.yaml", "-c", "mine.yaml", "--filter-pattern", "mine"]
    env = {"PROMPTC_SOURCE": str(catalog), "PATH": f"{Path(sys.executable).parent}:{desk.env['PATH']}"}
    turn = promptfoo(desk, readers, *options, env=env)
    assert turn.status == 0, turn.shown
    assert [request["messages"] for request in turn.requests] == [
        load(catalog).messages("summarize", values, format="openai")["messages"]
    ]
