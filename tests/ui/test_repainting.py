"""The canvas keeps its backdrop between frames, and must look as if it had painted everything anew."""

import random

import numpy as np
import pytest
import shapely
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from probe_studio import Capsule, Scene, Vec2
from probe_studio.editing.selection import of_colliders, of_vertices
from probe_studio.editing.transforms import selection_box
from probe_studio.ui.canvas.canvas import Canvas
from probe_studio.ui.painting.occupancy import Occupancy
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


def test_a_label_is_told_of_each_line_that_crosses_it_and_of_none_that_is_far():
    rng, near = np.random.default_rng(3), 10  # Pixels. The answer is only as fine as its cells.
    for _ in range(30):
        lines, corners = rng.uniform(0, 300, (3, 4)), rng.uniform(-20, 300, (60, 2))
        boxes = np.hstack([corners, corners + rng.uniform(20, 60, (60, 2))])
        taken = Occupancy(lines, 300, 300).within(boxes) > 0
        drawn, labels = shapely.multilinestrings(lines.reshape(-1, 2, 2)), shapely.box(*boxes.T)
        assert taken[shapely.intersects(drawn, shapely.buffer(labels, -near / 2))].all()
        assert not taken[shapely.distance(drawn, labels) > near].any()


def test_the_form_and_the_handle_of_a_selection_follow_its_edits(user):
    user.show(Scene(LEVEL, Capsule((-2, 0.103))))
    user.studio.editor.select(of_colliders([1, 2]))
    assert selection_box(user.scene, user.studio.document.selection) == ((-4, 2.4), (3.4, 3.8))
    user.fill("Stand angle", "30")
    user.studio.editor.select(of_colliders([0, 1]))
    assert user.control("Stand angle").text() == ""
    assert selection_box(user.scene, user.studio.document.selection) == ((-4.4, 0), (4.4, 3.8))
    user.fill("Stand angle", "40")
    assert user.control("Stand angle").text() == "40"
