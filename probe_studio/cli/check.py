"""`probe-studio check`."""

import json
import os
import re
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from probe_studio.audit.checks import (
    Result,
    bases_of,
    needed_controller,
    needed_file,
    needs_game,
    results_of,
    title_of,
    worst_of,
)
from probe_studio.cli.check_results import (
    Results,
    Subject,
    junit_report,
    result_lines,
    result_object,
    result_title,
)
from probe_studio.cli.common import (
    ProbeChoice,
    check_output_path,
    chosen_probe,
    print_json_list,
    scene_or_level,
    users_controller,
    warn,
    with_controller_flag,
)
from probe_studio.common.errors import UserError
from probe_studio.common.files import one_line, read_text, save_file
from probe_studio.controllers.catalogue import controller_named
from probe_studio.controllers.controller import Controller
from probe_studio.importers.formats import is_godot_file
from probe_studio.physics.world import World
from probe_studio.plugins.choice import names_the_game, with_controller
from probe_studio.probes.probe import Probe
from probe_studio.scene.model import Check, Scene
from probe_studio.scene.pending import is_imported, is_of_godot, was_run
from probe_studio.scene.units import METRES, Units
from probe_studio.scene.user_files import is_same_file

_NEEDS_THE_GAME = 'Put them back, or import the level again. To test the scene alone, delete its "source"'


def run(options: Namespace) -> int:
    files = _scene_files(options.paths)
    check_output_path(options.junit, *files)
    with users_controller(options.controller) as own, chosen_probe(options.probe) as chosen:
        # A level has no checks, and so is not worth running.
        opened = {path: scene_or_level(path) for path in files if not is_godot_file(path)}
        all_in_game = names_the_game(options.controller)
        flag = None if all_in_game else options.controller  # A game's settings are known once it runs.
        scenes = {path: with_controller_flag(scene, path, flag, own) for path, scene in opened.items()}
        scenes = {path: scene for path, scene in scenes.items() if scene.checks}
        units = {path: METRES if options.json else scene.units for path, scene in scenes.items()}
        controllers = {
            path: own or (controller_named(scene.controller) if flag else None)
            for path, scene in scenes.items()
        }
        for path, scene in scenes.items():
            _require_users_file(path, scene, "probe", needed_file, chosen.probe)
            _require_users_file(path, scene, "controller", needed_controller, controllers[path])
            _require_game(path, scene, options)
        results, subjects = Results(), dict[Path, Subject]()
        for path in scenes:
            checked, _, problem, game = subjects[path] = _subject(path, opened[path], options)
            loaded, controller = (game, game) if all_in_game else (own, controllers[path])
            flagged = [
                with_controller(each, options.controller, loaded) if options.controller else each
                for each in checked
            ]
            found = [_results(path, each, chosen, controller, game, units[path]) for each in flagged]
            unrun = [Result(each, None, (), problem) for each in scenes[path].checks]
            results[path] = unrun if problem else list(map(worst_of, zip(*found, strict=True)))
    if not results:
        where = ", ".join(map(str, options.paths))
        raise UserError(f"there is no check in {where}; pin one in the window, or with audit --pin")
    every = [(path, result) for path, found in results.items() for result in found]
    failed = sum(not result.passed for _, result in every)
    if options.junit:
        save_file(options.junit, junit_report(results, units, subjects))
    if options.json:
        described = (
            result_object(path, each) | {"differences": subjects[path].notes} for path, each in every
        )
        print_json_list(described)
    else:
        for path, of_scene in results.items():
            lines = [line for result in of_scene for line in result_lines(path, result, units[path])]
            notes = (f"note {path}: {each}" for each in (*subjects[path].notes, *bases_of(of_scene)))
            print(*map(one_line, [*lines, *notes]), sep="\n")
        print(f"{len(every) - failed} passed, {failed} failed")
    for path, subject in subjects.items():
        if subject.problem:
            raise UserError(f"{path}: {subject.problem}")
    for path, result in every:
        if result.run and result.run.error:
            raise UserError(f"{path}: {result_title(result, scenes[path].units)}: {result.run.error}")
    return 1 if failed else 0


def _require_game(path: Path, scene: Scene, options: Namespace) -> None:
    """A pass in our model, or in a level that was read long ago, would say nothing of the game."""
    in_game = names_the_game(options.controller)
    for check in [each for each in scene.checks if needs_game(each) or (in_game and each.inputs)][:1]:
        runs = one_line(f"{path}: the check '{title_of(check, scene.units)}' runs in the real game")
        if not is_of_godot(scene):
            raise UserError(f"{runs}, but the scene was not imported from a Godot project")
        if options.godot is None:
            raise UserError(f"{runs}; a scene never starts one, so add --godot")
    if was_run(scene) and options.godot is None:
        raise UserError(f"{path}: its level is read from the running game, so add --godot")


def _subject(path: Path, scene: Scene, options: Namespace) -> Subject:
    if not is_imported(scene):
        return Subject([scene], [])
    from probe_studio.importers.game import differences, read_game, scenes_to_check  # Few scenes need these.

    runs = options.godot is not None and is_of_godot(scene)
    try:
        if runs:
            from probe_studio.cli.game import reopened

        game = reopened(scene, path, options).game if runs else read_game(scene, path)
        return Subject(scenes_to_check(scene, game), differences(scene, game), game=game.controller)
    except UserError as error:
        return Subject(
            [], [], str(error).removeprefix(f"{path}: ") if runs else f"{error}. {_NEEDS_THE_GAME}"
        )


def _scene_files(paths: Sequence[Path]) -> list[Path]:
    """Files that are named must be scenes. In a folder, other JSON and hidden folders are passed over."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = [] if path.is_dir() else [path]
        for folder, inner, names in os.walk(path):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            listed = (Path(folder, name) for name in sorted(names) if name.lower().endswith(".json"))
            found += [each for each in listed if not each.name.startswith(".") and _may_be_scene(each)]
        files |= {each.resolve(): each for each in found}
    return list(files.values())


def _may_be_scene(path: Path) -> bool:
    """Only sound JSON with neither key is passed over: a broken scene must not lose its checks unnoticed."""
    with suppress(ValueError, RecursionError):
        text = read_text(path, [])
        if not re.search(r'"(colliders|checks)"', text, re.IGNORECASE):
            json.loads(text)
            warn(f"{path}: passed over, as it is not a scene")
            return False
    return True


def _require_users_file(
    path: Path, scene: Scene, noun: str, needed_by: Callable[[Check], str], chosen: Probe | Controller | None
) -> None:
    """A pass with some other code would say nothing of the user's, and a scene never makes a file run."""
    for file, check in {needed_by(each): each for each in reversed(scene.checks) if needed_by(each)}.items():
        pinned = f"{path}: the check '{title_of(check, scene.units)}' was pinned with your {noun} {file}"
        if chosen is None:
            needed = f"a scene never runs a file, so add --{noun} with the path to {file}"
            raise UserError(one_line(f"{pinned}; {needed}"))
        if chosen.is_users and not is_same_file(chosen.name, file):
            warn(f"{pinned}, but is run with {chosen.name}")


def _results(
    path: Path,
    scene: Scene,
    chosen: ProbeChoice,
    controller: Controller | None,
    game: Controller | None,
    units: Units,
) -> list[Result]:
    scene, probe = chosen.applied_to(scene, path)
    return results_of(
        scene,
        World(scene),
        probe,
        overriding=chosen.probe is not None,
        units=units,
        controller=controller,
        game=game,
    )
