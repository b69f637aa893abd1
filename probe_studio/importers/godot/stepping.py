"""Frames of a player's scripts, worked out on an endless flat floor or in the air, with some keys held.

No script is run: the evaluator steps through them, and this stands in for the engine.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from probe_studio.importers.godot.keyboard import InputEvent, Keyboard
from probe_studio.importers.godot.objects import Objects
from probe_studio.importers.godot.placing import PlacedNode, subtree
from probe_studio.importers.godot.project import Project
from probe_studio.importers.godot.scripts import snake_case, spellings
from probe_studio.importers.godot.settings import Settings
from probe_studio.importers.godot.signals import HANDLERS, Signal, Signals
from probe_studio.importers.godot.syntax import Constructor
from probe_studio.importers.scripts.arithmetic import operate, truth
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.evaluator import State
from probe_studio.importers.scripts.script import SET_UP, Script
from probe_studio.importers.scripts.tree import NOWHERE, Call, Exit, If, Literal, Method, Node
from probe_studio.importers.scripts.values import (
    NULL,
    Function,
    Source,
    Symbol,
    Value,
    derived,
    given,
    unknown,
    vector,
)

DELTA = "delta"  # The name of the source of a frame's length.

_EVENTS = "_input", "_unhandled_input", "_unhandled_key_input"
_CALLBACKS = {spelt for name in ("_physics_process", "_process") for spelt in spellings(name)}
_STEPPED = SET_UP | _CALLBACKS | {spelt for name in _EVENTS for spelt in spellings(name)}
_OF_STANDING = re.compile("ground|floor|airborne|in_air")
_NEVER = {"is_on_wall", "is_on_wall_only", "is_on_ceiling", "is_on_ceiling_only"}
_FLOOR = object()  # It stands for a collision with plain ground, and for that ground.
_OF_THE_FLOOR = {
    "get_collider": Value(_FLOOR),
    "get_normal": vector(0, -1),
    "get_name": Value("Floor"),
    **dict.fromkeys(("is_in_group", "has_method", "has_meta"), Value(False)),
}
# These facts are kept in the evaluator's state, under names that no variable can have.
_ON_FLOOR, _MOVED, _MOVES = "on floor", "moved by", "moves made"


class Snapshot(NamedTuple):
    """The scripts between two frames. Any number of frames can start from one."""

    state: State
    held: frozenset[str] = frozenset()
    upward: float = 0.0  # The least y that the velocity has been given.


class Frame(NamedTuple):
    velocity: Value  # What `move_and_slide` was given. If it was not called just once, this is in doubt.
    after: Snapshot


class Stepper(Objects):
    def __init__(self, player: PlacedNode, project: Project, settings: Settings) -> None:
        super().__init__(player, project, settings)
        self.name = self.player.script.classes[0].at.file
        self.rate: float = settings.tick_rate.value
        # The velocity changes in `_process`, whose rate is the screen's, or a script changes the tick rate.
        self.has_unknown_rate = self.scripts.changes_tick_rate
        self.unfollowed: set[str] = set()  # Calls that could not be followed, and that may move the body.
        self.keyboard, self._signals = Keyboard(), Signals(self, self.unfollowed)
        self._has_floor, self._is_running = True, False
        self._upward = 0.0
        self._undecided: set[str] = set()  # Variables whose first value says little.
        self._flags: set[str] = set()  # Those that were taken as they start.
        self._asks_for_floor = False
        self._delta = given(1 / self.rate, Source("engine", DELTA, NOWHERE, None))
        self.evaluator.start(self.family, [self.node(each) for each in subtree(player, children_first=True)])
        for each in self.family:
            if each.handle.node.type == "Timer" and each.handle.node.properties.flag("autostart"):
                self._signals.call(each, "start", [])
        self.beginning = Snapshot(self.evaluator.state | {(self.player, _ON_FLOOR): Value(True)})

    def at_start(self, name: str) -> Value:
        """A property of the player, once it is ready."""
        self.evaluator.state = {}
        return self.evaluator.get(name)

    def origin_of(self, name: str) -> str:
        """Where a scene saves a property, unless a script sets it."""
        saved = self.player.handle.node.properties.given(name)
        is_saved = saved and not self.evaluator.held(self.player, name)
        return f"{name} in {saved.file.path.name}" if saved and is_saved else ""

    def frame(self, start: Snapshot, held: frozenset[str], has_floor: bool) -> Frame:
        evaluator = self.evaluator
        self.project.level.work()
        evaluator.state = start.state | {(self.player, _MOVES): Value(0)}
        self._has_floor, self._is_running, self._upward = has_floor, True, start.upward
        places = self._places()
        for event in self.keyboard.hold(start.held, held):
            for name in _EVENTS:
                self._notify(name, Value(event))
        self._notify("_physics_process", self._delta)
        before = evaluator.get("velocity").pair
        self._notify("_process", self._delta)
        self.has_unknown_rate |= evaluator.get("velocity").pair != before
        self._signals.tick(1 / self.rate)
        moves, moved = evaluator.state[self.player, _MOVES], evaluator.held(self.player, _MOVED)
        velocity = (moved if moved and moves.data else evaluator.get("velocity")).doubted(moves.doubts)
        if moves.data != 1 or (velocity.known and not velocity.pair):
            velocity = velocity.doubted(unknown("move_and_slide", NOWHERE).doubts)
        # What a script adds to the position is a part of the body's speed that the velocity does not show.
        doubts = unknown("position", NOWHERE).doubts
        x, y = (
            velocity.part(axis).doubted(doubts if _differ(places[axis], now) else ())
            for axis, now in self._places().items()
        )
        return Frame(vector(x, y), Snapshot(evaluator.state, held, self._upward))

    def launched(self, start: Snapshot, upwards: float) -> Snapshot:
        """The snapshot with the body thrown into the air, as if by a spring."""
        thrown = {(self.player, "velocity"): vector(0, -upwards), (self.player, _ON_FLOOR): Value(False)}
        return start._replace(state=start.state | thrown)

    def _places(self) -> dict[str, list[float | None]]:
        """By axis, where the scripts themselves have put the body."""
        held = [self.evaluator.get(name) for name in ("position", "global_position")]
        return {axis: [each.part(axis).number for each in held] for axis in "xy"}

    def _notify(self, callback: str, argument: Value) -> None:
        switch = f"set{callback}" if "process" in callback else f"set_process{callback}"
        for each in self.family:
            for name in spellings(callback):
                if name in each.script.methods and not each.handle.stopped:
                    is_on = self.evaluator.held(each, switch) or Value(True)
                    if not self.decides(is_on):
                        self.unfollowed.add(switch)
                    if is_on.data is not False:
                        self.evaluator.run(name, [argument], each)

    # What is taken as true

    def changes(self, instance: Instance, name: str) -> Sequence[Node]:
        """What the frames do is worked out, so only what happens apart from them is a doubt."""
        script, value = instance.script, self.evaluator.held(instance, name) or Value()
        is_own, family = instance in self.family, {each.script for each in self.family}
        found = [each for each in script.changes(name) if not (is_own and _is_stepped(script, each))]
        found += [Node(NOWHERE)] * (name in self._animated)
        # A level may set the player up, and a sensor's signals may say when it stands.
        is_event = is_own and not _OF_STANDING.search(name.lower())
        outside: list[tuple[Script, Node]] = [*self.scripts.changes_from_outside(name)]
        # Only a number's setters count, since enemies' state machines have methods of the same names.
        for setter in sorted(script.setters(name)) if value.number else ():
            outside += [use for use in self.scripts.uses_from_outside(setter) if use[0] not in family]
        for other, each in outside:
            if other not in family or not _is_stepped(other, each):
                found.append(each)
                is_event = is_event and not other.is_set_up(each)
        if found and not is_event:
            self._undecided.add(name)
        elif found and type(value.data) is bool:
            self._flags.add(name)
        # A knock-back or the like is 0 until something happens.
        is_at_rest = truth(value) is False or (isinstance(value.data, Instance) and value.data in self.family)
        return [] if is_event and is_at_rest else found

    @property
    def may_move_unseen(self) -> bool:
        """Could the scripts move the body in some way that the frames did not show?"""
        return bool(self.unfollowed) or (bool(self._flags) and not self._asks_for_floor)

    @cached_property
    def _animated(self) -> set[str]:
        files = {value.file for each in self.family for value in each.handle.node.properties.values()}
        animations = (each for file in files for each in file.internal.values() if each.type == "Animation")
        paths = (value.raw for each in animations for value in each.properties.values())
        texts = (
            str(each.arguments[0])
            for each in paths
            if isinstance(each, Constructor) and each.name == "NodePath" and each.arguments
        )
        return {name for text in texts for name in text.split(":")[1:]}

    def decides(self, condition: Value) -> bool:
        """The player's own flags, such as `is_dead`, are as they start. The game's may not be."""
        return all(
            each.kind == "reassigned" and each.name not in self._undecided for each in condition.doubts
        )

    def passes_over(self, statement: If, method: Method | None) -> bool:
        """A frame that is skipped whole, as in a pause, says nothing of how the body moves."""
        is_exit = [type(each) for each in statement.then] == [Exit]
        return is_exit and method is not None and method.name in _CALLBACKS and statement in method.body[:3]

    def stores(self, owner: Value, name: str, value: Value) -> bool:
        if self._is_running and snake_case(name) == "velocity":
            self.unfollowed |= set() if owner.known else {name}
            self._upward = min(self._upward, value.part("y").number or 0.0)
        return False

    # The engine

    def member(self, owner: Value, name: str) -> Value | None:
        data, key = owner.data, snake_case(name)
        if data is _FLOOR:
            return _OF_THE_FLOOR.get(f"get_{key}")
        if isinstance(data, InputEvent):
            return data.member(key)
        if name.startswith("KEY_"):
            self.keyboard.actions[name] = None
            return Value(name)
        if isinstance(data, Instance) and (
            key == "timeout" or any(name in each.signals for each in data.script.classes)
        ):
            return Value(Signal(data, key if key == "timeout" else name))
        usual = {_ON_FLOOR: False, HANDLERS: (), "time_left": 0.0}
        return Value(usual[key]) if key in usual else super().member(owner, name)

    def is_a(self, value: Value, class_name: str) -> bool | None:
        if value.data is _FLOOR:
            return class_name in ("StaticBody2D", "PhysicsBody2D", "Node2D", "Node")
        if isinstance(value.data, InputEvent):
            return class_name in ("InputEvent", "InputEventKey")
        return super().is_a(value, class_name)

    def call(self, owner: Value, call: Call, arguments: Sequence[Value]) -> Value | None:
        name, data = snake_case(call.name), owner.data
        if data == Symbol("Input") or isinstance(data, InputEvent):
            return self.keyboard.answer(call, arguments, data if isinstance(data, InputEvent) else None)
        if data is _FLOOR:
            return _OF_THE_FLOOR.get(name)
        found = self._signals.call(data, name, arguments)
        if isinstance(data, Instance) and data is self.player:
            found = found or self._of_body(name, arguments)
        if isinstance(data, Instance):
            found = found or self._of_node(data, name, arguments)
        found = found or super().call(owner, call, arguments)
        if found is None and self._is_running and (not owner.known or isinstance(data, Function)):
            self._note_if_unfollowed(call, arguments)
        return found

    def _note_if_unfollowed(self, call: Call, arguments: Sequence[Value]) -> None:
        has_frame = any(each.data is self.player or each.sources == self._delta.sources for each in arguments)
        if has_frame and (call.name in ("call", "callv") or self._is_defined(call.name)):
            self.unfollowed.add(call.name)

    def _is_defined(self, method: str) -> bool:
        return any(method in each.methods for each in self.scripts.mentioning(f" {method}("))

    def _of_body(self, name: str, arguments: Sequence[Value]) -> Value | None:
        evaluator, player = self.evaluator, self.player
        if name == "move_and_slide" and self._is_running:
            velocity = evaluator.get("velocity")
            lands = self._has_floor and (velocity.part("y").number or 0) >= 0
            evaluator.state[player, _MOVED], evaluator.state[player, _ON_FLOOR] = velocity, Value(lands)
            evaluator.state[player, _MOVES] = operate("+", [evaluator.get(_MOVES), Value(1)])
            evaluator.state[player, "velocity"] = vector(velocity.part("x"), 0) if lands else velocity
            return Value(lands)
        if name in ("move_and_collide", "translate") and len(arguments) == 1 and arguments[0].pair:
            evaluator.state[player, "position"] = operate("+", [evaluator.get("position"), *arguments])
        if name in ("is_on_floor", "is_on_floor_only"):
            self._asks_for_floor = True
            return evaluator.get(_ON_FLOOR)
        if name == "get_slide_collision_count":
            return derived(int((on_floor := evaluator.get(_ON_FLOOR)).data), on_floor)
        if name in ("get_slide_collision", "get_last_slide_collision"):
            return derived(_FLOOR if (on_floor := evaluator.get(_ON_FLOOR)).data else NULL, on_floor)
        if name in ("get_floor_normal", "get_floor_angle") and evaluator.get(_ON_FLOOR).data:
            return vector(0, -1) if name == "get_floor_normal" else Value(0.0)
        return Value(False) if name in _NEVER else vector(0, 0) if name == "get_platform_velocity" else None

    def _of_node(self, node: Instance, name: str, arguments: Sequence[Value]) -> Value | None:
        evaluator = self.evaluator
        if name.startswith(("set_process", "set_physics_process")) and arguments:
            evaluator.state[node, name] = arguments[0]
            return Value(NULL)
        if name in ("get_physics_process_delta_time", "get_process_delta_time"):
            return self._delta
        if name in ("call", "call_deferred") and arguments and arguments[0].data in node.script.methods:
            return evaluator.run(arguments[0].data, arguments[1:], node).doubted(arguments[0].doubts)
        if name in ("call", "callv") and self._is_running:
            self.unfollowed.add(name)
        if name in ("get_overlapping_areas", "has_overlapping_areas"):
            return Value(() if name.startswith("get") else False)
        return None


def _is_stepped(script: Script, change: Node) -> bool:
    """Do the frames work it out? They follow no property that is set or tweened by its name in a string."""
    return not isinstance(change, Literal) and script.runs_only_from(change, _STEPPED)


def _differ(before: Sequence[float | None], after: Sequence[float | None]) -> bool:
    return any(None not in pair and pair[0] != pair[1] for pair in zip(before, after, strict=True))
