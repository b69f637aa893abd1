"""Why a frame of the game went as it did: our move_and_slide, given what its script handed to Godot's."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from probe_studio.common.errors import UserError
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.godot4 import CharacterBody, move_and_slide
from probe_studio.engines.godot.engine import Json
from probe_studio.engines.godot.level import rounded
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.scene.body import Capsule
from probe_studio.scene.player import Input
from probe_studio.scene.units import oriented
from probe_studio.scene.vector import UP, Vec2


class Detail(NamedTuple):
    """What the driver saw of one frame, in pixels with y down."""

    slides: Sequence[Json]  # The script's calls of move_and_slide. A built-in or a C# script reports none.
    casts: Sequence[Json]
    motion: Json | None  # The last move, as the body remembers it. A rigid body has none.
    soles: Vec2  # This and the next two are from after the frame.
    velocity: Vec2
    grounded: bool


def game_frame(
    world: FrameTracer, capsule: Capsule, state: BodyState, input: Input, dt: float, **_: float
) -> BodyState:
    """The controller of a game. It cannot make a frame, but only retrace one whose `Detail` is the memory."""
    detail, units = state.memory, world.units
    if not isinstance(detail, Detail):
        raise UserError("the game did not report this frame's steps")
    after = BodyState(
        units.world_from_game(detail.soles), units.world_from_game(detail.velocity), detail.grounded
    )
    for slide in detail.slides or _inferred_slides(detail, state, world):
        before = BodyState(
            units.world_from_game(slide["soles"]),
            units.world_from_game(slide["velocity"]),
            slide["on_floor"],
            CharacterBody(slide["on_floor"], floor_normal=oriented(slide["floor_normal"], units)),
        )
        width, height = (rounded(each) / units.pixels_per_metre for each in slide["size"])
        is_resized = not (
            math.isclose(width, capsule.width, rel_tol=1e-3)
            and math.isclose(height, capsule.height, rel_tol=1e-3)
        )
        body = (
            capsule.reshaped(capsule.shape if width <= height else "box", width, height)
            if is_resized
            else capsule
        )
        settings = {
            each.name: each.usable(rounded(slide["settings"][each.name])) / each.scale(units)
            for each in BODY_SETTINGS
        }
        after = move_and_slide(world, body.at(before.position), before, dt, **settings)
    return after


def _inferred_slides(detail: Detail, state: BodyState, world: FrameTracer) -> list[Json]:
    """Where no call was seen, the body's last motion says what was asked of it, unless it has not moved."""
    soles = world.units.game_from_world(state.position)
    if detail.motion is None or (soles == detail.soles and not any(detail.motion["velocity"])):
        return []
    body, scale = world.body_at(state.position), world.units.pixels_per_metre
    start = {"soles": soles, "size": (body.width * scale, body.height * scale), "on_floor": state.grounded}
    return [start | {"floor_normal": oriented(UP, world.units) * state.grounded} | detail.motion]
