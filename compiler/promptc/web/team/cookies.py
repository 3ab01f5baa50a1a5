"""What a browser keeps for the server, so that any replica can answer it."""

import base64
import hmac
import json
import os

from cryptography.fernet import Fernet, InvalidToken
from starlette.requests import Request
from starlette.responses import Response

from promptc_runtime.model import Json


class SealedCookie:
    """Only a server with the same `secret` and `purpose` can read or make it. It does not give the secret away."""

    def __init__(self, secret: str, purpose: str, *, seconds: int | None, from_other_sites: bool = False) -> None:
        """Without `seconds`, it lasts until the browser is closed."""
        key = hmac.digest(os.fsencode(secret), f"promptc page: {purpose}".encode(), "sha256")
        self._fernet = Fernet(base64.urlsafe_b64encode(key))
        self._seconds, self._from_other_sites = seconds, from_other_sites
        # Cookies know no ports, so two servers on one host need two names.
        self._name = f"promptc-{hmac.digest(key, b'name', 'sha256').hex()[:8]}"

    def read(self, request: Request) -> Json | None:
        try:
            content: Json = json.loads(self._fernet.decrypt(request.cookies[self._name].encode()))
        except (KeyError, InvalidToken):
            return None
        return content

    def write(self, response: Response, content: Json, *, secure: bool) -> None:
        value = self._fernet.encrypt(json.dumps(content).encode()).decode()
        response.set_cookie(
            self._name,
            value,
            max_age=self._seconds,
            secure=secure,
            httponly=True,
            samesite="lax" if self._from_other_sites else "strict",
        )

    def delete(self, response: Response) -> None:
        response.delete_cookie(self._name)
