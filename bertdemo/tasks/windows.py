"""Read a text that is longer than the model's input, through overlapping windows."""

from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Window:
    """Each token takes its scores from the window that shows it the most context: its `owned` range."""

    seen: range
    owned: range

    def owned_positions(self, offset: int) -> slice:
        """Where the owned tokens lie in an input whose text starts at `offset`."""
        return slice(offset + self.owned.start - self.seen.start, offset + self.owned.stop - self.seen.start)


def overlapping_windows(length: int, size: int) -> list[Window]:
    stride = max(1, size * 2 // 3)
    starts = [*range(0, length - size, stride), max(0, length - size)]
    borders = [0, *((start + size + following) // 2 for start, following in pairwise(starts)), length]
    return [
        Window(range(start, min(start + size, length)), range(*owned))
        for start, owned in zip(starts, pairwise(borders), strict=True)
    ]
