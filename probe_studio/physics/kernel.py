"""The compiled casts and queries, which only `Geometry` and its neighbours call.

All compiled code stands in this one file, because numba's cache notices changes only to the file of
the function that it holds. Signatures are pinned, so that an integer argument compiles nothing new.

Casts are solved in the cast's own frame: `u` runs along it from its origin and `v` across it. Each
vertex then has one `v` whichever face asks, so nothing can slip between two faces that share it, and
a level far from the world's origin is as exact as one beside it.

A shape is given as `hx, hy, radius`: the half sizes of its core, and the radius that it is grown by.
`faces` has the columns of `face_table.py`, and is sorted for the tree `nodes`. `solids` has a row of
(left, bottom, right, top, owner) for each closed collider, sorted for the tree `solid_nodes`. `parts` has a
row of (lift, hx, hy, radius) for each part of a body.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from probe_studio.physics.face_table import AX, AY, BX, BY, COLUMNS, ONE_WAY, OWNER, SOLID
from probe_studio.physics.hit import BEYOND_ANY_LEVEL, MISSED, REFUSED, SMALLEST_SPHERE, FaceMet
from probe_studio.physics.kernel_loader import can_cache
from probe_studio.physics.tolerances import CONTACT_SLOP, ROUNDING, TOUCHING
from probe_studio.physics.tree import LEAF_SIZE
from probe_studio.scene.model import Floats, Ints
from probe_studio.scene.vector import Pair

Function = TypeVar("Function", bound=Callable[..., Any])
Touch = tuple[float, float, float, float, float]  # The distance, the point and the normal.
Segment = tuple[float, float, float, float]  # From A to B, measured from a shape's centre.

_SLOP_PER_METRE = 1e-15  # The slop grows with the spacing of floats far from the origin.
_BRUSHING = 2 * CONTACT_SLOP  # A shape that reaches no further than this past a vertex slides by it.

_MISS = (math.inf, 0.0, 0.0, 0.0, 0.0)
_OVERLAPPED = -2
# For a literal, numba would compile each function that takes it once more.
_NO_ONE_WAY, _EVERY_ONE_WAY = cast(int, np.int64(-1)), cast(int, np.int64(-2))
_USUAL_OVERLAPS = 32  # A search that finds this many colliders starts again, with more room.
_STACK_DEPTH = 64
_CROWDED, _TALLEST_SPECK = 2000, 8  # With more lines in view, a speck may be this many times as tall.
_TREE = "f8[:, ::1], f8[:, ::1]"


def compiled(
    signature: str | None = None, *, inline: bool = True, allocates: bool = False
) -> Callable[[Function], Function]:
    """With a signature, a function is an entry point, and is cached."""
    if globals().get("INTERPRETED"):  # `kernel_loader.py` sets this in the copy that runs as plain Python.
        return _with_plain_numbers if signature else lambda function: function

    import numba

    # Where nothing is allocated, counting references to the arrays would take much of a query.
    inner = {"forceinline": inline, "_nrt": allocates, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    options = {"cache": can_cache()} if signature else inner
    jit = numba.njit(signature, nogil=True, error_model="numpy", **options)
    return cast(Callable[[Function], Function], jit)


def _with_plain_numbers(function: Function) -> Function:
    """Compiled code returns Python's own numbers, and not numpy's."""

    def plainly(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # Empty nodes are infinite.
            result = function(*arguments)
        return _plain(result) if isinstance(result, tuple | list) else result

    return cast(Function, plainly)


def _plain(value: Any) -> Any:
    return type(value)(map(_plain, value)) if isinstance(value, tuple | list) else np.asarray(value).item()


@compiled()
def _slop(x: float, y: float) -> float:
    return CONTACT_SLOP + _SLOP_PER_METRE * (abs(x) + abs(y))


@compiled()
def _offset_to(faces: Floats, row: int, x: float, y: float) -> tuple[float, float]:
    """From (x, y) to the nearest point of a face."""
    ax, ay, bx, by = faces[row, AX] - x, faces[row, AY] - y, faces[row, BX] - x, faces[row, BY] - y
    ex, ey = bx - ax, by - ay
    if ax * ex + ay * ey >= 0:
        return ax, ay
    if bx * ex + by * ey <= 0:
        return bx, by
    across = (ay * ex - ax * ey) / (ex * ex + ey * ey)
    return -ey * across, ex * across


@compiled()
def _has_length(faces: Floats, row: int) -> bool:
    return bool(faces[row, AX] != faces[row, BX] or faces[row, AY] != faces[row, BY])


@compiled()
def _ends(faces: Floats, row: int, x: float, y: float) -> Segment:
    return faces[row, AX] - x, faces[row, AY] - y, faces[row, BX] - x, faces[row, BY] - y


@compiled(inline=False)
def _core_distance(ends: Segment, hx: float, hy: float) -> tuple[float, float, float]:
    """The distance from a segment to a box at the origin, and the normal. It is negative if they cross."""
    ax, ay, bx, by = ends
    ex, ey = bx - ax, by - ay
    length = math.sqrt(ex * ex + ey * ey)
    nx, ny = (ey / length, -ex / length) if length > 0 else (0.0, 1.0)
    nx, ny = (-nx, -ny) if nx * ax + ny * ay > 0 else (nx, ny)
    across = -(nx * ax + ny * ay) - hx * abs(nx) - hy * abs(ny)
    best = across, nx, ny
    for axis in (
        (-max(ay, by) - hy, 0.0, 1.0),
        (min(ay, by) - hy, 0.0, -1.0),
        (-max(ax, bx) - hx, 1.0, 0.0),
        (min(ax, bx) - hx, -1.0, 0.0),
    ):
        best = axis if axis[0] > best[0] else best
    along = (-math.copysign(hx, nx) - ax) * ex + (-math.copysign(hy, ny) - ay) * ey
    if best[0] <= 0 or (across > 0 and 0 < along < length * length):
        return best if best[0] <= 0 else (across, nx, ny)
    best = math.inf, 0.0, 0.0
    for px, py in ((ax, ay), (bx, by)):
        qx, qy = min(max(px, -hx), hx) - px, min(max(py, -hy), hy) - py
        distance = math.hypot(qx, qy)
        if distance > 0 and distance < best[0]:
            best = distance, qx / distance, qy / distance
    return best


@compiled(inline=False)
def _core_contact(ends: Segment, hx: float, hy: float, nx: float, ny: float, distance: float) -> Pair:
    """The segment's point that faces a box at the origin. If they lie flat, the middle of what they share."""
    ax, ay, bx, by = ends
    if nx != 0 and ny != 0:
        return -math.copysign(hx, nx) - nx * distance, -math.copysign(hy, ny) - ny * distance
    rise = (bx - ax) * nx + (by - ay) * ny
    if abs(rise) > CONTACT_SLOP:
        return (bx, by) if rise > 0 else (ax, ay)
    if nx == 0:
        return (min(max(ax, -hx), hx) + min(max(bx, -hx), hx)) / 2, ay
    return ax, (min(max(ay, -hy), hy) + min(max(by, -hy), hy)) / 2


@compiled()
def _separation(faces: Floats, row: int, x: float, y: float, hx: float, hy: float) -> Touch:
    """The distance from a shape's core to a face, the nearest point of the face, and the normal."""
    if hx > 0 or hy > 0:
        distance, nx, ny = _core_distance(_ends(faces, row, x, y), hx, hy)
        qx, qy = _core_contact(_ends(faces, row, x, y), hx, hy, nx, ny, distance)
    else:
        qx, qy = _offset_to(faces, row, x, y)
        distance = math.hypot(qx, qy)
        nx, ny = (-qx / distance, -qy / distance) if distance > 0 else (0.0, 0.0)
    return distance, x + qx, y + qy, nx + 0.0, ny + 0.0


@compiled()
def _contact(faces: Floats, row: int, x: float, y: float, hx: float, hy: float, radius: float) -> Touch:
    """The `_separation` of the whole shape. A face with no length has an infinite gap."""
    distance, px, py, nx, ny = _separation(faces, row, x, y, hx, hy)
    return distance - radius if _has_length(faces, row) else math.inf, px, py, nx, ny


@compiled()
def _is_nearer(faces: Floats, row: int, x: float, y: float, hx: float, hy: float, reach: float) -> bool:
    if hx > 0 or hy > 0:
        return _core_distance(_ends(faces, row, x, y), hx, hy)[0] < reach
    qx, qy = _offset_to(faces, row, x, y)
    return reach > 0 and qx * qx + qy * qy < reach * reach


@compiled(inline=False)
def _core_sweep(
    ends: Segment, dx: float, dy: float, hx: float, hy: float, radius: float, slop: float
) -> tuple[float, float, float]:
    """How far a rounded box goes from the origin until it touches a segment, and the normal.

    Three separating axes answer for a box with sharp corners. Near a rounded corner, circles decide.
    """
    ax, ay, bx, by = ends
    length = math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)
    if length == 0:
        return math.inf, 0.0, 0.0
    enter, leave, first = -math.inf, math.inf, (-math.inf, 0.0, 0.0)
    for ux, uy in (((by - ay) / length, (ax - bx) / length), (0.0, 1.0), (1.0, 0.0)):
        reach, speed = hx * abs(ux) + hy * abs(uy) + radius, ux * dx + uy * dy
        ux, uy, speed = (-ux, -uy, -speed) if speed < 0 else (ux, uy, speed)
        a, b = ax * ux + ay * uy, bx * ux + by * uy
        low, high = min(a, b) - reach, max(a, b) + reach
        # A slightly smaller shape decides whether they meet, so that brushing past is no hit.
        if speed > 0:
            enter, leave = max(enter, (low + slop) / speed), min(leave, (high - slop) / speed)
            first = (low / speed, -ux, -uy) if low / speed > first[0] else first
        elif not low + slop < 0 < high - slop:
            leave = -math.inf
    if enter >= leave or leave <= 0:
        return math.inf, 0.0, 0.0
    travel = max(first[0], 0.0)
    there = ax - dx * travel, ay - dy * travel, bx - dx * travel, by - dy * travel
    if enter >= 0 and (radius == 0 or _core_distance(there, hx, hy)[0] <= radius + slop):
        return travel, first[1], first[2]
    first = math.inf, 0.0, 0.0
    for px, py in ((ax, ay), (bx, by)):
        for qx, qy in ((px - hx, py - hy), (px + hx, py - hy), (px - hx, py + hy), (px + hx, py + hy)):
            u, v = qx * dx + qy * dy, qy * dx - qx * dy
            if u > 0 and abs(v) < radius - slop:
                depth = math.sqrt((radius - v) * (radius + v))
                if u - depth < first[0]:
                    first = u - depth, (v * dy - depth * dx) / radius, (-v * dx - depth * dy) / radius
    return max(first[0], 0.0), first[1], first[2]


@compiled()
def _any_touch(
    faces: Floats, row: int, x: float, y: float, dx: float, dy: float, hx: float, hy: float, radius: float
) -> Touch:
    """Where a shape that starts clear of the face first touches it, whether it is one-way or not."""
    if not (hx > 0 or hy > 0):
        return _circle_touch(faces, row, x, y, dx, dy, radius)
    distance, nx, ny = _core_sweep(_ends(faces, row, x, y), dx, dy, hx, hy, radius, _slop(x, y))
    if distance == math.inf:
        return _MISS
    x, y = x + dx * distance, y + dy * distance
    qx, qy = _core_contact(_ends(faces, row, x, y), hx, hy, nx, ny, radius)
    return distance, x + qx, y + qy, nx + 0.0, ny + 0.0


@compiled()
def _touch(
    faces: Floats, row: int, x: float, y: float, dx: float, dy: float, hx: float, hy: float, radius: float
) -> Touch:
    """Where a shape that starts clear of the face is first stopped by it."""
    touch = _any_touch(faces, row, x, y, dx, dy, hx, hy, radius)
    if faces[row, ONE_WAY] != 0:  # A one-way face stops only what comes down onto a side that looks up.
        run = faces[row, AX] - faces[row, BX]
        if dy >= 0 or touch[4] <= 0 or (run if faces[row, SOLID] != 0 else abs(run)) <= 0:
            return _MISS
    return touch


@compiled()
def _circle_touch(faces: Floats, row: int, x: float, y: float, dx: float, dy: float, radius: float) -> Touch:
    """Where a ray (radius 0), or a circle that starts clear of the face, first touches it."""
    ax, ay, bx, by = faces[row, AX], faces[row, AY], faces[row, BX], faces[row, BY]
    av, bv = (ay - y) * dx - (ax - x) * dy, (by - y) * dx - (bx - x) * dy
    slop = _slop(x, y)
    # A ray aimed at a vertex hits it, but a circle that only brushes past a face does not.
    width = radius - slop if radius > 0 else slop
    if min(av, bv) > width or max(av, bv) < -width:
        return _MISS
    length = math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)  # Far quicker than hypot.
    if length == 0:
        return _MISS
    nx, ny = (by - ay) / length, (ax - bx) / length
    if nx * dx + ny * dy > 0:
        if faces[row, SOLID] != 0 and radius == 0:
            return _MISS
        nx, ny = -nx, -ny
    au, bu = (ax - x) * dx + (ay - y) * dy, (bx - x) * dx + (by - y) * dy
    contact_v = -radius * (ny * dx - nx * dy)

    if radius == 0 and abs(av) <= slop and abs(bv) <= slop:
        return _MISS  # Edge on, a face has no width to hit.
    if radius == 0 and min(abs(av), abs(bv)) <= slop:
        distance, px, py = (au, ax, ay) if abs(av) <= slop else (bu, bx, by)
    elif min(av, bv) < contact_v < max(av, bv):
        along = (contact_v - av) / (bv - av)
        px, py = ax + along * (bx - ax), ay + along * (by - ay)
        distance = au + along * (bu - au) + radius * (nx * dx + ny * dy)
    else:
        a_first = abs(av - contact_v) < abs(bv - contact_v) if av != bv else au < bu
        u, v, px, py = (au, av, ax, ay) if a_first else (bu, bv, bx, by)
        depth = math.sqrt(max(0.0, (radius - v) * (radius + v)))
        distance, nx, ny = u - depth, (v * dy - depth * dx) / radius, (-v * dx - depth * dy) / radius

    if distance < 0:  # Behind the start, unless the cast starts touching the face and heads into it.
        qx, qy = _offset_to(faces, row, x, y)
        if math.hypot(qx, qy) > radius + slop or (radius > 0 and qx * dx + qy * dy <= 0):
            return _MISS
        distance = 0.0
    return distance, px, py, nx + 0.0, ny + 0.0


@compiled()
def _entry(nodes: Floats, node: int, x: float, y: float, dx: float, dy: float, pad: Pair) -> float:
    """How far a ray goes before it enters a node's padded box; infinity if it never does."""
    if dx == 0 and dy == -1:  # Nearly every cast, and it needs no division.
        beneath = (
            (nodes[node, 0] - pad[0] <= x) & (x <= nodes[node, 2] + pad[0]) & (nodes[node, 1] - pad[1] <= y)
        )
        return max(y - nodes[node, 3] - pad[1], 0.0) if beneath else math.inf
    enter, leave = 0.0, math.inf
    for axis, start, step, room in ((0, x, dx, pad[0]), (1, y, dy, pad[1])):
        low, high = nodes[node, axis] - start - room, nodes[node, axis + 2] - start + room
        if step == 0:
            if low > 0 or high < 0:
                return math.inf
        else:
            near, far = (low, high) if step > 0 else (high, low)
            enter, leave = max(enter, near / step), min(leave, far / step)
    return enter if enter <= leave else math.inf


@compiled()
def _meets(nodes: Floats, node: int, left: float, bottom: float, right: float, top: float) -> bool:
    across = nodes[node, 0] <= right and nodes[node, 2] >= left
    return bool(across and nodes[node, 1] <= top and nodes[node, 3] >= bottom)


@compiled()
def _face_meets(faces: Floats, row: int, left: float, bottom: float, right: float, top: float) -> bool:
    """Does a face's own box meet the given one? Asking that first spares most faces the exact test."""
    ax, ay, bx, by = faces[row, AX], faces[row, AY], faces[row, BX], faces[row, BY]
    return bool(min(ax, bx) <= right and max(ax, bx) >= left and min(ay, by) <= top and max(ay, by) >= bottom)


@compiled()
def _after(node: int) -> int:
    """The next node that is not beneath this one, or 0."""
    while node & 1:
        node >>= 1
    return node + 1 if node else 0


@compiled()
def _next_leaf(nodes: Floats, after: int, left: float, bottom: float, right: float, top: float) -> int:
    """The next leaf whose box meets the given one, or 0. Start with `after` = 0."""
    node = _after(after) if after else 1
    while node:
        if not _meets(nodes, node, left, bottom, right, top):
            node = _after(node)
        elif node < len(nodes) // 2:
            node *= 2
        else:
            break
    return node


@compiled()
def _rows_of(leaf: int, nodes: Floats, items: Floats) -> range:
    first = (leaf - len(nodes) // 2) * LEAF_SIZE
    return range(first, min(first + LEAF_SIZE, len(items)))


@compiled(allocates=True)
def _appended(values: Ints, count: int, value: int) -> Ints:
    if count == len(values):
        grown = np.empty(2 * count + 4, np.int64)
        for index in range(count):
            grown[index] = values[index]
        values = grown
    values[count] = value
    return values


@compiled()
def _holds(values: Ints, count: int, value: int) -> bool:
    while count > 0 and values[count - 1] != value:
        count -= 1
    return count > 0


@compiled()
def _counts(faces: Floats, row: int, standing_on: int) -> bool:
    return bool(standing_on == _EVERY_ONE_WAY or faces[row, ONE_WAY] == 0 or faces[row, OWNER] == standing_on)


@compiled()
def _inside(
    faces: Floats, nodes: Floats, owner: int, x: float, y: float, top: float, standing_on: int
) -> bool:
    """The even-odd rule, along a line straight up."""
    inside = False
    leaf = _next_leaf(nodes, 0, x, y, x, top)
    while leaf:
        for row in _rows_of(leaf, nodes, faces):
            ax, ay, bx, by = faces[row, AX] - x, faces[row, AY] - y, faces[row, BX] - x, faces[row, BY] - y
            if faces[row, OWNER] == owner and faces[row, SOLID] != 0 and (ax > 0) != (bx > 0):
                inside ^= (ay * bx - ax * by > 0) == (bx > ax) and _counts(faces, row, standing_on)
        leaf = _next_leaf(nodes, leaf, x, y, x, top)
    return inside


@compiled(inline=False)
def _overlaps(
    trees: tuple[Floats, Floats, Floats, Floats],
    x: float,
    y: float,
    hx: float,
    hy: float,
    radius: float,
    standing_on: int,
    found: Ints,
) -> int:
    """Puts what `overlapping` gives in `found`, and returns the count. It stops once that is full.

    Of the one-way colliders it finds only `standing_on`, unless that is _EVERY_ONE_WAY.
    """
    faces, nodes, solids, solid_nodes = trees
    count, reach = 0, radius - _slop(x, y)
    around = x - hx - radius, y - hy - radius, x + hx + radius, y + hy + radius
    leaf = _next_leaf(nodes, 0, *around) if hx + hy + radius > 0 else 0
    while leaf:
        for row in _rows_of(leaf, nodes, faces):
            owner = int(faces[row, OWNER])
            if (
                _face_meets(faces, row, *around)
                and _counts(faces, row, standing_on)
                and _is_nearer(faces, row, x, y, hx, hy, reach)
                and not _holds(found, count, owner)
            ):
                found[count], count = owner, count + 1
                if count == len(found):
                    return count
        leaf = _next_leaf(nodes, leaf, *around)
    leaf = _next_leaf(solid_nodes, 0, x, y, x, y)
    while leaf:
        for row in _rows_of(leaf, solid_nodes, solids):
            owner = int(solids[row, 4])
            boxed = solids[row, 0] < x < solids[row, 2] and solids[row, 1] < y < solids[row, 3]
            if (
                boxed
                and not _holds(found, count, owner)
                and _inside(faces, nodes, owner, x, y, solids[row, 3], standing_on)
            ):
                found[count], count = owner, count + 1
                if count == len(found):
                    return count
        leaf = _next_leaf(solid_nodes, leaf, x, y, x, y)
    return count


@compiled(inline=False, allocates=True)
def _overlapping(
    trees: tuple[Floats, Floats, Floats, Floats], x: float, y: float, hx: float, hy: float, radius: float
) -> Ints:
    room = _USUAL_OVERLAPS
    while True:
        found = np.empty(room, np.int64)
        count = _overlaps(trees, x, y, hx, hy, radius, _EVERY_ONE_WAY, found)
        if count < room:
            return found[:count]
        room *= _USUAL_OVERLAPS


@compiled(f"({_TREE}, {_TREE}, f8, f8, f8, f8, f8)")
def overlapping(
    faces: Floats,
    nodes: Floats,
    solids: Floats,
    solid_nodes: Floats,
    x: float,
    y: float,
    hx: float,
    hy: float,
    radius: float,
) -> list[int]:
    """The colliders that reach into the shape, or hold its centre inside them."""
    return list(_overlapping((faces, nodes, solids, solid_nodes), x, y, hx, hy, radius))


@compiled(f"b1[::1]({_TREE}, {_TREE}, f8[:, ::1], f8[:, ::1], i8[::1])")
def fitting(
    faces: Floats,
    nodes: Floats,
    solids: Floats,
    solid_nodes: Floats,
    feet: Floats,
    parts: Floats,
    owners: Ints,
) -> NDArray[np.bool_]:
    """For each centre of the feet, is the body clear of the level?

    A one-way collider is in the way only of feet that stand on it, as `owners` says.
    """
    fits, trees = np.ones(len(feet), np.bool_), (faces, nodes, solids, solid_nodes)
    first = np.empty(1, np.int64)  # One is enough to tell, and in a pile a shape may be inside hundreds.
    for pose in range(len(feet)):
        for part in range(len(parts)):
            lift, hx, hy, radius = parts[part, 0], parts[part, 1], parts[part, 2], parts[part, 3]
            # The body is grown a little, so that no cast from a pose that fits finds itself inside.
            x, y, grown = feet[pose, 0], feet[pose, 1] + lift, radius + CONTACT_SLOP / 2
            standing_on = owners[pose] if part == 0 else _NO_ONE_WAY
            if _overlaps(trees, x, y, hx, hy, grown, standing_on, first):
                fits[pose] = False
                break
    return fits


@compiled(f"b1({_TREE}, {_TREE}, f8[:, ::1], f8, f8)")
def is_clear(
    faces: Floats, nodes: Floats, solids: Floats, solid_nodes: Floats, parts: Floats, x: float, y: float
) -> bool:
    """Does no part of a body overlap any collider?"""
    trees, first = (faces, nodes, solids, solid_nodes), np.empty(1, np.int64)
    for part in range(len(parts)):
        lift, hx, hy, radius = parts[part, 0], parts[part, 1], parts[part, 2], parts[part, 3]
        if _overlaps(trees, x, y + lift, hx, hy, radius, _EVERY_ONE_WAY, first):
            return False
    return True


@compiled()
def _precedence(
    faces: Floats, row: int, touch: Touch, dx: float, dy: float, hx: float
) -> tuple[float, float]:
    """Of faces hit at one distance, the one that leans towards the caster wins, then the first collider.

    At the tip of an overhang that is the top, which hides the underside. A flat sole hides nothing.
    """
    if hx > 0:
        return faces[row, OWNER], float(row)
    ex, ey = faces[row, BX] - faces[row, AX], faces[row, BY] - faces[row, AY]
    lean = (ex * dx + ey * dy) / math.hypot(ex, ey)
    at_a = touch[1] == faces[row, AX] and touch[2] == faces[row, AY]
    at_b = touch[1] == faces[row, BX] and touch[2] == faces[row, BY]
    return lean if at_a else -lean if at_b else -abs(lean), faces[row, OWNER]


@compiled()
def _search(
    faces: Floats,
    nodes: Floats,
    skipped: Ints | None,
    x: float,
    y: float,
    dx: float,
    dy: float,
    hx: float,
    hy: float,
    radius: float,
    limit: float,
) -> tuple[int, Touch]:
    """The row that is hit first, or -1. With no `skipped` list, a start inside a face ends the search."""
    pad, inside = (hx + radius + 4 * _slop(x, y), hy + radius + 4 * _slop(x, y)), radius - _slop(x, y)
    best_row, best = -1, (min(limit, BEYOND_ANY_LEVEL), 0.0, 0.0, 0.0, 0.0)
    node, waiting = 1, 0  # A bit for each level above the node, set while its other child is still to visit.
    while True:
        entry = _entry(nodes, node, x, y, dx, dy, pad)
        while entry <= best[0] and node < len(nodes) // 2:
            left = _entry(nodes, 2 * node, x, y, dx, dy, pad)
            right = _entry(nodes, 2 * node + 1, x, y, dx, dy, pad)
            # As branches, so that the processor can run ahead while it waits for memory.
            if left > best[0]:
                node, entry, waiting = 2 * node + 1, right, 2 * waiting
            elif right > best[0]:
                node, entry, waiting = 2 * node, left, 2 * waiting
            else:
                node, entry, waiting = 2 * node + int(right < left), min(left, right), 2 * waiting + 1
        for row in _rows_of(node, nodes, faces) if entry <= best[0] else range(0):
            end_x, end_y = x + dx * best[0], y + dy * best[0]
            low_x, low_y, high_x, high_y = min(x, end_x), min(y, end_y), max(x, end_x), max(y, end_y)
            if not _face_meets(faces, row, low_x - pad[0], low_y - pad[1], high_x + pad[0], high_y + pad[1]):
                continue
            if skipped is not None:
                if _holds(skipped, len(skipped), int(faces[row, OWNER])):
                    continue
            elif entry == 0 and _is_nearer(faces, row, x, y, hx, hy, inside):
                return _OVERLAPPED, best
            touch = _touch(faces, row, x, y, dx, dy, hx, hy, radius)
            if touch[0] > best[0]:
                continue
            tied = best_row >= 0 and touch[0] == best[0]
            if not tied or _precedence(faces, row, touch, dx, dy, hx) < _precedence(
                faces, best_row, best, dx, dy, hx
            ):
                best_row, best = row, touch
        if waiting == 0:
            return best_row, best
        while waiting & 1 == 0:
            node, waiting = node >> 1, waiting >> 1
        node, waiting = node ^ 1, waiting ^ 1


@compiled(f"Tuple((i8, f8, f8, f8, f8, f8, i8))({_TREE}, {_TREE}, f8, f8, f8, f8, f8, f8, f8, f8)")
def first_hit(
    faces: Floats,
    nodes: Floats,
    solids: Floats,
    solid_nodes: Floats,
    x: float,
    y: float,
    dx: float,
    dy: float,
    hx: float,
    hy: float,
    radius: float,
    limit: float,
) -> tuple[int, float, float, float, float, float, int]:
    """The collider hit (or MISSED, or REFUSED), the distance, point and normal, and how many were skipped."""
    length = math.hypot(dx, dy) if dx else abs(dy)
    if not (0 < length < math.inf and abs(x + y) < math.inf and 0 <= radius < math.inf and limit >= 0):
        return REFUSED, 0.0, 0.0, 0.0, 0.0, 0.0, 0
    dx, dy, radius = dx / length, dy / length, radius if radius >= SMALLEST_SPHERE else 0.0
    # Few casts start inside anything, so the list of those is made only once one has been met.
    in_solid = hx + hy + radius > 0 and len(solids) > 0 and _next_leaf(solid_nodes, 0, x, y, x, y) > 0
    best_row, best, skips = _OVERLAPPED, _MISS, 0
    if not in_solid:
        best_row, best = _search(faces, nodes, None, x, y, dx, dy, hx, hy, radius, limit)
    if best_row == _OVERLAPPED:
        skipped = _overlapping((faces, nodes, solids, solid_nodes), x, y, hx, hy, radius)
        best_row, best = _search(faces, nodes, skipped, x, y, dx, dy, hx, hy, radius, limit)
        skips = len(skipped)
    owner = int(faces[best_row, OWNER]) if best_row >= 0 else MISSED
    return owner, best[0], best[1], best[2], best[3], best[4], skips


@compiled(f"f8[:, ::1]({_TREE}, {_TREE}, f8[:, ::1])")
def first_hits(faces: Floats, nodes: Floats, solids: Floats, solid_nodes: Floats, casts: Floats) -> Floats:
    """`first_hit` for each row of its arguments. The results are columns."""
    found = np.empty((7, len(casts)))
    for index in range(len(casts)):
        x, y, dx, dy, hx, hy, radius, limit = casts[index]
        owner, distance, px, py, nx, ny, skips = first_hit(
            faces, nodes, solids, solid_nodes, x, y, dx, dy, hx, hy, radius, limit
        )
        for place, value in enumerate((float(owner), distance, px, py, nx, ny, float(skips))):
            found[place, index] = value
    return found


@compiled("f8[:, ::1](f8[:, ::1], f8, f8, f8, f8, f8, f8, f8)")
def each_hit(
    faces: Floats, x: float, y: float, dx: float, dy: float, hx: float, hy: float, radius: float
) -> Floats:
    """A row of distance, point and normal for each face; the distance of a miss is infinity."""
    hits = np.empty((len(faces), 5))
    for row in range(len(faces)):
        for column, value in enumerate(_touch(faces, row, x, y, dx, dy, hx, hy, radius)):
            hits[row, column] = value
    return hits


@compiled("f8[:, ::1](f8[:, ::1], f8, f8, f8, f8, f8)")
def each_contact(faces: Floats, x: float, y: float, hx: float, hy: float, radius: float) -> Floats:
    """A row of gap, point and normal for each face."""
    contacts = np.empty((len(faces), 5))
    for row in range(len(faces)):
        for column, value in enumerate(_contact(faces, row, x, y, hx, hy, radius)):
            contacts[row, column] = value
    return contacts


@compiled("f8[::1](f8[:, ::1], f8, f8, f8)")
def highest_touch(faces: Floats, x: float, hx: float, radius: float) -> Floats:
    """The height of the core's bottom on each face. It shares no code with the casts, which it judges."""
    heights = np.empty(len(faces))
    for row in range(len(faces)):
        ax, ay, bx, by = faces[row, AX] - x, faces[row, AY], faces[row, BX] - x, faces[row, BY]
        run, rise, height = bx - ax, by - ay, -math.inf
        length = math.hypot(run, rise)
        if length > 0 and min(ax, bx) < hx + radius - _BRUSHING and max(ax, bx) > _BRUSHING - radius - hx:
            uphill = rise if run > 0 else -rise
            along = (math.copysign(hx, uphill) + radius * uphill / length - ax) / run if run else 0.0
            if 0 < along < 1:
                height = ay + along * rise + radius * abs(run) / length
            for end_x, end_y in ((ax, ay), (bx, by)):
                aside = max(abs(end_x) - hx, 0.0)
                if aside <= radius:
                    height = max(height, end_y + math.sqrt((radius - aside) * (radius + aside)))
        heights[row] = height
    return heights


@compiled("f8[::1](f8[:, ::1], f8, f8, f8, f8, f8, f8)")
def rest_heights(
    faces: Floats, x: float, y: float, hx: float, hy: float, radius: float, one_way_slop: float
) -> Floats:
    """The height of a shape's centre on each face that is under it or sunk into from above, or else -inf."""
    heights = highest_touch(faces, x, hx, radius)
    for row in range(len(faces)):
        heights[row] += hy
        one_way, run = faces[row, ONE_WAY] != 0, faces[row, AX] - faces[row, BX]
        if one_way and (run if faces[row, SOLID] != 0 else abs(run)) <= 0:
            heights[row] = -math.inf
        elif heights[row] > y:
            distance, _, contact_y, _, rise = _separation(faces, row, x, y, hx, hy)
            sunk = distance - radius < TOUCHING and contact_y < y - TOUCHING and rise > 0
            passing = one_way and distance - radius < -ROUNDING and heights[row] - y > one_way_slop
            if passing or not sunk:
                heights[row] = -math.inf
    return heights


@compiled(f"i8[::1]({_TREE}, f8, f8, f8, f8)")
def rows_in_box(faces: Floats, nodes: Floats, left: float, bottom: float, right: float, top: float) -> Ints:
    """The faces whose own boxes meet the given one."""
    found, count = np.empty(16, np.int64), 0
    leaf = _next_leaf(nodes, 0, left, bottom, right, top)
    while leaf:
        for row in _rows_of(leaf, nodes, faces):
            if _face_meets(faces, row, left, bottom, right, top):
                found, count = _appended(found, count, row), count + 1
        leaf = _next_leaf(nodes, leaf, left, bottom, right, top)
    return found[:count]


@compiled(f"({_TREE}, f8[:, ::1], f8, f8, f8, f8, f8, f8)")
def faces_met(
    faces: Floats,
    nodes: Floats,
    parts: Floats,
    x: float,
    y: float,
    dx: float,
    dy: float,
    limit: float,
    margin: float,
) -> list[FaceMet]:
    """What each part of a body meets. Python takes a short list sooner than an array.

    A body with no direction meets each face whose gap is at most `margin`, and the distance is that gap. One
    that moves meets each other face that it hits within `limit`, whether one-way or not.
    """
    end_x, end_y, pad = x + dx * limit, y + dy * limit, margin + TOUCHING
    across, below, above = 0.0, math.inf, -math.inf
    for part in range(len(parts)):
        lift, up = parts[part, 0], parts[part, 2] + parts[part, 3] + pad
        across = max(across, parts[part, 1] + parts[part, 3] + pad)
        below, above = min(below, lift - up), max(above, lift + up)
    left, bottom, right, top = min(x, end_x) - across, min(y, end_y), max(x, end_x) + across, max(y, end_y)
    rows = rows_in_box(faces, nodes, left, bottom + below, right, top + above)
    met, moves = [], dx != 0 or dy != 0
    for part in range(len(parts)):
        lift, hx, hy, radius = parts[part, 0], parts[part, 1], parts[part, 2], parts[part, 3]
        up = hy + radius + pad
        for row in rows:
            if not _face_meets(faces, row, left, bottom + lift - up, right, top + lift + up):
                continue
            found = _contact(faces, row, x, y + lift, hx, hy, radius)
            if moves:
                found = (
                    _MISS
                    if found[0] <= margin
                    else _any_touch(faces, row, x, y + lift, dx, dy, hx, hy, radius)
                )
            if found[0] <= (limit if moves else margin):
                gap, px, py, nx, ny = found
                a, b = (faces[row, AX], faces[row, AY]), (faces[row, BX], faces[row, BY])
                met.append(
                    (part, gap, (px, py), (nx, ny), a, b, faces[row, SOLID] != 0, int(faces[row, OWNER]))
                )
    return met


@compiled(allocates=True)
def _parts_in(
    faces: Floats, nodes: Floats, box: tuple[float, float, float, float], wide: float, tall: float, most: int
) -> Ints:
    """Rows and, made negative, nodes no larger than `wide` by `tall`. It gives up past `most`."""
    found, count, node = np.empty(16, np.int64), 0, 1
    while node and count <= most:
        if _meets(nodes, node, *box):
            if nodes[node, 2] - nodes[node, 0] <= wide and nodes[node, 3] - nodes[node, 1] <= tall:
                found, count = _appended(found, count, -node), count + 1
            elif node < len(nodes) // 2:
                node *= 2
                continue
            else:
                for row in _rows_of(node, nodes, faces):
                    found, count = _appended(found, count, row), count + 1
        node = _after(node)
    return found[:count]


@compiled(f"f8[:, ::1]({_TREE}, b1[::1], f8, f8, f8, f8, f8)")
def faces_in_view(
    faces: Floats,
    nodes: Floats,
    wanted: NDArray[np.bool_],
    left: float,
    bottom: float,
    right: float,
    top: float,
    speck: float,
) -> Floats:
    """The faces of the `wanted` colliders in and around a box, each with four more columns: its line.

    A node that is no larger than `speck` stands for all its faces, as one line across the node's box.
    """
    found = np.empty(0, np.int64)
    for tall, most in ((speck, _CROWDED), (_TALLEST_SPECK * speck, len(faces))):
        found = _parts_in(faces, nodes, (left, bottom, right, top), speck, tall, most)
        if len(found) <= most:
            break
    seen, count = np.empty((len(found), COLUMNS + 4)), 0
    for part in found:
        row, end = int(part), int(part) + 1
        if part < 0:
            first, last = -row, -row
            while first < len(nodes) // 2:
                first, last = 2 * first, 2 * last + 1
            row, end = _rows_of(first, nodes, faces).start, _rows_of(last, nodes, faces).stop
        while row < end and not wanted[int(faces[row, OWNER])]:
            row += 1
        if row < end:
            for column in range(COLUMNS):
                seen[count, column] = faces[row, column]
            for column in range(4):
                seen[count, COLUMNS + column] = nodes[-part, column] if part < 0 else faces[row, column]
            count += 1
    return seen[:count]


@compiled()
def _box_distance(nodes: Floats, node: int, x: float, y: float) -> float:
    return math.hypot(
        max(nodes[node, 0] - x, 0.0, x - nodes[node, 2]), max(nodes[node, 1] - y, 0.0, y - nodes[node, 3])
    )


@compiled(f"Tuple((i8, f8, f8))({_TREE}, f8, f8, i8)")
def nearest(faces: Floats, nodes: Floats, x: float, y: float, owner: int) -> tuple[int, float, float]:
    """The row of the nearest face (-1 for none), and the offset to it. A negative `owner` means any."""
    best_row, best, best_x, best_y = -1, math.inf, 0.0, 0.0
    stack = np.empty(_STACK_DEPTH, np.int64)
    stack[0], height = 1, 1
    while height:
        height -= 1
        node = stack[height]
        if _box_distance(nodes, node, x, y) >= best:
            continue
        if node < len(nodes) // 2:
            left, right = 2 * node, 2 * node + 1
            left_first = _box_distance(nodes, left, x, y) <= _box_distance(nodes, right, x, y)
            stack[height], stack[height + 1] = (right, left) if left_first else (left, right)
            height += 2
            continue
        for row in _rows_of(node, nodes, faces):
            qx, qy = _offset_to(faces, row, x, y)
            if (
                math.hypot(qx, qy) < best
                and _has_length(faces, row)
                and (owner < 0 or owner == faces[row, OWNER])
            ):
                best_row, best, best_x, best_y = row, math.hypot(qx, qy), qx, qy
    return best_row, best_x, best_y


@compiled("(f8[:, ::1], i8[::1], f8[:, ::1], f8[:, ::1], i8[:, ::1], f8[:, ::1], f8)")
def pose_faces(
    faces: Floats, places: Ints, ends: Floats, keys: Floats, starts: Ints, cycles: Floats, time: float
) -> None:
    """Writes the platforms' faces at that time into rows `places`. See `Platforms.tables` for the rest."""
    for platform in range(len(cycles)):
        seconds, low, high = time % cycles[platform, 0], starts[platform, 0], starts[platform + 1, 0] - 1
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if keys[middle, 0] <= seconds else (low, middle)
        share = 0.0 if low == high else (seconds - keys[low, 0]) / (keys[high, 0] - keys[low, 0])
        share = min(max(share, 0.0), 1.0)
        dx = keys[low, 1] + (keys[high, 1] - keys[low, 1]) * share
        dy = keys[low, 2] + (keys[high, 2] - keys[low, 2]) * share
        angle = (keys[low, 3] + (keys[high, 3] - keys[low, 3]) * share) * (math.pi / 180)
        cosine, sine, x, y = math.cos(angle), math.sin(angle), cycles[platform, 1], cycles[platform, 2]
        dx += x * (1 - cosine) + y * sine
        dy += y * (1 - cosine) - x * sine
        for row in range(starts[platform, 1], starts[platform + 1, 1]):
            for column in (AX, BX):
                x, y = ends[row, column], ends[row, column + 1]
                faces[places[row], column] = x * cosine - y * sine + dx
                faces[places[row], column + 1] = x * sine + y * cosine + dy
