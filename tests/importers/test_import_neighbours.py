"""Files that are easily taken for another kind."""

import json

import pytest

from support.importing import Imported, as_csv


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("shell.yaml", 'theme: dark\nprompt: "> "\n'),
        ("app.yaml", "db:\n  host: here\n  user: root\n"),
        ("compose.yml", 'services:\n  web:\n    user: "1000:1000"\n'),
        ("site.yml", "name: site\ntemplate: main.html\n"),
        ("shell.toml", 'prompt = "$"\n'),
        ("app.yaml", "theme: dark\nprompt: Please enter your name.\n"),
        ("app.yaml", "name: till\nport: 80\nlogin:\n  prompt: Enter your PIN.\n  tries: 3\n"),
        ("app.yaml", "version: 2\ntitle: Till\nprompt: Scan an item.\nbeep: true\ncolour: red\n"),
        ("play.yml", "- hosts: all\n  vars_prompt:\n  - {name: pin, prompt: Type your PIN., private: true}\n"),
        ("config.yaml", "name: till\nprompt: Welcome back.\nlog: INFO\n"),
        ("copier.yml", "shop:\n  prompt: What is your shop called?\n  default: demo\nci:\n  prompt: Do you want CI?\n"),
        ("app.json", '{"prompt": "Press any key to go on.", "timeout": 30}'),
        ("app.toml", 'prompt = "Enter a command:"\n[history]\nsize = 100\n'),
    ],
)
def test_settings_are_no_prompt_though_a_key_has_a_prompt_s_name(tmp_path, name, source):
    result = Imported(tmp_path, {name: source})
    assert result.units == {} and result.report.startswith("skipped")


@pytest.mark.parametrize(
    "source",
    [
        "prompt: Oil the chain.\nmodel: m\ntemperature: 0\nseed: 7",
        "name: oil\nid: 7\nteam: shop\nprompt: Oil the chain.",
        "name: oil\nenabled: true\npriority: 3\nprompt: Oil the chain.",
        "level: easy\nprompt: Oil the {part}.",
        "port: 80\nprompt: You are a mechanic.",
        "- {level: easy, prompt: Oil the chain.}\n- {level: hard, prompt: True the wheel.}",
    ],
)
def test_a_prompt_may_have_settings_of_its_own(tmp_path, source):
    assert Imported(tmp_path, {"a.yaml": source}).status == 0


def test_what_looks_like_settings_is_imported_on_request(tmp_path):
    files = {"a.yaml": "theme: dark\nprompt: Oil the chain."}
    assert "`--from mcp-yaml`" in Imported(tmp_path, files).report
    assert Imported(tmp_path, files, "--from", "mcp-yaml", paths=["library/a.yaml"]).text() == "Oil the chain."


def test_prompts_by_name_are_all_read_when_one_is_called_system(tmp_path):
    result = Imported(tmp_path, {"a.yaml": "oil: Oil the chain.\npump: Pump the tyres.\nsystem: You fix bikes."})
    assert sorted(result.units) == ["oil", "pump", "system"]


@pytest.mark.parametrize(
    ("name", "source", "named"),
    [
        ("a.yaml", "- role: user\n  content: One.\n  content: Two.", "is there twice"),
        ("a.json", '[{"role": "user", "content": "One.", "content": "Two."}]', "is there twice"),
        ("a.yaml", "- Rank these ideas well. # best first, please\n- Say hello to all.", "`# best first, please`"),
    ],
)
def test_text_that_a_list_loses_is_named(tmp_path, name, source, named):
    assert named in Imported(tmp_path, {name: source}).report


@pytest.mark.parametrize(
    ("source", "messages"),
    [
        ("system: Be brief.\nhuman: Sum {{x}}", [("system", "Be brief."), ("user", "Sum V")]),
        ("template: 'Put {x} in {{\"k\": 1}}'", [("user", 'Put V in {"k": 1}')]),
        ("template: Tell {{$x}} {{ '{{' }}", [("user", "Tell V {{")]),
        (
            'template: \'{{#message role="system"}}Be kind{{/message}}{{#message role="user"}}{{x}}{{/message}}\'',
            [("system", "Be kind"), ("user", "V")],
        ),
        ("prompt: \"Say {{x | type=textarea:placeholder='Such as: hi'}}\"", [("user", "Say V")]),
    ],
)
def test_a_file_that_does_not_name_its_tool_is_read_by_its_signs(tmp_path, source, messages):
    result = Imported(tmp_path, {"a.yaml": source})
    assert (result.messages(x="V"), result.only.draft) == (messages, False)


def test_of_a_table_s_versions_the_one_in_production_has_the_name(tmp_path):
    rows = [["name", "version", "prompt", "labels", "tags"], ["r", 1, "Old.", "[]", "[]"]]
    rows += [["r", 2, "Live.", '["production"]', '["a","b"]'], ["r", 3, "New.", '["latest"]', "[]"]]
    result = Imported(tmp_path, {"a.csv": as_csv(rows)})
    assert {name: unit.draft for name, unit in result.units.items()} == {"r": False, "r-v1": True, "r-v3": True}
    assert result.text("r") == "Live." and "tags: [a, b]" in result.written()


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("prompts.md", "## Oil\nOil the chain.\n## Tone\nTune the bell.\n## Support\nHold the bike."),
        ("a.md", "Bike prompts\n====\n\nOil\n---\nOil it.\n\nTone\n---\nTune it.\n\nSupport\n---\nHold it."),
        ("a.md", "".join(f"## {h}\nPlease mend [The Part].\n\nBe quick.\n" for h in ("Oil", "Tyre", "Support"))),
        ("README.md", "Ours.\n## Oil\n> Oil the chain.\n## Tyre\n> Pump it up.\n## Bell\n> Ring it.\n## Licence\nFree"),
    ],
)
def test_each_heading_of_a_collection_is_a_prompt(tmp_path, name, source):
    assert len(Imported(tmp_path, {name: source, "other.csv": "prompt\nHi."}).units) == 4


def test_a_command_may_have_the_name_of_a_project_s_file(tmp_path):
    result = Imported(tmp_path, {"commands/CHANGELOG.md": "Log $ARGUMENTS.", "commands/README.md": "Use $ARGUMENTS."})
    assert list(result.units) == ["CHANGELOG"]


@pytest.mark.parametrize("name", ["style guide.md", "नियम.md"])
def test_a_skill_s_document_is_found_whatever_signs_its_name_has(tmp_path, name):
    result = Imported(tmp_path, {"s/SKILL.md": f"Follow `notes/{name}`.", f"s/notes/{name}": "Be brief."})
    assert result.attached() == ["Be brief."]


def test_a_skill_keeps_its_prices_and_brings_a_folder_that_it_names_in_words(tmp_path):
    body = "Quote $ARGUMENTS. Free is $0/month and small is $1. See the notes folder."
    result = Imported(tmp_path, {"s/SKILL.md": f"---\nargument-hint: plan\n---\n{body}", "s/notes/a.md": "Be brief."})
    assert list(result.arguments()) == ["arguments"] and result.attached() == ["Be brief."]


def test_a_partial_variable_of_one_message_is_a_default(tmp_path):
    inner = {"lc": 1, "kwargs": {"template": "In {lang}.", "partial_variables": {"lang": "French"}}}
    message = {"lc": 1, "id": ["HumanMessagePromptTemplate"], "kwargs": {"prompt": inner}}
    assert (
        Imported(tmp_path, {"a.json": json.dumps({"lc": 1, "kwargs": {"messages": [message]}})}).text() == "In French."
    )


def test_a_chat_that_an_export_holds_as_text_is_a_conversation(tmp_path):
    chat = [("system", "Be brief."), ("user", "Why?")]
    prompt = json.dumps([{"role": role, "content": text} for role, text in chat])
    assert (
        Imported(tmp_path, {"a.json": json.dumps({"name": "a", "type": "chat", "prompt": prompt})}).messages() == chat
    )
