"""The steady zone: a strip round the body's axis, in which the original code trusts a contact."""

import numpy as np

from probe_studio.scene.vector import DOWN, Vec2
from probe_studio.tracing.steps import Zone
from probe_studio.ui.painting.figures.figure import Figure
from probe_studio.ui.painting.sketch import Sketch

_PAST_FEET = 26  # Pixels.


def paint_steady_zone(sketch: Sketch, figure: Figure) -> None:
    for zone in (step for step in figure.stage.steps if isinstance(step, Zone) and not figure.true_scale):
        x, half = zone.soles.x, zone.half_width * figure.progress
        top = zone.soles.y + figure.run.capsule.radius
        bottom = min(zone.soles.y, zone.contact.y) - _PAST_FEET * sketch.camera.pixel
        strip = np.array([(x - half, top), (x - half, bottom), (x + half, bottom), (x + half, top)])
        sketch.brush("steady", 0.16 if figure.lit else 0.07)
        sketch.polygon(strip)
        sketch.pen("steady", 1.6 if figure.lit else 1)
        sketch.polyline(strip)
        sketch.label(
            Vec2(x, bottom),
            "steady zone: a contact in it is trusted" if figure.lit else "steady zone",
            "steady",
            DOWN,
        )
        if figure.lit and figure.done:
            past = zone.off_axis - zone.half_width
            where = f"{figure.length(past)} outside it" if past > 0 else "inside it"
            sketch.marker(zone.contact, "ring", "steady", 7)
            sketch.label(
                zone.contact, f"the contact is {where}", "steady", Vec2(zone.contact.x - x, 0.0).unit()
            )
