"""Keeps a draft of unsaved work, and offers back the drafts that a crash left."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from probe_studio.common.errors import UserError
from probe_studio.common.files import file_digest, one_line
from probe_studio.editing.recovery import Draft, RecoveredDraft, claim_abandoned_drafts, new_draft
from probe_studio.scene.writing import with_source_relative_to
from probe_studio.ui.dialogs import asking
from probe_studio.ui.state.studio import Studio

_DELAY = 800  # Milliseconds from an edit to its draft.


class Autosave(QObject):
    def __init__(self, window: QWidget, studio: Studio, folder: Path) -> None:
        super().__init__(window)
        self._window, self._document, self._folder = window, studio.document, folder
        self._draft = new_draft(folder)
        self._studio, self._editor = studio, studio.editor
        self._drafted: object = None  # What `_wanted` gave for the draft, if there is one.
        self._has_failed = False
        self._timer = QTimer(self, singleShot=True, interval=_DELAY)
        self._timer.timeout.connect(self._write)
        studio.changed.connect(self._schedule)

    def recover(self, confirm_discard: Callable[[], bool]) -> RecoveredDraft | None:
        """Ask about each abandoned draft, until one is wanted. It becomes this window's draft."""
        drafts, found = claim_abandoned_drafts(self._folder), None
        for draft in drafts:
            if found is None and (wanted := self._offer(draft)) and confirm_discard():
                found = wanted
                self._draft.discard()
                self._draft = draft
            else:
                draft.release()
        return found

    def stop(self) -> None:
        """The user has saved the work, or let it go."""
        self._timer.timeout.disconnect()
        self._draft.discard()

    def _offer(self, draft: Draft) -> RecoveredDraft | None:
        try:
            recovered, when = draft.read(), datetime.fromtimestamp(draft.file.stat().st_mtime)
        except (UserError, OSError) as error:
            if asking.ask(self._window, str(error), "Keep it", "Discard", "Later") == "Discard":
                draft.discard()
            return None
        name = one_line(recovered.path.name if recovered.path else recovered.scene.name or "Untitled")
        question = f"Probe Studio ended with unsaved work on “{name}”, last edited {when:%Y-%m-%d %H:%M}."
        if recovered.path and (digest := file_digest(recovered.path)) != recovered.digest:
            news = "has changed" if digest else "is no longer on the disk"
            question += f"\n\nIts file {news}, so this may be the only good copy."
        answer = asking.ask(self._window, question, "Recover", "Discard", "Later")
        if answer == "Discard":
            draft.discard()
        return recovered if answer == "Recover" else None

    def _wanted(self) -> object:
        """What the draft should hold, or None if there should be no draft."""
        placed, document = self._editor.tool.placed, self._document
        wanted = document.revision, placed, document.path, document.digest
        return wanted if placed or document.modified else None

    def _schedule(self) -> None:
        if self._wanted() != self._drafted and not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        document, tool = self._document, self._editor.tool
        if tool.busy and not tool.placed:  # The first draft of a large level would make a drag stutter.
            self._timer.start()
            return
        self._drafted = self._wanted()
        try:
            if self._drafted is None:
                self._draft.discard()
            else:
                scene, path = tool.scene_so_far(), document.path
                scene = with_source_relative_to(scene, document.origin, path) if path else scene
                self._draft.write(scene, path, document.digest)
        except OSError as error:
            if not self._has_failed:
                self._has_failed = True
                self._studio.show_message(
                    f"No draft can be kept for recovery after a crash, so save often: {error}"
                )
