from PySide6.QtWidgets import QAbstractButton
from pytest import approx

from probe_studio import Vec2
from probe_studio.controllers.godot4 import CONTROLLER
from tests.support.godot_levels import HILL, LIP, PX, godot
from tests.ui.test_auditing import LONG, click_row, rows


def press(panel, text):
    found = next(each for each in panel.findChildren(QAbstractButton) if each.text() == text)
    assert found.isVisible()
    found.click()


def finish(user, qtbot):
    qtbot.waitUntil(lambda: not user.bench.auditor.running, timeout=LONG)


def test_walk_open_a_finding_pin_it_and_cure_it(user, qtbot):
    user.show(godot(HILL, LIP))
    user.keys("F6")
    finish(user, qtbot)
    findings, playback = user.panes.findings.content, user.bench.playback
    assert findings.summary.text().startswith("1 place where you lose the ground, 1 lip that stops you.")
    assert len(user.studio.picture().marks.findings) == 2

    click_row(findings.table, 0)
    qtbot.waitUntil(lambda: playback.mode == "paused", timeout=LONG)
    assert "floor_snap_length is 1 px" in findings.detail.text()
    assert playback.frames["grounded"][playback.cursor - 1 : playback.cursor + 1].tolist() == [True, False]
    assert user.studio.scene.capsule.position.x == approx(4 + 10 * PX, abs=0.7)
    assert user.panes.open_drawer == "Findings"
    assert not user.bench.auditor.stale

    press(findings, "Pin as a check")
    assert user.scene.checks[0].expect["never"] == ("any",)
    qtbot.waitUntil(lambda: rows(user.panes.checks.content.table, 0) == [("✗ FAIL",)], timeout=LONG)
    snap = {"floor_snap_length": 6 * PX}
    user.studio.editor.try_edit("Snap", lambda scene, _: CONTROLLER.with_settings(scene, snap))
    qtbot.waitUntil(lambda: rows(user.panes.checks.content.table, 0) == [("✓ pass",)], timeout=LONG)
    user.keys("F6")
    finish(user, qtbot)
    assert rows(findings.table, 1) == [("remains",), ("fixed",)]


def test_cancel_the_other_kind_and_only_what_is_in_view(user, qtbot):
    user.show(godot(HILL, LIP))
    user.keys("F6")
    findings = user.panes.findings.content
    press(findings, "Cancel")
    assert not user.bench.auditor.running
    assert user.bench.auditor.outcome is None

    user.studio.frame((Vec2(13, -4), Vec2(16, -2)))
    press(findings, "Options")
    press(findings, "Only in view")
    press(findings, "Audit")
    finish(user, qtbot)
    assert findings.summary.text().startswith("1 lip that stops you.")
    click_row(findings.table, 0)
    qtbot.waitUntil(lambda: user.bench.playback.mode == "paused", timeout=LONG)

    user.control("Kind of audit").activated.emit(0)
    finish(user, qtbot)
    assert "positions" in findings.summary.text()
    assert "Against" not in findings.summary.text()


def test_a_fault_outside_the_region_that_was_walked_again_is_not_called_fixed(user, qtbot):
    user.show(godot(HILL, LIP))
    user.keys("F6")
    finish(user, qtbot)
    findings = user.panes.findings.content
    assert len(rows(findings.table, 0)) == 2

    user.studio.frame((Vec2(13, -4), Vec2(16, -2)))
    press(findings, "Options")
    press(findings, "Only in view")
    snap = {"floor_snap_length": 1.1 * PX}  # It makes the first walk stale, and cures nothing.
    user.studio.editor.try_edit("Snap", lambda scene, _: CONTROLLER.with_settings(scene, snap))
    press(findings, "Audit")
    finish(user, qtbot)
    assert rows(findings.table, 1) == [("",)]
    assert "fixed" not in findings.summary.text()


def test_a_walk_of_nothing_says_so_and_lists_no_result(user, qtbot):
    user.show(godot())
    user.keys("F6")
    finish(user, qtbot)
    assert user.bench.auditor.outcome is None
    assert "nothing was walked" in user.notice
