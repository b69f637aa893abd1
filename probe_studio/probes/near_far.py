"""The method of Roystan Ross's article on ground detection, made sound. docs/method.md explains it.

It makes 8 casts at most, all of them rays or spheres, so that it can be ported to any engine.
`probe` has the five steps, in lines short enough for the Code panel. The repairs for rare poses come last.
"""

import math
from typing import NamedTuple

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
    cos,
    downhill,
    sin,
    tilt,
    verdicts,
)


def probe(
    world: Tracer,
    capsule: Capsule,
    reach: Length = 0.5,
    shrink: Length = 1e-6,
    ray_offset: Length = 1e-4,
    slide: Length = 2e-3,
) -> Ground:
    tuning = Tuning(reach, shrink, ray_offset, slide)
    feet, r = capsule.feet, capsule.radius

    # 1. Cast the sphere of the feet down.
    hit = world.sphere_cast(feet, thin(r, shrink), DOWN)
    sphere = stopped_at(world, capsule, hit, shrink)
    if world.skipped:  # Rare: it began in a collider.
        sphere = retry(world, capsule, sphere, tuning)
    if sphere is None:
        return verdicts.nothing_below(world)

    # 2. Find the real face on each side of the contact.
    near = ray_beside(world, sphere, ray_offset, "near")
    far = ray_beside(world, sphere, -ray_offset, "far")

    # 3. Ground is a face that is not too steep.
    faces = standable(world, sphere, near, far, shrink)
    if faces:
        return stand_on(world, sphere, faces, reach)
    if held := crease_or_tip(world, sphere, tuning):
        return held  # Rare: no face, yet no fall.

    # 4. It is a wall. Follow it down to the ground.
    wall = sphere.hit
    start = wall.point + wall.normal * ray_offset
    foot = ray(world, start, downhill(wall.normal), "wall")
    normal = normal_or_up(world, foot)

    # 5. Simulate the sphere's contact with that ground.
    ground_angle = tilt(normal) * DEG_TO_RAD
    x = sin(ground_angle)
    y = cos(ground_angle)
    uphill = -1 if normal.x > 0 else 1
    spot = feet + (uphill * x * r, -y * r)
    world.mark_contact(capsule, normal)
    floor = ground_below(world, spot, feet.y)
    gap = spot.y - floor.point.y if floor else math.inf
    return by_a_wall(world, sphere, floor, gap, reach)


# The parts of the five steps.

DEG_TO_RAD = math.pi / 180
SAME_NORMAL = 0.01  # Degrees. A cast's normal this close to a face's came from the inside of that face.
RETRY_SHRINK = 1e-4  # Metres. Forgives a pose that was rounded, or pushed back a hair too little.
ONE_WAY_SLOP = 5e-3  # Metres. Feet that are any deeper in a one-way collider are passing through it.
FEEL_ACROSS = 4  # Times `shrink`. Walls that are all but parallel would take a long slide to meet.


class Tuning(NamedTuple):
    reach: Length
    shrink: Length
    ray_offset: Length
    slide: Length


class Sphere(NamedTuple):
    """A sphere that was cast down, where it stopped."""

    drop: Length  # How far the feet themselves would fall.
    hit: Hit
    centre: Vec2
    radius: Length
    capsule: Capsule
    casts: int = 1  # How many it took.


def thin(radius: Length, by: Length) -> Length:
    """A cast skips what it starts in, so it must be thinner than feet that touch the ground."""
    return radius - min(by, radius / 4)


def stopped_at(world: Tracer, capsule: Capsule, hit: Hit | None, shrink: Length) -> Sphere | None:
    if hit is None or hit.collider in world.skipped:
        return None
    return sphere_at(capsule, hit, thin(capsule.radius, shrink), 0.0)


def sphere_at(capsule: Capsule, hit: Hit, radius: Length, lift: Length) -> Sphere:
    """The cast began `lift` above the feet. They are wider than its sphere, and so would stop sooner."""
    travel = hit.distance - lift
    drop = travel - (capsule.radius - radius) / hit.normal.y
    return Sphere(drop, hit, capsule.feet - (0.0, travel), radius, capsule)


def ray_beside(world: Tracer, sphere: Sphere, offset: Length, label: str) -> Hit | None:
    """A ray down from the height of the centre. A positive offset is on the body's side of the contact."""
    x, centre = sphere.hit.point.x, sphere.centre
    inward = offset if centre.x >= x else -offset
    return ray(world, (x + inward, centre.y), DOWN, label)


def standable(world: Tracer, sphere: Sphere, near: Hit | None, far: Hit | None, shrink: Length) -> list[Hit]:
    """The angle filter, on those of nearHit and farHit whose faces run through the contact."""
    contact, faces = sphere.hit, []
    for name, hit in (("nearHit", near), ("farHit", far)):
        if hit and abs(hit.normal.dot(hit.point - contact.point)) > shrink:
            world.note(f"{name} is another face", "Its face does not run through the contact.", hit.point)
        elif hit and world.can_stand_on(hit, name):
            faces.append(hit)
    if not faces or contact.collider.can_stand_on(contact.normal):
        return faces
    return [] if hangs_beside(sphere, faces, shrink) else faces


def stand_on(world: Tracer, sphere: Sphere, faces: list[Hit], reach: Length) -> Ground:
    """The normal is that of the face which is the more like the contact. The distance is the sphere's."""
    contact, drop, face = sphere.hit, sphere.drop, faces[0]
    if faces[-1].normal.dot(contact.normal) > face.normal.dot(contact.normal):
        face = faces[-1]
    if inside := angle_between(face.normal, contact.normal) < SAME_NORMAL:
        world.mark_contact(sphere.capsule, face.normal)
    elif sphere.radius == sphere.capsule.radius / 2:
        drop = drop_onto_corner(sphere)
    ground = Hit(contact.point, face.normal, face.distance, face.collider)
    if inside or len(faces) == 2:
        return verdicts.on_a_face(world, ground, drop, reach)
    return verdicts.on_a_ledge(world, ground, drop, reach)


def normal_or_up(world: Tracer, foot: Hit | None) -> Vec2:
    """With no ground at the wall's foot, the best guess is a level floor."""
    if foot and world.can_stand_on(foot, "the wall's foot") and foot.normal.y > 0:
        return foot.normal
    return UP


def ground_below(world: Tracer, spot: Vec2, height: Length) -> Hit | None:
    """One ray, down from that height through the spot of the feet that would touch the ground."""
    floor = ray(world, (spot.x, height), DOWN, "flush")
    if floor is None or (floor.collider.one_way and floor.point.y > spot.y + RETRY_SHRINK):
        return None
    return floor if world.can_stand_on(floor, "the ground") else None


def by_a_wall(world: Tracer, wall: Sphere, floor: Hit | None, gap: Length, reach: Length) -> Ground:
    """The floor counts if it is within reach. If not, the feet are on a steep slope."""
    return verdicts.beside_a_wall(world, wall.hit, wall.drop, floor, gap, reach)


def ray(world: Tracer, origin: tuple[float, float], direction: Vec2, label: str) -> Hit | None:
    if world.skipped:
        return cast_past(world, origin, 0, direction, math.inf, label)
    return world.raycast(origin, direction, label=label)


# The repairs for rare poses.


def retry(world: Tracer, capsule: Capsule, first: Sphere | None, tuning: Tuning) -> Sphere | None:
    """A repair for feet that are sunk or pressed into something, which a cast from there cannot measure."""
    feet, full, slide = capsule.feet, capsule.radius, tuning.slide
    one_way_slop = min(ONE_WAY_SLOP, full / 10)

    def try_again(lift: Length, radius: Length) -> Sphere | None:
        world.note("Try again", "The feet are inside something, which that cast could not measure.")
        for hit in world.sphere_cast_all(feet + UP * lift, radius, DOWN):
            if hit.collider not in world.skipped:
                sphere = sphere_at(capsule, hit, radius, lift)
                if not hit.collider.one_way or sphere.drop >= -one_way_slop:
                    return sphere
        return None

    def in_solid() -> bool:
        return not all(collider.one_way for collider in world.skipped)

    # The feet may be sunk, so start higher up.
    passing_through = not in_solid()
    lift = one_way_slop if passing_through else full / 2
    lifted = try_again(lift, thin(full, max(tuning.shrink, RETRY_SHRINK)))
    if in_solid():  # The feet are pressed into a wall or a ceiling, which half the radius clears.
        found = filter(None, (first, try_again(0.0, full / 2)))
        best = min(found, key=lambda each: each.drop, default=None)
    elif lifted is None or lifted.drop > slide:  # The feet may rest on what they barely overlap.
        again = try_again(lift, thin(full, tuning.shrink))
        best = lifted if in_solid() else again
    elif passing_through or lifted.drop > -slide or not lifted.hit.normal.x:
        return lifted._replace(casts=2)
    else:  # The feet are either sunk into a slope, or stand on a floor and are pressed into its side.
        found = filter(None, (first, try_again(0.0, full / 2)))
        floors = (each for each in found if each.hit.collider.can_stand_on(each.hit.normal))
        floor = min(floors, key=lambda each: each.drop, default=lifted)
        best = floor if abs(floor.drop) < -lifted.drop - RETRY_SHRINK else lifted
    return best and best._replace(casts=3)


def crease_or_tip(world: Tracer, sphere: Sphere, tuning: Tuning) -> Ground | None:
    """A repair for feet that no face holds, but that rest in a crease or on the tip of a post."""
    if held := second_contact(world, sphere, tuning):
        return held
    if world.can_stand_on(sphere.hit, "the contact"):
        return verdicts.on_a_tip(world, sphere.hit, sphere.drop, tuning.reach)
    return None


def second_contact(world: Tracer, sphere: Sphere, tuning: Tuning) -> Ground | None:
    """A cast reports one contact, but the feet may have two. A short slide each way finds the other."""
    contact, full, skipped = sphere.hit, sphere.capsule.radius, world.skipped
    reach, shrink, ray_offset, slide = tuning
    if sphere.radius <= full / 2 or not contact.normal.x:
        return None
    down = downhill(contact.normal) * slide + contact.normal * (FEEL_ACROSS * shrink)
    for direction in (down, -downhill(contact.normal))[: 1 if sphere.casts == 3 else 2]:
        other = feel(world, sphere.centre, thin(sphere.radius, shrink), direction, slide)
        if other and other.normal.y > 0 and other.collider.can_stand_on(other.normal):
            sphere = sphere._replace(hit=other)
            near = ray_beside(world, sphere, ray_offset, "near")
            far = ray_beside(world, sphere, -ray_offset, "far")
            faces = standable(world, sphere, near, far, shrink)
            world.skipped = skipped
            if faces:
                return stand_on(world, sphere, faces, reach)
            world.can_stand_on(other, "the contact")
            return verdicts.on_a_tip(world, other, sphere.drop, reach)
        if other and direction is down and is_wedge(contact, other, 2 * full - shrink / 2):
            return verdicts.wedged(world, contact, other, sphere.drop, reach)
    world.skipped = skipped
    return None


def feel(world: Tracer, centre: Vec2, radius: Length, direction: Vec2, slide: Length) -> Hit | None:
    if world.skipped:
        return cast_past(world, centre, radius, direction, slide, "slide")
    hit = world.sphere_cast(centre, radius, direction, slide, label="slide")
    return None if hit and hit.collider in world.skipped else hit


def cast_past(
    world: Tracer, origin: tuple[float, float], radius: Length, direction: Vec2, limit: Length, label: str
) -> Hit | None:
    """A sphere, or a ray for radius 0. It passes what it starts inside, which the 2D rule makes a hit."""
    skipped = world.skipped
    hits = world.sphere_cast_all(origin, radius, direction, limit, label=label)
    world.skipped = skipped
    passed = [collider for collider in skipped if collider.one_way]
    return next((hit for hit in hits if hit.point != origin and hit.collider not in passed), None)


def is_wedge(one: Hit, other: Hit, width: Length) -> bool:
    """Do two contacts face each other, close in downwards, and leave too little room for the feet?"""
    right, left = (one, other) if one.normal.x > 0 else (other, one)
    opposed = right.normal.x > 0 > left.normal.x
    return opposed and right.normal.cross(left.normal) > 0 and left.point.x - right.point.x < width


def hangs_beside(sphere: Sphere, faces: list[Hit], shrink: Length) -> bool:
    """Far out over an edge, the feet hang beside it and no longer stand on it."""
    # The thinner sphere that was cast meets a corner a little more steeply than the feet do.
    across, up = sphere.centre - sphere.hit.point
    lean = across, math.sqrt(up**2 + 4 * shrink * math.hypot(across, up))
    return not any(hit.collider.can_stand_on(lean) for hit in (sphere.hit, *faces))


def drop_onto_corner(sphere: Sphere) -> Length:
    """A sphere of half the radius meets a corner at quite another angle than the feet do."""
    corner, capsule = sphere.hit.point, sphere.capsule
    above = math.sqrt(capsule.radius**2 - (sphere.centre.x - corner.x) ** 2)
    return capsule.feet.y - corner.y - above
