"""What the geometry says of logged frames. Any slice may be given: only `speed` needs the frame before."""

import math
from collections.abc import Callable

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import are_clear, drop_the_feet, measure_clearance
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.tolerances import NOTICEABLE, TOUCHING
from probe_studio.probes.probe import run_probe
from probe_studio.runs.events import radius_for_events
from probe_studio.runs.events.log_motion import LOGGED_SLOP, REACH
from probe_studio.runs.frames import Frames
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Ints

_BATCH = 2**15
_MOST_JUDGED = 4000  # Places that are judged one by one.
_MOST_PROBED = 20_000


def measured(frames: Frames, setup: Setup, before_a_probe: Callable[[], None] = lambda: None) -> Frames:
    """Fills in all that `with_clearance` does and the probe's verdict, in place: a long log is large."""
    frames = with_clearance(frames, setup)
    scene, probe = setup.scene, setup.probe
    settings = probe.settings_in(scene)
    for index in _worth_probing(frames).tolist():
        before_a_probe()  # It may raise, to cancel.
        capsule = scene.capsule.at(frames["position"][index].tolist())
        run = run_probe(probe, setup.world, capsule, settings, scene.units)
        if run.error:
            raise UserError(f"at frame {frames['number'][index]}: {run.error}")
        frames["verdict"][index] = run.ground.grounded
    return frames


def with_clearance(frames: Frames, setup: Setup) -> Frames:
    """Fills in the gap, the depth and whether the flag is wrong, in place. The verdict is the geometry's."""
    geometry, capsule = setup.world.geometry, setup.scene.capsule
    pauses = np.diff(frames["time"])
    frames["speed"][1:] = np.abs(np.diff(frames["position"][:, 0])) / np.where(pauses > 0, pauses, math.nan)
    batches = [frames[first : first + _BATCH] for first in range(0, len(frames), _BATCH)]
    doubtful = [_measure(geometry, capsule, batch) + _BATCH * place for place, batch in enumerate(batches)]
    if batches:
        _measure_closely(geometry, capsule, frames, np.concatenate(doubtful))
    for batch in batches:
        _judge(geometry, capsule, batch)
    return frames


def _slop(capsule: Capsule, frames: Frames) -> float:
    """How far a healthy body may seem to be inside the level."""
    slop = LOGGED_SLOP * radius_for_events(capsule) + math.sqrt(2) * float(frames["rounding"].max())
    return min(slop, capsule.radius / 2)


def _measure(geometry: Geometry, capsule: Capsule, frames: Frames) -> Ints:
    """It gives the places of the frames that a cast cannot settle: those sunk, or held by something steep."""
    positions, slop = frames["position"], _slop(capsule, frames)
    drops = drop_the_feet(geometry, capsule, positions)
    again = drops.began_inside.copy()
    for whole, part in zip(drops, drop_the_feet(geometry, capsule, positions[again], slop), strict=True):
        whole[again] = part
    frames["gap"] = np.maximum(drops.gap, 0.0)
    frames["depth"] = np.fmax(-drops.gap * drops.normal[:, 1], 0.0).clip(max=0.99 * slop)
    frames["on_a_wall"], frames["verdict"] = False, drops.standable
    untold = np.isnan(frames["tilt"]) & frames["grounded"] & drops.standable
    frames["tilt"][untold] = np.degrees(np.arccos(drops.normal[untold, 1].clip(max=1)))
    clear = are_clear(geometry, capsule, positions, slop)
    return np.flatnonzero(~clear | (~drops.standable & (drops.gap <= 10 * NOTICEABLE)))


def _measure_closely(geometry: Geometry, capsule: Capsule, frames: Frames, places: Ints) -> None:
    """When there are very many, those that lie close together share one measurement."""
    positions, cell = frames["position"][places], TOUCHING
    while True:
        cells = np.round(positions / cell).view(complex)[:, 0]
        # A few of them tell, at little cost, that the cells are still far too small.
        if len(np.unique(cells[:: len(cells) // (4 * _MOST_JUDGED) + 1])) <= _MOST_JUDGED:
            _, firsts, shared = np.unique(cells, return_index=True, return_inverse=True)
            if len(firsts) <= _MOST_JUDGED:
                break
        cell *= 2
    found = [measure_clearance(geometry, capsule.at(each)) for each in positions[firsts].tolist()]
    for name, values in zip(("gap", "depth", "on_a_wall"), zip(*found, strict=True), strict=False):
        frames[name][places] = np.array(values)[shared]


def _judge(geometry: Geometry, capsule: Capsule, frames: Frames) -> None:
    """A flag is wrong only if the geometry leaves no doubt. On a ledge or in a wedge, either is right."""
    slop, grounded, gaps = _slop(capsule, frames), frames["grounded"], frames["gap"]
    reach = REACH * radius_for_events(capsule) + slop
    standing = frames["verdict"] & (gaps <= slop) & ~frames["on_a_wall"]
    held = (gaps <= reach) & ~frames["on_a_wall"]
    for side in (-1, 1):  # The game's ledge, or its true position, may be a little to one side.
        suspect = grounded & ~held
        beside = drop_the_feet(geometry, capsule, frames["position"][suspect] + (2 * side * slop, slop), slop)
        held[suspect] = (beside.gap <= reach + slop) & (beside.standable | ~frames["on_a_wall"][suspect])
    frames["flag_is_wrong"], frames["verdict"] = np.where(grounded, ~held, standing), held


def _worth_probing(frames: Frames) -> Ints:
    """Every frame or, of very many, those nearest to a change of the flag or of the truth."""
    places = np.arange(len(frames))
    if len(frames) <= _MOST_PROBED:
        return places
    changes = np.flatnonzero(np.diff(frames["grounded"]) | np.diff(frames["verdict"]))
    around = _MOST_PROBED // (2 * len(changes) + 2) + 1
    near = np.append(0, changes)[:, None] + np.arange(1 - around, around + 1)
    return np.unique(near.clip(0, len(frames) - 1))[:_MOST_PROBED]
