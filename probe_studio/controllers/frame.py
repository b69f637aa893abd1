"""The world as a controller is given it, for one frame."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext

from probe_studio.physics.hit import Hit
from probe_studio.physics.sweep import Touch, sweep_body, touches_of
from probe_studio.physics.world import World
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe, ProbeError, ProbeRun, run_on
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.vector import ORIGIN, Pair, Vec2
from probe_studio.tracing.steps import Cast, Fact, Role, Shift, StepGroup
from probe_studio.tracing.tracer import SilentTracer, Tracer

_NO_GROUP = nullcontext()


class FrameTracer(Tracer):
    """Beside a probe's casts, it can run the chosen probe, and sweep and move the body.

    While it is `silent`, the body moves just the same, but no steps and no words are made.
    """

    dt = 0.0  # Only a level with platforms sets this.
    _is_met: Callable[[Collider], bool] | None = None

    def __init__(self, scene: Scene, world: World, probe: Probe) -> None:
        super().__init__(world, scene.units)
        self.chosen_probe, self.probe_settings = probe, probe.settings_in(scene)
        self.runs: list[ProbeRun] = []
        self._latest: tuple[object, ProbeRun] | None = None  # A frame often starts where it last probed.
        self._body = scene.capsule
        self._touching: Capsule | None = None
        self._touches: list[Touch] = []

    def begin_frame(self, time: float, dt: float) -> None:
        """Poses the platforms. What the last frame found no longer holds."""
        self._world = self._world.at(time)
        self.geometry, self.dt, self._latest, self._touching = self._world.geometry, dt, None, None

    def velocity_at(self, found: Hit | Ground | None) -> Vec2:
        """The velocity of the ground at what a cast or a probe found. Still ground has none."""
        if found is None or found.collider is None:
            return ORIGIN
        return found.collider.velocity_at(found.point or found.collider.pivot, self.geometry.time, self.dt)

    def body_at(self, position: Vec2) -> Capsule:
        """The scene's body. If the last frame ended with one there, what is known of that one still holds."""
        last = self._touching
        if last and last.position == position and last.parts is self._body.parts:
            return last
        return self._body.at(position)

    def probe(self, capsule: Capsule, why: str, reach: float | None = None) -> ProbeRun:
        """Raises ProbeError if a user's probe fails."""
        asked = capsule.position, capsule, reach, self.silent
        if self._latest is None or self._latest[0] != asked or self.chosen_probe.is_users:
            self._latest = asked, self._run_probe(capsule, reach)
        self.runs.append(run := self._latest[1])
        if not self.silent:
            title, ground = f"Probe, {why}", run.ground
            self.steps.append(
                StepGroup("probe", title, ground.reason, run.steps, capsule.position, ground.grounded)
            )
        return run

    def _run_probe(self, capsule: Capsule, reach: float | None) -> ProbeRun:
        probe, settings = self.chosen_probe, self.probe_settings
        if reach is not None:
            settings = probe.settings(settings | {"reach": reach}, self.units)
        # A user's probe may read its own trace.
        kind = SilentTracer if self.silent and not probe.is_users else Tracer
        run = run_on(kind(self._world, self.units), probe, capsule, settings)
        if run.error:
            raise ProbeError(run.error)
        return run

    def conclude(
        self,
        probe: Probe,
        capsule: Capsule,
        settings: Mapping[str, float],
        ground: Ground,
        facts: tuple[Fact, ...],
    ) -> None:
        """A controller that finds the ground by itself gives its verdict, to be judged as a probe's is."""
        self.runs.append(ProbeRun(probe, capsule, settings, ground, tuple(self.steps), self.hits, "", facts))

    def touches(self, capsule: Capsule) -> list[Touch]:
        """What the body touches. Each stage of a frame asks this where the one before it ended."""
        if self._is_met:
            return [each for each in touches_of(self.geometry, capsule) if self._is_met(each.collider)]
        if capsule is not self._touching:
            self._touching, self._touches = capsule, touches_of(self.geometry, capsule)
        return self._touches

    def sweep(self, capsule: Capsule, direction: Vec2, limit: float) -> float:
        """How far the body can go before it meets anything that it does not already touch."""
        (shape, lift), hit = sweep_body(self.geometry, capsule, direction, limit, self._is_met)
        if not self.silent:
            origin = capsule.position + (0.0, lift)
            self.steps.append(Cast("sweep", "Sweep", shape, origin, direction, limit, (hit,) if hit else ()))
        return hit.distance if hit else limit

    @contextmanager
    def meeting_only(self, is_met: Callable[[Collider], bool]) -> Iterator[None]:
        """Meanwhile, `touches` and `sweep` pass through other colliders, and leave no steps."""
        silent, self.silent, self._is_met = self.silent, True, is_met
        try:
            yield
        finally:
            self.silent, self._is_met = silent, None

    def shift(self, role: Role, title: str, start: Vec2, to: Vec2) -> Vec2:
        """Records a move of the body, and returns `to`."""
        if not self.silent and to != start:
            self.steps.append(Shift(role, title, start, to))
        return to

    def note(self, title: str, text: str, at: Pair | None = None) -> None:
        if not self.silent:
            super().note(title, text, at)

    def group(self, role: Role, title: str, text: str) -> AbstractContextManager[None]:
        """The steps that are taken meanwhile become one group. With none, there is no group."""
        return _NO_GROUP if self.silent else self._group(role, title, text)

    @contextmanager
    def _group(self, role: Role, title: str, text: str) -> Iterator[None]:
        first = len(self.steps)
        yield
        if inner := tuple(self.steps[first:]):
            self.steps[first:] = [StepGroup(role, title, text, inner)]
