"""What the commands share."""

import json
import shlex
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple, TypeVar

from probe_studio.audit.assumptions import with_confirmed
from probe_studio.cli.values import Pixels
from probe_studio.common.errors import SceneError, UserError
from probe_studio.common.files import one_line
from probe_studio.common.words import counted
from probe_studio.controllers.catalogue import controller_of, controller_problems, setting_problems
from probe_studio.controllers.controller import Controller
from probe_studio.editing.character import lacks_pixels
from probe_studio.importers.formats import is_godot_file, is_level_file
from probe_studio.importers.level import Options
from probe_studio.plugins.choice import (
    controller_file,
    names_the_game,
    parse_choice,
    setting_names,
    with_controller,
    with_typed_settings,
)
from probe_studio.plugins.typed_settings import in_pixels
from probe_studio.plugins.user_controller import UserController
from probe_studio.plugins.user_file import UserFile
from probe_studio.plugins.user_probe import UserProbe
from probe_studio.probes.catalogue import probe_named, probe_of, probe_warnings
from probe_studio.probes.probe import Probe, ProbeRun
from probe_studio.runs.events import Event
from probe_studio.runs.frames import Frames
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.scene.limits import checked_point
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import is_of_godot, pending_fixes
from probe_studio.scene.reading import read_scene
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.vector import Pair, Vec2

File = TypeVar("File", bound=UserFile)

GODOT_HINT = "To run the game's own scripts in Godot, add --godot."


class Opened(NamedTuple):
    saved: Scene  # As its file has it.
    scene: Scene  # With --godot, it has the level and the body of the running game.
    game: Controller | None = None

    def controller_text(self, text: str) -> str:
        return text or (self.game.name if self.game else "")

    @property
    def hint(self) -> list[str]:
        return [GODOT_HINT] * (is_of_godot(self.scene) and not self.game)


class ProbeChoice(NamedTuple):
    probe: Probe | None  # None leaves the choice to each scene.
    settings: dict[str, str]

    def applied_to(self, scene: Scene, path: Path) -> tuple[Scene, Probe]:
        try:
            probe = self.probe or probe_named(scene.probe)
        except ValueError as error:
            raise SceneError(f"{path}: probe: {error}") from None
        scene = with_typed_settings(scene, probe, self.settings)
        return with_confirmed(scene, probe, ["ground_check"]) if self.probe else scene, probe


@contextmanager
def chosen_probe(text: str | None) -> Iterator[ProbeChoice]:
    """A user's file runs only when it is named here, on the command line."""
    source, settings = parse_choice(text) if text else (None, {})
    if not isinstance(source, Path):
        yield ProbeChoice(source, settings)
        return
    with _loaded(UserProbe(source)) as own:
        yield ProbeChoice(own.probe, settings)


@contextmanager
def users_controller(text: str, game: Controller | None = None) -> Iterator[Controller | None]:
    """The user's file or game that `--controller` names, if it names one."""
    if path := controller_file(text):
        with _loaded(UserController(path)) as own:
            yield own.controller
    else:
        yield game if names_the_game(text) else None


@contextmanager
def _loaded(file: File) -> Iterator[File]:
    with closing(file):
        file.load()
        if file.problem:
            raise UserError(file.problem)
        yield file


def scene_or_game(options: Namespace) -> Opened:
    if options.godot is None:
        scene = warned_of_pending(scene_or_level(options.scene), options.scene)
        return Opened(scene, scene)
    from probe_studio.cli.game import game_in  # Other commands start sooner without the engine's side.

    saved, scene, game = game_in(options.scene, options)
    return Opened(saved or scene, scene, game)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    from tqdm import tqdm

    with tqdm(desc="Reading", bar_format="{desc}", miniters=1, disable=None, leave=False) as line:

        def progress(doing: str) -> None:
            line.set_description_str(doing, refresh=False)
            line.update()  # This redraws ten times a second at most.

        yield progress


@contextmanager
def hinting_at_godot(level: Path) -> Iterator[None]:
    """What the files of a Godot level lack, its scripts may make."""
    if level.suffix.lower() == ".godot":
        raise UserError(f"{level}: a whole project is read by running it, so add --godot, or name a level")
    try:
        yield
    except SceneError as error:
        may_run = is_godot_file(level) and level.is_file()
        raise SceneError(f"{str(error).rstrip('. ')}. {GODOT_HINT}") if may_run else error from None


def open_scene(path: Path) -> Scene:
    return with_controller_flag(warned_of_pending(scene_or_level(path), path), path, None, None)


def warned_of_pending(scene: Scene, path: Path) -> Scene:
    if count := len(pending_fixes(scene)):
        warn(f"{path}: this runs with {counted(count, 'pending change')}, which the game may still lack")
    return scene


def scene_or_level(path: Path) -> Scene:
    """A level is imported with the default options. Warnings go to standard error."""
    if is_level_file(path) or is_godot_file(path):
        return _imported(path)
    scene, warnings = read_scene(path)
    for warning in (*warnings, *(f"{path}: {each}" for each in probe_warnings(scene, choice_too=False))):
        warn(warning)
    return scene


def _imported(path: Path) -> Scene:
    # A command on a scene starts sooner without the importers.
    from probe_studio.importers.importing import import_level
    from probe_studio.importers.report import require_ground

    with hinting_at_godot(path):
        scene, level = imported = import_level(path, Options())
        require_ground(path, imported)
    for why, names in level.unread.items():
        warn(f"{path}: {counted(len(names), 'part')} that may be ground could not be read ({why})")
    if not level.character:
        or_run = ", or add --godot to run the game" * is_of_godot(scene)
        file = "".join(f" {shlex.quote(str(each))}" for each in level.players[:1])
        advice = f"see import --player{file}{or_run}"
        warn(f"{path}: no character was found, so the body is not the game's; {advice}")
    return scene


def with_controller_flag(scene: Scene, path: Path, controller: str | None, own: Controller | None) -> Scene:
    """`controller` is the flag's value, or "" for the scene's own. `own` is the file that it names."""
    for problem in controller_problems(scene, choice_too=controller == ""):
        raise SceneError(f"{path}: {problem}")
    if controller:
        scene = with_controller(scene, controller, own)
        scene = with_confirmed(scene, probe_of(scene), setting_names(controller))
    for problem in setting_problems(scene, own) if own and own.is_users else ():
        raise SceneError(f"{path}: controller_settings: {problem}")
    if lacks_pixels(scene, chosen := own or controller_of(scene, probe_of(scene))):
        scale = "so each metre counts as one. Set units.pixels_per_metre, to 32 for instance"
        warn(f"{path}: {chosen.name} works in pixels, {scale}")
    return scene


def check_output_path(path: Path | None, *scenes: Path) -> None:
    """Before the work is done, and before a slip of the hand can cost a scene."""
    if path and not path.parent.is_dir():
        raise SceneError(f"{path}: cannot be saved: there is no such folder")
    if path and (
        (path.suffix.lower() in (".json", ".py") and path.exists())
        or path.resolve() in map(Path.resolve, scenes)
    ):
        raise UserError(f"{path}: a report is not written over what may be a scene or a probe")


def position_in(scene: Scene, at: Pair | Pixels | None, flag: str = "--at") -> Vec2:
    """Where `--at` puts the soles, in metres. Without it they stay where the scene has them."""
    if isinstance(at, Pixels):
        at = in_pixels(scene.units, flag).world_from_game(Vec2(*at.numbers))
    return checked_point(at, flag) if at else scene.capsule.position


def checked_run(run: ProbeRun, units: Units = METRES) -> ProbeRun:
    if run.error:
        raise UserError(f"at {units.point(run.capsule.position, 6)}: {run.error}")
    return run


def event_lines(
    frames: Frames, events: Sequence[Event], units: Units, causes: Sequence[str], basis: str
) -> list[str]:
    lines = []
    for (kind, first, last), cause in zip_longest(events, causes):
        lines.append(
            f"{kind}, frames {frames['number'][first]}–{frames['number'][last]}, "
            f"at {units.point(frames['position'][first].tolist())}: {EVENT_KINDS[kind].meaning}."
        )
        lines += [f"  {one_line(cause)}"] if cause else []
    return [*lines, f"{counted(len(events), 'event', 'No')} in {len(frames):,} frames. {basis}"]


def warn(warning: str) -> None:
    say(f"warning: {warning}")


def say(note: str) -> None:
    print("probe-studio:", one_line(note), file=sys.stderr)


def print_json_list(objects: Iterable[object]) -> None:
    """One object a line, so that a long list can still be read and compared."""
    print("[\n" + ",\n".join(map(json.dumps, objects)) + "\n]")
