"""The ground that a walk's runs really went over, for the picture to show."""

from typing import NamedTuple

import numpy as np

from probe_studio.audit.reachability import exposed_faces
from probe_studio.audit.walking.ground import Walkway, without_platforms
from probe_studio.audit.walking.planning import PlannedRun
from probe_studio.audit.walking.rides import decks_of
from probe_studio.controllers.step import Setup
from probe_studio.runs.frames import Frames
from probe_studio.runs.spans import Flags, spans
from probe_studio.scene.model import Floats

_LEAST_UP = 0.1  # Of a face's unit normal. A face that is more upright is no ground.
_PIECE = 256  # Poses.


class Trail(NamedTuple):
    lines: Floats  # Rows of (x1, y1, x2, y2), on the ground that is still.
    ridden: tuple[int, ...]  # The indices of moving colliders.


class TrailRecorder:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._passed: dict[int, tuple[Walkway, Flags]] = {}  # For each pose of each walkway.
        self._ridden: set[int] = set()

    def add(self, planned: PlannedRun, frames: Frames) -> None:
        self._ridden.update((np.unique(frames["platform"][frames["platform"] > 0]) - 1).tolist())
        if (walkway := planned.walkway) is None:
            return
        (xs, ys), body = frames["position"].T, self._setup.scene.capsule
        on_it = xs[np.abs(ys - np.interp(xs, walkway.xs, walkway.ys)) < body.height]
        if len(on_it):
            _, passed = self._passed.setdefault(id(walkway), (walkway, np.zeros(len(walkway.xs), bool)))
            passed[slice(*np.searchsorted(walkway.xs, (on_it.min(), on_it.max() + body.radius / 4)))] = True

    def trail(self) -> Trail:
        decks = decks_of(self._setup.world.geometry)
        return Trail(
            self._lines(), tuple(each for deck in decks if self._ridden & set(deck) for each in deck)
        )

    def _lines(self) -> Floats:
        """The parts of the upward faces that lie within half a body of the soles' path."""
        import shapely

        soles = [
            np.column_stack(walkway[:2])[[first, *range(first, last + 1)]]
            for walkway, passed in self._passed.values()
            for first, last in spans(passed)
        ]
        if not soles:
            return np.empty((0, 4))
        body = self._setup.scene.capsule
        faces = exposed_faces(without_platforms(self._setup).world.geometry.faces)
        ups = faces.normals[:, 1] / np.hypot(*faces.normals.T)
        faces = faces[np.where(faces.solid, ups, np.abs(ups)) > _LEAST_UP]
        lines = np.asarray(shapely.linestrings(np.stack([faces.a, faces.b], axis=1)))
        # Cutting each face by a short piece of a path keeps the time in line with the level's size.
        pieces = [each[at : at + _PIECE + 1] for each in soles for at in range(0, len(each) - 1, _PIECE)]
        near = shapely.buffer(list(map(shapely.LineString, pieces)), 0.51 * body.width, quad_segs=4)
        piece, face = shapely.STRtree(lines).query(near, "intersects")
        parts = shapely.get_parts(shapely.intersection(near[piece], lines[face]))
        parts = parts[shapely.length(parts) > 0]
        return np.hstack([shapely.get_coordinates(shapely.get_point(parts, end)) for end in (0, -1)])
