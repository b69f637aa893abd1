"""One run of a built-in probe on many poses at once.

A probe needs nothing for this but to branch only on its numbers and on whether a cast hit: its words come
out empty, and the colliders of two hits are never the same object. `math` and any other query send the poses
that reach them back to be run one by one.
"""

import math
from collections.abc import Mapping
from copy import copy
from typing import NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from probe_studio.audit.batched import BatchedNumber, NeedsOnePose, table_of
from probe_studio.physics.faces import STAND_ANGLE
from probe_studio.physics.hit import MISSED, REFUSED, Hit
from probe_studio.physics.world import World
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Capsule, Collider, Floats, Ints
from probe_studio.scene.vector import Pair, Vec2
from probe_studio.tracing.tracer import SilentTracer


def run_batched(
    probe: Probe, world: World, capsule: Capsule, settings: Mapping[str, float], positions: Floats
) -> tuple[Ground | None, NDArray[np.bool_]]:
    """The answer, in lanes, and the positions that it is for. None if those need a run each."""
    following, everywhere = np.ones(len(positions), bool), copy(capsule)
    vars(everywhere)["position"] = Vec2._make(BatchedNumber(axis.copy(), following) for axis in positions.T)
    try:
        with np.errstate(all="ignore"):  # The lanes that have left go on, with nonsense.
            return probe.function(_BatchedTracer(world, following), everywhere, **settings), following
    except NeedsOnePose:
        return None, following


class _Colliders:
    """The collider that each lane has hit."""

    quoted = ""
    can_stand_on = Collider.can_stand_on

    def __init__(self, world: World, owners: Ints, following: NDArray[np.bool_]) -> None:
        self.stand_angle = BatchedNumber(world._faces.settings[owners, STAND_ANGLE], following)
        self.one_way = BatchedNumber(world._faces.one_way[owners], following)


class _BatchedTracer(SilentTracer):
    """Rays, and sphere casts that start clear."""

    def __init__(self, world: World, following: NDArray[np.bool_]) -> None:
        self._world, self._following = world, following
        self.hits, self.skipped, self.length = {}, (), lambda *_: ""

    @property
    def geometry(self) -> NoReturn:  # type: ignore[override]
        raise NeedsOnePose

    def raycast(
        self, origin: Pair, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> Hit | None:
        return self.sphere_cast(origin, 0.0, direction, max_distance)

    def sphere_cast(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> Hit | None:
        following = self._following
        some = self._world._cast_many(table_of((*origin, *direction, radius, max_distance), following))
        found = np.zeros((len(some), len(following)))
        found[:, following] = some
        owner, distance, px, py, nx, ny, skips = (
            cast(float, BatchedNumber(each, following)) for each in found
        )
        if owner == REFUSED or skips:
            raise NeedsOnePose
        if owner == MISSED:
            return None
        collider = _Colliders(self._world, found[0].clip(0).astype(np.int64), following)
        return Hit(Vec2(px, py), Vec2(nx, ny), distance, cast(Collider, collider))
