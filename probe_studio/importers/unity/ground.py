"""Which colliders are ground, and why the others are not."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from probe_studio.importers.level import LayerOption, Level, Surface
from probe_studio.importers.unity import flat, solids
from probe_studio.importers.unity.actors import names_an_actor
from probe_studio.importers.unity.contacts import attached_rigidbody
from probe_studio.importers.unity.documents import Record
from probe_studio.importers.unity.hierarchy import Node, word_set
from probe_studio.importers.unity.prefabs import PLAIN_MODEL, UNOPENED, SceneObject
from probe_studio.importers.unity.project import layer_name

TILEMAP = "TilemapCollider2D"
TOO_LARGE = "it is too far away or too large"

# These are offered like layers, whatever layer they are on.
_PLAYER, _CAMERA_BOUNDS, _ACTORS = "Player", "Camera bounds", "Enemies and pickups"
_NOT_TAKEN = {
    _ACTORS: "an enemy or a pickup",
    _PLAYER: "the player's own collider",
    _CAMERA_BOUNDS: "it bounds the camera",
    "UI": "on the UI layer",
}
_UNREADABLE = {
    "MeshCollider": "a mesh collider; export the mesh as OBJ or glTF and import that",
    "TerrainCollider": "a terrain collider",
}
DYNAMIC, _KINEMATIC, _STATIC = 0, 1, 2  # Rigidbody2D.m_BodyType.
_ALL_FROZEN_2D, _ALL_FROZEN_3D = 7, 126  # m_Constraints.
_MERGE = 1  # m_CompositeOperation. The higher ones cut shapes out of each other.
_UPRIGHT, _SIDEWAYS = 1.0, 89.0  # Degrees between a one-way effector's up and the world's.


class GroundCollider(NamedTuple):
    node: Node
    collider: Record
    one_way: bool
    surface: Surface
    composite: "GroundCollider | None" = None  # The one that it is merged into, which has no stored outline.


class Rules(NamedTuple):
    layers: dict[int, str]
    why_no_collision: Callable[[Node, Record], str]  # Why the player passes through a collider, or "".
    is_actor: Callable[[Node, Record, str], bool]  # It is given the name of the layer too.


def ground_of(nodes: list[Node], rules: Rules, level: Level) -> Iterator[GroundCollider]:
    """Every other collider is noted in the level, except those that a composite's outline stands for."""
    for node in nodes:
        level.work()
        if node.record.kind == UNOPENED:
            why = node.record.text("why")
            if not node.active:
                level.leave_out("inactive", node.name)
            else:
                (level.leave_out if why == PLAIN_MODEL else level.cannot_read)(why, node.name)
        for part in node.components:
            kind = part.record.kind
            if kind == "CharacterController":
                level.leave_out("a character controller", node.name)
            elif "Collider" in kind and (ground := _as_ground(node, part, rules, level)):
                yield ground


def _as_ground(node: Node, part: SceneObject, rules: Rules, level: Level) -> GroundCollider | None:
    level.work()
    collider = part.record
    # A member of a composite has the composite's settings. It is read only if no outline is stored.
    ruler, ruling = _composite_of(node, collider) or (node, part)
    if ruling.record.kind == "CompositeCollider2D":
        if _has_outline(ruling.record) == (ruling is not part):
            return None
        if ruling is not part:
            level.assume("A composite collider with no stored outline is read as the union of its members.")
    off = _switched_off(node, collider) or _switched_off(ruler, ruling.record)
    if why := off or _not_ground(ruler, ruling, rules, level):
        level.leave_out(why, node.name)
    elif why := _unreadable(node, collider):
        level.cannot_read(why, node.name)
    else:
        one_way, surface = _surface_of(ruler, ruling.record, rules)
        if one_way and abs(surface.effector_angle) > _SIDEWAYS:
            level.cannot_read("a one-way collider that faces sideways or down", node.name)
            return None
        if one_way and abs(surface.effector_angle) + surface.surface_arc / 2 > 90 + _UPRIGHT:
            level.assume(
                "A one-way effector that is tilted, or whose Surface Arc is over 180°, stops only what "
                "comes down. In Unity it blocks from the side too."
            )
        if collider.kind == "PolygonCollider2D" and collider.flag("m_AutoTiling"):
            level.assume(
                f"{node.name} is a polygon with Auto Tiling. It has its saved outline, which is not repeated."
            )
        whole = None if ruling is part else GroundCollider(ruler, ruling.record, one_way, surface)
        return GroundCollider(node, collider, one_way, surface, whole)
    return None


def _composite_of(node: Node, collider: Record) -> tuple[Node, SceneObject] | None:
    is_member = collider.flag("m_UsedByComposite") or collider.flag("m_CompositeOperation")
    if collider.kind == "CompositeCollider2D" or not is_member:
        return None
    body = node.body("Rigidbody2D") or node
    return next(((body, part) for part in body.components if part.record.kind == "CompositeCollider2D"), None)


def _has_outline(composite: Record) -> bool:
    stored = composite.required("m_CompositePaths")
    paths = stored.get("m_Paths") if isinstance(stored, dict) else None
    # Anything malformed counts as an outline, and is refused when it is read.
    return not isinstance(paths, list) or any(paths)


def _switched_off(node: Node, collider: Record) -> str:
    return "inactive" if not node.active else "" if collider.flag("m_Enabled", True) else "disabled"


def _not_ground(node: Node, part: SceneObject, rules: Rules, level: Level) -> str:
    if part.record.flag("m_IsTrigger"):
        return "a trigger"
    carrier, body = attached_rigidbody(node, part.record) or (None, None)
    if body and not body.flag("m_Simulated", True):
        return "its body is not simulated"
    if node.player:
        names = [_PLAYER]
    elif part.bounds_camera or "confiner" in word_set(node.record.text("m_Name")):
        names = [_CAMERA_BOUNDS]
    else:
        names = [layer_name(node.layer, rules.layers), f"Layer {node.layer}", str(node.layer)]
    remark = _NOT_TAKEN.get(names[0]) or rules.why_no_collision(node, part.record)
    if not remark and rules.is_actor(node, part.record, names[0]):
        names, remark = names if names_an_actor(names[0]) else [_ACTORS], _NOT_TAKEN[_ACTORS]
    if not level.takes(*names, by_default=not remark, remark=remark):
        return remark or f"on {names[0]}, which is not chosen"
    if not level.offers[names[0]].taken:  # The player meets this collider, though not the layer's first.
        level.offers[names[0]] = LayerOption(names[0], True, "")
    return "a moving body" * bool(
        level.options.static_only and carrier and body and body_moves(carrier, body)
    )


def type_of(body: Record) -> float:
    """Of a Rigidbody or a Rigidbody2D. Before Unity 5.5 the latter too was only kinematic or not."""
    return body.number("m_BodyType", _KINEMATIC if body.flag("m_IsKinematic") else DYNAMIC)


def body_moves(carrier: Node, body: Record) -> bool:
    body_type = type_of(body)
    if body.kind == "Rigidbody":
        return body_type == _KINEMATIC or body.number("m_Constraints", 0) != _ALL_FROZEN_3D
    if body_type == _KINEMATIC:
        # A composite must have a body, which is often made kinematic only to keep it from falling.
        return carrier.component("CompositeCollider2D") is None
    return body_type != _STATIC and body.number("m_Constraints", 0) != _ALL_FROZEN_2D


def _unreadable(node: Node, collider: Record) -> str:
    if collider.kind not in (*flat.KINDS, *solids.KINDS, TILEMAP):
        return _UNREADABLE.get(collider.kind, f"a {collider.kind}")
    if not node.placed:
        return "its place depends on a prefab, a model or an object that could not be read"
    if not np.isfinite(node.pose.position).all():
        return TOO_LARGE
    if collider.number("m_CompositeOperation", 0) > _MERGE and _composite_of(node, collider):
        return "it cuts a composite collider that has no stored outline"
    return ""


def _surface_of(node: Node, collider: Record, rules: Rules) -> tuple[bool, Surface]:
    """Whether the collider is one-way, and its layer with the arcs of its platform effector."""
    plain = Surface(layer_name(node.layer, rules.layers), tag=node.tag)
    holders = (node, node.body("Rigidbody2D")) if collider.flag("m_UsedByEffector") else ()
    holder = next((each for each in holders if each and each.component("PlatformEffector2D")), None)
    effector = holder.component("PlatformEffector2D") if holder else None
    if not (holder and effector and effector.flag("m_Enabled", True)):
        return False, plain
    turn = math.radians(effector.number("m_RotationalOffset", 0))
    x, y = holder.pose.rotation[:2, :2] @ (-math.sin(turn), math.cos(turn))
    arc, side_arc = (
        min(max(effector.number(name, usual), 0), most)
        for name, usual, most in (("m_SurfaceArc", 180, 360), ("m_SideArc", 1, 180))
    )
    one_way = effector.flag("m_UseOneWay", effector.flag("m_OneWay", True)) and arc < 360
    grips = effector.flag("m_UseSideFriction", effector.flag("m_SideFriction"))
    return one_way, plain._replace(
        effector_angle=round(math.degrees(math.atan2(-x, y)), 3) + 0.0,
        surface_arc=arc if one_way else plain.surface_arc,
        side_arc=0.0 if grips else side_arc,
    )
