"""A box that feels its way with rays, as many Unity tutorials build it. Saving this file reruns the run.

The rays start a skin's width inside the box, so that they still see what it touches. One row goes out of
the side that leads, and then one out of the soles or the head. Each hit shortens the frame's move.
Choose a box in the Body tab: any other body is treated as its bounds. All is in metres, with y up.
"""

import math

import probe_studio as ps


def controller(
    world: ps.ControllerWorld,
    capsule: ps.Capsule,
    state: ps.BodyState,
    input: ps.Input,
    dt: float,
    speed: ps.Speed = 6.0,
    gravity: ps.Acceleration = 25.0,
    jump_speed: ps.Speed = 10.0,
    skin_width: ps.Length = 0.02,
    horizontal_rays: ps.Count = 4,
    vertical_rays: ps.Count = 4,
    max_slope_angle: ps.Angle = 60.0,
    slope_ray_length: ps.Length = 0.0,  # With 0, it reaches just as far as a slope can fall in this frame.
    gravity_when_grounded=True,  # Without it a body at rest has no downward move, and so casts no ray.
) -> ps.BodyState:
    """A box with rays, which climbs and descends slopes."""
    up = state.velocity.y
    if gravity_when_grounded or not state.grounded:
        up -= gravity * dt
    if input.jump and state.grounded:
        up = jump_speed

    carry = world.velocity_at(state.memory) * dt
    if carry.length:  # A platform has already moved, so the body catches up with it first.
        capsule = capsule.at(capsule.position + (0, carry.y))
        ride = Box(world, capsule, skin_width, 0, carry.x, 0)
        ride.collide_sideways(max(horizontal_rays, 2))
        capsule = capsule.at(capsule.position + (ride.dx, 0))

    box = Box(world, capsule, skin_width, max_slope_angle, input.move * speed * dt, up * dt)
    if box.dx and box.dy < 0:
        box.descend(slope_ray_length)
    if box.dx:
        box.collide_sideways(max(horizontal_rays, 2))
    if box.dy:
        box.collide_vertically(max(vertical_rays, 2))
    if box.climbing and box.dx:
        box.meet_a_steeper_slope()

    velocity = box.dx / dt, 0.0 if box.below or box.above else up
    position = capsule.position + (box.dx, box.dy)
    return state._replace(position=position, velocity=velocity, grounded=box.below, memory=box.floor)


class Box:
    """One frame's move, (dx, dy), and what the rays have found so far."""

    def __init__(self, world, capsule, skin, max_angle, dx, dy):
        self.world, self.skin, self.max_angle = world, skin, max_angle
        self.dx, self.dy, self.wanted = dx, dy, (dx, dy)
        self.side = math.copysign(1, dx)
        self.soles = capsule.position + (0, skin)
        self.half, self.height = capsule.width / 2 - skin, capsule.height - 2 * skin
        self.below = self.above = self.descending = False
        self.floor = None  # The hit of the ray that found what it stands on.
        self.climbing = 0.0  # The tangent of the slope that it is going up.

    def descend(self, ray_length):
        """The trailing corner is the one that rests on a slope that falls away."""
        stride, origin = abs(self.dx), self.soles + (-self.side * self.half, 0)
        hit = self.world.raycast(origin, ps.DOWN, ray_length or math.inf, label="slope")
        if not (hit and self._is_a_slope(hit) and hit.normal.x * self.side > 0):
            return
        angle, gap = math.radians(ps.tilt(hit.normal)), hit.distance - self.skin
        if ray_length or gap <= (stride + self.skin) * math.tan(angle):
            self.dx = self.side * stride * math.cos(angle)
            self.dy -= stride * math.sin(angle) + max(gap, 0.0)
            self.below = self.descending = True
            self.floor = hit

    def collide_sideways(self, count):
        for index in range(count):
            origin = self.soles + (self.side * self.half, self.height * index / (count - 1))
            hit = self.world.raycast(origin, (self.side, 0), abs(self.dx) + self.skin, label="side")
            if hit is None or hit.distance == 0:  # A ray that starts inside a collider says nothing.
                continue
            if index == 0 and self._is_a_slope(hit):
                self._climb(hit)
            if not (self.climbing and self._is_a_slope(hit)):
                self._stop_at(hit)

    def collide_vertically(self, count):
        way = math.copysign(1, self.dy)
        for index in range(count):
            across = self.dx + self.half * (2 * index / (count - 1) - 1)
            origin = self.soles + (across, self.height if way > 0 else 0)
            hit = self.world.raycast(origin, (0, way), max(way * self.dy + self.skin, 0), label="vertical")
            if hit is None or hit.distance == 0:
                continue
            self.dy = way * (hit.distance - self.skin)
            self.below, self.above = self.below or way < 0, way > 0
            self.floor = hit if way < 0 else self.floor
            if self.climbing and way > 0:  # Under a ceiling it gets only as far as it can rise.
                self.dx = self.side * min(max(self.dy, 0) / self.climbing, abs(self.dx))

    def meet_a_steeper_slope(self):
        origin = self.soles + (self.side * self.half, self.dy)
        hit = self.world.raycast(origin, (self.side, 0), abs(self.dx) + self.skin, label="next slope")
        if hit and hit.distance and math.tan(math.radians(ps.tilt(hit.normal))) > self.climbing + 1e-6:
            self.dx = self.side * (hit.distance - self.skin)

    def _is_a_slope(self, hit):
        return 0 < ps.tilt(hit.normal) <= self.max_angle

    def _climb(self, hit):
        """It goes level as far as the slope's foot, and spends the rest of its stride along the slope."""
        if self.descending:  # It is in a valley.
            (self.dx, self.dy), self.descending = self.wanted, False
        angle, level = math.radians(ps.tilt(hit.normal)), hit.distance - self.skin
        rest = abs(self.dx) - level
        if self.dy <= rest * math.sin(angle):  # Otherwise it is jumping clear.
            self.dx, self.dy = self.side * (level + rest * math.cos(angle)), rest * math.sin(angle)
            self.below, self.climbing, self.floor = True, math.tan(angle), hit

    def _stop_at(self, hit):
        self.dx = self.side * (hit.distance - self.skin)
        if self.climbing:
            self.dy = min(self.dy, self.climbing * abs(self.dx))
