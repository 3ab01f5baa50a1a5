"""The GitHub workflow that builds a catalog and reports what a pull request changes in it."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit, urlunsplit
from urllib.request import url2pathname

from ...source import disk
from ...source.git import top_of
from ...source.writer import in_quotes
from .files import starter_file

_CHANGE_IT = "Set PROMPTC_SOURCE to a git address that GitHub can reach, as in git+https://HOST/PATH.git@COMMIT."


class Workflow(NamedTuple):
    path: Path
    text: str
    problem: str
    """What must be changed before it can run. Usually empty."""


def workflow_for(folder: Path) -> Workflow:
    folder = Path(os.path.realpath(folder))
    root = _repository(folder)
    source, problem = _origin(root)
    values = {
        "ADVICE": problem or "Where promptc is installed from. To take up a newer promptc, change this.",
        "SOURCE": _as_text(source),
        "CATALOG": _as_text(_from_root(folder, root)),
    }
    text = re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], starter_file("workflow.yaml"))
    return Workflow(root / ".github/workflows/promptc.yml", text, problem)


def add_workflow(workflow: Workflow) -> list[Path]:
    """Write the workflow unless there is one, and have git ignore what `build` writes. Returns the files written."""
    written = [workflow.path] if disk.create(workflow.path, workflow.text.encode()) else []
    ignore = workflow.path.parents[2] / ".gitignore"
    rules = ignore.read_bytes() if ignore.exists() else b""
    if b"dist" not in (rule.strip().strip(b"/") for rule in rules.splitlines()):
        line_end = b"\r\n" if b"\r\n" in rules else b"\n"
        if rules and not rules.endswith(b"\n"):
            rules += line_end
        disk.save(ignore, rules + b"dist/" + line_end)
        written.append(ignore)
    return written


def _repository(folder: Path) -> Path:
    """The top of the git repository that holds `folder`, or else of the one that is likely to be made."""
    likely = Path.cwd() if folder.is_relative_to(Path.cwd()) else folder.parent
    return top_of(folder) or likely


def _from_root(path: Path, root: Path) -> str:
    """With `./` before it, a path is neither an option nor a package's name."""
    return "." if path == root else f"./{path.relative_to(root).as_posix()}"


def _as_text(value: str) -> str:
    """GitHub works out `${{ }}` even between quotes."""
    return in_quotes(value.replace("${{", "${{ '${{' }}"))


def _origin(root: Path) -> tuple[str, str]:
    """What to give pip for this very promptc, and what is wrong with that. The name on PyPI is somebody else's."""
    record = json.loads(metadata.distribution("promptc-mcp").read_text("direct_url.json") or "{}")
    if "url" not in record:
        return "", f"It is not known where this promptc came from. {_CHANGE_IT}"
    parts = urlsplit(record["url"])
    user, _, host = parts.netloc.rpartition("@")
    is_public = not parts.query and not user
    source = urlunsplit((parts.scheme, f"git@{host}" if user == "git" else host, parts.path, "", ""))
    if vcs := record.get("vcs_info"):
        source = f"{vcs['vcs']}+{source}@{vcs['commit_id']}"
    if subdirectory := record.get("subdirectory"):
        source += f"#subdirectory={subdirectory}"
    if parts.scheme == "file":
        path = Path(os.path.realpath(url2pathname(parts.path)), subdirectory or "")
        if not vcs and path.is_relative_to(root):
            return _from_root(path, root), ""
        return source, f"This promptc came from a place on one computer, which GitHub cannot reach. {_CHANGE_IT}"
    if not is_public or "ssh" in parts.scheme:
        return source, f"This promptc came from an address that needs a login, and no login was copied. {_CHANGE_IT}"
    return source, ""
