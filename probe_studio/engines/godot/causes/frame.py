"""A frame of the game as evidence, and the lines and the values behind it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from probe_studio.controllers.frame import FrameTracer
from probe_studio.engines.godot.detail import CodeLine, Detail, Slide, Write, places_giving
from probe_studio.engines.godot.game import Game
from probe_studio.engines.godot.model import Retraced, body_in, retrace
from probe_studio.runs.causes.evidence import Evidence
from probe_studio.runs.causes.reasons import Reason, reason
from probe_studio.runs.causes.recorded import recorded_frame
from probe_studio.runs.events import Event
from probe_studio.runs.run import Run
from probe_studio.tracing.parameters import Parameter

_MOST_NAMED = 4
SLOP = 0.02  # Pixels.
SINKING = "overlap", "passes-through", "fell-out", "stuck", "snap"
LOSING = "lost-ground", "flicker", "false-air"
STOPPING = "blocked", "false-wall"


@dataclass(frozen=True)
class Baseline:
    """Frames of the player on a level floor, where all is taken to work. They make no two games differ."""

    stands: Detail | None = field(default=None, compare=False)  # The frame before jump is pressed.
    jumps: Detail | None = field(default=None, compare=False)  # The first that goes up.
    falls: Detail | None = field(default=None, compare=False)
    # The lines that give the game's own ground flag, as far as they are known. None if it has no such flag.
    flag: tuple[CodeLine, ...] | None = field(default=None, compare=False)
    delay: int = field(default=0, compare=False)  # A jump begins so many frames after the press.


class GameFrame(NamedTuple):
    run: Run
    at: int  # Its index.
    details: Sequence[Detail]
    retraced: Retraced
    whole: Evidence  # It has the game's own motion, and all of the frame's steps.

    @property
    def detail(self) -> Detail:
        return self.details[self.at]

    @property
    def scale(self) -> float:
        return self.run.setup.scene.units.pixels_per_metre


def baseline_of(details: Sequence[Detail], pressed: int, game: Game) -> Baseline:
    """Jump is held from the frame at `pressed` on."""
    if len(details) <= pressed:
        return Baseline()
    delay = next((at for at, each in enumerate(details[pressed:]) if each.velocity.y < 0), None)
    jumps, delay = None if delay is None else details[pressed + delay], delay or 0
    falling = [each for each in details[pressed:] if each.velocity.y > 0 and not each.grounded]
    highest = min(falling, key=lambda each: each.end.soles.y, default=None)
    stands = details[pressed - 1]
    files = sorted({place.file for each in stands.casts for place in each.places})
    flag = places_giving(game.launch.flag, files, game.copy) if game.launch.flag else None
    # A script may make a cast only once jump is pressed.
    return Baseline(
        stands._replace(casts=stands.casts + details[pressed + delay].casts), jumps, highest, flag, delay
    )


def frame_at(run: Run, event: Event, index: int) -> GameFrame:
    run = run.with_setup(setup := run.setup_at(index))
    whole = recorded_frame(run, event, index)
    details: Sequence[Detail] = run.details  # type: ignore[assignment]
    world = FrameTracer(setup.scene, setup.world, setup.probe)
    world.begin_frame(setup.world.geometry.time, setup.dt)
    retraced = retrace(world, setup.scene.capsule, details[index], setup.dt)
    body = body_in(details[index].end, setup.scene.capsule, setup.scene.units)
    trace = whole.trace._replace(steps=tuple(world.steps))
    whole = whole._replace(setup=replace(setup, scene=replace(setup.scene, capsule=body)), trace=trace)
    return GameFrame(run, index, details, retraced, whole)


def why_no_model(frame: GameFrame) -> Iterator[Reason]:
    if frame.detail.is_rigid:
        yield reason("no-rigid-model")
    elif frame.retraced.diverged:
        yield reason("model-disagrees")
    elif not frame.detail.slides:
        yield reason("no-slide")


def knobs_behind(frame: GameFrame, places: Iterable[CodeLine | None]) -> Iterator[Reason]:
    return settings_behind(frame.run.setup.controller.parameters, places)


def settings_behind(parameters: Iterable[Parameter], places: Iterable[CodeLine | None]) -> Iterator[Reason]:
    """The game's exported variables and constants that those lines may depend on, with its switches first."""
    words = dict.fromkeys(name for place in places if place for name in place.inputs.names)
    knobs = [each for each in parameters if not each.in_pixels]
    named = [each for word in words for each in knobs if each.name.rpartition(".")[2] == word]
    if names := tuple(each.name for each in sorted(named, key=lambda each: each.kind != "flag")):
        yield reason("code-follows", settings=names[:_MOST_NAMED])


def setter_in(detail: Detail | None, name: str) -> CodeLine | None:
    """The line that last set that in the frame's first move."""
    actions = detail.actions if detail else ()
    before = actions[: actions.index(detail.slides[0])] if detail and detail.slides else actions
    return next((each.place for each in before[::-1] if isinstance(each, Write) and each.name == name), None)


def setter_of(frame: GameFrame, slide: Slide, name: str) -> CodeLine | None:
    """The line that gave it the value that it had in that call, in this frame or an earlier one."""
    value = {"velocity.x": slide.velocity.x, "velocity.y": slide.velocity.y, **slide.settings}[name]
    actions = frame.detail.actions
    for some in (
        actions[: actions.index(slide)],
        *(each.actions for each in frame.details[: frame.at][::-1]),
    ):
        for each in some[::-1]:
            if isinstance(each, Write) and each.name == name:
                return each.place if abs(each.value - value) <= SLOP else None
    return None


def is_halted(frame: GameFrame, slide: Slide) -> bool:
    """A key is held, and the script asks for no move across."""
    return bool(frame.run.frames["move"][frame.at]) and abs(slide.velocity.x) * frame.run.setup.dt <= SLOP
