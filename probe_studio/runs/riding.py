"""Which platform each frame rides, and how far that moved under it."""

from collections.abc import Iterator

import numpy as np

from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import RESTING
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import Hit
from probe_studio.physics.moving import SIGNS
from probe_studio.runs.frames import Channel, Frames, has, position_at, travels_of
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags
from probe_studio.runs.terrain import FLUSH, is_floor, moved_in_frame
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider, Floats, Ints, Scene
from probe_studio.scene.vector import ORIGIN, Vec2


def are_by_platforms(setup: Setup, frames: Frames, touch: float) -> tuple[Flags, Flags]:
    """Can a platform ever come near the body, or between it and the ground that its gap was measured to?

    The second flags say where one is within `touch` of those, in that frame or as the setup's world has it.
    """
    geometry, capsule = setup.world.geometry, setup.scene.capsule
    platforms = geometry.platforms
    assert platforms
    (xs, ys), margin = frames["position"].T, max(capsule.width, capsule.height)
    lowest = ys - np.nan_to_num(frames["gap"], nan=np.inf)
    # A box meets the body, or the space beneath it, if these are at least its own, signed likewise.
    limits = np.column_stack([xs + capsule.width / 2, ys + capsule.height, capsule.width / 2 - xs, -lowest])
    ranges, (near, close) = platforms.ranges * SIGNS - margin, np.zeros((2, len(frames)), bool)
    for platform in np.flatnonzero((ranges <= limits.max(axis=0)).all(axis=1)).tolist():
        if len(some := np.flatnonzero((ranges[platform] <= limits).all(axis=1))):
            boxes = platforms.boxes_at(platform, np.append(frames["level_time"][some], geometry.time))
            boxes, near[some] = boxes * SIGNS - touch, True
            close[some] |= (boxes[:-1] <= limits[some]).all(axis=1) | (boxes[-1] <= limits[some]).all(axis=1)
    return near, close


def posings(setup: Setup, frames: Frames, indices: Ints) -> Iterator[tuple[Setup, Ints]]:
    """Groups frames by the level that they met. Each group is given as places in `indices`."""
    near = frames["by_platform"][indices]
    if not near.all():
        yield setup, np.flatnonzero(~near)
    for place in np.flatnonzero(near).tolist():
        yield setup.at(float(frames["level_time"][indices[place]])), np.array([place])


def measure_ride(posed: Setup, frame: Frames, before: Vec2, under: Hit | None, touch: float) -> None:
    """Fills in one frame's `platform`, `carry` and `pushed`. Its `platform` is at first the last one ridden.

    `under` is what the feet rest on, if anything, and the body touches all that is within `touch`.
    """
    geometry, body, position = posed.world.geometry, posed.scene.capsule, Vec2(*frame["position"].tolist())
    floors, sides, carry = dict[int, Vec2](), list[tuple[Vec2, Vec2]](), ORIGIN
    if under and (owner := geometry.owner_of(under)) is not None:
        floors[owner] = moved_in_frame(posed, under.collider, under.point)
    for part, _, point, outward, *_, owner in geometry.faces_touched(body.parts, position, touch):
        collider, normal = geometry.colliders[owner], Vec2(*outward)
        moved = moved_in_frame(posed, collider, point)
        if floors and part == 0 and is_floor(posed, normal, collider):
            floors.setdefault(owner, moved)
        if not collider.one_way or (part == 0 and normal.y > 0):
            sides.append((moved, normal))
    travel, own = position - before, Vec2(*frame["velocity"].tolist()) * posed.dt
    if floors:
        # Feet that are on two floors at once ride whichever they kept to.
        step = travel - (own.x * bool(frame["move"]), 0.0)
        owner = min(floors, key=lambda each: (step - floors[each]).length)
        floor, carry = geometry.colliders[owner], floors[owner]
        frame["platform"] = (owner + 1) * bool(floor.motion)
        sides = [each for each in sides if each[0] != carry]
        if floor.motion and floor.motion.turns:
            # Each controller keeps another point of the body fixed to a turning floor, and any will do.
            top = position + (0.0, body.height + body.width)
            slack = (moved_in_frame(posed, floor, top) - moved_in_frame(posed, floor, position)).length
            carry += (min(max(step.x - carry.x, -slack), slack), 0.0)
    elif frame["platform"] and not posed.controller.is_rigid_body:
        carry = _parting_carry(posed, int(frame["platform"]) - 1, before, travel - own, touch)
    if not has(frame, Channel.CARRY):
        frame["carry"] = carry
    frame["pushed"] = any((moved - carry).dot(normal) > FLUSH for moved, normal in sides)


def _parting_carry(posed: Setup, owner: int, before: Vec2, unexplained: Vec2, touch: float) -> Vec2:
    """A frame that ends in the air may have begun with a carry, which its own velocity does not explain."""
    geometry, feet = posed.world.geometry, posed.scene.capsule.parts[:1]
    if unexplained.length <= FLUSH:
        return ORIGIN
    moved = geometry.colliders[owner].displacement(before, geometry.time - posed.dt, geometry.time)
    was_on = any(
        met[-1] == owner
        for met in geometry.faces_touched(feet, before + moved, touch + posed.scene.capsule.radius / 2)
    )
    return moved if was_on and (unexplained - moved).length < unexplained.length else ORIGIN


def with_platforms_renumbered(frames: Frames, old: tuple[Collider, ...], edited: Geometry) -> Frames:
    """A copy whose frames name their platforms in the edited level. One that has gone or stopped is none."""
    copy, new = frames.copy(), edited.colliders
    for number in np.unique(frames["platform"][frames["platform"] > 0]).tolist():
        index = number - 1
        if len(new) != len(old):
            index = next((place for place, each in enumerate(new) if each is old[index]), len(new))
        copy["platform"][frames["platform"] == number] = index + 1 if edited.moving_collider(index) else 0
    return copy


def may_have_brushed(setup: Setup, frames: Frames, index: int, carry: Vec2 = ORIGIN) -> bool:
    """Could the body have touched, at some moment of a frame, what went by a ground that moved by `carry`?"""
    posed, position = setup.at(float(frames["level_time"][index])), position_at(frames, index)
    geometry, body = posed.world.geometry, setup.scene.capsule
    travel = (position - position_at(frames, max(index - 1, 0))).length + RESTING
    return any(
        gap <= travel + moved.length and moved.length > FLUSH
        for _, gap, point, *_, owner in geometry.faces_touched(body.parts, position, travel + body.height)
        for moved in [moved_in_frame(posed, geometry.colliders[owner], point) - carry]
    )


def carried(run: Run, index: int, to: int) -> Vec2:
    """Where a frame's position is by another frame, if it keeps its place on the platform that it rides."""
    frames, position = run.frames, position_at(run.frames, index)
    platform = run.platform_at(index) if frames["by_platform"][index] else None
    return moved_with(run, platform, position, index, to) if platform else position


def moved_with(run: Run, collider: Collider, point: Vec2, start: int, end: int) -> Vec2:
    """Where the bit of a collider that is at `point` in one frame has got to by another."""
    if not collider.motion:
        return point
    return point + collider.displacement(point, *run.frames["level_time"][[start, end]].tolist())


def own_velocities(run: Run) -> Floats:
    """Over the ground. Only a rigid body's velocity takes in that of its platform."""
    frames, setup = run.frames, run.setup
    velocities: Floats = frames["velocity"]
    return velocities - frames["carry"] / setup.dt if setup.controller.is_rigid_body else velocities


def are_on_turning(run: Run) -> Flags:
    """Which frames ride a platform that turns, or have just left one."""
    ridden, colliders = run.frames["platform"], run.setup.scene.colliders
    if not ridden.any():
        return np.zeros(len(ridden), bool)
    owners = np.unique(ridden[ridden > 0]).tolist()
    return np.isin(
        ridden, [each for each in owners if (motion := colliders[each - 1].motion) and motion.turns]
    )


def are_on_body(scene: Scene, frames: Frames, path: str) -> Flags:
    """Which measured frames rest on the game's body that has this path."""
    ridden = np.unique(frames["platform"][frames["platform"] > 0]).tolist()
    own = [each for each in ridden if (body := scene.colliders[each - 1].may_move) and body.path == path]
    on: Flags = np.isin(frames["platform"], own) & (frames["carry"].any(axis=1) | frames["grounded"])
    return on


def correct_carry(frames: Frames, on: Flags, now: Floats, before: Floats, body: Capsule) -> None:
    """A game's poses, as origins and degrees, give the carry. By the keys alone a body would creep."""
    feet, origin, earlier = (each[:, 0] + 1j * each[:, 1] for each in (frames["position"], now, before))
    back = np.exp(1j * np.radians(before[:, 2] - now[:, 2]))
    carry = feet - earlier - (feet - origin) * back
    slack = np.abs(back - 1) * (body.height + body.width) * (frames["move"] == 0)  # As in `measure_ride`.
    carry += np.clip(travels_of(frames)[:, 0] - carry.real, -slack, slack)
    on = on & np.isfinite(carry)
    frames["carry"][on] = np.column_stack([carry.real, carry.imag])[on]
