"""Input that needs the edited level follows the edit. The window neither waits, nor changes the order."""

import random
from concurrent.futures import Future
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QTreeWidget
from pytest import approx

from probe_studio import Capsule, Scene, Vec2, load_scene, save_scene
from probe_studio.editing import backlog
from probe_studio.editing.selection import of_colliders
from probe_studio.editing.tools import drags
from probe_studio.scene.player import Input
from probe_studio.ui.controls.widgets import YOUR_OWN
from tests.support.building import line
from tests.support.large import COUNT, TILES, ground_under, hint
from tests.support.user import slow_down

KEYS = "Ctrl+A Ctrl+A N N Escape Ctrl+X Ctrl+C Ctrl+V Del A K J X Y Z H L Up Left Ctrl+Z Ctrl+Z Ctrl+Y"
SLOPES = Scene(
    [line("left", (-4, 2), (-1, 0)), line("floor", (-1, 0), (1, 0)), line("right", (1, 0), (4, 3))],
    Capsule((0, 0)),
    probe="ray",
)


@pytest.fixture
def slopes(user, land, qtbot, monkeypatch, tmp_path):
    """A small level that counts as large, with two findings."""
    monkeypatch.setattr(backlog, "_MANY_COLLIDERS", -1)
    save_scene(SLOPES, path := tmp_path / "slopes.json")
    user.bench.files.open(path)
    user.choose("Audit")
    qtbot.waitUntil(lambda: user.bench.auditor.outcome is not None, timeout=60_000)
    return user.panes.findings.content


def begin_an_edit(user):
    user.studio.editor.edit_in_turn("Rename", lambda scene, _: replace(scene, name=scene.name + "!"))


def uses_of(widget):
    """Each way to use a control that needs no dialog."""
    if isinstance(widget, QComboBox):
        row = (widget.currentIndex() + 1) % max(widget.count(), 1)
        return [lambda: widget.activated.emit(row)] * (widget.itemText(row) not in ("", YOUR_OWN))
    if isinstance(widget, QLineEdit):
        return [lambda: QTest.keyClicks(widget, "1"), lambda: QTest.keyClick(widget, Qt.Key_Return)]
    if isinstance(widget, QTreeWidget):
        return [lambda: widget.setCurrentItem(widget.topLevelItem(widget.topLevelItemCount() - 1))]
    return [widget.click] * (not widget.text().endswith("…") and "lesson" not in widget.toolTip())


def test_no_command_makes_the_window_wait_unless_it_asks_something_or_leaves_the_scene(user, slopes):
    leaving = {"New", "New window", "Close window", "Shortcuts", "About Probe Studio", "Welcome"}
    user.bench.playback.run(Vec2(0, 0), [Input(1, False)] * 5)
    user.wait_for_the_run()
    begin_an_edit(user)
    for name, action in user.bench.commands.actions.items():
        if not (name in leaving or action.text().endswith("…") or name[0].isdigit() or "lesson" in name):
            user.choose(name)
            assert user.scene.name == "", name
    with user.answering():
        user.studio.editor.finish_everything()


@pytest.mark.parametrize(
    "name", ["Findings", "Checks", "Compare", "Plot", "Timeline", "Body", "Probe", "Character", "Scene"]
)
def test_no_control_of_a_panel_makes_it_wait(user, slopes, name):
    user.choose("Pin this pose as a check")
    user.bench.playback.run(Vec2(0, 0), [Input(1, False)] * 5)
    user.wait_for_the_run()
    is_a_form = name in user.panes.forms
    (user.panes.show_form if is_a_form else user.panes.show_drawer)(name)
    QApplication.processEvents()
    page = (user.panes.tabs if is_a_form else user.panes.drawer).currentWidget()
    begin_an_edit(user)
    kinds = QTreeWidget, QAbstractButton, QComboBox, QLineEdit
    widgets = [each for kind in kinds for each in page.findChildren(kind) if each.isVisible()]
    assert widgets
    for widget in widgets:
        for use in uses_of(widget):
            use()
            assert user.scene.name == "", widget.accessibleName() or widget
    with user.answering():
        user.studio.editor.finish_everything()


def test_a_click_lands_where_it_was_aimed_though_the_view_has_moved_since(user, land):
    user.studio.editor.select(of_colliders([0]))
    user.keys("Del")
    user.click((2.5, -0.5))
    user.studio.centre_on(Vec2(100, 0))
    assert (user.scene, hint(user)) == (TILES, "Working on: Delete…")
    land()
    assert [user.scene.colliders[index].name for index in user.document.selection.colliders] == ["tile 2"]
    assert "Working" not in hint(user)


def test_a_drawing_is_made_with_its_typed_length_and_its_undone_point(user, land):
    user.keys("Ctrl+A", "Del", "T")
    user.click((0, 2), (1, 3))
    user.keys("Ctrl+Z")
    user.move((2, 2))
    user.keys("3", "Return")
    user.click((3, 3), button=Qt.RightButton)
    assert user.scene == TILES
    land()
    assert (user.points, user.scene.probe) == ([[[0, 2], [3, 2]]], TILES.probe)


def test_a_change_of_the_body_follows_the_edit_and_keeps_it(user, land):
    user.tab("Body")
    user.studio.editor.edit_in_turn("Trim", lambda scene, _: replace(scene, colliders=scene.colliders[:-1]))
    user.fill("Height", "2.5")
    assert (user.scene, user.control("Height").text()) == (TILES, "2.5")
    land()
    assert (len(user.scene.colliders), user.scene.capsule.height) == (COUNT - 1, approx(2.5))


def test_a_key_that_is_held_while_play_waits_steers_and_nudges_nothing(user, land):
    user.keys("Ctrl+A", "X", "F9")
    QTest.keyPress(user.canvas, Qt.Key_Right)
    user.keys("W")
    land()
    user.bench.playback.advance(10)
    assert (user.document.undo_label, user.studio.editor.tool_name) == ("Mirror", "select")
    assert ground_under(user, 0.01) == (f"tile {COUNT - 1}", 0)
    assert user.studio.scene.capsule.position.x > TILES.capsule.position.x


def test_accept_is_for_the_finding_that_was_chosen_when_it_was_pressed(user, slopes, land):
    rows = [slopes.table.topLevelItem(place) for place in range(2)]
    slopes.table.setCurrentItem(rows[0])
    meant = slopes.table.chosen().worst.collider
    begin_an_edit(user)
    user.control("Accept the finding").click()
    slopes.table.setCurrentItem(rows[1])
    land()
    assert {each.collider for each in user.bench.auditor.outcome.audit.findings if each.accepted} == {meant}


def test_input_that_has_gathered_is_done_a_piece_at_each_turn_of_the_window():
    done, work = [], backlog.Backlog(lambda: None)
    gate = Future()
    work.add("Edit", backlog.aside(gate.result, slow=True))
    for number in range(3):
        work.after_the_edits(lambda number=number: done.append(number))
    gate.set_result(None)
    counts = set()
    while work.label:
        work.resume()
        counts.add(len(done))
    assert (done, counts) == ([0, 1, 2], {0, 1, 2, 3})


def after_random_input(user, seed):
    """The scene, the selection and every state that can be gone back to."""
    chance, document = random.Random(seed), user.document

    def spot():
        return chance.randrange(-2, 9) / 2, chance.randrange(-3, 4) / 2

    uses = {
        lambda: user.keys(chance.choice(KEYS.split())): 12,
        lambda: user.keys(chance.choice("TBWVVVP")): 3,
        lambda: user.click(spot()): 3,
        lambda: user.drag(spot(), spot()): 3,
    }
    user.show(Scene(TILES.colliders[:3], TILES.capsule))
    user.wheel((0, 0), -4)
    user.studio.choose_tool("select")
    user.studio.editor.select_all()
    user.keys("Ctrl+C")
    for use in chance.choices(list(uses), list(uses.values()), k=150):
        use()
        user.studio._resume_the_backlog()
    user.studio.editor.finish_gesture()
    states = [document.selection, user.scene]
    while document.undo_label:
        states.append(document.undo_label)
        user.keys("Ctrl+Z")
        user.studio.editor.finish_gesture()
        states.append(user.scene)
    return states


@pytest.mark.parametrize("seed", range(3, 6))
def test_keys_and_the_mouse_do_the_same_whether_edits_land_at_once_or_late(user, monkeypatch, seed):
    monkeypatch.setattr(user.studio, "frame", lambda _: None)  # A late paste would move the view later too.
    at_once, chance = after_random_input(user, seed), random.Random(seed)
    slow_down(monkeypatch, lambda: chance.random() < 0.6)
    monkeypatch.setattr(drags, "_is_too_large_to_follow", lambda *_: False)  # A ghost carries no body along.
    # What lands when must come from the seed, and not from the clock.
    monkeypatch.setattr(backlog, "_PATIENCE", 0.0)
    user.studio._backlog_timer.setInterval(10**7)
    monkeypatch.setattr(backlog, "_MANY_COLLIDERS", -1)
    assert len(at_once) > 10
    assert after_random_input(user, seed) == at_once


def test_the_command_for_ci_is_copied_only_once_the_scene_is_saved(user, slopes, land):
    user.choose("Pin this pose as a check")
    QApplication.clipboard().setText("")
    next(each for each in user.window.findChildren(QAbstractButton) if each.text() == "Save for CI").click()
    assert (user.studio.editor.backlog.label, QApplication.clipboard().text()) == ("Save", "")
    land()
    assert QApplication.clipboard().text() == "probe-studio check slopes.json"
    assert len(load_scene(user.document.path).checks) == 1
