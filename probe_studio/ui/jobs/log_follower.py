"""Putting a log on the timeline, keeping up with the game that writes it, and waiting for one to appear."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from probe_studio.common.errors import UserError
from probe_studio.runs.logs.tail import LogTail
from probe_studio.runs.timeline import TimelineRun
from probe_studio.ui.jobs.playback import Playback
from probe_studio.ui.state.studio import Studio

if TYPE_CHECKING:
    from probe_studio.runs.logs.following import FollowedLog

# Milliseconds. A file watcher would miss a file that is replaced, or one on a shared drive.
_FOLLOWING, _WAITING = 30, 200
_AT_REST = 1000  # A log that has gained nothing for this long is not growing.
_FIRST_BYTES = 4096


class LogFollower(QObject):
    def __init__(self, studio: Studio, playback: Playback) -> None:
        super().__init__(studio)
        self._studio, self._playback = studio, playback
        self._log: FollowedLog | None = None
        self._awaited: tuple[Path, Callable[[], object]] | None = None
        self._following, self._waiting = QTimer(self, interval=_FOLLOWING), QTimer(self, interval=_WAITING)
        self._following.timeout.connect(self.poll)
        self._waiting.timeout.connect(self._check_awaited_file)
        self._resting = QTimer(self, interval=_AT_REST, singleShot=True)
        self._resting.timeout.connect(self._rest)

    def follow(self, log: "FollowedLog") -> None:
        """Shows the log, and keeps up with it until the timeline is given another run."""
        self.stop_waiting()
        self._log = log
        self._playback.open(log.timeline_run)
        self._following.start()
        self.poll()

    def poll(self) -> None:
        log, playback = self._log, self._playback
        if log is None or playback.timeline_run is not log.timeline_run:
            self._stop_following()
            return
        # The level is half edited, or a copy of the frames is about to take their place.
        if self._studio.editor.tool.busy or playback.is_measuring:
            return
        try:
            grew = log.read_on(self._studio.log_setup())
        except UserError as error:
            self._stop_following()
            grew = True
            log.warnings.append(f"{log.source.name} is no longer followed: {error}")
        if grew:
            self._show_growth(log.timeline_run)
        if log.warnings:
            self._studio.show_message(log.warnings[-1])
            log.warnings.clear()

    @staticmethod
    def has_frames(path: Path) -> bool:
        return len(LogTail(path).read(_FIRST_BYTES).lines) > 1

    def wait_for(self, path: Path, then: Callable[[], object]) -> None:
        self._awaited = path, then
        self._waiting.start()

    def stop_waiting(self) -> None:
        self._waiting.stop()

    def close(self) -> None:
        self.stop_waiting()
        self._stop_following()
        self._resting.stop()

    def _show_growth(self, run: TimelineRun) -> None:
        """The log has gained frames or, if this is another run, the game has started again."""
        playback = self._playback
        if run is not playback.timeline_run:
            playback.switch_to(run)
        if playback.keeps_up:
            playback.cursor = len(run.frames) - 1
        playback.is_growing = True
        self._resting.start()
        playback.show()

    def _rest(self) -> None:
        if self._playback.is_growing:
            self._playback.is_growing = False
            self._playback.show()

    def _stop_following(self) -> None:
        self._following.stop()
        self._log = None

    def _check_awaited_file(self) -> None:
        if self._awaited and self.has_frames(self._awaited[0]):
            self.stop_waiting()
            self._awaited[1]()
