import pytest

from promptc.compile.scopes import names_of
from promptc_runtime.templating import syntax


def names(source):
    return names_of(syntax.parse(source, syntax.scan(source))[0])


@pytest.mark.parametrize(
    "marked",
    [
        "{{ ^a }}{% set a = ^a ~ ^b %}{{ a }}",
        "{% for a in ^a if a %}{{ a }}{{ loop.index }}{% else %}{{ ^a }}{% endfor %}{{ ^a }}",
        "{% for b in ^c %}{% set a = b %}{{ a }}{% endfor %}{{ ^a }}",
        "{% with a = ^a, b = ^a %}{{ a }}{% endwith %}{{ ^b }}",
        "{% macro m(a, b=^c) %}{{ a }}{{ d }}{% endmacro %}{% set d = 1 %}{{ m(^a) }}",
        "{% if ^c %}{% set a = 1 %}{% else %}{% set a = 2 %}{% set b = 2 %}{% endif %}{{ a }}{{ ^b }}",
        '{% import "x" as a %}{% from "x" import b as c %}{{ a }}{{ ^b }}{{ c }}',
        "{% set a %}{{ ^a }}{% set b = 1 %}{% endset %}{{ a }}{{ ^b }}",
    ],
)
def test_only_the_marked_uses_reach_outside_the_template(marked):
    parts = marked.split("^")
    offsets = [len("".join(parts[:n])) for n in range(1, len(parts))]
    assert [use.lineno for use in names("".join(parts)).free] == offsets


def test_a_name_that_one_branch_sets_is_mixed_and_a_partial_sees_the_loop():
    found = names('{% if c %}{% set a = 1 %}{% endif %}{{ a }}{% for b in c %}{% include "x" %}{% endfor %}')
    assert (found.mixed, found.defined, found.partials[0][1]) == ({"a"}, {"a", "b"}, {"a", "b", "loop"})
