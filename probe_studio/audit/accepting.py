"""Findings that the user has chosen to live with.

An acceptance holds a kind, a probe, a size and the line along which the body rested. It names no collider
and no exact position, so it outlasts another step, a small edit and importing again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from probe_studio.audit.findings import ANGLE_KINDS, DEPTH_KINDS, Finding, grouped_by_kind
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


def _acceptances_of(audit: Audit, findings: Sequence[Finding]) -> list[Acceptance]:
    import shapely

    radius, made = audit.scene.capsule.radius, dict[int, Acceptance]()
    for kind, numbers, positions, owners in grouped_by_kind(findings):
        rows = np.unique(np.column_stack([owners, positions.round(_DECIMALS) + 0.0]), axis=0)
        lines = _lines(rows[:, 1:], rows[:, 0].astype(np.int64))
        smoothed = shapely.simplify(lines, _SMOOTHING * radius, preserve_topology=False)
        points, places = shapely.get_coordinates(smoothed, return_index=True)
        alongs = defaultdict(list)
        for place, point in zip(places.tolist(), points.tolist(), strict=True):
            alongs[numbers[place]].append(Vec2(*point))
        for number, along in alongs.items():
            amount = round(findings[number].amount, _DECIMALS)
            made[number] = Acceptance(kind, tuple(along), amount, audit.name, min(audit.step, radius))
    return [made[number] for number in range(len(findings))]


def _matches(audit: Audit, accepted: Acceptances) -> Iterator[tuple[int, set[int], bool]]:
    """For each finding with acceptances beside it: its index, theirs, and whether they cover all of it."""
    if not accepted or not audit.findings:
        return
    import shapely

    drift, by_kind = _DRIFT * audit.scene.capsule.radius, defaultdict(list)
    for index, each in enumerate(accepted):
        if each.probe in ("", audit.name):
            by_kind[each.kind].append(index)
    # The audit that was accepted may have missed up to one of its steps at each end.
    reaches = np.array([drift + each.step for each in accepted])
    along = np.array([point[:] for each in accepted for point in each.along])
    shapes = _lines(along, np.repeat(np.arange(len(accepted)), [len(each.along) for each in accepted]))
    trees = {kind: shapely.STRtree(shapes[indices]) for kind, indices in by_kind.items()}
    for kind, numbers, positions, owners in grouped_by_kind(audit.findings):
        if kind not in trees:
            continue
        points = np.asarray(shapely.points(positions))
        spots, found = trees[kind].query(points, "dwithin", reaches.max())
        near = np.array(by_kind[kind])[found]
        close = shapely.dwithin(shapes[near], points[spots], reaches[near])
        uncovered = set(np.delete(owners, spots[close]).tolist())
        beside = defaultdict[int, set[int]](set)
        for place, index in zip(owners[spots[close]].tolist(), near[close].tolist(), strict=True):
            beside[place].add(index)
        yield from ((numbers[place], indices, place not in uncovered) for place, indices in beside.items())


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
