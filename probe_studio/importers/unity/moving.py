"""The colliders that a body, an animation or a script may move."""

import math
import re
from functools import cache

from probe_studio.common.files import text_if_any
from probe_studio.importers.scripts.movers import SELF, moved_by
from probe_studio.importers.unity.classes import Classes
from probe_studio.importers.unity.contacts import attached_rigidbody
from probe_studio.importers.unity.documents import SCRIPT, Record, fully_parsed
from probe_studio.importers.unity.ground import GroundCollider, body_moves
from probe_studio.importers.unity.hierarchy import Node, word_set
from probe_studio.importers.unity.project import Project

_GUID = re.compile(r"guid: (\w{32})")
_MOVING_CURVES = re.compile(r"m_(Position|Rotation|Euler)Curves:\s*-")
_ANIMATIONS = ".anim", ".controller", ".overridecontroller"
_PLATFORM_WORDS = {"platform", "lift", "elevator"}


def with_movable_bodies(
    ground: list[GroundCollider], nodes: list[Node], project: Project
) -> list[GroundCollider]:
    classes = Classes(project)

    @cache
    def moves_transforms(guid: str) -> bool:
        """An animation that cannot be read may."""
        waiting, seen = [guid], {guid}
        for each in waiting:
            if asset := project.asset(each, _ANIMATIONS):
                if _MOVING_CURVES.search(text := text_if_any(asset)):
                    return True
                waiting += (more := set(_GUID.findall(text)) - seen)
                seen |= more
        return project.asset(guid, _ANIMATIONS) is None

    @cache
    def moves_its_object(guid: str) -> bool:
        """A field that is named as a platform is taken to be below the script's own object."""
        paths = moved_by(script) if (script := classes.of_guid(guid)) else ()
        return any(each == SELF or word_set(each) & _PLATFORM_WORDS for each in paths)

    def is_mover(part: Record) -> bool:
        if part.kind == SCRIPT:
            return moves_its_object(part.script_guid)
        field = {"Animator": "m_Controller", "Animation": "m_Animation"}.get(part.kind)
        return bool(
            field
            and (guid := fully_parsed(part, project.level).inner(field).text("guid"))
            and moves_transforms(guid)
        )

    above_ground = {name for each in ground for name in _lineage(each.node.name)}
    moved, mover = set[int](), ""
    # Each node comes before all that is below it.
    for node in (each for each in nodes if each.name in above_ground):
        project.level.work()
        if not (mover and node.name.startswith(f"{mover}/")):
            parts = (each.record for each in node.components)
            mover = node.name * any(each.flag("m_Enabled", True) and is_mover(each) for each in parts)
        if mover:
            moved.add(id(node))
    return [_marked(each, moved, project) for each in ground]


def _lineage(name: str) -> list[str]:
    return [name, *(name[: each.start()] for each in re.finditer("/", name))]


def _marked(ground: GroundCollider, moved: set[int], project: Project) -> GroundCollider:
    node, collider = (ground.composite or ground)[:2]
    carried = attached_rigidbody(node, collider)
    if not (id(node) in moved or (carried and body_moves(*carried))):
        return ground
    project.level.assume("Moving bodies are where the file saved them.")
    across, up = node.pose.rotation[:2, 0].tolist()
    body = project.level.movable_body(node.name, node.pose.position[:2].tolist(), math.atan2(up, across))
    return ground._replace(surface=ground.surface._replace(may_move=body))
