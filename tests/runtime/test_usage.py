"""What the log says of each use, and `promptc usage`."""

import csv
import json

import pytest

from support import write
from support.inline import inline
from support.served import HEADERS, LEGACY, ask, hello, message, prompt, serving, web


def log(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def use(day, name, app="cursor", outcome="ok"):
    return {
        "time": f"{day}T09:30:00.000+00:00",
        "method": "prompts/get",
        "prompt": name,
        "app": app,
        "outcome": outcome,
    }


def offered(day, *names):
    return {"time": f"{day}T00:00:00.000+00:00", "event": "offered", "names": names}


def rows(*logs, **options):
    done = inline("usage", *logs, "--csv", **options)
    assert done.returncode == 0, done.stderr
    return list(csv.reader(done.stdout.removeprefix("\ufeff").splitlines()))[1:]


def test_a_use_counts_under_the_prompts_own_name_however_it_came(tmp_path):
    files = {"a.yaml": prompt("A", "aliases: [old]\n"), "gone.yaml": prompt("G")}
    files |= {f"idle{n}.yaml": prompt("I") for n in range(30)}
    with serving(write(tmp_path, files), "--log-requests", "--tools") as server:
        ask(server.url, "prompts/get", {"name": "old"})
        ask(server.url, "tools/call", {"name": "get_prompt", "arguments": {"name": "a"}})
        ask(server.url, "prompts/get", {"name": "idle0", "arguments": {"wrong": "x"}})
        web.post(f"{server.root}/api/prompts/a")
        web.get(f"{server.root}/api/prompts/idle0")
        session = {"mcp-session-id": web.post(server.url, json=hello(), headers=HEADERS).headers["mcp-session-id"]}
        web.post(server.url, json=message("notifications/initialized"), headers=HEADERS | session)
        web.post(server.url, json=message("prompts/get", {"name": "a"}), headers=HEADERS | session)
        (tmp_path / "gone.yaml").unlink()
        server.says('"reload"')
    counted = [(name, app, count) for name, app, _, count in rows("-", input=server.said)]
    assert counted[:2] == [("a", "api", "1"), ("a", "test", "3")]
    assert counted[2:] == sorted((f"idle{n}", "", "0") for n in range(30))


def test_a_client_without_a_session_is_known_by_its_http_header(tmp_path):
    with serving(write(tmp_path, {"a.yaml": prompt("A")}), "--log-requests", "--stateless") as server:
        ask(server.url, "prompts/get", {"name": "a"}, version=LEGACY, headers={"user-agent": "claude-code/2.1 (cli)"})
        assert '"prompt": "a", "app": "claude-code"' in server.says("prompts/get")


def test_uses_are_counted_by_prompt_app_and_week_over_several_logs(tmp_path):
    old = {"time": "2027-01-04T09:00:00.000+00:00", "method": "prompts/get", "name": "reply", "outcome": "ok"}
    first = log(offered("2027-01-01", "reply", "removed"), use("2027-01-03", "reply"), old)
    first += log(offered("2027-01-05", "reply", "要約"), offered("2027-01-05", "idle"))
    second = "Serving 3 prompts\n" + log(use("2027-01-10", "idle", outcome=-32602))[:-1] + '\r\n{"time": "20\n'
    second += "Jan 10 host promptc[7]: " + log(use("2027-01-10", "要約", "vscode"))
    done = inline("usage", "1.log", "2.log", cwd=write(tmp_path, {"1.log": first, "2.log": second}))
    assert done.stdout.splitlines() == [
        *("Prompt  Uses", "reply      2", "要約       1", ""),
        *("App   Uses", "cursor   1", "unknown  1", "vscode   1", ""),
        *("Week of  Uses", "2026-12-28  1", "2027-01-04  2", ""),
        *("Nobody used", "idle"),
    ]


def test_no_cell_is_a_formula_and_no_name_steers_the_terminal():
    apps = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=2", " ＝3", "a;=4", "b\n=5", "\x1b[2J"]
    text = log(*(use("2027-01-04", "-a", app) for app in apps), offered("2027-01-04", "-b"))
    cells = [part for row in rows("-", input=text) for cell in row for part in cell.split(";") if part]
    assert len(cells) == 4 * len(apps) + 2
    assert all(cell[0] == "'" or cell[0].isalnum() for cell in cells)
    assert "\x1b" not in inline("usage", "-", input=text).stdout


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"Serving 3 prompts\n", "--log-requests"), (b"\x1f\x8b\x08\x00", "unpack it"), ("{}".encode("utf-16"), "UTF-8")],
)
def test_a_file_that_is_no_log_gets_the_cause(tmp_path, content, words):
    done = inline("usage", write(tmp_path, {"a.log": content}) / "a.log")
    assert done.returncode == 1
    assert words in done.stderr
