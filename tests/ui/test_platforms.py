"""Drawing a moving platform, and the time slider."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Collider, Scene, Vec2
from probe_studio.audit.findings import Finding
from probe_studio.audit.walking.walk import walk
from probe_studio.editing.tools.motion_handles import motion_handles
from probe_studio.physics.world import World
from probe_studio.scene.motion import Motion
from probe_studio.scene.units import Units
from probe_studio.ui.canvas import canvas
from probe_studio.ui.painting.finding_marks import FindingMarks
from tests.support.playing import setup_of

DECK = Collider("deck", [(-3, 0), (-1, 0), (-1, 0.4), (-3, 0.4)], True)
# It goes 2 m right and 1 m up in 2 s, and back.
FERRY = replace(DECK, motion=Motion(((0, 0, 0, 0), (2, 2, 1, 0), (4, 0, 0, 0))))


@pytest.fixture
def ferry(user):
    user.show(Scene([FERRY], Capsule(Vec2(3, 2))))
    return user


def keys_of(user):
    return user.scene.colliders[0].motion.keys


def slide(user, seconds):
    user.control("Time").setValue(round(seconds * 100))


def handle(user, kind, number=None):
    found = motion_handles(user.scene, user.document.selection, user.document.time, 0.01)
    return next(each.at for each in found if each.kind == kind and number in (None, each.number))


@pytest.mark.parametrize("from_the_ghost", [False, True])
def test_make_it_move_and_drag_where_it_goes(user, from_the_ghost):
    user.show(Scene([DECK], Capsule(Vec2(3, 2))))
    assert not user.bench.time_bar.isVisible()
    user.click((-2.6, 0.2))
    user.choose("Make it move")
    assert user.bench.time_bar.isVisible()
    user.drag(Vec2(-2.6 + keys_of(user)[1].dx * from_the_ghost, 0.2), Vec2(-2.6, 2.2))
    assert keys_of(user) == ((0, 0, 0, 0), (2, 0, 2, 0), (4, 0, 0, 0))
    assert user.points == [DECK.points.tolist()]
    user.choose("Make it move")  # The command now reads "Make it still".
    assert user.scene.colliders == (DECK,)
    for _ in range(3):
        user.choose("Undo")
    assert user.scene.colliders == (DECK,)
    assert user.document.undo_label is None
    assert not user.bench.time_bar.isVisible()


def test_each_handle_makes_one_undo_step(ferry):
    ferry.click((-2.6, 0.2), (0, 1.2))
    ferry.drag(at := handle(ferry, "travel", 1), at + (0.2, 0), at + (0.5, 0))
    ferry.drag(at := handle(ferry, "wait", 1), at + (0.25, 0))
    ferry.drag(handle(ferry, "turn"), Vec2(-1, 1.2), Vec2(0, 0.2), Vec2(1, 1.2))
    assert keys_of(ferry) == ((0, 0, 0, 0), (3, 2, 1, 270), (3.5, 2, 1, 270), (5.5, 0, 0, 0))
    ferry.drag(Vec2(-2.14, 0.2), Vec2(-3.12, 0.38))
    assert ferry.scene.colliders[0].pivot == (-3, 0.4)  # It has snapped to the corner.
    for _ in range(4):
        ferry.choose("Undo")
    assert ferry.scene.colliders == (FERRY,)
    assert ferry.document.undo_label is None


def test_a_double_click_on_the_path_adds_a_stop_and_delete_takes_only_that(ferry):
    ferry.click((-2.6, 0.2))
    ferry.double_click(Vec2(-1, 0.7))
    assert keys_of(ferry)[1] == approx((1, 1, 0.5, 0))
    ferry.choose("Delete")
    assert ferry.scene.colliders == (FERRY,)


def test_the_fields_take_the_scenes_units_and_refuse_a_bad_time(ferry):
    ferry.show(replace(ferry.scene, units=Units(16, True)))
    ferry.click((-2.6, 0.2))
    ferry.fill("Stop 2 y", "-48")
    ferry.fill("Stop 2 pause", "0.5")
    ferry.fill("Stop 3 travel time", "0")
    assert "more than 0" in ferry.notice
    ferry.control("Carries").click()
    assert keys_of(ferry) == ((0, 0, 0, 0), (2, 2, 3, 0), (2.5, 2, 3, 0), (4.5, 0, 0, 0))
    assert not ferry.scene.colliders[0].motion.carries


def test_a_number_can_be_typed_through_one_that_would_merge_two_stops(ferry):
    one_way = Motion(((0, 0, 0, 0), (1, 2, 0, 0), (2, 2, 1, 0)))
    ferry.show(Scene([replace(DECK, motion=one_way)], Capsule(Vec2(3, 2))))
    ferry.click((-2.6, 0.2))
    ferry.fill("Stop 3 y", "0.5")
    assert keys_of(ferry) == (*one_way.keys[:2], (2, 2, 0.5, 0))


def test_a_platform_is_picked_edited_and_snapped_to_where_it_is_shown(ferry):
    slide(ferry, 2)
    ferry.click((-2.6, 0.2))
    assert not ferry.document.selection.colliders
    ferry.drag(Vec2(1, 1.4), Vec2(1.5, 2))
    assert ferry.points[0][2] == [-0.5, 1]
    assert ferry.control("Vertex x").text() == "1.5"
    ferry.choose("Terrain")
    ferry.click((-1.04, 1.43), (-4, 3))
    ferry.keys("Return")
    assert ferry.points[1][0] == [-1, 1.4]


def test_a_copy_keeps_its_motion_and_a_recorded_one_has_no_handles(ferry):
    keys = tuple((frame / 60, np.sin(frame / 50), 0, 0) for frame in range(300))
    ferry.show(Scene([replace(DECK, motion=Motion(keys))], Capsule(Vec2(3, 2))))
    ferry.click((-2.6, 0.2))
    assert motion_handles(ferry.scene, ferry.document.selection, 0, 0.01) == []
    ferry.choose("Copy")
    ferry.choose("Paste")
    assert ferry.scene.colliders[1].motion.keys == keys


def test_the_probe_a_pinned_pose_and_play_follow_the_slider(ferry):
    ferry.studio.pose(Vec2(0, 1.4))
    assert not ferry.inspection.run.ground.grounded
    revision = ferry.document.revision
    slide(ferry, 2)
    assert ferry.inspection.run.ground.grounded
    assert ferry.document.revision == revision
    ferry.choose("Pin this pose as a check")
    ferry.push(ferry.control("Details of the check"))
    assert ferry.control("Check time").text() == "2"
    slide(ferry, 0.5)
    ferry.point_at_row(ferry.panes.checks.content.table.topLevelItem(0), click=True)
    assert ferry.document.time == 2
    playback = ferry.bench.playback
    playback.play()
    playback.advance(61)
    playback.pause()
    assert ferry.studio.picture().geometry.time == approx(3)
    assert ferry.studio.scene.capsule.position == approx((-1, 0.9), abs=0.02)
    assert ferry.inspection.in_play
    assert ferry.inspection.probe_inspection.agreement.outcome == "agree"
    slide(ferry, 2.5)
    assert playback.cursor == 30
    slide(ferry, 1)
    assert (playback.cursor, ferry.document.time) == (None, 1)


def test_ground_that_rises_under_a_held_body_lifts_it_and_leaves_the_backdrop_alone(ferry):
    ferry.press(Vec2(3, 3))
    ferry.move(Vec2(0, 2.1))
    ferry.canvas.grab()
    with patch.object(canvas, "paint_backdrop", wraps=canvas.paint_backdrop) as painted:
        for _ in range(20):
            ferry.bench.time_bar.advance(0.1)
            ferry.canvas.grab()
    assert not painted.called
    assert ferry.scene.capsule.position == approx((0, 1.4))
    assert ferry.inspection.run.ground.grounded


def test_the_platforms_run_by_themselves_until_play_takes_over(ferry):
    running = ferry.control("Keep moving")
    running.click()
    ferry.qtbot.waitUntil(lambda: ferry.document.time > 0.02)
    ferry.choose("Play")
    assert not running.isChecked()


def test_choosing_a_finding_poses_the_level_with_its_mark_under_the_body(user):
    user.open_lesson("engines/lift")
    user.panes.audit()
    user.qtbot.waitUntil(lambda: user.bench.auditor.outcome is not None, timeout=60_000)
    user.bench.auditor.halt()
    table = user.panes.findings.content.table
    user.point_at_index(table, table.model().index(0, 0), click=True)
    user.wait_for_the_run()
    picture, playback = user.studio.picture(), user.bench.playback
    assert picture.geometry.time == playback.frames["level_time"][playback.cursor] > 0.5
    top = user.scene.colliders[0].points_at(picture.geometry.time)[:, 1].max()
    assert top < 0
    riding = picture.marks.part(picture.geometry, moving=True).findings
    assert next(each for each in riding if each.kind == "lost-ground").contact.y == approx(top, abs=1e-3)


def test_a_late_fault_of_a_platform_is_marked_on_it():
    waits_below = Motion(
        ((0, 0, 0, 0), (2, 0, -1, 0), (4, 3, -1, 0), (6, 0, -1, 0), (8, 0, 0, 0)), carries=False
    )
    setup = setup_of(Scene([replace(DECK, motion=waits_below)], Capsule(Vec2(-2, 0.4))))
    [slides, *_] = [each for each in walk(setup).findings if each.kind == "slides"]
    assert slides.contact.y == approx(0.4, abs=1e-3)


def test_the_marks_of_a_finding_on_a_platform_ride_with_it():
    at, line = Vec2(-2, 0.4), np.array([[-3, 0.4, -1, 0.4]])
    on_deck = Finding("slides", at, at, at, 1, "deck", "", "", at, line, line[:, :2])
    marks = FindingMarks([on_deck, on_deck._replace(collider="floor")])
    geometry = World(Scene([FERRY])).geometry.at(2)
    [riding], [still] = (marks.part(geometry, moving=each).findings for each in (True, False))
    assert riding.marks.tolist() == [[-1, 1.4, 1, 1.4]]
    assert (riding.contact, still.contact) == ((0, 1.4), at)
