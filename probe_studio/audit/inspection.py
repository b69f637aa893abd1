"""One probe's run at one pose, beside what the geometry says of it."""

from typing import NamedTuple

from probe_studio.audit.judge import Fault, Truth, find_faults, find_truth
from probe_studio.common.errors import UserError
from probe_studio.controllers.frame import BodyState, Setup
from probe_studio.controllers.step import advance
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import PROBES, run_in_scene
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe, ProbeError, ProbeRun, run_probe
from probe_studio.scene.model import Scene
from probe_studio.scene.player import Input
from probe_studio.scene.units import Units


class Inspection(NamedTuple):
    run: ProbeRun
    truth: Truth
    faults: tuple[Fault, ...]
    lost: Ground | None  # Ground beneath a wall that the probe did not find. It is not a certain fault.

    def remark(self, units: Units) -> str:
        """What is wrong, in one line. Empty if nothing is."""
        if self.run.error:
            return ""
        if self.faults:
            return f"Certainly wrong: {'; '.join(fault.describe(units) for fault in self.faults)}."
        if self.truth.overlapped:
            return f"The capsule is inside {self.truth.overlapped[0].quoted}, so this answer is not judged."
        if self.lost and self.lost.collider:
            return (
                f"Floor lost: {self.lost.collider.quoted} is {units.length(self.lost.distance or 0.0)} below."
            )
        return ""


def inspect(scene: Scene, world: World, probe: Probe, truth: Truth | None = None) -> Inspection:
    run = run_in_scene(scene, world, probe)
    truth = truth or find_truth(world, scene.capsule)
    lost = None
    if not run.ground.grounded and not run.error and truth.support and truth.support.spot == "wall":
        exact = run_probe(PROBES["exact"], world, scene.capsule, {"reach": run.settings["reach"]}).ground
        lost = exact if exact.grounded else None
    return Inspection(run, truth, find_faults(world, run, truth), lost)


def inspect_frame(setup: Setup, body: BodyState, pressed: Input) -> Inspection | None:
    """The last run of the probe in a frame of play, with all the steps of that frame."""
    try:
        frame = advance(setup, body, pressed)[1]
    except (ProbeError, UserError):
        return None
    run = frame.runs[-1]._replace(steps=tuple(frame.steps))
    truth = find_truth(setup.world, run.capsule)
    return Inspection(run, truth, find_faults(setup.world, run, truth), None)
