"""The torch Dataset: one batch for each step number, the same every time it is asked for."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from random import Random

from torch.utils.data import Dataset

from bertdemo.training.batches import Batch, collate, pack
from bertdemo.training.examples import Example
from bertdemo.training.recipes import Stage
from bertdemo.training.sources import Source, Style

_LONG_EXAMPLES_IN_LONG_STEP = 0.2


def shares(stage: Stage, sources: Sequence[Source]) -> list[float]:
    """Each source's share of the examples. Sources that match one pattern divide its weight by size."""
    weights = [0.0] * len(sources)
    for pattern, weight in stage.mix.items():
        sizes = [
            source.size * (source.task == pattern or ("/" in pattern and fnmatch(source.name, pattern)))
            for source in sources
        ]
        weights = [so_far + weight * size / (sum(sizes) or 1) for so_far, size in zip(weights, sizes, strict=True)]
    return [weight / (sum(weights) or 1) for weight in weights]


class StageDataset(Dataset[Batch]):
    """A batch depends on its number and the seed alone, so a resumed run sees what a whole one would."""

    def __init__(
        self, stage: Stage, sources: Sequence[Source], seed: int, max_tokens: int, width_step: int = 1
    ) -> None:
        self.stage, self.sources, self.seed, self.max_tokens = stage, sources, seed, max_tokens
        self.width_step = width_step
        # So that a stage or a run which goes on from another meets new records.
        self._first_epoch = Random(f"{seed} {stage.name}").getrandbits(32)
        self.rates = [share * stage.examples for share in shares(stage, sources)]

    def __getitem__(self, step: int) -> Batch:
        return collate(pack(self.examples(step)), self.sources[0].tokenizer.pad.id, self.width_step)

    def examples(self, step: int) -> list[Example]:
        random = Random(f"{self.seed} {self.stage.name} {step}")
        # Long examples widen every row of their batch, so they come together in a few steps.
        is_long_step = random.random() < self.stage.long_share
        examples = [
            source.draw(
                self._first_epoch * source.size + number,
                self._style(source, is_long=random.random() < _LONG_EXAMPLES_IN_LONG_STEP and is_long_step),
                random,
            )
            for source, rate in zip(self.sources, self.rates, strict=True)
            for number in range(int(step * rate), int((step + 1) * rate))
        ]
        commonest = self.sources[self.rates.index(max(self.rates))]
        examples = examples or [commonest.draw(step, self._style(commonest, is_long=False), random)]
        return examples + [example.swap for example in examples if example.swap]

    def _style(self, source: Source, is_long: bool) -> Style:
        style = self.stage.language_styles.get(source.language, self.stage.style)
        if is_long:
            return replace(style, max_tokens=self.max_tokens, short_passage_share=0)
        return replace(style, max_tokens=min(style.max_tokens, self.max_tokens))
