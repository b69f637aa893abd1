"""What a frame of play starts from, and the record that it leaves."""

from typing import NamedTuple

from probe_studio.physics.world import World
from probe_studio.probes.probe import Probe, ProbeError, ProbeRun, run_probe
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import ORIGIN, Vec2
from probe_studio.tracing.tracer import Note, Reprobe, Shift, Step

GAIN_REACH = 0.01  # Metres. A body in the air lands only on ground that is this near.


class BodyState(NamedTuple):
    position: Vec2
    velocity: Vec2 = ORIGIN
    state: str = "idle"

    @property
    def on_foot(self) -> bool:
        return self.state in ("idle", "walk")


class Setup(NamedTuple):
    scene: Scene
    world: World
    probe: Probe

    def is_like(self, other: "Setup") -> bool:
        """Would the same inputs give the same run?"""
        return self._essence() == other._essence()

    def _essence(self) -> tuple[object, ...]:
        scene, probe = self.scene, self.probe
        return (
            probe,
            probe.settings_in(scene),
            scene.player,
            scene.capsule.radius,
            scene.capsule.spheres,
            scene.colliders,
        )


class FrameTrace:
    """Filled in as a controller works: `position` is where the body has got to."""

    def __init__(self, setup: Setup, position: Vec2) -> None:
        self.scene, self.world, self._probe = setup
        self.position = position
        self.settings = setup.probe.settings_in(setup.scene)
        self.steps: list[Step] = []
        self.runs: list[ProbeRun] = []

    def probe(self, why: str, reach: float | None = None) -> ProbeRun:
        """Raises ProbeError if a user's probe fails."""
        settings = self.settings if reach is None else self.settings | {"reach": reach}
        capsule = self.scene.capsule.at(self.position)
        run = run_probe(self._probe, self.world, capsule, settings, self.scene.units)
        if run.error:
            raise ProbeError(run.error)
        self.runs.append(run)
        self.steps += [Reprobe(f"Probe, {why}", run.ground.reason, self.position), *run.steps]
        return run

    def shift(self, title: str, to: Vec2) -> None:
        if to != self.position:
            self.steps.append(Shift(title, self.position, to))
            self.position = to

    def note(self, title: str, text: str) -> None:
        self.steps.append(Note(title, text))
