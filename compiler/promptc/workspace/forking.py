"""Does many small jobs on several cores.

Workers are forked, so they need no second start and no second scan. That is safe only on Linux, in a process that has
one thread: a command, or a server that is starting.
"""

import gc
import os
import pickle
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import IO, Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_A_WORKER = 200
"""With fewer, forking costs more than it saves."""
_MOST_WORKERS = 8
_JOBS_A_TURN = 25
_PIPE_BYTES = 1 << 20


def in_turns(
    do: Callable[[Sequence[Job]], Result],
    jobs: Sequence[Job],
    do_in_worker: Callable[[Sequence[Job]], Result] | None = None,
) -> Generator[Result, None, None]:
    """What `do` gives for a few jobs at a time, in their order. A worker's results are pickled.

    This process takes its turns too, and those of a worker that has died or raised.
    """
    size = _team_size(len(jobs))
    turns = [jobs[start : start + _JOBS_A_TURN] for start in range(0, len(jobs), _JOBS_A_TURN)]
    with ExitStack() as stack:
        pipes: list[IO[bytes]] = []
        for number in range(1, size):
            pipes.append(_start_worker(stack, map(do_in_worker or do, turns[number::size]), pipes))
        for number, turn in enumerate(turns):
            done = _receive(pipes[number % size - 1]) if number % size else None
            yield do(turn) if done is None else done


def _team_size(jobs: int) -> int:
    if sys.platform != "linux" or jobs < 2 * _JOBS_A_WORKER or len(os.listdir("/proc/self/task")) > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), jobs // _JOBS_A_WORKER, _MOST_WORKERS)


def _start_worker(stack: ExitStack, results: Iterator[object], others: list[IO[bytes]]) -> IO[bytes]:
    import fcntl

    ours, theirs = os.pipe()
    with suppress(OSError):
        fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    if (worker := os.fork()) == 0:
        try:
            for descriptor in (ours, *(pipe.fileno() for pipe in others)):  # so that it ends when its reader does
                os.close(descriptor)
            with open(theirs, "wb") as pipe:
                _work(results, pipe)
        finally:
            os._exit(0)
    os.close(theirs)
    stack.callback(os.waitpid, worker, 0)
    return stack.enter_context(open(ours, "rb"))


def _work(results: Iterator[object], pipe: IO[bytes]) -> None:
    gc.freeze()
    gc.disable()
    for result in results:
        pickle.dump(result, pipe)
        pipe.flush()
        gc.collect(0)


def _receive(pipe: IO[bytes]) -> Any:
    try:
        return pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        return None
