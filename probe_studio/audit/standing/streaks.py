"""Faults at neighbouring positions, merged into findings."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.audit.judge import FaultKind
from probe_studio.audit.union_find import connected
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import Vec2

_EQUALLY_BAD = 1e-6  # Amounts that differ by less than this share differ only by rounding.


class Streak(NamedTuple):
    """Faults of one kind at consecutive positions of one stretch."""

    kind: FaultKind
    beneath_a_wall: bool  # Such faults have a cause of their own, and so are never merged with others.
    positions: Floats  # Where the probe was run.
    rests: Floats  # The same, without the probe's skin and any lift into the air.
    contacts: Floats
    amounts: Floats


def consecutive(rows: Ints, stretches: Ints) -> list[Ints]:
    """Rising rows of poses, split wherever one is skipped or another stretch begins."""
    breaks = np.flatnonzero((np.diff(rows) > 1) | (np.diff(stretches[rows]) != 0)) + 1
    return np.split(rows, breaks) if len(rows) else []


def neighbours_grouped(streaks: Sequence[Streak], gap: float) -> list[list[Streak]]:
    """Streaks of one kind whose ends lie within `gap` of each other, directly or through others."""
    pairs = []
    cells: dict[tuple[object, float, float], list[tuple[int, Vec2]]] = defaultdict(list)
    for index, streak in enumerate(streaks):
        for end in {Vec2(*each) for each in streak.rests[[0, -1]].tolist()}:
            column, row = end.x // gap, end.y // gap
            for across, up in product((-1, 0, 1), repeat=2):
                for other, at in cells.get((streak[:2], column + across, row + up), ()):
                    if (at - end).length <= gap:
                        pairs.append((other, index))
            cells[streak[:2], column, row].append((index, end))
    return [[streaks[index] for index in group] for group in connected(len(streaks), pairs)]


def merged(group: Sequence[Streak]) -> Finding:
    """The finding has no words yet, since those take another run of the probe."""
    positions, rests, contacts, amounts = map(
        np.concatenate, zip(*(streak[2:] for streak in group), strict=True)
    )
    order = np.lexsort(positions.T[::-1])
    # Of equally bad spots, the middle one shows the fault most plainly.
    equals = order[amounts[order] >= amounts.max() * (1 - _EQUALLY_BAD)]
    worst = equals[len(equals) // 2]
    start, end, at, contact = (
        Vec2(*each.tolist()) for each in (*positions[[order[0], order[-1], worst]], contacts[worst])
    )
    amount = float(amounts.max() or np.hypot(*np.ptp(rests, axis=0)))
    marks = np.array([streak.contacts[[0, -1]].ravel() for streak in group])
    return Finding(group[0].kind, start, end, at, amount, "", "", "", contact, marks, rests)
