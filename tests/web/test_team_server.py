"""What the colleagues' page asks of a real server, asked without a browser."""

import io
import re
import time
import zipfile
from urllib.parse import quote

import pytest

from promptc_runtime.model import digest
from support import DEADLINE, EXAMPLE, PDF, PNG, write
from support.inline import inline
from support.issuer import RESOURCE, issuing
from support.provider import Browser, signing_on
from support.served import ask, prompt, release, serving, web

TYPED = "a customer's private words"
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>document.title = "ran"</script></svg>'
FILES = {
    "promptc.yaml": "title: Help desk\n",
    "reply.yaml": prompt(
        "\"{% include '_voice.md' %} {{ text }}\"", "tags: [Mail]\naliases: [answer]\narguments: {text: T.}\n"
    ),
    "_voice.md": "Be kind.",
    "sum.yaml": prompt('"{{ 6 / n }}"', "title: Divide\ntags: [mail]\narguments: {n: {type: number}}\n"),
    "files.yaml": "description: d\nmessages:\n- image: größe 1.png\n"
    "- resource: a.svg\n- resource: a.html\n- resource: a.pdf\n",
    "größe 1.png": PNG,
    "a.svg": SVG,
    "a.html": "<script>1</script>",
    "a.pdf": PDF,
    "plan.yaml": prompt("Next year", "draft: yes\n"),
}
CLOSED = ["GET catalog", "POST search", "POST apps", "GET prompt/reply", "POST preview/reply", "POST text/reply"]
CLOSED += ["GET skill/reply", f"GET file/files/{digest(PNG)}"]


def statuses(client, **options):
    return {client.request(*call.split(), json={"values": {"text": "x"}}, **options).status_code for call in CLOSED}


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return release(tmp_path_factory.mktemp("team") / "help.promptc", FILES)


@pytest.fixture(scope="module")
def client(bundle):
    with serving(f"help={bundle}", f"example={EXAMPLE}", "--web") as server, Browser(server.root) as client:
        yield client


def test_prompts_are_found_by_words_by_a_few_letters_by_team_and_by_tag(client):
    assert client.names(team="help") == ["help.sum", "help.files", "help.reply"]
    assert client.names(query="summary")[0] == "example.summarize"
    assert client.names(query="vi", team="help") == ["help.sum"]
    assert client.names(tag="MAIL") == ["help.sum", "help.reply"]
    found = client.post("search", json={"team": "help", "most": 1}).json()
    assert (len(found["prompts"]), found["total"], found["tags"]) == (1, 3, ["Mail"])
    assert found["teams"][0] == ["help", "Help desk"]
    assert client.get("prompt/help.answer").json()["name"] == "help.reply"


def test_the_copy_is_the_text_that_the_api_gives_with_documents_in_it(client):
    values = {"question": "Why?\r\n<b>{{ 1 }}</b>", "plan": "Team", "bought": "2026-03-04"}
    text = client.post("text/example.price_question", json={"values": values}).json()["text"]
    same = client.post("../prompts/example.price_question", json={"arguments": values, "format": "text"})
    assert text == same.json()["text"]
    assert "--- billing/policy.docx ---" in text
    assert text.endswith(values["question"])
    assert "--- a.pdf ---" in client.post("text/help.files", json={}).json()["text"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("{}", "Fill in N first."),
        ('{"values": {"n": "six"}}', "“N” must be a number"),
        ('{"values": {"n": "0"}}', "divides by zero"),
        ('{"values": {"n": 1}}', "cannot use this request"),
        ("[" * 5000, "cannot use this request"),
        ('{"values": {"n": "%s"}}' % ("1" * 5 * 2**20), "4 MiB"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_copied_is_explained(client, body, words):
    assert words in client.post("text/help.sum", content=body).json()["error"]


def test_an_attachment_is_a_download_that_cannot_run_and_a_partial_is_none(client):
    for content, name in ((PNG, "größe 1.png"), (SVG.encode(), "a.svg"), (FILES["a.html"].encode(), "a.html")):
        reply = client.get(f"file/help.files/{digest(content)}")
        assert reply.content == content
        assert reply.headers["content-disposition"] == f"attachment; filename*=UTF-8''{quote(name)}"
        assert "sandbox" in reply.headers["content-security-policy"]
        assert "html" not in reply.headers["content-type"]
    assert client.get(f"file/help.reply/{digest(PNG)}").status_code == 404
    partial = digest(b'{"source":"Be kind."}')
    assert client.get(f"file/help.reply/{partial}").status_code == 404


def test_a_skill_is_the_zip_of_one_folder(client):
    with zipfile.ZipFile(io.BytesIO(client.get("skill/help.reply").content)) as archive:
        assert "Be kind." in archive.read("help-reply/SKILL.md").decode()


def test_each_app_gets_the_entry_that_connect_writes_and_no_path_of_the_server(client, tmp_path):
    told = client.post("apps", json={}).json()
    assert len(told["apps"]) == 6
    assert all(not re.match(r"/|\w:", file["path"]) for app in told["apps"] for file in app["files"])
    claude_code = told["apps"][0]
    assert inline(*claude_code["command"].split()[1:], cwd=tmp_path).returncode == 0
    assert [(tmp_path / file["path"]).read_text() == file["text"] for file in claude_code["files"]] == [True, True]


@pytest.mark.parametrize("options", [(), ("--tag", "mail")], ids=["whole", "tagged"])
def test_drafts_hidden_and_broken_prompts_show_nowhere_while_the_folder_is_followed(tmp_path, options):
    folder = write(tmp_path, FILES | {"never.yaml": prompt('"{{ secret_word }}"', "tags: [mail]\n")})
    with serving(folder, "--web", *options) as server, Browser(server.root) as client:
        version = client.get("catalog").json()["version"]
        write(folder, {"reply.yaml": FILES["reply.yaml"].replace("{{ text", "{{ secret_word")})
        while "last good" not in web.get(f"{server.root}/api/prompts/reply").text:
            server.says('"reload"')
        assert client.get("catalog").json()["version"] == version
        assert client.get("prompt/reply").json()["description"] == "d"
        assert client.names(query="error") == []
        assert client.names() == (["sum", "reply"] if options else ["sum", "files", "reply"])
        absent = client.get("prompt/absent")
        for name in ("plan", "never", *(["files"] if options else [])):
            for call in (
                f"GET prompt/{name}",
                f"POST preview/{name}",
                f"GET skill/{name}",
                f"GET file/{name}/{digest(PNG)}",
            ):
                reply = client.request(*call.split(), json={})
                assert (reply.status_code, reply.text) == (404, absent.text)


def test_a_token_is_entered_once_for_every_replica_and_ends_when_it_is_replaced(bundle):
    replacing = {"PROMPTC_TOKEN": "new", "PROMPTC_OLD_TOKEN": "old"}
    with (
        serving(bundle, "--web", "--log-requests", env=replacing) as during,
        serving(bundle, "--web", "--workers", "2", env={"PROMPTC_TOKEN": "new"}) as after,
        Browser(during.root) as client,
    ):
        assert web.get(f"{during.root}/p/reply").text == web.get(f"{during.root}/p/absent").text
        assert statuses(client) == {401}
        assert client.post("sign-in", json={"token": "wrong"}).status_code == 401
        cookie = client.post("sign-in", json={"token": " old\n"}).headers["set-cookie"]
        assert "HttpOnly" in cookie
        assert "SameSite=strict" in cookie
        assert statuses(client) == {200}
        assert client.get(f"{after.root}/api/page/catalog").status_code == 401
        assert client.get("../prompts").status_code == 401
        client.post("sign-in", json={"token": "new"})
        assert client.get(f"{after.root}/api/page/catalog").status_code == 200

        assert statuses(client, headers={"origin": after.root}) == {403}
        assert statuses(client, headers={"sec-fetch-site": "same-site"}) == {403}
        assert client.post("sign-out", headers={"origin": after.root}).status_code == 403

        for call in ("search", "preview/answer", "text/answer", "text/sum", "sign-in"):
            client.post(call, json={"query": TYPED, "values": {"text": TYPED, "n": TYPED}, "token": TYPED})
        client.post("sign-out")
        assert statuses(client) == {401}
        behind_tls = {"origin": "https://localhost", "sec-fetch-site": "same-origin"}
        assert "Secure" in client.post("sign-in", json={"token": "new"}, headers=behind_tls).headers["set-cookie"]
    assert "private" not in during.said
    uses = [(r["method"], r["prompt"], r["app"], r.get("user")) for r in during.records() if "prompt" in r]
    assert uses == [
        ("page/copy", "reply", "page", "PROMPTC_OLD_TOKEN"),
        ("page/skill", "reply", "page", "PROMPTC_OLD_TOKEN"),
        ("page/copy", "reply", "page", None),
    ]


def test_options_that_would_leave_the_page_unusable_are_refused_at_the_start(bundle):
    def refusal(*options):
        return inline("serve", bundle, *options, env={"PROMPTC_CLIENT_SECRET": "s"}).stderr

    assert "--web works only with --http" in refusal("--web")
    assert "works only with --web and --oauth-issuer" in refusal("--http", "--web", "--oauth-client-id", "page")
    with issuing() as issuer:
        options = ["--http", "--port", "0", "--web", "--oauth-issuer", issuer.url, "--oauth-resource", RESOURCE]
        assert "redirect address https://prompts.example.com/signed-in" in refusal(*options, "--workers", "2")
        del issuer.metadata["token_endpoint"]
        assert "has no `token_endpoint`" in refusal(*options, "--oauth-client-id", "page")


@pytest.fixture(scope="module")
def company(bundle, tmp_path_factory):
    with signing_on(bundle, tmp_path_factory.mktemp("nginx")) as company:
        yield company


def test_signing_in_at_the_provider_opens_the_page_on_each_replica_and_nothing_else(company):
    origin, replicas = company
    with Browser(origin) as client:
        assert statuses(client) == {401}
        assert client.post("sign-in", json={"token": ""}).status_code == 401
        assert client.sign_in("u1", "/p/reply") == f"{origin}/p/reply"
        assert statuses(client) == {200}
        for replica in replicas:
            client.post(f"{replica.root}/api/page/text/sum", json={"values": {"n": "2"}})
            assert '"user": "u1"' in replica.says('"prompt": "sum"')
        [session] = [cookie.value for cookie in client.cookies.jar if cookie.name.startswith("promptc-")]
        assert ask(f"{origin}/mcp", "prompts/list", headers={"authorization": f"Bearer {session}"}).status_code == 401
        other = replicas[0].root.removeprefix("http://")
        for to in (f"//{other}", f"http://{other}", f"@{other}", "\\\r\n€"):
            assert str(client.sign_in("u1", to)).startswith(f"{origin}/")


@pytest.mark.parametrize("name", ["denied", "guest"])
def test_somebody_whom_the_provider_refuses_or_gives_no_scope_is_not_let_in(company, name):
    origin, _ = company
    with Browser(origin) as client:
        assert client.sign_in(name, "/p/reply") == f"{origin}/p/reply#refused"
        assert statuses(client) == {401}


def test_a_sign_in_can_be_ended_only_by_the_browser_that_began_it(company):
    origin, (replica, _) = company
    with Browser(origin) as first, Browser(origin) as second:
        reply = first.get(first.get(f"{origin}/sign-in").url, params={"name": "u1"}, follow_redirects=False)
        back = first.send(reply.next_request, follow_redirects=False).headers["location"]
        assert second.get(back.replace(origin, replica.root)).url.fragment == "refused"
        assert "did not begin" in replica.says("did not begin")
        assert statuses(second) == {401}
        first.get(back)
        assert statuses(first) == {200}


def test_a_session_ends_with_its_token_unless_the_provider_renews_that(company):
    origin, _ = company
    with Browser(origin) as ending, Browser(origin) as renewed:
        renewed.sign_in("brief-renewed")
        ending.sign_in("brief-unrenewed")
        renewals, deadline = 0, time.monotonic() + DEADLINE
        while renewals < 2 and time.monotonic() < deadline:  # the second needs the refresh token that the first gave
            renewals += "set-cookie" in renewed.get("catalog").raise_for_status().headers
        assert renewals == 2
        assert statuses(ending) == {401}
