"""From a level's shapes to colliders: in metres, with tiles merged and holes opened."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import shapely

from probe_studio.common.errors import SceneError
from probe_studio.importers.level import Level, Surface
from probe_studio.scene.model import Collider, Floats, check_segment_count, count_segments

_DECIMALS = 9  # Of a metre. Corners that differ only by rounding then meet exactly.
_TILE_GRID = 1e-6  # Metres. Tiles that are closer than this touch.


def colliders_of(level: Level) -> list[Collider]:
    """Each has a name of its own. What cannot be a collider is noted in the level."""
    units, colliders, names = level.units, list[Collider](), Counter[str]()
    tiles: dict[tuple[str, bool, Surface, float], list[Floats]] = defaultdict(list)

    def add(name: str, points: Floats, closed: bool, one_way: bool, surface: Surface) -> None:
        names[name] += 1
        numbered = name if names[name] == 1 else f"{name} #{names[name]}"
        fields = surface._replace(one_way_margin=surface.one_way_margin / units.pixels_per_metre)._asdict()
        try:
            colliders.append(
                Collider(
                    numbered, points, closed and len(points) > 2, one_way=one_way, imported=True, **fields
                )
            )
        except SceneError as error:
            level.cannot_read("it is not a usable shape", f"{name} ({error})")

    for number, shape in enumerate(level.shapes):
        if number % 1024 == 0:
            level.progress(f"Building: {number:,} of {len(level.shapes):,} shapes")
        rings = [
            _cleaned(ring / (units.pixels_per_metre, units.y_scale), shape.closed) for ring in shape.rings
        ]
        sound = all(len(ring) > 2 and np.isfinite(ring).all() for ring in rings)
        if shape.tiles_of and shape.closed and sound and level.merges_tiles:
            # Each row of one-way tiles is a floor, so they merge only with those whose tops are level.
            top = round(float(rings[0][:, 1].max()), 6) if shape.one_way else 0.0
            tiles[shape.tiles_of, shape.one_way, shape.surface, top].append(rings[0])
            continue
        for outline in _outlines(_even_odd(rings)) if len(rings) > 1 and sound else rings:
            add(shape.name, outline, shape.closed, shape.one_way, shape.surface)
    for (layer, one_way, surface, _), outlines in tiles.items():
        level.progress(f"Merging {len(outlines):,} tiles of {layer}")
        areas = shapely.make_valid([shapely.Polygon(outline) for outline in outlines])
        for flat in (outline for outline, area in zip(outlines, areas, strict=True) if not area.area):
            add(layer, flat, False, one_way, surface)
        solids = [part for part in shapely.get_parts(shapely.get_parts(areas)) if part.area]
        for outline in _outlines(shapely.union_all(solids, grid_size=_TILE_GRID)):
            add(layer, outline, True, one_way, surface)
    check_segment_count(count_segments(colliders))
    return colliders


def _cleaned(points: Floats, closed: bool) -> Floats:
    points = np.round(points, _DECIMALS) + 0.0
    points = points[np.concatenate([[True], (points[1:] != points[:-1]).any(axis=1)])[: len(points)]]
    repeats_first = closed and len(points) > 1 and bool((points[0] == points[-1]).all())
    cleaned: Floats = points[:-1] if repeats_first else points
    return cleaned


def _even_odd(rings: list[Floats]) -> shapely.Geometry:
    if (holed := shapely.Polygon(rings[0], rings[1:])).is_valid:
        return holed
    areas = shapely.make_valid(list(map(shapely.Polygon, rings)), method="structure", keep_collapsed=False)
    while len(areas) > 1:  # Taking them in pairs saves going over the whole area for each ring.
        half = len(areas) // 2
        pairs = shapely.symmetric_difference(areas[:half], areas[half : 2 * half])
        areas = np.concatenate([pairs, areas[2 * half :]])
    area: shapely.Geometry = areas[0]
    return area


def _outlines(area: shapely.Geometry) -> Iterator[Floats]:
    """A collider cannot have a hole, so a solid is cut level through each: the seams then lie on walls."""
    waiting = [area]
    while waiting:
        for part in shapely.get_parts(shapely.get_parts(waiting.pop())):
            if not isinstance(part, shapely.Polygon) or part.is_empty:
                continue
            if not part.interiors:
                yield np.round(shapely.get_coordinates(shapely.simplify(part, 1e-9))[:-1], _DECIMALS) + 0.0
                continue
            holes = shapely.bounds(shapely.get_rings(part)[1:])
            _, low, _, high = holes[np.argsort(holes[:, 1] + holes[:, 3])[len(holes) // 2]]
            left, bottom, right, top = part.bounds
            cut = low + (high - low) * 0.47  # Off the middle, so as not to run along a floor of the grid.
            waiting += [
                part & shapely.box(left - 1, under, right + 1, over)
                for under, over in ((bottom - 1, cut), (cut, top + 1))
            ]
