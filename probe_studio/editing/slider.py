"""The slider of a scene, which turns one collider under the body."""

import math
from dataclasses import replace

from probe_studio.editing.selection import of_colliders
from probe_studio.editing.transforms import rotated, selection_centre
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2, heading


def slider_angle(scene: Scene) -> float | None:
    """The angle of the first segment of the collider that the scene's slider turns, if it has one."""
    index = _slider_collider(scene)
    if index is None:
        return None
    return (scene.colliders[index].vertex(1) - scene.colliders[index].vertex(0)).angle


def with_slider_at(scene: Scene, degrees: float, skin: float = 0.0) -> Scene:
    """Turn that collider about its centre, and keep the capsule as high above that centre as it was."""
    index, angle = _slider_collider(scene), slider_angle(scene)
    if index is None or angle is None:
        return scene
    selection, capsule = of_colliders([index]), scene.capsule
    pivot = selection_centre(scene, selection)

    def resting_at(slope: float) -> Vec2:
        (half, radius), lift = capsule.parts[0]
        normal = heading(slope + 90)
        corner = Vec2(math.copysign(half.x, normal.x), half.y)
        return pivot + normal * radius + corner + (0.0, skin - lift)

    above = capsule.position - resting_at(angle)
    soles = resting_at(degrees) + (0.0, max(above.y, 0.0) if abs(above.x) < ROUNDING else 0.0)
    return replace(rotated(scene, selection, degrees - angle, pivot), capsule=capsule.at(soles))


def _slider_collider(scene: Scene) -> int | None:
    named = (index for index, collider in enumerate(scene.colliders) if collider.name == scene.slider)
    return next(named, None) if scene.slider else None
