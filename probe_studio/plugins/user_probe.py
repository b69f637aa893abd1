"""A user's own probe: a Python file, which runs in a worker process and is used like any other probe."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Any

from probe_studio.common.worker import deadline
from probe_studio.physics.world import World
from probe_studio.plugins.probe_code import ProbeCode
from probe_studio.plugins.user_code import UserSource
from probe_studio.plugins.user_file import Proxy, UserFile
from probe_studio.probes import near_far
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe, ProbeError, ProbeRun
from probe_studio.scene.body import Capsule
from probe_studio.scene.units import Units
from probe_studio.tracing.tracer import Tracer

if TYPE_CHECKING:
    from probe_studio.plugins.code.watching import Watched

ANSWER_WITHIN = 2.0  # Seconds.

_TEMPLATE_HEAD = '''"""A probe of your own, begun as a copy of near-far. Saving this file reloads it.

`probe` is called with the world and the capsule. Each cast that it makes is drawn and listed, and each
argument with a number, True or False for its default can be changed in the Probe tab. One that is marked
`Length` is shown there in the scene's pixels, and arrives here in metres. probe_studio also has `Speed`,
`Acceleration`, `Angle`, `Count` and `Number`.
"""
'''


def template() -> str:
    source = inspect.getsource(near_far)
    return _TEMPLATE_HEAD + source[source.index("\nimport ") :]


class UserProbe(UserFile):
    """`probe` is a new object after each load."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, ProbeCode)
        self.probe = Probe(path.name, "Your own probe", Proxy(self, None), is_users=True)

    def load(self) -> None:
        proxy, described = self._load(ANSWER_WITHIN)
        summary, parameters = described or (self.probe.summary, self.probe.parameters)
        self.probe = self.probe._replace(summary=summary, function=proxy, parameters=parameters)

    def run(self, proxy: Proxy, /, *arguments: Any, **settings: float) -> Ground:
        world, capsule = arguments
        reply = self._call_in(self.path.name, world, _run_probe, proxy, world.units, capsule, settings)
        ground, world.steps, world.hits = reply
        if isinstance(ground, ProbeError):
            raise ground
        return ground  # type: ignore[no-any-return]

    def watch(self, run: ProbeRun, world: World, units: Units) -> "Watched":
        """That run again, line by line. It may be from before the file was last loaded."""
        from probe_studio.plugins.code.watching import Watched  # A start needs none of this.

        proxy = run.probe.function
        assert isinstance(proxy, Proxy)
        try:
            request = proxy, proxy.source, units, run.capsule, dict(run.settings)
            watched: Watched = self._call_in(self.path.name, Tracer(world), _watch_probe, *request)
        except ProbeError as error:
            return Watched(self.path, self.text, error=str(error), error_line=self.problem_line)
        return watched


def _watch_probe(
    world: World,
    code: ProbeCode,
    source: UserSource,
    units: Units,
    capsule: Capsule,
    settings: dict[str, float],
) -> "Watched":
    from probe_studio.plugins.code.watching import watch

    with deadline(2 * source.answer_within, capsule.position):  # Being watched must not get a probe stopped.
        return watch(source.path, source.text, code, code.parameters, Tracer(world, units), capsule, settings)


def _run_probe(
    world: World, code: ProbeCode, units: Units, capsule: Capsule, settings: dict[str, float]
) -> object:
    tracer = Tracer(world, units)
    try:
        ground: Ground | ProbeError = code(tracer, capsule, **settings)
    except ProbeError as error:
        ground = error
    return ground, tracer.steps, tracer.hits
