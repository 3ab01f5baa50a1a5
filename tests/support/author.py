"""What an author does in the studio's page."""

from playwright.sync_api import expect

from support.studio import IS_FIREFOX, Wording


def click(scope, name, within=None):
    scope = scope.get_by_role("dialog", name=within) if within else scope
    scope.get_by_role("button", name=name, exact=isinstance(name, str)).first.click()


def double_click(button):
    """A stock Firefox's driver counts both clicks as the first, so there the second is made by hand."""
    if not IS_FIREFOX:
        return button.dblclick()
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    button.click()
    script = """({x, y, width, height}) => document.elementFromPoint(x + width / 2, y + height / 2)
        .dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 2}))"""
    return button.page.evaluate(script, box)


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def card(page, name):
    return page.get_by_role("group", name=name, exact=True)


def type_at_end(page, text):
    Wording(page).type_at_end(text)


def paste(page, text=None, *, with_picture=False):
    """Word and Outlook offer text, HTML and a picture of the text. A screenshot is the picture alone."""
    script = """async ([text, withPicture]) => {
        const canvas = new OffscreenCanvas(4, 4);
        canvas.getContext("2d");
        const forms = withPicture ? {"image/png": await canvas.convertToBlob()} : {};
        for (const type of text ? ["text/plain", "text/html"] : []) forms[type] = new Blob([text], {type});
        await navigator.clipboard.write([new ClipboardItem(forms)]);
    }"""
    page.evaluate(script, [text, with_picture])
    page.keyboard.press("ControlOrMeta+v")


def drop(page, place, files):
    script = """(element, files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        element.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
    }"""
    page.locator(place).evaluate(script, [[name, list(content)] for name, content in files.items()])


def save(page, keys="Control+s"):
    page.keyboard.press(keys)
    expect(page.locator("#state")).to_have_text("Saved")


def expect_sent(page, text):
    """To the letter, which a comparison with plain text is not."""
    expect(page.locator("#messages .bubble").last).to_have_js_property("textContent", text)


def choose(scope, label, answer):
    """Pick from a menu, or type into a field."""
    control = field(scope, label)
    if control.evaluate("(control) => control.tagName") == "SELECT":
        control.select_option(label=answer)
    else:
        control.fill(answer)
