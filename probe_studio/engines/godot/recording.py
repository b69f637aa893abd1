"""A run of the game in the making, a frame at a time, as the keyboard or a rerun plays it."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from threading import Thread

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.engines.godot.detail import Detail
from probe_studio.engines.godot.engine import Engine, GameQuit, Json, close_engines
from probe_studio.engines.godot.executable import GameError
from probe_studio.engines.godot.frames import details_of, ending_text, measured_frames
from probe_studio.engines.godot.game import ask_engine
from probe_studio.engines.godot.playing import QUIT, Playable, Played, play_request, rows_of
from probe_studio.runs.frames import blank_frames, inputs_of
from probe_studio.runs.run import Run
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Held, Input, packed, unpacked

_LONGEST_WAIT = 0.006  # Seconds. A reply that takes longer is looked for at the next call.
_MOST_AT_ONCE = 120  # Frames. A reply of this many is read and measured within a frame of the window.


class _LiveGame:
    """A fresh engine with all of the game on, and the thread that waits for it."""

    def __init__(self, playable: Playable, setup: Setup, script: Script) -> None:
        self._playable, self._script = playable, script._replace(stop=None)
        self.played = Played(setup, ())  # This is settled once there is a reply.
        self._thread, self._is_closed = ThreadPoolExecutor(1), False
        self._engine: Engine | None = None

    def ask(self, inputs: tuple[Held, ...]) -> Future[Json]:
        return self._thread.submit(self._reply_to, inputs)

    def close(self) -> None:
        """Ending the process also ends the wait for a game that hangs."""
        self._is_closed = True
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._engine:
            Thread(target=self._engine.close).start()

    def _reply_to(self, inputs: tuple[Held, ...]) -> Json:
        game, opening = self._playable.game, {}
        if self._engine is None:
            opening = self._playable.opening(self.played.setup, quiet=False)
            self.played = self._playable.with_level_as_built(self.played.setup, opening)
            close_engines()  # Reading the level may have left one idle.
            self._engine = Engine(game.godot, game.copy)
        if self._is_closed:
            self._engine.close()
            return QUIT
        script, units = self._script._replace(inputs=inputs), self.played.setup.scene.units
        request = play_request(opening, game, script, units, detailed=True)
        try:
            return ask_engine(self._engine, game, request).reply
        except GameQuit:
            return QUIT


class GameRecording:
    """A game cannot be wound back, so to go on from an earlier frame it is played again from the start."""

    def __init__(
        self, playable: Playable, setup: Setup, script: Script, played: Run | None, count: int
    ) -> None:
        self._playable, self._script, self.setup = playable, script, setup
        self.ending, self._fell_out, self._failed = "", False, False
        self._game: _LiveGame | None = None
        self._begin(played, count)

    @property
    def count(self) -> int:
        return len(self._earlier.frames) if self._earlier else self._count

    @property
    def is_waiting(self) -> bool:
        return bool(self._asked or self._owed)

    @property
    def run(self) -> Run:
        earlier, outcome = self._earlier, (self.ending, self._fell_out, self._failed)
        if earlier:
            known = earlier.details, earlier.given
            return Run(earlier.setup, earlier.frames, self._script, earlier.memories, 0, *outcome, *known)
        built = self._built or self.setup
        known = self._details, None if built is self.setup else self.setup
        return Run(built, self._store[: self._count], self._script, None, 0, *outcome, *known)

    def switch_setup(self, setup: Setup) -> None:
        """The game takes a change only as it starts, so the frames so far are played again."""
        if not self.setup.is_like(setup):
            self._begin(self.run, self.count)
            self.setup = setup

    def play(self, pressed: Input) -> None:
        """Adds a frame, or sets `ending`, or is left waiting."""
        if not self.is_waiting:
            self._owed.append(pressed)
        self._go_on()

    def play_script(self) -> Iterator[None]:
        """Yields every few milliseconds, so that a caller can pause there."""
        self._owed.extend(unpacked(self._script.inputs))
        with closing(self):
            while self.is_waiting:
                self._go_on()
                yield

    def close(self) -> None:
        if self._game:
            self._game.close()
        self._game = None
        self._asked: tuple[Future[Json], Sequence[Held]] | None = None
        self._owed = deque[Input]()  # The inputs that the game has not been given yet.

    def _begin(self, played: Run | None, count: int) -> None:
        self.close()
        self._store, self._count, self._details = blank_frames(0), 0, list[Detail]()
        self._earlier: Run | None = None  # These frames stand in until the game has played them again.
        self._built: Setup | None = None  # A changed value may make the game build other ground.
        if played and count:
            self._earlier = replace(played, frames=played.frames[:count])
            self._owed.extend(inputs_of(self._earlier.frames))

    def _go_on(self) -> None:
        self._game = game = self._game or _LiveGame(self._playable, self.setup, self._script)
        if self._asked is None:
            inputs = packed(self._owed.popleft() for _ in range(min(len(self._owed), _MOST_AT_ONCE)))
            self._asked = game.ask(inputs), inputs
        reply, asked_for = self._asked
        if not wait([reply], _LONGEST_WAIT).done:
            return
        self._asked = None
        try:
            self._add(reply.result(), asked_for, game.played)
        except GameError as error:
            self.ending, self._failed = str(error), True
        if self.ending:
            self.close()
        if not (self._owed or self._failed):
            self._earlier = None

    def _add(self, reply: Json, inputs: Sequence[Held], played: Played) -> None:
        rows, first, self._built = rows_of(reply), self._count, played.setup
        script = self._script._replace(inputs=tuple(inputs))
        self._count += len(rows)
        if self._count > len(self._store):
            self._store = np.concatenate([self._store, blank_frames(self._count)])
        self._store[first : self._count] = measured_frames(played, script, reply, self._store[:first])
        self._details += details_of(reply, rows, self._playable.game.copy)
        self.ending, self._fell_out = ending_text(reply["ending"], self._count), reply["ending"] == "fell-out"
