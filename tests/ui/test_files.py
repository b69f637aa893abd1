import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from probe_studio import Scene, load_scene, save_scene
from probe_studio.common.files import file_digest
from probe_studio.editing.recovery import Draft, new_draft
from probe_studio.ui.actions.opening import offer_recovery
from probe_studio.ui.dialogs.failure import show_exception
from tests.support.building import FLOOR, WALL


@pytest.fixture
def path(user, tmp_path):
    """The file of the open scene."""
    with user.answering(tmp_path / "level"):
        user.keys("Ctrl+S")
    return tmp_path / "level.json"


def test_draw_save_and_open_again(user, path):
    user.keys("W")
    user.drag((1, 0), (1, 3))
    drawn = user.scene
    assert user.window.isWindowModified()
    user.keys("Ctrl+S")
    assert not user.window.isWindowModified()
    user.keys("Ctrl+N")
    assert user.points == []
    with user.answering(path):
        user.keys("Ctrl+O")
    assert (user.scene, user.bench.files.recent) == (drawn, [path])


@pytest.mark.parametrize(
    ("answer", "colliders", "saved_x"), [("Cancel", 1, -2), ("Discard", 0, -2), ("Save", 0, -1.99)]
)
def test_changes_are_not_thrown_away_unasked(user, path, answer, colliders, saved_x):
    user.keys("Right")
    with user.answering(answer):
        user.keys("Ctrl+N")
    assert (len(user.points), load_scene(path).capsule.position.x) == (colliders, saved_x)


def test_closing_asks_even_of_a_line_that_is_still_being_drawn(user):
    user.keys("T")
    user.click((0, 1), (1, 1))
    with user.answering("Cancel"):
        assert not user.window.close()
    assert len(user.points) == 2


def test_a_bad_file_is_named_and_leaves_the_scene_alone(user, tmp_path):
    (tmp_path / "bad.json").write_text('{"colliders": [{"points": [[0, 0]]}]}')
    user.keys("Right")
    before = user.scene
    with user.answering(tmp_path / "bad.json", "OK") as said:
        user.keys("Ctrl+O")
    assert all(part in said[1] for part in ("bad.json", "colliders[0]", "at least 2"))
    assert (user.scene, user.document.modified) == (before, True)


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # Older Qt has only this constructor.
def test_a_dropped_file_opens_with_its_warnings(user, tmp_path, qtbot):
    (tmp_path / "a b.json").write_text('{"nmae": "x", "colliders": [{"points": [[0, 0], [7, 0]]}]}')
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "a b.json")])
    for kind, at in ((QDragEnterEvent, QPoint(9, 9)), (QDropEvent, QPointF(9, 9))):
        QApplication.sendEvent(user.window, kind(at, Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))
    qtbot.waitUntil(lambda: user.points == [[[0, 0], [7, 0]]])
    assert 'did you mean "name"' in user.notice


def test_a_failed_save_leaves_the_document_modified(user, path):
    user.keys("Right")
    user.document.path = path / "not a folder.json"
    with user.answering("OK") as said:
        user.keys("Ctrl+S")
    assert "cannot be saved" in said[0]
    assert user.window.isWindowModified()


def test_a_file_changed_on_disk_reloads_when_there_are_no_edits(user, path, qtbot):
    save_scene(Scene([WALL]), path)
    qtbot.waitUntil(lambda: user.scene == Scene([WALL]))
    assert not user.document.modified


@pytest.mark.parametrize(
    ("answer", "name", "modified"), [("Reload", WALL.name, False), ("Keep mine", "floor", True)]
)
def test_a_file_changed_on_disk_asks_once_when_there_are_edits(user, path, answer, name, modified):
    user.keys("Right")
    with user.answering(answer):
        save_scene(Scene([WALL]), path)
        user.bench.files.follow_disk()
        user.bench.files.follow_disk()
    assert (user.scene.colliders[0].name, user.document.modified) == (name, modified)


def test_a_file_broken_on_disk_is_neither_loaded_nor_saved_over_unasked(user, path):
    path.write_text("<<<<<<< mine")
    user.bench.files.follow_disk()
    assert ("merge conflict" in user.notice, len(user.points)) == (True, 1)
    with user.answering("Cancel"):
        user.keys("Ctrl+S")
    assert path.read_text() == "<<<<<<< mine"


def test_an_unexpected_exception_is_shown_once_and_the_scene_can_be_saved(user, path, qtbot, capsys):
    user.keys("Right")
    for _ in range(3):
        show_exception(RuntimeError, RuntimeError("<b>oops"), None)
    qtbot.waitUntil(lambda: bool(user.window.findChildren(QMessageBox)))
    [box] = user.window.findChildren(QMessageBox)
    assert "RuntimeError: <b>oops" in box.text()
    user.come_back()
    user.keys("Ctrl+S")
    assert load_scene(path) == user.scene
    box.close()


EDIT_AND_WAIT = """
import sys
from pathlib import Path
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from probe_studio.ui.window import Window
from probe_studio.ui.wiring import build_ui
application, bench = QApplication([]), build_ui(Window(Path(sys.argv[1])))
bench.files.open(Path(sys.argv[2]))
bench.window.show()
bench.studio.editor.paste("(0, 1), (2, 3)")
application.exec()
"""


def test_unsaved_work_is_offered_back_after_a_kill_and_not_before(user, tmp_path, qtbot):
    drafts, level = tmp_path / "home" / "drafts", tmp_path / "level.json"
    save_scene(Scene([FLOOR]), level)
    command = [sys.executable, "-c", EDIT_AND_WAIT, tmp_path / "home", level]
    with subprocess.Popen(command, cwd=Path(__file__).parent.parent.parent) as process:
        try:
            qtbot.waitUntil(lambda: any(drafts.glob("*.draft")), timeout=120_000)
            with user.answering():
                offer_recovery(user.bench)
        finally:
            process.kill()
    with user.answering("Later", "Recover") as said:
        offer_recovery(user.bench)
        offer_recovery(user.bench)
    assert "level.json" in said[0]
    assert (user.points[1], user.document.path, user.document.modified) == ([[0, 1], [2, 3]], level, True)
    user.keys("Ctrl+S")
    qtbot.waitUntil(lambda: not any(drafts.iterdir()))
    assert len(load_scene(level).colliders) == 2


@pytest.mark.parametrize("content", ["{", "[]", '{"theme": 3, "recent": [1], "splitters": ["zz"], "off": 7}'])
def test_damaged_preferences_do_not_stop_the_window(new_user, tmp_path, content):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "preferences.json").write_text(content)
    assert new_user().says[0] == "Grounded"


def test_recovered_work_is_not_saved_unasked_over_a_file_that_changed_since(user, tmp_path):
    level, draft = tmp_path / "level.json", new_draft(tmp_path / "home" / "drafts")
    save_scene(Scene([FLOOR]), level)
    draft.write(Scene([FLOOR, WALL]), level, file_digest(level))
    draft.release()
    save_scene(Scene([WALL], name="newer"), level)
    with user.answering("Recover", "Cancel"):
        offer_recovery(user.bench)
        user.bench.files.save()
    assert load_scene(level).name == "newer"


def test_a_line_that_is_still_being_drawn_is_in_the_draft_until_it_is_given_up(user, tmp_path, qtbot):
    def drafted():
        return [Draft(file).read().scene for file in (tmp_path / "home" / "drafts").glob("*.draft")]

    user.keys("T")
    user.click((0, 1), (1, 2), (2, 1))
    user.move((3, 3))
    qtbot.waitUntil(
        lambda: [each.colliders[-1].points.tolist() for each in drafted()] == [[[0, 1], [1, 2], [2, 1]]],
        timeout=60_000,
    )
    user.keys("Escape")
    qtbot.waitUntil(lambda: not any((tmp_path / "home" / "drafts").glob("*.draft")), timeout=60_000)
