"""The colliders that answer a touch: springs, belts, and goals or pits whose script acts on the player."""

import re
from functools import cache

from probe_studio.importers.scripts.script import Script
from probe_studio.importers.scripts.tree import Call, path_of
from probe_studio.importers.unity.classes import Classes
from probe_studio.importers.unity.contacts import attached_rigidbody, material_of
from probe_studio.importers.unity.documents import SCRIPT, Record
from probe_studio.importers.unity.ground import GroundCollider
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.library import FORCES, VELOCITIES
from probe_studio.importers.unity.project import Project

_SPRINGY = 0.5  # A body soon comes to rest on what is less bouncy.
_HANDLERS = "OnCollisionEnter2D", "OnCollisionStay2D"
_ENDS_THE_STAY = re.compile(r"Load\w*(Scene|Level)|Destroy|Respawn|Restart|GameOver|Kill|Damage|Die(?![a-z])")


def with_reactions_marked(ground: list[GroundCollider], project: Project) -> list[GroundCollider]:
    classes = Classes(project)

    @cache
    def acts(guid: str) -> bool:
        return bool((script := classes.of_guid(guid)) and _acts_at_a_touch(script))

    def marked(each: GroundCollider) -> GroundCollider:
        project.level.work()
        node, collider = (each.composite or each)[:2]
        # Unity tells of a collision on the collider's object, and on that of its body.
        told = (node, *(attached_rigidbody(node, collider) or ())[:1])
        scripts = (part.record for one in told for part in one.components if part.record.kind == SCRIPT)
        reacts = (
            is_belt(node, collider)
            or material_of(node, collider, project).bounciness >= _SPRINGY
            or any(acts(script.script_guid) for script in scripts)
        )
        return each._replace(surface=each.surface._replace(reacts=True)) if reacts else each

    return list(map(marked, ground))


def is_belt(node: Node, collider: Record) -> bool:
    return collider.flag("m_UsedByEffector") and node.component("SurfaceEffector2D") is not None


def _acts_at_a_touch(script: Script) -> bool:
    """The whole script is searched, since a handler often leaves the act to `Invoke` or a coroutine."""
    if not any(name in script.methods for name in _HANDLERS):
        return False
    moves = (each for name in ("position", *VELOCITIES) for each in script.assignments(name))
    return any(path_of(each.target)[0] != "transform" for each in moves) or any(
        isinstance(each, Call) and (each.name in FORCES or _ENDS_THE_STAY.search(each.name))
        for each in script.sites
    )
