"""What each visitor last looked at, so that a slider need not run the model again."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from cachetools import TTLCache

MOST_BYTES = 96 << 20
_SECONDS = 1800
_SMALLEST_BYTES = 200_000  # also bounds the number of entries


class Memory:
    """One value for each visitor and slot. Anything here can be made again, so the oldest is dropped freely."""

    def __init__(self) -> None:
        self._entries: TTLCache[tuple[str, str], tuple[object, Any, int]]
        self._entries = TTLCache(MOST_BYTES, _SECONDS, getsizeof=lambda entry: entry[2])
        self._lock = Lock()

    def recall[T](self, visitor: str, slot: str, key: object, make: Callable[[], T], size: Callable[[T], int]) -> T:
        with self._lock:
            entry = self._entries.get((visitor, slot))
        if entry and entry[0] == key:
            return entry[1]
        value = make()
        with self._lock:
            self._entries[visitor, slot] = key, value, min(_SMALLEST_BYTES + size(value), MOST_BYTES)
        return value

    def forget(self, visitor: str) -> None:
        with self._lock:
            for slot in [slot for slot in self._entries if slot[0] == visitor]:
                self._entries.pop(slot, None)
