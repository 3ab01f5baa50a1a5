"""What differs from client to client."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

TOKEN_VARIABLE = "PROMPTC_TOKEN"


@dataclass(frozen=True)
class Client:
    title: str
    file: Callable[[Path], Path]
    """Where its configuration is, given the project's folder."""
    next_step: str
    section: str = "mcpServers"
    options: tuple[str, ...] = ()
    """What `serve` needs, for this client to get whole prompts."""
    is_typed: bool = False
    """Whether an entry names its transport under `type`."""
    url_key: str | None = "url"
    token: str | None = None
    """What stands for the token in a header. None if there is a key for the variable's name instead."""
    expands: str | None = r"\$\{"
    """What it takes for the start of a variable in a value. No client has a way to escape that."""


def _claude_desktop(project: Path) -> Path:
    folder = platformdirs.user_config_path("Claude", appauthor=False, roaming=True)
    if sys.platform == "win32":
        # The packaged app reads a private copy of the file, once there is one.
        copies = "Packages/Claude_*/LocalCache/Roaming/Claude"
        folder = next(platformdirs.user_data_path().glob(copies), folder)
    elif sys.platform == "darwin":
        folder = Path.home() / "Library/Application Support/Claude"  # whatever XDG_CONFIG_HOME says
    return folder / "claude_desktop_config.json"


def _codex(project: Path) -> Path:
    """Codex reads a project's file only once the project is trusted, so none is begun."""
    own = project / ".codex/config.toml"
    return own if own.exists() else Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")


CLIENTS = {
    "claude-code": Client(
        "Claude Code",
        lambda project: project / ".mcp.json",
        "Start Claude Code in this folder, approve the server, and type / to see the prompts.",
        is_typed=True,
        token=f"${{{TOKEN_VARIABLE}}}",
    ),
    "claude-desktop": Client(
        "Claude Desktop",
        _claude_desktop,
        "Quit Claude Desktop and start it again. The prompts are under the + beside the message box.",
        url_key=None,
        expands=None,
    ),
    "vscode": Client(
        "VS Code",
        lambda project: project / ".vscode/mcp.json",
        "Open this folder in VS Code, let it start the server, and type / in the chat to see the prompts.",
        section="servers",
        is_typed=True,
        token="${input:NAME-token}",  # asked for once, and kept in VS Code's own store of secrets
    ),
    "cursor": Client(
        "Cursor",
        lambda project: project / ".cursor/mcp.json",
        "Open this folder in Cursor, turn the server on in its settings, and type / in the chat to see the prompts.",
        token=f"${{env:{TOKEN_VARIABLE}}}",
    ),
    "gemini": Client(
        "Gemini CLI",
        lambda project: project / ".gemini/settings.json",
        "Start Gemini CLI in this folder, trust the folder, and type / to see the prompts.",
        options=("--flatten",),
        url_key="httpUrl",
        token=f"${{{TOKEN_VARIABLE}}}",
        expands=r"\$[{A-Za-z_]",
    ),
    "codex": Client(
        "Codex",
        _codex,
        "Start Codex again, and ask for a prompt by its name. Codex has no menu of prompts, so it gets them as tools.",
        section="mcp_servers",
        options=("--tools",),
        expands=None,
    ),
}
