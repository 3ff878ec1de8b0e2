"""Choose the tokens that the model must guess."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from bertdemo.text.tokenizer import Tokenizer

Fate = Literal["masked", "random", "kept"]
FATES: tuple[Fate, ...] = ("masked", "random", "kept")


@dataclass(frozen=True)
class Masking:
    """The defaults are BERT's."""

    rate: float = 0.15
    fates: tuple[float, float, float] = (0.8, 0.1, 0.1)
    max_masks: int = 20


@dataclass(frozen=True)
class Masked:
    ids: list[int]  # as the model sees them
    positions: list[int]
    labels: list[int]  # the true token at each chosen position
    fates: list[Fate]
    candidates: int  # how many tokens could have been chosen
    capped: bool


def mask_tokens(ids: Sequence[int], tokenizer: Tokenizer, masking: Masking, random: Random) -> Masked:
    candidates = [position for position, token in enumerate(ids) if token not in tokenizer.special_ids]
    # Rounding up by chance keeps the average at the rate, even for short sentences.
    wanted = int(len(candidates) * masking.rate + random.random())
    positions = sorted(random.sample(candidates, min(wanted, masking.max_masks, len(candidates))))
    fates = random.choices(FATES, masking.fates, k=len(positions))
    shown = list(ids)
    for position, fate in zip(positions, fates, strict=True):
        if fate == "masked":
            shown[position] = tokenizer.mask.id
        elif fate == "random":
            shown[position] = tokenizer.random_word(random)
    labels = [ids[position] for position in positions]
    return Masked(shown, positions, labels, fates, len(candidates), capped=wanted > masking.max_masks)
