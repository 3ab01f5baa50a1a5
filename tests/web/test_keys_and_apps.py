"""Signing a browser in with a key, and an app in with OAuth, at a server that has no provider."""

import os
import re
import shlex
import time
import tomllib
from types import SimpleNamespace

import anyio
import pytest

from promptc.connect.keys import revoke_keys
from promptc.web.signin.grants import Grant, Grants
from promptc.web.signin.sessions import Session
from promptc_runtime.server.auth import TokenError
from promptc_runtime.server.people import Identity
from promptc_runtime.server.rules import Rules
from support import ROOT, write
from support.inline import inline
from support.oauth import CALLBACK, App
from support.provider import Browser, office_in, query_of
from support.served import prompt, serving, web


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with office_in(tmp_path_factory.mktemp("office")) as office:
        yield office


@pytest.fixture
def browser(office):
    with Browser(office.origin) as browser:
        yield browser


def test_a_key_opens_only_its_holders_teams_and_fills_in_their_name_until_it_is_revoked(office, browser):
    office.use()
    ana, hana = office.key("ana@example.com", name="Ana Ruiz"), office.key("hana@example.com")
    browser.post("sign-in", json={"token": hana})
    assert browser.names() == ["note", "hr.salary"]
    assert browser.post("text/note", json={"values": {"text": "Hi"}}).json()["error"] == "Fill in Sender first."

    assert ana not in browser.post("sign-in", json={"token": ana}).headers["set-cookie"]
    found = browser.post("search", json={}).json()
    assert (browser.names(), browser.names(query="salary"), found["teams"], found["tags"]) == (["note"], [], [], [])
    for call in ("GET prompt", "POST preview", "POST text", "GET skill"):
        method, path = call.split()
        hidden, absent = (browser.request(method, f"{path}/{name}", json={}) for name in ("hr.salary", "hr.absent"))
        assert (hidden.status_code, hidden.text) == (404, absent.text)
    assert browser.post("text/note", json={"values": {"text": "Hi"}}).json()["text"] == "From Ana Ruiz: Hi"

    revoke_keys(office.file, "ana@example.com")
    assert browser.get("catalog").status_code == 401


@pytest.fixture
def app(office, browser):
    """With Ana signed in by her key."""
    office.use()
    browser.post("sign-in", json={"token": office.key("ana@example.com")})
    return App(office.origin, client_name="Chat\u202e\napp")


def test_the_person_is_told_which_app_asks_and_can_refuse(office, browser, app):
    page = browser.get(app.url())
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    asked = {"request": page.url.params["request"], "is_allowed": True}
    shown = {"app": "Chat app", "host": "app.example.com", "address": CALLBACK, "is_local": False}
    assert browser.post("consent", json=asked).json() == shown
    assert browser.post("allow", json=asked, headers={"sec-fetch-site": "same-site"}).status_code == 403
    assert web.post(f"{office.origin}/api/page/allow", json=asked).status_code == 401
    assert browser.post("allow", json=asked | {"request": asked["request"][:-2]}).status_code == 410
    refusal = {"error": "access_denied", "state": "a b&c", "iss": office.origin}
    assert query_of(browser.answer(app.url(), is_allowed=False)) == refusal


def test_a_bad_request_is_explained_and_sends_the_browser_nowhere(office, app):
    for changes in (
        {"redirect_uri": f"{CALLBACK}/more"},
        {"code_challenge": None},
        {"code_challenge_method": "plain"},
        {"response_type": "token"},
        {"resource": f"{office.origin}0/mcp"},
        {"client_id": "é"},
        {"state": os.urandom(2500).hex()},
    ):
        reply = web.get(app.url(**changes))
        assert (reply.status_code, "location" in reply.headers) == (400, False), changes
        assert "This app cannot be signed in." in reply.text
    for address in (
        "http://app.example.com/",
        "javascript:alert(1)",
        f"{CALLBACK}#a",
        "https://claude.ai@example.com/",
    ):
        assert App(office.origin, redirect_uris=[address]).registration["error"] == "invalid_redirect_uri"
    for path in ("register", "token"):
        for body in (b"", b"\xff[", b"[" * 5000, b"a" * 100_000):
            assert web.post(f"{office.origin}/{path}", content=body).status_code in (400, 401, 413)
    for path in ("authorize", "token"):
        for kind in ("multipart/form-data", "multipart/form-data; boundary=x", "application/x-www-form-urlencoded"):
            reply = web.post(f"{office.origin}/{path}", content=b"\xff=1&" * 2000, headers={"content-type": kind})
            assert reply.status_code in (400, 401)
    assert "Traceback" not in office.replicas[0].said


def test_a_code_needs_its_own_client_verifier_and_address(office, browser, app):
    code = app.code(browser)
    assert App(office.origin).redeem(code)["error"] == "invalid_grant"
    assert app.redeem(code, code_verifier="w" * 43)["error"] == "invalid_grant"
    assert app.redeem(code, redirect_uri=f"{CALLBACK}/more")["error"] == "invalid_request"
    assert app.redeem(code, client_secret="wrong")["error"] == "invalid_client"
    assert app.redeem(code, resource="https://example.org/mcp")["error"] == "invalid_target"
    assert app.names(app.redeem(code)) == ["note"]


def test_a_refresh_token_needs_its_own_client(office, browser, app):
    tokens = app.redeem(app.code(browser))
    assert App(office.origin).refresh(tokens)["error"] == "invalid_grant"
    assert app.names(app.refresh(tokens)) == ["note"]


def test_a_code_or_a_refresh_token_that_is_used_twice_ends_the_sign_in(office, browser, app):
    code = app.code(browser)
    tokens = app.redeem(code)
    assert (app.redeem(code)["error"], app.names(tokens)) == ("invalid_grant", 401)
    first = app.redeem(app.code(browser))
    second = app.refresh(first)
    assert app.names(second) == ["note"]
    assert (app.refresh(first)["error"], app.refresh(second)["error"]) == ("invalid_grant", "invalid_grant")


def test_an_apps_token_opens_no_page_and_no_other_server_and_ends_with_the_key(office, browser, app):
    code = app.code(browser)
    tokens = app.redeem(code)
    for other in (code, tokens["refresh_token"], f"promptc_at_{tokens['refresh_token']}"):
        assert app.names({"access_token": other}) == 401
    bearer = {"authorization": f"Bearer {tokens['access_token']}"}
    assert web.get(f"{office.origin}/api/page/catalog", headers=bearer).status_code == 401

    rules = office.file.read_text(encoding="utf-8")
    office.file.write_text(rules.replace(office.origin, "https://prompts.example.com"), encoding="utf-8")
    assert app.names(tokens) == 401
    office.file.write_text(rules, encoding="utf-8")
    assert app.names(tokens) == ["note"]

    revoke_keys(office.file, "ana@example.com")
    assert (app.names(tokens), app.refresh(tokens)["error"]) == (401, "invalid_grant")


def test_an_apps_token_is_refused_once_it_has_expired(monkeypatch):
    async def renew(session):
        return session

    grants, identity = Grants("https://prompts.example.com", "a secret", renew), Identity("key", "a digest")
    code = SimpleNamespace(grant=Grant("id", "client", Session(identity)).to_json(), scopes=[])
    tokens = anyio.run(grants.exchange_authorization_code, None, code)
    assert anyio.run(grants.identify, tokens.access_token) == identity
    later = time.time() + tokens.expires_in + 1
    monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(TokenError, match="has expired"):
        anyio.run(grants.identify, tokens.access_token)


def test_the_manuals_commands_sign_a_browser_in_and_its_access_files_are_valid(tmp_path):
    page = (ROOT / "docs/operators/sign-in.md").read_text(encoding="utf-8")
    for text in re.findall(r"(?s)```toml\n(.*?)```", page):
        assert Rules.model_validate(tomllib.loads(text)).sign_in
    make_key, serve = (shlex.split(line)[1:] for line in re.findall(r"(?m)^promptc .*", page)[:2])
    key = inline(*make_key, cwd=write(tmp_path, {"catalog/note.yaml": prompt("Hello")})).stdout
    with serving(*serve[1:], env={"PROMPTC_SECRET": ""}, cwd=tmp_path) as server, Browser(server.root) as browser:
        assert "cannot sign in without PROMPTC_SECRET" in server.says("cannot sign in")
        assert web.post(f"{server.root}/register", json={"redirect_uris": [CALLBACK]}).status_code == 404
        browser.post("sign-in", json={"token": key})
        assert browser.names() == ["note"]
