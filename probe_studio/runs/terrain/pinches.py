"""Two colliders that close on a body from opposite sides."""

from itertools import combinations
from typing import NamedTuple

from probe_studio.physics.faces import face_met
from probe_studio.physics.tolerances import TOUCHING
from probe_studio.runs.frames import position_at
from probe_studio.runs.run import Run
from probe_studio.runs.terrain import moved_in_frame
from probe_studio.runs.terrain.walls import touch_distance
from probe_studio.scene.model import Collider
from probe_studio.scene.vector import Vec2

LEAD = 2  # Frames. A body may be squeezed out as soon as it is pinched, so the frames before are looked at.
_SUNK = 0.1  # Radii. Soles that are no deeper in a floor still stand on it.
_OPPOSED = -0.7  # The cosine between two normals. A wider wedge pushes the body out along its sides.


class Pinch(NamedTuple):
    platform: Collider  # Of the two, it comes on the faster.
    other: Collider
    direction: Vec2  # From the platform to the body.
    speed: float  # How fast the two close.


def pinch_at(run: Run, index: int) -> Pinch | None:
    """A fast platform is deep in the body at once, so it is also tried from where it was a frame before."""
    setup, position = run.setup_at(index), position_at(run.frames, index)
    geometry, margin = setup.world.geometry, touch_distance(setup, run.frames[index : index + 1])
    soles = position.y + margin + min(float(run.frames["depth"][index]), _SUNK * setup.scene.capsule.radius)
    for posed in (setup, setup.at(geometry.time - setup.dt)):
        sides = []
        for met in posed.world.geometry.faces_touched(setup.scene.capsule.parts, position, margin):
            part, _, point, outward, *_, owner = met
            face, normal = face_met(met, geometry.colliders[owner]), Vec2(*outward)
            # Flat soles touch the ends of their floor, and no face presses on what is behind it.
            is_underfoot = abs(normal.x) > abs(normal.y) and max(face.a.y, face.b.y) <= soles
            is_behind = face.solid and face.normal.dot(normal) < 0
            if not (is_underfoot or is_behind) and (
                not face.collider.one_way or (part == 0 and normal.y > 0)
            ):
                sides.append((moved_in_frame(setup, face.collider, point).dot(normal), normal, face.collider))
        for one, other in combinations(sorted(sides, key=lambda each: -each[0]), 2):
            if one[2] is not other[2] and one[1].dot(other[1]) < _OPPOSED and one[0] + other[0] > TOUCHING:
                return Pinch(one[2], other[2], one[1], (one[0] + other[0]) / setup.dt)
    return None
