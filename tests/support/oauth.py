"""An app that signs in with OAuth, step by step."""

import base64
import hashlib
from urllib.parse import urlencode

from support.provider import query_of
from support.served import ask, web

CALLBACK = "https://app.example.com/callback"
VERIFIER = "v" * 43
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


class App:
    """An OAuth client that can be made to misbehave."""

    def __init__(self, origin, **metadata):
        self.origin = origin
        self.registration = web.post(f"{origin}/register", json={"redirect_uris": [CALLBACK], **metadata}).json()

    def url(self, **changes):
        asked = {"client_id": self.registration["client_id"], "response_type": "code", "redirect_uri": CALLBACK}
        asked |= {"code_challenge": CHALLENGE, "state": "a b&c", "resource": f"{self.origin}/mcp", **changes}
        return f"{self.origin}/authorize?{urlencode({name: value for name, value in asked.items() if value})}"

    def code(self, browser):
        return query_of(browser.answer(self.url()))["code"]

    def post(self, at, **form):
        credentials = {name: self.registration[name] for name in ("client_id", "client_secret")}
        return web.post(f"{at or self.origin}/token", data=credentials | form)

    def redeem(self, code, at=None, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": CALLBACK, **changes}
        return self.post(at, grant_type="authorization_code", **form).json()

    def refresh(self, tokens, at=None):
        return self.post(at, grant_type="refresh_token", refresh_token=tokens["refresh_token"]).json()

    def names(self, tokens, at=None):
        """The prompts that the access token gets, or else the status."""
        bearer = {"authorization": f"Bearer {tokens['access_token']}"}
        reply = ask(f"{at or self.origin}/mcp", "prompts/list", headers=bearer)
        return (
            [prompt["name"] for prompt in reply.json()["result"]["prompts"]] if reply.is_success else reply.status_code
        )
