import json
import math
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from pytest import approx

from probe_studio import Capsule, Scene
from probe_studio.editing.tools.selecting import rotate_handle
from tests.support.building import line
from tests.support.user import CTRL, SHIFT

FLOOR = [[-3, 0], [3, 0]]


def test_the_verdict_follows_the_mouse_during_a_drag(user):
    user.press((-2, 1))
    user.move((0, 1.25), CTRL)
    assert user.says == ["Grounded", "0.250 m below", "normal 0.0°", "'floor'"]
    user.move((0, 2), CTRL)
    assert user.says[0] == "In the air"
    user.release((0, 2), CTRL)
    assert user.scene.capsule.position == (0, 1)


def test_a_resting_capsule_keeps_to_a_slope_and_rides_a_little_way_up_a_leaning_wall(user):
    user.show(Scene([line("room", (-3, 3), (0, 0), (2, 0), (2.2625, 3), (4, 3))], Capsule((1, 0))))
    user.drag((1, 1), (-1, 1))
    assert user.scene.capsule.position == approx((-1, 1 + 0.5 * (math.sqrt(2) - 1)))
    user.keys("Ctrl+Z")
    user.drag((1, 1), (2.4, 1))
    corner = 2 - 0.5 * math.tan(math.radians(42.5))
    assert user.scene.capsule.position == approx((corner + 0.3 * 0.2625 / 3, 0.3), abs=1e-3)


def test_the_arrow_keys_nudge_the_capsule_or_the_selection(user):
    user.keys("Right", "Shift+Up")
    assert user.scene.capsule.position == (-1.99, 0.1)
    user.click((3, 0))
    user.keys("Up")
    assert user.points == [[[-3, 0], [3, 0.01]]]


def test_colliders_and_vertices_are_moved_added_and_deleted(user):
    user.drag((1, 0), (1.5, -0.5))
    assert user.points == [[[-2.5, -0.5], [3.5, -0.5]]]
    user.double_click((1, -0.5))
    user.drag((1, -0.5), (1, 1))
    assert user.points == [[[-2.5, -0.5], [1, 1], [3.5, -0.5]]]
    user.keys("Del")
    assert user.points == [[[-2.5, -0.5], [3.5, -0.5]]]
    user.keys("Del")
    assert user.points == []


@pytest.mark.parametrize("half", [0.2, 2])
@pytest.mark.parametrize("grip", [0.03, 0.25, 0.45])
def test_a_floor_that_was_just_drawn_beneath_the_capsule_has_no_handle_on_it(user, half, grip):
    user.show(Scene(capsule=Capsule((0, 0))))
    user.keys("T")
    user.click((-half, 0), (half, 0))
    user.keys("Return")
    handle = rotate_handle(user.scene, user.document.selection, 0.01)
    assert (handle - user.scene.capsule.feet).length > 0.6
    user.drag((0, grip), (1, grip + 1))
    assert (user.points, user.scene.capsule.position) == ([[[-half, 0], [half, 0]]], (1, 1))


def test_the_handle_that_made_way_for_the_capsule_still_turns_the_selection(user):
    user.drag((-2, 1), (0, 1))
    user.keys("Ctrl+A")
    handle = rotate_handle(user.scene, user.document.selection, 0.01)
    user.drag(handle, (-handle.y, handle.x))
    assert user.points[0][1] == approx([0, 3])


def test_a_drag_that_comes_back_leaves_no_undo_step(user):
    user.drag((3, 0), (2, 2), (3, 0))
    user.drag((-2, 1), (0, 2), (-2, 1))
    assert (user.document.undo_label, user.document.modified) == (None, False)


@pytest.mark.parametrize("interruption", ["Esc", "Ctrl+Z", "T", "lose focus"])
def test_a_drag_that_is_interrupted_changes_nothing(user, interruption):
    user.press((3, 0))
    user.move((2, 2))
    assert user.points != [FLOOR]
    user.control("Name").setFocus() if interruption == "lose focus" else user.keys(interruption)
    user.move((1, 2))
    user.release((1, 2))
    assert (user.points, user.document.undo_label) == ([FLOOR], None)


def test_deleting_what_is_being_dragged(user):
    user.press((1, 0))
    user.move((1, 2))
    user.keys("Del")
    user.release((1, 2))
    assert user.points == []
    user.keys("Ctrl+Z")
    assert user.points == [FLOOR]


def test_a_band_and_shift_select_colliders_and_then_their_vertices(user):
    user.show(Scene([line("a", (0, 0), (1, 0), (1, 1)), line("b", (2, 0), (3, 0))], Capsule((-3, 0))))
    user.drag((-0.5, -0.5), (0.5, 0.5))
    user.click((2.5, 0), held=SHIFT)
    assert user.document.selection == ({0, 1}, set(), None)
    user.drag((0.5, -0.5), (2.4, 0.5))
    assert user.document.selection.vertices == {(0, 1), (1, 0)}


def test_duplicate_mirror_rotate_split_and_join_by_key(user):
    user.show(Scene([line("bend", (0, 0), (2, 0), (2, 2))], Capsule((-3, 0))))
    user.keys("Ctrl+A", "X")
    assert user.points == [[[2, 0], [0, 0], [0, 2]]]
    user.keys("Z", "N", "N", "K")
    assert user.points == [[[0, 0], [0, 2]], [[0, 2], [2, 2]]]
    user.keys("J", "Ctrl+D")
    assert user.points == [[[0, 0], [0, 2], [2, 2]], [[0.2, 0.2], [0.2, 2.2], [2.2, 2.2]]]


def test_copy_and_paste_between_windows_and_from_code(user, new_user):
    user.keys("Ctrl+A", "Ctrl+C")
    other = new_user()
    other.keys("Ctrl+N", "Ctrl+V")
    assert other.scene.colliders == user.scene.colliders
    QGuiApplication.clipboard().setText("(1, 2, 3), (4, 5, 6)")
    other.keys("Ctrl+V")
    assert "which two axes" in other.notice


def test_other_programs_get_a_copy_as_a_scene_file_which_pastes_alike(user):
    user.show(Scene([line("地面 – é", (0, 0), (1, 0.1), one_way=True)]))
    colliders = user.scene.colliders
    user.keys("Ctrl+A", "Ctrl+X")
    text = QGuiApplication.clipboard().text()
    assert json.loads(text)["colliders"][0]["name"] == "地面 – é"
    user.paste(text)
    assert user.scene.colliders == colliders


def test_the_program_ends_cleanly_with_a_copy_on_the_clipboard(tmp_path):
    program = f"""
from pathlib import Path
from PySide6.QtWidgets import QApplication
from probe_studio.ui.window import Window
from probe_studio.ui.wiring import build_ui
application = QApplication([])
bench = build_ui(Window(Path({str(tmp_path)!r})))
bench.studio.editor.select_all()
bench.commands.actions["Copy"].trigger()
assert "colliders" in application.clipboard().text()
bench.window.close()
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_a_locked_collider_cannot_be_dragged_or_deleted(user):
    user.keys("Ctrl+A", "L", "Del")
    assert user.notice == "'floor' is locked."
    user.drag((1, 0), (1, 1))
    assert user.points == [FLOOR]


@pytest.mark.parametrize("notches", [-40, 40])
def test_zoom_holds_the_point_under_the_cursor_from_kilometres_to_micrometres(user, notches):
    user.studio.switch_layer("loupe")
    before = user.studio.camera.screen_from_world((-2, 0))
    user.wheel((-2, 0), notches)
    assert user.studio.camera.scale == approx(100 * 1.25**notches)
    assert user.studio.camera.screen_from_world((-2, 0)) == approx(before, abs=1e-3)
    user.keys("F")
    assert all(user.studio.camera.sees(point) for point in FLOOR)


def test_a_right_drag_pans(user):
    user.press((0, 1), Qt.NoModifier, Qt.RightButton)
    user.move((1, 2), Qt.NoModifier, Qt.RightButton)
    assert user.studio.camera.centre == approx((-1, 0.5))
