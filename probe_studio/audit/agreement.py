"""What a probe says beside what is true, and whether they agree."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from probe_studio.audit.judge import (
    DISTANCE_TOLERANCE,
    FAULT_TITLES,
    WALL_TOLERANCE,
    Fault,
    Truth,
    floor_to_find,
)
from probe_studio.physics.certainty import is_borderline
from probe_studio.physics.hit import Hit
from probe_studio.physics.sweep import penetration_depth
from probe_studio.physics.tolerances import TOUCHING
from probe_studio.physics.world import World
from probe_studio.probes.exact import exact
from probe_studio.probes.ground import Ground
from probe_studio.probes.narration import state_text
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.body import Capsule
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.narration import name_of
from probe_studio.tracing.stages import blame
from probe_studio.tracing.tracer import SilentTracer

Outcome = Literal["agree", "differ", "unjudged"]

MOVEMENT = "movement"  # The movement is guilty where a frame is at fault, but not its probe.

_SHALLOW = 0.1  # Radii. A controller's pushback may leave a body this far inside the level.
_RESTING = 6 * DISTANCE_TOLERANCE  # A body rests on ground that is this near, as it does on a usual skin.


class Agreement(NamedTuple):
    outcome: Outcome
    finding: str  # A few words, such as "sinks 0.207 m".
    explanation: str
    true: Ground  # What lies beneath the feet, however far down. It is the same for every probe.
    at: Vec2 | None = None  # Where to mark a difference that does not lie at the feet's first contact.
    guilty: str | None = None  # The idea of the stage at which the probe went wrong, if its trace tells.
    out_of_reach: bool = False  # There is ground, and the probe is right not to find it.

    @property
    def true_state(self) -> str:
        """Whether a body above the ground is grounded depends on the reach, so the truth does not say."""
        if self.true.distance is None:
            return "No ground"
        if self.true.distance <= _RESTING:
            return state_text(self.true)
        return "Ground below" if self.true.grounded else "Wall below"

    @property
    def heading(self) -> str:
        if self.out_of_reach:
            return "Correct: the ground is out of its reach"
        wrong = f"The body {self.finding}" if self.guilty == MOVEMENT else f"Wrong: {self.finding}"
        return {"agree": "Agrees with the truth", "unjudged": "Not judged"}.get(self.outcome, wrong)


def true_ground(world: World, capsule: Capsule) -> Ground:
    return exact(SilentTracer(world), capsule, math.inf)


def is_within(true: Ground, reach: float) -> bool:
    return true.grounded and (true.distance or 0.0) <= reach + TOUCHING


def compare(world: World, run: ProbeRun, truth: Truth, faults: Sequence[Fault], units: Units) -> Agreement:
    agreement = _compared(world, run, truth, faults, units)
    if agreement.outcome == "differ" and (why := cast_at_fault(world, run, faults, units)):
        agreement = agreement._replace(explanation=f"{agreement.explanation} {why}".strip())
    if agreement.outcome == "differ" and not run.error and (blamed := blame(run.steps)):
        return agreement._replace(guilty=blamed[0], explanation=blamed[1] or agreement.explanation)
    return agreement


def cast_at_fault(world: World, run: ProbeRun, faults: Sequence[Fault], units: Units) -> str:
    """For a user's probe whose verdict is wrong, a sentence on the cast that made it so."""
    if not (run.probe.is_users and any(each.kind in ("false-ground", "false-air") for each in faults)):
        return ""
    from probe_studio.runs.causes.own_casts import cause_at_pose  # The window starts sooner without it.

    cause = cause_at_pose(world.geometry, run, units)
    return cause.text if cause else ""


def _compared(world: World, run: ProbeRun, truth: Truth, faults: Sequence[Fault], units: Units) -> Agreement:
    said, support, reach = run.ground, truth.support, run.settings["reach"]
    true = true_ground(world, run.capsule)
    gap, in_reach = true.distance or 0.0, is_within(true, reach + run.skin)

    floor = (
        Hit(true.point, true.normal, gap, true.collider)
        if true.point and true.normal and true.collider
        else None
    )

    def named() -> str:
        return name_of(floor, world.geometry) if floor else ""

    def differ(finding: str, explanation: str) -> Agreement:
        return Agreement("differ", finding, explanation, true, true.point)

    def unjudged(explanation: str) -> Agreement:
        return Agreement("unjudged", "not judged", explanation, true)

    if run.error:
        return Agreement("differ", "the probe failed", "", true)
    if faults and support and support.spot == "wedge" and not said.grounded:
        why = "Each side is too steep, but the two together hold the body up. The probe refuses each alone."
        return Agreement("differ", faults[0].label(units), why, true)
    if (
        faults
        and support
        and support.spot == "wall"
        and faults[0].kind == "false-ground"
        and support.drop <= reach + run.skin
    ):
        why = f"The feet meet only a wall, and no floor is within its reach of {units.length(reach)}."
        return Agreement("differ", "stands on a wall", why, true)
    by_a_wall = support is not None and support.spot == "wall" and in_reach and not truth.overlapped
    if by_a_wall and not said.grounded:
        return differ(
            FAULT_TITLES["false-air"].lower(),
            f"A wall hides {named()}, which is {units.length(gap)} below the feet.",
        )
    if faults:
        finding = ", ".join(fault.label(units) for fault in faults)
        why = " ".join(fault.explain(units) for fault in faults)
        return differ(finding, why) if faults[0].floor else Agreement("differ", finding, why, true)
    if truth.overlapped:
        shallow = penetration_depth(world.geometry, run.capsule) < _SHALLOW * run.capsule.radius
        skipped = any(
            each is true.collider and not each.one_way for cast in run.casts for each in cast.skipped
        )
        if shallow and skipped and in_reach and said.collider is not true.collider:
            why = f"The feet are on {named()}, but the cast starts inside that collider and never sees it."
            return differ(FAULT_TITLES["false-air"].lower(), why)
        return unjudged(f"The body is inside {truth.overlapped[0].quoted}, where no answer is certain.")
    if by_a_wall:
        error = 0.0 if said.distance is None else gap - said.distance - run.skin
        if error > WALL_TOLERANCE:
            hanging = Fault("hovers", error, floor=floor)
            return differ(hanging.label(units), hanging.explain(units))
        if error < -WALL_TOLERANCE or (said.distance is None and not floor_to_find(world, run, truth)):
            return unjudged("Beside a wall, a probe may find other ground than the nearest.")
    elif support and support.spot == "ledge" and in_reach and not said.grounded and not truth.ledge_counts:
        return unjudged("On a ledge a game may choose either verdict.")
    elif said.grounded != in_reach or (support and in_reach and is_borderline(support)):
        return unjudged("This spot lies on the border between two right answers.")
    if true.grounded and not in_reach:
        return Agreement("agree", "ground out of its reach", "", true, out_of_reach=True)
    return Agreement("agree", "agrees", "", true)
