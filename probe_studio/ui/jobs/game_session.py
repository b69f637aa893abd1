"""The user's game in their own Godot: started by a click, and read again whenever its files are saved.

The engine's modules are loaded only when they are used, since the window starts sooner without them.
"""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line
from probe_studio.controllers.controller import Controller
from probe_studio.editing.selection import NOTHING
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_of_godot, pending_fixes, taken_back
from probe_studio.scene.units import METRES
from probe_studio.ui.cursor import busy_cursor
from probe_studio.ui.jobs.files import Files
from probe_studio.ui.preferences import Preferences
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.tasks import Task

if TYPE_CHECKING:
    from probe_studio.engines.godot.in_worker import ReadGame
    from probe_studio.engines.godot.launch import Launch

_POLL = 700  # Milliseconds. Polling survives files that are replaced, and network drives.
_FILES_A_MILLISECOND = 4  # A very large project is looked at less often.
_STARTING = "Starting"
_RETRY = 0.1  # Seconds. A scene does not change under a dialog, or under the hand.
_FIX_GONE = {
    True: "You have changed this in your game, so it is no longer pending: ",
    False: "This was tried only in our model, so your game's own is used: ",
}

_Stamps = dict[str, list[int]]


class GameSession(QObject):
    reading_began = Signal()  # The copy of the game is about to change under whatever is running it.
    ready = Signal(bool)  # The game has been read. Was that asked for, or did a saved file bring it about?
    stopped = Signal()
    progressed = Signal()

    def __init__(self, studio: Studio, files: Files, preferences: Preferences) -> None:
        super().__init__(studio)
        self._studio, self._files, self._preferences = studio, files, preferences
        self._allowed: Path | None = None  # The user has clicked to run this level, in this window.
        self._stand_in: Scene | None = None  # This scene only fills the window until the game has been read.
        self._stamps: _Stamps | None = None
        self._is_asked_for, self._units = False, METRES
        self.launch: Launch | None = None  # The user's corrections, until the game has run with them.
        self.report: list[str] = []
        self.was_started = False  # A search for the player that was cancelled can then be corrected.
        self._task = Task(self, _STARTING)
        self._task.progressed.connect(self.progressed)
        self._poll = QTimer(self)
        self._poll.timeout.connect(self._look_at_files)
        files.opened.connect(self._forget)
        studio.model_chosen.connect(self.stop)
        studio.changed_throttled.connect(self._stop_if_scene_is_another)

    @property
    def level(self) -> Path | None:
        """The Godot file that the scene on show came from."""
        document = self._studio.document
        if not is_of_godot(document.committed):
            return None
        name = str(document.committed.source["path"])
        return Path(os.path.abspath((document.origin.parent if document.origin else Path()) / name))

    @property
    def godot(self) -> str | None:
        """The one that the user chose, or else the usual one. Nothing is run to find it."""
        from probe_studio.engines.godot.executable import usual_godot

        chosen = self._preferences.get("godot", "")
        return chosen if os.path.exists(chosen) else usual_godot()

    @property
    def is_on(self) -> bool:
        return self._allowed is not None

    @property
    def doing(self) -> str:
        return self._task.progress

    def choose_godot(self, path: Path) -> None:
        self._preferences.set(godot=str(path))

    def run(self, launch: "Launch | None" = None, *, afresh: bool = False) -> None:
        """Only a click may call this. With `afresh`, the scene on show holds no work of the user's."""
        self._studio.editor.finish_gesture()
        if level := self.level:
            self._allowed, self.launch = level, launch or self.launch
            self._is_asked_for = self.was_started = True
            self._stand_in = self._studio.document.committed if afresh else self._stand_in
            self._read()

    def stop(self) -> None:
        """Ends every Godot of this window, and leaves the scene to our model."""
        if self.is_on:
            self.close()
            self._studio.game.end_running()
            self.stopped.emit()
            self._studio.refresh()

    def close(self) -> None:
        self._allowed = self._stamps = None
        self._poll.stop()
        self._task.close()

    def _forget(self) -> None:
        self.stop()
        self._stand_in, self.launch, self.report, self.was_started = None, None, [], False

    def _stop_if_scene_is_another(self) -> None:
        """A reload or an undo may bring in the path of a game that nobody has asked to run."""
        studio = self._studio
        if self.is_on and self.level != self._allowed:
            self.stop()
        elif studio.game.controller and not studio.game.is_reading and studio.scene.units != self._units:
            self.stop()
            studio.show_message("A game runs only in its own units, so our model has taken over.")

    def _read(self) -> None:
        assert self._allowed
        document, worker, stand_in = self._studio.document, self._task.worker, self._stand_in
        path, scene, origin = self._allowed, document.committed, document.origin
        is_stand_in = stand_in is not None and replace(scene, capsule=stand_in.capsule) == stand_in
        is_stand_in |= not (scene.colliders or scene.checks)  # It may have been saved while it stood in.
        godot, launch, stamps = self.godot, self.launch, list[_Stamps]()

        def work(report: Callable[[str], None]) -> "ReadGame":
            from probe_studio.engines.godot.in_worker import project_stamps, read_running_game

            def progress(_: float) -> None:
                report(worker.activity or _STARTING)

            # The stamps come first, so that no later change is missed, and even a failure is followed.
            stamps.append(worker.call(project_stamps, path, progress=progress))
            return worker.call(
                read_running_game, scene, origin, godot, launch, is_stand_in, progress=progress
            )

        def take(job: "Future[ReadGame]") -> None:
            self._stamps = next(iter(stamps), None)
            self._poll.start(max(_POLL, len(self._stamps or ()) // _FILES_A_MILLISECOND))
            try:
                found = job.result()
            except UserError as error:
                self._studio.game.fail_running(str(error))
                self._studio.refresh()
            else:
                self._take(found, scene, is_stand_in=is_stand_in)

        self._poll.stop()
        self._studio.game.begin_reading()
        self.reading_began.emit()
        self._task.start(work, take)
        self._studio.refresh()

    def _take(self, found: "ReadGame", before: Scene, *, is_stand_in: bool) -> None:
        studio, scene, controller = self._studio, found.scene, found.game.controller
        assert controller
        if QApplication.activeModalWidget() or studio.editor.tool.busy:
            self._task.start(_pause, lambda _: self._take(found, before, is_stand_in=is_stand_in))
            return
        now = studio.document.committed
        if replace(now, capsule=now.capsule.at(before.capsule.position)) != before:
            self._read()  # The user's edits of the last seconds must be kept too.
            return
        for collider in scene.colliders:
            collider.points.flags.writeable = False  # Pickling forgets this.
        with busy_cursor():
            if is_stand_in:
                allowed, self._allowed = self._allowed, None  # Showing a scene would end the session.
                # Running the game again gives the same scene, so as yet nothing can be lost.
                is_own = bool(studio.document.path or self.launch)
                self._files.show(scene, studio.document.path, unsaved=is_own, came_from=allowed)
                self._allowed = allowed
            else:
                self._commit(scene, before, controller)
        self.launch, self.report, self._units = None, found.report, scene.units
        asked_for, self._is_asked_for = self._is_asked_for, False
        studio.deselect_user_controller()
        studio.game.take_running(found.game)
        self.ready.emit(asked_for)
        studio.refresh()

    def _commit(self, scene: Scene, before: Scene, controller: Controller) -> None:
        """A game that is as it was leaves no step in the history, and the scene unmodified."""
        studio, now = self._studio, self._studio.document.committed
        scene = replace(scene, source=scene.source | {"path": now.source["path"]})
        if scene.colliders == now.colliders:
            scene = replace(scene, colliders=now.colliders)
        if now.capsule.position != before.capsule.position:
            scene = replace(scene, capsule=scene.capsule.at(now.capsule.position))
        scene = _without_overtaken_fixes(scene, studio.game.controller or controller, controller)
        if scene != now:
            studio.editor.edit("Read the running game", lambda *_: (scene, NOTHING))
        left = [(each.owner, each.setting) for each in pending_fixes(scene)]
        gone = [each for each in pending_fixes(now) if (each.owner, each.setting) not in left]
        if lines := [_FIX_GONE[each.owner == controller.name] + (each.setting or each.text) for each in gone]:
            studio.show_message("\n".join(map(one_line, lines)))

    def _look_at_files(self) -> None:
        path, worker = self._allowed, self._task.worker

        def work(_: object) -> _Stamps:
            from probe_studio.engines.godot.in_worker import project_stamps

            return worker.call(project_stamps, path)

        def take(job: Future[_Stamps]) -> None:
            # A project that has gone for the moment, as in a checkout, is read again once it is back.
            stamps = None if job.exception() else job.result()
            own_file = str(self._studio.document.path)  # Our scene may be saved among the game's files.
            now, known = (each and each | {own_file: []} for each in (stamps, self._stamps))
            if now != known and self.is_on:
                self._read()

        if not self._task.running:
            self._task.start(work, take)


def _pause(_: object) -> None:
    time.sleep(_RETRY)


def _without_overtaken_fixes(scene: Scene, earlier: Controller, now: Controller) -> Scene:
    """The user may give the game another value than the fix's, which the fix would then hide."""
    was, has = (each.settings_in(each.with_defaults(scene)) for each in (earlier, now))
    for fix in pending_fixes(scene):
        if fix.setting not in has or has[fix.setting] != was.get(fix.setting):
            scene = taken_back(scene, fix)
    return scene
