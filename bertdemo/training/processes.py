"""The device, and the processes of a run under torchrun."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import distributed

_LONGEST_WAIT = timedelta(hours=6)  # the others wait while the first process tokenises


def is_leader() -> bool:
    """Under torchrun, only the first process writes the model and talks."""
    return int(os.environ.get("RANK", "0")) == 0


@contextmanager
def joined() -> Iterator[torch.device]:
    """Join the other processes, if there are any, and yield this one's device."""
    device = torch.device("cuda", _local_rank()) if torch.cuda.is_available() else torch.device("cpu")
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield device
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_LONGEST_WAIT)
    try:
        yield device
    finally:
        distributed.destroy_process_group()


@contextmanager
def in_turn() -> Iterator[None]:
    """The leader goes first, then each machine's first process, then the rest: no two fill one cache."""
    early = [is_leader(), is_leader() or _local_rank() == 0] if distributed.is_initialized() else []
    for _ in range(early.count(False)):
        distributed.barrier()
    yield
    for _ in range(early.count(True)):
        distributed.barrier()


def _local_rank() -> int:
    return int(os.environ.get("LOCAL_RANK", "0"))
