import shutil

import pytest

from probe_studio.cli.main import main
from probe_studio.controllers.godot4 import CONTROLLER
from probe_studio.scene.pending import with_fix
from tests.cli.test_following_the_game import GAME, game_file, set_in_game, snap
from tests.support.godot_levels import PX
from tests.ui.test_auditing import LONG, rows
from tests.ui.test_fixing import use

LINE = "floor_snap_length = 6.0"


@pytest.fixture
def scene(user, tmp_path):
    """The window has the imported game, with its checks pinned and a fix applied."""
    path = shutil.copytree(GAME, tmp_path / "game") / "-level.json"
    main(["import", str(game_file(path, "level.tscn")), "-o", str(path)])
    main(["audit", str(path), "--pin", "1", "--no-fixes"])
    user.bench.files.open(path)
    user.studio.editor.edit("Fix", lambda each, _: with_fix(each, snap(6)(each), "Set the snap", LINE))
    return path


def wait_for(user, qtbot, mark):
    qtbot.waitUntil(lambda: rows(user.panes.checks.content.table, 0) == [(mark,)] * 3, timeout=LONG)


def test_the_checks_follow_the_games_files_and_the_fix_clears_itself(user, qtbot, scene):
    user.panes.show_drawer("Checks")
    checks = user.panes.checks.content
    wait_for(user, qtbot, "✗ FAIL")
    assert "6 px here, 1 px in player.tscn" in checks.differences.text()
    assert CONTROLLER.settings_in(user.studio.log_setup().scene)["floor_snap_length"] == PX

    set_in_game(scene, LINE)
    qtbot.waitUntil(lambda: not user.scene.pending, timeout=LONG)
    wait_for(user, qtbot, "✓ pass")
    assert LINE in user.notice
    user.keys("Ctrl+Z")
    user.bench.game_watcher.poll()
    assert len(user.scene.pending) == 1
    user.choose("Redo")

    game_file(scene, "player.tscn").unlink()
    qtbot.waitUntil(lambda: "cannot be read" in checks.failures.text(), timeout=LONG)
    set_in_game(scene, "")
    qtbot.waitUntil(lambda: "loses the ground" in checks.failures.text(), timeout=LONG)


def test_a_fix_is_listed_taken_back_or_typed_over(user, scene):
    user.control("Show the pending fixes").click()
    assert user.panes.tabs.forms["Body"].isVisible()
    user.tab("Body")
    use(user.panes.tabs.forms["Body"], "Take back the pending fix")
    assert (user.scene.pending, CONTROLLER.settings_in(user.scene)["floor_snap_length"]) == ((), PX)
    user.choose("Undo")
    assert [each.line for each in user.scene.pending] == [LINE]
    user.fill("Floor snap length", "7")
    assert (user.scene.pending, CONTROLLER.settings_in(user.scene)["floor_snap_length"]) == ((), 7 * PX)


def test_the_command_for_a_name_with_a_dash_runs(user, qtbot, scene, monkeypatch):
    user.panes.show_drawer("Checks")
    user.panes.checks.content._save.click()
    monkeypatch.chdir(scene.parent)
    assert user.notice.endswith("probe-studio check ./-level.json")
    assert main(["check", "./-level.json"]) == 1
