"""A run as it looks from afar. A pass over one field of a long run would read all of its memory."""

from typing import NamedTuple

import numpy as np

from probe_studio.runs.frames import Frames, blank_frames

BLOCK = 32  # Frames.
_MEASURES, _STATES = ("position", "speed", "gap", "tilt"), ("state", "grounded", "verdict")

Fields = dict[str, Frames]


class Overview(NamedTuple):
    length: int  # In frames.
    extremes: Fields  # Each block's least and then its greatest finite value, or NaN if it has none.
    states: Fields  # Those of every frame.

    def up_to(self, length: int) -> "Overview":
        """It leaves out the block of the frame at that place, and all that follow."""
        blocks = min(length, self.length) // BLOCK
        return Overview(
            blocks * BLOCK,
            {name: values[: 2 * blocks] for name, values in self.extremes.items()},
            {name: values[: blocks * BLOCK] for name, values in self.states.items()},
        )

    def extended(self, frames: Frames) -> "Overview":
        """The overview of frames that begin with this one's. Only the further ones are read."""
        if len(frames) == self.length:
            return self
        kept = self.up_to(len(frames))
        more = overview_of(frames[kept.length :])
        return Overview(len(frames), _joined(kept.extremes, more.extremes), _joined(kept.states, more.states))


def overview_of(frames: Frames) -> Overview:
    extremes = {name: extremes_of(frames[name], BLOCK) for name in _MEASURES}
    return Overview(len(frames), extremes, {name: frames[name].copy() for name in _STATES})


def extremes_of(values: Frames, count: int) -> Frames:
    """The least and then the greatest finite value of each `count` in turn, or NaN if they have none."""
    known = np.array(values.T, order="C")  # numpy is far quicker along rows than across them.
    known[np.isinf(known)] = np.nan
    starts = np.arange(0, len(values), count)
    extremes = np.empty((2 * len(starts), *values.shape[1:]), values.dtype)
    extremes[::2], extremes[1::2] = (pick.reduceat(known, starts, axis=-1).T for pick in (np.fmin, np.fmax))
    return extremes


def _joined(first: Fields, second: Fields) -> Fields:
    return {name: np.concatenate([values, second[name]]) for name, values in first.items()}


NO_OVERVIEW = overview_of(blank_frames(0))
