import math
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QSlider,
)
from pytest import approx

from probe_studio import Capsule, Scene, Vec2
from probe_studio.editing.selection import of_colliders
from probe_studio.ui.bars import ToolBar
from probe_studio.ui.painting import export
from probe_studio.ui.painting.layers import LAYERS, legend_boxes, listed_layers
from probe_studio.ui.painting.view import CAPTION_HEIGHT
from probe_studio.ui.theme import Theme
from tests.support.building import FLOOR_AND_WALL, line, solid
from tests.support.seeing import pixels_in

SINK = 0.5 * (math.sqrt(2) - 1)  # Of a ray on a 45° slope.
ON_A_SLOPE = Scene([line("ramp", (-4, 0), (0, 0), (4, 4))], Capsule((1, 1 + SINK)))
AT_A_WALL = Scene([line("room", (-4, 0), (1, 0), (1.2625, 3))], Capsule((0.55, 0.1033)))


def pixel(user, at):
    return user.canvas.grab().toImage().pixelColor(*map(int, user.studio.camera.screen_from_world(at))).name()


def test_the_first_screen_is_the_welcome_scene_with_its_probe(new_user):
    user = new_user()
    assert user.window.windowTitle().endswith("Probe Studio")
    assert (user.scene.name, user.studio.probe.name, user.says[0]) == ("Welcome", "near-far", "Grounded")
    assert not user.document.modified


def test_typing_a_stand_angle_recolours_the_face_at_once_and_is_one_undo_step(user):
    user.show(ON_A_SLOPE)
    user.click((3, 3))
    user.fill("Stand angle", "44.5", end="")
    assert "over its stand angle of 44.5°" in user.verdict
    user.keys("Return", "Esc", "Esc")
    user.move((0, 3))
    assert QColor(pixel(user, (2.505, 2.505))).getRgb() == approx(
        user.studio.theme.colour("wall").getRgb(), abs=8
    )
    user.keys("Ctrl+Z")
    assert user.scene == ON_A_SLOPE


def test_a_field_changes_only_what_was_typed_in(user):
    user.show(Scene([line("odd", (1 / 3, 0.1 + 0.2), (2, math.pi))], Capsule((-2, 1e-9))))
    user.click((1 / 3, 0.3))
    user.keys("F2", *["Tab", "Return"] * 6)
    assert not user.document.modified
    user.fill("Vertex x", "-0,004")
    assert user.points == [[[-0.004, 0.1 + 0.2], [2, math.pi]]]


def test_a_bad_value_is_refused_with_its_reason_and_escape_takes_a_good_one_back(user):
    user.tab("Body")
    user.fill("Radius", "2x")
    assert user.notice == 'Radius was not changed: "2x" is not a number.'
    user.fill("Radius", "0.25", end="")
    assert user.scene.capsule.spheres == (0.25, 0.5, 0.75)
    user.keys("Esc")
    assert (user.control("Radius").text(), user.document.undo_label) == ("0.5", None)


def test_undo_while_typing_puts_the_field_back(user):
    user.tab("Body")
    user.fill("Spheres", "0.5, 2", end="Ctrl+Z")
    assert (user.control("Spheres").text(), user.scene.capsule.spheres) == ("0.5, 1, 1.5", (0.5, 1, 1.5))


def test_a_segments_length_and_angle_can_be_typed(user):
    user.click((3, 0))
    user.fill("Segment length", "2")
    user.fill("Segment angle", "30")
    assert user.points[0][1] == approx([-3 + math.sqrt(3), 1])


def test_the_window_shows_and_takes_the_games_units(user):
    user.tab("Scene")
    user.fill("Pixels per metre", "16")
    user.control("y points down").click()
    user.tab("Body")
    user.fill("Body y", "-4")
    user.move((1, 2))
    assert user.scene.capsule.position == (-2, 0.25)
    assert user.control("Radius").text() == "8"
    assert "4.00 px below" in user.verdict
    assert user.window.statusBar().place.text().startswith("(16.00, -32.00)")


def test_a_probes_parameter_changes_the_verdict_and_is_kept_in_the_scene(user):
    user.show(AT_A_WALL)
    user.tab("Probe")
    user.fill("Reach", "0.1")
    assert user.says[0] == "Too steep"
    assert user.scene.probe_settings == {"near-far": {"reach": 0.1}}


def test_stepping_builds_the_picture_up_to_the_chosen_step(user):
    user.show(AT_A_WALL)
    titles = [step.title for step in user.inspection.steps]
    assert titles[:3] == ["Sphere cast", "nearHit ray", "farHit ray"]
    user.keys("]", "]")
    assert (user.studio.step, user.stage_items["near-far"].isExpanded()) == (1, True)
    assert [pixels_in(user, role) > 0 for role in ("near", "far", "under")] == [True, False, False]
    user.stage_items["wall"].setExpanded(True)
    user.point_at_row(user.stage_items["wall"].child(0), click=True)
    assert user.studio.step == titles.index("Ray down the wall")
    assert pixels_in(user, "under") > 0
    user.keys("Esc")
    assert user.studio.step is None


def test_the_legend_switches_a_layer(user):
    user.show(AT_A_WALL)
    legend, layers = user.bench.canvas_area.legend, listed_layers(user.studio.picture())
    assert pixels_in(user, "under") > 0
    box = next(box for layer, box in legend_boxes(layers, legend.width()) if layer.key == "wall")
    QTest.mouseClick(legend, Qt.LeftButton, pos=box.center().toPoint())
    assert pixels_in(user, "under") == 0
    legend.setFocus()
    user.keys("Space")
    assert LAYERS[0].key in user.studio.view.hidden_layers


def test_the_table_marks_the_ray_and_a_row_chooses_its_probe(user):
    user.show(ON_A_SLOPE)
    user.keys("F4")
    table = user.panes.compare.content.table
    rows = {item.text(0): item for item in map(table.topLevelItem, range(table.topLevelItemCount()))}
    ray, method = (rows[user.studio.probes[name].label] for name in ("ray", "near-far"))
    assert (ray.text(2), method.text(2)[0]) == (f"✗ sinks {SINK:.3f} m", "✓")
    user.point_at_row(ray, click=True)
    assert user.window.findChild(ToolBar).picker.currentData() == "ray"
    assert f"sinks {SINK:.3f} m" in user.verdict


def test_pressed_to_a_wall_the_table_has_one_truth_and_the_verdict_gives_each_rows_mark(user):
    wall = math.atan2(3, 0.2625)
    user.show(Scene([FLOOR_AND_WALL], Capsule((1 + 0.8 / math.tan(wall) - 0.5 / math.sin(wall), 0.3))))
    user.keys("F4")
    table, verdict, rows = user.panes.compare.content.table, user.panes.verdict, {}
    truth, *items = map(table.topLevelItem, range(table.topLevelItemCount()))
    for item in items:
        user.point_at_row(item, click=True)
        assert (
            [truth.text(1), truth.text(3)]
            == verdict.truth[:2]
            == ["Ground below", f"{user.scene.capsule.position.y:.3f} m below"]
        )
        assert (item.text(1), item.text(2)[0]) == (user.says[0], user.mark)
        assert verdict.is_folded == (user.mark in "✓–")
        rows[user.studio.probe.name] = item.text(2), item.text(4)
    assert rows["near-far"] == ("✓ agrees", "0.500 m")
    assert rows["sphere"] == ("✗ misses the ground", "0.500 m")
    user.studio.choose_probe("ground-check")
    assert (table.currentItem().text(2), table.currentItem().text(4)) == (
        "– ground out of its reach",
        "0.200 m",
    )


def test_a_floor_that_a_wall_hides_is_a_finding_that_opens_at_its_pose_and_pins(user, qtbot):
    user.show(Scene([FLOOR_AND_WALL], Capsule((-2, 0)), probe="sphere"))
    user.keys("F6")
    qtbot.waitUntil(lambda: not user.bench.auditor.running, timeout=60_000)
    table = user.panes.findings.content.table
    indices = (table.model().index(row, 0) for row in range(table.model().rowCount()))
    [index] = [each for each in indices if each.data() == "Misses the ground by a wall"]
    user.point_at_index(table, index, click=True)
    assert 0.1 < user.scene.capsule.position.y < 0.5
    assert "misses the ground" in user.verdict
    user.keys("Ctrl+K")
    assert user.panes.checks.content.table.topLevelItem(0).text(0) == "✗ FAIL"


def test_side_by_side_views_show_two_probes_with_one_camera(user):
    user.show(ON_A_SLOPE)
    height = user.canvas.height()
    user.keys("F3", "1")
    assert user.canvas.height() > 0.8 * height
    first, second = user.studio.pictures()
    assert (first.inspection.run.probe.name, second.inspection.run.probe.name) == ("ray", "scc")
    user.keys("Ctrl+Left")
    floor = tuple(map(int, user.studio.camera.screen_from_world((-1, 0))))
    views = user.canvas, user.bench.canvas_area.second_canvas
    assert {view.grab().toImage().pixelColor(*floor).name() for view in views} == {
        user.studio.theme.colour("standable").name()
    }


def test_the_collider_list_searches_selects_and_hides(user):
    user.show(Scene([line("Floor", (0, 0), (1, 0)), line("Wall", (1, 0), (1, 1))]))
    user.keys("Ctrl+L")
    user.type("wal")
    user.panes.colliders.content.table.setFocus()
    user.keys("Space")
    assert (user.panes.colliders.content.table.model().rowCount(), user.document.selection.colliders) == (
        1,
        {1},
    )
    user.keys("Right", "Space")
    assert [each.hidden for each in user.scene.colliders] == [False, True]


def test_an_outline_that_crosses_itself_is_pointed_out(user):
    user.show(Scene([solid("bow", (0, 0), (2, 2), (2, 0), (0, 2))], Capsule((-3, 0))))
    assert "'bow' crosses itself" in export.svg_of(user.studio.pictures(), user.studio.camera).decode()


def test_a_crossing_in_view_is_pointed_out_however_many_lie_out_of_view(user):
    bows = [solid(f"bow {n}", (5 * n, 0), (5 * n + 2, 2), (5 * n + 2, 0), (5 * n, 2)) for n in range(300)]
    user.show(Scene(bows, Capsule((-3, 0))))
    user.studio.set_camera(user.studio.camera._replace(centre=Vec2(5 * 250 + 1, 1), scale=200))
    picture = export.svg_of(user.studio.pictures(), user.studio.camera).decode()
    assert re.findall(r"'(bow \d+)' crosses itself", picture) == ["bow 250"]


def test_an_exported_picture_is_the_canvas(user, tmp_path):
    user.show(AT_A_WALL)
    user.studio.switch_layer("loupe")
    shown = user.canvas.grab().toImage().convertToFormat(QImage.Format_RGB32)
    drawn = export.image_of(user.studio.pictures(), user.studio.camera).copy(
        shown.rect().translated(0, CAPTION_HEIGHT)
    )
    different = sum(abs(a - b) > 40 for a, b in zip(shown.constBits(), drawn.constBits(), strict=True))
    assert different < shown.sizeInBytes() / 1000  # Text may be smoothed in another way on a screen.
    with user.answering(tmp_path / "spot"):
        user.keys("Ctrl+E")
    assert QImage(str(tmp_path / "spot.png")).width() == 2 * shown.width()


def test_the_trace_and_the_picture_go_to_the_clipboard(user):
    user.show(AT_A_WALL)
    user.keys("Ctrl+Shift+T")
    assert "Ground found 0.103 m below on 'room'" in QGuiApplication.clipboard().text()
    user.keys("Ctrl+Shift+C")
    assert not QGuiApplication.clipboard().image().isNull()
    QGuiApplication.clipboard().clear()


def test_names_and_notes_stay_plain_text(user):
    name = "<h1>[*] &amp;"
    user.show(Scene([line(name, (-3, 0), (3, 0))], name=name, note=name))
    showing = [each for each in user.window.findChildren(QLabel) if name in each.text()]
    assert len(showing) >= 2
    assert name in user.says[3]
    assert "&lt;h1&gt;" in user.panes.verdict.toolTip()
    assert {each.textFormat() for each in showing} == {Qt.PlainText}
    assert user.window.windowHandle().title() == f"{name} – Probe Studio"


@pytest.mark.parametrize("kind", [QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider])
def test_every_control_has_a_name_and_can_be_reached_by_keyboard(user, kind):
    user.keys("Ctrl+L", "F3")
    user.open_lesson("method/simulated-contact")
    ours = [
        each
        for each in user.window.findChildren(kind)
        if each.isVisible() and not isinstance(each, QHeaderView) and not isinstance(each.parent(), QLineEdit)
    ]
    assert ours
    assert [each for each in ours if not each.accessibleName() and not getattr(each, "text", str)()] == []
    in_a_menu = user.window.findChild(ToolBar).buttons.values()  # Each has a key.
    assert [each for each in ours if not each.focusPolicy() & Qt.TabFocus and each not in in_a_menu] == []


def test_no_two_commands_share_a_shortcut(user):
    keys = [key.toString() for action in user.bench.commands.actions.values() for key in action.shortcuts()]
    assert "" not in keys
    assert len(keys) == len(set(keys))
    with user.answering("Close") as said:
        user.keys("F1")
    assert said == ["Shortcuts"]


def test_the_layout_the_theme_and_the_switches_are_remembered(user, new_user):
    user.keys("G", "F4", "Ctrl+L")
    user.choose("Light")
    user.choose("Snap to grid")
    user.window.close()
    again = new_user()
    workspace = again.studio.editor.workspace
    assert (again.panes.open_drawer, again.panes.colliders.content.isVisible()) == ("Compare", True)
    assert (again.studio.theme.name, workspace.resting, workspace.snapping.grid) == ("light", False, False)


@pytest.mark.parametrize("in_sight", [True, False])
def test_a_change_of_theme_recolours_a_field_whether_or_not_it_is_in_sight(user, qtbot, in_sight):
    user.tab("Scene")
    field = next(each for each in user.panes.tabs.findChildren(QLineEdit) if each.isVisible())
    field.clear()
    if not in_sight:
        user.tab("Probe")
    for name in ("Light", "Dark", "Light"):
        user.choose(name)
        wanted = Theme(name.lower()).colour("field")
        qtbot.waitUntil(
            lambda wanted=wanted: field.grab().toImage().pixelColor(field.width() - 9, 9) == wanted
        )


@pytest.mark.parametrize("keys", [(), ("F3",)])
def test_the_toolbar_drops_captions_before_buttons_and_takes_them_back(user, qtbot, keys):
    user.keys(*keys)
    toolbar = user.window.findChild(ToolBar)
    first, last = (toolbar.buttons[name] for name in ("Select", "Play"))
    for width in (*range(1500, 849, -50), 1500):
        user.window.resize(width, 600)
        qtbot.waitUntil(lambda width=width: toolbar.width() == width and last.isVisible())
    assert first.toolButtonStyle() == last.toolButtonStyle() == Qt.ToolButtonTextBesideIcon


def test_a_fault_in_a_panel_that_is_being_shown_is_reported_and_crashes_nothing(user, qtbot):
    user.keys("Ctrl+A", "Escape")
    with qtbot.captureExceptions() as raised:
        user.document.select(of_colliders([99]))  # There is no such collider.
    user.studio.editor.escape()
    assert {kind for kind, *_ in raised} == {IndexError}
