"""What went wrong in a run, from its raw positions, keys and grounded flag, with shapely alone.

Nothing here touches the kernel, or what the product measures of a frame. The level is grown by the body, so
that the soles are a point, and what they can stand on is the top of the grown level.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely

from tests.support.oracle import shape_of

LIP = 0.1  # Of the body's height, as the manual defines a lip.
_SPARE = 5e-4  # Metres.


class Symptom(NamedTuple):
    """For each frame. `seen` is enough to bear a finding out, and `plain` is enough to call for one."""

    seen: np.ndarray
    plain: np.ndarray
    size: float  # What a fix must lower: frames, changes of the flag, metres, or a leap in speed.


def stretches(flags):
    edges = np.flatnonzero(np.diff(flags.astype(int), prepend=0, append=0))
    return edges.reshape(-1, 2).tolist()


def lasting(flags, count):
    kept = np.zeros(len(flags), bool)
    for first, end in stretches(flags):
        kept[first:end] = end - first >= count
    return kept


def _outlines(body):
    """The body's convex parts about its soles, feet first. It fits under a roof of just its height."""
    half, height = body.width / 2, body.height - _SPARE
    if body.shape == "box":
        return [shapely.box(-half, 0, half, height)]
    circles = [shapely.Point(0, min(each, height - half)).buffer(half, quad_segs=24) for each in body.spheres]
    return circles if body.shape == "spheres" else [circles[0], shapely.union_all(circles).convex_hull]


def _grown(colliders, parts):
    pieces = []
    for collider in colliders:
        points = np.vstack([collider.points, collider.points[:1]]) if collider.closed else collider.points
        for corners in (shapely.get_coordinates(part) for part in parts):
            sums = np.hstack([points[:-1, None] - corners, points[1:, None] - corners])
            pieces += list(shapely.convex_hull(shapely.multipoints(sums)))
            pieces += [
                shapely.transform(shape_of(collider), lambda at, by=corners[0]: at - by)
            ] * collider.closed
    return shapely.union_all(pieces)


def _edges(grown):
    rings = [
        shapely.get_coordinates(each)
        for each in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(grown)))
    ]
    return np.vstack([np.empty((0, 4)), *(np.hstack([each[:-1], each[1:]]) for each in rings)])


class Oracle:
    def __init__(self, scene, floor_angle, rest, dt):
        body, self.rest, self.dt = scene.capsule, rest, dt
        self.width, self.height, self.radius = body.width, body.height, body.width / 2
        self.steepest, parts = math.tan(math.radians(floor_angle)), _outlines(body)
        solids = [each for each in scene.colliders if not each.one_way]
        self.solids = shapely.STRtree([shape_of(each) for each in solids])
        self.blocked = _grown(solids, parts)
        self.rim = self.blocked.boundary
        shapely.prepare([self.blocked, self.rim])
        shelves = _edges(_grown([each for each in scene.colliders if each.one_way], parts[:1]))
        edges = np.vstack([_edges(self.blocked), shelves])
        is_top = edges[:, 0] - edges[:, 2] > 1e-9
        self.tops, self.is_shelf = edges[is_top], (np.arange(len(edges)) >= len(edges) - len(shelves))[is_top]

    def floor(self, xs, ys):
        """The height and the gradient of the highest top under each point, and whether that is one-way."""
        right, high, left, low = self.tops.T
        gradients, xs = (high - low) / (right - left), np.asarray(xs)[:, None]
        heights = low + gradients * (xs - left)
        heights = np.where((left <= xs) & (xs <= right) & (heights <= np.asarray(ys)[:, None]), heights, -1e9)
        top = heights.argmax(axis=1)
        return heights.max(axis=1), gradients[top], self.is_shelf[top]

    def runs_on(self, x, y, to, step, steepest):
        """Does floor lead from the point to that x, with at most `step` of steeper rises and drops?"""
        for ahead in np.linspace(x, to, 2 + int(abs(to - x) / self.width * 40))[1:].tolist():
            by_slope = abs(ahead - x) * steepest
            [height], _, _ = self.floor([ahead], [y + by_slope + step])
            if (step := step - max(abs(height - y) - by_slope, 0)) < 0:
                return False
            x, y = ahead, height
        return True

    def symptoms(self, frames):
        run = _Run(self, frames)
        return {
            "airborne": run.airborne(),
            "floating": run.floating(),
            "flickering": run.flickering(),
            "stalled": run.stalled(),
            "hanging": run.hanging(),
            "sliding": run.sliding(),
            "sunk": run.sunk(),
            "through": run.through(),
            "refused": run.refused(),
            "in the air on the ground": run.missing_the_ground(),
            "grounded in the air": run.standing_on_nothing(),
            "jolting": run.jolting(),
            "lurching": run.lurching(),
            "on a wall that is not there": run.on_no_wall(frames["wall_flag"]),
        }


def _counted(seen, plain):
    return Symptom(seen, plain, float(seen.sum()))


class _Run:
    def __init__(self, oracle, frames):
        self.oracle, self.path, self.flag = oracle, frames["position"], frames["grounded"]
        self.move, self.jump = frames["move"].astype(int), frames["jump"]
        (self.xs, self.ys), points = self.path.T, shapely.points(self.path)
        self.steps, self.frames = np.diff(self.path, axis=0, prepend=self.path[:1]), np.arange(len(frames))
        # Soles that are sunk are taken out by the shortest way, to find what is under them.
        inside, out = shapely.intersects(oracle.blocked, points), self.path.copy()
        exits = shapely.get_coordinates(shapely.shortest_line(oracle.rim, points[inside]))[::2]
        out[inside] += 1.01 * (exits - out[inside])
        self.depth = np.hypot(*(out - self.path).T) / 1.01
        self.heights, self.gradients, self.on_shelf = oracle.floor(
            out[:, 0], out[:, 1] + 0.02 * oracle.radius
        )
        self.gaps, self.is_floor = self.ys - self.heights, np.abs(self.gradients) <= oracle.steepest
        self.is_gentle = np.abs(self.gradients) <= 0.9
        self.touching = self.gaps <= oracle.rest * np.hypot(1, self.gradients.clip(-2, 2)) + 0.002
        self.still = np.hypot(*self.steps.T) < 0.3 * oracle.radius * oracle.dt
        self.pressed = self.jump & ~np.roll(self.jump, 1)
        # A jump, or the drop that begins a run, lasts until the body is down on a floor again.
        down, self.in_flight = self.touching & self.is_floor & self.flag, np.zeros(len(frames), bool)
        self.in_flight[: 1 + np.append(down, True).argmax()] = True
        down = lasting(down & ~(self.on_shelf & (self.steps[:, 1] > 0.01 * oracle.radius)), 3)
        for first in np.flatnonzero(self.pressed).tolist():
            self.in_flight[first : first + 3 + np.append(down[first + 2 :], True).argmax()] = True

    def count(self, seconds):
        return round(seconds / self.oracle.dt)

    def none(self):
        return np.zeros(len(self.path), bool)

    def flights(self, off, *, plainly=False):
        """Of the stretches that are `off` the ground, those that left a floor which runs on beneath them."""
        flags, oracle = self.none(), self.oracle
        floor = (1e-3, 0.9) if plainly else (LIP * oracle.height, oracle.steepest)
        for first, end in stretches(off & ~self.in_flight):
            left = max(self.frames[:first][self.touching[:first]], default=None)
            if left is not None and not self.in_flight[left + 1 : first].any():
                if plainly and not self.touching[max(left - 4, 0) : left].all():  # It bounced as it landed.
                    continue
                left = left - 1 if left and self.touching[left - 1] else left
                beyond = np.sign(self.xs[first] - self.xs[left]) * oracle.width / 2 * plainly
                flags[first:end] = oracle.runs_on(
                    self.xs[left], self.heights[left], self.xs[first] + beyond, *floor
                )
        return flags

    def airborne(self):
        return _counted(self.flights(~self.flag), lasting(self.flights(~self.flag, plainly=True), 3))

    def floating(self):
        """It goes by the feet alone, so a longer reach cannot hide it."""
        seen = self.flights(self.gaps > self.oracle.rest * 1.5 + 0.05 * self.oracle.radius)
        return _counted(seen, self.none())

    def flickering(self):
        changes = (
            (self.flag != np.roll(self.flag, 1))
            & (self.frames > 0)
            & ~np.convolve(self.pressed, [1, 1], "full")[:-1].astype(bool)
        )
        nearby = np.convolve(changes, np.ones(17))[8:-8]
        return Symptom(changes & (nearby >= 3), changes & (nearby >= 6) & self.touching, float(changes.sum()))

    def stalled(self):
        """A key is held and the way is open, but the body goes much more slowly than it did."""
        oracle, onward = self.oracle, self.steps[:, 0] * self.move
        slow = (
            (self.move != 0)
            & (onward <= 0.6 * np.maximum.accumulate(onward))
            & (self.gaps < oracle.radius / 2)
        )
        slow &= np.convolve(self.move != 0, np.ones(4))[:-3] == 4

        def where_open(flags, widths):
            flags, known = flags.copy(), {}
            for index in np.flatnonzero(flags).tolist():
                x, ahead = self.xs[index], self.move[index] * (2 * oracle.rest + widths * oracle.width)
                if (key := (round(x, 3), ahead)) not in known:
                    known[key] = oracle.runs_on(x, self.heights[index], x + ahead, LIP * oracle.height, 0.9)
                flags[index] = known[key]
            return flags

        stopped = lasting(slow & self.still & self.touching & self.is_gentle, self.count(0.2))
        # A gap of just the body's height may stop it or not.
        ahead = self.xs + self.move * oracle.width / 8, self.ys + oracle.width / 8
        stopped &= ~shapely.intersects_xy(oracle.blocked, *ahead)
        return _counted(where_open(slow, 0.05), where_open(stopped, 0.75))

    def on_no_wall(self, flag):
        oracle, seen = self.oracle, flag.copy()
        for index in np.flatnonzero(flag & self.move.astype(bool) & ~self.still).tolist():
            x, y, aside = self.xs[index], self.ys[index], self.move[index] * 3 * oracle.rest
            seen[index] = not shapely.intersects_xy(oracle.blocked, x + aside, y + abs(aside))
        return _counted(seen & ~self.still, self.none())

    def hanging(self):
        is_held = self.still & (~self.flag | ~self.touching | ~self.is_floor | (self.depth > 1e-3))
        in_the_air = self.still & np.where(
            self.flag, self.gaps > self.oracle.radius, ~(self.touching & self.is_floor)
        )
        return _counted(lasting(is_held, 10), lasting(in_the_air, self.count(0.45)))

    def sliding(self):
        across = np.abs(self.steps[:, 0])
        idle = (self.move == 0) & (self.gaps < self.oracle.rest * 2 + self.oracle.radius / 10) & self.is_floor
        seen = lasting(idle & (across > 0.01 * self.oracle.radius * self.oracle.dt), 5)
        on_a_face = np.abs(self.gradients - np.roll(self.gradients, 1)) < 1e-6
        gains = (across >= 0.99 * np.roll(across, 1)) & (across > self.oracle.radius * self.oracle.dt / 5)
        return Symptom(seen, lasting(seen & gains & on_a_face, self.count(0.25)), float(across[seen].sum()))

    def sunk(self):
        seen = self.depth > 2e-4
        return Symptom(seen, self.depth > 0.05 * self.oracle.radius, float(self.depth.max()))

    def through(self):
        oracle, flags = self.oracle, self.none()
        middles = self.path + (0, oracle.height / 2)
        moves = shapely.linestrings(np.stack([middles[:-1], middles[1:]], 1))
        flags[1 + oracle.solids.query(moves, "crosses")[0]] = True
        # The soles were over a one-way top, and are well under it before they have passed its end.
        for index in np.flatnonzero(self.on_shelf[:-1] & ~self.on_shelf[1:]).tolist():
            later = slice(index + 1, index + 12)
            tops, gradients, is_shelf = oracle.floor(
                self.xs[later], np.full_like(self.xs[later], self.ys[index] + 0.01)
            )
            is_over = np.logical_and.accumulate(is_shelf & (np.abs(gradients) <= 1))
            flags[index + 1] |= (is_over & (tops - self.ys[later] > oracle.radius / 2)).any()
        return _counted(flags, flags)

    def refused(self):
        seen, plain, oracle = self.none(), self.none(), self.oracle
        for index in np.flatnonzero(self.pressed & np.roll(self.touching & self.is_floor, 1)).tolist():
            x, y = self.path[index - 1]
            has_room = not shapely.intersects_xy(oracle.blocked, x, y + oracle.radius / 2)
            seen[index] = (
                has_room and self.gaps[index : index + self.count(0.3)].max() < self.gaps[index - 1] + 0.01
            )
            plain[index] = (
                seen[index] and self.still[index - 5 : index + 9].all() and abs(self.gradients[index]) < 0.8
            )
        return _counted(seen, plain)

    def missing_the_ground(self):
        seen = ~self.flag & self.touching & self.is_floor
        return _counted(seen, lasting(seen & self.still & (np.abs(self.gradients) < 0.01), 10))

    def standing_on_nothing(self):
        seen = self.flag & ((self.gaps > self.oracle.rest + 0.01) | ~self.is_floor)
        return _counted(seen, lasting(self.flag & (self.gaps > 3 * self.oracle.radius), 5))

    def jolting(self):
        """One frame rises or drops by more than its neighbours, or the feet hop off the ground."""
        rises = self.steps[:, 1]
        odd = np.minimum(np.abs(rises - np.roll(rises, 1)), np.abs(rises - np.roll(rises, -1)))
        jerks = (odd > 0.15 * self.oracle.radius) & (np.abs(rises) > np.abs(np.roll(rises, 1)))
        hops = self.flag & (np.diff(self.gaps, prepend=np.inf) > 1e-3) & (rises > 0)
        return _counted((jerks & ~self.pressed) | (hops & ~self.in_flight), self.none())

    def lurching(self):
        speeds = np.hypot(*self.steps.T) / self.oracle.dt
        gains = (speeds - np.roll(speeds, 2)) * (
            (self.frames > 2) & ~self.pressed & ~np.roll(self.pressed, 1)
        )
        # A change of key accounts for any gain in speed across, but not for a faster fall.
        keyed, falls = np.convolve(self.move != np.roll(self.move, 1), [1, 1])[:-1] > 0, -self.steps[:, 1]
        gains[keyed] = np.minimum(gains, (falls - np.roll(falls, 2)) / self.oracle.dt)[keyed]
        return Symptom(gains > 8 * self.oracle.radius, self.none(), float(gains.max()))
