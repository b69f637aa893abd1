"""A true capsule or a box against a level, worked out with shapely alone."""

import math

import numpy as np
import shapely

from probe_studio import Capsule
from tests.support.oracle import Level, tilt

NEAR = 2e-4  # A gap this small is a touch. On a slope of 89°, a corner's rounding lowers a box by 0.06 mm.


def box(width, height, at=(0, 0)):
    return Capsule(at, shape="box", size=(width, height))


def capsule(width, height, at=(0, 0)):
    return Capsule(at, shape="capsule", size=(width, height))


def random_body(random, shape):
    width = random.uniform(0.3, 1.2)
    tallness = random.choice((1, 1.5, 2.5, 0.5 if shape == "box" else 1.001))
    return Capsule(shape=shape, size=(width, width * tallness))


def core(body, x, y, up_to=None):
    """The body is all within a radius of this. With `up_to`, it is swept up to that height."""
    (width, height), top = body.size, y if up_to is None else up_to
    if body.shape == "box":
        return shapely.box(x - width / 2, y, x + width / 2, top + height), 0.0
    return shapely.LineString([(x, y + width / 2), (x, top + height - width / 2)]), width / 2


def gap(body, shapes, x, y):
    outline, radius = core(body, x, y)
    return shapely.distance(outline, shapes) - radius


def is_inside(body, shapes, x, y, deeper_than):
    if body.shape == "box":
        return core(body, x, y)[0].buffer(-deeper_than, join_style="mitre").intersects(shapes)
    return gap(body, shapes, x, y) < -deeper_than


def rest_height(body, shapes, x):
    """Of the soles, after falling from above everything."""
    _, low, _, high = shapes.bounds
    low, top = low - body.size.y, high + 1

    def touches(y):
        outline, radius = core(body, x, y, top)
        return shapely.distance(outline, shapes) <= radius

    if not touches(low):
        return None
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if touches(middle) else (low, middle)
    return high


def box_normals(body, colliders, x, y):
    """The normals that a probe may give for a box that rests here. There are none on a wall alone."""
    level, half = Level(colliders, 0), body.size.x / 2
    sole = shapely.LineString([(x - half, y), (x + half, y)])
    touched = [level.faces[index] for index in np.flatnonzero(shapely.distance(level.lines, sole) < NEAR)]
    corners = [end for face in touched for end in (face.a, face.b)]
    on_corner = any(abs(cx - x) < half and math.isclose(cy, y, abs_tol=1e-7) for cx, cy in corners)
    return [face.normal for face in touched if face.standable and tilt(face.normal) < 90] + [
        (0, 1)
    ] * on_corner
