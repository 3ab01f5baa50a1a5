"""`diff`."""

import hashlib
import json
import os
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptc import load
from promptc.compile.outline import Notation, outline
from promptc.diff import as_json, as_markdown, as_text, compare, lines, read_sides, read_tree
from promptc.source.line_diff import gaps
from promptc.source.writer import dump
from promptc_runtime.arguments import bind
from promptc_runtime.render import budget
from promptc_runtime.templating.sandbox import Compiled
from support import EXAMPLE, PNG, write
from support.documents import paragraph, pdf, placed, word
from support.inline import inline
from support.repository import commit, git, needs_git, snapshot


def prompt(template="Hello", **keys):
    return dump({"description": "D.", **keys, "template": template})


@pytest.fixture
def report(tmp_path):
    def report(old, changed, form=lambda report: json.loads(as_json(report))):
        """`changed` holds only the files that differ, and None for those that are gone."""
        new = {path: content for path, content in (old | changed).items() if content is not None}
        return form(compare(*read_sides(str(write(tmp_path / "old", old)), str(write(tmp_path / "new", new)))))

    return report


def differing(rows):
    return [row[0] + row[1:].strip() for row in rows if row[0] in "+-"]


def test_a_tag_that_is_lost_or_gained_says_who_may_lose_or_get_the_prompt(report):
    old = {"p.yaml": prompt(tags=["hr", "Sales"])}
    lost = report(old, {"p.yaml": prompt(tags=["sales"])})
    assert [(each["kind"], "`hr`" in each["message"]) for each in lost["breaking"]] == [("tag-removed", True)]
    gained = report(old, {"p.yaml": prompt(tags=["hr", "sales", "all"])}, as_text)
    assert "It gained the tag `all`. People who get the prompts with that tag now get it." in gained
    assert gained.endswith("1 prompt changed. 1 prompt may reach more people. Nothing breaks.")


SETTINGS = """\
variables:
  firm: Acme
  unused: one
  brand: {voice: warm, colour: red}
  avoid: [jargon, blame]
  policy: {EU: Refund within fourteen days and ask no questions at all., US: Give credit.}
"""
SHARED = {
    "promptc.yaml": SETTINGS,
    "_outer.md": 'Start. {% include "_inner.md" %}\n',
    "_inner.md": "Be brief.\n",
    "_form.txt": "Fill in the form.",
    "_macros.jinja": "{% macro sign(x) %}Yours, {{ title(x) }}{% endmacro %}"
    "{% macro title(x) %}Dr {{ x }}{% endmacro %}{% macro idle() %}Idle{% endmacro %}",
}


def with_template(template):
    return SHARED | {"p.yaml": prompt(template, arguments={"x": "X."}, examples=[{"arguments": {"x": "EU"}}])}


@pytest.mark.parametrize(
    ("template", "old", "new", "after"),
    [
        ('{% include "_outer.md" %} {{x}}', "brief", "kind", "Start. Be kind. {{ x }}"),
        ("{{ firm | upper }} on {{ today }}", "Acme", "Bolt", "BOLT on {{ today }}"),
        ("On {{ today }}", "{{ today }}", "2000-01-01", "On 2000-01-01"),
        ("Be {{ brand.voice }}", "warm", "cool", "Be cool"),
        (
            "{% for a in avoid %}\n{{ loop.index }}. No {{ a }}, {{ x }}\n{% endfor %}",
            "blame",
            "ire",
            "2. No ire, {{ x }}",
        ),
        ("{{ x | replace('us', firm) }}", "Acme", "Bolt", '{{ x | replace("us", "Bolt") }}'),
        ("{{ policy[x] }}", "credit", "cash", "US: Give cash."),
        ('{{ verbatim("_form.txt") }}', "the form", "this", "Fill in this."),
        ('{{ verbatim("_form.txt") | replace("form", x) }}', "Fill", "Write", "Write in the form."),
        ('Hi\n{% if x == "never" %}\n{% include "_inner.md" %}\n{% endif %}', "brief", "kind", "Be kind."),
        ('Hi\n{% if today > "2030" %}\nLater\n{% endif %}', "Later", "Then", "Then"),
        ('{% if firm == "Acme" %}Ours{% else %}Theirs{% endif %}', "firm: Acme", "firm: Bolt", "Theirs"),
        ("{% if x %}{% set firm = x %}{% endif %}{{ firm }}", "Acme", "Bolt", "Bolt"),
        ('{% from "_macros.jinja" import sign as s %}{{ s(x) }}', "Dr", "Mx", "Mx {{ x }}{% endmacro %}"),
        ('{% import "_macros.jinja" as m %}{{ m.sign(x) }}', "Dr", "Mx", "Mx {{ x }}{% endmacro %}"),
        ("{{ x }} {{ '{{ x }}' }}", "'{{ x }}'", "x", "{{ x }} {{ x }}"),
    ],
)
def test_a_change_shows_in_the_wording_however_it_arrives(report, template, old, new, after):
    files = with_template(template)
    [change] = report(files, {path: text.replace(old, new) for path, text in files.items()})["changed"]
    assert differing(change["messages"]["diff"])[-1] == "+" + after


@pytest.mark.parametrize(
    "changed",
    [
        {"promptc.yaml": SETTINGS.replace("one", "two").replace("red", "blue") + "# A comment\n"},
        {"_macros.jinja": SHARED["_macros.jinja"].replace("Idle", "Busy")},
        {"_inner.md": "\ufeff{# A note #}\r\nBe brief.\r\n"},
        {"_outer.md": "Start. Be brief.\n", "_inner.md": None},
        {
            "p.yaml": None,
            "moved/p.yml": "# Comment\ntemplate: |\n  {% from '_macros.jinja' import sign %}\n"
            "  {%include '_outer.md'%} {{sign( x )}} {{ brand['voice'] }}\narguments:\n  x: {description: X.}\n"
            "description: 'D.'\n",
        },
    ],
)
def test_what_reaches_nobody_is_no_change(report, changed):
    template = '{% from "_macros.jinja" import sign %}{% include "_outer.md" %} {{ sign(x) }} {{ brand.voice }}'
    assert report(with_template(template), changed, as_text) == "No changes."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("user: Hi", "assistant: Hi"),
        ("user: Hi", "system: Hi"),
        ("{for: w in x.split(), messages: [user: '{{ w }}']}", "{for: w in x.split(), messages: [user: '{{ w }}!']}"),
        ("{for: w in x.split(), messages: [user: '{{ w }}']}", "{for: w in x.split('x'), messages: [user: A]}"),
        ("user: Hi", "user: 'Hi '"),
        ("user: Hi", "user: |+\n      Hi\n\n"),
        ("{user: Hi, when: x}", "{user: Hi, when: not x}"),
        ("user: A\n  - user: B", 'user: "A\\nUser:\\nB"'),
        ("link: https://example.com/a", "link: https://example.com/b"),
        ("resource: a.txt", "resource: {file: a.txt, uri: 'notes://a'}"),
        ("resource: a.txt", "resource: {file: a.txt, mime_type: text/csv}"),
        ("resource: {text: A, uri: 'n://a'}", "resource: {text: B, uri: 'n://a'}"),
        ("image: a.png", "resource: a.png"),
    ],
)
def test_every_part_of_a_message_is_compared(report, old, new):
    start = "description: D.\narguments: {x: X.}\nmessages:\n  - "
    [change] = report({"p.yaml": start + old, "a.txt": "A", "a.png": PNG}, {"p.yaml": start + new})["changed"]
    assert differing(change["messages"]["diff"])


def test_an_attachment_is_reported_once_as_lines_or_in_plain_words(report):
    files = {f"{name}.yaml": "description: D.\nmessages:\n  - resource: a.md\n  - image: a.png\n" for name in "pq"}
    found = report(files | {"a.md": "One\nTwo\n", "a.png": PNG}, {"a.md": "One\n2\n", "a.png": PNG + b"!"})
    assert [change["attachments"] for change in found["changed"]] == [["a.md", "a.png"]] * 2
    text, image = found["attachments"]
    assert (text["prompts"], text["diff"]) == (["p", "q"], [" One", "-Two", "+2"])
    assert f"{len(PNG):,} bytes before, {len(PNG) + 1:,} now" in image["note"]


PRICES = {
    "promptc.yaml": "tables: {prices: {file: prices.csv, key: Plan}}",
    "prices.csv": "Plan,EUR\nBasic,10\nPro,30\n",
}
DEARER = {"prices.csv": "Plan,EUR\nBasic,10\nPro,35\n"}


def test_a_table_that_a_request_looks_into_is_reported_once_as_rows(report):
    lookup = prompt("{{ prices[plan].EUR }}", arguments={"plan": {"choices_from": "prices"}})
    files = PRICES | {"p.yaml": lookup, "q.yaml": lookup, "r.yaml": prompt("{{ prices.Basic.EUR }}")}
    [table] = report(files, DEARER)["attachments"]
    assert (table["kind"], table["path"], table["prompts"]) == ("table", "prices", ["p", "q"])
    assert differing(table["diff"]) == ["-| Pro | 30 |", "+| Pro | 35 |"]
    text = report(files, {"prices.csv": "Plan,EUR\nBasic,10\n"}, as_text)
    assert "no longer takes `Pro`" in text
    assert "Changed table: `prices`\n  Used by `p` and `q`." in text


@pytest.mark.parametrize(
    ("messages", "after"),
    [
        ("system: '{{ prices.Pro.EUR }} EUR'", "35 EUR"),
        ("user: '{{ prices }}'", "| Pro | 35 |"),
        ("user: '{% for row in prices if row.Plan == \"Pro\" %}{{ row.EUR }} {{ x }}{% endfor %}'", "35 {{ x }}"),
        ("{for: row in prices, messages: [user: '{{ row.Plan }}', assistant: '{{ row.EUR }}']}", "35"),
        ("{for: row in prices, when: x, messages: [{user: '{{ row.EUR }}', when: row.Plan == 'Pro'}]}", "35"),
    ],
)
def test_a_changed_cell_shows_in_the_wording_that_it_is_part_of(report, messages, after):
    files = PRICES | {"p.yaml": f"description: D.\narguments: {{x: X.}}\nmessages:\n  - {messages}\n"}
    found = report(files, DEARER)
    assert differing(found["changed"][0]["messages"]["diff"])[1:] == ["+" + after]
    assert not found["attachments"]


def test_a_changed_paragraph_of_a_word_file_shows_as_text(report):
    files = {"p.yaml": "description: D.\nmessages: [resource: a.docx]", "a.docx": word(paragraph("Within 14 days"))}
    [file] = report(files, {"a.docx": word(paragraph("Within 30 days"))})["attachments"]
    assert differing(file["diff"]) == ["-Within 14 days", "+Within 30 days"]


def test_a_changed_line_of_a_pdf_shows_as_text(report):
    files = {"p.yaml": "description: D.\nmessages: [resource: a.pdf]", "a.pdf": pdf(placed("Within 14 days"))}
    [file] = report(files, {"a.pdf": pdf(placed("Within 30 days"))})["attachments"]
    assert differing(file["diff"]) == ["-Within 14 days", "+Within 30 days"]


def test_the_settings_that_clients_see_are_compared(report):
    found = report({"promptc.yaml": "name: old\ninstructions: A\n"}, {"promptc.yaml": "name: new\ninstructions: B\n"})
    assert differing(found["settings"]["diff"]) == ["-old", "+new", "-A", "+B"]


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("a: A, b: B", "b: B", ["argument-removed"]),
        ("a: A, b: B", "b: B, a: A", ["argument-reordered"]),
        ("a: A", "b: {default: x}, a: A", ["argument-reordered"]),
        ("a: A", "a: A, b: {default: x}", []),
        ("a: A", "a: A, b: B", ["argument-required"]),
        ("a: A", "b: B", ["argument-removed", "argument-required"]),
        ("a: {default: x}", "a: A", ["argument-required"]),
        ("a: A", "a: {default: x}", []),
        ("a: {choices: [x, y]}", "a: {choices: [x, z]}", ["choice-removed"]),
        ("a: {choices: [x, y]}", "a: {choices: [Y, X, z]}", []),
        ("a: {choices: [x, y]}", "a: A", []),
        ("a: {choices: [1, 2]}", "a: {type: number}", []),
        ("a: {choices: [1, many]}", "a: {type: number}", ["choice-removed"]),
        ("a: A", "a: {choices: [x]}", ["type-narrowed"]),
        ("a: A", "a: {type: number}", ["type-narrowed"]),
        ("a: {type: number}", "a: {type: number, choices: [1]}", ["type-narrowed"]),
        ("a: {type: number}", "a: {type: boolean}", ["type-narrowed"]),
        ("a: {type: boolean}", "a: {type: number}", ["type-narrowed"]),
        ("a: {type: list, choices: [x, y]}", "a: {choices: [x, y]}", ["type-narrowed"]),
        ("a: {choices: [x, y]}", "a: {type: list, choices: [x, y]}", []),
        ("a: {type: number}", "a: {type: number, description: N}", []),
        ("a: {type: boolean}", "a: A", []),
        ("a: A", "a: {type: date}", ["type-narrowed"]),
        ("a: {type: date}", "a: A", []),
        ("a: {choices: [x]}", "a: {choices: {x: Ex}}", []),
        ("a: {choices: [Ex]}", "a: {choices: {x: Ex}}", []),
        ("a: {choices: {x: Ex}}", "a: {choices: {x: Former}}", ["choice-removed"]),
        ("a: {type: boolean}", "a: {choices: [yes, no]}", ["type-narrowed"]),
        ("a: {choices: ['x, y', z]}", "a: {type: list, choices: ['x, y', z]}", ["choice-removed"]),
        ("a: {type: list, choices: ['x, y']}", "a: {type: list, choices: ['x, y', z]}", []),
    ],
)
def test_only_a_change_that_fails_an_old_request_is_breaking(report, old, new, kinds):
    found = report(*({"p.yaml": f"{prompt()}arguments: {{{arguments}}}"} for arguments in (old, new)))
    assert [each["kind"] for each in found["breaking"]] == kinds
    assert len(found["changed"]) == 1


@pytest.mark.parametrize(("otherwise", "changes"), [("", 1), ("{% else %}\nY\n", 0)])
def test_moving_a_branch_into_a_partial_is_a_change_if_it_can_leave_a_blank_line(report, otherwise, changes):
    block, arguments = f"{{% if a %}}\nX\n{otherwise}{{% endif %}}\n", {"a": {"required": "false"}}
    old = {"p.yaml": prompt(f"A\n{block}B", arguments=arguments), "_block.md": block}
    found = report(old, {"p.yaml": prompt('A\n{% include "_block.md" %}\nB', arguments=arguments)})
    assert len(found["changed"]) == changes
    assert all("A blank line" in "".join(differing(each["messages"]["diff"])) for each in found["changed"])


@pytest.mark.parametrize(
    ("changed", "gone", "said"),
    [
        ({"p.yaml": None, "q.yaml": prompt(aliases=["p", "was"])}, [], "1 prompt changed. Nothing breaks."),
        ({"p.yaml": None, "q.yaml": prompt(aliases=["p"])}, ["was"], "Its former name, `p`, still works."),
        ({"p.yaml": None, "q.yaml": prompt()}, ["p", "was"], "If it was renamed to `q`"),
        ({"p.yaml": prompt(name="P", aliases=["was"])}, ["p"], "1 breaking change"),
        ({"p.yaml": prompt(draft="true")}, ["p", "was"], "a draft now"),
        ({"p.yaml": prompt(), "q.yaml": prompt("Other", aliases=["was"])}, [], "+   Other"),
    ],
)
def test_a_name_may_go_only_if_an_alias_stands_for_it(report, changed, gone, said):
    text = report({"p.yaml": prompt(aliases=["was"])}, changed, as_text)
    assert re.findall(r"The name `(\w+)` is gone", text) == gone
    assert said in text


def test_it_exits_with_0_unless_asked_to_fail_on_a_breaking_change(tmp_path):
    write(tmp_path, {"one/p.yaml": prompt(), "two/p.yaml": prompt("Hi"), "two/q.yaml": prompt()})
    runs = [("two", "one"), ("one", "two", "--fail-on-breaking"), ("two", "one", "--fail-on-breaking")]
    assert [inline("diff", *args, cwd=tmp_path).returncode for args in runs] == [0, 0, 1]


def test_the_change_that_mends_an_error_can_be_reviewed_but_a_broken_one_cannot(tmp_path):
    write(tmp_path, {"bad/p.yaml": prompt("{{ oops }}"), "bad/q.yaml": prompt("A")})
    write(tmp_path, {"good/p.yaml": prompt("Mended"), "good/q.yaml": prompt("B")})
    assert inline("diff", "bad", "good", "--fail-on-breaking", cwd=tmp_path).returncode == 1
    result = inline("diff", "bad", "good", cwd=tmp_path)
    assert result.returncode == 0
    assert all(words in result.stdout for words in ("bad has 1 error", "+   Mended", "-   A\n+   B"))
    result = inline("diff", "good", "bad", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "bad/p.yaml:2" in result.stderr


def test_markdown_keeps_whatever_an_author_typed_inside_code(report):
    nasty = "@team <img src=x> | a | [b](c) #1"
    old = {"p.yaml": prompt(arguments={"a": {"choices": ["x", f"`{nasty}`", nasty]}})}
    changed = {
        "p.yaml": prompt(f"```\n{nasty}\n`````\n~~~\n</details>", title=nasty, arguments={"a": {"choices": ["x"]}})
    }
    changed |= {
        "__q__.yaml": None,
        "a__q__.yaml": "description: D.\nmessages: [resource: 'a`@b<i>.md']",
        "a`@b<i>.md": nasty,
    }
    markdown = report(old, changed if os.name != "nt" else {"p.yaml": changed["p.yaml"]}, as_markdown)
    prose = re.sub(r"(?ms)^(`{3,})diff\n.*?^ {0,3}\1`*$", "", markdown)
    prose = re.sub(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", "", prose)
    assert markdown.count(nasty) >= 4
    assert not re.search(r"[@<|\[_`~]", prose)


def test_what_cannot_be_seen_is_spelt_out(report):
    text = report({"p.yaml": prompt("A\nB")}, {"p.yaml": prompt("A\x1b[2J\u200b\U000e0041\r\nB  ")}, as_text)
    assert "+   A<U+001B>[2J<U+200B><U+E0041><U+000D>\n+   B··" in text


def test_in_colour_the_words_that_differ_stand_out(report):
    text = report({"p.yaml": prompt("A big dog")}, {"p.yaml": prompt("A small dog")}, lambda r: as_text(r, colour=True))
    assert re.findall(r"\x1b\[7m(.*?)\x1b", text) == ["big", "small"]


def test_markdown_stays_within_what_github_shows_and_keeps_the_change_in_a_long_line(report):
    old = {f"p{n}.yaml": prompt('{% include "_a.md" %}') for n in range(12)} | {"_a.md": "a" * 9000 + " before"}
    markdown = report(old, {"_a.md": "a" * 9000 + " after" + "\nmore" * 30_000, "p0.yaml": None}, as_markdown)
    assert len(markdown.encode()) < 1024 * 1024
    assert all(words in markdown for words in ("`p0` is gone", "a before", "a after", "too long for GitHub"))


def test_partials_that_multiply_in_an_unreached_branch_do_not_stop_the_review(report):
    files = {f"_{n}.md": f'{{% include "_{n + 1}.md" %}}' * 2 for n in range(24)} | {"_24.md": "A"}
    files["p.yaml"] = prompt('{% if x == "never" %}{% include "_0.md" %}{% endif %}Hi', arguments={"x": "X."})
    assert "too long to show" in report(files, {"_24.md": "B"}, as_text)


@needs_git
def test_a_folder_its_bundle_and_its_revision_are_the_same_and_git_is_left_as_it_was(tmp_path):
    catalog = shutil.copytree(EXAMPLE, tmp_path / "a b/prompts")
    settings = (catalog / "promptc.yaml").read_text("utf-8").replace("name: example\n", "")
    write(catalog, {"promptc.yaml": settings, "_shared/voice.md": "$Format:%H$ {{ tone }} no contractions"})
    write(tmp_path, {".gitattributes": "*.yaml export-ignore\n*.md export-subst\n"})
    if os.name != "nt":
        (catalog / "code/guides/go.md").rename(catalog / "code/go.md")
        (catalog / "code/guides/go.md").symlink_to("../go.md")
    assert inline("build", catalog, "-o", tmp_path / "built.promptc").returncode == 0
    commit(tmp_path)
    before = snapshot(tmp_path)
    for folder, old, new in [
        (tmp_path, "HEAD:a b/prompts/", "built.promptc"),
        (tmp_path, "main@{2099-01-01 10:30}:built.promptc", "a b/prompts"),
        (catalog.parent, "main:prompts", "main:a b/prompts"),
        (catalog, "HEAD:.", "../../built.promptc"),
        (catalog / "code", "HEAD:..", ".."),
    ]:
        assert inline("diff", old, new, cwd=folder).stdout == "No changes.\n"
    assert snapshot(tmp_path) == before


@needs_git
def test_a_revision_is_compared_and_not_what_is_staged_or_in_the_folder(tmp_path):
    for text in ("first", "second"):
        commit(write(tmp_path, {"p.yaml": prompt('{% include "_a.md" %}'), "_a.md": text}))
    git(write(tmp_path, {"_a.md": "third"}), "add", "-A")
    assert "-   first\n+   second" in inline("diff", "HEAD~1:", "HEAD:.", cwd=tmp_path).stdout
    assert "-   second\n+   third" in inline("diff", "HEAD:.", ".", cwd=tmp_path).stdout


@needs_git
def test_a_file_kept_in_lfs_is_read(tmp_path):
    oid = hashlib.sha256(PNG).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(PNG)}\n"
    commit(write(tmp_path, {"p.yaml": "description: D.\nmessages: [image: a.png]", "a.png": pointer}))
    write(tmp_path, {"a.png": PNG, f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}": PNG})
    assert inline("diff", "HEAD:.", ".", cwd=tmp_path).stdout == "No changes.\n"


@needs_git
def test_two_trees_of_a_repository_elsewhere_are_compared(tmp_path):
    for text in ("first", "second"):
        commit(write(tmp_path, {"catalog/p.yaml": prompt(text)}))
    old, new = (read_tree(tmp_path / "catalog", f"{name}:catalog", "catalog", {}) for name in ("HEAD~1", "HEAD"))
    assert "-   first\n+   second" in as_text(compare(old, new))


def add_submodule(repository, origin, path):
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", origin, path)
    git(repository, "-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")
    commit(repository)


@pytest.fixture
def with_submodules(tmp_path):
    """A partial lies two submodules deep, and a prompt in the outer one."""
    commit(write(tmp_path / "inner", {"_voice.md": "Be brief."}))
    commit(write(tmp_path / "outer", {"q.yaml": prompt(arguments={"b": "B."})}))
    add_submodule(tmp_path / "outer", tmp_path / "inner", "inner")
    template = '{% include "shared/inner/_voice.md" %}'
    commit(write(tmp_path / "top", {"catalog/p.yaml": prompt(template, arguments={"a": "A."})}))
    add_submodule(tmp_path / "top", tmp_path / "outer", "catalog/shared")
    return write(tmp_path / "top", {"catalog/p.yaml": prompt(template)})


@needs_git
def test_submodules_are_read_at_the_commit_that_the_revision_names(with_submodules):
    commit(write(with_submodules / "catalog/shared/inner", {"_voice.md": "Be kind."}))
    write(with_submodules, {"catalog/shared/q.yaml": prompt()})
    result = inline("diff", "HEAD:catalog", "catalog", "--fail-on-breaking", cwd=with_submodules)
    assert result.returncode == 1
    assert all(
        words in result.stdout for words in ("`a` is no longer", "`b` is no longer", "-   Be brief.\n+   Be kind.")
    )
    assert "`b` is no longer" in inline("diff", "HEAD:catalog/shared", "catalog/shared", cwd=with_submodules).stdout


@needs_git
def test_a_repository_that_was_cloned_in_place_is_read_once_it_is_committed(tmp_path):
    commit(write(tmp_path, {"p.yaml": prompt()}))
    commit(write(tmp_path / "more", {"q.yaml": prompt()}))
    assert "repository of its own" in inline("diff", "HEAD:more", "more", cwd=tmp_path).stderr
    commit(tmp_path)
    assert inline("diff", "HEAD:.", ".", cwd=tmp_path).stdout == "No changes.\n"


@needs_git
def test_a_submodule_that_the_clone_lacks_fails_the_gate(with_submodules, tmp_path):
    commit(write(with_submodules, {"catalog/p.yaml": prompt()}))
    git(tmp_path, "clone", "top", "clone")
    for path in ("catalog", "catalog/shared"):
        result = inline("diff", f"HEAD:{path}", path, "--fail-on-breaking", cwd=tmp_path / "clone")
        assert result.returncode == 1
        assert "lacks the submodule" in result.stdout + result.stderr


@needs_git
@pytest.mark.parametrize(
    ("old", "status", "said"),
    [
        ("nowhere", 2, "no folder or bundle called nowhere"),
        ("C:\\nowhere", 2, "no folder or bundle called C:"),
        ("HEAD:nowhere", 2, "no nowhere in `HEAD`"),
        ("HEAD:..", 2, "no .. in `HEAD`"),
        ("nobranch:.", 1, "no revision `nobranch`"),
        ("--output=written:.", 1, "no revision `--output=written`"),
        ("HEAD:p.yaml", 1, "HEAD:p.yaml"),
    ],
)
def test_a_side_that_is_not_there_gets_a_plain_error(tmp_path, old, status, said):
    commit(write(tmp_path, {"p.yaml": prompt()}))
    before = snapshot(tmp_path)
    result = inline("diff", "--", old, ".", cwd=tmp_path)
    assert (result.returncode, snapshot(tmp_path)) == (status, before)
    assert said in result.stderr


def joined(*pieces):
    return st.tuples(*(st.just(part) if isinstance(part, str) else part for part in pieces)).map("".join)


NUMBERS = st.recursive(
    st.sampled_from(["n", "2", "1.50", "(x | length)", "(avoid | length)"]),
    lambda inner: (
        joined("(", inner, st.sampled_from([" + ", " - ", " * "]), inner, ")")
        | joined("(-", inner, ")")
        | joined("(", inner, " | abs)")
        | joined("(", inner, " if ", inner, " > 2 else ", inner, ")")
    ),
    max_leaves=4,
)
TESTS = st.recursive(
    joined(NUMBERS, " < ", NUMBERS) | st.sampled_from(["x", "firm", "x in avoid", "n is not odd", 'x[:1] == "b"']),
    lambda inner: joined("(", inner, st.sampled_from([" and ", " or "]), inner, ")") | joined("(not ", inner, ")"),
    max_leaves=3,
)
BREAK = st.sampled_from(["", "\n"])
TEMPLATES = st.recursive(
    st.sampled_from(
        ["A ", "\n", "{{ x }}", "{{ firm ~ x }}", "{{ brand.voice }}", "{# c #}", '{% include "_outer.md" %}']
    )
    | st.sampled_from(["{% raw %}{{ x }}{% endraw %}", "{{ '\\\\\"\\n' ~ x }}"])
    | joined("{{ ", NUMBERS, " }}"),
    lambda inner: (
        joined(inner, inner)
        | joined(
            "{% if ", TESTS, " %}", BREAK, inner, "{% elif ", TESTS, " %}", inner, "{% else %}", inner, "{% endif %}"
        )
        | joined(
            "{% for x in ",
            st.sampled_from(["avoid", "[x, firm]"]),
            " %}",
            BREAK,
            "{{ loop.last }}",
            inner,
            "{% endfor %}",
        )
        | joined("{% filter upper %}", inner, BREAK, "{% endfilter %}", BREAK)
    ),
    max_leaves=5,
)


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@settings(max_examples=100)
@given(TEMPLATES)
def test_the_wording_shown_renders_as_the_template_does_without_its_partials_and_variables(tmp_path_factory, template):
    files = SHARED | {"p.yaml": prompt(f"<{template}>", arguments={"x": {"default": ""}, "n": {"type": "number"}})}
    catalog = load(write(tmp_path_factory.mktemp("wording"), files))
    shown = Compiled({"source": outline(catalog.find("p"), Notation()).steps[0].texts["text"]})
    for values in ({"n": "3", "x": "blame"}, {"n": "-2"}):
        with budget({}):
            text = shown.render(bind("p", catalog.find("p").entry["arguments"], values))
        assert text == catalog.get("p", values)["messages"][0]["content"]["text"]


@given(st.lists(st.sampled_from("abc"), max_size=40), st.integers(1, 12), st.data())
def test_the_line_diff_leads_from_the_old_text_to_the_new(block, times, data):
    old = block * times
    new = list(old)
    for _ in range(data.draw(st.integers(0, 6))):
        at = data.draw(st.integers(0, len(new)))
        new[at : at + data.draw(st.integers(0, 20))] = data.draw(st.lists(st.sampled_from("abx"), max_size=20))
    patched = list(old)
    for gap in reversed(list(gaps(old, new))):
        patched[gap.old : gap.old_end] = new[gap.new : gap.new_end]
    assert patched == new


@pytest.mark.parametrize("period", [1, 2, 50, 100_000])
@pytest.mark.parametrize("edit", [["new"], [], ["new", "newer"]])
def test_a_few_edits_among_many_repeated_lines_give_a_short_diff(period, edit):
    old = [f"line {n % period}" for n in range(100_000)]
    new = list(old)
    for at in range(99_000, 0, -1000):
        new[at : at + 1] = edit
    assert len(differing(lines.rows(old, new))) <= 99 * (len(edit) + 3)


@needs_git
def test_a_revision_outside_a_repository_gets_the_cause(tmp_path):
    done = inline("diff", "main:catalog", "catalog", cwd=write(tmp_path, {"catalog/p.yaml": prompt()}))
    assert done.returncode != 0
    assert "this folder is in no git repository" in done.stderr


def test_changes_of_locale_default_from_and_output_are_shown(report):
    arguments = {"n": {"type": "number"}, "who": {"default_from": "user.name"}}
    old = {
        "p.yaml": prompt("{{ n }} {{ who }}", arguments=arguments, output="_a.json"),
        "_a.json": '{"type": "string"}',
    }
    changed = {
        "promptc.yaml": "locale: de-DE",
        "p.yaml": old["p.yaml"].replace("user.name", "user.email"),
        "_a.json": '{"type": "number"}',
    }
    shown = report(old, changed, as_markdown)
    for words in ("de-DE", "default_from: user.email", '"type": "number"', "no longer reads `1.5` as it did"):
        assert words in shown
