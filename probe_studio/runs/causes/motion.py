"""Why the body stopped, hung, slid, jolted, sank or climbed."""

from probe_studio.physics.sweep import overlapped_by
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.runs.causes.evidence import UNKNOWN, Cause, Evidence, degrees
from probe_studio.runs.causes.grounding import wrong_flag
from probe_studio.runs.terrain.lips import Lip, lip_that_stops, seam_that_catches
from probe_studio.scene.vector import tilt
from probe_studio.tracing.steps import Shift, Step, flatten

_TOUCH = 0.05  # Radii. It takes in the margin of an engine.


def blocked(frame: Evidence) -> Cause:
    after, failed = frame.trace.state.position, frame.failed_stage(preferring="Slide")
    step = failed.step if failed else frame.index_of(lambda each: each.role == "push")
    lip = lip_that_stops(frame.setup, after, frame.way, frame.clearance(after).gap)
    if lip and lip.height:
        text = f"Stopped by a {frame.length(lip.height)} lip, {_where(lip)}."
    elif lip and abs(frame.motion.x) < NOTICEABLE and not frame.slides_as_godot:
        text = f"The seam {_where(lip)} catches it. {failed.text if failed else UNKNOWN}"
    elif lip := lip or _seam(frame):
        return _caught(frame, lip, failed)
    else:
        return failed or Cause(UNKNOWN)
    return Cause(text, step=step, collider=lip.beyond, at=lip.at, lip=lip)


def _caught(frame: Evidence, seam: Lip, failed: Cause | None) -> Cause:
    """The seam is only near, so it is blamed no further than the steps go."""
    lead = f"It gets only {frame.length(abs(frame.motion.x))} across, near the seam {_where(seam)}."
    why = failed or Cause(UNKNOWN)
    spent = frame.last_step(lambda each: "max_slides" in getattr(each, "text", ""))
    if spent and not failed:
        text = "Each slide meets the floor again, until max_slides is spent."
        why = Cause(text, step=spent[0], settings=("max_slides",))
    return why._replace(text=f"{lead} {why.text}", collider=seam.beyond, at=seam.at, lip=seam)


def _seam(frame: Evidence) -> Lip | None:
    stride = max(abs(frame.motion.x), abs(frame.before.velocity.x) * frame.setup.dt)
    return seam_that_catches(frame.setup, frame.trace.state.position, frame.way, stride)


def _where(lip: Lip) -> str:
    if lip.before is lip.beyond:
        return f"in {lip.beyond.quoted}"
    return f"where {lip.beyond.quoted} meets {lip.before.quoted}"


def _rigid_body_failure(frame: Evidence, words: str) -> Cause | None:
    failed = frame.failed_stage() if frame.setup.controller.is_rigid_body else None
    return failed if failed and words in failed.text else None


def stuck(frame: Evidence) -> Cause:
    after = frame.trace.state
    if failed := _rigid_body_failure(frame, "Friction"):
        friction = frame.setup.arguments["friction"]
        text = f"{failed.text.rpartition('. ')[2]} The key presses it in, and friction is {friction:g}."
        return failed._replace(text=text if frame.pressed.move else failed.text, settings=("friction",))
    sunk = frame.clearance(after.position).depth > NOTICEABLE
    if sunk and (after.grounded or not frame.slides_as_godot):
        return overlap(frame)
    cause = wrong_flag(frame)
    capsule = frame.setup.scene.capsule.at(after.position)
    near = frame.setup.world.geometry.contacts(capsule.parts[0].shape, capsule.feet, _TOUCH * capsule.radius)
    platforms = list(
        {each.face.owner: each.face.collider for each in near if each.face.collider.one_way}.values()
    )
    sides = {each.normal.x > 0 for each in near if each.normal.y > 0 and each.normal.x}
    if len(platforms) > 1 and not after.grounded:
        lead = f"It hangs where the one-way {platforms[0].quoted} meets {platforms[1].quoted}."
        return cause._replace(text=f"{lead} {cause.text}")
    if len(sides) > 1 and not after.grounded:
        return cause._replace(text=f"Two sides hold it up, and neither counts as ground. {cause.text}")
    return cause


def slides(frame: Evidence) -> Cause:
    arguments, under = frame.setup.arguments, frame.ground(frame.trace.state.position)
    if failed := _rigid_body_failure(frame, "Slides down"):
        return failed._replace(settings=("friction",))
    if frame.slides_as_godot and under and not arguments["floor_stop_on_slope"]:
        text = f"floor_stop_on_slope is off, so it slides down this {degrees(tilt(under.normal))} slope."
        step = frame.index_of(lambda each: each.title == "Slide 1")
        return Cause(text, step=step, settings=("floor_stop_on_slope",))
    if frame.setup.controller.uses_player_settings and frame.trace.state.velocity.x:
        friction = frame.setup.scene.player.friction
        text = f"It keeps {frame.speed(frame.trace.state.velocity.x)}, as friction is {friction:g}."
        return Cause(text, step=frame.index_of(lambda each: each.title == "State"), settings=("friction",))
    return _largest_shift(frame, axis=0) or Cause(UNKNOWN)


def snap(frame: Evidence) -> Cause:
    if failed := _rigid_body_failure(frame, "throws it up"):
        seam = _seam(frame)
        text = f"{failed.text} That is the seam {_where(seam)}." if seam else failed.text
        return failed._replace(text=text, lip=seam, collider=seam and seam.beyond, at=seam and seam.at)
    return _largest_shift(frame, axis=1) or Cause(UNKNOWN)


def _largest_shift(frame: Evidence, axis: int) -> Cause | None:
    """The step that did the most to move it the way that it went."""
    sign = 1 if frame.motion[axis] > 0 else -1

    def gain(step: Step) -> float:
        return (step.end - step.start)[axis] * sign if isinstance(step, Shift) else 0.0

    steps = [step for step, _ in flatten(frame.trace.steps)]
    index = max(range(len(steps)), key=lambda place: gain(steps[place]), default=None)
    if index is None or gain(steps[index]) <= 0:
        return None
    way = (("left", "right"), ("down", "up"))[axis][sign > 0]
    text = f"The step '{steps[index].title}' moves it {frame.length(gain(steps[index]))} {way} in one frame."
    if defect := frame.defect():
        text += f" {defect.text}"
    return Cause(text, step=index)


def overlap(frame: Evidence) -> Cause:
    geometry, capsule = frame.setup.world.geometry, frame.setup.scene.capsule
    start, end = frame.before.position, frame.trace.state.position
    was, depth = frame.clearance(start).depth, frame.clearance(end).depth
    buried = frame.before.memory is None and was > ROUNDING
    inside = overlapped_by(geometry, capsule.at(start if buried else end))
    if not inside:
        return Cause(UNKNOWN)
    if buried:
        return Cause(f"The run starts inside {inside[0].quoted}.", collider=inside[0])
    lead = f"It is {frame.length(depth)} inside {inside[0].quoted}"
    entering = frame.last_step(
        lambda step: (
            isinstance(step, Shift)
            and frame.clearance(step.end).depth > frame.clearance(step.start).depth + ROUNDING
        )
    )
    if entering is None:
        return Cause(f"{lead}, and no step of this frame gets it out.", collider=inside[0])
    index, step = entering
    text, said = f"{lead}: the step '{step.title}' puts it there.", frame.trace.runs[-1:]
    if step.role == "clamp" and said and not frame.slides_as_godot and said[0].ground.distance is not None:
        gap = frame.clearance(said[0].capsule.position).gap
        claim = f"the probe said {frame.length(said[0].ground.distance)} to the ground"
        text = f"{lead}: {claim}, where the feet had {frame.length(gap)}, and the clamp obeyed."
    return Cause(text, step=index, collider=inside[0])


def climbs(frame: Evidence) -> Cause:
    under = frame.ground(frame.trace.state.position)
    if under is None:
        return Cause(UNKNOWN)
    numbers = f"{degrees(tilt(under.normal))}, and its slope limit is {degrees(under.collider.slope_limit)}"
    lift = _largest_shift(frame, axis=1) or Cause(UNKNOWN)
    return lift._replace(text=f"{under.collider.quoted} is {numbers}. {lift.text}")


def fell_out(frame: Evidence) -> Cause:
    """The frame is the first with nothing beneath."""
    start, geometry = frame.before.position, frame.setup.world.geometry
    under = frame.ground(start)
    if under is None:
        return Cause("Nothing is below it.")
    lower = frame.trace.state.position.y < under.point.y
    if lower and (inside := overlapped_by(geometry, frame.setup.scene.capsule.at(start))):
        return Cause(f"It passes through {inside[0].quoted}, and nothing is below.", collider=inside[0])
    return Cause(f"It gets past {under.collider.quoted}, and nothing is below.")
