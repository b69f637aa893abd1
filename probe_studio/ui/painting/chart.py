"""The plot: a strip of each probe's verdict and faults, then lanes of distance error and normal tilt."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from probe_studio.audit.ground_plot import FaultBand, Sample
from probe_studio.audit.judge import FAULT_TITLES
from probe_studio.common.titles import VERDICT_TITLES
from probe_studio.runs.spans import spans
from probe_studio.scene.model import Floats
from probe_studio.scene.units import Units
from probe_studio.ui.painting import lanes
from probe_studio.ui.painting.lanes import Axis, ReadoutLine, Stretch
from probe_studio.ui.painting.sketch import polygon_of
from probe_studio.ui.theme import Theme

_DASHES = ((), (5, 2), (1, 2), (5, 2, 1, 2))
_LEAST_ERROR, _LEAST_TILT = 0.005, 10.0  # The smallest spans of the two axes, in metres and degrees.
_STRIPS_SHARE = 0.5  # The most of the height that the strips take.
_NO_VALUE = "–"


class Series(NamedTuple):
    name: str
    label: str
    colour: str
    dashes: int


class Chart(NamedTuple):
    """All that the plot shows."""

    units: Units
    samples: Sequence[Sample]  # From left to right.
    step: float  # Between two neighbouring samples, in metres.
    bands: Sequence[FaultBand]
    series: Sequence[Series]


def paint_swatch(painter: QPainter, theme: Theme, series: Series) -> None:
    painter.setPen(_pen(theme, series))
    painter.drawLine(QLineF(0, 8, 16, 8))


def paint_chart(painter: QPainter, area: QRectF, theme: Theme, chart: Chart, x_axis: Axis) -> None:
    """`area` leaves out the gutter and the x axis, which is in metres."""
    scale, symbol = chart.units.pixels_per_metre, chart.units.symbol
    step = lanes.round_step((x_axis.high - x_axis.low) * scale * lanes.TICK_SPACING / area.width())
    values = lanes.ticks_within(x_axis.low * scale, x_axis.high * scale, step)
    ticks = [(x_axis.pixel(each / scale), lanes.tick_text(each)) for each in values]
    lanes.paint_x_axis(painter, theme, area, f"Position, x ({symbol})", ticks)

    xs = np.array([sample.position.x for sample in chart.samples])
    readings = [[sample.readings[each.name][:3] for sample in chart.samples] for each in chart.series]
    grounded, errors, tilts = np.array(readings, float).transpose(2, 0, 1)
    # A curve or a strip breaks where a column has no ground.
    breaks = np.flatnonzero(np.diff(xs) > 1.5 * chart.step) + 1
    xs = np.insert(xs, breaks, xs[breaks])
    grounded, errors, tilts = (np.insert(each, breaks, np.nan, 1) for each in (grounded, errors, tilts))

    tall = min(lanes.STRIP_HEIGHT + 2, area.height() * _STRIPS_SHARE // len(chart.series))
    beneath = area.adjusted(0, 4 + len(chart.series) * tall, 0, 0)
    for place, series in enumerate(chart.series):
        box = QRectF(area.left(), 2 + place * tall, area.width(), tall)
        lanes.paint_title(painter, theme, box, series.label, colour=series.colour)
        verdicts = [
            Stretch(
                x_axis.pixel(xs[first] - chart.step / 2),
                x_axis.pixel(xs[last] + chart.step / 2),
                "good" if verdict else "ghost",
                [title],
            )
            for verdict, title in VERDICT_TITLES.items()
            for first, last in spans(grounded[place] == verdict)
        ]
        faults = [_stretch(band, x_axis, chart.units) for band in chart.bands if band.probe == series.name]
        lanes.paint_strip(painter, theme, box, verdicts, faults)
        lanes.shade(painter, theme, beneath, faults, len(chart.series))

    upper = beneath.adjusted(0, 0, 0, -beneath.height() / 2)
    lower = upper.translated(0, upper.height())
    pixels = np.clip(x_axis.pixel(xs), -area.right(), 2 * area.right())
    for box, title, note, curves, least in (
        (upper, f"Distance error ({symbol})", "above 0, it sinks", errors * scale, _LEAST_ERROR * scale),
        (lower, "Normal's tilt (°)", "0 is level ground", tilts, _LEAST_TILT),
    ):
        known = np.nan_to_num(curves, posinf=0, neginf=0)
        low = min(known.min(), 0)
        lanes.paint_title(painter, theme, box, title, note)
        y_axis = lanes.paint_y_axis(painter, theme, box, low, max(known.max(), low + least, 0))
        _paint_curves(painter, theme, box, pixels, y_axis.pixel(curves), chart.series)


def readout(chart: Chart, sample: Sample) -> list[ReadoutLine]:
    units, x = chart.units, sample.position.x
    heading = f"x = {lanes.tick_text(round(x * units.pixels_per_metre, 3))} {units.symbol}"
    lines = [ReadoutLine([heading, "Says", "Error", "Tilt"], "dim")]
    for series in chart.series:
        reading = sample.readings[series.name]
        bands = (each for each in chart.bands if each.probe == series.name and each.left <= x <= each.right)
        cells = [
            series.label,
            VERDICT_TITLES[reading.grounded],
            _NO_VALUE if reading.error is None else units.length(reading.error),
            _NO_VALUE if reading.tilt is None else f"{reading.tilt:.1f}°",
        ]
        lines.append(ReadoutLine(cells, "fault" if reading.fault else "text"))
        lines += [ReadoutLine([captions(band, units)[0]], "fault") for band in bands]
    return lines


def captions(band: FaultBand, units: Units) -> list[str]:
    """The longest comes first."""
    width = "≥ " * band.runs_on + units.length(band.right - band.left)
    return [f"{FAULT_TITLES[band.kind]}: {width} wide", width]


def _stretch(band: FaultBand, x_axis: Axis, units: Units) -> Stretch:
    return Stretch(x_axis.pixel(band.left), x_axis.pixel(band.right), "fault", captions(band, units))


def _paint_curves(
    painter: QPainter, theme: Theme, box: QRectF, xs: Floats, curves: Floats, series: Sequence[Series]
) -> None:
    painter.save()
    painter.setClipRect(box)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    # The last probes in the list are the soundest, and go beneath, where they hide no fault.
    for each, ys in reversed(list(zip(series, curves, strict=True))):
        painter.setPen(_pen(theme, each))
        points = np.column_stack([xs, ys])
        for first, last in spans(np.isfinite(ys)):
            painter.drawPolyline(polygon_of(points[first : last + 1]))
    painter.restore()


def _pen(theme: Theme, series: Series) -> QPen:
    pen = QPen(theme.colour(series.colour), 1.6, c=Qt.PenCapStyle.FlatCap)
    if dashes := _DASHES[series.dashes % len(_DASHES)]:
        pen.setDashPattern(dashes)
    return pen
