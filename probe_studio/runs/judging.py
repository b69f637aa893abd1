"""What the geometry says of one played frame, for the events to go by."""

from typing import NamedTuple

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import Setup
from probe_studio.physics.certainty import is_past_an_edge, required_verdict_at
from probe_studio.physics.clearance import Clearance, rolls_round_a_corner
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.probes.probe import ProbeRun


class Judgement(NamedTuple):
    rolling: bool  # Its height changed only as round feet went round a corner.
    stepped_off: bool = False  # It lost the ground because the ground had ended.
    misjudged: bool = False  # The probe and the controller agree, and the geometry says otherwise.


def judge_frame(
    setup: Setup, before: BodyState, after: BodyState, run: ProbeRun | None, clearance: Clearance
) -> Judgement:
    """`run` is the probe's at the start of the frame, and `clearance` the body's at its end."""
    scene, geometry = setup.scene, setup.world.geometry
    rise, stride = after.position.y - before.position.y, abs(after.velocity.x) * setup.dt
    may_roll = after.grounded and abs(rise) > ROUNDING and rise <= stride
    rolling = may_roll and rolls_round_a_corner(geometry, scene.capsule.at(after.position), before.position)
    if run is None:
        return Judgement(rolling)
    lost = before.grounded and not after.grounded
    stepped_off = lost and is_past_an_edge(geometry, run.capsule, run.settings["reach"])
    return Judgement(rolling, stepped_off, _is_misjudged(setup, run, after, clearance))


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
