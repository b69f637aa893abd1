"""A walk with a game's own ground check. Standing finds every fault of its flag, and the walk the rest."""

from collections.abc import Sequence

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.audit.progress import Progress
from probe_studio.audit.walking.gait import SETTLE
from probe_studio.audit.walking.ground import Box
from probe_studio.controllers.step import Setup
from probe_studio.probes.game_probe import GameProbe
from probe_studio.runs.events import Event
from probe_studio.runs.frames import Frames
from probe_studio.runs.scripts import Script
from probe_studio.scene.ground_check import CONTACT_GAP
from probe_studio.scene.player import Held

_JUMP_FRAMES = 20
_LOWEST_FLIGHT = 2 * CONTACT_GAP
_LEAST_SEEN_HOP = 0.01  # Of the body's height. That is a pixel or two of a character on a screen.


def goes_by_game_check(setup: Setup) -> bool:
    controller = setup.controller
    is_own = controller.is_users or controller.builtin_probe or controller.runner
    return isinstance(setup.probe, GameProbe) and not is_own


def is_of_the_flag(setup: Setup, event: Event, frames: Frames) -> bool:
    """Is it only the check's verdict that is wrong, and not the motion? The judge of the check has those."""
    if not goes_by_game_check(setup):
        return False
    if event.kind in ("lost-ground", "flicker"):
        last = event.first if event.kind == "lost-ground" else event.last
        gaps = frames["gap"][max(event.first - 1, 0) : max(last, 1)]
        # Whether so low a hop breaks a contact at all turns on the engine's own gap.
        is_hop = (frames["gap"][event.first : event.last + 1] <= _LOWEST_FLIGHT).all()
        return bool((gaps <= CONTACT_GAP).all() or is_hop)
    if event.kind == "stuck":
        some = frames[event.first : event.last + 1]
        return bool(((np.maximum(some["gap"], some["depth"]) <= CONTACT_GAP) & ~some["on_wall"]).all())
    return event.kind in ("false-air", "false-ground", "jump-refused")


def is_unseen_hop(setup: Setup, event: Event, frames: Frames) -> bool:
    """A seam may lift round feet by less than a player sees, while the game's check still finds the floor."""
    if event.kind != "snap" or not goes_by_game_check(setup):
        return False
    some = frames[max(event.first - 1, 0) : event.last + 2]
    rises = np.diff(frames["position"][max(event.first - 1, 0) : event.last + 1, 1])
    is_low = (rises > 0).all() and rises.sum() < _LEAST_SEEN_HOP * setup.scene.capsule.height
    return bool(is_low and some["grounded"].all())


def check_findings(setup: Setup, within: Box | None, progress: Progress) -> Sequence[Finding]:
    """Each replay tries a jump from its place: at once in the air, and after settling on the ground."""
    if not goes_by_game_check(setup):
        return ()
    # The window starts with the rest of this module, and has no need of a standing audit.
    from probe_studio.audit.standing.check_findings import findings_of
    from probe_studio.audit.standing.game_check import CheckJudge

    findings = []
    for each in findings_of(CheckJudge(setup.scene, setup.world, within=within, progress=progress)):
        assert each.cause
        wait = SETTLE if each.kind == "false-air" else 1
        replay = Script(each.worst, (Held(frames=wait), Held(jump=True, frames=_JUMP_FRAMES)))
        findings.append(each._replace(replay=replay, cause=each.cause._replace(frame=wait)))
    return findings
