"""The wording's editor in a real browser: chips, passages, their dialogs, and undo."""

import os
import random
import re
import shutil

import pytest
from playwright.sync_api import expect

from support import EXAMPLE, PNG, ROOT, write
from support.author import card, choose, click, double_click, drop, expect_sent, field, paste, save
from support.studio import IS_FIREFOX, Wording, running, serious_faults, settled, tab

HEAD = """\
title: Hello
description: Greet.
tags: [writing]
tables:
  prices: {file: /mine/prices.csv, key: Plan}
arguments:
  name: Who.
  plan: {choices: {B: Basic, P: Pro}}
  seats: {type: number}
  due: {type: date}
  topics: {type: list}
  urgent: {type: boolean, default: no}
examples:
  - arguments: {name: Ada, plan: P, seats: 3, due: 2030-04-03, topics: [tax, pay, leave]}
"""
PRICES = 'Plan,Price\nB,$9.50\nP,"$1,199.90"\n'
PASSAGE = "One\n{% if urgent %}\nTwo\n{% endif %}\nThree"


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("wording") / "catalog")
    with running(write(folder, {"mine/prices.csv": PRICES})) as studio:
        yield studio


@pytest.fixture(scope="module")
def page(browser, studio):
    with tab(browser, studio) as page:
        yield page


def go_to(page, studio, path):
    page.keyboard.press("Escape")
    page.goto(f"{studio.url}#file={path}")
    expect(page.locator("#path")).to_have_attribute("title", path)
    settled(page)


@pytest.fixture
def opening(page, studio, tmp_path):
    """Opens a new prompt with this wording, or with these messages. Gives its editor, and its file."""

    def opened(wording="", messages=None):
        path = f"mine/{tmp_path.name[5:].lower()}.yaml"
        block = "template: |+\n" + "".join(f"  {line}\n" for line in wording.split("\n"))
        write(studio.folder, {path: HEAD + (f"messages:\n{messages}" if messages else block)})
        go_to(page, studio, path)
        return Wording(page), studio.folder / path

    return opened


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)
    settled(page)


def fill_in(page, answers, button):
    """An answer of None is a button or a box to click."""
    dialog = page.get_by_role("dialog")
    for label, answer in answers.items():
        if answer is None:
            dialog.get_by_text(label, exact=True).click()
        else:
            choose(dialog, label, answer)
    click(dialog, button)


def test_opening_and_saving_a_prompt_changes_no_byte(page, studio):
    odd = "title: Odd\r\ndescription: D.\r\ntags: [writing]\r\n"
    odd += 'template: "a\\r\\nb\\u2028 😀{{-today}}{%+ if 1 -%} c{%endif%}"\r\n'
    (studio.folder / "odd.yaml").write_bytes(odd.encode())
    for path in ("odd.yaml", "billing/price_question.yaml", "meetings/meeting_notes.yaml", "_shared/voice.md"):
        before = (studio.folder / path).read_bytes()
        go_to(page, studio, path)
        Wording(page).focus()
        keys(page, "ControlOrMeta+End", "ArrowLeft", "Control+s")
        expect(page.locator("#state")).to_have_text("Saved")
        assert (studio.folder / path).read_bytes() == before
    go_to(page, studio, "odd.yaml")
    expect(Wording(page).chip("Today's date")).to_be_visible()
    Wording(page).type_at_end("!")
    Wording(page).expect("a\r\nb\u2028 😀{{-today}}{%+ if 1 -%} c{%endif%}!")


# The button, the option that it offers, the answers, the chip and what is sent; then the same for a change.
MADE = {
    "blank": (("Blank", "Name", None, "Name", "Ada"), ({"How it prints": "ALL CAPITALS"}, "Name in capitals", "ADA")),
    "date": (
        ("Blank", "Due", None, "Due", "2030-04-03"),
        ({"How it prints": "A long date, with the month's name"}, "Due as a long date", "April 3, 2030"),
    ),
    "fixed value": (
        ("Blank", "Company", None, "Company", "Acme"),
        ({"Value": "Brand: voice"}, "Brand: voice", "plain, warm and brief"),
    ),
    "note": (
        ("Blank", "A note", {"For other authors. The AI does not get it.": "Why"}, "Note: Why", ""),
        ({"For other authors. The AI does not get it.": "How"}, "Note: How", ""),
    ),
    "shared text": (
        ("Shared text", None, {"Text": "go.md, in code/guides"}, "Shared text: go", "# Go"),
        ({"Text": "commit-form.txt, in code", "Exactly as it is": None}, "Text of commit-form", "{{ what changes"),
    ),
    "table value": (
        ("Table value", None, {}, "Price for Plan in Prices", "$1,199.90"),
        ({"Row": "B"}, "Price for B in Prices", "$9.50"),
    ),
    "calculation": (
        (
            "Calculation",
            None,
            {"Currency, such as EUR": "usd"},
            "Price for Plan in Prices × Seats, in USD",
            "$3,599.70",
        ),
        (
            {"Step 2": "minus", "Add a step": None, "Value 3": "A number…", "Number 3": "0.5"},
            "(Price for Plan in Prices − Seats) × 0.5, in USD",
            "$598.45",
        ),
    ),
    "bullets": (
        ("List", None, {}, "For each item of Topics", "- tax\n- pay\n- leave"),
        ({"How it prints": "A numbered list"}, "For each item of Topics", "1. tax\n2. pay\n3. leave"),
    ),
    "sentence": (
        ("Blank", "Topics", {"How it prints": "A sentence: a, b and c"}, "Topics, as a sentence", "tax, pay and leave"),
        ({"How it prints": "Bullet points"}, "For each item of Topics", "- tax\n- pay\n- leave"),
    ),
    "rows": (
        ("List", None, {"List": "The table prices"}, "For each row of Prices", "- B\n- P"),
        ({"List": "Topics", "How it prints": "With commas: a, b, c"}, "Topics", "tax, pay, leave"),
    ),
}


@pytest.mark.parametrize("kind", MADE)
def test_what_a_button_puts_in_can_be_reopened_changed_removed_and_undone(page, opening, kind):
    (button, option, answers, chip, sent), (changes, changed_chip, changed_sent) = MADE[kind]
    wording, _ = opening("Start\n")
    wording.type_at_end("")
    click(page.locator(".tools"), button)
    if option:
        click(page.get_by_role("dialog"), re.compile(f"^{option}"))
    if answers is not None:
        fill_in(page, answers, re.compile("^(OK|Put in)$"))
    texts = ["Start\n"]
    for words, result, then in ((chip, sent, (changes, "OK")), (changed_chip, changed_sent, ({}, "Remove"))):
        expect(wording.chip(words)).to_be_visible()
        expect(page.locator("#messages .bubble")).to_have_text(re.compile(re.escape(f"Start\n{result}".strip())))
        assert "{" not in wording.box.inner_text()
        texts.append(wording.text)
        wording.chip(words).click()
        fill_in(page, *then)
    wording.expect("Start")
    for text in reversed(texts):
        keys(page, "ControlOrMeta+z")
        wording.expect(text)
    expect(page.locator("#state")).to_have_text("Saved")
    keys(page, "ControlOrMeta+Shift+z", "ControlOrMeta+y")
    wording.expect(texts[2])


def test_a_condition_is_reopened_joined_given_an_otherwise_and_removed(page, opening):
    wording, _ = opening("Hello.\nWe will call.\nBye.")
    wording.select("We will call.")
    click(page, "Only if…")
    fill_in(page, {"Blank": "Plan", "Value": "Basic"}, "OK")
    expect(wording.chip("Only if Plan is Basic")).to_be_visible()
    expect(wording.box.locator(".skipped")).to_have_text("We will call.")

    wording.select("We will call.")
    click(page, "Only if…")
    expect(field(page, "Value")).to_have_value("B")
    more = {"Add a condition": None, "Send it if": "Any of these holds", "Blank 2": "Due", "Answer 2": "is from … to …"}
    more |= {"From 2": "2030-01-01", "To 2": "2030-12-31", "Otherwise, say something else": None}
    fill_in(page, more, "OK")
    expect(wording.chip("Only if Plan is Basic or Due is from 2030-01-01 to 2030-12-31")).to_be_visible()
    page.keyboard.type("We will write.")
    expect_sent(page, "Hello.\nWe will call.\nBye.")
    expect(wording.box.locator(".skipped")).to_have_text("We will write.")
    choose(page.locator("#preview"), "Due", "2031-01-01")
    expect_sent(page, "Hello.\nWe will write.\nBye.")

    wording.chip("Otherwise").click()
    click(page, "Remove condition 1")
    fill_in(page, {"Answer": "is after", "Otherwise, say something else": None}, "OK")
    wording.expect('Hello.\n{% if due > "2030-01-01" %}\nWe will call.\n{% endif %}\nBye.')
    wording.chip("Only if Due is after 2030-01-01").click()
    click(page, "Remove the condition")
    wording.expect("Hello.\nWe will call.\nBye.")
    click(page, "Undo")
    expect(wording.chip("End")).to_be_visible()


@pytest.mark.parametrize("order", ["ABC", "CBA", "BAC"])
def test_conditions_on_sentences_in_a_paragraph_leave_single_spaces(page, opening, order):
    wording, _ = opening("A. B. C. D.")
    for letter in order:
        wording.select(f"{letter}.")
        click(page, "Only if…")
        fill_in(page, {"Blank": "Urgent"}, "OK")
        settled(page)
        left = [f"{other}." for other in "ABCD" if other not in order[: order.index(letter) + 1]]
        expect_sent(page, " ".join(left))
    page.locator("#preview").get_by_role("switch").click()
    expect_sent(page, "A. B. C. D.")


def test_a_messages_condition_repeat_and_chosen_file_are_reopened(page, opening):
    _, file = opening(messages="  - user: Hello\n")
    write(file.parent, {"terms-b.md": "Basic terms", "terms-p.md": "Pro terms"})
    expect(page.get_by_role("treeitem", name="terms-p")).to_be_attached()
    click(page, "Add a message…")
    click(page, re.compile("^A file that depends on a blank"))
    fill_in(page, {"Drop-down and files": "Plan: terms-b.md and terms-p.md"}, "OK")
    expect(page.locator("#messages")).to_contain_text("Pro terms")
    click(page, "The file chosen by Plan, from mine")
    click(page, "Always send the first")
    expect(page.locator("#messages")).to_contain_text("Basic terms")

    click(card(page, "message 1"), "Send only if…")
    fill_in(page, {"Blank": "Seats", "Answer": "is at least", "Value": "2"}, "OK")
    click(page, "Only if Seats is at least 2")
    fill_in(page, {"Value": "5"}, "OK")
    expect(card(page, "message 1")).to_contain_text("Not sent with the preview's values.")
    click(page, "Only if Seats is at least 5")
    click(page, "Remove the condition")
    expect(page.locator("#messages")).to_contain_text("Basic terms")

    click(page, "Add a message…")
    click(page, re.compile("^Messages for each item of Topics"))
    click(page, "For each item of Topics")
    fill_in(page, {"For each of": "The table prices"}, "OK")
    expect(page.get_by_role("button", name="For each row of Prices")).to_be_visible()
    for _ in range(7):
        click(page, "Undo")
    expect(page.locator("#state")).to_have_text("Saved")


@pytest.mark.parametrize(
    ("start", "end", "pressed", "left"),
    [
        ("ne", "Tw", ["Delete"], "O\n{% if urgent %}\no\n{% endif %}\nThree"),
        ("wo", "Th", ["x"], "One\n{% if urgent %}\nTx\n{% endif %}\nree"),
        ("ne", "Th", ["Backspace"], "Oree"),
        ("Two", None, ["Backspace"] * 4, "On\n{% if urgent %}\nTwo\n{% endif %}\nThree"),
        ("Three", None, ["Backspace"] * 4, "One\n{% if urgent %}\nTw\n{% endif %}\nThree"),
        ("Two", "Two", ["Backspace"] * 3, "One\n\nThree"),
        ("{% if", None, ["x"], "One\nx\n{% if urgent %}\nTwo\n{% endif %}\nThree"),
        ("\nThree", None, ["x"], "One\n{% if urgent %}\nTwo\n{% endif %}\nx\nThree"),
    ],
)
def test_no_key_leaves_half_a_passage(page, opening, start, end, pressed, left):
    wording, _ = opening(PASSAGE)
    at = PASSAGE.index(start)
    wording.select_range(at, PASSAGE.index(end) + len(end) if end else at)
    keys(page, *pressed)
    wording.expect(left)


def test_half_a_passage_is_cut_without_its_tag_and_a_whole_one_with_both(page, opening):
    wording, _ = opening(PASSAGE + "{# why #}")
    wording.select("ne\n{% if urgent %}\nT")
    keys(page, "ControlOrMeta+x", "ControlOrMeta+End", "ControlOrMeta+v")
    wording.expect(text := "O\n{% if urgent %}\nwo\n{% endif %}\nThree{# why #}ne\nT")
    keys(page, "ControlOrMeta+a", "ControlOrMeta+c", "ControlOrMeta+End", "ControlOrMeta+v")
    wording.expect(text * 2)


@pytest.mark.skipif(IS_FIREFOX, reason="only Chromium lets a test drive an input method")
def test_an_input_method_composes_over_half_a_passage_and_is_undone_at_once(page, opening):
    wording, _ = opening(PASSAGE)
    wording.select("ne\n{% if urgent %}\nT")
    keyboard = page.context.new_cdp_session(page)
    for letters in ("n", "ni", "nihao"):
        keyboard.send("Input.imeSetComposition", {"text": letters, "selectionStart": 1, "selectionEnd": 1})
        expect_sent(page, f"O{letters}\nThree")
    keyboard.send("Input.insertText", {"text": "你好"})
    wording.expect("O你好\n{% if urgent %}\nwo\n{% endif %}\nThree")
    keys(page, "ControlOrMeta+z")
    assert "ni" not in wording.text


def test_the_keyboard_alone_puts_in_a_blank_and_changes_it(page, opening):
    wording, _ = opening("Dear")
    wording.type_at_end(" {{na")
    expect(page.get_by_role("option", name="Name", exact=True)).to_have_attribute("aria-selected", "true")
    keys(page, "Enter")
    expect(wording.chip("Name")).to_be_visible()
    keys(page, "ControlOrMeta+Enter")
    field(page, "How it prints").select_option(label="ALL CAPITALS")
    page.get_by_role("button", name="OK").press("Enter")
    expect(wording.box).to_be_focused()
    page.keyboard.type(",")
    expect_sent(page, "Dear ADA,")
    keys(page, "ArrowLeft", "Backspace")
    wording.expect("Dear ,")


def test_a_tag_that_no_dialog_has_shows_as_it_is_and_show_tags_shows_all(page, opening):
    text = "{{ name | center(9) }} {{ name }} {% if name.startswith('A') %}!{% endif %}"
    wording, _ = opening(text)
    expect(wording.box.locator(".tag")).to_have_text(["{{ name | center(9) }}", "{% if name.startswith('A') %}"])
    click(page, "Show tags")
    expect(wording.box).to_have_text(text)
    click(page, "Show tags")
    expect(wording.chip("Name")).to_be_visible()


def test_pasted_fields_look_as_pasted_and_one_question_covers_them(page, opening):
    wording, _ = opening("Hi")
    letter = " {{first_name}} {{Last Name}} {{NAME}}, ticket {#4521} {{first_name}}"
    wording.type_at_end("")
    paste(page, letter)
    expect(page.locator(".problem.offer")).to_have_count(1)
    expect(wording.box).to_have_text(f"Hi{letter}")
    click(page, "Keep them as text")
    expect_sent(page, f"Hi{letter}")
    expect(wording.box).to_have_text(f"Hi{letter}")
    click(page, "Undo")
    click(page, "Make them blanks")
    expect_sent(page, "Hi ⟦First name⟧ ⟦Last Name⟧ Ada, ticket {#4521} ⟦First name⟧")
    wording.fill("{{ Name }}")
    expect(page.locator(".problem.offer button").first).to_have_text("Use the blank “Name”")


def test_a_mistake_is_marked_at_its_place_and_speaks_of_labels(page, opening):
    wording, _ = opening("😀 line\n" * 300 + '{% if plan == "Gold" %}{{ seats * due }}{% endif %}\n' + "line\n" * 300)
    click(page, re.compile("mistakes?. Show where"))
    expect(wording.box.locator(".chip.error").last).to_have_text("Seats × Due")
    expect(wording.box.locator(".chip.error").last).to_be_in_viewport()
    said = " ".join(page.locator(".problem.error").all_inner_texts())
    assert "“Due” is a date" in said and "“Plan” can only be" in said and not set(said) & set("{}|=")


def test_undo_goes_back_through_fields_cards_fixes_and_both_tabs(page, opening):
    wording, file = opening(messages="  - user: One\n  - assistant: Two\n  - user: Three\n")
    field(page, "Description").press("End")
    page.keyboard.type(" More")
    wording.type_at_end("")
    paste(page, " {{ today | uper }}")
    click(page.get_by_role("region", name="Wording"), re.compile("upper"))
    wording.expect("Three {{ today | upper }}")
    click(page, "Move message 1 down")
    double_click(card(page, "message 1").get_by_role("button", name="Remove message 1"))
    field(page.locator("#preview"), "Name").fill("Grace")
    click(page, "YAML")
    expect(field(page, "YAML")).to_have_value(re.compile("messages:\n  - user: One\n  - user: .?Three"))
    field(page, "YAML").press("ControlOrMeta+End")
    page.keyboard.type("#")
    settled(page)
    last = field(page, "YAML").input_value()
    keys(page, *["ControlOrMeta+z"] * 5)
    expect(field(page, "YAML")).to_have_value(file.read_text().replace("Greet.", "Greet. More"))
    keys(page, *["ControlOrMeta+Shift+z"] * 5)
    expect(field(page, "YAML")).to_have_value(last)
    click(page, "More")
    click(page, "Discard unsaved changes")
    expect(page.locator("#state")).to_have_text("Saved")
    click(page.locator("#main"), "Undo")
    expect(field(page, "YAML")).to_have_value(last)


def test_undo_keeps_what_somebody_else_has_saved_since(page, opening):
    wording, file = opening("One\nTwo\nThree")
    wording.type_at_end(" mine")
    save(page)
    file.write_text(file.read_text().replace("One", "Theirs"))
    wording.expect("Theirs\nTwo\nThree mine")
    keys(page, "ControlOrMeta+z")
    wording.expect("Theirs\nTwo\nThree")


def test_random_edits_are_undone_and_redone_in_order(page, opening):
    """A model keeps the file's text after each step. Set PROMPTC_SEED for other edits."""
    chance = random.Random(os.environ.get("PROMPTC_SEED", "1"))
    wording, _ = opening("Dear {{ name }}, {% if urgent %}now {% else %}soon {% endif %}then.\n" + PASSAGE)

    def text():
        script = """async () => {
            const { state } = await import(new URL("static/studio/state.js", location));
            do await new Promise((done) => setTimeout(done)); while (state.busy);
            return state.file.text;
        }"""
        return page.evaluate(script)

    def in_wording(action):
        wording.box.click(position={"x": 2, "y": 2})
        tags = [found.span() for found in re.finditer(r"\{[{%].*?[%}]\}", wording.text)]
        places = [n for n in range(len(wording.text) + 1) if not any(start < n < end for start, end in tags)]
        first = chance.randrange(len(places))
        wording.select_range(places[first], places[min(first + chance.choice([0, 0, 3, 9]), len(places) - 1)])
        action()

    def use(button, then):
        click(page.locator(".tools"), button)
        click(page.get_by_role("dialog"), then)

    def in_field(label):
        field(page, label).click()
        page.keyboard.press("q")

    edits = [
        lambda: in_wording(lambda: page.keyboard.press(chance.choice(["x", "Enter", "Backspace", "Delete"]))),
        lambda: in_wording(lambda: page.keyboard.press(chance.choice(["Space", "Backspace", "ControlOrMeta+x"]))),
        lambda: in_wording(lambda: use("Blank", re.compile("^Seats"))),
        lambda: in_wording(lambda: use("Only if…", "OK")),
        lambda: in_field(chance.choice(["Title", "Description"])),
        lambda: (
            page.get_by_label(re.compile("^Move Seats"))
            .locator("visible=true")
            .and_(page.locator(":enabled"))
            .first.click()
        ),
    ]
    done, undone = [text()], []
    for _ in range(45):
        action = chance.choice(["edit", "edit", "edit", "undo", "undo", "redo"])
        if action == "edit":
            chance.choice(edits)()
            if text() != done[-1]:
                done, undone = [*done, text()], []
        elif action == "undo":
            page.keyboard.press("ControlOrMeta+z")
            undone += [done.pop()] if len(done) > 1 else []
        else:
            page.keyboard.press("ControlOrMeta+Shift+z")
            done += [undone.pop()] if undone else []
        assert text() == done[-1]
        assert wording.text.count("{% if") == wording.text.count("{% endif")
    keys(page, *["ControlOrMeta+z"] * len(done))
    expect(page.locator("#state")).to_have_text("Saved")


def test_a_renamed_choice_is_followed_by_its_chip_and_the_preview_and_so_is_its_undo(page, opening):
    wording, _ = opening('Hi{% if plan == "P" %}!{% endif %} {{ plan }}')
    field(page.locator("#preview"), "Name").fill("Grace")
    click(card(page, "Plan"), re.compile("^Plan"))
    field(page, "The AI gets").last.fill("Plus")
    keys(page, "Tab")
    expect_sent(page, "Hi! Plus")
    expect(wording.chip("Only if Plan is Pro")).to_be_visible()
    keys(page, "ControlOrMeta+z")
    expect(page.locator("#state")).to_have_text("Saved")
    expect(page.locator("#preview")).not_to_contain_text("Plus")
    choose(page.locator("#preview"), "Plan", "Basic")
    double_click(page.get_by_role("button", name="Keep as example"))
    expect(page.locator("#toast")).to_contain_text("Added under Examples")
    settled(page)
    expect(page.locator("#example option")).to_have_text(["Example 1", "Example 2", "My own values"])


def test_a_tables_value_stays_a_chip_while_the_table_cannot_be_read(page, opening):
    wording, file = opening("{{ prices[plan].Price }}")
    file.write_text(file.read_text().replace("prices.csv", "gone.csv"))
    expect(page.locator("#editor")).to_contain_text("gone.csv")
    wording.chip("Price for Plan in Prices").click()
    expect(page.locator("#toast")).to_contain_text("Its table has a mistake.")


def test_a_drop_down_that_becomes_yes_or_no_gets_its_choices_back(page, opening):
    _, file = opening("{{ plan }}")
    click(card(page, "Plan"), re.compile("^Plan"))
    for kind in ("Yes or no", "Text", "Drop-down"):
        choose(page, "Kind", kind)
        settled(page)
    page.keyboard.press("Control+s")
    expect(page.locator("#state")).to_have_text("Saved")
    expect(field(page.locator("#preview"), "Plan").locator("option")).to_contain_text(["Basic", "Pro"])
    assert "boolean" not in file.read_text().partition("seats")[0]


def test_a_pasted_newer_file_is_asked_about_and_a_damaged_one_is_refused(page, opening, studio):
    opening("Hi")
    drop(page, "#editor", {"rules.md": b"Old rules"})
    expect(page.locator("#messages")).to_contain_text("Old rules")
    script = """() => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File(["New rules"], "rules.md"));
        dispatchEvent(Object.assign(new Event("paste"), {clipboardData}));
    }"""
    page.evaluate(script)
    click(page, "Replace", within="Replace, or keep both?")
    expect(page.locator("#messages")).to_contain_text("New rules")
    for path in ("billing/policy.docx", "billing/prices.xlsx", "support/checklist.pdf", "code/architecture.png"):
        before = (studio.folder / path).read_bytes()
        assert studio.upload(path, path.partition("/")[2], b"\xffPK", use="replacement", if_taken="replace")["error"]
        assert (studio.folder / path).read_bytes() == before
    assert studio.upload("code/icon.png", "icon.png", PNG + b"\0", use="replacement", if_taken="replace")["replaced"]


def test_a_phone_has_room_for_the_chips_their_dialogs_and_undo(browser, studio):
    text = '{% if seats > 2 and plan == "P" %}{{ ((prices[plan].Price | float) * seats) | money("USD") }}{% endif %}'
    write(studio.folder, {"mine/phone.yaml": f"{HEAD}template: |\n  {text}\n"})
    with tab(browser, studio, "mine/phone.yaml", (360, 640)) as page:
        expect(page.get_by_role("button", name="Undo")).to_be_in_viewport(ratio=1)
        for chip in ("^Only if", "^Price for"):
            Wording(page).chip(re.compile(chip)).click()
            expect(page.get_by_role("dialog")).to_be_visible()
            boxes = "[document.documentElement, editor, document.querySelector('dialog')]"
            assert page.evaluate(f"{boxes}.every((box) => box.scrollWidth <= box.clientWidth)")
            assert IS_FIREFOX or serious_faults(page) == []
            click(page, "Cancel")


def test_without_codemirror_the_plain_box_says_why_and_its_buttons_work(browser, tmp_path):
    skipped = shutil.ignore_patterns("codemirror", "__pycache__")
    shutil.copytree(ROOT / "compiler/promptc", tmp_path / "install/promptc", ignore=skipped)
    folder = write(tmp_path / "catalog", {"a.yaml": "description: D.\narguments: {a: {type: boolean}}\ntemplate: Hi\n"})
    with running(folder, env={"PYTHONPATH": str(tmp_path / "install")}) as studio, tab(browser, studio) as page:
        expect(page.locator("#editor")).to_contain_text("could not fetch its editor with npm")
        box = page.get_by_role("textbox", name="Wording")
        click(page, "Only if…")
        click(page, "OK")
        expect(box).to_have_value("{% if a %}\nHi\n{% endif %}")
        page.keyboard.press("ControlOrMeta+z")
        expect(box).to_have_value("Hi")
