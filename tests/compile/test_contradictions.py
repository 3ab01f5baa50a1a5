"""A passage is reported as never sent exactly if no request sends it."""

import random
from itertools import product

from promptc.compile.examples import text_of
from promptc.workspace import Workspace
from promptc_runtime.render import render
from support import write

HEAD = "description: D\narguments: {n: {type: number}, vip: {type: boolean}, size: {choices: [S, M, L]}}\ntemplate: |\n"
TESTS = ["vip", "n", "n > 1", "n <= 1", "n == 2", "2 > n", "n != 0", "0 < n < 2", "n in [1, 2]"]
TESTS += ['size == "S"', 'size != "S"', 'size in ["S", "M"]', 'size not in ["M"]']
REQUESTS = [
    {"n": n, "vip": vip, "size": size}
    for n, vip, size in product(["-1", "0", "0.5", "1", "1.5", "2", "3"], ["yes", "no"], "SML")
]


def condition(chance):
    first, second = chance.sample(TESTS, 2)
    return chance.choice([first, first, f"not {first}", f"{first} and {second}", f"{first} or {second}"])


def test_a_passage_is_reported_exactly_if_no_request_sends_it(tmp_path):
    workspace = Workspace(write(tmp_path, {}))
    workspace.refresh()
    reported = 0
    for seed in range(120):
        chance = random.Random(seed)
        outer, inner = condition(chance), condition(chance)
        nested = f"{{% if {outer} %}}FIRST{{% if {inner} %}}SENT{{% endif %}}{{% endif %}}"
        after = f"{{% if {outer} %}}FIRST{{% elif {inner} %}}SENT{{% endif %}}"
        text = f"{HEAD}  {{{{ n }}}} {{{{ vip }}}} {{{{ size }}}} {chance.choice([nested, after])}\n"
        unit = workspace.preview("p.yaml", {"p.yaml": text.encode()})
        sent = "".join(text_of(render(unit.prompt, request)) for request in REQUESTS)
        is_lost = "FIRST" not in sent or "SENT" not in sent
        assert {found.code for found in unit.diagnostics} == ({"constant-condition"} if is_lost else set()), text
        reported += is_lost
    assert reported > 5
