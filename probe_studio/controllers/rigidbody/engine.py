"""One step of Box2D, as a pure function.

A Box2D world cannot be copied, so a state keeps a `History`, from which its world can be built and played
again. The latest few worlds are kept, and so a run that only goes forwards seldom builds one.
"""

from weakref import WeakKeyDictionary

import Box2D

from probe_studio.controllers.rigidbody.pieces import SKIN
from probe_studio.controllers.rigidbody.records import History, Move, Start, StepResult
from probe_studio.controllers.rigidbody.simulation import Simulation
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.moving import Platforms
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import Vec2

LONGEST_HISTORY = 100  # Steps. Going back to a frame plays at most this many again.
_LONGEST_MOVE = Box2D.b2_maxTranslation  # Box2D slows a body that would go further in one step.
_STEPS_AHEAD = 50  # A world reaches this many steps along the body's way.
_WORLDS_KEPT = 4

_kept: WeakKeyDictionary[Geometry | Platforms, list[Simulation]] = WeakKeyDictionary()


def step(
    geometry: Geometry,
    capsule: Capsule,
    move: Move,
    history: History | None,
    dt: float,
    friction: float,
    *,
    traced: bool,
) -> StepResult:
    """`history` is the one that the step before gave back."""
    kept = _kept.setdefault(geometry.platforms or geometry, [])
    (across, upwards), gravity, _, _ = move
    reach = min(abs(complex(across, upwards - gravity * dt)) * dt, _LONGEST_MOVE) + 2 * SKIN
    is_young = history is not None and history.length < LONGEST_HISTORY
    while True:
        simulation = history and _resumed(geometry, history, kept)
        goes_on = simulation is not None and simulation.goes_on_with(capsule, dt, friction)
        if not (simulation and goes_on and is_young and simulation.holds(capsule.position, reach)):
            # A body that is put in place for each frame, as from a log, needs no room to go on in.
            room = _room(capsule, reach, across * dt if goes_on else None)
            start = Start(capsule, dt, friction, *room, simulation.impulses() if simulation else ())
            simulation = Simulation(geometry, start, move)
        stepped = simulation.step(move, traced=traced)
        moved = (stepped.position - capsule.position).length
        if not moved > reach or simulation.holds(capsule.position, moved):
            kept[:] = simulation, *kept[: _WORLDS_KEPT - 1]
            return stepped
        reach = 2 * moved  # The body was pushed, perhaps into a piece that was left out.


def _resumed(geometry: Geometry, history: History, kept: list[Simulation]) -> Simulation:
    for simulation in kept:
        if simulation.history == history:
            kept.remove(simulation)
            return simulation
    moves = history.moves
    simulation = Simulation(geometry, history.start, moves[0])
    for move in moves:
        simulation.step(move, traced=False)
    return simulation


def _room(capsule: Capsule, reach: float, stride: float | None) -> tuple[Vec2, Vec2]:
    """The corners of the box that the soles may move in."""
    (x, y), pad, ahead = capsule.position, 1.01 * reach, 0.0
    if stride is not None:
        pad, ahead = pad + capsule.height, _STEPS_AHEAD * max(min(stride, reach), -reach)
    return Vec2(x - pad + min(ahead, 0.0), y - pad), Vec2(x + pad + max(ahead, 0.0), y + pad)
