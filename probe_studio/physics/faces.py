"""Faces and contacts, as the rest of the program sees them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.physics.face_table import AX, AY, BX, BY, ONE_WAY, OWNER, SOLID
from probe_studio.physics.hit import FaceMet
from probe_studio.physics.kernel_loader import load_kernel
from probe_studio.scene.model import Collider, Floats, Ints
from probe_studio.scene.shape import Shape
from probe_studio.scene.vector import Pair, Vec2, new_tuple


class Face(NamedTuple):
    """A solid face has the inside of its polygon on its left, going from `a` to `b`."""

    a: Vec2
    b: Vec2
    solid: bool
    owner: int  # The collider's index in the scene.
    collider: Collider

    @property
    def normal(self) -> Vec2:
        """The normal of a solid's outside, or of an open face's upper side."""
        (ax, ay), (bx, by) = self.a, self.b
        x, y = (ay - by, bx - ax) if ax < bx and not self.solid else (by - ay, ax - bx)
        return Vec2(x + 0.0, y + 0.0).unit()

    @property
    def standable(self) -> bool:
        normal = self.normal
        return normal.y > 0 and self.collider.can_stand_on(normal)


def face_from(row: list[float], colliders: tuple[Collider, ...]) -> Face:
    ax, ay, bx, by, column, solid, _ = row
    owner = int(column)
    return new_tuple(
        Face, (new_tuple(Vec2, (ax, ay)), new_tuple(Vec2, (bx, by)), solid != 0, owner, colliders[owner])
    )


class Contact(NamedTuple):
    """How a shape lies against one face."""

    gap: float  # The gap is negative where the two overlap.
    point: Vec2  # The face's nearest point.
    normal: Vec2  # From that point towards the shape.
    face: Face


def face_met(met: FaceMet, collider: Collider) -> Face:
    *_, a, b, solid, owner = met
    return new_tuple(Face, (new_tuple(Vec2, a), new_tuple(Vec2, b), solid, owner, collider))


class Faces:
    """Many faces, with an array for each of the things that `Face` has."""

    def __init__(self, rows: Floats, colliders: tuple[Collider, ...]) -> None:
        self.rows, self._colliders = rows, colliders

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Ints | NDArray[np.bool_]) -> "Faces":
        return Faces(self.rows[which], self._colliders)

    def listed(self) -> list[Face]:
        return [face_from(row, self._colliders) for row in self.rows.tolist()]

    def contact(self, index: int, shape: Shape, centre: Pair) -> Contact:
        rows = self.rows[index, None]
        gap, px, py, nx, ny = load_kernel().each_contact(rows, *centre, *shape.half, shape.radius)[0].tolist()
        return Contact(gap, Vec2(px, py), Vec2(nx, ny), face_from(rows[0].tolist(), self._colliders))

    @property
    def a(self) -> Floats:
        return self.rows[:, AX : AY + 1]

    @property
    def b(self) -> Floats:
        return self.rows[:, BX : BY + 1]

    @property
    def owners(self) -> Ints:
        return self.rows[:, OWNER].astype(np.int64)

    @property
    def solid(self) -> NDArray[np.bool_]:
        return self.rows[:, SOLID].astype(bool)

    @property
    def one_way(self) -> NDArray[np.bool_]:
        return self.rows[:, ONE_WAY].astype(bool)

    @property
    def normals(self) -> Floats:
        """Each is as long as its face."""
        rows = self.rows
        normals = np.column_stack([rows[:, BY] - rows[:, AY], rows[:, AX] - rows[:, BX]])
        normals[~self.solid & (normals[:, 1] < 0)] *= -1
        return normals
