"""Every node of a level, with its path and its place in the world."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from probe_studio.common.errors import SceneError, check_limit
from probe_studio.importers.godot.properties import LARGEST
from probe_studio.importers.godot.tiles import count_cells
from probe_studio.importers.godot.tiles4 import Godot4Tiles, SceneTiles
from probe_studio.importers.godot.transforms import IDENTITY, Transform, world_from_node
from probe_studio.importers.godot.tree import Node, Scenes, check_node_count
from probe_studio.importers.level import Level
from probe_studio.scene.limits import MAX_SEGMENTS

TILE_MAPS = ("TileMap", "TileMapLayer")
SHAPES = ("CollisionShape2D", "CollisionPolygon2D")

_DEEPEST = 128
_MOST_CELLS = MAX_SEGMENTS
_PROCESS_INHERITED, _PROCESS_DISABLED = 0, 4


@dataclass(frozen=True, eq=False, slots=True)
class PlacedNode:
    node: Node
    name: str
    path: str  # From the root, as the editor writes it. The root has its own name.
    world: Transform
    parent: "PlacedNode | None"
    stopped: bool  # The process mode is Disabled, which takes a body out of the physics.
    children: list["PlacedNode"] = field(default_factory=list)

    def lineage(self) -> Iterator["PlacedNode"]:
        """Itself, its parent, and so on up."""
        placed: PlacedNode | None = self
        while placed:
            yield placed
            placed = placed.parent


def place_all(name: str, root: Node, scenes: Scenes, tiles: Godot4Tiles, level: Level) -> list[PlacedNode]:
    """In the order of the editor's tree. Scenes that are used as tiles come under their tile map."""
    counts: dict[Node, tuple[int, int]] = {}
    painted: dict[Node, list[tuple[Node, SceneTiles]]] = {}
    everything: list[PlacedNode] = []

    def count(node: Node, depth: int) -> tuple[int, int]:
        """The nodes and the cells that it expands to."""
        if node not in counts:
            if node in painted:
                raise SceneError("scenes include each other: a scene is a tile of its own tile map")
            _check_depth(depth)
            level.work()
            is_map = node.type in TILE_MAPS
            nodes, cells = 1, count_cells(node.properties) if is_map else 0
            _check_size(nodes, cells)
            found = tiles.scene_tiles(node.properties) if is_map else []
            painted[node] = [(scenes.instance(each.scene), each) for each in found]
            copies = [(child, 1) for child in node.children.values()]
            for inner, times in copies + [(scene, len(each.cells)) for scene, each in painted[node]]:
                inner_nodes, inner_cells = count(inner, depth + 1)
                nodes, cells = nodes + inner_nodes * times, cells + inner_cells * times
                _check_size(nodes, cells)
            counts[node] = nodes, cells
        return counts[node]

    def place(
        node: Node, name: str, path: str, outer: Transform, parent: PlacedNode | None, depth: int
    ) -> None:
        _check_depth(depth)
        level.work()
        world = world_from_node(outer, node)
        if not max(map(abs, world)) < LARGEST:
            raise SceneError(f"{path}: its position or scale is too large")
        mode = node.properties.number("process_mode") if not node.owner.godot3 else _PROCESS_INHERITED
        # A level whose root is disabled is waiting for a script to start it.
        stopped = bool(
            parent and (parent.stopped if mode == _PROCESS_INHERITED else mode == _PROCESS_DISABLED)
        )
        placed = PlacedNode(node, name, path, world, parent, stopped)
        everything.append(placed)
        if parent:
            parent.children.append(placed)
        for called, child in node.children.items():
            place(child, called, f"{path}/{called}" if parent else called, world, placed, depth + 1)
        for scene, each in painted[node]:
            for cell, within in each.places():
                place(scene, cell, f"{path} {cell}", world @ within, placed, depth + 1)

    count(root, 0)
    place(root, name, name, IDENTITY, None, 0)
    return everything


def _check_size(nodes: int, cells: int) -> None:
    check_node_count(nodes)
    check_limit(cells, _MOST_CELLS, "its tile maps expand to", "cells")


def _check_depth(depth: int) -> None:
    if depth > _DEEPEST:
        raise SceneError(f"nodes are nested more than {_DEEPEST} deep")


def subtree(placed: PlacedNode, children_first: bool = False) -> Iterator[PlacedNode]:
    yield from () if children_first else [placed]
    for child in placed.children:
        yield from subtree(child, children_first)
    yield from [placed] if children_first else ()


def node_at(start: PlacedNode, path: str) -> PlacedNode | None:
    placed: PlacedNode | None = start
    for name in path.split("/"):
        placed = placed and _step(placed, name)
    return placed


def _step(placed: PlacedNode, name: str) -> PlacedNode | None:
    if name in ("", ".", ".."):
        return placed.parent if name == ".." else placed
    if not name.startswith("%"):
        return next((each for each in placed.children if each.name == name), None)
    # A unique name is looked for from ever further up.
    near = (each for above in placed.lineage() for each in subtree(above) if each.name == name[1:])
    return next((each for each in near if each.node.properties.given("unique_name_in_owner")), None)
