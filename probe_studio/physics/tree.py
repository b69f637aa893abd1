"""A bounding-box tree in one flat array, over items sorted along a Morton curve.

Node 1 is the root and node n has the children 2n and 2n + 1. The second half of the array is the
leaves, each holding `LEAF_SIZE` consecutive items. An empty node has an inside-out box.
"""

import numpy as np

from probe_studio.scene.model import Floats, Ints

LEAF_SIZE = 4
_EMPTY = (np.inf, np.inf, -np.inf, -np.inf)
_MORTON_BITS = 31


def sorted_tree(boxes: Floats) -> tuple[Ints, Floats]:
    """The order of the items, and the nodes."""
    order = _morton_order(boxes)
    return order, _build_nodes(boxes.take(order, axis=0))


def _morton_order(boxes: Floats) -> Ints:
    """An order in which boxes that are near each other mostly come together."""
    if not len(boxes):
        return np.empty(0, np.int64)
    x, y = boxes[:, 0] + boxes[:, 2], boxes[:, 1] + boxes[:, 3]
    x, y = x - x.min(), y - y.min()
    size = max(x.max(), y.max(), 1e-9)
    cells = (2**_MORTON_BITS - 1) / size
    return np.argsort(_spread_bits(x * cells) | (_spread_bits(y * cells) << 1), kind="stable")


def _build_nodes(sorted_boxes: Floats) -> Floats:
    leaves = 1 << max(0, -(-len(sorted_boxes) // LEAF_SIZE) - 1).bit_length()
    level = np.full((leaves * LEAF_SIZE, 4), _EMPTY)
    level[: len(sorted_boxes)] = sorted_boxes
    nodes = np.full((2 * leaves, 4), _EMPTY)
    while len(level) > 1:
        level = _joined(level[0::2], level[1::2])
        if len(level) <= leaves:
            nodes[len(level) : 2 * len(level)] = level
    return nodes


def _joined(first: Floats, second: Floats) -> Floats:
    joined = np.empty((len(first), 4))
    for column, pick in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        pick(first[:, column], second[:, column], out=joined[:, column])
    return joined


def _spread_bits(values: Floats) -> Ints:
    """Put a zero bit between each two bits."""
    bits = values.astype(np.int64)
    for shift, mask in (
        (16, 0x0000FFFF0000FFFF),
        (8, 0x00FF00FF00FF00FF),
        (4, 0x0F0F0F0F0F0F0F0F),
        (2, 0x3333333333333333),
        (1, 0x5555555555555555),
    ):
        bits = (bits | (bits << shift)) & mask
    return bits
