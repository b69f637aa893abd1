from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from probe_studio import Capsule, Scene, Vec2
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Held
from probe_studio.ui.panels.code.lines import WASH
from probe_studio.ui.theme import DARK, LIGHT
from tests.support.building import line, slope
from tests.support.seeing import contrast

WALL_ON_A_SLOPE = Scene([slope(30), line("wall", (0.45, 0), (0.7125, 3))], Capsule((0, 0.3)))


def opened(user):
    user.choose("Code")
    QApplication.processEvents()
    return user.panes.code_pane.page.content


def place_of(panel, start):
    return next(at for at, each in enumerate(panel.list.lines) if each.row.source.text.startswith(start))


def line_of(panel, start):
    return panel.list.lines[place_of(panel, start)]


def box_of(panel, start):
    return panel.list.visualItemRect(panel.list.item(place_of(panel, start)))


def test_at_720p_one_click_shows_all_five_steps_with_the_canvas_and_the_stages(user):
    user.show(WALL_ON_A_SLOPE)
    assert not user.panes.code_pane.is_open
    panel = opened(user)
    in_sight = panel.list.viewport().rect()
    assert all(in_sight.contains(box_of(panel, each).center()) for each in ("# 1.", "return by_a_wall"))
    assert (user.window.width(), user.canvas.width() >= 440, user.panes.stages.isVisible()) == (
        1280,
        True,
        True,
    )
    assert line_of(panel, "x = sin(").row.value == "0.5"


def test_the_values_follow_the_capsule(user):
    panel = opened(user)
    user.studio.pose(Vec2(0, 0.4))
    assert line_of(panel, "hit =").row.value == "0.0° 'floor', 0.400 m"


def test_the_values_follow_a_drag_before_it_ends(user):
    panel = opened(user)
    user.press((-2, 1))
    user.move((-1, 2))
    user.move((0, 2.5))
    user.qtbot.waitUntil(lambda: line_of(panel, "hit =").row.value == "0.0° 'floor', 1.500 m")
    assert user.studio.interactive


def test_the_whole_file_has_the_values_of_each_function(user):
    panel = opened(user)
    user.push(panel.whole_file)
    assert line_of(panel, "return radius - min").row.value == "0.500 m"
    assert not line_of(panel, "lift = ").row.ran


def test_a_line_and_its_stage_light_each_other(user):
    user.show(WALL_ON_A_SLOPE)
    panel = opened(user)
    user.point_at_row(user.stage_items["near-far"])
    marked = [(each.row.source.text[:4], each.colour) for each in panel.list.lines if each.marked]
    assert marked == [("# 2.", "near"), ("near", "near"), ("far ", "far")]
    where = QPointF(box_of(panel, "y = cos(").center())
    move = QMouseEvent(QEvent.MouseMove, where, where, Qt.NoButton, Qt.NoButton, Qt.NoModifier)
    QApplication.sendEvent(panel.list.viewport(), move)
    assert user.studio.picture().lit_stage.key == "simulated"
    QTest.mouseClick(panel.list.viewport(), Qt.LeftButton, pos=box_of(panel, "foot = ").center())
    assert user.studio.view.stage == "wall"


def test_a_repair_that_ran_can_be_opened(user):
    panel = opened(user)
    user.studio.pose(Vec2(0, -0.1))
    box = box_of(panel, "sphere = retry")
    box.setWidth(40)
    QTest.mouseClick(panel.list.viewport(), Qt.LeftButton, pos=box.center())
    assert line_of(panel, "lift = ").row.value == "0.250 m"  # Half the radius.


def test_a_users_file_is_shown_as_it_was_last_loaded(user, tmp_path):
    path, panel = tmp_path / "<b>mine.py", opened(user)
    text = "from probe_studio import *\ndef probe(w, c):\n    角 = {}\n    return Ground('air', '')\n"
    path.write_text(text.format("'<i>😀'"), "utf-8")
    user.bench.user_probes.load(path)
    assert (panel.file_name.text(), line_of(panel, "角").row.value) == ("<b>mine.py", "'<i>😀'")
    path.write_text(text.format("1 / 0"), "utf-8")
    user.bench.user_probes.reload()
    assert "ZeroDivisionError" in line_of(panel, "角 = 1 / 0").row.error
    panel.grab()


@pytest.mark.parametrize(("controller", "has_probe"), [("swept", True), ("godot4", False)])
def test_in_play_it_shows_the_frames_probe_or_says_that_there_is_none(user, controller, has_probe):
    user.show(replace(user.scene, controller=controller))
    panel = opened(user)
    user.bench.playback.run(Script(Vec2(0, 0), (Held(move=1, frames=20),)))
    user.wait_for_the_run()
    assert bool(panel.list.lines) == has_probe != panel.remark.text().startswith("No probe ran")
    if has_probe:
        assert (
            user.studio.scene.units.point(user.inspection.run.capsule.feet)
            in line_of(panel, "feet").row.value
        )


def test_a_wide_window_opens_it_until_the_user_shuts_it(user, new_user):
    user.window.resize(1920, 1080)
    QApplication.processEvents()
    assert user.panes.code_pane.is_open
    canvas, code = user.panes.code_pane.sizes()
    assert (canvas >= 939, code >= 550) == (True, True)  # The canvas is that wide at 1280 by 720.
    user.studio.choose_controller("rigidbody")
    assert not user.panes.code_pane.is_open
    user.keys("Ctrl+Z")
    user.choose("Code")
    user.panes.remember(user.window.preferences)
    second = new_user()
    second.window.resize(1920, 1080)
    QApplication.processEvents()
    assert not second.panes.code_pane.is_open


@pytest.mark.parametrize("theme", [DARK, LIGHT])
def test_the_text_stands_out_from_every_wash(theme):
    def on_wash(ink, wash):
        wash, panel = (theme.colour(each).getRgbF()[:3] for each in (wash, "panel"))
        paper = (top * WASH + below * (1 - WASH) for top, below in zip(wash, panel, strict=True))
        return contrast(theme.colour(ink), QColor.fromRgbF(*paper))

    inks = "text", "code_keyword", "code_literal", "code_comment", "code_value", "code_yes"
    washes = "cast", "near", "far", "filter", "under", "simulated", "steady", "fault", "text"
    assert min(on_wash(ink, wash) for ink in inks for wash in washes) >= 4.5
    assert contrast(theme.colour("code_idle"), theme.colour("panel")) >= 4.5
