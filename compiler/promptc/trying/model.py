"""One streamed answer from any server that speaks Chat Completions. Every failure becomes a sentence.

The address and the key come from the environment alone, and no sentence holds the key.
"""

import os
import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from promptc_runtime import PromptcError, apis
from promptc_runtime.model import Json, Prompt
from promptc_runtime.words import quoted

from . import streams

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_OPENAI = "https://api.openai.com/v1"
_CHECK_ADDRESS = "Check OPENAI_BASE_URL, which for most servers ends in /v1."
_FINISHED = ("stop", "stop_sequence", "end_turn", "end", "eos", "eos_token", "complete", "completed")
"""What servers call the end of a whole answer. Any other word, such as `abort`, is a failure."""
_ENDINGS = {
    **dict.fromkeys(("length", "model_length", "max_tokens"), "The answer was cut off at the model's limit on length."),
    "content_filter": "The answer was cut off by the provider's content filter.",
}
_ATTACHMENTS = {"image_url": "an image", "input_audio": "a sound", "file": "a PDF"}
_MOST_QUOTED = 300


@dataclass
class Answer:
    text: str = ""
    problem: str = "It was stopped before the answer was complete."
    """Why the text is missing or incomplete. Empty once it is whole."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    """None if nothing was sent."""
    is_setup_wrong: bool = False
    """Whether it failed on the key, the model's name or the address, as other requests would."""
    refusal: PromptcError | None = None
    """What kept the prompt from being sent."""
    fits: bool = False
    """Whether it was found to fit the prompt's `output`."""

    @property
    def cost(self) -> str:
        """The tokens, if the server counts them, the time, and that it fits the prompt's `output` if it does."""
        if self.seconds is None:
            return ""
        counts = ((self.input_tokens, "tokens in"), (self.output_tokens, "out"))
        facts = [f"{n:,} {what}" for n, what in counts if n is not None]
        facts.append(f"{self.seconds:.1f} s")
        if self.fits:
            facts.append("fits the schema")
        return ", ".join(facts)


class Model:
    """Making one sends nothing. It raises `PromptcError` if the environment cannot work. Close it after use."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        address = os.environ.get("OPENAI_BASE_URL", "").strip()
        if not address and not self._key:
            raise PromptcError("Set OPENAI_API_KEY to your key, or OPENAI_BASE_URL to a server that needs none.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise PromptcError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
        self._address = address or _OPENAI
        self.host = _host(self._address)
        """Where the prompts go, without any password in the address."""
        self._client: AsyncOpenAI | None = None

    async def aclose(self) -> None:
        if self._client:
            await self._client.close()

    async def ask(self, prompt: Prompt, values: Mapping[str, object], answer: Answer) -> AsyncGenerator[str]:
        """Yields the text as it arrives, and fills in `answer`. A failure is not raised: see `answer.problem`."""
        import openai

        try:
            request, client = apis.request(prompt, values, "openai"), self._connect()
        except PromptcError as error:
            answer.problem, answer.refusal = str(error), error
            return
        messages = request["messages"]
        create = client.chat.completions.create  # this imports much, which is not the model's time
        start, ending, answer.seconds = time.monotonic(), None, 0

        async def send(**options: Any) -> Any:
            try:
                return await create(model=self.name, **request, **options)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if "response_format" not in request or not streams.blames(error, "response_format", "json_schema"):
                    raise
            plain = apis.request(prompt, values, "openai", only_messages=True)
            return await create(model=self.name, **plain, **options)

        try:
            async with aclosing(streams.chunks(send)) as chunks:
                async for chunk in chunks:
                    if chunk is streams.DONE:
                        ending = ending or ("stop" if answer.text else None)
                        break
                    piece, reason = _read(chunk, answer)
                    answer.text += piece
                    answer.seconds, ending = time.monotonic() - start, reason or ending
                    if piece:
                        yield piece
            answer.problem = self._ending(ending, answer)
        except openai.APIError as error:
            answer.problem = self._explain(error, messages)
            answer.is_setup_wrong = _is_setup_wrong(error, messages)
        except Exception:  # the SDK checks nothing that it reads, and lets a broken connection's own errors through
            answer.problem = self._ending(ending, answer)
        answer.seconds = time.monotonic() - start
        if "output" in prompt.entry and not answer.problem:
            from .fit import misfit  # jsonschema is slow to import

            answer.problem = misfit(prompt, answer.text)
            answer.fits = not answer.problem

    def _connect(self) -> "AsyncOpenAI":
        """One client for all requests, since each new one reads the certificates again."""
        import openai

        parts = urlsplit(self._address)
        path = parts.path.removesuffix("/").removesuffix("/chat/completions")
        base, query = parts._replace(path=path, query="", fragment="").geturl(), dict(parse_qsl(parts.query))
        try:
            if not self._client:
                self._client = openai.AsyncOpenAI(api_key=self._key or "none", base_url=base, default_query=query)
        except Exception:  # its words could hold a proxy's password
            raise PromptcError("OPENAI_BASE_URL, or a setting for a proxy or certificates, cannot be used.") from None
        return self._client

    def _ending(self, reason: str | None, answer: Answer) -> str:
        if reason is None and answer.text:
            return f"The answer was cut off: the connection to {self.host} ended early."
        if reason is None:
            return f"{self.host} sent no answer that can be read as Chat Completions. {_CHECK_ADDRESS}"
        word = str(reason).lower()
        if word in _FINISHED:
            return "" if answer.text.strip() else "The model's answer was empty."
        return _ENDINGS.get(word, f"The answer was cut off: {self.host} ended it with {quoted(word)}.")

    def _explain(self, error: Exception, messages: list[Json]) -> str:
        import openai

        said = self._said(getattr(error, "body", None))
        match error:
            case openai.APITimeoutError():
                return f"{self.host} took too long to answer. If it always does, check OPENAI_BASE_URL."
            case openai.APIConnectionError():
                return f"The connection to {self.host} failed. Is the server running? {_CHECK_ADDRESS}"
            case openai.AuthenticationError():  # what the server says quotes a part of the key
                return f"{self.host} {'refused the key' if self._key else 'needs a key'}. Check OPENAI_API_KEY."
            case openai.PermissionDeniedError():
                refusal = f"{self.host} does not let this key use the model {quoted(self.name)}."
                return refusal + (said or " Check OPENAI_API_KEY.")
            case openai.RateLimitError():
                return f"The key has reached its rate limit or its budget at {self.host}. Try again later.{said}"
            case openai.NotFoundError() if "model" in said.lower():
                return f"{self.host} has no model called {quoted(self.name)}.{said}"
            case openai.NotFoundError():
                return f"{self.host} has no Chat Completions at that address, or no such model. {_CHECK_ADDRESS}{said}"
        kinds = _attached(messages)
        cause = f" The prompt attaches {kinds}, which this model may not be able to take." if kinds else ""
        is_refusal = getattr(error, "status_code", 500) < 500
        return f"{self.host} {'refused the request' if is_refusal else 'failed to answer'}.{cause}{said}"

    def _said(self, body: object) -> str:
        """The server's own words, to end a sentence with. Those of a web page would be of no use."""
        words = _words_in(body)
        if not words.strip() or words.lstrip().startswith("<"):
            return ""
        words = " ".join((words.replace(self._key, "[the key]") if self._key else words).split())
        return f" It says: {words[:_MOST_QUOTED].encode(errors='replace').decode()}"


def _words_in(body: object) -> str:
    """The reason in an error, in each of the shapes that servers give it."""
    if isinstance(body, list) and body:
        return _words_in(body[0])
    if isinstance(body, dict):
        reasons = (_words_in(body.get(key)) for key in ("message", "detail", "msg", "error"))
        return next(filter(None, reasons), "")
    return body if isinstance(body, str) else ""


def _is_setup_wrong(error: Exception, messages: list[Json]) -> bool:
    status = getattr(error, "status_code", None)
    if status in (403, 404):  # a gateway may also answer so to an attachment that it cannot pass on
        return not _attached(messages)
    # Known by its name, since the class belongs to whichever HTTP library the SDK uses.
    return status == 401 or type(error.__cause__).__name__ == "ConnectError"


def _attached(messages: list[Json]) -> str:
    """What is sent besides text, as in `an image or a PDF`."""
    parts = (part for message in messages if isinstance(message["content"], list) for part in message["content"])
    return " or ".join(dict.fromkeys(_ATTACHMENTS[part["type"]] for part in parts if part["type"] in _ATTACHMENTS))


def _host(address: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(address)
        is_plain = address.isprintable() and " " not in parts.netloc
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.netloc.rpartition("@")[2]
    raise PromptcError("OPENAI_BASE_URL must be a whole address, such as http://localhost:8080/v1.")


def _read(chunk: Json, answer: Answer) -> tuple[str, str | None]:
    """A chunk's text, and why the answer ends there if it does. Its counts go into `answer`."""
    if usage := chunk.get("usage"):
        answer.input_tokens, answer.output_tokens = (
            n if isinstance(n := usage.get(key), int) else None for key in ("prompt_tokens", "completion_tokens")
        )
    [choice, *_] = chunk.get("choices") or [{}]
    message = choice.get("delta") or choice.get("message") or {}
    text = message.get("content") or message.get("refusal") or ""
    if isinstance(text, list):
        text = "".join(part.get("text", "") for part in text)
    return text.encode(errors="replace").decode(), choice.get("finish_reason")  # JSON can spell half a character
