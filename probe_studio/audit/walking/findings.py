"""Occurrences merged into findings, each with its cause and a short replay that has been tried."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.audit.progress import Progress
from probe_studio.audit.union_find import connected
from probe_studio.audit.walking.gait import SETTLE, Gait
from probe_studio.audit.walking.occurrences import Occurrence, platform_of, positions_during
from probe_studio.controllers.step import Setup
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes import cause_of
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.causes.reasons import reason
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import Frames, inputs_of, position_at
from probe_studio.runs.run import Run
from probe_studio.runs.runner import is_real_game, run_scripts
from probe_studio.runs.scripts import Script
from probe_studio.runs.terrain.lips import blocking_lip
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.model import Floats
from probe_studio.scene.player import Held, Input, packed
from probe_studio.scene.vector import Vec2

_LEAD, _TAIL, _LONGEST_SHOWN = 20, 10, 60  # A short replay's frames before its event, after it, and of it.
_DELAY = 1.7  # Seconds. It is uneven, so that no usual period falls in step with it.
_HALVINGS = 5
_ONE_SPOT = 0.25  # Radii. A shorter extent is only the scatter of where frames ended.


def same_place(setup: Setup, gait: Gait) -> float:
    """Events that begin this near to each other are at one place. It is in metres."""
    return setup.scene.capsule.width + 2 * gait.stride


def by_place(occurrences: Sequence[Occurrence], gap: float) -> list[list[Occurrence]]:
    """Occurrences of a kind are grouped if they begin together, or one goes on where another was going."""
    import shapely

    if not occurrences:
        return []
    kinds = np.array([each.event.kind for each in occurrences])
    directions = np.array([each.direction for each in occurrences])
    starts = np.array([each.positions[0] for each in occurrences])
    lines = [shapely.LineString(np.vstack([each.positions, each.positions[-1]])) for each in occurrences]
    one, other = shapely.STRtree(lines).query(np.asarray(shapely.points(starts)), "dwithin", gap)
    together = np.hypot(*(starts[one] - starts[other]).T) <= gap
    joined = (kinds[one] == kinds[other]) & (together | (directions[one] == directions[other]))
    pairs = zip(one[joined].tolist(), other[joined].tolist(), strict=True)
    firsts = dict[tuple[str, int], int]()
    alike = [
        (firsts.setdefault((each.event.kind, id(each.platform)), index), index)
        for index, each in enumerate(occurrences)
        if each.comes_of_reshaping or each.platform
    ]
    return [
        [occurrences[index] for index in group] for group in connected(len(occurrences), [*pairs, *alike])
    ]


def merged(setup: Setup, group: Sequence[Occurrence]) -> Finding:
    """The finding has no cause and no replay yet, since those take more runs."""
    kind, positions = group[0].event.kind, np.unique(np.vstack([each.positions for each in group]), axis=0)
    start, end, worst = (
        Vec2(*each.tolist()) for each in (positions[0], positions[-1], _simplest(group).positions[0])
    )
    amount = float(np.hypot(*np.ptp(positions, axis=0)))
    amount *= amount > _ONE_SPOT * setup.scene.capsule.radius
    return Finding(
        kind,
        start,
        end,
        worst,
        amount,
        "",
        f"{EVENT_KINDS[kind].meaning}.",
        "",
        worst,
        np.empty((0, 4)),
        positions,
    )


def explained(
    setup: Setup, gait: Gait, groups: Sequence[Sequence[Occurrence]], progress: Progress
) -> list[Finding]:
    """Each group's shortest replay is tried first. Those that miss their event get a longer one.

    Of a real game, a finding that no replay shows is left without one.
    """
    gap, is_game = same_place(setup, gait), is_real_game(setup)
    findings = [merged(setup, group) for group in groups]
    findings = [each._replace(marks=_marks(setup, each.positions, gap)) for each in findings]
    replays = [_attempts(setup, group, gait, round(_DELAY / setup.dt) * is_game) for group in groups]
    waiting = list(range(len(groups)))
    while wave := {index: attempt for index in waiting if (attempt := next(replays[index], None))}:
        runs = run_scripts(setup, [script for script, _ in wave.values()], replaying=True)
        for (index, (_, at)), run in zip(wave.items(), runs, strict=True):
            if (tried := confirmed(findings[index]._replace(worst=at), run, gap / 2)).replay:
                findings[index] = tried
            progress((index + 1) / len(groups) if len(wave) == len(groups) else 1.0)
        waiting = [index for index in wave if findings[index].replay is None]
    for index, (event, start, frames, *_) in enumerate(map(_simplest, groups)):
        if findings[index].replay is None and not is_game:
            cause = Cause((reason("unrepeatable"),), setup.scene.units, event.first)
            findings[index] = findings[index]._replace(
                cause=cause, replay=Script(start, packed(inputs_of(frames)), time=_start_time(frames))
            )
    return findings


def _attempts(
    setup: Setup, group: Sequence[Occurrence], gait: Gait, delay: int
) -> Iterator[tuple[Script, Vec2]]:
    """Replays, each with where its event should begin. `delay` is 0 where no enemy can be in the way.

    An enemy or a hazard may spoil a replay, so one comes from elsewhere, and another waits for it to pass.
    """
    simplest = _simplest(group)
    scripts, at = list(_replays(setup, simplest, gait)), Vec2(*simplest.positions[0].tolist())
    whole = next(each for each in scripts if each.start == simplest.start)
    # A game's replay costs a process, and a longer short one seldom helps.
    yield from ((each, at) for each in (dict.fromkeys((scripts[0], whole)) if delay else scripts))
    if delay:
        other = max(group, key=lambda each: (each.start - simplest.start).length)
        if other is not simplest:
            yield list(_replays(setup, other, gait))[-1], Vec2(*other.positions[0].tolist())
        if not simplest.platform:  # A platform would not wait.
            yield scripts[0]._replace(inputs=(Held(frames=delay), *scripts[0].inputs)), at


def confirmed(finding: Finding, replay: Run, reach: float) -> Finding:
    """The finding with its cause and its replay, if that has its event at its place."""
    setup, capsule = replay.setup, replay.setup.scene.capsule
    for event in events_in(replay):
        if event.kind != finding.kind or event.last < SETTLE:
            continue
        at = Vec2(*positions_during(replay, event)[0].tolist())
        if (at - finding.worst).length <= reach:
            cause, nearest = cause_of(replay, event), setup.world.closest_point(capsule.at(at).feet)
            platform, contact = platform_of(replay, event), cause.at
            collider = platform or cause.collider or (nearest.collider if nearest else None)
            if platform and contact:
                contact += platform.displacement(
                    contact, float(replay.frames["level_time"][cause.frame]), 0.0
                )
            return finding._replace(
                collider=collider.name if collider else "",
                cause=cause,
                place=_place_of(replay.setup_at(event.last), replay.frames, event),
                contact=contact or (nearest.point if nearest else at),
                rides=platform is not None,
                replay=replay.script,
            )
    return finding


def _place_of(setup: Setup, frames: Frames, event: Event) -> str:
    if event.kind != "blocked":
        return "place"
    frame, position = frames[event.last], position_at(frames, event.last)
    lip = blocking_lip(setup, position, int(frame["move"]), float(frame["gap"]))
    return "lip" if lip and lip.height else "seam"


def _marks(setup: Setup, positions: Floats, gap: float) -> Floats:
    """Lines along the terrain that is nearest to the feet."""
    capsule = setup.scene.capsule
    some = positions[[*np.unique(positions[:, 0] // (capsule.radius / 2), return_index=True)[1], -1]]
    nearest = (setup.world.closest_point(capsule.at(each).feet) for each in some.tolist())

    def along_terrain(start: Vec2, end: Vec2, halvings: int) -> Iterator[tuple[float, ...]]:
        """A line that would cut a corner is bent round it. One that would span a gap is left as a dot."""
        middle = (start + end) * 0.5
        if not halvings or (end - start).length > gap or not (hit := setup.world.closest_point(middle)):
            yield *start, *start
        elif (hit.point - middle).length <= NOTICEABLE:
            yield *start, *end
        else:
            yield from along_terrain(start, hit.point, halvings - 1)
            yield from along_terrain(hit.point, end, halvings - 1)

    points = [hit.point for hit in nearest if hit]
    return np.reshape(
        [line for ends in pairwise(points) for line in along_terrain(*ends, _HALVINGS)], (-1, 4)
    )


def _simplest(group: Sequence[Occurrence]) -> Occurrence:
    """The one that needs no jump, nor any key on a platform, then lasts longest, and then comes soonest."""

    def rank(each: Occurrence) -> tuple[bool, bool, int, int]:
        keys = bool(each.frames["jump"].any()), bool(each.platform and each.frames["move"].any())
        return *keys, each.event.first - each.event.last, each.event.first

    return min(group, key=rank)


def _replays(setup: Setup, occurrence: Occurrence, gait: Gait) -> Iterator[Script]:
    """The scripts to try, shortest first. The last is the whole run."""
    frames, event = occurrence.frames, occurrence.event
    inputs, time = inputs_of(frames), _start_time(frames)
    first, end = event.first - _LEAD - gait.run_up, min(event.last, event.first + _LONGEST_SHOWN) + _TAIL
    for earlier in (first, first - _LEAD):
        if earlier > 2 * SETTLE and frames["grounded"][earlier - 1]:
            yield settled_script(setup, frames, earlier - 1, inputs[earlier:end])
    if end < len(inputs):
        yield Script(occurrence.start, packed(inputs[:end]), time=time)
    yield Script(occurrence.start, packed(inputs), time=time)


def settled_script(setup: Setup, frames: Frames, last: int, keys: list[Input]) -> Script:
    """The body settles where the frame at `last` ended, if on the ground, and goes on with the keys."""
    start, settling = position_at(frames, last), SETTLE * bool(frames["grounded"][last])
    # The keys must meet the platforms at the same times, so the body settles that much sooner.
    then = float(frames["level_time"][last])
    sooner = max(round(then - (settling - 1) * setup.dt, 9), 0.0) * bool(setup.world.geometry.platforms)
    if settling and (ridden := int(frames["platform"][last])):
        start += setup.scene.colliders[ridden - 1].displacement(start, then, sooner)
    return Script(start, packed([Input()] * settling + keys), time=sooner)


def _start_time(frames: Frames) -> float:
    return round(float(frames["level_time"][0]), 9)
