import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from support import DEADLINE, ERAS, EXAMPLE, text_of
from support.inline import inline
from support.issuer import RESOURCE, issuing
from support.served import HEADERS, LEGACY, ask, client_of, hello, message, serving, web

pytestmark = pytest.mark.anyio


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def status(server, token, suffix=""):
    return ask(server.url + suffix, "prompts/list", headers=bearer(token)).status_code


@pytest.fixture(scope="module")
def locked():
    with serving(EXAMPLE, "--allow-host", "Prompts.example.com", env={"PROMPTC_TOKEN": "s3cret\n"}) as server:
        yield server


@pytest.mark.parametrize("suffix", ["", "/", "/flat", "/gemini"])
@pytest.mark.parametrize("method", ["POST", "GET", "DELETE"])
def test_every_mcp_route_needs_the_token(locked, method, suffix):
    wrong = ["Bearer s3cre", "Bearer s3crets", "Bearer", "Basic s3cret", "s3cret", "Bearer é".encode()]
    for headers in ({}, *({"authorization": value} for value in wrong)):
        reply = web.request(method, locked.url + suffix, json=hello(), headers=HEADERS | headers)
        assert reply.status_code == 401
        assert reply.headers["www-authenticate"].startswith("Bearer ")
    assert status(locked, "s3cret", suffix) == 200


@pytest.mark.parametrize("era", ERAS)
async def test_a_client_with_the_token_is_served(locked, era):
    async with client_of(locked.url, era, "s3cret") as client:
        assert "x = 1" in await text_of(client, "review_code", {"code": "x = 1"})


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"host": "localhost"}, 200),
        ({"host": "[::1]:8000", "origin": "http://localhost:6274"}, 200),
        ({"host": "prompts.example.com", "origin": "https://prompts.example.com"}, 200),
        ({"host": "prompts.example.com:8443"}, 200),
        ({"host": "other.example.com"}, 421),
        ({"host": "prompts.example.com.other.example"}, 421),
        ({"origin": "https://other.example.com"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(locked, headers, expected):
    modern = ask(locked.url, "prompts/list", headers=headers | bearer("s3cret"))
    legacy = web.post(f"{locked.url}/flat", json=hello(), headers=HEADERS | headers | bearer("s3cret"))
    assert (modern.status_code, legacy.status_code) == (expected, expected)
    assert ("--allow-host" in modern.text) == (expected != 200)


def test_a_public_catalog_on_every_address_still_checks_the_host():
    with serving(EXAMPLE, "--host", "0.0.0.0", "--public") as server:
        assert ask(server.url, "prompts/list").status_code == 200
        assert ask(server.url, "prompts/list", headers={"host": "other.example.com"}).status_code == 421
    assert "Give the name that clients will use with --allow-host." in server.said


@pytest.mark.parametrize(
    ("options", "env", "words"),
    [
        (["--host", "0.0.0.0"], {}, "Set PROMPTC_TOKEN to a long random value"),
        (["--host", "0.0.0.0", "--public", "--allow-save"], {}, "would let anybody write"),
        ([], {"PROMPTC_TOKEN": ""}, "PROMPTC_TOKEN is set, but empty"),
        (["--public"], {"PROMPTC_TOKEN": " \n"}, "PROMPTC_TOKEN is set, but empty"),
        ([], {"PROMPTC_OLD_TOKEN": "old"}, "but PROMPTC_TOKEN is not"),
        (["--allow-host", "https://example.com"], {}, "--allow-host takes one name"),
        (["--oauth-issuer", ""], {}, "needs both --oauth-issuer and --oauth-resource"),
        (["--allow-save", "--workers", "2"], {}, "needs a single worker"),
    ],
)
def test_an_unsafe_or_unclear_start_is_refused_with_the_remedy(options, env, words):
    done = inline("serve", EXAMPLE, "--http", "--port", 0, *options, env=env)
    assert done.returncode == 2
    assert words in done.stderr


@pytest.mark.parametrize(
    "option",
    ["--host=::1", "--port=8000", "--workers=1", "--stateless", "--allow-host=a", "--public", "--oauth-scope=a"],
)
def test_an_http_option_without_http_is_wrong_usage(option):
    done = inline("serve", EXAMPLE, option)
    assert done.returncode == 2
    assert f"{option.partition('=')[0]} works only with --http." in done.stderr


@pytest.fixture(scope="module")
def sso():
    with issuing() as issuer:
        options = ["--oauth-issuer", issuer.url + "/", "--oauth-resource", RESOURCE, "--oauth-scope", "prompts"]
        options += ["--oauth-scope", "offline_access"]  # which no access token has
        with serving(EXAMPLE, *options, "--log-requests", env={"PROMPTC_TOKEN": "robot"}) as server:
            yield issuer, server


@pytest.mark.parametrize("suffix", ["", "/flat", "/opencode", "/vscode"])
def test_a_refusal_leads_a_client_to_the_issuer(sso, suffix):
    issuer, server = sso
    path = f"/.well-known/oauth-protected-resource/mcp{suffix}"
    challenge = ask(server.url + suffix, "prompts/list").headers["www-authenticate"]
    assert challenge == f'Bearer resource_metadata="https://prompts.example.com{path}", scope="prompts"'
    assert web.get(server.root + path, headers={"host": "prompts.example.com"}).json() == {
        "resource": f"{RESOURCE}/vscode" if suffix == "/vscode" else RESOURCE,
        "authorization_servers": [issuer.url],
        "bearer_methods_supported": ["header"],
        "scopes_supported": ["prompts"],
    }
    assert status(server, issuer.token(aud=RESOURCE + suffix), suffix) == 200


@pytest.mark.parametrize("era", ERAS)
async def test_a_signed_in_client_is_served_and_so_is_one_with_the_shared_token(sso, era):
    issuer, server = sso
    for token in (issuer.token(), issuer.token(scope=None, scp=["a", "prompts"], aud=["a", RESOURCE]), "robot"):
        async with client_of(server.url, era, token) as client:
            assert "x = 1" in await text_of(client, "review_code", {"code": "x = 1"})
    server.says('"user": "u1"')


def test_a_token_that_is_wrong_in_any_way_is_refused_and_the_log_says_how(sso):
    issuer, server = sso
    claims = jwt.decode(issuer.token(), options={"verify_signature": False})
    tokens = [
        ("has expired", issuer.token(exp=time.time() - 5)),
        ("has no `exp`", issuer.token(exp=None)),
        ("is not valid yet", issuer.token(nbf=time.time() + 500)),
        (f"`aud` is not {RESOURCE}", issuer.token(aud="https://other.example.com")),
        ("has no `aud`", issuer.token(aud=None)),
        (f"`iss` is not {issuer.url}", issuer.token(iss=issuer.url + "x")),
        ("signature is wrong", issuer.token(rsa.generate_private_key(65537, 2048))),
        ("`kid` is not among", issuer.token(kid="other")),
        ("`alg` is not", jwt.encode(claims, None, "none", {"kid": "first"})),
        ("`alg` is not", jwt.encode(claims, jwt.Key.load("x" * 32, "HS256"), "HS256", {"kid": "first"})),
        ("not a well-formed JWT", "a.b.c"),
    ]
    for reason, token in tokens:
        assert status(server, token) == 401, reason
        assert token not in server.says(reason)
    assert status(server, issuer.token(scope="other")) == 403
    server.says("lacks the scope prompts")
    assert "Traceback" not in server.said


def test_a_scope_is_asked_for_in_full_and_granted_in_short_as_entra_id_does():
    with issuing() as issuer:
        options = ["--oauth-issuer", issuer.url, "--oauth-resource", RESOURCE, "--oauth-scope", "api://1234/prompts"]
        with serving(EXAMPLE, *options) as server:
            assert 'scope="api://1234/prompts"' in ask(server.url, "prompts/list").headers["www-authenticate"]
            for granted, expected in (("mail prompts", 200), ("api://1234/prompts", 200), ("prompt", 403), ("", 403)):
                assert status(server, issuer.token(scope=None, scp=granted)) == expected
            assert status(server, issuer.token(scope=None, scp="api://5678/prompts")) == 403


def test_the_old_token_works_beside_the_new_and_the_log_shows_who_still_uses_it():
    with serving(EXAMPLE, "--log-requests", env={"PROMPTC_TOKEN": "new", "PROMPTC_OLD_TOKEN": "old\n"}) as server:
        assert [status(server, token) for token in ("new", "old", "older")] == [200, 200, 401]
    new, old, older = (record for record in server.records() if "method" in record)
    assert (new.get("user"), old["user"]) == (None, "PROMPTC_OLD_TOKEN")
    assert older["reason"] == "the token is not PROMPTC_TOKEN"


def test_a_session_belongs_to_the_user_who_opened_it(sso):
    issuer, server = sso
    opened = web.post(server.url, json=hello(), headers=HEADERS | bearer(issuer.token()))
    session = HEADERS | {"mcp-session-id": opened.headers["mcp-session-id"], "mcp-protocol-version": LEGACY}
    for user, expected in (("u2", 404), ("u1", 200)):
        reply = web.post(server.url, json=message("ping"), headers=session | bearer(issuer.token(sub=user)))
        assert reply.status_code == expected


def until(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_key_that_names_no_algorithm_verifies_every_one_of_its_kind(sso):
    issuer, server = sso
    claims = jwt.decode(issuer.token(), options={"verify_signature": False})

    def answer(key, algorithm):
        return status(server, jwt.encode(claims, key and jwt.Key.load(key, algorithm), algorithm, {"kid": "first"}))

    assert [answer(issuer.keys["first"], name) for name in ("RS256", "RS512", "PS256")] == [200] * 3
    assert answer(rsa.generate_private_key(65537, 2048), "PS256") == 401
    assert answer(ec.generate_private_key(ec.SECP256R1()), "ES256") == 401
    assert answer(None, "none") == 401


def test_keys_outlast_an_outage_and_follow_a_rotation():
    with issuing("/.well-known/oauth-authorization-server/team") as issuer:
        options = ["--oauth-issuer", issuer.url, "--oauth-resource", RESOURCE, "--oauth-audience", "api://prompts"]
        with serving(EXAMPLE, *options) as server:
            old, unknown = issuer.token(aud="api://prompts"), issuer.token(kid="other")
            assert status(server, issuer.token()) == 401
            issuer.is_down = True
            until(lambda: status(server, unknown) == 401 and issuer.fetches > 1)
            assert status(server, old) == 200
            issuer.is_down = False
            issuer.rotate()
            until(lambda: status(server, issuer.token(aud="api://prompts")) == 200)
            assert status(server, old) == 401
            assert issuer.fetches < 6


def test_an_issuer_that_cannot_be_used_stops_the_start():
    with issuing() as issuer:
        for url, resource, words in (
            (issuer.url + "x", RESOURCE, "Cannot read"),
            (issuer.url, "https://prompts.example.com/", "such as https://prompts.example.com/mcp"),
            (issuer.url, "http://prompts.example.com/mcp", "start with https://"),
        ):
            done = inline("serve", EXAMPLE, "--http", "--oauth-issuer", url, "--oauth-resource", resource)
            assert done.returncode == 1
            assert words in done.stderr
