"""Run by an installed copy's Python, in a folder that holds the example catalog: it must build and serve."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

SCRIPTS = Path(sys.executable).parent


async def main():
    subprocess.run([SCRIPTS / "promptc", "build", "--strict"], check=True)
    subprocess.run([SCRIPTS / "promptc", "init", "fresh"], check=True)
    subprocess.run([SCRIPTS / "promptc-mcp", "check", "fresh", "--strict"], check=True)
    assert files("promptc").joinpath("web/static/studio/index.html").is_file()
    assert files("promptc").joinpath("web/static/codemirror/LICENSES.txt").is_file()
    for source in ("catalog", "dist/example.promptc"):
        server = StdioServerParameters(
            command=str(SCRIPTS / "promptc"), args=["serve", source], env={"PROMPTC_CACHE_DIR": "cache"}
        )
        async with Client(server) as client:
            result = await client.get_prompt("review_code", {"code": "x = 1"})
            assert result.messages[0].content.text.endswith("x = 1")
        print(f"Served {source}.")


anyio.run(main)
