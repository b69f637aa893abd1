"""A platform closes on the body, and leaves it no room."""

import numpy as np

from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, bridged, spans
from probe_studio.runs.terrain.pinches import LEAD, pinch_at

_LET_GO = 5  # Frames. A body that is out for no longer is still being crushed.


def crushed(run: Run, harmed: Flags) -> Flags:
    """From the first frame in which a body that is sunk, or forced through something, is pinched."""
    flags, near = np.zeros(len(run.frames), bool), run.frames["by_platform"]
    for first, last in spans(bridged(harmed, _LET_GO)) if (harmed & near).any() else ():
        indices = (index for index in range(max(first - LEAD, 0), last + 1) if near[index])
        if (pinched := next((index for index in indices if pinch_at(run, index)), None)) is not None:
            flags[max(pinched, first) : last + 1] = True
    return flags
