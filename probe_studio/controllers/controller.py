"""What a controller is, and the state that it carries from one frame to the next."""

from collections.abc import Callable
from typing import Any, NamedTuple

from probe_studio.scene.model import Scene
from probe_studio.scene.vector import ORIGIN, Vec2


class BodyState(NamedTuple):
    position: Vec2
    velocity: Vec2 = ORIGIN
    grounded: bool = True  # What the controller believes.
    memory: Any = None  # It is the controller's own, and immutable. A run starts with None.


def activity_from_motion(state: BodyState) -> str:
    if state.grounded:
        return "walk" if state.velocity.x else "idle"
    return "jump" if state.velocity.y > 0 else "fall"


class Controller(NamedTuple):
    name: str
    summary: str
    function: Callable[..., BodyState]  # It takes (world, capsule, state, input, dt, **settings).
    settings_in: Callable[[Scene], dict[str, Any]] = lambda scene: {"player": scene.player}
    activity: Callable[[BodyState], str] = activity_from_motion  # It gives one of PLAYER_STATES.
