"""Runs a command, and prints its exit status, seconds and peak megabytes.

It is a program of its own because Linux starts a child's peak memory at its parent's, and the harness is large.
"""

import subprocess
import sys
import time


def peak_megabytes() -> float:
    if sys.platform == "win32":
        return float("nan")  # the standard library cannot tell
    import resource

    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
    print(status, time.perf_counter() - start, peak_megabytes())
