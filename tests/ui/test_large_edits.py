"""In a large level an edit lands later. Here none lands until the test lets it, or the window waits."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit
from pytest import approx

from probe_studio import Scene, Vec2, load_scene, save_scene
from probe_studio.editing.document import stamp_of
from probe_studio.editing.selection import NOTHING, of_colliders, of_vertices
from probe_studio.ui.dialogs import asking
from tests.support.large import COUNT, TILES, ground_under, hint


def test_the_window_goes_on_and_says_what_it_is_working_on(user, land):
    user.keys("Ctrl+A", "X")
    user.wheel((0, 0), 1)
    user.keys("T", "V", "F5")
    assert (user.scene, user.studio.camera.scale, user.panes.open_drawer) == (TILES, 125, "Plot")
    assert (hint(user), user.canvas.cursor().shape()) == ("Working on: Mirror…", Qt.BusyCursor)
    land()
    assert ground_under(user, 0.5) == (f"tile {COUNT - 1}", 0)
    assert "Working" not in hint(user)
    assert user.canvas.cursor().shape() != Qt.BusyCursor


def test_commands_that_come_meanwhile_are_done_in_their_order(user, land):
    user.studio.editor.select(of_colliders([0]))
    user.keys("Ctrl+X", "Ctrl+V", "Ctrl+A", "X", "Y", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Escape")
    assert user.scene == TILES
    land()
    assert [each.name for each in user.scene.colliders] == [f"tile {x}" for x in (*range(1, COUNT), 0)]
    assert ground_under(user, COUNT - 0.5) == ("tile 0", 0)
    assert (user.document.redo_label, user.document.selection) == ("Mirror", NOTHING)


def test_a_copy_changes_nothing_and_the_window_still_stops_saying_that_it_is_busy(user, land):
    user.keys("Ctrl+A", "Ctrl+C")
    assert hint(user) == "Working on: Copy…"
    land()
    assert QApplication.clipboard().text().count('"closed": true') == COUNT
    assert "Working" not in hint(user)


def test_an_edit_that_fails_says_why_and_those_after_it_are_done(user, land):
    user.studio.editor.select(of_colliders([0, 2]))
    user.keys("J", "Del")
    land()
    assert "must overlap or share an edge" in user.notice
    assert (ground_under(user, 0.5), ground_under(user, 1.5)) == (None, ("tile 1", 0))


def test_what_is_typed_stays_in_its_field_and_is_one_undo_step(user, land):
    user.keys("Ctrl+A")
    user.fill("Stand angle", "45", end="Tab")
    user.type("30")
    user.keys("Return")
    user.studio.refresh()
    assert [user.control(name).text() for name in ("Stand angle", "Slope limit")] == ["45", "30"]
    land()
    assert {(each.stand_angle, each.slope_limit) for each in user.scene.colliders} == {(45, 30)}
    user.keys("Ctrl+Z")
    land()
    assert {(each.stand_angle, each.slope_limit) for each in user.scene.colliders} == {(45, 80)}
    user.keys("Ctrl+Z")
    land()
    assert (user.scene, user.document.undo_label) == (TILES, None)


@pytest.mark.parametrize(("text", "end"), [("45", "Escape"), ("450", "Return")])
def test_typing_that_is_given_up_or_refused_leaves_no_trace(user, land, text, end):
    user.keys("Ctrl+A")
    user.fill("Stand angle", text, end)
    land()
    assert (user.scene, user.document.undo_label, user.control("Stand angle").text()) == (TILES, None, "80")
    assert ("from 0 to 90" in user.notice) == (end == "Return")


@pytest.mark.parametrize(("text", "end"), [("30", "Escape"), ("450", "Return")])
def test_a_confirmed_value_outlasts_later_typing_that_comes_to_nothing(user, land, text, end):
    user.keys("Ctrl+A")
    user.fill("Stand angle", "45")
    user.fill("Stand angle", text, end)
    land()
    assert {each.stand_angle for each in user.scene.colliders} == {45}


@pytest.mark.parametrize("clicks", [1, 2, 3])
def test_each_click_switches_a_flag(user, land, clicks):
    user.keys("Ctrl+A")
    for _ in range(clicks):
        user.control("One-way").click()
    land()
    assert (
        {each.one_way for each in user.scene.colliders}
        == {user.control("One-way").isChecked()}
        == {clicks != 2}
    )


@pytest.mark.parametrize("end", ["Return", "Escape"])
def test_typing_for_a_vertex_that_is_being_deleted_changes_no_other(user, land, end):
    user.studio.editor.select(of_vertices([(5, 0)]))
    user.keys("Del")
    user.fill("Vertex x", "9", end)
    land()
    assert user.points[5] == [[6, -1], [6, 0], [5, 0]]
    assert user.document.undo_label == "Delete"
    assert "Vertex x was not changed" in user.notice


def test_a_held_key_moves_the_selection_no_further_than_the_window_keeps_up(user, land):
    user.keys("Ctrl+A", "Shift+Up")
    land()
    step = ground_under(user, 0.5)[1]
    for _ in range(20):
        QApplication.sendEvent(user.canvas, QKeyEvent(QEvent.KeyPress, Qt.Key_Up, Qt.ShiftModifier, "", True))
    land()
    assert step > 0
    assert ground_under(user, 0.5)[1] == approx(2 * step)


@pytest.mark.parametrize(
    ("typed", "end", "ground"),
    [("180", Qt.Key_Return, "tile 2"), ("180", Qt.Key_Escape, "tile 0"), ("x", Qt.Key_Return, "tile 0")],
)
def test_a_dialog_may_be_closed_before_its_preview_is_ready(user, land, typed, end, ground):
    def answer(dialog):
        QTest.keyClicks(dialog.findChild(QLineEdit), typed)
        QTest.keyClick(dialog, end)

    user.studio.editor.select(of_colliders([0, 1, 2]))
    with user.answering(answer):
        user.choose("Rotate")
    land()
    assert (ground_under(user, 0.5), user.scene) == ((ground, 0), user.document.committed)
    assert bool(user.notice) == (typed == "x")


def test_a_click_picks_from_the_level_as_the_edit_leaves_it(user, land):
    user.studio.editor.select(of_colliders([0]))
    user.keys("Del")
    user.click((2.5, -0.5))
    land()
    assert [user.scene.colliders[index].name for index in user.document.selection.colliders] == ["tile 2"]


def test_a_row_of_the_list_is_not_chosen_while_the_rows_are_about_to_change(user, land):
    user.keys("Ctrl+A", "Del", "Ctrl+L")
    user.panes.colliders.content.table.selectRow(COUNT - 1)
    land()
    assert (user.scene.colliders, user.document.selection) == ((), NOTHING)
    assert "that click did nothing" in user.notice


def test_a_row_that_is_chosen_meanwhile_is_the_one_that_the_next_key_acts_on(user, land):
    user.studio.editor.select(of_colliders([0]))
    user.keys("X", "Ctrl+L")
    table = user.panes.colliders.content.table
    QTest.mouseClick(
        table.viewport(), Qt.LeftButton, pos=table.visualRect(table.model().index(5, 0)).center()
    )
    user.choose("Delete")
    land()
    assert (ground_under(user, 0.5), ground_under(user, 5.5)) == (("tile 0", 0), None)


def test_a_check_cannot_be_changed_while_an_undo_may_move_it(user, land):
    user.choose("Pin this pose as a check")
    user.choose("Undo")
    assert not user.control("Check name").isEnabled()
    user.choose("Redo")
    land()
    assert user.control("Check name").isEnabled()


def test_a_paste_has_what_another_window_was_still_copying(user, land, new_user):
    other = new_user()
    other.show(Scene())
    user.choose("Select all")
    user.choose("Copy")
    other.choose("Paste")
    other.studio.editor.finish_gesture()
    assert other.scene.colliders == TILES.colliders


def test_play_starts_from_where_the_edits_leave_the_body(user, land):
    user.keys("Ctrl+A", "Shift+Up", "Shift+Up")
    user.choose("Play")
    land()
    user.bench.playback.pause()
    assert user.bench.playback.timeline_run.recording.start.position.y == approx(ground_under(user, 0.5)[1])
    assert ground_under(user, 0.5)[1] > 0


def test_a_move_of_the_body_waits_for_the_edit_and_keeps_it(user, land):
    user.studio.editor.select(of_colliders([0]))
    user.keys("Del")
    user.studio.pose(Vec2(3, 2))
    assert (len(user.scene.colliders), user.scene.capsule.position) == (COUNT - 1, (3, 2))


def test_saving_takes_in_the_edits_before_it_and_not_those_after(user, land, tmp_path):
    save_scene(TILES, path := tmp_path / "tiles.json")
    user.bench.files.open(path)
    user.studio.editor.select(of_colliders([0]))
    user.keys("Del", "Ctrl+S", "Ctrl+A", "Del")
    land()
    assert load_scene(path).colliders == TILES.colliders[1:]
    assert (user.scene.colliders, user.document.modified) == ((), True)


def test_a_drag_follows_the_edits_but_not_a_save_and_is_then_unsaved(user, land, tmp_path):
    save_scene(TILES, path := tmp_path / "tiles.json")
    user.bench.files.open(path)
    user.studio.look(user.studio.camera._replace(centre=Vec2(0, 0), scale=50))
    user.studio.editor.select(of_colliders([9]))
    user.keys("Del", "Ctrl+S")
    user.press((0.5, 1))
    user.move((2.5, 1))
    user.release((2.5, 1))
    assert (hint(user), user.scene) == ("Working on: Delete…", TILES)
    user.studio.editor.backlog.finish_the_edits()
    user.studio.refresh()
    assert (hint(user), user.scene.capsule.position.x) == ("Working on: Save…", approx(2.5, abs=0.03))
    land()
    saved = load_scene(path)
    assert (len(saved.colliders), saved.capsule, user.document.modified) == (COUNT - 1, TILES.capsule, True)
    user.keys("Ctrl+Z")
    land()
    assert not user.document.modified


@pytest.mark.parametrize("name", ["old.json", "new.json"])
def test_the_draft_of_an_edit_made_during_a_save_belongs_to_the_saved_file(
    user, land, tmp_path, qtbot, monkeypatch, name
):
    save_scene(TILES, old := tmp_path / "old.json")
    user.bench.files.open(old)
    user.studio.pose(Vec2(3, 2))
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / name)
    user.choose("Save as")
    user.studio.pose(Vec2(5, 2))
    draft = user.bench.autosave._draft
    qtbot.waitUntil(draft.file.exists)
    land()
    qtbot.waitUntil(
        lambda: (draft.read().path, draft.read().stamp) == (tmp_path / name, stamp_of(tmp_path / name))
    )
    assert draft.read().scene.capsule.position == (5, 2)


def test_another_scene_waits_for_the_save_of_this_one(user, land, tmp_path):
    save_scene(TILES, path := tmp_path / "tiles.json")
    user.bench.files.open(path)
    user.studio.pose(Vec2(3, 2))
    user.keys("Ctrl+S")
    with user.answering():
        user.bench.files.new()
    land()
    assert (load_scene(path).capsule.position, user.document.path) == ((3, 2), None)


def test_an_edit_does_not_wait_for_a_copy_which_has_what_was_there_before(user, land):
    user.keys("Ctrl+A", "Ctrl+C")
    user.studio.editor.edit("Clear", lambda *_: (Scene(), NOTHING))
    assert hint(user) == "Working on: Copy…"
    user.keys("Ctrl+V")
    land()
    assert user.scene.colliders == TILES.colliders


def test_a_save_has_what_was_typed_before_it(user, land, tmp_path):
    save_scene(TILES, path := tmp_path / "tiles.json")
    user.bench.files.open(path)
    user.keys("Ctrl+A")
    user.fill("Stand angle", "45", "Ctrl+S")
    user.fill("Stand angle", "30")
    land()
    assert {each.stand_angle for each in load_scene(path).colliders} == {45}


def test_a_save_just_after_save_as_goes_to_the_new_file(user, land, tmp_path, monkeypatch):
    save_scene(TILES, old := tmp_path / "old.json")
    user.bench.files.open(old)
    user.studio.pose(Vec2(3, 2))
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "new.json")
    user.choose("Save as")
    user.keys("Ctrl+S")
    land()
    assert (user.document.path.name, load_scene(old)) == ("new.json", TILES)


def test_a_save_that_has_waited_asks_about_a_change_to_the_file_meanwhile(user, land, tmp_path):
    save_scene(TILES, path := tmp_path / "tiles.json")
    user.bench.files.open(path)
    user.bench.files.watcher.stop()
    user.keys("Ctrl+A", "X", "Ctrl+S")
    save_scene(Scene(name="theirs"), path)
    with user.answering("Cancel"):
        land()
    assert load_scene(path).name == "theirs"


def test_our_own_save_is_not_taken_for_another_programs(user, land, tmp_path, qtbot):
    save_scene(TILES, path := tmp_path / "tiles.json")
    user.bench.files.open(path)
    user.studio.pose(Vec2(3, 2))
    with user.answering():
        user.keys("Ctrl+S")
        qtbot.waitUntil(user.document.changed_on_disk)
        user.bench.files.follow_the_disk()
        user.keys("Ctrl+S")
        land()
    assert (user.document.undo_label, user.document.modified) == ("Move body", False)


def test_an_edit_that_has_not_landed_counts_as_unsaved_when_the_file_changes(user, land, tmp_path):
    save_scene(TILES, path := tmp_path / "tiles.json")
    user.bench.files.open(path)
    user.keys("Ctrl+A", "Del")
    save_scene(Scene(TILES.colliders[:5]), path)
    with user.answering("Keep mine"):
        user.bench.files.follow_the_disk()
        land()
        user.bench.files.follow_the_disk()
    assert user.scene.colliders == ()


def test_closing_asks_about_an_edit_that_has_not_landed(user, land, tmp_path):
    user.studio.editor.select(of_colliders([0]))
    user.keys("Del")
    with user.answering("Save", tmp_path / "tiles.json"):
        user.window.close()
    assert load_scene(tmp_path / "tiles.json").colliders == TILES.colliders[1:]


def is_ghost_at(user, point):
    """Is the accent's colour painted there, give or take a pixel?"""
    image, (x, y) = user.canvas.grab().toImage(), map(round, user.studio.camera.screen_from_world(point))
    accent = user.studio.theme.colour("accent")
    return any(image.pixelColor(x + dx, y + dy) == accent for dx in (-1, 0, 1) for dy in (-1, 0, 1))


def test_a_large_selection_is_dragged_as_a_ghost_which_stays_until_the_move_lands(user, land):
    user.keys("Ctrl+A")
    user.press((2.5, -0.5))
    user.move((2.5, 1.5))
    assert (user.scene, is_ghost_at(user, (3.5, 2)), is_ghost_at(user, (3.5, 2.5))) == (TILES, True, False)
    user.release((2.5, 1.5))
    assert (user.scene, is_ghost_at(user, (3.5, 2))) == (TILES, True)
    land()
    assert (ground_under(user, COUNT - 0.5), user.document.undo_label) == ((f"tile {COUNT - 1}", 2), "Move")
    assert user.studio.editor.ghost is None


@pytest.mark.parametrize(("left_out", "height"), [((), 3), ((0,), 0)])
def test_a_resting_body_follows_its_own_ground_however_far_a_ghost_takes_it(user, land, left_out, height):
    user.studio.editor.select(of_colliders(set(range(COUNT)).difference(left_out)))
    user.drag((2.5, -0.5), (2.5, 2.5))
    land()
    assert user.scene.capsule.position == approx((0.5, height))


@pytest.mark.parametrize("escape", [False, True])
def test_a_ghost_that_is_dropped_or_brought_back_changes_nothing(user, land, escape):
    user.keys("Ctrl+A")
    user.press((2.5, -0.5))
    user.move((2.5, 1.5))
    user.keys(*["Escape"] * escape)
    user.release((2.5, 1.5 if escape else -0.5))
    land()
    assert (user.scene, user.document.undo_label, user.studio.editor.ghost) == (TILES, None, None)


def test_the_ghost_of_a_turn_shows_what_comes_from_out_of_view(user, land):
    middle = COUNT / 2
    user.keys("Ctrl+A")
    user.studio.centre_on(Vec2(middle, 0))
    user.press((middle, 0.3))
    user.move((middle - 2, -0.5))
    assert (is_ghost_at(user, (middle - 0.5, 2)), is_ghost_at(user, (middle - 1, 2))) == (True, False)
    user.release((middle - 2, -0.5))
    land()
    assert ground_under(user, middle) == (f"tile {COUNT - 1}", middle - 0.5)


def test_very_many_vertices_are_dragged_as_a_ghost(user, land):
    user.studio.editor.select(of_vertices((tile, corner) for tile in range(COUNT) for corner in (2, 3)))
    user.press((2, 0))
    user.move((2, 1))
    assert (user.scene, is_ghost_at(user, (3.03, 1)), is_ghost_at(user, (3.5, 1))) == (TILES, True, False)
    user.release((2, 1))
    land()
    assert user.points[-1] == [[COUNT - 1, -1], [COUNT, -1], [COUNT, 1], [COUNT - 1, 1]]
