import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx

from probe_studio.editing.lessons import find_lessons, slider_angle

# What each lesson's note tells the reader to expect when it opens.
OPENING = {
    "A ray on a slope": ("ray", "Certainly wrong: sinks"),
    "The sphere cast": ("sphere", "GROUNDED | "),
    "The blended normal at an edge": ("sphere", "normal off by"),
    "nearHit and farHit": ("near-far", "GROUNDED | "),
    "The 85° wall": ("sphere", "NOT GROUNDED: too steep"),
    "Sphere-cast-all on two colliders": ("sphere-all", "GROUNDED | 'floor'"),
    "Sphere-cast-all on one collider": ("sphere-all", "Floor lost"),
    "A smaller radius": ("sphere-shrunk", "below · tilt 0.0°"),
    "The ray down the wall": ("near-far", "a wall. Ground found"),
    "The simulated contact": ("near-far", "Resting on"),
    "The dead band": ("scc", "false air"),
    "Air on a crest": ("scc", "false air"),
    "A floor that runs on beneath a wall": ("scc", "Floor lost"),
    "Hanging on a wall": ("scc", "the body hangs"),
    "A thin post": ("scc", "1.001 m below"),
    "Ground in mid-air": ("scc", "false ground"),
    "A wedge": ("scc", "false air"),
    "The wrong object": ("scc", "'cellar'"),
}
IN_MOTION = {
    "Stutter in the dead band": {"lost-ground"},
    "A hop at a crest": {"lost-ground"},
    "Left hanging on a wall": {"stuck"},
    "Stuck at a low fence": {"overlap", "stuck"},
    "Falling through a wedge": {"fell-out"},
    "A slope limit that leaks": set(),
}


def open_lesson(user, title):
    user.choose(f"{[*OPENING, *IN_MOTION].index(title) + 1}. {title}")


def test_each_lesson_opens_as_an_unsaved_copy_on_what_it_teaches(user):
    assert [lesson.title for lesson in find_lessons()] == [*OPENING, *IN_MOTION]
    for title, (probe, said) in OPENING.items():
        user.keys("Ctrl+PgDown")
        assert (user.scene.name, user.scene.probe, user.document.path) == (title, probe, None)
        assert said in user.verdict, title
        assert probe != "scc" or "Defect of the original" in user.verdict, title
        assert user.studio.camera.sees(user.scene.capsule.position)
        user.keys("Right")  # Playing with the capsule brings no question before the next.


@pytest.mark.parametrize(("degrees", "grounded"), [(55, True), (56, False), (60, False), (61, True)])
def test_the_slider_turns_the_slope_through_the_dead_band(user, degrees, grounded):
    open_lesson(user, "The dead band")
    slider = user.control("Slope")
    slider.setValue(degrees * 10 - slider.singleStep())
    QTest.keyClick(slider, Qt.Key_Right)
    assert slider_angle(user.scene) == approx(degrees)
    assert user.verdict.startswith("GROUNDED") == grounded


def test_splitting_the_collider_brings_the_floor_back(user):
    open_lesson(user, "Sphere-cast-all on one collider")
    user.click((1, 0))
    user.keys("K")
    assert user.verdict.startswith("GROUNDED")
    with user.answering("Cancel"):
        user.keys("Ctrl+PgDown")


def test_the_slider_keeps_the_contact_in_view_and_only_other_edits_bring_a_question(user):
    open_lesson(user, "The simulated contact")
    user.control("Slope").setValue(799)
    assert user.studio.inspection(user.studio.probe).run.ground.point == approx((0, 0), abs=1e-5)
    user.keys("Ctrl+PgDown")
    user.keys("Ctrl+A", "A")
    with user.answering("Cancel"):
        user.keys("Ctrl+PgDown")


@pytest.mark.parametrize("title", IN_MOTION)
def test_a_lesson_on_motion_opens_with_its_fault_and_reruns_without_it(user, qtbot, title):
    playback = user.bench.playback
    open_lesson(user, title)
    qtbot.waitUntil(lambda: playback.mode == "paused", timeout=60_000)
    assert {event.kind for event in playback.timeline_run.events} >= IN_MOTION[title]
    user.keys("5")
    qtbot.waitUntil(
        lambda: playback.timeline_run.rerun_of is not None and playback.mode == "paused", timeout=60_000
    )
    assert {event.kind for event in playback.timeline_run.events} <= {"snap"}
    assert playback.timeline_run.differs_at is not None
