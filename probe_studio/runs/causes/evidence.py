"""One traced frame, as a cause reads it, and the cause that comes of it."""

from collections.abc import Callable
from typing import NamedTuple

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import FrameTrace, Setup
from probe_studio.physics.clearance import Clearance, measure_clearance
from probe_studio.physics.hit import Hit
from probe_studio.runs.terrain import beneath
from probe_studio.runs.terrain.lips import Lip
from probe_studio.scene.model import Collider
from probe_studio.scene.player import Input
from probe_studio.scene.units import trimmed
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.stages import stages_of
from probe_studio.tracing.steps import Group, Note, Step, flatten

UNKNOWN = "The steps of this frame do not show why."


class Cause(NamedTuple):
    text: str
    frame: int = 0  # The frame that decided the event.
    step: int | None = None  # The index of the guilty step in the `flatten` of that frame's steps.
    collider: Collider | None = None
    at: Vec2 | None = None  # A point of the terrain.
    settings: tuple[str, ...] = ()  # The settings of the controller or the probe that the text names.
    lip: Lip | None = None
    stage: str | None = None  # The key of the stage that has the step.

    @property
    def is_known(self) -> bool:
        return UNKNOWN not in self.text


class Evidence(NamedTuple):
    """The frame may have been played here, or played again from a row of a game's log."""

    setup: Setup
    before: BodyState
    pressed: Input
    trace: FrameTrace

    @property
    def motion(self) -> Vec2:
        return self.trace.state.position - self.before.position

    @property
    def way(self) -> int:
        return self.pressed.move or (1 if (self.motion.x or self.before.velocity.x) >= 0 else -1)

    @property
    def slides_as_godot(self) -> bool:
        """Did `move_and_slide` give the flag, under the usual script or under the user's own?"""
        slid = any(run.probe.uses_move_and_slide for run in self.trace.runs)
        return slid and self.setup.controller.uses_move_and_slide

    def clearance(self, position: Vec2) -> Clearance:
        return measure_clearance(self.setup.world.geometry, self.setup.scene.capsule.at(position))

    def ground(self, position: Vec2) -> Hit | None:
        return beneath(self.setup, position, self.clearance(position).depth)

    def last_step(self, wanted: Callable[[Step], bool]) -> tuple[int, Step] | None:
        found = [(index, step) for index, (step, _) in enumerate(flatten(self.trace.steps)) if wanted(step)]
        return found[-1] if found else None

    def index_of(self, wanted: Callable[[Step], bool]) -> int | None:
        found = self.last_step(wanted)
        return found[0] if found else None

    def failed_stage(self, preferring: str = "") -> Cause | None:
        """The words of the last stage that the controller marked as failed, with that title if any has it."""
        failed = [
            (step.title.startswith(preferring), index, step.text)
            for index, (step, _) in enumerate(flatten(self.trace.steps))
            if isinstance(step, Group) and (step.role, step.passed) == ("stage", False)
        ]
        if not failed:
            return None
        _, index, text = max(failed)
        return Cause(f"{text}.", step=index)

    def defect(self) -> Cause | None:
        found = self.last_step(lambda step: isinstance(step, Note) and step.is_a_defect)
        return Cause(found[1].text, step=found[0]) if found and isinstance(found[1], Note) else None

    def own_account(self) -> Cause:
        """Whatever the frame's steps themselves say went wrong."""
        return self.defect() or self.failed_stage() or Cause(UNKNOWN)

    def stage_of(self, step: int | None) -> str | None:
        return next((each.key for each in stages_of(self.trace.steps) if step in each.indices), None)

    def length(self, metres: float) -> str:
        units = self.setup.scene.units
        if units.pixels_per_metre == 1:
            return units.length(metres)
        pixels = metres * units.pixels_per_metre
        return f"{trimmed(pixels, 3 if abs(pixels) < 0.1 else 2)} px"

    def speed(self, metres_a_second: float) -> str:
        units = self.setup.scene.units
        return f"{trimmed(abs(metres_a_second) * units.pixels_per_metre, 1)} {units.symbol}/s"


def degrees(angle: float) -> str:
    return f"{trimmed(angle, 1)}°"
