"""What a moving platform had to do with an event. It goes by the run's motion, so it needs no model."""

from collections.abc import Callable, Iterator

from probe_studio.common.words import direction_word
from probe_studio.physics.sweep import overlapped_by, penetration_depth
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.motion import failure
from probe_studio.runs.causes.reasons import UNKNOWN, Reason, reason
from probe_studio.runs.frames import position_at, travels_of
from probe_studio.runs.run import Run
from probe_studio.runs.terrain import FLUSH, ground_in_frame, moved_in_frame
from probe_studio.runs.terrain.pinches import LEAD, pinch_at
from probe_studio.scene.model import Collider
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.facts import HeldByFriction, LayerNotRidden, MovedWithNoVelocity
from probe_studio.tracing.steps import key_of

# These codes explain an event on still ground. Each is beside the point if the ground did the moving.
_OF_STILL_GROUND = "unknown", "moved-by-step", "coasts", "no-stop-on-slope", "stays-inside", "starts-inside"
_OF_THE_SCRIPT = "left-behind", "floor-drops", "falls-over-lift"
_STILL = NOTICEABLE / 10  # Metres a frame.
_COMPLETE = "crushed-between", "falls-over-lift", "floor-outruns-jump"


def with_platform(
    run: Run, kind: str, index: int, cause: Cause | None, model: Evidence | None
) -> Cause | None:
    """The cause, led by how the platform and the body moved. `model` is that frame, if one agrees with it."""
    find = _FINDERS.get(kind) if run.frames["by_platform"][index] and index else None
    if find is None or (lead := find(run, index)) is None:
        return cause
    platform, why = lead.values["collider"], list(_why_not_carried(run, index, lead))
    if model and lead.code == "floor-drops" and (held := failure(model, HeldByFriction)):
        cause, why = model.placed(held, index), []
    if cause is None or cause.code in _OF_STILL_GROUND or lead.code in _COMPLETE:
        step = model and model.index_of(lambda step: step.role == "carry" or key_of(step) == "carry")
        cause = Cause((), run.setup.scene.units, index, step)
        cause = model.placed(cause, index) if model else cause
    said = (LayerNotRidden, MovedWithNoVelocity) if why else ()
    rest = [each for each in cause.facts if each != UNKNOWN and not isinstance(each, said)]
    geometry = run.setup_at(index).world.geometry
    nearest = geometry.closest_point(run.body_at(index).feet, geometry.colliders.index(platform))
    return cause._replace(facts=(lead, *why, *rest), collider=platform, at=nearest and nearest.point)


def _travel(run: Run, index: int) -> Vec2:
    return Vec2(*travels_of(run.frames[index - 1 : index + 1])[1].tolist())


def _floor(run: Run, index: int) -> tuple[Collider, Vec2] | None:
    """The platform that the body is on or has just left, and how far it has moved in this frame."""
    if not (platform := run.platform_at(index)):
        return None
    setup, position = run.setup_at(index), position_at(run.frames, index)
    under = ground_in_frame(run, index)
    point = under.point if under and under.collider is platform else position
    return platform, moved_in_frame(setup, platform, point)


def _left_behind(run: Run, index: int) -> Reason | None:
    if not (found := _floor(run, index)) or abs(found[1].x) <= FLUSH:
        return None
    (platform, moved), across = found, _travel(run, index).x
    along, direction = (across, "right") if moved.x > 0 else (-across, "left")
    if along < -_STILL:  # Something else moves it, against the platform.
        return None
    code, body = "left-behind" if along < abs(moved.x) else "runs-ahead", along if along > _STILL else None
    return reason(code, collider=platform, moved=abs(moved.x), direction=direction, body=body)


def _floor_drops(run: Run, index: int) -> Reason | None:
    fall, gap = -_travel(run, index).y, float(run.frames["gap"][index])
    if not ((found := _floor(run, index)) and found[1].y < -FLUSH and gap > FLUSH):
        return None
    # A body that is carried as far may still lose its floor, as it would a still one.
    if (
        fall >= -found[1].y - FLUSH
        and not run.setup.controller.is_rigid_body
        and run.frames["grounded"][index - 1]
    ):
        return None
    return reason(
        "floor-drops", collider=found[0], moved=-found[1].y, body=fall if fall > FLUSH else None, gap=gap
    )


def _floor_spoils_jump(run: Run, index: int) -> Reason | None:
    if not (found := _floor(run, index)):
        return None
    setup, frames = run.setup, run.frames
    lift = found[1].y / setup.dt
    jump = setup.arguments.get("jump_speed")
    gap = float(frames["gap"][index - 1])
    if jump and setup.controller.is_rigid_body and lift > jump / 2:
        return reason("floor-outruns-jump", collider=found[0], lift=lift, jump=jump)
    is_above = lift < 0 and gap > NOTICEABLE and not frames["grounded"][index - 1 : index + 1].all()
    return reason("falls-over-lift", collider=found[0], speed=lift, gap=gap) if is_above else None


def _platform_enters(run: Run, index: int) -> Reason | None:
    setup, body = run.setup_at(index), run.body_at(index)
    if penetration_depth(run.setup_at(index - 1).world.geometry, body) > run.frames["depth"][index] + FLUSH:
        return None  # The platforms are drawing away, so the body's own move took it in.
    for platform in overlapped_by(setup.world.geometry, body):
        moved = moved_in_frame(setup, platform, body.feet)
        if moved.length > FLUSH and (along := _travel(run, index).dot(moved.unit())) < moved.length - FLUSH:
            return reason(
                "platform-enters",
                collider=platform,
                moved=moved.length,
                direction=direction_word(moved, int(abs(moved.y) >= abs(moved.x))),
                body=along if along > FLUSH else None,
                depth=float(run.frames["depth"][index]) or None,
            )
    return None


def _crush(run: Run, index: int) -> Reason | None:
    """`time` and `direction` tell a fix where the platform must stop."""
    for at in range(index, max(index - LEAD, 0) - 1, -1):
        if pinch := pinch_at(run, at):
            (half, radius), (across, up) = run.setup.scene.capsule.hull.shape, pinch.direction
            return reason(
                "crushed-between",
                collider=pinch.platform,
                other=pinch.other,
                speed=pinch.speed,
                needs=2 * (radius + abs(half.x * across) + abs(half.y * up)),
                direction=pinch.direction,
                time=float(run.frames["level_time"][at]) - run.setup.dt,
            )
    return None


def _why_not_carried(run: Run, index: int, lead: Reason) -> Iterator[Reason]:
    if lead.code in ("crushed-between", "runs-ahead"):
        return
    motion, controller, settings = lead.values["collider"].motion, run.setup.controller, run.setup.arguments
    if not motion.carries:
        yield reason("has-no-velocity")
    elif not (mask := int(settings.get("platform_floor_layers", -1))) & motion.collision_layer:
        yield reason("layer-not-ridden", layer=motion.collision_layer, mask=mask)
    elif settings.get("rides_platforms") is False and lead.code in _OF_THE_SCRIPT:
        yield reason(
            "velocity-not-added", friction=settings["friction"] if lead.code == "left-behind" else None
        )
    elif controller.is_users and not (controller.uses_move_and_slide or run.details):
        was_on = run.platform_at(index - 1) is lead.values["collider"]
        is_ignored = lead.code == "floor-drops" or _travel(run, index).length <= _STILL
        if was_on and is_ignored and run.frames["grounded"][index - 1]:
            yield reason("code-must-carry")


_FINDERS: dict[str, Callable[[Run, int], Reason | None]] = {
    "slides": _left_behind,
    "lost-ground": _floor_drops,
    "flicker": _floor_drops,
    "jump-refused": _floor_spoils_jump,
    "overlap": _platform_enters,
    "stuck": _platform_enters,
    "passes-through": _platform_enters,
    "crushed": _crush,
}
