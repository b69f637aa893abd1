from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from probe_studio import Capsule, Scene, Vec2
from probe_studio.scene.model import Check
from probe_studio.scene.player import Held
from tests.support.building import FLOOR, line


def show(user, check, *colliders):
    user.show(Scene([FLOOR, *colliders], Capsule((0, 0)), checks=[check]))
    user.panes.show_drawer("Checks")
    QApplication.processEvents()
    user.push(user.control("Details of the check"))
    return user.panes.checks.content


def pick(user, name, title):
    box = user.control(name)
    assert box.findText(title) >= 0
    box.activated.emit(box.findText(title))


def test_a_verdict_is_chosen_and_its_failure_is_told_in_the_same_words(user):
    checks = show(user, Check(Vec2(0, 0), {"grounded": True, "tilt": 0.0}))
    pick(user, "Check grounded", "In the air")
    assert checks.failures.text() == "Verdict: expected in the air, got grounded"
    pick(user, "Check grounded", "Not checked")
    assert user.scene.checks[0].expect == {"tilt": 0.0}
    user.choose("Undo")
    assert user.control("Check grounded").currentText() == "In the air"


def test_a_collider_named_none_is_not_taken_for_no_collider(user):
    show(user, Check(Vec2(0, 0)), line("none", (5, 0), (6, 0)))
    for title, expected in (("none", "none"), ("No collider", None)):
        pick(user, "Check collider", title)
        assert user.scene.checks[0].expect == {"collider": expected}


def test_among_many_colliders_the_nearest_are_on_offer_and_a_far_one_is_still_shown(user):
    posts = [line(f"post {x}", (x, 0), (x, 1)) for x in range(10, 300)]
    show(user, Check(Vec2(200, 0), {"collider": "post 10"}), *posts)
    field = user.control("Check collider")
    assert field.currentText() == "post 10 (far away)"
    assert field.findText("post 100") < 0
    pick(user, "Check collider", "post 240")
    assert user.scene.checks[0].expect == {"collider": "post 240"}


def test_what_is_not_on_offer_is_shown_and_outlasts_other_edits(user):
    expect = {"collider": "bridge", "distance": 0.1234567890123, "point": None, "mood": "calm"}
    check = Check(Vec2(0, 0), expect, probe="mine.py", extra={"owner": "me"})
    show(user, check)
    assert user.control("Check collider").currentText() == "bridge (not in the scene)"
    assert user.control("Check probe").currentText() == "mine.py (not loaded)"
    pick(user, "Check state", "On a ledge")
    user.fill("Check name", "kept")
    assert user.scene.checks[0] == replace(check, name="kept", expect=expect | {"state": "ledge"})
    pick(user, "Check probe", "Original Unity code")
    assert user.scene.checks[0].probe == "scc"


def test_a_runs_events_are_ticked(user):
    checks = show(user, Check(Vec2(0, 0), {"never": ("snap",)}, inputs=(Held(1, frames=600),)))
    user.control("Never falls out").click()
    assert user.scene.checks[0].expect == {"never": ("snap", "fell-out")}
    user.qtbot.waitUntil(lambda: checks.failures.text().startswith("It falls out at frame "), timeout=60_000)
    for name in ("Never falls out", "Never jolts up or down"):
        user.control(name).click()
    assert user.scene.checks[0].expect == {}


def test_a_long_name_is_whole_beside_the_list_of_colliders(user):
    name = "on the 35° slope, just short of the crest"
    table = show(user, Check(Vec2(0, 0), {"grounded": True}, name)).table
    user.panes.switch_colliders()
    QTest.qWait(20)
    cell = table.visualRect(table.model().index(0, 2))
    assert cell.right() < table.viewport().width()
    assert table.fontMetrics().boundingRect(cell, Qt.TextWordWrap, name).height() <= cell.height()


def test_reset_is_offered_only_when_a_value_is_not_its_default(user):
    user.show(Scene([FLOOR], probe="ray", probe_settings={"ray": {"reach": 0.5}}))
    user.tab("Probe")

    def offered():
        buttons = user.panes.tabs.findChildren(QPushButton)
        return any(each.isVisible() and each.text() == "Reset to defaults" for each in buttons)

    assert not offered()
    user.fill("Reach", "0.2")
    assert offered()


def test_a_stand_angle_of_120_is_shown_but_cannot_be_typed(user):
    user.show(Scene([line("floor", (-3, 0), (3, 0), stand_angle=120)], Capsule((-2, 0))))
    user.click((1, 0))
    assert user.control("Stand angle").text() == "120"
    user.fill("Stand angle", "60")
    user.fill("Stand angle", "120")
    assert (user.scene.colliders[0].stand_angle, "from 0 to 90 degrees" in user.notice) == (60, True)
