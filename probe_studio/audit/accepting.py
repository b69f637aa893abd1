"""Findings that the user has chosen to live with.

An acceptance holds a kind, a probe, a size and the line along which the body rested. It names no collider
and no exact position, so it outlasts another step, a small edit and importing again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from probe_studio.audit.findings import ANGLE_KINDS, DEPTH_KINDS, Finding, kinds_of, stacked_positions
from probe_studio.audit.judge import DISTANCE_TOLERANCE, NORMAL_TOLERANCE
from probe_studio.audit.result import Audit
from probe_studio.scene.model import Acceptance, Floats, Ints
from probe_studio.scene.vector import Vec2

_DRIFT, _SMOOTHING = 0.2, 0.02  # In radii of the body: how far a finding may move, and its saved line stray.
_GROWTH = 1.25  # A fault that has grown by more than this is worse than the one that was accepted.
_DECIMALS = 5

Acceptances = tuple[Acceptance, ...]


def with_accepted_marked(audit: Audit, accepted: Acceptances) -> Audit:
    held = {
        number
        for number, near, covered in _matches(audit, accepted)
        if covered and _is_no_worse(audit.findings[number], [accepted[each] for each in near])
    }
    findings = [
        each if each.accepted == (number in held) else each._replace(accepted=number in held)
        for number, each in enumerate(audit.findings)
    ]
    return audit._replace(findings=findings)


def accept(accepted: Acceptances, audit: Audit, findings: Sequence[Finding]) -> Acceptances:
    marked = with_accepted_marked(audit._replace(findings=list(findings)), accepted).findings
    return (*accepted, *_acceptances_of(audit, [each for each in marked if not each.accepted]))


def unaccept(accepted: Acceptances, audit: Audit, findings: Sequence[Finding]) -> Acceptances:
    """The audit's other findings stay accepted, unless they are too near and alike to be told from these."""
    chosen, ids = audit._replace(findings=list(findings)), {id(each.positions) for each in findings}
    dropped = {index for _, near, _ in _matches(chosen, accepted) for index in near}
    kept = tuple(each for index, each in enumerate(accepted) if index not in dropped)
    before = with_accepted_marked(audit, accepted).findings
    others = [each for each in before if each.accepted and id(each.positions) not in ids]
    restored = accept(kept, audit, others)
    return (
        kept if any(each.accepted for each in with_accepted_marked(chosen, restored).findings) else restored
    )


def _acceptances_of(audit: Audit, findings: Sequence[Finding]) -> Iterator[Acceptance]:
    if not findings:
        return
    import shapely

    radius, (positions, owners) = audit.scene.capsule.radius, stacked_positions(findings)
    rows = np.unique(np.column_stack([owners, positions.round(_DECIMALS) + 0.0]), axis=0)
    lines = _lines(rows[:, 1:], rows[:, 0].astype(np.int64))
    smoothed = shapely.simplify(lines, _SMOOTHING * radius, preserve_topology=False)
    for each, line in zip(findings, smoothed, strict=True):
        along = tuple(Vec2(*point) for point in shapely.get_coordinates(line).tolist())
        yield Acceptance(each.kind, along, round(each.amount, _DECIMALS), audit.name, min(audit.step, radius))


def _matches(audit: Audit, accepted: Acceptances) -> Iterator[tuple[int, set[int], bool]]:
    """For each finding with acceptances beside it: its index, theirs, and whether they cover all of it."""
    if not accepted or not audit.findings:
        return
    import shapely

    # The audit that was accepted may have missed up to one of its steps at each end.
    reaches = _DRIFT * audit.scene.capsule.radius + np.array([each.step for each in accepted])
    along = np.array([point[:] for each in accepted for point in each.along])
    shapes = _lines(along, np.repeat(np.arange(len(accepted)), [len(each.along) for each in accepted]))
    positions, owners = stacked_positions(audit.findings)
    boxes = shapely.bounds(shapes) + np.outer(reaches, (-1, -1, 1, 1))
    tree = shapely.STRtree(np.asarray(shapely.box(*boxes.T)))
    kinds, own_kinds = kinds_of(audit.findings), kinds_of(accepted)
    own_kinds[[each.probe not in ("", audit.name) for each in accepted]] = None
    # Making points takes most of the time, so a finding gets them only if its box meets one of its kind.
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    corners = np.hstack([pick.reduceat(positions, firsts) for pick in (np.minimum, np.maximum)])
    met, near = tree.query(shapely.box(*corners.T))
    asked = np.isin(owners, met[own_kinds[near] == kinds[met]])
    points, owners = np.asarray(shapely.points(positions[asked])), owners[asked]
    spots, near = tree.query(points)
    close = own_kinds[near] == kinds[owners[spots]]
    close[close] = shapely.dwithin(shapes[near[close]], points[spots[close]], reaches[near[close]])
    uncovered = set(np.delete(owners, spots[close]).tolist())
    beside = defaultdict[int, set[int]](set)
    for number, index in zip(owners[spots[close]].tolist(), near[close].tolist(), strict=True):
        beside[number].add(index)
    yield from ((number, indices, number not in uncovered) for number, indices in beside.items())


def _lines(points: Floats, owners: Ints) -> NDArray[np.object_]:
    """A line through each owner's points, or its only point. The owners rise, and none is missing."""
    import shapely

    shapes = np.asarray(shapely.points(points[np.diff(owners, prepend=-1) > 0]))
    is_of_a_line = np.bincount(owners)[owners] > 1
    if is_of_a_line.any():
        shapely.linestrings(points[is_of_a_line], indices=owners[is_of_a_line], out=shapes)
    return shapes


def _is_no_worse(finding: Finding, near: Sequence[Acceptance]) -> bool:
    if finding.kind in (*ANGLE_KINDS, *DEPTH_KINDS):
        tolerance = NORMAL_TOLERANCE if finding.kind in ANGLE_KINDS else DISTANCE_TOLERANCE
        return finding.amount <= _GROWTH * max(each.amount for each in near) + tolerance
    # The amount is a length, and another step may have joined several findings into one.
    return finding.amount <= sum(_GROWTH * each.amount + 2 * each.step for each in near) + DISTANCE_TOLERANCE
