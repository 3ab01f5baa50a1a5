"""`connect`. Every test has a home folder of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptc.connect import LeftAlone, clients, connect, jsonc
from promptc_runtime import PromptcError
from support import DEADLINE, move_home, needs_links, write
from support.inline import inline
from support.repository import snapshot

URL = "https://prompts.example.com/mcp"
DESKTOP = "home/Library/Application Support" if sys.platform == "darwin" else "home/.config"
FILES = {
    "claude-code": ("project/.mcp.json", "mcpServers"),
    "claude-desktop": (f"{DESKTOP}/Claude/claude_desktop_config.json", "mcpServers"),
    "vscode": ("project/.vscode/mcp.json", "servers"),
    "cursor": ("project/.cursor/mcp.json", "mcpServers"),
    "gemini": ("project/.gemini/settings.json", "mcpServers"),
    "codex": ("home/.codex/config.toml", "mcp_servers"),
    "opencode": ("project/opencode.json", "mcp"),
}
CATALOG = Path("catalog")
SETTINGS = Path(".claude/settings.json")
DESKTOP_FILE = "claude_desktop_config.json"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    move_home(monkeypatch, tmp_path / "home")
    prompt = "description: D.\nmessages:\n  - user: One\n  - assistant: Two\n"
    write(tmp_path / "project/catalog", {"promptc.yaml": "name: Équipe.A b\n", "hello.yaml": prompt})
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def file_of(client):
    return Path.cwd().parent / FILES[client][0]


def given_file(client, content):
    write(file_of(client).parent, {file_of(client).name: content})
    return file_of(client)


def entries(client):
    text = file_of(client).read_text("utf-8-sig")
    plain = re.sub(r",(?=\s*[}\]])", "", re.sub(r"(?m) // .*|^\s*//.*|/\*.*?\*/", "", text))
    return (tomllib.loads(text) if client == "codex" else json.loads(plain))[FILES[client][1]]


def ask(entry, folder, method, params):
    """Start an entry with no environment at all, which the SDK's client cannot do."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    requests = [{"id": 1, "method": "initialize", "params": hello}, {"method": "notifications/initialized"}]
    requests.append({"id": 2, "method": method, "params": params})
    env = {name: os.environ[name] for name in ("SYSTEMROOT", "PROMPTC_CACHE_DIR") if name in os.environ}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    command = [entry["command"], *entry["args"]] if "args" in entry else entry["command"]
    with subprocess.Popen(command, cwd=folder, env=env, **pipes) as server:
        for request in requests:
            print(json.dumps({"jsonrpc": "2.0", **request}), file=server.stdin, flush=True)
            answer = "id" in request and json.loads(server.stdout.readline())
        server.stdin.close()
        server.wait(DEADLINE)
    return answer["result"]


@pytest.mark.parametrize("client", FILES)
def test_each_entry_starts_from_another_folder_with_an_empty_environment(tmp_path, client):
    assert inline("connect", client).returncode == 0
    elsewhere = write(tmp_path / "elsewhere", {"promptc/__init__.py": "raise SystemExit(3)"})
    entry = entries(client)["Equipe-A-b"]
    if client in ("codex", "opencode"):
        assert ask(entry, elsewhere, "tools/list", {})["tools"]
    else:
        messages = ask(entry, elsewhere, "prompts/get", {"name": "hello"})["messages"]
        assert len(messages) == (1 if client == "gemini" else 2)


@pytest.mark.parametrize("client", FILES)
def test_a_second_run_changes_nothing(client):
    file = connect(client, CATALOG).file
    before = file.stat().st_ino, file.stat().st_mtime_ns
    assert not connect(client, CATALOG).changed
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == before


def test_a_bundle_can_be_connected(tmp_path):
    inline("build", "-o", "team.promptc")
    connect("cursor", Path("team.promptc"))
    assert ask(entries("cursor")["Equipe-A-b"], tmp_path, "prompts/list", {})["prompts"][0]["name"] == "hello"


@pytest.mark.parametrize("client", ["vscode", "codex"])
def test_print_shows_what_would_be_written_and_writes_nothing(tmp_path, client):
    before = snapshot(tmp_path)
    printed = inline("connect", client, "--print").stdout
    assert snapshot(tmp_path) == before
    assert connect(client, CATALOG).file.read_text("utf-8") == printed


def is_kept(old, new):
    rest = iter(new)
    return all(character in rest for character in old)


@pytest.mark.parametrize(
    ("client", "text"),
    [
        ("vscode", ""),
        ("vscode", "// Only a comment {"),
        ("vscode", '{"servers":{"other":{"command":"a//b /* c */ ,}"}}}'),
        ("vscode", '// Top\n{\n  "servers": { /* none */ }, // why\n  "n": 1.10\n}\n// End'),
        ("vscode", '{\n  "servers": {\n    "other": {"args": ["é",],}, // last\n  },\n}\n'),
        ("vscode", '{\n  "servers": {\n    "other": {} // no comma\n    // "old": {}\n  }\n}\n'),
        ("vscode", '{"servers": {"shadowed": {}},\r\n"servers": {}\n}'),
        ("gemini", '{\n    "theme": "dark"\n}'),
        ("codex", '# Mine\nmodel = "x"  # why\n\n[mcp_servers.other]\ncommand = "a"\n\n[z]\n[mcp_servers.more]\n'),
        ("codex", 'mcp_servers = { other = { command = "a" } }\n'),
        ("codex", '\ufeffmodel = "x"\r\n[projects."C:\\\\a"]\r\ntrust_level = "trusted"'),
    ],
)
def test_all_that_was_in_the_file_survives(client, text):
    file = given_file(client, text)
    connect(client, CATALOG)
    assert is_kept(text, file.read_bytes().decode())
    assert entries(client)["Equipe-A-b"]["command"] == sys.executable


@needs_links
def test_the_file_keeps_its_mark_line_ends_indentation_mode_and_link(tmp_path):
    real = (
        write(tmp_path, {"real.json": '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"a": {} // mine\r\n\t}\r\n}\r\n'})
        / "real.json"
    )
    real.chmod(0o600)
    mode = real.stat().st_mode
    file_of("claude-code").symlink_to(real)
    connect("claude-code", None, url=URL)
    assert real.read_bytes().decode() == (
        '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"a": {}, // mine\r\n\t\t"prompts": {\r\n\t\t\t"type": "http",\r\n'
        f'\t\t\t"url": "{URL}/claude-code"\r\n\t\t}}\r\n\t}}\r\n}}\r\n'
    )
    assert real.stat().st_mode == mode


@pytest.mark.parametrize("client", ["vscode", "codex"])
def test_what_the_user_added_to_our_entry_survives(client):
    args = json.dumps(["serve", os.path.abspath(CATALOG), "--tag", "sales"])
    texts = {
        "vscode": f'{{"servers": {{"team": {{\n"command": "promptc", // mine\n"args": {args}, "env":{{"A":"1"}}}}}}}}',
        "codex": f'[mcp_servers.team]\ncommand = "promptc" # mine\nargs = {args}\n[mcp_servers.team.env]\nA = "1"\n',
    }
    file = given_file(client, texts[client])
    assert connect(client, CATALOG, name="team").summary.startswith("Updated")
    [entry] = entries(client).values()
    assert (entry["env"], entry["args"][3:]) == ({"A": "1"}, [*json.loads(args), "--for", client])
    assert "mine" in file.read_text("utf-8")


@pytest.mark.parametrize(
    "command",
    [
        "ssh host promptc serve /srv/prompts --tag hr",
        "ssh host python -m promptc serve HERE",
        "docker run -i image promptc serve HERE",
        "docker run -i team/promptc serve HERE",
        "wsl.exe promptc serve HERE",
        "python wrapper.py promptc serve HERE",
        "promptc serve /on/a/drive/that/is/not/mounted --tag hr",
        "promptc serve catalog",
        "promptc serve",
    ],
)
@pytest.mark.parametrize("url", [None, URL])
def test_an_entry_that_may_be_for_another_catalog_is_never_replaced(command, url):
    program, *args = (os.path.abspath(CATALOG) if word == "HERE" else word for word in command.split())
    given_file("cursor", json.dumps({"mcpServers": {"Equipe-A-b": {"command": program, "args": args}}}))
    assert connect("cursor", CATALOG, url=url).name == "Equipe-A-b-2"
    with pytest.raises(LeftAlone, match="another server"):
        connect("cursor", CATALOG, url=url, name="Equipe-A-b")
    foreign, ours = entries("cursor").values()
    assert foreign == {"command": program, "args": args}
    assert "--tag" not in ours.get("args", ())


@pytest.mark.parametrize("client", ["claude-code", "codex"])
@pytest.mark.parametrize("url", [None, URL])
@pytest.mark.parametrize("name", ["Equipe-A-b-2", "mine", None])
def test_an_entry_is_found_again_whatever_it_and_the_catalog_are_called(client, url, name):
    first = connect(client, CATALOG, url=url, name=name)
    assert not connect(client, CATALOG, url=url).changed
    write(CATALOG, {"promptc.yaml": "name: renamed\n"})
    assert not connect(client, CATALOG, url=url).changed
    assert list(entries(client)) == [first.name]


def test_of_several_entries_the_one_with_the_address_or_the_catalogs_name_is_updated():
    for name, url in (("mine", None), ("Equipe-A-b", None), ("team", URL)):
        connect("cursor", CATALOG, url=url, name=name)
    assert [connect("cursor", CATALOG, url=url).name for url in (None, URL)] == ["Equipe-A-b", "team"]


def test_runs_at_the_same_time_lose_nothing():
    names = [f"team{n}" for n in range(24)]
    start = threading.Barrier(len(names))

    def run(name):
        start.wait(DEADLINE)
        connect("claude-code", None, url=f"https://{name}.example.com", name=name)

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(run, names))
    assert sorted(entries("claude-code")) == sorted(hook["server"] for hook in hooks()) == sorted(names)


def hooks():
    groups = jsonc.load(SETTINGS.read_text("utf-8"))["hooks"]["UserPromptExpansion"]
    return [hook for group in groups for hook in group["hooks"]]


def test_the_hook_joins_the_others_once_and_calls_the_entry_by_the_name_it_got():
    text = '{\n  // mine\n  "hooks": {"UserPromptExpansion": [{"hooks": [{"type": "command"}]}]},\n  "model": "x"\n}'
    write(Path(), {SETTINGS: text, ".mcp.json": '{"mcpServers": {"Equipe-A-b": {}}}'})
    assert "Added a hook" in connect("claude-code", CATALOG).summary
    assert not connect("claude-code", CATALOG).changed
    assert is_kept(text, SETTINGS.read_text("utf-8"))
    assert [hook.get("server") for hook in hooks()] == [None, "Equipe-A-b-2"]
    SETTINGS.unlink()
    assert connect("claude-code", CATALOG).changed


@pytest.mark.parametrize("text", ["{", '{"hooks": []}', '{"hooks": {"UserPromptExpansion": {"a": 1}}}'])
def test_settings_that_cannot_take_the_hook_are_left_alone_and_the_hook_is_printed(text):
    write(Path(), {SETTINGS: text})
    result = inline("connect", "claude-code")
    assert (result.returncode, SETTINGS.read_text("utf-8")) == (1, text)
    assert "Added `Equipe-A-b`" in result.stderr
    assert result.stdout in inline("connect", "claude-code", "--print").stderr
    assert "mcp_tool" in result.stdout


def test_a_read_only_file_is_left_alone_even_by_root():
    file = given_file("cursor", "{}")
    file.chmod(0o444)
    with pytest.raises(LeftAlone, match="write-protected"):
        connect("cursor", CATALOG)
    assert file.read_text() == "{}"


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs root")
def test_root_leaves_old_and_new_files_to_the_owner_of_the_project(project):
    for path in (project, given_file("claude-code", "{}")):
        os.chown(path, 1234, 1234)
    connect("claude-code", CATALOG)
    assert {path.stat().st_uid for path in (file_of("claude-code"), SETTINGS, SETTINGS.parent)} == {1234}


@pytest.fixture
def app_data(tmp_path, monkeypatch):
    """The folders of Windows, as far as finding Claude Desktop's file goes."""
    folder = tmp_path / "AppData"
    monkeypatch.setattr(clients, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(platformdirs, "user_config_path", lambda roaming: folder / "Roaming")
    monkeypatch.setattr(platformdirs, "user_data_path", lambda: folder / "Local")
    return folder


def test_the_store_app_s_private_file_is_used_only_if_it_exists(app_data):
    private = write(app_data / "Local/Packages/Claude_abc/LocalCache/Roaming/Claude", {"other.log": ""})
    assert connect("claude-desktop", CATALOG).file == app_data / "Roaming/Claude" / DESKTOP_FILE
    assert not (private / DESKTOP_FILE).exists()
    write(private, {DESKTOP_FILE: "{}"})
    assert connect("claude-desktop", CATALOG).file == private / DESKTOP_FILE


def test_python_from_the_store_makes_no_new_file_under_app_data(app_data, monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.13_x64")
    with pytest.raises(LeftAlone, match="Edit Config"):
        connect("claude-desktop", CATALOG)
    assert not app_data.exists()
    file = write(app_data / "Roaming/Claude", {DESKTOP_FILE: "{}"}) / DESKTOP_FILE
    identity = file.stat().st_ino
    connect("claude-desktop", CATALOG)
    assert (file.stat().st_ino, list(json.loads(file.read_bytes())["mcpServers"])) == (identity, ["Equipe-A-b"])


def test_opencode_uses_its_commented_file_if_there_is_one(project):
    write(project, {"opencode.jsonc": "// mine\n{}"})
    assert connect("opencode", CATALOG).file == project / "opencode.jsonc"


def test_another_server_of_the_same_name_is_never_replaced(project):
    foreign = {"command": "other", "args": ["serve", "/gone"]}
    given_file("cursor", json.dumps({"mcpServers": {"Equipe-A-b": foreign}}))
    shutil.copytree(CATALOG, "second")
    names = [connect("cursor", Path(folder)).name for folder in ("catalog", "second", "catalog")]
    assert names == ["Equipe-A-b-2", "Equipe-A-b-3", "Equipe-A-b-2"]
    with pytest.raises(LeftAlone, match="another server"):
        connect("cursor", CATALOG, name="Equipe-A-b")
    assert entries("cursor")["Equipe-A-b"] == foreign


@pytest.mark.parametrize(
    ("client", "content", "said"),
    [
        ("cursor", '{\n"mcpServers": {', "line 2"),
        ("cursor", "{,}", "not valid JSON"),
        ("cursor", "[]", "does not hold settings"),
        ("cursor", '{"mcpServers": []}', "`mcpServers`"),
        ("cursor", "{}".encode("utf-16"), "UTF-8"),
        pytest.param("cursor", "[" * 100_000, "nested", id="deep"),
        ("codex", "model = ", "not valid TOML"),
        ("codex", 'mcp_servers.other.command = "a"\nmodel = "x"\n', "as it is laid out"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone_and_the_entry_is_printed(tmp_path, client, content, said):
    given_file(client, content)
    before = snapshot(tmp_path)
    result = inline("connect", client)
    assert (result.returncode, snapshot(tmp_path)) == (1, before)
    assert said in result.stderr
    assert '"serve"' in result.stdout


@pytest.mark.parametrize(
    ("client", "entry"),
    [
        (
            "claude-code",
            {"type": "http", "url": URL + "/claude-code", "headers": {"Authorization": "Bearer ${PROMPTC_TOKEN}"}},
        ),
        (
            "vscode",
            {"type": "http", "url": URL + "/vscode", "headers": {"Authorization": "Bearer ${env:PROMPTC_TOKEN}"}},
        ),
        ("cursor", {"url": URL, "headers": {"Authorization": "Bearer ${env:PROMPTC_TOKEN}"}}),
        ("gemini", {"httpUrl": URL + "/gemini", "headers": {"Authorization": "Bearer ${PROMPTC_TOKEN}"}}),
        ("codex", {"url": URL + "/codex", "bearer_token_env_var": "PROMPTC_TOKEN"}),
        (
            "opencode",
            {"type": "remote", "url": URL + "/opencode", "headers": {"Authorization": "Bearer {env:PROMPTC_TOKEN}"}},
        ),
    ],
)
def test_a_team_server_takes_the_place_of_the_folder_and_its_token_is_only_named(client, entry):
    connect(client, CATALOG)
    result = inline("connect", client, "--url", "https://prompts.example.com/", env={"PROMPTC_TOKEN": "s3cret"})
    assert entries(client) == {"Equipe-A-b": entry}
    assert "s3cret" not in file_of(client).read_text("utf-8") + result.stdout + result.stderr
    assert not any(connect(client, CATALOG, url=URL, token=token).changed for token in (None, True))
    connect(client, CATALOG, url=URL, token=False)
    assert not re.search("(?i)bearer", str(entries(client)))


def test_a_token_that_the_entry_gets_in_another_way_is_kept():
    old = {"type": "http", "url": URL, "headers": {"Authorization": "Bearer ${input:prompts-token}"}}
    given_file("vscode", json.dumps({"servers": {"prompts": old}}))
    connect("vscode", None, url=URL, token=True)
    assert entries("vscode") == {"prompts": old | {"url": f"{URL}/vscode"}}


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("https://gemini", "https://gemini/mcp/gemini"),
        (f"{URL}/flat", f"{URL}/gemini"),
        (f"{URL}/gemini/", f"{URL}/gemini"),
        (f"{URL}/codex", f"{URL}/gemini"),
        ("https://example.com/team/mcp", "https://example.com/team/mcp/gemini"),
    ],
)
def test_an_address_leads_to_the_form_of_the_app_and_replaces_its_other_forms(given, written):
    given_file("gemini", json.dumps({"mcpServers": {"prompts": {"httpUrl": written.removesuffix("gemini") + "flat"}}}))
    connect("gemini", None, url=given)
    assert entries("gemini") == {"prompts": {"httpUrl": written}}


@pytest.mark.parametrize(
    ("client", "url"),
    [
        ("cursor", "https://me:s3cret@example.com/mcp"),
        ("cursor", "https://example.com/mcp?token=s3cret"),
        ("cursor", "example.com/s3cret"),
        ("cursor", "https://[s3cret"),
        ("claude-desktop", URL),
    ],
)
def test_an_address_that_would_leak_or_not_work_is_refused(tmp_path, client, url):
    before = snapshot(tmp_path)
    with pytest.raises(PromptcError) as refusal:
        connect(client, None, url=url)
    assert "s3cret" not in str(refusal.value)
    assert snapshot(tmp_path) == before


def test_a_path_that_the_client_would_take_for_a_variable_is_refused():
    with pytest.raises(PromptcError, match="for a variable"):
        connect("gemini", CATALOG.rename("$HOME"))


def test_codex_uses_the_file_of_the_project_if_there_is_one_and_else_its_home(tmp_path, project, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    assert connect("codex", CATALOG).file == tmp_path / "codex/config.toml"
    write(project, {".codex/config.toml": ""})
    assert connect("codex", CATALOG).file == project / ".codex/config.toml"


WORDS = st.sampled_from(["a", "b", "//", "/*", '",}', "\\", "é"])
VALUES = st.recursive(WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3))


@given(st.dictionaries(WORDS, VALUES), st.dictionaries(WORDS, VALUES), st.sampled_from([None, 1, "\t"]), st.booleans())
def test_json_can_be_edited_from_any_data_to_any_other(old, new, indent, has_comments):
    text = json.dumps(old, indent=indent)
    edited = jsonc.update(text.replace("\n", ' // "a", }\n') if has_comments else text, new)
    assert json.loads(edited.replace('// "a", }', "")) == new
