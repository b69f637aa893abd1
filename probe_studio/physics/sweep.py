"""A capsule's whole outline among the faces near it.

The outline is the feet swept up to the head. So it touches a face just when the feet touch that face swept
down by as much: a parallelogram, whose four sides are faces like any other. Unlike the stack of spheres, the
outline has no waist in which a thin shelf could catch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.physics.faces import AX, AY, BX, BY, ONE_WAY, OWNER, SOLID, looks_up
from probe_studio.physics.support import ROUNDING, upward_normal
from probe_studio.physics.vertical_queries import nearest_offsets
from probe_studio.physics.world import World
from probe_studio.scene.model import Capsule, Collider, Floats
from probe_studio.scene.vector import Vec2, tilt

TOUCHING = 1e-7  # Metres.
_GRAZING = 1e-9  # The sine of an angle.


class Touch(NamedTuple):
    normal: Vec2
    depth: float
    collider: Collider
    by_the_feet: bool
    face_tilt: float  # Of the face itself, which at a corner is not the tilt of `normal`.

    @property
    def standable(self) -> bool:
        return self.by_the_feet and self.normal.y > 0 and self.collider.can_stand_on(self.normal)


class BodySweep:
    def __init__(self, world: World, capsule: Capsule, travel: float) -> None:
        """Good for positions within `travel` of the capsule's."""
        self._world, self._radius, self._lift = world, capsule.radius, min(capsule.spheres)
        self._height = height = max(capsule.spheres) - self._lift
        (x, y), pad = capsule.feet, capsule.radius + travel + 2 * TOUCHING
        rows = world._rows_in(x - pad, y - pad, x + pad, y + pad + height)
        rows = rows[(rows[:, :2] != rows[:, 2:4]).any(axis=1)]
        self._faces = two_way = rows[rows[:, ONE_WAY] == 0]
        sides = np.tile(two_way if height else two_way[:0], (3, 1, 1))
        sides[0, :, [AY, BY]] -= height
        sides[1, :, BX], sides[1, :, BY] = sides[1, :, AX], sides[1, :, AY] - height
        sides[2, :, AX], sides[2, :, AY] = sides[2, :, BX], sides[2, :, BY] - height
        self._own = len(rows)  # The rows before this one are the faces themselves.
        self._rows = np.vstack([rows, *sides])
        self._one_way = self._rows[:, ONE_WAY] != 0
        self._looks_up = looks_up(self._rows)
        self._plain = self._rows.copy()
        self._plain[:, SOLID:] = 0

    def touches(self, position: Vec2) -> list[Touch]:
        offsets, gaps, present = self._look(position)
        found = []
        for row in np.flatnonzero(present & (gaps <= TOUCHING)).tolist():
            values, normal = self._rows[row].tolist(), -Vec2(*offsets[row].tolist()).unit()
            if normal.y > _GRAZING or not values[ONE_WAY]:
                # Only the feet can be pushed upwards, and the sides that meet there repeat their contact.
                if row >= self._own and normal.y > _GRAZING:
                    continue
                face = upward_normal(values) if row < self._own else None
                collider = self._world._colliders[int(values[OWNER])]
                found.append(
                    Touch(normal, -float(gaps[row]), collider, row < self._own, tilt(face) if face else 90.0)
                )
        return found

    def sweep(self, position: Vec2, way: Vec2, most: float) -> float:
        """How far it can go before it meets anything that it does not already touch."""
        _, gaps, present = self._look(position)
        rows = np.flatnonzero(present & (gaps > TOUCHING))
        hits = self._hits(rows, position, way)
        for place in np.argsort(hits[:, 0])[: np.count_nonzero(hits[:, 0] < most)].tolist():
            distance, _, _, *normal = hits[place].tolist()
            collider = self._world._colliders[int(self._rows[rows[place], OWNER])]
            if not collider.one_way or stops_on_one_way(collider, Vec2(*normal), way):
                return float(distance)
        return most

    def sweep_skipping_overlaps(self, position: Vec2, way: Vec2, most: float) -> float:
        """As an engine's capsule cast would: it skips, whole, each collider that it starts inside."""
        _, gaps, present = self._look(position)
        skipped = np.isin(self._rows[:, OWNER], self._rows[gaps < -_GRAZING, OWNER])
        return float(self._hits(np.flatnonzero(present & ~skipped), position, way)[:, 0].min(initial=most))

    def is_run_through(self, position: Vec2) -> bool:
        """Does a face cross the line from the centre of the feet to that of the head?"""
        ax, ay, bx, by = (self._faces[:, :4] - (*(position + (0.0, self._lift)),) * 2).T
        across = (ax > 0) != (bx > 0)
        heights = (ay * bx - ax * by)[across] / (bx - ax)[across]
        return bool(((heights >= 0) & (heights <= self._height)).any())

    def _look(self, position: Vec2) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        """Each row's offset and gap, and if it counts: a one-way collider that the feet are in does not."""
        offsets = nearest_offsets(self._rows, position.x, position.y + self._lift)
        gaps = np.hypot(offsets[:, 0], offsets[:, 1]) - self._radius
        if not self._one_way.any():
            return offsets, gaps, ~self._one_way
        inside = self._world._overlapping(position + (0.0, self._lift), self._radius - ROUNDING)
        return offsets, gaps, ~self._one_way | (self._looks_up & ~np.isin(self._rows[:, OWNER], inside))

    def _hits(self, rows: NDArray[np.int64], position: Vec2, way: Vec2) -> Floats:
        hits: Floats = self._world._kernel.each_hit(
            self._plain[rows], position.x, position.y + self._lift, *way, self._radius
        )
        return hits


def stops_on_one_way(collider: Collider, normal: Vec2, way: Vec2) -> bool:
    """It stops feet that come down on it, or that walk onto a part that they can stand on."""
    return normal.y > _GRAZING and (way.y < 0 or collider.can_stand_on(normal))
