"""What the level says of each frame: the gap, the depth, and whether the grounded flag is wrong.

Many frames are measured at once, and only the few that those numbers leave in doubt are looked at singly.
"""

import math

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.certainty import judged_support, required_verdict
from probe_studio.physics.clearance import RESTING, Drops, are_clear, drop_feet, measure_clearance
from probe_studio.physics.sweep import overlapped_by, penetration_depth
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING, TOUCHING
from probe_studio.runs.frames import Channel, Frames, has, position_at
from probe_studio.runs.riding import are_by_platforms, may_have_brushed, measure_ride, posings
from probe_studio.runs.spans import Flags, delayed
from probe_studio.runs.terrain import beneath, is_floor, is_over_slope_limit, limits_slopes
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Ints
from probe_studio.scene.vector import ANGLE_SLOP, Vec2, tilt, tilts

# In radii: see `radius_for_events`.
SLOP = 0.02  # An engine's margins, and a game's shapes, are not quite ours.
ASSUMED_REACH = 0.1  # Where the ground check's reach is not recorded, feet this near the ground may count.

_BATCH = 2**15  # Frames. It bounds the memory that a long log needs.
_MOST_MEASURED_SINGLY = 4000


def radius_for_events(capsule: Capsule) -> float:
    """The length that events are measured by. A flat or a thin box is no smaller for its short side."""
    return max(capsule.radius, max(capsule.width, capsule.height) / 4) if capsule.is_box else capsule.radius


def measure(setup: Setup, frames: Frames, start: Vec2 | None = None, platform: int = 0) -> None:
    """Fills in the measured fields. `start` and `platform` are those of the frame before, if known."""
    if not len(frames):
        return
    slop, firsts = _slop(setup.scene.capsule, frames), range(0, len(frames), _BATCH)
    doubtful = [first + _measure_by_casts(setup, frames[first : first + _BATCH], slop) for first in firsts]
    _measure_singly(setup, frames, np.concatenate(doubtful))
    if setup.world.geometry.platforms:
        _measure_by_platforms(setup, frames, slop, start or position_at(frames, 0), platform)
    else:
        frames["by_platform"] = frames["pushed"] = frames["platform"] = 0
    frames["on_other"] |= frames["unposed"] & ~has(frames, Channel.CARRY)
    if frames["unposed"].any():  # The level cannot tell where the ground was, so the flag is believed.
        for name, value in (
            ("gap", np.where(frames["grounded"], 0.0, math.nan)),
            ("depth", 0),
            ("on_wall", 0),
        ):
            frames[name] = np.where(frames["unposed"], value, frames[name])
    _measure_speed(setup, frames, start)
    if start is not None and frames["number"][0] == 0:  # A buried start is pushed out within its first frame.
        buried = penetration_depth(
            setup.world.geometry.at(float(frames["level_time"][0])), setup.scene.capsule.at(start)
        )
        frames["depth"][0] = max(frames["depth"][0], buried)
    suspects = np.flatnonzero(_is_suspect(frames))
    for first in firsts:
        _judge_by_assumed_reach(setup, frames[first : first + _BATCH])
    for index in suspects.tolist():
        before = position_at(frames, index - 1) if index else start or position_at(frames, 0)
        before += frames["carry"][index].tolist()
        frames["flag_is_wrong"][index] = _is_certainly_wrong(
            setup.at(float(frames["level_time"][index])), frames[index], before
        )


def _measure_by_platforms(setup: Setup, frames: Frames, slop: float, start: Vec2, platform: int) -> None:
    """Measures again each frame that a platform is close to, against the level as that frame met it."""
    capsule, skins = setup.scene.capsule, np.fmax(frames["skin"], 0.0)
    near, close = are_by_platforms(setup, frames, RESTING + slop + skins.max() + capsule.radius / 2)
    frames["unposed"] |= near & ~has(frames, Channel.LEVEL_TIME)
    unposed = frames["unposed"]
    frames["by_platform"], frames["pushed"] = near & ~unposed, False
    # The frame after a touch may have begun with a carry.
    close = frames["by_platform"] & (close | delayed(close, bool(platform)))
    frames["platform"][~unposed], frames["carry"][~has(frames, Channel.CARRY)] = 0, 0.0
    # A ground check with a long reach keeps a body above its floor.
    heights = np.where(frames["grounded"], radius_for_events(capsule), RESTING + slop) + skins
    # A body in the air keeps its platform, so each frame takes that of the last one that can tell.
    known = ~close & np.where(unposed, frames["grounded"], frames["gap"] <= heights)
    landings = np.maximum.accumulate(np.where(known | close, np.arange(len(frames)), -1))
    untold = frames["grounded"] & ~has(frames, Channel.PROBE) & has(frames, Channel.GEOMETRY)
    for index in np.flatnonzero(close).tolist():
        frame, body = frames[index], capsule.at(position_at(frames, index))
        posed = setup.at(float(frame["level_time"]))
        gap, depth, on_wall = measure_clearance(posed.world.geometry, body)
        frame["gap"], frame["depth"], frame["on_wall"] = gap, depth, on_wall
        under = beneath(posed, body.position, depth)
        frame["supported"] = standable = under is not None and under.collider.can_stand_on(under.normal)
        frame["over_slope_limit"] = gap <= RESTING + slop and bool(
            under and is_over_slope_limit(posed, under)
        )
        if untold[index]:
            frame["tilt"] = tilt(under.normal) if under and standable else math.nan
        frame["platform"] = (
            frames["platform"][landings[index - 1]] if index and landings[index - 1] >= 0 else platform
        )
        rests = gap <= heights[index] and under is not None and under.distance <= gap + capsule.radius
        before = position_at(frames, index - 1) if index else start
        measure_ride(posed, frame, before, under if rests else None, RESTING + slop + skins[index])
    frames["platform"] = np.where(landings >= 0, frames["platform"][landings], platform)


def _measure_speed(setup: Setup, frames: Frames, start: Vec2 | None) -> None:
    times, xs = frames["time"], frames["position"][:, 0]
    times[:] = np.where(has(frames, Channel.CLOCK), times, frames["number"] * setup.dt)
    durations = np.where(has(frames, Channel.STEP), setup.dt, times - delayed(times, times[0] - setup.dt))
    distances = np.abs(xs - delayed(xs, start.x if start else xs[0]) - frames["carry"][:, 0])
    frames["speed"] = distances / np.where(durations > 0, durations, math.nan)


def _slop(capsule: Capsule, frames: Frames) -> float:
    """How far a body that only touches the level may seem to be inside it."""
    return ROUNDING / 2 if has(frames, Channel.GEOMETRY).all() else assumed_slop(capsule, frames)


def assumed_slop(capsule: Capsule, frames: Frames) -> float:
    slop = SLOP * radius_for_events(capsule) + math.sqrt(2) * float(frames["rounding"].max())
    return min(slop, capsule.radius / 2)


def _measure_by_casts(setup: Setup, frames: Frames, slop: float) -> Ints:
    """Returns the frames that a cast cannot settle: those that are sunk, or held by something steep."""
    geometry, capsule, positions = setup.world.geometry, setup.scene.capsule, frames["position"]
    drops = drop_feet(geometry, capsule, positions)
    if (again := drops.began_inside.copy()).any():
        for whole, part in zip(drops, drop_feet(geometry, capsule, positions[again], slop), strict=True):
            whole[again] = part
    plain = ~drops.began_inside & (drops.standable | ~(drops.gap <= RESTING))
    frames["gap"], frames["on_wall"] = np.maximum(drops.gap, 0.0), False
    frames["depth"] = np.fmax(-drops.gap * drops.normal[:, 1], 0.0).clip(max=0.99 * slop) * again
    frames["supported"] = drops.standable  # The reach is applied once the gaps are final.
    frames["over_slope_limit"] = _is_over_slope_limit(setup, drops, plain & (drops.gap <= RESTING + slop))
    untold = np.isnan(frames["tilt"]) & frames["grounded"] & drops.standable & ~has(frames, Channel.PROBE)
    frames["tilt"][untold] = tilts(drops.normal[untold])
    return np.flatnonzero(~(plain & are_clear(geometry, capsule, positions, slop)))


def _is_over_slope_limit(setup: Setup, drops: Drops, resting: Flags) -> Flags:
    geometry, over = setup.world.geometry, np.zeros(len(resting), bool)
    if limits_slopes(setup):
        owners, places = np.unique(drops.owner[resting], return_inverse=True)
        limits = np.array([geometry.colliders[owner].slope_limit for owner in owners.tolist()])
        over[resting] = tilts(drops.normal[resting]) > limits[places] + ANGLE_SLOP
        over[over] = [
            geometry.face_at(drops.hit(each, geometry)) is not None for each in np.flatnonzero(over).tolist()
        ]
    return over


def _measure_singly(setup: Setup, frames: Frames, indices: Ints) -> None:
    """Of very many frames whose geometry is inexact anyway, those that lie together share a measurement."""
    if not len(indices):
        return
    geometry, capsule, positions = setup.world.geometry, setup.scene.capsule, frames["position"][indices]
    cells, size = positions.view(complex)[:, 0], TOUCHING
    if not has(frames, Channel.GEOMETRY).all():
        # A sample shows, at little cost, that the cells are still far too small.
        for stride in (len(cells) // (4 * _MOST_MEASURED_SINGLY) + 1, 1):
            while len(np.unique(cells[::stride])) > _MOST_MEASURED_SINGLY:
                cells, size = np.round(positions / size).view(complex)[:, 0], 2 * size
    _, firsts, shared = np.unique(cells, return_index=True, return_inverse=True)
    found = [measure_clearance(geometry, capsule.at(each)) for each in positions[firsts].tolist()]
    for name, values in zip(("gap", "depth", "on_wall"), zip(*found, strict=True), strict=True):
        frames[name][indices] = np.array(values)[shared]


def _judge_by_assumed_reach(setup: Setup, frames: Frames) -> None:
    """With no probe on record, a flag is wrong only beyond all doubt. On a ledge or in a wedge, both do."""
    frames["flag_is_wrong"], unprobed = False, ~has(frames, Channel.PROBE) & ~frames["unposed"]
    frames["supported"][frames["unposed"]] = frames["grounded"][frames["unposed"]]
    if not unprobed.any():
        return
    capsule, grounded = setup.scene.capsule, frames["grounded"]
    slop = assumed_slop(capsule, frames)
    reach = ASSUMED_REACH * radius_for_events(capsule) + slop
    standing = (frames["gap"] <= slop) & ~frames["on_wall"]
    held = (frames["gap"] <= reach) & ~frames["on_wall"]
    for side in (-1, 1):  # The game's ledge, or its true position, may be a little to one side.
        suspects = np.flatnonzero(unprobed & grounded & ~held)
        for posed, places in posings(setup, frames, suspects):
            some = suspects[places]
            moved = frames["position"][some] + (2 * side * slop, slop)
            beside = drop_feet(posed.world.geometry, capsule, moved, slop)
            held[some] = (beside.gap <= reach + slop) & (beside.standable | ~frames["on_wall"][some])
    off_edge = unprobed & grounded & ~held & frames["by_platform"] & ~(frames["gap"] <= capsule.height)
    held[off_edge] = [may_have_brushed(setup, frames, index) for index in np.flatnonzero(off_edge).tolist()]
    frames["flag_is_wrong"] = unprobed & np.where(grounded, ~held, standing)
    frames["supported"][unprobed] = held[unprobed]


def _is_suspect(frames: Frames) -> Flags:
    """Where the probe and the controller agree, and the gap beneath the feet speaks against them."""
    grounded, touching = frames["grounded"], frames["gap"] <= frames["skin"] + NOTICEABLE
    # Ground may be within reach, although a body that keeps a margin never touches it.
    in_reach = frames["supported"] & ~frames["on_wall"] & (frames["gap"] <= frames["reach"] + frames["skin"])
    unsupported = (~touching | frames["on_wall"]) & ~in_reach
    suspect: Flags = np.where(grounded, unsupported, touching & (frames["velocity"][:, 1] <= 0))
    suspect &= has(frames, Channel.PROBE) & (frames["verdict"] == grounded)
    return suspect


def _is_certainly_wrong(setup: Setup, frame: Frames, before: Vec2) -> bool:
    """Does the geometry require the other flag, both where the probe ran and where the frame ended?"""
    geometry, body = setup.world.geometry, setup.scene.capsule
    grounded, reach, skin = bool(frame["grounded"]), float(frame["reach"]), float(frame["skin"])
    probed, end = (body.at(frame[name].tolist()) for name in ("probe_position", "position"))
    if any(required_flag(setup, pose, reach, skin) in (None, grounded) for pose in (probed, end)):
        return False
    if not (grounded and frame["flag_is_swept"]):
        return True
    margin = (end.position - before).length + skin + NOTICEABLE
    touched = geometry.contacts(end.parts[0].shape, end.feet, margin)
    # The tip of a post has no face that is a floor, and may still have borne the body as the move began.
    left = geometry.contacts(end.parts[0].shape, body.at(before).feet, skin + NOTICEABLE)
    normals = [(each.face.normal, each) for each in touched] + [(each.normal, each) for each in left]
    return not any(is_floor(setup, normal, each.face.collider) for normal, each in normals)


def required_flag(setup: Setup, pose: Capsule, reach: float, skin: float) -> bool | None:
    """What the grounded flag must be at a pose. None if either will do, as for a body that is sunk."""
    geometry = setup.world.geometry
    if overlapped_by(geometry, pose):
        return None
    support = judged_support(geometry, pose)
    flag = required_verdict(geometry, pose, support, reach, skin, ledges=setup.scene.strict_ledges)
    # Godot's own limit may make a wall of a face that the scene lets a body stand on.
    if flag and support and support.spot == "face":
        return is_floor(setup, support.contact.normal, support.contact.collider) or None
    return flag
