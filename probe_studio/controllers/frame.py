"""The world as a controller is given it, for one frame."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from probe_studio.physics.sweep import sweep_body
from probe_studio.physics.world import World
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe, ProbeError, ProbeRun, run_probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.steps import Cast, Group, Role, Shift
from probe_studio.tracing.tracer import Tracer


class FrameTracer(Tracer):
    """Beside a probe's casts, it can run the chosen probe, and sweep and move the body."""

    def __init__(self, scene: Scene, world: World, probe: Probe) -> None:
        super().__init__(world, scene.units)
        self._probe, self.probe_settings = probe, probe.settings_in(scene)
        self.runs: list[ProbeRun] = []

    def probe(self, capsule: Capsule, why: str, reach: float | None = None) -> ProbeRun:
        """Raises ProbeError if a user's probe fails."""
        settings = self.probe_settings | ({} if reach is None else {"reach": reach})
        run = run_probe(self._probe, self._world, capsule, settings, self.units)
        if run.error:
            raise ProbeError(run.error)
        self.runs.append(run)
        self.steps.append(
            Group(
                "probe", f"Probe, {why}", run.ground.reason, run.steps, capsule.position, run.ground.grounded
            )
        )
        return run

    def conclude(self, probe: Probe, capsule: Capsule, settings: Mapping[str, float], ground: Ground) -> None:
        """A controller that finds the ground by itself gives its verdict, to be judged as a probe's is."""
        self.runs.append(ProbeRun(probe, capsule, settings, ground, tuple(self.steps), self.hits))

    def sweep(self, capsule: Capsule, way: Vec2, limit: float) -> float:
        """How far the body can go before it meets anything that it does not already touch."""
        (shape, lift), hit = sweep_body(self.geometry, capsule, way, limit)
        origin = capsule.position + (0.0, lift)
        self.steps.append(Cast("sweep", "Sweep", shape, origin, way, limit, (hit,) if hit else ()))
        return hit.distance if hit else limit

    def shift(self, role: Role, title: str, capsule: Capsule, to: Vec2) -> Capsule:
        """Returns the capsule in its new place."""
        if to != capsule.position:
            self.steps.append(Shift(role, title, capsule.position, to))
        return capsule.at(to)

    @contextmanager
    def group(self, role: Role, title: str, text: str) -> Iterator[None]:
        """The steps that are taken meanwhile become one group. With none, there is no group."""
        first = len(self.steps)
        yield
        if inner := tuple(self.steps[first:]):
            self.steps[first:] = [Group(role, title, text, inner)]

    @property
    def chosen_probe(self) -> Probe:
        return self._probe
