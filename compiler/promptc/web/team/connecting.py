"""What a colleague needs in order to connect an app to this server."""

from pathlib import Path

from promptc_runtime.model import Json
from promptc_runtime.server.auth import Access

from ...connect import CLIENTS, entry_texts


def instructions(access: Access, origin: str) -> Json:
    """The token itself is in none of them."""
    url = access.resource or f"{access.rules.address or origin}/mcp"
    needs_token = not access.is_open and not access.resource
    apps = [_app(name, url, needs_token) for name, client in CLIENTS.items() if client.url_key]
    return {"url": url, "needs_token": needs_token, "signs_in": bool(access.resource), "apps": apps}


def _app(name: str, url: str, needs_token: bool) -> Json:
    texts = entry_texts(name, None, url=url, token=needs_token)
    return {
        "title": CLIENTS[name].title,
        "files": [{"path": _as_theirs(name, file), "text": text} for file, text in texts.items()],
        "next_step": CLIENTS[name].next_step,
        "command": f"promptc connect {name} --url {url} {'--token' if needs_token else '--no-token'}",
    }


def _as_theirs(name: str, file: Path) -> str:
    """`file` is where it would be on the server. All are in a project's folder, but for Codex's."""
    return "~/.codex/config.toml" if name == "codex" else file.relative_to(Path.cwd()).as_posix()
