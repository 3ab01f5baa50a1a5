"""The studio as an author uses it, in a real browser."""

import base64
import re
import shutil

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from support import EXAMPLE, PNG, ROOT, connect, diagnostics, write
from support.author import card, click, drop, expect_sent, field, paste, save, type_at_end
from support.model import model_server
from support.studio import IS_FIREFOX, Wording, running, serious_faults, settled, tab

HELLO = "title: Hello\ndescription: Greet.\ntags: [writing]\ntemplate: |\n  Hello\n"
PRICES = b"Plan,Unit price\nBasic,9.50\nPro,25.00\n"


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """The example catalog. A test changes only files of its own in it."""
    with running(shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("studio") / "catalog")) as studio:
        yield studio


@pytest.fixture
def hello(browser, studio, request):
    """A page that shows a small prompt, and that prompt's file."""
    path = f"mine/{request.node.originalname[5:45]}.yaml"
    write(studio.folder, {path: HELLO})
    with tab(browser, studio, path) as page:
        yield page, studio.folder / path


def test_a_new_author_follows_the_tutorial_from_no_folder_to_a_prompt_in_a_client(browser, tmp_path):
    tutorial = (ROOT / "docs/authors/tutorial.md").read_text(encoding="utf-8")
    assert "```yaml" not in tutorial and "{" not in tutorial
    [letter] = re.findall(r"(?ms)^```text\n(.*?)\n^```", tutorial)
    with running(tmp_path / "catalog") as studio, tab(browser, studio) as page:
        click(page, "New prompt")
        page.keyboard.type("Thank-you note\n")
        expect(field(page, "Description")).to_be_focused()
        expect(page.get_by_role("treeitem", name="Thank-you note")).to_contain_text("not finished")
        page.keyboard.type("Thank a customer for their order.")
        Wording(page).focus()
        paste(page, letter)

        Wording(page).select("the customer")
        click(page, "Blank")
        click(page, re.compile("^New blank"))
        field(page, "What do people fill in?").fill("Customer")
        click(page, "Add", within="New blank")
        Wording(page).expect(re.compile("{{ customer }}"))
        Wording(page).select("warm")
        click(page, "Blank")
        click(page, re.compile("^New blank"))
        field(page, "What do people fill in?").fill("Tone")
        page.select_option("#dialog-kind", label="Drop-down")
        field(page, "Choices, one a line").fill("warm\nformal")
        click(page, "Add", within="New blank")
        Wording(page).expect(re.compile("{{ tone }}"))

        Wording(page).select("Use their first name.")
        click(page, "Only if…")
        click(page, "OK")
        preview = page.locator("#preview")
        field(preview, "Customer").fill("Ada")
        field(preview, "Tone").select_option("warm")
        expect(page.locator("#messages")).to_contain_text(re.compile("warm thank-you note to Ada.*first name", re.S))
        click(page, "Keep as example")
        expect(card(page, "Example 1")).to_be_visible()
        drop(page, "#editor", {"logo.png": PNG})
        expect(page.locator("#messages img")).not_to_have_js_property("naturalWidth", 0)
        save(page)

        click(page, "Connect")
        click(page, "Connect", within="Use these prompts")
        expect(page.get_by_role("dialog").get_by_role("alert")).to_have_text("Choose your app.")
        expect(page.get_by_role("dialog")).not_to_contain_text(tmp_path.name)
        page.get_by_label("Claude Code").check()
        click(page, "Connect", within="Use these prompts")
        click(page, "Close", within="Connected")
    assert "catalog" in (tmp_path / ".mcp.json").read_text()
    assert diagnostics(tmp_path / "catalog") == []
    # The client runs in another thread, because Playwright has this one's event loop.
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connect(tmp_path / "catalog")) as client:
        values = {"customer": "Grace", "tone": "formal"}
        image, text = portal.call(client.get_prompt, "thank-you-note", values).messages
    assert base64.b64decode(image.content.data) == PNG
    assert text.content.text == "Write a short, formal thank-you note to Grace.\nSign it from the support team."


def test_whatever_is_pasted_is_what_the_model_gets(hello):
    page, file = hello
    letter = (
        '\tDear Ada,\r\n\r\nlink: https://example.com/#a\r\n•\u00a0“Yes”  \r\n---\r\n{"a": {"b": 1}} {{"c"}} {#7} 5{%'
    )
    Wording(page).focus()
    page.keyboard.press("ControlOrMeta+a")
    paste(page, letter + "\vRegards", with_picture=True)
    expect_sent(page, letter.replace("\r\n", "\n") + "\nRegards")
    save(page, "Meta+s")
    assert "image" not in file.read_text(encoding="utf-8")
    Wording(page).focus()
    page.keyboard.press("ControlOrMeta+z")
    expect_sent(page, "Hello")


@pytest.mark.skipif(IS_FIREFOX, reason="without a screen, its clipboard holds no pictures")
def test_a_screenshot_is_attached_wherever_the_focus_is(hello):
    page, _ = hello
    page.focus("#search")
    paste(page, with_picture=True)
    expect(page.locator("#messages img")).to_have_js_property("naturalWidth", 4)


@pytest.mark.skipif(IS_FIREFOX, reason="only Chromium lets a test drive an input method")
def test_an_input_method_composes_on_an_empty_line_while_the_preview_follows(hello):
    page, _ = hello
    type_at_end(page, "\n")
    keyboard = page.context.new_cdp_session(page)
    for letters in ("n", "ni", "nihao"):
        keyboard.send("Input.imeSetComposition", {"text": letters, "selectionStart": 1, "selectionEnd": 1})
        expect_sent(page, f"Hello\n{letters}")
    keyboard.send("Input.insertText", {"text": "你好"})
    expect_sent(page, "Hello\n你好")


def test_undo_in_another_field_or_after_an_outside_change_takes_back_nothing_else(hello):
    page, file = hello
    type_at_end(page, " there")
    page.keyboard.press("Meta+k")
    expect(page.locator("#search")).to_be_focused()
    page.keyboard.press("ControlOrMeta+z")
    settled(page)
    Wording(page).expect("Hello there")

    file.write_text(HELLO + "  Their line\n")
    Wording(page).expect("Hello there\nTheir line")
    Wording(page).focus()
    page.keyboard.press("ControlOrMeta+z")
    settled(page)
    Wording(page).expect(re.compile("Their line"))


def test_any_words_between_braces_can_become_a_blank(hello):
    page, _ = hello
    Wording(page).fill("{{ customer's name }}: {{order-id}}, {{ due date }}. Thanks, {{ customer's name }}.")
    click(page, "Make them blanks")
    expect_sent(page, "⟦Customer's name⟧: ⟦Order-id⟧, ⟦Due date⟧. Thanks, ⟦Customer's name⟧.")


def test_a_blank_is_renamed_changed_moved_and_removed_in_its_card(hello):
    page, file = hello
    file.write_text(
        HELLO.replace("  Hello", "  Hi {{ who }}, {{ day }}")
        + "arguments:\n  day: When.\n  who: A name.  # note\nmeta: {a: b}\n"
    )
    click(card(page, "Who"), re.compile("^Who"))
    for taken in ("today", "company"):
        field(page, "Name in the wording").fill(taken)
        page.keyboard.press("Tab")
        expect(page.locator("#toast")).to_have_text(f"The name {taken} is taken.")
    field(page, "Name in the wording").fill("guest")
    page.keyboard.press("Tab")
    Wording(page).expect("Hi {{ guest }}, {{ day }}")
    field(page, "Kind").select_option(label="Drop-down")
    field(page, "Choices").fill("Ada\nGrace")
    field(page, "If left empty").select_option("Grace")
    page.get_by_label("Show people other words").check()
    field(page, "People see").last.fill("Ms Hopper")
    expect(field(page.locator("#preview"), "Guest").locator("option")).to_have_text(["Ada", "Ms Hopper"])
    click(page, "Move Guest up")
    click(page, "Remove Day")
    click(page, "Undo")
    expect(card(page, "Day")).to_be_visible()
    expect(page.locator("#editor")).to_contain_text("Also set here: meta")
    save(page)
    text = file.read_text()
    assert text.index("guest:") < text.index("day: When.") and "# note" in text and text.endswith("meta: {a: b}\n")


@pytest.mark.parametrize("required", ["yes", "no"])
def test_every_condition_that_is_offered_builds(hello, required):
    page, file = hello
    kinds = ["type: text", "type: number", "type: date", "type: list", "type: boolean", "choices: ['Say \"A\"', B]"]
    blanks = "".join(f"  b{n}: {{{kind}, required: {required}}}\n" for n, kind in enumerate(kinds))
    file.write_text(f"{HELLO}arguments:\n{blanks}")
    expect(card(page, "B5")).to_be_visible()
    script = """async (blanks) => {
        const { askForCondition } = await import(new URL("static/studio/wording/conditions.js", location));
        const set = (id, value) => {
            const control = document.getElementById(`dialog-${id}0`);
            if (control) Object.assign(control, {value}).dispatchEvent(new Event("input"));
        };
        const conditions = [];
        for (const [name, value] of blanks) {
            for (let n = 0, total = 1; n < total; n++) {
                const asked = askForCondition({loops: []});
                set("blank", name);
                const tests = document.getElementById("dialog-test0").options;
                total = tests.length;
                set("test", tests[n].value);
                set("value", value);
                set("end", value);
                document.querySelector("dialog .primary").click();
                conditions.push((await asked).test);
            }
        }
        return conditions;
    }"""
    conditions = page.evaluate(script, [[f"b{n}", v] for n, v in enumerate(["é\\", "2.5", "2030-01-01", "x", "", "B"])])
    Wording(page).fill("Hi\n" + "\n".join(f"{{% if {condition} %}}x{{% endif %}}" for condition in conditions))
    settled(page)
    assert len(conditions) >= 25
    expect(page.locator(".cm-content .tag")).to_have_count(0)
    assert page.locator(".problem").all_text_contents() == []


def test_a_dropped_table_gives_a_drop_down_a_value_and_repeated_messages(hello):
    page, _ = hello
    drop(page, "#editor", {"Plans.csv": PRICES})
    click(page, re.compile("^A table to look"))
    expect(card(page, "plans")).to_contain_text("2 rows")
    type_at_end(page, " ")
    click(page, "Table value")
    click(page, "Put in")
    field(page.locator("#preview"), "Plan").select_option("Pro")
    expect_sent(page, "Hello 25.00")
    click(page, "Add a message…")
    click(page, re.compile("^Messages for each row of plans"))
    Wording(page, "Wording of message 1.2").fill("EUR ")
    click(card(page, "message 1.2"), "Blank")
    click(page, re.compile("^Unit price"))
    expect(page.locator("#messages .bubble")).to_have_text(["Basic", "EUR 9.50", "Pro", "EUR 25.00", "Hello 25.00"])

    drop(page, "#editor", {"broken.docx": b"\xff", "Plans.csv": PRICES.replace(b"25", b"30")})
    click(page, re.compile("^A table to look"))
    click(page, "Replace", within="Replace, or keep both?")
    expect(page.get_by_role("dialog", name="Not added")).to_contain_text("broken.docx")
    expect_sent(page, "Hello 30.00")


@pytest.mark.skipif(IS_FIREFOX, reason="Playwright is not told when a stock Firefox asks for a file")
def test_the_table_value_button_asks_for_a_table_if_there_is_none(hello):
    page, _ = hello
    type_at_end(page, " ")
    click(page, "Table value")
    with page.expect_file_chooser() as asked:
        click(page, "Choose a spreadsheet…")
    asked.value.set_files({"name": "Fees.csv", "mimeType": "text/csv", "buffer": PRICES})
    field(page, "Row").select_option("Pro")
    click(page, "Put in")
    expect_sent(page, "Hello 25.00")


def test_the_form_speaks_of_blanks_and_quotes_the_author_to_the_letter(hello):
    page, file = hello
    file.write_text(HELLO + "  {{ argument }}\narguments:\n  argument: {required: yes, default: x}\n")
    expect(page.locator(".problem")).to_contain_text("“Must be filled in” does not go with “If left empty”.")
    click(page, "YAML")
    expect(page.locator(".problem")).to_contain_text("A required argument would never use its default.")
    click(page, "Form")
    file.write_text(HELLO + "  An argument\nexamples:\n  - contains: A variable\n")
    expect(page.locator(".problem")).to_contain_text(re.compile("A variable.*An argument", re.S))


def test_advice_in_the_form_names_its_fields_and_not_the_files_keys(hello):
    page, file = hello
    file.write_text(
        HELLO
        + "  {% if note %}!{% endif %}{% if plan == 'pro' %}{{ day }}{{ key }}{% endif %}\n"
        + "arguments:\n  note: Anything else.\n  plan: Which?\n  day: {default: today}\n  key: {default: empty}\n"
    )
    for advice in (
        "If it may be left blank, untick “Must be filled in”.",
        "Make it a drop-down, or ignore capitals",
        "“If left empty” is plain text",
        "For nothing at all, empty this and untick “Must be filled in”.",
    ):
        expect(page.locator(".problem", has_text=advice)).to_have_count(1)
    expect(page.locator(".problem", has_text="required: no")).to_have_count(0)


def test_the_warning_on_an_office_file_is_ended_by_the_field_that_it_names(hello):
    page, _ = hello
    drop(page, "#editor", {"Slides.pptx": b"PK\x03\x04\0"})
    expect(page.locator(".problem")).to_contain_text("choose “The file itself” under “Send as”")
    field(page, "Send as").select_option(label="The file itself")
    expect(page.locator(".problem")).to_have_count(0)


def test_two_prompts_with_one_title_in_one_folder_are_told_apart(hello):
    page, file = hello
    write(file.parent, dict.fromkeys(["one.yaml", "two.yaml"], HELLO.replace("title: Hello", "title: Alike")))
    expect(page.get_by_role("treeitem", name="Alike")).to_have_text(["Alike (one.yaml)", "Alike (two.yaml)"])


def test_one_drop_down_serves_a_condition_and_a_price_that_is_typed_after_it(hello):
    page, file = hello
    file.write_text(HELLO + "arguments:\n  tier: {choices: [Basic, Pro]}\n  spare: Not needed.\n")
    click(page, "Remove the blank “Spare”")
    drop(page, "#editor", {"Tiers.csv": PRICES})
    click(page, re.compile("^A table to look"))
    expect(card(page, "tiers")).to_contain_text("2 rows")
    type_at_end(page, "\nWe will call.")
    click(page, "Only if…")
    field(page, "Value").select_option("Pro")
    click(page, "OK")
    Wording(page).expect(re.compile("endif"))
    page.keyboard.type("\nEUR ")
    click(page, "Table value")
    click(page, "Put in")
    field(page.locator("#preview"), "Tier").select_option("Basic")
    expect_sent(page, "Hello\nEUR 9.50")
    field(page.locator("#preview"), "Tier").select_option("Pro")
    expect_sent(page, "Hello\nWe will call.\nEUR 25.00")


def test_a_mistake_is_mended_at_its_field_and_unreadable_yaml_is_shown_as_text(hello):
    page, file = hello
    type_at_end(page, " 😀 {{ today | uper }}")
    click(page.get_by_role("region", name="Wording"), re.compile("upper"))
    Wording(page).expect("Hello 😀 {{ today | upper }}")
    save(page)
    file.write_text(broken := "title: 'Hello\ntemplate: Hi\n")
    expect(field(page, "YAML")).to_have_value(broken)
    field(page, "YAML").fill(HELLO)
    click(page, "Form")
    expect(field(page, "Title")).to_have_value("Hello")


def test_a_clash_is_chosen_and_the_other_side_comes_back_from_the_history(hello):
    page, file = hello
    type_at_end(page, " mine")
    settled(page)
    file.write_text(HELLO.replace("  Hello", "  Hello theirs"))
    click(page, "Compare and choose")
    expect(field(page, "Their changes").locator("ins")).to_contain_text("theirs")
    click(page, "Keep theirs")
    Wording(page).expect("Hello theirs")
    click(page, "History")
    page.get_by_label("never saved").check()
    click(page, "Restore this version")
    expect(page.locator("#toast")).to_contain_text("Restored")
    assert file.read_text() == HELLO.replace("  Hello", "  Hello mine")


def test_history_opens_on_the_version_that_undoes_the_last_save(hello):
    page, file = hello
    type_at_end(page, " there")
    settled(page)
    save(page)
    click(page, "History")
    expect(page.get_by_role("radio", name=re.compile("^Before"))).to_be_checked()
    expect(field(page, "Changes").locator("del")).to_contain_text("there")
    page.get_by_label("Current version").check()
    click(page, "Restore this version")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Choose an earlier one")
    click(page, "Close")
    click(page, "History")
    click(page, "Restore this version")
    expect(page.locator("#toast")).to_contain_text("Restored")
    assert file.read_text() == HELLO


def test_a_second_tab_shares_unsaved_text_and_leaves_the_caret_alone(hello):
    page, file = hello
    type_at_end(page, " again")
    settled(page)
    second = page.context.new_page()
    second.goto(page.url)
    Wording(second).expect("Hello again")
    type_at_end(second, " and again")
    Wording(page).expect("Hello again and again")
    assert Wording(page).caret == len("Hello again")
    assert file.read_text() == HELLO


def test_a_prompt_is_renamed_duplicated_deleted_and_brought_back(hello):
    page, file = hello

    def choose(item, typed):
        click(page, "More")
        click(page, item)
        expect(page.get_by_role("dialog")).to_be_visible()
        page.keyboard.type(typed)

    type_at_end(page, " there")
    choose("Rename or move…", "\n")
    expect(page.get_by_role("dialog", name="Rename or move")).to_be_visible()
    click(page, "Cancel")
    old_link, places_visited = page.evaluate("[location.hash, history.length]")
    choose("Rename or move…", "Greeting\n")
    expect(page.locator("#path")).to_have_text("mine / greeting.yaml")
    expect(field(page, "Title")).to_have_value("Greeting")
    assert not file.exists()
    settled(page)
    assert page.evaluate("history.length") == places_visited
    page.keyboard.press("Control+z")
    Wording(page).expect("Hello")
    expect(field(page, "Title")).to_have_value("Greeting")
    page.keyboard.press("Control+y")
    Wording(page).expect("Hello there")
    page.evaluate("link => location.hash = link", old_link)
    expect(page).to_have_url(re.compile("greeting.yaml"))
    settled(page)
    Wording(page).expect("Hello there")

    choose("Duplicate…", "Reply\n")
    expect(page.get_by_role("dialog")).to_contain_text("taken by “Reply to a customer” (support/reply.yaml)")
    field(page, "Title of the copy").fill("Twin")
    page.keyboard.press("Enter")
    expect(page.locator("#path")).to_have_text("mine / twin.yaml")
    type_at_end(page, " unsaved")
    choose("Delete…", "")
    click(page, "Delete", within="Delete")
    expect(page.locator("#toast")).to_contain_text("Deleted “Twin”.")
    expect(page.get_by_role("treeitem", name="twin")).to_have_count(0)
    assert not file.with_name("twin.yaml").exists()
    click(page, "Deleted files")
    click(page, re.compile("^Twin Deleted .*, from mine"))
    expect(field(page, "Title")).to_have_value("Twin")


def test_a_file_that_is_deleted_elsewhere_can_be_put_back(hello):
    page, file = hello
    file.write_text(text := HELLO + "  Only mine\n")
    expect_sent(page, "Hello\nOnly mine")
    file.unlink()
    click(page, "Put it back")
    expect(page.locator("#state")).to_have_text("Saved")
    assert file.read_text() == text


def test_shared_text_names_the_prompts_that_it_changes_before_it_is_saved(browser, studio):
    before = (studio.folder / "_shared/voice.md").read_text()
    with tab(browser, studio, "_shared/voice.md") as page:
        page.get_by_role("radio", name="Reply to a customer").check()
        type_at_end(page, "Sign as {{ company }}.")
        expect(page.locator("#messages")).to_contain_text(re.compile("Sign as Acme.*money back", re.S))
        click(page, "Save")
        expect(page.get_by_role("dialog", name="This changes")).to_contain_text("Reply to a customer")
        click(page, "Cancel")
        click(page, "More")
        click(page, "Discard unsaved changes")
        Wording(page).expect(before)
    assert (studio.folder / "_shared/voice.md").read_text() == before


def test_my_own_values_outlast_an_example_and_are_what_is_copied(browser, studio):
    with tab(browser, studio, "support/reply.yaml") as page:
        message = field(page.locator("#preview"), "Message")
        message.fill("")
        click(page, "Copy")
        expect(page.locator("#toast")).to_have_text("Fill in Message first.")
        message.fill("My own words")
        page.select_option("#example", label="An urgent case")
        expect(page.get_by_role("switch")).to_be_checked()
        page.get_by_role("switch").click()
        expect(page.locator("#example option:checked")).to_have_text("An example, changed")
        page.select_option("#example", label="My own values")
        expect(message).to_have_value("My own words")
        click(page, "Copy")
        expect(page.locator("#toast")).to_have_text("Copied.")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied.startswith("--- support/policies/eu.md ---\n") and copied.endswith("My own words")


def test_a_spreadsheet_dropped_on_the_list_is_imported_after_its_report(browser, studio):
    with tab(browser, studio) as page:
        drop(page, "#list", {"ours.csv": b"Title,Prompt,Tags,Description\nFarewell,Say goodbye kindly,writing,Part.\n"})
        expect(field(page, "Report")).to_contain_text(re.compile("farewell", re.I))
        assert not list(studio.folder.glob("[Ff]arewell.yaml"))
        click(page, "Import 1 prompt")
        Wording(page).expect("Say goodbye kindly")


def test_the_wording_is_searched_and_a_prompt_opened_by_keyboard(browser, studio):
    with tab(browser, studio) as page:
        page.keyboard.press("Control+k")
        page.keyboard.type("OFFER nothing above")
        expect(page.get_by_role("treeitem")).to_have_text(["support", "Reply to a customer"])
        for key in ("ArrowDown", "End", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#path")).to_have_text("support / reply.yaml")


def test_nothing_an_author_wrote_is_run_as_markup(hello):
    page, file = hello
    markup = "<img id=planted src=x onerror=alert(1)>"
    text = (
        f"title: {markup}\ndescription: {markup}\ntags: [{markup}]\narguments:\n  a: {markup}\nmessages:\n"
        f"  - resource: x.html\n  - user: {markup}\n  - link: javascript:alert(1)\n"
    )
    write(file.parent, {"x.html": markup, file.name: text})
    for place in ("#result h3", "#try", "#messages details", ".cm-content"):
        expect(page.locator(place)).to_contain_text(markup)
    expect(page.locator("#planted, #messages a")).to_have_count(0)


@pytest.mark.parametrize("size", [(360, 640), (768, 1024), (1024, 768)])
def test_a_narrow_screen_reaches_save_the_result_and_the_list(browser, studio, size):
    is_phone = size[0] < 700
    with tab(browser, studio, "support/reply.yaml", size) as page:
        expect(page.get_by_role("button", name="Save", exact=True)).to_be_in_viewport(ratio=1)
        if is_phone:
            click(page, "Preview")
        expect(page.locator("#messages")).to_be_in_viewport()
        click(page, "Prompts" if is_phone else "All prompts")
        page.get_by_role("treeitem", name="Code review").click()
        expect(field(page, "Title")).to_have_value("Code review")
        assert page.evaluate("[document.documentElement, editor].every((box) => box.scrollWidth <= box.clientWidth)")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_fault(browser, studio, scheme):
    if IS_FIREFOX:
        pytest.skip("the markup is the same as in Chromium")
    with tab(browser, studio) as page:
        page.emulate_media(color_scheme=scheme)
        for path in ("promptc.yaml", "_shared/voice.md", "billing/price_question.yaml"):
            page.goto(f"{studio.url}#file={path}")
            expect(page.locator("#path")).to_have_attribute("title", path)
            for fold in page.locator(".fold").all():
                fold.click()
            assert serious_faults(page) == []
        type_at_end(page, "{{ today | uper }} {{ nobody }}")
        expect(page.locator(".problem.offer").first).to_be_visible()
        assert serious_faults(page) == []
        click(page, "More")
        click(page, "Discard unsaved changes")
        for name in ("History", "New prompt", "Only if…"):
            click(page, name)
            expect(page.get_by_role("dialog")).to_be_visible()
            assert serious_faults(page) == []
            page.keyboard.press("Escape")


def test_the_page_says_how_to_go_on_when_the_studio_has_stopped(browser, tmp_path):
    with running(write(tmp_path / "catalog", {"hello.yaml": HELLO})) as studio, tab(browser, studio) as page:
        type_at_end(page, " kept")
        settled(page)
        studio.process.terminate()
        expect(page.locator("#offline")).to_contain_text("Start it again")
        expect(Wording(page).box).to_be_disabled()
    with running(studio.folder) as again:
        assert "Hello kept" in again.edit("hello.yaml")["text"]


def test_the_model_answers_the_new_wording_beside_an_earlier_one_and_can_be_stopped(browser, tmp_path):
    folder = write(tmp_path / "catalog", {"hello.yaml": HELLO})
    with model_server() as server, running(folder, env=server.environment) as studio, tab(browser, studio) as page:
        type_at_end(page, " <b>there</b>")
        click(page, "Ask the model…")
        field(page, "Compare with").select_option(label="The saved version")
        assert server.requests == []
        click(page, "Ask")
        expect(page.locator("#asking .bubble")).to_have_text(["Hello <b>there</b>", "Hello"])
        expect(field(page, "As it is now")).to_contain_text("1,200 tokens in")
        type_at_end(page, "!")
        expect(field(page, "Out of date")).to_contain_text("Hello <b>there</b>")
        save(page)
        field(page, "Compare with").select_option(label=page.locator("option", has_text="Before").inner_text())
        click(page, "Ask")
        expect(page.get_by_role("article", name="Before").locator(".bubble")).to_have_text("Hello")
        expect(field(page, "As it is now")).to_contain_text("1,200 tokens in")
        for word, shown in (("401", "whoever set up promptc"), ("hang", "hang")):
            Wording(page).fill(word)
            settled(page)
            click(page, "Ask")
            expect(field(page, "As it is now")).to_contain_text(shown)
        click(page, "Stop")
        expect(field(page, "As it is now")).to_contain_text("Stopped.")
        assert server.environment["OPENAI_API_KEY"] not in page.content() + studio.api("about").content.decode()


def test_a_choice_that_is_overwritten_takes_its_condition_and_its_default_along(hello):
    page, file = hello
    text = HELLO + "  {% if tone == '@' %}Smile.{% endif %}\narguments:\n  tone: {choices: [@, cool], default: @}\n"
    file.write_text(text.replace("@", "warm"))
    card(page, "Tone").get_by_text("tone", exact=True).click()
    field(page, "Choices").press("ControlOrMeta+Home")
    page.keyboard.press("Shift+End")
    page.keyboard.press("Delete")
    page.keyboard.type("kind")
    page.keyboard.press("ControlOrMeta+s")
    Wording(page).expect(re.compile("tone == 'kind'"))
    settled(page)
    expect(page.locator(".problem")).to_have_count(0)
    assert file.read_text() == text.replace("@", "kind")


@pytest.mark.parametrize(
    ("keys", "choices"),
    [
        ("Shift+ArrowDown Delete Enter ArrowUp a ArrowDown End e r Enter b", "a, warmer, b, cool"),
        ("Shift+ArrowDown Delete End e r ArrowDown End Enter b", "warmer, cool, b"),
        ("ArrowDown a Enter End e r", "dry, a, warmer, cool"),
    ],
)
def test_a_choice_that_is_overwritten_is_followed_while_others_come_and_go(hello, keys, choices):
    page, file = hello
    text = HELLO + "  {% if tone == '@' %}Smile.{% endif %}\narguments:\n  tone: {choices: [#], default: @}\n"
    file.write_text(text.replace("@", "warm").replace("#", "dry, warm, cool"))
    card(page, "Tone").get_by_text("tone", exact=True).click()
    field(page, "Choices").press("ControlOrMeta+Home")
    for key in (*keys.split(), "ControlOrMeta+s"):
        page.keyboard.press(key)
    Wording(page).expect(re.compile("tone == 'warmer'"))
    settled(page)
    assert file.read_text() == text.replace("@", "warmer").replace("#", choices)


def test_a_deleted_prompt_whose_name_is_taken_asks_for_another(browser, studio):
    studio.add({"mine/twice.yaml": HELLO.replace("Hello", "The first")})
    studio.call("delete", path="mine/twice.yaml")
    studio.add({"mine/twice.yaml": HELLO})
    with tab(browser, studio, "mine/twice.yaml") as page:
        click(page, "Deleted files")
        click(page, re.compile("The first"), within="Deleted files")
        field(page, "Bring it back as").fill("Once")
        click(page, "Restore")
        expect(field(page, "Title")).to_have_value("Once")
        expect_sent(page, "The first")


def test_each_browser_has_its_own_unsaved_text(browser, studio, hello):
    page, file = hello
    with tab(browser, studio, file.relative_to(studio.folder).as_posix()) as other:
        type_at_end(page, " there")
        settled(page)
        field(other, "Title").fill("Halfway thr")
        settled(other)
        page.keyboard.press("ControlOrMeta+s")
        Wording(other).expect("Hello there")
        expect(field(other, "Title")).to_have_value("Halfway thr")
    assert file.read_text() == HELLO.replace("  Hello", "  Hello there")
