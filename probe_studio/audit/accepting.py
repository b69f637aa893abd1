"""Findings that the user has chosen to live with.

An acceptance holds a kind, a probe, a size and the line along which the body rested. It names no collider
and no exact position, so it outlasts another step, a small edit and importing again.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar, cast

import numpy as np

from probe_studio.audit.findings import ANGLE_KINDS, DEPTH_KINDS, Finding
from probe_studio.audit.judge import DISTANCE_TOLERANCE, NORMAL_TOLERANCE
from probe_studio.audit.walking.walk import AnyAudit
from probe_studio.scene.model import Acceptance
from probe_studio.scene.vector import Vec2

_DRIFT, _SMOOTHING = 0.2, 0.02  # In radii of the body: how far a finding may move, and its saved line stray.
_GROWTH = 1.25  # A fault that has grown by more than this is worse than the one that was accepted.
_DECIMALS = 5

Acceptances = tuple[Acceptance, ...]
Marked = TypeVar("Marked", bound=AnyAudit)


def with_accepted_marked(audit: Marked, accepted: Acceptances) -> Marked:
    findings = [
        finding._replace(accepted=covered and _is_no_worse(finding, [accepted[each] for each in near]))
        for finding, (near, covered) in zip(audit.findings, _matches(audit, accepted), strict=True)
    ]
    return cast(Marked, audit._replace(findings=findings))


def accept(accepted: Acceptances, audit: AnyAudit, findings: Sequence[Finding]) -> Acceptances:
    marked = with_accepted_marked(audit._replace(findings=list(findings)), accepted).findings
    return (*accepted, *(_acceptance_of(audit, each) for each in marked if not each.accepted))


def unaccept(accepted: Acceptances, audit: AnyAudit, findings: Sequence[Finding]) -> Acceptances:
    """The audit's other findings stay accepted, unless they are too near and alike to be told from these."""
    chosen, ids = audit._replace(findings=list(findings)), {id(each.rests) for each in findings}
    dropped = {index for near, _ in _matches(chosen, accepted) for index in near}
    kept = tuple(each for index, each in enumerate(accepted) if index not in dropped)
    before = with_accepted_marked(audit, accepted).findings
    others = [each for each in before if each.accepted and id(each.rests) not in ids]
    restored = accept(kept, audit, others)
    return (
        kept if any(each.accepted for each in with_accepted_marked(chosen, restored).findings) else restored
    )


def _acceptance_of(audit: AnyAudit, finding: Finding) -> Acceptance:
    import shapely

    radius, rests = audit.scene.capsule.radius, np.unique(finding.rests.round(_DECIMALS) + 0.0, axis=0)
    if len(rests) > 2:
        line = shapely.simplify(shapely.linestrings(rests), _SMOOTHING * radius, preserve_topology=False)
        rests = shapely.get_coordinates(line)
    along = tuple(Vec2(*each) for each in rests.tolist())
    amount = round(finding.amount, _DECIMALS)
    return Acceptance(finding.kind, along, amount, audit.name, min(audit.step, radius))


def _matches(audit: AnyAudit, accepted: Acceptances) -> list[tuple[set[int], bool]]:
    """For each finding, the indices of the acceptances beside it, and whether they cover all of it."""
    matches = [(set[int](), False) for _ in audit.findings]
    if not accepted or not matches:
        return matches
    import shapely

    drift, by_kind = _DRIFT * audit.scene.capsule.radius, defaultdict(list)
    for index, each in enumerate(accepted):
        if each.probe in ("", audit.name):
            by_kind[each.kind].append(index)
    lines = [
        shapely.LineString(each.along) if each.along[1:] else shapely.Point(each.along) for each in accepted
    ]
    trees = {kind: shapely.STRtree([lines[index] for index in indices]) for kind, indices in by_kind.items()}
    # The audit that was accepted may have missed up to one of its steps at each end.
    reaches = np.array([drift + each.step for each in accepted])
    shapes = np.array(lines, object)
    for number, finding in enumerate(audit.findings):
        if finding.kind in trees:
            points = np.asarray(shapely.points(finding.rests))
            rests, found = trees[finding.kind].query(points, "dwithin", reaches.max())
            near = np.array(by_kind[finding.kind])[found]
            close = shapely.dwithin(shapes[near], points[rests], reaches[near])
            matches[number] = set(near[close].tolist()), len(np.unique(rests[close])) == len(points)
    return matches


def _is_no_worse(finding: Finding, near: Sequence[Acceptance]) -> bool:
    if finding.kind in (*ANGLE_KINDS, *DEPTH_KINDS):
        tolerance = NORMAL_TOLERANCE if finding.kind in ANGLE_KINDS else DISTANCE_TOLERANCE
        return finding.amount <= _GROWTH * max(each.amount for each in near) + tolerance
    # The amount is a length, and another step may have joined several findings into one.
    return finding.amount <= sum(_GROWTH * each.amount + 2 * each.step for each in near) + DISTANCE_TOLERANCE
