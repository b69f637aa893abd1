"""Enemies and pickups. They are solid, but walk off, hurt or vanish at a touch, so they are no ground."""

from probe_studio.importers.unity.contacts import owners_of
from probe_studio.importers.unity.documents import Record
from probe_studio.importers.unity.hierarchy import SCENERY_WORDS, Node, word_set
from probe_studio.importers.unity.project import Project

_ACTOR_WORDS = {"enemy", "enemies", "monster", "monsters", "mob", "mobs", "boss", "npc", "npcs"}
_ACTOR_WORDS |= {"coin", "coins", "gem", "gems", "pickup", "pickups", "collectible", "collectable", "powerup"}
# An "Enemy Wall" or a "Boss Room" is only named after one.
_PLACE_WORDS = SCENERY_WORDS | {"block", "brick", "bridge", "door", "gate", "room", "arena", "area", "zone"}
_PLACE_WORDS |= {"border", "bound", "boundary", "limit", "barrier", "ceiling", "roof", "spawner", "level"}
_OF_THE_LEVEL = "TilemapCollider2D", "CompositeCollider2D"


def names_an_actor(name: str) -> bool:
    return bool(word_set(name) & _ACTOR_WORDS) and not _names_a_place(name)


def is_actor(project: Project, node: Node, collider: Record, layer: str) -> bool:
    """It goes by the layer, and by the name, tag and scripts of the collider's object and of its body's."""
    if collider.kind in _OF_THE_LEVEL or _names_a_place(node.record.text("m_Name")):
        return False
    names = [layer]
    for each in owners_of(node, collider):
        files = (project.asset(script.script_guid, (".cs",)) for script in each.own_scripts)
        names += (each.record.text("m_Name"), each.record.text("m_TagString"))
        names += (file.stem for file in files if file)
    return any(map(names_an_actor, names))


def _names_a_place(name: str) -> bool:
    return any(word.removesuffix("s") in _PLACE_WORDS for word in word_set(name))
