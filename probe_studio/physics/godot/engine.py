"""One frame of a CharacterBody2D in a scene. Godot's side is in pixels with y down, and ours in metres."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.errors import SceneError
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.godot import records
from probe_studio.physics.godot.loader import load_move_and_slide
from probe_studio.physics.godot.patches import Mover, Patch, mover_of, patch_around
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import Pair, new_tuple

_MOST_ROOM = 1e18  # Pixels. The square of a longer motion is more than a float32 holds.
_USUAL_MOTIONS = 2.5  # Most frames stay within this many motions of their start. The others are run again.
_NO_POSES = np.empty((0, records.POSE_WIDTH), np.float32)


class Body(NamedTuple):
    """The shape and the settings, in the order in which the kernel takes them."""

    kind: int
    half_width: float
    half_height: float
    safe_margin: float
    floor_snap_length: float
    limit: float  # The steepest floor, in radians.
    switches: int
    max_slides: int
    platform_on_leave: int

    @property
    def margin(self) -> float:
        """The margin as Godot uses it."""
        return max(self.safe_margin, records.LEAST_MARGIN)

    @property
    def snap_length(self) -> float:
        """The snap's length as Godot uses it."""
        return max(self.floor_snap_length, self.safe_margin)

    @property
    def max_angle(self) -> float:
        """floor_max_angle, in degrees."""
        return round(math.degrees(self.limit - records.ANGLE_ALLOWANCE), 9)


class Frame(NamedTuple):
    test_count: int
    flags: int
    x: float
    y: float
    velocity_x: float
    velocity_y: float
    normal_x: float
    normal_y: float
    platform_piece: int
    kept_x: float  # The velocity that the body keeps of a platform that it has left.
    kept_y: float
    log: NDArray[np.float32]
    patch: Patch

    @property
    def on_floor(self) -> bool:
        return bool(self.flags & records.FLOOR)

    @property
    def on_wall(self) -> bool:
        return bool(self.flags & records.WALL)

    @property
    def on_ceiling(self) -> bool:
        return bool(self.flags & records.CEILING)

    @property
    def platform(self) -> int | None:
        """The index of the last floor or wall that the frame met. Only a collider that moves counts."""
        pieces, piece = self.patch.pieces, self.platform_piece
        if (
            not self.patch.movers
            or piece == records.NOTHING
            or pieces[piece, records.MOVER] == records.NOTHING
        ):
            return None
        return int(pieces[piece, records.OWNER])

    @property
    def tests(self) -> list[records.Test]:
        return [records.read_test(row) for row in self.log[: self.test_count].tolist()]

    @property
    def last_hit(self) -> records.Contact:
        return records.Contact._make(self.log[self.test_count - 1, records.HIT_COLUMN :].tolist())

    def owner_of(self, contact: records.Contact) -> int:
        return int(self.patch.pieces[int(contact.piece), records.OWNER])


def body_of(capsule: Capsule, scale: float, *settings: float) -> tuple[Body, float]:
    """The body, and the height in metres of its centre above the soles. See `_body` for the settings."""
    return _body(capsule.shape, capsule.radius, capsule.spheres, capsule.size, scale, *settings)


@lru_cache(16)
def _body(
    shape: str,
    radius: float,
    spheres: tuple[float, ...],
    size: Pair | None,
    scale: float,
    floor_snap_length: float,
    floor_max_angle: float,
    safe_margin: float,
    floor_constant_speed: bool = False,
    floor_stop_on_slope: bool = True,
    floor_block_on_wall: bool = True,
    slide_on_ceiling: bool = True,
    max_slides: int = 4,
    platform_on_leave: int = records.ADD_VELOCITY,
) -> tuple[Body, float]:
    width, height = size or (2 * radius, max(spheres) - min(spheres) + 2 * radius)
    half_width, half_height = (float(np.float32(each * scale / 2)) for each in (width, height))
    kind = records.BOX if shape == "box" else records.CAPSULE if half_height > half_width else records.CIRCLE
    switches = (
        records.CONSTANT_SPEED * bool(floor_constant_speed)
        | records.STOP_ON_SLOPE * bool(floor_stop_on_slope)
        | records.BLOCK_ON_WALL * bool(floor_block_on_wall)
        | records.SLIDE_ON_CEILING * bool(slide_on_ceiling)
    )
    limit = math.radians(floor_max_angle) + records.ANGLE_ALLOWANCE
    lengths = half_width, half_height, safe_margin * scale, floor_snap_length * scale
    lift = height / 2 if size else (min(spheres) + max(spheres)) / 2
    return Body(kind, *lengths, limit, switches, int(max_slides), int(platform_on_leave)), lift


def move(
    geometry: Geometry,
    scale: float,
    body: Body,
    dt: float,
    at: Pair,
    velocity: Pair,
    was: bool,
    normal: Pair,
    carrier: int | None = None,
    trail: Pair = (0.0, 0.0),
) -> Frame:
    """`was` and `normal` are the floor flag and the floor normal of the frame before.

    `carrier` is the index of the moving collider that takes the body along. `trail` leads from `at` back to
    where the frame before began.
    """
    log, kernel = np.empty((body.max_slides + 2, records.RECORD_WIDTH), np.float32), load_move_and_slide()
    motion = math.hypot(*velocity) * dt + body.floor_snap_length + 2 * body.safe_margin
    room = 1.125 * max(body.half_width, body.half_height) + _USUAL_MOTIONS * motion
    while room < _MOST_ROOM:
        patch = patch_around(geometry, scale, *at, room)
        vertices, pieces, bounds, movers = patch
        poses, row = _NO_POSES, records.NOTHING
        if carrier is not None:
            row = next((row for row, each in enumerate(movers) if each.owner == carrier), len(movers))
            movers += (
                (mover_of(geometry, carrier),) if row == len(movers) else ()
            )  # A script has moved it away.
        if movers:
            poses = np.array([_pose(each, geometry.time, dt, scale) for each in movers], np.float32)
        found = kernel(
            vertices, pieces, bounds, poses, log, room, *body, dt, *at, *velocity, was, *normal, row, *trail
        )
        if found[0]:
            return new_tuple(Frame, (*found, log, patch))
        room *= 2
    raise SceneError(
        f"the velocity is ({velocity[0]:g}, {velocity[1]:g}) px/s, which move_and_slide cannot take"
    )


def _pose(mover: Mover, time: float, dt: float, scale: float) -> tuple[float, ...]:
    """A row of the kernel's table of poses. A static body that is moved has no velocity."""
    _, motion, (x, y) = mover
    _, dx, dy, degrees = now = motion.key_at(time)
    _, old_dx, old_dy, old_degrees = motion.key_at(time - dt) if motion.carries else now
    angle, turned = -math.radians(degrees % 360), math.radians(math.remainder(old_degrees - degrees, 360))
    return (x + dx) * scale, -(y + dy) * scale, (x + old_dx) * scale, -(y + old_dy) * scale, angle, turned
