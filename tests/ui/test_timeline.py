from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QImage, QMouseEvent
from PySide6.QtWidgets import QApplication, QPushButton

from probe_studio import Capsule, Scene
from probe_studio.scene.player import Input
from probe_studio.scene.units import Units
from probe_studio.ui.actions.opening import open_log
from probe_studio.ui.theme import Theme
from tests.support.building import line
from tests.support.playing import script_of


def walk_right(user, scene, frames):
    user.show(scene)
    user.panes.show_drawer("Timeline")
    playback = user.bench.playback
    playback.run(script_of(scene.capsule.position, [Input(1)] * frames))
    user.qtbot.waitUntil(lambda: playback.mode == "paused")
    return user.panes.timeline.content


def readout_at(chart, frame):
    where = QPointF(chart.x_axis.pixel(frame + 0.5), 40)
    move = QMouseEvent(QEvent.MouseMove, where, where, Qt.NoButton, Qt.NoButton, Qt.NoModifier)
    QApplication.sendEvent(chart, move)
    chart.grab()
    return {each.cells[0]: list(each.cells[1:]) for each in chart.readout}


def picture_of(chart):
    return chart.grab().toImage().convertToFormat(QImage.Format_RGB32)


def test_the_readout_follows_the_mouse_and_leaves_the_chosen_frame_alone(user):
    scene = Scene([line("shelf", (-9, 2), (9, 2))], Capsule((0, 2)), units=Units(100, y_down=True))
    timeline = walk_right(user, scene, 60)
    assert readout_at(timeline.chart, 29) == {
        "Frame 29 at 0.50 s": ["The article's method, repaired"],
        "The body is": ["Walking"],
        "The probe says": ["Grounded"],
        "Speed across": ["400.0 px/s"],
        "Gap beneath": ["0.0 px"],
        "Normal's tilt": ["0.0°"],
        "Position y": ["-200.0 px"],
    }
    assert timeline.summary.text() == "Frame 59 at 1.00 s  ·  no events"
    assert readout_at(timeline.chart, 90) == {}


def test_side_by_side_each_run_has_its_own_events(user):
    hill = line("hill", (-4, 0), (0, 0), (2, -2), (9, -2))
    timeline = walk_right(user, Scene([hill], Capsule((-1.48, 0.01)), probe="scc"), 80)
    user.studio.choose_second_probe("near-far")
    expected = "Original Unity code: 1 event  ·  The article's method, repaired: no events"
    user.qtbot.waitUntil(lambda: len(user.bench.playback.second_run.frames) == 80)
    assert expected in timeline.summary.text()
    lines = readout_at(timeline.chart, 40)
    assert (lines["Events"], lines["The body is"]) == (["Loses the ground", "–"], ["Falling", "Walking"])


def test_after_falling_out_play_offers_a_restart(user):
    timeline = walk_right(user, Scene([line("ledge", (-1, 0), (1, 0))], Capsule((0, 0))), 600)
    play = timeline.findChild(QPushButton, "primary")
    assert (play.text(), "Falls out" in timeline.summary.text()) == ("Play from the start", True)
    play.click()
    assert play.text() == "Pause"
    user.bench.playback.pause()


def test_the_kept_picture_is_that_of_a_new_chart_after_every_change(user):
    scene = Scene([line("floor", (-9, 0), (1, 0), (9, 3))], Capsule((0, 0)))
    chart, playback = walk_right(user, scene, 60).chart, user.bench.playback

    def take_over():
        playback.seek(58)
        playback.play()
        playback.keyed_move, playback.jump_pressed = -1, True
        playback.advance(1)
        playback.pause()

    def rerun_with(probe):
        user.studio.choose_probe(probe)
        playback.rerun()
        user.wait_for_the_run()

    for change in (
        lambda: playback.seek(10),
        lambda: setattr(playback, "loop", (5, 20)),
        take_over,
        lambda: rerun_with("ray"),
        lambda: user.studio.set_theme(Theme("light" if user.studio.theme.name == "dark" else "dark")),
        lambda: user.studio.editor.edit("Units", lambda now, _: replace(now, units=Units(100))),
    ):
        before = picture_of(chart)
        change()
        fresh = type(chart)(user.studio, playback)
        fresh.resize(chart.size())
        assert before != picture_of(chart) == picture_of(fresh)


def test_one_frame_of_a_long_log_still_shows(user, tmp_path):
    def picture(odd_row):
        rows = ["0,0,true\n"] * 25_000
        (path := tmp_path / "run.csv").write_text("".join(["x,y,grounded\n", *rows, odd_row, *rows]))
        with user.answering(lambda dialog: dialog.accept()):
            open_log(user.bench, path)
        return picture_of(user.panes.timeline.content.chart)

    plain, odd, chart = picture("0,0,true\n"), picture("0,0.2,true\n"), user.panes.timeline.content.chart
    middle, area = round(chart.x_axis.pixel(25_000.0)), chart.area

    def differing(x):
        return sum(plain.pixel(x, y) != odd.pixel(x, y) for y in range(round(area.bottom())))

    # The spike is a third of its lane's 0.6 m, and the lane keeps 12 pixels for its margins.
    assert max(map(differing, range(middle - 2, middle + 3))) >= (chart.lanes[0].box.height() - 12) // 3
    assert not differing(middle + 200)
