"""What is selected, by place in the scene."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.scene.model import Collider, Floats, Ints

VertexId = tuple[int, int]  # The collider's index, and the point's.

_PER_COLLIDER = 2**32  # No collider has so many points.


class Vertices(Set[VertexId]):
    """A set that keeps the scene's order. It is one array, since a band can take in a whole level."""

    def __init__(self, keys: Ints) -> None:
        """Each key stands for a collider and a point of it. They rise, and none comes twice."""
        self._keys = keys

    @classmethod
    def _from_iterable(cls, vertices: Iterable[Any]) -> Set[Any]:
        """The operators of `Set` make their results with this."""
        return listed_vertices(vertices)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[VertexId]:
        return (divmod(int(key), _PER_COLLIDER) for key in self._keys)

    def __contains__(self, vertex: object) -> bool:
        assert isinstance(vertex, tuple)
        return bool(self.holds(vertex[0], np.array(vertex[1])))

    def __eq__(self, other: object) -> bool:
        return (
            np.array_equal(self._keys, other._keys) if isinstance(other, Vertices) else super().__eq__(other)
        )

    def __repr__(self) -> str:
        return f"Vertices({list(self)})"

    @property
    def first(self) -> VertexId:
        return next(iter(self))

    @cached_property
    def owners(self) -> list[int]:
        """The colliders that have any of them."""
        owners: list[int] = (self._keys[self._starts[:-1]] // _PER_COLLIDER).tolist()
        return owners

    def holds(self, owner: int, points: Ints) -> NDArray[np.bool_]:
        """Which of these points of a collider are among them."""
        keys = owner * _PER_COLLIDER + points
        return self._keys.searchsorted(keys, "right") > self._keys.searchsorted(keys, "left")

    def by_collider(self) -> dict[int, Ints]:
        points, spans = self._keys % _PER_COLLIDER, pairwise(self._starts.tolist())
        return {owner: points[first:end] for owner, (first, end) in zip(self.owners, spans, strict=True)}

    def points_of(self, colliders: Sequence[Collider]) -> Floats:
        points, starts = points_end_to_end(colliders, self.owners)
        if len(points) == len(self):
            return points
        return points.take(self._keys % _PER_COLLIDER + np.repeat(starts, np.diff(self._starts)), axis=0)

    def joined(self, others: "Vertices") -> "Vertices":
        if not self:
            return others
        keys = np.sort(np.concatenate([self._keys, others._keys]), kind="stable")
        return Vertices(keys[np.append(True, keys[1:] != keys[:-1])])

    def toggled(self, vertex: VertexId) -> "Vertices":
        one = listed_vertices([vertex])
        return Vertices(self._keys[self._keys != one._keys]) if vertex in self else self.joined(one)

    @cached_property
    def _starts(self) -> Ints:
        """The place of each collider's first, and then their number."""
        return np.append(np.flatnonzero(np.diff(self._keys // _PER_COLLIDER, prepend=-1)), len(self))


def listed_vertices(vertices: Iterable[VertexId]) -> Vertices:
    return Vertices(np.array(sorted({owner * _PER_COLLIDER + point for owner, point in vertices}), np.int64))


def vertices_among(owners: list[int], starts: Ints, places: Ints) -> Vertices:
    """The vertices at these rising places in what `points_end_to_end` has given for the owners."""
    counts = np.diff(places.searchsorted(starts), append=len(places))
    return Vertices(places + np.repeat(np.array(owners, np.int64) * _PER_COLLIDER - starts, counts))


def points_end_to_end(colliders: Sequence[Collider], owners: list[int]) -> tuple[Floats, Ints]:
    """The points of those colliders, and the place of each one's first."""
    points = [colliders[owner].points for owner in owners]
    counts = np.fromiter(map(len, points), np.int64)
    return np.concatenate([np.empty((0, 2)), *points]), counts.cumsum() - counts


class Selection(NamedTuple):
    """Whole colliders or, if any are listed, just those vertices of them. Neither means the capsule."""

    colliders: frozenset[int] = frozenset()
    vertices: Vertices = listed_vertices(())
    stop: int | None = None  # Of the path of the one selected collider.


NOTHING = Selection()


def of_colliders(indices: Iterable[int]) -> Selection:
    return Selection(frozenset(indices))


def of_vertices(vertices: Iterable[VertexId], also: Iterable[int] = ()) -> Selection:
    chosen = vertices if isinstance(vertices, Vertices) else listed_vertices(vertices)
    return Selection(frozenset(chosen.owners).union(also), chosen)
