import json
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from support.importing import Imported, as_csv, as_xlsx, edited

ROWS = [["Title", "Prompt"], ["Greeter", 'Say "hi", ${name};\nthen\tstop.'], ["Poet", "Write a poem."]]


SAVED = {
    "commas.csv": as_csv(ROWS),
    "semicolons.csv": as_csv(ROWS, ";"),
    "tabs.tsv": as_csv(ROWS, "\t"),
    "EXCEL.CSV": "\ufeff" + as_csv(ROWS, ";", "\r\n"),
    "hint.csv": "sep=;\n" + as_csv(ROWS, ";"),
    "titled.csv": as_csv([["Prompts", ""], ["As of March, by the team"], [], *ROWS]),
    "gaps.csv": as_csv([ROWS[0], ["", ""], ROWS[1], [], ROWS[0], ROWS[2], ["", ""]]),
    "capitals.csv": as_csv([[" ACT ", "PROMPT_TEXT"], *ROWS[1:]]),
    "shifted.csv": as_csv([["", *row, ""] for row in ROWS]),
    "spaced.csv": 'title, prompt\nGreeter, "Say ""hi"", ${name};\nthen\tstop."\nPoet, Write a poem.\n',
    "padded.csv": 'title,prompt\n"Greeter" ,"Say ""hi"", ${name};\nthen\tstop." \n"Poet", "Write a poem."\n',
    "book.xlsx": as_xlsx(Notes=[["Ask before you edit."]], Prompts=[["Our prompts"], [], *ROWS]),
    "array.json": json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]),
    "array.jsonl": json.dumps([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]], indent=2),
    "wrapped.json": json.dumps({"prompts": [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]}),
    "lines.jsonl": "\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_prompts_however_it_is_saved(tmp_path, name):
    result = Imported(tmp_path, {name: SAVED[name]})
    assert (result.status, result.warnings, sorted(result.units)) == (0, [], ["greeter", "poet"])
    assert result.text("greeter", name="Ada") == 'Say "hi", Ada;\nthen\tstop.'
    assert result.entry("poet")["title"] == "Poet"


def test_placeholders_become_arguments_with_usable_names_and_defaults(tmp_path):
    text = "${Job Title:Chef} in ${city} for {{ class }}, ${2nd choice:} ${true} ${city}"
    result = Imported(tmp_path, {"t.csv": as_csv([["prompt"], [text]])})
    required = {name: argument["required"] for name, argument in result.arguments().items()}
    assert required == {"job_title": False, "city": True, "class": True, "value_2nd_choice": False, "true_value": True}
    assert result.text(city="Oslo", true_value="t", **{"class": "c"}) == "Chef in Oslo for c,  t Oslo"


def test_code_and_lookalikes_stay_text_and_draw_no_warning(tmp_path):
    text = "{topic} {[TOPIC] ${a + b} ${HOME:-/root} ${{ ci.run }} `${user.id}` $1.50 {% if %} {#x} \x1b"
    result = Imported(tmp_path, {"t.csv": as_csv([["prompt"], ["${topic} " + text]])})
    assert (result.text(topic="T"), result.warnings) == ("T " + text, [])


def test_the_usual_columns_carry_over_and_the_others_are_named_once(tmp_path):
    rows = [["name", "Description", "Category", "System prompt", "User prompt", "Owner"]]
    rows += [["a", "About a.", "x, y", "Be brief.", "Go.", "private"], ["b", "", "", "", "Stop.", "private"]]
    result = Imported(tmp_path, {"t.csv": as_csv(rows)})
    assert (result.entry("a")["description"], result.entry("a")["tags"]) == ("About a.", ["x", "y"])
    assert result.messages("a") == [("system", "Be brief."), ("user", "Go.")]
    assert (result.report.count("`Owner`"), result.written().count("`Owner`")) == (1, 2)
    assert "private" not in result.written()


@pytest.mark.parametrize("header", [["Label", "Prompt", "Text"], ["Label", "Wording", "Other"]])
def test_unclear_columns_are_listed_and_an_option_settles_them(tmp_path, header):
    files = {"t.csv": as_csv([header, ["One", "First.", "Second."]])}
    refused = Imported(tmp_path, files)
    assert refused.status == 1
    assert all(word in refused.report for word in (f"`{header[1]}`", f"`{header[2]}`", "--prompt-column"))
    assert Imported(tmp_path, files, "--prompt-column", header[2].upper()).text("one") == "Second."


def test_a_bad_row_is_reported_and_does_not_stop_the_rest(tmp_path):
    table = 'title,prompt\nA,one, two\nB\nC,"never closed\nD,"Fine, really."\n'
    result = Imported(tmp_path, {"t.csv": table})
    assert {name: unit.draft for name, unit in result.units.items()} == {"a": True, "c": True, "d": False}
    assert [result.text(name) for name in "acd"] == ["one, two", '"never closed', "Fine, really."]
    assert re.search(r"skipped .*row 3: The prompt cell of `B` is empty", result.report)


def test_the_lines_of_a_cell_with_stray_quotes_do_not_become_prompts(tmp_path):
    cell = '"First\nsay "hi" now\nlast, at length"'
    result = Imported(tmp_path, {"t.csv": f'title,prompt,owner\nA,{cell},"Me"\nB,"Open,\nC,Say "c",\nD,"Fine.",\n'})
    assert {name: unit.draft for name, unit in result.units.items()} == {"a": True, "b": True, "c": False, "d": False}
    assert result.text("a") == cell


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("prompt\nOne, two; three\n", "One, two; three"),
        ('prompt\n"One, ""two"""\n', 'One, "two"'),
        ("prompt;;\nOne, two;;\n", "One, two"),
        ('title\tprompt\nA\t"Less is more" is the rule.\n', '"Less is more" is the rule.'),
        ('title,prompt\nA,"Keep ""a"" , ""b"" \n""c"", ""d"" " \n', 'Keep "a" , "b" \n"c", "d" '),
    ],
)
def test_a_row_with_only_one_reading_is_no_draft(tmp_path, table, text):
    result = Imported(tmp_path, {"t.csv": table})
    assert (result.text(), result.only.draft) == (text, False)


def test_a_shell_s_variables_are_not_arguments(tmp_path):
    text = "Serve on ${PORT:-3000} with `run ${1} ${host:-localhost}`."
    result = Imported(tmp_path, {"t.csv": as_csv([["prompt"], [text + " At ${degrees:-5}."]])})
    assert (result.text(), list(result.arguments())) == (text + " At -5.", ["degrees"])


def test_a_default_that_may_be_a_secret_is_asked_for_instead(tmp_path):
    result = Imported(tmp_path, {"t.csv": "title,prompt\nA,Sign in with ${API key:sk-123}.\n"})
    assert "sk-123" not in result.written() + result.report
    assert result.arguments()["api_key"]["required"]


def test_a_very_long_cell_survives_and_one_past_the_limit_fails_alone(tmp_path):
    long = "A line, with {{ braces }x.\n" + "A plain line.\n" * 12_000
    result = Imported(tmp_path, {"t.csv": as_csv([["title", "prompt"], ["Long", long], ["Huge", "x" * 2**21]])})
    assert (result.status, result.text("long"), list(result.units)) == (1, long, ["long"])
    assert "row 3" in result.report and "2 MiB" in result.report


def test_titles_in_any_script_give_safe_and_unique_names(tmp_path):
    titles = [
        "Résumé: l'aide",
        "résumé laide",
        "翻译",
        "مترجم",
        "CON",
        "promptc",
        "../.x",
        "_a",
        "!!!",
        "a.yaml",
        "長" * 200,
    ]
    result = Imported(tmp_path, {"t.csv": as_csv([["name", "prompt"], *([t, f"Do {t}."] for t in titles)])})
    expected = ["resume-laide", "resume-laide-2", "翻译", "مترجم", "CON-prompt", "promptc-prompt", "x", "a", "prompt"]
    assert set(result.units) == {*expected, "a-yaml", "長" * 64}
    assert {path.name for path in tmp_path.iterdir()} == {"library", "catalog"}


def test_a_workbook_s_escapes_and_numbers_are_text(tmp_path):
    result = Imported(tmp_path, {"t.xlsx": as_xlsx(A=[["title", "prompt"], [404, "One_x000D_\nTwo_x0007_"]])})
    assert result.text("404") == "One\nTwo\a"


PIECES = [
    "{{",
    "}}",
    "{%",
    "%}",
    "{#",
    "#}",
    "{% raw %}",
    "{% endraw %}",
    "{x}",
    "[X]",
    "$",
    "{",
    "}",
    "-",
    "---",
    "\n",
]
PIECES += [" ", "\t", ": ", " #", '"', "'", "\\", "\\n", ",", ";", "```", "\x00", "\x1b", "\x85", "\u2028", "\ufeff"]
PIECE = st.sampled_from(PIECES) | st.characters(codec="utf-8", exclude_characters="\r")
TEXTS = st.lists(PIECE, max_size=15).map("".join)


@settings(max_examples=100)
@given(TEXTS, TEXTS, st.booleans())
def test_any_text_survives_a_table_and_a_markdown_file(tmp_path_factory, before, after, has_placeholder):
    assume((before + after).strip() and not re.search(r"\$\{|\{ *\w+ *\}", before + after + " " + after))
    text = before + "{{x}}" * has_placeholder + after
    assume("${" not in text.replace("{{x}}", "_") and not text.startswith("\ufeff"))
    files = {"t.csv": as_csv([["name", "prompt"], ["row", text]]), "page.md": "---\nname: page\n---\n." + text + "\n"}
    result = Imported(tmp_path_factory.mktemp("any"), files)
    values = {"x": "VALUE"} if has_placeholder else {}
    expected = before + "VALUE" * has_placeholder + after
    assert (result.text("row", **values), result.text("page", **values)) == (expected, "." + expected)
    assert not any(unit.draft for unit in result.units.values())
    assert result.warnings == []


def test_columns_are_kept_in_meta_only_on_request(tmp_path):
    files = {"t.csv": "title,prompt,Owner,Last review\nA,Go.,Billing,May\n"}
    result = Imported(tmp_path, files, "--meta-column", "owner", "--meta-column", "Last review")
    assert result.entry()["meta"] == {"owner": "Billing", "last-review": "May"}
    assert "Not carried over" not in result.report


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        (["Sample values"], ["City: Oslo, Norway\nday = Monday"]),
        (["Example input"], ['{"city": "Oslo, Norway", "day": "Monday"}']),
        (["Sample city", "Day (example)"], ["Oslo, Norway", "Monday"]),
    ],
)
def test_sample_values_become_an_example(tmp_path, headings, cells):
    result = Imported(tmp_path, {"t.csv": as_csv([["prompt", *headings], ["[City] on [Day]", *cells]])}, "--blanks")
    assert result.only.examples == [("", {"city": "Oslo, Norway", "day": "Monday"})]


def test_a_bare_sample_is_the_value_of_the_only_argument(tmp_path):
    files = {"t.csv": "name,prompt,Try\na,See {{city}},Oslo\nb,{{x}} {{y}},Oslo\n"}
    result = Imported(tmp_path, files, "--example-column", "Try")
    assert (result.units["a"].examples, result.units["b"].examples) == ([("", {"city": "Oslo"})], [])
    assert "Its sample is left out" in result.report


def test_a_merged_cell_belongs_to_each_row_and_an_error_fails_only_its_own(tmp_path):
    rows = [
        ["Category", "Title", "Prompt", "Uses"],
        ["care", "A", "Oil.", "#REF!"],
        [None, "B", "Pump."],
        [None, "C", "=B4"],
    ]
    result = Imported(tmp_path, {"t.xlsx": edited(rows, lambda sheet: sheet.merge_cells("A2:A4"))})
    assert {name: result.entry(name)["tags"] for name in result.units} == {"a": ["care"], "b": ["care"]}
    assert result.status == 1 and "cell C4" in result.report


def test_a_name_that_loses_its_accents_keeps_them_as_the_title(tmp_path):
    rows = [["Name", "What it is for", "Prompt"], ["Übergabe", "At a shift's end.", "Hand over."]]
    entry = Imported(tmp_path, {"t.csv": as_csv(rows)}).units["Ubergabe"].prompt.entry
    assert (entry["title"], entry["description"]) == ("Übergabe", "At a shift's end.")


def test_a_named_column_need_not_be_on_every_sheet(tmp_path):
    book = as_xlsx(A=[["Anlass", "Prompt"], ["Farewell", "Go."]], B=[["Title", "Prompt"], ["Welcome", "Come."]])
    assert sorted(Imported(tmp_path, {"t.xlsx": book}, "--title-column", "Anlass").units) == ["farewell", "welcome"]


def test_hidden_rows_and_columns_are_reported_and_not_imported(tmp_path):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["C"].hidden = True

    rows = [["Title", "Prompt", "Description"], ["Poet", "Write a poem.", "SECRET"], ["Old", "Retired.", ""]]
    result = Imported(tmp_path, {"t.xlsx": edited(rows, hide)})
    assert (list(result.units), "SECRET" in result.entry()["description"]) == (["poet"], False)
    assert "hidden or filtered out" in result.report
    assert "Hidden columns" in result.report
