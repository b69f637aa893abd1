"""The timeline: strips of each run's events, state and verdict, then the lanes that explain the events."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from probe_studio.common.titles import ACTIVITY_TITLES, VERDICT_TITLES
from probe_studio.common.words import counted
from probe_studio.runs.frames import Frames
from probe_studio.runs.spans import Flags, span_edges, spans
from probe_studio.runs.timeline import TimelineRun
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.player import PLAYER_STATES
from probe_studio.scene.units import Units
from probe_studio.ui.painting import lanes
from probe_studio.ui.painting.lanes import Axis, ReadoutLine, Stretch
from probe_studio.ui.painting.sketch import polygon_of
from probe_studio.ui.theme import Theme

_ACTIVITY_COLOURS = {"idle": "ghost", "walk": "good", "jump": "simulated", "fall": "warning"}
_RUN_COLOURS = ("accent", "warning")
_NO_VALUE = "–"
_EVENTS_APART = 10  # Pixels.
_LOWEST_LANE = 40  # Pixels.


class Curve(NamedTuple):
    title: str
    unit: str  # {unit} stands for the scene's unit of length, and makes the values scale with it.
    values: Callable[[Frames], Floats]  # In metres, like the two limits.
    least_span: float
    highest: float = math.inf
    is_flipped: bool = False  # The game's numbers for it grow downwards, but up is still drawn as up.

    def scale(self, units: Units) -> float:
        return units.pixels_per_metre if "{unit}" in self.unit else 1.0

    def text(self, frame: Frames, units: Units) -> str:
        value = float(self.values(frame)) * (-1 if self.is_flipped else 1) + 0.0
        if not math.isfinite(value):
            return _NO_VALUE
        if self.unit.startswith("{unit}"):
            return self.unit.format(unit=units.length(value))
        return f"{value:.1f}{self.unit}"


SPEED = Curve("Speed across", "{unit}/s", lambda frames: frames["speed"], 1.0)
# Without its limit, a jump would flatten the millimetres that matter.
GAP = Curve("Gap beneath", "{unit}", lambda frames: frames["gap"], 0.1, highest=0.6)
TILT = Curve("Normal's tilt", "°", lambda frames: frames["tilt"], 30)
HEIGHT = Curve("Height", "{unit}", lambda frames: frames["position"][..., 1], 0.5)
_CURVES = HEIGHT, SPEED, GAP, TILT
# The two curves in which each kind of event can be seen. Any other kind shows in the height and the speed.
_EXPLAINING = {
    **dict.fromkeys(("lost-ground", "flicker", "false-air", "false-ground", "jump-refused"), (GAP, HEIGHT)),
    **dict.fromkeys(("blocked", "false-wall", "lurch"), (SPEED, HEIGHT)),
    "slides": (SPEED, TILT),
    "climbs": (TILT, HEIGHT),
    "snap": (HEIGHT, GAP),
}


def curves_of(run: TimelineRun, units: Units, among: Iterable[Curve] = _CURVES) -> list[Curve]:
    """On a ride the body's speed is over the ground, so the ground's own speed comes with it."""
    named = {HEIGHT: [HEIGHT._replace(title="Position y", is_flipped=True)]} if units.y_down else {}
    if run.run and run.run.setup.world.geometry.platforms and run.frames["platform"].any():
        dt = run.run.setup.dt
        carried = Curve("Ground's speed", "{unit}/s", lambda frames: np.hypot(*frames["carry"].T) / dt, 1.0)
        named[SPEED] = [SPEED._replace(title="Own speed across"), carried]
    return [each for curve in among for each in named.get(curve, [curve])]


def lanes_of(run: TimelineRun, units: Units, height: float) -> list[Curve]:
    """Those that explain the run's events, the first event's first, and no more than can be read."""
    kinds = dict.fromkeys(each.kind for each in run.events) or [""]
    explaining = dict.fromkeys(curve for kind in kinds for curve in _EXPLAINING.get(kind, (HEIGHT, SPEED)))
    return curves_of(run, units, explaining)[: max(int(height // _LOWEST_LANE), 1)]


class Lane(NamedTuple):
    curve: Curve
    box: QRectF


Holds = Callable[[Frames], Flags]


class Strip(NamedTuple):
    title: str
    states: Sequence[tuple[str, str, Holds]]  # A caption, a colour, and where it holds.


def _in_state(name: str) -> Holds:
    return lambda frames: frames["state"] == PLAYER_STATES.index(name)


_BODY = Strip(
    "The body is",
    [(ACTIVITY_TITLES[name], _ACTIVITY_COLOURS[name], _in_state(name)) for name in PLAYER_STATES],
)
_GAME = Strip(
    "The game says",
    [
        (VERDICT_TITLES[True], "good", lambda frames: frames["grounded"] & frames["verdict"]),
        (
            "Grounded, with no ground in reach",
            "fault",
            lambda frames: frames["grounded"] & ~frames["verdict"],
        ),
        (
            "In the air, with ground in reach",
            "warning",
            lambda frames: ~frames["grounded"] & frames["verdict"],
        ),
        (VERDICT_TITLES[False], "ghost", lambda frames: ~frames["grounded"] & ~frames["verdict"]),
    ],
)
_PROBE = Strip(
    "The probe says",
    [
        (VERDICT_TITLES[True], "good", lambda frames: frames["verdict"]),
        (VERDICT_TITLES[False], "ghost", lambda frames: ~frames["verdict"]),
    ],
)


class _Events(NamedTuple):
    kinds: list[str]
    firsts: Ints
    ends: Ints  # The place after each one's last frame.


class Timeline(NamedTuple):
    """All that the timeline shows."""

    units: Units
    runs: Sequence[tuple[str, TimelineRun]]  # Each has its probe's title. Side by side there are two.
    cursor: int | None
    loop: tuple[int, int] | None


def runs_key(timeline: Timeline) -> object:
    """Timelines with equal keys differ only in their cursor."""
    return timeline.units, timeline.loop, [(title, run.stamp) for title, run in timeline.runs]


def paint_runs(painter: QPainter, area: QRectF, theme: Theme, timeline: Timeline, x_axis: Axis) -> list[Lane]:
    """All that does not go with the cursor.

    `area` leaves out the gutter and the x axis, on which the frame at place i runs from i to i + 1.
    """
    lanes.paint_x_axis(painter, theme, area, "Frame", _frame_ticks(timeline.runs[0][1].frames, x_axis))
    if timeline.loop:
        first, last = timeline.loop
        lanes.shade(painter, theme, area, [Stretch(x_axis.pixel(first), x_axis.pixel(last + 1), "accent")])
    events = [_events_in_view(run, x_axis) for _, run in timeline.runs]
    top = _paint_strips(painter, area, theme, timeline, x_axis, events)
    beneath = area.adjusted(0, top, 0, 0)
    for _, firsts, ends in events:
        lanes.shade(painter, theme, beneath, _stretches(x_axis, firsts, ends, "fault"))
    curves = lanes_of(timeline.runs[0][1], timeline.units, beneath.height())
    tall = beneath.height() / len(curves)
    drawn = [
        Lane(curve, QRectF(area.left(), top + place * tall, area.width(), tall))
        for place, curve in enumerate(curves)
    ]
    for curve, box in drawn:
        _paint_lane(painter, box, theme, timeline, x_axis, curve)
    return drawn


def paint_cursor(
    painter: QPainter, drawn: list[Lane], theme: Theme, timeline: Timeline, x_axis: Axis
) -> None:
    """Its line, and each lane's title with the value there."""
    units, cursor, run = timeline.units, timeline.cursor, timeline.runs[0][1]
    chosen = len(timeline.runs) == 1 and cursor is not None and cursor < len(run.frames)
    for curve, box in drawn:
        title = f"{curve.title} ({curve.unit.format(unit=units.symbol)})"
        lanes.paint_title(painter, theme, box, title, curve.text(run.frames[cursor], units) if chosen else "")
    for index, colour, style in (
        (run.differs_at, "accent", Qt.PenStyle.DashLine),
        (cursor, "text", Qt.PenStyle.SolidLine),
    ):
        if index is not None and x_axis.low <= index < x_axis.high:
            x = x_axis.pixel(index + 0.5)
            painter.setPen(QPen(theme.colour(colour), 1, style))
            painter.drawLine(QLineF(x, 0, x, drawn[-1].box.bottom()))


def readout(timeline: Timeline, index: int) -> list[ReadoutLine]:
    """A line for each strip and curve, and a column for each run that lasts to that frame."""
    runs = [(title, run) for title, run in timeline.runs if index < len(run.frames)]
    frames = [run.frames[index] for _, run in runs]
    lines = [ReadoutLine([frame_text(frames[0]), *(title for title, _ in runs)], "dim")]
    events = [", ".join(EVENT_KINDS[kind].title for kind in run.events_at(index)) for _, run in runs]
    if any(events):
        lines.append(ReadoutLine(["Events", *(each or _NO_VALUE for each in events)], "fault"))
    for strip in _strips_of(runs[0][1]):
        states = (next(text for text, _, holds in strip.states if holds(frame)) for frame in frames)
        lines.append(ReadoutLine([strip.title, *states]))
    for curve in curves_of(runs[0][1], timeline.units):
        lines.append(ReadoutLine([curve.title, *(curve.text(frame, timeline.units) for frame in frames)]))
    return lines


def event_strip_at(runs: int, y: float) -> int | None:
    """Whose strip of events is at that height. Side by side, each run has two strips."""
    run, strip = divmod(int((y - 1) // lanes.STRIP_HEIGHT), 2)
    return run if strip == 0 and 0 <= run < runs else None


def frame_text(frame: Frames) -> str:
    return f"Frame {frame['number']:,} at {frame['time']:.2f} s"


def _strips_of(run: TimelineRun) -> tuple[Strip, ...]:
    is_in_game = run.run and run.run.setup.controller.runner
    return _GAME if run.log else _BODY, _GAME if is_in_game else _PROBE


def _frame_ticks(frames: Frames, x_axis: Axis) -> list[tuple[float, str]]:
    """A log's frames have the game's own numbers, which may start anywhere and skip some."""
    numbers, last = frames["number"], len(frames) - 1
    step = lanes.round_step(max(x_axis.value(x_axis.start + lanes.TICK_SPACING) - x_axis.low, 1))
    rounds = lanes.ticks_within(x_axis.low + numbers[0], x_axis.high + numbers[0] - 1, step)
    places = [round(each - numbers[0]) for each in rounds]
    return [
        (x_axis.pixel(place + 0.5), f"{numbers[min(place, last)] + max(place - last, 0):,}")
        for place in places
    ]


def _groups(x_axis: Axis, firsts: Ints, ends: Ints, apart: float) -> Iterator[tuple[float, float, slice]]:
    """Spans of frames with fewer pixels between them make a group. Each has its left, right and members."""
    if len(firsts):
        lefts = x_axis.pixel(firsts.astype(float))
        rights = x_axis.pixel(np.maximum.accumulate(ends).astype(float))
        heads = np.flatnonzero(np.append(True, lefts[1:] - rights[:-1] >= apart)).tolist()
        for head, end in pairwise([*heads, len(firsts)]):
            yield lefts[head], rights[end - 1], slice(head, end)


def _stretches(x_axis: Axis, firsts: Ints, ends: Ints, colour: str, *captions: str) -> list[Stretch]:
    """Those that are under a pixel apart become one. It holds other frames too, and so has no caption."""
    return [
        Stretch(left, right, colour, captions if len(firsts[members]) == 1 else ())
        for left, right, members in _groups(x_axis, firsts, ends, 1)
    ]


def _events_in_view(run: TimelineRun, x_axis: Axis) -> _Events:
    low, high = x_axis.low, x_axis.high
    seen = [each for each in run.events if each.last >= low and each.first < high]
    firsts, lasts = (np.fromiter(map(attrgetter(name), seen), np.int64) for name in ("first", "last"))
    return _Events([each.kind for each in seen], firsts, lasts + 1)


def _event_stretches(x_axis: Axis, events: _Events) -> list[Stretch]:
    """Events that crowd each other share one stretch, which has room for a caption."""
    stretches = []
    for left, right, members in _groups(x_axis, events.firsts, events.ends, _EVENTS_APART):
        counts = Counter(events.kinds[members])
        titles = " · ".join(
            EVENT_KINDS[kind].title + f" ×{count:,}" * (count > 1) for kind, count in counts.items()
        )
        stretches.append(Stretch(left, right, "fault", [titles, counted(counts.total(), "event")]))
    return stretches


def _paint_strips(
    painter: QPainter, area: QRectF, theme: Theme, timeline: Timeline, x_axis: Axis, events: list[_Events]
) -> float:
    """Returns the height that they take. Of two runs, only the readout has room for the probe's verdict."""
    start, end, alone = int(x_axis.low), int(x_axis.high), len(timeline.runs) == 1
    box = QRectF(area.left(), 1, area.width(), lanes.STRIP_HEIGHT)
    for (title, run), seen, colour in zip(timeline.runs, events, _RUN_COLOURS, strict=False):
        lanes.paint_title(
            painter, theme, box, "Events" if alone else title, colour="text" if alone else colour
        )
        none = [] if run.events else [Stretch(box.left(), box.right(), "canvas", ["No events"])]
        lanes.paint_strip(painter, theme, box, none, _event_stretches(x_axis, seen))
        box.translate(0, box.height())
        frames = run.frames[start:end]
        for strip in _strips_of(run)[: None if alone else 1]:
            stretches = []
            for caption, role, holds in strip.states:
                firsts, ends = span_edges(holds(frames))
                stretches += _stretches(x_axis, start + firsts, start + ends, role, caption)
            lanes.paint_title(painter, theme, box, strip.title, colour="text" if alone else "dim")
            lanes.paint_strip(painter, theme, box, stretches)
            box.translate(0, box.height())
    return box.top() + 1


def _paint_lane(
    painter: QPainter, box: QRectF, theme: Theme, timeline: Timeline, x_axis: Axis, curve: Curve
) -> None:
    units, run = timeline.units, timeline.runs[0][1]
    scale, second = curve.scale(units), timeline.runs[-1][1]
    first = run.frames, _RUN_COLOURS[0], Qt.PenStyle.SolidLine
    if len(timeline.runs) == 1:
        lines = [(run.previous_frames, "disabled", Qt.PenStyle.SolidLine), first]
    else:  # The second is dashed, so that both show where they agree.
        lines = [first, (second.frames, _RUN_COLOURS[1], Qt.PenStyle.DashLine)]
    drawn = [
        (curve_points(curve, frames, x_axis) * (1, scale), colour, style) for frames, colour, style in lines
    ]
    known = np.concatenate([points[np.isfinite(points[:, 1]), 1] for points, _, _ in drawn])
    low, peak = (known.min(), known.max()) if len(known) else (0.0, 0.0)
    low = min(low, 0) if math.isfinite(curve.highest) else low
    high = max(min(peak, curve.highest * scale), low + curve.least_span * scale)
    capped = peak > max(high, lanes.ticks_around(low, high)[-1])
    y_axis = lanes.paint_y_axis(painter, theme, box, low, high, capped=bool(capped), flipped=curve.is_flipped)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, _frame_width(x_axis) > 1)
    for points, colour, style in drawn:
        painter.setPen(QPen(theme.colour(colour), 1, style, Qt.PenCapStyle.FlatCap))
        places, values = points.T
        pixels = np.column_stack([x_axis.pixel(places + 0.5), y_axis.pixel(np.minimum(values, y_axis.high))])
        for begin, last in spans(np.isfinite(values)):
            painter.drawPolyline(polygon_of(pixels[begin : last + 1]))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def curve_points(curve: Curve, frames: Frames, x_axis: Axis) -> Floats:
    """Rows of a place and a value. Each pixel keeps its extremes, so that a one-frame spike still shows."""
    start, end, per_pixel = int(x_axis.low), int(x_axis.high), int(1 / _frame_width(x_axis))
    values = curve.values(frames[start:end])
    if per_pixel <= 1 or not len(values):
        return np.column_stack([np.arange(start, start + len(values), dtype=float), values])
    firsts, known = np.arange(0, len(values), per_pixel), np.where(np.isinf(values), np.nan, values)
    extremes = np.column_stack([pick.reduceat(known, firsts) for pick in (np.fmin, np.fmax)])
    return np.column_stack([start + firsts.repeat(2), extremes.ravel()])


def _frame_width(x_axis: Axis) -> float:
    return x_axis.pixel(1.0) - x_axis.pixel(0.0)
