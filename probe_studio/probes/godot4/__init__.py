"""What Godot 4's `is_on_floor()` says of a body that was on the floor, and stands still for one frame."""

from probe_studio.probes.godot4.settings import BODY_SETTINGS, LEANING
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.tracer import Tracer

_STILL = 0.0, 0.0


def godot4(
    world: Tracer,
    capsule: Capsule,
    floor_snap_length: float,
    floor_max_angle: float,
    safe_margin: float,
    reach: float = 0.0,
) -> Ground:
    """Like `is_on_floor()`, it gives no distance and no normal. `reach` is only for the judge."""
    from probe_studio.physics.godot import engine

    scale, (x, y) = world.units.pixels_per_metre, capsule.position
    body, lift = engine.body_of(capsule, scale, floor_snap_length, floor_max_angle, safe_margin)
    frame = engine.move(
        world.geometry, scale, body, 0.0, (x * scale, -(y + lift) * scale), _STILL, True, _STILL
    )
    reason = ""
    if not world.silent:
        from probe_studio.probes.godot4.reasons import frame_verdict
        from probe_studio.probes.godot4.stages import MoveRecord, frame_stages

        record = MoveRecord(world, capsule, lift, body, frame, was_on_floor=True, rising=False)
        world.steps += frame_stages(record)
        verdict, world.facts = frame_verdict(record, capsule)
        reason = verdict.reason
    hit = frame.last_hit
    if not frame.on_floor and -hit.normal_y <= LEANING:
        return Ground("air", reason)
    point, collider = Vec2(hit.x / scale, -hit.y / scale), world.geometry.colliders[frame.owner_of(hit)]
    return Ground("ground" if frame.on_floor else "steep", reason, None, point, None, collider)


PROBE = Probe(
    "godot4",
    "What is_on_floor() says after a frame of standing still",
    godot4,
    BODY_SETTINGS[:3],
    title="Godot 4's is_on_floor",
    controller="godot4",
    uses_move_and_slide=True,
    shares_settings=True,
    reach_from=("floor_snap_length", "safe_margin"),
)
