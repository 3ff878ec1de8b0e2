"""One `bertdemo train` command, from files to a model folder. The same command resumes it."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from tqdm import tqdm

from bertdemo.errors import SetupError
from bertdemo.model import hub
from bertdemo.model.checkpoint import TOKENIZER, open_model, open_tokenizer, replacing
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.text.vocabulary import learn_vocabulary
from bertdemo.training.data import Data, gather, grouped, read_group, vocabulary_texts
from bertdemo.training.dataset import shares
from bertdemo.training.files import DataFile, digest_of
from bertdemo.training.loop import Budget, Trainer
from bertdemo.training.notes import notes
from bertdemo.training.objective import Objective
from bertdemo.training.output import SCRATCH, can_resume, claimed, save_result
from bertdemo.training.processes import in_turn, is_leader, joined
from bertdemo.training.recipes import Recipe
from bertdemo.training.sources import Source
from bertdemo.training.start import cut_from_donor, new_objective
from bertdemo.training.state import load_state, save_state

_SECONDS_BETWEEN_SAVES = 60
_FEWEST_STEPS = 60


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
        return digest_of((data, self.recipe.name, self.base, self.seed))


def train(job: Job, say: Callable[[str], None] = print) -> Data | None:
    """Train and save. Return the data, or None if the run was interrupted and awaits resuming."""
    fingerprint = job.fingerprint()
    with joined() as device, claimed(job.out) if is_leader() else nullcontext():
        with in_turn():
            resuming = can_resume(job.out, fingerprint, job.overwrite)
            objective, data = _prepare(job, resuming, say)
        trainer = Trainer(objective, job.recipe, data, job.seed, device)
        if resuming:
            load_state(job.out, trainer)
            say(f"Resuming from step {trainer.progress.step}.")
        if not _train_to_the_end(job, trainer, fingerprint):
            return None
        if is_leader():
            save_result(job.out, trainer)
    return data


def _prepare(job: Job, resuming: bool, say: Callable[[str], None]) -> tuple[Objective, Data]:
    cache = job.cache or job.out / SCRATCH
    cache.mkdir(parents=True, exist_ok=True)
    base, tokenizer = open_model(hub.locate(job.base)) if job.base else (None, _vocabulary(job, cache, say))
    train: list[Source] = []
    held_out: list[Source] = []
    for files in tqdm(grouped(job.files), "Reading", unit="source", leave=False, disable=not is_leader()):
        (held_out if files[0].held_out else train).append(read_group(files, tokenizer, cache, job.recipe.text_limit))
    for source in train:
        if source.size and not any(shares(stage, [source])[0] for stage in job.recipe.stages):
            raise SetupError(
                f"The {job.recipe.name} recipe has no place for {source.name}. See docs/data.md for the layout."
            )
    data = gather(train, held_out, base.config.heads if base else {})
    for note in notes(data, base.config.heads if base else ()):
        say(note)
    objective = new_objective(job.recipe, data, job.seed, base)
    if job.recipe.donors and not (base or resuming) and is_leader():
        say(f"Cutting {job.recipe.donors.encoder} down to size.")
        cut_from_donor(objective.network, job.recipe, data, vocabulary_texts(job.files), job.seed)
    return objective, data


def _vocabulary(job: Job, cache: Path, say: Callable[[str], None]) -> Tokenizer:
    folder = cache / digest_of(([(file.digest(), file.held_out) for file in job.files], job.recipe.vocab_size))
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
    bar = tqdm(
        desc="Training",
        total=1,
        initial=min(1, budget.spent(trainer.progress)),
        bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}",
        mininterval=1,
        disable=not is_leader(),
    )
    with bar, _interruption() as interrupted:
        for losses in trainer.run(budget):
            shown = {head: f"{losses[head]:.2f}" for head in sorted(losses)}
            bar.set_postfix({"step": trainer.progress.step} | shown, refresh=False)
            bar.update(min(1, budget.spent(trainer.progress)) - bar.n)
            stopping = trainer.total(interrupted.is_set()) > 0
            if is_leader() and (stopping or time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES):
                save_state(job.out, trainer, fingerprint)
                saved_at = time.monotonic()
            if stopping:
                return False
    return True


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
