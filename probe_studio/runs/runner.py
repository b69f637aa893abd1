"""The seam between planning runs and playing them. Walks, fixes and checks know nothing beyond it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from probe_studio.controllers.step import Setup
from probe_studio.probes.probe import ProbeError
from probe_studio.runs.recording import Recording, simulate
from probe_studio.runs.run import Run
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Input


class RanBy(NamedTuple):
    """Who moved the body. Every report takes it from here, and all that the game showed is certain."""

    by: Literal["game", "model"]
    engine: str | None  # Such as "Godot 4.6.3", or our model's name. A log does not name its engine.


A_LOG = RanBy("game", None)


class Recorder(Protocol):
    """A run in the making, for a caller that cannot wait: no call takes more than a few milliseconds."""

    ending: str

    @property
    def count(self) -> int: ...

    @property
    def run(self) -> Run: ...

    @property
    def is_waiting(self) -> bool:
        """A game has yet to answer. Until it does, `play` only looks for that answer."""

    def switch_setup(self, setup: Setup) -> None: ...

    def play(self, pressed: Input) -> None: ...

    def play_script(self) -> Iterator[None]: ...

    def close(self) -> None: ...


class Runner(Protocol):
    def run(self, setup: Setup, scripts: Sequence[Script]) -> Iterator[Run]:
        """Yields the run of each script, in order. `measure` fills in what recorded frames lack."""

    def replay(self, setup: Setup, scripts: Sequence[Script]) -> Iterator[Run]:
        """As `run`, for runs that are to be believed and explained. A game takes no short cut in these."""

    def record(self, setup: Setup, script: Script, played: Run | None = None, count: int = 0) -> Recorder:
        """With `played`, it goes on from the first `count` frames of that run."""

    def can_run(self, setup: Setup) -> bool:
        """Can it play this changed scene? A real game cannot take on every change that a model can."""

    def ran_by(self, setup: Setup) -> RanBy:
        """Callers ask this once the runs have been played."""


class SimRunner:
    """Plays scripts with the setup's own controller, in this process."""

    def run(self, setup: Setup, scripts: Sequence[Script]) -> Iterator[Run]:
        return (simulate(setup, script) for script in scripts)

    def replay(self, setup: Setup, scripts: Sequence[Script]) -> Iterator[Run]:
        return self.run(setup, scripts)

    def record(self, setup: Setup, script: Script, played: Run | None = None, count: int = 0) -> Recorder:
        return Recording.resumed(played, count) if played else Recording(setup, script)

    def can_run(self, setup: Setup) -> bool:
        return True

    def ran_by(self, setup: Setup) -> RanBy:
        return RanBy("model", setup.controller.name)


def runner_of(setup: Setup) -> Runner:
    runner: Runner = setup.controller.runner or SimRunner()
    return runner


def is_real_game(setup: Setup) -> bool:
    return runner_of(setup).ran_by(setup).by == "game"


def run_scripts(setup: Setup, scripts: Sequence[Script], *, replaying: bool = False) -> Iterator[Run]:
    """Raises ProbeError at the first run in which the user's code fails."""
    runner = runner_of(setup)
    for run in (runner.replay if replaying else runner.run)(setup, scripts) if scripts else ():
        if run.failed:
            raise ProbeError(run.ending)
        yield run


def run_once(setup: Setup, script: Script) -> Run:
    """A failure of the user's code is the run's ending."""
    return next(runner_of(setup).replay(setup, [script]))
