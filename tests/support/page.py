"""The colleagues' page in a real browser."""

from contextlib import contextmanager

from playwright.sync_api import expect

from support.studio import IS_FIREFOX


@contextmanager
def visiting(browser, url, width=1280):
    """A page in a new profile. It must not fail, and no address that it asks for may hold the word `private`."""
    faults = []
    permissions = [] if IS_FIREFOX else ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport={"width": width, "height": 720}, permissions=permissions) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: "private" in request.url and faults.append(request.url))
        page.goto(url)
        yield page
    assert not faults, faults


def enter_token(page, token="t"):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def clipboard(page):
    expect(page.locator("#form [role=status]")).to_contain_text("Copied.")
    return page.evaluate("navigator.clipboard.readText()")
