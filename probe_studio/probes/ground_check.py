"""The ground check of a game's script: a shape that is overlapped or cast. Four recipes are presets of it."""

from collections.abc import Callable
from typing import Any

from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes import verdicts
from probe_studio.probes.ground import Ground
from probe_studio.scene.body import Capsule
from probe_studio.scene.ground_check import (
    ANY_NORMAL,
    CONTACT_GAP,
    centres_of,
    direction_of,
    is_counted,
    shape_of,
)
from probe_studio.scene.model import Collider
from probe_studio.scene.shape import POINT, Shape, box, circle
from probe_studio.scene.vector import ANGLE_SLOP, DOWN, Vec2, tilt
from probe_studio.tracing.tracer import SilentTracer, Tracer

RAYS = 4
# The box cast is a little thinner than the body, and starts inside the feet, clear of what they touch.
WIDTH, HEIGHT = 0.999, 0.02  # Of the feet's diameter.
THINNER = 2e-5  # Metres. Any wider, a box would meet a wall that the body is flush with.
ABOVE = 1e-3  # Metres. The overlap box begins inside the feet, so that it still has a size at a reach of 0.
FEEL = 2e-3  # Metres.
ONE_WAY_SLOP = 5e-3  # Metres. Soles that are any deeper in a one-way collider are passing through it.


def ground_check(world: Tracer, capsule: Capsule, **check: Any) -> Ground:
    """A script asks only whether it is grounded, so the answer has no distance and no normal."""
    ground = answer(world, capsule, check)
    if ground.state == "air" and not world.silent and (check["layers"] is not None or check["tag"]):
        unmasked = check | {"layers": None, "tag": "", "own_layer": ""}
        if other := answer(SilentTracer(world._world), capsule, unmasked).collider:
            why = f"its tag is {other.tag}, and the script asks for {check['tag']}"
            if not is_counted(check | {"tag": ""}, other):
                why = f"its layer {other.layer} is not in the mask"
            return Ground("air", f"It reaches {other.quoted}, but {why}.")
    return ground


def answer(world: Tracer, capsule: Capsule, check: dict[str, Any]) -> Ground:
    shape, centres = shape_of(check, capsule), centres_of(check, capsule)
    is_body, max_angle = check["shape"] == "body", check["max_angle"]
    name = "the body" if is_body else f"the {check['shape']}"
    name = "the point" if shape is POINT and not check["distance"] else name
    if finds_own_collider(check, capsule, hits_inside=world.hits_inside):
        return Ground("ground", f"The check finds the player's own collider, on layer {check['own_layer']}.")

    def counts(collider: Collider) -> bool:
        return is_counted(check, collider)

    def is_level_enough(normal: Vec2) -> bool:
        return bool(max_angle == ANY_NORMAL or tilt(normal) <= max_angle + ANGLE_SLOP)

    if not check["distance"]:
        if not is_body:
            return overlapped(world, shape, centres, name.capitalize(), counts)
        ground = overlapped(world, shape.shrunk(-CONTACT_GAP), centres, "The body's skin", counts)
        if max_angle == ANY_NORMAL or not ground.grounded:
            return ground
        contacts = world.geometry.contacts(shape, centres[0], CONTACT_GAP)
        hits = [Hit(point, normal, 0.0, face.collider) for _, point, normal, face in contacts]
        hits = [each for each in hits if counts(each.collider)]
    else:
        # A script reads all the hits of the body's own cast, and only the first of any other.
        def accepts(hit: Hit) -> bool:
            return counts(hit.collider) and (not is_body or is_level_enough(hit.normal))

        # A shape as large as the body only touches the ground, and must not start in it by rounding.
        direction = direction_of(check)
        if shape is POINT:
            centres = [each - direction * THINNER for each in centres]
        shape = shape if shape is POINT else shape.shrunk(THINNER)
        hits = cast(world, shape, centres, direction, check["distance"], accepts)
    if not hits:
        return Ground("air", f"The cast of {name} finds no ground in {world.length(check['distance'])}.")
    for hit in hits:
        if is_level_enough(hit.normal):
            travel = world.length(round(hit.distance, 4))
            found = f"{name.capitalize()} meets {hit.collider.quoted} after {travel}."
            return Ground("ground", found, point=hit.point, collider=hit.collider)
    steep = f"at {tilt(hits[0].normal):.1f}°, and the script allows {max_angle:g}°"
    return Ground("steep", f"{name.capitalize()} meets {hits[0].collider.quoted} {steep}.")


def overlapped(
    world: Tracer,
    shape: Shape,
    centres: list[Vec2],
    name: str,
    counts: Callable[[Collider], bool] | None = None,
) -> Ground:
    for centre in centres:
        if found := world.shape_overlap(shape, centre, counts):
            return Ground("ground", f"{name} overlaps {found[0].quoted}.", collider=found[0])
    return Ground("air", f"{name} overlaps {'no ground' if counts else 'nothing'}.")


def cast(
    world: Tracer,
    shape: Shape,
    centres: list[Vec2],
    direction: Vec2,
    distance: float,
    accepts: Callable[[Hit], bool] | None = None,
) -> list[Hit]:
    hits = []
    for number, centre in enumerate(centres, 1):
        label = f"{number} of {len(centres)}" if centres[1:] else "primary"
        if hit := world.shape_cast(shape, centre, direction, distance, accepts, label=label):
            hits.append(hit)
    return hits


def finds_own_collider(check: dict[str, Any], capsule: Capsule, *, hits_inside: bool) -> bool:
    """A query knows nothing of who makes it, so a mask that has the player's layer finds the player."""
    layer, layers = check["own_layer"], check["layers"]
    if not layer or check["tag"] or check["shape"] == "body" or not (layers is None or layer in layers):
        return False
    (half, radius), (body, lift) = shape_of(check, capsule), capsule.hull
    both, centres = Shape(half + body.half, radius + body.radius), centres_of(check, capsule.at((0.0, 0.0)))
    starts_inside = any(both.shrunk(ROUNDING).is_near(each - (0.0, lift), 0.0) for each in centres)
    return starts_inside and (hits_inside or not check["distance"])


def foot_circle(world: Tracer, capsule: Capsule, reach: float = 0.2) -> Ground:
    """A circle at the soles, whose radius is the reach."""
    name = f"The circle of {world.length(reach)} at the soles"
    return overlapped(world, circle(reach), [capsule.position], name)


def overlap_box(world: Tracer, capsule: Capsule, reach: float = 0.05) -> Ground:
    """A thin box under the soles, as deep as the reach. With no normal, it cannot tell a steep slope."""
    shape = box((capsule.width - THINNER, reach + ABOVE))
    name = f"The box that reaches {world.length(reach)} below the soles"
    return overlapped(world, shape, [capsule.position + (0.0, (ABOVE - reach) / 2)], name)


def ray_fan(world: Tracer, capsule: Capsule, reach: float = 0.02, inset: float = 0.02) -> Ground:
    """Four rays across the body's width, and the shortest wins. They end a skin's width below the soles."""
    spread = max(capsule.width - 2 * inset, 0.0)
    fan = {"shape": "ray", "x": 0.0, "y": min(capsule.spheres), "count": RAYS, "spread": spread}
    hits = cast(world, POINT, centres_of(fan, capsule), DOWN, capsule.radius + reach)
    if not hits:
        return verdicts.nothing_below(world, "fan of rays")
    shortest = min(hits, key=lambda hit: hit.distance)
    return verdicts.by_its_own_normal(world, shortest, shortest.distance - capsule.radius, reach)


def box_cast(world: Tracer, capsule: Capsule, reach: float = 0.1) -> Ground:
    """A flat box as wide as the body, cast down to a little below the soles."""
    is_box = capsule.shape == "box"
    size = capsule.width - THINNER if is_box else capsule.width * WIDTH, 2 * capsule.radius * HEIGHT
    to_soles = capsule.radius - size[1] / 2
    hit = next(iter(cast(world, box(size), [capsule.feet], DOWN, to_soles + reach)), None)
    soles = to_soles - min(ONE_WAY_SLOP, capsule.radius / 10)
    if hit and hit.collider.one_way and hit.distance < soles:
        hits = world.box_cast_all(capsule.feet, size, DOWN, to_soles + reach)
        hit = next((each for each in hits if not each.collider.one_way or each.distance >= soles), None)
    if hit is None:
        return verdicts.nothing_below(world, "box cast")
    distance = hit.distance - to_soles
    is_wall = not hit.collider.can_stand_on(hit.normal)
    if is_box and is_wall and (other := opposite(world, capsule, hit, distance)):
        if world.can_stand_on(other):
            return verdicts.on_a_face(world, other, distance, reach)
        return verdicts.wedged(world, hit, other, distance, reach)
    return verdicts.by_its_own_normal(world, hit, distance, reach)


def opposite(world: Tracer, capsule: Capsule, wall: Hit, drop: float) -> Hit | None:
    """A cast reports one contact, but a box on a wall may be wedged against something across from it."""
    size, away = (capsule.width - 2 * THINNER, 2 * capsule.radius), Vec2(wall.normal.x, 0.0)
    if not away.x:
        return None
    other = world.box_cast(capsule.feet + DOWN * drop, size, away, FEEL, label="slide")
    is_below_wall = other and not world.skipped and wall.normal.cross(other.normal) * away.x > 0
    return other if is_below_wall else None
