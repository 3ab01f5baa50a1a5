"""`/api/prompts`."""

import codecs

import pytest

import promptc as library
from support import EXAMPLE, write
from support.served import prompt, serving, web

TOKEN = {"authorization": "Bearer t"}
CHOICES = [f"c{n}" for n in range(60)]
TYPED = """
description: Typed values.
aliases: [former]
arguments:
  n: {type: number}
  urgent: {type: boolean, default: no}
  items: {type: list, required: no}
template: "{{ 10 / n }} {{ 'now' if urgent else 'later' }} {{ items | join('+') }}"
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    files = {"typed.yaml": TYPED, "grüß.yaml": prompt("Hallo"), "draft.yaml": prompt("Hidden", "draft: yes\n")}
    files["many.yaml"] = prompt("No. {{ n }}", f"arguments:\n  n: {{choices: {CHOICES}}}\n")
    folder = write(tmp_path_factory.mktemp("team"), files)
    with serving(f"example={EXAMPLE}", f"team={folder}", "--log-requests", env={"PROMPTC_TOKEN": "t"}) as server:
        server.api = f"{server.root}/api/prompts"
        yield server


def post(server, name, **options):
    return web.post(f"{server.api}/{name}", headers=TOKEN, **options)


def test_it_is_as_closed_as_mcp(server):
    for method, path in (("GET", ""), ("GET", "/"), ("GET", "/team.typed"), ("POST", "/team.typed"), ("PUT", "/x")):
        assert web.request(method, server.api + path).status_code == 401
        assert web.request(method, server.api + path, headers=TOKEN | {"host": "a.example"}).status_code == 421
        assert (
            web.request(method, server.api + path, headers=TOKEN | {"origin": "https://a.example"}).status_code == 403
        )


def test_the_list_describes_arguments_and_has_no_drafts(server):
    listed = {item["name"]: item for item in web.get(server.api, headers=TOKEN).json()["prompts"]}
    assert "team.draft" not in listed
    assert listed["team.typed"].keys() == {"name", "description", "aliases", "arguments"}
    assert listed["team.typed"]["arguments"][0] == {"name": "n", "required": True, "type": "number"}
    assert web.get(f"{server.api}/team.former", headers=TOKEN).json() == listed["team.typed"]


def test_each_format_is_what_the_library_gives(server):
    catalog, given = library.load(EXAMPLE), {"code": "x = 'é'"}
    expected = {
        None: catalog.get("review_code", given),
        "mcp": catalog.get("review_code", given),
        "text": {"text": catalog.text("review_code", given)},
        "openai": catalog.messages("review_code", given, format="openai"),
        "anthropic": catalog.messages("review_code", given, format="anthropic"),
    }
    for form, result in expected.items():
        assert post(server, "example.review_code", json={"arguments": given, "format": form}).json() == result


def test_values_may_have_their_json_types(server):
    asked = {"arguments": {"n": 4, "urgent": True, "items": ["a, b", "c"]}, "format": "text"}
    assert post(server, "team.typed", json=asked).json() == {"text": "2.5 now a, b+c"}


@pytest.mark.parametrize("body", [b"", b"{}\r\n", codecs.BOM_UTF8 + b"{}", b'{"arguments": []}', b'{"arguments":null}'])
def test_a_prompt_without_arguments_takes_an_empty_body_however_it_is_written(server, body):
    assert post(server, "team.grüß", content=body).json()["messages"][0]["content"]["text"] == "Hallo"


@pytest.mark.parametrize(
    ("name", "body", "status", "words"),
    [
        ("team.typd", b"{}", 404, "Did you mean `team.typed`?"),
        ("team.draft", b"{}", 404, "There is no prompt called"),
        ("team.typed", b"{}", 400, "required argument `n`"),
        ("team.typed", b'{"arguments": {"n": "SECRET"}}', 400, "`n` must be a number"),
        ("team.typed", b'{"arguments": {"n": {"SECRET": 1}}}', 400, "`n`"),
        ("team.typed", b'{"arguments": "SECRET"}', 400, "`arguments` must be an object"),
        ("team.typed", b'{"n": "SECRET"}', 400, "values go in `arguments`"),
        ("team.typed", b'{"format": ["SECRET"]}', 400, "`format` must be `mcp`, `text`"),
        ("team.typed", b'["SECRET"]', 400, "must be an object"),
        ("team.typed", b"n=SECRET", 400, "not JSON"),
        ("team.typed", b'{"arguments": {"n": NaN}}', 400, "not JSON"),
        ("team.typed", '{"é": 1}'.encode("utf-16"), 400, "not JSON in UTF-8"),
        pytest.param("team.typed", b"[" * 100_000, 400, "not JSON", id="deep"),
        pytest.param("team.typed", b" " * 26 * 2**20, 400, "larger than 4 MiB", id="large"),
        ("team.typed", b'{"arguments": {"n": 0}}', 500, "could not be rendered"),
        ("", b"{}", 405, "POST /api/prompts/NAME"),
    ],
)
def test_a_bad_request_gets_a_sentence_and_no_value_is_repeated(server, name, body, status, words):
    reply = post(server, name, content=body)
    assert reply.status_code == status
    assert words in reply.json()["error"]
    server.says(f'"outcome": {status}')
    assert "SECRET" not in reply.text + server.said


def test_an_error_names_the_argument_at_fault(server):
    assert post(server, "team.typed", json={"arguments": {"n": "x"}}).json()["argument"] == "n"


def test_a_refused_request_is_logged_once(server):
    post(server, "team.typed", json={})
    web.get(f"{server.root}/last")
    server.says('"path": "/last"')
    assert [record.get("method") for record in server.records()[-2:]] == ["api/get", "GET"]


def test_the_list_has_the_first_choices_and_a_prompt_s_own_address_has_all(server):
    [listed] = (item for item in web.get(server.api, headers=TOKEN).json()["prompts"] if item["name"] == "team.many")
    assert listed["arguments"] == [{"name": "n", "required": True, "choices": CHOICES[:50], "more_choices": 10}]
    assert web.get(f"{server.api}/team.many", headers=TOKEN).json()["arguments"][0]["choices"] == CHOICES
