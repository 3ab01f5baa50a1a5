"""Every route under `/studio` against every role. A new route fails here until it has a rule."""

import re

import pytest

from promptc.host.routes import hosted_application
from support.host import Person, hosting
from support.repository import needs_git
from support.served import web

pytestmark = needs_git

ROUTES = {
    # The page
    "GET /": "write",
    "GET /static": "write",
    "GET /api/about": "write",
    "GET /api/catalog": "write",
    "POST /api/status": "write",
    # An author's own copy
    "POST /api/affected": "write",
    "POST /api/ask": "write",
    "POST /api/clash": "write",
    "POST /api/delete": "write",
    "POST /api/deleted": "write",
    "POST /api/discard": "write",
    "POST /api/discard-changes": "write",
    "POST /api/duplicate": "write",
    "POST /api/file": "write",
    "POST /api/get-back": "write",
    "POST /api/import": "write",
    "POST /api/keep": "write",
    "GET /api/media": "write",
    "POST /api/new": "write",
    "POST /api/rename": "write",
    "POST /api/rename-shared": "write",
    "POST /api/restore": "write",
    "POST /api/save": "write",
    "POST /api/search": "write",
    "POST /api/table": "write",
    "POST /api/tried": "write",
    "POST /api/upload": "write",
    "POST /api/version": "write",
    "POST /api/versions": "write",
    # Reviews, releases and notes
    "POST /api/check": "write",
    "POST /api/feedback": "write",
    "POST /api/note": "write",
    "POST /api/proposal": "write",
    "POST /api/proposal-ask": "write",
    "POST /api/proposal-file": "write",
    "GET /api/proposal-media": "write",
    "POST /api/proposal-try": "write",
    "POST /api/releases": "write",
    "POST /api/send": "write",
    "POST /api/send-preview": "write",
    "POST /api/withdraw": "write",
    # Decisions
    "POST /api/approve": "approve",
    "POST /api/ask-for-changes": "approve",
    "POST /api/roll-back": "approve",
}
"""The right that each route needs in the team."""

OUTCOMES = {
    "not signed in": {"write": "sign in", "approve": "sign in"},
    "outsider": {"write": "not an author", "approve": "not an author"},
    "user": {"write": "not an author", "approve": "not an author"},
    "author of another team": {"write": "not an author", "approve": "not an author"},
    "approver of another team": {"write": "not an author", "approve": "not an author"},
    "author": {"write": "let in", "approve": "not an approver"},
    "approver": {"write": "let in", "approve": "let in"},
}
"""What each role meets in the team `hr`, by the right that the route needs."""

TEAMS = """
[teams.hr]
use = ["hr"]
write = ["hr-authors"]
approve = ["hr-approvers"]

[teams.open]
approve = ["everyone"]
"""
NO_SUCH_DECISION = {"review": 1, "version": "", "text": "A note"}
"""It is well-formed for the approvers' routes, and changes nothing at any route."""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    tokens = {"PROMPTC_TOKEN": "new", "PROMPTC_OLD_TOKEN": "old"}
    with hosting(tmp_path_factory.mktemp("routes") / "company", env=tokens) as host:
        host.add_rules(TEAMS)
        host.headers = {
            "not signed in": {},
            "outsider": host.person("Eve").headers,
            "user": host.person("Dee", "hr").headers,
            "author of another team": host.person("Ben", "hr", "authors").headers,
            "approver of another team": host.person("Fay", "approvers").headers,
            "author": host.person("Ana", "hr-authors", "approvers").headers,
            "approver": host.person("Cai", "hr-approvers").headers,
        }
        yield host


def answer(host, route, headers, team="hr"):
    method, path = route.replace("/static", "/static/studio/main.js").split()
    body = NO_SUCH_DECISION if method == "POST" else None
    return web.request(method, f"{host.root}/studio/{team}{path}", headers=headers, json=body)


def outcome(reply):
    if reply.status_code == 401 or reply.headers.get("location", "").startswith("/?next="):
        return "sign in"
    if reply.status_code == 403:
        return "not an author"
    if reply.status_code == 400 and reply.json()["error"].startswith("Only an approver"):
        return "not an approver"
    assert reply.status_code in (200, 400), reply.text
    return "let in"


def test_every_route_has_a_rule():
    found = set()
    for route in hosted_application().routes:
        path = re.sub("^/static/.*", "/static", route.path)
        found |= {f"{method} {path}" for method in route.methods - {"HEAD"}}
    assert found == ROUTES.keys()


@pytest.mark.parametrize("role", OUTCOMES)
def test_each_role_gets_what_the_rule_says(host, role):
    met = {route: outcome(answer(host, route, host.headers[role])) for route in ROUTES}
    assert met == {route: OUTCOMES[role][right] for route, right in ROUTES.items()}


def test_another_site_cannot_call_with_an_approvers_rights(host):
    headers = host.headers["approver"] | {"sec-fetch-site": "cross-site"}
    assert {answer(host, route, headers).status_code for route in ROUTES if "/api/" in route} == {403}


def test_a_team_that_is_closed_to_somebody_looks_like_one_that_does_not_exist(host):
    for route in ("GET /", "POST /api/status"):
        closed, absent = (answer(host, route, host.headers["outsider"], team) for team in ("hr", "absent"))
        assert (closed.status_code, closed.text) == (absent.status_code, absent.text)


def test_a_link_to_a_review_is_followed_after_signing_in(host):
    assert web.get(f"{host.root}/studio/hr/?review=3").headers["location"] == "/?next=/studio/hr/%3Freview%3D3"


@pytest.mark.parametrize("token", ["new", "old"])
def test_a_shared_token_is_no_author_even_where_everyone_is(host, token):
    holder = Person(host, token, "open")
    assert "may not write" in holder.refusal("status")
    assert not web.get(f"{host.root}/api/page/catalog", headers=holder.headers).json()["has_studio"]
