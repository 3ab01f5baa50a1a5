"""Any edit at any place in a YAML text reads back as asked, and leaves the rest alone."""

import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from promptc.source import edits
from support import EXAMPLE

LAYOUTS = [
    "a: x",
    "# 1\na: x   # 2\nb:\nc: []  # 3\nd: {}\n# 4\n",
    "a:  # 1\n- b: x  # 2\n  # 3\n  c: y\n\n# 4\n-   d\n-\ne: 'f#g'\n",
    "a:\n    -\n      b: |  # 1\n          x\n\n          #y\n\n    # 2\n    - c\nd: e\n      # 3\n",
    "---\n  a: |2\n     x\n  b: |+\n    y\n\n  c: >-\n    z\n    z\n\n  d: e\n",
    'a:\n  Two lines\n  of text  # 1\nb: "and\n  two"\n',
    "a: [{b: c}, {d, e: }, f, ]  # 1\ng: [\n  h,  # 2\n  i  # 3\n]\n",
    '{"a": "é😀", "b": [["c"]]}\n',
    "a:\n- - b  # 1\n  - c\n- - d: e\n",
    *(path.read_text("utf-8") for path in sorted(EXAMPLE.rglob("*.yaml"))),
]
TEXTS = st.text("ab :#-|'\"\n\t[{,é\\") | st.text(max_size=5)
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3), max_leaves=4
)


def data(text):
    return yaml.load(text + "\n" * (not text.endswith("\n")), yaml.CBaseLoader) or {}


def places(value, above=()):
    steps = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for step in steps:
        yield (*above, step)
        yield from places(value[step], (*above, step))


def at(value, location):
    return at(value[location[0]], location[1:]) if location else value


def comments(text):
    """What is left of each line from its `#` on, once the texts are blanked out."""
    for token in yaml.scan(text):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            start = text.index("\n", start) if token.style in ("|", ">") else start
            text = text[:start] + re.sub(".", " ", text[start:end]) + text[end:]
    return sorted(comment.strip() for comment in re.findall("#.*", text))


@settings(max_examples=500)
@given(st.sampled_from(LAYOUTS), st.sampled_from(["put", "insert", "remove", "move", "rename"]), VALUES, st.data())
def test_any_edit_reads_back_as_asked_and_leaves_every_comment_and_all_around_it(text, kind, value, draws):
    expected = data(text)
    location = draws.draw(st.sampled_from(list(places(expected))))
    parent, step = at(expected, location[:-1]), location[-1]
    position = draws.draw(st.integers(0, len(parent) - 1))
    if kind == "put":
        changed, parent[step] = edits.put(text, location, value), value
    elif kind == "remove":
        changed = edits.remove(text, location)
        del parent[step]
    elif isinstance(parent, list) and kind == "move":
        changed = edits.move(text, location, position)
        parent.insert(position, parent.pop(step))
    elif isinstance(parent, list):
        position += draws.draw(st.integers(0, 1))
        changed = edits.insert(text, (*location[:-1], position), value)
        parent.insert(position, value)
    elif kind == "rename":
        changed, parent["new key"] = edits.rename(text, location, "new key"), parent.pop(step)
    elif kind == "move":
        changed = edits.move(text, location, position)
        assert list(at(data(changed), location[:-1]))[position] == step
    else:
        changed, parent["new"] = edits.insert(text, (*location[:-1], "new"), value, position), value
        assert list(at(data(changed), location[:-1]))[position] == "new"
    assert data(changed) == expected
    assert comments(changed) == comments(text)
    root = edits.tree(text)
    if kind == "insert":
        rest = iter(changed)
        assert all(character in rest for character in text)
    elif kind != "move":
        # The lines of the entry may change, and those of its group if that is on one line, a list or left empty.
        is_alone = isinstance(parent, dict) and parent and not root.at(*location[:-1]).flow and kind != "rename"
        touched = location if is_alone else location[:-1]
        first = touched[:-1] if touched and isinstance(touched[-1], int) else touched
        start = root.source.line_start(root.key_at(*first).start)
        end = root.source.line_end(root.at(*touched).end)
        assert changed.startswith(text[:start])
        assert changed.rstrip("\n").endswith(text[end:].strip())


@pytest.mark.parametrize(
    ("text", "location", "value", "expected"),
    [
        ("a:   x   # why\nb: y\n", ["a"], "z", "a:   z   # why\nb: y\n"),
        ("a: x  # why\nb: y\n", ["a"], "1\n2\n", "a: |  # why\n  1\n  2\nb: y\n"),
        ("a: |\n    1\n    2\n\nb: y\n", ["a"], "1\n3\n", "a: |\n    1\n    3\n\nb: y\n"),
        ("a: x\n# end\n", ["b", "c", 0], "y", "a: x\nb:\n  c: [y]\n# end\n"),
        ("a:\n- x  # 1\n- y  # 2\n", ["a"], ["w", "x", "y"], "a:\n- w\n- x  # 1\n- y  # 2\n"),
        ("a: {b: 'x', c: y}\n", ["a"], {"b": "x", "d": "1, 2"}, "a: {b: 'x', d: \"1, 2\"}\n"),
        ("# Only a comment\n", ["a"], "x", "# Only a comment\na: x\n"),
        ("a: x\nb: y", ["a"], "z", "a: z\nb: y"),
    ],
)
def test_only_what_differs_is_touched(text, location, value, expected):
    assert edits.put(text, location, value) == expected


def test_a_moved_item_takes_its_comments_along():
    assert edits.move("a:\n  # 1\n  - x\n  # 2\n  - y  # 3\n", ["a", 1], 0) == "a:\n  # 2\n  - y  # 3\n  # 1\n  - x\n"


def test_a_short_form_is_expanded_before_it_gets_another_key():
    text = "size: How big.  # why\n"
    with pytest.raises(edits.CannotEdit, match="must be a group of keys"):
        edits.put(text, ["size", "type"], "number")
    changed = edits.put(edits.expand(text, ["size"], "description"), ["size", "type"], "number")
    assert changed == "size:  # why\n  description: How big.\n  type: number\n"
