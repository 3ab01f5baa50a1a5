"""Filler with the punctuation, line lengths and scripts of real prompts."""

import random

_WORDS = """
the a an of to in for with and or but when before after each every any your their this that not only also must
should never always review write explain list compare summarise check quote keep avoid prefer customer reader team
answer question draft report change risk reason example detail summary policy contract invoice release meeting
decision owner deadline budget source claim evidence error test function query table section paragraph sentence
tone plain short clear exact honest likely missing urgent recent public internal assumption requirement stakeholder
"""
WORDS = _WORDS.split()
_FOREIGN = ["café", "naïve", "Größe", "año", "“quoted”", "—", "→", "≤", "проверка", "要約して", "请检查", "✅", "🙂"]
_ENDINGS = [".", ".", ".", ".", "?", ":", " (see #2).", ', as in "v1.10".', "; don't guess.", " within 10%."]


def _sentences(words: list[str]) -> list[str]:
    rng = random.Random(len(words))
    return [" ".join(rng.choices(words, k=rng.randint(6, 18))).capitalize() + rng.choice(_ENDINGS) for _ in range(4000)]


ASCII = _sentences(WORDS)
MIXED = _sentences(WORDS + _FOREIGN)


def paragraph(rng: random.Random, sentences: list[str]) -> str:
    """Prose, a list or a code sample, with a blank line after it."""
    chosen = rng.choices(sentences, k=rng.randint(2, 5))
    shape = rng.random()
    if shape < 0.25:
        return f"## {rng.choice(WORDS).title()}\n" + "".join(f"- {sentence}\n" for sentence in chosen) + "\n"
    if shape < 0.3:
        return f'```json\n{{"{rng.choice(WORDS)}": [1, 2], "{rng.choice(WORDS)}": null}}\n```\n\n'
    return " ".join(chosen) + "\n\n"


def document(rng: random.Random, size: int, sentences: list[str] = MIXED) -> str:
    """About `size` characters, ending in one line break."""
    paragraphs = []
    while size > 0:
        paragraphs.append(paragraph(rng, sentences))
        size -= len(paragraphs[-1])
    return "".join(paragraphs).removesuffix("\n")
