"""One frame of play, with any controller and any probe."""

from typing import NamedTuple

from probe_studio.controllers.catalogue import controller_of
from probe_studio.controllers.controller import BodyState, Controller
from probe_studio.controllers.frame import FrameTracer
from probe_studio.physics.world import World
from probe_studio.probes.probe import Probe, ProbeRun
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Scene
from probe_studio.scene.player import Input
from probe_studio.tracing.steps import Step

OUT_OF_THE_LEVEL = 20.0  # Metres below its lowest point.
_EDGE_OF_THE_WORLD = 0.999 * MAX_COORDINATE


class Setup(NamedTuple):
    scene: Scene
    world: World
    probe: Probe

    @property
    def controller(self) -> Controller:
        return controller_of(self.scene, self.probe)

    def is_like(self, other: "Setup") -> bool:
        """Would the same inputs give the same run?"""
        return self._subject() == other._subject()

    def _subject(self) -> object:
        return self.controller, self.probe.subject_in(self.scene, ignoring=("units", "controller"))


class FrameTrace(NamedTuple):
    state: BodyState  # The state after the frame.
    steps: tuple[Step, ...]
    runs: tuple[ProbeRun, ...]  # A controller may run its probe several times, or never.


def advance(setup: Setup, state: BodyState, pressed: Input) -> FrameTrace:
    """Raises ProbeError if a user's probe fails, and SceneError if the body leaves the world's limits."""
    scene, controller, world = setup.scene, setup.controller, FrameTracer(*setup)
    capsule, dt = scene.capsule.at(state.position), 1 / scene.player.frame_rate
    after = controller.function(world, capsule, state, pressed, dt, **controller.settings_in(scene))
    return FrameTrace(after, tuple(world.steps), tuple(world.runs))


def has_fallen_out(world: World, state: BodyState) -> bool:
    too_far = max(map(abs, state.position)) > _EDGE_OF_THE_WORLD
    return too_far or (state.velocity.y < 0 and state.position.y < world.geometry.bottom - OUT_OF_THE_LEVEL)
