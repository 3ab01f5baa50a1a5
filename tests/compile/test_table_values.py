"""Tables in prompts, where a case cannot show it: workbooks, storing, and reloading."""

import datetime

import pytest

import promptc
import promptc_runtime
from promptc.compile import tables
from promptc.workspace import Workspace
from promptc.workspace.stand_ins import notice_of
from support import write
from support.documents import paragraph, word, workbook
from support.inline import inline


def test_a_workbooks_cell_prints_as_it_is_shown_and_is_calculated_with_as_it_is_stored(tmp_path):
    rows = [["Id", "Off", "EUR", "From", "Kg"], [7, 0.15, 1234.5, datetime.date(2027, 3, 4), 1.25]]
    template = """tables: {t: {file: t.xlsx, key: Id}}
template: |
  {% set r = t["007"] %}
  {{ r.Off }} {{ r.EUR }} {{ r.From }} {{ r.Kg }}
  {{ (r.Off | float) * (r.EUR | float) }} {{ (r.From | date) + 1 }} {{ r.Kg | float }} {{ t | map(attribute="Off") | first | float }}
"""  # noqa: E501
    write(tmp_path / "c", {"p.yaml": template, "t.xlsx": workbook(rows, A2="000", B2="0%", C2="#,##0.00", E2="0.000")})
    inline("build", tmp_path / "c", cwd=tmp_path)
    text = promptc_runtime.load(tmp_path / "dist/c.promptc").text("p")
    assert text == "15% 1,234.50 2027-03-04 1.250\n185.175 2027-03-05 1.25 0.15"


def test_a_cell_of_a_csv_that_reads_as_two_numbers_is_not_calculated_with(tmp_path):
    prompt = "tables: {t: {file: t.csv, key: Plan}}\narguments: {x: X}\ntemplate: '{{ t[x].EUR | float }}'"
    with pytest.raises(promptc_runtime.PromptcError, match=r"`1\.250`"):
        promptc.load(write(tmp_path, {"p.yaml": prompt, "t.csv": "Plan;EUR\nPro;1.250\n"})).text("p", {"x": "Pro"})


def test_what_many_prompts_use_is_read_once_and_stored_once(tmp_path, monkeypatch):
    prompt = """tables: {t: {file: t.csv, key: Id}}
arguments: {id: {choices_from: t}}
messages: [resource: a.docx, user: "{{ t[id].Name }}"]
"""
    files = {"t.csv": "Id,Name\nfirst-key,first-name\nb,c\n", "a.docx": word(paragraph("the-policy"))}
    folder = write(tmp_path / "c", files | {f"p{n}.yaml": prompt for n in range(5)})
    reads, read = [], tables.load
    monkeypatch.setattr(tables, "load", lambda *args, **options: reads.append(args) or read(*args, **options))
    promptc.load(folder)
    assert len(reads) == 1
    inline("build", folder, cwd=tmp_path)
    bundle = tmp_path / "dist/c.promptc"
    # The key is once in the table, and once in the list of choices.
    assert [bundle.read_bytes().count(text) for text in (b"first-name", b"the-policy", b"first-key")] == [1, 1, 2]
    catalog = promptc_runtime.load(bundle)
    assert (catalog.complete("p3", "id", "f"), catalog.text("p3", {"id": "B"})[-1]) == (["first-key"], "c")


@pytest.mark.parametrize("cached", ["no", "all"])
def test_a_changed_table_or_document_reaches_the_prompts_that_use_it(tmp_path, cached):
    files = {
        "promptc.yaml": "tables: {t: {file: t.csv, key: Plan}}\narguments: {plan: {choices_from: t}}",
        "price.yaml": "template: '{{ t[plan].EUR }}'",
        "policy.yaml": "messages: [resource: a.docx]",
    }
    folder, workspace = write(tmp_path / "c", files), None
    for plan, price in (("Pro", "1"), ("Pro", "22"), ("Team", "333")):
        write(folder, {"t.csv": f"Plan,EUR\n{plan},{price}\n", "a.docx": word(paragraph(price))})
        workspace = workspace if workspace and cached == "no" else Workspace(folder, cached=cached)
        workspace.refresh()
        assert workspace.catalog.text("price", {"plan": plan}) == price
        assert f"\n{price}\n" in workspace.catalog.text("policy")


def test_a_table_that_breaks_leaves_its_last_good_version_until_it_is_mended(tmp_path):
    files = {"promptc.yaml": "tables: {t: {file: t.csv, key: K}}", "p.yaml": "template: '{{ t.a.V }}'"}
    workspace = Workspace(write(tmp_path, files))
    for rows, value, is_outdated in (("a,1", "1", False), ("a,2\na,3", "1", True), ("a,44", "44", False)):
        write(tmp_path, {"t.csv": f"K,V\n{rows}\n"})
        workspace.refresh()
        assert (workspace.catalog.text("p"), bool(notice_of(workspace.catalog.find("p")))) == (value, is_outdated)
