"""A PDF gives the words that a viewer shows, where it shows them."""

import re

from promptc.compile.documents.pdf import read
from support import write
from support.documents import PICTURE, pdf, placed
from support.inline import inline

STRIPES = "q 600 0 0 800 0 0 cm BI /W 400 /H 1 /BPC 8 /CS /G /F /AHx ID " + "00ff" * 200 + "> EI Q "


def cells(text):
    return [re.split(" {2,}", line) for line in text.splitlines() if line]


def test_cells_stand_in_their_rows_and_columns_in_whatever_order_they_were_drawn():
    rows = [["Plan", "Days", "Fee"], ["Basic plan", "14", "5 EUR"], ["Pro", "", "none"], ["Team", "1.1", "9"]]
    drawn = [placed(cell, 50 + 90 * x, 640 - 14 * y) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    orders = drawn, drawn[::-1], drawn[::3] + drawn[1::3] + drawn[2::3], drawn + drawn
    first, *others = read(pdf(*map("".join, orders))).text.strip().split("\n\n")
    assert others == [first] * 3
    assert cells(first) == [list(filter(None, row)) for row in rows]
    lines = first.splitlines()
    assert lines[0].index("Fee") == lines[1].index("5 EUR") == lines[2].index("none")


def test_words_keep_their_meaning():
    pages = {
        "10⁶ units": placed("10") + placed("6", 61.2, 704, 6) + placed("units", 67.5),
        "a well-\nknown name": placed("a well-") + placed("known name", y=688),
        "Turned page": "BT /F 10 Tf 0 1 -1 0 100 100 Tm (Turned page) Tj ET ",
        "Card 4111…": placed("Card 4111222233334444") + "0 g 97.2 695 100 16 re f ",
    }
    assert read(pdf(*pages.values())).text.strip().split("\n\n") == list(pages)
    assert cells(read(pdf("BT /F 10 Tf 40 Tc 50 700 Td (123) Tj ET ")).text) == [["1", "2", "3"]]


def test_any_covered_digits_of_a_number_leave_a_mark():
    number, width = "90417285", 5.56
    spans = [(start, start + length) for length in (1, 2, 3) for start in range(len(number) - length + 1)]
    covers = [f"{grey} g {50 + a * width} 695 {(b - a) * width} 16 re f " for grey in (0, 1) for a, b in spans]
    text = read(pdf(*(placed(number) + cover for cover in covers))).text
    assert text.strip().split("\n\n") == 2 * [f"{number[:a]}…{number[b:]}" for a, b in spans]


def test_words_with_a_line_through_them_are_marked_and_those_on_other_lines_are_not():
    words = placed("30") + placed("14 days", 61.2)
    pages = {
        "~~30~~14 days": words + "50 702.5 11 0.6 re f ",
        "~~Old fee~~": placed("Old fee") + "0.5 w 50 703 m 82.5 703 l S ",
        "Underlined": placed("Underlined") + "50 698.5 48 0.6 re f ",
        "On a grid": placed("On a grid") + "0.2 w 20 703 m 400 703 l S ",
    }
    assert read(pdf(*pages.values())).text.strip().split("\n\n") == list(pages)


def test_arabic_keeps_its_order_and_that_of_a_lam_and_an_alef_whether_they_are_one_glyph_or_two():
    glyphs = {"s": "س", "X": "لا", "m": "م", "a": "ا", "l": "ل"}
    page = placed("lam mXs") + placed("25", 20)  # drawn from the left, and read from the right
    assert cells(read(pdf(page, glyphs=glyphs)).text) == [["سلام مال", "25"]]


def test_text_that_no_viewer_shows_is_left_out():
    secret = placed("Secret 55", y=600)
    hidden = [
        placed("Secret 55", x=700),
        f"q 0 0 10 10 re W n {secret} Q ",
        f"q 1 g {secret} Q ",
        f"q 0.99 g {secret} Q ",
        f"q 3 Tr {secret} Q ",
        f"{secret} 40 595 100 16 re f ",
        f"{secret} q 1 g 40 595 100 16 re f Q ",
    ]
    covered = f"{secret} q 1 g 40 595 100 16 re f Q " + placed("Open 70", y=600)
    on_dark = "40 695 100 16 re f 1 g " + placed("Shown")
    text = read(pdf(*(placed("Shown") + page for page in hidden), covered, on_dark))
    assert text.text.split("\n\n") == ["Shown"] * len(hidden) + ["Open 70", "Shown\n"]
    assert text.pages_with_unseen_text == list(range(1, len(hidden) + 2))


def test_a_scan_keeps_its_recognised_text_and_one_without_is_marked():
    text = read(pdf(STRIPES + "3 Tr " + placed("On top"), placed("Underneath") + STRIPES, PICTURE))
    assert text.text == "On top\n\nUnderneath\n\n[Page 3 is a picture, so its text is left out.]\n"
    assert (list(text.unread), text.pages_with_unseen_text) == (["pictures"], [])


def test_a_filled_form_is_read_but_not_its_hidden_fields():
    def widget(name, x, more):
        return f"<</Type /Annot /Subtype /Widget /T ({name}) /DA (/Helv 10 Tf) /Rect [{x} 696 {x + 40} 710] {more}>>"

    notes = widget("a", 100, "/FT /Tx /F 4 /V (Oslo)") + widget("b", 200, "/FT /Tx /F 32 /V (Secret)")
    notes += widget("c", 300, "/FT /Btn /F 4 /V /Yes /AS /Yes /AP <</N <</Yes <<>>>>>>") + widget(
        "d", 400, "/FT /Btn /F 4"
    )
    notes += widget("e", 450, "/FT /Ch /F 4 /Opt [(Rail) [(a) (By air)] (Sea)] /V (a)")
    assert cells(read(pdf(placed("City:"), notes=notes)).text) == [["City:", "Oslo", "☒", "☐", "By air"]]


def test_a_character_without_a_meaning_is_marked():
    text = read(pdf(placed("x ab"), glyphs={"a": "\x07", "b": "\ue123"}))
    assert (text.text, list(text.unread)) == ("x \ufffd\ufffd\n", ["symbols"])


def test_sending_the_file_itself_warns_of_its_unseen_text(tmp_path):
    content = pdf(placed("Shown") + "1 g " + placed("Secret", y=600))
    write(tmp_path, {"a.pdf": content, "p.yaml": "description: d\nmessages: [resource: a.pdf]"})
    assert "`a.pdf` has text that no viewer shows, on page 1." in inline("check", tmp_path).stdout
