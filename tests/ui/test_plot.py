import math

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx

from probe_studio import Capsule, Scene, Vec2
from probe_studio.audit.judge import DISTANCE_TOLERANCE
from probe_studio.scene.units import Units
from probe_studio.ui.painting.lanes import ticks_around
from tests.support.building import line

RAMP = line("ramp", (-9, 0), (0, 0), (1, 1), (9, 1))
SINK = 0.5 * (math.sqrt(2) - 1)  # A ray's error on 45°, and how far before the ramp the feet touch it.


def plot_of(user, scene, scale=100):
    user.show(scene)
    user.studio.set_camera(user.studio.camera._replace(scale=scale))
    user.panes.show_drawer("Plot")
    return settled(user)


def settled(user):
    QApplication.processEvents()
    user.qtbot.waitUntil(lambda: not user.panes.plot.content.busy)
    return user.panes.plot.content


def readout_at(chart, x):
    where = QPointF(chart.x_axis.pixel(x), 40)
    move = QMouseEvent(QEvent.MouseMove, where, where, Qt.NoButton, Qt.NoButton, Qt.NoModifier)
    QApplication.sendEvent(chart, move)
    chart.grab()
    return [list(each.cells) for each in chart.readout]


@pytest.mark.parametrize("scale", [10, 100])
def test_a_bands_edges_are_true_however_coarse_the_samples(user, scale):
    [band] = plot_of(user, Scene([RAMP], Capsule((-2, 0)), probe="ray"), scale).bands
    assert (band.kind, band.runs_on) == ("sinks", False)
    assert (band.left, band.right) == approx((DISTANCE_TOLERANCE - SINK, 1 - DISTANCE_TOLERANCE), abs=2e-5)


def test_the_gap_on_a_crest_runs_from_the_steady_zone_to_where_the_feet_leave_the_corner(user):
    hill = line("hill", (-9, 0), (0, 0), (9, -9))
    [band] = plot_of(user, Scene([hill], Capsule((-2, 0)), probe="scc")).bands
    skin = 0.01
    assert band.kind == "false-air"
    assert (band.left, band.right) == approx((0.5 / 2, 0.5 * math.sin(math.pi / 4)), abs=skin)


def test_a_band_that_leaves_the_view_does_not_claim_a_width(user):
    plot = plot_of(user, Scene([line("slope", (-9, 0), (0, 0), (20, 20))], Capsule((-2, 0)), probe="ray"))
    assert readout_at(plot.chart, 2)[2][0].startswith("Sinks: ≥ ")


def test_the_readout_gives_every_lane_in_the_scenes_units(user):
    plot = plot_of(user, Scene([RAMP], Capsule((-2, 0)), probe="ray", units=Units(100)))
    assert readout_at(plot.chart, 0.3)[1:] == [
        ["One ray", "Grounded", f"{100 * SINK:.1f} px", "45.0°"],
        [f"Sinks: {100 * (1 + SINK - 2 * DISTANCE_TOLERANCE):.1f} px wide"],
        ["Exact geometry", "Grounded", "0.0 px", "45.0°"],
    ]


def test_it_lines_up_with_one_canvas_and_says_that_it_does_not_with_two(user):
    plot = plot_of(user, Scene([RAMP], Capsule((-2, 0))))
    assert plot.chart.x_axis.pixel(2.0) == approx(user.studio.camera.screen_from_world(Vec2(2, 0)).x)
    assert not plot.scale_note.isVisible()
    user.studio.choose_second_probe("ray")
    settled(user)
    assert plot.scale_note.isVisible()
    QTest.mouseClick(plot.chart, Qt.LeftButton, pos=QPoint(round(plot.chart.x_axis.pixel(1.5)), 40))
    assert user.scene.capsule.position == approx((1.5, 1), abs=0.02)


def test_probes_are_offered_by_title(user):
    plot = plot_of(user, Scene([RAMP], Capsule((-2, 0)), probe="ray"))
    more = user.control("Add a probe to the plot")
    more.activated.emit(more.findText("Original Unity code"))
    assert [each.label for each in plot.series] == ["One ray", "Original Unity code", "Exact geometry"]


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [(0, 0.207, [0, 0.1, 0.2, 0.3]), (-20.91, 3, [-30, -20, -10, 0, 10]), (-1e-12, 40, [0, 10, 20, 30, 40])],
)
def test_ticks_are_round_and_enclose_the_values(low, high, ticks):
    assert ticks_around(low, high) == approx(ticks)
