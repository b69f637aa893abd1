"""A frame of a drag repaints a part of the canvas, and must look as if it had painted it all."""

import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from probe_studio import Capsule, Scene, Vec2
from probe_studio.editing.selection import of_vertices
from probe_studio.ui.canvas.canvas import Canvas
from probe_studio.ui.canvas.repaint_cache import RepaintCache
from probe_studio.ui.painting import view
from probe_studio.ui.painting.loupe import loupe_spots
from probe_studio.ui.panels.steps import StepsPanel
from tests.support.building import line, solid

LEVEL = (
    line("ground", (-4.4, 0), (-3, 0.2), (-1, 0), (0.5, 0), (0.8, 2), (2, 2), (3, 0.4), (4.4, 0.6)),
    solid("dart", (-4, 2.4), (-3, 2.8), (-2, 2.4), (-3, 3.8)),
    line("plank", (1.4, 3.6), (3.4, 3.4), one_way=True),
)
STARTS = {
    "capsule": (-2, 1.1),
    "far vertex": (3, 0.4),
    "vertex under the feet": (-1, 0),
    "corner of a solid": (-3, 2.8),
    "two vertices": (2, 2),
    "collider": (2.4, 3.5),
    "band": (1.5, 1),
}


def pixels(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), -1).astype(int)


@pytest.mark.parametrize("probe", ["near-far", "ray"])
@pytest.mark.parametrize("dragged", STARTS)
def test_a_drag_leaves_no_trail_and_misses_nothing(user, qtbot, monkeypatch, dragged, probe):
    # In a drag the loupe keeps its corner, where a fresh painting would choose by the terrain.
    monkeypatch.setattr(view, "loupe_spots", lambda camera, faces: loupe_spots(camera, faces[:0]))
    user.show(Scene(LEVEL, Capsule((-2, 0.103)), probe=probe))
    user.studio.hidden_layers, rng, at = frozenset(), random.Random(dragged), Vec2(*STARTS[dragged])
    if dragged == "two vertices":
        user.studio.editor.select(of_vertices([(0, 4), (0, 5)]))
    user.press(at)
    for leap in (0.1, 0.1, 0.3, 2.5, 0.2, 0.05, 3, 0.1, 1, 0.1):
        at += (leap if at.x < 0 else -leap, rng.uniform(-leap, leap) / 2)
        user.move(at)
        for _ in range(3):  # For what the guess missed.
            QApplication.processEvents()
        box = QRect(user.canvas.mapTo(user.window, QPoint()), user.canvas.size())
        shown = user.window.screen().grabWindow(user.window.winId(), *box.getRect())
        qtbot.addWidget(fresh := Canvas(user.studio, second=True))
        fresh.resize(box.size())
        # A line that is clipped differently is smoothed a little differently.
        assert np.abs(pixels(shown) - pixels(fresh.grab())).max() <= 24
    assert user.studio.editor.tool.busy


def test_a_small_move_of_the_capsule_repaints_a_small_part_once(user, monkeypatch):
    user.press((-2, 1))
    user.move((-1.9, 1))
    painted, paint = [], RepaintCache.paint

    def noted(screen, picture, camera, overlay, region, busy):
        painted.append(region.boundingRect())
        paint(screen, picture, camera, overlay, region, busy)

    monkeypatch.setattr(RepaintCache, "paint", noted)
    user.move((-1.8, 1))
    QApplication.processEvents()
    [box] = painted
    assert box.width() < user.canvas.width() / 2


def test_a_drag_that_ends_by_losing_the_focus_leaves_the_panels_at_rest(user):
    user.press((1, 2))
    user.move((2, 3))
    user.control("Radius").setFocus()
    assert user.panes.verdict.reason.textInteractionFlags() & Qt.TextSelectableByMouse


def test_the_steps_on_screen_follow_the_capsule(user):
    user.show(Scene(LEVEL, Capsule((-2, 0.103))))
    steps = user.window.findChild(StepsPanel).list
    for x in (-2.1, -2.2, -0.3, 0.2, 1.5, 1.6):
        user.studio.pose(Vec2(x, 2.1), resting=True)
        for _ in range(3):
            QApplication.processEvents()
        box = QRect(steps.mapTo(user.window, QPoint()), steps.size())
        shown = user.window.screen().grabWindow(user.window.winId(), *box.getRect())
        steps.doItemsLayout()
        assert np.array_equal(pixels(shown), pixels(steps.grab()))
