"""Read a text that is longer than the model's input, through overlapping windows."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil


@dataclass(frozen=True)
class Window:
    """Each token takes its scores from the window that shows it the most context: its `owned` range."""

    seen: range
    owned: range

    def owned_positions(self, offset: int) -> slice:
        """Where the owned tokens lie in an input whose text starts at `offset`."""
        return slice(offset + self.owned.start - self.seen.start, offset + self.owned.stop - self.seen.start)


def overlapping_windows(length: int, size: int) -> list[Window]:
    """The fewest windows of at most `size` that overlap by a third of it, each no longer than it need be."""
    overlap = size // 3
    count = max(1, ceil((length - overlap) / (size - overlap)))
    size = ceil((length + (count - 1) * overlap) / count)
    starts = [number * (length - size) // max(1, count - 1) for number in range(count)]
    borders = [0, *((start + size + following) // 2 for start, following in pairwise(starts)), length]
    return [
        Window(range(start, start + size), range(*owned))
        for start, owned in zip(starts, pairwise(borders), strict=True)
    ]
