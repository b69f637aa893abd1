"""The canvas keeps its backdrop between frames, and must look as if it had painted everything anew."""

import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from probe_studio import Capsule, Scene, Vec2
from probe_studio.editing.selection import of_vertices
from probe_studio.ui.canvas.canvas import Canvas
from tests.support.building import line, solid

LEVEL = (
    line("ground", (-4.4, 0), (-3, 0.2), (-1, 0), (0.5, 0), (0.8, 2), (2, 2), (3, 0.4), (4.4, 0.6)),
    solid("dart", (-4, 2.4), (-3, 2.8), (-2, 2.4), (-3, 3.8)),
    line("plank", (1.4, 3.6), (3.4, 3.4), one_way=True),
)
BLENDING = 1  # Of 255. The window and a pixmap may round a translucent pixel differently.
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
def test_a_drag_leaves_no_trail_and_misses_nothing(user, qtbot, dragged, probe):
    user.show(Scene(LEVEL, Capsule((-2, 0.103)), probe=probe))
    user.studio.hide_layers(())
    rng, at = random.Random(dragged), Vec2(*STARTS[dragged])
    if dragged == "two vertices":
        user.studio.editor.select(of_vertices([(0, 4), (0, 5)]))
    user.press(at)
    for leap in (0.1, 0.1, 0.3, 2.5, 0.2, 0.05, 3, 0.1, 1, 0.1):
        at += (leap if at.x < 0 else -leap, rng.uniform(-leap, leap) / 2)
        user.move(at)
        box = QRect(user.canvas.mapTo(user.window, QPoint()), user.canvas.size())
        shown = user.window.screen().grabWindow(user.window.winId(), *box.getRect())
        qtbot.addWidget(fresh := Canvas(user.studio, second=True))
        fresh.resize(box.size())
        assert np.abs(pixels(shown) - pixels(fresh.grab())).max() <= BLENDING
    assert user.studio.editor.tool.busy


def test_a_drag_that_ends_by_losing_the_focus_leaves_the_panels_at_rest(user):
    user.tab("Body")
    user.press((-2, 1))
    user.move((2, 3))
    user.control("Radius").setFocus()
    assert (user.studio.interactive, user.control("Body x").text()) == (False, "-2")
    assert "says Grounded" in user.panes.verdict.accessibleDescription()


def test_the_stages_on_screen_follow_the_capsule(user):
    user.show(Scene(LEVEL, Capsule((-2, 0.103))))
    steps = user.panes.stages.tree
    for x in (-2.1, -2.2, -0.3, 0.2, 1.5, 1.6):
        user.studio.pose(Vec2(x, 2.1), resting=True)
        for _ in range(3):
            QApplication.processEvents()
        box = QRect(steps.mapTo(user.window, QPoint()), steps.size())
        shown = user.window.screen().grabWindow(user.window.winId(), *box.getRect())
        steps.doItemsLayout()
        assert np.array_equal(pixels(shown), pixels(steps.grab()))
