"""One probe's run at one pose, beside what the geometry says of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from probe_studio.audit.agreement import MOVEMENT, Agreement, compare, is_within, true_ground
from probe_studio.audit.judge import Fault, Truth, find_faults, truth_in
from probe_studio.controllers.step import FrameTrace, Setup
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import run_in_scene
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe, ProbeRun
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.causes.resimulation import Resimulation, resimulate
from probe_studio.runs.frames import position_at
from probe_studio.runs.measure import ASSUMED_REACH, SLOP, radius_for_events
from probe_studio.runs.run import Run
from probe_studio.scene.body import Capsule
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Scene
from probe_studio.tracing.deciding import deciding_ideas
from probe_studio.tracing.stages import Stage, stages_of
from probe_studio.tracing.steps import Step


class Logged(NamedTuple):
    """What a game's log says of a frame."""

    ground: Ground  # Only the game's flag is known.
    model: Resimulation
    probed: "Inspection"  # The probe's own answer there, which is not the game's.
    is_wrong: bool  # The flag differs from the truth.


class Inspection(NamedTuple):
    run: ProbeRun
    truth: Truth
    faults: tuple[Fault, ...]  # A fault beneath a wall is left to the agreement, which marks the floor.
    agreement: Agreement
    steps: tuple[Step, ...]  # In play, they are those of the whole frame that the run was part of.
    stages: list[Stage]
    in_an_event: bool = False
    decided_by: str | None = None  # The key of a stage, in the frame that decided the event.
    logged: Logged | None = None  # With this, the agreement is that of the game's flag with the truth.
    before_blame: "Inspection | None" = None  # In an event, the probe's answer as it is judged by itself.
    held: tuple[str, ...] = ()  # In a drag, the ideas that decided a moment ago, and are still shown.
    body: Capsule | None = None  # A game's script may have given the body another shape than the scene's.

    @property
    def said(self) -> Ground:
        return self.logged.ground if self.logged else self.run.ground

    @property
    def probe_inspection(self) -> "Inspection":
        return self.logged.probed if self.logged else self.before_blame or self

    @property
    def in_play(self) -> bool:
        return self.logged is not None or self.steps is not self.run.steps

    @property
    def deciding(self) -> tuple[str, ...]:
        """The one or two ideas that decide the answer here or, if it is wrong, the one that goes wrong."""
        if self.held:
            return self.held
        ground, guilty = self.run.ground, self.agreement.guilty
        ideas = deciding_ideas(self.stages, ground.distance if ground.grounded else None)
        if self.in_play or not ideas:
            return ()
        if guilty in ideas or not any(stage.key == guilty for stage in self.stages):
            return ideas
        return (str(guilty), "filter") if ideas == ("filter",) else (str(guilty),)

    def during(self, events: Sequence[str], cause: Cause | None = None) -> "Inspection":
        """A frame that is part of an event is at fault, even if the probe's last answer in it was right."""
        if not events:
            return self
        agreement = self.agreement._replace(finding=EVENT_KINDS[events[0]].title.lower(), out_of_reach=False)
        if agreement.outcome != "differ":
            guilty = None if self.logged and events[0] in ("false-air", "false-ground") else MOVEMENT
            agreement = agreement._replace(
                outcome="differ", explanation=f"{EVENT_KINDS[events[0]].meaning}.", guilty=guilty
            )
        if cause:
            lead = "" if cause.is_known else f"{agreement.explanation} "
            agreement = agreement._replace(explanation=lead + cause.text)
        elif self.logged and self.logged.model.agrees is False:
            agreement = agreement._replace(explanation=self.logged.model.text)
        return self._replace(
            agreement=agreement,
            in_an_event=True,
            decided_by=cause.stage if cause else None,
            before_blame=self,
        )


def inspect(scene: Scene, world: World, probe: Probe, truth: Truth | None = None) -> Inspection:
    run = run_in_scene(scene, world, probe)
    return _judged(scene, world, run, truth or truth_in(scene, world, run.capsule), run.steps)


def inspect_frame(setup: Setup, frame: FrameTrace) -> Inspection:
    """The frame's last run of the probe or, if the controller ran none, one at the frame's end."""
    scene, world, probe = setup.scene, setup.world, setup.probe
    at_the_end = scene.capsule.at(frame.state.position)
    run = frame.runs[-1] if frame.runs else run_in_scene(scene, world, probe, at_the_end)
    return _judged(scene, world, run, truth_in(scene, world, run.capsule), frame.steps)


def inspect_played(run: Run, index: int) -> Inspection | None:
    """None if the frame would not go the same way again, as a user's code need not.

    A game's frame has its own steps, which say where the model disagrees.
    """
    model = resimulate(run, index)
    if not (model.evidence and (model.agrees or run.details)):
        return None
    found = inspect_frame(run.setup_at(index), model.evidence.trace)
    return found._replace(body=found.run.capsule) if run.details else found


def inspect_logged(log: Run, index: int, casts: tuple[Step, ...] = ()) -> Inspection:
    """The game's flag beside the truth. The steps are the model's, if any, and then the game's casts."""
    setup, frames = log.setup_at(index), log.frames
    scene, world, frame = setup.scene, setup.world, frames[index]
    capsule, model = scene.capsule.at(position_at(frames, index)), resimulate(log, index)
    probed = inspect(replace(scene, capsule=capsule), world, setup.probe)
    reach = (ASSUMED_REACH + SLOP) * radius_for_events(capsule) + float(frame["rounding"])
    true = true_ground(world, capsule)
    said = Ground("ground" if frame["grounded"] else "air", "")
    agreement = Agreement("agree", "agrees", "", true)
    if is_wrong := said.grounded != is_within(true, reach):
        why = "It is too brief to be an event." if frame["flag_is_wrong"] else "Either flag is right here."
        agreement = Agreement("unjudged", "not judged", why, true)
    trace = model.evidence.trace if model.evidence else None
    run = trace.runs[-1] if trace and trace.runs else probed.run
    steps = (*(trace.steps if trace else ()), *casts)
    return Inspection(
        run,
        probed.truth,
        (),
        agreement,
        steps,
        stages_of(steps),
        logged=Logged(said, model, probed, is_wrong),
    )


def _judged(scene: Scene, world: World, run: ProbeRun, truth: Truth, steps: tuple[Step, ...]) -> Inspection:
    faults = find_faults(world, run, truth)
    agreement = compare(world, run, truth, faults, scene.units)
    at_the_contact = tuple(each for each in faults if not each.floor)
    return Inspection(run, truth, at_the_contact, agreement, steps, stages_of(steps))
