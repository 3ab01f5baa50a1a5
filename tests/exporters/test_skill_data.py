"""A skill holds the data that some rendering of its prompt can send, and no other.

Each value that could be given away is a word that starts with `X`. The server says which of them can be sent.
"""

import io
import re
import zipfile
from contextlib import suppress
from itertools import product

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptc import load
from promptc.exporters import has_skill, skill_plans, skill_zip
from promptc.source.writer import dump
from promptc_runtime import PromptcError
from promptc_runtime.caller import for_caller
from support import write
from support.documents import workbook
from support.inline import inline

FILES = {
    "plans.csv": "Plan,Perk,Code,Public,Cost\nBasic,Xa,Xb,yes,7001\nPro,Xc,Xd,no,7002\nXe,Xf,Xg,yes,7003\n",
    "staff.csv": "Name,Team,Public\nXh,A,yes\nXi,A,no\nXj,B,yes\nXk,C,yes\n",
    "promptc.yaml": dump(
        {
            "variables": {
                "regions": {"EU": {"phone": "Xl", "pin": "Xm"}, "US": {"phone": "Xn", "pin": "Xo"}},
                "steps": {"EU": ["Xp", "Xq"], "US": ["Xr"]},
                "notice": {"EU": "Xs\nXt\n", "US": "Xu"},
                "password": "Xv",
                "limit": "500",
            }
        }
    ),
    "_m.md": "{% macro used(a) %}<{{ a }}>{% endmacro %}{% macro unused() %}{{ password }}{% endmacro %}",
}
ARGUMENTS = {
    "plan": {"choices": ["Basic", "Pro"]},
    "region": {"choices": ["EU", "US"]},
    "team": {"choices": ["A", "B"]},
    "urgent": {"type": "boolean"},
    "picked": {"type": "list", "choices": ["Basic", "Pro"]},
    "typed": {"required": "no"},
    "seats": {"type": "number"},
}
ENTERED = {
    "plan": ["Basic", "Pro"],
    "region": ["EU", "US"],
    "team": ["A", "B"],
    "urgent": ["yes", "no"],
    "picked": ["Basic", "Pro"],
    "typed": ["", "Basic", "Pro", "Xe", "A", "B", "C", "EU", "US"],
    "seats": ["1", "9000"],
}


def catalog_of(folder, template, files=FILES, **keys):
    used = {name: details for name, details in ARGUMENTS.items() if re.search(rf"\b{name}\b", f"{template}{keys}")}
    tables = {"plans": {"file": "plans.csv", "key": "Plan"}, "staff": "staff.csv"}
    keys = {"description": "D.", "tables": tables, "arguments": used, **(keys or {"template": f"Hi {template}"})}
    return load(write(folder, {**files, "p.yaml": dump(keys)}))


def words(text):
    return set(re.findall(r"X[a-z]|700\d", text)) - {"Xe"}  # whoever is sent its row has typed that key


def can_be_sent(catalog):
    names = [argument["name"] for argument in catalog.find("p").entry["arguments"]]
    found = set()
    for values in product(*(ENTERED[name] for name in names)):
        with suppress(PromptcError):
            found |= words(catalog.text("p", dict(zip(names, values, strict=True))))
    return found


def skill_of(catalog):
    [plan] = skill_plans(catalog)
    return "\n".join(content.decode() for content in plan.make().files.values())


@pytest.mark.parametrize(
    "template",
    [
        "{{ plans[plan].Perk }} {{ regions[region] }}",
        "{{ regions[region].phone }} {{ notice[region] }}",
        "{{ plans[typed].Perk }}",
        "{{ plans[typed].Cost | float }}",
        "{% if typed != 'Pro' %}{{ plans[typed | trim].Perk }}{% endif %}",
        "{% if typed in plans and plans[typed].Public == 'yes' %}{{ plans[typed].Perk }}{% endif %}",
        "{{ regions.get(typed, regions.EU).phone }}",
        "{% set row = plans[plan] %}{% if row.Public == 'yes' %}{{ row.Perk }}{% else %}{{ row.Code }}{% endif %}",
        "{% set cost = plans[plan].Cost | float * seats %}{% if plan == 'Pro' %}{{ cost }}{% endif %}",
        "{% set unused = password ~ typed %}{% macro m() %}{{ password }}{% endmacro %}{{ typed }}",
        "{% with row = plans[plan] %}{{ row.Perk }}{% endwith %}",
        "{% if urgent %}{% set a = plans[plan].Perk %}{% else %}{% set a = regions.EU.phone %}{% endif %}{{ a }}",
        '{% from "_m.md" import used %}{{ used(plans[plan].Perk) }}',
        "{% macro line(row) %}{{ row.Perk }}{% endmacro %}{% if urgent %}{{ line(plans[plan]) }}{% endif %}",
        "{% for r in staff if r.Public == 'yes' and r.Team == team %}{{ loop.index }}{{ r.Name }}{% endfor %}",
        "{% for r in staff if r.Public == 'yes' and r.Team == typed %}{{ r.Name }}{% else %}None{% endfor %}",
        "{% for r in staff %}{% if r.Team == team %}{{ r.Name }}{% endif %}{% endfor %}",
        "{% for r in plans if r.Plan in picked %}{{ r.Perk }}{% endfor %}",
        "{% for name in picked %}{{ plans[name].Code }}{% endfor %}",
        "{% for step in steps[region] %}{{ step }} {{ typed }}{% endfor %}",
        "{% for name, r in regions | items %}{{ r.phone }} {{ typed }}{% endfor %}",
        "{{ staff | selectattr('Team', 'eq', team) | map(attribute='Name') | join(', ') }}",
        "{{ plans[plan].Cost | float * 2 }}",
        "{{ plans[plan].Perk ~ typed if plan == 'Pro' else typed }}",
        "{% if plans[plan].Cost | float > 7001 %}Dear{% endif %}",
        "{% if seats > plans[plan].Cost | float %}Over {{ plans[plan].Cost }}{% endif %}",
        "{% if seats > limit | int %}Ask first{% endif %}",
        "{% if plan == 'Basic' %}a{% elif plan == 'Pro' %}b{% else %}Xw {{ password }}{% endif %}",
    ],
)
def test_a_skill_holds_just_what_can_be_sent(tmp_path, template):
    catalog = catalog_of(tmp_path, template)
    text = skill_of(catalog)
    assert text
    assert words(text) == can_be_sent(catalog)


TESTS = ["urgent", "not urgent", "plan == 'Pro'", "plans[plan].Public == 'no'", "region == 'EU' or urgent", "seats > 5"]
VALUES = ["plans[plan].Perk", "plans[plan].Code", "regions[region].phone", "steps[region]", "password"]
TEMPLATES = st.recursive(
    st.sampled_from(VALUES).map("{{{{ {} }}}}".format),
    lambda inner: st.one_of(
        st.builds("{{% if {} %}}{}{{% else %}}{}{{% endif %}}".format, st.sampled_from(TESTS[:-1]), inner, inner),
        st.builds("{{% if {} and {} %}}{}{{% endif %}}".format, st.sampled_from(TESTS), st.sampled_from(TESTS), inner),
    ),
    max_leaves=4,
)


@settings(max_examples=40, derandomize=True)
@given(TEMPLATES)
def test_so_it_does_under_any_conditions(tmp_path_factory, template):
    with suppress(PromptcError):  # the build refuses the plainest contradictions
        catalog = catalog_of(tmp_path_factory.mktemp("skill"), template)
        assert words(skill_of(catalog)) == can_be_sent(catalog)


def test_messages_and_attachments_that_no_request_reaches_are_left_out(tmp_path):
    messages = [
        {"user": "Hi"},
        {"when": "region == 'EU'", "resource": "terms/{{ region }}.md"},
        {"when": "plans[plan].Cost | float > 8000", "resource": "other.md"},
        {"for": "r in staff if r.Team == team", "messages": [{"user": "{{ r.Name }}"}]},
    ]
    files = FILES | {"terms/EU.md": "Xx", "terms/US.md": "Xy", "other.md": "Xz"}
    text = skill_of(catalog_of(tmp_path, "", files, messages=messages))
    assert words(text) == {"Xx", "Xh", "Xi", "Xj"}
    assert '⟦If team is "B":⟧\nXj\n⟦End of if⟧' in text


@pytest.mark.parametrize(
    ("template", "written"),
    [
        (
            "{{ plans[plan].Perk }} at {{ plans[plan].Cost | float * 2 }}",
            'Hi ⟦"Perk" for plan⟧ at ⟦"Value" for plan⟧\n\n⟦The values for each plan, for the notes above:⟧\n'
            "| plan | Perk | Value |\n| --- | --- | --- |\n| Basic | Xa | 14002 |\n| Pro | Xc | 14004 |\n",
        ),
        ("{% if plans[plan].Public == 'no' %}Ask{% endif %}", 'Hi ⟦If plan is "Pro":⟧Ask⟦End of if⟧\n'),
        ("{{ notice[region] }}", 'Hi ⟦If region is "EU":⟧Xs\nXt\n⟦Otherwise, if region is "US":⟧\nXu⟦End of if⟧\n'),
    ],
)
def test_what_depends_on_a_choice_is_worked_out_for_each(tmp_path, template, written):
    assert skill_of(catalog_of(tmp_path, template)).endswith(written)


@pytest.mark.parametrize(
    ("template", "said"),
    [
        ("{% if typed == password %}In{% endif %}", "It needs `password`, and may never send that."),
        ("{% if typed == regions[region].pin %}In{% endif %}", "It needs `regions[region].pin`"),
        ("{% if seats > plans[plan].Cost | float %}Over{% endif %}", "It needs `plans[plan].Cost | float`"),
        ("{{ typed | replace(password, '*') }}", "It needs `password`"),
        ("{% if typed in plans %}Known{% endif %}", "It needs `typed in plans`"),
        ("{{ staff | selectattr('Team', 'eq', typed) | length }}", "Which parts of `staff` it can send"),
    ],
)
def test_a_prompt_that_needs_what_it_never_sends_is_no_skill_unless_the_author_says_so(tmp_path, template, said):
    prompt = catalog_of(tmp_path / "catalog", template).find("p")
    assert not has_skill(prompt)
    with pytest.raises(PromptcError, match="cannot be made a skill"):
        skill_zip(prompt)
    refused = inline("export", "catalog", "--to", "skills", "-o", "out", cwd=tmp_path)
    assert (refused.returncode, said in refused.stdout, (tmp_path / "out/p").exists()) == (1, True, False)
    allowed = inline("export", "catalog", "--to", "skills", "-o", "out", "--with-data", cwd=tmp_path)
    assert (allowed.returncode, said in allowed.stdout, (tmp_path / "out/p").exists()) == (0, True, True)
    assert inline("export", "catalog", "--to", "skills", "-o", "out", cwd=tmp_path).returncode == 1
    assert not (tmp_path / "out/p").exists()


@pytest.mark.parametrize("row", ["rates[plan]", "rates.Pro"])
def test_a_rounded_cell_is_the_same_number_in_a_skill_and_check_notices_when_it_changes(tmp_path, row):
    def export(rate, *options):
        sheet = workbook([["Plan", "Rate"], ["Basic", 0.5], ["Pro", rate]], B2="0.00%", B3="0.00%")
        write(tmp_path / "c", {"p.yaml": dump(prompt), "r.xlsx": sheet})
        return inline("export", "c", "--to", "skills", "-o", "out", *options, cwd=tmp_path).returncode

    prompt = {
        "description": "D.",
        "tables": {"rates": {"file": "r.xlsx", "key": "Plan"}},
        "arguments": {name: ARGUMENTS[name] for name in ("plan", "seats")},
        "template": f"{{{{ plan }}}}: {{{{ ({row}.Rate | float * seats) | round(2) }}}}",
    }
    assert export(0.00125) == 0
    text = (tmp_path / "out/p/SKILL.md").read_text("utf-8")
    for part in ("0.00125", "away from zero", "never 0", "12.345"):
        assert part in text
    assert export(0.00126, "--check") == 1


def test_a_hidden_column_that_only_decides_is_not_in_the_skill(tmp_path):
    book = openpyxl.load_workbook(
        io.BytesIO(workbook([["Plan", "Perk", "Hid"], ["Basic", "Xa", "Xb"], ["Pro", "Xc", "Xd"]]))
    )
    book.active.column_dimensions["C"].hidden = True
    book.save(tmp_path / "t.xlsx")
    template = "{{ t[plan] }}{% if t[plan].Hid == 'Xb' %}!{% endif %}"
    keys = {"tables": {"t": {"file": "t.xlsx", "key": "Plan"}}, "arguments": {"plan": ARGUMENTS["plan"]}}
    catalog = load(write(tmp_path, {"p.yaml": dump({"description": "D.", "template": template, **keys})}))
    assert words(skill_of(catalog)) == {"Xa", "Xc"}


def test_a_prompt_with_too_many_cases_is_no_skill(tmp_path, monkeypatch):
    monkeypatch.setattr("promptc.compile.outline.cases.MOST_CASES", 1)
    [plan] = skill_plans(catalog_of(tmp_path, "{% if plan == 'Pro' %}{{ plans[plan].Perk }}{% endif %}"))
    assert not plan.make().files
    assert "too many cases" in plan.make().notes[0]


def test_a_download_holds_nothing_of_the_person_who_asks_for_it(tmp_path):
    keys = {"description": "D.", "arguments": {"me": {"default_from": "user.name"}}, "template": "I am {{ me }}"}
    prompt = load(write(tmp_path, {"p.yaml": dump(keys)})).find("p")
    _, content = skill_zip(for_caller(prompt, {"user.name": "Xa"}))
    assert content == skill_zip(prompt)[1]
    assert b"`me` (required)" in zipfile.ZipFile(io.BytesIO(content)).read("p/SKILL.md")
