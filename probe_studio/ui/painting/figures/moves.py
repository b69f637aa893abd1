"""What a controller does with the body in one frame."""

from probe_studio.scene.vector import DOWN
from probe_studio.tracing.steps import Role, Shift
from probe_studio.ui.painting.figures.cast import paint_cast
from probe_studio.ui.painting.figures.figure import Figure
from probe_studio.ui.painting.sketch import Sketch

_COLOURS: dict[Role, str] = {"move": "text", "push": "warning", "clamp": "ghost"}
_SHORTEST_ARROW = 5  # Pixels.


def paint_moves(sketch: Sketch, figure: Figure) -> None:
    for cast in figure.casts if figure.lit else ():
        paint_cast(sketch, figure._replace(lit=False), cast, named=bool(cast.hits))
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
