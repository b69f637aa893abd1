"""The runs of a walk that ride the platforms: when each starts, where, and what it holds down."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from probe_studio.audit.union_find import connected
from probe_studio.audit.walking.gait import SETTLE, Gait
from probe_studio.audit.walking.ground import Box, has_room
from probe_studio.audit.walking.planning import PlannedRun, idle_of, linger_of
from probe_studio.controllers.step import Setup
from probe_studio.physics.geometry import Geometry
from probe_studio.physics.resting import rest_near
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.runs.spans import spans
from probe_studio.runs.terrain import LIP, is_floor
from probe_studio.scene.model import Floats
from probe_studio.scene.player import Held
from probe_studio.scene.vector import Vec2

_SAMPLES = 64  # Times of a cycle that are looked at, beside as many of its keys.
_LONGEST_STAND, _MOST_STANDS = 15.0, 8  # Seconds of one run, and the runs among which a cycle is shared.
_FOOTHOLDS = 7  # Places across a platform.
_INSET, _STEP_ACROSS = 0.6, 1.5  # Widths of the body: a start from an end, and the way on to other ground.
_MOST_MEETINGS = 4  # For each end of a platform.


class _Deck(NamedTuple):
    """Colliders that touch and move as one, as the tiles of a game's platform do."""

    owners: list[int]
    alone: Geometry  # The deck with no level around it.


def rides_for(setup: Setup, gait: Gait, within: Box | None) -> Iterator[list[PlannedRun]]:
    """The runs of each platform. One that the body can never stand on has none."""
    geometry = setup.world.geometry
    for deck in decks_of(geometry, within):
        rider = _Rider(setup, gait, _Deck(deck, Geometry(tuple(geometry.colliders[each] for each in deck))))
        yield [*rider.stands(), *rider.walks_and_jumps(), *rider.steps_on_and_off()]


def decks_of(geometry: Geometry, within: Box | None = None) -> Iterator[list[int]]:
    """The groups of moving colliders that touch and move as one."""
    import shapely

    if not geometry.platforms:
        return
    owners = geometry.platforms_near(*within) if within else geometry.platforms.owners.tolist()
    colliders, boxes = [geometry.colliders[each] for each in owners], geometry.bounds[owners]
    outlines = np.asarray(shapely.box(*boxes.T))
    touching = shapely.STRtree(outlines).query(outlines, "dwithin", NOTICEABLE).T.tolist()
    pairs = ((one, other) for one, other in touching if colliders[one].motion == colliders[other].motion)
    for group in connected(len(owners), pairs):
        yield [owners[each] for each in group]


class _Rider:
    def __init__(self, setup: Setup, gait: Gait, deck: _Deck) -> None:
        self._setup, self._gait, self._deck, self._body = setup, gait, deck, setup.scene.capsule
        self._lead = deck.alone.colliders[0]
        assert self._lead.motion
        self._motion, bounds = self._lead.motion, deck.alone.bounds
        self._home = Vec2(*bounds[:, :2].min(axis=0).tolist()), Vec2(*bounds[:, 2:].max(axis=0).tolist())
        keys = [each.seconds for each in self._motion.keys]
        even = np.linspace(0, self._motion.duration, _SAMPLES + 1)
        self._times = np.unique([*even, *keys[:: math.ceil(len(keys) / _SAMPLES)]]).tolist()

    def stands(self) -> Iterator[PlannedRun]:
        """All through the cycle, and a little into the next, since a platform may jolt as it starts again."""
        dt, whole = self._setup.dt, self._motion.duration + linger_of(self._setup) * self._setup.dt
        count = min(math.ceil(whole / _LONGEST_STAND), _MOST_STANDS)
        seconds = min(whole / count, _LONGEST_STAND)
        for leg in range(count):
            begins = leg * whole / count
            # At first the platform may be on edge, or inside a wall.
            for time in (begins, *(each for each in self._times if begins < each < begins + seconds)):
                if spots := self._footholds(time := self._on_a_frame(time)):
                    frames = SETTLE + math.ceil((begins + seconds - time) / dt)
                    # The middle of a platform that turns hardly moves.
                    for place in {len(spots) // 2, *(0, len(spots) - 1) * self._motion.turns}:
                        yield self._run(spots[place], time, Held(frames=frames))
                    break

    def walks_and_jumps(self) -> Iterator[PlannedRun]:
        gait, idle = self._gait, idle_of(self._setup)
        for phase in self._phases():
            time = self._before(phase, idle.frames)
            if gait.rise and (spots := self._footholds(time)):
                flight = Held(jump=True, frames=gait.rise), Held(frames=2 * gait.rise + idle.frames)
                yield self._run(spots[len(spots) // 2], time, idle, *flight)
            if len(spots := self._footholds(time := self._before(phase, idle.frames // 2))) > 1:
                # The run-up is not made good, which leaves room to stop.
                frames = max(math.floor((spots[-1].x - spots[0].x) / gait.stride), 1)
                for start, direction in ((spots[0], 1), (spots[-1], -1)):
                    yield self._run(start, time, Held(frames=SETTLE), Held(direction, frames=frames))

    def steps_on_and_off(self) -> Iterator[PlannedRun]:
        gait, across = self._gait, _STEP_ACROSS * self._body.width
        frames = math.ceil(across / gait.stride) + gait.run_up // 2 + 1
        for side in (1, -1):
            for meeting in self._meetings(side):
                time = self._before(meeting, SETTLE + frames // 2)
                shore = self._shore(meeting, side)
                rest = shore and self._rest(self._setup.at(time), shore)
                starts = [(each, side) for each in self._footholds(time)[::-side][:1]]
                for start, direction in starts + ([(rest, -side)] if rest else []):
                    # The keys outlast a stop at a lip, for as long as there is ground to walk on beyond it.
                    keys = Held(frames=SETTLE), Held(direction, frames=frames + linger_of(self._setup))
                    yield self._run(start, time, *keys)._replace(until=start.x + direction * across)

    def _run(self, rest: Vec2, time: float, *inputs: Held) -> PlannedRun:
        start = rest + (0.0, self._setup.probe.skin(self._setup.scene))
        return PlannedRun("ride", start, inputs, time=time, platform=self._home)

    def _phases(self) -> list[float]:
        """The times at which an end of the platform is quickest in each direction, and one of a pause."""
        times, (left, _), (right, top) = np.array(self._times), *self._home
        if len(times) < 2:
            return [0.0]
        home, middles = self._lead.pose_at(0.0).inverse, (times[1:] + times[:-1]) / 2
        ends = home.apply_to_all(np.array([(left, top), (right, top)]))
        # The last time is taken just short, since the cycle starts again there.
        places = [
            self._lead.pose_at(min(each, times[-1] - 1e-9)).apply_to_all(ends).ravel() for each in times
        ]
        speeds = np.diff(places, axis=0) / np.diff(times)[:, None]
        quickest = [_middle_of_best(each) for each in (*speeds.T, *-speeds.T) if each.max() > NOTICEABLE]
        stillness = -np.abs(speeds).max(axis=1)
        paused = [_middle_of_best(stillness)] * bool(stillness.max() >= -NOTICEABLE)
        return sorted(set(middles[quickest + paused].tolist()))

    def _meetings(self, side: int) -> list[float]:
        """For each time that this end comes to other ground, the moment at which the two are most level."""
        steps = np.full(len(self._times), math.inf)
        for index, time in enumerate(self._times):
            if shore := self._shore(time, side):
                # A pause comes first, since a lift that stops too high is level only as it goes by.
                moves = self._lead.displacement(shore, time, time + self._setup.dt).length > ROUNDING
                steps[index] = abs(shore.y - self._footholds(time, side)[0].y) + self._body.height * moves
        # A visit may last from the end of one cycle into the next.
        order = np.roll(np.arange(len(steps)), -int(steps.argmax()) * self._motion.repeat)
        visits = (order[first : last + 1] for first, last in spans(np.isfinite(steps[order])))
        times = [self._times[each[_middle_of_best(-steps[each])]] for each in visits]
        return times[:: math.ceil(len(times) / _MOST_MEETINGS) or 1]

    def _shore(self, time: float, side: int) -> Vec2 | None:
        """Where the body can stand just beyond that end, on other ground that is about level with it."""
        body, posed, bounds = self._body, self._setup.at(time), self._deck.alone.at(time).bounds
        edge = float(bounds[:, 2].max() if side > 0 else bounds[:, 0].min())
        low, high = float(bounds[:, 1].min()), float(bounds[:, 3].max()) + body.height
        beside = posed.world.geometry.faces_near((edge - body.radius, low), (edge + body.radius, high))
        if set(beside.owners.tolist()) <= set(self._deck.owners) or not (ends := self._footholds(time, side)):
            return None
        rest = self._rest(posed, Vec2(edge + side * _INSET * body.width, ends[0].y))
        return rest if rest and abs(rest.y - ends[0].y) <= LIP * body.height else None

    def _footholds(self, time: float, only_side: int = 0) -> list[Vec2]:
        """Where the body can stand on the platform's lowest floor, from left to right."""
        alone, posed, body = self._deck.alone.at(time), self._setup.at(time), self._body
        (left, bottom), right = alone.bounds[:, :2].min(axis=0).tolist(), float(alone.bounds[:, 2].max())
        inset = min(_INSET * body.width, (right - left) / 2)
        xs = np.unique(np.linspace(left + inset, right - inset, _FOOTHOLDS)).tolist()
        rests = (rest_near(alone, body, Vec2(x, bottom)) for x in (xs[::-only_side][:1] if only_side else xs))
        return [each for each in rests if each and _is_firm(posed, each)]

    def _rest(self, posed: Setup, near: Vec2) -> Vec2 | None:
        rest = rest_near(posed.world.geometry, self._body, near)
        is_near = rest and abs(rest.y - near.y) <= self._body.radius
        return rest if rest and is_near and _is_firm(posed, rest) else None

    def _before(self, time: float, frames: int) -> float:
        """So many frames earlier, or at the same point of a later cycle."""
        earlier, duration = time - frames * self._setup.dt, self._motion.duration
        return self._on_a_frame(earlier % duration if self._motion.repeat and duration else max(earlier, 0.0))

    def _on_a_frame(self, time: float) -> float:
        """A game can start a run only on one of its own frames."""
        return round(round(time / self._setup.dt) * self._setup.dt, 9)


def _is_firm(posed: Setup, soles: Vec2) -> bool:
    body = posed.scene.capsule.at(soles)
    contacts = posed.world.geometry.contacts(body.parts[0].shape, body.feet, ROUNDING)
    is_held = any(is_floor(posed, each.normal, each.face.collider) for each in contacts)
    return is_held and bool(has_room(posed, np.array([soles]))[0])


def _middle_of_best(values: Floats) -> int:
    """The middle of the longest stretch that has the greatest value."""
    first, last = max(spans(values >= values.max() - NOTICEABLE), key=lambda each: each[1] - each[0])
    return (first + last) // 2
