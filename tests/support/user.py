"""Works a real window through mouse and key events, in world coordinates."""

from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMessageBox, QWidget

from probe_studio import Vec2
from probe_studio.editing.lessons import find_lessons
from probe_studio.runs.scripts import script_of_check
from probe_studio.ui.panels.stages import row_of
from probe_studio.ui.window import Window
from probe_studio.ui.wiring import build_ui
from probe_studio.ui.workbench import open_benches
from tests.support.scene_files import FIXTURES

NO_KEY, CTRL, SHIFT = Qt.NoModifier, Qt.ControlModifier, Qt.ShiftModifier
LESSONS = [f"{each.path.parent.name}/{each.path.stem.partition('-')[2]}" for each in find_lessons()]


class User:
    def __init__(self, qtbot, home):
        self.qtbot, self.window = qtbot, Window(home)
        self.bench = build_ui(self.window)
        self.studio, self.document = self.bench.studio, self.bench.studio.document
        self.canvas, self.panes = self.bench.canvas_area.canvas, self.bench.panes
        self.window.resize(1280, 720)
        self.window.show()
        self.come_back()

    @property
    def scene(self):
        return self.document.scene

    @property
    def points(self):
        return [collider.points.tolist() for collider in self.scene.colliders]

    @property
    def verdict(self):
        panel = self.panes.verdict
        return " | ".join([*panel.says, panel.heading, panel.explanation])

    @property
    def says(self):
        """The probe's state, distance, normal and collider, as the verdict shows them."""
        return self.panes.verdict.says

    @property
    def mark(self):
        return self.panes.verdict.heading[0]

    @property
    def inspection(self):
        return self.studio.inspection(self.studio.probe)

    @property
    def stage_items(self):
        tree = self.panes.stages.tree
        items = map(tree.topLevelItem, range(tree.topLevelItemCount()))
        return {row_of(item).stage: item for item in items if row_of(item).stage}

    @property
    def notice(self):
        notice = self.bench.canvas_area.notice
        return notice.label.text() if notice.isVisible() else ""

    def come_back(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(lambda: QApplication.activeWindow() is self.window)
        self.canvas.setFocus()

    def show(self, scene):
        self.bench.files.show(scene)
        QApplication.processEvents()
        self.studio.hide_layers(frozenset({"loupe"}))
        self.studio.set_camera(self.studio.camera._replace(centre=Vec2(0, 1.5), scale=100))

    def open_lesson(self, name):
        """By its file, such as "defects/crest". A run that it opens on is played to its end."""
        lessons = self.bench.files.lessons
        lesson = lessons[LESSONS.index(name)]
        number = [each for each in lessons if each.chapter == lesson.chapter].index(lesson) + 1
        self.choose(f"{number}. {lesson.title}")
        self.wait_for_the_run()

    def open_fixture(self, name):
        """A scene of tests/scenes, such as "motion/stutter", with its run in the timeline if it has one."""
        folder, _, stem = name.partition("/")
        [path] = (FIXTURES / folder).glob(f"??-{stem}.json")
        self.bench.files.open_copy(path)
        for check in [each for each in self.scene.checks if each.inputs][:1]:
            self.panes.show_drawer("Timeline")
            self.bench.playback.run(script_of_check(check))
        self.wait_for_the_run()

    def wait_for_the_run(self):
        playback = self.bench.playback
        QApplication.processEvents()
        self.qtbot.waitUntil(
            lambda: playback.mode == "paused" and not playback.second.is_behind,
            timeout=60_000,
        )

    def push(self, button):
        QTest.mouseClick(button, Qt.LeftButton)
        QApplication.processEvents()

    def point_at_row(self, item, click=False):
        self.point_at_index(item.treeWidget(), item.treeWidget().indexFromItem(item), click)

    def point_at_index(self, tree, index, click=False):
        tree.scrollTo(index)
        where = QPointF(tree.visualRect(index).center())
        QApplication.sendEvent(
            tree.viewport(), QMouseEvent(QEvent.MouseMove, where, where, Qt.NoButton, Qt.NoButton, NO_KEY)
        )
        if click:
            QTest.mouseClick(tree.viewport(), Qt.LeftButton, pos=where.toPoint())
        QApplication.processEvents()

    def mouse(self, kind, at, held=NO_KEY, button=Qt.LeftButton):
        where = QPointF(*self.studio.camera.screen_from_world(at))
        if kind != QEvent.MouseMove:
            self.canvas.setFocus()
        changed = Qt.NoButton if kind == QEvent.MouseMove else button
        down = Qt.NoButton if kind == QEvent.MouseButtonRelease else button
        QApplication.sendEvent(
            self.canvas, QMouseEvent(kind, where, self.canvas.mapToGlobal(where), changed, down, held)
        )
        QApplication.processEvents()

    def press(self, at, *more):
        self.mouse(QEvent.MouseButtonPress, at, *more)

    def move(self, at, *more):
        self.mouse(QEvent.MouseMove, at, *more)

    def release(self, at, *more):
        self.mouse(QEvent.MouseButtonRelease, at, *more)

    def click(self, *spots, held=NO_KEY, button=Qt.LeftButton):
        for at in spots:
            self.press(at, held, button)
            self.release(at, held, button)

    def double_click(self, at):
        self.click(at)
        self.mouse(QEvent.MouseButtonDblClick, at)
        self.release(at)

    def drag(self, start, *path, held=NO_KEY, button=Qt.LeftButton):
        self.press(start, held, button)
        for at in path:
            self.move(at, held, button)
        self.release(path[-1], held, button)

    def wheel(self, at, notches):
        where = QPointF(*self.studio.camera.screen_from_world(at))
        turn = QPoint(0, 120 * notches)
        QApplication.sendEvent(
            self.canvas,
            QWheelEvent(where, where, QPoint(), turn, Qt.NoButton, NO_KEY, Qt.NoScrollPhase, False),
        )
        QApplication.processEvents()

    def keys(self, *names):
        for name in names:
            combination = QKeySequence(name)[0]
            QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())
            QApplication.processEvents()

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        QApplication.processEvents()

    def control(self, name):
        [found] = [
            each
            for each in self.window.findChildren(QWidget)
            if each.accessibleName() == name and each.isVisible()
        ]
        return found

    def fill(self, name, text, end="Return"):
        self.control(name).setFocus()
        self.control(name).selectAll()
        self.type(text)
        self.keys(*[end] * bool(end))

    def choose(self, command):
        self.bench.commands.actions[command].trigger()
        QApplication.processEvents()

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.choose("Paste")

    def tab(self, title):
        tabs = self.panes.tabs
        place = tabs.titles.index(title)
        assert tabs.isTabVisible(place)
        if place != tabs.currentIndex() or not self.panes.tabs.is_open:
            QTest.mouseClick(tabs.tabBar(), Qt.LeftButton, pos=tabs.tabBar().tabRect(place).center())
        QApplication.processEvents()

    @contextmanager
    def answering(self, *answers):
        """Answer each dialog in turn: with a button's text, a path or a function. Yields what they said."""
        waiting, said, timer = list(answers), [], QTimer(interval=5)

        def answer():
            dialog = QApplication.activeModalWidget()
            if dialog is None or dialog.property("answered"):
                return
            dialog.setProperty("answered", True)
            said.append(dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle())
            reply = waiting.pop(0) if waiting else None
            try:
                reply_to(dialog, reply)
            finally:
                if dialog.isVisible():
                    dialog.reject()

        timer.timeout.connect(answer)
        timer.start()
        try:
            yield said
        finally:
            timer.stop()
        assert len(said) == len(answers), said
        if self.bench in open_benches:
            self.come_back()


def reply_to(dialog, reply):
    if callable(reply):
        reply(dialog)
    elif reply and isinstance(dialog, QFileDialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
        dialog.accept()
    elif reply:
        [button] = [
            each for each in dialog.findChildren(QAbstractButton) if each.text().replace("&", "") == reply
        ]
        QTest.mouseClick(button, Qt.LeftButton)
