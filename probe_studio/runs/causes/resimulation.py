"""One frame of a run, played again with all its steps by the setup's controller: the model."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from probe_studio.common.errors import UserError
from probe_studio.common.titles import VERDICT_TITLES
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.godot4 import CharacterBody
from probe_studio.controllers.step import Setup, advance
from probe_studio.plugins.controller_code import Memory
from probe_studio.probes.catalogue import run_in_scene
from probe_studio.runs.causes.evidence import Evidence
from probe_studio.runs.causes.wording import length_text
from probe_studio.runs.cleaning import MOST_REPEATS
from probe_studio.runs.frames import Channel, Frames, has, input_at, inputs_of, path_of, position_at
from probe_studio.runs.measure import radius_for_events
from probe_studio.runs.recording import simulate
from probe_studio.runs.run import Run
from probe_studio.runs.scripts import Script
from probe_studio.runs.terrain import beneath
from probe_studio.scene.player import Input, packed
from probe_studio.scene.vector import ORIGIN, UP, Vec2

NO_MODEL = "There is no model of this game: the scene has no Godot 4 body, rigid body or controller of yours."
_NO_FRAME_BEFORE = "The log lacks the frames before this one, so the model has nothing to start from."
_UNPOSED = "Nothing says where the moving ground was in this frame, so the model cannot play it."

_SAME_PLACE = 0.01  # Radii. It is 0.1 px for a body that is 20 px wide.
_ROUNDINGS = 3 * math.sqrt(2)  # The start, the end and an inferred velocity are each out by a rounding.
_WARM_UP, _USERS_WARM_UP = 2, 15  # Frames. A user's memory may hold timers, such as for coyote time.
_RECOIL = 0.1  # Radii. A body that is stopped may be pushed back by less.
_LONGEST_REPLAY = 2000  # Frames. A later frame of a script is played from the few before it.
_LONGEST_STOP = 3600  # Frames. The last direction is looked for no further back.


class Resimulation(NamedTuple):
    evidence: Evidence | None = None
    agrees: bool | None = None  # None if the model could not be run.
    off_by: float = 0.0  # Metres between its end and the game's.
    flag_differs: bool = False
    problem: str = ""  # Why it could not be run.

    @property
    def text(self) -> str:
        if self.evidence is None:
            return self.problem
        if self.agrees:
            return "The model agrees with the game in this frame."
        grounded = self.evidence.trace.state.grounded
        model, game = (VERDICT_TITLES[each].lower() for each in (grounded, not grounded))
        flag = f", and {model} where the game is {game}" * self.flag_differs
        off_by = length_text(self.evidence.setup.scene.units, self.off_by)
        return (
            f"The model disagrees with the game: it ends {off_by} away{flag}. "
            "The game's code, settings or level differ here."
        )


def resimulate(run: Run, index: int, *, silent: bool = False) -> Resimulation:
    try:
        if replayed := _from_script(run, index):
            return replayed
        found = _from_rows(run.setup, run.frames, index)
        if silent or found.evidence is None:
            return found
        setup, before, pressed, _ = found.evidence
        return found._replace(evidence=Evidence(setup, before, pressed, advance(setup, before, pressed)))
    except UserError as error:
        return Resimulation(problem=f"The model failed: {error}")


def _from_script(run: Run, index: int) -> Resimulation | None:
    """The controller's memory is the run's own, or else that of a replay which comes to the same frame."""
    setup, source = run.setup_at(index), run
    if run.memories is None and run.details is None:
        if run.script is None or index > _LONGEST_REPLAY:
            return None
        source = simulate(
            setup, Script(run.script.start, packed(inputs_of(run.frames[:index])), time=run.script.time)
        )
        if len(source.frames) < index:
            return None
    before, pressed = source.state_before(index), input_at(run.frames, index)
    found = _compared(Evidence(setup, before, pressed, advance(setup, before, pressed)), run.frames, index)
    return found if found.agrees or source is run else None


def _from_rows(setup: Setup, frames: Frames, index: int) -> Resimulation:
    """The controller's memory is built up over the few frames before, and no others are read."""
    if not setup.controller.models_game:
        return Resimulation(problem=NO_MODEL)
    if frames["unposed"][index] or frames["on_other"][index]:
        return Resimulation(problem=_UNPOSED)
    rows = _rows_up_to(frames, index, 2 + (_USERS_WARM_UP if setup.controller.is_users else _WARM_UP))
    if len(rows) < (4 if setup.controller.is_users else 2):  # A user's memory comes only of running it.
        return Resimulation(problem=_NO_FRAME_BEFORE)
    last: Resimulation | None = None
    for place in range(1 + (len(rows) > 2), len(rows)):
        last = _closest_match(
            setup.at(float(frames["level_time"][rows[place]])), frames, rows[: place + 1], last
        )
    assert last is not None
    return last


def direction_at(setup: Setup, frames: Frames, index: int) -> int:
    """The direction in which the body is going or, if it stands, last went."""
    xs = path_of(frames[max(index - _LONGEST_STOP, 0) : index + 1])[:, 0]
    elsewhere = np.flatnonzero(np.abs(xs - xs[-1]) > _RECOIL * setup.scene.capsule.radius)
    return -1 if len(elsewhere) and xs[elsewhere[-1]] > xs[-1] else 1


def _rows_up_to(frames: Frames, index: int, count: int) -> list[int]:
    """A row for each of the last frames, as far back as none is missing."""
    rows, numbers = [index], frames["number"]
    for row in range(index - 1, max(index - count * MOST_REPEATS, -1), -1):
        apart = numbers[rows[0]] - numbers[row]
        if len(rows) == count or apart not in (0, 1) or frames["time"][row] > frames["time"][rows[0]]:
            break
        rows[:0] = [row] * int(apart)
    return rows


def _closest_match(setup: Setup, frames: Frames, rows: list[int], last: Resimulation | None) -> Resimulation:
    """What the log leaves open is tried, likeliest first. `last` is the model's frame before."""
    start, end = rows[-2:]
    position, grounded = position_at(frames, start), bool(frames["grounded"][start])
    memory = _memory(setup.at(float(frames["level_time"][start])), position, grounded, last)
    tried = list[Resimulation]()
    inputs, played = _possible_inputs(setup, frames, end), list[Evidence]()
    for velocity in dict.fromkeys(_possible_velocities(setup, frames, rows, last)):
        for pressed in inputs:
            before = BodyState(position, velocity, grounded, memory)
            played.append(Evidence(setup, before, pressed, advance(setup, before, pressed, silent=True)))
            tried.append(_compared(played[-1], frames, end))
            if tried[-1].agrees:
                return tried[-1]
    # Choose the input by horizontal error only, since another may end nearer by chance.
    x = float(frames["position"][end, 0])
    move = min(played[: len(inputs)], key=lambda each: abs(each.trace.state.position.x - x)).pressed.move
    alike = (each for each, pressed in zip(tried, inputs, strict=False) if pressed.move == move)
    return min(alike, key=lambda each: each.off_by)


def _possible_velocities(
    setup: Setup, frames: Frames, rows: list[int], last: Resimulation | None
) -> Iterator[Vec2]:
    """What the frame before left. A logger that runs after the move has just that, but not every one does."""
    start = rows[-2]
    if has(frames[start], Channel.VELOCITY):
        yield Vec2(*frames["velocity"][start].tolist())
    if last and last.agrees and last.evidence:
        yield last.evidence.trace.state.velocity
    moved = position_at(frames, start) - position_at(frames, rows[-3]) if len(rows) > 2 else ORIGIN
    moved -= ORIGIN if setup.controller.is_rigid_body else frames["carry"][start].tolist()
    # A rigid body's velocity runs along a slope, while a character body on the floor keeps none upward.
    level = frames["grounded"][start] and not setup.controller.is_rigid_body
    yield Vec2(moved.x, 0.0 if level else moved.y) * (1 / setup.dt)


def _possible_inputs(setup: Setup, frames: Frames, index: int) -> list[Input]:
    """Against a lip, holding the key and letting go look alike, so holding comes first."""
    frame, direction = frames[index], direction_at(setup, frames, index)
    moves = [int(frame["move"])] if has(frame, Channel.MOVE) else [direction, 0, -direction]
    # A logged key may be held, where the controller takes only the press.
    jumps = ([True, False] if frame["jump"] else [False]) if has(frame, Channel.JUMP) else [False, True]
    return [Input(move, jump) for jump in jumps for move in moves]


def _memory(setup: Setup, position: Vec2, grounded: bool, last: Resimulation | None) -> object:
    """The model's own, except that Godot's floor flag is the game's."""
    memory = last.evidence.trace.state.memory if last and last.evidence else None
    body = memory.body if isinstance(memory, Memory) else memory
    keeps_a_body = setup.controller.uses_move_and_slide and not setup.controller.is_users
    if not (keeps_a_body or isinstance(memory, Memory)):
        return memory
    if not (isinstance(body, CharacterBody) and body.on_floor == grounded):
        under = beneath(setup, position) if grounded else None
        body = CharacterBody(grounded, floor_normal=under.normal if under else UP if grounded else ORIGIN)
    return memory._replace(body=body) if isinstance(memory, Memory) else body


def _compared(evidence: Evidence, frames: Frames, index: int) -> Resimulation:
    setup, after, flag = evidence.setup, evidence.trace.state, bool(frames["grounded"][index])
    off_by = (after.position - position_at(frames, index)).length
    allowed = _SAME_PLACE * radius_for_events(setup.scene.capsule) + _ROUNDINGS * frames["rounding"][index]
    differs = after.grounded != flag
    if differs and setup.controller.is_rigid_body:  # A game may check the ground after the step instead.
        capsule = setup.scene.capsule.at(after.position)
        differs = run_in_scene(setup.scene, setup.world, setup.probe, capsule).ground.grounded != flag
    return Resimulation(evidence, bool(off_by <= allowed and not differs), off_by, differs)
