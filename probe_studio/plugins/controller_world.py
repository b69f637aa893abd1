"""The world as a user's controller is given it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from probe_studio.common.worker import untimed
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.godot4 import CharacterBody, move_and_slide
from probe_studio.physics.godot.loader import load_move_and_slide
from probe_studio.physics.hit import Hit
from probe_studio.plugins.user_code import checked_pair
from probe_studio.probes.ground import Ground
from probe_studio.scene.body import Capsule
from probe_studio.scene.vector import Pair, Vec2
from probe_studio.tracing.tracer import Tracer

if TYPE_CHECKING:
    _Casts = Tracer  # An editor lists the casts, which `__getattr__` passes on.
else:
    _Casts = object


class ControllerWorld(_Casts):
    """All that a probe's `Tracer` has, with the chosen probe, and Godot's `move_and_slide`."""

    def __init__(
        self, frame: FrameTracer, capsule: Capsule, dt: float, body: CharacterBody, node: Mapping[str, float]
    ) -> None:
        """`body` is what the latest `move_and_slide` left, and `node` has its settings."""
        self._frame, self._capsule, self._dt, self._node = frame, capsule, dt, node
        self.character_body = body
        self.slid_to: Vec2 | None = None  # The trace already shows the way there.

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self._frame, name):
            raise AttributeError(f"world has no {name!r}")
        return getattr(self._frame, name)

    def find_ground(self, capsule: Capsule, reach: float | None = None) -> Ground:
        """The chosen probe's answer for the body there."""
        return self._frame.probe(capsule, "as the ground check", reach).ground

    def velocity_at(self, found: Hit | Ground | None) -> Vec2:
        """How fast the ground moves there, as the change since the frame before."""
        return self._frame.velocity_at(found)

    def move_and_slide(self, state: BodyState, velocity: Pair | None = None, **settings: float) -> BodyState:
        """The state after Godot 4 has moved the body for one frame, at `velocity` or else the state's own."""
        position = checked_pair(state.position, "position")
        moving = checked_pair(state.velocity if velocity is None else velocity, "velocity")
        with untimed():  # The first use ever compiles it.
            load_move_and_slide()
        before = BodyState(position, moving, self.is_on_floor(), self.character_body)
        after = move_and_slide(self._frame, self._capsule, before, self._dt, **{**self._node, **settings})
        self.character_body, self.slid_to = after.memory, after.position
        return after._replace(memory=state.memory)

    def is_on_floor(self) -> bool:
        return self.character_body.on_floor

    def is_on_wall(self) -> bool:
        return self.character_body.on_wall

    def is_on_ceiling(self) -> bool:
        return self.character_body.on_ceiling

    def get_floor_normal(self) -> Vec2:
        """The normal has y up, and is zero off the floor."""
        return self.character_body.floor_normal
