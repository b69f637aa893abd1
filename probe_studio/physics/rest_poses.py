"""Every place where a capsule fits and its feet touch the level.

The centre of such feet lies on a *track*: a line one radius off a face, or an arc round a corner. Each track
is scanned for where the capsule fits, and the ends of each such stretch are found by bisection. Those ends
are the creases, wedges and cracks, so they are visited whatever the step.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.errors import UserError
from probe_studio.physics.faces import Faces
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.tolerances import NOTICEABLE, TOUCHING
from probe_studio.scene.model import Capsule, Floats, Ints

MOST_POSITIONS = 50_000_000
_SCANS_A_RADIUS = 16
_SHORTEST_TRACK, _TINY_ARC = TOUCHING, 5 * NOTICEABLE
_BISECTIONS = 44
_BATCH = 20_000  # Scans. It bounds the memory used, and the wait for a cancel.
_LONGEST_TRACK = 2_000  # Scans. A longer face is cut up, so that it fits a batch.


class Tracks(NamedTuple):
    """Along each, from 0 to 1, the contact moves by `travel` and the normal turns by `turn`."""

    contact: Floats
    travel: Floats
    angle: Floats  # Of the normal at the start, in radians from +x.
    turn: Floats
    owner: Ints

    def taken(self, which: Ints | NDArray[np.bool_]) -> "Tracks":
        return Tracks._make(column[which] for column in self)

    def at(self, along: Floats) -> tuple[Floats, Floats]:
        """The contacts and their normals."""
        angles = self.angle + self.turn * along
        normals = np.column_stack([np.cos(angles), np.sin(angles)])
        normals[np.abs(normals) < 1e-15] = 0.0  # So that a level floor is exactly level.
        return self.contact + self.travel * along[:, None], normals

    def lengths(self, radius: float) -> Floats:
        lengths: Floats = np.hypot(*self.travel.T) + self.turn * radius
        return lengths


class RestPoses(NamedTuple):
    """Positions, a row each. Those of one stretch lie in order along one track, where the capsule fits."""

    soles: Floats
    contacts: Floats
    normals: Floats  # The contact's, and then those of the faces that meet there.
    owners: Ints
    stretches: Ints
    on_a_face: NDArray[np.bool_]

    @property
    def inside_a_face(self) -> NDArray[np.bool_]:
        borders = np.diff(self.stretches, prepend=-1, append=-1) != 0
        inside: NDArray[np.bool_] = self.on_a_face & ~borders[:-1] & ~borders[1:]
        return inside


def find_rest_poses(geometry: Geometry, capsule: Capsule, step: float) -> Iterator[tuple[RestPoses, float]]:
    """Yields batches, each with the fraction of the level that has been covered."""
    radius, tracks = capsule.radius, _tracks(geometry.faces)
    tracks, spacing = (
        tracks.taken(tracks.lengths(radius) > _SHORTEST_TRACK),
        min(step, radius / _SCANS_A_RADIUS),
    )
    if (count := tracks.lengths(radius).sum() / spacing) > MOST_POSITIONS:
        advice = "take a longer step, or " if spacing == step else ""
        limit = f"the limit is {MOST_POSITIONS:,}: {advice}audit a part of it"
        raise UserError(f"this level has {count:,.0f} positions to try; {limit}")
    tracks = _cut_up(tracks, radius, spacing * _LONGEST_TRACK)
    scans = np.ceil(tracks.lengths(radius) / spacing).astype(np.int64) + 2
    batches = np.flatnonzero(np.diff(np.cumsum(scans) // _BATCH)) + 1
    for batch in np.split(np.arange(len(scans)), batches) if len(scans) else ():
        found = _rest_poses(geometry, capsule, step, tracks.taken(batch), scans[batch])
        yield found, float(scans[: batch[-1] + 1].sum() / scans.sum())


def _tracks(level: Faces) -> Tracks:
    level = level[(level.a != level.b).any(axis=1)]
    a, b, owner = level.a, level.b, level.owners
    # A solid's face has one side, on its right, and an open one has two.
    both = ~level.solid
    starts, ends = np.vstack([a, b[both]]), np.vstack([b, a[both]])
    owners = np.concatenate([owner, owner[both]])
    one_way = np.concatenate([level.one_way, level.one_way[both]])
    travel = ends - starts
    angles = np.arctan2(0.0 - travel[:, 0], travel[:, 1])
    faces = Tracks(starts, travel, angles, np.zeros(len(starts)), owners)
    faces = faces.taken((travel[:, 0] < 0) | ((travel[:, 0] == 0) & ~one_way))
    return Tracks._make(map(np.concatenate, zip(faces, _corners(a, b, owner), strict=True)))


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
    return Tracks(points, np.zeros_like(points), low, high - low, np.tile(owner, 2)[first])


def _counting(counts: Ints) -> tuple[Ints, Ints]:
    """Each index repeated its count of times, and the number of each repeat."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - np.repeat(np.cumsum(counts) - counts, counts)


def _cut_up(tracks: Tracks, radius: float, longest: float) -> Tracks:
    counts = np.ceil(tracks.lengths(radius) / longest).astype(np.int64)
    index, piece = _counting(counts)
    contact, travel, angle, turn, owner = tracks.taken(index)
    travel, turn = travel / counts[index, None], turn / counts[index]
    return Tracks(contact + travel * piece[:, None], travel, angle + turn * piece, turn, owner)


def _rest_poses(geometry: Geometry, capsule: Capsule, step: float, tracks: Tracks, scans: Ints) -> RestPoses:
    radius, parts = capsule.radius, capsule.parts

    def fits(some: Tracks, along: Floats) -> NDArray[np.bool_]:
        contacts, normals = some.at(along)
        return geometry.fitting(parts, contacts + normals * radius, some.owner)

    def edges(places: Ints, side: int) -> Floats:
        """From each scan that fits, towards its neighbour that does not."""
        found = along[places]
        cut = ~at_an_end[side][places]
        some, good, bad = tracks.taken(track[places[cut]]), found[cut], along[places[cut] + side]
        for _ in range(_BISECTIONS if len(good) else 0):
            middle = (good + bad) / 2
            fit = fits(some, middle)
            good, bad = np.where(fit, middle, good), np.where(fit, bad, middle)
        found[cut] = good
        return found

    track, number = _counting(scans)
    along, at_an_end = number / (scans[track] - 1), {-1: number == 0, 1: number == scans[track] - 1}
    free = fits(tracks.taken(track), along)
    firsts, lasts = (np.flatnonzero(free & (at_an_end[side] | ~np.roll(free, -side))) for side in (-1, 1))
    kept, starts, ends = tracks.taken(track[firsts]), edges(firsts, -1), edges(lasts, 1)

    lengths, on_a_face = (ends - starts) * kept.lengths(radius), kept.turn == 0
    # Round a corner there is a position at the middle too, where an arc is least like its faces.
    steps = np.ceil(lengths / step / (2 - on_a_face) - 1e-4).astype(np.int64) * (2 - on_a_face)
    steps = np.where(on_a_face, np.maximum(steps, 1), np.maximum(steps, 2))
    index, number = _counting(steps + 1)
    along = starts[index] + (ends - starts)[index] * number / steps[index]
    # A tiny arc's own ends are those of its faces, which are visited anyway.
    again = (~on_a_face & (lengths < min(step, _TINY_ARC)))[index] & ((along <= 0) | (along >= 1 - 1e-12))
    index, along = index[~again], along[~again]
    some = kept.taken(index)
    contacts, normals = some.at(along)
    sides = [some.at(np.full(len(index), end))[1] for end in (0.0, 1.0)]
    soles = contacts + normals * radius - (0.0, parts[0].lift)
    return RestPoses(soles, contacts, np.hstack([normals, *sides]), some.owner, index, on_a_face[index])
