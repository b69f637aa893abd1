"""A probe's bare answers at many poses, with no trace and no words."""

import math
from collections.abc import Mapping

import numpy as np

from probe_studio.audit.progress import Progress
from probe_studio.audit.standing.batched_number import as_columns
from probe_studio.audit.standing.batched_run import run_batched
from probe_studio.physics.world import World
from probe_studio.plugins.probe_code import ProbeCode
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe, ProbeError
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats, Ints, Scene
from probe_studio.scene.vector import Pair, Vec2
from probe_studio.tracing.tracer import SilentTracer, Tracer

# The columns of an answer. What the probe does not give is NaN.
COLUMNS = 4
GROUNDED, DISTANCE, NORMAL_X, NORMAL_Y = range(COLUMNS)

SMALLEST_BATCH = 24  # Fewer poses are quicker one by one.
_PROGRESS_EVERY = 16  # Progress is reported after this many poses that are run one by one.
_TRACED_EVERY = 4 * _PROGRESS_EVERY  # One in this many is run again with a trace, and must answer the same.


def answers_at(scene: Scene, world: World, probe: Probe, positions: Floats, progress: Progress) -> Floats:
    """A row for each position of the soles. A user's probe that fails raises ProbeError."""
    answers, capsule, settings = np.empty((len(positions), COLUMNS)), scene.capsule, probe.settings_in(scene)
    left = np.arange(len(positions))
    if probe.batched:
        left = _answer_in_batches(answers, probe, world, capsule, settings, positions)

    def answer_at(at: Pair, kind: type[Tracer]) -> tuple[float, ...]:
        try:
            return as_row(probe.function(kind(world, scene.units), capsule.at(at), **settings))
        except ProbeError as error:
            raise ProbeError(str(error), Vec2(*at)) from None

    # Steps and words are most of the cost, but a user's probe may read its own.
    is_silent = not probe.is_users or (
        isinstance(probe.function, ProbeCode) and not probe.function.may_read_trace
    )
    places, rows = positions[left].tolist(), list[tuple[float, ...]]()
    while (done := len(rows)) < len(places):
        progress(done / len(places))
        some = places[done : done + _PROGRESS_EVERY]
        try:
            rows += [answer_at(at, SilentTracer if is_silent else Tracer) for at in some]
            if is_silent and probe.is_users and not done % _TRACED_EVERY:
                _require_same(rows[done], answer_at(some[0], Tracer))
        except ProbeError:
            if not (is_silent and probe.is_users):
                raise
            # The probe may have needed its trace without naming it, so it starts again with one.
            is_silent, rows = False, []
    answers[left] = np.reshape(rows, (-1, COLUMNS))
    return answers


def _require_same(silent: tuple[float, ...], traced: tuple[float, ...]) -> None:
    if not np.array_equal(silent, traced, equal_nan=True):
        raise ProbeError("its answer depends on its trace")


def as_row(ground: Ground) -> tuple[float, float, float, float]:
    distance = math.nan if ground.distance is None else ground.distance
    return ground.grounded, distance, *(ground.normal or (math.nan, math.nan))


def as_ground(row: list[float]) -> Ground:
    """All of an answer that can be right or wrong."""
    distance = None if math.isnan(row[DISTANCE]) else row[DISTANCE]
    normal = None if math.isnan(row[NORMAL_X]) else Vec2(row[NORMAL_X], row[NORMAL_Y])
    return Ground("ground" if row[GROUNDED] else "air", "", distance, normal=normal)


def _answer_in_batches(
    answers: Floats,
    probe: Probe,
    world: World,
    capsule: Capsule,
    settings: Mapping[str, float],
    positions: Floats,
) -> Ints:
    """Fills in `answers`, and returns the rows that are left to be run one by one."""
    waiting, left = np.arange(len(positions)), []
    while len(waiting) >= SMALLEST_BATCH:
        ground, following = run_batched(probe, world, capsule, settings, positions[waiting])
        if ground is None:
            left.append(waiting[following])
        else:
            answers[waiting[following]] = as_columns(as_row(ground), following)
        waiting = waiting[~following]
    return np.concatenate([*left, waiting])
