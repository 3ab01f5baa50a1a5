"""A Word formula on one line."""

from collections.abc import Callable

from .elements import Element, name_of

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

_FORMS = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "lim": "_({})", "fName": "{} "}


def formula(element: Element, text_of: Callable[[Element], str]) -> str:
    """The text of one part of a formula. Its brackets and its large signs are settings, and not text."""
    name = name_of(element)
    parts = [text_of(each) for each in element if not name_of(each).endswith("Pr")]

    def sign(setting: str, usual: str) -> str:
        found = element.find(f"{MATH}{name}Pr/{MATH}{setting}")
        return usual if found is None else str(found.get(f"{MATH}val", ""))

    match name, parts:
        case "d", _:
            return sign("begChr", "(") + sign("sepChr", "|").join(parts) + sign("endChr", ")")
        case "nary", [*limits, term]:
            return f"{sign('chr', '∫')}{''.join(limits)} {term}"
        case "rad", [*degree, term]:
            return f"({term})^(1/{degree[0]})" if any(degree) else f"√({term})"
        case "acc", _:
            return "".join(parts) + sign("chr", "\u0302")
        case "m" | "eqArr" | "oMathPara", _:
            return "; ".join(parts)
        case "mr", _:
            return ", ".join(parts)
    text = "".join(parts)
    if name == "oMath" and name_of(element.getparent()) == "p" and _follows_a_formula(element):
        return f"; {text}"
    return _FORMS.get(name, "{}").format(text) if text else ""


def _follows_a_formula(element: Element) -> bool:
    before = element.getprevious()
    return before is not None and name_of(before) == "oMath"
