"""The keyboard as a game's, while a run is being played."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from probe_studio.editing.picking import hits_capsule
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.state.studio import Studio

Key = Qt.Key
Type = QEvent.Type

_MOVES: dict[int, int] = {Key.Key_Left: -1, Key.Key_A: -1, Key.Key_Right: 1, Key.Key_D: 1}
_JUMPS = (Key.Key_Space, Key.Key_Up, Key.Key_W)
_ARROWS = (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down)


class PlayKeys(QObject):
    """An event filter for the canvases. When paused, it hands a frame's capsule over to be moved."""

    def __init__(self, studio: Studio, playback: Playback) -> None:
        super().__init__(playback)
        self._studio, self._playback = studio, playback
        self._down: list[int] = []  # The latest key wins.

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        playback, studio = self._playback, self._studio
        if event.type() == Type.FocusOut:
            self._let_go()
        elif (
            isinstance(event, QMouseEvent)
            and event.type() == Type.MouseButtonPress
            and event.button() == Qt.MouseButton.LeftButton
        ):
            playback.pause()
            at = studio.camera.world_from_screen((event.position().x(), event.position().y()))
            if studio.editor.tool_name == "select" and hits_capsule(studio.scene.capsule, at, 0.0):
                playback.keep_pose()
        elif isinstance(event, QKeyEvent) and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return self._take(event)
        return False

    def _take(self, event: QKeyEvent) -> bool:
        playback, key = self._playback, event.key()
        if event.type() != Type.ShortcutOverride and not event.isAutoRepeat():
            self._steer(key, pressed=event.type() == Type.KeyPress)
        if playback.mode != "playing":
            # A key that is still held as the run ends must not nudge the capsule off its frame.
            if event.type() == Type.KeyPress and key in _ARROWS and playback.cursor is not None:
                if event.isAutoRepeat() or self._studio.document.selection.colliders:
                    return not self._studio.document.selection.colliders
                playback.keep_pose()
            return False
        ours = key in _MOVES or key in _JUMPS or key in _ARROWS
        event.setAccepted(ours)
        return ours

    def _steer(self, key: int, *, pressed: bool) -> None:
        playback = self._playback
        pressed = pressed and playback.mode == "playing"
        if key in _MOVES:
            self._down = [each for each in self._down if each != key] + [key] * pressed
            playback.keyed_move = _MOVES[self._down[-1]] if self._down else 0
        elif key in _JUMPS:
            playback.jump_pressed, playback.jump_held = playback.jump_pressed or pressed, pressed

    def _let_go(self) -> None:
        self._down, self._playback.keyed_move, self._playback.jump_held = [], 0, False
