"""What every figure is drawn from, and the marks that they share."""

from typing import NamedTuple

from probe_studio.physics.hit import Hit
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.vector import UP, Vec2, tilt
from probe_studio.tracing.stages import IDEAS, Stage
from probe_studio.tracing.steps import Cast
from probe_studio.ui.painting.outlines import paint_outline
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.sketch import Sketch


class Figure(NamedTuple):
    picture: Picture
    run: ProbeRun
    stage: Stage  # The stage has only the steps that are to be drawn.
    lit: bool = False  # A lit figure has all its labels.
    progress: float = 1.0  # An animated one is drawn this far, and its outcome only at 1.
    true_scale: bool = False  # In the loupe, nothing is moved aside to be seen.
    faint: bool = False  # A figure that is only a reminder has its bare lines.
    shared: bool = False  # Another figure is lit with it, so it keeps to its main labels.
    numbered: bool = False  # All the ideas are joined up, each with one label that has its number.

    @property
    def casts(self) -> list[Cast]:
        return [step for step in self.stage.steps if isinstance(step, Cast)]

    @property
    def done(self) -> bool:
        return self.progress >= 1

    def in_order(self, text: str, idea: str = "") -> str:
        return f"{IDEAS.index(idea or self.stage.idea) + 1}.  {text}" if self.numbered else text

    def length(self, metres: float) -> str:
        return self.picture.scene.units.length(metres)


def end_of(sketch: Sketch, cast: Cast) -> Vec2:
    travelled = cast.hits[-1].distance if cast.hits else min(cast.limit, sketch.beyond_view(cast.origin))
    return cast.origin + cast.direction * travelled


def paint_ray(sketch: Sketch, figure: Figure, start: Vec2, end: Vec2, colour: str, *, lands: bool) -> None:
    sketch.pen(colour, 2.4 if figure.lit else 1.6, dashed=not lands)
    reached = start + (end - start) * figure.progress
    (sketch.arrow_to if lands else sketch.line)(start, reached)


def highlight_face(sketch: Sketch, start: Vec2, end: Vec2, colour: str) -> None:
    for width, opacity in ((9, 0.3), (3, 1.0)):
        sketch.pen(colour, width, opacity=opacity)
        sketch.line(start, end)


def past_the_feet(sketch: Sketch, figure: Figure) -> float:
    """The pixels that take an arrow from a contact, through the sphere of the feet and out, for its label."""
    return min(max(2 * figure.run.capsule.radius * sketch.camera.scale + 18, 44), 260)


def paint_stopped_cast(sketch: Sketch, figure: Figure) -> None:
    """The shape of the cast where it stopped, for a figure that starts from its contact."""
    casts = [cast for cast in figure.run.casts if cast.role == "cast" and cast.hits]
    for cast in casts[-1:] if figure.lit else ():
        sketch.pen("cast", 1.4, opacity=0.65)
        paint_outline(sketch, cast.shape, stop := cast.origin + cast.direction * cast.hits[0].distance)
        sketch.keep_clear(stop, min(cast.shape.extent))


def paint_tilt(sketch: Sketch, at: Vec2, normal: Vec2, colour: str, pixels: float) -> None:
    """A normal's angle is measured from up, so it has an arc from that axis."""
    radius = pixels * sketch.camera.pixel
    if tilt(normal) > 3:
        sketch.pen(colour, 1.2, dashed=True)
        sketch.line(at, at + UP * (radius * 1.35))
        sketch.pen(colour, 1.6)
        sketch.arc(at, radius, 90, 90 + (tilt(normal) if normal.x < 0 else -tilt(normal)))


def degrees(hit: Hit) -> str:
    return f"{tilt(hit.normal):.1f}°"


def leading_point(run: ProbeRun, cast: Cast) -> Vec2:
    """The point of a body that is cast down which is nearest to the ground, where the cast starts."""
    (half, radius), normal = cast.shape, (cast.hits[0].normal if cast.hits else run.ground.normal) or UP
    below = cast.hits[0].point if cast.hits else run.ground.point or cast.origin
    across = min(max(below.x - cast.origin.x, -half.x), half.x)
    return cast.origin + (across, -half.y) - normal * radius
