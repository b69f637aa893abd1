"""The method of Roystan Ross's article on ground detection, made sound. docs/method.md explains it.

It makes 8 casts at most, all of them rays or spheres, so that it can be ported to any engine.
"""

import math

from probe_studio import (
    DOWN,
    UP,
    Capsule,
    Ground,
    Hit,
    Length,
    Tracer,
    Vec2,
    angle_between,
    downhill,
    verdicts,
)

SAME_NORMAL = 0.01  # Degrees. A cast's normal this close to a face's came from the inside of that face.
RETRY_SHRINK = 1e-4  # Metres. Forgives a pose that was rounded, or pushed back a hair too little.


def probe(
    world: Tracer,
    capsule: Capsule,
    reach: Length = 0.5,
    shrink: Length = 1e-6,
    ray_offset: Length = 1e-4,
    slide: Length = 2e-3,
) -> Ground:
    # 1. Cast the feet down.
    contact, centre, radius = cast_the_feet(world, capsule, shrink)
    if contact is None:
        return verdicts.nothing_below(world)
    distance = capsule.feet.y - centre.y - (capsule.radius - radius) / contact.normal.y

    # 2 and 3. Recover the true faces at the contact, and keep those that pass the angle filter.
    faces = standable_faces(world, contact, centre, ray_offset, shrink)

    # A cast reports one contact, but the feet may have two. A short slide each way finds the other.
    if not faces and radius > capsule.radius / 2:
        skipped, thinner = world.skipped, radius - min(shrink, radius / 4)
        for way in (1, -1) if contact.normal.x else ():
            other = world.sphere_cast(centre, thinner, downhill(contact.normal) * way, slide, label="slide")
            if other and other.normal.y > 0 and other.collider.can_stand_on(other.normal):
                contact, faces = other, standable_faces(world, other, centre, ray_offset, shrink)
                break
            if other and way == 1 and other.normal.x * contact.normal.x < 0:
                return verdicts.wedged(world, contact, other, distance, reach)
        world.skipped = skipped

    if faces:
        face = min(faces, key=lambda face: angle_between(face.normal, contact.normal))
        inside = angle_between(face.normal, contact.normal) < SAME_NORMAL
        if inside:
            world.simulate_contact(capsule, face.normal)
        verdict = verdicts.on_a_face if inside or len(faces) == 2 else verdicts.on_a_ledge
        return verdict(world, face._replace(point=contact.point), distance, reach)
    if world.can_stand_on(contact, "the contact"):
        return verdicts.on_a_tip(world, contact, distance, reach)

    # 4. It is a wall. Follow it down to learn the normal of the ground beneath.
    foot = world.raycast(contact.point + contact.normal * ray_offset, downhill(contact.normal), label="wall")
    normal = foot.normal if foot and world.can_stand_on(foot, "the wall's foot") and foot.normal.y > 0 else UP

    # 5. Simulate the sphere cast that the wall stopped: one ray, through the spot that would touch ground.
    spot = world.simulate_contact(capsule, normal)
    floor = world.raycast(Vec2(spot.x, capsule.feet.y), DOWN, label="flush")
    passed_through = floor and floor.collider.one_way and floor.point.y > spot.y + RETRY_SHRINK
    if floor is None or passed_through or not world.can_stand_on(floor, "the ground"):
        return verdicts.beside_a_wall(world, contact, distance, None, 0.0, reach)
    return verdicts.beside_a_wall(world, contact, distance, floor, spot.y - floor.point.y, reach)


def cast_the_feet(world: Tracer, capsule: Capsule, shrink: float) -> tuple[Hit | None, Vec2, float]:
    """The contact, where the sphere's centre stopped, and the radius that was cast.

    A cast skips what it starts inside, so sunk feet try again from higher up, and then with half the radius.
    """
    origin, full = capsule.feet, capsule.radius
    radius = full - min(shrink, full / 4)
    contact = world.sphere_cast(origin, radius, DOWN, label="primary")
    for lift, thinner in ((full / 2, min(max(shrink, RETRY_SHRINK), full / 4)), (0.0, full / 2)):
        if not world.skipped:
            break
        world.note("Try again", "That cast skipped what it started inside.")
        passing_through = all(collider.one_way for collider in world.skipped)
        origin, radius = capsule.feet + UP * (0.0 if passing_through else lift), full - thinner
        contact = world.sphere_cast(origin, radius, DOWN, label="primary")
        if passing_through:
            break
    return contact, origin + DOWN * (contact.distance if contact else 0.0), radius


def standable_faces(world: Tracer, contact: Hit, centre: Vec2, ray_offset: float, slop: float) -> list[Hit]:
    """nearHit and farHit: a ray on each side of the contact, from the height of the sphere's centre."""
    inward = ray_offset if centre.x >= contact.point.x else -ray_offset
    near = world.raycast(Vec2(contact.point.x + inward, centre.y), DOWN, label="near")
    far = world.raycast(Vec2(contact.point.x - inward, centre.y), DOWN, label="far")
    faces = []
    for name, hit in (("nearHit", near), ("farHit", far)):
        if hit and abs(hit.normal.dot(hit.point - contact.point)) > slop:
            world.note(f"{name} is another face", "Its face does not run through the contact.", hit.point)
        elif hit and world.can_stand_on(hit, name):
            faces.append(hit)
    if not faces or contact.collider.can_stand_on(contact.normal):
        return faces
    # Far out over an edge, the feet hang beside it and no longer stand on it. The thinner sphere that was
    # cast meets a corner a little more steeply than the feet do, which is allowed for.
    across, up = centre - contact.point
    lean = across, math.sqrt(up**2 + 4 * slop * math.hypot(across, up))
    return faces if any(hit.collider.can_stand_on(lean) for hit in (contact, *faces)) else []
