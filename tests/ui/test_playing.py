import json
import math
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from pytest import approx

from probe_studio import Capsule, Scene, Vec2
from probe_studio.cli.main import main
from probe_studio.plugins.user_probe import template
from probe_studio.scene.player import PLAYER_STATES
from probe_studio.ui.painting.lanes import GUTTER
from probe_studio.ui.state.studio import ShownFrame, ShownRun
from tests.support.building import line, solid
from tests.support.playing import hold, script_of

VECTORS = Path(__file__).parent.parent / "vectors"
HILL = Scene([line("hill", (-9, 0), (0, 0), (2, -2), (60, -2))], Capsule((-1, 0)))
LONG = 60_000


@pytest.fixture
def playback(user):
    user.show(HILL)
    return user.bench.playback


def play_until(user, frames):
    user.qtbot.waitUntil(lambda: len(user.bench.playback.frames) >= frames, timeout=LONG)


def walk_right(user, frames=50):
    user.keys("F9")
    QTest.keyPress(user.canvas, Qt.Key_D)
    play_until(user, frames)
    user.keys("Esc")
    QTest.keyRelease(user.canvas, Qt.Key_D)


def test_keys_walk_and_jump_and_the_document_is_untouched(user, playback):
    user.keys("F9")
    QTest.keyPress(user.canvas, Qt.Key_Right)
    play_until(user, 20)
    QTest.keyRelease(user.canvas, Qt.Key_Right)
    user.keys("W")
    play_until(user, len(playback.frames) + 10)
    user.keys("Esc")
    frames = playback.frames
    assert (frames["jump"].sum(), frames["move"][-1], PLAYER_STATES[frames["state"][-1]]) == (1, 0, "jump")
    assert user.studio.scene.capsule.position == tuple(frames["position"][-1])
    assert (user.studio.editor.tool_name, user.document.modified) == ("select", False)


def test_a_direction_is_held_without_a_key_and_the_camera_follows(user, playback):
    user.keys("F9")
    user.control("Held direction").setCurrentText("Keep walking right")
    playback.advance(300)
    user.keys("Esc")
    assert user.studio.scene.capsule.position.x > 15
    assert user.studio.camera.sees(user.studio.scene.capsule.feet)


def test_scrub_see_the_frames_trace_and_take_over(user, playback):
    walk_right(user)
    frames_shown = max(len(playback.frames), 120)
    chart = user.panes.timeline.content.chart
    QTest.mouseClick(
        chart, Qt.LeftButton, pos=QPoint(GUTTER + round(34.5 / frames_shown * (chart.width() - GUTTER)), 30)
    )
    user.keys(".")
    assert playback.cursor == 35
    titles = [item.text(0).split()[0] for item in user.stage_items.values()]
    assert [title for title in titles if title in ("State", "Move", "Clamp")] == ["State", "Move", "Clamp"]
    kept = playback.frames[:36].copy()
    user.keys("F9")
    play_until(user, 40)
    user.keys("Esc")
    assert (playback.frames[:36].tobytes(), playback.frames["move"][36]) == (kept.tobytes(), 0)


def test_a_range_is_looped(user, playback):
    walk_right(user, 30)
    playback.seek(10)
    user.keys("I", ".", ".", "O", "F10")
    playback.advance(1000)
    assert (playback.mode, 10 <= playback.cursor <= 12) == ("replaying", True)


def test_switching_clamping_off_reruns_and_marks_the_first_difference(user, playback, qtbot):
    walk_right(user)
    first_past_the_crest = int((playback.frames["position"][:, 0] > 0).argmax())
    user.tab("Body")
    user.control("Clamping").click()
    qtbot.waitUntil(lambda: playback.timeline_run.is_rerun and playback.mode == "paused", timeout=LONG)
    assert playback.timeline_run.differs_at == approx(first_past_the_crest, abs=1)
    user.canvas.setFocus()
    user.keys("E")
    assert playback.cursor == playback.timeline_run.differs_at


def test_terrain_is_edited_while_paused_and_rerun_on_request(user, playback, qtbot):
    walk_right(user)
    user.paste("(-0.2, 0), (-0.2, 3)")
    assert "Rerun to compare" in user.panes.timeline.content.summary.text()
    user.keys("Shift+R")
    qtbot.waitUntil(lambda: playback.mode == "paused", timeout=LONG)
    assert playback.frames["position"][-1].tolist() == approx([-0.7, 0], abs=1e-6)


def test_dragging_a_frames_capsule_makes_it_the_scenes(user, playback):
    walk_right(user, 12)
    playback.seek(10)
    x = user.studio.scene.capsule.position.x
    user.drag((x, 1), (x - 1, 1))
    assert (playback.cursor, user.scene.capsule.position) == (None, approx((x - 1, 0), abs=0.01))


def test_a_run_is_pinned_and_checked_from_the_command_line(user, playback, tmp_path):
    walk_right(user)
    user.keys("Ctrl+Shift+K")
    user.qtbot.waitUntil(
        lambda: user.panes.checks.content.summary.text() == "1 passed, 0 failed", timeout=LONG
    )
    with user.answering(tmp_path / "run.json"):
        user.keys("Ctrl+S")
    assert [main(["check", str(tmp_path / "run.json"), *more]) for more in ([], ["--probe", "ray"])] == [0, 1]


def test_falling_out_ends_the_run_with_a_message(user, playback):
    user.show(Scene(HILL.colliders, Capsule((-20, 0))))
    user.keys("F9")
    playback.advance(500)
    assert (playback.mode, "fell out of the level" in user.notice) == ("paused", True)


def test_a_games_log_is_fitted_in_the_dialog_and_put_on_the_timeline(user, playback):
    points = json.loads((VECTORS / "godot3_terrain.json").read_text())["points"]
    user.show(Scene([solid("terrain", *[(x / 32, -y / 32) for x, y in points])]))

    def correct(dialog):
        assert "not on the ground" in dialog.status.text()
        dialog.scale.setText("32")
        assert (dialog.y_down.isChecked(), dialog.anchor.currentText()) == (True, "centre")
        dialog.accept()

    with user.answering(VECTORS / "godot3_capsule_no_snap.csv", correct):
        user.keys("Ctrl+G")
    user.keys("E")
    assert "Frame 72 at 1.20 s  ·  Loses the ground" in user.panes.timeline.content.summary.text()
    assert (user.panes.verdict.speaker, user.says[0]) == ("Game says", "In the air")


def test_a_slip_in_the_users_probe_does_not_cost_the_run(user, playback, qtbot, tmp_path):
    (path := tmp_path / "mine.py").write_text(template(), "utf-8")
    user.bench.user_probes.load(path)
    walk_right(user, 20)
    count = len(playback.frames)
    path.write_text("def (")
    qtbot.waitUntil(lambda: "SyntaxError" in user.notice, timeout=LONG)
    assert len(playback.frames) == count
    path.write_text(template(), "utf-8")
    qtbot.waitUntil(lambda: playback.timeline_run.is_rerun and playback.mode == "paused", timeout=LONG)
    assert (len(playback.frames), playback.timeline_run.differs_at, user.notice) == (count, None, "")


def test_the_chosen_frame_stays_through_a_change_of_probe_and_goes_for_a_check(user, playback, qtbot):
    user.keys("Ctrl+K")
    walk_right(user, 20)
    playback.seek(7)
    user.keys("6")
    qtbot.waitUntil(lambda: playback.timeline_run.is_rerun and playback.mode == "paused", timeout=LONG)
    assert playback.cursor == 7
    user.keys("5", "F7")
    qtbot.waitUntil(lambda: not playback.stale and playback.mode == "paused", timeout=LONG)
    table = user.panes.checks.content.table
    QTest.mouseClick(
        table.viewport(), Qt.LeftButton, pos=table.visualItemRect(table.topLevelItem(0)).center()
    )
    assert user.studio.scene.capsule.position == (-1, 0)


@pytest.mark.parametrize("soles", [(40, 30), (-40, -30)])
def test_the_camera_follows_with_the_whole_body_in_view(user, soles):
    user.studio.set_camera(user.studio.camera._replace(scale=150))
    user.studio.show_runs(ShownRun(ShownFrame(Vec2(*soles))))
    assert all(user.studio.camera.sees(Vec2(*soles) + corner, -30) for corner in ((-0.5, 0), (0.5, 2)))


def test_falling_out_offers_a_restart_from_where_the_run_began(user, playback):
    user.show(Scene(HILL.colliders, Capsule((-8, 0))))
    user.keys("F9")
    QTest.keyPress(user.canvas, Qt.Key_Left)
    playback.advance(900)
    QTest.keyRelease(user.canvas, Qt.Key_Left)
    button = user.bench.canvas_area.notice.button
    assert (playback.mode, button.isVisible(), button.text()) == ("paused", True, "Play from the start")
    user.push(button)
    playback.advance(5)
    assert (playback.mode, user.notice, user.canvas.hasFocus()) == ("playing", "", True)
    assert user.studio.scene.capsule.position == approx((-8, 0), abs=1e-6)
    assert user.studio.camera.sees((-8, 0))


def test_side_by_side_each_pane_plays_its_own_run(user, playback):
    user.open_fixture("motion/slope-limit")
    ramp = user.scene.colliders[1]
    user.keys("F3")
    user.wait_for_the_run()
    playback.seek(len(playback.frames))
    leaks, holds = user.studio.pictures()
    foot = ramp.vertex(0).x - 0.5 * math.tan(math.radians((ramp.vertex(1) - ramp.vertex(0)).angle / 2))
    assert holds.scene.capsule.position == approx((foot, 0), abs=1e-4)
    assert leaks.scene.capsule.position.y > 0.1
    assert [{event.kind for event in each.paths.events} for each in (leaks, holds)] == [{"climbs"}, set()]
    assert holds.inspection.agreement.outcome == "agree"


def test_side_by_side_a_body_that_runs_ahead_stays_in_its_own_pane(user, playback):
    user.open_fixture("motion/stutter")
    user.keys("F3")
    user.wait_for_the_run()
    playback.seek(len(playback.frames))
    stutters, climbs = (each.scene.capsule for each in user.studio.pictures())
    assert climbs.position.y > stutters.position.y + 1
    assert user.studio.camera_of(second=False).sees(stutters.feet)
    assert user.studio.camera_of(second=True).sees(climbs.feet)


def test_side_by_side_the_second_runs_events_are_there_on_pausing(user, playback):
    user.show(Scene(HILL.colliders, Capsule((-0.1, 0))))
    user.keys("F3")
    user.studio.choose_second_probe("ray")
    playback.play()
    playback.held_move = 1
    for _ in range(25):
        playback.advance(1)
    playback.pause()
    user.wait_for_the_run()
    assert "overlap" in {event.kind for event in user.studio.picture(second=True).paths.events}


def test_side_by_side_a_second_probe_that_fails_costs_the_first_run_nothing(user, playback, tmp_path):
    (path := tmp_path / "mine.py").write_text("def probe(world, capsule):\n    return 1 / 0")
    user.bench.user_probes.load(path)
    name = user.studio.probe.name
    user.studio.choose_probe("near-far")
    playback.run(script_of(Vec2(-1, 0), hold(-1, 30)))
    user.wait_for_the_run()
    user.studio.choose_second_probe(name)
    user.wait_for_the_run()
    assert (len(playback.frames), "ZeroDivisionError" in user.notice) == (30, True)
    assert user.studio.picture(second=True).inspection.agreement.outcome == "differ"


def test_the_chosen_frame_stays_while_the_ground_under_the_scenes_capsule_is_nudged(user, playback):
    playback.run(script_of(Vec2(-1, 0), hold(-1, 30)))
    user.wait_for_the_run()
    playback.seek(20)
    user.keys("Ctrl+A", "Shift+Up")
    assert (playback.cursor, user.scene.capsule.position) == (20, approx((-1, 0.1)))
    user.keys("Ctrl+Z")
    assert (playback.cursor, user.scene) == (20, HILL)
