"""A bounding-box tree in one flat array, over items sorted along a Morton curve.

Node 1 is the root and node n has the children 2n and 2n + 1. The second half of the array is the
leaves, each holding `LEAF_SIZE` consecutive items. An empty node has an inside-out box.
"""

import numpy as np

from probe_studio.scene.model import Floats, Ints

LEAF_SIZE = 4
_EMPTY = (np.inf, np.inf, -np.inf, -np.inf)
_MORTON_BITS = 31


def sorted_tree(items: Floats) -> tuple[Ints, Floats, Floats]:
    """The order of the items, the items in that order, and the nodes.

    Each item is a row that starts with two opposite corners of its box.
    """
    order = _morton_order(items)
    in_order = items.take(order, axis=0)
    return order, in_order, _build_nodes(in_order)


def _morton_order(items: Floats) -> Ints:
    """An order in which items that are near each other mostly come together."""
    if not len(items):
        return np.empty(0, np.int64)
    middles = np.add(items[:, :2].T, items[:, 2:4].T, order="C")
    middles -= middles.min(axis=1, keepdims=True)
    middles *= (2**_MORTON_BITS - 1) / max(middles.max(), 1e-9)
    codes, ys = _spread_bits(middles)
    ys <<= 1
    codes |= ys
    return np.argsort(codes, kind="stable")


def _build_nodes(items: Floats) -> Floats:
    leaves = 1 << max(0, -(-len(items) // LEAF_SIZE) - 1).bit_length()
    nodes = np.full((2 * leaves, 4), _EMPTY)
    for column, pick in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        sides, axis = nodes[:, column], column % 2
        ends = pick(items[:, axis], items[:, axis + 2])
        for place in range(LEAF_SIZE):
            held = ends[place::LEAF_SIZE]
            filled = sides[leaves : leaves + len(held)]
            pick(filled, held, out=filled)
        level = leaves
        while level > 1:
            pick(
                sides[level : 2 * level : 2], sides[level + 1 : 2 * level : 2], out=sides[level // 2 : level]
            )
            level //= 2
    return nodes


def _spread_bits(values: Floats) -> Ints:
    """Put a zero bit between each two bits."""
    bits = values.astype(np.int64)
    shifted = np.empty_like(bits)
    for shift, mask in (
        (16, 0x0000FFFF0000FFFF),
        (8, 0x00FF00FF00FF00FF),
        (4, 0x0F0F0F0F0F0F0F0F),
        (2, 0x3333333333333333),
        (1, 0x5555555555555555),
    ):
        bits |= np.left_shift(bits, shift, out=shifted)
        bits &= mask
    return bits
