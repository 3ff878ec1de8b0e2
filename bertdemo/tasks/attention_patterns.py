"""Ways to look at attention weights: part of them, merged by word, or named by habit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bertdemo.tasks.attention import Floats
from bertdemo.text.encoding import Encoding, joined, word_groups
from bertdemo.text.vocabulary import CLS, SEP

Direction = Literal["all", "A to B", "B to A"]
DIRECTIONS: tuple[Direction, ...] = ("all", "A to B", "B to A")

_HABIT_SHARE = 0.35
_BROAD_ENTROPY = 0.75  # as a share of the entropy of looking at every token alike


@dataclass(frozen=True)
class Selection:
    """The rows and columns on show. Each is a group of neighbouring positions."""

    encoding: Encoding
    rows: list[list[int]]
    columns: list[list[int]]

    def labels(self, groups: list[list[int]]) -> list[str]:
        return [joined([self.encoding.tokens[position] for position in group]) for group in groups]

    def of(self, weights: Floats) -> Floats:
        """A word receives the sum of what its pieces do, and gives their mean, so a whole row still sums to 1."""
        if len(self.rows) == len(self.columns) == len(self.encoding):
            return weights
        sizes = np.array([len(group) for group in self.rows], dtype=np.float32)
        return _summed(_summed(weights, self.columns, axis=-1), self.rows, axis=-2) / sizes[:, None]


def select(
    encoding: Encoding, direction: Direction = "all", hide_special: bool = False, merge: bool = False
) -> Selection:
    tokens = encoding.tokens
    groups = word_groups(tokens) if merge else [[position] for position in range(len(tokens))]
    groups = [group for group in groups if not (hide_special and tokens[group[0]].is_structure)]
    first, second = ([group for group in groups if tokens[group[0]].segment == segment] for segment in (0, 1))
    if direction == "all" or not second:
        return Selection(encoding, groups, groups)
    return Selection(encoding, first, second) if direction == "A to B" else Selection(encoding, second, first)


class Habits:
    """Name what a head does on one input, by where the typed tokens put their weight."""

    def __init__(self, encoding: Encoding) -> None:
        ids, texts = np.array(encoding.ids), np.array(encoding.texts)
        self._typed = np.array([not token.is_structure for token in encoding.tokens])
        offset = np.arange(len(ids))[None, :] - np.arange(len(ids))[:, None]
        patterns = {
            "previous token": offset == -1,
            "next token": offset == 1,
            "itself": offset == 0,
            "same word": (ids[None, :] == ids[:, None]) & (offset != 0),
            SEP: texts[None, :] == SEP,
            CLS: texts[None, :] == CLS,
        }
        self._cells = {name: np.flatnonzero(pattern & self._typed[:, None]) for name, pattern in patterns.items()}
        # Only a word that occurs twice can look at its twin.
        repeated = (patterns["same word"].any(axis=1) & self._typed).sum()
        self._rows = dict.fromkeys(patterns, self._typed.sum()) | {"same word": max(1, repeated)}

    def of(self, weights: Floats) -> tuple[str, float]:
        """The habit of one head, (tokens, tokens), and the share of weight or of entropy that earns it."""
        shares = {name: float(weights.take(cells).sum() / self._rows[name]) for name, cells in self._cells.items()}
        strongest = max(shares, key=shares.__getitem__)
        if shares[strongest] >= _HABIT_SHARE:
            return strongest, shares[strongest]
        rows = weights[self._typed]
        spread = float(-np.vdot(rows, np.log(rows + 1e-12)) / len(rows) / np.log(len(weights)))
        return ("broad" if spread >= _BROAD_ENTROPY else "mixed"), spread


def _summed(weights: Floats, groups: list[list[int]], axis: int) -> Floats:
    kept = weights.take([position for group in groups for position in group], axis=axis)
    if kept.shape[axis] == len(groups):
        return kept
    return np.add.reduceat(kept, np.cumsum([0, *map(len, groups[:-1])]), axis=axis)
