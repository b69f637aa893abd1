"""The window with the user's own game as its runner, in the real engine."""

import os
import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton
from pytest import approx

from probe_studio import load_scene, save_scene
from probe_studio.engines.godot.launch import PreludeStep, prelude_from, prelude_text
from probe_studio.importers.importing import import_level
from probe_studio.importers.level import Options
from probe_studio.ui.actions.opening import open_any
from probe_studio.ui.canvas.game_bar import GameBar
from probe_studio.ui.dialogs import asking
from probe_studio.ui.jobs.game_session import GameSession
from tests.support.games import LEVEL, PLAYER_SCRIPT, pixels_of, written_game
from tests.support.installed import GODOT, needs_godot
from tests.support.monkey import Monkey
from tests.ui.test_nothing_is_clipped import at_every_size

LONG = 60_000  # Milliseconds.
# At 120 px/s this 1 in 1.25 slope drops 1.6 px a frame, and Godot's snap is 1 px.
SLOPE = LEVEL.replace(
    "-400, 0, 400, 0, 400, 32, -400, 32", "-60, 0, 40, 0, 90, 40, 160, 40, 160, 72, -60, 72"
)
# A jump is cut short once its key is let go. Right of x = 150 the game hangs.
SHORT_HOPS = PLAYER_SCRIPT.replace(
    "\tvelocity.x =",
    '\tif not Input.is_action_pressed("ui_accept"):\n\t\tvelocity.y = maxf(velocity.y, 0.0)\n'
    '\twhile position.x > 150 and FileAccess.file_exists("res://hang.txt"):\n\t\tOS.delay_msec(50)\n'
    "\tvelocity.x =",
)


def engines():
    """The Godots that run a copy in this test run's cache."""
    commands = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            commands.append((process / "cmdline").read_bytes())
        except OSError:
            continue
    return [each for each in commands if os.environ["XDG_CACHE_HOME"].encode() in each]


def bar_of(user):
    return user.window.findChild(GameBar)


def wait_for(user, condition):
    user.qtbot.waitUntil(lambda: bool(condition()), timeout=LONG)


def walked(user):
    game, auditor = user.studio.game, user.bench.auditor
    wait_for(user, lambda: not (game.is_reading or auditor.running))
    return user.panes.findings.content.summary.text()


def push(user, text):
    [found, *_] = [
        each for each in user.window.findChildren(QPushButton) if each.text() == text and each.isVisible()
    ]
    user.push(found)


def check_results(user):
    checker = user.bench.checker
    wait_for(user, lambda: checker.statuses and not checker.running)
    return user.panes.checks.content.summary.text()


@needs_godot
def test_from_a_dropped_level_to_a_fix_a_check_and_the_mended_game(user, tmp_path, monkeypatch):
    level = written_game(tmp_path / "game", level_tscn=SLOPE)
    with user.answering("Run my game"):
        open_any(user.bench, level)
    assert "where you lose the ground" in walked(user)
    assert "moves Player with Left, Right, Space" in bar_of(user).text.text()
    findings, playback = user.panes.findings.content, user.bench.playback
    user.point_at_index(findings.table, findings.table.model().index(0, 0), click=True)
    user.wait_for_the_run()
    assert 40 < pixels_of(playback.timeline_run.run)[playback.cursor, 0] < 100
    assert "floor_snap_length" in user.verdict

    wait_for(user, lambda: user.bench.auditor.outcome.searched)
    assert at_every_size(user, "A game's findings") == []
    monkeypatch.setattr(asking, "file_to_save", lambda *_: tmp_path / "report.html")
    push(user, "Export…")
    assert (tmp_path / "report.html").read_text("utf-8").count("data:image/png") == 1
    push(user, "Apply")
    assert "no findings" in walked(user)
    user.wait_for_the_run()
    assert playback.timeline_run.differs_at is not None
    [fix] = user.scene.pending
    assert (fix.owner, fix.setting) == ("game", "floor_snap_length")
    user.point_at_index(findings.table, findings.table.model().index(0, 0), click=True)
    push(user, "Pin as a check")
    assert check_results(user) == "0 passed, 1 failed in your game"
    monkeypatch.setattr(asking, "file_to_save", lambda *_: level.with_suffix(".json"))
    push(user, "Save for CI")
    assert QApplication.clipboard().text() == "probe-studio check level.json --godot"

    outcome = user.bench.auditor.outcome
    (level.parent / "player.gd").write_text(PLAYER_SCRIPT.replace("* SPEED", "* SPED"))
    wait_for(user, lambda: user.studio.game.problem)
    assert "player.gd, line 8" in bar_of(user).text.text()
    assert user.bench.auditor.outcome.audit is outcome.audit
    assert check_results(user).startswith("0 passed")
    assert at_every_size(user, "A script error") == []

    (level.parent / "player.gd").write_text(PLAYER_SCRIPT)
    level.write_text(SLOPE.replace("script = Ext", "floor_snap_length = 7.0\nscript = Ext"))
    wait_for(user, lambda: not user.scene.pending)
    assert "no longer pending: floor_snap_length" in user.notice
    assert check_results(user) == "1 passed, 0 failed in your game"

    user.panes.show_drawer("Findings")
    walked(user)
    level.write_text(SLOPE)
    wait_for(user, lambda: user.studio.game.is_reading)
    assert "0 fixed, 1 new" in walked(user)

    with user.answering("Discard"):
        user.bench.files.open(level.with_suffix(".json"))
    wait_for(user, lambda: not engines())
    level.write_text(SLOPE + "\n")
    user.panes.show_drawer("Checks")
    QTest.qWait(1000)
    assert "our model" in bar_of(user).text.text()
    assert "1 waiting" in user.panes.checks.content.summary.text()
    assert (user.bench.game_session.is_on, engines()) == (False, [])


@needs_godot
def test_play_holds_the_jump_rewinds_and_outlives_a_game_that_hangs(user, tmp_path):
    level = written_game(tmp_path / "game", player_gd=SHORT_HOPS)
    with user.answering("Run my game"):
        open_any(user.bench, level.with_name("project.godot"))
    wait_for(user, lambda: not user.panes.verdict.isVisible())
    wait_for(user, lambda: user.studio.game.controller and user.panes.verdict.isVisible())
    assert not user.studio.document.modified
    user.bench.auditor.cancel()
    playback = user.bench.playback

    def hold(key, frames):
        until = len(playback.frames) + frames
        QTest.keyPress(user.canvas, key)
        wait_for(user, lambda: len(playback.frames) >= until)
        QTest.keyRelease(user.canvas, key)

    user.keys("F9")
    hold(Qt.Key_Down, 15)
    hold(Qt.Key_Space, 30)
    user.keys("F9")
    # 300 px/s against 980 px/s² rises 45.9 px, and half a frame's step of 5 px more.
    assert pixels_of(playback.timeline_run.run)[:, 1].min() == approx(-48.4, abs=0.5)
    playback.seek(9)
    user.keys("F9")
    hold(Qt.Key_Right, 10)
    user.keys("F9")
    path = pixels_of(playback.timeline_run.run)
    assert (path[9, 0], path[-1, 0]) == approx((0, 2 * (len(path) - 10)), abs=0.01)
    assert path[:, 1].min() > -1

    (user.studio.game.controller.runner.playable.game.copy.folder / "hang.txt").touch()
    ticks, timer = [], QTimer(interval=10)
    timer.timeout.connect(lambda: ticks.append(time.monotonic()))
    user.keys("F9")
    QTest.keyPress(user.canvas, Qt.Key_Right)
    wait_for(user, lambda: playback.is_waiting and pixels_of(playback.timeline_run.run)[-1, 0] > 149)
    timer.start()
    wait_for(user, lambda: len(ticks) > 20)
    timer.stop()
    assert (
        playback.mode == "playing"
    )  # The window's events went on while the game was still being waited for.
    assert "Waiting for your game" in user.panes.timeline.content.summary.text()
    push(user, "Use the model")
    user.qtbot.waitUntil(lambda: not engines(), timeout=5000)
    assert user.studio.controller.name == "godot4"


@needs_godot
def test_a_game_that_cannot_be_run_is_corrected_and_cancel_ends_it(user, tmp_path, monkeypatch):
    monkeypatch.delenv("GODOT", raising=False)
    monkeypatch.setattr("probe_studio.engines.godot.executable._NAMES", ())
    gate = "var is_free := false\nfunc _input(event):\n\tis_free = is_free or Input.is_key_pressed(KEY_P)\n"
    script = PLAYER_SCRIPT.replace("* SPEED", "* SPEED * int(is_free)") + gate
    level = written_game(tmp_path / "game", player_gd=script)
    with user.answering("Run my game…", GODOT):
        open_any(user.bench, level)
    assert user.window.preferences.get("godot", "") == GODOT
    wait_for(user, engines)
    push(user, "Cancel")
    user.qtbot.waitUntil(lambda: not engines(), timeout=5000)

    def corrected(prelude, left):
        def fill(dialog):
            dialog.prelude.setPlainText("press P")
            dialog.accept()
            assert "Line 1 of the prelude is no step" in dialog.problem.text()
            dialog.prelude.setPlainText(prelude)
            dialog.keys[0].setText(left)
            dialog.accept()

        with user.answering(fill):
            push(user, "Player and keys…")
        wait_for(user, lambda: not user.studio.game.is_reading)
        return bar_of(user).text.text()

    assert "Godot knows no key 'Pee'" in corrected("key Pee", "")
    assert "has no action 'west'" in corrected("key P", "action:west")
    assert (user.bench.auditor.outcome, user.bench.auditor.running) == (None, False)
    assert "moves Player with Left, Right, Space. First: press the key P." in corrected("key P", "")
    user.document.save(tmp_path / "saved.json")
    assert load_scene(tmp_path / "saved.json").source["game"]["prelude"] == [{"key": "P"}]


def test_enter_in_the_import_dialog_runs_no_game(user, tmp_path):
    user.window.preferences.set(godot=__file__)

    def press_enter(dialog):
        assert dialog.run.objectName() == "primary"
        QTest.keyClick(dialog.scale, Qt.Key_Return)
        assert dialog.isVisible()

    with user.answering(press_enter):
        open_any(user.bench, written_game(tmp_path / "game"))
    assert not user.bench.game_session.is_on


def test_a_prelude_is_typed_as_it_is_shown():
    steps = PreludeStep("wait", 1.5), PreludeStep("button", "New  game 2"), PreludeStep("key", "Kp Enter")
    assert prelude_from(prelude_text(steps)) == steps
    assert prelude_from(" Wait 1.5 s\r\n\r\nBUTTON New  game 2\nkey Kp Enter\n") == steps


def test_nothing_but_its_own_button_runs_a_saved_game(user, tmp_path, monkeypatch):
    starts = []
    monkeypatch.setattr(GameSession, "_read", lambda session: starts.append(session.level))
    user.window.preferences.set(godot=__file__)
    level = written_game(tmp_path / "game")
    scene = import_level(level, Options()).scene
    source = scene.source | {"game": {}, "path": "game/level.tscn"}
    save_scene(replace(scene, source=source), tmp_path / "saved.json")
    user.bench.files.open(tmp_path / "saved.json")
    monkey = Monkey(user, 1, tmp_path)
    monkey.open_a_lesson = monkey.open_a_tab  # The game's scene must stay on show.
    for _ in monkey.work(40):
        assert starts == []
    user.push(bar_of(user).run)
    assert starts == [level]

    # The click was for that game alone.
    user.document.commit("Reload", replace(user.scene, source={"path": str(tmp_path / "other.tscn")}))
    wait_for(user, lambda: not user.bench.game_session.is_on)


@needs_godot
def test_a_finding_is_explained_before_the_rest_of_a_long_level_is_walked(user, tmp_path):
    level = written_game(
        tmp_path / "game", level_tscn=SLOPE.replace("160, 40, 160, 72", "90000, 40, 90000, 72")
    )
    with user.answering("Run my game"):
        open_any(user.bench, level)
    auditor = user.bench.auditor
    wait_for(user, lambda: auditor.so_far and user.panes.findings.content.table.model().rowCount())
    table = user.panes.findings.content.table
    user.point_at_index(table, table.model().index(0, 0), click=True)
    push(user, "Explain now")
    assert "where you lose the ground" in walked(user)
    assert auditor.outcome.audit.coverage.ground * user.scene.units.pixels_per_metre < 2000
    assert "floor_snap_length" in auditor.outcome.audit.findings[0].explanation
