"""Numbers and dates in a locale: what is printed is read back, and nothing is ever read as another value."""

import datetime
import random
import subprocess
import sys
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal

import pytest
from babel import Locale
from babel.dates import format_date
from babel.numbers import format_decimal

import promptc
import promptc_runtime
from promptc_runtime import PromptcError, RequestError
from promptc_runtime.line import read_line
from support import connect, text_of, write
from support.inline import inline

LOCALES = [
    *("en-US", "en-GB", "en-IN", "de-DE", "de-AT", "de-CH", "fr-FR", "es-ES", "es-MX", "pt-BR", "nl-NL", "sv-SE"),
    *("fi-FI", "pl-PL", "ru-RU", "hu-HU", "tr-TR", "ja-JP", "ko-KR", "zh-CN", "ar-EG", "he-IL", "th-TH", "vi-VN"),
]
PROMPTS = {
    "read": ("number", '{{ x | decimals(6, ".", "") }}'),
    "print": ("number", "{{ x }}|{{ x * 1 }}|{{ x | decimals(6) }}|{{ '%f' | format(x) }}"),
    "round": ("number", "{{ x | round(2) }}|{{ x | decimals }}|{{ '%.2f' | format(x) }}|{{ x | money('USD') }}"),
    "day": ("date", "{{ x }}"),
    "spell": ("date", "{{ x | date('short') }}|{{ x | date('long') }}"),
    "text": ("text", "{{ x | replace('€', '') | trim | float | decimals(6, '.', '') }}"),
    "sum": ("list", "{{ x | map('float') | sum | decimals(6, '.', '') }}"),
}


@pytest.fixture(scope="module")
def give(tmp_path_factory):
    files = {}
    for locale in [*LOCALES, None]:
        head = f"locale: {locale}\n" if locale else ""
        for name, (kind, template) in PROMPTS.items():
            files[f"{name}-{locale}.yaml"] = f"{head}arguments: {{x: {{type: {kind}}}}}\ntemplate: |\n  {template}"
    catalog = promptc.load(write(tmp_path_factory.mktemp("locales"), files))
    return lambda name, locale, value: catalog.text(f"{name}-{locale}", {"x": value})


def numbers(seed, count=25):
    chance = random.Random(seed)
    for _ in range(count):
        digits = chance.randrange(10 ** chance.randint(1, 20))
        yield Decimal(chance.choice((1, 1, -1)) * digits).scaleb(-chance.choice((0, 1, 2, 3, 3, 5)))


def days(seed, count=12):
    chance = random.Random(seed)
    return [datetime.date(chance.randint(1900, 2100), n % 12 + 1, chance.randint(1, 28)) for n in range(count)]


@pytest.mark.parametrize("locale", LOCALES)
def test_what_is_printed_in_a_locale_is_read_back_as_the_same_value(give, locale):
    for number in numbers(locale):
        for text in give("print", locale, number).split("|"):
            assert Decimal(give("read", locale, text)) == number, text
    for day in days(locale):
        for text in give("spell", locale, day).split("|"):
            assert give("day", locale, text) == day.isoformat(), text


def test_a_date_that_is_printed_without_a_locale_is_read_back(give):
    for day in days(0, 36):
        assert {give("day", None, text) for text in give("spell", None, day).split("|")} == {day.isoformat()}


@pytest.mark.parametrize("locale", [*LOCALES, None])
def test_another_locales_spelling_is_refused_or_is_what_this_locale_means_by_it(give, locale):
    """`1,500` is one and a half in Germany, whoever typed it. Only such a spelling may get another value."""
    own = Locale.parse(locale or "en", sep="-")
    for other in ("en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "en_GB"):
        for number in numbers(other, 12):
            text = format_decimal(number, locale=other, decimal_quantization=False)
            for name in ("read", "text"):
                with suppress(promptc_runtime.PromptcError):
                    read = Decimal(give(name, locale, text))
                    own_spellings = [format_decimal(read, pattern, own) for pattern in ("0.000", "#,##0")]
                    assert read == number or (locale and text in own_spellings), text
        for day in days(other):
            text = format_date(day, Locale.parse(other).date_formats["short"].pattern.replace("yy", "y"), other)
            with suppress(RequestError):
                read = datetime.date.fromisoformat(give("day", locale, text))
                assert read == day or (locale and (read.month, read.day) == (day.day, day.month)), text


def test_round_decimals_format_and_money_round_alike(give):
    halves = [Decimal(text) for text in ("2.675", "0.125", "-0.125", "1.005", "-0.001", "12345678901234567.125")]
    for number in [*halves, *numbers(1, 200)]:
        right = number.quantize(Decimal("0.01"), ROUND_HALF_UP)
        printed = give("round", None, number).replace("$", "").replace(",", "").split("|")
        assert {*map(Decimal, printed)} == {right}
        assert "-0.00" not in printed


@pytest.mark.parametrize(
    ("locale", "typed", "meant"),
    [
        ("de-DE", "12.345", "12345"),
        ("de-DE", "1.234,50", "1234.5"),
        ("de-DE", "1 234,5", "1234.5"),
        ("de-AT", "1.234,50", "1234.5"),
        ("de-CH", "1'234.50", "1234.5"),
        ("en-US", "12.345", "12.345"),
        ("en-US", "1,234.50", "1234.5"),
        ("en-IN", "1,20,000", "120000"),
        ("de-DE", 12.345, "12.345"),
        (None, 12.345, "12.345"),
        (None, "0.125", "0.125"),
        (None, "12.3450", "12.345"),
    ],
)
def test_a_number_is_read_as_its_locale_means_it(give, locale, typed, meant):
    assert Decimal(give("read", locale, typed)) == Decimal(give("sum", locale, [typed])) == Decimal(meant)


@pytest.mark.parametrize(
    ("locale", "typed"),
    [
        *(("de-DE", typed) for typed in ("1.5", "1,234.50", "0.125", "1234.567", "12.34.567", "1,2,3", "5 €")),
        *(("en-US", typed) for typed in ("1,5", "1.234,50", "0,125", "1,20,000", "10²", "1e3")),
        *((None, typed) for typed in ("12.345", "27.345", "-1.001", "１２．３４５", "1,000", "10⁶")),
        ("fr-FR", "1.234"),
    ],
)
def test_a_number_of_another_convention_is_refused(give, locale, typed):
    with pytest.raises(RequestError) as refusal:
        give("read", locale, typed)
    assert refusal.value.argument == "x"


@pytest.mark.parametrize(("name", "typed"), [("read", "12.345"), ("text", "12.345 €"), ("sum", ["1", "12.345"])])
def test_a_number_with_two_readings_is_refused_with_a_way_to_write_each(give, name, typed):
    with pytest.raises(RequestError) as refusal:
        give(name, None, typed)
    assert (refusal.value.argument, refusal.value.readings) == ("x", ["12345", "12.3450"])


def test_a_list_keeps_a_decimal_comma(give):
    assert give("sum", "de-DE", "1,5, 1.000,25, 2") == "1003.750000"


@pytest.mark.parametrize(
    ("locale", "typed", "meant"),
    [
        ("de-DE", "03.04.2027", "2027-04-03"),
        ("en-GB", "03/04/2027", "2027-04-03"),
        ("en-US", "03/04/2027", "2027-03-04"),
        ("de-DE", "2027-04-03", "2027-04-03"),
        ("de-DE", "Samstag, 3. April 2027", "2027-04-03"),
        ("de-DE", "3 May 2027", "2027-05-03"),
        ("de-DE", "24/03/2027", "2027-03-24"),
        *((locale, typed, None) for locale in ("en-US", None) for typed in ("12/20/26", "12/20", "02/31/2026")),
        ("de-DE", "12/20/2026", None),
        ("de-DE", "03/04/2027", None),
        ("en-US", "24/03/2027", None),
        ("en-US", "03.04.2027", None),
        ("ja-JP", "03/04/2027", None),
        ("fi-FI", "3 Mar 2027", None),
    ],
)
def test_a_date_is_read_in_its_locales_order_or_refused(give, locale, typed, meant):
    if meant:
        assert give("day", locale, typed) == meant
    else:
        with pytest.raises(RequestError, match="`x` must be a date"):
            give("day", locale, typed)


OFFER = {
    "promptc.yaml": "locale: de-DE",
    "offer.yaml": """
description: Offer.
arguments: {amount: {type: number}, due: {type: date}}
template: '{{ amount | money("EUR") }} bis {{ due | date("long") }}'
""",
}


@pytest.mark.anyio
async def test_every_route_reads_in_the_catalogs_locale(tmp_path):
    folder, given = write(tmp_path / "c", OFFER), {"amount": "12.345", "due": "03.04.2027"}
    right = "12.345,00\N{NO-BREAK SPACE}€ bis 3. April 2027"
    inline("build", folder, "-o", tmp_path / "b")
    catalog = promptc_runtime.load(tmp_path / "b")
    assert catalog.text("offer", read_line(catalog.find("offer").entry, "12.345 03.04.2027")) == right
    assert inline("render", folder, "offer", "amount=12.345", "due=03.04.2027").stdout.strip() == right
    async with connect(tmp_path / "b") as client:
        [listed] = (await client.list_prompts()).prompts
        hints = [argument.description for argument in listed.arguments]
        assert hints == ["A number, such as 1.234,5.", "A date, such as 31.12.2030."]
        assert await text_of(client, "offer", given) == right


def test_a_catalog_without_a_locale_does_not_import_babel(tmp_path):
    prompt = """tables: {t: {file: t.csv, key: Id}}
arguments: {n: {type: number}, d: {type: date}, id: {choices_from: t}}
template: '{{ n | decimals }} {{ d }} {{ t[id].Price | float }} {{ (t | max(attribute="From")).Id }}'
"""
    table = "Prices\nId,Price,From\nSKU-1,$5.50,24.3.2027\nSKU-2,$7,1.4.2027\n"
    folder = write(tmp_path / "c", {"p.yaml": prompt, "t.csv": table})
    inline("build", folder, cwd=tmp_path)
    program = """
import sys, promptc, promptc_runtime.server.serving
for source in sys.argv[1:]:
    print(promptc.load(source).text("p", {"n": "2.5", "d": "24.3.2027", "id": "SKU-1"}), "babel" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program, folder, tmp_path / "dist/c.promptc"], text=True)
    assert printed == "2.50 2027-03-24 5.5 SKU-2 False\n" * 2


def test_a_number_or_a_date_finds_its_row_however_the_key_spells_it(tmp_path):
    prompt = """locale: de-DE
tables: {tiers: {file: t.csv, key: Ab}, days: {file: t.csv, key: Tag}}
arguments: {n: {type: number}, d: {type: date}}
template: '{{ n in tiers }} {{ tiers[n].Name }} {{ d in days }} {{ days[d].Name }}'
"""
    table = "Name;Ab;Tag\nA;500;03.04.2027\nB;1.000;04.03.2027\n"
    catalog = promptc.load(write(tmp_path, {"p.yaml": prompt, "t.csv": table}))
    assert catalog.text("p", {"n": "1000", "d": "3. April 2027"}) == "yes B yes A"


@pytest.mark.parametrize(
    ("locale", "entered", "most"),
    [
        ("de-DE", "900\n1.200\n12,5", "1.200"),
        ("de-DE", "24.03.2027\n03.04.2027", "03.04.2027"),
        ("en-IN", "05-03-2027\n01-04-2027", "01-04-2027"),
        ("", "900, 1200", "1200"),
        ("", "900, 1200, all", "all"),
        ("", "900, 1.200", None),
        ("", "03/04/2027, 04/03/2027", None),
    ],
)
def test_an_entered_list_of_numbers_or_dates_is_ordered_by_value_or_refused(tmp_path, locale, entered, most):
    prompt = "arguments: {x: {type: list}}\ntemplate: '{{ x | max }}'\n" + (locale and f"locale: {locale}")
    catalog = promptc.load(write(tmp_path, {"p.yaml": prompt}))
    if most:
        assert catalog.text("p", {"x": entered}) == most
    else:
        with pytest.raises(PromptcError, match="two readings"):
            catalog.text("p", {"x": entered})


def test_a_skill_is_told_the_locales_forms_and_the_output(tmp_path):
    files = OFFER | {"offer.yaml": OFFER["offer.yaml"] + "output: _a.json", "_a.json": '{"type": "string"}'}
    inline("export", write(tmp_path / "c", files), "--to", "skills", "-o", tmp_path / "skills")
    skill = (tmp_path / "skills/offer/SKILL.md").read_text(encoding="utf-8")
    for words in ("like 1.234,50 and 31.12.2030", "1.234,50\N{NO-BREAK SPACE}€", "31. Dezember 2030", '"string"}'):
        assert words in skill


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="these have a locale whatever the environment")
@pytest.mark.parametrize(("setting", "locale"), [("de_CH.UTF-8", "de-CH"), ("C.UTF-8", None), ("en", None)])
def test_init_writes_the_authors_own_locale(tmp_path, monkeypatch, setting, locale):
    monkeypatch.setenv("LC_ALL", setting)
    inline("init", tmp_path / "c")
    assert {prompt.entry.get("locale") for prompt in promptc.load(tmp_path / "c").compiled} == {locale}
