"""A flat box as wide as the body, cast down to a little below the soles."""

from probe_studio import DOWN, Capsule, Ground, Hit, Tracer, Vec2, verdicts

# The box is a little thinner than the body, and starts inside the feet, so it is clear of what they touch.
WIDTH, HEIGHT = 0.999, 0.02  # Of the feet's diameter.
THINNER = 2e-5  # Metres, for a body that is a box. On a steep slope, any more would show in the distance.
FEEL = 2e-3  # Metres.
ONE_WAY_SLOP = 5e-3  # Metres. Soles that are any deeper in a one-way collider are passing through it.


def probe(world: Tracer, capsule: Capsule, reach: float = 0.1) -> Ground:
    is_box = capsule.shape == "box"
    size = capsule.width - THINNER if is_box else capsule.width * WIDTH, 2 * capsule.radius * HEIGHT
    to_soles = capsule.radius - size[1] / 2
    hit = world.box_cast(capsule.feet, size, DOWN, to_soles + reach)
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
