"""Reads an imported scene's game whenever its files change, and clears the fixes that it then has."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from probe_studio.common.errors import UserError
from probe_studio.common.files import Stamp, one_line, stamp_of
from probe_studio.scene.pending import is_imported, pending_fixes
from probe_studio.ui.state.studio import Studio
from probe_studio.ui.tasks import Task

if TYPE_CHECKING:  # The window starts sooner without the importers.
    from probe_studio.importers.game import Game

_POLL = 700  # Milliseconds. Polling survives files that are replaced, and network drives.
_POLLS_PER_RETRY = 5  # A file that is missing has no stamp to watch.


class GameWatcher(QObject):
    def __init__(self, studio: Studio, shows_log: Callable[[], bool]) -> None:
        super().__init__(studio)
        self._studio, self._shows_log = studio, shows_log
        self._source: object = None  # The files were last read for this.
        self._stamps: dict[Path, Stamp | None] = {}
        self._failed_polls: int | None = None  # Counted since a reading failed.
        self._settled: object = None
        self._is_fresh = False  # The fixes have not been held against the last reading yet.
        self._task = Task(self, 0.0, low_priority=True)
        self._poll, self._soon = QTimer(self, interval=_POLL), QTimer(self, interval=0, singleShot=True)
        self._poll.timeout.connect(self.poll)
        self._soon.timeout.connect(self._follow)
        studio.changed_throttled.connect(self._soon.start)
        self._poll.start()

    def forget(self) -> None:
        self._task.cancel()
        self._source, self._stamps, self._failed_polls = None, {}, None
        self._studio.game.take(None, None)

    def close(self) -> None:
        self._poll.stop()
        self._soon.timeout.disconnect()
        self._task.close()

    def poll(self) -> None:
        if self._is_needed and not self._task.running:
            if any(stamp_of(path) != stamp for path, stamp in self._stamps.items()):
                self.forget()  # A pass must not outlast the files that it was true of.
                self._studio.refresh()
            elif self._failed_polls is not None:
                self._failed_polls += 1
                if self._failed_polls >= _POLLS_PER_RETRY:
                    self._read()
        self._follow()

    @property
    def _is_needed(self) -> bool:
        scene = self._studio.document.committed
        if self._studio.game.is_read_by_running:
            return False
        return is_imported(scene) and bool(scene.pending or scene.checks or self._shows_log())

    def _follow(self) -> None:
        if not self._is_needed:
            return
        if self._source != self._studio.game.source:
            self._read()
        elif game := self._studio.game.game:
            self._clear_fixes(game)

    def _read(self) -> None:
        from probe_studio.importers.game import read_game

        document, worker = self._studio.document, self._task.worker
        self._source, self._stamps, self._failed_polls = self._studio.game.source, {}, None
        call = partial(worker.call, read_game, document.committed, document.origin)
        self._task.start(lambda report: call(progress=report), self._take)

    def _take(self, job: "Future[Game]") -> None:
        try:
            game = job.result()
        except UserError as error:
            self._failed_polls = 0
            self._studio.game.take(self._source, None, str(error))
        else:
            self._stamps, self._is_fresh = game.stamps, True
            self._studio.game.take(self._source, game)
        self._studio.refresh()

    def _clear_fixes(self, game: "Game") -> None:
        """This is a step of the history. Once it is undone, only new files bring it back."""
        from probe_studio.importers.settling import Owners, fix_text, settled

        studio, document = self._studio, self._studio.document
        scene, probe, controller = document.committed, studio.user_probe, studio.user_controller
        users: Owners = [*([probe.probe] if probe else []), *([controller.controller] if controller else [])]
        is_new = self._is_fresh or ((scene.pending, users) != self._settled and not document.redo_label)
        if (
            not is_new
            or studio.interactive
            or document.scene is not scene
            or QApplication.activeModalWidget()
        ):
            return
        after = settled(scene, game.scene, users)
        self._settled, self._is_fresh = (after.pending, users), False
        if done := [each for each in pending_fixes(scene) if each not in after.pending]:
            document.commit("Clear pending fixes", after)
            texts = (one_line(each.line or fix_text(each, scene.units)) for each in done)
            studio.show_message(f"Your game has this now, so it is no longer pending: {'; '.join(texts)}")
