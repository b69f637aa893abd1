"""Opening and saving, with a question before anything is lost."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from probe_studio.common.errors import Cancelled, FileChanged, UserError, located
from probe_studio.common.files import digest_of, file_digest, one_line, read_bytes, stamp_of
from probe_studio.controllers.catalogue import controller_problems
from probe_studio.editing.lessons import Lesson, find_lessons, holds_work, lesson_of
from probe_studio.physics.world import World
from probe_studio.probes.catalogue import probe_warnings
from probe_studio.scene.model import Scene
from probe_studio.scene.reading import parse_scene, read_scene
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
    digest: str


class Files(QObject):
    opened = Signal()
    lessons_finished = Signal()

    def __init__(self, window: QWidget, studio: Studio, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._studio, self._preferences = window, studio, preferences
        self._document = studio.document
        self._bundled: Scene | None = None  # The lesson or example on show, as it was when opened.
        self.lesson: Lesson | None = None
        self.lesson_states: list[Scene] = []  # The lesson before and after its "now try".
        self._came_from: Path | None = None  # The level that the scene on show was imported from.
        self._polled: object = None  # The state of the file for which the digest was last taken.
        self._reported: object = None  # The change to the file that the user was last told of.
        self.lessons = find_lessons()
        self.watcher = QTimer(self, interval=_DISK_POLL)
        self.watcher.timeout.connect(self.follow_disk)
        self.watcher.start()

    @property
    def name(self) -> str:
        path = self._document.path
        return one_line(path.name if path else self._document.scene.name[:80] or "Untitled")

    @property
    def is_example(self) -> bool:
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
        lesson: Lesson | None = None,
        example: bool = False,
        came_from: Path | None = None,
        world: World | None = None,
        digest: str | None = None,
    ) -> None:
        """`world` and `digest` are as for `Document.reset`."""
        studio = self._studio
        studio.show_message("")
        studio.editor.finish_gesture()
        studio.choose_tool("select")
        self._bundled, self.lesson, self._came_from = scene if example else None, lesson, came_from
        self.lesson_states = []
        self._document.reset(scene, path, unsaved=unsaved, world=world, digest=digest)
        self._polled = self._reported = None
        if self.lesson:  # What it says is true of its own character.
            studio.deselect_user_controller()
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
        if file_digest(path) not in (None, read.digest):  # The answer may have saved over this very file.
            read = self._read(path)
        if read:
            lesson = lesson_of(read.scene, self.lessons)
            self.show(read.scene, path.absolute(), lesson=lesson, world=read.world, digest=read.digest)
            self._remember(path.absolute())
            if read.warnings:
                self._studio.show_message("\n".join(read.warnings))

    def open_copy(self, path: Path, lesson: Lesson | None = None) -> None:
        """Open a bundled scene, with no file behind it."""
        if self.confirm_discard():
            # Our own files are UTF-8, and the window starts sooner without the library that reads any text.
            self.show(parse_scene(path.read_text("utf-8"), []), lesson=lesson, example=True)

    def remember_scene(self) -> None:
        """Note what is open, for the next start."""
        path = self._document.path or (self.lesson.path if self.lesson else None)
        self._preferences.set(last=str(path or ""))

    def reopen_last_scene(self) -> None:
        path, lessons = Path(self._preferences.get("last", "")), [each.path for each in self.lessons]
        if path in lessons:
            self.open_lesson(lessons.index(path))
        elif os.path.isfile(path):  # Unlike Path.is_file, it raises nothing for a path that cannot be read.
            self.open(
                path, lambda error: self._studio.show_message(f"The last scene was not reopened. {error}")
            )

    def open_lesson(self, index: int) -> None:
        self.open_copy(self.lessons[index].path, self.lessons[index])

    def open_lesson_on(self, stage: str) -> None:
        self.open_lesson([each.stage for each in self.lessons].index(stage))

    def go_to_lesson(self, pages: int) -> None:
        index = self.lessons.index(self.lesson) + pages if self.lesson else 0
        if index >= len(self.lessons):
            self.lessons_finished.emit()
        elif index >= 0:
            self.open_lesson(index)

    def save(self) -> bool:
        """Has the scene been saved?"""
        path = self._document.path
        return self._save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = asking.file_to_save(self._window, "Save scene", self.suggested(".json"), {"json": "Scenes"})
        if path is None:
            return False
        # The chooser asks before replacing a file, but does not say that the open file has newer contents.
        current = self._document.path
        is_current = current and os.path.realpath(current) == os.path.realpath(path)
        return self._save_to(path, None if is_current else file_digest(path))

    def confirm_discard(self) -> bool:
        """May the scene on show be dropped? The user is asked if no good file holds it or its successor."""
        self._studio.editor.finish_gesture()
        problem = self._file_problem()
        if not problem and self._has_work():
            answer = asking.ask(self._window, f"Save the changes to “{self.name}”?", "Save", "Discard")
            if answer != "Discard":
                return answer == "Save" and self.save()
            problem = self._file_problem()  # Another program may have spoiled the file during the question.
        if not problem:
            return True
        question = f"This window may have the only good copy of “{self.name}”. Save it?\n\n{problem}"
        answer = asking.ask(self._window, question, "Save", "Discard")
        return self.save() if answer == "Save" else answer == "Discard"

    def _has_work(self) -> bool:
        document, example = self._document, self._bundled if self.is_example else None
        if example:
            return document.edited and holds_work(example, document.scene, lesson=bool(self.lesson))
        # In a lesson that was opened from a file, "now try" alone is no work.
        only_tried = document.scene in self.lesson_states and lesson_of(self.lesson_states[0], self.lessons)
        return document.edited and not only_tried

    def _file_problem(self) -> str:
        """Why the scene's file could not be opened again now, or "" if it could."""
        document, path = self._document, self._document.path
        document.check_disk()
        if path is None or not document.changed_on_disk:
            return ""
        if document.digest_on_disk is None:
            return "Its file is no longer on the disk."
        try:
            with busy_cursor():
                read_scene(path)
        except UserError as error:
            return f"Its file has changed, and cannot be opened. {error}"
        return ""

    def follow_disk(self) -> None:
        document, path = self._document, self._document.path
        if path is None:
            return
        if (polled := (path, document.digest, stamp_of(path))) != self._polled:
            self._polled = polled
            document.check_disk()  # Even behind a dialog, a scene whose file has changed then gets a draft.
        change = (document.digest, document.digest_on_disk) if document.changed_on_disk else None
        if change == self._reported or self._studio.editor.tool.busy or QApplication.activeModalWidget():
            return
        self._reported = change
        if change and document.digest_on_disk is None:
            self._studio.show_message(f"{self.name} is no longer on the disk. Save to put it back.")
        elif change:
            self._reload(path)

    def _reload(self, path: Path) -> None:
        """Nobody asked for the reading, so a failure gets a notice and no dialog."""
        document = self._document
        try:
            with busy_cursor():
                read = _read(path)
        except UserError as error:
            self._studio.show_message(f"The file has changed, but was not reloaded. {error}")
            return
        if read.scene == document.committed:
            document.reload(read.scene, read.digest, document.selection)
            return
        question = f"Another program has changed {self.name}, and you have unsaved edits here."
        if document.edited and asking.ask(self._window, question, "", "Reload", "Keep mine") != "Reload":
            return
        self._studio.editor.finish_gesture()
        document.reload(read.scene, read.digest)
        self._studio.show_message(
            f"{self.name} changed on the disk and was reloaded. Undo brings back what was here."
        )

    def _read(self, path: Path, report: Callable[[str], None] | None = None) -> _Read | None:
        try:
            return waited_for(self._window, f"Opening {path.name}", lambda _: _read(path))
        except UserError as error:
            (report or partial(asking.show_error, self._window))(str(error))
        except Cancelled:
            pass
        return None

    def _save_to(self, path: Path, overwrite: str | None = None) -> bool:
        self._studio.editor.finish_gesture()
        try:
            with busy_cursor():
                self._document.save(path, overwrite)
        except FileChanged as change:
            # The answer holds for those contents only, so a write during the question brings another.
            question = f"Another program has changed {one_line(path.name)}. Save over its changes?"
            answer = asking.ask(self._window, question, "Save as…", "Save over")
            if answer == "Save over":
                return self._save_to(path, change.digest)
            return answer == "Save as…" and self.save_as()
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
    with located(path):
        data = read_bytes(path)
    scene, warnings = read_scene(path, data)
    problems = probe_warnings(scene) + controller_problems(scene)
    return _Read(scene, World(scene), [*warnings, *(f"{path}: {each}" for each in problems)], digest_of(data))
