"""The places of an audit's findings as arrays, so that a frame need not go through them one by one."""

from collections.abc import Sequence

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.editing.picking import boxes_meeting, points_in
from probe_studio.scene.model import Floats
from probe_studio.ui.painting.camera import Box


class FindingMarks:
    def __init__(self, findings: Sequence[Finding] = ()) -> None:
        self.findings = findings
        self._contacts = np.array([each.contact[:] for each in findings]).reshape(-1, 2)
        lines = np.concatenate([np.empty((0, 4)), *(each.marks for each in findings)])
        accepted = np.repeat([each.accepted for each in findings], [len(each.marks) for each in findings])
        order = np.argsort(lines[:, 0])
        self._lines, self._accepted = lines[order], accepted[order]
        starts, ends = self._lines[:, :2], self._lines[:, 2:]
        # A search goes down each column, which is far quicker if that lies in one piece.
        self._boxes = np.asfortranarray(np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)]))

    def findings_in(self, box: Box, most: int) -> list[Finding]:
        """The worst of those whose contact is in the box."""
        return [self.findings[place] for place in points_in(self._contacts, *box)[:most].tolist()]

    def lines_in(self, box: Box, *, accepted: bool) -> Floats:
        """Rows of (x1, y1, x2, y2), from left to right."""
        rows = boxes_meeting(self._boxes, *box)
        lines: Floats = self._lines.take(rows[self._accepted[rows] == accepted], axis=0)
        return lines


NO_MARKS = FindingMarks()
