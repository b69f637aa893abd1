"""Whether a check took place at all. A run that never happened has no events, and must not pass for that."""

import numpy as np

from probe_studio.audit.walking.gait import gait_of
from probe_studio.common.errors import UserError
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.sweep import penetration_depth
from probe_studio.runs.frames import strides
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Check
from probe_studio.scene.units import Units
from probe_studio.scene.vector import Vec2

_NEAR = 0.25  # Radii. Margins, skins and a rounded foot move a body by less.
_CRAWL = 0.01  # Radii a frame.
_PASSING_KINDS = {"lost-ground", "blocked"}  # Only a body that is on its way can have these.
# A walk's replay moves for this many frames before its fault or, if it is short, for this share of them.
_LEAD, _MOVING_SHARE = 20, 1 / 3


def clearance_of(geometry: Geometry, body: Capsule) -> float | None:
    """From the body to the level, and negative if it is sunk. None if nothing is within its height."""
    if depth := penetration_depth(geometry, body):
        return -depth
    for margin in (_NEAR * body.radius, body.height):  # Most bodies rest, and few faces are that near.
        if touched := geometry.faces_touched(body.parts, body.position, margin):
            return max(min(gap for _, gap, *_ in touched), 0.0)
    return None


def pose_problem(check: Check, geometry: Geometry, body: Capsule, units: Units) -> str:
    """Why the probe's answer says nothing of the spot that was pinned, or "" if it does."""
    if check.clearance is None:
        return ""
    now = clearance_of(geometry, body)
    if abs((body.height if now is None else now) - check.clearance) <= _NEAR * body.radius + check.tolerance:
        return ""

    def place(clearance: float | None) -> str:
        if clearance is None:
            return "near nothing"
        return f"{units.length(abs(clearance))} {'inside' if clearance < 0 else 'from'} the level"

    return f"the body was pinned {place(check.clearance)}, and is now {place(now)}"


def standing_frames(run: Run) -> Flags:
    """The geometry decides, since the grounded flag is what is being tested."""
    frames, near = run.frames, _NEAR * run.setup.scene.capsule.radius
    standing: Flags = (frames["gap"] <= near + np.nan_to_num(frames["skin"])) & ~frames["on_wall"]
    return standing & (frames["depth"] <= near)


def missed_stand(run: Run, places: tuple[Vec2, ...]) -> Vec2 | None:
    """The first of the places near which the body never stood."""
    stood = run.frames["position"][standing_frames(run)]
    reach = radius_for_events(run.setup.scene.capsule) + float(np.abs(strides(run.frames)).max())
    return next((each for each in places if not (np.hypot(*(stood - each).T) <= reach).any()), None)


def run_problem(check: Check, run: Run) -> str:
    """Why the run says nothing, or "". What a check states outright takes the place of each rule here."""
    setup, frames, expect = run.setup, run.frames, check.expect
    body, units = setup.scene.capsule.at(check.at), setup.scene.units
    if not len(frames):
        return run.ending or "it has no frames"
    if expect.get("end"):
        return ""
    if (depth := penetration_depth(setup.world.geometry.at(check.time), body)) > body.radius:
        return f"the run starts {units.length(depth)} inside the level"
    may_fly = expect.get("stands_at") or expect.get("end_state") in ("jump", "fall")
    if not (may_fly or _touches_level(run)):
        return "the body stands on nothing: it touches no collider in the whole run"
    held = frames["move"] != 0
    advancing = strides(frames) * frames["move"] > _CRAWL * body.radius
    if held.any() and np.count_nonzero(advancing & standing_frames(run)) < _LEAD:
        try:
            gait_of(setup)  # The body may only be pressed to a wall, or be in the air.
        except UserError as error:
            return str(error)
    if expect.get("reaches_x") is not None:
        return ""
    if run.ending and not run.fell_out:
        return f"the run is cut short. {run.ending}"
    moving = np.count_nonzero(advancing)
    must_pass = expect.get("never") and _PASSING_KINDS.issuperset(expect["never"])
    if must_pass and moving < min(_LEAD, _MOVING_SHARE * held.sum()):
        return f"the body is stopped at {units.point(run.end)}: it moves in {moving} of {held.sum()} frames"
    return ""


def _touches_level(run: Run) -> bool:
    if standing_frames(run).any():
        return True
    body, positions = run.setup.scene.capsule, enumerate(run.frames["position"].tolist())
    clearances = (clearance_of(run.setup_at(index).world.geometry, body.at(at)) for index, at in positions)
    return any(each is not None and each <= _NEAR * body.radius for each in clearances)
