"""How much of something each person may use in a day."""

import threading
import time
from collections import defaultdict, deque

from promptc_runtime import PromptcError

_DAY_SECONDS = 24 * 3600


class Allowance:
    """It counts the last 24 hours, in memory, so a restart begins anew."""

    def __init__(self, most: int, refusal: str) -> None:
        self._most, self._refusal = most, refusal
        self._spent: defaultdict[str, deque[tuple[float, int]]] = defaultdict(deque)
        self._lock = threading.Lock()

    def spend(self, person: str, amount: int = 1) -> None:
        now = time.monotonic()
        with self._lock:
            spent = self._spent[person]
            while spent and now - spent[0][0] > _DAY_SECONDS:
                spent.popleft()
            if amount + sum(earlier for _, earlier in spent) > self._most:
                raise PromptcError(self._refusal)
            spent.append((now, amount))
