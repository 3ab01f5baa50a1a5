"""Both pages say, under a field, how they read its number or date. In a real browser."""

import pytest
from playwright.sync_api import expect

from support import write
from support.served import release, serving
from support.studio import running, serious_faults, settled, tab

OFFER = """\
description: Make an offer.
arguments:
  amount: {type: number}
  due: {type: date, required: no}
  signed: {required: ja}
template: |
  {{ amount | money("EUR") }} by {{ due | date("long") }}. {{ signed }}
"""
FILES = {"offer.yaml": OFFER, "promptc.yaml": "locale: de-DE\n"}


def check_form(page, form):
    amount, due = page.locator(f"#{form}-amount"), page.locator(f"#{form}-due")
    page.locator(f"#{form}-signed").fill("Ana")
    for typed, said in {"12,345": "Read as 12,345 (between 12 and 13)", "12.345": "Read as 12345"}.items():
        amount.fill(typed)
        expect(amount).to_have_accessible_description(said)
    for typed in ("12/20/26", "12/20", "02/31/2026"):
        due.fill(typed)
        expect(page.locator(f"#{form}-due-note")).to_contain_text("This must be a date that exists")
        expect(due).to_have_attribute("aria-invalid", "true")
    assert serious_faults(page) == []
    due.fill("03.04.2027")
    expect(due).to_have_accessible_description("Read as 3. April 2027")
    expect(page.locator("#messages")).to_contain_text("12.345,00 € by 3. April 2027.")


def test_the_colleagues_page_reads_at_the_field_and_copies_no_wrong_date(browser, tmp_path):
    with serving(release(tmp_path / "b.promptc", FILES), "--web") as server, browser.new_page() as page:
        page.goto(f"{server.url.removesuffix('/mcp')}/p/offer")
        check_form(page, "fill")
        page.locator("#fill-due").fill("12/20/26")
        page.get_by_role("button", name="Copy prompt").click()
        expect(page.locator("#form")).to_contain_text("“Due” must be a date")


@pytest.fixture
def studio(tmp_path):
    with running(write(tmp_path / "catalog", FILES)) as studio:
        yield studio


def test_the_studio_reads_at_the_field_and_its_form_knows_the_formats_rules(browser, studio):
    with tab(browser, studio, "offer.yaml") as page:
        check_form(page, "try")
        page.get_by_role("group", name="Signed", exact=True).get_by_role("button").first.click()
        expect(page.get_by_label("Must be filled in")).to_be_checked()
        page.get_by_label("For someone signed in").select_option("user.name")
        page.get_by_text("More settings").click()
        page.get_by_label("Numbers and dates are written as in").select_option("en-US")
        expect(page.locator("#try-amount")).to_have_accessible_description("Read as 12.345 (between 12 and 13)")
        settled(page)
        page.keyboard.press("ControlOrMeta+s")
        expect(page.get_by_role("button", name="Save", exact=True)).to_be_disabled()
    saved = (studio.folder / "offer.yaml").read_text(encoding="utf-8")
    assert "default_from: user.name" in saved and "locale: en-US" in saved
