"""Opening and saving, with a question before anything is lost."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from probe_studio.common.errors import Cancelled, UserError
from probe_studio.common.files import one_line
from probe_studio.controllers.catalogue import controller_problems
from probe_studio.editing.document import Stamp, stamp_of
from probe_studio.editing.lessons import Lesson, find_lessons, holds_work
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import probe_warnings
from probe_studio.scene.model import Scene
from probe_studio.scene.reading import read_scene
from probe_studio.ui.cursor import busy_cursor
from probe_studio.ui.dialogs import asking
from probe_studio.ui.dialogs.waiting import waited_for
from probe_studio.ui.painting.camera import opening_view
from probe_studio.ui.preferences import Preferences
from probe_studio.ui.state.studio import Studio

_MOST_RECENT = 10
_DISK_POLL = 700  # Milliseconds. Polling survives files that are replaced, and network drives.


class _Read(NamedTuple):
    scene: Scene
    world: World
    warnings: list[str]
    stamp: Stamp | None  # It is from before the reading, so that a change meanwhile is noticed.


class Files(QObject):
    opened = Signal()

    def __init__(self, window: QWidget, studio: Studio, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._studio, self._preferences = window, studio, preferences
        self._document = studio.document
        self._bundled: Scene | None = None  # The lesson or example on show, as it was when opened.
        self._lesson: int | None = None
        self._came_from: Path | None = None  # The level that the scene on show was imported from.
        self._unreadable: Stamp | None = None
        self.lessons = find_lessons()
        self.watcher = QTimer(self, interval=_DISK_POLL)
        self.watcher.timeout.connect(self.follow_the_disk)
        self.watcher.start()

    @property
    def name(self) -> str:
        path = self._document.path
        return one_line(path.name if path else self._document.scene.name[:80] or "Untitled")

    @property
    def lesson(self) -> Lesson | None:
        return None if self._lesson is None else self.lessons[self._lesson]

    @property
    def is_an_example(self) -> bool:
        """Is the Welcome scene or a lesson on show?"""
        return self._bundled is not None and self._document.path is None

    @property
    def recent(self) -> list[Path]:
        return [Path(each) for each in self._preferences.texts("recent")]

    @property
    def folder(self) -> Path:
        known = self._document.path, self._came_from, *self.recent
        return next((path.parent for path in known if path), Path.cwd())

    def suggested(self, ending: str) -> Path:
        path = self._document.path
        stem = path.stem if path else re.sub(r"\W+", "-", self.name.lower()).strip("-") or "scene"
        return self.folder / f"{stem}{ending}"

    def show(
        self,
        scene: Scene,
        path: Path | None = None,
        *,
        unsaved: bool = False,
        lesson: int | None = None,
        example: bool = False,
        came_from: Path | None = None,
        world: World | None = None,
    ) -> None:
        """`world` is the scene's, if it has been made."""
        studio = self._studio
        studio.tell("")
        studio.editor.finish_gesture()
        studio.choose_tool("select")
        self._bundled, self._lesson, self._came_from = scene if example else None, lesson, came_from
        self._document.reset(scene, path, unsaved=unsaved, world=world)
        if self.lesson:  # What it says is true of its own character.
            studio.put_the_users_controller_aside()
        studio.focus_on(*((self.lesson.stage, self.lesson.layers) if self.lesson else ()))
        self.opened.emit()
        studio.frame(opening_view(scene, self._document.world.geometry))

    def new(self) -> None:
        if self.confirm_discard():
            self.show(Scene())

    def open(self, path: Path, report: Callable[[str], None] | None = None) -> None:
        """A failure goes to `report` or, with none, to a dialog."""
        read = self._read(path, report)
        if not (read and self.confirm_discard()):
            return
        if stamp_of(path) != read.stamp:  # Answering the question may have saved over this very file.
            read = self._read(path)
        if read:
            self.show(read.scene, path.absolute(), world=read.world)
            self._document.stamp = read.stamp
            self._remember(path.absolute())
            if read.warnings:
                self._studio.tell("\n".join(read.warnings))

    def open_copy(self, path: Path, lesson: int | None = None) -> None:
        """Open a bundled scene, with no file behind it."""
        if self.confirm_discard():
            self.show(read_scene(path).scene, lesson=lesson, example=True)

    def remember_the_scene(self) -> None:
        """Note what is open, for the next start."""
        path = self._document.path or (self.lesson.path if self.lesson else None)
        self._preferences.set(last=str(path or ""))

    def reopen_the_last_scene(self) -> None:
        path, lessons = Path(self._preferences.get("last", "")), [each.path for each in self.lessons]
        if path in lessons:
            self.open_lesson(lessons.index(path))
        elif os.path.isfile(path):  # Unlike Path.is_file, it raises nothing for a path that cannot be read.
            self.open(path, lambda error: self._studio.tell(f"The last scene was not reopened. {error}"))

    def open_lesson(self, index: int) -> None:
        self.open_copy(self.lessons[index].path, index)

    def go_to_lesson(self, pages: int) -> None:
        """The last lesson leads round to the first, but the first has none before it."""
        index = 0 if self._lesson is None else self._lesson + pages
        if index >= 0:
            self.open_lesson(index % len(self.lessons))

    def save(self) -> bool:
        """Has the scene been saved?"""
        path = self._document.path
        if path is None:
            return self.save_as()
        if self._document.changed_on_disk() and path.exists():
            question = f"Another program has changed {path.name}. Save over its changes?"
            if asking.ask(self._window, question, "", "Save over") != "Save over":
                return False
        return self._save_to(path)

    def save_as(self) -> bool:
        path = asking.file_to_save(self._window, "Save scene", self.suggested(".json"), {"json": "Scenes"})
        return path is not None and self._save_to(path)

    def confirm_discard(self) -> bool:
        self._studio.editor.finish_gesture()
        example = self._bundled if self.is_an_example else None
        if not self._document.modified or (
            example and not holds_work(example, self._document.scene, lesson=bool(self.lesson))
        ):
            return True
        answer = asking.ask(self._window, f"Save the changes to “{self.name}”?", "Save", "Discard")
        return self.save() if answer == "Save" else answer == "Discard"

    def follow_the_disk(self) -> None:
        document, path = self._document, self._document.path
        busy = self._studio.editor.tool.busy or QApplication.activeModalWidget()
        if path is None or busy or not document.changed_on_disk():
            return
        stamp = stamp_of(path)
        if stamp is None:
            document.mark_file_changed()
            self._studio.tell(f"{path.name} is no longer on the disk. Save to put it back.")
        elif stamp != self._unreadable:
            self._reread(path, stamp)

    def _reread(self, path: Path, stamp: Stamp) -> None:
        """Nobody asked for the reading, so no dialog comes."""
        try:
            with busy_cursor():
                read = _read(path)
        except UserError as error:
            self._unreadable = stamp
            self._studio.tell(f"The file has changed, but was not reloaded. {error}")
        else:
            self._reload(path, read)

    def _reload(self, path: Path, read: _Read) -> None:
        document, scene = self._document, read.scene
        if scene == document.committed:
            document.reload(scene, read.stamp, document.selection)
            return
        question = f"Another program has changed {path.name}, and you have unsaved edits here."
        if document.modified and asking.ask(self._window, question, "", "Reload", "Keep mine") != "Reload":
            document.mark_file_changed()
            return
        self._studio.editor.finish_gesture()
        document.reload(scene, read.stamp)
        self._studio.tell(
            f"{path.name} changed on the disk and was reloaded. Undo brings back what was here."
        )

    def _read(self, path: Path, report: Callable[[str], None] | None = None) -> _Read | None:
        try:
            return waited_for(self._window, f"Opening {path.name}", lambda _: _read(path))
        except UserError as error:
            (report or partial(asking.show_error, self._window))(str(error))
        except Cancelled:
            pass
        return None

    def _save_to(self, path: Path) -> bool:
        self._studio.editor.finish_gesture()
        try:
            with busy_cursor():
                self._document.save(path)
        except UserError as error:
            asking.show_error(
                self._window, f"{error}\n\nYour edits are still here. Try Save As, in another place."
            )
            return False
        self._remember(path)
        return True

    def _remember(self, path: Path) -> None:
        recent = [path, *(each for each in self.recent if each != path)][:_MOST_RECENT]
        self._preferences.set(recent=[str(each) for each in recent], last=str(path))


def _read(path: Path) -> _Read:
    stamp, (scene, warnings) = stamp_of(path), read_scene(path)
    problems = probe_warnings(scene) + controller_problems(scene)
    return _Read(scene, World(scene), [*warnings, *(f"{path}: {each}" for each in problems)], stamp)
