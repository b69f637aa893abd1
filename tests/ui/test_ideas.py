"""The ideas on the canvas and in the list of stages."""

import itertools
import math

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication
from pytest import approx

from probe_studio import Capsule, Scene
from probe_studio.scene.vector import heading
from probe_studio.tracing.stages import IDEAS
from probe_studio.ui.painting.layers import LAYERS
from probe_studio.ui.painting.trace import colours_of
from probe_studio.ui.panels.stages import row_of
from probe_studio.ui.theme import Theme
from tests.support.building import FLOOR, FLOOR_AND_WALL, line, rest_on_slope, slope
from tests.support.seeing import colours, pixels_in, seen

AT_A_WALL = Scene([FLOOR_AND_WALL], Capsule((0.55, 0.1033)))
ON_A_SLOPE = Scene([slope(30)], Capsule(rest_on_slope(30)))
ROLES = [role for idea in IDEAS for role in colours_of(idea)]
PLAINLY_APART = 20  # In CIELAB, where about 2 can just be seen.
LEAST_CONTRAST = 4.5  # WCAG's for text, since labels have their idea's colour.


def test_the_fans_edge_is_dragged_past_the_normal_and_sets_the_stand_angle_in_one_step(user):
    user.show(scene := Scene([line("other", (30, 0), (31, 0)), slope(30)], ON_A_SLOPE.capsule))
    user.studio.choose_stage("filter")
    fan = seen(user).fan
    assert sorted((tip - fan.centre).angle for tip in fan.tips) == approx([170])
    user.press(max(fan.tips))
    for degrees, state in ((60, "Grounded"), (31, "Grounded"), (25, "Too steep")):
        user.move(fan.centre + heading(90 + degrees))
        assert ([each.stand_angle for each in user.scene.colliders], user.says[0]) == ([80, degrees], state)
    user.release(fan.centre + heading(90 + 25))
    assert row_of(user.stage_items["filter"]).passed is False
    user.keys("Ctrl+Z")
    assert (user.scene, user.document.undo_label) == (scene, None)


def test_the_fan_opens_no_further_than_level_and_escape_takes_it_back(user):
    user.show(ON_A_SLOPE)
    user.studio.choose_stage("filter")
    fan = seen(user).fan
    user.press(min(fan.tips))
    user.move(fan.centre + (-1, -0.5))
    assert user.scene.colliders[0].stand_angle == 90
    user.keys("Esc")
    assert user.scene == ON_A_SLOPE


def test_the_fan_of_a_locked_collider_changes_nothing(user):
    user.show(scene := Scene([slope(30, locked=True)], ON_A_SLOPE.capsule))
    user.studio.choose_stage("filter")
    fan = seen(user).fan
    user.drag(max(fan.tips), fan.centre + heading(45))
    assert (user.scene, "locked" in user.notice) == (scene, True)


def test_a_fan_that_is_opened_until_the_wall_is_ground_stays_under_the_hand(user):
    user.show(Scene([slope(85)], Capsule(rest_on_slope(85))))
    fan = seen(user).fan
    user.press(fan.tips[0])
    user.move(fan.centre + heading(178))
    assert user.says[0] == "Grounded"
    assert (seen(user).fan.tips[0] - fan.centre).angle == approx(178, abs=0.1)


@pytest.mark.parametrize(("angle", "is_wall"), [(45, True), (55, False)])
def test_with_godots_check_a_face_is_painted_by_floor_max_angle(user, angle, is_wall):
    settings = {"godot4": {"floor_max_angle": angle}}
    user.show(Scene([slope(50)], Capsule((-2, 1)), probe="godot4", controller_settings=settings))
    assert (pixels_in(user, "wall") > pixels_in(user, "standable")) == is_wall


def test_a_stand_angle_past_upright_is_refused(user):
    user.click((1, 0))
    user.fill("Stand angle", "120")
    assert (user.scene.colliders[0].stand_angle, "0 to 90" in user.notice) == (80, True)


def test_all_the_stages_are_in_sight_at_720p_with_their_marks(user):
    user.show(AT_A_WALL)
    tree, items = user.panes.stages.tree, user.stage_items
    assert list(items) == list(IDEAS[:5])
    assert [row_of(item).passed for item in items.values()] == [True, True, False, True, True]
    assert tree.visualItemRect(items["simulated"]).bottom() <= tree.viewport().height()


def test_pointing_at_a_stage_lights_it_and_dims_the_rest_until_the_mouse_leaves(user):
    user.show(AT_A_WALL)
    before = colours(user.canvas)
    for key, item in user.stage_items.items():
        user.point_at_row(item)
        cast_too = ["cast"] * (key in ("near-far", "wall"))  # These figures begin at the cast's contact.
        assert [role for role in ROLES if pixels_in(user, role) > 10] == [*cast_too, *colours_of(key)]
    QApplication.sendEvent(user.panes.stages.tree, QEvent(QEvent.Leave))
    assert np.array_equal(colours(user.canvas), before)


def test_a_click_keeps_a_stage_lit_and_escape_lets_it_go(user):
    user.show(AT_A_WALL)
    user.point_at_row(user.stage_items["wall"], click=True)
    QApplication.sendEvent(user.panes.stages.tree, QEvent(QEvent.Leave))
    assert user.studio.picture().lit_stage.key == "wall"
    user.keys("Esc")
    assert user.studio.picture().lit_stage is None


def test_q_draws_the_stages_in_order_and_ends_on_the_whole_picture(user):
    user.show(AT_A_WALL)
    before, shown = colours(user.canvas), []
    user.keys("Q")
    assert user.studio.picture().lit_stage.key == "cast"
    for tenths in range(600):
        user.bench.animation.show_at(tenths / 10)
        if (picture := user.studio.picture()).progress is None:
            break
        shown.append((IDEAS.index(picture.lit_stage.key), picture.progress))
        if tenths % 5 == 0:  # The ray down the wall is not drawn before its turn.
            assert shown[-1][0] >= IDEAS.index("wall") or not pixels_in(user, "under")
    assert shown == sorted(shown)
    assert [stage for stage, progress in dict(shown).items() if progress == 1] == [0, 1, 2, 3, 4]
    assert np.array_equal(colours(user.canvas), before)


@pytest.mark.parametrize("key", ["Q", "Esc", "Ctrl+N"])
def test_the_animation_runs_by_itself_until_it_is_stopped(user, qtbot, key):
    user.keys("Q")
    qtbot.waitUntil(lambda: user.studio.picture().progress > 0)
    user.keys(key)
    assert user.studio.picture().progress is None


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("side", [1, -1])
def test_a_drop_in_a_drawn_line_is_hatched_inside_the_ledge(user, side, way):
    points = [(-3 * side, 3), (0, 3), (0, 0), (3 * side, 0)][::way]
    user.show(Scene([line("ledge", *points)], Capsule((30, 0))))
    hatched = colours(user.canvas)
    user.studio.switch_layer("hatching")
    rows, columns = np.nonzero((hatched != colours(user.canvas)).any(axis=2))
    assert len(rows) > 100
    assert (columns.mean() - user.studio.camera.screen_from_world((0, 0)).x) * side < -1


@pytest.mark.parametrize(
    ("at", "marks"),
    [
        ((3.3, -0.1), {"ray": "–", "sphere": "✗", "near-far": "✓"}),
        ((0, -0.3), {"ray": "–", "sphere": "–", "near-far": "–"}),
    ],
)
def test_compare_and_the_verdict_mark_each_probe_right_wrong_or_not_judged(user, at, marks):
    user.show(Scene([FLOOR], Capsule(at)))
    user.keys("F4")
    table, theme = user.panes.compare.content.table, user.studio.theme
    rows = {item.text(0): item for item in map(table.topLevelItem, range(table.topLevelItemCount()))}
    for name, mark in marks.items():
        item, role = rows[user.studio.probes[name].label], {"✓": "good", "✗": "fault", "–": "dim"}[mark]
        assert (item.text(2)[0], item.foreground(1).color()) == (mark, theme.colour(role)), name
        user.point_at_row(item, click=True)
        assert (user.studio.probe.name, user.mark, user.panes.verdict.colour) == (name, mark, role)


def xyz(colour):
    channels = np.array(colour.getRgbF()[:3])
    linear = np.where(channels > 0.04045, ((channels + 0.055) / 1.055) ** 2.4, channels / 12.92)
    return np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]) @ linear


def lab(colour):
    x, y, z = np.cbrt(xyz(colour) / (0.9505, 1, 1.089))
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


@pytest.mark.parametrize("name", ["dark", "light"])
def test_each_idea_has_a_colour_of_its_own_that_the_legend_shares(name):
    colour = Theme(name).colour
    pairs = itertools.combinations([*ROLES, "standable", "wall", "fault"], 2)
    assert [(a, b) for a, b in pairs if math.dist(lab(colour(a)), lab(colour(b))) < PLAINLY_APART] == []
    for role in ROLES:
        darker, lighter = sorted(xyz(colour(each))[1] + 0.05 for each in (role, "canvas"))
        assert lighter / darker >= LEAST_CONTRAST, role
    legend = {layer.key: layer.colour for layer in LAYERS}
    assert [legend[key] for key in ("cast", "near", "far", *IDEAS[2:])] == ROLES
