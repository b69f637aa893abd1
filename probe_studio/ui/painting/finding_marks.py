"""The places of an audit's findings as arrays, so that a frame need not go through them one by one."""

from collections.abc import Sequence

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.editing.picking import boxes_meeting, points_in
from probe_studio.physics.geometry import Geometry
from probe_studio.scene.model import Collider, Floats
from probe_studio.ui.painting.camera import Box


def is_grey(finding: Finding) -> bool:
    return finding.accepted or not finding.certain


def finding_at(finding: Finding, geometry: Geometry) -> Finding:
    """A finding on a platform lies where that is at time 0. This takes it to the geometry's time."""
    platform = _platforms_by_name(geometry).get(finding.collider)
    return _carried(finding, platform, geometry.time) if platform and finding.rides else finding


def _platforms_by_name(geometry: Geometry) -> dict[str, Collider]:
    owners = geometry.platforms.owners.tolist() if geometry.platforms else []
    return {geometry.colliders[owner].name: geometry.colliders[owner] for owner in reversed(owners)}


def _carried(finding: Finding, platform: Collider, time: float) -> Finding:
    pose = platform.pose_at(0.0).inverse.then(platform.pose_at(time))
    marks = pose.apply_to_all(finding.marks.reshape(-1, 2)).reshape(-1, 4)
    return finding._replace(worst=pose.apply(finding.worst), contact=pose.apply(finding.contact), marks=marks)


class FindingMarks:
    def __init__(self, findings: Sequence[Finding] = ()) -> None:
        self.findings = findings
        self._contacts = np.fromiter((x for each in findings for x in each.contact), float).reshape(-1, 2)
        self._lines = {
            grey: _Lines([each.marks for each in findings if is_grey(each) == grey]) for grey in (False, True)
        }
        self._parted: tuple[object, FindingMarks, list[tuple[Finding, Collider]]] | None = None

    def part(self, geometry: Geometry, *, moving: bool) -> "FindingMarks":
        """Those on still ground, or else those on platforms, which ride with them."""
        if not (geometry.platforms and self.findings):
            return self
        if not self._parted or self._parted[0] is not geometry.platforms:
            named = _platforms_by_name(geometry)
            still = FindingMarks(
                [each for each in self.findings if not (each.rides and each.collider in named)]
            )
            riding = [
                (each, named[each.collider])
                for each in self.findings
                if each.rides and each.collider in named
            ]
            self._parted = geometry.platforms, still, riding
        _, still, riding = self._parted
        return FindingMarks([_carried(*each, geometry.time) for each in riding]) if moving else still

    def findings_in(self, box: Box, most: int) -> list[Finding]:
        """The worst of those whose contact is in the box."""
        return [self.findings[place] for place in points_in(self._contacts, *box)[:most].tolist()]

    def lines_in(self, box: Box, *, grey: bool) -> Floats:
        """Rows of (x1, y1, x2, y2)."""
        lines = self._lines[grey]
        seen: Floats = lines.rows.take(boxes_meeting(lines.boxes, *box), axis=0)
        return seen


def without_repeats(lines: Floats, cell: float) -> Floats:
    """Without each line whose ends lie in the same cells of a grid as those of the line before."""
    cells = np.floor(lines / cell)
    kept: Floats = lines[np.append(True, (cells[1:] != cells[:-1]).any(axis=1))]
    return kept


class _Lines:
    def __init__(self, marks: list[Floats]) -> None:
        rows = np.concatenate([np.empty((0, 4)), *marks])
        # The order puts neighbours together, for `without_repeats`.
        self.rows = rows[np.argsort(np.minimum(rows[:, 0], rows[:, 2]))]
        starts, ends = self.rows[:, :2], self.rows[:, 2:]
        # A search goes down each column, which is far quicker if that lies in one piece.
        self.boxes = np.asfortranarray(np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)]))


NO_MARKS = FindingMarks()
