"""Which parts of a view have lines in them, so that labels and the loupe can keep clear."""

import numpy as np

from probe_studio.scene.model import Floats, Ints

_CELL = 4  # Pixels.


class Occupancy:
    def __init__(self, lines: Floats, width: float, height: float) -> None:
        """`lines` has rows of (x1, y1, x2, y2), in pixels, that have been clipped to the view."""
        self._last = np.array([width, height], np.int64) // _CELL + 1
        steps = lines[:, 2:] - lines[:, :2]
        counts = (np.maximum(np.abs(steps[:, 0]), np.abs(steps[:, 1])) // _CELL).astype(np.int64) + 2
        line = np.repeat(np.arange(len(lines)), counts)
        along = (np.arange(len(line)) - np.repeat(np.cumsum(counts) - counts, counts)) / (counts[line] - 1)
        x, y = (
            ((lines[:, axis][line] + steps[:, axis][line] * along) // _CELL)
            .astype(np.int64)
            .clip(0, last - 1)
            for axis, last in enumerate(self._last.tolist())
        )
        # Each cell of a summed-area table holds the count of all that lie above it and to its left.
        self._sums = np.zeros(self._last + 1, np.int32)
        self._sums[x + 1, y + 1] = 1
        self._sums.cumsum(axis=0, out=self._sums).cumsum(axis=1, out=self._sums)

    def within(self, boxes: Floats) -> Ints:
        """How many cells are occupied in each row of (left, top, right, bottom)."""
        cells = (boxes // _CELL).astype(np.int64) + (0, 0, 1, 1)
        left, top, right, bottom = np.minimum(np.maximum(cells, 0), np.tile(self._last, 2)).T
        sums = self._sums
        counts: Ints = sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        return counts
