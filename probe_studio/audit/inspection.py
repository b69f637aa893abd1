"""One probe's run at one pose, beside what the geometry says of it."""

from collections.abc import Sequence
from typing import NamedTuple

from probe_studio.audit.agreement import MOVEMENT, Agreement, compare
from probe_studio.audit.judge import Fault, Truth, find_faults, truth_in
from probe_studio.common.wording import EVENT_TITLES
from probe_studio.controllers.step import FrameTrace, Setup
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import run_in_scene
from probe_studio.probes.probe import Probe, ProbeRun
from probe_studio.runs.causes import Cause
from probe_studio.runs.events import MEANINGS
from probe_studio.scene.model import Scene
from probe_studio.tracing.stages import Stage, stages_of
from probe_studio.tracing.steps import Step


class Inspection(NamedTuple):
    run: ProbeRun
    truth: Truth
    faults: tuple[Fault, ...]
    agreement: Agreement
    steps: tuple[Step, ...]  # In play, they are those of the whole frame that the run was part of.
    stages: list[Stage]
    in_an_event: bool = False
    decided_by: str | None = None  # The key of a stage, in the frame that decided the event.

    @property
    def in_play(self) -> bool:
        return self.steps is not self.run.steps

    def during(self, events: Sequence[str], cause: Cause | None = None) -> "Inspection":
        """A frame that is part of an event is at fault, even if the probe's last answer in it was right."""
        if not events:
            return self
        agreement = self.agreement._replace(finding=EVENT_TITLES[events[0]].lower())
        if agreement.outcome != "differ":
            agreement = agreement._replace(
                outcome="differ", explanation=f"{MEANINGS[events[0]]}.", guilty=MOVEMENT
            )
        if cause:
            lead = "" if cause.is_known else f"{agreement.explanation} "
            agreement = agreement._replace(explanation=lead + cause.text)
        return self._replace(agreement=agreement, in_an_event=True, decided_by=cause.stage if cause else None)


def inspect(scene: Scene, world: World, probe: Probe, truth: Truth | None = None) -> Inspection:
    run = run_in_scene(scene, world, probe)
    return _judged(scene, world, run, truth or truth_in(scene, world, run.capsule), run.steps)


def inspect_frame(setup: Setup, frame: FrameTrace) -> Inspection:
    """The frame's last run of the probe or, if the controller ran none, one at the frame's end."""
    scene, world, probe = setup.scene, setup.world, setup.probe
    run = (
        frame.runs[-1]
        if frame.runs
        else run_in_scene(scene, world, probe, scene.capsule.at(frame.state.position))
    )
    return _judged(scene, world, run, truth_in(scene, world, run.capsule), frame.steps)


def _judged(scene: Scene, world: World, run: ProbeRun, truth: Truth, steps: tuple[Step, ...]) -> Inspection:
    faults = find_faults(world, run, truth)
    return Inspection(
        run, truth, faults, compare(world, run, truth, faults, scene.units), steps, stages_of(steps)
    )
