"""Read a text that is longer than the model's input, through overlapping windows."""

from bisect import bisect_left
from collections.abc import Sequence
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

    def shifted(self, by: int) -> "Window":
        return Window(*(range(part.start + by, part.stop + by) for part in (self.seen, self.owned)))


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


def sentence_windows(borders: Sequence[int], size: int) -> list[Window]:
    """Windows of whole sentences, which need little overlap. `borders` are their starts, and then the text's length.

    A window repeats the sentences before it that fit in a fifth of `size`, so that a pronoun keeps its noun.
    """
    windows: list[Window] = []
    start, length = 0, borders[-1]
    while start < length:
        later = borders[bisect_left(borders, start + 1) :]
        lead_in = borders[bisect_left(borders, min(start, max(start - size // 5, later[0] - size)))]
        if stops := later[: bisect_left(later, lead_in + size + 1)]:
            # Even shares, lest the last window be a scrap.
            even = start + (length - start) / ceil((length - lead_in) / size)
            stop = stops[min(bisect_left(stops, even), len(stops) - 1)]
            windows.append(Window(range(lead_in, stop), range(start, stop)))
        else:
            stop = later[0]
            windows += [each.shifted(start) for each in overlapping_windows(stop - start, size)]
        start = stop
    return windows
