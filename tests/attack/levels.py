"""Seeded levels, built from left to right out of sections that are sized for one body."""

import math
from itertools import pairwise

import numpy as np

from probe_studio import Collider


class Builder:
    """`line` is the top of the ground. Each section begins and ends with level ground."""

    def __init__(self, rng, width, height, steepest):
        self.rng, self.width, self.height, self.steepest = rng, width, height, steepest
        self.line, self.things, self.sections = [(0.0, 0.0)], [], []
        self.flat()

    @property
    def end(self):
        return self.line[-1]

    def go(self, across, up=0.0):
        self.line.append((self.end[0] + across, self.end[1] + up))

    def flat(self, widths=None):
        self.go(self.width * (widths or self.rng.uniform(2.5, 4)))

    def add(self, section):
        """Returns where the section begins and ends."""
        first = self.end
        section(self)
        last = self.end
        self.flat()
        self.sections.append(section.__name__)
        return first, last

    def block(self, name, left, bottom, right, top, **settings):
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        self.things.append(Collider(name, corners, closed=True, **settings))

    def ramp(self, degrees, widths):
        self.go(widths * self.width, widths * self.width * math.tan(math.radians(degrees)))

    def colliders(self, form):
        """The ground is one `solid`, a hollow `loop`, or an open `line`."""
        bottom = min(y for _, y in self.line) - 2 * self.height
        # A straight run has no vertices inside it, as in a merged tile map.
        threes = zip(self.line, self.line[1:], self.line[2:], strict=False)
        line = [self.line[0], *(b for a, b, c in threes if not a[1] == b[1] == c[1]), self.end]
        outline = [*line, (self.end[0], bottom), (0.0, bottom)]
        if form == "blocks":
            ground = [
                Collider(f"tile {number}", [a, b, (b[0], bottom), (a[0], bottom)], closed=True)
                for number, (a, b) in enumerate(pairwise(self.line))
                if a[0] != b[0]
            ]
        else:
            points = {"solid": outline, "loop": [*outline, outline[0]], "line": line}[form]
            ground = [Collider("ground", points, closed=form == "solid")]
        return ground + self.things


def slope(level):
    level.ramp(level.rng.choice((-1, 1)) * level.rng.uniform(5, level.steepest), level.rng.uniform(3, 6))


def hill(level):
    (x, y), length = level.end, level.width * level.rng.uniform(7, 11)
    # The steepest gradient of this wave is π times its height over its length.
    height = level.rng.choice((-1, 1)) * length * math.tan(math.radians(level.steepest)) / math.pi
    height *= level.rng.uniform(0.3, 1)
    shares = np.linspace(0, 1, level.rng.randint(7, 21))[1:]
    level.line += [
        (x + length * each, y + height * round(math.sin(math.pi * each) ** 2, 12)) for each in shares
    ]


def crest(level):
    side = level.rng.choice((-1, 1))
    for way in (side, -side):
        level.ramp(way * level.rng.uniform(5, level.steepest), level.rng.uniform(2, 4))


def steps(level):
    rise = level.rng.choice((-1, 1)) * level.height * level.rng.uniform(0.55, 0.9)
    for _ in range(level.rng.randint(1, 2)):
        level.flat(level.rng.uniform(1.5, 3))
        level.go(0, rise)


def wall(level):
    level.go(0, level.rng.choice((-1, 1)) * level.height * level.rng.uniform(2.5, 4))


def pit(level):
    depth = level.height * level.rng.uniform(1, 3)
    level.go(0, -depth)
    level.flat(level.rng.uniform(1.5, 3))
    level.go(0, depth)


def tiles(level):
    for _ in range(level.rng.randint(3, 6)):
        level.flat(1.25)


def prop(level):
    """A boulder, sunk to its middle, so that no crack is left under it."""
    (x, y), radius = level.end, level.height * level.rng.uniform(0.7, 1.2)
    turns = np.linspace(0, math.pi, level.rng.choice((9, 13, 17)))
    rim = [(x + radius - radius * math.cos(each), y + radius * math.sin(each)) for each in turns]
    level.things.append(Collider("boulder", [*rim, (x + radius, y - radius / 2)], closed=True))
    level.go(2 * radius)


def post(level):
    (x, y), top = level.end, level.height * level.rng.uniform(0.6, 1.5)
    level.things.append(Collider("post", [(x, y), (x, y + top)]))
    level.flat()


def roof(level):
    (x, y), room = level.end, level.height * level.rng.choice((1.0, 1.1, 1.3, 1.7, 2.2))
    level.flat()
    level.block("roof", x, y + room, level.end[0], y + room + level.height * level.rng.uniform(0.3, 1))


def shelf(level):
    (x, y), top = level.end, level.height * level.rng.uniform(1.2, 1.5)
    level.flat()
    if level.rng.random() < 0.5:
        level.things.append(Collider("shelf", [(x, y + top), (level.end[0], y + top)], one_way=True))
    else:
        level.block("shelf", x, y + top - level.height / 8, level.end[0], y + top, one_way=True)


def sealed_room(level):
    """The room has a lip and a wedge that would be findings, if a player could get in."""
    (x, y), width, height = level.end, level.width, level.height
    inside = [(0, 0), (2, 0), (2, 0.05), (4, 0.05), (5, -2), (6, 0.05), (6, 2), (0, 2), (0, 0)]
    level.things.append(Collider("vault", [(x + a * width, y + (12 + b) * height) for a, b in inside]))
    level.flat()


LEVEL_SECTIONS = (steps, wall, pit, tiles, post, roof, shelf)
SLOPING_SECTIONS = (slope, hill, crest, prop, sealed_room)
