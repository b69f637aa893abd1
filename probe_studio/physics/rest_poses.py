"""Every place where a capsule fits and its feet touch the level.

The centre of such feet lies on a *track*: a line beside a face and, at a corner, an arc for round feet or a
level line for a flat sole. Each track is scanned for where the capsule fits, and the ends of each such
stretch are found by bisection. Those are the creases, wedges and cracks, so they are visited whatever the
step.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.errors import UserError
from probe_studio.physics.faces import Faces
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.tolerances import NOTICEABLE, TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import Vec2

MOST_POSITIONS = 50_000_000
_SCANS_PER_RADIUS = 16
_SHORTEST_TRACK, _TINY_ARC = TOUCHING, 5 * NOTICEABLE
_LEVEL = 1e-12  # Radians.
_WALL_LIFTS = 2.0 ** np.arange(-6, 3)  # Radii, up a wall from its foot.
_BISECTIONS = 44
_BATCH = 20_000  # Scans. It bounds the memory used, and the wait for a cancel.
_LONGEST_TRACK = 2_000  # Scans. A longer face is cut up, so that it fits a batch.


class Tracks(NamedTuple):
    """Along each, from 0 to 1, the contact moves by `travel` and the normal turns by `turn`.

    A box's centre lies `offset` further from the contact than its radius, and that changes by `slide`.
    """

    contact: Floats
    travel: Floats
    angle: Floats  # Of the normal at the start, in radians from +x.
    turn: Floats
    owner: Ints
    offset: Floats
    slide: Floats

    def taken(self, which: Ints | NDArray[np.bool_]) -> "Tracks":
        return Tracks._make(column[which] for column in self)

    def at(self, along: Floats) -> tuple[Floats, Floats]:
        """The contacts and their normals."""
        angles = self.angle + self.turn * along
        normals = np.column_stack([np.cos(angles), np.sin(angles)])
        normals[np.abs(normals) < 1e-15] = 0.0  # So that a level floor is exactly level.
        return self.contact + self.travel * along[:, None], normals

    def centres(self, along: Floats, radius: float) -> Floats:
        contacts, normals = self.at(along)
        return contacts + normals * radius + self.offset + self.slide * along[:, None]

    def lengths(self, radius: float) -> Floats:
        lengths: Floats = np.hypot(*(self.travel + self.slide).T) + self.turn * radius
        return lengths


class RestPoses(NamedTuple):
    """Positions, a row each. Those of one stretch lie in order along one track, where the capsule fits."""

    soles: Floats
    contacts: Floats
    normals: Floats  # The contact's, and then those of the faces that meet there.
    owners: Ints
    stretches: Ints
    on_face: NDArray[np.bool_]

    @property
    def inside_face(self) -> NDArray[np.bool_]:
        borders = np.diff(self.stretches, prepend=-1, append=-1) != 0
        inside: NDArray[np.bool_] = self.on_face & ~borders[:-1] & ~borders[1:]
        return inside

    @property
    def runs(self) -> Ints:
        """Poses with the same number lie side by side inside one face, and so touch the same thing."""
        return np.where(self.inside_face, self.stretches, -1 - np.arange(len(self.stretches)))


def find_rest_poses(
    geometry: Geometry,
    capsule: Capsule,
    step: float,
    within: tuple[Vec2, Vec2] | None = None,
    *,
    up_walls: bool = False,
) -> Iterator[tuple[RestPoses, float]]:
    """Yields batches, each with the fraction of the level that has been covered.

    With the two corners of a box, it leaves out the ground that is well outside that.
    With `up_walls`, the foot of each leaning wall is tried at several heights however long the step is.
    """
    faces = geometry.faces_near(*within) if within else geometry.faces
    half, radius = capsule.parts[0].shape
    tracks, spacing = _tracks(faces, half), min(step, capsule.radius / _SCANS_PER_RADIUS)
    if within:
        tracks = _clipped(tracks, within[0] - (capsule.width,) * 2, within[1] + (capsule.width,) * 2)
    tracks = tracks.taken(tracks.lengths(radius) > _SHORTEST_TRACK)
    if (count := tracks.lengths(radius).sum() / spacing) > MOST_POSITIONS:
        advice = "take a longer step, or " if spacing == step else ""
        limit = f"the limit is {MOST_POSITIONS:,}: {advice}audit a part of it"
        raise UserError(f"this level has {count:,.0f} positions to try; {limit}")
    tracks = _cut_up(tracks, radius, spacing * _LONGEST_TRACK)
    scans = np.ceil(tracks.lengths(radius) / spacing).astype(np.int64) + 2
    batches = np.flatnonzero(np.diff(np.cumsum(scans) // _BATCH)) + 1
    for batch in np.split(np.arange(len(scans)), batches) if len(scans) else ():
        found = _rest_poses(geometry, capsule, step, tracks.taken(batch), scans[batch], up_walls)
        yield found, float(scans[: batch[-1] + 1].sum() / scans.sum())


def _tracks(level: Faces, half: Vec2) -> Tracks:
    level = level[(level.a != level.b).any(axis=1)]
    a, b, owner = level.a, level.b, level.owners
    # A solid's face has one side, on its right, and an open one has two.
    both = ~level.solid
    starts, ends = np.vstack([a, b[both]]), np.vstack([b, a[both]])
    owners = np.concatenate([owner, owner[both]])
    one_way = np.concatenate([level.one_way, level.one_way[both]])
    travel = ends - starts
    angles = np.arctan2(0.0 - travel[:, 0], travel[:, 1])
    offsets = np.sign(travel[:, ::-1] * (1, -1)) * half  # A box leads with the corner that faces the ground.
    faces = Tracks(starts, travel, angles, np.zeros(len(starts)), owners, offsets, np.zeros_like(starts))
    faces = faces.taken((travel[:, 0] < 0) | ((travel[:, 0] == 0) & ~one_way))
    corners = _corners(a, b, owner)
    return _joined(faces, _under_sole(corners, half) if half.x else corners)


def _clipped(tracks: Tracks, low: Vec2, high: Vec2) -> Tracks:
    """Of each track beside a face, the part whose contacts lie in the box."""
    moves = tracks.travel != 0
    crossings = (np.array([[low], [high]]) - tracks.contact) / np.where(moves, tracks.travel, 1.0)
    first = np.where(moves, crossings.min(axis=0), 0.0).max(axis=1, keepdims=True).clip(0, 1)
    last = np.where(moves, crossings.max(axis=0), 1.0).min(axis=1, keepdims=True).clip(first, 1)
    return tracks._replace(
        contact=tracks.contact + tracks.travel * first, travel=tracks.travel * (last - first)
    )


def _joined(*several: Tracks) -> Tracks:
    return Tracks._make(map(np.concatenate, zip(*several, strict=True)))


def _corners(a: Floats, b: Floats, owner: Ints) -> Tracks:
    """Round each vertex, the upward directions that lean away from every face that meets there."""
    vertices, first, which = np.unique(np.vstack([a, b]) @ (1, 1j), return_index=True, return_inverse=True)
    away = np.vstack([b - a, a - b])
    # An edge at the angle e leaves the half-turn from e + 90° to e + 270° free, here within -180° to 360°.
    opens = (np.arctan2(away[:, 1], away[:, 0]) + 1.5 * np.pi) % (2 * np.pi) - np.pi
    low, high = np.zeros(len(vertices)), np.full(len(vertices), np.pi)
    np.maximum.at(low, which, opens)
    np.minimum.at(high, which, opens + np.pi)
    points = np.column_stack([vertices.real, vertices.imag])
    still = np.zeros_like(points)
    return Tracks(points, still, low, high - low, np.tile(owner, 2)[first], still, still)


def _under_sole(corners: Tracks, half: Vec2) -> Tracks:
    """A flat sole slides over each corner that has nothing above it, on each side where the ground drops."""
    rightmost, leftmost = corners.angle - np.pi / 2, corners.angle + corners.turn - np.pi / 2
    is_top, sides = (rightmost <= _LEVEL) & (leftmost >= -_LEVEL), []
    for side, drops in ((1, rightmost < -_LEVEL), (-1, leftmost > _LEVEL)):
        some = corners.taken(is_top & drops)
        sides.append(
            some._replace(
                angle=np.full_like(some.angle, np.pi / 2),
                turn=np.zeros_like(some.turn),
                offset=some.offset + (0.0, half.y),
                slide=some.slide + (side * half.x, 0.0),
            )
        )
    return _joined(*sides)


def _counting(counts: Ints) -> tuple[Ints, Ints]:
    """Each index repeated its count of times, and the number of each repeat."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - np.repeat(np.cumsum(counts) - counts, counts)


def _cut_up(tracks: Tracks, radius: float, longest: float) -> Tracks:
    counts = np.ceil(tracks.lengths(radius) / longest).astype(np.int64)
    index, piece = _counting(counts)
    contact, travel, angle, turn, owner, offset, slide = tracks.taken(index)
    travel, turn, slide = travel / counts[index, None], turn / counts[index], slide / counts[index, None]
    contact, offset = contact + travel * piece[:, None], offset + slide * piece[:, None]
    return Tracks(contact, travel, angle + turn * piece, turn, owner, offset, slide)


def _rest_poses(
    geometry: Geometry, capsule: Capsule, step: float, tracks: Tracks, scans: Ints, up_walls: bool
) -> RestPoses:
    radius, parts = capsule.parts[0].shape.radius, capsule.parts

    def fits(some: Tracks, along: Floats) -> NDArray[np.bool_]:
        return geometry.fitting(parts, some.centres(along, radius), some.owner)

    def edges(places: Ints, side: int) -> Floats:
        """From each scan that fits, towards its neighbour that does not."""
        found = along[places]
        cut = ~at_end[side][places]
        some, good, bad = tracks.taken(track[places[cut]]), found[cut], along[places[cut] + side]
        for _ in range(_BISECTIONS if len(good) else 0):
            middle = (good + bad) / 2
            fit = fits(some, middle)
            good, bad = np.where(fit, middle, good), np.where(fit, bad, middle)
        found[cut] = good
        return found

    track, number = _counting(scans)
    along, at_end = number / (scans[track] - 1), {-1: number == 0, 1: number == scans[track] - 1}
    free = fits(tracks.taken(track), along)
    firsts, lasts = (np.flatnonzero(free & (at_end[side] | ~np.roll(free, -side))) for side in (-1, 1))
    kept, starts, ends = tracks.taken(track[firsts]), edges(firsts, -1), edges(lasts, 1)

    lengths, on_face = (ends - starts) * kept.lengths(radius), kept.turn == 0
    # Round a corner there is a position at the middle too, where an arc is least like its faces.
    steps = np.ceil(lengths / step / (2 - on_face) - 1e-4).astype(np.int64) * (2 - on_face)
    steps = np.where(on_face, np.maximum(steps, 1), np.maximum(steps, 2))
    index, number = _counting(steps + 1)
    along = starts[index] + (ends - starts)[index] * number / steps[index]
    # A tiny arc's own ends are those of its faces, which are visited anyway.
    again = (~on_face & (lengths < min(step, _TINY_ARC)))[index] & ((along <= 0) | (along >= 1 - 1e-12))
    index, along = index[~again], along[~again]
    if up_walls and not capsule.is_box:
        normals = kept.at(starts)[1]
        leans = on_face & (normals[:, 1] > 0) & ~geometry.can_stand_on(kept.owner, normals)
        lifts = radius * _WALL_LIFTS
        wall, lift = np.nonzero(leans[:, None] & (lifts < (lengths / steps)[:, None]))
        share = lifts[lift] / lengths[wall]
        share = np.where(kept.travel[wall, 1] > 0, share, 1 - share)
        index, along = np.append(index, wall), np.append(along, starts[wall] + (ends - starts)[wall] * share)
        order = np.lexsort((along, index))
        index, along = index[order], along[order]
    some = kept.taken(index)
    contacts, normals = some.at(along)
    sides = [some.at(np.full(len(index), end))[1] for end in (0.0, 1.0)]
    soles = some.centres(along, radius) - (0.0, parts[0].lift)
    return RestPoses(soles, contacts, np.hstack([normals, *sides]), some.owner, index, on_face[index])
