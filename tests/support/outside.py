"""Other people's programs: browsers, Node, nginx, the AI apps. Tests find them only through this module.

They are slow, so a test that asks for one is skipped, unless `PROMPTC_TEST_ALL=1`. Then it fails if one is missing.
"""

import os
import shutil
from pathlib import Path

import pytest

TEST_ALL = os.environ.get("PROMPTC_TEST_ALL") == "1"


def program(*names):
    """The path of the first of these that is on PATH."""
    return _required(next(filter(None, map(shutil.which, names)), None), f"{names[0]} is not on PATH.")


def installed(variable):
    """The file or folder that a script in `.ci/` has named in this environment variable."""
    return Path(_required(os.environ.get(variable), f"{variable} is not set."))


def _required(found, problem):
    if not TEST_ALL:
        pytest.skip("needs an outside program: set PROMPTC_TEST_ALL=1")
    if not found:
        pytest.fail(f"{problem} See how .ci/run installs it.")
    return found
