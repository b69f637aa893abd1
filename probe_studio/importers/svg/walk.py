"""Every shape that a drawing shows, with its transform, its style and its layer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.common.json_values import shown
from probe_studio.importers.level import Level
from probe_studio.importers.svg.coordinates import NUMBER, inner_viewport, length, transform_of, translation
from probe_studio.importers.svg.document import DEEPEST, MOST_ELEMENTS, Element, SvgDocument
from probe_studio.importers.svg.outlines import SHAPES
from probe_studio.scene.limits import MAX_SEGMENTS
from probe_studio.scene.model import Floats
from probe_studio.scene.vector import Pair

NOT_SHAPES = {"text": "it is text", "flowRoot": "it is text", "image": "it is a picture"}
NOT_SHAPES["foreignObject"] = "it is not SVG"
_GROUPS = frozenset({"g", "a", "svg", "switch"})
_DRAWN = SHAPES | _GROUPS | {"use", *NOT_SHAPES}
_MOST_NUMBERS_PER_POINT = 7  # An arc's.


class SvgLayer(NamedTuple):
    names: tuple[str, ...]  # The layer's full name, and then the names of its parent layers.
    hidden: bool


class DrawnElement(NamedTuple):
    element: Element
    matrix: Floats
    viewport: Pair
    layer: SvgLayer | None = None
    owners: tuple[str, ...] = ()  # The names of the groups and clones that it is in, and its own.
    clone: str = ""
    filled: bool = True
    fill_rule: str = "nonzero"
    displayed: bool = True
    visible: bool = True
    clipped: bool = False
    misplaced: bool = False

    @property
    def name(self) -> str:
        return f"{self.clone}/{self.element.name}" if self.clone else self.element.name


def walk(document: SvgDocument, page: Pair, level: Level) -> Iterator[DrawnElement]:
    _measure(document.root, document, {}, [])
    layers = _layers(document.root)

    def visit(element: Element, outer: DrawnElement, use: Element | None = None) -> Iterator[DrawnElement]:
        level.work()
        here = _entered(element, outer, None if outer.clone else layers.get(element))
        if element.tag in ("svg", "symbol") and element is not document.root:
            matrix, viewport = inner_viewport(element, use, here.viewport)
            here = here._replace(matrix=here.matrix @ matrix, viewport=viewport)
        children = _children(element, document)
        if element.tag == "use" and children:
            shift = translation(
                length(element, "x", here.viewport[0]), length(element, "y", here.viewport[1])
            )
            inner = here._replace(matrix=here.matrix @ shift, clone=here.clone or element.name)
            yield from visit(children[0], inner, element)
        elif element.tag in _GROUPS or element.tag == "symbol":
            for child in children:
                yield from visit(child, here)
        else:
            yield here

    return visit(document.root, DrawnElement(document.root, np.eye(3), page))


def _children(element: Element, document: SvgDocument) -> list[Element]:
    if element.tag == "use":
        target = document.target_of(element)
        return [target] if target and (target.tag in _DRAWN or target.tag == "symbol") else []
    if element.tag not in _GROUPS and element.tag != "symbol":
        return []
    drawn = [child for child in element.children if child.tag in _DRAWN]
    if element.tag == "switch":
        return [child for child in drawn if "requiredExtensions" not in child.attributes][:1]
    return drawn


class _Size(NamedTuple):
    elements: int
    points: int  # At the least.
    depth: int


def _measure(
    element: Element, document: SvgDocument, known: dict[Element, _Size], within: list[Element]
) -> _Size:
    """Refuse clones that would expand too far, without expanding them."""
    if element in within:
        raise SceneError(f"line {within[-1].line}: {shown(element.name)} holds a clone of itself")
    if len(within) + known.get(element, _Size(0, 0, 1)).depth > DEEPEST:
        raise SceneError(f"line {element.line}: clones are nested over {DEEPEST} deep, which is the limit")
    if element not in known:
        inner = [*within, element]
        sizes = [_measure(child, document, known, inner) for child in _children(element, document)]
        listed = len(NUMBER.findall(element.get("d") or element.get("points")))
        known[element] = size = _Size(
            1 + sum(size.elements for size in sizes),
            listed // _MOST_NUMBERS_PER_POINT + sum(size.points for size in sizes),
            1 + max((size.depth for size in sizes), default=0),
        )
        if size.elements > MOST_ELEMENTS or size.points > MAX_SEGMENTS:
            raise SceneError(
                f"line {element.line}: {shown(element.name)} expands past the limit of "
                f"{MOST_ELEMENTS:,} elements or {MAX_SEGMENTS:,} segments"
            )
    return known[element]


def _layers(root: Element) -> dict[Element, list[str]]:
    """Inkscape's layers or, failing those, the top-level groups; each with its names."""
    found, waiting = [], [root]
    while waiting:
        groups = [child for child in waiting.pop().children if child.tag == "g"]
        found += [group for group in groups if group.get("inkscape:groupmode") == "layer"]
        waiting += groups
    if not found:
        drawn = [child for child in root.children if child.tag in _DRAWN]
        found = [child for child in drawn if child.tag == "g"]
        if len(drawn) == len(found) == 1:  # Many editors wrap the whole drawing in one group.
            found += [child for child in found[0].children if child.tag == "g" and child.given_names]
    return {group: group.given_names or [f"group {number}"] for number, group in enumerate(found, 1)}


def _entered(element: Element, outer: DrawnElement, layer_names: list[str] | None) -> DrawnElement:
    def own(key: str) -> str:
        return "" if (value := element.get(key).lower()) == "inherit" else value

    displayed = own("display") != "none" or element.tag == "symbol"
    visible = own("visibility") == "visible" if own("visibility") else outer.visible
    layer, transformed = outer.layer, own("transform") not in ("", "none")
    if layer_names:
        # A hidden layer can be chosen, so what hides it does not hide its shapes.
        above = layer or SvgLayer((), False)
        full = "/".join([*above.names[:1], layer_names[0]])
        layer = SvgLayer((full, *layer_names, *above.names), above.hidden or not (displayed and visible))
        displayed = visible = True
    return outer._replace(
        element=element,
        matrix=outer.matrix @ transform_of(element, outer.viewport) if transformed else outer.matrix,
        layer=layer,
        owners=outer.owners + tuple(element.given_names[:1] if element.tag != "svg" else ()),
        filled=own("fill") not in ("none", "transparent") if own("fill") else outer.filled,
        fill_rule=own("fill-rule") or outer.fill_rule,
        displayed=outer.displayed and displayed,
        visible=visible,
        clipped=outer.clipped or any(own(key) not in ("", "none") for key in ("clip-path", "mask")),
        misplaced=outer.misplaced or (transformed and own("transform-box") not in ("", "view-box")),
    )
