"""The folder that a run writes to: who may use it, and what is left there at the end."""

import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from bertdemo.errors import SetupError
from bertdemo.model.checkpoint import MODEL_FILES, save_model, write_json
from bertdemo.model.heads import CLS_HEADS, Network
from bertdemo.paths import METRICS, TRAINING_LOG
from bertdemo.training.loop import Trainer
from bertdemo.training.state import CHECKPOINT, read_metadata

SCRATCH = ".bertdemo-cache"
_LOCK = ".bertdemo-lock"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keep a second command from training into the same folder. A run that never starts leaves nothing behind."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise SetupError(f"Another run is training into {folder}.") from None
    except OSError as error:
        raise SetupError(f"{folder} cannot be used as the output folder: {error.strerror}.") from error
    try:
        with lock:
            try:
                yield
            finally:
                if not (folder / CHECKPOINT).exists():
                    shutil.rmtree(folder / SCRATCH, ignore_errors=True)
    finally:
        (folder / _LOCK).unlink(missing_ok=True)
        if is_new:
            with suppress(OSError):  # only an empty folder goes
                folder.rmdir()


def can_resume(folder: Path, fingerprint: str, overwrite: bool) -> bool:
    """Whether the folder holds this run, unfinished. Any other run or model there needs `overwrite`."""
    if (folder / CHECKPOINT).exists():
        found = read_metadata(folder).get("fingerprint")
        # Also with `overwrite`: the command that started a run must resume it.
        if found == fingerprint or overwrite:
            return found == fingerprint
        if found is None:
            raise SetupError(f"{folder / CHECKPOINT} is damaged. Add --overwrite to start again.")
        raise SetupError(
            f"{folder} holds an unfinished run with other data or settings. "
            "Repeat that command to resume it, choose another --out, or add --overwrite."
        )
    if any((folder / name).exists() for name in (*MODEL_FILES, TRAINING_LOG, METRICS)) and not overwrite:
        raise SetupError(f"{folder} already holds a model. Choose another --out, or add --overwrite.")
    return False


def save_result(folder: Path, trainer: Trainer) -> None:
    """Write the model and its log. The checkpoint goes last, so a kill at any point can be resumed."""
    # Scores of a model that --overwrite replaces would be taken for the new one's.
    (folder / METRICS).unlink(missing_ok=True)
    save_model(folder, _trained_network(trainer), trainer.data.train[0].tokenizer)
    on_gpu = trainer.device.type == "cuda"
    hardware = (
        torch.cuda.get_device_name() if on_gpu else f"{platform.machine()} CPU, {torch.get_num_threads()} threads"
    )
    about = {"recipe": trainer.recipe.name, "seed": trainer.seed, "hardware": hardware}
    write_json(folder / TRAINING_LOG, about | asdict(trainer.progress))
    (folder / CHECKPOINT).unlink(missing_ok=True)


def _trained_network(trainer: Trainer) -> Network:
    """Without the heads that never had a gradient, as when a short run ends before their stage."""
    network = trainer.objective.finished()
    trained = {
        name: head
        for name, head in network.config.heads.items()
        if any(map(trainer.optimiser.state_of, network.heads[name].parameters()))
    }
    for name in network.config.heads.keys() - trained.keys():
        del network.heads[name]
    if hasattr(network, "pooler") and trained.keys().isdisjoint(CLS_HEADS):
        del network.pooler
    network.config = replace(network.config, heads=trained)
    return network
