"""What Unity's physics does to the player and our rigid body does not. The report names each."""

import math

from probe_studio.common.words import first_few
from probe_studio.importers.character import Character
from probe_studio.importers.unity.contacts import material_of
from probe_studio.importers.unity.ground import GroundCollider
from probe_studio.importers.unity.player import PlayerObject
from probe_studio.importers.unity.project import Project

_CONTACT_OFFSET = 0.01  # Unity's default, and the skin that our Box2D has.
_MOST_NAMED = 6


def note_unfollowed(
    character: Character, player: PlayerObject, ground: list[GroundCollider], project: Project
) -> None:
    if not character.controller:
        return
    said = []
    own = max(
        (material_of(*each, player.project) for each in player.colliders), key=lambda each: each.bounciness
    )
    if own.bounciness > 0:
        said.append(f"{character.name} has a bounciness of {own.bounciness:g} ({own.source}), and none here.")
    bouncy: dict[str, None] = {}
    belts: dict[str, None] = {}
    for each in ground:
        project.level.work()
        node, collider = (each.composite or each)[:2]
        if (bounciness := material_of(node, collider, project).bounciness) > 0:
            bouncy[f"{node.name} ({bounciness:g})"] = None
        if collider.flag("m_UsedByEffector") and node.component("SurfaceEffector2D"):
            belts[node.name] = None
    for names, what in (
        (bouncy, "have bounciness, and here nothing bounces"),
        (belts, "have a Surface Effector 2D, and here carry nothing along"),
    ):
        said += [f"These {what}: {first_few(list(names), _MOST_NAMED)}."] * bool(names)
    physics = project.settings("Physics2DSettings")
    offset = physics.number("m_DefaultContactOffset", _CONTACT_OFFSET)
    if not math.isclose(offset, _CONTACT_OFFSET, abs_tol=1e-6):
        said.append(
            f"The Default Contact Offset is {offset:g} in {physics.place}, and {_CONTACT_OFFSET:g} here. "
            f"So in Unity the body rests {'further from' if offset > _CONTACT_OFFSET else 'nearer to'} the "
            "ground and the walls, which matters to a short ground check and to seams."
        )
    for sentence in said:
        project.level.assume(sentence)
    character.warnings += said
