"""A second import of a source that has changed, or with other answers."""

import pytest

from support import write
from support.importing import Imported, as_csv

HEAD = ["Title", "Prompt", "Tags"]
POET, COOK = ["Poet", "Write a poem.", "art"], ["Cook", "Plan a meal.", "food"]


def sheet(*rows, name="t.csv"):
    return {name: as_csv([HEAD, *rows])}


def edit(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.parametrize(
    ("row", "shown"),
    [
        (["Poet", "Write a sonnet.", "art"], "Write a sonnet."),
        (["Bard", "Write a poem.", "art"], "title: Bard"),
        (["Poet", "Write a poem.", "verse"], "[verse]"),
    ],
)
def test_an_edited_row_is_offered_as_an_update_and_made_one_on_request(tmp_path, row, shown):
    before = Imported(tmp_path, sheet(POET, COOK)).written()
    asked = Imported(tmp_path, sheet(COOK, row))
    assert (asked.status, asked.written()) == (0, before)
    assert "row 3: it differs from poet.yaml" in asked.report and "`--update`" in asked.report
    updated = Imported(tmp_path, {}, "--update")
    assert sorted(updated.units) == ["cook", "poet"] and shown in (updated.folder / "poet.yaml").read_text()
    assert "2 already there" in Imported(tmp_path, {}).report


def test_an_update_follows_a_moved_file_and_a_sheet_that_was_downloaded_again(tmp_path):
    first = Imported(tmp_path, sheet(POET, COOK))
    write(first.folder, {"arts/verse.yaml": (first.folder / "poet.yaml").read_text().replace("\n", "\r\n").encode()})
    (first.folder / "poet.yaml").unlink()
    newer = sheet(["Poet", "Write a sonnet.", ""], COOK, name="t (1).csv")
    result = Imported(tmp_path, newer, "--update", paths=["library/t (1).csv"])
    assert (sorted(result.units), result.text("verse")) == (["cook", "verse"], "Write a sonnet.")


def test_a_prompt_that_was_edited_here_too_is_never_overwritten(tmp_path):
    edit(Imported(tmp_path, sheet(POET)).folder / "poet.yaml", "template: Write a poem", "template: Write a haiku")
    result = Imported(tmp_path, sheet(["Poet", "Write a sonnet.", "art"]), "--update")
    assert result.text() == "Write a haiku." and result.report.startswith("kept")
    both = Imported(tmp_path, {}, "--keep-both")
    assert (both.text("poet"), both.text("poet-2")) == ("Write a haiku.", "Write a sonnet.")


def test_an_edit_to_a_prompt_s_partial_counts_as_an_edit(tmp_path):
    Imported(tmp_path, {"a.prompt": "One {{> b}}", "_b.prompt": "B"})
    result = Imported(tmp_path, {"a.prompt": "Two {{> b}}"}, "--update")
    assert result.text() == "Two B"
    edit(result.folder / "_partials/b.md", "B", "Ours")
    assert Imported(tmp_path, {"a.prompt": "Three {{> b}}"}, "--update").text() == "Two Ours"


def test_another_prompt_in_the_same_row_or_another_file_is_new(tmp_path):
    Imported(tmp_path, sheet(POET))
    result = Imported(tmp_path, sheet(COOK) | sheet(["Poet", "Rhyme.", ""], name="other.csv"), "--update")
    assert {name: result.text(name) for name in result.units} == {"poet": POET[1], "cook": COOK[1], "poet-2": "Rhyme."}


def test_a_row_with_no_title_is_known_by_its_place(tmp_path):
    Imported(tmp_path, {"t.csv": "Prompt\nWrite a poem.\n"})
    assert Imported(tmp_path, {"t.csv": "Prompt\nCompose a sonnet.\n"}, "--update").text() == "Compose a sonnet."


def test_blanks_can_be_chosen_after_the_import_and_are_asked_for_once(tmp_path):
    text = "Tell [Guest] what is [Unverified] in `[Guest]`."
    assert Imported(tmp_path, sheet(["Poet", text, ""])).text() == text
    assert Imported(tmp_path, {}, "--blank", "[Guest]").text(guest="Al") == "Tell Al what is [Unverified] in `[Guest]`."
    assert "1 already there" in Imported(tmp_path, {}).report
    result = Imported(tmp_path, sheet(["Poet", f"Now. {text}", ""]), "--update")
    assert result.text(guest="Al") == "Now. Tell Al what is [Unverified] in `[Guest]`."


def test_what_earlier_releases_imported_does_not_come_twice(tmp_path):
    """Release 0.2.0 wrote these marks, and took `[Guest]` for a blank."""
    old = {
        "poet.yaml": "# Imported from t.csv, row 2 [f4882395b44ce05f]\ntemplate: Write a poem.\n",
        "renamed.yaml": "# Imported from t.csv, row 3 [2acd0b720a3fafaf]\ntemplate: Greet them.\n",
    }
    write(tmp_path / "catalog", old)
    result = Imported(tmp_path, sheet(POET, ["Host", "Greet [Guest].", ""]), "--update")
    assert result.written() == "".join(old.values()) and "(1 already there, 1 kept)" in result.report


def test_an_import_that_cannot_write_one_file_writes_none(tmp_path):
    write(tmp_path / "catalog", {"_partials": "A file is in the way."})
    result = Imported(tmp_path, {"a.md": "Go.", "b.prompt": "{{> c}}", "_c.prompt": "C"})
    assert (result.status, result.units) == (1, {})


def test_rows_with_one_title_keep_their_prompts_when_a_row_is_put_above_them(tmp_path):
    Imported(tmp_path, sheet(["Reply", "Be kind.", ""], ["Reply", "Be firm.", ""]))
    result = Imported(tmp_path, sheet(COOK, ["Reply", "Be very kind.", ""], ["Reply", "Be very firm.", ""]), "--update")
    assert (result.text("reply"), result.text("reply-2")) == ("Be very kind.", "Be very firm.")


def test_text_that_is_spelt_like_an_argument_stays_text_in_an_update(tmp_path):
    Imported(tmp_path, {"a.txt": "Dear {{name}}, keep {name}."})
    result = Imported(tmp_path, {"a.txt": "Hello {{name}}, keep {name}."}, "--update")
    assert result.text(name="Ada") == "Hello Ada, keep {name}."
