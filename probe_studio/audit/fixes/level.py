"""The usual changes to a level and a body: level the lip, merge the seam, round the foot."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from operator import attrgetter
from typing import Any

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.changes import Change
from probe_studio.audit.fixes.settings import Sweep, sweep_of
from probe_studio.audit.union_find import connected
from probe_studio.common.errors import SceneError
from probe_studio.common.words import counted
from probe_studio.controllers.step import Setup
from probe_studio.runs.terrain.lips import Lip, lips_around
from probe_studio.scene.model import Collider
from probe_studio.scene.units import trimmed

# Colliders are merged only if they agree in every field but these, which no game would notice.
_MAY_DIFFER = {"name", "points", "hidden", "locked", "imported", "extra"}
_MUST_MATCH = [each.name for each in fields(Collider) if each.name not in _MAY_DIFFER]
_WELD = 1e-5  # Metres. Points that are this near to each other are one.


def level_sweeps(setup: Setup, findings: Sequence[Finding]) -> Iterator[Sweep]:
    for name, changes in (
        ("levelling the lips", _levellings(setup, findings)),
        ("merging the seams", _mergers(setup, findings)),
        ("a round foot", _roundings(setup)),
    ):
        with suppress(SceneError):  # Merging may leave a shape that is none.
            if some := list(changes):
                yield Sweep(name, some)


def slick_sweeps(setup: Setup) -> Iterator[Sweep]:
    """No friction with no seams. On tiles, either alone may trade a hang for a catch, or the reverse."""
    if not (setup.controller.is_rigid_body and setup.arguments["friction"]):
        return
    [slick] = sweep_of(setup, "friction", [0.0]).changes
    with suppress(SceneError):
        title = f"{slick.title}, and merge the seams"
        if changes := [
            slick._replace(title=title, how=each.how, colliders=each.colliders) for each in _mergers(setup)
        ]:
            yield Sweep("no friction with merged seams", changes)


def _roundings(setup: Setup) -> Iterator[Change]:
    body = setup.scene.capsule
    if body.is_box and body.height >= body.width:
        yield Change("body", "Round the foot", how="make the body a capsule of the same size")


def _levellings(setup: Setup, findings: Sequence[Finding]) -> Iterator[Change]:
    """Lowering a whole top may only move the lip to its other end, so the corner alone is tried too."""
    scene, lips = setup.scene, dict[object, Lip]()
    for finding in findings:
        for direction in (1, -1) if finding.kind == "blocked" else ():
            near = lips_around(setup, finding.worst, direction, scene.capsule.radius)
            lips |= {
                (id(lip.beyond), lip.at): lip
                for lip in near
                if lip.height and lip.before.motion == lip.beyond.motion
            }
    indices = {id(each): index for index, each in enumerate(scene.colliders)}
    for part in ("top", "corner") if lips else ():
        lowered: dict[int, tuple[Collider, ...]] = {}
        for lip in lips.values():
            index, offsets = indices[id(lip.beyond)], np.abs(lip.beyond.points_at(0.0) - lip.at)
            points = lowered.get(index, (lip.beyond,))[0].points.copy()
            moved = (offsets[:, 1] if part == "top" else offsets.max(axis=1)) <= _WELD
            points[moved, 1] = lip.at.y - lip.height - lip.beyond.pose_at(0.0).shift.imag
            lowered[index] = (lip.beyond.with_points(points),)
        first, units = next(iter(lips.values())), scene.units
        height = f"{trimmed(first.height * units.pixels_per_metre, 4)} {units.symbol}"
        where = f" at {units.point(first.at)}" * (part == "corner")
        how = f"lower the {part} of {first.beyond.quoted}{where} by {height}"
        title = "Level the lip" if len(lips) == 1 else f"Level {len(lips):,} lips"
        yield Change(
            "level", title, colliders=tuple(lowered.items()), how=how + ", and so on" * (len(lips) > 1)
        )


def _mergers(setup: Setup, findings: Sequence[Finding] = ()) -> Iterator[Change]:
    """All that touches is merged, since to merge two tiles would leave the next seam to catch the body.

    With findings, only the pieces that have a seam near one are merged.
    """
    import shapely

    colliders = setup.scene.colliders
    shapes = np.array(
        [(shapely.Polygon if each.closed else shapely.LineString)(each.points) for each in colliders]
    )
    tree, valid = shapely.STRtree(shapes), shapely.is_valid(shapes)
    sorts = list(map(attrgetter(*_MUST_MATCH), colliders))
    touching = tree.query(shapes, "dwithin", _WELD).T.tolist()
    pairs = [
        (one, other) for one, other in touching if sorts[one] == sorts[other] and valid[one] and valid[other]
    ]
    near = set(range(len(colliders)))
    if findings:
        places = shapely.points([each.worst for each in findings])
        near = set(tree.query(np.asarray(places), "dwithin", setup.scene.capsule.width)[1].tolist())
    groups = [each for each in connected(len(colliders), pairs) if len(near.intersection(each)) > 1]
    if not groups:
        return
    unions = [_union(shapes[group], colliders[group[0]].closed) for group in groups]
    count, first = sum(map(len, groups)), colliders[min(near.intersection(groups[0]))]
    rings = [
        shapely.get_rings(each) if colliders[group[0]].closed else each
        for group, each in zip(groups, unions, strict=True)
    ]
    has_holes = any(len(some) > len(parts) for some, parts in zip(rings, unions, strict=True))
    for solid in (True, False) if first.closed and not has_holes else (False,):
        merged: dict[int, tuple[Collider, ...]] = {index: () for group in groups for index in group}
        for group, lines in zip(groups, rings, strict=True):
            model = colliders[group[0]]
            closed = solid and model.closed
            outlines = [shapely.get_coordinates(line)[: -1 if closed else None] for line in lines]
            merged[group[0]] = tuple(replace(model, points=each, closed=closed) for each in outlines)
        whole = f"one {'polygon' if solid else 'outline'}" + " for each piece" * (len(groups) > 1)
        how = f"make {whole} of {first.quoted} and {counted(count - 1, 'other collider')}"
        how += ". In Unity, use a CompositeCollider2D" * setup.controller.is_rigid_body
        yield Change("level", "Merge the seams", colliders=tuple(merged.items()), how=how)


def _union(shapes: Any, closed: bool) -> Any:
    import shapely

    whole = shapely.union_all(shapes, grid_size=_WELD / 10)
    return shapely.get_parts(shapely.simplify(whole if closed else shapely.line_merge(whole), _WELD))
