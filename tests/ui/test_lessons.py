import math

import pytest
import shapely
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx

from probe_studio.editing.slider import slider_angle
from tests.support.seeing import seen
from tests.support.user import LESSONS

# What each lesson's note tells the reader to expect: its probe, and words of the verdict before and after
# "Now try".
STANDING = {
    "method/ray-on-a-slope": ("ray", "sinks", "✓"),
    "method/sphere-cast": ("sphere", "✓", "✗"),
    "method/blended-normal": ("sphere", "normal off by", "normal off by"),
    "method/near-and-far": ("near-far", "✓", "✓"),
    "method/the-angle-filter": ("sphere", "Grounded", "Too steep"),
    "method/the-85-degree-wall": ("sphere", "Too steep", "Grounded"),
    "method/cast-all-on-two-colliders": ("sphere-all", "'floor'", "Grounded"),
    "method/cast-all-on-one-collider": ("sphere-all", "floor lost", "Grounded"),
    "method/smaller-radius": ("sphere-shrunk", "below | normal 0.0°", "sinks"),
    "method/ray-down-the-wall": ("near-far", "a wall. Ground found", "Too steep"),
    "method/simulated-contact": ("near-far", "Grounded", "✓"),
    "defects/dead-band": ("scc", "misses the ground", "✓"),
    "defects/crest": ("scc", "misses the ground", "✓"),
    "defects/floor-beneath-a-wall": ("scc", "floor lost", "Grounded"),
    "defects/hanging-on-a-wall": ("scc", "hangs", "✓"),
    "defects/thin-post": ("scc", "sinks", "✓"),
    "defects/ground-in-mid-air": ("scc", "stands on nothing", "✓"),
    "defects/wedge": ("scc", "misses the ground", "Wedged"),
    "defects/wrong-object": ("scc", "'cellar'", "✓"),
}
IN_MOTION = {
    "motion/stutter": {"lost-ground"},
    "motion/crest": {"lost-ground"},
    "motion/hanging": {"stuck"},
    "motion/low-fence": {"overlap", "stuck"},
    "motion/wedge": {"fell-out"},
    "motion/slope-limit": {"climbs"},
    "engines/downhill": {"lost-ground"},
    "engines/lip": {"blocked"},
    "engines/pit": {"stuck"},
    "engines/seam": {"blocked"},
    "engines/clinging": {"stuck"},
}
GRAZE = 1  # Pixels. A label's box has a margin round its text.


def suggestion(user):
    return user.bench.canvas_area.banner.suggestion


def events(user):
    return {event.kind for event in user.bench.playback.timeline_run.events}


def test_each_lesson_opens_as_an_unsaved_copy_on_what_it_teaches(user):
    assert [*STANDING, *IN_MOTION] == LESSONS
    for lesson, (name, (probe, said, _)) in zip(user.bench.files.lessons, STANDING.items(), strict=False):
        user.keys("Ctrl+PgDown")
        assert (user.scene.name, user.scene.probe, user.document.path) == (lesson.title, probe, None)
        assert said in user.verdict, name
        assert probe != "scc" or "Defect of the original" in user.inspection.run.ground.reason, name
        assert user.studio.picture().lit_stage.key == lesson.stage, name
        assert user.studio.camera.sees(user.scene.capsule.position)
        user.keys("Right")  # Playing with the capsule brings no question before the next.


@pytest.mark.parametrize("name", [name for name in LESSONS if not name.startswith("method/")])
def test_a_lesson_about_a_defect_opens_on_a_verdict_that_is_marked_wrong(user, name):
    user.open_lesson(name)
    assert (user.mark, user.panes.verdict.colour) == ("✗", "fault"), user.verdict


def test_now_try_shows_something_else_and_go_back_undoes_it_and_neither_brings_a_question(user):
    for name, (_, _, said) in STANDING.items():
        with user.answering():
            user.open_lesson(name)
        scene, verdict, stage = user.scene, user.verdict, user.studio.view.stage
        assert suggestion(user).text().startswith("Now try"), name
        user.push(suggestion(user))
        assert (said in user.verdict, user.verdict != verdict) == (True, True), (name, user.verdict)
        assert user.studio.camera.sees(user.scene.capsule.feet), name
        assert user.studio.picture().lit_stage, name
        assert suggestion(user).text() == "Go back", name
        user.push(suggestion(user))
        assert (user.scene, user.verdict, user.studio.view.stage) == (scene, verdict, stage), name
        user.push(suggestion(user))


@pytest.mark.parametrize("name", IN_MOTION)
def test_a_lesson_on_motion_opens_with_its_fault_and_reruns_without_it_and_goes_back(user, name):
    playback = user.bench.playback
    user.open_lesson(name)
    faulty = playback.frames.tobytes()
    assert events(user) >= IN_MOTION[name]
    user.push(suggestion(user))
    user.wait_for_the_run()
    assert events(user) <= {"snap"}
    assert playback.timeline_run.differs_at is not None
    user.push(suggestion(user))
    user.wait_for_the_run()
    assert (playback.frames.tobytes() == faulty, user.mark) == (True, "✗")


@pytest.mark.parametrize(("degrees", "grounded"), [(55, True), (56, False), (60, False), (61, True)])
def test_the_slider_turns_the_slope_through_the_dead_band(user, degrees, grounded):
    user.open_lesson("defects/dead-band")
    slider = user.control("Slope")
    slider.setValue(degrees * 10 - slider.singleStep())
    QTest.keyClick(slider, Qt.Key_Right)
    assert slider_angle(user.scene) == approx(degrees)
    assert (user.says[0] != "In the air", degrees not in slider.wrong_at) == (grounded, grounded)


def test_splitting_the_collider_brings_the_floor_back_and_next_asks_nothing(user):
    user.open_lesson("method/cast-all-on-one-collider")
    user.click(user.scene.colliders[0].vertex(1))
    user.keys("K")
    assert user.says[0] == "Grounded"
    with user.answering():
        user.keys("Ctrl+PgDown")
    assert user.scene.probe == "sphere-shrunk"


def test_reshaping_a_lesson_and_dragging_its_capsule_brings_no_question(user):
    user.open_lesson("defects/floor-beneath-a-wall")
    user.keys("Ctrl+A", "Up", "Esc")
    user.drag(feet := user.scene.capsule.feet, feet - (1, 0))
    assert user.document.undo_label == "Move body"
    with user.answering():
        user.keys("Ctrl+N")
    assert user.points == []


@pytest.mark.parametrize("work", [("Ctrl+A", "A"), ("Ctrl+A", "Ctrl+D"), ("Ctrl+K",)])
def test_what_was_added_to_a_lesson_is_asked_about(user, work):
    user.open_lesson("defects/dead-band")
    user.keys(*work)
    scene = user.scene
    with user.answering("Cancel"):
        user.keys("Ctrl+PgDown")
    assert user.scene is scene


def test_a_lesson_that_was_saved_is_the_users_own_file_and_is_asked_about(user, tmp_path):
    user.open_lesson("defects/dead-band")
    with user.answering(tmp_path / "mine.json"):
        user.keys("Ctrl+S")
    user.keys("Ctrl+A", "Up")
    with user.answering("Cancel"):
        user.keys("Ctrl+PgDown")
    assert user.document.path == tmp_path / "mine.json"


def test_the_slider_keeps_the_contact_in_view_and_brings_no_question(user):
    user.open_lesson("method/simulated-contact")
    user.control("Slope").setValue(799)
    assert user.inspection.run.ground.point == approx((0, 0), abs=1e-5)
    with user.answering():
        user.keys("Ctrl+PgDown")


def test_the_simulated_contact_has_its_formulas_at_every_slope_that_can_be_stood_on(user):
    user.open_lesson("method/simulated-contact")
    radius, missing = user.scene.capsule.radius, []
    for degrees in (0, 0.5, 2, 5, 10.7, *range(15, 80, 5), 79.9):
        user.control("Slope").setValue(round(degrees * 10))
        picture, theta, length = seen(user), math.radians(degrees), user.scene.units.length
        wanted = [
            ("θ", f"{degrees:.1f}°"),
            ("r =", length(radius)),
            ("sin", length(radius * math.sin(theta))),
            ("cos", length(radius * math.cos(theta))),
        ]
        missing += [(degrees, words) for words in wanted if not picture.label(*words)]
    assert missing == []


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_no_label_scale_bar_or_loupe_covers_the_terrain_of_a_lesson(new_user, size):
    user, covering = new_user(), []
    user.window.resize(*size)
    for name in ["Welcome", *LESSONS]:
        if name in LESSONS:
            user.open_lesson(name)
        user.wait_for_the_run()
        picture, camera = seen(user), user.studio.camera
        terrain = shapely.MultiLineString(
            [
                [camera.screen_from_world(each.vertex(at)) for at in range(each.segment_count + 1)]
                for each in user.scene.colliders
            ]
        )
        assert picture.labels, name
        for what, box in (picture.labels | {"scale bar": picture.scale_bar, "loupe": picture.loupe}).items():
            if box and terrain.intersects(shapely.box(*box.getCoords()).buffer(-GRAZE)):
                covering.append((name, what))
    assert covering == []
