"""How large a scene may be."""

import math

from probe_studio.common.errors import SceneError
from probe_studio.scene.vector import Pair, Vec2, new_tuple

MAX_SEGMENTS = 2_000_000
MAX_COORDINATE = 1e7  # Metres. A float64 still resolves 2 nm there.
MIN_RADIUS = 1e-3
MAX_RADIUS = 1e4
MAX_SPHERES = 64
MAX_SECONDS = 1e6


def checked_point(point: Pair, name: str) -> Vec2:
    x, y = point
    if not (abs(x) <= MAX_COORDINATE and abs(y) <= MAX_COORDINATE):
        finite = math.isfinite(x) and math.isfinite(y)
        cause = f"past the limit of {MAX_COORDINATE:,.0f} m" if finite else "which is not finite"
        raise SceneError(f"{name} is ({x:g}, {y:g}), {cause}")
    return new_tuple(Vec2, (float(x), float(y)))


def check_range(name: str, value: float, least: float, most: float, unit: str = "") -> None:
    if not least <= value <= most:
        raise SceneError(f"{name} is {value:g}, but must be from {least:g} to {most:g} {unit}".rstrip())
