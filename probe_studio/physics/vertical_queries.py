"""How a circle or a point lies against each of some rows of the face table, whatever it starts inside."""

from probe_studio.physics.kernel_loader import load_kernel
from probe_studio.scene.model import Floats


def highest_touch(rows: Floats, x: float, radius: float) -> Floats:
    """For each face, the height of a circle's centre at `x` when it rests on top. -inf if it cannot."""
    heights: Floats = load_kernel().highest_touch(rows, x, radius)
    return heights


def lowest_touch(rows: Floats, x: float, radius: float) -> Floats:
    """For each face, the height of the centre when the circle touches it from below. inf if it cannot."""
    return -highest_touch(rows[:, :4] * (1.0, -1.0, 1.0, -1.0), x, radius)


def nearest_offsets(rows: Floats, x: float, y: float) -> Floats:
    """For each face, the vector from (x, y) to its nearest point."""
    offsets: Floats = load_kernel().nearest_offsets(rows, x, y)
    return offsets
