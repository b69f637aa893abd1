from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QPushButton

from probe_studio import Capsule, Scene
from probe_studio.common.titles import EVENT_TITLES
from probe_studio.runs.events import MEANINGS
from probe_studio.scene.player import Input
from probe_studio.scene.units import Units
from tests.support.building import line


def walk_right(user, scene, frames):
    user.show(scene)
    user.panes.show_drawer("Timeline")
    playback = user.bench.playback
    playback.run(scene.capsule.position, [Input(1)] * frames)
    user.qtbot.waitUntil(lambda: playback.mode == "paused")
    return user.panes.timeline.content


def readout_at(chart, frame):
    where = QPointF(chart.x_axis.pixel(frame + 0.5), 40)
    move = QMouseEvent(QEvent.MouseMove, where, where, Qt.NoButton, Qt.NoButton, Qt.NoModifier)
    QApplication.sendEvent(chart, move)
    chart.grab()
    return {each.cells[0]: list(each.cells[1:]) for each in chart.readout}


def test_every_event_has_a_title():
    assert EVENT_TITLES.keys() == MEANINGS.keys()


def test_the_readout_follows_the_mouse_and_leaves_the_chosen_frame_alone(user):
    scene = Scene([line("shelf", (-9, 2), (9, 2))], Capsule((0, 2)), units=Units(100, y_down=True))
    timeline = walk_right(user, scene, 60)
    assert readout_at(timeline.chart, 29) == {
        "Frame 29 at 0.50 s": ["The article's method"],
        "The body is": ["Walking"],
        "The probe says": ["Grounded"],
        "Speed": ["400.0 px/s"],
        "Gap beneath": ["0.0 px"],
        "Normal's tilt": ["0.0°"],
        "Height": ["-200.0 px"],
    }
    assert timeline.summary.text() == "Frame 59 at 1.00 s  ·  no events"
    assert readout_at(timeline.chart, 90) == {}


def test_side_by_side_each_run_has_its_own_events(user):
    hill = line("hill", (-4, 0), (0, 0), (2, -2), (9, -2))
    timeline = walk_right(user, Scene([hill], Capsule((-1.48, 0.01)), probe="scc"), 80)
    user.studio.choose_second_probe("near-far")
    expected = "Original Unity code: 1 event  ·  The article's method: no events"
    user.qtbot.waitUntil(lambda: len(user.bench.playback.second_run.frames) == 80)
    assert expected in timeline.summary.text()
    lines = readout_at(timeline.chart, 40)
    assert (lines["Events"], lines["The body is"]) == (["Loses the ground", "–"], ["Falling", "Walking"])


def test_after_falling_out_play_offers_a_restart(user):
    timeline = walk_right(user, Scene([line("ledge", (-1, 0), (1, 0))], Capsule((0, 0))), 600)
    play = timeline.findChild(QPushButton, "primary")
    assert (play.text(), "Falls out" in timeline.summary.text()) == ("Restart", True)
    play.click()
    assert play.text() == "Pause"
    user.bench.playback.pause()
