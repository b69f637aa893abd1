"""What Godot 4's `is_on_floor()` says of a body that was on the floor, and stands still for one frame."""

from collections.abc import Mapping

from probe_studio.probes.godot4_settings import BODY_SETTINGS, LEANING, defaults_in_metres
from probe_studio.probes.ground import Ground
from probe_studio.probes.probe import Probe
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Parameter, usable_settings
from probe_studio.tracing.tracer import Tracer

_SETTINGS = {name: BODY_SETTINGS[name] for name in ("floor_snap_length", "floor_max_angle", "safe_margin")}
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
        from probe_studio.probes.godot4_reasons import verdict_of_a_frame
        from probe_studio.probes.godot4_stages import Story, stages_of_a_frame

        story = Story(world, capsule, lift, body, frame, was_on_floor=True, rising=False)
        world.steps += stages_of_a_frame(story)
        reason = verdict_of_a_frame(story, capsule).reason
    hit = frame.last_hit
    if not frame.on_floor and -hit.normal_y <= LEANING:
        return Ground("air", reason)
    point, collider = Vec2(hit.x / scale, -hit.y / scale), world.geometry.colliders[frame.owner_of(hit)]
    return Ground("ground" if frame.on_floor else "steep", reason, None, point, None, collider)


class _Godot4Probe(Probe):
    """Its defaults are in the scene's pixels, and its reach follows from its other settings."""

    __slots__ = ()

    def settings(self, chosen: Mapping[str, float]) -> dict[str, float]:
        settings = usable_settings(self.parameters, chosen)
        return settings | {"reach": max(settings["floor_snap_length"], settings["safe_margin"])}

    def settings_in(self, scene: Scene) -> dict[str, float]:
        defaults = defaults_in_metres(scene.units.pixels_per_metre, _SETTINGS)
        parameters = [each._replace(default=defaults[each.name]) for each in self.parameters]
        return self.settings(usable_settings(parameters, scene.probe_settings.get(self.name, {})))


PROBE: Probe = _Godot4Probe(
    "godot4",
    "What is_on_floor() says after a frame of standing still",
    godot4,
    tuple(
        Parameter(
            name,
            each.default,
            each.minimum,
            each.maximum,
            each.help,
            each.in_pixels,
            " (°)" * (not each.in_pixels),
        )
        for name, each in _SETTINGS.items()
    ),
    title="Godot 4's is_on_floor",
    controller="godot4",
)
