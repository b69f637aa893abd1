"""One frame of play, with any controller and any probe."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from probe_studio.controllers.catalogue import controller_of
from probe_studio.controllers.controller import BodyState, Controller
from probe_studio.controllers.frame import FrameTracer
from probe_studio.physics.world import World
from probe_studio.probes.probe import Probe, ProbeRun
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Scene
from probe_studio.scene.player import Input
from probe_studio.tracing.steps import Step

FALL_OUT_DEPTH = 20.0  # Metres below its lowest point.
_WORLD_LIMIT = 0.999 * MAX_COORDINATE


@dataclass(frozen=True, eq=False)
class Setup:
    """All that decides a run, beside its start and its inputs."""

    scene: Scene
    world: World
    probe: Probe
    override: Controller | None = None  # This controller runs in place of the scene's.

    @cached_property
    def controller(self) -> Controller:
        return self.override or controller_of(self.scene, self.probe)

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return self.controller.arguments_in(self.scene)

    @cached_property
    def dt(self) -> float:
        return 1 / self.controller.settings_in(self.scene)["frame_rate"]

    @cached_property
    def silent_world(self) -> FrameTracer:
        """Every silent frame uses this one, so that a frame need not ask again what the last one found."""
        world = FrameTracer(self.scene, self.world, self.probe)
        world.silent = True
        return world

    def at(self, time: float) -> "Setup":
        """The same setup, with its world at that time."""
        if (world := self.world.at(time)) is self.world:
            return self
        posed = Setup(self.scene, world, self.probe, self.override)
        vars(posed).update(controller=self.controller, arguments=self.arguments, dt=self.dt)
        return posed

    def is_like(self, other: "Setup") -> bool:
        """Would the same inputs give the same run?"""
        return self._subject == other._subject

    @cached_property
    def _subject(self) -> object:
        # A controller with settings in pixels also computes in them.
        in_pixels = any(each.in_pixels for each in self.controller.parameters)
        ignored = "units", "controller", "controller_settings", "player"
        scale = in_pixels and self.scene.units.pixels_per_metre
        return self.controller, self.arguments, scale, self.probe.subject_in(self.scene, ignored)


class FrameTrace(NamedTuple):
    state: BodyState  # The state after the frame.
    steps: tuple[Step, ...]
    runs: tuple[ProbeRun, ...]  # A controller may run its probe several times, or never.


def advance(
    setup: Setup, state: BodyState, pressed: Input, time: float | None = None, *, silent: bool = False
) -> FrameTrace:
    """The frame meets the platforms as they are at `time`, or else as the setup's world has them.

    A `silent` frame has the same motion and verdicts, with no steps and no reasons.

    Raises ProbeError if a user's probe fails, and SceneError if the body leaves the world's limits.
    """
    if silent and not setup.controller.is_users:  # A user's controller may read its own trace.
        world = setup.silent_world
        world.steps, world.runs = [], []
    else:
        world = FrameTracer(setup.scene, setup.world, setup.probe)
    if world.geometry.platforms:
        world.begin_frame(setup.world.geometry.time if time is None else time, setup.dt)
    capsule = world.body_at(state.position)
    after = setup.controller.function(world, capsule, state, pressed, setup.dt, **setup.arguments)
    return FrameTrace(after, tuple(world.steps), tuple(world.runs))


def has_fallen_out(world: World, state: BodyState) -> bool:
    x, y = state.position
    too_far = not (abs(x) <= _WORLD_LIMIT and abs(y) <= _WORLD_LIMIT)
    return too_far or (state.velocity.y < 0 and y < world.geometry.bottom - FALL_OUT_DEPTH)
