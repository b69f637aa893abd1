"""Judging a game's own ground check, by what a player would notice of it.

Such a check only gates the jump. So it is at fault where the body stands firmly and cannot jump, and where it
can jump from a wall or from well up in the air. What turns on the engine's contact gap is not claimed.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from probe_studio.audit.findings import Finding
from probe_studio.audit.progress import Progress
from probe_studio.audit.reachability import are_in_reach
from probe_studio.audit.standing.answers import GROUNDED, answers_at
from probe_studio.audit.standing.check_poses import FIRM, HIGH, RESTING_GAP, CheckFault, poses_in
from probe_studio.audit.standing.streaks import Streak, consecutive, merged, neighbours_grouped
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.physics.world import World
from probe_studio.probes.game_probe import GAME_PROBE
from probe_studio.probes.ground_check import finds_own_collider
from probe_studio.runs.spans import Flags
from probe_studio.scene.ground_check import (
    CONTACT_GAP,
    is_counted,
    reach_of,
)
from probe_studio.scene.model import Floats, Ints, Scene
from probe_studio.scene.vector import Vec2

_POSES_ACROSS = 32  # No step is shorter than the body's width over this.
_SLIVER = 0.1  # Widths.
_CLEAR = 0.25  # Heights of the body. Beside a wall, ground must be this far beyond the check's reach.


class Place(NamedTuple):
    fault: CheckFault
    rows: Ints  # Its firm poses.
    finding: Finding  # The finding has no words yet.


class CheckJudge:
    """The poses depend on the body and the level's shape alone, so any check can be tried on them."""

    def __init__(
        self,
        scene: Scene,
        world: World,
        step: float = math.inf,
        within: tuple[Vec2, Vec2] | None = None,
        progress: Progress = lambda _: None,
    ) -> None:
        body, world = scene.capsule, world.at(0.0)
        self.scene, self.geometry, self._progress = scene, world.geometry, progress
        self.step = min(max(step, body.width / _POSES_ACROSS), 2 * body.width / _POSES_ACROSS)
        self._worlds: dict[bytes, World] = {np.ones(len(scene.colliders), bool).tobytes(): world}
        self._last_mask: tuple[object, Flags] = None, np.zeros(0, bool)  # Most trials keep the mask.
        self._within, floors = within, self.counted(scene) | finds_itself(scene)
        self.poses = poses_in(scene, self.geometry, self.step, within, floors, progress)

    @cached_property
    def with_other_feet(self) -> tuple[Floats, Ints]:
        """The firm poses and their faults, for round feet in place of square ones or the reverse."""
        body = self.scene.capsule
        other = body.reshaped("capsule" if body.is_box else "box", min(body.width, body.height), body.height)
        scene = replace(self.scene, capsule=other)
        judge = CheckJudge(scene, World(scene), self.step, self._within, lambda _: self._progress(1.0))
        return judge.poses.soles[judge.poses.firm], judge.faults(scene)[judge.poses.firm]

    def faults(self, scene: Scene, rows: Ints | None = None) -> Ints:
        """The fault at each pose, or at those rows, with that scene's check and its colliders' layers."""
        poses = self.poses if rows is None else self.poses.taken(rows)
        check, height, counted = scene.ground_check, scene.capsule.height, self.counted(scene)
        faults, reach = np.full(len(poses.sorts), CheckFault.NONE), reach_of(check.settings)
        in_the_air, unmasked = poses.sorts == CheckFault.AIR, np.ones_like(counted)
        if finds_itself(scene):
            return np.where(in_the_air, CheckFault.AIR, faults)
        if reach > HIGH * height + NOTICEABLE:
            faults[self._grounded(scene, unmasked, poses.soles, in_the_air)] = CheckFault.AIR
        is_counted_here = counted[poses.owners]
        beside = (poses.sorts == CheckFault.WALL) & is_counted_here & (poses.drops > reach + _CLEAR * height)
        faults[self._grounded(scene, counted, poses.soles, beside)] = CheckFault.WALL
        standing = (poses.sorts <= CheckFault.LEDGE) & (poses.tilts < check.max_angle - 1)
        missed = self._missed(scene, counted, poses.soles, standing)
        # If the mask leaves no floor at all, a floor that would be missed anyway must still be reported.
        blamed = missed & (is_counted_here | (poses.sorts == CheckFault.FLOOR) & self._has_no_floor(counted))
        faults[blamed] = poses.sorts[blamed]
        masked = missed & ~is_counted_here
        faults[masked & ~self._missed(scene, unmasked, poses.soles, masked)] = CheckFault.MASK
        return faults

    def _has_no_floor(self, counted: Flags) -> bool:
        return not counted[self.poses.owners[self.poses.sorts == CheckFault.FLOOR]].any()

    def _missed(self, scene: Scene, counted: Flags, soles: Floats, asked: Flags) -> Flags:
        """A miss counts only if it is one both at the resting gap, and with the ground's skin."""
        for lift in (0.0 if scene.ground_check.shape == "body" else -CONTACT_GAP / 4, RESTING_GAP):
            asked = asked & ~self._grounded(scene, counted, soles + (0.0, lift), asked)
        return asked

    def _grounded(self, scene: Scene, counted: Flags, soles: Floats, asked: Flags) -> Flags:
        """The probe runs on the counted colliders alone, where it needs no mask and can be batched."""
        grounded = np.zeros(len(asked), bool)
        if not (asked.any() and counted.any()):
            return grounded
        if (key := counted.tobytes()) not in self._worlds:
            colliders = tuple(each for each, flag in zip(scene.colliders, counted, strict=True) if flag)
            self._worlds[key] = World(replace(scene, colliders=colliders))
        plain = replace(scene, ground_check=replace(scene.ground_check, layers=None, tag="", own_layer=""))
        answers = answers_at(
            plain, self._worlds[key], GAME_PROBE, soles[asked], lambda _: self._progress(1.0)
        )
        grounded[asked] = answers[:, GROUNDED] != 0
        return grounded

    def counted(self, scene: Scene) -> Flags:
        """Which colliders the check takes for ground."""
        settings = scene.ground_check.settings
        if (subject := (scene.colliders, settings["layers"], settings["tag"])) != self._last_mask[0]:
            self._last_mask = (
                subject,
                np.array([is_counted(settings, each) for each in scene.colliders], bool),
            )
        return self._last_mask[1]

    def places(self, faults: Ints) -> list[Place]:
        """Faults at neighbouring poses, if they are long enough to matter and the body can get to them."""
        poses, body, places = self.poses, self.scene.capsule, list[Place]()
        # Round feet are already slipping on most of a ledge, so a sliver of one is no fault.
        least = {
            CheckFault.LEDGE: _SLIVER * body.width * (not body.is_box),
            CheckFault.AIR: 0.0,
            CheckFault.WALL: body.height,
        }
        for fault in map(CheckFault, np.unique(faults[faults != CheckFault.NONE]).tolist()):
            rows, kind = np.flatnonzero(faults == fault), "false-air" if fault.is_miss else "false-ground"
            streaks, rows_of = list[Streak](), dict[int, Ints]()
            for some in consecutive(rows, poses.stretches):
                soles, weights = poses.soles[some], poses.firm[some].astype(float)
                streaks.append(Streak(kind, False, soles, soles, poses.contacts[some], weights))  # type: ignore[arg-type]
                rows_of[id(streaks[-1])] = some
            for group in neighbours_grouped(streaks, 2 * self.step):
                some = np.concatenate([rows_of[id(each)] for each in group])
                some = some[poses.firm[some]]
                if len(some) and _extent(poses.soles[some]) >= least.get(fault, FIRM * body.width):
                    finding = merged(group)
                    places.append(Place(fault, some, finding._replace(amount=_extent(finding.positions))))
        reached = are_in_reach(self.scene, self.geometry, [each.finding.positions for each in places])
        return [each for each, flag in zip(places, reached, strict=True) if flag]


def finds_itself(scene: Scene) -> bool:
    return finds_own_collider(scene.ground_check.settings, scene.capsule, hits_inside=scene.casts == "2d")


def _extent(points: Floats) -> float:
    return float(np.hypot(*np.ptp(points, axis=0)))
