import jinja2
import pytest

from support.importing import Imported


def test_markdown_keeps_all_but_plain_placeholders(tmp_path):
    body = "# Summary\n\nSum up {{ text }}.\n---\n{{ a.b }} {{#if x}}{{else}}{{/if}} ${y} $1.50"
    result = Imported(
        tmp_path, {"Sum Up.MD": f"---\ndescription: Short: sweet\ntags: [a, b]\nmodel: m\n---\n\n{body}\n"}
    )
    assert result.text("sum-up", text="it") == body.replace("{{ text }}", "it")
    assert (result.entry()["description"], result.entry()["tags"]) == ("Short: sweet", ["a", "b"])
    assert "`model`" in result.report and "`model`" in result.written()


@pytest.mark.parametrize("text", ["---\nA rule above.\n---\nAnd below.", "---\nWarning: be kind\n---\nGo."])
def test_rules_at_the_top_of_a_text_are_not_front_matter(tmp_path, text):
    assert Imported(tmp_path, {"a.md": text}).text() == text


def test_a_folder_names_its_system_file_and_its_user_file_follows(tmp_path):
    files = {"sum/system.md": "# ROLE\n\nYou sum up.\n\n# INPUT\n", "sum/user.md": "CONTENT:\n", "sum/README.md": "Hi"}
    result = Imported(tmp_path, files | {"rate/system.md": "Rate {{input}}", "rate/user.md": ""})
    assert result.messages("sum") == [("system", "# ROLE\n\nYou sum up.\n\n# INPUT"), ("user", "CONTENT:")]
    assert (result.entry("sum")["description"], sorted(result.units)) == ("You sum up.", ["rate", "sum"])


CLAUDE = [
    ("", "Fix $ARGUMENTS for $1.50 or $15. {{ x }}", {"arguments": "it"}, "Fix it for $1.50 or $15. {{ x }}"),
    ("argument-hint: [pr] [due date]", "Do $1 by `$2`.", {"pr": "7", "due_date": "May"}, "Do 7 by `May`."),
    ("argument-hint: <a> <b>", "$0 $ARGUMENTS[1] ($ARGUMENTS) $5", {"a": "1", "b": "2"}, "1 2 (1 2) $5"),
    ("argument-hint: add [id] | list", "$1 $2", {"argument_1": "add", "argument_2": "7"}, "add 7"),
    ("arguments: from to", "$from-$to, $1, $other", {"from": "a", "to": "b"}, "a-b, b, $other"),
    ("argument-hint: [f]", "See $1\n```sh\necho $1\n```", {"f": "x"}, "See x\n```sh\necho $1\n```"),
    ("argument-hint: [f]", "```sh\ncat $1 | awk '{print $1}'\n```", {"f": "x"}, "```sh\ncat x | awk '{print $1}'\n```"),
    ("", "Charge $5. Run `echo $1`. Tell `@a.b` `hi!`", {}, "Charge $5. Run `echo $1`. Tell `@a.b` `hi!`"),
    ("argument-hint: [topic]", "Explain.", {"arguments": "DNS"}, "Explain.\n\nARGUMENTS: DNS"),
    ("argument-hint: [topic]", "Explain.\nNow.", {}, "Explain.\nNow."),
]


@pytest.mark.parametrize(("keys", "body", "values", "expected"), CLAUDE)
def test_a_claude_command_s_arguments_are_told_from_its_prices_and_samples(tmp_path, keys, body, values, expected):
    result = Imported(tmp_path, {".claude/commands/do.md": f"---\n{keys}\n---\n{body}\n"})
    assert (result.text("do", **values), result.only.draft, result.warnings) == (expected, False, [])


@pytest.mark.parametrize(
    ("name", "source", "named"),
    [
        ("commands/a.md", "Status: !`touch ran`", "touch ran"),
        ("commands/a.md", "Follow @docs/guide.md.", "docs/guide.md"),
        ("a/SKILL.md", "Run ${CLAUDE_SKILL_DIR}/go", "CLAUDE_SKILL_DIR"),
        ("a.prompt.md", "Follow #file:guide.md", "guide.md"),
        ("a.toml", 'prompt = "!{touch ran {{args}}}"', "touch ran {{args}}"),
        ("a.toml", 'prompt = "Read @{../guide.md}"', "../guide.md"),
        ("a.prompt", '{{role "tool"}}42', "tool"),
        ("a.prompt", "{{shout name}}", "shout"),
        ("a.prompt", "{{> ../guide}} Go.", "../guide"),
        ("a.prompt", "{{#each people}}{{age}}{{/each}}", "age"),
        ("a.prompt", '{{#if a}}{{role "user"}}x{{/if}}', "role"),
        ("a.prompty", "{{ a | shout }} {{ b }}", "shout"),
        ("a.prompty", "{% for p in people %}{{ p.age }}{% endfor %}", "age"),
        ("a.prompty", "---\ninputs: {d: {type: object}}\n---\n{% for p in d %}{{ p.age }}{% endfor %}", "age"),
        ("a.prompty", "---\ninputs: {d: {type: object}}\n---\n{% for k, v in d.items() %}{{ k }}{% endfor %}", "items"),
        ("a.prompty", '{% include "../guide.md" %}', "guide.md"),
        ("a.prompty", "{% if a %}\nuser:\nx\n{% endif %}", "left as text"),
        ("a.yaml", "messages: [{content: Look}, {content: {type: image, data: AA}}]", "image"),
    ],
)
def test_what_cannot_carry_over_is_named_and_makes_a_draft(tmp_path, monkeypatch, name, source, named):
    monkeypatch.chdir(tmp_path)
    for outside in ("guide.md", "_guide.prompt"):
        (tmp_path / outside).write_text("OUTSIDE")
    result = Imported(tmp_path, {name: source})
    comments = " ".join(line for line in result.written().splitlines() if line.startswith("#"))
    assert (result.status, result.only.draft) == (0, True)
    assert named in result.report and named in comments
    assert "OUTSIDE" not in result.written() and not (tmp_path / "ran").exists()


def test_a_draft_keeps_the_declarations_that_its_tags_will_need(tmp_path):
    result = Imported(tmp_path, {"a.prompty": "---\ninputs: {a: Ann}\n---\n{{ a | shout }} {{b}}"})
    assert (result.text(b="B"), result.warnings) == ("{{ a | shout }} B", [])
    assert "#     default: Ann\n" in result.written()


def test_copilot_s_inputs_and_editor_variables_become_arguments(tmp_path):
    body = "${input:form name:Which form?} in ${file}: {{x}} ${other}\n```js\nopen(`${file}`)\n```"
    result = Imported(tmp_path, {"form.prompt.md": f"````prompt\n---\ndescription: 'Forms'\n---\n{body}\n````\n"})
    assert result.text("form", form_name="A", file="b") == "A in b: {{x}} ${other}\n```js\nopen(`${file}`)\n```"
    assert (result.arguments()["form_name"]["description"], result.entry()["description"]) == ("Which form?", "Forms")


def test_a_gemini_command_is_named_after_its_folders(tmp_path):
    files = {".gemini/commands/git/commit.toml": 'prompt = """\nOn {{args}}, {{other}}\n"""', "pyproject.toml": "a = 1"}
    assert Imported(tmp_path, files).text("git-commit", args="this") == "On this, {{other}}"


def test_an_mcp_server_s_file_keeps_its_arguments_and_roles(tmp_path):
    source = """
name: review
arguments:
  - {name: code, description: The code., required: true}
  - {name: focus-area, required: false}
  - {name: spare}
messages:
  - {role: system, content: Be fair.}
  - role: user
    content: {type: text, text: "{{code}}{{#focus-area}} for {{.}}{{/focus-area}} style={{a: 1}}"}
  - {role: assistant, content: [{type: text, text: Gladly.}]}
"""
    result = Imported(tmp_path, {"x.yaml": source})
    expected = [("system", "Be fair."), ("user", "c for f style={{a: 1}}"), ("assistant", "Gladly.")]
    assert result.messages("review", code="c", focus_area="f") == expected
    assert [a["required"] for a in result.arguments().values()] == [True, False]
    assert (result.only.draft, result.warnings) == (False, []) and "No placeholder stands for `spare`" in result.report


def test_a_list_of_prompts_may_spell_its_placeholders_in_several_ways(tmp_path):
    source = """
prompts:
  - {name: a, args: {x: About x.}, template: "{x} {y}"}
  - {name: b, prompt: "{% if x %}{{ x | upper }}{% endif %}!"}
  - {name: c, arguments: [x], prompt: "{{.x}} {x}"}
"""
    result = Imported(tmp_path, {"all.yml": source})
    assert [result.text(name, x="v") for name in "abc"] == ["v {y}", "V!", "v {x}"]
    assert result.warnings == []


def test_github_s_test_data_become_examples(tmp_path):
    source = "name: Quick Sum\nmodel: m\nmessages: [{role: user, content: '{{a}} {{ a }}'}]\n"
    result = Imported(tmp_path, {"p.yml": source + "testData: [{a: 1.10, expected: x}, {b: 2}, {a: no}]"})
    assert result.text("quick-sum", a="1") == "1 {{ a }}"
    assert [values for _, values in result.only.examples] == [{"a": "1.10"}, {"a": "no"}]


def test_prompty_s_inputs_samples_and_roles_carry_over_without_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("CITY", "HUSH")
    source = """---
model: {connection: {apiKey: HUSH}}
inputs:
  who: Jane
  city: ${env:CITY}
  api_key: HUSH
  tone: {kind: string, enumValues: [warm, dry], default: dry, example: warm}
  count: {type: integer, required: true}
  chat: {kind: thread}
sample: {count: 3, customer: {name: Al, password: HUSH}}
---
system:
Be {{tone}} to {{who}} of {{city}}{{api_key}}.
{{chat}}
{% for turn in past %}
{{turn.role}}:
{{turn.content}}
{% endfor %}
# User:
{{ customer.name.upper() }} wants {{ count + 1 }}.
assistant:\x20
\x20\x20
Yes.
"""
    result = Imported(tmp_path, {"a.prompty": source})
    expected = [("system", "Be dry to Jane of ."), ("user", "AL wants 3."), ("assistant", "Yes.")]
    assert result.messages(count="2", customer_name="Al") == expected
    assert result.only.examples == [("", {"count": "3", "customer_name": "Al", "tone": "warm"})]
    assert result.arguments()["tone"]["choices"] == ["warm", "dry"]
    assert "HUSH" not in result.written() + result.report
    assert (result.only.draft, result.warnings) == (False, [])


JINJA = [
    "A\n{% if a %}\nB\n{% else %}\nC\n{% endif %}\nD",
    "A\n  {% for x in xs %}\n- {{ x }}\n  {% endfor %}\n{# why #}\nD",
    "A\n{%- if a %}\nB\n{% endif -%}\n{% set b = a | default('z', true) %}{% if b %}\n{{ b }}{% endif %}",
    "{% raw %}\n{{ a }}\n{% endraw %}\n{a} {{ a }}",
]


@pytest.mark.parametrize("source", JINJA)
@pytest.mark.parametrize("a", ["", "yes"])
def test_foreign_jinja_renders_as_plain_jinja_does(tmp_path, source, a):
    result = Imported(tmp_path, {"a.prompty": f"---\ninputs: {{a: {{kind: string}}}}\n---\n.{source}\n"})
    values = {name: value for name, value in {"a": a, "xs": "p, q"}.items() if name in result.arguments()}
    assert result.text(**values) == jinja2.Template("." + source).render(a=a, xs=["p", "q"])


def test_picoschema_gives_types_choices_defaults_and_fields(tmp_path):
    source = """# A comment.
---
input:
  schema:
    topic: string, what it is about
    size?: integer
    tone(enum, the voice): [WARM, DRY]
    points(array): string
    author?(object):
      name: string
  default: {tone: DRY}
---
{{topic}} {{size}} {{tone}} {{json points}}{{#if author}} by {{author.name}}{{/if}}
"""
    result = Imported(tmp_path, {"post.short.prompt": source})
    arguments = result.arguments("post.short")
    assert [(name, a.get("type"), a["required"]) for name, a in arguments.items()] == [
        ("topic", None, True),
        ("size", "number", False),
        ("tone", None, False),
        ("points", "list", True),
        ("author_name", None, False),
    ]
    assert (arguments["tone"]["choices"], arguments["topic"]["description"]) == (["WARM", "DRY"], "what it is about")
    assert result.text(topic="t", size="2", points="a", author_name="Al") == 't 2 DRY ["a"] by Al'


HANDLEBARS = [
    ("{{a}}{{!-- {{#if a}} #} --}}.", "A."),
    ("{{{a}}} {{& a}} \\{{a}} {% x %} {{! no }}{{!-- }} --}}.", "A A {{a}} {% x %} ."),
    ("1\n  {{#if a}}\n2\n  {{else}}\n3\n  {{/if}}\n4", "1\n2\n4"),
    ("{{#if b}}1{{else if a}}2{{else}}3{{/if}}{{#unless b}}4{{/unless}}{{^b}}5{{/b}}", "245"),
    ("1\n{{#if a}}{{#if a}}\n2\n{{/if}}{{/if}}\n3", "1\n\n2\n\n3"),
    ("1 {{~a~}} 2\n{{~#if a}}\n3\n{{/if~}}\n 4", "1A23\n4"),
    ("{{#each xs}}{{@index}}{{this}}{{../a}}{{#unless @last}},{{/unless}}{{/each}} {{xs.length}}", "0pA,1qA 2"),
    ("{{#each xs as |x|}}{{#each @root.xs}}{{x}}{{.}} {{/each}}{{/each}}.", "pp pq qp qq ."),
    ('{{#ifEquals a "A"}}1{{else}}2{{/ifEquals}}{{#if (and a (ne a "B"))}}3{{/if}}', "13"),
    ("1\n{{> two}}\n{{> two}}.\n  {{> two}}\n2", "1\nA\nz\nA\nz\n.\n  A\n  z\n2"),
    ('{{> two a="B"}}\n{{#each xs}}\n{{> item}}\n{{/each}}\n.', "B\nz\n- p\n- q\n."),
]


@pytest.mark.parametrize(("source", "expected"), HANDLEBARS)
def test_handlebars_renders_as_it_did(tmp_path, source, expected):
    files = {"p.prompt": source, "_two.prompt": "{{a}}\nz\n", "parts/_item.prompt": "- {{this}}\n"}
    result = Imported(tmp_path, files)
    values = {name: value for name, value in {"a": "A", "xs": "p, q"}.items() if name in result.arguments()}
    assert (result.text(**values), result.only.draft) == (expected, False)
    # The source does not say whether a name that is only tested is yes or no, so `check` asks.
    assert set(result.warnings) - {"text-as-condition"} == ({"exact-text"} if "ifEquals" in source else set())


def test_a_partial_is_written_once_and_never_over_another(tmp_path):
    files = {"a.prompt": "A\n{{> sign}}", "b.prompt": "B\n{{> sign}}\n{{> who}}\nHi", "_sign.prompt": "{{> bye}}\n"}
    (tmp_path / "catalog/_partials").mkdir(parents=True)
    (tmp_path / "catalog/_partials/bye.md").write_text("Ours")
    result = Imported(tmp_path, files | {"_bye.prompt": "Bye\n", "_who.prompt": '{{role "model"}}\n'})
    assert (result.text("a"), result.messages("b")) == ("A\nBye", [("user", "B\nBye"), ("assistant", "Hi")])
    assert sorted(path.name for path in (result.folder / "_partials").iterdir()) == ["bye-2.md", "bye.md", "sign.md"]


def test_a_recipe_that_is_yaml_only_after_jinja_is_read(tmp_path):
    source = """title: Notes
description: Take notes.
instructions: Be brief.
extensions: [{envs: {KEY: HUSH}}]
parameters:
  - {key: text, input_type: string, requirement: required}
  - {key: style, input_type: select, requirement: optional, default: short, options: [short, long]}
  - {key: loud, input_type: boolean, requirement: optional, default: "false"}
prompt: |
  Write {{ style }} notes{% if loud == "true" %}!{% endif %}
{% if text %}
  {{ text | indent(2) }}
{% endif %}
  End
"""
    result = Imported(tmp_path, {"notes/recipe.yaml": source})
    expected = [("system", "Be brief."), ("user", "Write short notes!\n\na\nb\n\nEnd")]
    assert result.messages("notes", text="a\nb", loud="true") == expected
    assert result.arguments()["style"]["choices"] == ["short", "long"]
    assert not result.only.draft and "HUSH" not in result.written()


def test_a_default_or_sample_that_does_not_fit_costs_no_more_than_it_must(tmp_path):
    inputs = "inputs: {n: {kind: integer, default: many}, m: {kind: integer}}\nsample: {m: few}"
    result = Imported(tmp_path, {"a.prompty": f"---\n{inputs}\n---\n{{{{n}}}} {{{{m}}}}"})
    assert (result.text(m="1"), result.only.draft, result.only.examples) == ("many 1", False, [])
    assert [argument.get("type") for argument in result.arguments().values()] == [None, "number"]


def test_a_pattern_that_calls_a_fabric_plugin_is_a_draft(tmp_path):
    result = Imported(tmp_path, {"news/system.md": "Sum up the news of {{plugin:datetime:today}}."})
    assert result.only.draft and "`{{plugin:datetime:today}}`" in result.report


def test_a_description_is_not_taken_from_a_code_sample(tmp_path):
    assert Imported(tmp_path, {"a.md": "```\nls -l\n```\nExplain this."}).entry()["description"] == "Explain this."


def test_a_recipe_whose_tags_do_not_parse_keeps_its_declared_arguments(tmp_path):
    recipe = "parameters:\n- {key: scope, default: all, requirement: optional}\nprompt: See {{ scope }} ${#list}\n"
    result = Imported(tmp_path, {"a.yaml": recipe})
    assert (result.text(scope="mine"), result.text()) == ("See mine ${#list}", "See all ${#list}")
    assert result.only.draft and "No placeholder" not in result.report


def test_a_default_that_cannot_be_a_secret_is_kept_whatever_its_name(tmp_path):
    recipe = """\
parameters:
  - {key: reset_password, input_type: boolean, default: true, requirement: optional}
  - {key: token, input_type: select, options: [word, letter], default: word, requirement: optional}
  - {key: max_token, default: 20, requirement: optional}
prompt: Use {{ reset_password }} {{ token }} {{ max_token }}
"""
    assert Imported(tmp_path, {"a.yaml": recipe}).text() == "Use yes word 20"


def test_a_shell_variable_called_input_is_not_copilot_s(tmp_path):
    text = "Explain `${input:-none}` and `${input:0:2}`."
    assert Imported(tmp_path, {"a.prompt.md": text}).text() == text


def test_a_file_that_an_argument_names_is_not_asked_to_be_copied(tmp_path):
    result = Imported(tmp_path, {"commands/a.md": "Review @$ARGUMENTS"})
    assert result.only.draft and "`@$ARGUMENTS` attaches no file" in result.report


def test_a_prompt_server_s_keys_may_be_in_camel_case(tmp_path):
    result = Imported(tmp_path, {"a.yaml": "systemMessage: Be brief.\nuserMessageTemplate: On {{topic}}\n"})
    assert result.messages(topic="tea") == [("system", "Be brief."), ("user", "On tea")]
