"""Controllers that make their own casts, each with one bug of a kind that people report."""

import math
from typing import NamedTuple

from probe_studio import Capsule, Scene
from tests.support.building import line, solid
from tests.support.playing import hold

WIDTH, HEIGHT, FALL = 0.8, 1.0, math.tan(math.radians(30))


def block(name, left, bottom, right, top, **settings):
    return solid(name, (left, bottom), (right, bottom), (right, top), (left, top), **settings)


FLOOR, LEDGE = block("floor", -20, -1, 20, 0), block("ledge", -9, -1, 0, 0)
WALL, PIT = block("wall", 1, 0, 3, 9), block("pit", -9, -6, 9, -5)
RAMP = solid("ramp", (-9, 9 * FALL), (-9, -20), (20, -20), (20, -20 * FALL))

# Each body is put in this. It finds the velocity in x and y, the soles in p, and the flag in on.
FRAME = """
import probe_studio as ps
def controller(world, capsule, state, input, dt, {settings}):
    x, y, p, on = input.move * 6.0, state.velocity.y, state.position, state.grounded
    y = 10.0 if input.jump and on else 0.0 if on else y - 25 * dt
{body}
    return p, (x, y), on
"""
# A sound move of the whole box, which leaves the flag to the bug.
SLIDE = """
    for way, far in (((input.move or 1, 0), abs(x) * dt), ((0, 1 if y > 0 else -1), abs(y) * dt)):
        hit = far and world.box_cast(p + (0, 0.5), (0.8, 1.0), way, far, label="move")
        p += ps.Vec2(*way) * (max(hit.distance - 1e-6, 0) if hit else far)
        y = 0.0 if hit and way[1] else y
"""
FEET = """
    hit = y <= 0 and world.raycast(p + (0, 0.1), ps.DOWN, 0.15, label="feet")
    p, on = (hit.point, True) if hit else (p, False)
"""
MOVE = "    p += (x * dt, y * dt)\n"
ENDLESS = '    on = world.raycast(p + (0, 0.5), ps.DOWN, label="feet").distance < near'


def side_ray(height):
    cast = f'world.raycast(p + (0.38, {height}), (1, 0), 0.12, label="side")'
    return f"    p += (0 if x and {cast} else x * dt, y * dt)" + FEET


class Bug(NamedTuple):
    body: str
    level: list
    start: tuple
    inputs: list
    kind: str
    code: str
    label: str | None  # The label of the cast at fault, if there is such a cast.
    values: dict  # Worked out from the geometry.
    settings: str = ""
    blamed: tuple = ()
    casts: str = "3d"

    @property
    def source(self):
        return FRAME.format(settings=self.settings, body=self.body)

    @property
    def scene(self):
        return Scene(self.level, Capsule(self.start, shape="box", size=(WIDTH, HEIGHT)), casts=self.casts)


BUGS = {
    "a ray that is too short for a slope": Bug(
        MOVE
        + """
    hit = world.raycast(p + (-0.4, 0.1), ps.DOWN, 0.1 + reach, label="feet")
    p, on = (hit.point + (0.4, 0), True) if hit else (p, False)
""",
        [RAMP], (0, 0.4 * FALL), hold(0, 3) + hold(1, 12),
        "lost-ground", "cast-short", "feet", {"length": 0.12, "distance": 0.1 + 0.1 * FALL},
        "reach=0.02, unused=3.0", ("reach",),
    ),
    "no cast when the vertical speed is 0": Bug(
        """
    hit = y < 0 and world.raycast(p + (0, 0.1), ps.DOWN, 0.1 - y * dt, label="feet")
    p, on = (hit.point, True) if hit else (p + (0, y * dt), False)
""",
        [FLOOR], (0, 0), hold(0, 20), "flicker", "no-cast", None, {"direction": (0, -1)},
    ),
    "a ray that starts inside the floor": Bug(
        SLIDE + '    on = bool(world.raycast(p - (0, offset), ps.DOWN, 0.1, label="feet"))',
        [FLOOR], (0, 0), hold(0, 12), "false-air", "cast-starts-inside", "feet", {"depth": 0.03},
        "offset=0.03", ("offset",),
    ),
    "a centre ray at a ledge": Bug(
        SLIDE + '    on = bool(world.raycast(p + (0, 0.1), ps.DOWN, 0.15, label="feet"))',
        [LEDGE, PIT], (0.25, 0), hold(0, 30), "stuck", "cast-beside", "feet", {"by": 0.25},
    ),
    "a check that is wider than the body": Bug(
        SLIDE + '    on = bool(world.overlap_box(p, (width, 0.1), label="sensor"))',
        [FLOOR, WALL], (0.5, 4), hold(1, 40), "false-ground", "cast-too-wide", "sensor", {"by": 0.05},
        "width=0.9", ("width",),
    ),
    "a fall that is faster than the ray is long": Bug(
        """
    hit = world.raycast(p, ps.DOWN, ray, label="feet")
    p, on = (hit.point, True) if hit else (p + (0, -1.5), False)
""",
        [line("floor", (-9, 0), (9, 0)), PIT], (0, 3.25), hold(0, 5),
        "passes-through", "cast-short", "feet", {"length": 0.1, "distance": 0.25}, "ray=0.1", ("ray",),
    ),
    "no cast to the side": Bug(
        MOVE + FEET, [FLOOR, WALL], (0.05, 0), hold(1, 9),
        "overlap", "no-cast", None, {"direction": (1, 0), "gap": 0.05},
    ),
    "a snap that grabs a jump": Bug(
        MOVE
        + """
    hit = world.raycast(p + (0, 0.1), ps.DOWN, snap, label="snap")
    p, on = (hit.point, True) if hit else (p, False)
""",
        [FLOOR], (0, 0), hold(0, 10) + hold(0, 30, jump=True),
        "jump-refused", "cast-pulls", "snap", {"rise": 10 / 60, "length": 0.4}, "snap=0.4", ("snap",),
    ),
    "a ray that reaches too far, so the body hovers": Bug(
        MOVE + '    on = bool(world.raycast(p + (0, 0.5), ps.DOWN, ray, label="feet"))',
        [FLOOR], (0, 0.4), hold(0, 30), "false-ground", "cast-too-far", "feet", {"reach": 0.5, "by": 0.4},
        "ray=1.0", ("ray",),
    ),
    "a ray that finds a one-way platform from beneath": Bug(
        MOVE
        + """
    hit = world.raycast(p + (0, 0.9), ps.DOWN, 0.95, label="feet")
    p, on = (hit.point, True) if hit and not input.jump else (p, False)
""",
        [FLOOR, block("shelf", -2, 1.4, 2, 1.5, one_way=True)], (0, 0), hold(0, 5) + hold(0, 20, jump=True),
        "snap", "cast-hits-one-way", "feet", {},
    ),
    "a ray that takes a steep wall for ground": Bug(
        MOVE
        + """
    hit = world.raycast(p + (0.4, 0.1), ps.DOWN, 0.15, label="toe")
    p, on = (hit.point - (0.4, 0), True) if hit else (p, False)
""",
        [FLOOR, solid("cliff", (0, 0), (1, 0), (1, math.tan(math.radians(85))))],
        (0.1, 0.5 * math.tan(math.radians(85))), hold(0, 30),
        "false-ground", "cast-hits-wall", "toe", {"tilt": 85},
    ),
    "a ledge that gets in between two rays": Bug(
        """
    hits = [world.raycast(p + (0.38, up), (1, 0), 0.02 + x * dt, label="side") for up in (0.1, 0.8)]
    p += (min([x * dt] + [hit.distance - 0.02 for hit in hits if hit]), 0)
"""
        + FEET,
        [FLOOR, block("beam", 1, 0.4, 3, 0.6)], (0.05, 0), hold(1, 9),
        "overlap", "cast-beside", "side", {"by": 0.2},
    ),
    "a foot circle that is too large": Bug(
        MOVE + '    on = bool(world.overlap(p, radius, label="circle"))',
        [FLOOR], (0, 0.3), hold(0, 30),
        "false-ground", "cast-too-far", "circle", {"reach": 0.35, "by": 0.3}, "radius=0.35", ("radius",),
    ),
    "a box cast that starts inside a wall, by the 2D rule": Bug(
        SLIDE + '    on = bool(world.box_cast(p + (0, 0.5), (0.8 + 2 * pad, 1), ps.DOWN, 0.05, label="box"))',
        [FLOOR, WALL], (0.5, 4), hold(1, 40),
        "false-ground", "cast-too-wide", "box", {"by": 0.02}, "pad=0.02", ("pad",), "2d",
    ),
    "a side ray from the middle that forgets the half width": Bug(
        """
    wall = x and world.raycast(p + (0, 0.5), (x, 0), abs(x) * dt, label="side")
    p += (0 if wall else x * dt, 0)
"""
        + FEET,
        [FLOOR, WALL], (0.05, 0), hold(1, 12),
        "overlap", "cast-short", "side", {"length": 0.1, "distance": 0.45},
    ),
    "a ray that is cast after the move, under a thin floor": Bug(
        "    p += (0, -0.9)\n" + FEET,
        [block("plank", -9, -0.1, 9, 0), PIT], (0, 1.1), hold(0, 5),
        "passes-through", "cast-starts-beyond", "feet", {"step": 0.9},
    ),
    "a flag that is set by a hit and never cleared": Bug(
        MOVE + '    on = on or bool(world.raycast(p + (0, 0.1), ps.DOWN, 0.15, label="feet"))\n'
        '    world.raycast(p + (0, 0.1), ps.DOWN, 0.15, label="feet")',
        [LEDGE, PIT], (-0.5, 0), hold(1, 40), "false-ground", "flag-without-hit", "feet", {},
    ),
    "a ray from the waist that lifts the body on to a crate": Bug(
        MOVE
        + """
    hit = world.raycast(p + (0.4, 0.6), ps.DOWN, 0.65, label="toe")
    p, on = (hit.point - (0.4, 0), True) if hit else (p, False)
""",
        [FLOOR, block("crate", 1, 0, 4, 0.5)], (0.05, 0), hold(1, 14),
        "snap", "cast-lifts", "toe", {"lift": 0.5},
    ),
    "a side ray that takes a ramp for a wall": Bug(
        side_ray(0.05),
        [FLOOR, solid("ramp", (1, 0), (20, 0), (20, 19 * FALL))], (0, 0), hold(0, 5) + hold(1, 50),
        "false-wall", "cast-hits-floor", "side", {"tilt": 30},
    ),
    "a side ray under the soles that meets a seam": Bug(
        side_ray(-0.001),
        [block("a", -3, -1, 1, 0), block("b", 1, -1, 9, 0)], (0, 0), hold(0, 5) + hold(1, 50),
        "blocked", "cast-grazes", "side", {"by": 0.001},
    ),
    "a limit that refuses a sound hit": Bug(
        SLIDE + ENDLESS, [FLOOR], (0, 0), hold(0, 30),
        "stuck", "cast-refused", "feet", {"by": 0.5}, "near=0.45, unused=1.0", ("near",),
    ),
    "a limit that accepts a far hit": Bug(
        MOVE + ENDLESS, [FLOOR], (0, 0.4), hold(0, 30),
        "false-ground", "cast-believed", "feet", {"by": 0.4}, "near=1.0", ("near",),
    ),
    "a ray that was ported with y down": Bug(
        SLIDE + '    on = bool(world.raycast(p + (0, 0.1), (0, 1), 0.2, label="feet"))',
        [FLOOR], (0, 0), hold(0, 30), "stuck", "cast-points-up", "feet", {},
    ),
    "a wall ray that sets the grounded flag": Bug(
        SLIDE + '    on = bool(world.raycast(p + (0, 0.5), (1, 0), 0.55, label="wall"))',
        [FLOOR, WALL], (0.5, 4), hold(1, 40), "false-ground", "cast-hits-wall", "wall", {"tilt": 90},
    ),
    "no cast upward in a jump": Bug(
        MOVE + FEET, [FLOOR, block("roof", -9, 1.5, 9, 5)], (0, 0), hold(0, 5) + hold(0, 12, jump=True),
        "overlap", "no-cast", None, {"direction": (0, 1)},
    ),
}  # fmt: skip
