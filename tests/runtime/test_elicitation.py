"""The app's own form, with the SDK's client. `tests/connect/test_real_apps.py` fills it in in Claude Code."""

from contextlib import asynccontextmanager

import pytest
from mcp import Client, MCPError
from mcp_types import ElicitResult

import promptc
from promptc_runtime.argument_types import TYPES, type_of
from promptc_runtime.server import apps
from promptc_runtime.server.handlers import PromptServer
from promptc_runtime.server.live import Live
from support import ERAS, EXAMPLE, stdio, text_of, write
from support.served import async_web, hello, message, open_session, request, serving, web

pytestmark = pytest.mark.anyio

FILES = {
    "claim.yaml": """
title: Assess a claim
description: d
arguments:
  story: {title: What happened, description: In their words.}
  amount: {type: number}
  due: {type: date, default: 31 December 2030}
  region: {choices: {eu: Europe, us: America}, default: us}
  parts: {type: list, choices: [Summary, Steps], default: steps}
  urgent: {type: boolean, default: yes}
template: "{{ story }}|{{ amount * 2 }}|{{ due }}|{{ region }}|{{ parts | join('+') }}|{{ 'now' if urgent }}"
""",
    "german.yaml": "description: d\nlocale: de-DE\narguments: {n: {type: number}}\ntemplate: '{{ n > 100 }}'\n",
}
STORY = 'He said "$500"\n東京'


class Person:
    """Gives these answers in turn. None cancels."""

    def __init__(self, *answers):
        self.answers, self.forms = list(answers), []

    async def __call__(self, context, params):
        self.forms.append(params)
        content = self.answers.pop(0)
        return ElicitResult(action="cancel" if content is None else "accept", content=content)

    @property
    def fields(self):
        return [list(form.requested_schema["properties"]) for form in self.forms]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("catalog"), FILES)


@pytest.fixture(scope="module")
def server(folder):
    with serving(folder, "--log-requests") as server:
        yield server


@asynccontextmanager
async def app(target, era, person):
    async with Client(target, mode="legacy" if era == "legacy" else "auto", elicitation_callback=person) as client:
        yield client


@pytest.mark.parametrize("era", ERAS)
async def test_a_form_has_titles_choices_and_defaults_and_gives_the_text_that_the_library_does(folder, server, era):
    entered = {
        "story": STORY,
        "amount": 2.5,
        "due": "2027-04-03",
        "region": "eu",
        "parts": ["Summary"],
        "urgent": False,
    }
    person = Person(entered)
    async with app(server.url, era, person) as client:
        assert await text_of(client, "claim") == promptc.load(folder).text("claim", entered)
    [form] = person.forms
    assert form.message == "Fill in the prompt “Assess a claim”."
    assert form.requested_schema["required"] == ["story", "amount"]
    regions = [{"const": "eu", "title": "Europe"}, {"const": "us", "title": "America"}]
    parts = {"anyOf": [{"const": "Summary", "title": "Summary"}, {"const": "Steps", "title": "Steps"}]}
    assert form.requested_schema["properties"] == {
        "story": {"type": "string", "title": "What happened", "description": "In their words."},
        "amount": {"type": "number", "title": "Amount"},
        "due": {"type": "string", "format": "date", "title": "Due", "default": "2030-12-31"},
        "region": {"type": "string", "oneOf": regions, "title": "Region", "default": "us"},
        "parts": {"type": "array", "items": parts, "title": "Parts", "default": ["Steps"]},
        "urgent": {"type": "boolean", "title": "Urgent", "default": True},
    }


@pytest.mark.parametrize("era", ERAS)
async def test_over_stdio_only_a_value_that_does_not_fit_is_asked_for_again(folder, era):
    person = Person({"amount": 1, "due": "03/04/2027", "region": "eu"}, {"due": "2027-04-03"})
    async with app(stdio(folder), era, person) as client:
        assert await text_of(client, "claim", {"story": STORY}) == f"{STORY}|2|2027-04-03|eu|Steps|now"
    assert person.fields == [["amount", "due", "region", "parts", "urgent"], ["due"]]
    assert "Due must be a date with one reading" in person.forms[1].message


@pytest.mark.parametrize("era", ERAS)
async def test_a_number_is_read_in_the_prompts_locale_and_a_slip_is_shown_again(server, era):
    person = Person({"n": "12.345 €"}, {"n": "12.345"})
    async with app(server.url, era, person) as client:
        assert await text_of(client, "german") == "yes"
    first, second = (form.requested_schema["properties"]["n"] for form in person.forms)
    assert (first["type"], first["description"]) == ("string", "A number, such as 1.234,5.")
    assert second["default"] == "12.345 €"


@pytest.mark.parametrize("era", ERAS)
async def test_cancelling_gives_the_refusal_of_an_app_without_forms_and_nothing_else_is_asked(server, era):
    async def refusal(person, name, arguments):
        async with app(server.url, era, person) as client:
            with pytest.raises(MCPError) as refused:
                await client.get_prompt(name, arguments)
        return refused.value.code, refused.value.message

    for person in (Person(None), Person({"story": "x"}, None)):
        assert await refusal(person, "claim", {}) == await refusal(None, "claim", {})
        assert not person.answers
    for name, arguments in (("clam", {}), ("claim", {"stroy": "x"})):
        assert await refusal(Person(), name, arguments) == await refusal(None, name, arguments)
    assert "must be a number" in (await refusal(Person(*[{"n": "x"}] * 5), "german", {}))[1]
    async with app(server.url, era, Person()) as client:
        assert await text_of(client, "german", {"n": "1"}) == "no"


@pytest.mark.parametrize("era", ERAS)
async def test_a_typed_line_is_kept_while_the_form_asks_for_the_rest(folder, era):
    live = Live(promptc.load(folder))
    form, person = apps.ClaudeCode(live), Person({"amount": 3}, None)
    async with app(PromptServer(live, form=form, tools=form.tools()), era, person) as client:
        await client.call_tool("typed_line", {"name": "mcp__team__claim", "line": "It  broke region=eu"})
        words = {"story": "It", "amount": "broke", "due": "region=eu"}
        assert await text_of(client, "claim", words) == "It  broke|6|2030-12-31|eu|Steps|now"
        with pytest.raises(MCPError, match="After the prompt's name, type"):
            await client.get_prompt("claim")
    assert person.fields[0] == ["amount", "due", "parts", "urgent"]


def test_any_replica_takes_the_answer_and_only_the_filled_in_prompt_counts_as_used(folder, server):
    def get(url, **params):
        asked = request("prompts/get", {"name": "german", **params})
        asked["json"]["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = {"elicitation": {}}
        return web.post(url, **asked).json()

    form = get(server.url)["result"]
    server.says('"outcome": "asked"')
    assert get(server.url, requestState=form["requestState"])["result"]["inputRequests"] == form["inputRequests"]
    assert "requestState" in get(server.url, requestState="junk")["error"]["message"]
    answers = {key: {"action": "accept", "content": {"n": "200"}} for key in form["inputRequests"]}
    with serving(folder, "--stateless") as replica:
        result = get(replica.url, requestState=form["requestState"], inputResponses=answers)["result"]
    assert result["messages"][0]["content"]["text"] == "yes"


async def test_a_legacy_session_that_opens_no_stream_is_refused_and_not_left_waiting(server):
    greeting = hello()
    greeting["params"]["capabilities"] = {"elicitation": {}}
    async with async_web() as http:
        headers = await open_session(http, server.url, greeting)
        reply = await http.post(server.url, json=message("prompts/get", {"name": "german"}), headers=headers)
    assert "needs a value" in reply.json()["error"]["message"]


async def test_each_example_prompt_gives_the_same_messages_through_a_form_whose_defaults_are_accepted():
    catalog, forms = promptc.load(EXAMPLE), 0
    server = PromptServer(Live(catalog))
    for prompt in catalog.compiled:
        name, required = prompt.entry["name"], [item for item in prompt.entry["arguments"] if item["required"]]
        values = {item["name"]: item.get("choices", [TYPES[type_of(item)].sample])[0] for item in required}

        async def accept(context, params, values=values):
            nonlocal forms
            forms += 1
            fields = params.requested_schema["properties"]
            defaults = {key: field["default"] for key, field in fields.items() if "default" in field}
            return ElicitResult(action="accept", content=defaults | values)

        async with app(server, "modern", accept) as client:
            assert (await client.get_prompt(name)).messages == catalog.render(name, values).messages
    assert forms > len(catalog.compiled) / 2
