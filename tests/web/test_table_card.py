"""A table's card in the studio, in a real browser."""

import pytest
import yaml
from playwright.sync_api import expect

from support import write
from support.importing import edited
from support.studio import IS_FIREFOX, running, serious_faults, settled, tab

PROMPT = "title: Quote\ndescription: Quote.\ntables:\n  goods: goods.xlsx\ntemplate: |\n  {{ goods }}\n"
ROWS = [["Goods"], ["Item", "Price", "Cost"], ["Lamp", 30, 7777], ["Sofa", 900, 1], ["Desk", 200, 2], ["Bed", 5, 3]]


def hide_and_add_a_sheet(sheet):
    sheet.column_dimensions["C"].hidden = sheet.row_dimensions[4].hidden = True
    sheet.parent.create_sheet("Old").append(["Item", "Price"])


@pytest.fixture
def card(browser, tmp_path):
    folder = write(tmp_path / "c", {"quote.yaml": PROMPT, "goods.xlsx": edited(ROWS, hide_and_add_a_sheet)})
    with running(folder) as studio, tab(browser, studio, "quote.yaml") as page:
        card = page.get_by_role("group", name="goods", exact=True)
        card.get_by_role("button", name="goods").first.click()
        yield page, card, folder


def test_an_author_chooses_the_sheet_the_header_and_the_rows_and_downloads_the_file(card):
    page, card, folder = card
    sent = page.locator("#messages")
    card.get_by_label("Sheet", exact=True).select_option("A")
    card.get_by_label("Hidden rows", exact=True).select_option("skip")
    expect(sent).to_contain_text("| Lamp | 30 |")
    expect(card.locator("th")).to_have_text(["Item", "Price"])
    expect(card).not_to_contain_text("7777")
    expect(card).not_to_contain_text("Sofa")
    assert not serious_faults(page)

    for label in ("Use row 5", "Use row 6"):
        card.get_by_label(label).uncheck()
    expect(sent).not_to_contain_text("Bed")
    card.get_by_label("Find a row").fill("bed")
    expect(card.get_by_role("checkbox")).to_have_count(1)
    page.route("**/api/table", lambda route: None)  # the tick must not wait for the studio
    with page.expect_request("**/api/table"):
        card.get_by_label("Use row 6").check()
    page.unroute("**/api/table")
    expect(sent).to_contain_text("Bed")
    card.get_by_label("Header", exact=True).select_option("2")
    settled(page)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("button", name="Save", exact=True)).not_to_be_enabled()
    saved = yaml.safe_load((folder / "quote.yaml").read_text())["tables"]["goods"]
    assert saved == {"file": "goods.xlsx", "sheet": "A", "hidden_rows": "skip", "leave_out": ["Desk"], "header": 2}

    if not IS_FIREFOX:
        with page.expect_download() as download:
            card.get_by_role("link", name="Download the file").click()
        assert download.value.path().read_bytes() == (folder / "goods.xlsx").read_bytes()
