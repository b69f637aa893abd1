"""The stretches of ground that a body can stand on, and the pits where it cannot."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from probe_studio.audit.progress import Progress
from probe_studio.audit.reachability import are_in_reach
from probe_studio.common.caching import memoize_by_identity
from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import are_clear
from probe_studio.physics.rest_poses import find_rest_poses
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.physics.world import World
from probe_studio.runs.spans import Flags
from probe_studio.runs.terrain import LIP, floor_limit
from probe_studio.scene.model import Collider, Floats, Scene
from probe_studio.scene.vector import ANGLE_SLOP, Vec2

Box = tuple[Vec2, Vec2]  # The bottom left and the top right.

# The first columns of a pose, which are the fields of `Walkway`.
_X, _Y, _SLOPE = range(3)
_WALL_TOP, _OUT_OF_JUMP = 6.0, 2.5  # Widths of the body, and heights of its jump, which may be a double one.
_POSES_PER_RADIUS = 4
_CLEARANCE = 0.02  # Of the body's height. With less room, an engine's margins push it from both sides.


class Walkway(NamedTuple):
    """Unbroken ground, as the poses of a body at rest on it, from left to right."""

    xs: Floats
    ys: Floats
    slopes: Floats  # Degrees, which are positive where the ground rises to the right.
    owners: Floats
    on_face: Floats

    def end(self, direction: int) -> float:
        return float(self.xs[-1 if direction > 0 else 0])

    @property
    def length(self) -> float:
        return self.end(1) - self.end(-1)

    def at(self, x: float) -> Vec2:
        return Vec2(x, float(np.interp(x, self.xs, self.ys)))


class WalkableGround(NamedTuple):
    walkways: list[Walkway]
    pits: list[Vec2]  # The soles, where the body is wedged between two sides that are too steep.
    # The metres of ground that are left out, since the body cannot get there, or only just fits.
    out_of_reach: float
    too_tight: float


def without_platforms(setup: Setup) -> Setup:
    if not setup.world.geometry.platforms:
        return setup
    scene, world = _still_part(setup.scene.colliders, setup.scene.casts)
    return replace(setup, scene=replace(setup.scene, colliders=scene.colliders), world=world)


@memoize_by_identity
def _still_part(colliders: tuple[Collider, ...], casts: str) -> tuple[Scene, World]:
    scene = Scene(tuple(each for each in colliders if not each.motion), casts=casts)
    return scene, World(scene)


def walkable_ground(setup: Setup, within: Box | None, progress: Progress) -> WalkableGround:
    geometry, capsule = setup.world.geometry, setup.scene.capsule
    tight = list[Floats]()
    step, pieces, feet = capsule.radius / _POSES_PER_RADIUS, list[Floats](), list[Floats]()
    for poses, covered in find_rest_poses(geometry, capsule, step, within):
        normals = poses.normals[:, :2]
        slopes = np.degrees(np.arctan2(-normals[:, 0], normals[:, 1]))
        rows = np.column_stack([poses.soles, slopes, poses.owners, poses.on_face])
        owners, places = np.unique(poses.owners, return_inverse=True)
        limits = np.array([floor_limit(setup, geometry.colliders[owner]) for owner in owners.tolist()])
        firm = np.abs(slopes) <= np.minimum(limits[places] + ANGLE_SLOP, 90 - ANGLE_SLOP)
        low, high = within or (-np.inf, np.inf)
        wanted = np.logical_and.reduce((poses.soles >= low) & (poses.soles <= high), axis=1)
        wanted &= ~np.array([geometry.colliders[owner].endless for owner in owners.tolist()], bool)[places]
        roomy = has_room(setup, poses.soles)
        breaks = np.flatnonzero(np.diff(poses.stretches * 8 + roomy * 4 + firm * 2 + wanted, prepend=-1))
        for first, piece in zip(breaks.tolist(), np.split(rows, breaks[1:]), strict=False):
            if wanted[first] and firm[first]:
                (pieces if roomy[first] else tight).append(
                    piece if piece[0, _X] <= piece[-1, _X] else piece[::-1]
                )
            elif wanted[first]:
                feet.append(piece[piece[:, _Y].argmin()])
        progress(covered)
    walkways, pits = list(_joined(pieces, step, LIP * capsule.height)), _wedges(feet)
    walkways = [each for each in walkways if each.length > _clearance(setup) or not _is_slot(setup, each)]
    samples = [np.column_stack(each[:2])[[0, len(each.xs) // 2, -1]] for each in walkways]
    reached = are_in_reach(setup.scene, geometry, samples + [np.array([each]) for each in pits])
    return WalkableGround(
        list(compress(walkways, reached)),
        list(compress(pits, reached[len(walkways) :])),
        sum(each.length for each, flag in zip(walkways, reached, strict=False) if not flag),
        sum(each.length for each in _joined(tight, step, LIP * capsule.height) if each.length > step),
    )


def without_wall_tops(setup: Setup, ground: WalkableGround, jump_height: float) -> WalkableGround:
    """The walls that close a level at its two ends have narrow tops, far above all ground near them."""
    body, walkways = setup.scene.capsule, ground.walkways
    lefts, rights, tops = np.reshape(
        [(each.end(-1), each.end(1), each.ys.max()) for each in walkways], (-1, 3)
    ).T
    outer = (lefts <= lefts.min(initial=np.inf) + body.width) | (
        rights >= rights.max(initial=-np.inf) - body.width
    )
    outer &= rights - lefts <= _WALL_TOP * body.width
    left_out, rise = np.zeros(len(walkways), bool), _OUT_OF_JUMP * jump_height
    for index in np.flatnonzero(outer).tolist():
        near = ~outer & (lefts < rights[index] + 2 * rise) & (rights > lefts[index] - 2 * rise)
        left_out[index] = tops[index] > tops[near].max(initial=body.position.y) + rise
    return ground._replace(
        walkways=list(compress(walkways, ~left_out)),
        out_of_reach=ground.out_of_reach + float((rights - lefts)[left_out].sum()),
    )


def has_room(setup: Setup, soles: Floats) -> Flags:
    return are_clear(setup.world.geometry, setup.scene.capsule, soles + (0.0, _clearance(setup)), 0.0)


def _clearance(setup: Setup) -> float:
    return max(_CLEARANCE * setup.scene.capsule.height, 4 * setup.probe.skin(setup.scene))


def ends_at_wall(setup: Setup, walkway: Walkway, direction: int) -> bool:
    """Would the body be inside the level, if it went a little further?"""
    capsule = setup.scene.capsule
    beyond = walkway.at(walkway.end(direction)) + (direction * capsule.radius / 4, NOTICEABLE)
    return any(
        setup.world.geometry.overlap(shape, beyond + (0.0, lift), one_way_too=False)
        for shape, lift in capsule.parts
    )


def _is_slot(setup: Setup, walkway: Walkway) -> bool:
    return all(ends_at_wall(setup, walkway, direction) for direction in (1, -1))


def _joined(pieces: list[Floats], across: float, up: float) -> Iterator[Walkway]:
    """A sweep from left to right, in which each piece goes on the open chain that it starts on."""
    chains, still_open = list[list[Floats]](), list[list[Floats]]()
    for piece in sorted(pieces, key=lambda each: (each[0, _X], each[0, _Y])):
        x, y = piece[0, :2].tolist()
        still_open = [chain for chain in still_open if chain[-1][-1, _X] >= x - across]
        for chain in still_open:
            last = chain[-1]
            if abs(np.interp(x, last[:, _X], last[:, _Y]) - y) <= up:
                if len(further := piece[piece[:, _X] > last[-1, _X]]):
                    chain.append(further)
                break
        else:
            chains.append([piece])
            still_open.append(chains[-1])
    return (Walkway(*np.ascontiguousarray(np.vstack(chain).T)) for chain in chains)


def _wedges(feet: list[Floats]) -> list[Vec2]:
    """Of the lowest poses on sides that are too steep, those where a left side meets a right one."""
    import shapely

    rows = np.reshape(feet, (-1, len(Walkway._fields)))
    lefts, rights = rows[rows[:, _SLOPE] < 0], rows[rows[:, _SLOPE] > 0]
    tree = shapely.STRtree(np.asarray(shapely.points(rights[:, :2])))
    left, right = tree.query(np.asarray(shapely.points(lefts[:, :2])), "dwithin", NOTICEABLE)
    # Two upright walls hold nothing up.
    leaning = rights[right, _SLOPE] - lefts[left, _SLOPE] < 180 - ANGLE_SLOP
    return sorted({Vec2(*each) for each in lefts[left[leaning], :2].tolist()})
