"""Every route against every role. A new route, MCP method or tool fails here until it has a rule."""

import json
import re
from contextlib import AsyncExitStack
from typing import NamedTuple

import httpx2
import pytest
from mcp_types.methods import SPEC_CLIENT_METHODS

from promptc.cli.serve import Options
from promptc.connect.keys import make_key, revoke_keys
from promptc_runtime.model import digest
from promptc_runtime.server.access_file import AccessFile
from promptc_runtime.server.apps import APPS
from promptc_runtime.server.auth import Access
from promptc_runtime.server.hosting import make_site
from promptc_runtime.server.serving import Service
from support import write
from support.served import HEADERS, async_web, hello, prompt, release, request

pytestmark = pytest.mark.anyio

ACCESS = """
address = "http://localhost"
[teams.main]
use = ["staff"]
[teams.hr]
use = ["hr"]
write = ["hr-authors"]
approve = ["approver@example.com"]
"""
HR = {
    "promptc.yaml": "name: hr\ntitle: Hush team\ninstructions: Hush instructions.\n",
    "leave.yaml": "description: Hush leave.\ntags: [hush]\narguments: {kind: {choices: [hush], default: hush}}\n"
    "messages: [resource: plan.md, resource: {file: b.md, uri: 'docs://both'}, user: 'Text {{ kind }}']\n",
    "plan.md": "Hush plan",
    "b.md": "Hush too",
}
MAIN = {
    "promptc.yaml": "name: main\ninstructions: For all.\n",
    "leaves.yaml": "description: Leave.\nmessages: [resource: {file: b.md, uri: 'docs://both'}]\n",
    "b.md": "For all",
    "greet.yaml": prompt("Hello"),
}

STRANGERS = ("no key", "wrong key", "revoked key")
OUTSIDERS = {"shared token": None, "newcomer@example.com": [], "staff@example.com": ["staff"], "a-program": ["staff"]}
MEMBERS = {"user@example.com": ["hr", "staff"], "author@example.com": ["hr-authors"], "approver@example.com": []}


class Rule(NamedTuple):
    who: str
    """`anybody`, those who are `signed in`, or those who may use the `team` that the sample names."""
    sample: str = ""
    """A path to ask for, if the route's own has a blank."""
    body: object = None
    status: int = 200
    """For those who are let in."""


ROUTES = {
    "GET /healthz": Rule("anybody"),
    "GET /.well-known/oauth-protected-resource": Rule("anybody"),
    "GET /.well-known/oauth-protected-resource/mcp": Rule("anybody"),
    "GET /.well-known/oauth-authorization-server": Rule("anybody"),
    "POST /register": Rule("anybody", body={}, status=400),
    "GET /authorize": Rule("anybody", status=400),
    "POST /authorize": Rule("anybody", status=400),
    "POST /token": Rule("anybody", status=401),
    "GET /sign-in": Rule("anybody", status=303),
    "GET /signed-in": Rule("anybody", status=303),
    "GET /": Rule("anybody"),
    "GET /connect": Rule("anybody"),
    "GET /allow": Rule("anybody"),
    "GET /p/{name:path}": Rule("anybody", "/p/hr.leave"),
    "GET /static": Rule("anybody", "/static/team/main.js"),
    "POST /api/page/sign-in": Rule("anybody", body={"token": "wrong"}, status=401),
    "POST /api/page/sign-out": Rule("anybody"),
    "POST /api/page/consent": Rule("signed in", body={"request": "none"}, status=410),
    "POST /api/page/allow": Rule("signed in", body={"request": "none"}, status=410),
    "GET /api/page/catalog": Rule("signed in"),
    "POST /api/page/search": Rule("signed in", body={"query": "leave"}),
    "POST /api/page/apps": Rule("signed in"),
    "GET /api/page/prompt/{name:path}": Rule("team", "/api/page/prompt/hr.leave"),
    "POST /api/page/preview/{name:path}": Rule("team", "/api/page/preview/hr.leave", {}),
    "POST /api/page/text/{name:path}": Rule("team", "/api/page/text/hr.leave", {}),
    "POST /api/page/tell/{name:path}": Rule("team", "/api/page/tell/hr.leave", {"text": "Hi"}, 404),  # no studio
    "GET /api/page/has-skill/{name:path}": Rule("team", "/api/page/has-skill/hr.leave"),
    "GET /api/page/skill/{name:path}": Rule("team", "/api/page/skill/hr.leave"),
    "GET /api/page/file/{name:path}/{digest}": Rule("team", f"/api/page/file/hr.leave/{digest(b'Hush plan')}"),
    "GET /api/prompts": Rule("signed in"),
    "GET /api/prompts/*": Rule("team", "/api/prompts/hr.leave"),
    "POST /api/prompts/*": Rule("team", "/api/prompts/hr.leave"),
}

COMPLETION = {"ref": {"type": "ref/prompt", "name": "hr.leave"}, "argument": {"name": "kind", "value": ""}}
LEAVE = {"name": "hr.leave", "digest": digest(b"Hush plan")}
FORM_CALLS = {
    "catalog": "",
    "search": "Hush leave",
    "prompt": "Hush leave",
    "preview": "Hush plan",
    "text": "Hush plan",
    "file": "SHVzaCBwbGFu",
}
MCP_REQUESTS = [  # each with what only a member of the team may find in its answer
    ("initialize", {}, "Hush instructions"),
    ("server/discover", {}, "Hush instructions"),
    ("prompts/list", {}, "hr.leave"),
    ("prompts/get", {"name": "hr.leave"}, "Hush plan"),
    ("prompts/get", {"name": "hr.leav"}, "Did you mean `hr.leave`"),
    ("prompts/get", {"name": "zzzzzzzz"}, "`hr.leave`"),
    ("completion/complete", COMPLETION, "hush"),
    ("resources/list", {}, "promptc://hr/plan.md"),
    ("resources/read", {"uri": "promptc://hr/plan.md"}, "Hush plan"),
    ("resources/read", {"uri": "docs://both"}, ""),
    ("resources/templates/list", {}, "hush-1"),
    ("tools/list", {}, "hush-1"),
    ("tools/call", {"name": "search_prompts", "arguments": {"query": "leave"}}, "Hush leave"),
    ("tools/call", {"name": "get_prompt", "arguments": {"name": "hr.leave"}}, "Hush plan"),
    ("tools/call", {"name": "open_prompts", "arguments": {"name": "hr.leave"}}, ""),
    ("resources/read", {"uri": "ui://promptc/prompts"}, "<!doctype html>"),
    *(
        ("tools/call", {"name": "prompts_form", "arguments": {"call": call, **LEAVE}}, sign)
        for call, sign in FORM_CALLS.items()
    ),
]
WITHOUT_CONTENT = {"ping", "resources/subscribe", "resources/unsubscribe", "subscriptions/listen", "typed_line"}
"""These give nothing of a catalog. `test_people.py` has who is notified of what."""


class Company(NamedTuple):
    site: object
    service: object
    http: object
    without_hr: object
    """A client of a server that has the same access file, and has never had the team."""
    keys: dict


@pytest.fixture(scope="module")
async def company(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("company"), {"access.toml": ACCESS})
    path = folder / "access.toml"
    keys = {"no key": None, "wrong key": "wrong", "shared token": "shared"}
    keys["revoked key"] = make_key(path, "gone@example.com", groups=["hr"])
    revoke_keys(path, "gone@example.com")
    for who, groups in (OUTSIDERS | MEMBERS).items():
        if groups is not None:
            keys[who] = make_key(path, who, groups=groups)
    main, hr = release(folder / "main.promptc", MAIN, "1"), release(folder / "hr.promptc", HR, "hush-1")
    async with AsyncExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("PROMPTC_SECRET", "a secret of some length")
        clients = []
        for sources in ({"": main}, {"": main, "hr": hr}):
            service = Service(Options(sources, http=True, web=True, tools=True, access=path))
            site, _ = make_site(service, Access("shared", file=AccessFile(path)))
            await stack.enter_async_context(site.running())
            client = async_web(transport=httpx2.ASGITransport(site), base_url="http://localhost")
            clients.append(await stack.enter_async_context(client))
        yield Company(site, service, *reversed(clients), keys)


def bearer(key):
    return {"authorization": f"Bearer {key}"} if key else {}


def routes_of(site):
    """As the table names them. The MCP paths have a test of their own."""
    yield "GET /healthz"
    for path, app in site.routes.items():
        if path.startswith("/mcp"):
            continue
        if path == "/api/prompts/*":
            yield f"POST {path}"
        if not hasattr(app, "routes"):
            yield f"GET {re.sub('/mcp/.*', '/mcp', path)}"
        for route in getattr(app, "routes", ()):
            for method in route.methods - {"HEAD", "OPTIONS"}:
                yield f"{method} {re.sub('^/static/.*', '/static', route.path)}"


async def test_every_route_has_a_rule(company):
    assert set(routes_of(company.site)) == ROUTES.keys()


async def test_every_mcp_method_and_tool_has_a_rule(company):
    known = {params.get("name") for method, params, _ in MCP_REQUESTS if method == "tools/call"}
    known |= {method for method, _, _ in MCP_REQUESTS} | WITHOUT_CONTENT
    for app in APPS:
        server = company.service.server(app, flat=False)
        assert {method for method in SPEC_CLIENT_METHODS if server.get_request_handler(method)} <= known
        asked = request("tools/list", headers=bearer("shared"))
        shows_apps = {"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}}
        asked["json"]["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = shows_apps
        reply = await company.http.post(f"/mcp/{app}", **asked)
        assert {"open_prompts"} < {tool["name"] for tool in reply.json()["result"]["tools"]} <= known


def seen(reply):
    """All that a caller can tell from an answer."""
    varying = ("set-cookie", "mcp-session-id")
    return reply.status_code, [item for item in reply.headers.items() if item[0] not in varying], reply.content


@pytest.mark.parametrize("route", ROUTES)
async def test_each_role_gets_what_the_rule_says(company, route):
    rule = ROUTES[route]
    method, path = route.split()

    async def answer(http, role):
        http.cookies.clear()
        headers = bearer(company.keys[role])
        if "/api/page/" in path:  # as a browser does it
            headers = {}
            await http.post("/api/page/sign-in", json={"token": company.keys[role] or ""})
        return await http.request(method, rule.sample or path, json=rule.body, headers=headers)

    for role in company.keys:
        reply = await answer(company.http, role)
        expected = rule.status
        if role in STRANGERS and rule.who != "anybody":
            expected = 401
        elif role in OUTSIDERS and rule.who == "team":
            expected = 404
        assert reply.status_code == expected, role
        if role not in MEMBERS or rule.who == "anybody":
            assert seen(reply) == seen(await answer(company.without_hr, role)), role


@pytest.mark.parametrize("path", ["/mcp", "/mcp/flat", *(f"/mcp/{app}" for app in APPS)])
async def test_over_mcp_a_team_does_not_exist_for_those_who_may_not_use_it(company, path):
    assert path in company.site.routes
    assert len([route for route in company.site.routes if route.startswith("/mcp")]) == len(APPS) + 2
    roles = company.keys if path == "/mcp" else ("no key", "staff@example.com")
    for method, params, sign in MCP_REQUESTS:
        for role in roles:
            headers = bearer(company.keys[role])
            asked = request(method, params, headers=headers)
            if method == "initialize":
                asked = {"json": hello(), "headers": HEADERS | headers}
            reply = await company.http.post(path, **asked)
            assert (reply.status_code == 401) == (role in STRANGERS)
            if role not in MEMBERS:
                assert seen(reply) == seen(await company.without_hr.post(path, **asked)), (method, role)
            else:
                assert sign in json.dumps(reply.json()), (method, role)
