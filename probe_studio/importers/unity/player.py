"""Finding the player: in the level, in a file of its own, or among the project's prefabs."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from probe_studio.common.errors import SceneError, located
from probe_studio.common.files import text_if_any
from probe_studio.importers.unity.classes import Classes
from probe_studio.importers.unity.contacts import attached_rigidbody, filter_of, matrix_of, meet
from probe_studio.importers.unity.documents import Record
from probe_studio.importers.unity.ground import DYNAMIC, type_of
from probe_studio.importers.unity.hierarchy import Node, is_player_name, nodes_of, word_set
from probe_studio.importers.unity.library import FORCES, STICKS, VELOCITIES, takes_input
from probe_studio.importers.unity.prefabs import parts_of
from probe_studio.importers.unity.project import Project

_MOST_PREFABS_READ = 500  # In looking for the tag Player. Those with a likely name come first.
_LARGEST_PREFAB = 2**21  # Bytes.
_MOST_OFFERED = 8


class PlayerObject(NamedTuple):
    node: Node  # The object that moves: the one with the body, if there is a body.
    colliders: list[tuple[Node, Record]]  # Solid and enabled, and all 2D or all 3D.
    project: Project
    nodes: list[Node]  # All those of its file.
    file: str = ""  # The name of the player's file, if that is not the level.

    @property
    def is_2d(self) -> bool:
        return self.colliders[0][1].kind.endswith("2D")


def nodes_with_player(path: Path, project: Project) -> list[Node]:
    """If no tag or name marks the player, it is the dynamic body that a script steers by the keys."""
    level = project.level
    nodes = nodes_of(parts := parts_of(path, project, level), level)
    if player_in(nodes, project):
        return nodes
    signs = cache(partial(_signs_of_steering, Classes(project)))
    for node in nodes:
        if node.active and (body := node.component("Rigidbody2D")) and type_of(body) == DYNAMIC:
            found = [signs(each.script_guid) for each in node.own_scripts if each.flag("m_Enabled", True)]
            # A key alone may only open a door. One script may read the keys, and another drive the body.
            if any(keys for keys, _ in found) and any(drives for _, drives in found):
                level.assume(f"No object is marked as the player. {node.name} is taken, since keys steer it.")
                return nodes_of(parts, level, node.record)
    return nodes


def _signs_of_steering(classes: Classes, guid: str) -> tuple[bool, bool]:
    """Does the script read keys, or have the name of one that is given them? And does it drive a body?"""
    if not (script := classes.of_guid(guid)):
        return False, False
    if is_player_name(name := script.classes[0].name):  # Its states may do the work.
        return True, True
    reads_keys = script.calls(*STICKS) or script.mentions("Input") or script.mentions("Keyboard")
    is_given_keys = name.startswith("Player") or any(
        takes_input(each) for named in script.methods.values() for each in named
    )
    drives = script.calls(*FORCES, "MovePosition") or any(map(script.assignments, VELOCITIES))
    return bool(reads_keys or is_given_keys), bool(drives)


def player_in(nodes: list[Node], project: Project, *, any_object: bool = False) -> PlayerObject | None:
    """Of several, the one that is active, tagged and has a body."""
    found: dict[tuple[int, bool], PlayerObject] = {}
    for node in nodes:
        project.level.work()
        if not node.placed or not (node.player or any_object):
            continue
        for collider in (part.record for part in node.components if _is_solid(part.record)):
            carried = attached_rigidbody(node, collider)
            if carried and (carried[0].player or any_object):
                mover = carried[0]
            else:
                mover = node if collider.kind == "CharacterController" else node.player_above or node
            # A player that a script switches on is still the player, but a part that is off is not in it.
            if node.active or (not mover.active and (node is mover or node.record.flag("m_IsActive", True))):
                key = id(mover), collider.kind.endswith("2D")
                found.setdefault(key, PlayerObject(mover, [], project, nodes)).colliders.append(
                    (node, collider)
                )

    def likelihood(player: PlayerObject) -> tuple[bool, int, bool]:
        kinds = {part.record.kind for part in player.node.components}
        has_body = bool(kinds & {"Rigidbody2D", "Rigidbody", "CharacterController"})
        return player.node.active, player.node.player, has_body

    return max(found.values(), key=likelihood, default=None)


def player_of_file(path: Path, project: Project) -> PlayerObject:
    level = project.level
    if (own := Project(path, level)).root is None or own.root != project.root:
        project = own
    with located(path):
        nodes = nodes_with_player(path, project)
        player = player_in(nodes, project)
        if player is None and path.suffix.lower() == ".prefab":
            player = player_in(nodes, project, any_object=True)
        if player is None:
            raise SceneError("it has no player with a collider that is enabled and is not a trigger")
    return player._replace(file=path.name)


def likely_players(project: Project) -> list[Path]:
    """Prefabs that are tagged or named as the player and have a collider, best first."""
    if project.root is None:
        return []
    prefabs = sorted(
        project.files((".prefab",)), key=lambda each: not word_set(each.stem) & {"player", "hero"}
    )
    ranks = {}
    for prefab in prefabs[:_MOST_PREFABS_READ]:
        project.level.progress("Looking for the player")
        is_small = os.path.isfile(prefab) and os.path.getsize(prefab) < _LARGEST_PREFAB
        text = text_if_any(prefab) if is_small else ""
        named, tagged = is_player_name(prefab.stem), "m_TagString: Player" in text
        may_be_solid = any(each in text for each in ("Collider", "CharacterController:", "m_SourcePrefab"))
        if (named or tagged) and may_be_solid and prefab != project.path.absolute():
            ranks[prefab] = (-(named + tagged), not tagged, len(prefab.stem))
    return sorted(ranks, key=ranks.__getitem__)[:_MOST_OFFERED]


def why_no_collision(player: PlayerObject | None, project: Project) -> Callable[[Node, Record], str]:
    """A test of the level's colliders. It gives "" for one that the player collides with."""
    if player is None:
        return lambda *_: ""
    own, matrix = {filter_of(*each) for each in player.colliders}, matrix_of(project, player.is_2d)

    def why(node: Node, collider: Record) -> str:
        other = filter_of(node, collider)
        if other.is_2d != player.is_2d:
            return "2D and 3D colliders never meet, and the player is of the other kind"
        return "" if any(meet(each, other, matrix) for each in own) else "the player does not collide with it"

    return why


def _is_solid(record: Record) -> bool:
    is_collider = "Collider" in record.kind or record.kind == "CharacterController"
    return is_collider and record.flag("m_Enabled", True) and not record.flag("m_IsTrigger")
