"""What is copied from the colleagues' page is what its form shows. In a real browser."""

import pytest
from playwright.sync_api import expect

from support import PNG, write
from support.page import button, clipboard, visiting
from support.served import prompt, serving
from support.studio import serious_faults

ORDER = """\
description: d
tables: {prices: {file: prices.csv, key: Product}}
arguments:
  product: {choices_from: prices}
  extras: {type: list, choices_from: prices, default: [Bolt 7]}
  topics: {type: list, choices: [price, speed], default: [price]}
  code: {required: no}
template: '{{ product }} [{{ extras }}] [{{ topics }}] {{ prices[code].Price if code else "" }}.'
"""
REPLY = """\
description: d
arguments:
  tone: {choices: [warm, formal], default: warm}
  customer: {default: nobody}
template: Be {{ tone }} to {{ customer }}.
"""
FILES = {
    "order.yaml": ORDER,
    "prices.csv": "Product,Price\nWalnut cabinet,9\n" + "".join(f"Bolt {n},1\n" for n in range(5000)),
    "reply.yaml": REPLY,
    "plan.yaml": "description: d\nmessages:\n- image: plan.png\n",
    "plan.png": PNG,
    **{f"p{n:02}.yaml": prompt("x") for n in range(40)},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("form"), FILES)
    with serving(folder, "--web") as server:
        server.folder = folder
        yield server


def copy(page):
    button(page, "Copy prompt").click()
    return clipboard(page)


def status(page):
    return page.locator("#form [role=status]")


def test_thousands_of_choices_are_searched_and_a_list_can_be_emptied(browser, server):
    with visiting(browser, f"{server.root}/p/order", width=360) as page:
        product, extras = page.get_by_role("combobox", name="Product"), page.get_by_role("combobox", name="Extras")
        product.fill("wlanut cabnet")
        expect(page.get_by_role("option")).to_have_text(["Walnut cabinet"])
        assert serious_faults(page) == []
        button(page, "Copy prompt").click()
        expect(status(page)).to_contain_text("“Product” is not in the list.")
        product.fill("4999")
        expect(page.get_by_role("option")).to_have_text(["Bolt 4999"])
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        assert copy(page) == "Bolt 4999 [Bolt 7] [price] ."

        extras.fill("waln")
        page.get_by_role("option", name="Walnut cabinet").click()
        expect(status(page)).to_be_empty()
        assert copy(page) == "Bolt 4999 [Bolt 7, Walnut cabinet] [price] ."
        extras.fill("left in the box")
        page.keyboard.press("Control+Enter")
        expect(status(page)).to_contain_text("“Extras” is not in the list.")
        extras.fill("")
        for name in ("Remove Bolt 7", "Remove Walnut cabinet"):
            button(page, name).click()
        page.keyboard.press("Escape")
        page.get_by_label("price").uncheck()
        assert copy(page) == "Bolt 4999 [] [] ."

        page.get_by_label("Code").fill("Nut")
        page.evaluate("scrollTo(0, 0)")
        page.keyboard.press("Control+Enter")
        expect(status(page)).to_contain_text("“Code”")
        expect(page.locator("#fill-code-note.wrong")).to_be_in_viewport()


def test_a_form_that_its_authors_change_asks_again_and_is_never_copied_as_it_was(browser, server):
    with visiting(browser, f"{server.root}/p/reply") as page:
        page.get_by_label("Tone").select_option("formal")
        page.get_by_label("Customer").fill("private")
        assert copy(page) == "Be formal to private."
        write(server.folder, {"reply.yaml": REPLY.replace("Be ", "Stay ")})
        expect(page.locator(".bubble")).to_have_text("Stay formal to private.")
        expect(status(page)).to_be_empty()

        page.route("**/api/page/catalog", lambda route: None)  # so that only Copy can learn of the change
        write(server.folder, {"reply.yaml": REPLY.replace("formal", "polite").replace("customer", "client")})
        while "client" not in page.request.get(f"{server.root}/api/prompts/reply").text():
            server.says('"reload"')
        button(page, "Copy prompt").click()
        expect(status(page)).to_contain_text("Not copied. The authors have just changed this prompt.")
        expect(page.get_by_role("alert")).to_contain_text("“Customer”. You had entered:private")
        button(page, "Copy prompt").click()
        expect(status(page)).to_contain_text("what you entered as “Customer”")
        button(page, "Put it in “Client”").click()
        button(page, "Copy prompt").click()
        expect(status(page)).to_contain_text("“Tone” has a choice that is no longer offered.")
        expect(page.get_by_label("Tone")).to_be_focused()
        page.get_by_label("Tone").select_option("polite")
        assert copy(page) == "Be polite to private."
    write(server.folder, {"reply.yaml": REPLY})


def test_a_copy_that_is_late_or_overtaken_never_lands_and_the_last_text_does_not_stay(browser, server):
    with visiting(browser, f"{server.root}/p/order") as page:
        held, product = [], page.get_by_role("combobox", name="Product")
        product.fill("Bolt 1")
        assert "Bolt 1" in copy(page)
        page.route("**/api/page/text/*", lambda route: held.append(route))

        def press():
            with page.expect_request("**/api/page/text/*"):
                page.keyboard.press("Control+Enter")
            expect(status(page)).to_have_text("Copying…")

        def let_through():
            with page.expect_response("**/api/page/text/*"):
                held.pop().continue_()

        product.fill("Bolt 2")
        press()
        product.fill("Bolt 3")
        let_through()
        expect(status(page)).to_have_text("Not copied. The form changed meanwhile. Try again.")

        page.evaluate("() => { const wait = setTimeout; setTimeout = (f, ms) => wait(f, ms === 10000 ? 1500 : ms) }")
        press()
        expect(status(page)).to_have_text("Not copied. The server did not answer in time.")
        let_through()

        page.route("**/api/page/**", lambda route: route.abort())
        button(page, "Copy prompt").click()
        expect(status(page)).to_have_text("Not copied. The server cannot be reached.")
        page.unroute("**/api/page/**")
        expect(status(page)).to_be_empty()
        assert "Bolt" not in page.evaluate("navigator.clipboard.readText()")


def test_somebody_who_comes_forty_times_a_day_keeps_their_place_their_prompts_and_their_habits(browser, server):
    with visiting(browser, server.root) as page:
        card = page.locator("#card-plan")
        card.scroll_into_view_if_needed()
        top = card.bounding_box()["y"]
        card.click()
        assert (
            copy(page) == "[The image file plan.png (image/png) cannot be sent as text. It may be attached separately.]"
        )
        expect(status(page)).to_contain_text("attach the file")
        page.get_by_role("link", name="All prompts").click()
        expect(page.get_by_role("group", name="Recent")).to_contain_text("Plan")
        expect(card).to_be_focused()
        assert card.bounding_box()["y"] == pytest.approx(top, abs=2)

        page.get_by_label("Search").fill("private reply")
        page.keyboard.press("Enter")
        button(page, "Favourite").click()
        page.get_by_label("Tone").select_option("formal")
        page.get_by_label("Customer").fill("private")
        button(page, "Clear").click()
        assert copy(page) == "Be formal to nobody."
        button(page, "Reset all").click()
        expect(page.get_by_label("Tone")).to_have_value("warm")
        page.get_by_role("link", name="All prompts").click()
        expect(page.get_by_label("Search")).to_have_value("")

        page.reload()
        expect(page.get_by_role("group", name="Favourites").get_by_role("link")).to_have_text(["Reply"])
        expect(page.get_by_role("group", name="Recent").get_by_role("link")).to_have_text(["Reply", "Plan"])
        assert "private" not in page.evaluate("JSON.stringify(localStorage)")
        assert serious_faults(page) == []
