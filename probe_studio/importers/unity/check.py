"""The ground check that gates the player's jump, as the scene records it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from probe_studio.audit.hazards import sounds_harmful
from probe_studio.importers.scripts.arithmetic import operate
from probe_studio.importers.scripts.tree import Call, Method, Operation, path_of
from probe_studio.importers.scripts.values import Value
from probe_studio.importers.unity.game import Game
from probe_studio.importers.unity.gate import Gate, Lift, Step
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.hits import Tests, tests_on
from probe_studio.importers.unity.project import layer_name
from probe_studio.importers.unity.provenance import Nudge, Settings, sources_of
from probe_studio.importers.unity.queries import (
    UnreadableError,
    extent_of,
    is_under_feet,
    joined,
    plain,
)
from probe_studio.importers.unity.reader import Measure
from probe_studio.importers.unity.sensors import settings_of_sensor
from probe_studio.scene.ground_check import SETTINGS, GroundCheck, reach_of

_RESTING_GAP = 0.005  # Metres. Unity keeps a body at least this far from the ground.
_SKIMMING = 0.1  # Widths of the body. A ledge's corner may hold round feet this far above their soles.


class Found(NamedTuple):
    check: GroundCheck
    sensors: list[Step]
    doubts: list[str]  # Each completes "…, since …".
    triggers: list[str]  # The names of the level's triggers that it takes for ground too.


class _Candidate(NamedTuple):
    sensor: Step
    place: int  # Among those that the sensor makes, as a loop does.
    check: GroundCheck
    doubts: list[str]
    finds_ground: bool
    triggers: list[str]


def ground_check_of(gate: Gate, ground: Sequence[Node]) -> Found:
    """`ground` has the objects of the level's colliders. Raises UnreadableError."""
    game = gate.game
    if not gate.jumps:
        raise UnreadableError("no script of the player was found to lift its Rigidbody 2D at a key")
    depths = _depths(gate.jumps)
    steps = {step for jump in gate.jumps for step in jump.steps}
    settings = cache(partial(settings_of_sensor, game))
    candidates, failures = list[_Candidate](), dict[Step, str]()
    aside = list[tuple[Step, Settings]]()
    for sensor in depths:
        try:
            tests = tests_on(sensor, steps, gate)
            for place, query in enumerate(settings(sensor, None)):
                found = _candidate(sensor, place, query, tests, game, ground)
                if found and is_under_feet(found.check, game.size):
                    candidates.append(found)
                else:
                    aside.append((sensor, query))
        except UnreadableError as error:
            failures[sensor] = f"at {sensor.node.at}, {error}"
    # A collision that gives a jump back, as with an enemy's head or a death, finds none of the level.
    chosen = [each for each in candidates if each.finds_ground]
    chosen = chosen or [each for each in candidates if isinstance(each.sensor.node, Call)]
    nearest = min((depths[each.sensor] for each in chosen), default=max(depths.values(), default=0))
    for sensor, why in failures.items():
        if depths[sensor] <= nearest and not (chosen and isinstance(sensor.node, Method)):
            raise UnreadableError(why)
    if not chosen:
        raise UnreadableError(
            f"nothing under the feet was found to allow the jump at {gate.jumps[0].spot.node.at}"
        )
    doubts = []
    try:
        joined([each.check for each in chosen])
    except UnreadableError:
        others = [each for each in chosen if depths[each.sensor] > nearest]
        chosen = [each for each in chosen if each not in others]
        doubts += [f"{each.check.call} at {each.sensor.node.at} may allow a jump too" for each in others[:1]]
    sensors = list(dict.fromkeys(each.sensor for each in chosen))
    if _needs_several(sensors, steps, gate):
        raise UnreadableError(
            f"the jump needs several queries to hit at once, such as that at {sensors[0].node.at}"
        )

    def with_sources(each: _Candidate) -> GroundCheck:
        def again(nudge: Nudge | None) -> Settings:
            listed = settings(each.sensor, nudge)
            return listed[each.place] if each.place < len(listed) else {}

        known = each.check.settings
        as_queried = plain(again(None), game.layers, [node.layer for node in ground])
        unchanged = (
            source
            for source in sources_of(again(None), again)
            if _same(known[source.setting], as_queried[source.setting])
        )
        return replace(each.check, sources=tuple(unchanged))

    try:
        check = joined([with_sources(each) for each in chosen])
    except UnreadableError as error:
        raise UnreadableError(f"at {sensors[0].node.at}, {error}") from None
    # A wall jump is another statement. What allows this same jump, from as low as the soles, finds ledges.
    shared = _depths([each for each in gate.jumps if _depths([each]).keys() & sensors])
    doubts += [
        f"the query at {sensor.node.at} may find the ground too"
        for sensor, query in aside
        if shared.get(sensor, math.inf) <= nearest and _skims_the_ground(query, check, game)
    ][:1]
    check = replace(check, assumed=tuple(dict.fromkeys((*check.assumed, *["shape"] * bool(doubts)))))
    doubts += (why for each in chosen for why in each.doubts)
    return Found(check, sensors, list(dict.fromkeys(doubts)), chosen[0].triggers)


def _skims_the_ground(query: Settings, check: GroundCheck, game: Game) -> bool:
    other = GroundCheck(**plain(query, game.layers))
    shares_a_layer = other.layers is None or check.layers is None or {*other.layers} & {*check.layers}
    return bool(shares_a_layer) and extent_of(other, game.size)[0].y < _SKIMMING * game.size.x


def _same(one: object, other: object) -> bool:
    return set(one) == set(other) if isinstance(one, tuple) and isinstance(other, tuple) else one == other


def _depths(jumps: list[Lift]) -> dict[Step, int]:
    """The queries and callbacks whose hit helps a jump, the nearest first."""
    found = sorted(
        (
            (step._replace(wants=True), depth)
            for jump in jumps
            for step, depth in jump.steps.items()
            if step.is_sensor and step.wants
        ),
        key=lambda each: (each[1], each[0].node.at),
    )
    depths: dict[Step, int] = {}
    for step, depth in found:
        depths.setdefault(step, depth)
    return depths


def _needs_several(sensors: list[Step], steps: set[Step], gate: Gate) -> bool:
    for step in steps if sensors[1:] else ():
        node, together = step.node, list[Step]()
        if step.wants is None:
            together = gate.guards(step.spot)
        elif isinstance(node, Operation) and node.operator == ("and" if step.wants else "or"):
            together = [step._replace(node=each) for each in node.operands]
        hit = [gate.sensors_in(part) & {*sensors} for part in together]
        if any(one and other and not one & other for one, other in combinations(hit, 2)):
            return True
    return False


def _candidate(
    sensor: Step, place: int, settings: Settings, tests: Tests, game: Game, ground: Sequence[Node]
) -> _Candidate | None:
    """None if it plainly looks sideways or up."""
    node, settings = sensor.node, dict(settings)
    is_cast, hits_triggers = "direction" in settings, settings.pop("triggers", Value(False)).data
    if is_cast and abs(settings["direction"].number or 0) >= 90:
        return None
    if tests.max_angle:
        settings["max_angle"] = tests.max_angle
    if tests.distance and is_cast:
        settings["distance"] = min(settings["distance"], tests.distance, key=lambda each: each.number or 0)
    if tests.mask:
        settings["layers"] = operate("&", [settings["layers"], tests.mask])
    used = sorted({each.layer for each in ground})
    known = plain(settings, game.layers, used)
    if missing := [name for name in settings if name not in known and name not in ("layers", "max_angle")]:
        names = sorted(
            {doubt.name for name in missing for doubt in settings[name].doubts if doubt.kind == "unknown"},
            key=len,
        )
        raise UnreadableError(f"the files do not give {names[0] if names else f'its {missing[0]}'}")
    doubts = {name: _why(each) for name, each in settings.items() if not each.sure}
    if tests.unread:
        doubts["max_angle"] = f"the test at {tests.unread[0].at} is not followed"
    check = GroundCheck(**known)
    if reach_of(check.settings) < _RESTING_GAP:
        # The check may be true only as a landing sinks in, or an animation may move what it is measured from.
        doubts.setdefault("distance" if is_cast else "y", "as it is saved, it stops short of a level floor")
    seen = [
        each for each in ground if check.layers is None or layer_name(each.layer, game.layers) in check.layers
    ]
    counted = [each for each in seen if _counts(each, tests, game)] if tests.needed or tests.barred else seen
    if len(counted) < len(seen):
        layers = {each.layer for each in counted}
        tags = {
            each.of
            for each in tests.needed
            if each.kind == "has tag" and any(_has(one, each, game) for one in seen)
        }
        if len(tags) == 1 and sum(each.tag in tags for each in seen) == len(counted) == sum(
            each.tag in tags for each in counted
        ):
            check = replace(check, tag=tags.pop())
        elif sum(each.layer in layers for each in seen) == len(counted):
            check = replace(check, layers=tuple(layer_name(each, game.layers) for each in layers))
        else:
            doubts["layers"] = "it picks its ground by more than one tag, or by a name or a component"
    triggers = [
        each.name for each in _triggers_in(check, game) if hits_triggers and _counts(each, tests, game)
    ]
    if triggers and not counted:
        doubts["layers"] = "its mask has only triggers"
    if "own_layer" not in settings and not (tests.leaves_self_out or tests.needed):
        own = [layer_name(each.layer, game.layers) for each, _ in game.player.colliders]
        check = replace(
            check, own_layer=next((each for each in own if each in (check.layers or own)), own[0])
        )
    check = replace(
        check,
        call=node.name if isinstance(node, Method) else ".".join(path_of(node)).removesuffix("()"),  # type: ignore[arg-type]
        file=node.at.file,
        line=node.at.line,
        text=game.classes.line(*node.at),
        assumed=tuple(name for name in SETTINGS if name in doubts),
    )
    finds_ground = not ground or not all(sounds_harmful(each.name, each.tag) for each in counted)
    return _Candidate(sensor, place, check, list(doubts.values()), finds_ground, triggers)


def _triggers_in(check: GroundCheck, game: Game) -> Iterator[Node]:
    if not game.project.settings("Physics2DSettings").flag("m_QueriesHitTriggers", True):
        return
    for node in (each for each in game.player.nodes if each.active and not each.player):
        colliders = (each.record for each in node.components if each.record.kind.endswith("Collider2D"))
        if any(each.flag("m_IsTrigger") and each.flag("m_Enabled", True) for each in colliders) and (
            check.layers is None or layer_name(node.layer, game.layers) in check.layers
        ):
            yield node


def _why(value: Value) -> str:
    if not value.doubts:
        return "its filter is not followed"
    kind, name, at = min(value.doubts, key=lambda each: (each.kind, len(each.name), each.at))
    return {
        "reassigned": f"{name} is changed at {at}",
        "syntax": f"the script cannot be parsed at {at}",
        "unknown": f"the files do not give {name}",
        "varies": f"{name} varies",
    }[kind]


def _counts(node: Node, tests: Tests, game: Game) -> bool:
    is_wanted = not tests.needed or any(_has(node, each, game) for each in tests.needed)
    return is_wanted and not any(_has(node, each, game) for each in tests.barred)


def _has(node: Node, mark: Measure, game: Game) -> bool:
    if mark.kind == "has component":
        return bool(mark.of and node.indices) and any(game.components(node, mark.of))
    own = {"has tag": node.tag, "layer": str(node.layer), "name": node.record.text("m_Name")}
    return mark.of == own[mark.kind]
