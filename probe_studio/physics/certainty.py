"""When the geometry leaves a probe no choice. The audit judges poses by this, and play judges frames."""

from probe_studio.physics.faces import Contact
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.hit import Hit
from probe_studio.physics.support import Support, find_support, ground_in_sight
from probe_studio.physics.sweep import SQUEEZE
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING, TOUCHING
from probe_studio.scene.body import Capsule
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import DOWN, Vec2, downhill, tilt

NORMAL_TOLERANCE = 1.0  # Degrees.
_NEAR_REACH = 50 * NOTICEABLE  # This far past the reach, a probe's own offsets may still find support.


def judged_support(geometry: Geometry, capsule: Capsule) -> Support | None:
    """Like `find_support`, but a wedge that the feet can squeeze through has no hold on them."""
    support = find_support(geometry, capsule)
    if support is None or support.spot != "wedge":
        return support
    hit = geometry.cast(capsule.parts[0].shape.shrunk(1.25 * SQUEEZE), capsule.feet - (0, support.drop), DOWN)
    passes = hit is None or (hit.distance > NOTICEABLE and hit.collider.can_stand_on(hit.normal))
    return support._replace(hold=0.0) if passes else support


def required_verdict(
    geometry: Geometry, capsule: Capsule, support: Support | None, reach: float, skin: float, *, ledges: bool
) -> bool | None:
    """Must a probe say grounded, or must it not? None if it may say either. The body must fit."""
    if support is None or support.drop > reach + skin + NOTICEABLE:
        return False
    if support.spot == "wall":
        return None if support_is_near(geometry, capsule, support, reach) else False
    if is_borderline(support) or (support.spot == "ledge" and not ledges):
        return None
    return True if support.drop - skin <= max(reach - NOTICEABLE, -skin) else None


def hidden_floor(geometry: Geometry, capsule: Capsule, support: Support, reach: float) -> Hit | None:
    """The floor beneath round feet that meet a leaning wall first, if no other ground could be meant.

    It is one plane, within `reach` under the soles, where the feet would rest, and at the wall's foot.
    On a slope the soles are further from it than the feet are, and a ray that falls short is not at fault.
    A box is left out: its corner rests on the wall, and its flat sole has no other contact to look for.
    """
    wall, feet = support.contact, capsule.feet
    if capsule.is_box or support.spot != "wall" or wall.collider.one_way:
        return None
    beneath = geometry.cast(POINT, feet, DOWN, max(capsule.radius + reach, 0.0))
    if not (beneath and beneath.collider.can_stand_on(beneath.normal) and geometry.face_at(wall)):
        return None
    floor = ground_in_sight(geometry, capsule, beneath.distance)
    foot = geometry.cast(POINT, wall.point + wall.normal * ROUNDING, downhill(wall.normal))
    if not (floor and foot and _in_plane(beneath, floor) and _in_plane(foot, floor)):
        return None
    # The feet could come to rest on anything else that lies between them and the floor, such as a kerb.
    in_the_way = geometry.contacts(capsule.parts[0].shape, feet - (0.0, floor.distance))
    if any(
        each.gap < -ROUNDING and abs(each.face.normal.cross(wall.normal)) > TOUCHING for each in in_the_way
    ):
        return None
    return floor


def _in_plane(hit: Hit, floor: Hit) -> bool:
    is_level_with = abs(floor.normal.dot(hit.point - floor.point)) <= ROUNDING
    is_parallel = abs(floor.normal.cross(hit.normal)) <= ROUNDING
    return is_level_with and is_parallel and hit.collider.can_stand_on(hit.normal)


def is_past_edge(geometry: Geometry, capsule: Capsule, reach: float) -> bool:
    """Is there only a wall beneath the feet, a gap that they fit, or its far lip? Then ground has ended."""
    support = judged_support(geometry, capsule)
    if support and support.spot == "wedge":
        return not support.hold
    if support and support.spot == "wall":
        floor = ground_in_sight(geometry, capsule)
        return floor is None or floor.distance > reach
    return (
        support is not None and support.spot == "ledge" and (support.drop > reach or is_borderline(support))
    )


def is_borderline(support: Support) -> bool:
    """Spots on the border between two rows of the table, where the answer of either is right."""
    if support.hold < NOTICEABLE:
        return True  # A box's cast must be a little thinner than the box, or it would catch on walls.
    if support.others and support.contact.collider.one_way:
        return True  # No cast from one contact can feel upwards for a one-way collider.
    if support.spot != "ledge":
        return False
    if any(not hit.collider.can_stand_on(hit.normal) for hit in support.others):
        return True
    limit = max(hit.collider.stand_angle for hit in (support.contact, *support.faces))
    return tilt(support.contact.normal) > limit - NORMAL_TOLERANCE / 2


def contacts_near(geometry: Geometry, capsule: Capsule, support: Support, reach: float) -> list[Contact]:
    """The faces within `reach` of the feet, once they have dropped to their first touch."""
    return geometry.contacts(capsule.parts[0].shape, capsule.feet - (0.0, support.drop), reach)


def support_is_near(geometry: Geometry, capsule: Capsule, support: Support, reach: float) -> bool:
    """Is there a standable face, a tip to perch on, or something opposite to be wedged against?"""
    near = contacts_near(geometry, capsule, support, reach + _NEAR_REACH)
    centre = capsule.feet - (0.0, support.drop)
    if any(each.normal.x * support.contact.normal.x <= 0 or each.face.standable for each in near):
        return True
    ends = [(each.face.a, each.face.b) for each in near]
    tops = {max(pair, key=lambda end: end.y) for pair in ends} - {
        min(pair, key=lambda end: end.y) for pair in ends
    }
    half, radius = capsule.parts[0].shape
    beyond_core = (
        Vec2(max(abs(x - centre.x) - half.x, 0), max(centre.y - y - half.y, 0))
        for x, y in tops
        if y < centre.y
    )
    return any(each.length <= radius + reach + _NEAR_REACH for each in beyond_core)
