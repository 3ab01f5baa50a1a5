"""The schema of the model's answer comes along from each format that has one."""

import json

import pytest

from support.importing import Imported

SCHEMA = {
    "type": "object",
    "properties": {"stars": {"type": "integer", "minimum": 1, "enum": [1, 5]}, "code": {"const": "7"}},
    "additionalProperties": False,
}
AS_JSON = json.dumps(SCHEMA)
OPENAI = json.dumps({"type": "json_schema", "json_schema": {"name": "review", "strict": True, "schema": SCHEMA}})
MESSAGES = "messages: [{role: user, content: Rate it.}]"
GITHUB = f"model: m\n{MESSAGES}\nresponseFormat: json_schema\njsonSchema: "


def schema_of(result):
    assert "output: _schemas/a.json" in (result.folder / "a.yaml").read_text() and not result.only.draft
    return json.loads((result.folder / "_schemas/a.json").read_text())


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.prompt", f"---\noutput:\n  schema: {AS_JSON}\n---\nRate it."),
        ("a.prompty", f"---\nmodel:\n  parameters:\n    response_format: {OPENAI}\n---\nRate it."),
        ("a.prompt.yml", GITHUB + AS_JSON),
        ("a.prompt.yml", f'{GITHUB}|-\n  {{"name": "review", "strict": true, "schema": {AS_JSON}}}'),
        ("a.yaml", f"version: 1.0.0\ninstructions: Rate it.\nresponse:\n  json_schema: {AS_JSON}"),
        ("a.json", f'{{"messages": [{{"role": "user", "content": "Rate it."}}], "response_format": {OPENAI}}}'),
        ("a.json", f'{{"name": "a", "type": "text", "prompt": "Rate it.", "config": {{"response_format": {OPENAI}}}}}'),
        ("a.yaml", f"template: Rate {{{{$it}}}}.\nexecution_settings:\n  default:\n    response_format: {OPENAI}"),
    ],
    ids=range(8),
)
def test_a_json_schema_keeps_its_numbers_and_its_texts(tmp_path, name, source):
    assert schema_of(Imported(tmp_path, {name: source})) == SCHEMA


def test_dotprompt_s_short_notation_becomes_json_schema(tmp_path):
    fields = [
        "stars: integer, From 1 to 5",
        "mood?(enum): [good, bad]",
        "faults(array, Each one):\n      type?: string",
        "(*): any",
    ]
    source = "---\noutput:\n  schema:\n" + "".join(f"    {field}\n" for field in fields) + "---\nRate it."
    fault = {"type": "object", "properties": {"type": {"type": ["string", "null"]}}, "additionalProperties": False}
    assert schema_of(Imported(tmp_path, {"a.prompt": source})) == {
        "type": "object",
        "properties": {
            "stars": {"type": "integer", "description": "From 1 to 5"},
            "mood": {"enum": ["good", "bad", None]},
            "faults": {"type": "array", "items": fault, "description": "Each one"},
        },
        "required": ["stars", "faults"],
        "additionalProperties": {},
    }


def test_prompty_s_outputs_become_json_schema(tmp_path):
    outputs = "outputs:\n- {name: stars, kind: float, required: true}\n- {name: faults, kind: array}"
    assert schema_of(Imported(tmp_path, {"a.prompty": f"---\n{outputs}\n---\nRate it."})) == {
        "type": "object",
        "properties": {"stars": {"type": "number"}, "faults": {"type": ["array", "null"], "items": {"type": "string"}}},
        "required": ["stars", "faults"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.prompt", "---\noutput:\n  schema: Review\n---\nRate it."),
        ("a.prompt.yml", GITHUB + "{type: object, required: 3}"),
        ("a.prompty", "---\nmodel:\n  parameters:\n    response_format: ${file:review.json}\n---\nRate it."),
    ],
)
def test_a_schema_that_cannot_come_along_makes_a_draft(tmp_path, name, source):
    result = Imported(tmp_path, {name: source})
    assert result.only.draft and "The schema of its answer is left out" in result.report
    assert [path.name for path in result.folder.glob("_schemas/*")] == []


def test_a_schema_that_aliases_make_endless_is_refused(tmp_path):
    laughs = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(12))
    result = Imported(tmp_path, {"a.prompt.yml": f"l0: &l0 a\n{laughs}{GITHUB}{{enum: *l12}}"})
    assert result.status == 1 and "limit" in result.report
