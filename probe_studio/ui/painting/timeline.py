"""The timeline: events, the state, the probe's verdict, and the gap, tilt and height."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from probe_studio.runs.events import spans
from probe_studio.runs.recording import Frames
from probe_studio.scene.model import Floats
from probe_studio.scene.player import PLAYER_STATES
from probe_studio.scene.units import Units
from probe_studio.ui.painting.picture import Paths
from probe_studio.ui.painting.sketch import polygon_of
from probe_studio.ui.theme import Theme, picture_font

GUTTER = 112  # Pixels, for the names and the chosen frame's values.
_BAND = 14
_STATE_COLOURS = {"idle": "standable", "walk": "good", "jump": "simulated", "fall": "warning"}
_WIDEST_GAP = 0.6  # Metres. A jump would otherwise flatten the millimetres that matter.


def paint_timeline(
    painter: QPainter,
    size: QSize,
    theme: Theme,
    units: Units,
    paths: Paths,
    shown: tuple[int, int],
    cursor: int | None,
    loop: tuple[int, int] | None,
    logged: bool,
) -> None:
    """`shown` is the first frame in view, and the one after the last."""
    frames, (start, end), height = paths.frames, shown, size.height()
    scale, seen = (size.width() - GUTTER) / (end - start), paths.frames[start:end]
    chosen = frames[cursor] if cursor is not None and cursor < len(frames) else None
    painter.setFont(picture_font(10))

    def box(first: int, last: int, top: float, tall: float) -> QRectF:
        return QRectF(GUTTER + (first - start) * scale, top, max((last - first + 1) * scale, 1), tall)

    def name(text: str, value: str, top: float, tall: float) -> None:
        for words, colour, side in (
            (text, "dim", Qt.AlignmentFlag.AlignLeft),
            (value, "text", Qt.AlignmentFlag.AlignRight),
        ):
            painter.setPen(theme.colour(colour))
            painter.drawText(QRectF(8, top, GUTTER - 14, tall), side | Qt.AlignmentFlag.AlignVCenter, words)

    def band(line: int, flags: Frames, colour: str, words: str) -> None:
        for first, last in spans(flags != 0):
            area = box(start + first, start + last, line * _BAND + 1, _BAND - 2)
            painter.fillRect(area, theme.colour(colour, 0.25 if words == "idle" else 0.45))
            if area.width() > QFontMetricsF(painter.font()).horizontalAdvance(words) + 6:
                painter.setPen(theme.colour("text"))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, words)

    def curve(
        line: int,
        title: str,
        column: Callable[[Frames], Floats],
        text: Callable[[float], str],
        least: float,
        most: float,
    ) -> None:
        tall = (height - 3 * _BAND) / 3
        top, values, old = (
            3 * _BAND + line * tall,
            column(seen).astype(float),
            column(paths.old[start:end]).astype(float),
        )
        value = np.nan if chosen is None else float(column(chosen))
        name(title, "" if np.isnan(value) else text(value), top, tall)
        painter.setPen(theme.colour("grid_major"))
        painter.drawLine(QLineF(0, top, size.width(), top))
        known = np.minimum(np.concatenate([values, old]), most)
        known = known[np.isfinite(known)]
        low, high = (known.min(), max(known.max(), known.min() + least)) if len(known) else (0, 1)
        for each, colour in ((old, "disabled"), (values, "near")):
            painter.setPen(QPen(theme.colour(colour), 1))
            points = np.column_stack(
                [
                    GUTTER + (np.arange(len(each)) + 0.5) * scale,
                    top + 3 + (high - np.minimum(each, most)) / (high - low) * (tall - 6),
                ]
            )
            for first, last in spans(np.isfinite(each)):
                painter.drawPolyline(polygon_of(_thinned(points[first : last + 1], scale)))
        scope = f"{text(low)} to {text(high)}"
        plate = painter.boundingRect(
            QRectF(0, top + 1, size.width() - 4, tall), Qt.AlignmentFlag.AlignRight, scope
        )
        painter.fillRect(plate, theme.colour("canvas", 0.75))
        painter.setPen(theme.colour("dim"))
        painter.drawText(plate, Qt.AlignmentFlag.AlignRight, scope)

    if loop:
        painter.fillRect(box(*loop, 0, height), theme.colour("accent", 0.14))
    name("events", "", 0, _BAND)
    free_from = 0.0
    for event in (each for each in paths.events if each.last >= start and each.first < end):
        area = box(max(event.first, start), event.last, 0, height)
        painter.fillRect(area, theme.colour("fault", 0.12))
        painter.fillRect(QRectF(area.left(), 1, max(area.width(), 2), 2), theme.colour("fault"))
        wide = QFontMetricsF(painter.font()).horizontalAdvance(event.kind) + 3
        left = min(area.left() + scale / 2 + 3, size.width() - wide)  # Clear of the cursor.
        if left >= free_from:
            painter.setPen(theme.colour("fault"))
            painter.drawText(QPointF(left, _BAND - 2), event.kind)
            free_from = left + wide + 3
    if logged:
        name("game", "" if chosen is None else "grounded" if chosen["grounded"] else "air", _BAND, _BAND)
        band(1, seen["grounded"], "good", "grounded")
        band(1, ~seen["grounded"] & seen["verdict"], "warning", "air, with ground in reach")
        band(1, seen["grounded"] & ~seen["verdict"], "fault", "")
    else:
        name("state", "" if chosen is None else PLAYER_STATES[chosen["state"]], _BAND, _BAND)
        for code, state in enumerate(PLAYER_STATES):
            band(1, seen["state"] == code, _STATE_COLOURS[state], state)
    name("probe", "" if chosen is None else "grounded" if chosen["verdict"] else "no", 2 * _BAND, _BAND)
    band(2, seen["verdict"], "good", "grounded")
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, scale > 1)
    curve(0, "gap", lambda some: some["gap"], units.length, 0.1, _WIDEST_GAP)
    curve(1, "tilt", lambda some: some["tilt"], "{:.1f}°".format, 30, np.inf)
    curve(
        2,
        "height",
        lambda some: some["position"][..., 1],
        lambda y: units.length(-y if units.y_down else y),
        0.5,
        np.inf,
    )
    for index, colour, style in (
        (paths.differs_at, "accent", Qt.PenStyle.DashLine),
        (cursor, "text", Qt.PenStyle.SolidLine),
    ):
        if index is not None and start <= index < end:
            painter.setPen(QPen(theme.colour(colour), 1, style))
            x = box(index, index, 0, 0).center().x()
            painter.drawLine(QLineF(x, 0, x, height))


def _thinned(points: Floats, scale: float) -> Floats:
    """The highest and lowest point of each pixel's worth, so that a one-frame spike still shows."""
    if scale >= 0.5:
        return points
    starts = np.arange(0, len(points), int(1 / scale))
    extremes = [pick.reduceat(points[:, 1], starts) for pick in (np.minimum, np.maximum)]
    return np.column_stack([np.repeat(points[starts, 0], 2), np.column_stack(extremes).ravel()])
