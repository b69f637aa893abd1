"""The first screen, a later start, and a frame that holds still."""

import subprocess
import sys

import pytest
from PySide6.QtWidgets import QApplication, QToolButton
from pytest import approx

from probe_studio import Scene, save_scene
from probe_studio.ui.bars import ToolBar
from probe_studio.ui.controls.widgets import Panel
from tests.support.building import FLOOR, WALL


def start_again(user, new_user, meanwhile=lambda: None):
    user.window.close()
    meanwhile()
    again = new_user()
    with again.answering():
        again.bench.files.reopen_last_scene()
    return again


def test_the_first_cast_travels_plainly_and_finds_ground(new_user):
    user = new_user()
    drop = user.scene.capsule.position.y  # The ground under it is level, at y = 0.
    assert user.inspection.run.casts[0].hits[0].distance == approx(drop, abs=1e-5)
    assert drop > 0.2
    assert (user.says[:2], user.mark) == (["Grounded", f"{drop:.3f} m below"], "✓")


def test_welcome_offers_the_lessons_and_a_dragged_capsule_brings_no_question(new_user):
    user = new_user()
    offer = user.bench.canvas_area.banner.suggestion
    user.drag(grip := user.scene.capsule.centres[-1], grip + (1, 0))
    assert (user.document.modified, offer.isVisible(), "lessons" in offer.text()) == (True, True, True)
    with user.answering():
        user.push(offer)
    assert user.bench.files.lesson == user.bench.files.lessons[0]


def test_terrain_that_was_edited_in_welcome_is_asked_about(new_user):
    user = new_user()
    user.keys("Ctrl+A", "Up")
    with user.answering("Cancel"):
        user.push(user.bench.canvas_area.banner.suggestion)
    assert user.scene.name == "Welcome"


@pytest.fixture
def level(user, tmp_path):
    save_scene(Scene([FLOOR, WALL], name="mine", note="A note."), path := tmp_path / "level.json")
    user.bench.files.open(path)
    return path


def test_a_later_start_reopens_the_last_file(user, new_user, level):
    again = start_again(user, new_user)
    assert (again.document.path, again.scene.colliders, again.notice) == (level, (FLOOR, WALL), "")
    assert not again.bench.canvas_area.banner.suggestion.isVisible()


def test_a_later_start_reopens_the_last_lesson_as_a_copy(user, new_user):
    user.open_lesson("defects/wedge")
    lesson, again = user.bench.files.lesson, start_again(user, new_user)
    assert (again.bench.files.lesson, again.document.path) == (lesson, None)


def test_a_file_that_was_put_away_is_not_reopened(user, new_user, level):
    user.keys("Ctrl+N")
    assert start_again(user, new_user).scene.name == "Welcome"


def test_if_the_last_file_is_gone_welcome_opens(user, new_user, level):
    assert start_again(user, new_user, level.unlink).scene.name == "Welcome"


def test_if_the_last_file_is_broken_welcome_opens_and_says_why_with_no_dialog(user, new_user, level):
    again = start_again(user, new_user, lambda: level.write_text("{"))
    assert (again.scene.name, "level.json" in again.notice, level.read_text()) == ("Welcome", True, "{")


@pytest.mark.parametrize("last", [7, "x" * 5000, "a\0b"], ids=["number", "too long", "null"])
def test_a_remembered_path_that_is_no_path_does_not_stop_the_start(new_user, last):
    user = new_user()
    user.window.preferences.set(last=last)
    user.bench.files.reopen_last_scene()
    assert user.scene.name == "Welcome"


@pytest.mark.parametrize("key", ["F3", "F4", "F7", "Ctrl+L"])
def test_opening_and_closing_a_panel_keeps_the_zoom_and_the_feet_in_view(new_user, key):
    user = new_user()
    before, size = user.studio.camera.scale, user.canvas.size()
    for opened in (True, False):
        user.keys(key)
        QApplication.processEvents()
        assert (user.canvas.size() != size, user.studio.camera.scale) == (opened, before)
        assert user.studio.camera.sees(user.scene.capsule.position)


def test_side_by_side_and_another_probe_move_nothing_in_the_toolbar(user):
    def places():
        QApplication.processEvents()
        return [each.geometry() for each in user.window.findChild(ToolBar).findChildren(QToolButton)]

    before = places()
    for key in ("F3", "1", "6", "F3"):
        user.keys(key)
        assert places() == before, key


_FIRST_PROBE = """
import os, pathlib, sys
from PySide6.QtWidgets import QApplication
from probe_studio.physics.kernel_loader import load_in_background
from probe_studio.ui.wiring import Window, build_ui
load_in_background()
application = QApplication([])
build_ui(Window(pathlib.Path(sys.argv[1]))).window.show()
application.processEvents()
print(*sys.modules, flush=True)
os._exit(0)
"""


def test_the_first_probe_waits_for_nothing_that_it_does_not_show(tmp_path):
    loaded = subprocess.check_output([sys.executable, "-c", _FIRST_PROBE, tmp_path], text=True).split()
    loaded = {each.removeprefix("probe_studio.") for each in loaded}
    libraries = {"numba", "shapely", "Box2D", "tree_sitter"}
    audits = {"audit.standing", "audit.walking.walk", "audit.fixes.search"}
    others = {"engines", "importers.scripts", "runs.logs.table", "tracing.facts", "ui.panels.findings"}
    assert "ui.painting.trace" in loaded
    assert loaded & (libraries | audits | others) == set()


def test_a_start_builds_no_panel_that_is_out_of_sight(new_user):
    user = new_user()
    hidden = [each for each in user.window.findChildren(Panel) if not each.isVisible()]
    assert hidden == [user.bench.time_bar]  # It must watch for a platform, to show itself.


@pytest.mark.parametrize("title", ["Compare", "Findings", "Checks", "Timeline"])
def test_the_tab_key_goes_through_a_drawers_page_before_the_side_panel(user, title):
    user.tab("Scene")
    user.panes.show_drawer(title)
    QApplication.processEvents()
    user.panes.drawer.tabBar().setFocus()
    inside = []
    while not user.panes.tabs.isAncestorOf(QApplication.focusWidget()):
        user.keys("Tab")
        inside.append(user.panes.drawer.currentWidget().isAncestorOf(QApplication.focusWidget()))
    assert any(inside)
