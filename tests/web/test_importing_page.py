"""The studio's import dialog, in a browser."""

import pytest
from playwright.sync_api import expect

from support import write
from support.studio import running, serious_faults, tab

RULES = {"promptc.yaml": "rules: _r.json", "_r.json": '{"required": ["title"]}'}
START = {"a.yaml": "title: A\ndescription: A.\ntemplate: A."}


@pytest.fixture
def studio(tmp_path):
    with running(write(tmp_path / "catalog", RULES | START)) as studio:
        yield studio


def choose(page, table):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import…").click()
    chooser.value.set_files({"name": "ours.csv", "mimeType": "text/csv", "buffer": table.encode()})


def press(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()


def test_columns_and_blanks_are_asked_for_and_an_edited_row_updates_its_prompt(browser, studio):
    table = "Anlass,Wortlaut\nGrüße,Greet [Guest]. Mark guesses [Unsure].\n,Thank them.\n"
    file = studio.folder / "grusse.yaml"
    with tab(browser, studio) as page:
        choose(page, table)
        page.get_by_label("Which column holds the wording?").select_option("Wortlaut")
        press(page, "Next")
        page.get_by_label("Which column holds the titles?").select_option("Anlass")
        press(page, "Next")
        expect(page.get_by_role("dialog")).to_contain_text("By the house rules, a prompt must have title")
        page.get_by_label("Tick all").check()
        page.get_by_label("[Unsure]").uncheck()
        assert not serious_faults(page) and not file.exists()
        press(page, "Import 2 prompts")
        expect(page.get_by_text("Imported 2 prompts.")).to_be_visible()
        assert "template: Greet {{ guest }}. Mark guesses [Unsure]." in file.read_text("utf-8")
        assert "draft: true" in (studio.folder / "thank-them.yaml").read_text("utf-8")

        choose(page, table.replace("Anlass,Wortlaut", "Title,Prompt").replace("Greet", "Welcome"))
        expect(page.get_by_label("Update 1 prompt")).to_be_checked()
        press(page, "Import")
        expect(page.get_by_text("Updated 1 prompt.")).to_be_visible()
        assert "template: Welcome {{ guest }}. Mark guesses [Unsure]." in file.read_text("utf-8")
