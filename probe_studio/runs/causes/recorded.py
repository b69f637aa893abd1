"""The cause of an event from what was recorded of its run, with no model: the motion, and a game's casts."""

from collections.abc import Callable

from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.step import FrameTrace
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.runs.causes import level
from probe_studio.runs.causes.cast_records import records_in
from probe_studio.runs.causes.evidence import CastsAt, Cause, Evidence
from probe_studio.runs.causes.own_casts import cast_towards, cause_from_records
from probe_studio.runs.causes.reasons import reason
from probe_studio.runs.causes.resimulation import direction_at
from probe_studio.runs.events import Event
from probe_studio.runs.frames import position_at
from probe_studio.runs.measure import assumed_slop
from probe_studio.runs.run import Run
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.steps import flatten

_AROUND = (-1, 1, -2, -3)  # A cast that a frame lacks is looked for in the frames this far from it.
_FROM_LEVEL: dict[str, tuple[Callable[[Evidence], Cause | None], ...]] = {
    "blocked": (level.stopped_by_lip,),
    "stuck": (level.held_up,),
    "false-wall": (level.between_one_ways, level.stopped_by_lip),
    "passes-through": (level.stepped_through,),
    "jump-refused": (level.unflagged_ground,),
    "lurch": (level.stored_speed,),
}


def cause_from_game(
    run: Run, event: Event, index: int, casts_at: CastsAt, model: Evidence | None
) -> Cause | None:
    """The game's casts are listed after the model's steps, if there are any."""
    controller = run.setup.controller
    of_flag = EVENT_KINDS[event.kind].is_flag_fault or event.kind == "jump-refused"
    if not of_flag and (controller.is_rigid_body or controller.uses_move_and_slide):
        return None  # An engine moves this body, so its casts can be to blame only for its flag.
    frame = recorded_frame(run, event, index)
    steps = casts_at(index)
    before = model.trace.steps if model else ()
    casts = list(records_in(steps, run.setup.world.geometry, len(list(flatten(before)))))
    slop = assumed_slop(run.setup.scene.capsule, run.frames[index : index + 1])
    cause = cause_from_records(frame, event.kind, casts, slop)
    if cause is None or (cause.code == "flag-without-hit" and not cause.blames_a_cast):
        return None
    cause = frame._replace(trace=frame.trace._replace(steps=(*before, *steps))).placed(cause, index)
    # A game need not log every cast, so one is missing only if the frames around have it.
    return with_usual_cast(run, cause, casts_at) if cause.code == "no-cast" else cause


def with_usual_cast(run: Run, cause: Cause, casts_at: CastsAt) -> Cause | None:
    """Names the cast that is missing, from a frame nearby that has it. None if there is no such frame."""
    direction = cause.values["direction"]
    for index in (cause.frame + apart for apart in _AROUND):
        steps = casts_at(index) if 0 <= index < len(run.frames) else ()
        if not steps:
            continue
        if cast := cast_towards(list(records_in(steps, run.setup_at(index).world.geometry)), direction):
            usual = reason("cast-in-other-frames", cast=cast._replace(step=None), earlier=index < cause.frame)
            return cause if cause.settings else cause._replace(facts=(*cause.facts, usual))
    return None


def cause_from_level(run: Run, event: Event, index: int) -> Cause | None:
    if event.kind in ("overlap", "stuck") and (run.frames["depth"][: index + 1] > ROUNDING).all():
        frame = recorded_frame(run, event, 0)
        cause = level.spawned_inside(frame, position_at(run.frames, (event.first + event.last) // 2))
    else:
        frame = recorded_frame(run, event, event.last if event.kind == "blocked" else index)
        cause = next(filter(None, (find(frame) for find in _FROM_LEVEL.get(event.kind, ()))), None)
    return cause and frame.placed(cause, index)._replace(from_level_alone=True)


def recorded_frame(run: Run, event: Event, index: int) -> Evidence:
    """The frame with its motion, and no steps."""
    frames = run.frames

    def state(at: int) -> BodyState:
        velocity = Vec2(*frames["velocity"][at].tolist())
        return BodyState(position_at(frames, at), velocity, bool(frames["grounded"][at]))

    before = state(index - 1) if index else BodyState(run.script.start) if run.script else state(0)
    before = before._replace(position=before.position + frames["carry"][index].tolist())
    move = int(frames["move"][event.first]) or direction_at(run.setup, frames, event.first)
    return Evidence(
        run.setup_at(index),
        before,
        Input(move, bool(frames["jump"][index])),
        FrameTrace(state(index), (), ()),
    )
