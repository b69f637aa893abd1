"""Which of a level's nodes are ground, and adding those that the user wants."""

import math
import re
from typing import NamedTuple

from probe_studio.importers.godot.character import PlayerNode
from probe_studio.importers.godot.doubts import name_distorted, name_resizable
from probe_studio.importers.godot.placing import SHAPES, TILE_MAPS, PlacedNode
from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.properties import Properties, UnreadableResource
from probe_studio.importers.godot.settings import Settings
from probe_studio.importers.godot.shapes import (
    DOWN,
    FACES_AWAY,
    Boundary,
    NotGround,
    faces_up,
    geometry_of_node,
    is_endless_wall,
    layer_of,
    one_way_margin,
    slabs,
)
from probe_studio.importers.godot.tiles import TileLayer, add_tiles, report_omission
from probe_studio.importers.godot.tiles3 import layers_of_godot3_map
from probe_studio.importers.godot.tiles4 import Godot4Tiles
from probe_studio.importers.godot.transforms import is_control
from probe_studio.importers.level import Level, Surface
from probe_studio.scene.motion import MovableBody

MOVING_BODIES = ("AnimatableBody2D", "CharacterBody2D", "KinematicBody2D", "RigidBody2D", "PhysicalBone2D")
_SOLID_IN_3D = re.compile(r"Collision(Shape|Polygon)(3D)?|GridMap|CSG\w+")
ENEMY = re.compile("enem(y|ies)|monster", re.IGNORECASE)
_NO_COLLISION_LAYER = NotGround("it is on no collision layer")
_STATIC_MODE = 1  # Of a RigidBody2D in Godot 3.
_IS_3D = UnreadableResource("it is 3D; export the scene as glTF, and import that", "")


class ShapeSource(NamedTuple):
    """A shape's node or a layer of tiles."""

    placed: PlacedNode
    names: tuple[str, ...]  # Of the layer that it is offered in.
    moving: bool = False
    of_player: bool = False
    omission: NotGround | UnreadableResource | None = None
    tiles: TileLayer | None = None
    bits: tuple[int, int] = (1, 1)  # The collision layer and mask.
    unmet: bool = False  # The player passes through it.
    by_quadrant: bool = False

    @property
    def name(self) -> str:
        return self.tiles.names[0] if self.tiles else self.placed.path


def parts_of(
    everything: list[PlacedNode],
    players: list[PlacedNode],
    player: PlayerNode | None,
    project: Project,
    tiles: Godot4Tiles,
    level: Level,
) -> list[ShapeSource]:
    parts, of_player = [], set(players)
    for placed in everything:
        level.work()
        node = placed.node
        if placed.parent in of_player:
            of_player.add(placed)
        if node.unreadable or _SOLID_IN_3D.fullmatch(node.type):
            parts.append(ShapeSource(placed, (), omission=node.unreadable or _IS_3D))
        elif node.type in SHAPES:
            parts.append(_part_of_body(placed, placed in of_player))
        elif node.type in TILE_MAPS:
            parts += _parts_of_tile_map(placed, project, tiles, level)
    return _with_collision_filter(player, parts, level)


def _with_collision_filter(
    player: PlayerNode | None, parts: list[ShapeSource], level: Level
) -> list[ShapeSource]:
    ground = [part for part in parts if not part.omission and not part.of_player]
    if player and ground and not any(player.meets(*part.bits) for part in ground):
        level.assume("The player's collision_mask meets nothing here, so it is ignored. A script may set it.")
        player = None
    if player and player.changes_its_mask:
        level.assume(f"{player.game.name} changes collision_mask in play. This is what it meets at first.")
    marked = []
    for part in parts:
        level.work()
        # Godot 3 also stops the player at a body on no layer, if that has the player's layer in its mask.
        by_mask = part.bits[1] and part.placed.node.owner.godot3
        met = player.meets(*part.bits) if player else bool(part.bits[0] or by_mask)
        omission = part.omission or (None if met or part.bits[0] else _NO_COLLISION_LAYER)
        marked.append(part._replace(omission=omission, unmet=not met))
    return marked


def add_parts(
    parts: list[ShapeSource], moved: set[PlacedNode], settings: Settings, project: Project, level: Level
) -> None:
    """`moved` has the nodes that the game may move."""
    offered = {part.names[0] for part in parts if not part.omission}
    boundaries, shapes = [], []
    for part in parts:
        level.work()
        if reason := part.omission or _exclusion_reason(part, offered, level):
            report_omission(reason, part.name, level)
            continue
        if may_move := _movable_body(part, moved, level):
            level.assume("Moving bodies are where the scene was saved with them.")
        if any(is_control(above.node) for above in part.placed.lineage()):
            level.assume("A Control is at its saved offsets; anchors and containers do not move it.")
        surface = Surface(layer_of(part.bits[0], settings.layer_names), may_move=may_move)
        if part.tiles:
            add_tiles(part.tiles, surface, level, by_quadrant=part.by_quadrant)
            continue
        shapes.append(part.placed)
        node, world = part.placed.node, part.placed.world
        geometry = geometry_of_node(node.type, node.properties, world, project, level)
        one_way = node.properties.flag("one_way_collision")
        surface = surface._replace(
            one_way_margin=one_way_margin(node.properties, "one_way_collision_margin") * one_way
        )
        if isinstance(geometry, NotGround | UnreadableResource):
            report_omission(geometry, part.name, level)
        elif one_way and not faces_up(world, node.properties.vector("one_way_collision_direction", *DOWN)):
            level.leave_out(FACES_AWAY, part.name)
        elif isinstance(geometry, Boundary):
            boundaries.append((part.name, geometry, one_way, surface))
        else:
            for points, closed in geometry:
                level.add(part.name, points, closed=closed, one_way=one_way, surface=surface)
    name_resizable(shapes, project, level)
    name_distorted(shapes, project, level)
    if boundaries:
        _add_boundaries(boundaries, level)


def _movable_body(part: ShapeSource, moved: set[PlacedNode], level: Level) -> MovableBody | None:
    body = part.placed if part.tiles else part.placed.parent
    if not (body and (part.moving or body in moved)):
        return None
    xx, xy, _, _, x, y = body.world
    return level.movable_body(body.path, (x, y), math.atan2(xy, xx), carries=part.moving)


def _exclusion_reason(part: ShapeSource, offered: set[str], level: Level) -> NotGround | None:
    # A short name that is also another layer's full name means only that layer.
    names = [part.names[0], *(name for name in part.names[1:] if name not in offered)]
    remark = "the player" if part.of_player else "tiles" if part.tiles else "bodies"
    body = part.placed.parent
    enemy = bool(body and body.node.type in MOVING_BODIES and ENEMY.search(part.names[0]))
    if not level.takes(*names, by_default=not (part.of_player or part.unmet or enemy), remark=remark):
        if part.of_player:
            return NotGround("it is the player's own body")
        if level.options.layers is not None:
            return NotGround("its layer was not chosen")
        return NotGround(
            "the player's collision_mask does not meet it" if part.unmet else "it is named as an enemy"
        )
    # A group counts as taken if any of its bodies is.
    level.offers[names[0]] = level.offers[names[0]]._replace(taken=True)
    return NotGround("it is a moving body") if part.moving and level.options.static_only else None


def _part_of_body(placed: PlacedNode, of_player: bool) -> ShapeSource:
    """Bodies are offered by the node that groups them, unless that is the root."""
    if not (body := placed.parent):
        return ShapeSource(placed, (), omission=_why_no_body(None))
    group = body.parent if body.parent and body.parent.parent and not of_player else body
    names = (group.path, group.name, body.path, body.name)
    return ShapeSource(
        placed, names, _moves(body), of_player, _why_no_body(body), bits=_bits(body.node.properties)
    )


def _moves(body: PlacedNode) -> bool:
    """A frozen rigid body is static, unless it is frozen as kinematic, so as to be animated."""
    properties = body.node.properties
    if body.node.type != "RigidBody2D":
        return body.node.type in MOVING_BODIES
    if body.node.owner.godot3:
        return properties.number("mode") != _STATIC_MODE
    return not properties.flag("freeze") or bool(properties.number("freeze_mode"))


def _bits(properties: Properties) -> tuple[int, int]:
    return int(properties.number("collision_layer", 1)), int(properties.number("collision_mask", 1))


def _why_no_body(body: PlacedNode | None) -> NotGround | UnreadableResource | None:
    if body and not body.node.type:
        return UnreadableResource("its parent belongs to a scene that could not be read", "")
    if body and body.node.type == "Area2D":
        return NotGround("it is an area")
    if not body or body.node.type not in ("StaticBody2D", *MOVING_BODIES):
        return NotGround("its parent is not a body")
    if body.stopped and not body.node.properties.number("disable_mode"):
        return NotGround("it is disabled")
    return None


def _parts_of_tile_map(
    placed: PlacedNode, project: Project, tiles: Godot4Tiles, level: Level
) -> list[ShapeSource]:
    properties, names = placed.node.properties, (placed.path, placed.name)
    if not properties.given("tile_data"):
        layers = tiles.layers(names, properties, placed.world)
        return [
            ShapeSource(
                placed, each.names, each.moving, False, each.omission, each, (each.collision_layer, 0)
            )
            for each in layers
        ]
    reason: NotGround | UnreadableResource | None = None
    moving, bits = False, _bits(properties)
    if properties.flag("collision_use_parent"):
        reason = _why_no_body(placed.parent)
        if placed.parent:
            moving, bits = _moves(placed.parent), _bits(placed.parent.node.properties)
    return [
        ShapeSource(placed, each.names, moving or each.moving, False, reason or each.omission, each, bits)
        for each in layers_of_godot3_map(names, properties, placed.world, project, level)
    ]


def _add_boundaries(boundaries: list[tuple[str, Boundary, bool, Surface]], level: Level) -> None:
    level.assume("An endless boundary is a slab that reaches a little past the rest of the level.")
    outlines = slabs([each for _, each, *_ in boundaries], level)
    for (name, _, one_way, surface), outline in zip(boundaries, outlines, strict=True):
        marked = surface._replace(endless=is_endless_wall(outline))
        level.add(name, outline, closed=True, one_way=one_way, surface=marked)
