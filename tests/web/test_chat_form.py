"""The MCP App `open_prompts`, in a real browser under the reference host."""

import base64
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from promptc.connect.keys import make_key
from support import DEADLINE, EXAMPLE, ROOT, write
from support.outside import program
from support.page import visiting
from support.served import prompt, serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = write(tmp_path_factory.mktemp("chat"), {"hr/salary.yaml": prompt("Salaries")})
    key = make_key(home / "access.toml", "ana@example.com", teams=["main"])
    make_key(home / "access.toml", "hana@example.com", teams=["hr"])
    with serving(EXAMPLE, f"hr={home / 'hr'}", "--web", "--log-requests", "--access", home / "access.toml") as server:
        server.key = key
        yield server


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """One script, made of the packages that come with Inspector."""
    home, bundler = tmp_path_factory.mktemp("host"), Path(program("rolldown"))
    write(home, {"host.mjs": (ROOT / "tests/support/chat_host.mjs").read_bytes()})
    (home / "node_modules").symlink_to(bundler.parent.parent)
    command = [program("node"), bundler, "host.mjs", "--file", "host.js", "--format", "iife", "--platform", "browser"]
    subprocess.run(command, cwd=home, env={}, check=True, capture_output=True, timeout=DEADLINE)
    return (home / "host.js").read_text(encoding="utf-8")


@contextmanager
def chatting(browser, server, host, given, capabilities, context):
    with visiting(browser, f"{server.root}/healthz") as page:
        page.evaluate(f"{host};null")
        settings = {"key": server.key, "input": given, "capabilities": capabilities, "context": context}
        page.evaluate("(settings) => openPrompts(settings)", settings)
        yield page, page.frame_locator("iframe")


def heard(page):
    """What has reached the model, after the result of `open_prompts` itself."""
    page.wait_for_function("heard.length > 0")
    return page.evaluate("heard.slice(1)")


def test_a_colleague_finds_and_fills_in_a_prompt_and_the_model_hears_only_what_she_sends(browser, server, host):
    context = {"theme": "dark", "styles": {"variables": {"--color-background-primary": "rgb(30, 31, 32)"}}}
    with chatting(browser, server, host, {"query": "salary"}, {"message": {"text": {}}}, context) as (page, view):
        expect(view.get_by_label("Search")).to_have_value("salary")
        expect(view.locator("#total")).to_have_text("No prompt matches.")
        expect(view.locator("body")).to_have_css("background-color", "rgb(30, 31, 32)")
        view.get_by_label("Search").fill("")
        expect(view.locator(".card")).to_have_count(6)
        page.evaluate("bridge.sendHostContextChange({theme: 'light', styles: {variables: {}}})")
        expect(view.locator("html")).to_have_css("color-scheme", "light")

        view.get_by_label("Search").fill("prices")
        view.get_by_role("link", name="Answer a question on price").click()
        view.get_by_label("Question").fill("A private matter")
        expect(view.locator("#messages")).to_contain_text("A private matter")
        view.get_by_role("button", name="Use").click()
        expect(view.locator("#exits")).to_contain_text("Fill in Plan first.")
        view.get_by_label("Plan").select_option("Team")
        page.evaluate("isRefusing = true")
        view.get_by_role("button", name="Use").click()
        expect(view.locator("#exits")).to_contain_text("Your app did not take the prompt.")
        assert heard(page) == []

        page.evaluate("isRefusing = false")
        view.get_by_role("button", name="Use").dblclick()
        expect(view.locator("#exits")).to_contain_text("Handed to your chat.")
        [[block]] = heard(page)
        assert block["text"].endswith("A private matter")
        view.get_by_role("button", name="Copy").click()
        expect(view.locator("#exits")).to_contain_text("Copied.")
        assert page.evaluate("navigator.clipboard.readText()") == block["text"]
        assert view.locator("html").evaluate("(html) => html.scrollHeight <= innerHeight")
    assert '"user": "ana@example.com"' in server.says("chat-form/copy")
    assert "private" not in server.said


@pytest.mark.parametrize("takes", [{"text": {}, "image": {}}, {"text": {}}], ids=["pictures", "text"])
def test_a_picture_goes_along_where_the_app_takes_one(browser, server, host, takes):
    with chatting(browser, server, host, {"name": "explain_architecture"}, {"message": takes}, {}) as (page, view):
        expect(view.get_by_role("img", name="code/architecture.png")).to_have_js_property("complete", True)
        view.get_by_role("button", name="Use").click()
        expect(view.locator("#exits")).to_contain_text("Handed to your chat.")
        [[_, *pictures]] = heard(page)
        if "image" in takes:
            data = base64.b64encode((EXAMPLE / "code/architecture.png").read_bytes()).decode()
            assert pictures == [{"type": "image", "mimeType": "image/png", "data": data}]
        else:
            assert pictures == []
            expect(view.locator("#exits")).to_contain_text("Attach architecture.png yourself.")
