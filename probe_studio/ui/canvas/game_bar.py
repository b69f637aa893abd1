"""The line above a Godot level: whether our model or the user's game moves the body, and the way between."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from probe_studio.common.files import one_line
from probe_studio.common.words import as_sentence, shortened
from probe_studio.ui.controls.widgets import button, paragraph, restyle, row, tooltip
from probe_studio.ui.jobs.game_session import GameSession
from probe_studio.ui.state.studio import Studio

if TYPE_CHECKING:
    from probe_studio.engines.godot.game import Game

_LONGEST = 420  # Characters. The tooltip has the rest.
_MODEL = "This is our model of your player, not your game. “Run my game” runs its code, on a copy."
_EDITED = "The level or the body was edited here, and your game does not have that. Undo it, or run it again."


class GameBar(QWidget):
    def __init__(
        self, studio: Studio, session: GameSession, run: Callable[[], None], correct: Callable[[], None]
    ) -> None:
        super().__init__()
        self._studio, self._session = studio, session
        self.setObjectName("banner")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.text, self._progress = paragraph(), QProgressBar(minimum=0, maximum=0)
        self._progress.setFixedSize(90, 14)
        self.run = button("Run my game", run, "Its own scripts move the body, with no window of its own")
        self.run.setObjectName("primary")
        self.correct = button("Player and keys…", correct, "See what was found, and correct it")
        self.stop = button("", session.stop, "End the game, and go on with our model of your player")
        line = row(self._progress, self.text, self.correct, self.stop, self.run, margins=(12, 4), spacing=8)
        line.setStretchFactor(self.text, 1)
        self.setLayout(line)
        self.hide()
        studio.changed_throttled.connect(self._refresh)
        session.progressed.connect(self._refresh)

    def _refresh(self) -> None:
        session, game = self._session, self._studio.game
        self.setVisible((level := session.level) is not None)
        if level is None:
            return
        controller, problem = game.controller, game.problem
        is_edited = controller is not None and not controller.runner.can_run(self._studio.setup())
        if game.is_reading:
            text = f"{session.doing}…"
        elif problem:
            text = f"{as_sentence(problem)} Saving a file of the game tries again."
        elif controller:
            text = _EDITED if is_edited else self._found(controller.runner.playable.game)
        else:
            text = _MODEL
        text = one_line(text)
        self.text.setText(shortened(text, _LONGEST))
        self.text.setToolTip(tooltip("\n".join([text, str(level), *session.report])))
        restyle(self.text, "fault" * bool(problem))
        self._progress.setVisible(game.is_reading)
        self.run.setText("Try again" if problem else "Run my game")
        self.run.setVisible(not game.is_reading and (bool(problem) or is_edited or not controller))
        self.correct.setVisible(not game.is_reading and bool(problem or controller or session.was_started))
        self.stop.setText("Cancel" if game.is_reading else "Use the model")
        self.stop.setVisible(session.is_on)

    @staticmethod
    def _found(game: "Game") -> str:
        launch = game.launch
        keys = ", ".join(filter(None, (launch.left, launch.right, launch.jump or "no jump key")))
        first = f" First: {', '.join(each.text for each in launch.prelude)}." * bool(launch.prelude)
        return (
            f"Your game, in {game.godot.title}, moves {launch.player.rpartition('/')[2]} with {keys}.{first}"
        )
