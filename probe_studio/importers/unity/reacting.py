"""The colliders that answer a touch: springs, belts, and the goals or pits that a script makes."""

import re
from collections.abc import Iterator
from functools import cache

from probe_studio.importers.scripts.script import Script
from probe_studio.importers.scripts.tree import Assign, Call, Literal, path_of, walk
from probe_studio.importers.unity.classes import Classes
from probe_studio.importers.unity.contacts import material_of, owners_of
from probe_studio.importers.unity.documents import Record
from probe_studio.importers.unity.ground import GroundCollider
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.library import FORCES, VELOCITIES
from probe_studio.importers.unity.player import PlayerObject
from probe_studio.importers.unity.project import Project

_SPRINGY = 0.5  # A body soon comes to rest on what is less bouncy.
_HANDLERS = "OnCollisionEnter2D", "OnCollisionStay2D"
_ENDS_THE_STAY = re.compile(r"Load\w*(Scene|Level)|Respawn|Restart|GameOver|Kill|Damage|Die(?![a-z])")


def with_reactions_marked(
    ground: list[GroundCollider], player: PlayerObject | None, project: Project
) -> list[GroundCollider]:
    classes = Classes(project)
    own = map(Classes(player.project).of_guid, _scripts_on(player.node)) if player else ()
    tags = {tag for script in own if script for tag in _tags_answered_by(script)}

    @cache
    def acts(guid: str) -> bool:
        return bool((script := classes.of_guid(guid)) and _acts_at_a_touch(script))

    def marked(each: GroundCollider) -> GroundCollider:
        project.level.work()
        node, collider = (each.composite or each)[:2]
        reacts = (
            is_belt(node, collider)
            or material_of(node, collider, project).bounciness >= _SPRINGY
            or any(one.tag in tags or any(map(acts, _scripts_on(one))) for one in owners_of(node, collider))
        )
        return each._replace(surface=each.surface._replace(reacts=True)) if reacts else each

    return list(map(marked, ground))


def is_belt(node: Node, collider: Record) -> bool:
    return collider.flag("m_UsedByEffector") and node.component("SurfaceEffector2D") is not None


def _scripts_on(node: Node) -> list[str]:
    return [each.script_guid for each in node.own_scripts]


def _acts_at_a_touch(script: Script) -> bool:
    """The whole script is searched, since a handler often leaves the act to `Invoke` or a coroutine."""
    if not any(name in script.methods for name in _HANDLERS):
        return False
    moves = (each for name in ("position", *VELOCITIES) for each in script.assignments(name))
    calls = (each for each in script.sites if isinstance(each, Call))
    return any(path_of(each.target)[0] != "transform" for each in moves) or any(map(_ends_the_stay, calls))


def _ends_the_stay(call: Call) -> bool:
    if call.name == "Destroy":  # A block that crumbles, or is mined, is a floor until then.
        return any(path_of(each) != ("gameObject",) for each in call.arguments[:1])
    return call.name in FORCES or bool(_ENDS_THE_STAY.search(call.name))


def _tags_answered_by(script: Script) -> Iterator[str]:
    """The strings in each test of a collision under which the player dies, leaves or is thrown."""
    for node in script.sites:
        is_act = (isinstance(node, Call) and _ends_the_stay(node)) or (
            isinstance(node, Assign) and path_of(node.target)[-1] in ("position", "bodyType")
        )
        for route in script.routes(node) if is_act else ():
            for test in (guard.condition for guard in route if guard.holds):
                if (method := script.sites[test].method) and method.name in _HANDLERS:
                    yield from (
                        each.value
                        for each in walk(test)
                        if isinstance(each, Literal) and isinstance(each.value, str)
                    )
