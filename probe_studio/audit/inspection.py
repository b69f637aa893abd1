"""One probe's run at one pose, beside what the geometry says of it."""

from typing import NamedTuple

from probe_studio.audit.judge import Fault, Truth, find_faults, find_truth
from probe_studio.controllers.step import FrameTrace, Setup
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import PROBES, run_in_scene
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe, ProbeRun, run_probe
from probe_studio.scene.model import Scene
from probe_studio.scene.units import Units
from probe_studio.tracing.steps import Step


class Inspection(NamedTuple):
    run: ProbeRun
    truth: Truth
    faults: tuple[Fault, ...]
    lost: Ground | None  # Ground beneath a wall that the probe did not find. It is not a certain fault.
    steps: tuple[Step, ...]  # In play, they are those of the whole frame that the run was part of.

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
    return Inspection(run, truth, find_faults(world, run, truth), lost, run.steps)


def inspect_frame(setup: Setup, frame: FrameTrace) -> Inspection:
    """The frame's last run of the probe or, if the controller ran none, one at the frame's end."""
    scene, world, probe = setup
    run = (
        frame.runs[-1]
        if frame.runs
        else run_in_scene(scene, world, probe, scene.capsule.at(frame.state.position))
    )
    truth = find_truth(world, run.capsule)
    return Inspection(run, truth, find_faults(world, run, truth), None, frame.steps)
