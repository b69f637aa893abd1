"""Judging a game's own ground check, by what a player would notice of it.

Such a check only gates the jump. So it is at fault where the body stands firmly and cannot jump, and where it
can jump from a wall or from well up in the air. What turns on the engine's contact gap is not claimed.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from probe_studio.audit.assumptions import HAZARD, assumed_in
from probe_studio.audit.findings import Finding
from probe_studio.audit.progress import Progress
from probe_studio.audit.reachability import are_in_reach
from probe_studio.audit.standing.answers import GROUNDED, answers_at
from probe_studio.audit.standing.streaks import Streak, merged, neighbours_grouped
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.physics.clearance import are_clear
from probe_studio.physics.rest_poses import RestPoses, find_rest_poses
from probe_studio.physics.tolerances import NOTICEABLE, ROUNDING
from probe_studio.physics.world import World
from probe_studio.probes.game_probe import GAME_PROBE, check_text, place_text
from probe_studio.probes.ground_check import finds_own_collider
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.causes.reasons import Reason, reason
from probe_studio.runs.spans import Flags
from probe_studio.scene.ground_check import (
    ANY_NORMAL,
    CONTACT_GAP,
    FURTHEST,
    LENGTHS,
    is_counted,
    layers_text,
    reach_of,
)
from probe_studio.scene.model import Floats, Ints, Scene
from probe_studio.scene.vector import ANGLE_SLOP, DOWN, Vec2, tilts

RESTING_GAP = 0.75 * CONTACT_GAP  # Box2D keeps a body this far from what it is pressed to.
_POSES_ACROSS = 32  # No step is shorter than the body's width over this.
_FIRM = 0.25  # Widths. A body whose middle is further past an edge is on its way off.
_SLIVER = 0.1  # Widths.
_STEEPEST, _UPRIGHT = 46.0, 85.0  # Degrees. Between a slope and a wall, a game may want either verdict.
_CLEAR, _HIGH = 0.25, 0.5  # Heights of the body: beyond the check's reach, and a reach that a player sees.
_JUMPS_ACROSS = 10.0  # Widths.
_MOST_LISTED = 5  # One cause shows at every ledge or wall of a level, so the others are only marked.
_HARMFUL = re.compile("spike|lava|hazard|trap|kill|dea(th|d)|enem|saw|damage|hurt|fire|acid|obstacle", re.I)


class Fault(IntEnum):
    """The first five are also the sorts of pose."""

    FLOOR, SLOPE, LEDGE, WALL, AIR, MASK, NONE = range(7)

    @property
    def is_miss(self) -> bool:
        return self not in (Fault.WALL, Fault.AIR)


class Poses(NamedTuple):
    soles: Floats
    contacts: Floats
    tilts: Floats
    owners: Ints
    stretches: Ints
    sorts: Ints
    firm: Flags  # The others only show how far a fault goes.
    drops: Floats  # Beside a wall, to whatever is beneath.


class Place(NamedTuple):
    fault: Fault
    rows: Ints  # Its firm poses.
    finding: Finding  # It has no words yet.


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
        self.scene, self._geometry, self._progress = scene, world.geometry, progress
        self.step = min(max(step, body.width / _POSES_ACROSS), 2 * body.width / _POSES_ACROSS)
        self._worlds: dict[bytes, World] = {np.ones(len(scene.colliders), bool).tobytes(): world}
        self._last_mask: tuple[object, object, Flags] | None = None  # Most trials leave the mask alone.
        batches, first = [Poses(*np.zeros((2, 0, 2)), *(np.zeros(0, each) for each in "diii?d"))], 0
        for found, done in find_rest_poses(world.geometry, body, self.step, within):
            progress(done)
            batches.append(self._sorted(found._replace(stretches=found.stretches + first), within))
            first += int(found.stretches.max(initial=0)) + 1
        self.poses = _joined(batches)
        self.poses = _joined([self.poses, self._in_the_air()])
        self._footholds = np.flatnonzero(self.poses.sorts <= Fault.LEDGE)[:: _POSES_ACROSS // 2]

    def _sorted(self, found: RestPoses, within: tuple[Vec2, Vec2] | None) -> Poses:
        body, normals = self.scene.capsule, found.normals[:, :2]
        angles, aside = tilts(normals), np.abs(found.contacts[:, 0] - found.soles[:, 0])
        is_level = angles <= ANGLE_SLOP
        on_edge = (is_level & (aside > ROUNDING)) if body.is_box else ~found.on_face
        on_wall = found.on_face & (angles >= _UPRIGHT)
        sorts = np.select([on_wall, on_edge, is_level], [Fault.WALL, Fault.LEDGE, Fault.FLOOR], Fault.SLOPE)
        holds = aside <= _FIRM * body.width - NOTICEABLE
        if not body.is_box and self.scene.controller == "rigidbody":  # Round feet slip off an edge.
            friction = CONTROLLERS["rigidbody"].settings_in(self.scene)["friction"]
            holds &= angles <= math.degrees(math.atan(friction))
        firm = ~on_edge | holds | (self.scene.strict_ledges & (aside <= body.width / 2 - NOTICEABLE))
        soles, drops = found.soles + normals * (RESTING_GAP * on_wall[:, None]), np.zeros(len(angles))
        casts = np.zeros((int(on_wall.sum()), 8))
        casts[:, :2], casts[:, 2:] = soles[on_wall], (*DOWN, 0.0, 0.0, body.radius / 2, math.inf)
        casts[:, 1] += body.radius
        owners, distances, *_ = self._geometry.cast_many(casts)
        drops[on_wall] = np.where(owners >= 0, distances - body.radius / 2, math.inf)
        kept = on_wall | ((angles <= _STEEPEST) & self._geometry.can_stand_on(found.owners, normals))
        if within:
            kept &= ((within[0] <= soles) & (soles <= within[1])).all(axis=1)
        every = Poses(soles, found.contacts, angles, found.owners, found.stretches, sorts, firm, drops)
        return Poses._make(column[kept] for column in every)

    def _in_the_air(self) -> Poses:
        """A long reach shows over any floor, so one pose will do: the one nearest to the body."""
        body, poses = self.scene.capsule, self.poses
        lifted = poses.soles + (0.0, _HIGH * body.height + NOTICEABLE)
        rows = np.flatnonzero((poses.sorts == Fault.FLOOR) & self.counted(self.scene)[poses.owners])
        rows = rows[are_clear(self._geometry, body, lifted[rows], -RESTING_GAP)]
        rows = rows[np.argsort(np.hypot(*(poses.soles[rows] - body.position).T))[:1]]
        one = Poses._make(column[rows] for column in poses)
        return one._replace(soles=lifted[rows], stretches=-np.ones_like(rows), sorts=rows * 0 + Fault.AIR)

    def faults(self, scene: Scene, rows: Ints | None = None) -> Ints:
        """The fault at each pose, or at those rows, with that scene's check and its colliders' layers."""
        poses = self.poses if rows is None else Poses._make(column[rows] for column in self.poses)
        check, height, counted = scene.ground_check, scene.capsule.height, self.counted(scene)
        faults, reach = np.full(len(poses.sorts), Fault.NONE), reach_of(check.settings)
        finds_itself = _finds_itself(scene)
        if finds_itself or reach > _HIGH * height + NOTICEABLE:
            faults[poses.sorts == Fault.AIR] = Fault.AIR
        if finds_itself:
            return faults
        is_counted_here = counted[poses.owners]
        beside = (poses.sorts == Fault.WALL) & is_counted_here & (poses.drops > reach + _CLEAR * height)
        faults[self._grounded(scene, counted, poses.soles, beside)] = Fault.WALL
        standing = (poses.sorts <= Fault.LEDGE) & (poses.tilts < check.max_angle - 1)
        missed = self._missed(scene, counted, poses.soles, standing)
        faults[missed & is_counted_here] = poses.sorts[missed & is_counted_here]
        masked = missed & ~is_counted_here
        faults[masked & ~self._missed(scene, np.ones_like(counted), poses.soles, masked)] = Fault.MASK
        return faults

    def _missed(self, scene: Scene, counted: Flags, soles: Floats, asked: Flags) -> Flags:
        """It must miss both at the gap that a body rests at, and with the benefit of the ground's skin."""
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
        check, settings = scene.ground_check, scene.ground_check.settings
        if (
            self._last_mask is None
            or self._last_mask[0] is not scene.colliders
            or self._last_mask[1] != (check.layers, check.tag)
        ):
            flags = np.array([is_counted(settings, each) for each in scene.colliders], bool)
            self._last_mask = scene.colliders, (check.layers, check.tag), flags
        return self._last_mask[2]

    def places(self, faults: Ints) -> list[Place]:
        """Faults at neighbouring poses, if they are long enough to matter and the body can get to them."""
        poses, body, places = self.poses, self.scene.capsule, list[Place]()
        # Round feet are already slipping on most of a ledge, so a sliver of one is no fault.
        least = {
            Fault.LEDGE: _SLIVER * body.width * (not body.is_box),
            Fault.AIR: 0.0,
            Fault.WALL: body.height,
        }
        for fault in map(Fault, np.unique(faults[faults != Fault.NONE]).tolist()):
            rows, kind = np.flatnonzero(faults == fault), "false-air" if fault.is_miss else "false-ground"
            breaks = np.flatnonzero((np.diff(rows) > 1) | (np.diff(poses.stretches[rows]) != 0)) + 1
            streaks, rows_of = list[Streak](), dict[int, Ints]()
            for some in np.split(rows, breaks):
                soles, weights = poses.soles[some], poses.firm[some].astype(float)
                streaks.append(Streak(kind, False, soles, soles, poses.contacts[some], weights))  # type: ignore[arg-type]
                rows_of[id(streaks[-1])] = some
            for group in neighbours_grouped(streaks, 2 * self.step):
                some = np.concatenate([rows_of[id(each)] for each in group])
                some = some[poses.firm[some]]
                if len(some) and _extent(poses.soles[some]) >= least.get(fault, _FIRM * body.width):
                    finding = merged(group)
                    places.append(Place(fault, some, finding._replace(amount=_extent(finding.positions))))
        reached = are_in_reach(self.scene, self._geometry, [each.finding.positions for each in places])
        return [each for each, flag in zip(places, reached, strict=True) if flag]

    def findings(self) -> list[Finding]:
        scene, alike = self.scene, defaultdict[tuple[Fault, str, bool], list[Place]](list)
        assumed = assumed_in(scene, GAME_PROBE, None) + assumed_in(
            scene, GAME_PROBE, CONTROLLERS["rigidbody"]
        )
        variants = list(_usual_checks(scene)) if "ground_check" in assumed else []
        is_guess = "ground_check" in assumed and (not variants or "shape" in scene.ground_check.assumed)
        for place in self.places(self.faults(scene)):
            is_masked, doubt = place.fault == Fault.MASK, "body" * ("body" in assumed)
            collider = scene.colliders[self.poses.owners[self._worst_row(place)]]
            if is_guess or any((self.faults(each, place.rows) == Fault.NONE).all() for each in variants):
                doubt = "ground_check"
            elif place.fault == Fault.LEDGE and not scene.capsule.is_box and "friction" in assumed:
                doubt = "friction"
            elif is_masked and _HARMFUL.search(f"{collider.name} {collider.layer} {collider.tag}"):
                doubt = HAZARD
            alike[place.fault, doubt, is_masked and self._is_too_high(place)].append(place)
        findings = []
        for (_, doubt, too_high), places in alike.items():
            places.sort(key=lambda each: (each.finding.worst - scene.capsule.position).length)
            listed, others = self._chosen(places)
            more = [reason("check-more", count=len(others))] * bool(others)
            some = [self._explained(each, more) for each in listed]
            some[0] = some[0]._replace(
                marks=np.vstack([some[0].marks, *(each.finding.marks for each in others)])
            )
            findings += [each._replace(depends_on=doubt, unreachable=too_high) for each in some]
        return findings

    def _chosen(self, places: list[Place]) -> tuple[list[Place], list[Place]]:
        """Each collider outside the mask is a mistake of its own, unless it is one of many copies."""
        counts, listed, others = defaultdict[str, int](int), list[Place](), list[Place]()
        # At the two ends of the level there is nothing to jump to, so any other ledge says more.
        left, right = (
            self._geometry.bounds[:, 0].min() + ROUNDING,
            self._geometry.bounds[:, 2].max() - ROUNDING,
        )
        inner = {
            id(each) for each in places if each.fault != Fault.LEDGE or left < each.finding.contact.x < right
        }
        for place in places:
            name = self.scene.colliders[self.poses.owners[self._worst_row(place)]].name
            stem = re.sub(r"( \(\d+\)| #\d+)+$", "", name) if place.fault == Fault.MASK else ""
            is_listed = counts[stem] < _MOST_LISTED and (id(place) in inner or not inner)
            counts[stem] += is_listed
            (listed if is_listed else others).append(place)
        return listed, others

    def _worst_row(self, place: Place) -> int:
        return int(place.rows[np.hypot(*(self.poses.soles[place.rows] - place.finding.worst).T).argmin()])

    def _is_too_high(self, place: Place) -> bool:
        """The top of a boundary wall is in no mask. No other ground is within two jumps beneath it."""
        scene, poses, body = self.scene, self.poses, self.scene.capsule
        settings = CONTROLLERS[scene.controller].settings_in(scene) if scene.controller in CONTROLLERS else {}
        rise = max(
            settings.get("jump_speed", 0.0) ** 2 / (settings.get("gravity") or math.inf), 4 * body.height
        )
        others = self._footholds[~np.isin(poses.owners[self._footholds], poses.owners[place.rows])]
        xs, ys = np.vstack([poses.soles[others], body.position]).T
        (left, low), (right, _) = place.finding.positions.min(axis=0), place.finding.positions.max(axis=0)
        across = _JUMPS_ACROSS * body.width
        return not ((ys >= low - rise) & (left - across <= xs) & (xs <= right + across)).any()

    def _explained(self, place: Place, more: Sequence[Reason]) -> Finding:
        scene, row, check = self.scene, self._worst_row(place), self.scene.ground_check
        collider, finding = scene.colliders[self.poses.owners[row]], place.finding
        where = place_text(check.file, check.line) or None
        named = reason("check-is", check=check_text(check, scene.units), place=where)
        cause = Cause((self._reason(place, row), named, *more), scene.units, collider=collider)
        return finding._replace(
            collider=collider.name,
            expected="Grounded: the body stands here."
            if place.fault.is_miss
            else "Not grounded: it is in the air.",
            cause=cause._replace(at=finding.contact),
            place={Fault.MASK: "collider", Fault.AIR: "place"}.get(place.fault, place.fault.name.lower()),
            is_of_the_check=True,
        )

    def _reason(self, place: Place, row: int) -> Reason:
        scene, poses, check = self.scene, self.poses, self.scene.ground_check
        collider, reach = scene.colliders[poses.owners[row]], reach_of(check.settings)
        mask = next(
            (each.name for each in check.sources if each.setting == "layers" and each.name), "the mask"
        )
        match place.fault:
            case Fault.LEDGE:
                past = float(abs(poses.contacts[row, 0] - poses.soles[row, 0]))
                return reason("check-ledge", collider=collider, past=past)
            case Fault.SLOPE:
                return reason("check-slope", collider=collider, tilt=float(poses.tilts[row]))
            case Fault.FLOOR:
                return reason("check-floor", collider=collider)
            case Fault.MASK if is_counted(check.settings | {"tag": ""}, collider):
                return reason("check-tag", collider=collider, tag=check.tag)
            case Fault.MASK:
                return reason("check-layer", collider=collider, mask=mask, layers=layers_text(check.layers))
            case Fault.WALL:
                return reason("check-contact" if check.shape == "body" else "check-wall", collider=collider)
        if _finds_itself(scene):
            return reason("check-self", layer=check.own_layer, mask=mask)
        return reason("check-air", reach=reach if reach < FURTHEST / 2 else None)


def _finds_itself(scene: Scene) -> bool:
    return finds_own_collider(scene.ground_check.settings, scene.capsule, hits_inside=scene.casts == "2d")


def _usual_checks(scene: Scene) -> Iterator[Scene]:
    """The check with other usual values of each setting that the game's files leave in doubt."""
    check, body = scene.ground_check, scene.capsule
    usual: dict[str, Sequence[Any]] = {
        **dict.fromkeys(LENGTHS, (0.05 * body.width, 0.2 * body.width, 0.45 * body.width)),
        "width": (0.5 * body.width, 0.9 * body.width),
        "spread": (0.5 * body.width, 0.9 * body.width),
        "x": (0.0,),
        "y": (0.0, -0.05 * body.height, body.height / 2),
        "distance": (0.05 * body.height, max(check.y, 0.0) + 0.1 * body.height),
        "direction": (0.0,),
        "count": (3,),
        "max_angle": (_STEEPEST, ANY_NORMAL),
        "tag": ("",),
        "own_layer": ("",),
    }
    for name in check.assumed:
        if name == "layers":  # Any collider may be in the mask, or out of it.
            yield GAME_PROBE.with_settings(scene, {"layers": None, "own_layer": ""})
            yield GAME_PROBE.with_settings(scene, {"layers": ()})
        yield from (GAME_PROBE.with_settings(scene, {name: each}) for each in usual.get(name, ()))


def _joined(several: Sequence[Poses]) -> Poses:
    return Poses._make(map(np.concatenate, zip(*several, strict=True)))


def _extent(points: Floats) -> float:
    return float(np.hypot(*np.ptp(points, axis=0)))
