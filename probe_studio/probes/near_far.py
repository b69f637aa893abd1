"""The method of Roystan Ross's article on ground detection, made sound. docs/method.md explains it.

It makes 8 casts at most, all of them rays or spheres, so that it can be ported to any engine.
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
    downhill,
    verdicts,
)

SAME_NORMAL = 0.01  # Degrees. A cast's normal this close to a face's came from the inside of that face.
RETRY_SHRINK = 1e-4  # Metres. Forgives a pose that was rounded, or pushed back a hair too little.
ONE_WAY_SLOP = 5e-3  # Metres. Feet that are any deeper in a one-way collider are passing through it.
FEEL_ACROSS = 4  # Times `shrink`. Walls that are all but parallel would take a long slide to meet.


class Landing(NamedTuple):
    contact: Hit
    centre: Vec2  # Where the sphere stopped.
    radius: float  # Of the sphere that was cast.
    distance: float  # How far the feet themselves would drop.


def probe(
    world: Tracer,
    capsule: Capsule,
    reach: Length = 0.5,
    shrink: Length = 1e-6,
    ray_offset: Length = 1e-4,
    slide: Length = 2e-3,
) -> Ground:
    # 1. Cast the feet down.
    landed, tries = cast_feet(world, capsule, shrink, slide)
    if landed is None:
        return verdicts.nothing_below(world)
    contact, centre, radius, distance = landed

    # 2 and 3. Recover the true faces at the contact, and keep those that pass the angle filter.
    faces = standable_faces(world, contact, centre, ray_offset, shrink)

    # A cast reports one contact, but the feet may have two. A short slide each way finds the other.
    if not faces and radius > capsule.radius / 2 and contact.normal.x:
        skipped, thinner = world.skipped, radius - min(shrink, radius / 4)
        down = downhill(contact.normal) * slide + contact.normal * (FEEL_ACROSS * shrink)
        for direction in (down, -downhill(contact.normal))[: 1 if tries == 3 else 2]:
            other = cast(world, centre, thinner, direction, slide, "slide")
            if other and other.normal.y > 0 and other.collider.can_stand_on(other.normal):
                contact, faces = other, standable_faces(world, other, centre, ray_offset, shrink)
                break
            if other and direction is down and is_wedge(contact, other, 2 * capsule.radius - shrink / 2):
                return verdicts.wedged(world, contact, other, distance, reach)
        world.skipped = skipped

    if faces:
        face = faces[0]
        if faces[-1].normal.dot(contact.normal) > face.normal.dot(contact.normal):
            face = faces[-1]  # This face is the more like the contact.
        if inside := angle_between(face.normal, contact.normal) < SAME_NORMAL:
            world.mark_contact(capsule, face.normal)
        elif radius == capsule.radius / 2:  # So thin a sphere meets a corner at quite another angle.
            above = math.sqrt(capsule.radius**2 - (centre.x - contact.point.x) ** 2)
            distance = capsule.feet.y - contact.point.y - above
        verdict = verdicts.on_a_face if inside or len(faces) == 2 else verdicts.on_a_ledge
        return verdict(world, Hit(contact.point, face.normal, face.distance, face.collider), distance, reach)
    if world.can_stand_on(contact, "the contact"):
        return verdicts.on_a_tip(world, contact, distance, reach)

    # 4. The contact is on a wall. Follow it down to learn the normal of the ground beneath.
    foot = cast(
        world, contact.point + contact.normal * ray_offset, 0, downhill(contact.normal), math.inf, "wall"
    )
    normal = foot.normal if foot and world.can_stand_on(foot, "the wall's foot") and foot.normal.y > 0 else UP

    # 5. Simulate the sphere cast that the wall stopped: one ray, through the spot that would touch ground.
    spot = world.simulate_contact(capsule, normal)
    floor = cast(world, Vec2(spot.x, capsule.feet.y), 0, DOWN, math.inf, "flush")
    passed_through = floor and floor.collider.one_way and floor.point.y > spot.y + RETRY_SHRINK
    if floor is None or passed_through or not world.can_stand_on(floor, "the ground"):
        return verdicts.beside_a_wall(world, contact, distance, None, 0.0, reach)
    return verdicts.beside_a_wall(world, contact, distance, floor, spot.y - floor.point.y, reach)


def cast_feet(world: Tracer, capsule: Capsule, shrink: float, slide: float) -> tuple[Landing | None, int]:
    """Where the feet land, and how many casts that took. A cast tells nothing of what it starts inside."""
    feet, snug = capsule.feet, capsule.radius - min(shrink, capsule.radius / 4)
    hit = world.sphere_cast(feet, snug, DOWN, label="primary")
    first = (
        landing(hit, feet, capsule.radius, 0.0, snug) if hit and hit.collider not in world.skipped else None
    )
    return cast_from_inside(world, capsule, first, shrink, slide) if world.skipped else (first, 1)


def landing(hit: Hit, feet: Vec2, full: float, lift: float, radius: float) -> Landing:
    """The sphere that was cast began `lift` above the feet, whose own radius is `full`."""
    drop = hit.distance - lift
    return Landing(hit, feet - (0.0, drop), radius, drop - (full - radius) / hit.normal.y)


def cast_from_inside(
    world: Tracer, capsule: Capsule, first: Landing | None, shrink: float, slide: float
) -> tuple[Landing | None, int]:
    """The rest of `cast_feet`, when its first cast has begun inside something."""
    feet, full = capsule.feet, capsule.radius
    snug, one_way_slop = full - min(shrink, full / 4), min(ONE_WAY_SLOP, full / 10)

    def try_again(lift: float, radius: float) -> Landing | None:
        world.note("Try again", "The feet are inside something, which that cast could not measure.")
        hits = world.sphere_cast_all(feet + UP * lift, radius, DOWN, label="primary")
        found = (landing(hit, feet, full, lift, radius) for hit in hits if hit.collider not in world.skipped)
        kept = (each for each in found if not each.contact.collider.one_way or each.distance >= -one_way_slop)
        return next(kept, None)

    def in_solid() -> bool:
        return not all(collider.one_way for collider in world.skipped)

    # The feet may be sunk, so start higher up.
    passing_through = not in_solid()
    lift = one_way_slop if passing_through else full / 2
    lifted = try_again(lift, full - min(max(shrink, RETRY_SHRINK), full / 4))
    if in_solid():  # The feet are pressed into a wall or a ceiling, which half the radius clears.
        found = filter(None, (first, try_again(0.0, full / 2)))
        return min(found, key=lambda each: each.distance, default=None), 3
    if lifted is None or lifted.distance > slide:  # The feet may rest on what they barely overlap.
        again = try_again(lift, snug)
        return lifted if in_solid() else again, 3
    if passing_through or lifted.distance > -slide or not lifted.contact.normal.x:
        return lifted, 2

    # The feet are either sunk into a slope, or stand on a floor and are pressed into its side.
    thin = try_again(0.0, full / 2)
    floors = (
        each for each in (first, thin) if each and each.contact.collider.can_stand_on(each.contact.normal)
    )
    floor = min(floors, key=lambda each: each.distance, default=lifted)
    return floor if abs(floor.distance) < -lifted.distance - RETRY_SHRINK else lifted, 3


def cast(
    world: Tracer, origin: tuple[float, float], radius: float, direction: Vec2, limit: float, label: str
) -> Hit | None:
    """A sphere, or a ray for radius 0. It passes what it starts inside, which the 2D rule makes a hit."""
    skipped = world.skipped
    if skipped:
        hits = world.sphere_cast_all(origin, radius, direction, limit, label=label)
        world.skipped = skipped
        passed = [collider for collider in skipped if collider.one_way]
        return next((hit for hit in hits if hit.point != origin and hit.collider not in passed), None)
    if not radius:
        return world.raycast(origin, direction, limit, label=label)
    hit = world.sphere_cast(origin, radius, direction, limit, label=label)
    return None if hit and hit.collider in world.skipped else hit


def is_wedge(one: Hit, other: Hit, width: float) -> bool:
    """Do two contacts face each other, close in downwards, and leave too little room for the feet?"""
    right, left = (one, other) if one.normal.x > 0 else (other, one)
    opposed = right.normal.x > 0 > left.normal.x
    return opposed and right.normal.cross(left.normal) > 0 and left.point.x - right.point.x < width


def standable_faces(world: Tracer, contact: Hit, centre: Vec2, ray_offset: float, slop: float) -> list[Hit]:
    """nearHit and farHit: a ray on each side of the contact, from the height of the sphere's centre."""
    x, y = contact.point
    inward = ray_offset if centre.x >= x else -ray_offset
    near = cast(world, (x + inward, centre.y), 0, DOWN, math.inf, "near")
    far = cast(world, (x - inward, centre.y), 0, DOWN, math.inf, "far")
    faces = []
    for name, hit in (("nearHit", near), ("farHit", far)):
        if hit and abs(hit.normal.dot((hit.point.x - x, hit.point.y - y))) > slop:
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
