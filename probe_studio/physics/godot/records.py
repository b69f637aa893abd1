"""The tables that pass to and from the kernel. All is in pixels, with y down."""

from typing import NamedTuple

BOX, CAPSULE, CIRCLE = range(3)
POLYGON, SEGMENT, LINK = range(3)  # A link is one segment of a chain.

# The columns of a piece. It has COUNT rows of the vertex table from FIRST on, each a point and the normal of
# the edge that starts there. The links of one chain come together, and have the same SHAPE.
# A piece that moves has a row in the table of poses as its MOVER, and is given about that pose's origin.
KIND, FIRST, COUNT, SHAPE, ONE_WAY, OWNER, MOVER = range(7)
# The columns that follow a piece's box: how deep a one-way piece catches a body, and which way is down to it.
REACH, DOWN_X, DOWN_Y = range(4, 7)
# Two more boxes of a piece that moves start here: its whole shape's, and its own along its turned axes.
SHAPE_BOX, TURNED_BOX, BOUNDS_WIDTH = 7, 11, 15
# A pose is an origin, the origin of one frame before, an angle, and the angle's change in that frame.
ANGLE, TURNED, POSE_WIDTH = 4, 5, 6

# The flags of a body, which are also what a hit is taken for.
FLOOR, WALL, CEILING = 1, 2, 4
PRESSED = 8  # A ceiling that comes down has given the body its speed.
# The switches among the settings.
CONSTANT_SPEED, STOP_ON_SLOPE, BLOCK_ON_WALL, SLIDE_ON_CEILING = 1, 2, 4, 8
# The values of platform_on_leave.
ADD_VELOCITY, ADD_UPWARD_VELOCITY, DO_NOTHING = range(3)

# What a motion test was made for.
SLIDE, SNAP, LENIENT_SNAP, CARRY = range(4)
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
    IS_PRESSED,
) = range(12)

NOTHING = -1  # In place of a piece, or of a mover.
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
