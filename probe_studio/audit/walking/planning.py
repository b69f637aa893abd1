"""Where a walking audit starts the body, and what it holds down. Nothing here judges a frame."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from probe_studio.audit.progress import Progress
from probe_studio.audit.reachability import are_in_reach, exposed_faces
from probe_studio.audit.walking.gait import SETTLE, Gait
from probe_studio.audit.walking.ground import (
    Box,
    WalkableGround,
    Walkway,
    ends_at_wall,
    has_room,
    walkable_ground,
    without_platforms,
    without_wall_tops,
)
from probe_studio.common.errors import UserError
from probe_studio.controllers.step import Setup
from probe_studio.physics.clearance import cast_each
from probe_studio.physics.resting import rest_near
from probe_studio.physics.sweep import sweep_body
from probe_studio.runs.runner import is_real_game
from probe_studio.runs.spans import Flags, spans
from probe_studio.scene.player import Held
from probe_studio.scene.shape import POINT
from probe_studio.scene.vector import UP, Vec2

MOST_WALKED_FRAMES = 2_000_000  # To play this many takes some minutes.
_LINGER_FRAMES, _LINGER_SECONDS = 30, 0.5  # Pushing for the longer of these is enough for any event to show.
_OFFSETS = 0.0, 0.37, 0.71  # In strides. They are uneven, so that no size of tile falls in step with all.
_FEWER_OFFSETS, _MANY_LEGS = (0.0, 0.53), 8  # Fewer save time, in a game or on ground of more legs.
_LEG = 300  # Frames. Longer ground is walked in legs, so that a part can be walked again by itself.
_SLOWEST = 4  # A leg may take this many times as long as it would on the level.
_LONGEST_FALL = 300  # Frames. A walk may take this many more, for a fall off its end.
_DROP_SECONDS, _IDLE_SECONDS = 0.4, 0.4  # Standing still outlasts the usual coyote time.
_OVERHANG_INSET = 0.125  # In widths. A box jumps from a ledge with this much of its sole on it.
_ROUND_OVERHANG = 25.0  # Degrees. Round feet jump from where a ledge holds them at this angle.
_LEAST_SLOPE, _EQUALLY_STEEP = 1.0, 0.01  # Degrees.
_SEAMS_IN_FULL = 3  # Of one platform. Its other seams are tried from one offset, and only while moving.
_WALL_INSET, _LEDGE_INSET = 0.05, 0.6  # In widths of the body: how far from such an end a run may start.


class PlannedRun(NamedTuple):
    """The inputs are the most that is played. A run ends sooner once it has nothing more to show."""

    purpose: str  # One of "walk", "fill-in", "drop", "stand", "stand-and-jump", "jump" or "ride".
    start: Vec2
    inputs: tuple[Held, ...]
    walkway: Walkway | None = None
    until: float = math.nan  # The x that a walk is to reach.
    until_landing: bool = False  # The body is known to fall through the walkway, and is followed down.
    thorough: bool = False  # Other runs then try the ground that it flew over, or beside a refused jump.
    time: float = 0.0
    platform: Box | None = None  # A ride has the bounds of its platform at time 0.

    @property
    def direction(self) -> int:
        return self.inputs[-1].move

    @property
    def is_walk(self) -> bool:
        return self.purpose in ("walk", "fill-in")


def linger_of(setup: Setup) -> int:
    return max(_LINGER_FRAMES, round(_LINGER_SECONDS / setup.dt))


def idle_of(setup: Setup) -> Held:
    return Held(frames=SETTLE + math.ceil(_IDLE_SECONDS / setup.dt))


def plan_for(
    setup: Setup, gait: Gait, within: Box | None = None, progress: Progress = lambda _: None
) -> tuple[list[PlannedRun], WalkableGround]:
    """The runs on the ground that is still. Raises UserError if the level is too large."""
    setup = without_platforms(setup)
    _check_size(setup, gait, within)
    ground, planner = walkable_ground(setup, within, progress), Planner(setup, gait)
    if gait.rise and is_real_game(setup):
        ground = without_wall_tops(setup, ground, float(gait.jump[-1, 1]))
    runs = list[PlannedRun | None]()
    for walkway in ground.walkways:
        runs += [*planner.walks(walkway), *planner.stands(walkway)]
        if gait.rise:
            runs += [*planner.standing_jumps(walkway), *planner.jumps_through(walkway)]
            runs += [planner.wall_jump(walkway, direction) for direction in (1, -1)]
        progress(1.0)
    plan = [*filter(None, runs), *map(planner.drop_into, ground.pits)]
    # A jump at a platform starts from whatever is below that, which may be sealed off.
    reached = are_in_reach(setup.scene, setup.world.geometry, [np.array([each.start]) for each in plan])
    return list(compress(plan, reached)), ground


def _check_size(setup: Setup, gait: Gait, within: Box | None) -> None:
    geometry, units = setup.world.geometry, setup.scene.units
    faces = exposed_faces(geometry.faces_near(*within) if within else geometry.faces)
    ends = np.column_stack([faces.a[:, 0], faces.b[:, 0]])
    widths = -np.diff(ends.clip(within[0].x, within[1].x) if within else ends)[:, 0]
    length = float(np.where(faces.solid, widths.clip(0), np.abs(widths)).sum())
    if (frames := 2 * len(_OFFSETS) * length / gait.stride) > MOST_WALKED_FRAMES:
        size = f"{length * units.pixels_per_metre:,.0f} {units.symbol} of ground"
        raise UserError(
            f"this level has {size}, which is {frames:,.0f} frames of walking; the limit is "
            f"{MOST_WALKED_FRAMES:,}: walk a part of it, with --within or “Only in view”"
        )


class Planner:
    def __init__(self, setup: Setup, gait: Gait) -> None:
        setup = without_platforms(setup)
        self._geometry, self._capsule, self._gait = setup.world.geometry, setup.scene.capsule, gait
        self._skin, self._drop_frames = setup.probe.skin(setup.scene), math.ceil(_DROP_SECONDS / setup.dt)
        self._setup, self._idle = setup, idle_of(setup)

    def walks(self, walkway: Walkway) -> Iterator[PlannedRun | None]:
        """Both ways from each offset. The last lands first, since a body may lie deeper after a fall."""
        stride, run_up = self._gait.stride, (self._gait.run_up + 2) * self._gait.stride + self._capsule.width
        leg, is_game = max(_LEG * stride, 4 * run_up), is_real_game(self._setup)
        for direction in (1, -1):
            first, last = self._first_start(walkway, direction), walkway.end(direction)
            length = (last - first) * direction
            offsets = _FEWER_OFFSETS if is_game or length > _MANY_LEGS * leg else _OFFSETS
            for offset in offsets:
                # Each offset's legs meet at other places, and each leg begins with a run-up.
                joints = [0.0, *np.arange((1 - offset / 2) * leg, length - run_up, leg).tolist(), length]
                if is_game and offset == offsets[-1]:
                    joints = [0.0, length]  # A game's player may break into a sprint after any time.
                for begins, ends in pairwise(joints):
                    along = max(begins - run_up, 0.0) + offset * min(stride, length / 2)
                    until = last if ends == length else first + direction * ends
                    run = self.walk(
                        walkway, first + direction * along, direction, until, lands=offset == offsets[-1]
                    )
                    yield run and run._replace(thorough=not offset)

    def walk(
        self, walkway: Walkway, x: float, direction: int, until: float, *, lands: bool = False
    ) -> PlannedRun | None:
        if (start := self._rest(walkway.at(x))) is None:
            return None
        frames = _SLOWEST * math.ceil(abs(until - x) / self._gait.stride) + self._gait.run_up + _LONGEST_FALL
        inputs = Held(frames=self._drop_frames if lands else SETTLE), Held(direction, frames=frames)
        return PlannedRun("walk", self._above(start) if lands else start, inputs, walkway, until)

    def stands(self, walkway: Walkway) -> Iterator[PlannedRun | None]:
        """The body stands on the steepest part of each slope, and then jumps if it can."""
        for side in (1, -1):
            slopes = walkway.slopes * side * walkway.on_face
            # The arc between two faces of one hillside does not end the slope.
            for first, last in spans(walkway.slopes * side >= _LEAST_SLOPE):
                some = slopes[first : last + 1]
                steepest = first + np.flatnonzero(some >= max(some.max() - _EQUALLY_STEEP, _LEAST_SLOPE))
                if len(steepest):
                    yield self.stand(walkway, walkway.xs[steepest[len(steepest) // 2]], "stand")

    def standing_jumps(self, walkway: Walkway) -> Iterator[PlannedRun | None]:
        """From over each ledge, under each low roof, and from each sort of collider."""
        stretches = (*spans(self._is_under_roof(walkway)), *self._one_of_each_sort(walkway))
        spots = [walkway.xs[[first, last]].mean() for first, last in stretches]
        held = walkway.xs[(walkway.on_face > 0) | (np.abs(walkway.slopes) <= _ROUND_OVERHANG)]
        inset = min(self._capsule.is_box * _OVERHANG_INSET * self._capsule.width, walkway.length / 2)
        for direction in (1, -1) if len(held) else ():
            if not ends_at_wall(self._setup, walkway, direction):
                spots.append(held[-1 if direction > 0 else 0] - direction * inset)
        return (self.stand(walkway, x, "stand-and-jump") for x in dict.fromkeys(spots))

    def _one_of_each_sort(self, walkway: Walkway) -> Iterable[tuple[int, int]]:
        """A ground check's mask may lack a sort of collider. Those named alike but for numbers are of one."""
        firsts = np.flatnonzero(np.diff(walkway.owners, prepend=-1)).tolist()
        stretches = zip(firsts, [*(each - 1 for each in firsts[1:]), len(walkway.xs) - 1], strict=True)
        longest = {}
        for first, last in sorted(stretches, key=lambda each: each[1] - each[0]):
            collider = self._geometry.colliders[int(walkway.owners[first])]
            longest[re.sub(r"[\W\d]", "", collider.name), collider.one_way] = first, last
        return longest.values()

    def _is_under_roof(self, walkway: Walkway) -> Flags:
        heads = np.column_stack([walkway.xs, walkway.ys + self._capsule.height])
        roofs = cast_each(self._geometry, POINT, heads, UP, float(self._gait.jump[-1, 1]))
        under: Flags = (roofs.owner >= 0) & (self._geometry.one_way[roofs.owner] == 0)
        return under

    def stand(self, walkway: Walkway, x: float, purpose: str) -> PlannedRun | None:
        start, jump = self._rest(walkway.at(x)), self._jump_keys(0) if self._gait.rise else ()
        return start and PlannedRun(purpose, start, (self._idle, *jump), walkway, thorough=True)

    def drop_into(self, pit: Vec2) -> PlannedRun:
        return PlannedRun(
            "drop",
            self._above(pit + (0.0, self._skin)),
            (Held(frames=self._drop_frames + 2 * linger_of(self._setup)),),
        )

    def wall_jump(self, walkway: Walkway, direction: int) -> PlannedRun | None:
        if not ends_at_wall(self._setup, walkway, direction):
            return None
        start = self._rest(walkway.at(self._first_start(walkway, -direction)))
        return start and self._jump(start, direction, 1)

    def jumps_through(self, walkway: Walkway) -> Iterator[PlannedRun]:
        """Up through a one-way platform from the ground below: at its middle, its ends and its seams."""
        one_way, width = self._geometry.one_way[walkway.owners.astype(np.int64)] > 0, self._capsule.width
        for first, last in spans(one_way):
            xs, owners = walkway.xs[first : last + 1], walkway.owners[first : last + 1]
            seams = xs[np.flatnonzero(np.diff(owners))].tolist()
            ends = float(xs[0]) + width / 2, float(xs[-1]) - width / 2
            some = seams[:: math.ceil(len(seams) / _SEAMS_IN_FULL) or 1]
            spots = [sum(ends) / 2, *ends, *(x + side * width / 4 for x in some for side in (-1, 0, 1))]
            aims = [(x, direction) for x in spots for direction in (0, 1, -1)]
            aims += [(x + direction * width / 4, direction) for x in seams for direction in (1, -1)]
            for x, direction in dict.fromkeys(aims):
                yield from self._jump_to(walkway.at(x), direction)

    def _jump_to(self, target: Vec2, direction: int) -> Iterator[PlannedRun]:
        jump, run_up = self._gait.jump, self._gait.run_up + 1 if direction else 0
        below = self._floor_under(target)
        if below is None or target.y - below.y > jump[-1, 1] + self._capsule.height:
            return
        # The body meets the target as its feet come up to it, and again as the jump runs out.
        rises = target.y - below.y - self._capsule.radius, math.inf
        for across in dict.fromkeys(
            direction * float(np.interp(rise, jump[:, 1], jump[:, 0])) for rise in rises
        ):
            lead = direction * (run_up + 1) * self._gait.stride / 2
            if start := self._floor_under(target - (across + lead, 0.0)):
                yield self._jump(start, direction, run_up)

    def _jump(self, start: Vec2, direction: int, run_up: int) -> PlannedRun:
        lead = [Held(direction, frames=run_up)] if run_up else []
        return PlannedRun("jump", start, (Held(frames=SETTLE), *lead, *self._jump_keys(direction)))

    def _jump_keys(self, direction: int) -> tuple[Held, Held]:
        """Jump is held to the top, since a tap jumps lower in many games."""
        rise = self._gait.rise
        return Held(direction, True, rise), Held(direction, frames=2 * rise + 2 * linger_of(self._setup))

    def _floor_under(self, point: Vec2) -> Vec2 | None:
        clear = point - (0.0, self._capsule.radius / 2)
        # Of the rests that a jump could start from, the nearest to the middle of its range.
        reach = float(self._gait.jump[-1, 1]) + self._capsule.height
        for depth in (reach / 2, reach):
            rest = rest_near(self._geometry, self._capsule, point - (0.0, depth))
            if rest and point.y - reach <= rest.y < clear.y and has_room(self._setup, np.array([rest]))[0]:
                return rest + (0.0, self._skin)
        return None

    def _first_start(self, walkway: Walkway, direction: int) -> float:
        inset = (
            _WALL_INSET if ends_at_wall(self._setup, walkway, -direction) else _LEDGE_INSET
        ) * self._capsule.width
        return walkway.end(-direction) + direction * min(inset, walkway.length / 2)

    def _rest(self, near: Vec2) -> Vec2 | None:
        rest = rest_near(self._geometry, self._capsule, Vec2(float(near.x), near.y))
        return rest + (0.0, self._skin) if rest and abs(rest.y - near.y) <= self._capsule.radius else None

    def _above(self, rest: Vec2) -> Vec2:
        """Where to drop the body from, under whatever is overhead."""
        height = self._capsule.height / 4
        _, hit = sweep_body(self._geometry, self._capsule.at(rest), UP, 2 * height)
        return rest + (0.0, hit.distance / 2 if hit else height)
