"""Whether two colliders touch at all, and with what friction."""

import math
import re
import struct
from collections.abc import Callable
from typing import NamedTuple

from probe_studio.importers.unity.documents import Record
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.library import ALL_LAYERS, LAYER_COUNT
from probe_studio.importers.unity.project import Project

_MATRIX = re.compile(r"[0-9a-fA-F]{256}")  # A little-endian mask for each layer.
_MEAN = 1
# By PhysicsMaterialCombine2D. Of two materials' modes, the later is used.
_COMBINED: tuple[Callable[[float, float], float], ...] = (
    lambda a, b: (a + b) / 2,
    lambda a, b: math.sqrt(a * b),
    lambda a, b: a * b,
    min,
    max,
)


class CollisionFilter(NamedTuple):
    is_2d: bool
    layer: int
    included: int
    excluded: int
    priority: float


class Material(NamedTuple):
    friction: float = 0.4
    combine: int = _MEAN
    source: str = ""
    bounciness: float = 0.0


def attached_rigidbody(node: Node, collider: Record) -> tuple[Node, Record] | None:
    """The object with the body that carries a collider, and that body."""
    kind = "Rigidbody2D" if collider.kind.endswith("2D") else "Rigidbody"
    carrier = node.body(kind)
    body = carrier.component(kind) if carrier else None
    return (carrier, body) if carrier and body else None


def owners_of(node: Node, collider: Record) -> tuple[Node, ...]:
    """The collider's object and that of its body. Unity tells the scripts of both about a collision."""
    return node, *(attached_rigidbody(node, collider) or ())[:1]


def filter_of(node: Node, collider: Record) -> CollisionFilter:
    included = excluded = 0
    carried = attached_rigidbody(node, collider)
    for holder in (collider, carried[1]) if carried else (collider,):
        included |= _mask(holder, "m_IncludeLayers")
        excluded |= _mask(holder, "m_ExcludeLayers")
    effector = node.component("PlatformEffector2D") if collider.flag("m_UsedByEffector") else None
    if effector and effector.flag("m_Enabled", True) and effector.flag("m_UseColliderMask"):
        mask = _mask(effector, "m_ColliderMask", ALL_LAYERS)  # The mask replaces the layer matrix.
        included, excluded = included | mask, excluded | (ALL_LAYERS ^ mask)
    priority = collider.number("m_LayerOverridePriority", 0)
    return CollisionFilter(
        collider.kind.endswith("2D"), node.layer % LAYER_COUNT, included, excluded, priority
    )


def matrix_of(project: Project, is_2d: bool) -> tuple[int, ...]:
    text = project.settings("Physics2DSettings" if is_2d else "DynamicsManager").text(
        "m_LayerCollisionMatrix"
    )
    if _MATRIX.fullmatch(text):
        return struct.unpack(f"<{LAYER_COUNT}I", bytes.fromhex(text))
    project.level.assume("No layer collision matrix was found, so the player collides with every layer.")
    return (ALL_LAYERS,) * LAYER_COUNT


def meet(a: CollisionFilter, b: CollisionFilter, matrix: tuple[int, ...]) -> bool:
    """An override beats the matrix. Of two, the higher priority wins, and a tie makes no contact."""
    if a.is_2d != b.is_2d:
        return False
    overrides = [
        (own.priority, bool(own.excluded >> other.layer & 1))
        for own, other in ((a, b), (b, a))
        if (own.included | own.excluded) >> other.layer & 1
    ]
    return not max(overrides)[1] if overrides else bool(matrix[a.layer] >> b.layer & 1)


def material_of(node: Node, collider: Record, project: Project) -> Material:
    """A 2D collider's own, or else its body's, or else the project's."""
    carried = attached_rigidbody(node, collider)
    references = [
        holder.inner("m_Material") for holder in ((collider, carried[1]) if carried else (collider,))
    ]
    references.append(project.settings("Physics2DSettings").inner("m_DefaultMaterial"))
    for reference in (each for each in references if each.text("guid")):
        if found := project.referred_to(reference, (".physicsmaterial2d", ".asset")):
            combine = int(found.number("m_FrictionCombine", _MEAN)) % len(_COMBINED)
            friction = max(found.number("friction", Material().friction), 0)
            return Material(friction, combine, found.place, found.number("bounciness", 0))
        project.level.assume("A physics material was not found, and its friction is not counted.")
    return Material()


def friction_between(a: Material, b: Material) -> float:
    return _COMBINED[max(a.combine, b.combine)](a.friction, b.friction)


def _mask(holder: Record, name: str, default: int = 0) -> int:
    return int(holder.inner(name).number("m_Bits", default)) & ALL_LAYERS
