"""The part of a run that is worth watching: the approach to one frame, and on until the body has landed."""

import numpy as np

from probe_studio.runs.frames import Frames
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Held

_BEFORE, _AFTER = 0.4, 0.25  # Seconds.
_LONGEST_FALL = 1.5  # Seconds.


def played_on(script: Script, dt: float) -> Script:
    """A finding's script may end in the air. This one goes on in its last direction, for time to land."""
    last = script.inputs[-1] if script.inputs else Held()
    more = Held(last.move, frames=round(_LONGEST_FALL / dt))
    return script._replace(inputs=(*script.inputs, more), stop=None)


def excerpt(frames: Frames, first: int, last: int, dt: float) -> tuple[int, int]:
    """The first and last frame to show of an event. It ends on the ground, if the run ever gets there."""
    end = min(last + round(_AFTER / dt), len(frames) - 1)
    standing = last + np.flatnonzero(frames["grounded"][last:])
    if len(standing):
        landed = standing[0] + round(_AFTER / dt)
        end = int(standing[standing <= landed][-1])
    return max(min(first - round(_BEFORE / dt), end - 1), 0), end
