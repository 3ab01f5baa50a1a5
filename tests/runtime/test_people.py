"""The access file and `promptc key`, as an operator uses them on a running server."""

import csv
import json
from contextlib import nullcontext

import anyio
import pytest
from mcp import MCPError

from promptc.connect.keys import make_key, revoke_keys
from promptc_runtime.server.access_file import AccessFile, AccessFileError, read_rules
from promptc_runtime.server.people import Identity
from promptc_runtime.server.rules import key_digest
from support import DEADLINE, ERAS, text_of, write
from support.inline import inline
from support.issuer import RESOURCE, issuing
from support.served import (
    ask,
    async_web,
    client_of,
    message,
    next_change,
    notifications,
    open_session,
    prompt,
    release,
    serving,
    web,
)

pytestmark = pytest.mark.anyio

ACCESS = """\
# Ask the help desk before you change this.
[teams.main]
use = ["everyone"]  # all staff

[teams.hr]
use = [
    "hr",
]
"""
SIGNED = prompt("'Yours, {{ who }}'", "arguments: {who: {default_from: user.name}}\n")


def bearer(key):
    return {"authorization": f"Bearer {key}"}


def names(server, key):
    """Or the status of the refusal."""
    reply = ask(server.url, "prompts/list", headers=bearer(key))
    return [item["name"] for item in reply.json()["result"]["prompts"]] if reply.is_success else reply.status_code


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    write(path.parent, {"next.toml": text.replace(old, new)}).joinpath("next.toml").replace(path)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("company"), {"access.toml": ACCESS})
    release(folder / "main.promptc", {"signed.yaml": SIGNED}, "main 1")
    release(folder / "hr.promptc", {"leave.yaml": prompt("Leave", "deprecated: Use rest\nmeta: {a: b}\n")}, "März")
    options = ["main.promptc", "hr=hr.promptc", "--access", "access.toml", "--log-requests", "--tools"]
    with serving(*options, cwd=folder) as server:
        server.file = folder / "access.toml"
        yield server


@pytest.fixture
def server(running):
    """With the access file as it was at the start."""
    write(running.file.parent, {"access.toml": ACCESS})
    return running


def test_keys_and_groups_hold_from_the_very_next_request(server):
    first = make_key(server.file, "Ana@Example.com")
    assert names(server, first) == ["signed"]
    second = make_key(server.file, "ana@example.com", groups=["hr"])
    assert names(server, first) == names(server, second) == ["signed", "hr.leave"]
    edit(server.file, 'groups = ["hr"]', "")
    assert names(server, first) == ["signed"]
    edit(server.file, '"hr",', '"ANA@example.com",')
    assert names(server, first) == ["signed", "hr.leave"]
    edit(server.file, "[teams.hr]", "[teams.other]")
    assert names(server, first) == ["signed"]
    assert revoke_keys(server.file, "ANA@example.com") == 2
    assert names(server, first) == names(server, second) == 401


def test_a_mistake_keeps_the_last_good_rules_and_is_logged(server):
    key = make_key(server.file, "ana@example.com", groups=["hr"])
    assert names(server, key) == ["signed", "hr.leave"]
    good = server.file.read_text(encoding="utf-8")
    for text, words in ((good.replace("use = [\n", "uses = [\n"), "access.toml, line 6: "), ("", "is empty")):
        write(server.file.parent, {"next.toml": text}).joinpath("next.toml").replace(server.file)
        assert names(server, key) == ["signed", "hr.leave"]
        assert "The last good rules still hold" in server.says(words)


def test_a_file_that_could_not_be_read_is_tried_again_and_reported_once(tmp_path, monkeypatch, capsys):
    def locked(path):
        raise PermissionError(13, "Locked")

    make_key(path := tmp_path / "a.toml", "crm")
    file = AccessFile(path)
    revoke_keys(path, "crm")
    with monkeypatch.context() as patch:
        patch.setattr(type(path), "read_bytes", locked)
        file.refresh()
        file.refresh()
    assert capsys.readouterr().err.count("Locked") == len(file.rules.key_owners) == 1
    file.refresh()
    assert not file.rules.key_owners


@pytest.mark.parametrize("era", ERAS)
async def test_a_stream_tells_only_of_its_own_teams_and_ends_with_a_right(server, era):
    ana, ben, eve = (make_key(server.file, f"{name}@example.com") for name in ("ana", "ben", "eve"))
    make_key(server.file, "ana@example.com", groups=["hr"])
    with anyio.fail_after(DEADLINE):
        async with (
            async_web(headers=bearer(ana)) as ana_http,
            async_web(headers=bearer(ben)) as ben_http,
            async_web(headers=bearer(eve)) as eve_http,
            notifications(ana_http, server.url, era) as anas,
            notifications(ben_http, server.url, era) as bens,
            notifications(eve_http, server.url, era) as eves,
        ):
            hr = server.file.with_name("hr.promptc")
            release(hr, {"leave.yaml": prompt(era, "deprecated: Use rest\nmeta: {a: b}\n")}, "März")
            await next_change(anas)
            revoke_keys(server.file, "ben@example.com")
            heard = [item["method"] async for item in bens]
            assert heard.count("notifications/prompts/list_changed") == 1  # that he now has none
            edit(server.file, '"hr",', '"eve@example.com",')
            await next_change(eves)
            await next_change(anas)
            assert not [item async for item in anas if "prompts" in item["method"]]
    assert (names(server, ana), names(server, eve)) == (["signed"], ["signed", "hr.leave"])
    assert "Traceback" not in server.said


async def test_a_session_is_of_no_use_to_another_person(server):
    ana, ben = (make_key(server.file, f"{name}@example.com") for name in ("ana", "ben"))
    async with async_web(headers=bearer(ana)) as http:
        session = await open_session(http, server.url)
        for key, status in ((ben, 404), (ana, 200)):
            reply = await http.post(server.url, json=message("ping"), headers=session | bearer(key))
            assert reply.status_code == status


@pytest.mark.parametrize("era", ERAS)
async def test_each_person_gets_their_own_defaults_and_a_program_gets_none(server, era):
    keys = {name: make_key(server.file, f"{name}@example.com", name=name) for name in ("Ana", "Ben")}
    for name, key in keys.items():
        async with client_of(server.url, era, key) as client:
            assert not (await client.list_prompts()).prompts[0].arguments[0].required
            assert await text_of(client, "signed") == f"Yours, {name}"
            assert await text_of(client, "signed", {"who": "us"}) == "Yours, us"
            assert (await client.call_tool("get_prompt", {"name": "signed"})).content[0].text == f"Yours, {name}"
            found = json.loads((await client.call_tool("search_prompts", {"query": "signed"})).content[0].text)
        listed = web.get(f"{server.root}/api/prompts", headers=bearer(key)).json()
        assert [item["prompts"][0]["arguments"][0]["default"] for item in (found, listed)] == [name, name]
        assert f"Yours, {name}" in web.post(f"{server.root}/api/prompts/signed", headers=bearer(key)).text
    program = make_key(server.file, "crm", name="CRM")
    assert 'default"' not in web.get(f"{server.root}/api/prompts", headers=bearer(program)).text
    async with client_of(server.url, era, program) as client:
        assert (await client.list_prompts()).prompts[0].arguments[0].required
        with pytest.raises(MCPError, match="needs a value"):
            await client.get_prompt("signed")


def test_the_api_gives_meta_a_deprecation_and_the_release(server):
    headers = bearer(make_key(server.file, "crm", groups=["hr"]))
    listed = web.get(f"{server.root}/api/prompts", headers=headers)
    signed, leave = listed.json()["prompts"]
    assert (leave["meta"], leave["deprecated"]) == ({"a": "b"}, "Deprecated: Use rest.")
    assert not signed.keys() & {"meta", "deprecated"}
    assert listed.headers["promptc-release"] == "main main 1, hr M%C3%A4rz"
    assert web.post(f"{server.root}/api/prompts/hr.leave", headers=headers).headers["promptc-release"] == "M%C3%A4rz"
    refused = web.post(f"{server.root}/api/prompts/signed", headers=headers)
    assert (refused.headers["promptc-release"], refused.json()["missing"]) == ("main 1", ["who"])


def test_usage_says_which_team_person_or_program_used_a_prompt(server):
    ana, crm = make_key(server.file, "ana@example.com", name="Ana"), make_key(server.file, "crm", teams=["hr"])
    ask(server.url, "prompts/get", {"name": "signed"}, headers=bearer(ana) | {"user-agent": "x"})
    web.post(f"{server.root}/api/prompts/hr.leave", headers=bearer(crm))
    web.get(f"{server.root}/the-end")
    server.says("/the-end")
    log = "".join(f"{json.dumps(record)}\n" for record in server.records() if "prompt" in record).splitlines(True)[-2:]
    text = inline("usage", "-", input="".join(log)).stdout
    assert [section.split()[0::2] for section in text.split("\n\n")[1:4]] == [
        ["Team", "main", "hr"],
        ["Person", "ana@example.com"],
        ["Program", "crm"],
    ]
    rows = csv.DictReader(inline("usage", "-", "--csv", input="".join(log)).stdout.splitlines())
    assert [(row["team"], row["person"], row["program"]) for row in rows] == [
        ("hr", "", "crm"),
        ("main", "ana@example.com", ""),
    ]
    assert ana not in server.said and crm not in server.said


def test_the_address_is_a_name_that_the_server_answers_to(server):
    headers = bearer(make_key(server.file, "crm")) | {"host": "prompts.example.com"}
    assert web.get(f"{server.root}/api/prompts", headers=headers).status_code == 421
    edit(server.file, "# Ask", 'address = "https://prompts.example.com/"\n# Ask')
    assert web.get(f"{server.root}/api/prompts", headers=headers).status_code == 200


def test_workers_take_groups_and_roles_from_a_token_and_only_an_address_that_is_vouched_for(server):
    make_key(server.file, "ana@example.com", teams=["hr"])
    with issuing() as issuer:
        options = ["--oauth-issuer", issuer.url, "--oauth-resource", RESOURCE, "--access", server.file, "--workers", 2]
        with serving("hr=hr.promptc", *options, cwd=server.file.parent) as workers:
            for claims, expected in (
                ({"groups": ["hr"]}, ["hr.leave"]),
                ({"roles": "hr"}, ["hr.leave"]),
                ({"email": "Ana@example.com", "email_verified": True}, ["hr.leave"]),
                ({"email": "ana@example.com"}, []),
                ({"sub": "ana@example.com", "groups": ["ana@example.com", "HR"]}, []),
            ):
                assert names(workers, issuer.token(**claims)) == expected, claims


async def test_only_those_who_may_write_get_the_tools_that_save(tmp_path):
    write(tmp_path, {"catalog/a.yaml": prompt("A"), "access.toml": ACCESS.replace("# all staff", '\nwrite = ["ana"]')})
    ana, ben = (make_key(tmp_path / "access.toml", name) for name in ("ana", "ben"))
    save = {"name": "save_template", "arguments": {"name": "b", "instruction": "Do it."}}
    with serving("catalog", "--access", "access.toml", "--allow-save", cwd=tmp_path) as server:
        assert ask(server.url, "tools/list", headers=bearer(ben)).json()["result"]["tools"] == []
        assert "There is no tool" in ask(server.url, "tools/call", save, headers=bearer(ben)).text
        assert "Saved" in ask(server.url, "tools/call", save, headers=bearer(ana)).text


def test_each_right_includes_those_before_it(tmp_path):
    text = '[teams.a]\nuse = ["u"]\nwrite = ["w"]\napprove = ["a", "both"]\n[teams.b]\nuse = ["both"]\n[teams.c]'
    rules = read_rules(write(tmp_path, {"a.toml": text}) / "a.toml")

    def rights(group):
        person = rules.person(Identity("oauth", "1", groups=(group,)))
        return [
            f"{right} {team}" for team in "abcd" for right in ("use", "write", "approve") if person.may(right, team)
        ]

    assert [rights(group) for group in ("u", "w", "other")] == [["use a"], ["use a", "write a"], []]
    assert rights("both") == ["use a", "write a", "approve a", "use b"]


@pytest.mark.parametrize("who", ["ana@example.com", "admin"])
def test_a_sub_that_is_named_like_somebody_else_is_not_taken_for_them(tmp_path, who):
    key = make_key(tmp_path / "a.toml", who)
    rules = read_rules(tmp_path / "a.toml")
    assert rules.person(Identity("key", key_digest(key.encode()))).id == who
    assert rules.person(Identity("sign_in", who)).id == f"sub:{who}"


GOOGLE = '[sign_in]\nissuer = "https://accounts.google.com"\nclient_id = "a"\n'
DIGEST = f"sha256:{'0' * 64}"


@pytest.mark.parametrize(
    ("added", "words"),
    [
        ("write = [hr]", "line 9, column 10"),
        ('write = ["hr"', "at line 9"),
        ('aprove = ["a"]', "line 9: There is no key `aprove` here. Did you mean `approve`?"),
        ('write = "hr"', 'line 9: `write` must be a list, like ["a", "b"]'),
        ('write = [\n"a",\n"@example.com"]', "line 9: `write` must be a group, a whole e-mail address or `everyone`"),
        ('second_approver = "yes"', "line 9: `second_approver` must be true or false"),
        ('address = "https://example.com"', "line 9: `address` belongs at the top of the file"),
        ("[team.x]", "line 9: There is no key `team` here. Did you mean `teams`?"),
        ('[teams."../x"]', "line 9: `../x` cannot be a team's name"),
        ("[teams.HR]", "line 9: `HR` differs from another team's name only in letter case"),
        (
            'repository = "a:r.git"\n[teams.b]\nrepository = "a:r"\nfolder = "b"',
            "line 11: The teams `hr` and `b` would",
        ),
        ('[people."a@example.com"]\n[people."A@example.com"]', "line 10: `A@example.com` is listed twice"),
        ('[people.a]\nkeys = ["promptc_SECRET"]', "line 10: `keys` must hold the digests"),
        (f'[people.a]\nkeys = ["{DIGEST}"]\n[people.b]\nkeys = ["{DIGEST}"]', "line 12: This key is also that of `a`"),
        (GOOGLE, "line 9: `sign_in` needs `domains"),
        (GOOGLE + 'domains = ["@example.com"]', "line 12: `domains` must be what follows the @"),
        (GOOGLE + 'domains = ["example.com"]', "line 9: `sign_in` needs a line like `address"),
        (GOOGLE + 'client_secret = "SECRET"', "line 12: There is no key `client_secret` here. The secret goes in"),
        ('[sign_in]\nissuer = "http://example.com"\nclient_id = "a"', "line 10: `issuer` must start with https://"),
        ('[sign_in]\nissuer = "https://example.com"', "line 9: `client_id` is missing"),
    ],
)
def test_a_mistake_stops_the_start_and_a_new_key_with_its_line(tmp_path, added, words):
    text = "\ufeff" + (ACCESS + added).replace("\n", "\r\n")  # as Notepad saves it
    write(tmp_path, {"catalog/a.yaml": prompt("A"), "access.toml": text.encode()})
    for command in (["serve", "--http"], ["key", "ana@example.com"]):
        done = inline(*command, "--access", "access.toml", cwd=tmp_path)
        assert (done.returncode, done.stdout) == (1, "")
        assert words in done.stderr
        assert '_SECRET"' not in done.stderr and "promptc_SECRET" not in done.stderr
    assert (tmp_path / "access.toml").read_bytes() == text.encode()


def test_a_source_without_a_section_stops_the_start(tmp_path):
    done = inline("serve", "eng=.", "--http", "--access", "a.toml", cwd=write(tmp_path, {"a.toml": ACCESS}))
    assert done.returncode == 1
    assert "a.toml has no section for the team `eng`" in done.stderr


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_key_prints_only_the_key_and_keeps_the_rest_of_the_file(tmp_path, line_end):
    path = write(tmp_path, {"a.toml": ACCESS.replace("\n", line_end).encode()}) / "a.toml"
    done = inline("key", "ana@example.com", "--access", path, "--name", 'Ana "A"\n[teams.x]', "--group", "hr")
    [key] = done.stdout.split()
    text = path.read_bytes().decode()
    assert text.startswith(ACCESS.replace("\n", line_end)) and text.count("\n") == text.count(line_end)
    assert key not in text + done.stderr
    assert "ana@example.com may use `main` and `hr`." in done.stderr
    assert read_rules(path).people["ana@example.com"].name == 'Ana "A"\n[teams.x]'
    for wrong in (
        ["everyone"],
        ["b", "--team", "a b"],
        ["b", "--group", "a@b"],
        ["anna@example.com", "--revoke"],
        [""],
    ):
        assert inline("key", *wrong, "--access", path).returncode == 1
    assert path.read_bytes().decode() == text
    edit(path, "[teams.hr]", '[teams.hr]\nwrite = ["crm"]')
    assert "crm may write in `hr`, and use `main`." in inline("key", "crm", "--access", path).stderr
    assert "Revoked 1 key" in inline("key", "ana@example.com", "--access", path, "--revoke").stderr


async def test_keys_that_are_made_at_once_are_all_kept(tmp_path):
    async with anyio.create_task_group() as tasks:
        for number in range(8):
            tasks.start_soon(anyio.to_thread.run_sync, make_key, tmp_path / "a.toml", f"program-{number}")
    assert len(read_rules(tmp_path / "a.toml").key_owners) == 8


@pytest.mark.parametrize(
    ("first", "second", "is_one"),
    [
        ("git@example.com:acme/prompts.git", "https://example.com/Acme/prompts/", True),
        ("ssh://git@example.com:2222/acme/prompts", "https://bot:secret@example.com/acme/prompts.git", True),
        ("git@github.com-work:acme/prompts.git", "https://www.github.com/acme/prompts", True),
        ("ssh://git@[::1]/acme/prompts.git", "ssh://git@[::1]/acme/prompts", True),
        ("/srv/git/prompts/.git", "file:///srv/git/prompts", True),
        ("../prompts.git", "./../prompts.git", True),
        ("git@example.com:acme/prompts.git", "git@example.com:acme/prompts-hr.git", False),
        ("git@example.com:acme/prompts.git", "git@example.org:acme/prompts.git", False),
    ],
)
def test_two_teams_cannot_share_a_repository_by_spelling_it_differently(tmp_path, first, second, is_one):
    text = f'[teams.a]\nrepository = "{first}"\n[teams.b]\nrepository = "{second}"\nfolder = "b"'
    write(tmp_path, {"access.toml": text})
    with pytest.raises(AccessFileError, match="would share files") if is_one else nullcontext():
        assert list(read_rules(tmp_path / "access.toml").teams) == ["a", "b"]
