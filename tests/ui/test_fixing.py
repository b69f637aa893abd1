from PySide6.QtWidgets import QApplication, QPushButton

from tests.support.godot_levels import HILL, LIP, PX, godot
from tests.ui.test_auditing import LONG, click_row, rows
from tests.ui.test_walking_the_level import finish, press


def offered(panel):
    names = (each.accessibleName() for each in panel.fixes.findChildren(QPushButton) if each.isVisible())
    return [name.removeprefix("Apply: ") for name in names if name.startswith("Apply")]


def use(panel, name):
    buttons = panel.findChildren(QPushButton)
    next(each for each in buttons if each.accessibleName().startswith(name) and each.isVisible()).click()


def walked(user, qtbot):
    user.show(godot(HILL, LIP))
    user.keys("F6")
    finish(user, qtbot)
    qtbot.waitUntil(lambda: len(offered(user.panes.findings.content)) > 1, timeout=LONG)
    return user.panes.findings.content


def test_a_fix_is_copied_applied_with_the_old_path_pinned_and_undone(user, qtbot):
    findings, playback, before = walked(user, qtbot), user.bench.playback, user.scene
    findings.table.expandAll()
    assert not findings.table.model().hasChildren(findings.table.model().index(0, 0))
    click_row(findings.table, 0)
    qtbot.waitUntil(lambda: offered(findings) == ["Set floor_snap_length to 6 px"], timeout=LONG)
    use(findings, "Copy")
    assert QApplication.clipboard().text() == "floor_snap_length = 6.0"

    use(findings, "Apply")
    assert user.scene.controller_settings == {"godot4": {"floor_snap_length": 6 * PX}}
    finish(user, qtbot)
    qtbot.waitUntil(lambda: rows(findings.table, 1) == [("remains",), ("fixed",)], timeout=LONG)
    qtbot.waitUntil(lambda: playback.mode == "paused", timeout=LONG)
    assert playback.frames["grounded"][4:].all()
    assert not playback.timeline_run.previous_frames["grounded"][4:].all()

    press(findings, "Pin as a check")
    qtbot.waitUntil(lambda: rows(user.panes.checks.content.table, 0) == [("✓ pass",)], timeout=LONG)
    user.keys("Ctrl+Z")
    user.keys("Ctrl+Z")
    assert user.scene.controller_settings == before.controller_settings


def test_levelling_the_lip_edits_the_level(user, qtbot):
    use(walked(user, qtbot), "Apply: Level the lip")
    assert user.scene.colliders[1].points[:, 1].max() == -3


def test_stopping_the_search_keeps_the_findings(user, qtbot):
    user.show(godot(HILL, LIP))
    user.keys("F6")
    finish(user, qtbot)
    qtbot.waitUntil(lambda: len(rows(user.panes.findings.content.table, 0)) == 2, timeout=LONG)
    press(user.panes.findings.content, "Stop")
    assert not user.bench.auditor.searching
    assert len(user.bench.auditor.outcome.audit.findings) == 2
    assert offered(user.panes.findings.content) == []
