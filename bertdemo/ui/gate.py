"""The one line that page and HTTP requests wait in."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from bertdemo.errors import InputError

MOST_WAITING = 64
QUICK_CHARACTERS = 2500

T = TypeVar("T")


class Busy(InputError):
    def __init__(self) -> None:
        super().__init__("The server is busy. Try again in a moment.")


class Gate:
    """Long texts and large models take a lane of their own, so that they hold up nobody's short question."""

    def __init__(self) -> None:
        self._lanes = {quick: ThreadPoolExecutor(1) for quick in (True, False)}
        self._waiting = {True: 0, False: 0}

    async def run(self, work: Callable[[], T], quick: bool) -> T:
        if self._waiting[quick] >= MOST_WAITING:
            raise Busy
        self._waiting[quick] += 1
        try:
            return await asyncio.wrap_future(self._lanes[quick].submit(work))
        finally:
            self._waiting[quick] -= 1
