"""The command line without a process of its own, which takes longer to start than most commands take to run."""

from contextlib import chdir
from subprocess import CompletedProcess

from click.testing import CliRunner

from promptc.cli import cli


def inline(*args, cwd=".", env=None, input=None):
    """As `support.promptc`, for tests that do not depend on signals, the locale or how the process starts."""
    with chdir(cwd):
        result = CliRunner().invoke(cli, [*map(str, args)], input, env, catch_exceptions=False, prog_name="promptc")
    return CompletedProcess(args, result.exit_code, result.stdout, result.stderr)
