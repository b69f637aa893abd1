"""A probe's bare answers at many poses, with no trace and no words."""

import math
from collections.abc import Callable, Mapping
from copy import copy
from typing import NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from probe_studio.physics.faces import STAND_ANGLE
from probe_studio.physics.hit import MISSED, REFUSED, Hit
from probe_studio.physics.world import World
from probe_studio.probes.ground import Ground
from probe_studio.probes.lanes import Lanes, NeedsOnePose, values_of
from probe_studio.probes.probe import Probe
from probe_studio.probes.trace import SilentTracer
from probe_studio.scene.model import Capsule, Collider, Floats, Ints
from probe_studio.scene.vector import Pair, Vec2

# The columns of an answer. What the probe does not give is NaN.
GROUNDED, DISTANCE, NORMAL_X, NORMAL_Y = range(4)

_FEWEST_LANES = 24  # Fewer poses are quicker one by one.
_PROGRESS_EVERY = 16  # Poses that are run one by one.


def answers_at(
    probe: Probe,
    world: World,
    capsule: Capsule,
    settings: Mapping[str, float],
    positions: Floats,
    progress: Callable[[float], None],
) -> Floats:
    """A row for each position of the soles. A user's probe that fails raises ProbeError with its `at`."""
    answers = np.empty((len(positions), 4))
    if probe.first_answers:
        done = 0
        while done < len(positions):
            progress(done / len(positions))
            some = probe.first_answers(world, capsule, settings, positions[done:])
            answers[done : done + len(some)] = some
            done += len(some)
        return answers
    left = _answer_in_lanes(answers, probe, world, capsule, settings, positions)
    for done, (row, at) in enumerate(zip(left.tolist(), positions[left].tolist(), strict=True)):
        if not done % _PROGRESS_EVERY:
            progress(done / len(left))
        answers[row] = as_row(probe.function(SilentTracer(world), capsule.at(at), **settings))
    return answers


def as_row(ground: Ground) -> tuple[float, float, float, float]:
    distance = math.nan if ground.distance is None else ground.distance
    return ground.grounded, distance, *(ground.normal or (math.nan, math.nan))


def as_ground(row: list[float]) -> Ground:
    """All of an answer that can be right or wrong."""
    distance = None if math.isnan(row[DISTANCE]) else row[DISTANCE]
    normal = None if math.isnan(row[NORMAL_X]) else Vec2(row[NORMAL_X], row[NORMAL_Y])
    return Ground("ground" if row[GROUNDED] else "air", "", distance, normal=normal)


def _answer_in_lanes(
    answers: Floats,
    probe: Probe,
    world: World,
    capsule: Capsule,
    settings: Mapping[str, float],
    positions: Floats,
) -> Ints:
    """Fills in `answers`, and returns the rows that are left to be run one by one."""
    waiting, left = np.arange(len(positions)), []
    while len(waiting) >= _FEWEST_LANES:
        following, everywhere = np.ones(len(waiting), bool), copy(capsule)
        vars(everywhere)["position"] = _vector(positions[waiting].T, following)
        try:
            with np.errstate(all="ignore"):  # The lanes that have left go on, with nonsense.
                ground = probe.function(_LaneTracer(world, following), everywhere, **settings)
            answers[waiting[following]] = _table(as_row(ground), following)
        except NeedsOnePose:
            left.append(waiting[following])
        waiting = waiting[~following]
    return np.concatenate([*left, waiting])


def _vector(columns: Floats, following: NDArray[np.bool_]) -> Vec2:
    return Vec2._make(Lanes(np.ascontiguousarray(column), following) for column in columns)


def _table(numbers: tuple[float, ...], following: NDArray[np.bool_]) -> Floats:
    """A column for each number, and a row for each lane that still follows."""
    table = np.empty((len(following), len(numbers)))
    for column, number in enumerate(numbers):
        table[:, column] = values_of(number)
    return table.compress(following, axis=0)


class _Colliders:
    """The collider that each lane has hit."""

    quoted = ""
    can_stand_on = Collider.can_stand_on

    def __init__(self, world: World, owners: Ints, following: NDArray[np.bool_]) -> None:
        self.stand_angle = Lanes(world._faces.settings[owners, STAND_ANGLE], following)
        self.one_way = Lanes(world._faces.one_way[owners], following)


class _LaneTracer(SilentTracer):
    """Rays and sphere casts that start clear. Whatever else a probe asks for needs one pose."""

    def __init__(self, world: World, following: NDArray[np.bool_]) -> None:
        self._world, self._following = world, following
        self.hits, self.skipped, self.length = {}, (), lambda *_: ""

    def __getattr__(self, name: str) -> NoReturn:
        raise NeedsOnePose

    def raycast(
        self, origin: Pair, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> Hit | None:
        return self.sphere_cast(origin, 0.0, direction, max_distance)

    def sphere_cast(
        self, origin: Pair, radius: float, direction: Pair, max_distance: float = math.inf, *, label: str = ""
    ) -> Hit | None:
        following, found = self._following, np.zeros((7, len(self._following)))
        found[:, following] = self._world._cast_many(
            _table((*origin, *direction, radius, max_distance), following)
        )
        owners, skips = found[0].astype(np.int64), found[6]
        if Lanes((owners == REFUSED) | (skips > 0), following):
            raise NeedsOnePose
        if Lanes(owners == MISSED, following):
            return None
        point, normal = _vector(found[2:4], following), _vector(found[4:6], following)
        collider = cast(Collider, _Colliders(self._world, owners.clip(0), following))
        return Hit(point, normal, cast(float, Lanes(found[1], following)), collider)
