"""The first visits of a reader of the article, a Godot programmer and a Unity programmer."""

import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QFileDialog, QLabel, QWidget

from probe_studio import Capsule, Scene
from probe_studio.cli.main import main
from probe_studio.editing.tools.check_handles import check_handles
from probe_studio.scene.motion import Motion
from probe_studio.scene.reading import read_scene
from probe_studio.ui.bars import ToolBar
from probe_studio.ui.painting.layers import LAYERS
from tests.importers.test_unity_scripts import CIRCLE, gated
from tests.importers.test_unity_tiles import GRID, cell, tilemap
from tests.support.building import line
from tests.support.seeing import seen
from tests.support.unity_text import asset, box, composite, part, scene, thing
from tests.ui.test_auditing import LONG, click_row, rows
from tests.ui.test_fixing import offered, use
from tests.ui.test_importing import settled
from tests.ui.test_walking_the_level import finish, press

GAME = Path(__file__).parent.parent / "vectors" / "godot4-game"


def words_in_reach(window):
    """Whatever is on show, in a list that is on show or in a menu, with its tips."""
    for action in window.findChildren(QAction):
        if action.isVisible():
            yield from (action.text(), action.toolTip(), action.statusTip())
    for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
        yield widget.toolTip()
        if isinstance(widget, QLabel | QAbstractButton):
            yield widget.text()
        for row in range(widget.count()) if isinstance(widget, QComboBox) else ():
            yield from (widget.itemText(row), widget.itemData(row, Qt.ToolTipRole) or "")


def drop(user, level):
    with user.answering(lambda dialog: settled(user, dialog) and dialog.accept()):
        user.window.dropped.emit(level)


def wait_for_the_fixes(user, qtbot):
    auditor = user.bench.auditor
    qtbot.waitUntil(lambda: not (auditor.running or auditor.searching or auditor.stale), timeout=3 * LONG)


def choose_the_finding(user, title):
    table = user.panes.findings.content.table
    click_row(table, [each.partition(" (")[0] for (each,) in rows(table, 0)].index(title))
    user.wait_for_the_run()


def save_for_ci(user, monkeypatch):
    """It takes the file that is suggested, and returns the copied command, to be run in that folder."""
    with user.answering(QFileDialog.accept):
        press(user.panes.checks.content, "Save for CI")
    monkeypatch.chdir(user.document.path.parent)
    return shlex.split(QApplication.clipboard().text())


def test_a_reader_meets_no_engine_and_is_told_what_each_idea_is_for(new_user):
    user = new_user()
    met = list(words_in_reach(user.window))
    tree = user.panes.stages.tree
    purposes = {tree.topLevelItem(row).toolTip(0) for row in range(5)}
    assert len(purposes - {""}) == 5
    user.keys("Ctrl+N", "T")
    user.click((-3, 0.6), (-1, 0.6), (-1, -1), (2, -1))
    user.keys("Return", "W")
    user.drag((2, -1), (2.2, 2))
    user.keys("F3")
    met += words_in_reach(user.window)
    assert [text for text in met if re.search("godot|box2d", text, re.IGNORECASE)] == []
    assert "The article's method, repaired" in met


def test_a_long_reason_is_whole_in_the_verdict_and_is_not_repeated_under_the_stages(user):
    tree = user.panes.stages.tree
    for name in ("terrain", "a ledge with a name that is very much longer"):
        user.show(Scene([line(name, (-3, 0), (0, 0), (0, -2))], Capsule((0.2, 0.2))))
        assert user.panes.verdict.laid_out()[1][-1].text.split() == user.inspection.run.ground.reason.split()
        assert not rows(tree, 0)[-1][0].startswith("The probe's reason")


def test_paging_back_from_the_first_lesson_does_not_land_among_the_engines(user):
    user.open_lesson("method/ray-on-a-slope")
    user.choose("Previous lesson")
    assert user.bench.files.lesson is user.bench.files.lessons[0]


def test_a_form_that_a_selection_opened_goes_with_it_but_one_that_was_asked_for_stays(user):
    for asked_for in (False, True):
        user.panes.tabs.set_open(asked_for)
        user.click((1, 0))
        assert user.panes.tabs.is_open
        user.keys("Esc")
        assert user.panes.tabs.is_open == asked_for


def test_the_tab_that_was_open_comes_back_after_a_selection_and_a_lesson_closes_it(user):
    user.tab("Scene")
    user.click((1, 0))
    user.keys("Esc")
    assert (user.panes.tabs.chosen, user.panes.tabs.is_open) == ("Scene", True)
    user.open_lesson("method/ray-on-a-slope")
    assert not user.panes.tabs.is_open


def test_the_body_form_fits_beside_the_code(user):
    user.keys("Ctrl+U")
    user.tab("Body")
    user.qtbot.wait(20)
    scroller = user.panes.tabs.forms["Body"].content
    assert scroller.widget().width() <= scroller.viewport().width()


def test_the_forms_the_code_the_dialogs_and_the_articles_lessons_name_no_engine(user):
    met = [each.help for each in LAYERS]
    user.keys("Ctrl+U")
    for title in ("Body", "Probe", "Scene"):
        user.tab(title)
        met += words_in_reach(user.window)
    with user.answering(*[lambda dialog: met.extend(words_in_reach(dialog))] * 2):
        user.choose("Save the method for your game")
        user.choose("Open")
    lessons = user.bench.files.lessons
    for each in lessons:
        met += [read_scene(each.path).scene.note, each.suggestion["note"]] * (
            each.path.parent.name != "engines"
        )
    assert {"A game engine's…", "Copy"} <= set(met)
    assert [each for each in met if re.search("godot|box2d|floor_max|move_and", each, re.IGNORECASE)] == []


def test_a_click_on_the_time_slider_goes_to_that_time(user):
    user.show(Scene([replace(line("lift", (0, 0), (2, 0)), motion=Motion(((0, 0, 0, 0), (8, 4, 0, 0))))]))
    slider = user.bench.time_bar.slider
    QTest.mouseClick(slider, Qt.LeftButton, pos=slider.rect().center())
    assert user.document.time == pytest.approx(4, abs=0.05)


def test_the_character_is_chosen_in_its_tab_and_then_stands_in_the_toolbar(user):
    in_the_toolbar = user.window.findChild(ToolBar).character_picker
    assert not in_the_toolbar.isVisible()
    user.tab("Body")
    picker = user.control("How the body moves")
    picker.activated.emit(picker.findText("A game engine's…"))
    picker.hidePopup()
    picker.activated.emit(picker.findData("rigidbody"))
    user.qtbot.waitUntil(in_the_toolbar.isVisible)
    assert in_the_toolbar.currentData() == user.scene.controller == "rigidbody"


def test_the_audits_options_are_folded_away_unless_one_is_in_force(user):
    user.keys("Shift+F6")
    findings = user.panes.findings.content

    def on_show():
        return [each.text() for each in findings.findChildren(QAbstractButton) if each.isVisible()]

    assert on_show() == ["Audit", "Options"]
    press(findings, "Options")
    press(findings, "Strict ledges")
    assert sorted(on_show()) == ["Audit", "Strict ledges"]
    press(findings, "Strict ledges")
    press(findings, "Hide options")
    assert on_show() == ["Audit", "Options"]


def test_a_godot_level_goes_from_a_drop_to_a_check_in_ci(user, qtbot, tmp_path, monkeypatch):
    game, findings = shutil.copytree(GAME, tmp_path / "game"), user.panes.findings.content
    drop(user, game / "level.tscn")
    user.push(user.bench.canvas_area.notice.button)
    finish(user, qtbot)
    wait_for_the_fixes(user, qtbot)
    # The bridge begins at x = 1344, and the body is 20 px wide.
    assert ("Is blocked", "(1334, 256) on Bridge") in rows(findings.table, 0, 3)
    assert seen(user).labels["Is blocked"].bottom() < user.studio.camera.screen_from_world((42, -8)).y
    choose_the_finding(user, "Loses the ground")
    assert user.panes.verdict.heading == "✗ The body loses the ground"

    use(findings, "Apply")
    finish(user, qtbot)
    use(findings, "Copy the pending fix")
    assert QApplication.clipboard().text() == "floor_snap_length = 6.0"
    press(findings, "Pin as a check")
    assert [each.name[:26] for each in user.scene.checks] == ["never loses the ground on "] * 3
    command = save_for_ci(user, monkeypatch)
    assert (command, user.document.path.parent) == (["probe-studio", "check", "level.json"], game)
    assert main(command[1:]) == 1  # The game still lacks the fix.

    user.keys("Ctrl+Z", "Ctrl+Z", "Shift+F6")
    assert (findings.isVisible(), findings.pending.isVisible()) == (True, False)


def test_a_unity_programmer_is_shown_their_own_check_with_its_line_and_its_handles(user, tmp_path):
    gated(tmp_path, CIRCLE)
    drop(user, tmp_path / "Assets/Scenes/Level.unity")
    assert any("P7.cs:6" in each.text() for each in user.window.findChildren(QLabel) if each.isVisible())
    handles = check_handles(user.scene, user.studio.camera.pixel)
    assert [user.studio.camera.sees(each.at) for each in handles] == [True, True]


def test_a_unity_level_is_cured_of_its_seams_and_of_a_box_cast_that_is_too_wide(
    user, qtbot, tmp_path, monkeypatch
):
    cells = [cell(x, 0) for x in range(14)] + [cell(x, y) for x in (0, 13) for y in range(1, 6)]
    body = box(0.8, 1), part("Rigidbody2D", m_BodyType=0, m_GravityScale=3), part("MonoBehaviour", speed=7)
    tiles, player = [asset(tmp_path, 1, m_ColliderType=GRID)], thing(90, "Player", *body, at=(4, 2, 0))
    drop(user, scene(tmp_path, tilemap(cells, tiles), player))
    assert "“A box cast” stands in for your game's ground check" in user.notice
    findings, picker = user.panes.findings.content, user.window.findChild(ToolBar).picker
    user.keys("F6")
    assert not user.notice
    wait_for_the_fixes(user, qtbot)
    choose_the_finding(user, "Is blocked")
    # No friction clears more findings in all, but only merging clears every seam.
    assert offered(findings)[0].startswith("Merge the seams")
    use(findings, "Apply")
    wait_for_the_fixes(user, qtbot)
    assert ("Is blocked (unsure)", "fixed") in rows(findings.table, 0, 1)

    with user.answering(tmp_path / "my check.py"):
        picker.activated.emit(picker.findText("Your own…"))
    user.fill("Wider", "0.05")
    user.panes.audit()
    wait_for_the_fixes(user, qtbot)
    choose_the_finding(user, "Stands on nothing")
    assert "stands 0.025 m out of the body's side" in user.verdict
    assert offered(findings)[0].startswith("Set the probe's wider")
    assert not any("reach" in each for each in offered(findings))
    assert seen(user).label("starts in 'Ground (0, 0)', so hits it at once")
    press(findings, "Pin as a check")
    command = save_for_ci(user, monkeypatch)
    assert command[1:] == ["check", "level.json", "--probe", "../../my check.py"]
    assert main(command[1:]) == 1
    user.fill("Wider", "-0.05")
    user.tab("Body")
    user.fill("Friction", "0")  # The check forbids every fault, and the body would hang on that wall.
    press(user.panes.checks.content, "Save for CI")
    assert [each.of for each in user.scene.pending] == ["level"]
    merged = composite([(0, 0), (14, 0), (14, 6), (13, 6), (13, 1), (1, 1), (1, 6), (0, 6)])
    scene(tmp_path, tilemap(cells, tiles, others=[merged], member=1), player)
    qtbot.waitUntil(lambda: not user.scene.pending, timeout=LONG)
    assert main(command[1:]) == 0


def test_backing_out_of_ones_own_probe_leaves_the_picker_on_the_chosen_one(user):
    picker = user.window.findChild(ToolBar).picker
    picker.setCurrentText("Your own…")
    with user.answering(None):
        picker.activated.emit(picker.currentIndex())
    assert picker.currentData() == "near-far"
