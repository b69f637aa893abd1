"""The faces of a level's moving colliders, posed all at once."""

import numpy as np

from probe_studio.physics.face_table import OWNER, FaceTable
from probe_studio.scene.model import Collider, Floats, Ints
from probe_studio.scene.vector import Pair

_PAD = 1e-6  # Metres. Rounding must not take a face out of its range.


class Platforms:
    """The moving colliders of a face table, as arrays."""

    def __init__(self, table: FaceTable, owners: Ints) -> None:
        colliders = [table.colliders[owner] for owner in owners.tolist()]
        motions = [each.motion for each in colliders if each.motion]
        self.owners = owners
        self.ranges = np.array([range_of(each) for each in colliders])  # One box for each, over all time.
        self._signed_ranges = self.ranges * (1, 1, -1, -1)
        self.rows = np.flatnonzero(np.isin(table.rows[:, OWNER], owners))  # The rows of the face table.
        self.platform_of_row = np.searchsorted(owners, table.rows[self.rows, OWNER])
        self._ends = np.ascontiguousarray(table.rows[self.rows, :4]).view(complex)
        self._pivots = np.array([complex(*each.pivot) for each in colliders])
        self._turns = any(each.turns for each in motions)

        # Every key of every platform lies on one axis, so that one search finds each platform's segment.
        keys = [np.array([each.key_at(0.0), *each.keys, each.keys[-1]]) for each in motions]
        self._periods = np.array([(each.repeat and each.duration) or np.inf for each in motions])
        self._places = np.arange(len(motions)) + 0j
        self._segments = np.concatenate([_segments(each) for each in keys])
        self._sorted = np.repeat(self._places, [len(each) - 1 for each in keys]) + 1j * self._segments[:, 0]

    def ranging_over(self, low: Pair, high: Pair) -> list[int]:
        """The colliders whose ranges meet the box with these corners."""
        meets = (self._signed_ranges <= (*high, -low[0], -low[1])).all(axis=1)
        owners: list[int] = self.owners[meets].tolist()
        return owners

    def ends_at(self, time: float) -> Floats:
        """The first four columns of `rows`, at that time."""
        times = max(time, 0.0) % self._periods
        # Complex numbers sort by their real part first, which here is the platform's number.
        found = self._sorted.searchsorted(self._places + 1j * times, "right") - 1
        start, length, offset, change, degrees, turning = self._segments.take(found, axis=0).T
        share = (times - start.real) / length.real
        shifts, ends = offset + change * share, self._ends
        if self._turns:
            turns = np.exp((degrees + turning * share) * (1j * np.pi / 180))
            shifts += self._pivots * (1 - turns)
            ends = ends * turns[self.platform_of_row, None]
        posed: Floats = (ends + shifts[self.platform_of_row, None]).view(float)
        return posed


def _segments(keys: Floats) -> Floats:
    """For each two keys: the start, the length, the offset and its change, and the angle and its change."""
    seconds, offsets, degrees = keys[:, 0], keys[:, 1] + 1j * keys[:, 2], keys[:, 3]
    lengths = np.diff(seconds)
    columns = seconds[:-1], np.where(lengths, lengths, 1.0), offsets[:-1], np.diff(offsets)
    return np.column_stack([*columns, degrees[:-1], np.diff(degrees)])


def range_of(collider: Collider) -> Floats:
    """The (left, bottom, right, top) of all that a moving collider ever covers."""
    assert collider.motion
    points, offsets = collider.points, np.array(collider.motion.keys)[:, 1:3]
    if collider.motion.turns:
        radius = np.hypot(*(points - collider.pivot).T).max()
        points = np.array([[-radius], [radius]]) + collider.pivot
    low, high = points.min(axis=0) + offsets.min(axis=0), points.max(axis=0) + offsets.max(axis=0)
    return np.concatenate([low - _PAD, high + _PAD])
