"""What a controller does with the body in one frame."""

from probe_studio.scene.vector import DOWN, UP
from probe_studio.tracing.steps import Outline, Role, Shift, Touch
from probe_studio.ui.painting.figures.cast import paint_cast
from probe_studio.ui.painting.figures.figure import Figure, degrees
from probe_studio.ui.painting.outlines import paint_outline
from probe_studio.ui.painting.sketch import Sketch

_COLOURS: dict[Role, str] = {
    "move": "text",
    "push": "warning",
    "clamp": "ghost",
    "floor": "standable",
    "side": "wall",
    "ceiling": "under",
}
_SHORTEST_ARROW, _NORMAL = 5, 46  # Pixels.


def paint_moves(sketch: Sketch, figure: Figure) -> None:
    for cast in figure.casts if figure.lit else ():
        paint_cast(sketch, figure._replace(lit=False), cast, named=bool(cast.hits))
    for step in figure.stage.steps if figure.done else ():
        if isinstance(step, Touch):
            _paint_touch(sketch, figure, step)
        elif isinstance(step, Outline):
            sketch.pen("steady", 1, dashed=True)
            paint_outline(sketch, step.shape, step.centre)
            if figure.lit:
                sketch.label(step.centre + UP * step.shape.extent.y, step.title, "steady", UP)
    for shift in (step for step in figure.stage.steps if isinstance(step, Shift)):
        colour, offset = _COLOURS[shift.role], shift.end - shift.start
        seen = offset.length * sketch.camera.scale > _SHORTEST_ARROW
        if seen:
            sketch.pen(colour, 1.8)
            sketch.arrow_to(shift.start, shift.start + offset * figure.progress)
        if figure.lit or (seen and shift.role != "move"):
            sketch.label(
                shift.end, f"{shift.title.lower()}: moved {figure.length(offset.length)}", colour, DOWN
            )


def _paint_touch(sketch: Sketch, figure: Figure, touch: Touch) -> None:
    hit, colour = touch.hit, _COLOURS.get(touch.role, "cast")
    sketch.pen(colour, 2)
    tip = sketch.arrow(hit.point, hit.normal, _NORMAL)
    sketch.marker(hit.point, "dot", colour, 4.2)
    if figure.lit or touch.role != "floor":
        sketch.label(
            tip, f"{touch.title.lower()} on {hit.collider.quoted}, {degrees(hit)}", colour, hit.normal
        )
