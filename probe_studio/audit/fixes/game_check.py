"""Fixes for a game's own ground check, each in the terms of the game's own files."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from probe_studio.audit.assumptions import HAZARD
from probe_studio.audit.fixes.advice import Advice, NoFix
from probe_studio.audit.fixes.changes import Change, Fix
from probe_studio.audit.fixes.evaluation import UNSEEN
from probe_studio.audit.fixes.game import Edit
from probe_studio.audit.fixes.measures import FLOATING, WRONG_VERDICTS, Reading
from probe_studio.audit.hazards import may_be_no_floor
from probe_studio.audit.progress import Progress
from probe_studio.audit.result import Audit
from probe_studio.audit.standing.check_poses import CheckFault
from probe_studio.audit.standing.game_check import CheckJudge, Place
from probe_studio.common.errors import SceneError
from probe_studio.common.words import first_few
from probe_studio.controllers.step import Setup
from probe_studio.physics.world import World
from probe_studio.probes.game_probe import check_text, place_text, settings_in_use
from probe_studio.runs.logs.reading import anchors_of
from probe_studio.scene.ground_check import ANY_NORMAL, LENGTHS, GroundCheck, Source, layers_text, reach_of
from probe_studio.scene.model import Scene
from probe_studio.scene.vector import ORIGIN, Vec2

_STEPS = 40  # Each way, a value is tried at so many round ones.
_ROOM = 0.04  # Widths of the body. A value must still cure when it is short by this.
_SAMPLE = 200  # So many poses tell whether a change is worth trying on the whole level.
_STEEPEST_GROUND = 60.0  # Degrees, where a normal's y is 0.5.
_OWN_LAYER = "Player"


def check_advice(found: Audit, wanted: Sequence[int], progress: Progress) -> Advice:
    """`wanted` has the indices of findings of the check."""
    # A hazard, or the top of a boundary, is out of the mask for good reason.
    wanted = [
        n for n in wanted if found.findings[n].depends_on != HAZARD and not found.findings[n].unreachable
    ]
    if not wanted:
        return Advice()
    setup = found.setup_in(World(found.scene))
    step = math.inf if found.walked else found.step
    search = _Search(found, setup, CheckJudge(found.scene, setup.world, step, found.within, progress))
    fixes: dict[str, Fix] = {}
    for fault in dict.fromkeys(search.places[each].fault for each in wanted if each in search.places):
        fixes |= {each.change.text: each for each in search.fixes_for(fault, wanted)}
    left = [index for index in wanted if not any(index in each.cleared for each in fixes.values())]
    kinds = tuple(found.findings[index].kind for index in left)
    tried = ("each value of the check", "its shape")
    best_first = sorted(fixes.values(), key=lambda each: -each.clears)
    return Advice(tuple(best_first), (NoFix(tuple(left), kinds, tried=tried),) * bool(left))


class _Search:
    def __init__(self, found: Audit, setup: Setup, judge: CheckJudge) -> None:
        self._found, self._setup, self._judge, self._scene = found, setup, judge, found.scene
        self._before = judge.faults(found.scene)
        no_floors = [may_be_no_floor(each, found.scene.capsule) for each in found.scene.colliders]
        self._on_no_floor = np.array(no_floors)[judge.poses.owners]
        self._every = judge.places(self._before)
        by_spot = {(each.finding.kind, each.finding.worst): each for each in self._every}
        spots = {n: (each.kind, each.worst) for n, each in enumerate(found.findings) if each.is_of_the_check}
        self.places = {index: by_spot[spot] for index, spot in spots.items() if spot in by_spot}

    def fixes_for(self, fault: CheckFault, wanted: Sequence[int]) -> Iterator[Fix]:
        scene, places = self._scene, [each for each in self._every if each.fault == fault]
        if fault == CheckFault.MASK:
            masked = [each.rows for n, each in self.places.items() if n in wanted and each.fault == fault]
            owners = np.unique(self._judge.poses.owners[np.concatenate(masked)]).tolist() if masked else []
            yield from filter(None, map(self._tried, _mask_changes(scene, owners)))
            return
        rows = np.concatenate([each.rows for each in places])
        sample = rows[:: len(rows) // _SAMPLE + 1]

        def cures(change: Change) -> bool:
            changed = change.applied_to(self._setup)
            is_low = fault != CheckFault.AIR or _reach(changed) <= 2 * UNSEEN * scene.capsule.height
            is_plain = is_low and not self._floats(changed)
            return is_plain and bool((self._judge.faults(changed, sample) == CheckFault.NONE).all())

        # One of the game's own fields is the least work, and another query the most.
        for changes in (_value_changes(scene, cures, named=True), _other_changes(scene, cures)):
            fixes = (fix for fix in map(self._tried, changes) if fix and self._clears_all(fix, places))
            if fix := next(fixes, None):
                yield fix
                return

    def _clears_all(self, fix: Fix, places: Sequence[Place]) -> bool:
        rows = np.concatenate([each.rows for each in places])
        return bool((self._judge.faults(fix.change.applied_to(self._setup), rows) == CheckFault.NONE).all())

    def _floats(self, changed: Scene) -> bool:
        reading = Reading(FLOATING, _reach(self._scene), _reach(changed))
        return reading.is_worse and reading.after > UNSEEN * changed.capsule.height + 1e-9

    def _tried(self, change: Change) -> Fix | None:
        """None if it clears nothing, or brings a fault where there was none."""
        after = self._judge.faults(change.applied_to(self._setup))
        cleared = tuple(n for n, each in self.places.items() if (after[each.rows] == CheckFault.NONE).all())
        # On a collider that was outside the mask, the check missed the ground before too.
        is_miss = (after <= CheckFault.LEDGE) | (after == CheckFault.MASK)
        was_missed = ~self._judge.counted(self._scene)[self._judge.poses.owners] & is_miss
        new = np.where((self._before == CheckFault.NONE) & ~was_missed, after, CheckFault.NONE)
        new[(new == CheckFault.MASK) & self._on_no_floor] = CheckFault.NONE
        if not cleared or self._judge.places(new):
            return None
        findings, worst = self._found.findings, max(len(self.places[each].rows) for each in cleared)
        kinds, gain = tuple(findings[each].kind for each in cleared), Reading(WRONG_VERDICTS, worst, 0)
        return Fix(change, cleared, kinds, len(findings), self._scene.units, (gain,))


def _reach(scene: Scene) -> float:
    return reach_of(scene.ground_check.settings)


def _value_changes(scene: Scene, cures: Callable[[Change], bool], *, named: bool) -> Iterator[Change]:
    """For each length, the nearest round value on either side that cures with room to spare."""
    check, room = scene.ground_check, _ROOM * scene.capsule.width
    for name in (each for each in settings_in_use(check) if each in LENGTHS and each != "x"):
        if (name == "distance" and not check.distance) or named != bool(
            check.source_of(name) or not check.file
        ):
            continue
        source = check.source_of(name) or Source(name, factor=1 / scene.units.pixels_per_metre)
        step = _round_step(scene.capsule.width / 16 / abs(source.factor))
        now = source.in_game(getattr(check, name))
        # A cast with no limit is far from any good length, so those are counted from 0.
        start = now if abs(now) < 4 * _STEPS * step else 0.0
        for side in (-1, 1):
            for count in range(_STEPS):
                value = round((round(start / step) + side * count) * step, 9)
                short = value - math.copysign(room / abs(source.factor), value - now)
                try:
                    changes = [_value_change(check, source, each) for each in (value, short)]
                    if value != now and all(map(cures, changes)):
                        yield changes[0]
                        break
                except SceneError:  # The value is out of range.
                    continue


def _round_step(about: float) -> float:
    power = 10.0 ** math.floor(math.log10(about))
    return power * min((1, 2, 5, 10), key=lambda each: abs(math.log(each * power / about)))


def _value_change(check: GroundCheck, source: Source, value: float) -> Change:
    """One field may give several settings, as the two sides of a square."""
    was = source.in_game(getattr(check, source.setting))
    same = [each for each in check.sources if source.name and _identity(each) == _identity(source)]
    settings = {each.setting: each.from_game(value) for each in same or [source] if each.setting in LENGTHS}
    file, number = (source.file, source.line) if source.file else (check.file, check.line)
    where = f", on {source.owner}" if source.owner else f", at {place_text(file, number)}" * bool(file)
    is_whole = source not in check.sources or (source.factor, source.base) == (1, 0)
    name = source.name or f"The {'number in the ' * (not is_whole)}ground check's {source.setting}"
    title = f"{name}: {was:g} → {value:g}{where}"
    if source.owner:
        line = f"{source.owner} > {source.name}: {value:g}"
    elif source.name:
        line = f"{source.name} = {value:g}f"
    else:
        is_on_the_line = source in check.sources and (file, number) == (check.file, check.line)
        line = _with_literal(check.text, was, value) if is_on_the_line else ""
    edit = Edit(file, number, line) if file and number and not source.owner else None
    named = (source.name, value) if source.name else (source.setting, settings[source.setting])
    return Change("probe", title, line, *named, edit=edit, check=tuple(settings.items()))


def _identity(source: Source) -> object:
    return source.name, source.owner, source.file, source.line


def _with_literal(text: str, was: float, value: float) -> str:
    """The line with that number changed, if it has it just once."""
    found = re.finditer(r"(?<![\w.])(\d*\.?\d+)[fF]?(?![\w.])", text)
    same = [each for each in found if math.isclose(float(each[1]), was)]
    return f"{text[: same[0].start()]}{value:g}f{text[same[0].end() :]}".strip() if len(same) == 1 else ""


def _other_changes(scene: Scene, cures: Callable[[Change], bool]) -> Iterator[Change]:
    check = scene.ground_check
    at = f", at {place_text(check.file, check.line)}" * bool(check.file)
    floors = {each.layer for each in scene.colliders if not may_be_no_floor(each, scene.capsule)}
    if check.own_layer in (check.layers or [check.own_layer]) and floors.isdisjoint(("", check.own_layer)):
        layers = tuple(sorted(floors & {*(check.layers or ())} or floors))
        change = _mask_change(check, layers, "Set {mask} to {layers}", layers_text(layers))
        yield from [change] * cures(change)
    if check.layers and check.own_layer in check.layers and _OWN_LAYER not in check.layers:
        mask = (check.source_of("layers") or Source("layers")).name or "the mask"
        title = f"Put the player on a layer named {_OWN_LAYER}, and keep that out of {mask}"
        change = Change("probe", title, check=(("own_layer", _OWN_LAYER),))
        yield from [change] * cures(change)
    if check.max_angle == ANY_NORMAL and "max_angle" in settings_in_use(check):
        noun = "hit" if check.distance else "contact"
        title = f"Count a {noun} only if its normal points up{at}"
        change = Change("probe", title, f"{noun}.normal.y >= 0.5f", check=(("max_angle", _STEEPEST_GROUND),))
        yield from [change] * cures(change)
    yield from _value_changes(scene, cures, named=False)
    settings = _feet_overlap(scene)
    title = f"Make the ground check {check_text(GroundCheck(**settings), scene.units)}{at}"
    line = _in_csharp(scene, replace(check, **settings)) if check.call else ""
    edit = Edit(check.file, check.line, line) if check.file and check.line else None
    change = Change("probe", title, line, edit=edit, check=tuple(settings.items()))
    yield from [change] * cures(change)


def _feet_overlap(scene: Scene) -> dict[str, Any]:
    """An overlap in the shape of the feet: a little thinner than they are, and a little lower."""
    body, scale = scene.capsule, scene.units.pixels_per_metre
    step = _round_step(body.width * scale / 40) / scale
    inset, reach = max(step, 0.02), 3 * max(step, 0.02)

    def rounded(metres: float) -> float:
        return round(math.floor(metres / step * 2 + 1e-6) * step / 2, 9)

    plain = {"x": 0.0, "distance": 0.0, "count": 1, "max_angle": ANY_NORMAL, "own_layer": ""}
    if body.is_box:
        return plain | {
            "shape": "box",
            "width": rounded(body.width - 2 * inset),
            "height": 2 * reach,
            "y": 0.0,
        }
    radius = rounded(body.radius - inset)
    return plain | {"shape": "circle", "radius": radius, "y": round(radius - reach, 9)}


def _in_csharp(scene: Scene, check: GroundCheck) -> str:
    old, scale = scene.ground_check, scene.units.pixels_per_metre
    origin = anchors_of(scene).get("origin", ORIGIN)
    x, y = (Vec2(check.x, check.y) - origin) * scale
    size = f"{check.radius * scale:.4g}f"
    if check.shape == "box":
        size = f"new Vector2({check.width * scale:.4g}f, {check.height * scale:.4g}f), 0f"
    player, record = "transform", scene.source.get("character")
    if isinstance(record, dict) and record.get("checked_by_child"):
        player = "GetComponentInParent<Rigidbody2D>().transform"
    match record:
        # A body that is off its origin changes sides as the player turns round, and so must the check.
        case {"scale": [float() as across, float() as up]} if across and up and round(x, 3):
            point = f"{player}.TransformPoint({_float(x / across)}, {_float(y / up)}, 0f)"
        case _:
            point = f"(Vector2){player}.position + new Vector2({_float(x)}, {_float(y)})"
    arguments = f"{point}, {size}"
    if check.layers is not None:
        source = old.source_of("layers")
        names = ", ".join(f'"{_escaped(each)}"' for each in check.layers)
        is_field = source and source.name.isidentifier() and source.file in ("", check.file)
        arguments += f", {source.name if source and is_field else f'LayerMask.GetMask({names})'}"
    call = f"Physics2D.Overlap{check.shape.capitalize()}"
    if not check.tag and check.layers is not None and old.own_layer and old.own_layer not in check.layers:
        return f"{call}({arguments})"
    test = f"!each.isTrigger && !each.transform.IsChildOf({player})"
    test += f' && each.CompareTag("{_escaped(check.tag)}")' * bool(check.tag)
    return f"System.Array.Exists({call}All({arguments}), each => {test})"


def _float(number: float) -> str:
    return f"{round(number, 6):z.7g}f"


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


def _mask_changes(scene: Scene, owners: Sequence[int]) -> Iterator[Change]:
    """Either the colliders go where the check looks, or the check looks where they are."""
    check, colliders = scene.ground_check, scene.colliders
    mask = check.layers

    def moved(field: str, value: str, indices: Sequence[int], words: str) -> Iterator[Change]:
        names = first_few([colliders[each].quoted for each in indices], 3)
        changed = tuple((each, (colliders[each].with_settings(**{field: value}),)) for each in indices)
        yield from [Change("level", words.format(names, value), colliders=changed)] * bool(indices)

    outside = [each for each in owners if mask is not None and colliders[each].layer not in ("", *mask)]
    if mask:
        counts = Counter(each.layer for each in colliders)
        yield from moved("layer", max(mask, key=counts.__getitem__), outside, "Put {} on layer {}")
    if check.tag:
        untagged = [each for each in owners if colliders[each].tag != check.tag]
        yield from moved("tag", check.tag, untagged, "Give {} the tag {}")
    # Default has all that was never given a layer: the triggers, the pickups and often the player.
    for layer in sorted({colliders[each].layer for each in outside} - {"Default", check.own_layer}):
        yield _mask_change(
            check, tuple(sorted({*(mask or ()), layer})), "Add layer {layers} to {mask}", layer
        )


def _mask_change(check: GroundCheck, layers: tuple[str, ...], words: str, named: str) -> Change:
    source = check.source_of("layers") or Source("layers", file=check.file, line=check.line)
    place = place_text(source.file, source.line)
    where = f", on {source.owner}" if source.owner else f", at {place}" * bool(place)
    title = words.format(mask=source.name or "the mask", layers=named) + where
    return Change("probe", title, setting=source.name or "layers", check=(("layers", layers),))
