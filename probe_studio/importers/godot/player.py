"""Which bodies are the player's. Nothing in the format says, and platforms use the same types."""

import re
from pathlib import Path

from probe_studio.common.files import text_if_any
from probe_studio.importers.godot.body import body_of
from probe_studio.importers.godot.placing import PlacedNode, subtree
from probe_studio.importers.godot.project import Project, stem_of
from probe_studio.importers.names import words_of
from probe_studio.importers.scripts.tree import walk

_WALKERS = ("CharacterBody2D", "KinematicBody2D")
BODIES = (*_WALKERS, "RigidBody2D")
_MARKERS = ("Marker2D", "Position2D", "Node2D", "Area2D")
_PLAYER = {"player", "players", "hero", "protagonist", "avatar"}
_CHARACTER = {"character", "controller"}
_SPAWN = {"spawn", "spawnpoint", "start"}
_SCENERY = {
    "platform",
    "elevator",
    "lift",
    "door",
    "gate",
    "bridge",
    "crate",
    "box",
    "block",
    "wall",
    "floor",
}
_OTHERS = _SCENERY | {
    "enemy",
    "enemies",
    "npc",
    "mob",
    "boss",
    "monster",
    "bullet",
    "projectile",
    "coin",
    "item",
}
_WIDEST_CHARACTER = 1.25  # Width over height. Platforms are wider.
_NODE = re.compile(r'^\[node name="([^"\n]*)"(?: type="(\w+)")?', re.MULTILINE)
_MOST_OFFERED = 8


def find_players(everything: list[PlacedNode], project: Project) -> list[PlacedNode]:
    """By the surest sign that any body shows."""
    words, filmed = {}, set[PlacedNode]()
    for each in everything:
        project.level.work()
        if each.node.type in BODIES:
            words[each] = _words(each)
        elif each.node.type == "Camera2D":
            filmed.update(each.lineage())
    bodies = [body for body in words if not words[body] & _OTHERS]
    return (
        [body for body in bodies if words[body] & _PLAYER]
        or [body for body in bodies if body in filmed]
        or [body for body in bodies if body.parent and body.parent.parent and _words(body.parent) & _PLAYER]
        or [body for body in bodies if words[body] & _CHARACTER]
        or [body for body in bodies if _resembles_character(body, project)]
    )


def find_spawn(everything: list[PlacedNode]) -> PlacedNode | None:
    """A marker, or a player whose scene could not be read."""
    for wanted, types in ((_PLAYER, ("",)), (_SPAWN, _MARKERS)):
        for each in everything[1:]:
            if each.node.type in types and (words := _words(each)) & wanted and not words & _OTHERS:
                return each
    return None


def player_scenes(project: Project) -> list[Path]:
    """The likeliest first. Only scenes that are named for a player, or in a folder that is, are opened."""
    ranked = []
    for path in project.files(".tscn"):
        inside = path.relative_to(project.root or "")
        own, folder = _words_in(path.stem), _words_in(inside.parent.name)
        if own & _OTHERS or not (own | folder) & (_PLAYER | _CHARACTER | {"characters"}):
            continue
        types = [kind for _, kind in _NODE.findall(text_if_any(path))]
        # The root of an inherited scene has no type of its own.
        is_body = bool(types) and (types[0] in BODIES or (not types[0] and bool(own & _PLAYER)))
        if is_body or (own and own <= _PLAYER and set(types) & set(BODIES)):
            ranked.append(("addons" in inside.parts, not own & _PLAYER, not folder & _PLAYER, len(own), path))
    return [rank[-1] for rank in sorted(ranked)[:_MOST_OFFERED]]


def _words(placed: PlacedNode) -> set[str]:
    node = placed.node
    return _words_in(" ".join([placed.name, *node.tags, stem_of(node.properties.given("script"))]))


def _words_in(names: str) -> set[str]:
    # A node and its script are named after its type until someone renames them.
    names = re.sub(r"(?i)character_?body", " ", names)
    return set(words_of(names).split())


def _may_read_input(body: PlacedNode, project: Project) -> bool:
    """An enemy of any name walks by itself. A script that is missing, or that has a base, may do anything."""
    references = filter(None, (each.node.properties.given("script") for each in subtree(body)))
    for source in map(project.script, references):
        if source is None or not source.classes[0].base.endswith(("2D", "Node")):
            return True
        nodes = (node for each in source.classes for node in walk(each))
        if any("input" in getattr(node, "name", "").lower() for node in nodes):
            return True
    return False


def _resembles_character(body: PlacedNode, project: Project) -> bool:
    if body.node.type not in _WALKERS or not body.node.properties.given("script"):
        return False
    if any(child.node.properties.flag("one_way_collision") for child in body.children):
        return False
    if not _may_read_input(body, project):
        return False
    found = body_of(body, project)
    return bool(found and found.size.x <= _WIDEST_CHARACTER * found.size.y)
