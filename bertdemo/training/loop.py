"""The training loop, for the bundled model, the command line and the page alike."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import accumulate, count
from statistics import fmean
from typing import Any

import torch
from torch import distributed, nn
from torch.utils.data import DataLoader

from bertdemo.errors import SetupError
from bertdemo.training.batches import Batch
from bertdemo.training.data import Data
from bertdemo.training.dataset import StageDataset, shares
from bertdemo.training.objective import Objective
from bertdemo.training.optimiser import Optimiser
from bertdemo.training.recipes import LossName, Recipe, Stage

_LONGEST_STEP_SECONDS = 20.0  # anything longer was a sleeping laptop, and is not charged to the budget
_LOG_POINTS = 50
_HELD_OUT_BATCHES = 2
_CALIBRATION_BATCHES = 12
_GPU_LOADER_WORKERS = 12
_GPU_WIDTH_STEP = 16  # its attention kernel wants aligned rows


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    tokens: int = 0
    stage_steps: dict[str, int] = field(default_factory=dict)
    log: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Budget:
    """A run lasts `minutes` if that is given, and otherwise `steps`."""

    steps: int
    minutes: float | None = None

    def spent(self, progress: Progress) -> float:
        return progress.seconds / (60 * self.minutes) if self.minutes else progress.step / self.steps


class Trainer:
    def __init__(self, objective: Objective, recipe: Recipe, data: Data, seed: int, device: torch.device) -> None:
        self.objective, self.recipe, self.data, self.seed, self.device = (
            objective.to(device),
            recipe,
            data,
            seed,
            device,
        )
        self.optimiser = Optimiser(objective.network, recipe)
        self.progress = Progress()
        self.stages = [stage for stage in recipe.stages if any(shares(stage, data.train))]
        self._rank, self._ranks = (
            (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
        )
        self._on_gpu = device.type == "cuda"
        if self._on_gpu:
            torch.backends.cuda.enable_cudnn_sdp(False)  # it plans afresh for each new shape, and batches vary
            if recipe.compiled:
                objective.compile_for_gpu()
        self._forward: nn.Module = objective
        if self._ranks > 1:
            self._forward = nn.parallel.DistributedDataParallel(objective, find_unused_parameters=True)

    def run(self, budget: Budget) -> Iterator[dict[LossName, float]]:
        """Train until the budget is spent. Yield each step's losses, when the state is safe to save."""
        recent: list[dict[LossName, float]] = []
        total = sum(stage.share for stage in self.stages)
        for stage, end in zip(self.stages, accumulate(stage.share for stage in self.stages), strict=True):
            self.objective.set_dropout(stage.dropout)
            batches, clock = self._batches(stage), time.perf_counter()
            while (spent := budget.spent(self.progress)) < end / total:
                batch = next(batches)
                recent.append(self._step(stage, batch, spent))
                losses, now = recent[-1], time.perf_counter()
                self._advance(stage, batch.tokens, min(now - clock, _LONGEST_STEP_SECONDS))
                clock = now
                if self.progress.step == 1 or int(budget.spent(self.progress) * _LOG_POINTS) > int(spent * _LOG_POINTS):
                    self._log(stage, recent)
                    recent = []
                yield losses
        self.calibrate()

    def calibrate(self, batches: int = _CALIBRATION_BATCHES) -> None:
        """Fit the [CLS] heads to the present weights. `run` does at its end; do so too after leaving it early."""
        begun = [stage for stage in self.stages if stage.name in self.progress.stage_steps]
        if begun:
            dataset = self._dataset(replace(begun[-1], long_share=0), self.data.train)
            with self._uncompiled():
                self.objective.calibrate(dataset[number].to(self.device) for number in range(batches))

    def total(self, value: float) -> float:
        """Sum a number over the processes of a distributed run."""
        if self._ranks == 1:
            return value
        tensor = torch.tensor(float(value), dtype=torch.float64, device=self.device)
        distributed.all_reduce(tensor)
        return tensor.item()

    def _uncompiled(self) -> AbstractContextManager[Any]:
        """A few batches without gradients are not worth another compilation."""
        return torch.compiler.set_stance("force_eager") if self.recipe.compiled else nullcontext()

    def _dataset(self, stage: Stage, sources: Sequence[Any]) -> StageDataset:
        max_tokens = self.objective.network.config.shape.max_tokens
        return StageDataset(stage, sources, self.seed, max_tokens, _GPU_WIDTH_STEP if self._on_gpu else 1)

    def _batches(self, stage: Stage) -> Iterator[Batch]:
        numbers = count(self.progress.stage_steps.get(stage.name, 0) * self._ranks + self._rank, self._ranks)
        workers = min(_GPU_LOADER_WORKERS, os.cpu_count() or 1) if self._on_gpu else 0
        dataset = self._dataset(stage, self.data.train)
        yield from DataLoader(dataset, batch_size=None, sampler=numbers, num_workers=workers, pin_memory=self._on_gpu)

    def _step(self, stage: Stage, batch: Batch, spent: float) -> dict[LossName, float]:
        torch.manual_seed((self.seed * 1_000_003 + self.progress.step) * self._ranks + self._rank)  # for dropout
        self.objective.train()
        losses = self._losses(self._forward, batch)
        if not losses:  # a very short text can go without a mask
            return {}
        weights = self.recipe.loss_weights | stage.loss_weights
        total = torch.stack([weights.get(head, 1.0) * loss for head, loss in losses.items()]).sum()
        total.backward()
        warm_up = min(1.0, (self.progress.step + 1) / self.recipe.warm_up_steps)
        self.optimiser.step(warm_up * min(1.0, (1 - spent) / self.recipe.decay_share))
        # Last, because reading a number makes the CPU wait for the GPU.
        if not total.isfinite():
            raise SetupError(f"The loss stopped being a number at step {self.progress.step}. Nothing was saved since.")
        return {head: loss.item() for head, loss in losses.items()}

    def _losses(self, forward: nn.Module, batch: Batch) -> dict[LossName, torch.Tensor]:
        with torch.autocast("cuda", torch.bfloat16, enabled=self._on_gpu):
            return forward(batch.to(self.device))

    def _advance(self, stage: Stage, tokens: int, seconds: float) -> None:
        self.progress.step += 1
        self.progress.stage_steps[stage.name] = self.progress.stage_steps.get(stage.name, 0) + 1
        self.progress.tokens += int(self.total(tokens))
        self.progress.seconds += self.total(seconds) / self._ranks  # every process must read one clock

    def _log(self, stage: Stage, recent: Sequence[Mapping[LossName, float]]) -> None:
        self.calibrate(_HELD_OUT_BATCHES)
        self.progress.log.append(
            {
                "step": self.progress.step,
                "seconds": round(self.progress.seconds, 1),
                "tokens": self.progress.tokens,
                "stage": stage.name,
                "train": _means(recent),
                "held_out": self._held_out_losses(stage),
            }
        )

    @torch.no_grad()
    def _held_out_losses(self, stage: Stage) -> dict[str, float]:
        if not any(shares(stage, self.data.held_out)):
            return {}
        dataset = self._dataset(replace(stage, long_share=0), self.data.held_out)
        self.objective.eval()
        with self._uncompiled():
            batches = [self._losses(self.objective, dataset[number]) for number in range(_HELD_OUT_BATCHES)]
        return _means([{head: loss.item() for head, loss in losses.items()} for losses in batches])


def _means(steps: Sequence[Mapping[LossName, float]]) -> dict[str, float]:
    values = defaultdict(list)
    for losses in steps:
        for head, loss in losses.items():
            values[head].append(loss)
    return {head: round(fmean(losses), 4) for head, losses in values.items()}
