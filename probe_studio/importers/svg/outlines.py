"""The outline of a path or a basic shape, transformed and then flattened."""

import math
import re

import numpy as np
from svgelements import Arc, Point, SVGLexicalParser

from probe_studio.common.errors import SceneError, check_limit
from probe_studio.common.json_values import shown
from probe_studio.importers.level import Level, Outline
from probe_studio.importers.svg.coordinates import NUMBER, bad_value, length, numbers
from probe_studio.importers.svg.document import Element
from probe_studio.scene.limits import MAX_SEGMENTS
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Pair

SHAPES = frozenset({"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"})


class _Pen:
    """Takes the calls of svgelements' path parser, which gives absolute points except to H and V.

    Its `Path` would do, but that mirrors a Q's control point for an S, and cannot be cancelled.
    """

    def __init__(self, linear: Floats, level: Level) -> None:
        self._linear, self._level = linear, level
        self._subpaths: list[Outline] = []
        self._points: list[complex] = []
        self._controls: tuple[complex, ...] = ()  # Of the last segment, if it was a Bézier curve.
        self._count = 0
        self.reporting = False  # Still set if the report of progress raised, which is no fault of the path.

    @property
    def current_point(self) -> object:
        return Point(self._points[-1].real, self._points[-1].imag) if self._points else None

    def finish(self) -> list[Outline]:
        self._lift(closed=False)
        return self._subpaths

    def start(self) -> None:
        pass

    def move(self, to: Pair, relative: bool = False) -> None:
        self._lift(closed=False)
        self._points = [complex(*to)]

    def closed(self, relative: bool = False) -> None:
        first = self._points[0]
        self._lift(closed=True)
        self._points = [first]

    def line(self, to: Pair, relative: bool = False) -> None:
        self._draw([complex(*to)])

    def horizontal(self, x: float, relative: bool = False) -> None:
        here = self._points[-1]
        self._draw([here + x if relative else complex(x, here.imag)])

    def vertical(self, y: float, relative: bool = False) -> None:
        here = self._points[-1]
        self._draw([here + complex(0, y) if relative else complex(here.real, y)])

    def quad(self, control: Pair, to: Pair, relative: bool = False) -> None:
        self._bezier(complex(*control), complex(*to))

    def smooth_quad(self, to: Pair, relative: bool = False) -> None:
        self._bezier(self._mirrored(degree=2), complex(*to))

    def cubic(self, first: Pair, second: Pair, to: Pair, relative: bool = False) -> None:
        self._bezier(complex(*first), complex(*second), complex(*to))

    def smooth_cubic(self, second: Pair, to: Pair, relative: bool = False) -> None:
        self._bezier(self._mirrored(degree=3), complex(*second), complex(*to))

    def arc(
        self, rx: float, ry: float, turn: float, large: bool, sweep: bool, to: Pair, relative: bool = False
    ) -> None:
        here = self._points[-1]
        arc = Arc((here.real, here.imag), abs(rx), abs(ry), turn, large, sweep, to)
        if not arc.sweep:
            self.line(to)
            return
        centre = complex(arc.center.x, arc.center.y)
        axis = complex(math.cos(math.radians(turn)), math.sin(math.radians(turn)))
        local = (here - centre) / axis
        first = math.atan2(local.imag / arc.ry, local.real / arc.rx)
        # A chord over a step h strays by at most h² / 8 times the greatest second derivative.
        bend = math.hypot(self._stretched(axis * arc.rx), self._stretched(axis * arc.ry * 1j))
        angles = first + arc.sweep * self._steps(bend * arc.sweep**2)
        between = centre + axis * (arc.rx * np.cos(angles) + 1j * arc.ry * np.sin(angles))
        self._draw([*between.tolist(), complex(*to)])

    def _mirrored(self, degree: int) -> complex:
        here = self._points[-1]
        return 2 * here - self._controls[-2] if len(self._controls) == degree + 1 else here

    def _bezier(self, *rest: complex) -> None:
        controls, degree = (self._points[-1], *rest), len(rest)
        bend = max(
            self._stretched(controls[i] - 2 * controls[i + 1] + controls[i + 2]) for i in range(degree - 1)
        )
        t = self._steps(degree * (degree - 1) * bend)
        between = np.zeros(len(t), complex)
        for i, control in enumerate(controls):
            between += math.comb(degree, i) * t**i * (1 - t) ** (degree - i) * control
        self._draw([*between.tolist(), rest[-1]])
        self._controls = controls

    def _stretched(self, vector: complex) -> float:
        return math.hypot(*(self._linear @ (vector.real, vector.imag)))

    def _steps(self, second_derivative: float) -> Floats:
        """Fractions between 0 and 1, close enough for a curve that bends no more than this."""
        count = math.sqrt(second_derivative / (8 * self._level.flatness))
        check_limit(self._count + count, MAX_SEGMENTS, "its curves need", "segments")
        steps = max(math.ceil(count), 1)
        return np.arange(1, steps, dtype=np.float64) / steps

    def _draw(self, points: list[complex]) -> None:
        if not self._points:
            raise ValueError("a path starts with a move")
        self.reporting = True
        self._level.work(len(points))
        self.reporting = False
        self._count += len(points)
        self._points += points
        self._controls = ()

    def _lift(self, closed: bool) -> None:
        if len(self._points) > 1:
            points = np.array(self._points, complex).view(np.float64).reshape(-1, 2)
            self._subpaths.append(Outline(points @ self._linear.T, closed))
        self._points, self._controls = [], ()


def subpaths_of(element: Element, linear: Floats, viewport: Pair, level: Level) -> list[Outline]:
    """`linear` is the element's whole transform but for its translation."""
    pen, parser = _Pen(linear, level), SVGLexicalParser()
    data = _path_data(element, viewport)
    try:
        parser.parse(pen, data)
        understood = parser.pos >= len(data)  # The parser stops silently at an unknown command.
    except SceneError:
        raise
    except (ValueError, TypeError, IndexError, ArithmeticError):
        if pen.reporting:
            raise
        understood = False
    if not understood:
        near = shown(data[max(parser.pos - 15, 0) : parser.pos + 15])
        raise SceneError(f"line {element.line}: the outline of {shown(element.name)} is broken near {near}")
    return pen.finish()


def _path_data(element: Element, viewport: Pair) -> str:
    """Each basic shape is defined by an equivalent path."""
    wide, tall = viewport

    def point(x: str, y: str) -> Pair:
        return length(element, x, wide), length(element, y, tall)

    if element.tag == "path":
        data = "" if element.get("d") == "none" else element.get("d")
        # svgelements reads "1.5" and "1", but not "1.", which the format allows too.
        return NUMBER.sub(lambda number: re.sub(r"\.(?!\d)", ".0", number[0]), data)
    if element.tag == "line":
        return "M {} {} L {} {}".format(*point("x1", "y1"), *point("x2", "y2"))
    if element.tag in ("polyline", "polygon"):
        listed = numbers(element, "points")
        if len(listed) % 2:
            raise bad_value(element, "points", "a list of pairs")
        return f"M {' '.join(map(str, listed))} {'Z' * (element.tag == 'polygon')}" if listed else ""
    rx = length(element, "rx", wide, length(element, "ry", tall))
    ry = length(element, "ry", tall, rx)
    if element.tag == "rect":
        return _rounded_box(*point("x", "y"), *point("width", "height"), rx, ry)
    if element.tag == "circle":
        rx = ry = length(element, "r", math.hypot(wide, tall) / math.sqrt(2))
    x, y = point("cx", "cy")
    return _rounded_box(x - rx, y - ry, 2 * rx, 2 * ry, rx, ry)


def _rounded_box(left: float, top: float, width: float, height: float, rx: float, ry: float) -> str:
    if width <= 0 or height <= 0:
        return ""
    right, bottom, rx, ry = left + width, top + height, min(rx, width / 2), min(ry, height / 2)
    if rx <= 0 or ry <= 0:
        return f"M {left} {top} H {right} V {bottom} H {left} Z"
    corner = f"A {rx} {ry} 0 0 1"
    return (
        f"M {left + rx} {top} H {right - rx} {corner} {right} {top + ry} "
        f"V {bottom - ry} {corner} {right - rx} {bottom} H {left + rx} {corner} {left} {bottom - ry} "
        f"V {top + ry} {corner} {left + rx} {top} Z"
    )
