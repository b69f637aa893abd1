import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit
from pytest import approx

from probe_studio.scene.vector import Vec2


@pytest.mark.parametrize("end", ["Return", "right-click", "V"])
def test_clicks_draw_a_line_that_is_one_undo_step(user, end):
    user.keys("T")
    user.click((0, 1), (1.02, 1.49), (2, 3), (3, 3))
    user.keys("Backspace")
    user.click((2, 2), button=Qt.RightButton) if end == "right-click" else user.keys(end)
    assert user.points[1] == [[0, 1], [1, 1.5], [2, 3]]
    user.keys("Ctrl+Z")
    assert (len(user.points), user.document.modified) == (1, False)
    user.keys("Ctrl+Y")
    assert len(user.points) == 2


def test_the_first_point_closes_and_escape_cancels(user):
    user.keys("T")
    user.click((0, 1), (1, 1), (1, 2), (0.02, 1.02))
    user.keys("T")
    user.click((2, 1), (3, 1))
    assert user.studio.editor.tool.busy
    user.keys("Esc")
    assert user.points[1:] == [[[0, 1], [1, 1], [1, 2]]]
    assert user.scene.colliders[1].closed


def test_the_length_and_angle_are_shown_and_can_be_typed(user):
    user.keys("T")
    user.click((0, 1))
    user.move((0.3, 1.4))
    assert user.studio.editor.tool.overlay.readouts[0][1] == "0.500 m  ·  53.1°"
    user.type("20e-1\t-30")
    user.keys("Return", "Return")
    assert user.points[1][1] == approx([math.sqrt(3), 0])
    assert user.scene.probe == "near-far"  # The digits were not taken for the probes' shortcuts.


def test_a_line_is_continued_from_either_end(user):
    for end, more in (((3, 0), (3.5, 1)), ((-3, 0), (-3.5, 1))):
        user.keys("T")
        user.click(end, more)
        user.keys("Return")
    assert user.points == [[[-3.5, 1], [-3, 0], [3, 0], [3.5, 1]]]


def test_one_drag_gives_an_85_degree_wall_and_the_probe_sees_it_before_the_release(user):
    user.drag((-2, 1), (0.55, 1.1))
    user.keys("W")
    user.press((0.5, 0))
    user.move((0.6, 3))
    assert "'wall'" in user.verdict
    user.release((0.6, 3))
    wall = user.scene.colliders[1]
    assert (wall.vertex(0), (wall.vertex(1) - wall.vertex(0)).angle) == ((0.5, 0), approx(85))


def test_once_a_wall_is_drawn_the_next_drag_moves_the_capsule(user):
    user.keys("W")
    user.drag((2, 0), (2.1, 3))
    user.drag((-2, 1), (-1, 1))
    assert (len(user.points), user.scene.capsule.position) == (2, (-1, 0))


def test_a_box_is_solid_and_the_ruler_edits_nothing(user):
    user.keys("B")
    user.drag((0, 1), (1, 2))
    user.keys("M")
    user.drag((0, 1), (3, 0))
    assert user.points[1:] == [[[0, 1], [1, 1], [1, 2], [0, 2]]]
    assert user.studio.editor.tool.overlay.readouts[0][1].startswith("3.162 m  ·  -18.4°")


def test_stairs_are_previewed_and_a_bad_number_is_refused(user):
    def fill_in(dialog):
        steps = dialog.findChildren(QLineEdit)[0]
        steps.setText("2.5")
        assert len(user.points) == 1
        steps.setText("3")
        assert len(user.points[1]) == 7
        dialog.accept()

    with user.answering(fill_in, "Cancel"):
        user.choose("Insert stairs")
        user.choose("Insert arc")
    [_, stairs] = user.scene.colliders
    assert stairs.vertex(-1) - stairs.vertex(0) == Vec2(1.5, 0.75)


def test_typed_points_far_away_are_brought_into_view(user):
    def fill_in(dialog):
        dialog.findChild(QPlainTextEdit).setPlainText("(500, 0), (501, 1)")
        dialog.accept()

    with user.answering(fill_in):
        user.choose("Insert points")
    assert user.points[1] == [[500, 0], [501, 1]]
    assert user.studio.camera.sees((500, 0))
