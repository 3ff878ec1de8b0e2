"""[CLS]: how it becomes a summary, what other positions would say, and why it may stand first."""

from dataclasses import dataclass, replace
from random import Random

import torch
from torch.nn import functional as F

from bertdemo.model.config import IS_NEXT
from bertdemo.model.encoder import Trace
from bertdemo.tasks.experiments.input import moved
from bertdemo.tasks.model import Model
from bertdemo.text.encoding import Encoding


def similarity_by_layer(model: Model, first: Encoding, second: Encoding) -> list[float]:
    """The cosine between two texts' [CLS] vectors, before the first layer and after each."""
    paths = []
    for encoding in (first, second):
        model.encode(encoding, read_at=[0], trace=(trace := Trace()))
        paths.append(torch.stack([vectors[0, 0] for vectors in trace.hidden]))
    return F.cosine_similarity(paths[0], paths[1], dim=-1).tolist()


def verdict_by_position(model: Model, pair: Encoding) -> list[float]:
    """The probability of IsNext if the head read each position in place of [CLS]."""
    return model.probabilities("next_sentence", model.encode(pair))[:, IS_NEXT].tolist()


@dataclass(frozen=True)
class Shuffle:
    """How far each shuffled token's vector is from the one that it had before, as a share of its length."""

    encoding: Encoding
    with_positions: list[float]
    without_positions: list[float]


def shuffle(model: Model, encoding: Encoding, seed: int = 0) -> Shuffle:
    inner = list(range(1, len(encoding) - 1))
    mixed = Random(seed).sample(inner, len(inner))
    order = [0, *(mixed[::-1] if mixed == inner else mixed), len(encoding) - 1]
    shuffled = replace(encoding, tokens=tuple(encoding.tokens[position] for position in order))
    with_positions, without_positions = (
        moved(model.encode(encoding, positions=positions)[order], model.encode(shuffled, positions=positions))
        for positions in (None, [0] * len(encoding))
    )
    return Shuffle(shuffled, with_positions, without_positions)
