"""A run of the game in the making, a frame at a time, as the keyboard or a rerun plays it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.engines.godot.engine import Engine, GameQuit, Json, release, take
from probe_studio.engines.godot.executable import GameError
from probe_studio.engines.godot.frames import details_of, ending_text, measured_frames
from probe_studio.engines.godot.game import ask_engine
from probe_studio.engines.godot.model import Detail
from probe_studio.engines.godot.playing import QUIT, Playable, play_request, rows_of
from probe_studio.runs.frames import blank_frames, inputs_of, position_at
from probe_studio.runs.run import Run
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Held, Input, packed, unpacked


class GameRecording:
    """A game cannot be wound back, so to go on from an earlier frame it is played again from the start."""

    def __init__(
        self, playable: Playable, setup: Setup, script: Script, played: Run | None, count: int
    ) -> None:
        self._playable, self._script, self.setup = playable, script, setup
        self._frames = played.frames[:count] if played else blank_frames(0)
        self._details: list[Detail] = []
        self._engine: Engine | None = None
        self._played = setup  # Its level is the one that the game built.
        self.ending, self._fell_out, self._failed = "", False, False

    @property
    def count(self) -> int:
        return len(self._frames)

    @property
    def run(self) -> Run:
        outcome = self.ending, self._fell_out, self._failed
        return Run(self.setup, self._frames, self._script, None, 0, *outcome, self._details or None)

    def switch_setup(self, setup: Setup) -> None:
        """The game takes a change only as it starts, so the frames so far are played again."""
        if not self.setup.is_like(setup):
            self.close()
            self.setup = setup

    def play(self, pressed: Input) -> None:
        """Adds a frame, or sets `ending`."""
        try:
            if self._engine is None:
                self._start([*packed(inputs_of(self._frames)), Held(*pressed)])
            else:
                self._go_on({}, [Held(*pressed)])
        except GameError as error:
            self.ending, self._failed = str(error), True
        if self.ending:
            self.close()

    def play_script(self) -> Iterator[None]:
        """Yields after each frame, so that a caller can pause there."""
        for pressed in unpacked(self._script.inputs):
            self.play(pressed)
            yield
            if self.ending:
                return
        self.close()

    def close(self) -> None:
        if self._engine:
            release(self._engine)
        self._engine = None

    def _start(self, inputs: Sequence[Held]) -> None:
        game, opening = self._playable.game, self._playable.opening(self.setup, quiet=False)
        self._played = self._playable.with_level_as_built(self.setup, opening)
        self._frames, self._details, self._engine = blank_frames(0), [], take(game.godot, game.copy)
        self._go_on(opening, inputs)

    def _go_on(self, opening: Json, inputs: Sequence[Held]) -> None:
        assert self._engine
        game, script, reply = self._playable.game, Script(self._script.start, tuple(inputs)), QUIT
        request = play_request(opening, game.launch, script, self.setup.scene.units, detailed=True)
        with suppress(GameQuit):
            reply = ask_engine(self._engine, game, request).reply
        rows, before = rows_of(reply), position_at(self._frames, -1) if self.count else script.start
        added = measured_frames(self._played, rows, inputs, before, self.count)
        self._frames = np.concatenate([self._frames, added])
        self._details += details_of(reply, rows)
        self.ending, self._fell_out = ending_text(reply["ending"], self.count), reply["ending"] == "fell-out"
