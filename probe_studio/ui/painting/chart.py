"""The plot: distance error above, normal tilt beneath, and between them a bar where ground is not found."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPen

from probe_studio.audit.ground_plot import Sample
from probe_studio.scene.model import Floats, Scene
from probe_studio.ui.painting.sketch import polygon_of
from probe_studio.ui.theme import Theme, picture_font

_DASHES = ((), (5, 2), (1, 2), (5, 2, 1, 2))
_LEAST_ERROR, _LEAST_TILT = 0.005, 10.0  # The smallest spans of the two axes, in metres and degrees.
_BAR_HEIGHT = 4
_TITLE_HEIGHT = 16


class Series(NamedTuple):
    name: str
    colour: str
    dashes: int


def paint_swatch(painter: QPainter, theme: Theme, series: Series) -> None:
    painter.setPen(_pen(theme, series))
    painter.drawLine(QLineF(0, 8, 16, 8))


def paint_chart(
    painter: QPainter,
    size: QSize,
    theme: Theme,
    scene: Scene,
    span: tuple[float, float],
    samples: Sequence[Sample],
    series: Sequence[Series],
    sampling: bool,
) -> None:
    width, height = size.width(), size.height()
    painter.fillRect(QRectF(0, 0, width, height), theme.colour("canvas"))
    painter.setFont(picture_font(10))
    series = [each for each in series if samples and each.name in samples[0].readings]
    if not series:
        painter.setPen(theme.colour("dim"))
        painter.drawText(
            QRectF(0, 0, width, height),
            Qt.AlignmentFlag.AlignCenter,
            "Sampling…" if sampling else "No ground in view",
        )
        return
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    across = width / (span[1] - span[0])
    xs = np.clip((np.array([each.position.x for each in samples]) - span[0]) * across, -width, 2 * width)
    readings = np.array([[sample.readings[each.name] for sample in samples] for each in series], float)
    grounded, errors, tilts, faulty = readings.transpose(2, 0, 1)
    spacing = float(np.diff(xs).min(initial=width))
    for each, wrong in zip(series, faulty, strict=True):
        for x in xs[wrong != 0].tolist():
            painter.fillRect(QRectF(x - spacing / 2, 0, spacing, height), theme.colour(each.colour, 0.16))

    bars = _BAR_HEIGHT * len(series) + 4
    upper = QRectF(0, _TITLE_HEIGHT, width, (height - bars) / 2 - _TITLE_HEIGHT)
    lower = upper.translated(0, upper.height() + bars + _TITLE_HEIGHT - 5)
    low, high = (float(pick(np.nan_to_num(errors), initial=0.0)) for pick in (np.min, np.max))
    steepest = float(np.nan_to_num(tilts).max())
    extent = f"{scene.units.length(low)} to {scene.units.length(high)}"
    title = f"Distance error at rest: {extent} (up: sinks)  ·  bar: not grounded  ·  shaded: wrong"
    _paint_strip(
        painter, theme, upper, title, (min(low, -_LEAST_ERROR), max(high, _LEAST_ERROR)), xs, errors, series
    )
    _paint_strip(
        painter,
        theme,
        lower,
        f"Normal tilt: 0° to {steepest:.1f}°",
        (0, max(steepest, _LEAST_TILT)),
        xs,
        tilts,
        series,
    )
    for place, each in enumerate(series):
        top = upper.bottom() + 4 + place * _BAR_HEIGHT
        for x in xs[grounded[place] == 0].tolist():
            painter.fillRect(
                QRectF(x - spacing / 2, top, spacing + 0.5, _BAR_HEIGHT - 1), theme.colour(each.colour)
            )
    here = min(max((scene.capsule.position.x - span[0]) * across, -2), width + 2)
    painter.setPen(QPen(theme.colour("accent"), 1))
    painter.drawLine(QLineF(here, 0, here, height))


def _paint_strip(
    painter: QPainter,
    theme: Theme,
    box: QRectF,
    title: str,
    limits: tuple[float, float],
    xs: Floats,
    values: Floats,
    series: Sequence[Series],
) -> None:
    scale = box.height() / (limits[1] - limits[0])
    zero = box.bottom() + limits[0] * scale
    painter.setPen(theme.colour("axis"))
    painter.drawLine(QLineF(0, zero, box.width(), zero))
    gaps = np.diff(xs)
    neighbours = gaps < 1.5 * gaps.min(initial=np.inf)
    # The last probes in the list are the soundest, and go beneath, where they hide no fault.
    for each, ys in reversed(list(zip(series, zero - values * scale, strict=True))):
        painter.setPen(_pen(theme, each))
        lines = np.column_stack([xs[:-1], ys[:-1], xs[1:], ys[1:]])
        drawn = neighbours & np.isfinite(lines).all(axis=1)
        for run in np.split(lines, np.flatnonzero(np.diff(drawn)) + 1)[int(not drawn[:1].all()) :: 2]:
            painter.drawPolyline(polygon_of(np.vstack([run[:1, :2], run[:, 2:]])))
    painter.setPen(theme.colour("dim"))
    painter.drawText(QPointF(10, box.top() - 4), title)


def _pen(theme: Theme, series: Series) -> QPen:
    pen = QPen(theme.colour(series.colour), 1.6, c=Qt.PenCapStyle.FlatCap)
    if dashes := _DASHES[series.dashes % len(_DASHES)]:
        pen.setDashPattern(dashes)
    return pen
