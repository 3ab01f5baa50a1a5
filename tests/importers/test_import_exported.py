"""What `promptc export --to skills` wrote comes back as the prompt that it was."""

import pytest

from promptc import load
from promptc.exporters.skills import skill_plans
from support import PNG, write
from support.documents import pdf, placed
from support.importing import Imported

FILES = {"docs/policy.md": "No refunds.\n", "a.png": PNG}
ARGUMENTS = """
arguments:
  topic: What it is about.
  tone: {description: How., choices: [dry, 'a "b" c'], default: dry}
  points: {description: Some., type: list, default: [a, b]}
  count: {description: Few., type: number, required: false}
"""


def there_and_back(folder, source, files=FILES):
    original = load(write(folder / "original", {"p.yaml": f"description: D.\n{source}"} | files))
    [plan] = skill_plans(original)
    return original, Imported(folder, plan.make().files)


def sent(catalog, values):
    """Each message, less the address of a file, which is now in `_files/`."""
    messages = catalog.get("p", values)["messages"]
    for message in messages:
        message["content"].get("resource", {}).pop("uri", None)
    return messages


@pytest.mark.parametrize(
    ("source", "values"),
    [
        ("template: 'On {{ today }}, by {{ today + 3 }} of {{ today.year }}.'", {}),
        ("template: 'On {{ today }} it costs $5, {% raw %}{{ x }}{% endraw %}.'", {}),
        ("messages: [user: Read., resource: docs/policy.md, image: a.png, user: 'Answer.\n\n\n  Now ⟦x⟧.']", {}),
        ("messages: [resource: docs/policy.md, user: 'It costs $5 on {{ today }}.']", {}),
        ("messages: [resource: docs/policy.md]", {}),
        ("messages: [system: Be kind., resource: docs/policy.md, user: 'On {{ today }}', assistant: Sure.]", {}),
        (ARGUMENTS + "template: '{{ topic }} {{ tone }} {{ points }} {{ count }} {{ today }}'", {"topic": "tea"}),
    ],
)
def test_the_date_plain_arguments_turns_and_attachments_come_back_in_their_places(tmp_path, source, values):
    original, result = there_and_back(tmp_path, source)
    assert sent(load(result.folder), values) == sent(original, values)
    assert result.entry()["arguments"] == original.find("p").entry["arguments"]


@pytest.mark.parametrize(
    "start", ["template: Go.", "arguments: {n: {type: number, description: N.}}\ntemplate: '{{ n }}'"]
)
def test_the_locale_of_its_inputs_and_the_output_come_back(tmp_path, start):
    original, result = there_and_back(
        tmp_path, f"{start}\nlocale: de-DE\noutput: _a.json", {"_a.json": '{"type": "string"}'}
    )
    values = {"n": "1.234,5"} if "arguments" in start else {}
    assert sent(load(result.folder), values) == sent(original, values)
    assert "output" in result.entry()
    assert result.entry()["arguments"] == original.find("p").entry["arguments"]


def test_a_pdf_comes_back_once_and_not_with_its_text_too(tmp_path):
    files = {"b.pdf": pdf(placed("Terms"))}
    original, result = there_and_back(tmp_path, "messages: [resource: b.pdf, user: Go.]", files)
    assert sent(load(result.folder), {}) == sent(original, {})


def test_a_skill_with_conditions_stays_as_it_was_exported_with_its_files_and_the_report_says_so(tmp_path):
    source = "arguments: {a: {required: no}}\nmessages: [user: '{% if a %}$5{% endif %}', resource: docs/policy.md]"
    _, result = there_and_back(tmp_path, source)
    assert "It stays as it was exported" in result.report and "⟦End of if⟧" in result.written()
    assert result.attached() == ["No refunds.\n"]
