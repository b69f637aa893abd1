"""The outline of a convex shape that is known only by its support function."""

from collections.abc import Callable

import numpy as np

from probe_studio.scene.model import Floats


def convex_outline(furthest: Callable[[Floats], Floats], tolerance: float) -> Floats:
    """`furthest` gives the shape's furthest point along a unit vector. The outline runs anticlockwise.

    Each chord is split at the furthest point beyond it, until that is within the tolerance.
    """
    done = [furthest(np.array([1.0, 0.0]))]
    ahead = [furthest(np.array(side, float)) for side in ((1, 0), (0, -1), (-1, 0), (0, 1))]
    while ahead:
        x, y = ahead[-1] - done[-1]
        if (length := np.hypot(x, y)) > tolerance:
            outward = np.array([y, -x]) / length
            if ((bulge := furthest(outward)) - done[-1]) @ outward > tolerance:
                ahead.append(bulge)
                continue
        done.append(ahead.pop())
    return np.array(done[:-1])
