"""Why the body stopped, hung, slid, jolted, sank or climbed."""

from probe_studio.common.words import direction_word
from probe_studio.physics.clearance import RESTING
from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.runs.causes import level
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.grounding import wrong_flag
from probe_studio.runs.causes.level import at_lip
from probe_studio.runs.causes.reasons import reason
from probe_studio.runs.terrain.lips import Lip, catching_seam
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2, tilt
from probe_studio.tracing.facts import (
    HeldByFriction,
    OnWall,
    SlideHit,
    SlidesDownSlope,
    SlidesSpent,
    StoppedBySide,
    ThrownByCorner,
)
from probe_studio.tracing.steps import ContactStep, Fact, Shift, Step, StepGroup, flatten, has_fact, key_of

_MOST_SLIDES = 64


def blocked(frame: Evidence) -> Cause:
    failed = frame.failed_stage(preferring="slide")
    step = failed.step if failed else frame.index_of(lambda each: each.role == "push")
    if by_lip := level.stopped_by_lip(frame):
        return by_lip._replace(step=step)
    lip, why = level.lip_ahead(frame), _out_of_slides(frame) or failed or frame.unknown
    if lip and abs(frame.motion.x) < NOTICEABLE and not frame.uses_move_and_slide:
        return at_lip(lip, frame.cause(reason("caught-by-seam", seam=lip), *why.facts, step=step))
    if not (seam := lip or _seam(frame)):
        return why
    # The seam is only near, so it is blamed no further than the steps go.
    spent = frame.index_of(lambda each: has_fact(each, SlidesSpent))
    if spent is not None and not failed:
        why = frame.cause(reason("slides-spent-on-floor"), step=spent)
    return at_lip(seam, why.led_by(reason("slowed-near-seam", seam=seam, progress=abs(frame.motion.x))))


def _out_of_slides(frame: Evidence) -> Cause | None:
    """In a wedge any number of slides is spent, so the count is blamed only if more would get further."""
    found = frame.last_step(lambda step: has_fact(step, SlidesSpent))
    if not (
        found
        and isinstance(stage := found[1], StepGroup)
        and frame.differs_from(frame.replayed(max_slides=_MOST_SLIDES))
    ):
        return None
    index, count = found[0], frame.setup.arguments["max_slides"]
    met = next((fact.surface.collider for fact in stage.facts if isinstance(fact, SlideHit)), None)
    if met is None:
        return None
    return frame.cause(reason("slides-run-out", collider=met, count=count), step=index, collider=met)


def _seam(frame: Evidence) -> Lip | None:
    stride = max(abs(frame.motion.x), abs(frame.before.velocity.x) * frame.setup.dt)
    return catching_seam(frame.setup, frame.trace.state.position, frame.direction, stride)


def failure(frame: Evidence, kind: type[Fact]) -> Cause | None:
    failed = frame.failed_stage()
    return failed if failed and any(isinstance(fact, kind) for fact in failed.facts) else None


def stuck(frame: Evidence) -> Cause:
    after = frame.trace.state
    failed = failure(frame, HeldByFriction)
    if failed and frame.differs_from(frame.replayed(friction=0.0)):
        holds = [fact for fact in failed.facts if isinstance(fact, HeldByFriction)]
        pressed = reason("pressed-in", friction=frame.setup.arguments["friction"])
        return failed._replace(facts=(*holds, pressed)) if frame.pressed.move else failed
    depth = frame.clearance(after.position).depth
    if depth > (RESTING if frame.uses_move_and_slide and not after.grounded else NOTICEABLE):
        return overlap(frame)
    held, why = level.held_up(frame), wrong_flag(frame)
    if held is None:
        return _out_of_slides(frame) or why
    # What lies far below has no part in a hang, so only the contact that holds the body is quoted.
    walls = [fact for fact in why.facts if isinstance(fact, OnWall)]
    facts = walls or (why.facts if why.is_known and frame.clearance(after.position).gap <= RESTING else ())
    step = why.step if facts else frame.index_of(lambda each: isinstance(each, ContactStep))
    return held._replace(facts=(*held.facts, *facts), step=step)


def jump_refused(frame: Evidence) -> Cause:
    """Either the jump began and its move was stopped, or the flag forbade it, or the code did."""
    idle, after = frame.replayed(Input(frame.pressed.move)), frame.trace.state
    if idle is None or not frame.pressed.jump:
        return frame.unknown
    if (idle.trace.state.position, idle.trace.state.velocity) != (after.position, after.velocity):
        return _out_of_slides(frame) or frame.reported_failure()
    if after.grounded:
        late = frame.cause(reason("jump-needs-flag", collider=None))
        return frame.cause(reason("jump-unheeded")) if frame.before.grounded else late
    why, unflagged = wrong_flag(frame), level.unflagged_ground(frame)
    if unflagged is None or not why.is_known:
        return unflagged or why
    return why._replace(facts=(*why.facts, *unflagged.facts))


def false_wall(frame: Evidence) -> Cause:
    """The contact that counted as a wall, and the joint or the corner that it came of."""
    found = frame.last_step(lambda step: isinstance(step, ContactStep) and step.role == "side")
    if not (found and isinstance(contact := found[1], ContactStep)):
        return level.stopped_by_lip(frame) or blocked(frame)
    hit = contact.hit
    where = level.between_one_ways(frame) if hit.collider.one_way else level.stopped_by_lip(frame)
    if where is None and (seam := level.lip_ahead(frame) or _seam(frame)):
        where = at_lip(seam, frame.cause(reason("caught-by-seam", seam=seam)))
    if where is None and (low := failure(frame, StoppedBySide)) and low.values.get("top") is not None:
        return low
    corners = hit.collider.points_at(frame.setup.world.geometry.time).tolist()
    if not any((hit.point - end).length <= RESTING for end in map(Vec2._make, corners)):
        return (
            where._replace(step=found[0])
            if where
            else _out_of_slides(frame) or _wall_contact(frame, found[0])
        )
    corner = reason("wall-from-corner", collider=hit.collider, tilt=tilt(hit.normal))
    where = where or frame.cause(collider=hit.collider)
    return where._replace(facts=(*where.facts, corner), step=found[0])


def _wall_contact(frame: Evidence, step: int) -> Cause:
    walls = [fact for run in frame.trace.runs for fact in run.facts if isinstance(fact, OnWall)]
    return frame.cause(walls[-1], step=step) if walls else frame.reported_failure()


def lurch(frame: Evidence) -> Cause:
    if stored := level.stored_speed(frame):
        return stored._replace(step=frame.index_of(lambda step: isinstance(step, ContactStep)))
    return _largest_shift(frame, axis=0)


def passes_through(frame: Evidence) -> Cause:
    cause = level.stepped_through(frame)
    if cause is None or cause.collider is None:
        return overlap(frame)
    if cause.collider.one_way:
        cause = cause._replace(facts=(*cause.facts, reason("one-way-ignored", collider=cause.collider)))
    moved = _largest_shift(frame, axis=int(abs(frame.motion.y) > abs(frame.motion.x)))
    return cause._replace(facts=(*cause.facts, *moved.facts * moved.is_known), step=moved.step)


def slides(frame: Evidence) -> Cause:
    setup, after = frame.setup, frame.trace.state
    if failed := failure(frame, SlidesDownSlope):
        return failed
    under = frame.ground(after.position)
    if frame.uses_move_and_slide and under and not setup.arguments["floor_stop_on_slope"]:
        return frame.cause(reason("no-stop-on-slope", tilt=tilt(under.normal)), step=_first_slide(frame))
    if setup.controller.uses_player_settings and after.velocity.x:
        step = frame.index_of(lambda each: key_of(each) == "state")
        coasts = reason("coasts", speed=abs(after.velocity.x), friction=setup.scene.player.friction)
        return frame.cause(coasts, step=step)
    return _largest_shift(frame, axis=0)


def _first_slide(frame: Evidence) -> int | None:
    """The first slide of the latest `move_and_slide`, which comes straight after its recovery."""
    recovery = frame.last_step(lambda step: key_of(step) == "recovery")
    return recovery[0] + len(list(flatten(recovery[1:]))) if recovery else None


def snap(frame: Evidence) -> Cause:
    if failed := failure(frame, ThrownByCorner):
        seam = _seam(frame)
        return (
            at_lip(seam, failed._replace(facts=(*failed.facts, reason("at-seam", seam=seam))))
            if seam
            else failed
        )
    return _largest_shift(frame, axis=1)


def _largest_shift(frame: Evidence, axis: int) -> Cause:
    """The step that moved the body furthest in the direction of the whole frame's motion."""
    sign = 1 if frame.motion[axis] > 0 else -1

    def gain(step: Step) -> float:
        if not isinstance(step, Shift) or step.role == "carry":
            return 0.0
        return (step.end - step.start)[axis] * sign

    steps = [step for step, _ in flatten(frame.trace.steps)]
    index = max(range(len(steps)), key=lambda place: gain(steps[place]), default=None)
    if index is None or gain(steps[index]) <= 0:
        return frame.unknown
    direction, defect = direction_word(frame.motion, axis), frame.defect()
    moved = reason(
        "moved-by-step", distance=gain(steps[index]), direction=direction, words=steps[index].title
    )
    return frame.cause(moved, *(defect.facts if defect else ()), step=index)


def overlap(frame: Evidence) -> Cause:
    geometry, capsule = frame.setup.world.geometry, frame.setup.scene.capsule
    start, end = frame.start, frame.trace.state.position
    was, depth = frame.clearance(start).depth, frame.clearance(end).depth
    buried = frame.before.memory is None and was > ROUNDING
    inside = overlapped_by(geometry, capsule.at(start if buried else end))
    if not inside:
        return frame.unknown
    collider = inside[0]
    if buried:
        return level.spawned_inside(frame) or frame.unknown
    entering = frame.last_step(
        lambda step: (
            isinstance(step, Shift)
            and frame.clearance(step.end).depth > frame.clearance(step.start).depth + ROUNDING
        )
    )
    if entering is None:
        return frame.cause(reason("stays-inside", collider=collider, depth=depth), collider=collider)
    (index, step), run = entering, frame.trace.runs[-1] if frame.trace.runs else None
    fact = reason("moved-inside", collider=collider, depth=depth, words=step.title)
    if step.role == "clamp" and run and not frame.uses_move_and_slide and run.ground.distance is not None:
        gap = frame.clearance(run.capsule.position).gap
        fact = reason("clamped-inside", collider=collider, depth=depth, claimed=run.ground.distance, gap=gap)
    return frame.cause(fact, step=index, collider=collider)


def climbs(frame: Evidence) -> Cause:
    under = frame.ground(frame.trace.state.position)
    if under is None:
        return frame.unknown
    steep = reason("over-slope-limit", collider=under.collider, tilt=tilt(under.normal))
    return _largest_shift(frame, axis=1).led_by(steep)


def fell_out(frame: Evidence) -> Cause:
    """The frame is the first with nothing beneath."""
    start, geometry = frame.start, frame.setup.world.geometry
    under = frame.ground(start)
    lower = under and frame.trace.state.position.y < under.point.y
    if lower and (inside := overlapped_by(geometry, frame.setup.scene.capsule.at(start))):
        return frame.cause(reason("fell-past", through=inside[0], past=None), collider=inside[0])
    return frame.cause(reason("fell-past", through=None, past=under and under.collider))
