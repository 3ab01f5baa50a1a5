"""A seeded library of prompts, in a form that belongs to no server."""

import math
import random
import struct
import zlib
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Literal

from . import prose

VARIABLES = {"company": "Acme & Söhne", "product": "Ledger"}
PARTIALS = {f"voice_{n}": "You work for {{ company }}.\n" + prose.document(random.Random(n), 400) for n in range(8)}
LANGUAGES = ("python", "go", "rust")
_PER_FOLDER = 50
_LOG_SIZE = NormalDist(math.log(2100), 0.95)


@dataclass(frozen=True)
class Argument:
    name: str
    description: str
    sample: str
    default: str | None = None
    type: Literal["text", "boolean", "list"] = "text"
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Block:
    """Whole lines, with `{{ name }}` placeholders. `subject` is the argument tested or looped over, or the partial."""

    kind: Literal["text", "if", "for", "include"]
    text: str = ""
    subject: str = ""


@dataclass(frozen=True)
class Message:
    kind: Literal["user", "assistant", "resource", "image"]
    blocks: tuple[Block, ...] = ()
    path: str = ""


@dataclass
class Prompt:
    name: str
    folder: str
    description: str
    arguments: list[Argument]
    messages: list[Message]
    files: dict[str, bytes] = field(default_factory=dict)
    has_example: bool = False

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}.yaml"

    def values(self, *, optional: bool = True) -> dict[str, str]:
        return {a.name: a.sample for a in self.arguments if optional or a.default is None}


MATERIAL = Argument("material", "The text to work on.", "if a < b && c:\n    print({'é': \"{{ x }}\"})\n" * 8 + "end")
_AUDIENCE = Argument("audience", "Who will read the answer.", "the board", default="a colleague")
_LANGUAGE = Argument("language", "The language in use.", "go", default="python", choices=LANGUAGES)
_URGENT = Argument("urgent", "Is somebody waiting?", "true", default="false", type="boolean")
_POINTS = Argument("points", "What to cover.", "cost, risk, timing", default="", type="list")
_OPTIONS = [
    (0.6, _AUDIENCE, Block("text", "Write for {{ audience }}.\n\n")),
    (0.4, _LANGUAGE, Block("text", "Give any code in {{ language }}.\n\n")),
    (0.35, _URGENT, Block("if", "Somebody is waiting, so put the answer first.\n\n", "urgent")),
    (0.25, _POINTS, Block("for", "- Cover {{ item }}.\n", "points")),
    (0.3, None, Block("text", "The product is {{ product }}, made by {{ company }}.\n\n")),
]


def png(rng: random.Random, size: int) -> bytes:
    """A square of grey noise, of about `size` bytes."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    side = math.isqrt(size)
    rows = b"".join(b"\0" + rng.randbytes(side) for _ in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows, 0)) + chunk(b"IEND", b"")


def _size(number: int) -> int:
    """1 to 50 KB, log-normal. The golden ratio spreads the quantiles, so every size of library has the same mix."""
    quantile = (0.5 + number * (math.sqrt(5) - 1) / 2) % 1
    return int(min(max(math.exp(_LOG_SIZE.inv_cdf(quantile)), 800), 46_000))


def _instructions(rng: random.Random, size: int, features: list[Block]) -> tuple[Block, ...]:
    """Prose with each feature once in every 4 KB, so that longer text has more tags too."""
    sentences = prose.MIXED if rng.random() < 0.3 else prose.ASCII
    blocks = [Block("include", subject=rng.choice(list(PARTIALS)))] if rng.random() < 0.5 else []
    for start in range(0, size, 4000):
        blocks += [Block("text", prose.document(rng, min(size - start, 4000), sentences) + "\n"), *features]
    return tuple(blocks)


def _attach(prompt: Prompt, number: int, rng: random.Random, stretch: int) -> None:
    if number % 10 == 3:
        path = f"{prompt.folder}/{prompt.name}.md"
        prompt.files[path] = prose.document(rng, _size(number // 10) * stretch).encode()
        prompt.messages.insert(0, Message("resource", path=path))
    if number % 4 == 1 and _LANGUAGE in prompt.arguments:
        prompt.messages.insert(0, Message("resource", path="_shared/guides/{{ language }}.md"))
    if number % 50 == 7:
        path = f"{prompt.folder}/{prompt.name}.png"
        prompt.files[path] = png(rng, 30_000)
        prompt.messages.insert(0, Message("image", path=path))


def _prompt(number: int, stretch: int) -> Prompt:
    rng = random.Random(number)
    name = "_".join([*rng.sample(prose.WORDS[24:], 2), str(number)])
    description = rng.choice(prose.ASCII)
    options = [(argument, block) for share, argument, block in _OPTIONS if rng.random() < share]
    blocks = _instructions(random.Random(-number), _size(number) * stretch, [block for _, block in options])
    question = Block("text", "Here is the material:\n\n{{ material }}\n")
    messages = [Message("user", (*blocks, question))]
    if number % 7 == 2:
        answer = Block("text", rng.choice(prose.MIXED) + "\n")
        opening = Message("user", (*blocks, Block("text", "Are you ready?\n")))
        messages = [opening, Message("assistant", (answer,)), Message("user", (question,))]
    arguments = [MATERIAL, *(argument for argument, _ in options if argument)]
    prompt = Prompt(name, f"team_{number // _PER_FOLDER}", description, arguments, messages)
    prompt.has_example = number % 5 == 0
    _attach(prompt, number, rng, stretch)
    return prompt


def generate(count: int, stretch: int = 1) -> list[Prompt]:
    """A small library is the start of every larger one. `stretch` multiplies the length of the text."""
    return [_prompt(number, stretch) for number in range(count)]


def attachments(prompts: list[Prompt]) -> dict[str, bytes]:
    guides = {f"_shared/guides/{name}.md": prose.document(random.Random(name), 6000).encode() for name in LANGUAGES}
    return guides | {path: content for prompt in prompts for path, content in prompt.files.items()}
