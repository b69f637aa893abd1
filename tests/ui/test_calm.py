"""The window stays small, legible, and in reach of the keyboard."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTreeWidget
from pytest import approx

from probe_studio import Capsule, Scene, Vec2
from probe_studio.scene.units import Units
from probe_studio.ui.bars import ToolBar
from probe_studio.ui.painting.layers import LAYERS
from probe_studio.ui.theme import DARK, LIGHT
from tests.support.building import line
from tests.support.counting import Counts, counts_of, entries_of
from tests.support.godot_levels import HILL, LIP, godot
from tests.support.ground_checks import SOUND, imported
from tests.support.scripted_games import SETS_ITS_SNAP, godot_game
from tests.support.seeing import contrast
from tests.ui.test_auditing import LONG
from tests.ui.test_timeline import picture_of, walk_right

# A new entry, tab or control should take the place of an old one.
CEILING = Counts(menus=5, entries=74, entries_in_view=52, top_entries=38, tabs=5, probes=6, controls=22)


def menu_entries(user):
    return [
        text for each in user.window.menuBar().actions() for text in entries_of(each.menu(), in_view=True)
    ]


def test_no_scene_shows_more_than_the_ceiling(new_user, tmp_path):
    user = new_user()
    for scene in (None, godot_game(tmp_path, SETS_ITS_SNAP), imported(SOUND)):
        if scene:
            user.show(scene)
        counts = counts_of(user.window)
        assert all(count <= most for count, most in zip(counts, CEILING, strict=True)), counts


def test_commands_come_with_what_they_need(user):
    waiting = {"Delete", "Import again…", "Run my game", "Watch", "Rerun", "Findings", "Checks", "Timeline"}
    assert not waiting & set(menu_entries(user))
    user.keys("Ctrl+A", "Ctrl+K")
    walk_right(user, user.scene, 5)
    user.keys("Ctrl+A")
    assert waiting & set(menu_entries(user)) == {"Delete", "Watch", "Rerun", "Checks", "Timeline"}


def test_a_drawers_key_works_whether_or_not_a_menu_lists_it(user):
    for _ in range(2):
        for drawer in ("Checks", ""):
            user.keys("F7")
            assert user.panes.open_drawer == drawer
        user.keys("Ctrl+K", "F7")


def test_a_godot_body_has_no_probe_to_choose(user):
    user.show(godot(HILL))
    assert not user.window.findChild(ToolBar).picker.isVisible()
    assert (counts_of(user.window).tabs, "Compare" in menu_entries(user)) == (3, False)
    user.studio.choose_controller("swept")
    user.qtbot.waitUntil(user.window.findChild(ToolBar).picker.isVisible)


def test_a_probe_that_the_toolbar_leaves_out_is_in_the_probe_tab(user):
    assert user.window.findChild(ToolBar).picker.findData("exact") < 0
    user.tab("Probe")
    (picker := user.control("Any probe")).activated.emit(picker.findData("exact"))
    assert user.window.findChild(ToolBar).picker.currentData() == "exact"


@pytest.mark.parametrize("theme", [DARK, LIGHT])
def test_every_text_has_the_contrast_that_wcag_asks(theme):
    inks = {"text", "dim", "accent", "fault", "good", "warning", *(each.colour for each in LAYERS)}
    papers = "window", "panel", "field", "canvas", "hover", "accent_wash"
    pairs = [
        *((ink, paper) for ink in inks for paper in papers),
        ("on_accent", "accent"),
        ("canvas", "fault"),
    ]
    assert [each for each in pairs if contrast(*map(theme.colour, each)) < 4.5] == []


def test_f1_groups_every_key_and_searches_the_headings_too(user):
    found = []

    def search(dialog):
        tree = dialog.findChild(QTreeWidget)
        for query in ("", "runs previous"):
            dialog.findChild(QLineEdit).setText(query)
            groups = map(tree.topLevelItem, range(tree.topLevelItemCount()))
            found.append([each.child(row).text(0) for each in groups for row in range(each.childCount())])

    with user.answering(search):
        user.keys("F1")
    assert {name for name, each in user.bench.commands.actions.items() if each.shortcuts()} <= set(found[0])
    assert found[1] == ["Previous frame", "Previous event"]


def test_after_f6_down_chooses_a_finding_and_watch_loops_it_slowly_to_its_landing(user, qtbot):
    user.show(godot(HILL, LIP))
    start, playback, findings = user.scene.capsule, user.bench.playback, user.panes.findings.content
    user.keys("F6", "Down")
    qtbot.waitUntil(lambda: not user.bench.auditor.running, timeout=LONG)
    user.keys("Down")
    assert (findings.table.chosen().worst.kind, user.scene.capsule) == ("lost-ground", start)
    user.wait_for_the_run()
    deciding = playback.cursor
    user.push(watch := user.control("Watch the finding"))
    qtbot.waitUntil(lambda: playback.mode == "replaying", timeout=LONG)
    first, last = playback.loop
    assert first < deciding < last
    assert playback.frames["grounded"][[deciding, last]].tolist() == [False, True]
    playback.advance(last - first + 1)
    assert (playback.mode, playback.is_slow, findings.table.isVisible()) == ("replaying", True, True)
    user.push(watch)
    user.wait_for_the_run()
    assert (playback.cursor, playback.is_slow) == (deciding, False)
    user.keys("Down")
    assert findings.table.chosen().worst.kind == "blocked"
    user.keys("Shift+F6")
    assert user.canvas.hasFocus()


def test_an_audits_warnings_stand_above_its_headline_and_the_rest_is_a_click_away(user, qtbot, tmp_path):
    user.show(godot_game(tmp_path, SETS_ITS_SNAP))
    user.keys("F6")
    qtbot.waitUntil(lambda: not user.bench.auditor.running, timeout=LONG)
    findings, report = user.panes.findings.content, []
    assert findings.warning.shown.startswith("Assumed: floor_snap_length. player.gd also sets")
    assert findings.warning.y() < findings.summary.y()
    assert "not the game" in findings.summary.text()
    with user.answering(lambda dialog: report.append(dialog.findChild(QPlainTextEdit).toPlainText())):
        user.push(user.control("Details of the audit"))
    assert "frames in all" in report[0]


def test_a_fall_is_drawn_downwards_in_a_readable_lane_whichever_way_y_points(user):
    pictures = []
    for y_down in (False, True):
        scene = Scene([line("floor", (-9, 0), (9, 0))], Capsule((0, 3)), units=Units(100, y_down=y_down))
        chart = walk_right(user, scene, 60).chart
        picture = picture_of(chart)
        assert chart.lanes[0].curve.title == ("Position y" if y_down else "Height")
        assert min(each.box.height() for each in chart.lanes) >= 40
        pictures.append(picture.copy(chart.lanes[0].box.toRect()))
    assert pictures[0] == pictures[1]


def test_opening_the_code_leaves_the_body_in_the_middle(user):
    user.studio.centre_on(Vec2(1, 1.5))
    user.keys("Ctrl+U")
    camera = user.studio.camera
    assert camera.screen_from_world(user.scene.capsule.feet).x == approx(camera.width / 2)


def test_dragging_a_number_upwards_raises_it_in_one_undo_step(user):
    user.tab("Body")
    field, start = user.control("Body x"), QPoint(10, 10)
    QTest.mousePress(field, Qt.LeftButton, pos=start)
    for rise in (30, 60):
        QTest.mouseMove(field, start - QPoint(0, rise))
    QTest.mouseRelease(field, Qt.LeftButton, pos=start - QPoint(0, 60))
    assert user.scene.capsule.position.x == approx(-1.9)
    user.choose("Undo")
    assert user.scene.capsule.position.x == -2
