"""What the search needs of a real game, beyond what any runner does."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, Protocol, runtime_checkable

from probe_studio.controllers.step import Setup
from probe_studio.runs.run import Run
from probe_studio.runs.runner import runner_of
from probe_studio.runs.scripts import Script


class Edit(NamedTuple):
    """The one line of a game's files that makes a change."""

    file: str  # From the project's folder.
    number: int
    text: str  # The line has no indent.
    under: str = ""  # The line is a new one of this node or resource. Otherwise it replaces the old.
    title: str = ""  # What to do, where that is not to set a value.

    @property
    def how(self) -> str:
        if self.under:
            return f"add line {self.number} to {self.file}, under {self.under}"
        return f"change line {self.number} of {self.file}"


@runtime_checkable
class TunableGame(Protocol):
    def edit_for(self, setup: Setup, setting: str, value: float) -> Edit | None:
        """None if no one line decides the setting, as when a script works it out in every frame."""

    def ground_shift(self, setup: Setup) -> float:
        """The furthest that the settings move any ground, in metres. Infinite if some comes or goes."""

    def run_each(self, plays: Sequence[tuple[Setup, Script]]) -> Iterator[Run]:
        """As `Runner.run`, for runs of different settings."""


def game_of(setup: Setup) -> TunableGame | None:
    runner = setup.controller.runner
    return runner if runner and isinstance(runner, TunableGame) else None


def run_each(plays: Sequence[tuple[Setup, Script]]) -> Iterator[Run]:
    """The plays share one runner. A game plays them all at once, so that no core waits."""
    if plays and (game := game_of(plays[0][0])):
        return game.run_each(plays)
    batches = (
        (setup, [script for _, script in some]) for setup, some in groupby(plays, lambda each: each[0])
    )
    return (run for setup, scripts in batches for run in runner_of(setup).run(setup, scripts))
