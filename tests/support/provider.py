"""The real identity provider that `.ci/oidc.sh` installs."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.outside import installed, program
from support.served import Server, free_address, nginx, serving

SECRET = "the client's secret: 100% + more"


@contextmanager
def providing(origin):
    """The address above the issuers of provider.cjs, for a server at `origin`. Its only network is its own socket."""
    if sys.platform != "linux":
        pytest.skip("needs a network namespace")
    modules = installed("PROMPTC_TEST_OIDC") / "node_modules"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        root = f"http://localhost:{listener.getsockname()[1]}"  # to a browser, another site than 127.0.0.1
        settings = json.dumps({"socket": listener.fileno(), "root": root, "origin": origin, "secret": SECRET})
        command = [program("unshare"), "--net", program("node"), Path(__file__).with_suffix(".cjs"), settings]
        options = {"env": {"NODE_PATH": str(modules)}, "pass_fds": [listener.fileno()], "encoding": "utf-8"}
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options) as process:
            provider = Server(process)
            try:
                provider.says("listening")
                yield root
            finally:
                provider.stop()


@contextmanager
def signing_on(bundle, home):
    """The page with single sign-on, at two replicas behind nginx. Gives their address, and them."""
    address = free_address()
    with providing(origin := f"http://{address}") as root:
        options = [bundle, "--web", "--stateless", "--log-requests", "--oauth-issuer", f"{root}/resource"]
        options += ["--oauth-resource", f"{origin}/mcp", "--oauth-scope", "prompts", "--oauth-client-id", "page"]
        with (
            serving(*options, env={"PROMPTC_CLIENT_SECRET": SECRET}) as first,
            serving(*options, env={"PROMPTC_CLIENT_SECRET": SECRET}) as second,
            nginx(home, (first, second), address),
        ):
            yield origin, (first, second)
