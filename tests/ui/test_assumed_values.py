from tests.support.scripted_games import SETS_ITS_SNAP, godot_game

LONG = 60_000


def test_confirming_an_assumed_value_makes_its_findings_certain(user, qtbot, tmp_path):
    user.show(godot_game(tmp_path, SETS_ITS_SNAP))
    user.keys("F6")
    auditor, findings = user.bench.auditor, user.panes.findings.content
    summary, warning = findings.summary, findings.warning
    qtbot.waitUntil(lambda: "Assumed: floor_snap_length." in warning.text(), timeout=LONG)
    assert "lose the ground" not in summary.text()
    assert "player.gd also sets floor_snap_length" in warning.text()
    user.tab("Body")
    user.push(confirm := user.control("Confirm floor_snap_length"))
    assert (confirm.isVisible(), auditor.stale) == (False, True)
    user.keys("F6")
    qtbot.waitUntil(lambda: "1 place where you lose the ground" in summary.text(), timeout=LONG)
    assert "Assumed" not in warning.text()
    user.keys("Ctrl+Z")
    assert confirm.isVisible()
