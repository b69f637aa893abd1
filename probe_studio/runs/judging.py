"""What the geometry says of played frames, for the events to go by.

Many frames are measured at once, and only the few that those numbers leave in doubt are looked at singly.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import Setup
from probe_studio.physics.certainty import is_past_an_edge, required_verdict_at
from probe_studio.physics.clearance import (
    RESTING,
    Clearance,
    Drops,
    are_clear,
    drop_the_feet,
    measure_clearance,
    rolls_round_a_corner,
)
from probe_studio.physics.sweep import penetration_depth
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.probes.probe import ProbeRun
from probe_studio.runs.frames import Frames
from probe_studio.runs.spans import Flags, delayed
from probe_studio.runs.terrain import is_floor
from probe_studio.runs.terrain.ledges import is_a_step_down
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import ANGLE_SLOP, tilts

SNAP = 0.2  # Radii.
_LONGEST_ROLL = 0.5  # Of the body's height. A longer pull is a jolt, whatever the ground is like.


class Probing(NamedTuple):
    """Where and how a probe ran. Keeping its whole run until it is judged would keep the collector busy."""

    capsule: Capsule
    reach: float
    skin: float
    by_the_engine: bool


# The states before and after a frame, and the probing at its start.
Played = tuple[BodyState, BodyState, Probing | None]


def probing_of(run: ProbeRun) -> Probing:
    return Probing(run.capsule, run.settings["reach"], run.skin, run.probe.shares_settings)


def judge_frames(setup: Setup, frames: Frames, played: Sequence[Played]) -> None:
    """Fills in the measured fields of frames that follow one another, in place."""
    geometry, capsule, start = setup.world.geometry, setup.scene.capsule, played[0][0]
    drops = drop_the_feet(geometry, capsule, frames["position"])
    plain = ~drops.began_inside & (drops.standable | ~(drops.gap <= RESTING))
    _measure(setup, frames, drops, plain)
    if frames["number"][0] == 0:  # A buried start is pushed out within its first frame.
        frames["depth"][0] = max(frames["depth"][0], penetration_depth(geometry, capsule.at(start.position)))
    frames["over_the_limit"] = frames["rolling"] = frames["stepped_off"] = frames["flag_is_wrong"] = False

    if setup.scene.player.slope_limiting and setup.controller.uses_player_settings:
        for index in np.flatnonzero(plain & _rests_over_the_limit(setup, drops)).tolist():
            frames["over_the_limit"][index] = geometry.face_at(drops.hit(index, geometry)) is not None
    for index in np.flatnonzero(_may_roll(setup, frames, start)).tolist():
        before, after, _ = played[index]
        rolls = rolls_round_a_corner(geometry, capsule.at(after.position), before.position)
        frames["rolling"][index] = rolls or _rolls_off_a_step(setup, before, after, frames[index])
    for index in np.flatnonzero(delayed(frames["grounded"], start.grounded) & ~frames["grounded"]).tolist():
        if probing := played[index][2]:
            frames["stepped_off"][index] = is_past_an_edge(geometry, probing.capsule, probing.reach)
    for index in np.flatnonzero(_flag_is_suspect(frames, played, plain & drops.standable)).tolist():
        before, after, probing = played[index]
        if probing and _flag_is_wrong(setup, probing, after):
            frames["flag_is_wrong"][index] = not _brushed_a_floor(setup, probing, before, after)


def _measure(setup: Setup, frames: Frames, drops: Drops, plain: Flags) -> None:
    geometry, capsule, positions = setup.world.geometry, setup.scene.capsule, frames["position"]
    frames["gap"], frames["depth"], frames["on_a_wall"] = np.maximum(drops.gap, 0.0), 0.0, False
    clearances = frames[list(Clearance._fields)]
    for index in np.flatnonzero(~(plain & are_clear(geometry, capsule, positions, ROUNDING / 2))).tolist():
        clearances[index] = measure_clearance(geometry, capsule.at(positions[index].tolist()))


def _rests_over_the_limit(setup: Setup, drops: Drops) -> Flags:
    colliders = setup.world.geometry.colliders
    resting: Flags = drops.gap <= RESTING
    limits = np.array([colliders[owner].slope_limit for owner in drops.owner[resting].tolist()])
    resting[resting] = tilts(drops.normal[resting]) > limits + ANGLE_SLOP
    return resting


def _may_roll(setup: Setup, frames: Frames, start: BodyState) -> Flags:
    """A snap differs by SNAP from a smaller rise, so a rise of half of that or less needs no excuse."""
    capsule, heights = setup.scene.capsule, frames["position"][:, 1]
    rise, stride = heights - delayed(heights, start.position.y), np.abs(frames["velocity"][:, 0]) * setup.dt
    sharp: Flags = (2 * np.abs(rise) > SNAP * capsule.radius) & (rise <= stride)
    sharp &= frames["grounded"] & (not capsule.is_box)
    return sharp


def _rolls_off_a_step(setup: Setup, before: BodyState, after: BodyState, frame: Frames) -> bool:
    """The arc round a corner ends upright, so feet that keep to the ground cover the last of it at once."""
    capsule, drop = setup.scene.capsule, before.position.y - after.position.y
    if not (before.grounded and SNAP * capsule.radius < drop <= _LONGEST_ROLL * capsule.height + NOTICEABLE):
        return False
    earlier = measure_clearance(setup.world.geometry, capsule.at(before.position))
    skin, ends = setup.probe.skin(setup.scene), ((earlier.gap, earlier.depth), (frame["gap"], frame["depth"]))
    rests = all(gap <= skin + RESTING and depth <= NOTICEABLE for gap, depth in ends)
    return rests and is_a_step_down(setup, before.position, after.position)


def _brushed_a_floor(setup: Setup, probing: Probing, before: BodyState, after: BodyState) -> bool:
    """An engine's own flag tells of a touch anywhere along the frame's move, and not of where that ended."""
    if not (after.grounded and probing.by_the_engine):
        return False
    capsule = probing.capsule.at(after.position)
    margin = (after.position - before.position).length + probing.skin + NOTICEABLE
    return any(
        is_floor(setup, each.face.normal, each.face.collider)
        for each in setup.world.geometry.contacts(capsule.parts[0].shape, capsule.feet, margin)
    )


def _flag_is_suspect(frames: Frames, played: Sequence[Played], over_ground: Flags) -> Flags:
    """Where the probe and the controller agree, and the gap beneath the feet speaks against them."""
    reaches = np.array([probing.reach if probing else math.nan for _, _, probing in played])
    skins = np.array([probing.skin if probing else math.nan for _, _, probing in played])
    grounded, touching = frames["grounded"], frames["gap"] <= skins + NOTICEABLE
    # Ground may be within reach, although a body that keeps a margin never touches it.
    in_reach = over_ground & (frames["gap"] <= reaches + skins)
    unsupported = (~touching | frames["on_a_wall"]) & ~in_reach
    suspect: Flags = np.where(grounded, unsupported, touching & (frames["velocity"][:, 1] <= 0))
    suspect &= frames["verdict"] == grounded
    return suspect


def _flag_is_wrong(setup: Setup, probing: Probing, body: BodyState) -> bool:
    """Is the flag certainly wrong, both where the probe ran and where the frame ended?"""
    geometry, ledges = setup.world.geometry, setup.scene.strict_ledges
    return all(
        required_verdict_at(geometry, pose, probing.reach, probing.skin, ledges=ledges) is (not body.grounded)
        for pose in (probing.capsule, probing.capsule.at(body.position))
    )
