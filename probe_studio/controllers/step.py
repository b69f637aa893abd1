"""One frame of play, with the loop that goes with the probe."""

from probe_studio.controllers import scc, swept
from probe_studio.controllers.frame import BodyState, FrameTrace, Setup
from probe_studio.physics.world import World
from probe_studio.probes.scc import PROBE as SCC_PROBE
from probe_studio.scene.limits import MAX_COORDINATE
from probe_studio.scene.player import Input

OUT_OF_THE_LEVEL = 20.0  # Metres below its lowest point.
_EDGE_OF_THE_WORLD = 0.999 * MAX_COORDINATE


def advance(setup: Setup, body: BodyState, pressed: Input) -> tuple[BodyState, FrameTrace]:
    """Raises ProbeError if a user's probe fails, and SceneError if the body leaves the world's limits."""
    frame, loop = FrameTrace(setup, body.position), scc if setup.probe is SCC_PROBE else swept
    return loop.advance(frame, body, pressed), frame


def has_fallen_out(world: World, body: BodyState) -> bool:
    bottom = world._nodes[1, 1] if world._colliders else 0.0
    too_far = max(map(abs, body.position)) > _EDGE_OF_THE_WORLD
    return too_far or (body.velocity.y < 0 and bool(body.position.y < bottom - OUT_OF_THE_LEVEL))
