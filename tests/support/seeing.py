"""What the canvas shows: its pixels, and where it puts its labels, its scale bar and its loupe."""

from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import shapely
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from probe_studio.editing.tools.drags import Fan
from probe_studio.ui.canvas import canvas
from probe_studio.ui.painting import view

SAME_COLOUR = 24  # Of 255, in each channel. The edges of a smoothed line are further off.


class Seen(NamedTuple):
    labels: dict[str, QRectF]
    scale_bar: QRectF
    loupe: QRectF | None
    fan: Fan | None
    leaders: list[shapely.LineString]

    def label(self, *words):
        """The texts that have all these words."""
        return [text for text in self.labels if all(word in text for word in words)]


def seen(user):
    frames = []

    def paint_foreground(sketch, picture, backdrop, *more):
        frames.append((backdrop, view.paint_foreground(sketch, picture, backdrop, *more)))
        return frames[-1][1]

    with (
        patch.object(canvas, "paint_foreground", paint_foreground),
        patch.object(view, "paint_labels", wraps=view.paint_labels) as paint_labels,
    ):
        user.canvas.grab()
    (backdrop, handles), placed = frames[-1], paint_labels.call_args.args[2]
    leaders = [each.leader for each in placed if each.leader]
    return Seen(
        {each.label.text: each.box for each in placed},
        backdrop.scale_bar,
        handles.loupe,
        handles.fan,
        [shapely.LineString([each.p1().toTuple(), each.p2().toTuple()]) for each in leaders],
    )


def colours(widget):
    """Rows of pixels, each as red, green and blue."""
    image = widget.grab().toImage().convertToFormat(QImage.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., 2::-1].astype(int)


def pixels_in(user, role):
    """How many of the canvas's pixels have a colour of the theme, at its full strength."""
    wanted = user.studio.theme.colour(role).getRgb()[:3]
    return int((np.abs(colours(user.canvas) - wanted).max(axis=2) <= SAME_COLOUR).sum())


def contrast(one, other):
    """WCAG's ratio between two QColors."""

    def luminance(colour):
        rgb = colour.getRgbF()[:3]
        linear = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in rgb)
        return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)
