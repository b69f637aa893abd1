"""Which parts of a view have lines in them, so that labels and the loupe can keep clear."""

import numpy as np

from probe_studio.scene.model import Floats, Ints

_CELL = 4  # Pixels.


class Occupancy:
    def __init__(
        self, lines: Floats, width: float, height: float, beneath: "Occupancy | None" = None
    ) -> None:
        """`lines` has rows of (x1, y1, x2, y2), in pixels, that have been clipped to the view."""
        self._beneath = beneath  # Its lines count too.
        cells = np.ascontiguousarray(lines.T) / _CELL  # Dividing and flooring is far quicker than `//`.
        starts, steps = cells[:2], cells[2:] - cells[:2]
        counts = np.abs(steps).max(axis=0).astype(np.int64) + 2
        line = np.repeat(np.arange(len(lines)), counts)
        along = (np.arange(len(line)) - (np.cumsum(counts) - counts)[line]) / (counts[line] - 1)
        last = np.array([[width], [height]], np.int64) // _CELL
        taken = _cells_at(starts.take(line, axis=1) + steps.take(line, axis=1) * along, last)
        # The table covers only the lines' own corner of the view, which for a figure is small.
        self._first = taken.min(axis=1, keepdims=True) if len(lines) else last
        taken -= self._first - 1
        self._size = taken.max(axis=1, keepdims=True, initial=0)
        # Each cell of a summed-area table holds the count of all that lie above it and to its left.
        self._sums = np.zeros(self._size[:, 0] + 1, np.int32)
        self._sums[taken[0], taken[1]] = 1
        self._sums.cumsum(0, np.int32, self._sums).cumsum(1, np.int32, self._sums)

    def within(self, boxes: Floats) -> Ints:
        """How many cells are occupied in each row of (left, top, right, bottom)."""
        corners, sums = boxes.T.reshape(2, 2, -1) / _CELL - self._first, self._sums
        corners[1] += 1
        (left, top), (right, bottom) = _cells_at(corners, self._size)
        counts: Ints = sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        return counts + self._beneath.within(boxes) if self._beneath else counts


def _cells_at(points: Floats, last: Ints) -> Ints:
    """Takes and gives rows of x and of y."""
    return np.minimum(np.maximum(points, 0), last).astype(np.int64)
