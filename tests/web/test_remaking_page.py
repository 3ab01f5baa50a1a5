"""Every prompt of the example catalog is made again from nothing, and changed, without a brace typed or shown."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from support import EXAMPLE
from support.author import card, choose, click, drop, field, save
from support.studio import Wording, running, settled, tab


class Author:
    def __init__(self, page):
        self.page, self.dialog, self.wording = page, page.get_by_role("dialog"), Wording(page)

    def answer(self, answers, button="^(OK|Put in|Add)$"):
        """An answer of None is a button or a box to click."""
        for label, answer in answers.items():
            if answer is None:
                self.dialog.get_by_text(label, exact=True).click()
            else:
                choose(self.dialog, label, answer)
        click(self.dialog, re.compile(button))
        expect(self.dialog).to_have_count(0)

    def blank(self, label, kind="Text", choices="", optional=False):
        click(self.page, "Add a blank")
        lines = {"Choices, one a line": choices} if choices else {}
        self.answer({"What do people fill in?": label, "Kind": kind, **lines})
        if optional:
            click(card(self.page, label), re.compile(f"^{label}"))
            card(self.page, label).get_by_label("Must be filled in").uncheck()

    def table(self, path):
        drop(self.page, "#editor", {path.name: path.read_bytes()})
        click(self.page, re.compile("^A table to look"))
        expect(card(self.page, path.stem)).to_be_visible()

    def message(self, kind, option=None):
        click(self.page.locator(".form > section > .adders"), "Add a message…")
        click(self.dialog, re.compile(f"^{kind}"))
        if option:
            field(self.dialog, "Search").fill(option)
            click(self.dialog, re.compile(f"^{option}"))
        settled(self.page)

    def attach(self, name):
        self.message("A file that is in the catalog", name)

    def use(self, button, answers):
        click(self.page.locator(".card:has(> .wording:focus-within)"), button)
        self.answer(answers)

    def write(self, *parts, label=None):
        """Text is typed, `<Label>` is put in with the Blank button, and a pair is another button and its answers."""
        if label or not self.page.locator(".wording:focus-within").count():
            self.wording = Wording(self.page, label)
            self.wording.type_at_end("")
        for part in parts:
            if isinstance(part, tuple):
                self.use(*part)
                continue
            assert not set(part) & set("{}")
            for n, words in enumerate(re.split("[<>]", part)):
                if n % 2:
                    click(self.page.locator(".card:has(> .wording:focus-within)"), "Blank")
                    self.dialog.locator(".option", has=self.page.get_by_text(words, exact=True)).click()
                    expect(self.dialog).to_have_count(0)
                elif words:
                    self.page.keyboard.insert_text(words)

    def only_if(self, passage, answers):
        text = self.wording.text
        start, end = (passage, passage) if isinstance(passage, str) else passage
        self.wording.select_range(text.index(start), text.index(end) + len(end))
        self.use("Only if…", answers)


VOICE = ("Shared text", {"Text": "voice.md, in _shared"})


def meeting_notes(a):
    a.blank("Transcript")
    a.blank("Sections", "Tick boxes", "Summary\nDecisions\nNext steps")
    a.write("Write the notes of a meeting held on <Today's date>, with these sections:\n\n")
    a.write(("List", {"How it prints": "A numbered list"}))
    a.write("\n\nName an owner for a step only if the transcript does.\n\n<Transcript>")
    return [{"transcript": "We ship.", "sections": ["Summary", "Next steps"]}]


def commit_message(a):
    a.blank("Diff")
    form = ("Shared text", {"Text": "commit-form.txt, in code", "Exactly as it is": None})
    a.write("Write a commit message for the diff below. Fill in this form, and keep its layout:\n\n")
    a.write(form, "\n\n<Diff>")
    return [{"diff": "+x"}]


def review_code(a):
    a.blank("Code")
    a.blank("Language")
    a.write("Please review this <Language> code. Start with what could break, and leave style for last.\n\n<Code>")
    return [{"code": "x", "language": "go"}]


def review_against_guide(a):
    a.blank("Code")
    a.blank("Language", "Drop-down", "python\ngo")
    a.write("Review this code against the two guides above. Quote the rule for each point you raise.\n\n")
    a.write("```<Language>\n<Code>\n```")
    a.message("A file that depends on a blank")
    a.answer({})
    a.attach("general.md")
    return [{"code": "x", "language": language} for language in ("go", "python")]


def explain_architecture(a):
    a.blank("Audience")
    a.attach("architecture.png")
    a.message("Link")
    field(a.page, "Address").fill("https://example.com/handbook/architecture")
    click(a.page, "Move message 3 up")
    a.write("Explain this diagram to <Audience>, by following one order from the browser to the database.")
    return [{"audience": "Ada"}]


def debug_error(a):
    a.blank("Error")
    a.blank("Tried", "List", optional=True)
    a.blank("Log", optional=True)
    a.write("I'm seeing this error:\n\n<Error>")
    a.message("The AI's reply")
    a.write("Let's narrow it down. What have you tried so far?", label="Wording of message 2")
    a.message("A document made of wording")
    click(a.page, "Move message 3 up")
    a.write("<Log>", label="Text of the document")
    click(card(a.page, "message 2"), "Send only if…")
    a.answer({"Blank": "Log", "Answer": "is filled in"})
    a.message("Sent to the AI")
    steps = ("List", {"If there are none, say something else": None})
    a.write(steps, "Nothing yet. Tell me what to check first.", label="Wording of message 4")
    return [{"error": "E"}, {"error": "E", "tried": ["a", "b"], "log": "L"}]


def price_question(a):
    a.table(EXAMPLE / "billing/prices.xlsx")
    a.blank("Question")
    a.blank("Bought", "Date", optional=True)
    click(a.page, "Add a value")
    a.answer({"Name": "Signature", "Value": "The billing team"})
    a.write(("Table value", {"Row": "The whole table"}), "\n\nThe customer has : ", ("Table value", {"Column": "EUR"}))
    yearly = {"Start with": "A number…", "Number": "1", "Step 2": "minus", "Value 2": "The table prices"}
    yearly |= {"Column 2": "Yearly discount", "Add a step": None, "Value 3": "The table prices", "Column 3": "EUR"}
    a.write(" EUR a month, or ")
    click(a.page, "Calculation")
    a.answer(yearly | {"How it prints": "With decimals and commas: 1,234.50"})
    a.wording.chip(re.compile("Yearly discount")).click()
    a.answer({"Add a step": None, "Value 4": "A number…", "Number 4": "12"})
    days = ("Calculation", {"Start with": "Today's date", "Step 2": "minus", "Value 2": "Bought"})
    last = ("Calculation", {"Start with": "Bought", "Step 2": "plus", "Value 2": "A number…", "Number 2": "30"})
    a.write(" EUR a year.\nThey bought it ", days, " days ago, and the last day for a full refund is ", last, ".")
    a.write('\n\nAnswer this, and sign as "<Signature>":\n<Question>')
    a.only_if(("They bought", "30 }}."), {"Blank": "Bought", "Answer": "is filled in"})
    a.wording.select_range(*[a.wording.text.index("has : ") + 4] * 2)
    a.write("<Plan>")
    a.attach("policy.docx")
    a.message("Instructions")
    billing = "You work in billing at <Company>. Use only the policy and the prices that you are given."
    a.write(billing, label="Wording of message 1")
    return [{"question": "Q", "plan": "Team", "bought": "2020-01-01"}, {"question": "Q", "plan": "Basic"}]


def route_ticket(a):
    a.table(EXAMPLE / "billing/tickets.csv")
    a.blank("Ticket")
    a.blank("Severity", "Drop-down", "S1\nS2\nS3")
    a.write("<Ticket> (<Severity>)")
    a.message("Messages for each row of tickets")
    a.message("Instructions")
    a.write("Answer with a team's name alone.", label="Wording of message 1")
    return [{"ticket": "T", "severity": "S1"}]


def reply(a):
    a.blank("Message")
    a.blank("Region", "Drop-down", "EU\nUS")
    a.blank("Urgent", "Yes or no")
    urgent = "They cannot work, so open with what they can do right now."
    a.write(VOICE, "\n\nReply to this customer, and offer nothing that the policy above does not.\n")
    a.write(f"{urgent}\n\n<Message>")
    a.only_if(urgent, {})
    a.message("A file that depends on a blank")
    a.answer({})
    return [{"message": "M", "region": "EU", "urgent": "yes"}, {"message": "M", "region": "US", "tone": "formal"}]


def voicemail_practice(a):
    a.blank("Answer")
    a.write("Mark my answer to this voicemail against the checklist, and suggest one thing to do better.\n\n<Answer>")
    a.attach("voicemail.wav")
    a.attach("checklist.pdf")
    return [{"answer": "A"}]


def apology(a):
    a.blank("Problem")
    a.write("Write a two-sentence apology from <Company> for this: <Problem>")
    return [{"problem": "P"}]


def summarize(a):
    a.blank("Text")
    a.blank("Words", "Number")
    most = ("Calculation", {"Number 2": "1.2", "How it prints": "A whole number"})
    a.write("Summarise this in about <Words> words, and never more than ", most, ".\n", VOICE, "\n\n<Text>")
    return [{"text": "T", "words": "33"}]


def translate(a):
    a.blank("Text")
    a.blank("To")
    a.blank("From", optional=True)
    a.write("Translate this from <From> into <To>. Keep names, code and layout as they are.\n\n<Text>")
    a.only_if(("from {{", "from }}"), {"Blank": "From"})
    return [{"text": "T", "to": "German"}, {"text": "T", "to": "German", "from": "French"}]


def release_notes(a):
    a.blank("Changes")
    a.write("Write release notes for <Company>'s customers from these changes:\n\n<Changes>")
    return [{"changes": "C"}]


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with running(shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("remaking") / "catalog")) as studio:
        yield studio


@pytest.fixture(scope="module")
def page(browser, studio):
    with tab(browser, studio) as page:
        yield page


def sent(studio, path, values):
    """Each message's speaker, with its text, its file or its address."""
    conversation = studio.edit(path, example=-1, values=values)["preview"]["conversation"]
    assert conversation["messages"] and not conversation["missing"]
    found = []
    for message in conversation["messages"]:
        block = message["content"]
        text = block.get("resource", block).get("text")
        found.append((message["role"], text or block.get("uri") or block["file"]["digest"]))
    return found


@pytest.mark.parametrize("original", sorted(EXAMPLE.glob("*/*.yaml")), ids=lambda path: path.stem)
def test_an_example_is_made_again_and_changed_without_a_brace(page, studio, original):
    page.keyboard.press("Escape")
    click(page, "New prompt")
    Author(page).answer({"Title": f"New {original.stem}".replace("_", " "), "Folder": "again"}, "Create")
    path = f"again/new-{original.stem.replace('_', '-')}.yaml"
    expect(page.locator("#path")).to_have_attribute("title", path)
    field(page, "Description").fill("Made again.")
    field(page, "Tags").fill("writing")
    trials = globals()[original.stem](Author(page))
    settled(page)
    expect(page.locator(".verdict")).to_have_text("✓ No mistakes")
    save(page)
    for values in trials:
        assert sent(studio, path, values) == sent(studio, original.relative_to(EXAMPLE).as_posix(), values)
    shown = [*page.locator(".cm-content").all_inner_texts(), page.locator("#editor").inner_text()]
    shown += page.locator("#editor :is(input, textarea)").evaluate_all("(fields) => fields.map(({value}) => value)")
    assert "{" not in "".join(shown)

    Wording(page).type_at_end(" Thanks.")
    save(page)
    assert sent(studio, path, trials[0])[-1][1].endswith("Thanks.")
