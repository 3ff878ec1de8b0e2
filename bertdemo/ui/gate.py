"""The one line that page and HTTP requests wait in."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch

from bertdemo.errors import InputError

MOST_WAITING = 64
QUICK_CHARACTERS = 2500


class Busy(InputError):
    def __init__(self) -> None:
        super().__init__("The server is busy. Try again in a moment.")


class Gate:
    """Long texts and large models take a lane of their own, so that they hold up nobody's short question.

    A short question that comes alone gets every core. In a crowd, threads that wait for each other waste
    the cores, so each question gets one.
    """

    def __init__(self) -> None:
        cores = torch.get_num_threads()
        self._slow, self._alone, self._crowded = _workers(1, cores), _workers(1, cores), _workers(cores, 1)
        self._waiting = {True: 0, False: 0}

    async def run[T](self, work: Callable[[], T], quick: bool) -> T:
        if self._waiting[quick] >= MOST_WAITING:
            raise Busy
        lane = self._slow if not quick else self._crowded if any(self._waiting.values()) else self._alone
        self._waiting[quick] += 1
        try:
            return await asyncio.wrap_future(lane.submit(work))
        finally:
            self._waiting[quick] -= 1


def _workers(count: int, cores_each: int) -> ThreadPoolExecutor:
    def claim_cores() -> None:
        torch.get_num_threads()  # a thread's first use of torch would overwrite the setting
        torch.set_num_threads(cores_each)

    return ThreadPoolExecutor(count, initializer=claim_cores)
