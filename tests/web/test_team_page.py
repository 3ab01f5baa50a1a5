"""The colleagues' page as they use it, in a real browser."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from support import EXAMPLE, write
from support.oauth import App
from support.page import button, clipboard, enter_token, visiting
from support.provider import company_in, query_of, signing_on
from support.served import prompt, release, serving
from support.studio import IS_FIREFOX, serious_faults

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
NOTE = prompt('"One {{ text }}"', "arguments: {text: T.}\n")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    odd = {f"p{n}.yaml": prompt("x", f"tags: [t{n % 20}]\n") for n in range(70)}
    odd["promptc.yaml"] = f"title: {MARKUP}\n"
    odd["odd.yaml"] = (
        f"title: {MARKUP}\ndescription: {MARKUP}{'long' * 60}\ntemplate: '{MARKUP} {{{{ a }}}} {{{{ b }}}}'\n"
        f"arguments:\n  a: {MARKUP}\n  b: {{choices: {{x: {MARKUP}}}, default: x}}\n"
    )
    bundle = release(tmp_path_factory.mktemp("team") / "odd.promptc", odd)
    with serving(f"acme={EXAMPLE}", f"odd={bundle}", "--web", "--log-requests", env={"PROMPTC_TOKEN": "t"}) as server:
        yield server


def test_a_colleague_finds_fills_in_and_copies_a_prompt_by_keyboard_alone(browser, server):
    with visiting(browser, server.root) as page:
        enter_token(page, "wrong")
        expect(page.get_by_role("alert")).to_contain_text("That is not the token.")
        assert serious_faults(page) == []
        enter_token(page)
        expect(page.get_by_label("Search")).to_be_focused()
        assert serious_faults(page) == []
        page.keyboard.type("private prices")
        page.keyboard.press("ArrowDown")
        card = page.get_by_role("link", name="Answer a question on price")
        expect(card).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.get_by_label("Question")).to_be_focused()
        page.keyboard.type("A private matter")
        expect(page.locator("#messages")).to_contain_text("A private matter")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#form [role=status]")).to_have_text("Fill in Plan first.")
        page.keyboard.type("Team")
        page.get_by_role("textbox", name="Bought").fill("2026-03-04")
        page.keyboard.press("Control+Enter")
        text = clipboard(page)
        assert re.search(r"(?s)--- billing/policy.docx ---.*has Team.*2026-04-03.*A private matter$", text)
        assert serious_faults(page) == []

        page.evaluate("history.back()")
        expect(card).to_be_focused()
        page.keyboard.press("Enter")
        button(page, "Clear").click()
        expect(page.get_by_label("Question")).to_have_value("")
        button(page, "Undo").click()
        expect(page.get_by_label("Question")).to_have_value("A private matter")
        kept = page.evaluate("[Object.values(localStorage), sessionStorage.length, document.cookie]")
        assert kept == [['["acme.price_question"]'], 0, ""]
        page.reload()
        button(page, "Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
    assert '"prompt": "acme.price_question", "app": "page"' in server.says("page/copy")
    assert "private" not in server.said


def test_on_a_phone_a_link_opens_its_prompt_and_everybodys_text_stays_text(browser, server):
    def is_sound():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth && !document.querySelector('main b')")

    with visiting(browser, f"{server.root}/p/odd.odd", width=360) as page:
        enter_token(page)
        expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        page.get_by_label("A", exact=True).fill(MARKUP)
        expect(page.locator(".bubble")).to_have_text(f"{MARKUP} {MARKUP} x")
        assert is_sound()
        page.evaluate("() => { navigator.clipboard.write = undefined }")  # as without TLS
        button(page, "Copy prompt").click()
        assert clipboard(page) == f"{MARKUP} {MARKUP} x"

        page.get_by_role("link", name="All prompts").click()
        button(page, MARKUP).click()
        expect(page.locator("#total")).to_have_text("71 prompts")
        button(page, "Show more").click()
        expect(page.locator(".card")).to_have_count(71)
        assert is_sound()
        page.get_by_label("More tags").select_option("t19")
        expect(page).to_have_url(f"{server.root}/?team=odd&tag=t19")
        page.reload()
        expect(page.locator(".card")).to_have_count(3)

        page.get_by_role("link", name="Connect your app").click()
        button(page, "Cursor").click()
        expect(page.locator("pre").first).to_contain_text(f'"url": "{server.url}"')
        assert is_sound()
        assert serious_faults(page) == []


@pytest.mark.skipif(IS_FIREFOX, reason="Playwright is not told of a stock Firefox's downloads")
def test_a_picture_and_a_skill_are_downloaded(browser, server):
    with visiting(browser, f"{server.root}/p/acme.explain_architecture") as page:
        enter_token(page)
        with page.expect_download() as picture:
            page.get_by_role("link", name="architecture.png").click()
        assert picture.value.path().read_bytes() == (EXAMPLE / "code/architecture.png").read_bytes()
        with page.expect_download() as skill:
            button(page, "Download skill").click()
        assert skill.value.suggested_filename == "acme-explain-architecture.zip"
        assert zipfile.is_zipfile(skill.value.path())


def test_an_open_form_follows_the_catalog_and_keeps_what_was_typed(browser, tmp_path):
    folder = write(tmp_path, {"note.yaml": NOTE})
    with serving(folder, "--web") as server, visiting(browser, f"{server.root}/p/note") as page:
        page.get_by_label("Text").fill("private")
        write(folder, {"note.yaml": "name: memo\naliases: [note]\n" + NOTE.replace("One", "Two")})
        expect(page.locator(".bubble")).to_have_text("Two private")
        expect(page).to_have_url(f"{server.root}/p/memo")
        write(folder, {"note.yaml": "name: memo\ndraft: yes\n" + NOTE})
        expect(page.get_by_role("alert")).to_contain_text("This prompt is not here.")
        server.stop()
        expect(page.locator("#offline")).to_be_visible()
        expect(page.get_by_label("Text")).to_have_value("private")


def test_single_sign_on_at_two_replicas_loses_neither_the_link_nor_what_was_typed(browser, tmp_path):
    def sign_in_as(name):
        page.get_by_role("link", name="Sign in with your work account").click()
        page.get_by_label("Name").fill(name)
        page.keyboard.press("Enter")

    bundle = release(tmp_path / "team.promptc", {"note.yaml": NOTE})
    with signing_on(bundle, tmp_path) as (origin, replicas), visiting(browser, f"{origin}/p/note") as page:
        sign_in_as("denied")
        expect(page.get_by_role("alert")).to_contain_text("You could not be signed in.")
        sign_in_as("u1")
        page.get_by_label("Text").fill("private")
        expect(page.locator(".bubble")).to_have_text("One private")

        # Another port is the same site to a cookie, and the server takes any port of this host as an origin.
        other = page.context.new_page()
        other.goto(f"{replicas[0].root}/healthz")
        other.evaluate(
            "(url) => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include'}).catch(() => null) && null",
            f"{replicas[1].root}/api/page/sign-out",
        )
        assert '"status": 403' in replicas[1].says("sign-out")
        other.close()

        replicas[0].stop()
        page.evaluate("fetch('/api/page/sign-out', {method: 'POST'}).then(() => null)")
        with page.context.expect_page() as second:
            page.get_by_role("link", name="Sign in with your work account").click()
        second.value.get_by_label("Name").fill("u1")
        second.value.keyboard.press("Enter")
        expect(page.get_by_label("Text")).to_have_value("private")
        page.bring_to_front()
        button(page, "Copy prompt").click()
        assert clipboard(page) == "One private"
        assert '"user": "u1"' in replicas[1].says("page/copy")


def test_a_link_signs_a_browser_in_and_an_app_gets_in_once_its_person_has_allowed_it(browser, tmp_path):
    with company_in(tmp_path) as company:
        origin, key = company.origin, company.key("hana@example.com", name="Hana Novak")
        company.employ("ana", email="ana@example.com", email_verified=True, hd="example.com")
        with visiting(browser, f"{origin}/?next=/p/note#key={key}x") as page:
            expect(page.get_by_role("alert")).to_contain_text("That key does not work.")
            page.goto(f"{origin}/?next=/p/note#key={key}")
            expect(page).to_have_url(f"{origin}/p/note")
            page.get_by_label("Text").fill("private")
            expect(page.locator(".bubble")).to_have_text("From Hana Novak: private")
            page.goto(f"{origin}/?next={company.replicas[0].root}/connect")
            expect(page.locator(".card")).to_have_count(2)
            button(page, "Sign out").click()
            expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

            back = f"{company.providers}/app"
            app = App(origin, client_name=MARKUP, redirect_uris=[back])
            page.goto(app.url(redirect_uri=back))
            page.get_by_role("link", name="Sign in with your work account").click()
            page.get_by_label("Name").fill("ana")
            page.keyboard.press("Enter")
            expect(page.get_by_role("heading", level=1)).to_have_text(f"Allow “{MARKUP}” to use your prompts?")
            expect(page.locator("#gate")).to_contain_text(re.compile(f"as ana@example.com.*this computer.{back}"))
            assert serious_faults(page) == []
            button(page, "Allow").click()
            expect(page).to_have_url(re.compile(f"{back}.code="))
            assert app.names(app.redeem(query_of(page.url)["code"], redirect_uri=back)) == ["note"]
