"""Settings of Unity's physics that an audit must name, since they are not followed or may surprise."""

import math

import numpy as np
import shapely

from probe_studio.common.words import first_few
from probe_studio.importers.character import Character
from probe_studio.importers.level import LevelShape
from probe_studio.importers.unity.contacts import material_of
from probe_studio.importers.unity.ground import GroundCollider
from probe_studio.importers.unity.player import PlayerObject
from probe_studio.importers.unity.project import Project
from probe_studio.importers.unity.reacting import is_belt
from probe_studio.scene.vector import ANGLE_SLOP

_CONTACT_OFFSET = 0.01  # Unity's default, and the skin that our Box2D has.
_MOST_NAMED = 6
_STEEPEST, _SHORTEST = 60.0, 0.5  # Degrees and units. Any other face is not meant to be stood on.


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
        if is_belt(node, collider):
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
    if steep := [each.name for each in project.level.shapes if _has_top_outside_arc(each)]:
        listed = first_few(list(dict.fromkeys(steep)), _MOST_NAMED)
        said.append(f"The body falls through these where their slope is outside the Surface Arc: {listed}.")
    for sentence in said:
        project.level.assume(sentence)
    character.warnings += said


def _has_top_outside_arc(shape: LevelShape) -> bool:
    if not shape.one_way or shape.surface.surface_arc >= 180:
        return False
    ring = shape.rings[0]
    runs = np.diff(np.vstack([ring, ring[:1]]) if shape.closed else ring, axis=0)
    if shape.closed and len(ring) > 2:  # The tops of an outline that winds anticlockwise run to the left.
        runs = runs[(runs[:, 0] < 0) == shapely.is_ccw(shapely.linearrings(ring))]
    slopes = (np.degrees(np.arctan2(runs[:, 1], runs[:, 0])) + 90) % 180 - 90
    is_outside = np.abs(slopes - shape.surface.effector_angle) > shape.surface.surface_arc / 2 + ANGLE_SLOP
    return bool((is_outside & (np.abs(slopes) < _STEEPEST) & (np.hypot(*runs.T) > _SHORTEST)).any())
