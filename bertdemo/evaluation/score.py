"""A score and its sample size, as `metrics.json` holds them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean


@dataclass(frozen=True)
class Comparison:
    """A published model's score, and ours on just the examples that both were given."""

    model: str
    value: float
    ours: float
    samples: int


@dataclass(frozen=True)
class Score:
    value: float
    samples: int
    reference: Comparison | None = None


Scores = Iterator[tuple[str, Score]]


def scored(name: str, outcomes: Sequence[float], reference: Comparison | None = None) -> Scores:
    """The mean of the outcomes under this name, or nothing if there are none."""
    if outcomes:
        yield name, Score(fmean(outcomes), len(outcomes), reference)


def compared(model: str, theirs: Sequence[float], ours: Sequence[float]) -> Comparison | None:
    return Comparison(model, fmean(theirs), fmean(ours), len(theirs)) if theirs else None
