"""The places of an audit's findings as arrays, so that a frame need not go through them one by one."""

from collections.abc import Sequence

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.runs.spans import Flags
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
        ends = np.ascontiguousarray(self._lines.T).reshape(2, 2, len(lines))
        self._low, self._high = ends.min(axis=0), ends.max(axis=0)

    def findings_in(self, box: Box, most: int) -> list[Finding]:
        """The worst of those whose contact is in the box."""
        inside = _meeting(self._contacts.T, self._contacts.T, box)
        return [self.findings[place] for place in np.flatnonzero(inside)[:most].tolist()]

    def lines_in(self, box: Box, *, accepted: bool) -> Floats:
        """Rows of (x1, y1, x2, y2), from left to right."""
        return self._lines.compress(
            _meeting(self._low, self._high, box) & (self._accepted == accepted), axis=0
        )


NO_MARKS = FindingMarks()


def _meeting(low: Floats, high: Floats, box: Box) -> Flags:
    (left, bottom), (right, top) = box
    meeting: Flags = (high[0] >= left) & (low[0] <= right) & (high[1] >= bottom) & (low[1] <= top)
    return meeting
