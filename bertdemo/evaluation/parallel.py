"""Score several examples at once."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch


def for_each[T](function: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
    """`map`, with an example to a core. One short input is too little work to share between cores."""
    cores = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return list(pool.map(function, *arguments))
    finally:
        torch.set_num_threads(cores)
