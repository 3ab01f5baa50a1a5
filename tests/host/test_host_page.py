"""The hosted studio in a real browser."""

import re
import shlex
from contextlib import ExitStack, contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from support import ROOT, promptc, text_of
from support.host import hosting
from support.model import model_server
from support.repository import needs_git
from support.served import client_of, free_address, prompt
from support.studio import Wording, held_back, launched, serious_faults, settled

pytestmark = needs_git


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@contextmanager
def following(browser, link):
    """A person's own browser, in which no script may fail."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(link)
        yield page
    assert not faults, faults


def click(scope, name, role="button"):
    scope.get_by_role(role, name=name, exact=isinstance(name, str)).first.click()


def write_and_save(page, text):
    Wording(page).fill(text)
    settled(page)
    click(page, "Save")
    expect(page.locator("#state")).to_have_text("Saved")


def send(page, sentence):
    """Gives the link to pass on."""
    click(page.locator("#standing"), "Send for review")
    page.get_by_label("In one sentence").fill(sentence)
    expect(page.get_by_role("dialog")).to_contain_text("Colleagues see a difference in 1 prompt")
    click(page.get_by_role("dialog"), "Send")
    link = page.get_by_label("Link to the review").input_value()
    click(page, "Close")
    return link


def test_one_command_and_three_links_take_a_prompt_to_a_colleagues_client_and_a_rollback_takes_it_away(
    browser, tmp_path
):
    commands = re.findall(r"(?m)^promptc (key .* --name .*)", (ROOT / "docs/operators/host.md").read_text("utf-8"))
    port = free_address().partition(":")[2]
    with hosting(tmp_path / "company", "--port", port) as host, ExitStack() as stack:
        keys = [promptc(*shlex.split(command), cwd=tmp_path).stdout.strip() for command in commands]
        author, approver, colleague = (
            stack.enter_context(following(browser, f"http://localhost:{port}/#key={key}")) for key in keys
        )
        portal = stack.enter_context(start_blocking_portal())  # Playwright has this thread's event loop
        client = stack.enter_context(portal.wrap_async_context_manager(client_of(f"{host.root}/mcp", "auto", keys[2])))

        def offered():
            return [each.name for each in portal.call(client.list_prompts).prompts]

        click(author, "Studio", "link")
        click(author, "New prompt")
        author.keyboard.type("Thank-you note\n")
        expect(author.get_by_label("Description", exact=True)).to_be_focused()
        author.keyboard.type("Thank a customer.")
        write_and_save(author, "Write a short note of thanks.")
        expect(author.locator("#standing")).to_contain_text("Only you have this version")
        expect(author.get_by_role("treeitem", name="Thank-you note")).to_contain_text("only yours")
        link = send(author, "Add a thank-you note")
        expect(author.locator("#standing")).to_contain_text("Waits for")

        expect(approver.get_by_role("link", name="Studio")).to_be_visible()
        approver.goto(link)
        expect(approver.locator("ins", has_text="Write a short note of thanks.")).to_be_visible()
        expect(approver.locator("#trial")).to_contain_text("Write a short note of thanks.")
        assert serious_faults(approver) == []
        assert "thank-you-note" not in offered()
        click(approver, "Approve and publish")
        expect(approver.locator("#decision")).to_contain_text("Published. Ben Okafor approved it.")
        assert portal.call(text_of, client, "thank-you-note") == "Write a short note of thanks."

        colleague.goto(f"http://localhost:{port}/p/thank-you-note")
        click(colleague, "Tell the authors")
        colleague.get_by_role("textbox", name=re.compile("note|authors", re.I)).last.fill("Could be warmer")
        click(colleague, re.compile("^Send"))
        expect(colleague.get_by_role("link", name="Studio")).to_have_count(0)
        click(author, re.compile("^Notes"), "link")
        expect(author.locator("#screen")).to_contain_text("Could be warmer")
        click(author.locator("#screen"), "Thank-you note", "link")
        expect(author.locator("#standing")).to_contain_text(re.compile("Live.*Could be warmer"))
        assert serious_faults(author) == []

        click(approver, "Releases", "link")
        expect(approver.locator(".entries li").first).to_contain_text("Ana Ruiz, approved by Ben Okafor")
        click(approver, "Compare or roll back", "link")
        expect(approver.locator(".faults")).to_contain_text("thank-you-note is gone")
        click(approver, "Roll back")
        expect(approver.locator(".entries li")).to_have_count(3)
        assert "thank-you-note" not in offered()
        author.evaluate("dispatchEvent(new Event('focus'))")
        expect(author.get_by_role("treeitem", name="Thank-you note")).to_have_count(0)


def test_an_approver_is_shown_a_change_before_he_can_publish_asks_the_model_and_the_author_settles_a_clash(
    browser, tmp_path
):
    with model_server() as model, hosting(tmp_path / "company", env=model.environment) as host, ExitStack() as stack:
        ana, cai = host.person("Ana", "authors"), host.person("Cai", "approvers")
        cai.save("a.yaml", prompt("Old"))
        cai.approve(cai.send())
        author = stack.enter_context(following(browser, f"{host.root}/?next=/studio#key={ana.key}"))
        author.get_by_role("treeitem", name=re.compile("^a")).click()
        expect(author.locator("#path")).to_have_text("a.yaml")
        write_and_save(author, "First")
        link = send(author, "Reword it")
        approver = stack.enter_context(following(browser, f"{host.root}/?next={link[len(host.root) :]}#key={cai.key}"))
        click(approver, "Ask the model")
        expect(approver.locator("#asking .bubble")).to_have_text(["Old", "First"])

        Wording(author).fill("Second")
        click(author.locator("#review"), "Send for review")
        click(author.get_by_role("dialog", name="Save your changes first?"), "Save")
        click(author.get_by_role("dialog", name="Send for review"), "Send")
        click(author.get_by_role("dialog", name="Sent for review"), "Close")
        approver.evaluate("dispatchEvent(new Event('focus'))")
        expect(approver.locator("#decision")).to_contain_text("The author changed this review")
        expect(approver.get_by_role("button", name="Approve and publish")).to_have_count(0)
        click(approver, "Show it as it is now")
        expect(approver.locator(".sides ins")).to_have_text("Second")
        click(approver, "Ask for changes")
        approver.get_by_label("What should change?").fill("<b>Say more</b>")
        click(approver, "Send back")
        author.evaluate("dispatchEvent(new Event('focus'))")
        expect(author.locator("#standing")).to_contain_text("Cai: <b>Say more</b>")

        cai.save("a.yaml", prompt("Cai's"))
        cai.approve(cai.send())
        author.evaluate("dispatchEvent(new Event('focus'))")
        click(author.locator("#standing"), "Compare and choose")
        author.get_by_label("Keep mine").check()
        click(author, "Continue")
        click(author.locator("#standing"), "Withdraw")
        click(author.locator("#standing"), "Discard")
        Wording(author).expect("Cai's")
        click(author.locator("#toast"), "Undo")
        Wording(author).expect("Second")


def test_an_approver_reads_chips_and_a_file_that_opens_late_leaves_him_where_he_went(browser, tmp_path):
    blanks = "description: d\narguments:\n  sum: {title: Amount paid, type: number}\n"
    with hosting(tmp_path / "company") as host, ExitStack() as stack:
        cai = host.person("Cai", "approvers")
        cai.save("a.yaml", blanks + "template: Sorry.{% if sum > 500 %} Offer a voucher.{% endif %}\n")
        cai.send("Vouchers")
        page = stack.enter_context(following(browser, f"{host.root}/?next=/studio#key={cai.key}"))
        expect(page.locator("#path")).to_have_text("a.yaml")
        with held_back(page):
            page.get_by_role("treeitem", name="Summarize").click()
            expect(page.locator("#preview")).to_have_attribute("aria-busy", "true")
            click(page, re.compile("^Reviews"), "link")
            click(page, "Vouchers", "link")
        expect(page.get_by_role("link", name="Prompts")).to_have_attribute("href", "#file=summarize.yaml")
        wording = page.locator(".sides ins").last
        expect(wording).to_have_text("Sorry.Only if Amount paid is more than 500 Offer a voucher.End")
        click(page, "Show tags")
        expect(wording).to_have_text("Sorry.{% if sum > 500 %} Offer a voucher.{% endif %}")
        click(page, "Prompts", "link")
        expect(page.locator("#path")).to_have_text("summarize.yaml")


def test_a_review_of_shared_text_shows_no_tags(browser, tmp_path):
    including = "description: d\narguments:\n  who: {title: Customer}\ntemplate: '{% include \"_voice.md\" %}'\n"
    with hosting(tmp_path / "company") as host:
        cai = host.person("Cai", "approvers")
        cai.save("_voice.md", "Dear {{ who }}")
        cai.save("a.yaml", including)
        cai.approve(cai.send())
        cai.save("_voice.md", "Hello {{ who }}")
        with following(browser, f"{host.root}/?next=/studio/main/?review={cai.send()}#key={cai.key}") as approver:
            approver.get_by_text("Compare what the AI is sent").click()
            expect(approver.locator(".comparison .read-chip")).to_have_text(["Customer"] * 4)
            expect(approver.locator(".comparison")).not_to_contain_text("{")
