"""One traced frame, as a cause reads it, and the cause that comes of it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import FrameTrace, Setup, advance
from probe_studio.physics.clearance import Clearance, measure_clearance
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.game_probe import GameProbe, settings_in_use
from probe_studio.runs.causes.reasons import UNKNOWN, Descent, Reason, reason
from probe_studio.runs.causes.wording import sentence_of
from probe_studio.runs.terrain import beneath
from probe_studio.runs.terrain.lips import Lip
from probe_studio.scene.ground_check import FURTHEST, LENGTHS
from probe_studio.scene.model import Collider
from probe_studio.scene.player import Input
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.vector import Vec2, tilt
from probe_studio.tracing.stages import stages_of
from probe_studio.tracing.steps import Fact, Note, Shift, Step, StepGroup, StepKey, flatten

MILD_VALUES = 3  # So many of the values that a setting is varied to are near its own, and they come first.
CastsAt = Callable[[int], Sequence[Step]]  # Given the index of a frame, it gives the casts that were made.


class Cause(NamedTuple):
    """Why an event happened, as plain data that can be kept, compared and sent to another process."""

    facts: tuple[Fact | Reason, ...] = (UNKNOWN,)  # Each makes one sentence, and the first gives the code.
    units: Units = METRES
    frame: int = 0  # The frame that decided the event.
    step: int | None = None  # The index of the step at fault, among that frame's flattened steps.
    collider: Collider | None = None
    at: Vec2 | None = None  # A point of the terrain.
    lip: Lip | None = None
    stage: str | None = None  # The key of the stage that has the step.
    from_level_alone: bool = False  # No model followed the game, so the cause rests on no steps.
    frame_number: int | None = None  # Where it is shown beside another frame, the text names its own.

    @property
    def code(self) -> str:
        return self.facts[0].code

    @property
    def values(self) -> dict[str, Any]:
        """The numbers and the colliders of the first fact, by name."""
        first = self.facts[0]
        return first.values if isinstance(first, Reason) else vars(first)

    @property
    def settings(self) -> tuple[str, ...]:
        """The settings of the controller or the probe that the facts name."""
        return tuple(dict.fromkeys(name for fact in self.facts for name in fact.settings))

    @property
    def blames_a_cast(self) -> bool:
        """Then `step` is that one cast, and not the stage that it is part of."""
        casts = (fact.values.get("cast") for fact in self.facts if isinstance(fact, Reason))
        return self.step is not None and any(cast and cast.step == self.step for cast in casts)

    @property
    def is_known(self) -> bool:
        return UNKNOWN not in self.facts

    @property
    def text(self) -> str:
        sentences = [f"Frame {self.frame_number}:"] * (self.frame_number is not None)
        sentences += [sentence_of(fact, self.units) for fact in self.facts]
        return " ".join(sentences + ["That is from the level alone."] * self.from_level_alone)

    def led_by(self, fact: Reason) -> "Cause":
        return self._replace(facts=(fact, *self.facts))


class Evidence(NamedTuple):
    """The frame may have been played here, or played again from a row of a game's log."""

    setup: Setup
    before: BodyState
    pressed: Input
    trace: FrameTrace

    @property
    def start(self) -> Vec2:
        """Where the body's own move begins, once a platform has carried it."""
        if not self.setup.world.geometry.platforms:
            return self.before.position
        shifts = (step for step, _ in flatten(self.trace.steps) if isinstance(step, Shift))
        return [self.before.position, *(each.end for each in shifts if each.role == "carry")][-1]

    @property
    def motion(self) -> Vec2:
        return self.trace.state.position - self.start

    @property
    def direction(self) -> int:
        return self.pressed.move or (1 if (self.motion.x or self.before.velocity.x) >= 0 else -1)

    @property
    def uses_move_and_slide(self) -> bool:
        """Did `move_and_slide` give the flag, under the usual script or under the user's own?"""
        slid = any(run.probe.uses_move_and_slide for run in self.trace.runs)
        return slid and self.setup.controller.uses_move_and_slide

    def clearance(self, position: Vec2) -> Clearance:
        return measure_clearance(self.setup.world.geometry, self.setup.scene.capsule.at(position))

    def ground(self, position: Vec2) -> Hit | None:
        return beneath(self.setup, position, self.clearance(position).depth)

    def descent(self, beyond: float = 0.0) -> Descent | None:
        """How fast the face beneath falls away, if that is by more than `beyond` in a frame."""
        under, geometry = self.ground(self.trace.state.position), self.setup.world.geometry
        if under is None or under.normal.x * self.direction <= 0 or not geometry.face_at(under):
            return None
        speed, angle = abs(self.trace.state.velocity.x), tilt(under.normal)
        drop = speed * self.setup.dt * math.tan(math.radians(angle))
        return Descent(speed, angle, drop, beyond) if drop > beyond else None

    def replayed(self, pressed: Input | None = None, /, **settings: float) -> "Evidence | None":
        """The frame with other keys, or other settings of the controller or the probe. None if it fails."""
        setup, pressed = self.setup, pressed or self.pressed
        for name, value in settings.items():
            own = any(each.name == name for each in setup.controller.parameters)
            owner = setup.controller if own else setup.probe
            setup = replace(setup, scene=owner.with_settings(setup.scene, {name: value}))
        try:
            return Evidence(setup, self.before, pressed, advance(setup, self.before, pressed))
        except UserError:
            return None

    def differs_from(self, other: "Evidence | None") -> bool:
        """Does the other frame end elsewhere, or with the other flag?"""
        if other is None:
            return False
        after, instead = self.trace.state, other.trace.state
        return (instead.position - after.position).length > ROUNDING or instead.grounded != after.grounded

    def variations(self, *, flags_only: bool = False) -> Iterator[tuple[str, Iterator["Evidence"]]]:
        """The frame with other values of each setting: a user's controller's, and any probe's that ran."""
        controller, probe, scene = self.setup.controller, self.setup.probe, self.setup.scene
        values = probe.settings_in(scene) if any(run.probe is probe for run in self.trace.runs) else {}
        if values and isinstance(probe, GameProbe):
            used = (name for name in settings_in_use(scene.ground_check) if name in LENGTHS and name != "x")
            values = {name: values[name] for name in used if abs(values[name]) < FURTHEST / 32}
        values |= controller.settings_in(scene) if controller.is_users else {}
        for name, value in values.items():
            if name != "frame_rate" and (isinstance(value, bool) or not flags_only):
                yield name, self._replays(name, _other_values(value, scene.capsule.height))

    def _replays(self, name: str, values: list[float]) -> Iterator["Evidence"]:
        return filter(None, (self.replayed(None, **{name: value}) for value in values))

    def last_step(self, wanted: Callable[[Step], bool]) -> tuple[int, Step] | None:
        found = [(index, step) for index, (step, _) in enumerate(flatten(self.trace.steps)) if wanted(step)]
        return found[-1] if found else None

    def index_of(self, wanted: Callable[[Step], bool]) -> int | None:
        found = self.last_step(wanted)
        return found[0] if found else None

    def cause(
        self, *facts: Fact | Reason, step: int | None = None, collider: Collider | None = None
    ) -> Cause:
        return Cause(facts, self.setup.scene.units, step=step, collider=collider)

    @property
    def unknown(self) -> Cause:
        return self.cause(UNKNOWN)

    def failed_stage(self, preferring: StepKey | None = None) -> Cause | None:
        """The facts of the last stage that the controller marked as failed, with that key if any has it."""
        failed = [
            (bool(preferring) and step.key == preferring, index, step)
            for index, (step, _) in enumerate(flatten(self.trace.steps))
            if isinstance(step, StepGroup) and (step.role, step.passed) == ("stage", False)
        ]
        if not failed:
            return None
        _, index, stage = max(failed)
        return self.cause(*(stage.facts or [reason("quoted", words=f"{stage.text}.")]), step=index)

    def defect(self) -> Cause | None:
        found = self.last_step(lambda step: isinstance(step, Note) and step.is_defect)
        if found and isinstance(found[1], Note):
            return self.cause(reason("known-defect", words=found[1].text), step=found[0])
        return None

    def reported_failure(self) -> Cause:
        """A known defect or a failed stage, if the frame's steps have one."""
        return self.defect() or self.failed_stage() or self.unknown

    def placed(self, cause: Cause, index: int) -> Cause:
        """The cause with its frame, which is at `index` in its run, its stage and its place in the level."""
        under, stages = self.ground(self.start), stages_of(self.trace.steps)
        return cause._replace(
            frame=index,
            stage=next((each.key for each in stages if cause.step in each.indices), None),
            collider=cause.collider or (under and under.collider),
            at=cause.at or (under and under.point),
        )


def _other_values(value: float, height: float) -> list[float]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [2 * value or 1, value // 2, 8 * value]
    return [2 * value or height / 2, value / 4, 0.0, value + height, 16 * value]
