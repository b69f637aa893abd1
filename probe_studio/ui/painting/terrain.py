"""The colliders: filled if solid, each face coloured standable or wall, walls hatched, and seams thin."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from probe_studio.common.files import one_line
from probe_studio.editing.picking import boxes_meeting, points_in
from probe_studio.physics.faces import Faces
from probe_studio.physics.geometry import Geometry
from probe_studio.scene.model import Floats
from probe_studio.scene.tiles import layer_of
from probe_studio.scene.units import trimmed
from probe_studio.scene.vector import Vec2, tilt, tilts
from probe_studio.ui.painting.camera import Camera
from probe_studio.ui.painting.clipping import clipped_lines
from probe_studio.ui.painting.picture import Picture
from probe_studio.ui.painting.seams import buried_among_specks, buried_in_others, without_seams
from probe_studio.ui.painting.sketch import Sketch

_MANY_FACES = 500  # With more in view, the short ones are drawn thinly and not labelled.
_MOST_SEAMS = 8000  # More than this in view would be only a haze.
_SHORTEST_BOLD = 20  # Pixels.
_SPECK = 2  # Pixels. A run of faces that is no wider is drawn as one line.
_SMALLEST_FILL = 4  # Pixels, like the next three.
_HATCH_SPACING, _HATCH_DEPTH = 9, 6
_SHORTEST_LABELLED = 46
_SHADE = 14  # Pixels.
_LETTER = 6  # Pixels. A name is left off a face that is much shorter than it.
_MOST_LABELS, _MOST_CROSSINGS = 24, 100
_NAMED_AT = 0.5, 0.8, 0.2  # Along a face: the first that is free.
_DASHED, _THIN = 1, 2


def paint_terrain(sketch: Sketch, picture: Picture, wanted: NDArray[np.bool_]) -> Floats:
    """Paints the `wanted` colliders, and returns the lines drawn, in pixels."""
    geometry, camera = picture.geometry, sketch.camera
    faces, lines, seams = _open_faces(camera, geometry, wanted)
    standable, bold = geometry.can_stand_on(faces.owners, faces.normals), np.ones(len(lines), bool)
    if picture.floor_limit is not None:
        standable = tilts(faces.normals) <= picture.floor_limit
    if len(lines) > _MANY_FACES:
        bold = np.abs(lines[:, 2:] - lines[:, :2]).sum(axis=1) > _SHORTEST_BOLD
        bold &= np.count_nonzero(bold) <= _MANY_FACES
    _fill_solids(sketch, geometry, wanted, 0.25 if picture.shown_art else 0.6)
    if 0 < len(seams) <= _MOST_SEAMS:
        sketch.pen("dim", 1, opacity=0.3 if picture.shown_art else 0.65)
        with sketch.hard_edged():
            sketch.lines(seams)
    normals = _outward_normals(faces, geometry, standable)
    if len(lines) <= _MANY_FACES and (open_lines := ~(faces.solid | faces.one_way)).any():
        _shade_beneath(sketch, lines[open_lines], normals[open_lines])
    # One number for each way of drawing a face. Walls come first, so that they do not cover standable faces.
    styles = 4 * standable + np.where(bold, faces.one_way & picture.shows("one-way"), _THIN)
    for style in sorted(set(styles.tolist())):
        colour, some = "standable" if style >= 4 else "wall", lines[styles == style]
        if style % 4 == _THIN:
            sketch.pen(colour, 1)  # Two thin lines are far quicker than one wide one.
            sketch.screen_lines(np.vstack([some, some + 0.7]) if len(some) < 8 * _MANY_FACES else some)
        else:
            sketch.pen(colour, 2.2, dashed=style % 4 == _DASHED)
            sketch.screen_lines(some)
    if sketch.labelling or np.count_nonzero(standable) < len(faces):
        _annotate(sketch, picture, faces[bold], lines[bold], normals[bold], standable[bold])
    for index, point in islice(_crossings_in_view(geometry, camera, wanted), _MOST_CROSSINGS):
        sketch.marker(point, "ring", "fault", 7)
        sketch.label(point, f"{geometry.colliders[index].quoted} crosses itself", "fault", Vec2(1, 1))
    return lines


def paint_silhouette(sketch: Sketch, geometry: Geometry) -> None:
    _fill_solids(sketch, geometry, geometry.shown, 1.0)
    sketch.pen("disabled", 1)
    sketch.screen_lines(_open_faces(sketch.camera, geometry, geometry.shown)[1])


def _open_faces(
    camera: Camera, geometry: Geometry, wanted: NDArray[np.bool_]
) -> tuple[Faces, Floats, Floats]:
    """The faces in view that no solid covers, their lines in pixels, and the seams in metres."""
    faces, ends = geometry.faces_in_view(*camera.visible(8), _SPECK * camera.pixel, wanted)
    faces, ends, seams = without_seams(faces, ends)
    if (buried := buried_among_specks(geometry, faces, ends, camera.pixel)).any():
        faces, ends = faces[~buried], ends[~buried]
    if geometry.colliders and geometry.colliders[0].imported:  # One who draws a solid needs all its faces.
        buried = buried_in_others(geometry, faces, ends)
        faces, ends, seams = faces[~buried], ends[~buried], np.vstack([seams, ends[buried]])
    lines, kept = clipped_lines(camera.screen_from_lines(ends), camera.width, camera.height)
    return faces[kept], lines, seams


def _crossings_in_view(
    geometry: Geometry, camera: Camera, wanted: NDArray[np.bool_]
) -> Iterator[tuple[int, Vec2]]:
    """Each comes after the index of its collider."""
    view, tangled = camera.visible(8), np.fromiter(geometry.crossings, np.int64)
    tangled = tangled[wanted[tangled]]
    for index in tangled[boxes_meeting(geometry.ranges[tangled], *view)].tolist():
        points = geometry.colliders[index].pose_at(geometry.time).apply_to_all(geometry.crossings[index])
        for point in points[points_in(points, *view)[:_MOST_LABELS]].tolist():
            yield index, Vec2(*point)


def _outward_normals(faces: Faces, geometry: Geometry, standable: NDArray[np.bool_]) -> Floats:
    """An open line has its ground beneath it, so the way that it runs says which way its walls face."""
    normals, owners = faces.normals, faces.owners
    for row in np.flatnonzero(~faces.solid & ~standable)[:_MANY_FACES].tolist():
        points = geometry.colliders[owners[row]].points_at(geometry.time)
        if rightwards := np.sign(points[-1, 0] - points[0, 0]) * (len(points) > 2):
            run, rise = faces.b[row] - faces.a[row]
            normals[row] = -rise * rightwards, run * rightwards
    unit: Floats = normals / np.maximum(np.hypot(*normals.T), 1e-300)[:, None]
    return unit


def _shade_beneath(sketch: Sketch, lines: Floats, normals: Floats) -> None:
    """A band on the ground's side gives an open line some body."""
    sketch.pen("solid", _SHADE, opacity=0.6)
    with sketch.hard_edged():
        sketch.screen_lines(lines - np.tile(normals * (1, -1), 2) * _SHADE / 2)


def _fill_solids(sketch: Sketch, geometry: Geometry, wanted: NDArray[np.bool_], opacity: float) -> None:
    camera = sketch.camera
    seen = geometry.solids_in(*camera.visible(2), _SMALLEST_FILL * camera.pixel)
    shown = [geometry.colliders[index] for index in sorted(seen[wanted[seen]].tolist())]
    if outlines := [each.points_at(geometry.time) for each in shown]:
        sketch.brush("solid", opacity)
        with sketch.hard_edged():
            sketch.polygons(outlines)


def _annotate(
    sketch: Sketch,
    picture: Picture,
    faces: Faces,
    lines: Floats,
    normals: Floats,
    standable: NDArray[np.bool_],
) -> None:
    lengths = np.hypot(*(lines[:, 2:] - lines[:, :2]).T)
    owners = faces.owners
    if picture.shows("hatching"):
        hatched = ~standable & (lengths > _HATCH_SPACING / 2) & (normals[:, 1] > -0.7)
        if hatched.any():
            _hatch(sketch, lines[hatched], lengths[hatched], normals[hatched] * (1, -1))

    if not sketch.labelling:
        return
    named: set[int | str] = set()
    longest = np.argsort(-lengths * np.where(normals[:, 1] > 0.7, 1, 0.3))[:_MOST_LABELS]
    longest = longest[lengths[longest] > _SHORTEST_LABELLED]
    middles = ((lines[longest, :2] + lines[longest, 2:]) / 2).tolist()
    for row, at in zip(longest.tolist(), middles, strict=True):
        normal, owner = Vec2(*normals[row].tolist()), int(owners[row])
        middle = sketch.camera.world_from_screen(at)
        if 0.05 < tilt(normal) < 89.95 and picture.shows("angles" if standable[row] else "hatching"):
            colour = "standable" if standable[row] else "wall"
            limit = picture.geometry.colliders[owner].slope_limit
            over = f", over the slope limit of {limit:g}°" if standable[row] and tilt(normal) > limit else ""
            sketch.label(
                middle,
                f"{trimmed(tilt(normal), 1)}°{over}",
                "warning" if over else colour,
                normal,
                quiet=not over,
            )
        collider, ends = picture.geometry.colliders[owner], lines[row].tolist()
        # A layer of tiles is named once, and not by its pieces.
        layer = layer_of(picture.grids, collider.name)
        if (layer or owner) not in named and normal.y >= 0 and picture.lesson_layers is None:
            named.add(layer or owner)
            name = layer or collider.name
            # A solid's name stands inside it, and so must fit between its sides.
            needed = len(name) * _LETTER + (3 * _LETTER if collider.closed else -_SHORTEST_LABELLED)
            shares = [each for each in _NAMED_AT if needed < lengths[row] * 2 * min(each, 1 - each)]
            if shares:
                start, end = map(sketch.camera.world_from_screen, (ends[:2], ends[2:]))
                spots = [
                    start + (end - start) * along - normal * (4 * sketch.camera.pixel) for along in shares
                ]
                sketch.name(spots, one_line(name) + " (locked)" * collider.locked, -normal)


def _hatch(sketch: Sketch, lines: Floats, lengths: Floats, normals: Floats) -> None:
    counts = np.ceil(lengths / _HATCH_SPACING).astype(np.int64)
    line = np.repeat(np.arange(len(lines)), counts)
    along = (np.arange(len(line)) - np.repeat(np.cumsum(counts) - counts, counts) + 0.5) / counts[line]
    starts = lines[line, :2] + (lines[line, 2:] - lines[line, :2]) * along[:, None]
    sketch.pen("wall", 1, opacity=0.6)
    sketch.screen_lines(np.hstack([starts, starts - normals[line] * _HATCH_DEPTH + (0, 3)]))
