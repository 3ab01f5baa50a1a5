"""`--fix` never changes a number, the grouping of a condition or a word of the wording."""

import random
import re

import pytest

from promptc.diagnostics import fixes
from promptc.workspace import Workspace
from support import write

ARGUMENTS = """description: D
arguments:
  total: {type: number}
  due_date: {type: date}
  plan: {choices: [Free, Pro]}
  vip: {type: boolean}
  note: The amount.
template: |
"""
NAMES = ["total", "Total", "due_date", "DueDate", "plan", "vip", "note", "{{ total }}", "today", "totl"]
UNITS = ["", "", "", "k", "%", " %", " weeks", " days", " years", " EUR", "-50", " or more"]
SIGNS = ["==", "==", ">", ">=", "<", "!=", "=", "<>", "=>", "is", "is not", "is over", "in", "+", "*", "x", "&"]
JOINS = ["and", "or", "AND", "OR", "&&", "and not", ",", "unless"]
WORDS = ["Dear", "total", "Total", "if", "and", "1.5k", "2,5 %", "$100", "[Theory]", "{other}", "“so”", "=SUM(A1)"]


def number(chance):
    digits = str(chance.randint(0, 2000)) + chance.choice(["", "", ".5", ",5", ".000", ",000"])
    return chance.choice(["{}", "{}", "{}", '"{}"', "${}", "“{}”"]).format(digits) + chance.choice(UNITS)


def expression(chance, depth=2):
    if depth and chance.random() < 0.45:
        joined = f"{expression(chance, depth - 1)} {chance.choice(JOINS)} {expression(chance, depth - 1)}"
        return chance.choice(["{}", "{}", "({})", "not ({})", "IF({}, 1, 2)"]).format(joined)
    value = chance.choice([number(chance), number(chance), '"Pro"', "Pro", '"pro"', "“Free”", chance.choice(NAMES)])
    comparison = f"{chance.choice(NAMES)} {chance.choice(SIGNS)} {value}"
    return chance.choice([comparison, comparison, value, chance.choice(NAMES), f"total / {value} | round(2)"])


def template(chance):
    """Its wording stands between `<` and `>` on lines of its own, so that it can be found again."""
    lines = [f"<{' '.join(chance.sample(WORDS, 3))}.>" for _ in range(3)]
    if chance.random() < 0.3:
        return [lines[0], f"{{{{ {expression(chance, 1)} }}}}", lines[1]]
    opener = chance.choice(["{% if X %}", "{% if X %}", "{% IF X %}", "{{ if X }}", "{% unless X %}", "{{#if X}}"])
    branch = chance.choice([[], ["{% else %}", lines[2]], [f"{{% else if {expression(chance, 0)} %}}", lines[2]]])
    closer = chance.choice([["{% endif %}"], ["{% endif %}"], ["{% end if %}"], ["{{ endif }}"], []])
    return [lines[0], opener.replace("X", expression(chance)), lines[1], *branch, *closer]


def what_must_stay(text):
    numbers = re.findall(r"\$?\d[\d.,]*(?:k| ?%(?!\})| (?:weeks|days|years|EUR))?", text)
    grouping = re.findall(r"(?i)[(),|]|&+|[-+*/<>=!]+|\b(?:and|or|not|unless|is|in)\b", text)
    wording = re.findall(r"(?m)^  <.*>$", text)
    return numbers, [word.lower() for word in grouping], wording


@pytest.fixture(scope="module")
def repaired(tmp_path_factory):
    workspace = Workspace(write(tmp_path_factory.mktemp("empty"), {}))
    workspace.refresh()

    def repaired(text):
        while chosen := fixes.compatible(workspace.preview("p.yaml", {"p.yaml": text.encode()}).diagnostics):
            text = fixes.apply(text, [edit for diagnostic in chosen for edit in diagnostic.fix.edits])
        return text

    return repaired


def test_numbers_groupings_and_wording_stay_as_they_were_typed(repaired):
    changed = 0
    for seed in range(500):
        text = ARGUMENTS + "".join(f"  {line}\n" for line in template(random.Random(seed)))
        text += "  {{ total }} {{ due_date }} {{ plan }} {{ vip }} {{ note }}\n" * (seed % 2)
        after = repaired(text)
        assert what_must_stay(after) == what_must_stay(text), f"{text}\nbecame\n{after}"
        assert after.startswith(ARGUMENTS)
        changed += after != text
    assert changed > 100, "too few templates had a sure fix for this to show anything"
