"""The ground check that gates the player's jump, as the scene records it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from probe_studio.audit.hazards import sounds_harmful
from probe_studio.importers.scripts.arithmetic import operate
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.tree import Assign, Call, Expression, Method, Name, Operation, path_of
from probe_studio.importers.scripts.values import NULL, Value
from probe_studio.importers.unity.game import Game, Part
from probe_studio.importers.unity.gate import Gate, Lift, Step
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.hits import Tests, tests_on
from probe_studio.importers.unity.library import Filter
from probe_studio.importers.unity.project import layer_name
from probe_studio.importers.unity.provenance import Nudge, Settings, sources_of
from probe_studio.importers.unity.queries import (
    Outline,
    UnreadableError,
    in_doubt,
    is_by_collider,
    is_static,
    is_under_feet,
    joined,
    plain,
    settings_of,
    settings_of_collider,
)
from probe_studio.importers.unity.reader import Measure, Reader
from probe_studio.scene.ground_check import SETTINGS, GroundCheck, reach_of

_RESTING_GAP = 0.005  # Metres. Unity keeps a body at least this far from the ground.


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
    settings = cache(partial(_settings, game))
    candidates, failures = list[_Candidate](), dict[Step, str]()
    for sensor in depths:
        try:
            tests = tests_on(sensor, steps, gate)
            found = (
                _candidate(sensor, n, each, tests, game, ground)
                for n, each in enumerate(settings(sensor, None))
            )
            candidates += [each for each in found if each and is_under_feet(each.check, game.size)]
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
    check = replace(check, assumed=tuple(dict.fromkeys((*check.assumed, *["shape"] * bool(doubts)))))
    doubts += (why for each in chosen for why in each.doubts)
    return Found(check, sensors, list(dict.fromkeys(doubts)), chosen[0].triggers)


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


class _Recorder(Reader):
    """It notes the arguments of one query, each time that the evaluator passes it."""

    def __init__(self, game: Game, sensor: Step, nudge: Nudge | None) -> None:
        self.query, self.entry = sensor.node, sensor.entry and sensor.entry.node
        self.passed: list[tuple[Value, ...]] = []
        self.noted: list[tuple[Value, ...]] = []
        self.throws = False  # As a second copy of a script does, whose references were never filled in.
        self.owner: Instance | None = None  # Nothing is noted until there is one.
        super().__init__(game, nudge)
        instance, node = sensor.entry or sensor.spot
        assert isinstance(node, Expression)
        self.owner = sensor.instance
        self.value(instance, node)

    def member(self, owner: Value, name: str) -> Value | None:
        self.throws |= bool(self.owner) and name == "position" and owner.data is NULL and owner.sure
        return super().member(owner, name)

    def call(self, owner: Value, call: Call, arguments: Sequence[Value]) -> Value | None:
        if call is self.query:
            self.passed.append((owner, *arguments))
        return super().call(owner, call, arguments)

    def _as_kept(self, use: Name, value: Value) -> Value:
        """A field that one statement works out afresh in each frame, as `at = transform.position` does."""
        if not self.owner:
            return value
        script = self.owner.script
        if use not in script.sites or use.name not in script.fields or script.is_local(use):
            return value
        match self.game.changes(self.owner, use.name):
            case [Assign(target=Name(), operator="") as only] if only in script.sites:
                method = script.sites[only].method if script.routes(only) == [()] else None
                if method and (method.name.endswith("Update") or script.callers(method)):
                    owner, self.owner = self.owner, None
                    kept = self.evaluator.of(owner).value(only.value)
                    self.owner = owner
                    return kept if kept.sure else value
        return value

    def evaluated(self, expression: Expression, value: Value) -> Value:
        if isinstance(expression, Name) and not value.sure:
            value = self._as_kept(expression, value)
        if self.owner and expression is (self.entry or self.query):
            self.noted += [
                given for given in self.passed if not self.throws or all(each.known for each in given[1:])
            ]
        if expression is (self.entry or self.query) or (
            isinstance(self.entry, Call) and expression in self.entry.arguments
        ):
            self.passed = []
        return super().evaluated(expression, value)


def _settings(game: Game, sensor: Step, nudge: Nudge | None) -> list[Settings]:
    """One for each query that it makes, or for each collider that the callback hears from."""
    if isinstance(sensor.node, Method):
        return [
            _of_outline(each, settings_of_collider(each), sensor) for each in _heard_by(sensor, Reader(game))
        ]
    call, recorder, found = sensor.node, _Recorder(game, sensor, nudge), []
    assert isinstance(call, Call)
    for owner, *arguments in recorder.noted:
        collider = arguments[0] if is_static(call) and arguments else owner
        outline = recorder.outline(collider.data) if is_by_collider(call) else None
        settings = settings_of(call, arguments, outline)
        # A filter leaves triggers out by default, and the project decides for a query that has none.
        has_filter = any(isinstance(each.data, Filter) for each in arguments)
        settings["triggers"] = Value(not (has_filter or outline))
        found.append(_of_outline(outline, settings, sensor) if outline else settings)
    return found


def _of_outline(outline: Outline, settings: Settings, sensor: Step) -> Settings:
    """A collider never finds itself, or another of the same body."""
    shape = (
        settings["shape"]
        if outline.is_exact
        else in_doubt(settings["shape"], "the collider's outline", sensor.node.at)
    )
    return settings | {"shape": shape, "own_layer": Value("")}


def _heard_by(handler: Step, reader: Reader) -> Iterator[Outline]:
    """Unity calls the scripts beside a collider, and those beside its body."""
    assert isinstance(handler.node, Method)
    game, node, wants_triggers = reader.game, handler.instance.handle.node, "Trigger" in handler.node.name
    is_on_body = node.indices == game.player.node.indices
    if is_on_body and not wants_triggers:
        yield from filter(None, [reader.outline(game.body)])
        return
    for each in game.under(node) if is_on_body else [node]:
        for part in (part for part in game.components(each, "Collider2D") if isinstance(part, Part)):
            record = game.record(part)
            if (
                record.flag("m_IsTrigger") == wants_triggers
                and record.flag("m_Enabled", True)
                and (each.active or not node.active)
            ):
                yield from filter(None, [reader.outline(part)])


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
        # It may be true only as a landing sinks in, or an animation may move what it is measured from.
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
