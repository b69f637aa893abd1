"""Running one frame of a user's controller, and keeping its memory. This runs in a worker process."""

import ast
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from probe_studio.common.worker import deadline
from probe_studio.controllers.controller import BodyState, ControllerError, activity_from_motion
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.godot4 import CharacterBody
from probe_studio.plugins.controller_world import ControllerWorld
from probe_studio.plugins.pickling import pickled, unpickled
from probe_studio.plugins.user_code import UserCode, UserSource, checked_pair, short_repr
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.probes.ground import Ground
from probe_studio.scene.body import Capsule
from probe_studio.scene.model import Collider
from probe_studio.scene.player import RANGES, Input
from probe_studio.scene.vector import Vec2
from probe_studio.tracing.parameters import Parameter
from probe_studio.tracing.signatures import parameters_of
from probe_studio.tracing.steps import Shift

FRAME_RATE = Parameter("frame_rate", 60.0, *RANGES["frame_rate"], "Frames a second", "number", "Hz")

_NODE_SETTINGS = {each.name: each for each in BODY_SETTINGS}
_JUMP_BUFFER = 0.5  # Seconds. A take-off this soon after the press is a jump, and a later one is not.


class Snapshot(NamedTuple):
    """A copy of the user's objects that no later frame can change, and that needs none of their classes."""

    data: bytes
    colliders: tuple[Collider, ...]  # A hit may be kept, and its collider is not copied.


class Memory(NamedTuple):
    """What a run keeps of each frame."""

    own: Snapshot  # The state's memory, and the variables that the file declares `global`.
    body: CharacterBody = CharacterBody()
    buffered: float = 0.0  # Seconds for which the latest press of jump still counts.
    jumping: bool = False


def activity(state: BodyState) -> str:
    """A body that is thrown off a crest rises too, but has lost the ground."""
    usual = activity_from_motion(state)
    return "fall" if usual == "jump" and not (state.memory and state.memory.jumping) else usual


class ControllerCode(UserCode):
    noun, arguments, error = "controller", ("world", "capsule", "state", "input", "dt"), ControllerError

    def __init__(self, source: UserSource) -> None:
        super().__init__(source)
        nodes = list(ast.walk(ast.parse(source.text)))
        self._globals = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        self._initial_memory = Memory(self._snapshot(None))
        slides = any(isinstance(node, ast.Attribute) and node.attr == "move_and_slide" for node in nodes)
        self.parameters = self._parameters(_NODE_SETTINGS if slides else {})
        self._node_settings = [name for name in _NODE_SETTINGS if slides]

    def __call__(
        self,
        frame: FrameTracer,
        capsule: Capsule,
        state: BodyState,
        pressed: Input,
        dt: float,
        /,
        **given: float,
    ) -> BodyState:
        """Raises ProbeError."""
        sys.modules[self._module.__name__] = self._module  # Pickle looks for the memory's classes there.
        before: Memory = state.memory or self._initial_memory
        node = {name: given[name] for name in self._node_settings}
        world = ControllerWorld(frame, capsule, dt, before.body, node)
        with deadline(self._answer_within, capsule.position):
            own = self._guarded(lambda: self._restore(before.own))
            after: BodyState = self._call(
                frame,
                (world, capsule, state._replace(memory=own), pressed, dt),
                given,
                lambda returned: _checked_state(returned, own),
            )
            snapshot = self._snapshot(after.memory)
        if not frame.silent:
            _record_outcome(frame, world.slid_to or state.position, after)
        buffered = _JUMP_BUFFER if pressed.jump else max(before.buffered - dt, 0.0)
        jumping = after.velocity.y > 0 and (buffered > 0 or (before.jumping and not after.grounded))
        return after._replace(memory=Memory(snapshot, world.character_body, buffered, jumping))

    def _parameters(self, node: Mapping[str, Parameter]) -> tuple[Parameter, ...]:
        """As in Godot's inspector, a body that slides has the node's settings beside the script's own."""
        own = {
            each.name: each._replace(kind=node[each.name].kind) if each.name in node else each
            for each in parameters_of(self._function, {})
            if each.name not in list(self._defaults)[: len(self.arguments)]
        }
        declared = own.pop("frame_rate", None)
        rate = (declared or FRAME_RATE).default
        if problem := FRAME_RATE.problem_with(rate):
            raise ControllerError(f"{self._path.name}: {problem}.")
        others = (each._replace(is_inherited=True) for name, each in node.items() if name not in own)
        return *own.values(), FRAME_RATE._replace(default=float(rate), is_inherited=not declared), *others

    def _snapshot(self, memory: object) -> Snapshot:
        colliders: list[Collider] = []

        def index_of(value: object) -> int | None:
            if type(value) is not Collider:
                return None
            colliders.append(value)
            return len(colliders) - 1

        variables = {name: value for name, value in vars(self._module).items() if name in self._globals}
        try:
            return Snapshot(pickled((memory, variables), index_of), tuple(colliders))
        except Exception as error:
            needed = "keep only numbers, text, lists, dicts, hits and objects of top-level classes"
            raise ControllerError(
                f"{self._path.name}: its memory cannot be copied for rewinding ({error}); {needed}."
            ) from None

    def _restore(self, snapshot: Snapshot) -> object:
        memory, variables = unpickled(*snapshot)
        for name in self._globals:
            vars(self._module).pop(name, None)
        vars(self._module).update(variables)
        return memory


def _checked_state(returned: Any, memory: object) -> BodyState:
    """The same state in plain types, with `memory` if it has none. Raises ValueError with what was wrong."""
    names = BodyState._fields
    if isinstance(returned, Mapping):
        fields = dict(returned)
    elif type(returned) in (tuple, list) and len(returned) <= len(names):
        fields = dict(zip(names, returned, strict=False))
    else:
        fields = {name: getattr(returned, name) for name in names if hasattr(returned, name)}
    if not {"position", "velocity", "grounded"} <= fields.keys() <= set(names):
        example = "state._replace(position=…, velocity=…, grounded=…)"
        raise ValueError(f"{short_repr(returned)}, but must return a state, such as {example}")
    position, velocity = (checked_pair(fields[name], name) for name in ("position", "velocity"))
    grounded = fields["grounded"]
    if isinstance(grounded, str) or callable(grounded):  # Either would always count as true.
        raise ValueError(f"{short_repr(grounded)} for grounded, which is not True or False")
    flag = grounded.grounded if isinstance(grounded, Ground) else bool(grounded)
    return BodyState(position, velocity, flag, fields.get("memory", memory))


def _record_outcome(frame: FrameTracer, start: Vec2, after: BodyState) -> None:
    if after.position != start:
        frame.steps.append(Shift("move", "Move", start, after.position))
    flag = "grounded" if after.grounded else "in the air"
    frame.note(
        "State", f"Your controller says that it is {flag}. Velocity {frame.units.point(after.velocity)}."
    )
