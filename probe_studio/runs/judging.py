"""What the geometry says of one played frame, for the events to go by."""

from typing import NamedTuple

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import Setup
from probe_studio.physics.certainty import is_past_an_edge, required_verdict_at
from probe_studio.physics.clearance import RESTING, Clearance, measure_clearance, rolls_round_a_corner
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.probes.probe import ProbeRun
from probe_studio.runs.terrain import is_floor
from probe_studio.runs.terrain.ledges import is_a_step_down
from probe_studio.scene.body import Capsule

SNAP = 0.2  # Radii.
_LONGEST_ROLL = 0.5  # Of the body's height. A longer pull is a jolt, whatever the ground is like.


class Judgement(NamedTuple):
    rolling: bool  # Its height changed sharply, but only as round feet went round a corner.
    stepped_off: bool = False  # It lost the ground because the ground had ended.
    misjudged: bool = False  # The probe and the controller agree, and the geometry says otherwise.


def judge_frame(
    setup: Setup,
    before: BodyState,
    after: BodyState,
    run: ProbeRun | None,
    body: Capsule,
    clearance: Clearance,
) -> Judgement:
    """`run` is the probe's at the start of the frame. `body` and its `clearance` are as the frame ends."""
    geometry = setup.world.geometry
    rise, stride = after.position.y - before.position.y, abs(after.velocity.x) * setup.dt
    # A snap differs by SNAP from a smaller rise, so a rise of half of that or less needs no excuse.
    may_roll = after.grounded and 2 * abs(rise) > SNAP * body.radius and rise <= stride
    rolling = may_roll and rolls_round_a_corner(geometry, body, before.position)
    rolling = rolling or _rolls_off_a_step(setup, before, after, clearance)
    if run is None:
        return Judgement(rolling)
    lost = before.grounded and not after.grounded
    stepped_off = lost and is_past_an_edge(geometry, run.capsule, run.settings["reach"])
    misjudged = _is_misjudged(setup, run, after, clearance) and not _brushed_a_floor(
        setup, run, before, after
    )
    return Judgement(rolling, stepped_off, misjudged)


def _rolls_off_a_step(setup: Setup, before: BodyState, after: BodyState, clearance: Clearance) -> bool:
    """The arc round a corner ends upright, so feet that keep to the ground cover the last of it at once."""
    capsule, drop = setup.scene.capsule, before.position.y - after.position.y
    if capsule.is_a_box or not (before.grounded and after.grounded):
        return False
    if not SNAP * capsule.radius < drop <= _LONGEST_ROLL * capsule.height + NOTICEABLE:
        return False
    earlier = measure_clearance(setup.world.geometry, capsule.at(before.position))
    skin = setup.probe.skin(setup.scene)
    rests = all(each.gap <= skin + RESTING and each.depth <= NOTICEABLE for each in (earlier, clearance))
    return rests and is_a_step_down(setup, before.position, after.position)


def _brushed_a_floor(setup: Setup, run: ProbeRun, before: BodyState, after: BodyState) -> bool:
    """An engine's own flag tells of a touch anywhere along the frame's move, and not of where that ended."""
    if not (after.grounded and run.probe.shares_settings):
        return False
    capsule = run.capsule.at(after.position)
    margin = (after.position - before.position).length + run.skin + NOTICEABLE
    return any(
        is_floor(setup, each.face.normal, each.face.collider)
        for each in setup.world.geometry.contacts(capsule.parts[0].shape, capsule.feet, margin)
    )


def _is_misjudged(setup: Setup, run: ProbeRun, body: BodyState, clearance: Clearance) -> bool:
    """Is the flag certainly wrong, both where the probe ran and where the frame ended?"""
    if body.grounded and clearance.over_ground and clearance.gap <= run.settings["reach"] + run.skin:
        return False  # Ground is within reach, although a body that keeps a margin never touches it.
    touching = clearance.gap <= run.skin + NOTICEABLE
    suspect = (not touching or clearance.on_a_wall) if body.grounded else touching and body.velocity.y <= 0
    if not suspect or run.ground.grounded != body.grounded:  # Nearly every frame, and far quicker.
        return False
    geometry, reach, ledges = setup.world.geometry, run.settings["reach"], setup.scene.strict_ledges
    return all(
        required_verdict_at(geometry, pose, reach, run.skin, ledges=ledges) is (not body.grounded)
        for pose in (run.capsule, run.capsule.at(body.position))
    )
