"""Running a probe once more at a pose, to watch its lines."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from probe_studio.physics.world import World
from probe_studio.plugins.code.recording import Call, LineRecorder
from probe_studio.plugins.code.statements import outline_of
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import ProbeError, ProbeRun
from probe_studio.scene.body import Capsule
from probe_studio.scene.units import Units
from probe_studio.tracing.parameters import Parameter
from probe_studio.tracing.tracer import Tracer


class Watched(NamedTuple):
    path: Path
    text: str
    root: Call | None = None  # There is none if the file could not be run.
    statements: Mapping[int, int] = {}  # For each line of a statement, this has the first.
    loops: frozenset[int] = frozenset()  # The lines of `for` statements.
    is_whole: bool = True  # If not, the probe ran on after the record ends.
    ground: Ground | None = None
    error: str = ""
    error_line: int = 0  # The line at which the file failed to load.

    def matches(self, run: ProbeRun) -> bool:
        """A user's probe may keep state, or draw random numbers."""
        if self.ground is None or run.error:
            return bool(self.error) == bool(run.error)
        return self.ground.state == run.ground.state and self.ground[2:5] == run.ground[2:5]


def watch_builtin(run: ProbeRun, world: World, units: Units) -> Watched:
    function = run.probe.function
    source = Path(function.__code__.co_filename), _text_of(function)
    return watch(*source, function, run.probe.parameters, Tracer(world, units), run.capsule, run.settings)


def watch(
    path: Path,
    text: str,
    function: Callable[..., Ground],
    parameters: tuple[Parameter, ...],
    tracer: Tracer,
    capsule: Capsule,
    settings: Mapping[str, float],
) -> Watched:
    """`text` is what was compiled under the name of `path`."""
    outline = outline_of(text, parameters)
    recorder, ground, error = LineRecorder(str(path), outline, tracer), None, ""
    try:
        with recorder.watching():
            ground = function(tracer, capsule, **settings)
    except ProbeError as failure:
        error = str(failure)
        recorder.blame(failure.__context__)
    firsts = {line: statement.lines.start for line, statement in outline.statements.items()}
    loops = frozenset(line for line, statement in outline.statements.items() if statement.is_for)
    return Watched(path, text, recorder.root, firsts, loops, recorder.is_whole, ground, error)


@cache
def _text_of(function: Callable[..., Ground]) -> str:
    return "".join(inspect.findsource(function)[0])
