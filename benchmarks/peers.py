"""Installs the peers that are not among promptc's dependencies, once, in the user's cache folder."""

import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import platformdirs

_HOME = platformdirs.user_cache_path("promptc-benchmarks", appauthor=False)
_FASTMCP = "fastmcp>=4,<5"
_NPM = {"@modelcontextprotocol/server": "2", "@modelcontextprotocol/node": "2", "nunjucks": "3", "js-yaml": "4"}


def _output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=600).stdout.strip()


def _install(folder: Path, *commands: list[str | Path]) -> bool:
    done = folder / "installed"
    if not done.exists():
        print(f"Installing a peer in {folder}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for command in commands:
                _output(*command)
        except (OSError, subprocess.SubprocessError) as error:
            print(f"It will be absent: {getattr(error, 'stderr', None) or error}", file=sys.stderr)
            return False
        done.touch()
    return True


@cache
def fastmcp() -> Path | None:
    """A Python that has FastMCP. Its own environment keeps its pins from changing what the others run on."""
    folder = _HOME / f"fastmcp-{sys.implementation.cache_tag}"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    pip: list[str | Path] = [python, "-m", "pip", "install", "--disable-pip-version-check", _FASTMCP]
    return python if _install(folder, [sys.executable, "-m", "venv", folder], pip) else None


@cache
def typescript() -> Path | None:
    """`server.mjs`, copied to where Node finds its packages."""
    folder = _HOME / "typescript"
    npm: list[str | Path] = [shutil.which("npm") or "npm", "install", "--prefix", folder]
    npm += ["--no-audit", "--no-fund", "--no-update-notifier", *(f"{name}@{major}" for name, major in _NPM.items())]
    if not (_install(folder, npm) and shutil.which("node")):
        return None
    return Path(shutil.copy(Path(__file__).with_name("server.mjs"), folder))


def versions() -> list[str]:
    found = ["FastMCP absent", "TypeScript server absent"]
    if python := fastmcp():
        found[0] = "FastMCP " + _output(
            python, "-c", "from importlib.metadata import version; print(version('fastmcp'))"
        )
    if script := typescript():
        found[1] = "Node " + _output("node", "--version")
        for name in _NPM:
            package = json.loads((script.parent / "node_modules" / name / "package.json").read_bytes())
            found.append(f"{name} {package['version']}")
    return found
