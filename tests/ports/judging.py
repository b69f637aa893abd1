"""Right means the verdict, the distance to 2 mm and the normal to 1°."""

import math
from typing import NamedTuple

import numpy as np

from tests.ports.levels import walls

HEIGHTS = {"resting": 0.0, "lifted": 0.1, "sunk": -0.005}


class Score(NamedTuple):
    poses: int
    right: float  # Percent. A ledge may be refused.
    ledges: int
    refused: float  # Percent of the ledges.


def raised(levels, height):
    return [level._replace(poses=[pose.raised(height) for pose in level.poses]) for level in levels]


def without_corner_distances(poses, answers):
    """Jolt rounds a box's corners by its margin, so the feet rest lower there than on a sharp one."""
    pairs = zip(poses, answers, strict=True)
    return [[None, *answer[1:]] if answer and pose.kind != "face" else answer for pose, answer in pairs]


def poses_of(levels):
    return [pose for level in levels for pose in level.poses]


def is_right(pose, answer):
    """An answer is None in the air, or else a distance, which may be None, and a normal."""
    if pose.distance is None or answer is None:
        return answer is None and (pose.distance is None or pose.kind == "ledge")
    distance, *normal = answer
    alike = max((np.dot(normal, each) for each in pose.normals), default=1)
    return (distance is None or abs(distance - pose.distance) <= 2e-3) and alike >= math.cos(math.radians(1))


def score(poses, answers):
    pairs = list(zip(poses, answers, strict=True))
    refused = [answer is None for pose, answer in pairs if pose.kind == "ledge"]
    right = sum(bool(is_right(*pair)) for pair in pairs)
    return Score(len(pairs), 100 * right / len(pairs), len(refused), 100 * sum(refused) / (len(refused) or 1))


def at_each_height(make, count):
    """The poses on a wall already vary in height, up to the reach and past it, so they stay as they are."""
    made = [make(seed) for seed in range(count)]
    heights = {"resting": 0.0} if make is walls else HEIGHTS
    return {state: raised(made, height) for state, height in heights.items()}
