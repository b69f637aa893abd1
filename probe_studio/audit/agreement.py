"""What a probe says beside what is true, and whether they agree."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from probe_studio.audit.judge import DISTANCE_TOLERANCE, Fault, Truth
from probe_studio.physics.certainty import is_borderline
from probe_studio.physics.hit import Hit
from probe_studio.physics.sweep import penetration_depth
from probe_studio.physics.world import World
from probe_studio.probes.exact import run_exact
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.narration import name_of
from probe_studio.tracing.stages import blame

Outcome = Literal["agree", "differ", "unjudged"]

MOVEMENT = "movement"  # The movement is guilty where a frame is at fault, but not its probe.

_SHALLOW = 0.1  # Radii. A controller's pushback may leave a body this far inside the level.
_HANGING = 5 * DISTANCE_TOLERANCE  # A probe may stop this short of the floor beneath a wall.


class Agreement(NamedTuple):
    outcome: Outcome
    finding: str  # A few words, such as "sinks 0.207 m".
    explanation: str
    true: Ground  # The geometry's own answer, at the probe's reach and skin.
    at: Vec2 | None = None  # Where to mark a difference that is not one of the judge's faults.
    guilty: str | None = None  # The idea of the stage at which the probe went wrong, if its trace tells.

    @property
    def heading(self) -> str:
        wrong = f"The body {self.finding}" if self.guilty == MOVEMENT else f"Wrong: {self.finding}"
        return {"agree": "Agrees with the truth", "unjudged": "Not judged"}.get(self.outcome, wrong)


def compare(world: World, run: ProbeRun, truth: Truth, faults: Sequence[Fault], units: Units) -> Agreement:
    agreement = _compared(world, run, truth, faults, units)
    if agreement.outcome == "differ" and not run.error and (blamed := blame(run.steps)):
        return agreement._replace(guilty=blamed[0], explanation=blamed[1] or agreement.explanation)
    return agreement


def _compared(world: World, run: ProbeRun, truth: Truth, faults: Sequence[Fault], units: Units) -> Agreement:
    said, support, reach = run.ground, truth.support, run.settings["reach"]
    true = run_exact(world, run.capsule, reach + run.skin, units).ground
    gap = true.distance or 0.0

    def floor() -> str:
        point, normal, collider = true.point, true.normal, true.collider
        if not (point and normal and collider):
            return ""
        return name_of(Hit(point, normal, gap, collider), world.geometry)

    def differ(finding: str, explanation: str) -> Agreement:
        return Agreement("differ", finding, explanation, true, true.point)

    def unjudged(explanation: str) -> Agreement:
        return Agreement("unjudged", "not judged", explanation, true)

    if run.error:
        return Agreement("differ", "the probe failed", "", true)
    if faults and support and support.spot == "wedge" and not said.grounded:
        why = "Each side is too steep, but the two together hold the body up. The probe refuses each alone."
        return Agreement("differ", faults[0].label(units), why, true)
    if faults:
        finding = ", ".join(fault.label(units) for fault in faults)
        return Agreement("differ", finding, " ".join(fault.explain(units) for fault in faults), true)
    if truth.overlapped:
        shallow = penetration_depth(world.geometry, run.capsule) < _SHALLOW * run.capsule.radius
        skipped = any(
            each is true.collider and not each.one_way for cast in run.casts for each in cast.skipped
        )
        if shallow and skipped and true.grounded and said.collider is not true.collider:
            why = f"The feet are on {floor()}, but the cast starts inside that collider and never sees it."
            return differ("ground skipped", why)
        return unjudged(f"The body is inside {truth.overlapped[0].quoted}, where no answer is certain.")
    if support and support.spot == "wall" and true.grounded:
        if not said.grounded:
            return differ(
                "floor lost", f"A wall hides {floor()}, which is {units.length(gap)} below the feet."
            )
        error = 0.0 if said.distance is None else gap - said.distance - run.skin
        if error > _HANGING:
            return differ(
                f"hangs {units.length(error)}",
                f"The body would stay on the wall, {units.length(error)} above {floor()}.",
            )
        if error < -_HANGING or said.distance is None:
            return unjudged("Beside a wall, a probe may find other ground than the nearest.")
    elif (
        support and support.spot == "ledge" and true.grounded and not said.grounded and not truth.ledge_counts
    ):
        return unjudged("On a ledge a game may choose either verdict.")
    elif said.grounded != true.grounded or (support and true.grounded and is_borderline(support)):
        return unjudged("This spot lies on the border between two right answers.")
    return Agreement("agree", "agrees", "", true)
