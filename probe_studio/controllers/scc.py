"""The frame loop of Super Character Controller 2.0, defects included. It runs with the `scc` probe."""

import numpy as np

from probe_studio.controllers.frame import GAIN_REACH, BodyState, FrameTrace
from probe_studio.controllers.states import update_state
from probe_studio.physics.faces import OWNER
from probe_studio.physics.sweep import BodySweep
from probe_studio.physics.vertical_queries import nearest_offsets
from probe_studio.probes.probe import ProbeRun
from probe_studio.scene.player import Input
from probe_studio.scene.vector import Vec2, downhill, tilt

_PASSES = 3
_NEGLIGIBLE = 1e-5  # Metres.


def advance(frame: FrameTrace, body: BodyState, pressed: Input) -> BodyState:
    player, start = frame.scene.player, body.position
    body = update_state(
        frame,
        body,
        pressed,
        frame.probe("at the start", None if body.on_foot else GAIN_REACH).ground.grounded,
    )
    frame.shift("Move", start + body.velocity * (1 / player.frame_rate))
    frame.shift("Push back", _pushed_back(frame, rising=body.velocity.y > 0, start=start))
    if body.on_foot and (player.slope_limiting or player.clamping):
        run = frame.probe("after the move")
        # With no ground at all the original throws, and the rest of its frame is skipped.
        if player.slope_limiting and run.ground.distance is not None:
            frame.shift("Slope limit", _slope_limited(frame, run, start))
            run = frame.probe("for the clamp") if frame.position != run.capsule.position else run
        if player.clamping and run.ground.distance is not None:
            frame.shift("Clamp", frame.position - (0.0, run.ground.distance))
    return body._replace(position=frame.position)


def _pushed_back(frame: FrameTrace, *, rising: bool, start: Vec2) -> Vec2:
    world, capsule, position = frame.world, frame.scene.capsule, frame.position
    radius, skin, offsets = capsule.radius, frame.settings["skin"], sorted(capsule.spheres)
    # The original has no one-way colliders. Here one pushes only feet that came down onto it.
    passing = world._overlapping(start + (0.0, offsets[0]), radius - skin)
    for _ in range(_PASSES):
        before = position
        for offset in offsets:
            for owner in world._overlapping(position + (0.0, offset), radius):
                collider, centre = world._colliders[owner], position + (0.0, offset)
                to_it = _nearest_offset(frame, owner, centre)
                if collider.one_way and (rising or offset != offsets[0] or to_it.y >= 0 or owner in passing):
                    continue
                if to_it.length < _NEGLIGIBLE:
                    continue
                if owner in world._overlapping(centre, skin):
                    position += to_it.unit() * (radius + to_it.length)
                elif to_it.length < radius:
                    position -= to_it.unit() * (radius - to_it.length)
        if position == before:
            break
    return position


def _nearest_offset(frame: FrameTrace, owner: int, centre: Vec2) -> Vec2:
    """To the nearest point of one collider's outline, which is seldom further than the body is wide."""
    pad, faces = 2 * frame.scene.capsule.radius, frame.world._faces
    rows = frame.world._rows_in(*(centre - (pad, pad)), *(centre + (pad, pad)))
    offsets = nearest_offsets(rows[rows[:, OWNER] == owner], *centre)
    if np.hypot(*offsets.T).min(initial=np.inf) > pad:
        offsets = nearest_offsets(faces.table[faces.starts[owner] : faces.starts[owner + 1]], *centre)
    return Vec2(*offsets[np.hypot(*offsets.T).argmin()].tolist())


def _slope_limited(frame: FrameTrace, run: ProbeRun, start: Vec2) -> Vec2:
    primary, collider, position = run.hits["primary"], run.ground.collider, frame.position
    if primary is None or collider is None or tilt(primary.normal) <= collider.slope_limit:
        return position
    way = downhill(primary.normal)
    gained = (start - position).dot(way)
    if gained <= _NEGLIGIBLE:
        return position
    return position + way * BodySweep(frame.world, run.capsule, gained).sweep_skipping_overlaps(
        position, way, gained
    )
