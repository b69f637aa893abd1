"""The user's game as a runner."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from probe_studio.audit.fixes.game import Edit
from probe_studio.controllers.controller import Controller
from probe_studio.controllers.step import Setup
from probe_studio.engines.godot.causes import game_cause, with_sources
from probe_studio.engines.godot.causes.frame import Baseline
from probe_studio.engines.godot.engine import GameQuit, Json, on_every_core
from probe_studio.engines.godot.executable import GameError
from probe_studio.engines.godot.frames import details_of, ending_text, measured_frames
from probe_studio.engines.godot.game import ask
from probe_studio.engines.godot.model import game_frame
from probe_studio.engines.godot.playing import QUIT, Playable, Played, ground_digest, play_request, rows_of
from probe_studio.engines.godot.recording import GameRecording
from probe_studio.probes.godot4 import PROBE
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.events import Event
from probe_studio.runs.frames import blank_frames
from probe_studio.runs.run import Run
from probe_studio.runs.runner import RanBy
from probe_studio.runs.scripts import Script
from probe_studio.scene.model import GAME_CONTROLLER
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Parameter


class GameRunner(NamedTuple):
    playable: Playable
    body: tuple[str, Vec2 | None]  # The shape and the size of the game's own player.
    usual: Baseline

    def run(self, setup: Setup, scripts: Sequence[Script]) -> Iterator[Run]:
        """Hazards and enemies are off, so that a run is of the level and the player."""
        return self.run_each([(setup, each) for each in scripts])

    def replay(self, setup: Setup, scripts: Sequence[Script]) -> Iterator[Run]:
        """Each run has a process of its own, in which all of the game is on."""
        return self._runs([(setup, each) for each in scripts], replaying=True)

    def run_each(self, plays: Sequence[tuple[Setup, Script]]) -> Iterator[Run]:
        return self._runs(plays, replaying=False)

    def edit_for(self, setup: Setup, setting: str, value: float) -> Edit | None:
        knob = next((each for each in self.playable.knobs if each.parameter.name == setting), None)
        return knob and knob.edit(value, setup.scene.units)

    def ground_shift(self, setup: Setup) -> float:
        return self.playable.ground_shift(setup)

    def record(
        self, setup: Setup, script: Script, played: Run | None = None, count: int = 0
    ) -> GameRecording:
        return GameRecording(self.playable, setup, script, played, count)

    def can_run(self, setup: Setup) -> bool:
        body = setup.scene.capsule
        return (body.shape, body.size) == self.body and ground_digest(
            setup.scene.colliders
        ) == self.playable.ground

    def ran_by(self, setup: Setup) -> RanBy:
        return RanBy("game", self.playable.game.godot.title)

    def cause_of(self, run: Run, event: Event, index: int) -> Cause:
        """A runner whose runs have details explains them. `index` is that of the deciding frame."""
        return game_cause(run, event, index, self.usual)

    def with_sources(self, cause: Cause) -> Cause:
        """Adds where the game's files have what a ride's cause blames."""
        return with_sources(cause, self.playable.knobs)

    def _runs(self, plays: Sequence[tuple[Setup, Script]], *, replaying: bool) -> Iterator[Run]:
        game = self.playable.game
        openings = dict[Setup, tuple[Json, Played] | GameError]()
        for setup in dict.fromkeys(each for each, _ in plays):
            try:
                opening = self.playable.opening(setup, quiet=not replaying)
                openings[setup] = opening, self.playable.with_level_as_built(setup, opening)
            except GameError as error:
                openings[setup] = error

        def reply_to(play: tuple[Setup, Script]) -> tuple[Json, Played] | GameError:
            setup, script = play
            if isinstance(opened := openings[setup], GameError):
                return opened
            try:
                request = play_request(opened[0], game, script, setup.scene.units, detailed=replaying)
                return ask(game, request, fresh=replaying).reply, opened[1]
            except GameQuit:
                return QUIT, opened[1]
            except GameError as error:
                return error

        for (setup, script), answer in zip(plays, on_every_core(reply_to, plays), strict=True):
            if isinstance(answer, GameError):
                yield _failed(setup, script, answer)
                continue
            reply, played = answer
            rows, ending = rows_of(reply), reply["ending"]
            yield Run(
                played.setup,
                measured_frames(played, script, reply, blank_frames(0)),
                script,
                ending=ending_text(ending, len(rows)),
                fell_out=ending == "fell-out",
                details=details_of(reply, rows, game.copy) if replaying else None,
            )


def game_controller(runner: GameRunner) -> Controller:
    """The game stands where a controller does, and its knobs are that controller's settings."""
    game, knobs = runner.playable.game, runner.playable.knobs
    rate = game.copy.tick_rate
    return Controller(
        GAME_CONTROLLER,
        "Your game",
        f"Your own scripts, in {game.godot.title}",
        game_frame,
        (
            *(each.parameter for each in knobs),
            Parameter("frame_rate", rate, rate, rate, "Physics ticks a second", "number", "Hz"),
        ),
        uses_move_and_slide=any(each.kind == "body" for each in knobs),
        builtin_probe=PROBE.name,
        runner=runner,
    )


def _failed(setup: Setup, script: Script, error: GameError) -> Run:
    return Run(setup, blank_frames(0), script, ending=str(error), failed=True)
