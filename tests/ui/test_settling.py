"""The capsule follows the mouse, settles on what is near, and stays resting through edits."""

import math

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication
from pytest import approx

from probe_studio import Capsule, Scene, Vec2
from tests.support.building import FLOOR_AND_WALL, line, rest_on_slope, slope
from tests.support.seeing import seen
from tests.support.user import CTRL

PIT = (1, 2), (1.6, -0.2), (2.6, 2)


def gap(point, start, end):
    return abs((Vec2(*end) - start).unit().cross(point - start))


def test_the_capsule_goes_with_the_mouse_and_settles_within_ten_pixels_of_the_ground(user):
    user.press((-2, 1))
    for lift, height in ((1.5, 1.5), (0.3, 0.3), (0.08, 0), (-0.4, 0), (0.3, 0.3)):
        user.move((1, 1 + lift))
        assert user.scene.capsule.position == approx((1, height)), lift
    user.release((1, 1.3))
    assert seen(user).label("cast", f"{user.inspection.run.casts[0].hits[0].distance:.3f} m")
    assert user.says[:2] == ["Grounded", "0.300 m below"]


def test_with_ctrl_it_does_not_settle(user):
    user.drag((-2, 1), (1, 0.8), held=CTRL)
    assert user.scene.capsule.position == approx((1, -0.2))


def test_it_is_held_by_a_thin_wall_until_the_mouse_is_clear_beyond_it(user):
    user.show(Scene([FLOOR_AND_WALL], Capsule((0, 0))))
    user.press((0, 1))
    user.move((1.3, 1))
    corner = 1 - 0.5 * math.tan(math.radians(42.5))
    assert user.scene.capsule.position == approx((corner + 0.3 / math.tan(math.radians(85)), 0.3), abs=1e-3)
    user.move((2, 1))
    assert user.scene.capsule.position == approx((2, 0))


@pytest.mark.parametrize(
    "way_in", [[(-2, 4), (1.64, 4), (1.64, 3), (1.64, 2)], []], ids=["from above", "in one leap"]
)
def test_a_drawn_pit_wedges_the_capsule_that_is_dragged_into_it(user, way_in):
    user.show(Scene(capsule=Capsule((-2, 1))))
    user.keys("T")
    user.click(*PIT)
    user.keys("Return")
    user.fill("Stand angle", "60")
    user.press((-2, 2))
    for at in way_in:
        user.move(at)
    for x in range(164, 178):
        user.move((x / 100, 1.6))
        feet = user.scene.capsule.feet
        assert (gap(feet, *PIT[:2]), gap(feet, *PIT[1:])) == approx((0.5, 0.5), abs=1e-5), x
        assert (user.says[0], user.mark) == ("Wedged", "✓"), x


def test_ground_that_was_rejected_is_not_labelled_as_ground(user):
    user.show(Scene([line("pit", *PIT, stand_angle=60)], Capsule((1.8, 1.8))))
    user.drag((1.8, 2.8), (1.55, 2.55))
    assert user.says[0] == "Too steep"
    picture = seen(user)
    assert picture.label("rejected")
    assert picture.label("finds ground") == []


@pytest.mark.parametrize("lesson", ["method/cast-all-on-two-colliders", "method/ray-down-the-wall"])
def test_dragging_straight_up_beside_a_wall_climbs_it(user, lesson):
    user.open_fixture(lesson)
    wall, start, pixel = user.scene.colliders[-1], user.scene.capsule, user.studio.camera.pixel
    grip = start.feet - (0.2, 0)
    user.press(grip)
    for pixels in range(10, 131, 10):
        user.move(grip + (0, pixels * pixel))
        capsule = user.scene.capsule
        assert capsule.position.y == approx(start.position.y + pixels * pixel, abs=2 * pixel)
        assert gap(capsule.feet, wall.vertex(-2), wall.vertex(-1)) == approx(start.radius, abs=1e-5), pixels


def undo_a_wall(user):
    user.keys("W")
    user.drag((2, 0), (2.1, 3))
    user.keys("Ctrl+Z")


def test_dragging_the_capsule_keeps_what_can_be_redone(user):
    undo_a_wall(user)
    user.drag((-2, 1), (0, 1))
    user.keys("Ctrl+Y")
    assert (len(user.points), user.scene.capsule.position) == (2, (0, 0))
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert (len(user.points), user.scene.capsule.position, user.document.modified) == (1, (-2, 0), False)


def test_an_edit_of_the_terrain_does_not(user):
    undo_a_wall(user)
    user.drag((3, 0), (3.5, 0))
    assert user.document.redo_label is None


def test_after_an_undo_a_held_arrow_key_is_still_one_step(user):
    undo_a_wall(user)
    for repeated in (False, True, True, True):
        QApplication.sendEvent(
            user.canvas, QKeyEvent(QEvent.KeyPress, Qt.Key_Right, Qt.NoModifier, "", repeated)
        )
    user.keys("Ctrl+Y")
    assert (len(user.points), user.scene.capsule.position) == (2, approx((-1.96, 0)))
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert user.scene.capsule.position == (-2, 0)


def test_after_an_undo_a_typed_position_that_is_taken_back_leaves_no_step(user):
    undo_a_wall(user)
    user.tab("Body")
    user.fill("Body x", "1.25", end="Esc")
    assert (user.document.undo_label, user.document.modified) == (None, False)
    user.keys("Ctrl+Y")
    assert (len(user.points), user.scene.capsule.position) == (2, (-2, 0))


@pytest.mark.parametrize(("probe", "skin"), [("near-far", 0), ("scc", 0.01)])
def test_a_resting_capsule_rides_on_a_vertex_that_is_dragged_and_one_undo_puts_both_back(user, probe, skin):
    user.show(scene := Scene([line("floor", (-2, 0), (2, 0))], Capsule((0, skin)), probe=probe))
    user.press((2, 0))
    for rise in (1, 3, -0.5):
        user.move((2, rise))
        resting = rise / 2 + rest_on_slope(math.degrees(math.atan(rise / 4)))[1] + skin
        assert user.scene.capsule.position == approx((0, resting))
    user.release((2, -0.5))
    user.keys("Ctrl+Z")
    assert user.scene == scene


def test_it_follows_a_nudged_floor_unless_it_is_in_the_air_or_resting_is_off(user):
    user.keys("Ctrl+A", "Shift+Down")
    assert user.scene.capsule.position == approx((-2, -0.1))
    user.keys("G", "Shift+Down")
    assert user.scene.capsule.position == approx((-2, -0.1))
    user.keys("G", "Shift+Down")
    assert user.scene.capsule.position == approx((-2, -0.1))


@pytest.mark.parametrize("radius", [0.25, 1.25])
def test_it_stays_resting_on_a_slope_when_its_radius_is_typed(user, radius):
    user.show(Scene([slope(45)], Capsule(rest_on_slope(45))))
    user.tab("Body")
    user.fill("Radius", str(radius))
    assert user.scene.capsule.position == approx(rest_on_slope(45, radius))
    assert user.says[:2] == ["Grounded", "touching"]
