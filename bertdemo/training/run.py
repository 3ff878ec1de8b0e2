"""One `bertdemo train` command, from files to a model folder. The same command resumes it."""

import hashlib
import os
import platform
import shutil
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event

import torch
from filelock import FileLock, Timeout
from torch import distributed
from tqdm import tqdm

from bertdemo.errors import SetupError
from bertdemo.model import hub
from bertdemo.model.checkpoint import (
    CONFIG,
    MODEL_FILES,
    TOKENIZER,
    open_model,
    open_tokenizer,
    read_json,
    replacing,
    save_model,
    write_json,
)
from bertdemo.paths import METRICS, TRAINING_LOG
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.text.vocabulary import learn_vocabulary
from bertdemo.training.data import Data, gather, read_source, vocabulary_texts
from bertdemo.training.dataset import shares
from bertdemo.training.files import DataFile
from bertdemo.training.loop import Budget, Trainer
from bertdemo.training.objective import Objective
from bertdemo.training.recipes import Recipe
from bertdemo.training.start import cut_from_donor, new_objective
from bertdemo.training.state import CHECKPOINT, load_state, read_metadata, save_state

_SECONDS_BETWEEN_SAVES = 120
_FEWEST_STEPS = 60
_SCRATCH = ".bertdemo-cache"


@dataclass(frozen=True)
class Job:
    files: list[DataFile]
    out: Path
    recipe: Recipe
    base: str | None = None
    minutes: float | None = None
    steps: int | None = None
    seed: int = 0
    cache: Path | None = None
    overwrite: bool = False

    def fingerprint(self) -> str:
        """What must stay the same for a run to be resumed. Its length may change."""
        data = [(file.name, file.digest()) for file in self.files]
        return hashlib.sha256(repr((data, self.recipe.name, self.base, self.seed)).encode()).hexdigest()[:16]


def is_leader() -> bool:
    """Under torchrun, only the first process writes files and talks."""
    return int(os.environ.get("RANK", "0")) == 0


def train(job: Job, say: Callable[[str], None] = print) -> Data | None:
    """Train and save. Return the data, or None if the run was interrupted and awaits resuming."""
    fingerprint = job.fingerprint()
    with _processes() as device, _claimed(job.out):
        with _leader_first():
            resuming = _check_folder(job, fingerprint)
            objective, data = _prepare(job, resuming, say)
        trainer = Trainer(objective, job.recipe, data, job.seed, device)
        if resuming:
            load_state(job.out, trainer)
            say(f"Resuming from step {trainer.progress.step}.")
        if not _train_to_the_end(job, trainer, fingerprint):
            return None
        if is_leader():
            _save(job, trainer, fingerprint)
    return data


def _check_folder(job: Job, fingerprint: str) -> bool:
    """Return whether there is a run to resume. Refuse a folder that holds anything else's model."""
    if (job.out / CHECKPOINT).exists() and not job.overwrite:
        if read_metadata(job.out).get("fingerprint") != fingerprint:
            raise SetupError(
                f"{job.out} holds an unfinished run with other data or settings. "
                "Repeat that command to resume it, choose another --out, or add --overwrite."
            )
        return True
    if any((job.out / name).exists() for name in (*MODEL_FILES, TRAINING_LOG, METRICS)) and not job.overwrite:
        raise SetupError(f"{job.out} already holds a model. Choose another --out, or add --overwrite.")
    return False


def _prepare(job: Job, resuming: bool, say: Callable[[str], None]) -> tuple[Objective, Data]:
    cache = job.cache or job.out / _SCRATCH
    cache.mkdir(parents=True, exist_ok=True)
    base, tokenizer = open_model(hub.locate(job.base)) if job.base else (None, _vocabulary(job, cache, say))
    files = tqdm(job.files, "Reading", unit="file", leave=False, disable=not is_leader())
    sources = [(file, read_source(file, tokenizer, cache, job.recipe.text_limit)) for file in files]
    train = [source for file, source in sources if not file.held_out]
    used = [any(shares(stage, [source])[0] for stage in job.recipe.stages) for source in train]
    if not all(used) and (unused := train[used.index(False)]).size:
        raise SetupError(
            f"The {job.recipe.name} recipe has no place for {unused.name}. See docs/data.md for the layout."
        )
    data = gather(train, [source for file, source in sources if file.held_out], base.config.heads if base else {})
    if "mask" in data.heads and "next_sentence" not in data.heads:
        say("No document has two sentences, so the model will have no next-sentence head.")
    objective = new_objective(job.recipe, data, job.seed, base)
    if job.recipe.donors and not (base or resuming) and is_leader():
        say(f"Cutting {job.recipe.donors.encoder} down to size.")
        cut_from_donor(objective.network, job.recipe, data, vocabulary_texts(job.files), job.seed)
    return objective, data


def _vocabulary(job: Job, cache: Path, say: Callable[[str], None]) -> Tokenizer:
    text = [(file.digest(), file.held_out) for file in job.files]
    folder = cache / hashlib.sha256(repr((text, job.recipe.vocab_size)).encode()).hexdigest()[:16]
    if not (folder / TOKENIZER).exists():
        say("Learning a vocabulary.")
        learned = learn_vocabulary(vocabulary_texts(job.files), job.recipe.vocab_size)
        folder.mkdir(exist_ok=True)
        with replacing(folder / TOKENIZER) as scratch:
            learned.save(str(scratch))
    return open_tokenizer(folder)


def _budget(job: Job, data: Data) -> Budget:
    steps = job.recipe.steps
    if job.recipe.most_epochs:
        an_epoch = sum(source.size for source in data.train) / job.recipe.stages[0].examples
        steps = min(steps, max(_FEWEST_STEPS, round(job.recipe.most_epochs * an_epoch)))
    return Budget(job.steps or steps, job.minutes)


def _train_to_the_end(job: Job, trainer: Trainer, fingerprint: str) -> bool:
    budget, saved_at = _budget(job, trainer.data), -float("inf")
    shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    bar = tqdm(
        desc="Training",
        total=1,
        initial=min(1, budget.spent(trainer.progress)),
        bar_format=shape,
        mininterval=1,
        disable=not is_leader(),
    )
    with bar, _interruption() as interrupted:
        for losses in trainer.run(budget):
            bar.set_postfix(
                {"step": trainer.progress.step} | {head: f"{loss:.2f}" for head, loss in losses.items()}, refresh=False
            )
            bar.update(min(1, budget.spent(trainer.progress)) - bar.n)
            stopping = trainer.total(interrupted.is_set()) > 0
            if is_leader() and (stopping or time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES):
                save_state(job.out, trainer, fingerprint)
                saved_at = time.monotonic()
            if stopping:
                return False
    return True


def _save(job: Job, trainer: Trainer, fingerprint: str) -> None:
    # Scores of a model that --overwrite replaces would be taken for the new one's.
    (job.out / METRICS).unlink(missing_ok=True)
    save_model(job.out, trainer.objective.finished().cpu(), trainer.data.train[0].tokenizer)
    on_gpu = trainer.device.type == "cuda"
    hardware = (
        torch.cuda.get_device_name() if on_gpu else f"{platform.machine()} CPU, {torch.get_num_threads()} threads"
    )
    about = {"recipe": job.recipe.name, "seed": job.seed, "hardware": hardware}
    write_json(job.out / TRAINING_LOG, about | asdict(trainer.progress))
    (job.out / CHECKPOINT).unlink(missing_ok=True)
    shutil.rmtree(job.out / _SCRATCH, ignore_errors=True)


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Keep a second command from training into the same folder."""
    if not is_leader():
        yield
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise SetupError(f"Another run is training into {folder}.") from None
    except OSError as error:
        raise SetupError(f"{folder} cannot be used as the output folder: {error.strerror}.") from error
    try:
        with lock:
            yield
    finally:
        (folder / ".lock").unlink(missing_ok=True)


@contextmanager
def _interruption() -> Iterator[Event]:
    """Turn Ctrl-C and a polite kill into a flag, so that the step can end and be saved."""
    interrupted = Event()
    before = {number: signal.signal(number, lambda *_: interrupted.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _processes() -> Iterator[torch.device]:
    device = (
        torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
        if torch.cuda.is_available()
        else torch.device("cpu")
    )
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield device
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield device
    finally:
        distributed.destroy_process_group()


@contextmanager
def _leader_first() -> Iterator[None]:
    """The first process on each machine fills the cache, and then the others read it."""
    waits = int(os.environ.get("LOCAL_RANK", "0")) > 0
    if distributed.is_initialized() and waits:
        distributed.barrier()
    yield
    if distributed.is_initialized() and not waits:
        distributed.barrier()
