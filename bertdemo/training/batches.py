"""Examples to padded tensors.

Shapes:  B rows   T tokens a row   K the most targets in a row   Q questions   S true pairs that come with their swap
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import torch
from torch import Tensor

from bertdemo.model.config import HeadName
from bertdemo.training.examples import Example

IGNORED = -100  # the label of padding in a list of targets


@dataclass(frozen=True)
class Batch:
    ids: Tensor  # (B, T)
    segments: Tensor  # (B, T)
    positions: Tensor  # (B, T)
    owners: Tensor  # (B, T): which example a token belongs to, counted from 1; 0 for padding
    targets: dict[HeadName, tuple[Tensor, Tensor]]  # positions and labels, (B, K) each
    answers: Tensor  # (Q, 4): row, owner, first position, last position
    swaps: Tensor  # (S, 2, 2): the row and position of a true pair's [CLS], then of its swap's

    @property
    def tokens(self) -> int:
        return int(self.owners.count_nonzero())

    @property
    def visible(self) -> Tensor:
        """(B, T, T): examples that share a row do not see each other, or the padding."""
        return self.owners[:, :, None] == self.owners[:, None, :]

    def to(self, device: torch.device) -> "Batch":
        arrays = (tensor.to(device) for tensor in (self.ids, self.segments, self.positions, self.owners))
        ids, segments, positions, owners = arrays
        targets = {head: (at.to(device), labels.to(device)) for head, (at, labels) in self.targets.items()}
        return Batch(ids, segments, positions, owners, targets, self.answers.to(device), self.swaps.to(device))


def pack(examples: Sequence[Example]) -> list[list[Example]]:
    """Share rows between short examples, so that almost no work is spent on padding."""
    longest_first = sorted(examples, key=lambda example: -len(example.ids))
    width = len(longest_first[0].ids)
    rows: list[list[Example]] = []
    free = np.full(len(examples), width)
    for example in longest_first:
        row = int((free >= len(example.ids)).argmax())
        if row == len(rows):
            rows.append([])
        rows[row].append(example)
        free[row] -= len(example.ids)
    return rows


def collate(rows: Sequence[Sequence[Example]], pad_id: int, width_step: int = 1) -> Batch:
    """The rows are padded to a multiple of `width_step` tokens."""
    width = width_step * ceil(max(sum(len(example.ids) for example in row) for row in rows) / width_step)
    ids, segments, positions, owners = arrays = np.zeros((4, len(rows), width), dtype=np.int64)
    ids[:] = pad_id
    targets: dict[HeadName, list[list[tuple[int, int]]]] = {}
    answers, starts = [], {}
    for row, examples in enumerate(rows):
        start = 0
        for owner, example in enumerate(examples, start=1):
            place = row, slice(start, start + len(example.ids))
            ids[place], segments[place], owners[place] = example.ids, example.segments, owner
            positions[place] = np.arange(len(example.ids))
            starts[id(example)] = row, start
            for head, pairs in example.targets.items():
                if head not in targets:
                    targets[head] = [[] for _ in rows]
                targets[head][row] += [(start + position, label) for position, label in pairs]
            if example.answer:
                answers.append((row, owner, start + example.answer[0], start + example.answer[1]))
            start += len(example.ids)
    id_rows, segment_rows, position_rows, owner_rows = torch.from_numpy(arrays)
    padded = {head: _padded(pairs) for head, pairs in targets.items() if any(pairs)}
    swaps = [(starts[id(example)], starts[id(example.swap)]) for row in rows for example in row if example.swap]
    places = torch.tensor(answers).view(-1, 4), torch.tensor(swaps).view(-1, 2, 2)
    return Batch(id_rows, segment_rows, position_rows, owner_rows, padded, *places)


def _padded(rows: list[list[tuple[int, int]]]) -> tuple[Tensor, Tensor]:
    most = max(map(len, rows))
    pairs = torch.from_numpy(np.array([row + [(0, IGNORED)] * (most - len(row)) for row in rows], dtype=np.int64))
    return pairs[..., 0], pairs[..., 1]
