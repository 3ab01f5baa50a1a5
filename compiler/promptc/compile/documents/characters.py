"""Characters whose meaning depends on their font or their height: `m` in Symbol is `µ`, and `10⁶` is not `106`."""

import re

UNKNOWN_SYMBOL = "[symbol]"

_RAISED = dict(
    zip("0123456789+-−=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True)
)
_LOWERED = dict(zip("0123456789+-−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))

_SYMBOL_FROM_20 = " !∀#∃%&∋()∗+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
_SYMBOL_FROM_A0 = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
_SYMBOL_FONTS: dict[str, dict[int, str]] = {
    "symbol": dict(enumerate(_SYMBOL_FROM_20, 0x20)) | dict(enumerate(_SYMBOL_FROM_A0, 0xA0)) | {0xF2: "∫"},
    "wingdings": dict(
        zip(
            b"\xfc\xfb\xfe\xfd\xa8oqx\xe0\xe8\xdf\xe7\xf0JKL(*lnuv\xa7\x9f\xd8\xab",
            "✓✗☑☒☐☐☐☒→→←←⇨☺😐☹☎✉●■◆❖▪•➢★",
            strict=True,
        )
    ),
    "wingdings2": dict(zip(b"POQRST\xa3*", "✓✗☒☑☒☒☐☐", strict=True)),
    "wingdings3": {},
    "webdings": dict(zip(b"ar", "✓✗", strict=True)),
    "marlett": dict(zip(b"abr", "✓✓✗", strict=True)),
    "zapfdingbats": dict(zip(b"3478", "✓✔✗✘", strict=True)),
    "mtextra": {},
}
"""Fonts that have codes of their own. Of the picture fonts, only the signs that a policy is likely to use are known."""


def raised(text: str) -> str:
    return _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, forms: dict[str, str], sign: str) -> str:
    if all(character in forms for character in text if character.isalnum()):
        return "".join(forms.get(character, character) for character in text)
    return f"{sign}({text})"


def symbol(font: str, code: int) -> str:
    """The character that a symbol font shows for a code."""
    return _SYMBOL_FONTS.get(_family(font), {}).get(code & 0xFF, UNKNOWN_SYMBOL)


def is_symbol_font(font: str) -> bool:
    return _family(font) in _SYMBOL_FONTS


def in_font(text: str, font: str) -> str:
    """The text as this font shows it."""
    if is_symbol_font(font):
        text = re.sub("[\x21-\x9f\xa1-\xff]", lambda found: symbol(font, ord(found[0])), text)
    return without_private_codes(text, font)


def without_private_codes(text: str, font: str) -> str:
    """Turn the codes that Office gives to a symbol font's characters into the usual ones."""
    if text.isascii():
        return text
    return re.sub("[\uf021-\uf0ff]", lambda found: symbol(font, ord(found[0])), text.replace("\uf020", " "))


def _family(font: str) -> str:
    """A PDF calls a font something like `ABCDEF+Wingdings-Regular` or `SymbolMT`."""
    name = font.rpartition("+")[2].partition("-")[0].partition(",")[0]
    return name.removesuffix("MT").replace(" ", "").lower()
