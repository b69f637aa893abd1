"""A body that two walls hold up, while its probe or its engine finds no ground."""

from probe_studio.audit.inspection import Inspection
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import Hit
from probe_studio.scene.vector import DOWN, UP
from probe_studio.ui.painting.figures.figure import degrees
from probe_studio.ui.painting.sketch import Sketch

_RESTING = 0.05  # Radii. A body that is further from the walls is not held by them yet.


def unseen_wedge(geometry: Geometry, inspection: Inspection) -> tuple[Hit, Hit] | None:
    """The contacts on the left and on the right. An engine's margin keeps the body a little off each."""
    capsule = inspection.run.capsule
    if inspection.agreement.outcome != "differ" or inspection.said.grounded:
        return None
    walls = [
        Hit(point, normal, gap, face.collider)
        for gap, point, normal, face in geometry.contacts(
            capsule.parts[0].shape, capsule.feet, _RESTING * capsule.radius
        )
        if normal.y > 0 and gap > -_RESTING * capsule.radius and not face.collider.one_way
    ]
    if any(wall.collider.can_stand_on(wall.normal) for wall in walls):
        return None
    left, right = (next((wall for wall in walls if wall.normal.x * side > 0), None) for side in (1, -1))
    return (left, right) if left and right else None


def paint_wedge(sketch: Sketch, inspection: Inspection, walls: tuple[Hit, Hit]) -> None:
    """Each wall pushes along its normal, and the two pushes add up to a lift."""
    capsule, found = inspection.run.capsule, inspection.said.point
    sketch.pen("wall", 3)
    for wall in walls:
        sketch.arrow_to(wall.point, wall.point + wall.normal * (0.85 * capsule.radius))
    sketch.pen("text", 3)
    sketch.arrow_to(capsule.feet, top := capsule.feet + UP * (1.3 * capsule.radius))
    sketch.label(top, "together the two\nwalls hold it up", "text", UP)
    sketch.label(capsule.position, "yet it is not grounded", "fault", DOWN)
    for wall, other in (walls, walls[::-1]):
        sketch.marker(wall.point, "dot", "wall", 4.6)
        if found and not inspection.in_play:  # In play the controller's own contacts are named.
            is_found = (wall.point - found).length < (other.point - found).length
            text = (
                f"the probe's contact:\n{degrees(wall)}, a wall"
                if is_found
                else "a second contact,\nwhich the probe ignores"
            )
            sketch.label(wall.point, text, "wall" if is_found else "fault", -wall.normal)
            if not is_found:
                sketch.marker(wall.point, "ring", "fault", 11)
