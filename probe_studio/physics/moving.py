"""The faces of a level's moving colliders, as the tables from which the kernel poses them all at once."""

import numpy as np

from probe_studio.physics.face_table import OWNER, FaceTable, run_starts
from probe_studio.scene.model import Collider, Floats, Ints
from probe_studio.scene.motion import TIME_DIGITS
from probe_studio.scene.vector import Pair

SIGNS = np.array([1, 1, -1, -1])  # A box that is multiplied by these grows as each of its numbers falls.
_PAD = 1e-6  # Metres. Rounding must not take a face out of its range.


class Platforms:
    """The moving colliders of a face table, as arrays."""

    def __init__(self, table: FaceTable, owners: Ints) -> None:
        colliders = [table.colliders[owner] for owner in owners.tolist()]
        motions = [each.motion for each in colliders if each.motion]
        self.owners = owners
        pivots, self.ranges = _pivots_and_ranges(colliders)  # One box for each, over all time.
        self._signed_ranges = self.ranges * SIGNS
        self.rows = np.flatnonzero(np.isin(table.rows[:, OWNER], owners))  # The rows of the face table.
        self.platform_of_row = np.searchsorted(owners, table.rows[self.rows, OWNER])
        counts = [len(each.keys) for each in motions], np.diff(table.starts)[owners]
        periods = [(each.repeat and each.duration) or np.inf for each in motions]
        # The faces as drawn, the keys, each platform's first key and first face, and its period and pivot.
        self.tables = (
            np.ascontiguousarray(table.rows[self.rows, :4]),
            np.concatenate([each.key_table for each in motions]),
            np.column_stack([run_starts(np.array(each)) for each in counts]),
            np.column_stack([periods, pivots]),
        )

    def boxes_at(self, platform: int, times: Floats) -> Floats:
        """For each time, a (left, bottom, right, top) that holds that platform."""
        _, keys, starts, cycles = self.tables
        seconds, dxs, dys, _ = keys[starts[platform, 0] : starts[platform + 1, 0]].T
        in_cycle = np.maximum(times, 0.0).round(TIME_DIGITS) % cycles[platform, 0]
        shifts = np.array([np.interp(in_cycle, seconds, each) for each in (dxs, dys)] * 2).T
        boxes: Floats = self.ranges[platform] - (dxs.min(), dys.min(), dxs.max(), dys.max()) + shifts
        return boxes

    def ranging_over(self, low: Pair, high: Pair) -> list[int]:
        """The colliders whose ranges meet the box with these corners."""
        meets = (self._signed_ranges <= (*high, -low[0], -low[1])).all(axis=1)
        owners: list[int] = self.owners[meets].tolist()
        return owners


def range_of(collider: Collider) -> Floats:
    """The (left, bottom, right, top) of all that a moving collider ever covers."""
    whole: Floats = _pivots_and_ranges([collider])[1][0]
    return whole


def _pivots_and_ranges(colliders: list[Collider]) -> tuple[Floats, Floats]:
    """All are worked out at once, since each frame of a drag needs them again."""

    def boxes(several: list[Floats]) -> Floats:
        points, firsts = np.concatenate(several), run_starts(list(map(len, several)))[:-1]
        return np.hstack([pick.reduceat(points, firsts) for pick in (np.minimum, np.maximum)])

    motions, outlines = (
        [each.motion for each in colliders if each.motion],
        [each.points for each in colliders],
    )
    drawn, counts = boxes(outlines), list(map(len, outlines))
    middles = ((drawn[:, :2] + drawn[:, 2:]) / 2).tolist()
    pivots = np.array([each.pivot or middle for each, middle in zip(motions, middles, strict=True)])
    arms = np.hypot(*(np.concatenate(outlines) - np.repeat(pivots, counts, axis=0)).T)
    radii = np.maximum.reduceat(arms, run_starts(counts)[:-1])
    turned = np.tile(pivots, 2) - np.outer(radii, SIGNS)
    own = np.where([[each.turns] for each in motions], turned, drawn)
    return pivots, own + boxes([each.key_table[:, 1:3] for each in motions]) - _PAD * SIGNS
