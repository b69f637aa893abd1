"""Works a window at random. It finds the controls on show for itself, so new ones are tried too."""

import os
import random

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QTreeView,
)

from probe_studio import Vec2
from probe_studio.common.files import file_digest
from probe_studio.controllers.catalogue import controller_problems
from probe_studio.editing.selection import of_colliders
from probe_studio.editing.stops import track_of
from probe_studio.editing.tools.check_handles import check_handles
from probe_studio.editing.tools.motion_handles import motion_handles
from probe_studio.editing.tools.selecting import size_handles
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.probes.catalogue import probe_warnings
from probe_studio.scene.reading import read_scene
from probe_studio.scene.writing import with_source_relative_to
from probe_studio.ui.bars import ToolBar
from tests.support.ground_checks import WIDE, imported
from tests.support.tile_art import tiled_level

# These come more often than the rest, which `any_command` reaches.
_COMMANDS = (
    "Undo, Undo, Undo, Redo, Redo, Side by side, Compare, Back out, Select all, Join or merge, Delete, "
    "Duplicate, Fit everything, Terrain, Box, Wall, Select, Select, Select, Zoom in, Zoom out, Copy, Paste"
)
RUN_MY_GAME = "Run my game"  # The monkey never runs a game.
_LEFT_ALONE = RUN_MY_GAME, "Quit", "Manual", "The article's method", "As the system", "Light", "Dark"
_PASTED = (
    "Physics2D.OverlapCircle(feet.position, checkRadius, groundLayer)",
    "Physics2D.Raycast(transform.position, Vector2.down, 0.7f)",
    "Physics2D.BoxCast(box.bounds.center, size, 0f, Vector2.down, reach",
)
_NUMBERS = "0", "1", "0.3", "0.8", "2", "-1", "16", "45", "90", "100", "0.001", "1e9", "", "x"
_LONGEST_WAIT = int(os.environ.get("MONKEY_PATIENCE", "300"))  # Milliseconds, for an audit and its fixes.


class Monkey:
    def __init__(self, user, seed, folder):
        self.user, self.bench, self.folder = user, user.bench, folder
        self.random, self.done = random.Random(seed), []
        commands = self.bench.commands
        names = commands.groups["Test"] + commands.groups["Runs"]
        self._of_play = [commands.actions[name] for name in names if name != RUN_MY_GAME]

    def work(self, count):
        weights = {
            self.command: 4,
            self.any_command: 4,
            self.play_command: 4,
            self.play: 3,
            self.seek: 2,
            self.audit: 2,
            self.act_on_a_finding: 2,
            self.apply_a_fix: 2,
            self.push: 5,
            self.pick: 5,
            self.pick_a_character: 2,
            self.fill: 4,
            self.click_a_row: 3,
            self.open_a_tab: 3,
            self.drag_the_body: 2,
            self.drag_a_handle: 2,
            self.drag_anywhere: 2,
            self.make_it_move: 2,
            self.edit_a_path: 4,
            self.slide_the_time: 2,
            self.edit_the_ground_check: 2,
            self.use_the_overview: 1,
            self.open_a_level: 1,
            self.open_a_lesson: 1,
            self.save_and_open: 1,
        }
        timer = QTimer(interval=5)
        timer.timeout.connect(self._answer)
        timer.start()
        try:
            QApplication.processEvents()  # The toolbar shows a new scene's pickers when it is next laid out.
            for action in self.random.choices(list(weights), list(weights.values()), k=count):
                self.done.append(action.__name__)
                action()
                QApplication.processEvents()
                yield
            self.save_and_open()
        finally:
            timer.stop()

    def command(self):
        self.user.choose(self._any(_COMMANDS.split(", ")))

    def any_command(self):
        commands = self.bench.commands
        names = [name for name in commands.actions if name not in _LEFT_ALONE and not name[0].isdigit()]
        self.user.choose(self._any(names))

    def play_command(self):
        self._any([each for each in self._of_play if each.isVisible()], lambda each: each.text()).trigger()

    def play(self):
        self.user.come_back()
        if self.bench.playback.mode != "playing":
            self.user.choose("Play")
        for key in self.random.choices([Qt.Key_Left, Qt.Key_Right, Qt.Key_Space], k=2):
            QTest.keyPress(self.user.canvas, key)
            if self.bench.playback.mode == "playing":
                self.bench.playback.advance(self.random.randrange(1, 30))
            QTest.keyRelease(self.user.canvas, key)
        if self.random.random() < 0.7:
            self.bench.playback.pause()

    def seek(self):
        if count := len(self.bench.playback.frames):
            self.bench.playback.seek(self._any(range(count)))

    def audit(self):
        self.user.panes.show_drawer("Findings")
        self.user.panes.findings.content.start(self._any([True, False]))
        self._wait_for_the_audit()

    def act_on_a_finding(self):
        self.user.panes.show_drawer("Findings")
        self._wait_for_the_audit()
        self.click_a_row(self.user.panes.findings.content)
        self.push(self.user.panes.findings.content)

    def apply_a_fix(self):
        self.user.panes.show_drawer("Findings")
        if self.bench.auditor.outcome is None or self.bench.auditor.stale:
            self.user.panes.findings.content.start(True)
        self._wait_for_the_audit()
        offers = [each for each in self._on_show(QPushButton) if each.text() == "Apply"]
        if offers:
            self._any(offers, QPushButton.accessibleName).click()

    def push(self, within=None):
        # A button with a menu waits for a choice, and a window's own buttons are not the product's.
        buttons = [
            each
            for each in self._on_show(QAbstractButton, within)
            if not (isinstance(each, QPushButton) and each.menu()) and each.text() != RUN_MY_GAME
        ]
        if buttons:
            self._any(buttons, lambda each: each.text() or each.accessibleName()).click()

    def pick(self):
        self._pick_from(self._any(self._on_show(QComboBox), QComboBox.accessibleName))

    def pick_a_character(self):
        self._pick_from(self.user.window.findChild(ToolBar).character_picker)

    def fill(self, within=None):
        if fields := self._on_show(QLineEdit, within):
            self.user.come_back()
            field = self._any(fields, QLineEdit.accessibleName)
            field.setFocus()
            field.selectAll()
            QTest.keyClicks(field, self._any(_NUMBERS))
            QTest.keyClick(field, Qt.Key_Return)

    def click_a_row(self, within=None):
        if trees := [each for each in self._on_show(QTreeView, within) if each.model().rowCount()]:
            tree = self._any(trees, QTreeView.accessibleName)
            self.user.point_at_index(
                tree, tree.model().index(self._any(range(tree.model().rowCount())), 0), click=True
            )

    def open_a_tab(self):
        tabs = self.user.panes.tabs
        self.user.tab(self._any([title for title in tabs.titles if tabs.has_content(title)]))

    def drag_the_body(self):
        body = self.user.studio.scene.capsule
        self.user.drag(body.position + Vec2(0, body.height / 2), self._spot(), self._spot())

    def drag_a_handle(self):
        studio = self.user.studio
        if handles := size_handles(studio.scene.capsule, studio.camera.pixel):
            handle = self._any(handles)
            self.user.drag(handle, handle + (self._spot() - handle) * 0.2)

    def drag_anywhere(self):
        self.user.drag(self._spot(), self._spot())

    def make_it_move(self):
        if count := len(self.user.scene.colliders):
            self.user.studio.editor.select(of_colliders([self._any(range(count))]))
            self.user.choose("Make it move")

    def edit_a_path(self):
        document, studio = self.user.document, self.user.studio
        studio.choose_tool("select")
        if not (moving := [index for index, each in enumerate(self.user.scene.colliders) if each.motion]):
            return
        if document.selection.stop is None:
            studio.editor.select(of_colliders([self._any(moving)]))
        handles = motion_handles(document.scene, document.selection, document.time, studio.camera.pixel)
        if handles and self.random.random() < 0.8:
            at = self._any(handles, lambda each: each.kind).at
            self.user.drag(at, at + (self._spot() - at) * 0.3)
        else:
            track = track_of(self.user.scene.colliders[self._any(moving)])[1]
            self.user.double_click(Vec2(*track[:2].mean(axis=0).tolist()))

    def slide_the_time(self):
        if (slider := self.bench.time_bar.slider).isVisible():
            QTest.mouseClick(slider, Qt.LeftButton, pos=self._pixel_of(slider))

    def edit_the_ground_check(self):
        user, studio = self.user, self.user.studio
        if not studio.offers_probes:
            return
        studio.choose_tool("select")
        studio.editor.select(of_colliders([]))
        self.bench.playback.leave_frame()
        user.panes.tabs.edit_ground_check()
        QApplication.processEvents()
        if self.random.random() < 0.3:
            # A check that was read from a file keeps the field for pasting among these.
            user.control("More settings of the check").setChecked(True)
            user.control("Paste C#").selectAll()
            user.control("Paste C#").insert(self._any(_PASTED))
        self.fill(user.panes.tabs)
        self._pick_from(user.control("Check shape"))
        if handles := check_handles(studio.scene, studio.camera.pixel):
            at = self._any(handles, lambda each: each.kind).at
            user.drag(at, at + (self._spot() - at) * 0.3)

    def use_the_overview(self):
        if (overview := self.user.canvas.overview).isVisible():
            self.done[-1] += " 'on show'"
            QTest.mouseClick(overview, Qt.LeftButton, pos=self._pixel_of(overview))

    def open_a_level(self):
        """One with art that is long enough for an overview, or one with a game's ground check."""
        if self._any(["tiles", "tiles", "check"]) == "check":
            self.user.show(imported(WIDE))
        else:
            rows = ["." * 150, "....#" * 30, "#" * 150]
            self.user.show(import_level(tiled_level(self.folder, rows), Options()).scene)
            self.user.qtbot.waitUntil(lambda: self.user.studio.view.art is not None, timeout=60_000)
            self.use_the_overview()

    def open_a_lesson(self):
        count = len(self.bench.files.lessons)
        self.bench.files.open_lesson(self._any([*range(count), *[*range(count - 7, count)] * 4]))

    def save_and_open(self):
        self.user.studio.editor.finish_gesture()
        path, document = self.folder / "saved.json", self.user.document
        saved = with_source_relative_to(document.committed, document.origin, path)
        document.save(path, overwrite=file_digest(path))
        assert read_scene(path).scene == saved
        assert probe_warnings(saved) + controller_problems(saved) == []
        if self.random.random() < 0.3:
            self.bench.files.open(path)
            assert self.user.scene == saved

    def _any(self, choices, name=str):
        choice = self.random.choice(choices)
        self.done[-1] += f" {name(choice)!r}"
        return choice

    def _on_show(self, kind, within=None):
        found = (within or self.user.window).findChildren(kind)
        return [each for each in found if each.isVisible() and each.isEnabled()]

    def _pick_from(self, box):
        if box.count():
            place = self._any(range(box.count()), box.itemText)
            if box.model().flags(box.model().index(place, 0)) & Qt.ItemIsEnabled:
                box.setCurrentIndex(place)
                box.activated.emit(place)
                box.hidePopup()

    def _pixel_of(self, widget):
        return QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height()))

    def _spot(self):
        low, high = self.user.studio.camera.visible()
        return Vec2(self.random.uniform(low.x, high.x), self.random.uniform(low.y, high.y))

    def _wait_for_the_audit(self):
        """A long one is left running under the next actions."""
        for _ in range(_LONGEST_WAIT // 10):
            if self.bench.auditor.running or self.bench.auditor.searching:
                self.user.qtbot.wait(10)

    def _answer(self):
        """Questions get a yes that writes no file, and other dialogs are cancelled."""
        if dialog := QApplication.activeModalWidget():
            buttons = dialog.buttons() if isinstance(dialog, QMessageBox) else []
            agreeing = [each for each in buttons if each.text() not in ("Save", "Cancel", RUN_MY_GAME)]
            (agreeing[0].click if agreeing else dialog.reject)()
