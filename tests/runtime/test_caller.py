"""`default_from`: what a server knows of its caller, as defaults."""

import pytest

import promptc
from promptc.web import filling
from promptc_runtime import RequestError, content
from promptc_runtime.caller import for_caller
from promptc_runtime.render import render
from support import write

PROMPT = """
arguments:
  name: {default_from: user.name}
  team: {default_from: user.department, choices: [Sales, Support], default: Support}
template: "{{ name }} of {{ team }}"
"""


@pytest.fixture
def prompt(tmp_path):
    return promptc.load(write(tmp_path, {"p.yaml": PROMPT})).find("p")


def text(prompt, **given):
    return render(prompt, given)["messages"][0]["content"]["text"]


def test_a_callers_facts_are_the_defaults_of_the_listing_the_form_and_the_text(prompt):
    own = for_caller(prompt, {"user.name": "Ana", "user.department": "sales"})
    assert [argument["required"] for argument in content.listing(own, "p")["arguments"]] == [False, False]
    assert [field["default"] for field in filling.fields(own.entry["arguments"])] == ["Ana", "Sales"]
    assert (text(own), text(own, name="Cy")) == ("Ana of Sales", "Cy of Sales")


def test_one_callers_facts_never_reach_the_next(prompt):
    assert text(for_caller(prompt, {"user.name": "Ana", "user.department": "Sales"})) == "Ana of Sales"
    assert text(for_caller(prompt, {"user.name": "Bo", "user.department": "Legal"})) == "Bo of Support"
    with pytest.raises(RequestError) as refusal:
        text(for_caller(prompt, {"user.name": " "}))
    assert refusal.value.missing == ["name"]
