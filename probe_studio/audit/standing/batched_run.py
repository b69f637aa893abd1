"""One run of a probe on many poses at once.

A probe opts in with `batched=True`. It may branch on its numbers, on whether a cast hit, and on whether two
hits have the same collider, but not on text: its words come out empty. Anything else that it asks for, such
as `math`, a collider's name or another query, sends the poses that get there back to be run one by one.
"""

import math
from collections.abc import Callable, Mapping
from copy import copy
from typing import NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from probe_studio.audit.standing.batched_number import BatchedNumber, NeedsOnePose, as_columns
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import MISSED, REFUSED, SMALLEST_SPHERE, Hit
from probe_studio.physics.world import World
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider, Floats
from probe_studio.scene.shape import Shape, box, rounded_box
from probe_studio.scene.vector import DOWN, ORIGIN, Pair, Vec2
from probe_studio.tracing.tracer import SilentTracer


def run_batched(
    probe: Probe, world: World, capsule: Capsule, settings: Mapping[str, float], positions: Floats
) -> tuple[Ground | None, NDArray[np.bool_]]:
    """The batched answer, and which positions it is for. With None, those need a run each."""
    following, everywhere = np.ones(len(positions), bool), copy(capsule)
    vars(everywhere)["position"] = Vec2._make(BatchedNumber(axis.copy(), following) for axis in positions.T)
    try:
        with np.errstate(all="ignore"):  # The poses that have left go on with meaningless values.
            return probe.function(_BatchedTracer(world, following), everywhere, **settings), following
    except Exception:  # If the fault is the probe's own, running the poses singly raises it again.
        return None, following


class _Unknown:
    """A placeholder for a value that differs between the poses. It can only be put in a sentence."""

    def __format__(self, _: str) -> str:
        return ""

    def __getattr__(self, _: str) -> NoReturn:
        raise NeedsOnePose

    def __eq__(self, other: object) -> bool:
        if other is not self:
            raise NeedsOnePose
        return True

    def __str__(self) -> NoReturn:
        raise NeedsOnePose


class _Colliders(_Unknown):
    """The collider that each pose has hit."""

    can_stand_on = Collider.can_stand_on

    def __init__(self, geometry: Geometry, owners: BatchedNumber) -> None:
        indices, self.owners, self.quoted = owners.values.clip(0).astype(np.int64), owners, _Unknown()
        self.stand_angle = BatchedNumber(geometry.stand_angles[indices], owners.following)
        self.one_way = BatchedNumber(geometry.one_way[indices], owners.following)


class _Overlapped(_Unknown):
    """A collider that each pose overlaps."""

    quoted = _Unknown()


class _FirstOfSeveral:
    """A list of hits or colliders, of which only the first is known."""

    def __init__(self, first: object) -> None:
        self._first = first

    def __getitem__(self, index: int) -> object:
        if index:
            raise NeedsOnePose
        return self._first


class _BatchedTracer(SilentTracer):
    """The tracer has rays, overlaps, and sphere and box casts that start clear. Any other query raises."""

    def __init__(self, world: World, following: NDArray[np.bool_]) -> None:
        self._geometry, self._following, self.hits_inside = world.geometry, following, world.hits_inside
        self._met: list[_Colliders] = []
        self.hits, self.skipped, self.length = {}, (), lambda *_: ""

    def raycast(
        self, origin: Pair, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> Hit | None:
        if self.hits_inside:  # A ray does not say what it starts inside, but the smallest sphere does.
            self.sphere_cast(origin, SMALLEST_SPHERE, direction, 0.0)
        return self.sphere_cast(origin, 0.0, direction, max_distance)

    def sphere_cast(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> Hit | None:
        return self._cast(origin, ORIGIN, radius, direction, max_distance)

    def sphere_cast_all(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> list[Hit]:
        first = self.sphere_cast(origin, radius, direction, max_distance)
        return cast(list[Hit], _FirstOfSeveral(first)) if first else []

    def box_cast(
        self, origin: Pair, size: Pair, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> Hit | None:
        return self._cast(origin, Vec2(*size) * 0.5, 0.0, direction, max_distance)

    def shape_cast(
        self,
        shape: Shape,
        origin: Pair,
        direction: Pair,
        limit: float,
        accepts: Callable[[Hit], bool] | None = None,
        *,
        label: str = "",
    ) -> Hit | None:
        hit: Hit | None
        if max(shape.extent) < SMALLEST_SPHERE:
            hit = self.raycast(origin, direction, limit)
        elif self.hits_inside and (inside := self.shape_overlap(shape, origin)):
            hit = Hit(Vec2(*origin), -Vec2(*direction), 0.0, inside[0])
        else:
            hit = self._cast(origin, *shape, direction, limit)
        if hit and accepts and not accepts(hit):
            raise NeedsOnePose
        return hit

    def shape_overlap(
        self, shape: Shape, centre: Pair, counts: Callable[[Collider], bool] | None = None
    ) -> list[Collider]:
        if shape.radius >= SMALLEST_SPHERE:
            found = self._inside_every(centre, shape)
        elif min(size := shape.half * 2) > 0:
            found = self._inside_every(centre, box(size), rounded_box(size))  # See `box_at`.
        else:
            raise NeedsOnePose
        if found and counts and not counts(found[0]):
            raise NeedsOnePose
        return found

    def _inside_every(self, centre: Pair, *shapes: Shape) -> list[Collider]:
        for half, radius in shapes:
            owner, *_, skips = self._first_hits(centre, half, radius, DOWN, 0.0)
            if owner == REFUSED:
                raise NeedsOnePose
            if not skips:
                return []
        return cast(list[Collider], _FirstOfSeveral(_Overlapped()))

    def _first_hits(
        self, origin: Pair, half: Pair, radius: float, direction: Pair, limit: float
    ) -> list[float]:
        following = self._following
        some = self._geometry.cast_many(as_columns((*origin, *direction, *half, radius, limit), following))
        found = np.zeros((len(some), len(following)))
        found[:, following] = some
        return [cast(float, BatchedNumber(each, following)) for each in found]

    def _cast(self, origin: Pair, half: Pair, radius: float, direction: Pair, limit: float) -> Hit | None:
        owner, distance, px, py, nx, ny, skips = self._first_hits(origin, half, radius, direction, limit)
        if owner == REFUSED or skips:
            raise NeedsOnePose
        if owner == MISSED:
            return None
        # The comparison parts the poses, so that `is` gives the right answer for all that follow.
        collider = next((each for each in self._met if each.owners == owner), None)
        if collider is None:
            self._met.append(collider := _Colliders(self._geometry, cast(BatchedNumber, owner)))
        return Hit(Vec2(px, py), Vec2(nx, ny), distance, cast(Collider, collider))
