"""The places of an audit's findings as arrays, so that a frame need not go through them one by one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.editing.picking import boxes_meeting, points_in
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Floats
from probe_studio.ui.painting.camera import Box

_FEW = 20_000  # Lines. No coarser copy is made of fewer.
_PART = 2000  # Findings.
_FINEST, _COARSER = 0.01, 4  # Metres, and the ratio between the cells of one copy and the next.


class FindingMarks:
    def __init__(self, findings: Sequence[Finding] = ()) -> None:
        self.findings = findings
        self._contacts = np.fromiter((x for each in findings for x in each.contact), float).reshape(-1, 2)
        self._copies = {
            accepted: list(_ever_coarser([each.marks for each in findings if each.accepted == accepted]))
            for accepted in (False, True)
        }

    def findings_in(self, box: Box, most: int) -> list[Finding]:
        """The worst of those whose contact is in the box."""
        return [self.findings[place] for place in points_in(self._contacts, *box)[:most].tolist()]

    def lines_in(self, box: Box, speck: float, *, accepted: bool) -> Floats:
        """Rows of (x1, y1, x2, y2). Of many that are within a `speck` of each other, it may give only one."""
        copy = [each for each in self._copies[accepted] if each.cell <= speck][-1]
        first = int(np.searchsorted(copy.reach, box[0].x))
        end = int(np.searchsorted(copy.boxes[:, 0], box[1].x, "right"))
        lines: Floats = copy.lines.take(first + boxes_meeting(copy.boxes[first:end], *box), axis=0)
        return lines


def without_repeats(lines: Floats, cell: float) -> Floats:
    """Without each line whose ends lie in the same cells of a grid as those of the line before."""
    cells = np.floor(lines / cell)
    kept: Floats = lines[np.append(True, (cells[1:] != cells[:-1]).any(axis=1))]
    return kept


class _Copy(NamedTuple):
    cell: float  # It is without the repeats in cells of this size.
    lines: Floats  # They are in the order of their left ends.
    boxes: Floats
    reach: Floats  # The furthest right that a line, or any before it, goes.


def _ever_coarser(marks: list[Floats]) -> Iterator[_Copy]:
    # No other thread runs while numpy goes through a list, so it is given a part at a time.
    parts = [np.concatenate(marks[start : start + _PART]) for start in range(0, len(marks), _PART)]
    lines = np.concatenate([np.empty((0, 4)), *parts])
    lines, cell = lines[np.argsort(np.minimum(lines[:, 0], lines[:, 2]))], _FINEST
    yield _copy(0.0, lines)
    while len(lines) > _FEW and cell < MAX_COORDINATE:
        if len(fewer := without_repeats(lines, cell)) < len(lines) / 2:
            yield _copy(cell, lines := fewer)
        cell *= _COARSER


def _copy(cell: float, lines: Floats) -> _Copy:
    starts, ends = lines[:, :2], lines[:, 2:]
    # A search goes down each column, which is far quicker if that lies in one piece.
    boxes = np.asfortranarray(np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)]))
    return _Copy(cell, lines, boxes, np.maximum.accumulate(boxes[:, 2]))


NO_MARKS = FindingMarks()
