"""GameObjects in the world: their poses, and what they inherit from those above them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import SceneError
from probe_studio.importers.level import Level
from probe_studio.importers.names import words_of
from probe_studio.importers.rotations import rotation_matrix
from probe_studio.importers.unity.documents import SCRIPT, TRANSFORMS, Record
from probe_studio.importers.unity.prefabs import LOST, NOTHING, UNOPENED, SceneObject
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.model import Floats

_LONGEST_NAME = 200
_FURTHEST = MAX_COORDINATE**2  # Far past anything usable, and short of what would overflow.
_PLAYER_WORDS = {"player", "hero", "character"}
_FILLER_WORDS = {"basic", "main", "the", "controller", "prefab", "variant", "clone", "root"}
SCENERY_WORDS = {"platform", "floor", "ground", "wall", "lift", "elevator", "blocker", "box", "crate"}
_SPAWN_WORDS = {"spawn", "respawn", "spawnpoint", "start"}


class Pose(NamedTuple):
    position: Floats
    rotation: Floats  # A matrix: the rotations of the object and its parents, without their scales.
    linear: Floats  # With the scales.

    @property
    def scale(self) -> Floats:
        """Along the object's own axes, without any skew, like Unity's lossyScale."""
        scale: Floats = np.abs(np.einsum("ij,ij->j", self.rotation, self.linear))
        return scale

    def world(self, points: Floats) -> Floats:
        """World points in three dimensions, from local ones in two or three."""
        moved: Floats = points @ self.linear[:, : points.shape[-1]].T + self.position
        return moved


class Node(NamedTuple):
    name: str  # The object's path in the Hierarchy window.
    pose: Pose
    record: Record
    components: tuple[SceneObject, ...] = ()
    active: bool = True
    placed: bool = True  # False under a prefab that could not be opened, where the pose is unknown.
    player: int = 0  # How sure it is that this is the player or a part of it: 0 not, 1 by name, 2 by tag.
    body_2d: "Node | None" = None  # The nearest object above with a Rigidbody2D.
    body_3d: "Node | None" = None
    player_above: "Node | None" = None  # The topmost object above that is the player.
    grid: Record | None = None  # The object's Grid, or its nearest ancestor's.
    scripts: frozenset[str] = frozenset()  # The guids of its own, and of those above.
    # Among the level's objects: the GameObject, its transform and then its components.
    indices: tuple[int, ...] = ()
    father: int = NOTHING  # Its parent's transform.

    @property
    def layer(self) -> int:
        return int(self.record.number("m_Layer", 0))

    @property
    def tag(self) -> str:
        return self.record.text("m_TagString") or "Untagged"

    @property
    def own_scripts(self) -> list[Record]:
        return [part.record for part in self.components if part.record.kind == SCRIPT]

    def component(self, kind: str) -> Record | None:
        return next((part.record for part in self.components if part.record.kind == kind), None)

    def body(self, kind: str) -> "Node | None":
        """The object whose Rigidbody or Rigidbody2D carries this one's colliders."""
        return self if self.component(kind) else self.body_2d if kind == "Rigidbody2D" else self.body_3d


_WORLD = Node("", Pose(np.zeros(3), np.eye(3), np.eye(3)), Record("GameObject", {}, ""))
_NOWHERE = _WORLD._replace(name="?", placed=False)


def nodes_of(parts: list[SceneObject], level: Level, player: Record | None = None) -> list[Node]:
    """Parents come before their children. What an instance removes is gone. `player` is known to be one."""
    components: dict[int, list[int]] = defaultdict(list)
    children: dict[int, list[int]] = defaultdict(list)
    for index, part in enumerate(parts):
        if part.record.kind in (*TRANSFORMS, UNOPENED):
            children[part.father].append(index)
        elif not part.removed and part.record.kind != "GameObject":
            components[part.owner].append(index)
    nodes: list[Node] = []
    waiting: list[tuple[int, Node | None]] = [
        (index, parent)
        for key, parent in ((LOST, _NOWHERE), (NOTHING, _WORLD))
        for index in reversed(children.pop(key, []))
    ]
    while waiting:
        index, parent = waiting.pop()
        level.work(doing="Placing objects")
        part, node = parts[index], None
        owner_index = part.owner if part.owner >= 0 else index
        owner, own = parts[owner_index], tuple(components.pop(owner_index, ()))
        if parent and not owner.removed:
            node = _node(parent, part.record, owner.record, tuple(parts[each] for each in own))
            node = node._replace(indices=(owner_index, index, *own), father=part.father)
            nodes.append(node := node._replace(player=1) if owner.record is player else node)
        waiting += [(child, node) for child in reversed(children.pop(index, []))]
    for index, *_ in children.values():
        raise SceneError(f"{parts[index].record.place}: its chain of parents never reaches the scene's root")
    orphans = (parts[each] for owned in components.values() for each in owned)
    return nodes + [
        _NOWHERE._replace(name=f"the {part.record.kind} at {part.record.place}", components=(part,))
        for part in orphans
    ]


def start_of(nodes: list[Node]) -> Node | None:
    """For a level whose player has no collider: that player, or else a spawn point."""
    present = [node for node in nodes if node.placed and node.record.kind == "GameObject"]
    if players := [node for node in present if node.player]:
        return max(players, key=lambda node: (node.active, node.player))
    return next((node for node in present if node.active and _is_spawn(node)), None)


def word_set(name: str) -> set[str]:
    return set(words_of(name.replace("2D", " ").replace("3D", " ")).split())


def is_player_name(name: str) -> bool:
    words = word_set(name)
    return bool(words & _PLAYER_WORDS) and words <= _PLAYER_WORDS | _FILLER_WORDS


def _node(parent: Node, transform: Record, record: Record, components: tuple[SceneObject, ...]) -> Node:
    own_name = record.text("m_Name") or "(unnamed)"
    name = f"{parent.name}/{own_name}" if parent.name else own_name
    records = [part.record for part in components]
    scripts = {each.script_guid for each in records if each.kind == SCRIPT}
    return Node(
        name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}",
        parent.pose if transform.kind == UNOPENED else _pose(parent.pose, transform),
        record,
        components,
        parent.active and record.flag("m_IsActive", True),
        parent.placed and transform.kind != UNOPENED,
        max(parent.player, _player_evidence(record, components)),
        parent.body("Rigidbody2D"),
        parent.body("Rigidbody"),
        parent.player_above or (parent if parent.player else None),
        next((each for each in records if each.kind == "Grid"), parent.grid),
        parent.scripts if scripts <= parent.scripts else parent.scripts | scripts,
    )


def _pose(parent: Pose, transform: Record) -> Pose:
    rotation = rotation_matrix(transform.vector("m_LocalRotation", "xyzw"))
    pose = Pose(
        parent.world(transform.vector("m_LocalPosition", "xyz")),
        parent.rotation @ rotation,
        parent.linear @ rotation * transform.vector("m_LocalScale", "xyz"),
    )
    # What is absurdly far or large is reported if it has a collider, and harmless if it has none.
    usable = np.abs(pose.linear).max() + np.abs(pose.position).max() < _FURTHEST
    return pose if usable else pose._replace(position=np.full(3, np.nan))


def _player_evidence(record: Record, components: tuple[SceneObject, ...]) -> int:
    if record.text("m_TagString") == "Player":
        return 2
    words = word_set(name := record.text("m_Name"))
    if not words & _PLAYER_WORDS:
        return 0
    has_body = any(part.record.kind.startswith(("Rigidbody", "CharacterController")) for part in components)
    return int(is_player_name(name) or (has_body and not words & SCENERY_WORDS))


def _is_spawn(node: Node) -> bool:
    words = word_set(node.record.text("m_Name"))
    rest = words - _SPAWN_WORDS - _PLAYER_WORDS - {"point", "position", "pos"}
    named = bool(words & _SPAWN_WORDS) and not rest and words != {"start"}  # That alone may be a button.
    return named or node.record.text("m_TagString") == "Respawn"
