import math
import shutil
from unittest.mock import patch

import pytest
import shapely
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx

from probe_studio.common.bundled import SCENES
from probe_studio.editing.posed import shown_vertex
from probe_studio.editing.slider import slider_angle
from tests.support.seeing import seen
from tests.support.user import LESSONS

# What each lesson's two notes tell the reader to expect: its probe, and words of the verdict before and after
# "Now try".
STANDING = {
    "method/ray-on-a-slope": ("ray", "sinks", "✓"),
    "method/sphere-cast": ("sphere", "✓", "In the air"),
    "method/blended-normal": ("sphere", "normal off by", "normal off by"),
    "method/near-and-far": ("near-far", "✓", "✓"),
    "method/the-angle-filter": ("sphere", "Grounded", "Too steep"),
    "method/the-85-degree-wall": ("sphere", "Too steep", "Grounded"),
    "method/cast-all": ("sphere-all", "misses the ground", "Grounded"),
    "method/smaller-radius": ("sphere-shrunk", "sinks", "Too steep"),
    "method/ray-down-the-wall": ("near-far", "a wall. Ground found", "Too steep"),
    "method/simulated-contact": ("near-far", "Grounded", "✓"),
    "method/the-whole-method": ("near-far", "a wall. Ground found", "Grounded"),
    "defects/the-original-code": ("scc", "misses the ground", "✓"),
    "defects/crest": ("scc", "misses the ground", "✓"),
    "defects/hanging-on-a-wall": ("scc", "hangs", "✓"),
    "defects/thin-post": ("scc", "sinks", "✓"),
    "defects/wedge": ("scc", "misses the ground", "Wedged"),
}
# The events of each lesson's run.
WATCHED = {
    "defects/crest": {"lost-ground"},
    "defects/hanging-on-a-wall": {"stuck"},
    "defects/thin-post": {"overlap"},
    "defects/wedge": {"fell-out"},
}
IN_MOTION = {
    "engines/downhill": {"lost-ground"},
    "engines/lip": {"blocked"},
    "engines/pit": {"stuck"},
    "engines/seam": {"blocked"},
    "engines/clinging": {"stuck"},
    "engines/lift": {"lost-ground"},
    "engines/ferry": {"slides"},
}
GRAZE = 1  # Pixels. A label's box has a margin round its text.


def banner(user):
    return user.bench.canvas_area.banner


def suggestion(user):
    return banner(user).suggestion


def events(user):
    return {event.kind for event in user.bench.playback.timeline_run.events}


def test_each_lesson_opens_as_an_unsaved_copy_on_what_it_teaches(user):
    assert [*STANDING, *IN_MOTION] == LESSONS
    for lesson, (name, (probe, said, _)) in zip(user.bench.files.lessons, STANDING.items(), strict=False):
        user.keys("Ctrl+PgDown")
        assert (user.scene.name, user.scene.probe, user.document.path) == (lesson.title, probe, None)
        assert said in user.verdict, name
        assert name not in WATCHED or user.mark == "✗", name
        assert getattr(user.studio.picture().lit_stage, "key", None) == lesson.stage, name
        assert user.studio.camera.sees(user.scene.capsule.position)
        user.keys("Right")  # Playing with the capsule brings no question before the next.


def test_now_try_has_its_own_note_and_leads_on_and_back_undoes_it_and_neither_brings_a_question(user):
    user.push(suggestion(user))
    for name, (_, _, said) in STANDING.items():
        scene, verdict, stage = user.scene, user.verdict, user.studio.view.stage
        assert (suggestion(user).text()[:7], banner(user).back.isVisible()) == ("Now try", False), name
        user.push(suggestion(user))
        assert (said in user.verdict, user.verdict != verdict) == (True, True), (name, user.verdict)
        assert user.studio.camera.sees(user.scene.capsule.feet), name
        assert banner(user).note.text() == user.bench.files.lesson.suggestion["note"] != scene.note
        user.push(banner(user).back)
        assert (user.scene, user.verdict, user.studio.view.stage) == (scene, verdict, stage), name
        assert banner(user).note.text() == scene.note
        user.push(suggestion(user))
        assert suggestion(user).text().startswith("Next"), name
        with user.answering():
            user.push(suggestion(user))


def test_undo_and_redo_of_now_try_bring_the_note_and_the_stage_along(user):
    user.open_lesson("defects/crest")
    user.push(suggestion(user))
    second = banner(user).note.text()
    user.keys("Ctrl+Z")
    assert (banner(user).note.text(), user.studio.view.stage) == (user.scene.note, "steady")
    user.choose("Redo")
    assert (banner(user).note.text(), user.studio.view.stage) == (second, "near-far")


def test_the_banner_names_the_chapter_and_the_last_lesson_leads_to_an_ending(user):
    user.open_lesson("defects/crest")
    assert banner(user).place.text() == "The original code 2/5"
    user.open_lesson(LESSONS[-1])
    user.push(suggestion(user))
    user.wait_for_the_run()
    user.push(suggestion(user))
    user.keys("Ctrl+PgDown")
    assert user.bench.files.lesson is user.bench.files.lessons[-1]
    assert banner(user).title.text() == "The end of the lessons"
    with user.answering(None):
        user.push(suggestion(user))  # It asks for a level to import.
    user.push(banner(user).back)
    assert suggestion(user).text() == "Finish"


def test_the_method_can_be_saved_where_its_chapter_ends(user):
    user.open_lesson("method/simulated-contact")
    assert not banner(user).save.isVisible()
    user.keys("Ctrl+PgDown")
    with patch("probe_studio.ui.actions.ports.run_once") as shown:
        user.push(banner(user).save)
    assert shown.call_args.args[0].windowTitle() == "Save the method for your game"


@pytest.mark.parametrize("name", WATCHED)
def test_a_defect_can_be_watched_in_motion_and_so_can_its_cure(user, name):
    user.open_lesson(name)
    pose = user.scene.capsule.position
    user.push(banner(user).watch)
    assert (user.bench.playback.mode, user.panes.open_drawer) == ("replaying", "Timeline")
    assert events(user) >= WATCHED[name]
    user.bench.playback.advance(1000)
    assert user.bench.playback.mode == "replaying"
    assert user.studio.camera.sees(pose)
    user.push(suggestion(user))
    assert (user.studio.scene.capsule.position, user.panes.open_drawer) == (approx(pose, abs=0.011), "")
    user.push(banner(user).watch)
    assert events(user) <= {"snap"}


def test_now_try_while_an_engines_run_is_watched_shows_the_frame_that_its_note_is_about(user):
    user.open_lesson("engines/seam")
    user.push(banner(user).watch)
    user.push(suggestion(user))
    user.wait_for_the_run()
    assert (user.bench.playback.cursor, events(user)) == (user.bench.files.lesson.suggestion["frame"], set())


@pytest.mark.parametrize("how", ["opened", "dropped", "reopened"])
def test_a_copy_of_a_lessons_file_opens_as_that_lesson(user, tmp_path, how):
    files, path = user.bench.files, tmp_path / "elsewhere.json"
    shutil.copy(SCENES / "method" / "09-ray-down-the-wall.json", path)
    user.window.preferences.set(last=str(path))
    ways = {
        "opened": files.open,
        "dropped": user.window.dropped.emit,
        "reopened": lambda _: files.reopen_last_scene(),
    }
    ways[how](path)
    picture = user.studio.picture()
    assert (picture.lit_stage.key, picture.lesson_layers, user.document.path) == (
        "wall",
        {"cast", "wall"},
        path,
    )
    user.push(suggestion(user))
    with user.answering():
        user.push(suggestion(user))
    assert user.scene.name == "The simulated contact"


def test_a_lesson_that_was_changed_and_saved_opens_as_a_scene_of_ones_own(user, tmp_path):
    user.open_lesson("method/ray-down-the-wall")
    user.keys("Ctrl+A", "Down")
    with user.answering(tmp_path / "mine.json"):
        user.keys("Ctrl+S")
    user.bench.files.open(tmp_path / "mine.json")
    assert (user.bench.files.lesson, user.studio.picture().lesson_layers) == (None, None)


@pytest.mark.parametrize("name", IN_MOTION)
def test_a_lesson_on_motion_opens_with_its_fault_and_reruns_without_it_and_goes_back(user, name):
    playback = user.bench.playback
    user.open_lesson(name)
    faulty = playback.frames.tobytes()
    assert (user.mark, user.panes.verdict.colour) == ("✗", "fault"), user.verdict
    assert events(user) >= IN_MOTION[name]
    user.push(suggestion(user))
    user.wait_for_the_run()
    assert events(user) <= {"snap"}
    assert playback.timeline_run.differs_at is not None
    user.push(banner(user).back)
    user.wait_for_the_run()
    assert (playback.frames.tobytes() == faulty, user.mark) == (True, "✗")


@pytest.mark.parametrize(("degrees", "grounded"), [(55, True), (56, False), (60, False), (61, True)])
def test_the_slider_turns_the_slope_through_the_dead_band(user, degrees, grounded):
    user.open_lesson("defects/the-original-code")
    slider = user.control("Slope")
    slider.setValue(degrees * 10 - slider.singleStep())
    QTest.keyClick(slider, Qt.Key_Right)
    assert slider_angle(user.scene) == approx(degrees)
    assert (user.says[0] != "In the air", degrees not in slider.wrong_at) == (grounded, grounded)


def test_splitting_the_collider_brings_the_floor_back_and_next_asks_nothing(user):
    user.open_lesson("method/cast-all")
    user.click(user.scene.colliders[0].vertex(1))
    user.keys("K")
    assert user.says[0] == "Grounded"
    with user.answering():
        user.keys("Ctrl+PgDown")
    assert user.scene.probe == "sphere-shrunk"


def test_reshaping_a_lesson_and_dragging_its_capsule_brings_no_question(user):
    user.open_lesson("defects/hanging-on-a-wall")
    user.keys("Ctrl+A", "Up", "Esc")
    user.drag(feet := user.scene.capsule.feet, feet - (1, 0))
    assert user.document.undo_label == "Move body"
    with user.answering():
        user.keys("Ctrl+N")
    assert user.points == []


@pytest.mark.parametrize("work", [("Ctrl+A", "A"), ("Ctrl+A", "Ctrl+D"), ("Ctrl+K",)])
def test_what_was_added_to_a_lesson_is_asked_about(user, work):
    user.open_lesson("defects/the-original-code")
    user.keys(*work)
    scene = user.scene
    with user.answering("Cancel"):
        user.keys("Ctrl+PgDown")
    assert user.scene is scene


def test_a_lesson_that_was_saved_is_the_users_own_file_and_is_asked_about(user, tmp_path):
    user.open_lesson("defects/the-original-code")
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
                [
                    camera.screen_from_world(shown_vertex(each, at, user.document.time))
                    for at in range(each.segment_count + 1)
                ]
                for each in user.scene.colliders
            ]
        )
        assert picture.labels, name
        for what, box in (picture.labels | {"scale bar": picture.scale_bar, "loupe": picture.loupe}).items():
            if box and terrain.intersects(shapely.box(*box.getCoords()).buffer(-GRAZE)):
                covering.append((name, what))
    assert covering == []
