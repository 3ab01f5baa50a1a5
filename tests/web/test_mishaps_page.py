"""The studio with a slow or failing network, and with slips in the wording."""

import pytest
from playwright.sync_api import expect

from support import write
from support.author import card, click, expect_sent, field
from support.studio import Wording, held_back, running, settled, tab

PROMPT = "description: d\ntemplate: Hello\n"
FAULT = "Something went wrong in the studio."
GIVEN_UP = f"{FAULT} Your last change is not kept. Copy its text before you go on."


@pytest.fixture
def studio(tmp_path):
    write(tmp_path / "catalog", {"a.yaml": PROMPT, "b.yaml": PROMPT})
    with running(tmp_path / "catalog") as studio:
        yield studio


@pytest.fixture
def page(browser, studio):
    with tab(
        browser, studio, "a.yaml", refusals=("The studio cannot be reached.", "Not now.", FAULT, GIVEN_UP)
    ) as page:
        yield page


def type_unheard(page, text, answer):
    """Type while requests about the open file get this `answer`, which is JavaScript."""
    page.evaluate(f"""() => {{
        window.realFetch = fetch;
        window.fetch = (address, options) => (address === "api/file" ? {answer} : realFetch(address, options));
    }}""")
    Wording(page).type_at_end(text)
    settled(page)
    page.evaluate("() => { window.fetch = realFetch; }")


def test_what_was_typed_during_a_break_in_the_network_is_saved_and_outlasts_opening_another_file(page, studio):
    type_unheard(page, " one", "Promise.reject(new TypeError())")
    click(page, "Save")
    expect(page.locator("#state")).to_have_text("Saved")
    assert "Hello one" in (studio.folder / "a.yaml").read_text()

    type_unheard(page, " two", "Promise.resolve(Response.json({error: 'Not now.'}, {status: 503}))")
    for name in "ba":
        page.locator(f"[role=treeitem][title='{name}.yaml']").click()
        expect(page.locator("#path")).to_have_text(f"{name}.yaml")
    expect_sent(page, "Hello one two")


def test_a_change_outlasts_a_passing_fault_and_she_is_told_of_one_that_always_fails(page, studio):
    failure = "Promise.resolve(new Response('', {status: 500}))"
    type_unheard(page, "!", failure)
    click(page, "Save")
    expect(page.locator("#state")).to_have_text("Saved")
    assert "Hello!" in (studio.folder / "a.yaml").read_text()

    page.evaluate(f"""() => {{
        window.fetch = (to, options) => (options?.body?.includes?.("!?") ? {failure} : realFetch(to, options));
    }}""")
    Wording(page).type_at_end("?")
    for _ in range(2):
        settled(page)
        page.locator("[role=treeitem][title='b.yaml']").click()
    expect(page.get_by_text(GIVEN_UP)).to_be_visible()
    page.locator("[role=treeitem][title='b.yaml']").click()
    expect(page.locator("#path")).to_have_text("b.yaml")


def test_a_file_that_could_not_be_opened_opens_at_the_next_click(page):
    other = page.locator("[role=treeitem][title='b.yaml']")
    page.evaluate("() => { window.realFetch = fetch; window.fetch = () => Promise.reject(new TypeError()); }")
    other.click()
    page.wait_for_url("**/#file=a.yaml")
    page.evaluate("() => { window.fetch = realFetch; }")
    other.click()
    expect(page.locator("#path")).to_have_text("b.yaml")


def test_she_types_on_after_a_new_blank_without_waiting_for_the_studio(page):
    Wording(page).type_at_end(" ")
    click(page, "Blank")
    page.get_by_text("New blank…").click()
    with held_back(page):
        page.keyboard.type("Name\n")
        expect(page.get_by_role("dialog")).to_have_count(0)
        page.keyboard.type(", thanks")
    expect_sent(page, "Hello ⟦Name⟧, thanks")


def test_an_undo_that_has_to_wait_does_not_take_what_is_typed_after_it(page):
    with held_back(page):
        Wording(page).type_at_end(" one")
        page.keyboard.press("ControlOrMeta+z")
        page.keyboard.type(" two")
    settled(page)
    field(page, "Description").fill("Later")
    expect(page.locator("#result")).to_contain_text("Later")
    expect_sent(page, "Hello one two")


@pytest.mark.parametrize("text", ["Dear {{na", '😀 {{"a": 1}} ok', "50{% off"])
def test_stray_braces_are_explained_without_tags_and_can_be_kept(page, text):
    Wording(page).fill(text)
    expect(page.locator(".problem .quiet")).to_have_text(
        "For a blank or a condition, use the buttons below the wording."
    )
    click(page, "Keep the braces as text")
    expect_sent(page, text)


def test_one_mistake_in_two_chips_is_said_once_and_without_code(page, studio):
    studio.save("a.yaml", "description: d\narguments:\n  n: {type: date}\ntemplate: '{{ n * 2 }} and {{ n * 3 }}'\n")
    expect(card(page, "N")).to_be_visible()
    expect(page.locator(".problem .quiet")).to_have_text(["Click it to change or remove it."])


def test_a_calculation_that_fails_is_explained_without_filters(page):
    Wording(page).fill("{{ 1 / 0 }} or {{ 2 / 0 }}")
    expect(page.locator(".problem")).to_contain_text("Check each calculation, and how each value prints.")
