"""Keeps a draft of unsaved work, and offers back the drafts that a crash left."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from probe_studio.common.errors import UserError
from probe_studio.editing.recovery import Draft, Recovered, claim_abandoned_drafts, new_draft
from probe_studio.ui.dialogs import asking
from probe_studio.ui.state.studio import Studio

_DELAY = 800  # Milliseconds from an edit to its draft.
_WORK, _REST = 0.001, 0.004  # Seconds.


class Autosave(QObject):
    _failed = Signal(str)

    def __init__(self, window: QWidget, studio: Studio, folder: Path) -> None:
        super().__init__(window)
        self._window, self._document, self._folder = window, studio.document, folder
        self._draft = new_draft(folder)
        self._editor = studio.editor
        self._drafted: object = None  # What `_wanted` gave for the draft, if there is one.
        self._has_failed = False
        self._writer = ThreadPoolExecutor(1)
        self._stopping, self._working_since = threading.Event(), 0.0
        self._writing: Future[None] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_DELAY)
        self._timer.timeout.connect(self._write)
        self._failed.connect(studio.tell)
        studio.changed.connect(self._schedule)

    def recover(self) -> Recovered | None:
        """Ask about each abandoned draft, until one is wanted. It becomes this window's draft."""
        drafts, found = claim_abandoned_drafts(self._folder), None
        for draft in drafts:
            if found is None and (found := self._offer(draft)):
                self._writer.submit(self._draft.discard)
                self._draft = draft
            else:
                draft.release()
        return found

    def stop(self) -> None:
        """The user has saved the work, or let it go."""
        self._timer.timeout.disconnect()
        self._stopping.set()
        self._writer.shutdown()
        self._draft.discard()

    def _offer(self, draft: Draft) -> Recovered | None:
        try:
            recovered, when = draft.read(), datetime.fromtimestamp(draft.file.stat().st_mtime)
        except (UserError, OSError) as error:
            if asking.ask(self._window, str(error), "Keep it", "Discard", "Later") == "Discard":
                draft.discard()
            return None
        name = recovered.path.name if recovered.path else recovered.scene.name or "Untitled"
        question = f"Probe Studio ended with unsaved work on “{name}”, last edited {when:%Y-%m-%d %H:%M}."
        answer = asking.ask(self._window, question, "Recover", "Discard", "Later")
        if answer == "Discard":
            draft.discard()
        return recovered if answer == "Recover" else None

    def _wanted(self) -> object:
        """A save that an edit has overtaken changes the path and the stamp, and leaves the revision."""
        placed, document = self._editor.tool.placed, self._document
        wanted = document.revision, placed, document.path, document.stamp
        return wanted if placed or document.modified else None

    def _schedule(self) -> None:
        if self._wanted() != self._drafted and not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        if self._writing and not self._writing.done():
            self._timer.start()
            return
        draft, document = self._draft, self._document
        contents = self._editor.tool.scene_so_far(), document.path, document.stamp
        wanted = self._drafted = self._wanted()

        def write() -> None:
            try:
                if wanted is None:
                    draft.discard()
                else:
                    draft.write(*contents, self._rest_now_and_then)
            except OSError as error:
                if not self._has_failed:
                    self._has_failed = True
                    self._failed.emit(
                        f"No draft can be kept for recovery after a crash, so save often: {error}"
                    )

        self._writing = self._writer.submit(write)

    def _rest_now_and_then(self) -> None:
        """Beside a thread that never rests, the window waits its turn after each call into numpy or Qt."""
        if time.perf_counter() - self._working_since > _WORK:
            self._stopping.wait(_REST)
            self._working_since = time.perf_counter()
