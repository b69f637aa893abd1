"""The faults of a game's own ground check as findings: which are listed, how certain they are, and why."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from probe_studio.audit.assumptions import HAZARD, assumed_in
from probe_studio.audit.findings import Finding
from probe_studio.audit.hazards import is_unsafe, may_be_no_floor
from probe_studio.audit.standing.check_poses import STEEPEST, CheckFault
from probe_studio.audit.standing.game_check import CheckJudge, Place, finds_itself
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.physics.tolerances import ROUNDING
from probe_studio.probes.game_probe import GAME_PROBE, check_text, place_text
from probe_studio.runs.causes.evidence import Cause
from probe_studio.runs.causes.reasons import Reason, reason
from probe_studio.scene.ground_check import (
    ANY_NORMAL,
    FURTHEST,
    LENGTHS,
    is_counted,
    layers_text,
    reach_of,
)
from probe_studio.scene.model import Collider, Scene
from probe_studio.scene.vector import Vec2

_JUMPS_ACROSS = 10.0  # Widths of the body. No jump goes further.
_CLIMB = 4.0  # A metre up is as hard as so many more across.
_MOST_LISTED = 5  # One cause shows at every ledge or wall of a level, so the others are only marked.
_APART = 16  # Of so many neighbouring poses, one will do as a place to jump from.


def findings_of(judge: CheckJudge) -> list[Finding]:
    scene, alike = judge.scene, defaultdict[tuple[CheckFault, str, bool], list[Place]](list)
    assumed = assumed_in(scene, GAME_PROBE, None) + assumed_in(scene, GAME_PROBE, CONTROLLERS["rigidbody"])
    variants = list(_usual_checks(scene)) if "ground_check" in assumed else []
    is_guess = "ground_check" in assumed and (not variants or "shape" in scene.ground_check.assumed)
    every = judge.places(judge.faults(scene))
    too_high = _too_high(judge, [each for each in every if each.fault == CheckFault.MASK])
    for place in every:
        doubt = ""
        if _is_unmeant(judge, place):
            doubt = HAZARD
        elif is_guess or any((judge.faults(each, place.rows) == CheckFault.NONE).all() for each in variants):
            doubt = "ground_check"
        elif place.fault == CheckFault.LEDGE and not scene.capsule.is_box and "friction" in assumed:
            doubt = "friction"
        elif "body" in assumed and not _shows_with_other_feet(judge, place):
            doubt = "body"
        alike[place.fault, doubt, id(place) in too_high].append(place)
    findings = []
    for (_, doubt, unreachable), places in alike.items():
        places.sort(key=lambda each: _way_to(each.finding.worst - scene.capsule.position))
        listed, others = _chosen(judge, places)
        more = [reason("check-more", count=len(others))] * bool(others)
        some = [_explained(judge, each, more) for each in listed]
        some[0] = some[0]._replace(marks=np.vstack([some[0].marks, *(each.finding.marks for each in others)]))
        findings += [each._replace(depends_on=doubt, unreachable=unreachable) for each in some]
    return findings


def _is_unmeant(judge: CheckJudge, place: Place) -> bool:
    if place.fault == CheckFault.MASK:
        return may_be_no_floor(_collider_at(judge, place), judge.scene.capsule)
    return place.fault != CheckFault.AIR and is_unsafe(_collider_at(judge, place))


def _way_to(offset: Vec2) -> float:
    """What lies high above the start is often the outside of the level's roof, so it counts as far."""
    return offset.length + _CLIMB * max(offset.y, 0.0)


def _chosen(judge: CheckJudge, places: list[Place]) -> tuple[list[Place], list[Place]]:
    """Each collider outside the mask is a mistake of its own, unless it is one of many copies."""
    counts, listed, others = defaultdict[str, int](int), list[Place](), list[Place]()
    # At the two ends of the level there is nothing to jump to, so any other ledge says more.
    bounds = judge.geometry.bounds
    left, right = bounds[:, 0].min() + ROUNDING, bounds[:, 2].max() - ROUNDING
    inner = {
        id(each) for each in places if each.fault != CheckFault.LEDGE or left < each.finding.contact.x < right
    }
    for place in places:
        name = _collider_at(judge, place).name
        stem = re.sub(r"( \(\d+\)| #\d+)+$", "", name) if place.fault == CheckFault.MASK else ""
        is_listed = counts[stem] < _MOST_LISTED and (id(place) in inner or not inner)
        counts[stem] += is_listed
        (listed if is_listed else others).append(place)
    return listed, others


def _worst_row(judge: CheckJudge, place: Place) -> int:
    return int(place.rows[np.hypot(*(judge.poses.soles[place.rows] - place.finding.worst).T).argmin()])


def _collider_at(judge: CheckJudge, place: Place) -> Collider:
    return judge.scene.colliders[int(judge.poses.owners[_worst_row(judge, place)])]


def _shows_with_other_feet(judge: CheckJudge, place: Place) -> bool:
    if place.fault == CheckFault.MASK:
        return True
    width, (soles, faults), own = judge.scene.capsule.width, judge.with_other_feet, place.finding.positions
    is_near = ((own.min(axis=0) - width <= soles) & (soles <= own.max(axis=0) + width)).all(axis=1)
    return bool(((is_near | (place.fault == CheckFault.AIR)) & (faults == place.fault)).any())


def _too_high(judge: CheckJudge, masked: list[Place]) -> set[int]:
    """The ids of those that no steps of two jumps lead up to, as to the walls and roof of a level."""
    scene, poses, body = judge.scene, judge.poses, judge.scene.capsule
    settings = CONTROLLERS[scene.controller].settings_in(scene) if scene.controller in CONTROLLERS else {}
    rise = max(settings.get("jump_speed", 0.0) ** 2 / (settings.get("gravity") or math.inf), 4 * body.height)
    across = _JUMPS_ACROSS * body.width
    footholds = (poses.sorts <= CheckFault.LEDGE) & judge.counted(scene)[poses.owners]
    reached = [poses.soles[footholds][::_APART], np.array([body.position])]
    left_over = {id(each): each.finding.positions for each in masked}
    while reached:
        (xs, ys), reached = np.vstack(reached).T, []
        for key, soles in list(left_over.items()):
            (left, low), right = soles.min(axis=0), soles[:, 0].max()
            if ((ys >= low - rise) & (left - across <= xs) & (xs <= right + across)).any():
                reached.append(left_over.pop(key)[::_APART])
    return set(left_over)


def _explained(judge: CheckJudge, place: Place, more: Sequence[Reason]) -> Finding:
    scene, row, check = judge.scene, _worst_row(judge, place), judge.scene.ground_check
    collider, finding = scene.colliders[judge.poses.owners[row]], place.finding
    where = place_text(check.file, check.line) or None
    named = reason("check-is", check=check_text(check, scene.units), place=where)
    cause = Cause((_reason(judge, place, row), named, *more), scene.units, collider=collider)
    return finding._replace(
        collider=collider.name,
        expected="Grounded: the body stands here."
        if place.fault.is_miss
        else "Not grounded: it is in the air.",
        cause=cause._replace(at=finding.contact),
        place={CheckFault.MASK: "collider", CheckFault.AIR: "place"}.get(
            place.fault, place.fault.name.lower()
        ),
        is_of_the_check=True,
    )


def _reason(judge: CheckJudge, place: Place, row: int) -> Reason:
    scene, poses, check = judge.scene, judge.poses, judge.scene.ground_check
    collider, reach = scene.colliders[poses.owners[row]], reach_of(check.settings)
    mask = next((each.name for each in check.sources if each.setting == "layers" and each.name), "the mask")
    match place.fault:
        case CheckFault.LEDGE:
            past = float(abs(poses.contacts[row, 0] - poses.soles[row, 0]))
            return reason("check-ledge", collider=collider, past=past)
        case CheckFault.SLOPE:
            return reason("check-slope", collider=collider, tilt=float(poses.tilts[row]))
        case CheckFault.FLOOR:
            return reason("check-floor", collider=collider)
        case CheckFault.MASK if is_counted(check.settings | {"tag": ""}, collider):
            return reason("check-tag", collider=collider, tag=check.tag)
        case CheckFault.MASK:
            return reason("check-layer", collider=collider, mask=mask, layers=layers_text(check.layers))
        case CheckFault.WALL:
            return reason("check-contact" if check.shape == "body" else "check-wall", collider=collider)
    if finds_itself(scene):
        return reason("check-self", layer=check.own_layer, mask=mask)
    return reason("check-air", reach=reach if reach < FURTHEST / 2 else None)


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
        "max_angle": (STEEPEST, ANY_NORMAL),
        "tag": ("",),
        "own_layer": ("",),
    }
    for name in check.assumed:
        if name == "layers":  # Any collider may be in the mask, or out of it.
            yield GAME_PROBE.with_settings(scene, {"layers": None, "own_layer": ""})
            yield GAME_PROBE.with_settings(scene, {"layers": ()})
        yield from (GAME_PROBE.with_settings(scene, {name: each}) for each in usual.get(name, ()))
