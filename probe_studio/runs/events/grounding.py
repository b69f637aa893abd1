"""The events of the grounded flag: it is lost, it flickers, or it is wrong."""

import numpy as np

from probe_studio.physics.certainty import is_past_edge
from probe_studio.physics.hit import Hit
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.frames import Channel, Frames, has, path_of, position_at
from probe_studio.runs.measure import ASSUMED_REACH, SLOP, assumed_slop, radius_for_events, required_flag
from probe_studio.runs.riding import are_on_turning, carried
from probe_studio.runs.run import Run
from probe_studio.runs.spans import Flags, spans
from probe_studio.runs.terrain import (
    FLUSH,
    LIP,
    are_passing,
    beneath,
    ground_in_frame,
    is_floor,
    moved_in_frame,
)
from probe_studio.runs.terrain.ledges import has_ended, rounds_off
from probe_studio.scene.vector import Vec2

STILL = 2e-3  # Radii a frame.
_LONG_REACH = 1.0  # Radii. Feet this near the ground may count as on it, in passing.
_PASSING = 15  # Frames. A flag that is wrong for fewer may be so only in passing.
_LATEST_FLAG = 30  # Frames. The flag is cleared no later than this after the feet leave the ground.
_UNSEEN_FLIGHT = 3  # Widths of the body. A flight that outlasts its run is taken to go this much further.
_PLAIN_FLIGHT, _PLAIN_GAP = 0.15, 0.5  # Seconds, and radii.
_FLICKER_CHANGES, _FLICKER_FRAMES = 4, 15
_FALSE_AIR_FRAMES = 3  # A game's flag may be set a frame or two after the landing.


def departures(run: Run, jumping: Flags) -> tuple[Flags, Flags]:
    """The flights that left ground which runs on, and those that began where it ended."""
    frames, radius = run.frames, radius_for_events(run.setup.scene.capsule)
    lost, ended = np.zeros(len(frames), bool), np.zeros(len(frames), bool)
    landed = 0
    for first, last in spans(~frames["grounded"]):
        stood, landed = frames[landed:first], last + 1
        if jumping[first] or (first == 0 and _is_opening_drop(frames[: last + 1], radius)):
            continue
        setup, earliest = run.setup_at(first), max(_take_off(frames, first, radius) - 1, 0)
        positions = [carried(run, index, first) for index in range(earliest, first + 1)]
        depths = frames["depth"][earliest : first + 1].tolist()
        hits = [beneath(setup, *each) for each in zip(positions, depths, strict=True)]
        under = hits[-1]
        across = positions[-1].x - positions[0].x or (under.normal.x if under else 0.0)
        direction = 1 if across >= 0 else -1
        if under and frames["by_platform"][first] and _goes_away(run, hits, earliest, first, last):
            ended[first : last + 1] = True
        elif under and under.collider.motion and _is_left_in_the_air(run, under, first):
            lost[first : last + 1] = True
        elif (
            under is None
            or _stepped_off(run, first)
            or has_ended(setup, hits, direction)
            or rounds_off(setup, under, direction, _flight_length(run, first, last))
        ):
            ended[first : last + 1] = True
        elif not (first and _stood_on_nothing(stood, first == 1, radius)):
            on_face = setup.world.geometry.face_at(under) is not None
            lost[first : last + 1] = not on_face or is_floor(setup, under.normal, under.collider)
    return lost, ended


def _goes_away(run: Run, hits: list[Hit | None], earliest: int, first: int, last: int) -> bool:
    """Is it knocked off, or between floors that pass each other, or does its platform leave it for good?"""
    setup, under, floor = run.setup_at(first), hits[-1], run.platform_at(earliest)
    assert under
    if run.frames["pushed"][first] and not run.frames["platform"][first]:
        return True
    if any(each and are_passing(setup, each.collider, under.collider, under.point) for each in hits):
        return True
    if not (floor and any(moved_in_frame(setup, floor, under.point))):
        return False
    if floor.has_restarted(setup.world.geometry.time, setup.dt):
        return True
    end = min(last + 1, len(run.frames) - 1)
    landing = ground_in_frame(run, end)
    return (
        landing is None
        or are_passing(run.setup_at(end), floor, landing.collider, landing.point)
        or (
            landing.collider is not floor
            and landing.point.y < under.point.y - LIP * setup.scene.capsule.height
        )
    )


def _is_left_in_the_air(run: Run, under: Hit, first: int) -> bool:
    """Is a floor dropping away from feet that are on its face? Then no edge is to blame, however near."""
    setup = run.setup_at(first)
    drops = moved_in_frame(setup, under.collider, under.point).dot(under.normal) < -FLUSH
    is_idle = first > 0 and not run.frames["move"][first] and not run.frames["flag_is_wrong"][first - 1]
    return (
        drops
        and is_idle
        and bool(setup.world.geometry.face_at(under))
        and is_floor(setup, under.normal, under.collider)
    )


def seen_flights(run: Run, lost: Flags) -> Flags:
    """Of a rigid body, only a plain flight counts where it has no flag, or where a platform starts down.

    Its contacts come and go as it rolls along, and it must take a moment to catch up with a platform.
    """
    frames, seen = run.frames, lost.copy()
    least = _PLAIN_GAP * radius_for_events(run.setup.scene.capsule)
    for first, last in spans(lost):
        rides = (
            run.setup.controller.is_rigid_body and frames["carry"][first - 1 : last + 2, 1].min(initial=0) < 0
        )
        if frames["flag_is_ours"][0] or rides:
            is_long = (last - first) * run.setup.dt >= _PLAIN_FLIGHT
            seen[first : last + 1] = is_long and (frames["gap"][first : last + 1] > least).any()
    return seen


def _flight_length(run: Run, first: int, last: int) -> float:
    """How far across it goes, and a little more: a hop just short of an edge is part of going over it."""
    across = run.frames["position"][last, 0] - carried(run, first, last).x
    width = run.setup.scene.capsule.width
    is_cut_short = last == len(run.frames) - 1
    return float(abs(across)) + width * (_UNSEEN_FLIGHT if is_cut_short else 1)


def _stepped_off(run: Run, index: int) -> bool:
    """Had the ground ended where the check ran? With no probe on record, it must have at both ends."""
    frame, body = run.frames[index], run.setup.scene.capsule
    if has(frame, Channel.PROBE):
        positions, reach = [Vec2(*frame["probe_position"].tolist())], float(frame["reach"])
    else:
        positions = [carried(run, each, index) for each in (max(index - 1, 0), index)]
        reach = run.setup.probe.settings_in(run.setup.scene)["reach"]
    geometry = run.setup_at(index).world.geometry
    return all(is_past_edge(geometry, body.at(each), reach) for each in positions)


def _stood_on_nothing(stood: Frames, at_start: bool, radius: float) -> bool:
    """A false grounded flag is no loss of ground, and nor is an edge that the body grazed as it started."""
    wrong = stood["flag_is_wrong"]
    certainly = wrong[-1] and has(stood[-1], Channel.PROBE)
    return bool(wrong.all() or ((certainly or at_start) and stood["gap"][-1] > radius))


def _is_opening_drop(flight: Frames, radius: float) -> bool:
    """Does a run that begins in the air only come down to the ground? Then it has lost none."""
    gaps = flight["gap"]
    stood = max(gaps[0], flight["depth"][0]) <= SLOP * radius * 2
    return not (stood and (gaps > gaps[0] + STILL * radius).any())


def _take_off(frames: Frames, first: int, radius: float) -> int:
    """The last frame on the ground before the flight from `first`. A probe's reach makes the flag late."""
    index = max(first - 1, 0)
    while index > max(first - _LATEST_FLAG, 0) and frames["grounded"][index - 1]:
        gap = frames["gap"][index]
        if gap <= frames["gap"][index - 1] + STILL * radius and gap <= radius:
            break
        index -= 1
    return index


def flickering(grounded: Flags, jumping: Flags) -> Flags:
    changes = np.flatnonzero((grounded[1:] != grounded[:-1]) & ~jumping[1:] & ~jumping[:-1]) + 1
    flags = np.zeros(len(grounded), bool)
    for first, last in zip(changes.tolist(), changes[_FLICKER_CHANGES - 1 :].tolist(), strict=False):
        if last - first <= _FLICKER_FRAMES:
            flags[first : last + 1] = True
    return flags


def false_air(run: Run, jumping: Flags, lost: Flags) -> Flags:
    """With no probe on record, nothing says when the flag was read, so a landing may be flagged late."""
    frames = run.frames
    wrong, probed = frames["flag_is_wrong"] & ~frames["grounded"], has(frames, Channel.PROBE)
    flags: Flags = wrong & probed
    gaps, still = frames["gap"], STILL * radius_for_events(run.setup.scene.capsule)
    heights = path_of(frames)[:, 1]
    for first, last in spans(wrong & ~probed):
        was_standing = first > 0 and frames["grounded"][first - 1] and frames["supported"][first - 1]
        if jumping[first] and (was_standing or heights[last] > heights[first - 1]):
            continue
        # Feet that draw away from the ground have left it, however near to it they still are.
        stayed = was_standing and not lost[first] and gaps[last] <= gaps[first - 1] + still
        if stayed or last - first + 1 >= _FALSE_AIR_FRAMES:
            samples = dict.fromkeys((first, (first + last) // 2, last))
            flags[first : last + 1] = any(_must_be_grounded(run, index) for index in samples)
    return flags


def _must_be_grounded(run: Run, index: int) -> bool:
    setup, frame = run.setup_at(index), run.frames[index]
    slop = assumed_slop(setup.scene.capsule, run.frames[index : index + 1])
    pose = setup.scene.capsule.at(position_at(run.frames, index) + (0.0, min(float(frame["depth"]), slop)))
    return required_flag(setup, pose, 2 * slop + NOTICEABLE, 0.0) is True


def false_ground(run: Run, inside: Flags) -> Flags:
    """With no probe on record, a flag that is set too long or too soon may only show a long reach."""
    frames, radius = run.frames, radius_for_events(run.setup.scene.capsule)
    grounded, gaps, probed = frames["grounded"], frames["gap"], has(frames, Channel.PROBE)
    wrong: Flags = frames["flag_is_wrong"] & grounded
    turning = are_on_turning(run)
    for first, last in spans(wrong & ~probed):
        # A flag may come from anywhere in its frame, so it must be wrong all along one.
        drop = max(float(frames["position"][first - 1, 1] - frames["position"][first, 1]), 0.0)
        drop += max(float(frames["carry"][first, 1]), 0.0)
        late = 0 < first == last and (grounded[first - 1] or gaps[first - 1] - drop <= ASSUMED_REACH * radius)
        # A check that reaches far stays set for a little at a take-off, a landing or a hop.
        brief = last - first < _PASSING and last + 1 < len(frames)
        passing = brief and ((first > 0 and grounded[first - 1]) or grounded[last + 1])
        passing = passing and not frames["on_wall"][first : last + 1].any()
        # A floor that tips a body past its steepest angle may hold it for a moment longer.
        heights = gaps[first : last + 1]
        is_tipped = turning[first] and (heights <= ASSUMED_REACH * radius).all()
        # A rising floor makes up so small a gap within a frame.
        is_met = (heights <= frames["carry"][first : last + 1, 1].clip(max=radius / 2)).all()
        if late or is_tipped or is_met or (passing and (heights <= _LONG_REACH * radius).all()):
            wrong[first : last + 1] = False
    return wrong & ~inside
