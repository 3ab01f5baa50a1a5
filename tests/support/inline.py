"""The command line without a process of its own, which takes longer to start than most commands take to run."""

import gc
import signal
from contextlib import ExitStack, chdir
from subprocess import CompletedProcess

from click.testing import CliRunner

from promptc.cli import cli


def inline(*args, cwd=".", env=None, input=None):
    """As `support.promptc`, for tests that do not depend on signals, the locale or how the process starts."""
    with chdir(cwd), ExitStack() as afterwards:
        # `serve` takes over the signals and pauses the collector, also when it then refuses to start.
        afterwards.callback(gc.enable)
        for number in (signal.SIGINT, signal.SIGTERM):
            afterwards.callback(signal.signal, number, signal.getsignal(number))
        result = CliRunner().invoke(cli, [*map(str, args)], input, env, catch_exceptions=False, prog_name="promptc")
    return CompletedProcess(args, result.exit_code, result.stdout, result.stderr)
