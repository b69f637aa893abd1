"""How a shape in a column lies against each of some faces, whatever it starts inside."""

from probe_studio.physics.faces import Faces
from probe_studio.physics.kernel_loader import entry_point, load_kernel
from probe_studio.scene.model import Floats
from probe_studio.scene.shape import Shape
from probe_studio.scene.vector import Pair


def highest_touch(faces: Faces, x: float, shape: Shape) -> Floats:
    """For each face, the height of the shape's centre at `x` when it rests on top, or -inf if it cannot."""
    heights: Floats = load_kernel().highest_touch(faces.rows, x, shape.half.x, shape.radius)
    return heights + shape.half.y


def rest_heights(faces: Faces, shape: Shape, centre: Pair, one_way_slop: float) -> Floats:
    """`highest_touch` for the faces under the shape or sunk into from above, and -inf for the others."""
    heights: Floats = entry_point(load_kernel().rest_heights)(
        faces.rows, *centre, *shape.half, shape.radius, one_way_slop
    )
    return heights


def lowest_touch(faces: Faces, x: float, shape: Shape) -> Floats:
    """For each face, the height of the centre when the shape touches it from below, or inf if it cannot."""
    return -highest_touch(Faces(faces.rows[:, :4] * (1.0, -1.0, 1.0, -1.0), ()), x, shape)
