"""One frame of `move_and_slide`: separating axes, then the motion test, then the carry, slides and snap.

It stands in one file because numba's cache notices changes only to this one. Every number is a float32, and
the order of the operations is the engine's: contact normals are differences of nearby points, so another
rounding gives other verdicts. A bare literal would make a float64 of whatever it meets, hence `f32(...)`.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from probe_studio.physics.godot import records as r
from probe_studio.physics.kernel_loader import can_cache

Function = TypeVar("Function", bound=Callable[..., Any])
Vec = tuple[f32, f32]
Table = NDArray[f32]
Indices = NDArray[np.int64]
Axis = tuple[f32, Vec]  # A depth, which is negative if the shapes are apart, and the way out.
Support = tuple[bool, Vec, Vec]  # Whether it is an edge, and its ends.
Contact = tuple[f32, f32, f32, f32, f32, f32]  # The fields of `records.Contact`.

ZERO, HALF, ONE = f32(0), f32(0.5), f32(1)
NIL, X, Y = (ZERO, ZERO), (ONE, ZERO), (ZERO, ONE)
EPSILON = f32(1e-5)
FLAT = 0.99998  # The cosine beyond which a support is a whole edge.
SIDEWAYS = math.sqrt(1 - FLAT * FLAT)
RESTING_DEPTH = 0.05  # Of the margin.
RECOVERY_PASSES, RECOVERY_SHARE, MOST_CONTACTS = 4, f32(0.4), 32
BISECTIONS = 8
ONE_WAY_OVERSHOOT = f32(0.3)
STRAIGHTENING_SLOP = f32(0.001)
STRAIGHT_DOWN = f32(0.01)
BOUNDS_SLOP = f32(0.05)  # Pixels. It only keeps rounding from hiding a piece that touches.
SHAPE_BOX_PAD = f32(0.1)  # Pixels. Godot finds a moving shape this far outside its box.
START = cast(int, np.int64(0))  # For a literal 0, numba would compile each function that takes it twice.
NO_CONTACT = (f32(r.NOTHING), ZERO, ZERO, ZERO, ZERO, ZERO)


class Space(NamedTuple):
    """The body, the level around it, and room to work in."""

    kind: int
    extent: Vec  # Half the width and the height.
    margin: f32
    vertices: Table
    pieces: Indices
    bounds: Table
    near: Indices  # The pieces within the frame's room.
    ignored: Indices  # For each shape, has the last pass of the recovery refused it?
    pair: Table  # The contacts with one piece: a point on the body, and one on the piece.
    gathered: Table
    origin: Vec
    trail: Vec  # The body's box reaches back to where it was one frame before.
    strayed: Table  # The table's one number is how far from the origin the frame has tried the body.


class Result(NamedTuple):
    start: Vec
    motion: Vec
    recovered: Vec
    overlap: Contact
    hit: Contact
    travel: Vec
    rest: Vec
    uncertainty: f32  # The part of the motion between what is safe and what is not.


def compiled(signature: str | None = None, *, inline: bool = False) -> Callable[[Function], Function]:
    """With a signature, a function is the entry point, and is cached.

    Passing a `Space` copies all its fields, so the small functions that are called most are `inline`.
    """
    if globals().get("INTERPRETED"):  # `kernel_loader.py` sets this in the copy that runs as plain Python.
        return lambda function: function

    import numba

    # The others allocate nothing, and counting references to their arrays would take most of a frame.
    inner = {"forceinline": inline, "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    options = {"cache": can_cache()} if signature else inner
    return cast(Callable[[Function], Function], numba.njit(signature, error_model="numpy", **options))


@compiled()
def _add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1]


@compiled()
def _sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1]


@compiled()
def _times(a: Vec, factor: f32) -> Vec:
    return a[0] * factor, a[1] * factor


@compiled()
def _dot(a: Vec, b: Vec) -> f32:
    return a[0] * b[0] + a[1] * b[1]


@compiled()
def _length(a: Vec) -> f32:
    return f32(math.sqrt(_dot(a, a)))


@compiled()
def _unit(a: Vec) -> Vec:
    length = _length(a)
    return (a[0] / length, a[1] / length) if length else a


@compiled()
def _perp(a: Vec) -> Vec:
    return a[1], -a[0]


@compiled()
def _slide(a: Vec, normal: Vec) -> Vec:
    return _sub(a, _times(normal, _dot(a, normal)))


@compiled()
def _is_nil(a: Vec) -> bool:
    return bool(abs(a[0]) < EPSILON and abs(a[1]) < EPSILON)


@compiled()
def _halves(table: Table, row: int) -> tuple[Vec, Vec]:
    return (table[row, 0], table[row, 1]), (table[row, 2], table[row, 3])


@compiled()
def _box(table: Table, row: int, column: int) -> tuple[Vec, Vec]:
    return (table[row, column], table[row, column + 1]), (table[row, column + 2], table[row, column + 3])


@compiled()
def _store_box(table: Table, row: int, column: int, low: Vec, high: Vec) -> None:
    table[row, column], table[row, column + 1] = low
    table[row, column + 2], table[row, column + 3] = high


@compiled()
def _turned(a: Vec, turn: Vec) -> Vec:
    return turn[0] * a[0] - turn[1] * a[1], turn[1] * a[0] + turn[0] * a[1]


@compiled()
def _widened(low: Vec, high: Vec, motion: Vec) -> tuple[Vec, Vec]:
    """The box that holds this one both before and after the motion."""
    back, on = (min(motion[0], ZERO), min(motion[1], ZERO)), (max(motion[0], ZERO), max(motion[1], ZERO))
    return _add(low, back), _add(high, on)


@compiled()
def _store(table: Table, row: int, first: Vec, second: Vec) -> None:
    table[row, 0], table[row, 1] = first
    table[row, 2], table[row, 3] = second


# One pair of shapes. The first of a pair is the piece if that is a segment, and otherwise the body.


@compiled()
def _farthest(kind: int, extent: Vec, direction: Vec) -> Vec:
    """The body's farthest point along a unit vector, from its centre."""
    if kind == r.BOX:
        return -extent[0] if direction[0] < 0 else extent[0], -extent[1] if direction[1] < 0 else extent[1]
    x, y = _times(direction, extent[0])
    straight = extent[1] - extent[0]
    return x, y + straight if direction[1] > 0 else y - straight


@compiled(inline=True)
def _project_body(kind: int, extent: Vec, at: Vec, axis: Vec) -> Vec:
    if kind == r.CIRCLE:
        middle, radius = _dot(axis, at), extent[0] * _length(axis)
        return middle - radius, middle + radius
    offset = _farthest(kind, extent, axis if kind == r.BOX else _unit(axis))
    return _dot(axis, _sub(at, offset)), _dot(axis, _add(at, offset))


@compiled(inline=True)
def _try_axis(space: Space, piece: int, at: Vec, motion: Vec, margin: f32, axis: Vec, best: Axis) -> Axis:
    if best[0] < 0:
        return best
    if _is_nil(axis):
        axis = Y
    body = _project_body(space.kind, space.extent, at, axis)
    if motion[0] or motion[1]:
        moved = _project_body(space.kind, space.extent, _add(at, motion), axis)
        body = min(body[0], moved[0]), max(body[1], moved[1])
    kind, first = space.pieces[piece, r.KIND], space.pieces[piece, r.FIRST]
    low, high = f32(np.inf), f32(-np.inf)
    for row in range(first, first + space.pieces[piece, r.COUNT]):
        along = _dot(axis, _halves(space.vertices, row)[0])
        low, high = min(low, along), max(high, along)
    if kind == r.SEGMENT:
        low, high = low - margin, high + margin
    else:
        body = body[0] - margin, body[1] + margin
    one, other = (body, (low, high)) if kind == r.POLYGON else ((low, high), body)
    half, middle = (one[1] - one[0]) * HALF, (one[0] + one[1]) * HALF
    behind, ahead = (other[0] - half) - middle, (other[1] + half) - middle
    if behind > 0 or ahead < 0:
        return -ONE, axis
    offer = (ahead, axis) if ahead < -behind else (-behind, _times(axis, -ONE))
    return offer if offer[0] < best[0] else best


@compiled(inline=True)
def _try_vertex(space: Space, piece: int, at: Vec, motion: Vec, margin: f32, point: Vec, best: Axis) -> Axis:
    """The axes between a vertex and the body's facing corner, or the centres of its round ends."""
    if best[0] < 0:
        return best
    if space.kind == r.BOX:
        if not margin:
            return best
        corner = _add(at, _farthest(space.kind, space.extent, _sub(point, at)))
        return _try_axis(space, piece, at, motion, margin, _unit(_sub(corner, point)), best)
    straight = space.extent[1] - space.extent[0]
    sign = ONE if space.pieces[piece, r.KIND] == r.POLYGON else -ONE
    for end in range(2 if space.kind == r.CAPSULE else 1):
        centre = at[0], at[1] - straight if end else at[1] + straight
        for moved in range(2 if motion[0] or motion[1] else 1):
            axis = _unit(_sub(_add(centre, motion) if moved else centre, point))
            best = _try_axis(space, piece, at, motion, margin, _times(axis, sign), best)
    return best


@compiled(inline=True)
def _is_in_range(space: Space, piece: int, at: Vec, motion: Vec, margin: f32) -> bool:
    """A chain offers only the links whose boxes overlap the body's, strictly and without the margin."""
    (low, high), extent, is_link = (
        _halves(space.bounds, piece),
        space.extent,
        space.pieces[piece, r.KIND] == r.LINK,
    )
    if is_link and space.bounds[piece, r.DOWN_X]:  # The boxes are along the chain's own axes.
        low, high = _box(space.bounds, piece, r.TURNED_BOX)
        down = space.bounds[piece, r.DOWN_X], space.bounds[piece, r.DOWN_Y]
        across, back = _perp(down), (down[1], down[0])
        at = _turned(at, back)  # Godot leaves the motion unturned.
        extent = (
            _dot(across, _farthest(space.kind, extent, across)),
            _dot(down, _farthest(space.kind, extent, down)),
        )
    pad, end = ZERO if is_link else margin + BOUNDS_SLOP, _add(at, motion)
    for axis in range(2):
        least = min(at[axis], end[axis]) - extent[axis]
        size = max(at[axis], end[axis]) + extent[axis] - least
        if low[axis] - pad >= least + size or high[axis] + pad <= least:
            return False
    return True


@compiled()
def _separate(space: Space, piece: int, at: Vec, motion: Vec, margin: f32) -> Axis:
    """The shallowest way for the first shape to leave the second."""
    if not _is_in_range(space, piece, at, motion, margin):
        return -ONE, NIL
    best, first = (f32(np.inf), NIL), space.pieces[piece, r.FIRST]
    is_polygon = space.pieces[piece, r.KIND] == r.POLYGON
    if motion[0] or motion[1]:
        best = _try_axis(space, piece, at, motion, margin, _unit(motion), best)
        best = _try_axis(space, piece, at, motion, margin, _perp(_unit(motion)), best)
    if not is_polygon:
        best = _try_axis(space, piece, at, motion, margin, _halves(space.vertices, first)[1], best)
    if space.kind != r.CIRCLE:
        best = _try_axis(space, piece, at, motion, margin, X, best)
    if space.kind == r.BOX:
        best = _try_axis(space, piece, at, motion, margin, Y, best)
    for row in range(first, first + space.pieces[piece, r.COUNT]):
        if best[0] < 0:
            break
        point, normal = _halves(space.vertices, row)
        if is_polygon and space.kind == r.BOX:
            best = _try_axis(space, piece, at, motion, margin, normal, best)
        best = _try_vertex(space, piece, at, motion, margin, point, best)
        if is_polygon and space.kind != r.BOX:
            best = _try_axis(space, piece, at, motion, margin, normal, best)
    return best


@compiled()
def _body_support(kind: int, extent: Vec, at: Vec, motion: Vec, direction: Vec) -> Support:
    one = other = _farthest(kind, extent, direction)
    upright, level = abs(direction[0]) > FLAT and kind != r.CIRCLE, abs(direction[1]) > FLAT and kind == r.BOX
    if upright:
        x = extent[0] if direction[0] > 0 else -extent[0]
        y = extent[1] if kind == r.BOX else extent[1] - extent[0]
        one, other = (x, y), (x, -y)
    elif level:
        one, other = (extent[0], one[1]), (-extent[0], one[1])
    is_edge, one, other = bool(upright or level), _add(at, one), _add(at, other)
    if (motion[0] or motion[1]) and abs(_dot(direction, _unit(motion))) < SIDEWAYS:
        if not is_edge or _dot(_sub(other, one), motion) > 0:
            return True, one, _add(other, motion)
        return True, _add(one, motion), other
    if _dot(motion, direction) > 0:
        return is_edge, _add(one, motion), _add(other, motion)
    return is_edge, one, other


@compiled()
def _piece_support(space: Space, piece: int, direction: Vec) -> Support:
    kind = space.pieces[piece, r.KIND]
    first, count = space.pieces[piece, r.FIRST], space.pieces[piece, r.COUNT]
    farthest, normal = _halves(space.vertices, first)
    if kind != r.POLYGON:
        end = _halves(space.vertices, first + 1)[0]
        along = _sub(end, farthest)
        # A lone segment's normal is as long as the segment, so it nearly always gives its edge.
        if abs(_dot(direction, normal if kind == r.LINK else _perp(along))) > FLAT:
            return True, farthest, end
        return (False, end, end) if _dot(direction, along) > 0 else (False, farthest, farthest)
    for index in range(count):
        point, normal = _halves(space.vertices, first + index)
        if _dot(normal, direction) > FLAT:
            return True, point, _halves(space.vertices, first + (index + 1) % count)[0]
        if _dot(direction, point) > _dot(direction, farthest):
            farthest = point
    return False, farthest, farthest


@compiled()
def _foot(point: Vec, edge: Support) -> Vec:
    along = _sub(edge[2], edge[1])
    squared = _dot(along, along)
    if not edge[0] or squared < 1e-20:
        return edge[1]
    return _add(edge[1], _times(along, _dot(along, _sub(point, edge[1])) / squared))


@compiled()
def _clip(pair: Table, one: Support, other: Support, normal: Vec) -> int:
    """Stores the contacts between two supports, and returns their number."""
    if not (one[0] and other[0]):
        _store(pair, START, _foot(other[1], one), _foot(one[1], other))
        return 1
    ends, tangent, count = (one[1], one[2], other[1], other[2]), _perp(normal), START
    for wanted in range(1, 3):
        for index in range(4):
            end, rank = ends[index], 0
            for rival in range(4):
                ahead = _dot(tangent, end) - _dot(tangent, ends[rival])
                rank += int(ahead > 0 or (ahead == 0 and rival < index))
            level = _dot(normal, other[1] if index < 2 else one[1])
            projected = _sub(end, _times(normal, _dot(normal, end) - level))
            a, b = (end, projected) if index < 2 else (projected, end)
            if rank == wanted and _dot(normal, a) <= _dot(normal, b) - EPSILON:
                _store(pair, count, a, b)
                count += 1
    return count


@compiled()
def _find_contacts(space: Space, piece: int, at: Vec, motion: Vec, margin: f32) -> int:
    """Fills `space.pair`, and returns the number of contacts."""
    depth, normal = _separate(space, piece, at, motion, margin)
    if depth < 0:
        return 0
    kind = space.pieces[piece, r.KIND]
    outwards = normal if kind == r.POLYGON else _times(normal, -ONE)
    body = _body_support(space.kind, space.extent, at, motion, _unit(_times(outwards, -ONE)))
    other, pad = _piece_support(space, piece, _unit(outwards)), _times(outwards, margin)
    if kind == r.SEGMENT:
        other = other[0], _add(other[1], pad), _add(other[2], pad)
    else:
        body = body[0], _sub(body[1], pad), _sub(body[2], pad)
    if kind == r.POLYGON:
        return _clip(space.pair, body, other, normal)
    count = _clip(space.pair, other, body, normal)
    for row in range(count):
        on_piece, on_body = _halves(space.pair, row)
        _store(space.pair, row, on_body, on_piece)
    return count


# The motion test. A shape is one piece, or the run of `space.near` that holds the links of a chain.


@compiled(inline=True)
def _end_of_shape(space: Space, first: int) -> int:
    end, shape = first + 1, space.pieces[space.near[first], r.SHAPE]
    while end < len(space.near) and space.pieces[space.near[end], r.SHAPE] == shape:
        end += 1
    return end


@compiled(inline=True)
def _look_at(space: Space, at: Vec) -> None:
    away = _sub(at, space.origin)
    space.strayed[0] = max(space.strayed[0], max(abs(away[0]), abs(away[1])))


@compiled(inline=True)
def _is_hidden(space: Space, piece: int, at: Vec, motion: Vec) -> bool:
    """Godot looks for a platform by a box that is a frame late in turning, so a body can sink into one."""
    if space.pieces[piece, r.MOVER] == r.NOTHING:
        return False
    half, (low, high) = (
        _add(space.extent, (space.margin, space.margin)),
        _box(space.bounds, piece, r.SHAPE_BOX),
    )
    least, most = _widened(_sub(at, half), _add(at, half), space.trail)
    least, most = _widened(least, most, motion)
    return bool(low[0] > most[0] or low[1] > most[1] or high[0] < least[0] or high[1] < least[1])


@compiled(inline=True)
def _downwards(space: Space, piece: int, a: Vec) -> f32:
    """A one-way piece's idea of down turns with it."""
    return _dot(a, (space.bounds[piece, r.DOWN_X], space.bounds[piece, r.DOWN_Y]))


@compiled()
def _contact(piece: int, a: Vec, b: Vec) -> Contact:
    normal = _unit(_sub(b, a))
    return f32(piece), b[0], b[1], normal[0], normal[1], _length(_sub(b, a))


@compiled()
def _keep(gathered: Table, count: int, a: Vec, b: Vec) -> int:
    """When the table is full, a contact takes the place of the shallowest. Returns the new count."""
    place, least = count, f32(np.inf)
    for row in range(count if count == MOST_CONTACTS else 0):
        kept_a, kept_b = _halves(gathered, row)
        if _length(_sub(kept_a, kept_b)) < least:
            place, least = row, _length(_sub(kept_a, kept_b))
    if count < MOST_CONTACTS or _length(_sub(a, b)) >= least:
        _store(gathered, place, a, b)
    return min(count + 1, MOST_CONTACTS)


@compiled()
def _gather(space: Space, at: Vec) -> tuple[int, Contact]:
    """Fills `space.gathered` and `space.ignored`. Returns the number of contacts, and the deepest."""
    deepest = NO_CONTACT
    count = first = START
    while first < len(space.near):
        end, accepted, refused = _end_of_shape(space, first), False, False
        for place in range(first, first if _is_hidden(space, space.near[first], at, NIL) else end):
            piece = space.near[place]
            for row in range(_find_contacts(space, piece, at, NIL, space.margin)):
                a, b = _halves(space.pair, row)
                squared, reach = _dot(_sub(a, b), _sub(a, b)), max(space.bounds[piece, r.REACH], space.margin)
                from_below = squared > EPSILON and _downwards(space, piece, _unit(_sub(a, b))) < EPSILON
                if space.pieces[piece, r.ONE_WAY] and (squared > reach * reach or from_below):
                    refused = True
                    continue
                accepted, count = True, _keep(space.gathered, count, a, b)
                if _length(_sub(a, b)) >= deepest[5]:
                    deepest = _contact(piece, a, b)
        for place in range(first, end):
            space.ignored[place] = refused and not accepted
        first = end
    return count, deepest


@compiled()
def _recover(space: Space, at: Vec, resting_depth: f32) -> tuple[Vec, Contact]:
    """Where the body is pushed to, and the deepest contact that it began with."""
    overlap = NO_CONTACT
    for attempt in range(RECOVERY_PASSES):
        _look_at(space, at)
        count, deepest = _gather(space, at)
        overlap, push = overlap if attempt else deepest, NIL
        for row in range(count):
            a, b = _halves(space.gathered, row)
            normal = _unit(_sub(a, b))
            depth = _dot(normal, _add(a, push)) - _dot(normal, b)
            if depth > resting_depth + EPSILON:
                push = _sub(push, _times(_times(normal, depth - resting_depth), RECOVERY_SHARE))
        if not (push[0] or push[1]):
            break
        at = _add(at, push)
    return at, overlap


@compiled()
def _overlaps(space: Space, first: int, end: int, at: Vec, motion: Vec) -> bool:
    place = first
    while place < end and _separate(space, space.near[place], at, motion, ZERO)[0] < 0:
        place += 1
    return place < end


@compiled()
def _bisect(space: Space, first: int, end: int, at: Vec, motion: Vec) -> Vec:
    low, high, share = ZERO, ONE, HALF
    for attempt in range(BISECTIONS):
        fraction = low + (high - low) * share
        if _overlaps(space, first, end, at, _times(motion, fraction)):
            high, share = fraction, f32(0.25) if attempt and low == 0 else HALF
        else:
            low, share = fraction, f32(0.75) if attempt and high == 1 else HALF
    return low, high


@compiled()
def _lands_on(space: Space, first: int, end: int, at: Vec, motion: Vec) -> bool:
    for place in range(first, end):
        for row in range(_find_contacts(space, space.near[place], at, motion, ZERO)):
            a, b = _halves(space.pair, row)
            if _length(_sub(a, b)) == 0 or _downwards(space, space.near[place], _unit(_sub(a, b))) >= EPSILON:
                return True
    return False


@compiled()
def _cast(space: Space, at: Vec, motion: Vec) -> Vec:
    """The fractions of the motion that are safe and unsafe."""
    best, end = (ONE, ONE), START
    while end < len(space.near):
        first, end = end, _end_of_shape(space, end)
        is_skipped = space.ignored[first] or _is_hidden(space, space.near[first], at, motion)
        if is_skipped or not _overlaps(space, first, end, at, motion):
            continue
        one_way = space.pieces[space.near[first], r.ONE_WAY]
        if _overlaps(space, first, end, at, NIL):
            if one_way and _downwards(space, space.near[first], motion) < 0:
                continue
            return NIL
        low, high = _bisect(space, first, end, at, motion)
        if one_way and not _lands_on(space, first, end, at, _times(motion, high + ONE_WAY_OVERSHOOT)):
            continue
        if low < best[0]:
            best = low, high
    return best


@compiled()
def _rest_contact(space: Space, at: Vec, least: f32) -> Contact:
    best = NO_CONTACT
    for place in range(len(space.near)):
        piece = space.near[place]
        if space.ignored[place] or _is_hidden(space, piece, at, NIL):
            continue
        for row in range(_find_contacts(space, piece, at, NIL, space.margin)):
            a, b = _halves(space.pair, row)
            contact, reach = _contact(piece, a, b), max(space.bounds[piece, r.REACH], space.margin)
            from_below = _downwards(space, piece, (contact[3], contact[4])) > -EPSILON
            refused = space.pieces[piece, r.ONE_WAY] and (contact[5] > reach or from_below)
            if contact[5] >= least and contact[5] > best[5] and not refused:
                best = contact
    return best


@compiled()
def _test(space: Space, start: Vec, motion: Vec) -> Result:
    resting_depth = f32(np.float64(space.margin) * RESTING_DEPTH)
    at, overlap = _recover(space, start, resting_depth)
    _look_at(space, at)
    _look_at(space, _add(at, _times(motion, ONE + ONE_WAY_OVERSHOOT)))
    safe, unsafe = _cast(space, at, motion)
    hit = NO_CONTACT
    if overlap[0] >= 0 or safe < 1:
        hit = _rest_contact(space, _add(at, _times(motion, unsafe)), min(_length(motion), resting_depth))
    if hit[0] < 0:  # With no contact to show for it, even a stopped cast goes the whole way.
        safe = unsafe = ONE
    made = _times(motion, safe)
    travel = _add(made, _sub(at, start))
    return Result(start, motion, at, overlap, hit, travel, _sub(motion, made), unsafe - safe)


@compiled()
def _straightened(test: Result, margin: f32) -> tuple[Vec, Vec]:
    """The travel and the rest, without the sideways part of a small recovery."""
    length = _length(test.motion)
    slack = margin + (STRAIGHTENING_SLOP + length * test.uncertainty)
    direction = _unit(test.motion) if length > EPSILON else NIL
    along = _times(direction, _dot(test.travel, direction))
    if test.hit[5] > slack or _length(_sub(test.travel, along)) >= slack:
        return test.travel, test.rest
    return along, _sub(test.motion, along)


# Platforms.


@compiled()
def _velocity_at(poses: Table, mover: int, point: Vec, dt: f32) -> Vec:
    """A turn counts along its tangent, and so slowly takes a rider outwards."""
    if mover == r.NOTHING or not dt:
        return NIL
    origin, before = _halves(poses, mover)
    moved, arm, spin = _sub(origin, before), _sub(point, origin), poses[mover, r.TURNED] / dt
    return moved[0] / dt - spin * arm[1], moved[1] / dt + spin * arm[0]


@compiled()
def _pose(
    vertices: Table, pieces: Indices, bounds: Table, poses: Table, at: Vec, room: float, margin: f32
) -> None:
    """Moves the platforms' pieces into place. One that is far from the body only loses its box."""
    for piece in range(len(pieces)):
        mover, first, count = pieces[piece, r.MOVER], pieces[piece, r.FIRST], pieces[piece, r.COUNT]
        if mover == r.NOTHING:
            continue
        (origin, before), angle = _halves(poses, mover), np.float64(poses[mover, r.ANGLE])
        turn, box = (f32(math.cos(angle)), f32(math.sin(angle))), _halves(bounds, piece)
        low, high = (f32(np.inf), f32(np.inf)), (f32(-np.inf), f32(-np.inf))
        if _is_within(box, _turned(_sub(at, origin), (turn[0], -turn[1])), 1.5 * room):
            for row in range(first, first + count):
                point = _add(_turned(_halves(vertices, row)[0], turn), origin)
                vertices[row, 0], vertices[row, 1] = point
                low = min(low[0], point[0]), min(low[1], point[1])
                high = max(high[0], point[0]), max(high[1], point[1])
            for index in range(count):
                point = _halves(vertices, first + index)[0]
                edge = _sub(_halves(vertices, first + (index + 1) % count)[0], point)
                _store(vertices, first + index, point, _unit(_perp(edge)))
        _store(bounds, piece, low, high)
        shift = _turned(origin, (turn[0], -turn[1]))
        _store_box(bounds, piece, r.TURNED_BOX, _add(box[0], shift), _add(box[1], shift))

        angle -= poses[mover, r.TURNED]
        cosine, sine = f32(math.cos(angle)), f32(math.sin(angle))
        low, high = _box(bounds, piece, r.SHAPE_BOX)
        middle = _add(_turned(_times(_add(low, high), HALF), (cosine, sine)), before)
        size, pad = _times(_sub(high, low), HALF), SHAPE_BOX_PAD
        half = _dot(size, (abs(cosine), abs(sine))) + pad, _dot(size, (abs(sine), abs(cosine))) + pad
        low, high = _widened(_sub(middle, half), _add(middle, half), _sub(origin, before))
        _store_box(bounds, piece, r.SHAPE_BOX, low, high)

        down = _turned(Y, turn)
        rise = max(_dot(_sub(before, origin), down), ZERO)
        bounds[piece, r.REACH] = max(bounds[piece, r.REACH], margin) + rise
        bounds[piece, r.DOWN_X], bounds[piece, r.DOWN_Y] = down


@compiled()
def _is_within(box: tuple[Vec, Vec], at: Vec, room: float) -> bool:
    (low, high), x, y = box, np.float64(at[0]), np.float64(at[1])
    return bool(low[0] <= x + room and high[0] >= x - room and low[1] <= y + room and high[1] >= y - room)


# One frame.


@compiled()
def _taken_for(hit: Contact, limit: float) -> int:
    if hit[0] < 0:
        return 0
    upwards = max(min(-np.float64(hit[4]), 1.0), -1.0)
    return r.FLOOR if math.acos(upwards) <= limit else r.CEILING if math.acos(-upwards) <= limit else r.WALL


@compiled()
def _record(row: Table, verdict: tuple[f32, f32, f32], test: Result, end: Vec, left: Vec) -> None:
    """The fields are those of `records.Test`."""
    places = test.start + test.motion + test.recovered + end + left
    fields = verdict + (_length(_sub(test.motion, test.rest)),) + places + test.overlap + test.hit
    for column in range(r.RECORD_WIDTH):
        row[column] = fields[column]


@compiled()
def _move(
    space: Space, others: Space, poses: Table, log: Table, at: Vec, velocity: Vec, carry: Vec, dt: f32,
    was: bool, old_normal: Vec, margin: f32, snap: Vec, limit: float, switches: int, max_slides: int,
) -> tuple[int, Vec, Vec, int, Vec, int]:  # fmt: skip
    """Returns the number of tests in the log, and the position, velocity, flags, floor normal and platform.

    `others` is the space without the platform that carries the body.
    """
    motion = _times(velocity, dt)
    across, rising = (motion[0], ZERO), velocity[1] < 0
    flags, count, platform, lenient, pressed = 0, 0, r.NOTHING, False, False
    floor_normal = first_normal = last = NIL
    if not _is_nil(carry):
        test = _test(others, at, _times(carry, dt))
        at, flags = _add(at, test.travel), _taken_for(test.hit, limit)
        first_normal = test.hit[3], test.hit[4]
        old_normal = first_normal if flags == r.FLOOR else old_normal
        _record(log[count], (f32(r.CARRY), ZERO, f32(flags)), test, at, NIL)
        count += 1
    keeps_speed = was and switches & r.CONSTANT_SPEED != 0
    first_loose = 1 if switches & r.STOP_ON_SLOPE else 0
    for attempt in range(max_slides):
        stiff, test = attempt < first_loose, _test(space, at, motion)
        travel, rest = _straightened(test, margin) if stiff else (test.travel, test.rest)
        at, normal, taken = _add(at, travel), (test.hit[3], test.hit[4]), _taken_for(test.hit, limit)
        taken_back = _sub(at, travel) if _length(travel) <= margin + EPSILON else at
        first_normal = first_normal if flags else normal
        floor_normal = normal if taken == r.FLOOR else floor_normal
        platform = int(test.hit[0]) if taken & (r.FLOOR | r.WALL) else platform
        flags |= taken
        on_floor, on_ceiling = flags & r.FLOOR != 0, flags & r.CEILING != 0
        held_down = on_ceiling and rising and not switches & r.SLIDE_ON_CEILING
        if taken and on_ceiling:
            mover = space.pieces[int(test.hit[0]), r.MOVER]
            sinking = _velocity_at(poses, mover, (test.hit[1], test.hit[2]), dt)[1]
            is_level = _length(_sub(normal, Y)) < STRAIGHT_DOWN
            if sinking > 0 and (is_level or motion[1] > 0 or not switches & r.SLIDE_ON_CEILING):
                pressed, velocity = True, (velocity[0], max(velocity[1], sinking))
        if not taken:
            rule, motion = r.FREE, NIL
            may_follow = keeps_speed and attempt == 0 and not (rising or on_floor)
            if may_follow and _taken_for(_test(space, at, snap).hit, limit) == r.FLOOR:
                rule, at, keeps_speed = r.FOLLOWS_SLOPE, test.start, False
                if old_normal[0] or old_normal[1]:
                    motion = _times(_unit(_slide(test.motion, old_normal)), abs(across[0]))
        elif on_floor and first_loose and _length(_sub(_unit(velocity), Y)) < STRAIGHT_DOWN:
            rule, at, velocity, motion = r.STOPS_ON_SLOPE, taken_back, NIL, NIL
        elif _is_nil(rest):
            rule, motion = r.ARRIVES, NIL
        elif switches & r.BLOCK_ON_WALL and flags & r.WALL and _dot(across, normal) <= 0:
            if on_floor:
                rule, motion = r.PRESSES_ON_WALL, rest
            elif was and not rising:
                rule, at, velocity, motion = r.STOPS_AT_WALL, taken_back, NIL, NIL
                lenient = True
            else:
                rule, motion = r.FALLS_ALONG_WALL, _slide((ZERO, rest[1]), normal)
        elif keeps_speed and flags == r.FLOOR and attempt == first_loose and _dot(motion, normal) < 0:
            left = abs(across[0]) - abs(travel[0]) - abs(last[0])
            rule, motion = r.KEEPS_SPEED, _times(_unit(_slide(rest, normal)), left)
        elif not ((stiff and on_floor) or held_down or pressed):
            rule, motion = r.SLIDES_ALONG, _slide(rest, normal)
            motion = motion if _dot(motion, velocity) > 0 else NIL
            if on_ceiling and switches & r.SLIDE_ON_CEILING:
                velocity = _slide(velocity, normal) if rising else (ZERO, velocity[1])
        elif held_down:
            rule, velocity, motion = r.STOPS_RISING, (velocity[0], ZERO), (rest[0], ZERO)
        else:
            rule, motion = r.IS_PRESSED if pressed else r.TRIES_AGAIN, rest
        last = travel if taken else last
        _record(
            log[count], (f32(r.SLIDE), f32(rule), f32(taken)), test, at, NIL if _is_nil(motion) else motion
        )
        count += 1
        if _is_nil(motion):
            break

    # A lenient snap that fails is followed by the usual one, which would only fail in the same way.
    if was and not flags & r.FLOOR and not rising:
        test = _test(space, at, snap)
        taken = _taken_for(test.hit, limit)
        if taken == r.FLOOR or (lenient and taken == r.WALL):
            taken, flags, floor_normal = r.FLOOR, flags | r.FLOOR, (test.hit[3], test.hit[4])
            platform = int(test.hit[0])
            at = at[0], at[1] + test.travel[1] if _length(test.travel) > margin else at[1]
        _record(log[count], (f32(r.LENIENT_SNAP if lenient else r.SNAP), ZERO, f32(taken)), test, at, NIL)
        count += 1
    if flags == r.WALL and _dot(across, first_normal) < 0:
        slid = _slide(velocity, first_normal)
        velocity = ZERO if _dot(across, slid) < 0 else slid[0], velocity[1]
    if flags & r.FLOOR and not rising:
        velocity = velocity[0], ZERO
    return count, at, velocity, flags | r.PRESSED * pressed, floor_normal, platform


@compiled(
    "(f4[:, ::1], i8[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f8, i8, f8, f8, f8, f8, f8, i8, i8, i8,"
    " f8, f8, f8, f8, f8, b1, f8, f8, i8, f8, f8)"
)
def move_and_slide(
    vertices: Table, pieces: Indices, bounds: Table, poses: Table, log: Table, room: float,
    kind: int, half_width: float, half_height: float,
    safe_margin: float, snap_length: float, limit: float, switches: int, max_slides: int, on_leave: int,
    dt: float, x: float, y: float, vx: float, vy: float, was: bool, normal_x: float, normal_y: float,
    carrier: int, trail_x: float, trail_y: float,
) -> tuple[int, int, float, float, float, float, float, float, int, float, float]:  # fmt: skip
    """Returns the number of tests in `log`, then the flags, position, velocity and floor normal, the piece
    that is now the platform, and the velocity that the body was given on leaving `carrier`, a row of `poses`.

    Only the pieces within `room` of the body's centre are used. If the frame needs more, the number is 0.
    """
    at, extent, margin = (f32(x), f32(y)), (f32(half_width), f32(half_height)), f32(safe_margin)
    padding, trail = max(margin, f32(r.LEAST_MARGIN)), (f32(trail_x), f32(trail_y))
    if len(poses):
        vertices, bounds = vertices.copy(), bounds.copy()
        _pose(vertices, pieces, bounds, poses, at, room, padding)
    indices, found, others = np.empty((3, len(pieces)), np.int64), 0, 0
    for piece in range(len(pieces)):
        if _is_within(_halves(bounds, piece), at, room):
            indices[0, found] = indices[1, others] = piece
            found, others = found + 1, others + int(pieces[piece, r.MOVER] != carrier)
    work = np.empty((MOST_CONTACTS + 3, 4), np.float32)
    space = Space(
        kind, extent, padding, vertices, pieces, bounds,
        indices[0][:found], indices[2], work[:2], work[2:-1], at, trail, work[-1],
    )  # fmt: skip
    without = Space(
        kind, extent, padding, vertices, pieces, bounds,
        indices[1][:others], indices[2], work[:2], work[2:-1], at, trail, work[-1],
    )  # fmt: skip
    space.strayed[0] = 0
    snap, old_normal = (ZERO, max(f32(snap_length), margin)), (f32(normal_x), f32(normal_y))
    carry, kept = _velocity_at(poses, carrier, at, f32(dt)), NIL
    count, at, velocity, flags, normal, platform = _move(
        space, without, poses, log, at, (f32(vx), f32(vy)), carry, f32(dt),
        was, old_normal, margin, snap, limit, switches, max_slides,
    )  # fmt: skip
    if not flags & (r.FLOOR | r.WALL) and carrier != r.NOTHING and on_leave != r.DO_NOTHING:
        kept = carry[0], min(carry[1], ZERO) if on_leave == r.ADD_UPWARD_VELOCITY else carry[1]
        velocity = _add(velocity, kept)
    if space.strayed[0] + max(half_width, half_height) + safe_margin + BOUNDS_SLOP > room:
        count = 0
    return (
        count, flags, float(at[0]), float(at[1]), float(velocity[0]), float(velocity[1]),
        float(normal[0]), float(normal[1]), platform, float(kept[0]), float(kept[1]),
    )  # fmt: skip
