"""A CharacterBody2D's script, to port yours into line for line. Saving this file reruns the run.

Two things differ from GDScript. Here y is up, so gravity is subtracted and a jump is positive. And lengths
are in metres, so multiply each number of pixels by PX.

The node's own settings, such as floor_snap_length, are in the Body tab, and so is each argument below.
To change one for a frame, pass it: world.move_and_slide(state, velocity, floor_snap_length=0).
"""

import probe_studio as ps

PX = 1 / 32  # One pixel, in metres. Keep it in step with "Pixels per metre" in the Scene tab.

coyote = 0.0  # A member variable. One that is declared `global` is rewound with the run.


def controller(
    world: ps.ControllerWorld,
    capsule: ps.Capsule,
    state: ps.BodyState,
    input: ps.Input,
    dt: float,
    speed: ps.Speed = 300 * PX,
    jump_speed: ps.Speed = 400 * PX,
    gravity: ps.Acceleration = 980 * PX,
    coyote_time: ps.Number = 0.1,  # Seconds.
) -> ps.BodyState:
    """A Godot 4 script, with coyote time."""
    global coyote
    x, y = state.velocity

    if world.is_on_floor():  # There are also is_on_wall(), is_on_ceiling() and get_floor_normal().
        coyote = coyote_time
    else:
        coyote -= dt
        y -= gravity * dt

    if input.jump and (world.is_on_floor() or coyote > 0):  # Input.is_action_just_pressed("jump")
        y = jump_speed
        coyote = 0.0

    x = input.move * speed  # Input.get_axis("left", "right")

    return world.move_and_slide(state, (x, y))
