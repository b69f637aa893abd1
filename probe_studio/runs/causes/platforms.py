"""What a moving platform had to do with an event. It goes by the run's motion, so it needs no model."""

from collections.abc import Callable

from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.reasons import UNKNOWN, Reason, reason
from probe_studio.runs.events import Event
from probe_studio.runs.frames import position_at, travels_of
from probe_studio.runs.run import Run
from probe_studio.runs.terrain import FLUSH, beneath, moved_in_frame
from probe_studio.runs.terrain.pinches import pinch_at
from probe_studio.scene.model import Collider
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.steps import Fact, StepGroup, flatten

# On still ground these say why. They are beside the point if the ground did the moving.
_OF_STILL_GROUND = "moved-by-step", "coasts", "no-stop-on-slope", "stays-inside", "starts-inside", "unclamped"


def with_platform(
    run: Run, event: Event, index: int, cause: Cause | None, model: Evidence | None
) -> Cause | None:
    """The cause, led by how the platform and the body moved. `model` is that frame, if one agrees with it."""
    find = _FINDERS.get(event.kind) if run.frames["by_platform"][index] and index else None
    if find is None or (lead := find(run, index)) is None:
        return cause
    platform, cause = lead.values["collider"], cause or Cause(units=run.setup.scene.units, frame=index)
    is_kept = cause.facts[0] != UNKNOWN and cause.code not in _OF_STILL_GROUND and event.kind != "crushed"
    rest = [each for each in cause.facts if is_kept and each != UNKNOWN]
    why = [] if event.kind == "crushed" else _why_not_carried(run, lead, model)
    carry = model and model.index_of(lambda step: step.role == "carry")
    cause = cause._replace(
        facts=(lead, *(each for each in why if each not in rest), *rest), collider=platform
    )
    if not is_kept:
        cause = cause._replace(step=None, stage=None, from_level_alone=False)
        cause = model.placed(cause._replace(step=carry), index) if model else cause
    nearest = run.setup_at(index).world.geometry.closest_point(
        run.setup.scene.capsule.at(position_at(run.frames, index)).feet, _owner(run, platform)
    )
    return cause._replace(at=nearest.point if nearest else cause.at)


def _owner(run: Run, collider: Collider) -> int:
    return next(owner for owner, each in enumerate(run.setup.world.geometry.colliders) if each is collider)


def _travel(run: Run, index: int) -> Vec2:
    return Vec2(*travels_of(run.frames[index - 1 : index + 1])[1].tolist())


def _floor(run: Run, index: int) -> tuple[Collider, Vec2] | None:
    """The platform that the body is on or has just left, and how far it has moved in this frame."""
    setup, position, ridden = (
        run.setup_at(index),
        position_at(run.frames, index),
        run.frames["platform"][index],
    )
    if not ridden:
        return None
    platform, under = (
        setup.scene.colliders[ridden - 1],
        beneath(setup, position, float(run.frames["depth"][index])),
    )
    return platform, moved_in_frame(
        setup, platform, under.point if under and under.collider is platform else position
    )


def _left_behind(run: Run, index: int) -> Reason | None:
    if not (found := _floor(run, index)) or abs(found[1].x) <= FLUSH:
        return None
    (platform, moved), across = found, _travel(run, index).x
    along, way = across if moved.x > 0 else -across, "right" if moved.x > 0 else "left"
    code = "left-behind" if along < abs(moved.x) else "runs-ahead"
    body = along if abs(along) > NOTICEABLE / 10 else None
    return reason(code, collider=platform, moved=abs(moved.x), direction=way, body=body)


def _floor_drops(run: Run, index: int) -> Reason | None:
    if not (found := _floor(run, index)) or found[1].y >= -FLUSH:
        return None
    fall, gap = -_travel(run, index).y, float(run.frames["gap"][index])
    if not gap > FLUSH:
        return None
    return reason(
        "floor-drops", collider=found[0], drop=-found[1].y, fall=fall if fall > FLUSH else None, gap=gap
    )


def _floor_outruns_jump(run: Run, index: int) -> Reason | None:
    found, speed = _floor(run, index), run.setup.arguments.get("jump_speed")
    if found and speed and run.setup.controller.is_rigid_body and found[1].y > speed * run.setup.dt / 2:
        return reason("floor-outruns-jump", collider=found[0], lift=found[1].y / run.setup.dt, jump=speed)
    return _floor_drops(run, index)


def _platform_enters(run: Run, index: int) -> Reason | None:
    setup, body = run.setup_at(index), run.setup.scene.capsule.at(position_at(run.frames, index))
    geometry, travel = setup.world.geometry, _travel(run, index)
    for platform in overlapped_by(geometry, body):
        moved = moved_in_frame(setup, platform, body.feet)
        if moved.length > FLUSH and (along := travel.dot(moved.unit())) < moved.length + FLUSH:
            axis = int(abs(moved.y) >= abs(moved.x))
            return reason(
                "platform-enters",
                collider=platform,
                moved=moved.length,
                direction=(("left", "right"), ("down", "up"))[axis][moved[axis] > 0],
                body=along if along > FLUSH else None,
                depth=float(run.frames["depth"][index]) or None,
            )
    return None


def _crush(run: Run, index: int) -> Reason | None:
    """`time` and `direction` tell a fix where the platform must stop."""
    pinches = ((at, pinch_at(run, at)) for at in range(index, max(index - 3, -1), -1))
    at, pinch = next((each for each in pinches if each[1]), (index, None))
    if pinch is None:
        return None
    (half, radius), _ = run.setup.scene.capsule.hull
    needs = 2 * (radius + abs(half.x * pinch.direction.x) + abs(half.y * pinch.direction.y))
    time = float(run.frames["level_time"][at]) - run.setup.dt
    return reason(
        "crushed-between",
        collider=pinch.platform,
        other=pinch.other,
        speed=pinch.speed,
        needs=needs,
        direction=pinch.direction,
        time=time,
    )


def _why_not_carried(run: Run, lead: Reason, model: Evidence | None) -> list[Fact | Reason]:
    platform, controller = lead.values["collider"], run.setup.controller
    steps = [step for step, _ in flatten(model.trace.steps)] if model else []
    carries = [each for each in steps if each.role == "carry" or getattr(each, "key", None) == "carry"]
    if not platform.motion.carries:
        return [reason("has-no-velocity", collider=platform)]
    if failed := [each for each in carries if isinstance(each, StepGroup) and each.passed is False]:
        return list(failed[0].facts)
    if controller.is_rigid_body and lead.code == "left-behind" and "friction" in run.setup.arguments:
        return [reason("carried-by-friction", friction=run.setup.arguments["friction"])]
    is_own_code = controller.is_users and not controller.uses_move_and_slide and not run.details
    return [reason("code-must-carry")] * bool(
        is_own_code and lead.code != "runs-ahead" and not lead.values.get("body", lead.values.get("fall"))
    )


_FINDERS: dict[str, Callable[[Run, int], Reason | None]] = {
    "slides": _left_behind,
    "lost-ground": _floor_drops,
    "flicker": _floor_drops,
    "jump-refused": _floor_outruns_jump,
    "overlap": _platform_enters,
    "stuck": _platform_enters,
    "passes-through": _platform_enters,
    "crushed": _crush,
}
