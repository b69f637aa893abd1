"""SVG drawings, in the user units of their viewBox: what is filled is solid, and the rest are lines."""

import math
from pathlib import Path

import numpy as np
import shapely

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import shown
from probe_studio.importers.level import Level, Rings
from probe_studio.importers.names import (
    WHY_PASSABLE,
    Mark,
    is_left_out_as_passable,
    is_spawn_name,
    marks_of_names,
)
from probe_studio.importers.svg.coordinates import length, view_box
from probe_studio.importers.svg.document import Element, load
from probe_studio.importers.svg.filling import pieces_of
from probe_studio.importers.svg.outlines import SHAPES, subpaths_of
from probe_studio.importers.svg.walk import NOT_SHAPES, DrawnElement, SvgLayer, walk
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.units import MAX_PIXELS_PER_METRE
from probe_studio.scene.vector import Pair, Vec2

_PAGE_METRES = 50  # The least that the page's longer side is taken to be.
_PAGELESS_SCALE = 10
_UNSTATED_PAGE = (300.0, 150.0)  # What browsers give a drawing that states no size.
_NO_LAYER = SvgLayer(("no layer",), False)
_BACKDROP = SvgLayer(("page backdrop",), False)

_Outlines = dict[tuple[object, ...], list[Rings]]


def read(path: Path, level: Level) -> None:
    document = load(path, level)
    corner, page = _page(document.root, level)
    known: _Outlines = {}
    with np.errstate(all="ignore"):  # What overflows is refused once it is a shape.
        drawing = list(walk(document, page, level))
        _mark_backdrop(drawing, corner, page, known, level)
        taken = _chosen_layers(drawing, level)
        for drawn in drawing:
            element = drawn.element
            if level.start is None and element.tag in SHAPES and _marks_spawn(drawn):
                level.start = _start(drawing, known, level)
            if element.tag in NOT_SHAPES:
                level.leave_out(NOT_SHAPES[element.tag], drawn.name)
            elif _marks_spawn(drawn):
                level.leave_out("it marks where the player starts", drawn.name)
            elif (drawn.layer or _NO_LAYER) not in taken:
                level.leave_out("its layer is not chosen", drawn.name)
            elif not (drawn.displayed and drawn.visible):
                level.leave_out("it is hidden", drawn.name)
            elif is_left_out_as_passable(_own_marks(drawn), level):
                level.leave_out(WHY_PASSABLE, drawn.name)
            elif element.tag == "use":
                level.cannot_read("it is a clone of something that is not in this file", drawn.name)
            elif drawn.misplaced:
                level.cannot_read("it is placed by CSS's transform-box", drawn.name)
            else:
                _add(drawn, _pieces(drawn, known, level), level)


def _page(root: Element, level: Level) -> tuple[Pair, Pair]:
    """The page's corner and size. Sets the level's units."""
    x, y, width, height = view_box(root) or (0, 0, length(root, "width", 0), length(root, "height", 0))
    if (side := max(width, height)) <= 0:
        level.set_units(_PAGELESS_SCALE, "the drawing states no size", y_down=True)
        return (0, 0), _UNSTATED_PAGE
    most = min(max(side / _PAGE_METRES, 1), MAX_PIXELS_PER_METRE)
    decade = 10 ** math.floor(math.log10(most))
    scale = max(step * decade for step in (1, 2, 5) if step * decade <= most or step == 1)
    level.set_units(scale, f"the page is then {side / scale:.3g} m across", y_down=True)
    return (x, y), (width or side, height or side)


def _pieces(drawn: DrawnElement, known: _Outlines, level: Level) -> list[Rings]:
    """Clones that are only moved share the work of flattening and filling."""
    linear, shift = drawn.matrix[:2, :2], drawn.matrix[:2, 2]
    fill_rule = drawn.fill_rule if drawn.filled else None
    key = (drawn.element, linear.tobytes(), drawn.viewport, fill_rule)
    if key not in known:
        subpaths = subpaths_of(drawn.element, linear, drawn.viewport, level)
        reach = MAX_COORDINATE * level.units.pixels_per_metre
        if not all(np.abs(subpath.points + shift).max() <= reach for subpath in subpaths):
            raise SceneError(
                f"line {drawn.element.line}: {shown(drawn.name)} reaches past the limit of "
                f"{MAX_COORDINATE:,.0f} m from the origin"
            )
        known[key] = pieces_of(subpaths, fill_rule, level)
    return [Rings(tuple(ring + shift for ring in rings), solid) for rings, solid in known[key]]


def _mark_backdrop(
    drawing: list[DrawnElement], corner: Pair, page: Pair, known: _Outlines, level: Level
) -> None:
    """A bottom shape that fills the whole page would bury the level, so it gets a layer of its own."""
    shapes = [index for index, drawn in enumerate(drawing) if drawn.element.tag in SHAPES]
    margin = min(page) / 100
    sheet = shapely.box(*np.add(corner, margin), *(np.add(corner, page) - margin))
    for index in shapes[:-1]:
        solids = [piece.rings for piece in _pieces(drawing[index], known, level) if piece.solid]
        if not any(shapely.Polygon(rings[0], rings[1:]).covers(sheet) for rings in solids):
            return
        drawing[index] = drawing[index]._replace(layer=_BACKDROP)


def _chosen_layers(drawing: list[DrawnElement], level: Level) -> set[SvgLayer]:
    layers = list(dict.fromkeys(drawn.layer or _NO_LAYER for drawn in drawing))
    with_shapes = {drawn.layer or _NO_LAYER for drawn in drawing if drawn.element.tag not in NOT_SHAPES}
    usable = [layer for layer in layers if layer in with_shapes and layer != _BACKDROP]
    shown_layers = [layer for layer in usable if not layer.hidden]
    plain = [layer for layer in usable if Mark.SCENERY not in marks_of_names(*layer.names[0].split("/"))]
    defaults = set(
        [layer for layer in plain if _is_for_collision(layer)]
        or [layer for layer in plain if not layer.hidden]
        or shown_layers
    )
    if level.options.layers is None and defaults:
        listed = ", ".join(layer.names[0] for layer in layers if layer in defaults)
        where = "" if len(defaults) == len(layers) else f" in these layers: {listed}"
        level.assume(f"SVG does not say what is solid, so every shape is ground{where}.")
    return {
        layer
        for layer in layers
        if level.takes(*layer.names, by_default=layer in defaults, remark="hidden" if layer.hidden else "")
    }


def _is_for_collision(layer: SvgLayer) -> bool:
    """A layer of obstacles or of solids may be only a part of the ground."""
    return any(word in layer.names[0].lower() for word in ("collision", "collider", "physics"))


def _own_marks(drawn: DrawnElement) -> Mark:
    """The marks of the shape and its groups. The layer's are left to the choice of layers."""
    return marks_of_names(*(name for name in drawn.owners if name not in (drawn.layer or _NO_LAYER).names))


def _marks_spawn(drawn: DrawnElement) -> bool:
    return any(map(is_spawn_name, drawn.owners))


def _start(drawing: list[DrawnElement], known: _Outlines, level: Level) -> Vec2:
    """The middle of the bottom of the first marker, which may be a group of shapes."""
    markers = [drawn for drawn in drawing if drawn.element.tag in SHAPES and _marks_spawn(drawn)]
    name = next(filter(is_spawn_name, markers[0].owners))
    outlines = [
        piece.rings[0] for drawn in markers if name in drawn.owners for piece in _pieces(drawn, known, level)
    ]
    points = np.concatenate(outlines or [markers[0].matrix[None, :2, 2]])
    return Vec2(float(points[:, 0].min() + points[:, 0].max()) / 2, float(points[:, 1].max()))


def _add(drawn: DrawnElement, pieces: list[Rings], level: Level) -> None:
    if not pieces:
        level.leave_out("it has no size", drawn.name)
    elif drawn.clipped:
        level.assume("Clipping paths and masks are ignored: the shapes that they trim are read whole.")
    if one_way := Mark.ONE_WAY in marks_of_names(*drawn.owners):
        level.assume('What has a name, group or layer such as "one way" is one-way.')
    for rings, solid in pieces:
        if solid:
            level.add_area(drawn.name, rings, one_way=one_way)
        else:
            level.assume("A shape with no fill is a line along the middle of its stroke.")
            level.add(drawn.name, rings[0], closed=False, one_way=one_way)
