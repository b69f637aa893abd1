"""The values in a run's frames, as the types that the rest of the program works with."""

import numpy as np

from probe_studio.runs.recording import Frames
from probe_studio.scene.model import Floats
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2


def position_at(frames: Frames, index: int) -> Vec2:
    return Vec2(*frames["position"][index].tolist())


def input_at(frames: Frames, index: int) -> Input:
    return Input(int(frames["move"][index]), bool(frames["jump"][index]))


def inputs_of(frames: Frames) -> list[Input]:
    return list(map(Input, frames["move"].tolist(), frames["jump"].tolist()))


def strides(frames: Frames) -> Floats:
    """How far each frame went to the right. The first has no frame before it, and so has 0."""
    xs = frames["position"][:, 0]
    return np.diff(xs, prepend=xs[0])
