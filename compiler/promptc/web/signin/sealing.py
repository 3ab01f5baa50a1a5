"""What browsers and apps keep for the server, so that any replica can answer them without a database."""

import base64
import hmac
import json
import os
import zlib

from cryptography.fernet import Fernet, InvalidToken
from starlette.requests import Request
from starlette.responses import Response

from promptc_runtime.model import Json


class Seal:
    """Encrypts and signs JSON as text. Only a seal with the same `secret` and `purpose` opens it."""

    def __init__(self, secret: str, purpose: str, *, seconds: int | None = None) -> None:
        """What it closes can be opened for `seconds`, or for ever."""
        self._key = hmac.digest(os.fsencode(secret), f"promptc: {purpose}".encode(), "sha256")
        self._fernet = Fernet(base64.urlsafe_b64encode(self._key))
        self.seconds = seconds

    def close(self, content: Json) -> str:
        # Compressed, because a provider's refresh token has to fit in a cookie. Unpadded, because apps
        # disagree on how to write `=` in an address and in a Basic header.
        packed = zlib.compress(json.dumps(content, separators=(",", ":")).encode())
        return self._fernet.encrypt(packed).decode().rstrip("=")

    def open(self, text: str) -> Json | None:
        """None if this seal did not make the text, or made it too long ago."""
        padded = text + "=" * (-len(text) % 4)
        try:
            packed = self._fernet.decrypt(padded.encode("ascii"), self.seconds)
        except (InvalidToken, UnicodeError):
            return None
        content: Json = json.loads(zlib.decompress(packed))
        return content

    def derived(self, text: str) -> str:
        """A value that is always the same for this text, and that cannot be worked out without the secret."""
        return hmac.digest(self._key, text.encode(), "sha256").hex()


class SealedCookie:
    """A cookie that no script can read. It lasts as long as its seal, or else until the browser is closed."""

    def __init__(self, seal: Seal, *, from_other_sites: bool = False) -> None:
        self._seal, self._from_other_sites = seal, from_other_sites
        # Cookies know no ports, so two servers on one host need two names.
        self._name = f"promptc-{seal.derived('name')[:8]}"

    def read(self, request: Request) -> Json | None:
        text = request.cookies.get(self._name)
        return self._seal.open(text) if text else None

    def write(self, response: Response, content: Json, *, secure: bool) -> None:
        response.set_cookie(
            self._name,
            self._seal.close(content),
            max_age=self._seal.seconds,
            secure=secure,
            httponly=True,
            samesite="lax" if self._from_other_sites else "strict",
        )

    def delete(self, response: Response) -> None:
        response.delete_cookie(self._name)
