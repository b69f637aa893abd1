"""A level of over 1,000 colliders is edited as a small one is, but a large selection drags a ghost."""

import gc
import multiprocessing
import weakref
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit
from pytest import approx

from probe_studio import Scene, Vec2, load_scene, save_scene
from probe_studio.editing.selection import NOTHING, of_colliders, of_vertices
from probe_studio.ui.actions.opening import open_log
from probe_studio.ui.dialogs import asking
from tests.support.following import append
from tests.support.large import COUNT, TILES, ground_under


@pytest.fixture
def user(new_user):
    made = new_user()
    made.show(TILES)
    return made


def test_each_repeat_of_a_held_key_moves_the_selection_one_step(user):
    user.keys("Ctrl+A", "Shift+Up")
    step = ground_under(user, 0.5)[1]
    for _ in range(29):
        QApplication.sendEvent(user.canvas, QKeyEvent(QEvent.KeyPress, Qt.Key_Up, Qt.ShiftModifier, "", True))
    assert step > 0
    assert ground_under(user, COUNT - 0.5)[1] == approx(30 * step)
    user.keys("Ctrl+Z")
    assert user.scene == TILES


def test_a_drawing_right_after_two_nudges_is_what_it_is_on_a_small_level(user):
    results = []
    for scene in (replace(TILES, colliders=TILES.colliders[:3]), TILES):
        user.show(scene)
        user.keys("Ctrl+A")
        for key in (Qt.Key_Up, Qt.Key_Up, Qt.Key_T):  # The window gets no turn between them.
            QTest.keyClick(user.canvas, key)
        user.click((0, 2), (1, 3), (2, 2))
        user.keys("Return")
        assert user.points[len(scene.colliders) :] == [[[0, 2], [1, 3], [2, 2]]]
        results.append((user.points[0], user.document.undo_label, user.studio.editor.tool_name))
    assert results[0] == results[1]
    assert user.points[0] != TILES.colliders[0].points.tolist()


def test_a_game_that_restarts_during_a_preview_is_held_against_the_committed_level(user, tmp_path):
    def write(first, end):
        append(path, [f"{frame},0.5,0,true\n" for frame in range(first, end)])
        user.bench.log_follower.poll()

    def restart_and_change_a_number(dialog):
        field = dialog.findChild(QLineEdit)
        assert len(user.scene.colliders) == COUNT + 1
        write(0, 3)
        field.setText("7")
        write(3, 6)
        setups.append(user.studio.setup())

    append(path := tmp_path / "run.csv", ["frame,x,y,grounded\n", *(f"{n},0.5,0,true\n" for n in range(9))])
    with user.answering(lambda dialog: dialog.accept()):
        open_log(user.bench, path)
    setups = []
    with user.answering(restart_and_change_a_number):
        user.choose("Insert stairs")
    assert (setups[0].scene, setups[0].world.geometry.colliders) == (TILES, TILES.colliders)
    assert user.bench.playback.frames["gap"] == approx([0] * 6, abs=1e-4)
    assert not user.bench.playback.stale


def test_the_level_of_a_closed_window_is_freed(user, new_user):
    other = new_user()
    other.show(replace(TILES, colliders=[each.with_points(each.points + 1) for each in TILES.colliders]))
    other.keys("Ctrl+L", "Ctrl+A", "X", "Ctrl+Z", "F7")
    level = [weakref.ref(each) for each in (other.scene.colliders[0].points, other.document.world.geometry)]
    other.window.close()
    del other
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert [each() for each in level] == [None, None]


def test_closing_after_a_drag_and_an_audit_frees_the_level_and_ends_the_process(new_user, qtbot):
    before, user = set(multiprocessing.active_children()), new_user()
    copies = [each.with_points(each.points + 0) for each in TILES.colliders]
    user.show(replace(TILES, colliders=copies, probe="ray", strict_ledges=True))
    level = weakref.ref(copies[-1].points)
    user.keys("T")
    user.click((0, 2), (1, 3))
    user.keys("Return")
    user.tab("Scene")
    user.drag((3, 0), (3, 1))
    user.keys("F6")
    qtbot.waitUntil(lambda: user.bench.auditor.outcome is not None, timeout=60_000)
    assert set(multiprocessing.active_children()) - before
    with user.answering("Discard"):
        user.window.close()
    user = copies = None
    qtbot.waitUntil(lambda: set(multiprocessing.active_children()) <= before)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    qtbot.waitUntil(lambda: (gc.collect(), level())[1] is None)


@pytest.mark.parametrize(("selected", "is_busy"), [(range(COUNT), True), ([0], False)])
def test_only_an_action_on_much_of_the_level_shows_the_busy_cursor(user, selected, is_busy):
    user.studio.editor.select(of_colliders(selected))
    user.keys("Ctrl+C")
    busy_at = {}
    user.studio.changed.connect(
        lambda: busy_at.setdefault(user.document.revision, bool(QApplication.overrideCursor()))
    )
    busy_at[user.document.revision] = is_busy
    user.keys("X", "Ctrl+V", "Del")
    assert list(busy_at.values()) == [is_busy] * 4
    for key in ("Ctrl+Z", "Ctrl+Y"):
        busy_at.clear()
        user.keys(key)
        assert list(busy_at.values()) == [is_busy]
    assert QApplication.overrideCursor() is None


def test_one_angle_for_every_collider_is_set_under_the_busy_cursor(user):
    user.tab("Scene")
    cursors = []
    user.studio.changed.connect(lambda: cursors.append(bool(QApplication.overrideCursor())))
    user.fill("Stand angle of every collider", "5")
    assert ({each.stand_angle for each in user.scene.colliders}, any(cursors), cursors[-1]) == (
        {5},
        True,
        False,
    )


def test_the_command_for_ci_is_copied_only_once_the_scene_is_saved(user, tmp_path):
    user.choose("Pin this pose as a check")
    QApplication.clipboard().setText("")
    save = next(each for each in user.window.findChildren(QAbstractButton) if each.text() == "Save for CI")
    for answer, copied in ((None, ""), (tmp_path / "tiles.json", "probe-studio check tiles.json")):
        with user.answering(answer):
            save.click()
        assert QApplication.clipboard().text() == copied
    assert len(load_scene(tmp_path / "tiles.json").checks) == 1


def test_commands_are_done_in_their_order(user):
    user.studio.editor.select(of_colliders([0]))
    user.keys("Ctrl+X", "Ctrl+V", "Ctrl+A", "X", "Y", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Escape")
    assert [each.name for each in user.scene.colliders] == [f"tile {x}" for x in (*range(1, COUNT), 0)]
    assert ground_under(user, COUNT - 0.5) == ("tile 0", 0)
    assert (user.document.redo_label, user.document.selection) == ("Mirror", NOTHING)


def test_an_edit_that_fails_says_why_and_those_after_it_are_done(user):
    user.studio.editor.select(of_colliders([0, 2]))
    user.keys("J", "Del")
    assert "must overlap or share an edge" in user.notice
    assert (ground_under(user, 0.5), ground_under(user, 1.5)) == (None, ("tile 1", 0))


def test_what_is_typed_stays_in_its_field_and_is_one_undo_step(user):
    user.keys("Ctrl+A")
    user.fill("Stand angle", "45", end="Tab")
    user.type("30")
    user.keys("Return")
    user.studio.refresh()
    assert [user.control(name).text() for name in ("Stand angle", "Slope limit")] == ["45", "30"]
    assert {(each.stand_angle, each.slope_limit) for each in user.scene.colliders} == {(45, 30)}
    user.keys("Ctrl+Z")
    assert {(each.stand_angle, each.slope_limit) for each in user.scene.colliders} == {(45, 80)}
    user.keys("Ctrl+Z")
    assert (user.scene, user.document.undo_label) == (TILES, None)


@pytest.mark.parametrize(("text", "end"), [("45", "Escape"), ("450", "Return")])
def test_typing_that_is_given_up_or_refused_leaves_no_trace(user, text, end):
    user.keys("Ctrl+A")
    user.fill("Stand angle", text, end)
    assert (user.scene, user.document.undo_label, user.control("Stand angle").text()) == (TILES, None, "80")
    assert ("from 0 to 90" in user.notice) == (end == "Return")


@pytest.mark.parametrize(("text", "end"), [("30", "Escape"), ("450", "Return")])
def test_a_confirmed_value_outlasts_later_typing_that_comes_to_nothing(user, text, end):
    user.keys("Ctrl+A")
    user.fill("Stand angle", "45")
    user.fill("Stand angle", text, end)
    assert {each.stand_angle for each in user.scene.colliders} == {45}


@pytest.mark.parametrize("clicks", [1, 2, 3])
def test_each_click_switches_a_flag(user, clicks):
    user.keys("Ctrl+A")
    for _ in range(clicks):
        user.control("One-way").click()
    assert (
        {each.one_way for each in user.scene.colliders}
        == {user.control("One-way").isChecked()}
        == {clicks != 2}
    )


@pytest.mark.parametrize(
    ("typed", "end", "ground"),
    [("180", Qt.Key_Return, "tile 2"), ("180", Qt.Key_Escape, "tile 0"), ("x", Qt.Key_Return, "tile 0")],
)
def test_a_dialog_makes_its_edit_only_if_it_is_accepted(user, typed, end, ground):
    def answer(dialog):
        QTest.keyClicks(dialog.findChild(QLineEdit), typed)
        QTest.keyClick(dialog, end)

    user.studio.editor.select(of_colliders([0, 1, 2]))
    with user.answering(answer):
        user.choose("Rotate")
    assert (ground_under(user, 0.5), user.scene) == ((ground, 0), user.document.committed)


def test_a_row_that_is_chosen_is_the_one_that_the_next_key_acts_on(user):
    user.studio.editor.select(of_colliders([0]))
    user.keys("X", "Ctrl+L")
    table = user.panes.colliders.content.table
    QTest.mouseClick(
        table.viewport(), Qt.LeftButton, pos=table.visualRect(table.model().index(5, 0)).center()
    )
    user.choose("Delete")
    assert (ground_under(user, 0.5), ground_under(user, 5.5)) == (("tile 0", 0), None)


def test_a_paste_has_what_another_window_has_copied(user, new_user):
    other = new_user()
    other.show(Scene())
    user.choose("Select all")
    user.choose("Copy")
    other.choose("Paste")
    assert other.scene.colliders == TILES.colliders


def test_play_starts_from_where_the_edits_leave_the_body(user):
    user.keys("Ctrl+A", "Shift+Up", "Shift+Up")
    user.choose("Play")
    user.bench.playback.advance(1)
    user.bench.playback.pause()
    assert user.bench.playback.scripted_run.script.start.y == approx(ground_under(user, 0.5)[1])
    assert ground_under(user, 0.5)[1] > 0


def test_saving_takes_in_the_edits_before_it_and_not_those_after(user, tmp_path):
    save_scene(TILES, path := tmp_path / "tiles.json")
    user.bench.files.open(path)
    user.studio.editor.select(of_colliders([0]))
    user.keys("Del", "Ctrl+S", "Ctrl+A", "Del")
    assert load_scene(path).colliders == TILES.colliders[1:]
    assert (user.scene.colliders, user.document.modified) == ((), True)


def test_a_save_has_what_was_typed_before_it(user, tmp_path):
    save_scene(TILES, path := tmp_path / "tiles.json")
    user.bench.files.open(path)
    user.keys("Ctrl+A")
    user.fill("Stand angle", "45", "Ctrl+S")
    user.fill("Stand angle", "30")
    assert {each.stand_angle for each in load_scene(path).colliders} == {45}


def test_a_save_just_after_save_as_goes_to_the_new_file(user, tmp_path, monkeypatch):
    save_scene(TILES, old := tmp_path / "old.json")
    user.bench.files.open(old)
    user.studio.pose(Vec2(3, 2))
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "new.json")
    user.choose("Save as")
    user.keys("Ctrl+S")
    assert (user.document.path.name, load_scene(old)) == ("new.json", TILES)


def is_ghost_at(user, point):
    """Is the accent's colour painted there, give or take a pixel?"""
    image, (x, y) = user.canvas.grab().toImage(), map(round, user.studio.camera.screen_from_world(point))
    accent = user.studio.theme.colour("accent")
    return any(image.pixelColor(x + dx, y + dy) == accent for dx in (-1, 0, 1) for dy in (-1, 0, 1))


def test_a_large_selection_is_dragged_as_a_ghost(user):
    user.keys("Ctrl+A")
    user.press((2.5, -0.5))
    user.move((2.5, 1.5))
    assert (user.scene, is_ghost_at(user, (3.5, 2)), is_ghost_at(user, (3.5, 2.5))) == (TILES, True, False)
    user.release((2.5, 1.5))
    assert (ground_under(user, COUNT - 0.5), user.document.undo_label) == ((f"tile {COUNT - 1}", 2), "Move")
    assert user.studio.editor.tool.overlay.ghost is None


@pytest.mark.parametrize(("left_out", "height"), [((), 3), ((0,), 0)])
def test_a_resting_body_follows_its_own_ground_however_far_a_ghost_takes_it(user, left_out, height):
    user.studio.editor.select(of_colliders(set(range(COUNT)).difference(left_out)))
    user.drag((2.5, -0.5), (2.5, 2.5))
    assert user.scene.capsule.position == approx((0.5, height))


@pytest.mark.parametrize("escape", [False, True])
def test_a_ghost_that_is_dropped_or_brought_back_changes_nothing(user, escape):
    user.keys("Ctrl+A")
    user.press((2.5, -0.5))
    user.move((2.5, 1.5))
    user.keys(*["Escape"] * escape)
    user.release((2.5, 1.5 if escape else -0.5))
    assert (user.scene, user.document.undo_label, user.studio.editor.tool.overlay.ghost) == (
        TILES,
        None,
        None,
    )


def test_the_ghost_of_a_turn_shows_what_comes_from_out_of_view(user):
    middle = COUNT / 2
    user.keys("Ctrl+A")
    user.studio.centre_on(Vec2(middle, 0))
    user.press((middle, 0.3))
    user.move((middle - 2, -0.5))
    assert (is_ghost_at(user, (middle - 0.5, 2)), is_ghost_at(user, (middle - 1, 2))) == (True, False)
    user.release((middle - 2, -0.5))
    assert ground_under(user, middle) == (f"tile {COUNT - 1}", middle - 0.5)


def test_very_many_vertices_are_dragged_as_a_ghost(user):
    user.studio.editor.select(of_vertices((tile, corner) for tile in range(COUNT) for corner in (2, 3)))
    user.press((2, 0))
    user.move((2, 1))
    assert (user.scene, is_ghost_at(user, (3.03, 1)), is_ghost_at(user, (3.5, 1))) == (TILES, True, False)
    user.release((2, 1))
    assert user.points[-1] == [[COUNT - 1, -1], [COUNT, -1], [COUNT, 1], [COUNT - 1, 1]]
