"""Files that hold a conversation or many prompts, and prompts that come with files."""

import json
import re

import pytest

from support.importing import Imported

CHAT = [("system", "You fix bikes."), ("user", "Why does {{part}} squeak?"), ("assistant", "It needs oil.")]
AS_OBJECTS = [{"role": role, "content": text} for role, text in CHAT]
AS_TAGS = "\n".join(f'<message role="{role}">\n  {text}\n</message>' for role, text in CHAT)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("bike.json", json.dumps(AS_OBJECTS)),
        ("bike.json", json.dumps(CHAT)),
        ("bike.json", json.dumps({"model": "m", "messages": AS_OBJECTS})),
        ("bike.yaml", "".join(f"- role: {role}\n  content: {text}\n" for role, text in CHAT)),
        ("bike.jsonl", "\n".join(map(json.dumps, AS_OBJECTS))),
        ("bike.jsonl", json.dumps({"messages": AS_OBJECTS})),
        ("all.json", json.dumps([{"name": "bike", "prompt": AS_OBJECTS}])),
        ("all.json", json.dumps([{"name": "bike", "type": "chat", "prompt": AS_OBJECTS}])),
        ("all.csv", 'name,prompt\nbike,"' + json.dumps(AS_OBJECTS).replace('"', '""') + '"'),
        ("bike.json", json.dumps({"system": [{"type": "text", "text": CHAT[0][1]}], "messages": AS_OBJECTS[1:]})),
        ("bike.json", json.dumps({"contents": [{"role": role, "parts": [{"text": text}]} for role, text in CHAT]})),
        ("bike.md", AS_TAGS),
        ("bike/skprompt.txt", AS_TAGS.replace("{{part}}", "{{ $part }}")),
        ("bike.json", json.dumps({"template": AS_TAGS, "template_format": "handlebars"})),
        ("bike.json", json.dumps({"_type": "chat", "messages": CHAT}).replace("{{part}}", "{part}")),
    ],
    ids=range(15),
)
def test_a_conversation_is_one_prompt_with_its_roles(tmp_path, name, source):
    result = Imported(tmp_path, {name: source})
    assert list(result.units) == ["bike"] and not result.only.draft
    assert result.messages(part="it") == [(role, text.replace("{{part}}", "it")) for role, text in CHAT]


TWO = {"oil": "Oil the chain well.", "pump": "Pump up both tyres."}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.json", json.dumps(TWO)),
        ("a.json", json.dumps({name: {"text": text} for name, text in TWO.items()})),
        ("a.json", json.dumps({"version": 1, "prompts": TWO})),
        ("a.json", json.dumps(list(TWO.items()))),
        ("a.json", json.dumps({"en": list(TWO.items())})),
        ("a.json", json.dumps({name: [{"title": name, "prompt": text}] for name, text in TWO.items()})),
        ("a.json", json.dumps([{"role": name, "content": text} for name, text in TWO.items()])),
        ("a.yaml", "oil: Oil the chain well.\npump: |\n  Pump up both tyres.\n"),
        ("a.yaml", "matches:\n" + "".join(f"- {{trigger: ':{n}', replace: {t}}}\n" for n, t in TWO.items())),
        ("care.md", "# Care\n\n## Oil\n```\nOil the chain well.\n```\n## Pump\n~~~text\nPump up both tyres.\n~~~\n"),
        ("prompts.md", "## Oil\nOil the chain well.\n\n---\n\n## 2. Pump\n\nPump up both tyres.\n"),
        (
            "README.md",
            "# Bike prompts\nWelcome.\n## Install\n```\nnpm i\n```\n## Care\n"
            "### Oil\nEach week.\n> Oil the chain well.\n"
            "### Pump\n**Prompt:**\n> Pump up both tyres.\n\nExample output:\n> Done.\n## Licence\nMIT\n",
        ),
    ],
    ids=range(12),
)
def test_a_file_of_many_prompts_gives_each_its_name(tmp_path, name, source):
    result = Imported(tmp_path, {name: source})
    assert (result.status, {name: result.text(name) for name in result.units}) == (0, TWO)


@pytest.mark.parametrize(
    "text",
    [
        "# Writing prompts\n\n## Role\nYou edit.\n\n## Task\nEdit.\n\n## Output format\nA list.",
        "## Example input\n```\na\n```\n## Example output\n```\nb\n```",
        "# Mechanic\nYou fix bikes.\n\n## Brakes\nCheck them.\n\n## Gears\nCheck them too.",
        "## Goal of the trip:\nSee [Town].\n\n## Dates:\nFrom [Day].",
        "# Better prompts\nYou are an editor.\n\n## Length\nCut.\n\n## Verbs\nUse them.",
    ],
)
def test_one_prompt_with_headings_stays_whole(tmp_path, text):
    result = Imported(tmp_path, {"a.md": text})
    assert result.text() == text and "several" not in result.report


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Oil it.\n---\nPump it."),
        ("a.md", "## Oil\nOil it.\n## Pump\nPump it."),
        ("a.md", "Copy these.\n## Oil\n```\nOil it.\n```\n## Pump\n> Pump it."),
    ],
)
def test_a_file_that_may_hold_several_prompts_is_named(tmp_path, name, text):
    result = Imported(tmp_path, {name: text})
    assert result.text() == text and "may hold several prompts" in result.report


def test_paragraphs_that_each_have_a_blank_are_prompts_of_their_own(tmp_path):
    result = Imported(
        tmp_path, {"care.md": "## Oil\n**Prompt:** Oil the [Part].\n\n## Pump\nPump up {{part}}."}, "--blanks"
    )
    assert [result.text(name, part="it") for name in ("oil", "pump")] == ["Oil the it.", "Pump up it."]


def test_of_versions_with_no_label_the_latest_gets_the_name(tmp_path):
    versions = [{"name": "a", "version": number, "prompt": f"Text {number}."} for number in (9, 10)]
    assert Imported(tmp_path, {"a.json": json.dumps(versions)}).text("a") == "Text 10."


def test_files_of_settings_are_no_prompts(tmp_path):
    files = {"en.json": '{"ok": "OK", "bye": "See you later."}', "t.json": "{// note\n}", "p.json": '[["a", "b"]]'}
    files["package.json"] = '{"scripts": {"test": "npm run lint && jest --ci"}}'
    result = Imported(tmp_path, files | {"a.md": "Go."})
    assert (result.status, list(result.units)) == (0, ["a"])


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("about.yml", "title: Menus\nsubcategories:\n  - Meal planning\n  - Cooking for large groups\n"),
        ("all.json", '["Cooking for large groups", "Baking without an oven", "Wine and cheese"]'),
        ("all.json", '[["Food", "Cooking for large groups"], ["Drink", "Wine and cheese"]]'),
        ("all.yaml", "food: Cooking for large groups\ndrink: Wine and cheese\n"),
        ("categories.md", "# Kitchen\n\n- Meal planning\n- Cooking for large groups\n"),
        ("all.md", "# Prompts\n## Food\n- [Menus](menus.md)\n## Drink\n- [Wine](wine.md): what goes with what\n"),
    ],
)
def test_a_list_of_categories_is_no_prompt(tmp_path, name, source):
    result = Imported(tmp_path, {name: source})
    assert result.units == {} and result.report.startswith("skipped")


@pytest.mark.parametrize(
    ("text", "is_page"),
    [
        ("# Quiz\n\nBy the training team.\n\n## Prompt:\n\n```\nAsk one question.\n```", True),
        ("# Quiz\n\n**Prompt**\n\n> Ask one question.\n\n## Tips\nBe patient.", True),
        ("Paste this into a chat:\n\n```\nYou are a quiz master.\n```", True),
        ("You are an editor. Improve this.\n\n## Prompt\n\n```\n{{text}}\n```", False),
        ("- Be brief\n- Use British spelling", False),
    ],
)
def test_a_page_about_one_prompt_gets_a_note(tmp_path, text, is_page):
    result = Imported(tmp_path, {"a.md": text})
    assert len(result.units) == 1 and ("may be a page about a prompt" in result.report) == is_page


def test_a_file_with_a_project_s_name_is_imported_as_a_command_or_on_request(tmp_path):
    files = {"commands/contributing.md": "Explain how to help.", "README.md": "Oil it."}
    assert list(Imported(tmp_path, files).units) == ["contributing"]
    refused = Imported(tmp_path / "a", files, paths=["library/README.md"])
    assert refused.status == 1 and "`--from markdown`" in refused.report
    assert Imported(tmp_path / "b", files, "--from", "markdown", paths=["library/README.md"]).text() == "Oil it."


def version(name, number, prompt, *labels):
    return {"name": name, "version": number, "prompt": prompt, "labels": labels}


def test_langfuse_s_version_in_production_gets_the_name_and_references_are_followed(tmp_path):
    tag = "@@@langfusePrompt:name=shop/sign|{}@@@".format
    reply = [
        version("reply", 10, "Next.", "latest"),
        version("reply", 2, f"Hi. {tag('label=production')}", "production"),
    ]
    signs = [version("shop/sign", 1, "Bye {{who}}", "production"), version("shop/sign", 2, tag("version=9"))]
    result = Imported(tmp_path, {"a.json": json.dumps({"data": reply}), "b.json": json.dumps(signs)})
    assert result.text("reply", who="Al") == "Hi. Bye Al"
    assert sorted(name for name, unit in result.units.items() if unit.draft) == ["reply-v10", "shop-sign-v2"]
    assert "version=9@@@`, which is missing" in result.report


def test_langfuse_s_references_in_a_circle_end(tmp_path):
    loop = version("a", 1, "@@@langfusePrompt:name=a|version=1@@@" * 200)
    assert "limit" in Imported(tmp_path, {"a.json": json.dumps([loop])}).report


def test_langchain_s_braces_partial_variables_and_examples_carry_over(tmp_path):
    plain = {"input_variables": ["q"], "partial_variables": {"tone": "dry"}, "template": '{q} {tone} {{"a": {{q}}}}'}
    shots = {"_type": "few_shot", "prefix": "Rhyme.", "suffix": "{q}:", "examples": "rhymes.json"}
    shots["example_prompt"] = {"template": "{a}: {b}"}
    files = {"plain.json": plain, "shots.json": shots, "rhymes.json": [{"a": "cat", "b": "hat"}, {"a": "x", "b": "y"}]}
    files["apart.json"] = {"_type": "prompt", "template_path": "apart.tpl", "template_format": "jinja2"}
    result = Imported(
        tmp_path, {name: json.dumps(data) for name, data in files.items()} | {"apart.tpl": "{{ q | upper }}"}
    )
    texts = [result.text(name, q="dog") for name in ("plain", "shots", "apart")]
    assert texts == ['dog dry {"a": {q}}', "Rhyme.\n\ncat: hat\n\nx: y\n\ndog:", "DOG"]
    assert result.warnings == []


def test_langchain_s_dump_of_a_chat_keeps_its_roles(tmp_path):
    def dumped(kind, **keys):
        return {"lc": 1, "type": "constructor", "id": ["langchain", kind], "kwargs": keys}

    messages = [
        dumped("SystemMessage", content="Keep {this}."),
        dumped("MessagesPlaceholder", variable_name="past"),
        dumped("HumanMessagePromptTemplate", prompt=dumped("PromptTemplate", template="On {q}")),
    ]
    chat = dumped("ChatPromptTemplate", input_variables=["past", "q"], messages=messages)
    result = Imported(tmp_path, {"a.json": json.dumps(chat)})
    assert result.messages("a", q="x") == [("system", "Keep {this}."), ("user", "On x")]
    assert "earlier conversation" in result.report and not result.only.draft


def test_semantic_kernel_s_variables_come_with_their_declarations(tmp_path):
    config = {"description": "Jokes.", "input": {"parameters": [{"name": "style", "defaultValue": "dry"}]}}
    files = {"Joke/skprompt.txt": '{{$input}} {{ $STYLE }} {{ "{{" }}', "Joke/config.json": json.dumps(config)}
    files["b.yaml"] = "template: Hi {{$who}}\ninput_variables: [{name: who, default: all}]"
    result = Imported(tmp_path, files | {"Time/skprompt.txt": "At {{time.now}}"})
    assert (result.text("Joke", input="Cats"), result.text("b")) == ("Cats dry {{", "Hi all")
    assert [name for name, unit in result.units.items() if unit.draft] == ["Time"]


def test_espanso_s_forms_become_arguments(tmp_path):
    source = """matches:
  - trigger: ":order"
    form: "[[count]] [[size]] {{shop}}"
    form_fields: {size: {type: choice, values: [S, L], default: S}}
global_vars: [{name: shop, type: echo, params: {echo: at ours}}]
"""
    result = Imported(tmp_path, {"base.yml": source})
    assert (result.text("order", count="2"), result.arguments()["size"]["choices"]) == ("2 S at ours", ["S", "L"])


SKILLS = {
    "tune/SKILL.md": "Read gears.md, all of `notes/` and [this](../shared/the%20rules.md). See ![it](bike.png).",
    "tune/docs/gears.md": "Gears {{ x }}. More in [cables](cables.yaml).",
    "tune/docs/cables.yaml": "template: steel",
    "tune/notes/a.txt": "Note.",
    "tune/unused.md": "HUSH",
    "tune/notes/.env": "HUSH",
    "tune/bike.png": b"\x89PNG\r\n\x1a\n" + bytes(40),
    "shared/the rules.md": "Rules.",
}


def test_a_skill_comes_with_the_documents_that_it_refers_to(tmp_path):
    result = Imported(tmp_path, SKILLS)
    assert (list(result.units), result.only.draft, result.warnings) == (["tune"], False, [])
    assert sorted(result.attached()) == sorted(
        ["Gears {{ x }}. More in [cables](cables.yaml).", "template: steel", "Note.", "Rules.", "image"]
    )
    assert not any(b"HUSH" in path.read_bytes() for path in result.folder.rglob("*.*"))
    assert "Imported 0 prompts" in Imported(tmp_path, SKILLS).report


def test_a_changed_document_can_come_in_beside_the_old_one(tmp_path):
    Imported(tmp_path, {"a/SKILL.md": "See b.md", "a/b.md": "Old."})
    result = Imported(tmp_path, {"a/b.md": "New."}, "--keep-both", paths=["library/a/SKILL.md"])
    assert (result.attached("a"), result.attached("a-2")) == (["Old."], ["New."])


@pytest.mark.parametrize(
    ("text", "named", "is_draft"),
    [
        ("Run scripts/go.py", "needs to run `scripts/go.py`", True),
        ("Use `python ${CLAUDE_SKILL_DIR}/sample.py`", "needs to run `sample.py`", True),
        ("Write code in the style of sample.py.", "sample.py: It is attached", False),
        ("Read ${CLAUDE_SKILL_DIR}/guide.md.", "guide.md: It is attached", False),
        ("Use font.ttf", "nor an image: `font.ttf`", False),
        ("Read [this](gone.md)", "`gone.md`, but there is no such file", False),
        ("Read [this](../../outside.md)", "not among the imported files", True),
    ],
)
def test_a_skill_is_a_draft_only_if_it_cannot_work(tmp_path, text, named, is_draft):
    (tmp_path / "outside.md").write_text("HUSH")
    others = {"a/scripts/go.py": "go()", "a/sample.py": "x = 1", "a/guide.md": "Guide.", "a/font.ttf": b"\0\1"}
    result = Imported(tmp_path, {"a/SKILL.md": text} | others)
    assert named in result.report and result.only.draft == is_draft
    assert "HUSH" not in result.written()


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (".claude/commands/a.md", "Follow @docs/guide.md."),
        (".gemini/commands/a.toml", 'prompt = "Follow @{docs/guide.md}"'),
        (".github/prompts/a.prompt.md", "Follow [it](../../docs/guide.md)"),
    ],
)
def test_a_command_comes_with_an_imported_file_that_it_names(tmp_path, name, source):
    result = Imported(tmp_path, {name: source, "docs/guide.md": "Guide."})
    assert (result.attached(), result.only.draft) == (["Guide."], False)


@pytest.mark.parametrize("prompts", [[{"prompt": "Go."}], {"a": {"prompt": "Go."}}])
def test_text_beside_the_prompts_is_reported(tmp_path, prompts):
    result = Imported(tmp_path, {"a.json": json.dumps({"preamble": "Hi", "items": prompts})})
    assert result.text() == "Go." and re.search("skipped .*`preamble`", result.report)
