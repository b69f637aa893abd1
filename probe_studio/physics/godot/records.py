"""The tables that pass to and from the kernel. All is in pixels, with y down."""

from typing import NamedTuple

BOX, CAPSULE, CIRCLE = range(3)
POLYGON, SEGMENT, LINK = range(3)  # A link is one segment of a chain.

# The columns of a piece. It has COUNT rows of the vertex table from FIRST on, each a point and the normal of
# the edge that starts there. The links of one chain come together, and have the same SHAPE.
KIND, FIRST, COUNT, SHAPE, ONE_WAY, OWNER = range(6)

# The flags of a body, which are also what a hit is taken for.
FLOOR, WALL, CEILING = 1, 2, 4
# The switches among the settings.
CONSTANT_SPEED, STOP_ON_SLOPE, BLOCK_ON_WALL, SLIDE_ON_CEILING = 1, 2, 4, 8

# What a motion test was made for.
SLIDE, SNAP, LENIENT_SNAP = range(3)
# The rule that decided what followed a slide.
(
    FREE,
    FOLLOWS_SLOPE,
    STOPS_ON_SLOPE,
    ARRIVES,
    PRESSES_ON_WALL,
    STOPS_AT_WALL,
    FALLS_ALONG_WALL,
    KEEPS_SPEED,
    SLIDES_ALONG,
    TRIES_AGAIN,
    STOPS_RISING,
) = range(11)

NOTHING = -1  # In place of a piece.
ANGLE_ALLOWANCE = 0.01  # Radians, which Godot adds to floor_max_angle.
LEAST_MARGIN = 1e-4


class Contact(NamedTuple):
    piece: float
    x: float
    y: float
    normal_x: float
    normal_y: float
    depth: float  # The depth includes the margin.


class Test(NamedTuple):
    """One motion test of a frame, and what came of it."""

    purpose: float
    rule: float
    taken_for: float
    cast: float  # How far the cast went.
    start: tuple[float, float]
    motion: tuple[float, float]
    recovered: tuple[float, float]  # Where the recovery put the body, before the motion.
    end: tuple[float, float]
    left: tuple[float, float]  # The motion for the next slide.
    overlap: Contact  # The deepest contact that the recovery started from.
    hit: Contact


HIT_COLUMN, RECORD_WIDTH = 20, 26


def read_test(row: list[float]) -> Test:
    start, motion, recovered, end, left = zip(row[4:14:2], row[5:14:2], strict=True)
    overlap, hit = Contact(*row[14:HIT_COLUMN]), Contact(*row[HIT_COLUMN:])
    return Test(row[0], row[1], row[2], row[3], start, motion, recovered, end, left, overlap, hit)
