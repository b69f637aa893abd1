"""A controller of your own. Saving this file reruns the run.

`controller` is called once a frame, and returns the next state. All is in metres and seconds, with y up.

    world    has the casts (raycast, box_cast, sphere_cast, overlap, ...). Each is drawn and listed.
    capsule  is the body, where the frame begins. Its position is the middle of its soles.
    state    has position, velocity, grounded, and a memory of your own, which is None at first.
    input    has move (-1, 0 or 1) and jump (true only on the frame of the press).

Each argument with a number, True or False for its default can be changed in the Body tab.
"""

import probe_studio as ps

SKIN = 0.001  # The body stops this far short of what it meets, so that no cast starts inside it.


def controller(
    world: ps.ControllerWorld,
    capsule: ps.Capsule,
    state: ps.BodyState,
    input: ps.Input,
    dt: float,
    speed: ps.Speed = 5.0,
    acceleration: ps.Acceleration = 40.0,
    gravity: ps.Acceleration = 25.0,
    jump_speed: ps.Speed = 10.0,
    snap_length: ps.Length = 0.15,
    coyote_time: ps.Number = 0.1,  # Seconds after leaving the ground in which it can still jump.
    frame_rate=60,
) -> ps.BodyState:
    """Acceleration and coyote time, with the chosen probe as the ground check."""
    memory = state.memory or {"coyote": 0.0}  # Change it freely: each frame keeps its own copy.
    memory["coyote"] = coyote_time if state.grounded else memory["coyote"] - dt

    across, up = state.velocity
    across += min(max(input.move * speed - across, -acceleration * dt), acceleration * dt)
    up = 0.0 if state.grounded else up - gravity * dt
    jumps = input.jump and (state.grounded or memory["coyote"] > 0)
    if jumps:
        up, memory["coyote"] = jump_speed, 0.0

    # A platform has already moved, so the body catches up with it first.
    if state.grounded:
        capsule = capsule.at(capsule.position + world.velocity_at(memory.get("ground")) * dt)
    position, velocity = _slide(world, capsule, ps.Vec2(across, up), dt)

    # This runs the probe that is chosen in the toolbar; for a box, choose the box cast.
    # On foot it looks further, to follow a slope down.
    on_foot = state.grounded and not jumps
    ground = world.find_ground(capsule.at(position), reach=snap_length if on_foot else 10 * SKIN)
    grounded = ground.grounded and (on_foot or velocity.y <= 0)
    memory["ground"] = ground
    if grounded:
        position, _ = _slide(world, capsule.at(position), ps.DOWN, snap_length, tries=1)
        velocity = ps.Vec2(velocity.x, 0.0)
    return state._replace(position=position, velocity=velocity, grounded=grounded, memory=memory)


def _slide(world, capsule, velocity, dt, tries=3):
    """Moves the body, along whatever it meets. Returns its position and its velocity."""
    cast = world.box_cast if capsule.shape == "box" else world.capsule_cast
    position, motion = capsule.position, velocity * dt
    # A box of the full size, flush with the floor, would catch on the corner at the foot of a slope.
    size = capsule.width - SKIN / 10, capsule.height - SKIN / 10
    for _ in range(tries):
        if motion.length < 1e-9:
            break
        centre, way = position + (0, capsule.height / 2), motion.unit()
        hit = cast(centre, size, way, motion.length, label="move")
        if hit is None:
            return position + motion, velocity
        travel = max(hit.distance - SKIN, 0.0)
        position, motion = position + way * travel, motion - way * travel
        normal = hit.normal
        if not hit.collider.can_stand_on(normal):
            if motion.y >= 0 and normal.y > 0 and normal.x:  # A steep slope is a wall, and is not climbed.
                normal = ps.Vec2(normal.x, 0.0).unit()
            velocity -= normal * min(velocity.dot(normal), 0.0)
        motion -= normal * motion.dot(normal)
    return position, velocity
