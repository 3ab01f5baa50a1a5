"""No text, blank or input is lost or misread without a word in the report."""

import json
import random

import pytest

from support.importing import Imported, as_csv


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.yaml", "prompt: Sort them, #1 first."),
        ("a.yaml", "shared: &s Sort them, #1 first.\nprompt: *s"),
        ("a.yaml", "model: m\nmessages:\n  - role: user # who\n    content: Sort them, #1 first."),
        ("a.yaml", "prompts:\n  sort: Sort them, #1 first."),
        ("a.yaml", "_type: prompt\ntemplate: Sort them, #1 first."),
        ("a.yaml", "title: T\nversion: 1\nprompt: Sort them, #1 first."),
    ],
)
def test_a_hash_in_a_sentence_does_not_cut_it(tmp_path, name, source):
    result = Imported(tmp_path, {name: source})
    assert (result.text(), result.only.draft) == ("Sort them, #1 first.", False)


@pytest.mark.parametrize("name", ["a/SKILL.md", "a.md", "a.prompt.md", "a.prompty", "a.prompt"])
def test_a_hash_in_front_matter_does_not_cut_it(tmp_path, name):
    result = Imported(tmp_path, {name: "---\ndescription: Tell #sales at once\n---\nGo."})
    assert result.entry()["description"] == "Tell #sales at once"


@pytest.mark.parametrize(
    ("name", "source", "named", "is_draft"),
    [
        ("a.yaml", "prompt: One.\nprompt: Two.", "`prompt` is there twice", True),
        ("a.yaml", "messages:\n  - role: user\n    content: One.\n    content: Two.", "`content` is there twice", True),
        ("a.yaml", "go: {prompt: One.}\ngo: {prompt: Two.}", "`go` is there twice", True),
        ("a.json", '[{"prompt": "One.", "prompt": "Two."}]', "`prompt` is there twice", True),
        ("a.md", "---\ntitle: A\ntitle: B\n---\nGo.", "`title` is there twice", True),
        ("a.yaml", 'prompt: "Open D:\\notes\\today"', "`\\n`", True),
        ("a.yaml", "messages: [{content: Hello, dear friend}]", "`dear friend`", True),
        ("a.yaml", "prompt: !include other.txt", "`!include`", True),
        ("a.yaml", "prompt: Count the # of rows.", "`# of rows.`", False),
        ("a.yaml", "prompt: >\n  Steps:\n  - wash\n  - dry\n", "`- wash`", False),
        ("a.yaml", "prompt: |\n  Go.\n## Limits\n", "`## Limits`", False),
    ],
)
def test_text_that_yaml_or_json_may_have_changed_is_named(tmp_path, name, source, named, is_draft):
    result = Imported(tmp_path, {name: source})
    assert named in result.report and result.only.draft == is_draft


def test_a_doubt_belongs_to_its_own_prompt_and_never_quotes_a_setting(tmp_path):
    source = "- {name: a, prompt: One., prompt: Two.}\n- name: b\n  prompt: Go.\n  secret: x # HUSH\n"
    result = Imported(tmp_path, {"all.yaml": source})
    assert {name: unit.draft for name, unit in result.units.items()} == {"a": True, "b": False}
    assert "HUSH" not in result.report + result.written()


def test_merged_keys_and_a_small_file_of_many_aliases_are_read(tmp_path):
    laughs = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(12))
    result = Imported(tmp_path, {"a.yaml": f"l0: &l0 {{title: Base}}\n{laughs}<<: *l0\nprompt: Go."})
    assert (result.entry()["title"], result.text()) == ("Base", "Go.")


def test_a_label_keeps_its_vowel_signs_and_a_description_is_only_the_text(tmp_path):
    files = {"t.csv": "name,prompt\nhi,Hi {{किताब}} {{เพื่อน}} [ग्राहक का नाम]", "commands/trim.md": "Trim it."}
    result = Imported(tmp_path, files, "--blanks")
    assert [a["description"] for a in result.arguments("hi").values()] == ["किताब", "เพื่อน", "ग्राहक का नाम"]
    assert result.entry("trim")["description"] == "Trim it."


@pytest.mark.parametrize(
    ("section", "text"),
    [
        ("Translate this:\n> {{text}}", "Translate this:\n> x"),
        ("Review this:\n```\n{{text}}\n```", "Review this:\n```\nx\n```"),
        ("> Reply to {{text}}.\nOffer no refund.", "Reply to x.\nOffer no refund."),
    ],
)
def test_the_words_beside_a_quoted_prompt_stay_in_it_if_they_belong_to_it(tmp_path, section, text):
    result = Imported(tmp_path, {"prompts.md": f"# Prompts\n\n## One\n{section}\n\n## Two\n> Say hello.\n"})
    assert (result.text("one", text="x"), result.text("two")) == (text, "Say hello.")


@pytest.mark.parametrize("ending", ["\n### Findings\n### Risks", "\n\n### Findings\n\n### Risks", "\n# of words: 100"])
def test_headings_with_nothing_under_them_stay_in_their_prompt(tmp_path, ending):
    source = f"# Prompts\n\n## Mail\n\n### Reply\nWrite a reply.\n\n## Report\nWrite a report.{ending}\n"
    result = Imported(tmp_path, {"prompts.md": source})
    assert (result.text("reply"), result.text("report")) == ("Write a reply.", f"Write a report.{ending}")


@pytest.mark.parametrize("tag", ["{{topic: the weather}}", "{{1}}", "{% if vip %}"])
def test_a_tag_that_is_neither_a_blank_nor_offered_as_one_is_named(tmp_path, tag):
    result = Imported(tmp_path, {"a.md": f"Write to {{{{name}}}} of {{{{first name}}}} on {tag}."})
    assert f"`{tag}` is sent as it stands" in result.report
    assert result.text(name="x") == f"Write to x of {{{{first name}}}} on {tag}."


def cell(tmp_path, text, *options):
    return Imported(tmp_path, {"t.csv": as_csv([["title", "prompt"], ["A", text]])}, *options)


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("Dear [Guest Name], [GUEST NAME]: {Room}.", {"guest_name": "Al", "room": "7"}, "Dear Al, Al: 7."),
        ("On [insert your topic here] by {dueDate}", {"topic": "t", "due_date": "d"}, "On t by d"),
        ("Fix this:\n[Code]\nThanks, {{first-name}}", {"code": "c", "first_name": "f"}, "Fix this:\nc\nThanks, f"),
        ("Run:\n```\n{script}\n```", {"script": "s"}, "Run:\n```\ns\n```"),
        ("[Agent\u2019s Name] {{agentName}} {[Room]} {% x %}", {"agentName": "A", "room": "7"}, "A A {7} {% x %}"),
        ("Run `echo ${dir}` in ${place}", {"dir": "d", "place": "p"}, "Run `echo d` in p"),
        ("Hi {{ticket.requester.name}}", {"ticket_requester_name": "Al"}, "Hi Al"),
        ("请联系[客户]。", {"客户": "王"}, "请联系王。"),
        ("Ask {{$who}} in a {{tone: dry | warm}} way", {"who": "Al", "tone": "warm"}, "Ask Al in a warm way"),
    ],
)
def test_the_blanks_of_a_spreadsheet_become_arguments_on_request(tmp_path, text, values, expected):
    result = cell(tmp_path, text, "--blanks")
    assert (result.text(**values), result.warnings, "Left as text" in result.report) == (expected, [], False)


@pytest.mark.parametrize(
    "text",
    [
        "See [the guide](https://example.com), ![Logo](a.png) and [Terms][t].",
        "As shown [1], [Lee 2019], [Lee et al., 2019], [2, 3], [^4], [Source 2] and [sic].",
        "- [ ] wash\n- [x] dry",
        'Use items[index], `{key}`, \\frac{one}{two} and {"a": 1}.',
        "[INST] Go. [/INST]",
    ],
)
def test_links_citations_and_code_are_no_blanks(tmp_path, text):
    result = cell(tmp_path, text, "--blanks")
    assert (result.text(), result.arguments()) == (text, {})


@pytest.mark.parametrize(
    ("name", "text", "blank"),
    [
        ("t.csv", "I put asides in braces {like this}.", "{like this}"),
        ("t.csv", "Answer in this format:\nName: [Name]", "[Name]"),
        ("t.csv", "[Rules]\nBe kind.", "[Rules]"),
        ("t.csv", "Greet <guest name> now.", "<guest name>"),
        ("t.csv", "Greet %GUEST% now.", "%GUEST%"),
        ("t.csv", "Mark what you cannot check as [Unverified].", "[Unverified]"),
        ("t.csv", "Explain `echo ${HOME}`.", "${HOME}"),
        ("a.md", "Greet [Guest Name].", "[Guest Name]"),
        ("a.md", "Greet {{guest name}}.", "{{guest name}}"),
        ("a/SKILL.md", "Greet $GUEST.", "$GUEST"),
        ("a.prompt.md", "Greet {{guest}}.", "{{guest}}"),
        ("a.prompty", "Greet {guest}.", "{guest}"),
    ],
)
def test_what_only_looks_like_a_blank_stays_text_and_is_counted(tmp_path, name, text, blank):
    result = Imported(tmp_path, {name: as_csv([["prompt"], [text]]) if name == "t.csv" else text})
    assert result.text() == text and f"Left as text: `{blank}`." in result.report
    assert "1 possible blank in 1 prompt" in result.report


def test_typed_blanks_keep_their_choices_defaults_and_hints(tmp_path):
    content = (
        '{{dish | text:placeholder="What: food":required}} for {{guests | number:min=1:default=4}}, '
        '{{heat | select:options=["mild","hot"]:default="mild"}}, {{vegan | checkbox}}, {{dish}} {{CURRENT_DATE}}'
    )
    result = Imported(tmp_path, {"export.json": json.dumps([{"command": "/cook", "content": content}])})
    arguments = result.arguments("cook")
    assert [(name, a["required"], a.get("type")) for name, a in arguments.items()] == [
        ("dish", True, None),
        ("guests", False, "number"),
        ("heat", False, None),
        ("vegan", False, "boolean"),
    ]
    assert (arguments["dish"]["description"], arguments["heat"]["choices"]) == ("What: food", ["mild", "hot"])
    assert result.text(dish="Dal", vegan="yes").startswith("Dal for 4, mild, yes, Dal 2")


COMMANDS = [
    ("commands/do.md", "Tidy up.", {"arguments": "the desk"}, "Tidy up.\n\nARGUMENTS: the desk"),
    ("commands/do.md", "Tidy up.", {}, "Tidy up."),
    ("do.toml", 'prompt = "Tidy up."', {"args": "the desk"}, "Tidy up.\n\nthe desk"),
    ("commands/do.md", "$ARGUMENTS[0] to $ARGUMENTS[1] ($ARGUMENTS)", {"arguments": "a b c"}, "a to b (a b c)"),
    ("commands/do.md", "$ARGUMENTS[0] to $ARGUMENTS[1] ($ARGUMENTS)", {"arguments": "a"}, "a to  (a)"),
    (
        "commands/do.md",
        "---\narguments: [from]\n---\n$0 ($ARGUMENTS)",
        {"from": "a", "rest_of_input": "b c"},
        "a (a b c)",
    ),
    ("commands/do.md", r"$ARGUMENTS: \$3, \$ARGUMENTS, \$HOME", {"arguments": "a"}, r"a: $3, $ARGUMENTS, \$HOME"),
    ("commands/do.md", "---\narguments: [$CITY]\n---\n$CITY, ${CITY}, \\$CITY", {"CITY": "a"}, "a, a, $CITY"),
    ("do/SKILL.md", "Our fees are $0, $1 and $2.", {}, "Our fees are $0, $1 and $2."),
    ("do/SKILL.md", "Give each child $1.", {}, "Give each child $1."),
    ("do/SKILL.md", "---\nargument-hint: [a] [b]\n---\nMove $0 to $1.", {"a": "1", "b": "2"}, "Move 1 to 2."),
    (".codex/prompts/do.md", "$CITY for $$5\n```\necho $HOME\n```", {"CITY": "a"}, "a for $5\n```\necho $HOME\n```"),
    (".codex/prompts/do.md", "$1 of $ARGUMENTS", {"arguments": "a b"}, "a of a b"),
    ("do.md", '---\nargument-hint: CITY=<name> [DAY=""]\n---\n$CITY$DAY.', {"CITY": "a"}, "a."),
    ("do.yaml", "arguments: [city]\nprompt: See $city, $cityscape.", {"city": "a"}, "See a, $cityscape."),
]


@pytest.mark.parametrize(("name", "source", "values", "expected"), COMMANDS)
def test_all_that_is_typed_after_a_command_reaches_the_model(tmp_path, name, source, values, expected):
    result = Imported(tmp_path, {name: source})
    assert (result.text("do", **values), result.only.draft) == (expected, False)


@pytest.mark.parametrize("text", ["$ARGUMENTS costs $1 or $2 per month", "Move $0 to $1 ($ARGUMENTS)"])
def test_a_number_that_may_be_a_price_or_a_word_of_the_input_stays_text_in_a_draft(tmp_path, text):
    result = Imported(tmp_path, {"commands/do.md": text})
    assert (result.text(arguments="It"), result.only.draft) == (text.replace("$ARGUMENTS", "It"), True)


def test_an_argument_is_called_unused_only_if_the_text_does_not_name_it(tmp_path):
    result = Imported(tmp_path, {"a.md": "---\narguments: [guest, spare]\n---\nGreet <%= x %> <%guest%>."})
    assert result.only.draft
    assert "It declares `guest`, but" in result.report and "No placeholder stands for `spare`," in result.report


@pytest.mark.parametrize(("form", "is_draft"), [("Go.\n%s", True), ("Mend this:\n```\n%s\n```", False)])
def test_the_markers_of_a_git_conflict_make_a_draft_unless_they_are_a_sample(tmp_path, form, is_draft):
    text = form % "<<<<<<< HEAD\nOurs\n=======\nTheirs\n>>>>>>> main"
    result = Imported(tmp_path, {"a.md": text})
    assert (result.text(), result.only.draft) == (text, is_draft)


@pytest.mark.parametrize("text", ["*|topic|*", "%%topic%%", "{!topic}", "{ topic }", "[ TOPIC ]", "｛topic｝"])
def test_another_tool_s_spelling_of_an_argument_stays_text_and_draws_no_warning(tmp_path, text):
    result = Imported(tmp_path, {"a.md": "{{topic}} " + text})
    assert (result.text(topic="T"), result.warnings) == ("T " + text, [])


def test_a_lookalike_is_never_given_a_name_that_the_template_sets(tmp_path):
    source = "{% for item in items %}{{ item }} for [Item]. {% endfor %}"
    result = Imported(tmp_path, {"a.prompty": source}, "--blanks")
    assert result.text(items="tea", item_2="Ann") == "tea for Ann. "


def test_a_name_that_a_loop_sets_is_still_an_argument_outside_it(tmp_path):
    result = Imported(tmp_path, {"a.prompty": "{{ city }}: {% for city in stops %}{{ city }}{% endfor %}"})
    assert (result.text(city="Rome", stops="Pisa"), result.only.draft) == ("Rome: Pisa", False)


def test_any_choice_of_lookalikes_changes_just_those(tmp_path):
    draw = random.Random(1)
    blanks = {"[First Name]": "first_name", "{{due day}}": "due_day", "<<Town>>": "town"}
    pieces = [*blanks, *blanks, "{", "}", "{{ 1 }}", "{% raw %}", "{% endraw %}", "{#", "\n", "  ", "so"]
    texts = ["Go " + " ".join(draw.choices(pieces, k=8)) + " on" for _ in range(60)]
    table = as_csv([["name", "prompt"], *((f"p{n}", text) for n, text in enumerate(texts))])
    result = Imported(tmp_path, {"t.csv": table}, "--blank", "[First Name]", "--blank", "{{due day}}")
    for n, text in enumerate(texts):
        values = {name: name.upper() for blank, name in list(blanks.items())[:2] if blank in text}
        expected = text.replace("[First Name]", "FIRST_NAME").replace("{{due day}}", "DUE_DAY")
        assert result.text(f"p{n}", **values) == expected


def test_a_number_after_a_dollar_sign_is_no_blank(tmp_path):
    assert Imported(tmp_path, {"t.csv": "Prompt\nIt costs ${5}.\n"}).text() == "It costs ${5}."


def test_categories_without_bullets_are_no_prompt(tmp_path):
    result = Imported(
        tmp_path, {"categories.md": "# Categories\n\nMarketing\nSales\n", "categorize.md": "Sort it\nBe brief"}
    )
    assert list(result.units) == ["categorize"]


def test_a_prompt_about_prompts_is_kept_whole_as_the_report_advises(tmp_path):
    text = "# Improve my prompts\n\nReview what I paste.\n\n## Clarity\nIs it clear?\n\n## Length\nIs it short?"
    assert "`name: my-prompt`" in Imported(tmp_path / "split", {"a.md": text}).report
    assert Imported(tmp_path / "whole", {"a.md": f"---\nname: my-prompt\n---\n{text}"}).text() == text
