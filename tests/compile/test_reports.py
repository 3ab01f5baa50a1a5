from itertools import product

import pytest

from promptc.diagnostics import Edit, Findings, Fix, Source, fixes, report
from promptc.format.definitions import PromptFile
from promptc.format.document import read_document
from promptc.workspace import Workspace
from support import write

WORD = Source("p.yaml", "template: Hi nme\n").span(13, 16)


def reported(offer):
    found = Findings()
    found.error("unknown-variable", WORD, "Who?", "", offer)
    return found


def test_each_fix_to_choose_from_is_shown_with_its_line():
    found = reported([WORD.fix("Write `name`", "name"), WORD.fix("Write `me`", "me")])
    assert report.as_text(found).split("\n")[-4:] == [
        "try: Write `name`",
        "     | template: Hi name",
        " or: Write `me`",
        "     | template: Hi me",
    ]
    assert report.record(found[0])["help"] == "Write `name`:\ntemplate: Hi name\nOr: Write `me`:\ntemplate: Hi me"


def test_a_fix_is_sure_only_where_there_is_no_other_meaning():
    assert not fixes.compatible(reported(WORD.fix("Write `name`", "name")))
    fix = WORD.fix("Write `name`", "name", sure=True)
    assert fixes.compatible(reported(fix)) and fixes.compatible(reported([fix]))
    assert not fixes.compatible(reported([fix, fix])) and not fixes.compatible(reported([None, fix]))


def test_of_two_fixes_to_the_same_characters_only_the_first_is_made():
    found = Findings(reported(WORD.fix("Write it", word, sure=True))[0] for word in ("name", "me"))
    assert fixes.compatible(found) == found[:1]


def checked(folder, content):
    workspace = Workspace(write(folder, {"p.yaml": content}))
    workspace.refresh()
    return workspace.diagnostics()


def test_a_file_cannot_steer_the_terminal_that_shows_its_mistakes(tmp_path):
    shown = report.as_text(checked(tmp_path, "template: a\x1b[2Jb\u202ec\n"))
    assert "template: a\ufffd[2Jb\ufffdc" in shown


def test_one_file_gives_at_most_a_hundred_messages(tmp_path):
    assert len(checked(tmp_path, "template: Hi\n" + "\x07\n" * 500)) == 100


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("template: Hi\n".encode("utf-16-le"), "not-utf8"),
        ("template: Hi\n".encode("utf-16-be"), "not-utf8"),
        ("template: Hi\ntags: [" + "a, " * 100_000 + "a]\n", "too-large"),
    ],
    ids=["UTF-16 LE", "UTF-16 BE", "100,000 values"],
)
def test_a_file_that_cannot_be_read_gives_one_message_with_the_cause(tmp_path, content, code):
    assert [diagnostic.code for diagnostic in checked(tmp_path, content)] == [code]


def test_a_character_that_yaml_cannot_keep_is_reported_wherever_it_stands():
    codes = [*range(9), *range(11, 32), *range(127, 160), 0x2028, 0x2029, 0xFFFE, 0xFFFF]
    texts = ["template: a¤b\n", "template: |\n  a¤\n", "template: a  # ¤\n", "template: a\n...\n¤"]
    for code, text in product(codes, texts):
        found = read_document(Source("p.yaml", text.replace("¤", chr(code))), PromptFile).diagnostics
        assert [(slip.code, slip.span.text) for slip in found] == [("bad-character", chr(code))]


def test_a_file_that_may_be_no_prompt_is_told_how_to_be_left_out(tmp_path):
    chart = checked(tmp_path, "apiVersion: v2\nname: web\ndescription: A chart\nversion: 1.0.0\n")
    assert [(d.code, "with `_`" in d.help) for d in chart] == [("unknown-key", True)] * 2
    prompt = checked(tmp_path, "description: Greet.\nversion: 1\ntemplate: Hi\n")
    assert [(d.code, "with `_`" in d.help) for d in prompt] == [("unknown-key", False)]


def test_a_fix_that_moves_a_line_past_a_long_text_shows_where_it_lands():
    source = Source("p.yaml", "owner: Al\ntemplate: |\n" + "  Hi\n" * 20)
    end, found = len(source.text), Findings()
    move = Fix("Move it", (Edit(0, 10, ""), Edit(end, end, "meta:\n  owner: Al\n")))
    found.error("unknown-key", source.span(0, 5), "What?", "", move)
    assert report.record(found[0])["help"] == "Move it:\nmeta:\n  owner: Al"


def test_a_file_of_twenty_thousand_unknown_keys_reports_the_first_hundred(tmp_path):
    found = checked(tmp_path, "template: Hi\n" + "".join(f"key{n}: v\n" for n in range(20_000)))
    assert [(d.code, d.span.text) for d in found] == [("unknown-key", f"key{n}") for n in range(100)]
