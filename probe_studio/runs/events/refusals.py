"""Jump is pressed on the ground, and nothing happens."""

import numpy as np

from probe_studio.controllers.step import Setup, advance
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.cleaning import frames_lasting
from probe_studio.runs.frames import Channel, has, path_of, position_at, travels_of
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.recording import simulate
from probe_studio.runs.run import Run
from probe_studio.runs.scripts import Script
from probe_studio.runs.spans import Flags, spans
from probe_studio.runs.terrain import beneath, ground_in_frame, is_floor, moved_in_frame, on_level_floor
from probe_studio.runs.terrain.walls import are_touching_ground, has_roof, touch_distance
from probe_studio.scene.player import Held, Input
from probe_studio.scene.vector import Vec2

_SETTLED = 0.05  # Seconds. A game may learn of a landing this late.
_LEAST_WAIT, _WIND_UP = 0.1, 0.3  # Seconds. A run must go on for the first, and a jump begin by the second.
_OVER_LIFT = 0.5  # Of the body's height.
_HEADROOM = 0.5  # Radii. With less, a jump may not show.


def refused_jumps(run: Run, lost: Flags) -> Flags:
    """The first frame of each press. It goes by where the feet are, whatever the grounded flag says."""
    setup, frames = run.setup, run.frames
    flags, pressed = np.zeros(len(frames), bool), frames["jump"] & has(frames, Channel.JUMP)
    if not pressed.any():
        return flags
    settled, wait, wind_up = (frames_lasting(run, each) for each in (_SETTLED, _LEAST_WAIT, _WIND_UP))
    touch, gaps, heights = touch_distance(setup, frames), frames["gap"], path_of(frames)[:, 1]
    standing = are_touching_ground(setup, frames) & ~frames["on_wall"]
    for first, last in spans(pressed):
        # Some games jump only when the key is let go.
        if settled <= first < len(frames) - wait and standing[first - settled : last + wind_up].all():
            rose = gaps[first : last + wind_up].max() > gaps[first - 1] + touch / 2
            # A jump into a steep slope runs up along it, and so opens no gap.
            rose = rose or np.diff(heights[first - 2 : first + 1], 2).sum() > touch
            # A low hop stays near the ground too, but its gap keeps changing.
            stood = frames["grounded"][first - 1] or np.ptp(gaps[first - settled : first]) < touch / 8
            flags[first] = stood and not rose and _could_jump(run, first - 1) and _could_jump(run, first)
        if settled <= first < len(frames) - wait and lost[first - 1 : first + 1].all() and not flags[first]:
            flags[first] = _is_refused_over_lift(run, first, last + wind_up)
    return flags if flags.any() and _has_jump(setup) else np.zeros(len(frames), bool)


def _is_refused_over_lift(run: Run, first: int, end: int) -> bool:
    """To the player, a body that falls just above a descending platform still stands on it."""
    setup, frames = run.setup_at(first), run.frames
    under = beneath(setup, position_at(frames, first)) if frames["platform"][first] else None
    if under is None or frames["gap"][first] > _OVER_LIFT * setup.scene.capsule.height:
        return False
    rises = travels_of(frames[first - 1 : end])[1:, 1]
    rose = (rises > np.maximum(frames["carry"][first:end, 1], 0.0) + NOTICEABLE).any()
    return moved_in_frame(setup, under.collider, under.point).y < 0 and not rose and _could_jump(run, first)


def _could_jump(run: Run, index: int) -> bool:
    setup, position = run.setup_at(index), position_at(run.frames, index)
    under = ground_in_frame(run, index)
    if under is None or not is_floor(setup, under.normal, under.collider):
        return False
    return not has_roof(setup, position, _HEADROOM * radius_for_events(setup.scene.capsule))


def _has_jump(setup: Setup) -> bool:
    """No setting tells whether a user's controller jumps at all, so it is tried on a plain floor."""
    if not setup.controller.is_users:
        settings = setup.controller.settings_in(setup.scene)
        return all(settings.get(name, 1) > 0 for name in ("jump_speed", "jump_height"))
    count = round(_WIND_UP / setup.dt) + 1
    inputs = Held(frames=count), Held(jump=True, frames=count), Held(frames=count)
    trial = simulate(on_level_floor(setup), Script(Vec2(0.0, 0.0), inputs))
    heights = trial.frames["position"][count - 1 :, 1]
    if len(heights) < 2:
        return False
    # A snap may undo every jump within its frame, and then only the casts show that there is one.
    idle, pressed = (
        advance(trial.setup, trial.state_before(count), Input(0, each)) for each in (False, True)
    )
    return idle.steps != pressed.steps or heights.max() > heights[0] + touch_distance(setup, trial.frames) / 2
