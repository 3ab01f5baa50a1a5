"""The one merge: by key, by line, and across renames."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptc.editing.merging import clashing_texts, merge_files, merge_text
from promptc.source import edits, writer

PROMPT = "description: Greets a guest.\ntemplate: |\n  Say hello to the guest.\n  Offer them a seat.\n  Say goodbye.\n"


@pytest.mark.parametrize(
    ("path", "base", "mine", "theirs", "merged"),
    [
        ("a.md", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"),
        ("a.md", "a\nb\n", "A\nb\n", "A\nb\nc\n", "A\nb\nc\n"),
        ("a.md", "a\nb", "a\nB", "a\nb\nc", "a\nB\nc"),
        ("a.md", "a\nb\n", "A\nb\n", "X\nb\n", None),
        ("a.md", "a\nb\n", "a\nb\nc\n", "a\nb\nd\n", None),
        ("t.csv", "k,v\na,1\n", "k,v\na,1\nb,2\n", "k,v\na,1\nc,3\n", "k,v\na,1\nc,3\nb,2\n"),
        ("t.csv", "k,v\na,1\n", "k,v\na,1\nb,2\n", "k,v\na,1\nb,3\n", None),
        (
            "s.yaml",
            "v:\n  a: 1\n",
            "v:\n  a: 1\n  b: 2  # mine\n",
            "v:\n  a: 1\n  c: 3\n",
            "v:\n  a: 1\n  c: 3\n  b: 2  # mine\n",
        ),
        ("s.yaml", "v: {a: x}\n", "v: {a: x, b: m}\n", "v: {a: x, c: t}\n", "v: {a: x, c: t, b: m}\n"),
        ("s.yaml", "n: x\n", "n: x\nv:\n  b: m\n", "n: x\nv:\n  c: t\n", "n: x\nv:\n  c: t\n  b: m\n"),
        ("s.yaml", "tags: [a]\n", "tags: [a, b]\n", "tags: [a, c]\n", "tags: [a, c, b]\n"),
        ("s.yaml", "v: {a: x}\n", "v: {a: m}  # why\n", "v: {a: x, c: t}\n", "# why\nv: {a: m, c: t}\n"),
        ("s.yaml", "a: x\nb: x\n", "k: m\na: x\nb: x\n", "a: x\nb: x\nk: t\n", None),
        ("s.yaml", "v: {a: x}\n", "v: {a: m}\n", "v: {a: t}\n", None),
        ("s.yaml", "a: x\nb: x\n", "a: [\nb: x\n", "a: x\nb: t\n", "a: [\nb: t\n"),
    ],
)
def test_changes_merge_unless_they_are_to_the_same_thing(path, base, mine, theirs, merged):
    assert merge_text(path, base, mine, theirs) == merged


@pytest.mark.parametrize("path", ["p.yaml", "p.md"])
def test_a_choice_decides_only_the_part_that_clashes_and_only_that_is_shown(path):
    mine = PROMPT.replace("hello", "hi").replace("a guest", "anybody")
    theirs = PROMPT.replace("hello", "good day").replace("goodbye", "farewell")
    rest = PROMPT.replace("a guest", "anybody").replace("goodbye", "farewell")
    wanted = rest, rest.replace("hello", "hi"), rest.replace("hello", "good day")
    assert clashing_texts(path, PROMPT, mine, theirs) == wanted
    assert merge_text(path, PROMPT, mine, theirs, "mine") == wanted[1]


_words = st.sampled_from(["a", "b", "c d", "x: y", "# z", "1\n2\n", "1\n2\n3\n", ""])
_keys = st.sampled_from(["variables", "tags", "messages", "k"])
_values = st.recursive(_words, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_keys, inner), max_leaves=5)
_files = st.dictionaries(_keys, _values, min_size=1)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(_files, _files, _files)
def test_any_two_yaml_files_merge_into_yaml_in_which_a_key_that_one_changed_is_as_they_left_it(base, mine, theirs):
    texts = [*map(writer.dump, (base, mine, theirs))]
    for side in ("mine", "theirs"):
        merged = merge_text("p.yaml", *texts, side)
        data = edits.tree(merged).data()
        for key in {*base, *mine, *theirs}:
            if base.get(key) == mine.get(key):
                assert data.get(key) == theirs.get(key)
            elif base.get(key) == theirs.get(key):
                assert data.get(key) == mine.get(key)


def contents(**texts):
    return {f"{name}.yaml": text.encode() for name, text in texts.items()}


def test_my_change_follows_a_prompt_that_they_renamed_and_rewrote():
    theirs = "aliases: [a]\ndescription: Other.\ntemplate: |\n  Wave.\n  Offer them a seat.\n  Nod.\n"
    merged = merge_files(contents(a=PROMPT), contents(a=PROMPT.replace("a seat", "tea")), contents(b=theirs))
    assert merged == (contents(b=theirs.replace("a seat", "tea")), [], {"a.yaml": "b.yaml"})


def test_a_file_that_they_deleted_is_not_taken_for_an_unrelated_new_one():
    mine, new = PROMPT.replace("a seat", "tea"), "description: Bills.\ntemplate: Send the bill.\n"
    merged = merge_files(contents(a=PROMPT), contents(a=mine), contents(b=new))
    assert (merged.files, [clash.deleted_by for clash in merged.clashes]) == (contents(a=mine, b=new), ["theirs"])


def test_where_both_renamed_a_file_somebody_chooses_the_name_and_both_changes_stay():
    sides = contents(a=PROMPT), contents(m=PROMPT.replace("hello", "hi")), contents(t=PROMPT.replace("goodbye", "bye"))
    assert [(clash.path, clash.their_path) for clash in merge_files(*sides).clashes] == [("m.yaml", "t.yaml")]
    both = PROMPT.replace("hello", "hi").replace("goodbye", "bye")
    assert merge_files(*sides, {"m.yaml": "theirs"}) == (contents(t=both), [], {"m.yaml": "t.yaml"})


def test_two_new_prompts_of_one_name_are_not_blended():
    sides = {}, contents(a=PROMPT + "tags: [x]\n"), contents(a=PROMPT + "draft: yes\n")
    assert merge_files(*sides).clashes
    assert merge_files(*sides, "theirs").files == sides[2]
