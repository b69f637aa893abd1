"""A probe's bare answers at many poses, with no trace and no words."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from probe_studio.audit.batched import table_of
from probe_studio.audit.batched_run import run_batched
from probe_studio.physics.world import World
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe, ProbeError
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats, Ints, Scene
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.tracer import SilentTracer, Tracer

# The columns of an answer. What the probe does not give is NaN.
GROUNDED, DISTANCE, NORMAL_X, NORMAL_Y = range(4)

_SMALLEST_BATCH = 24  # Fewer poses are quicker one by one.
PROGRESS_EVERY = 16  # Poses that are taken one by one.


def answers_at(
    scene: Scene, world: World, probe: Probe, positions: Floats, progress: Callable[[float], None]
) -> Floats:
    """A row for each position of the soles. A user's probe that fails raises ProbeError."""
    answers, capsule, settings = np.empty((len(positions), 4)), scene.capsule, probe.settings_in(scene)
    left = np.arange(len(positions))
    if probe.batched:
        left = _answer_in_batches(answers, probe, world, capsule, settings, positions)
    for done, (row, at) in enumerate(zip(left.tolist(), positions[left].tolist(), strict=True)):
        if not done % PROGRESS_EVERY:
            progress(done / len(left))
        # A user's probe may read its own trace and words.
        tracer = Tracer(world, scene.units) if probe.is_users else SilentTracer(world, scene.units)
        try:
            answers[row] = as_row(probe.function(tracer, capsule.at(at), **settings))
        except ProbeError as error:
            raise ProbeError(str(error), Vec2(*at)) from None
    return answers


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
    while len(waiting) >= _SMALLEST_BATCH:
        ground, following = run_batched(probe, world, capsule, settings, positions[waiting])
        if ground is None:
            left.append(waiting[following])
        else:
            answers[waiting[following]] = table_of(as_row(ground), following)
        waiting = waiting[~following]
    return np.concatenate([*left, waiting])
