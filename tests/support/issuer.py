"""A small OAuth issuer on loopback."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa

RESOURCE = "https://prompts.example.com/mcp"


class Issuer:
    def __init__(self, port, metadata_path):
        self.url = f"http://127.0.0.1:{port}/team"
        self.metadata = dict.fromkeys(("authorization_endpoint", "token_endpoint"), f"{self.url}/unused")
        self.keys = {"first": rsa.generate_private_key(65537, 2048)}
        self.fetches, self.is_down, self._metadata_path = 0, False, metadata_path

    def rotate(self):
        self.keys = {"second": ec.generate_private_key(ec.SECP256R1())}

    def token(self, signed_with=None, kid=None, **changes):
        [(own_id, key)] = self.keys.items()
        claims = {"iss": self.url, "aud": RESOURCE, "sub": "u1", "exp": time.time() + 600, "scope": "prompts"} | changes
        algorithm = "RS256" if own_id == "first" else "ES256"
        kept = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(kept, jwt.Key.load(signed_with or key, algorithm), algorithm, {"kid": kid or own_id})

    def page(self, path):
        if path == self._metadata_path:
            return {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **self.metadata}
        if path != "/team/keys":
            return None
        self.fetches += 1
        [(kid, key)] = self.keys.items()
        kind = jwt.algorithms.RSAAlgorithm if kid == "first" else jwt.algorithms.ECAlgorithm
        return None if self.is_down else {"keys": [kind.to_jwk(key.public_key(), as_dict=True) | {"kid": kid}]}


@contextmanager
def issuing(metadata_path="/team/.well-known/openid-configuration"):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = issuer.page(self.path)
            self.send_response(200 if page else 404)
            self.end_headers()
            self.wfile.write(json.dumps(page).encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        issuer = Issuer(server.server_port, metadata_path)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield issuer
        server.shutdown()
