"""The game as its files are now. Checks and logs go by it, with the user's corrections and no pending fix."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from probe_studio.common import json_values as values
from probe_studio.common.errors import SceneError
from probe_studio.common.files import Stamp, one_line, recording_reads
from probe_studio.common.words import counted, first_few
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.controllers.controller import Controller
from probe_studio.importers.applying import body_text
from probe_studio.importers.importing import RUN_IT_AGAIN, Imported, import_level
from probe_studio.importers.level import Level, Options
from probe_studio.importers.report import require_ground
from probe_studio.importers.settling import fix_text, settled
from probe_studio.importers.source import imported_character, source_of, source_value
from probe_studio.importers.updating import changed_colliders, updated, with_merged_character
from probe_studio.probes.game_probe import GAME_PROBE, check_text
from probe_studio.probes.godot4.settings import BODY_SETTINGS
from probe_studio.scene.model import Scene
from probe_studio.scene.pending import dismissed, pending_fixes, was_run, without_pending
from probe_studio.scene.user_files import is_user_file

_BOTH_WAYS = (
    "An older release saved this, as a fix or as a correction, so checks must pass both ways. "
    "Settle it in the Body tab"
)


class Game(NamedTuple):
    scene: Scene  # What a first import gives, at the scale of the user's scene.
    level_file: str
    player_file: str
    read_from: dict[str, str]  # For each fact of the character that was read, the name of its file.
    unread: list[str]  # The parts of the level that may be ground, and could not be read.
    stamps: dict[Path, Stamp | None]  # Each file as it was when it was read.
    controller: Controller | None = None  # The game itself, if it was run.

    def settled(self, scene: Scene) -> Scene:
        if self.controller:  # The engine is spoken to in its own units, whichever the user has chosen to see.
            return settled(replace(scene, units=self.scene.units), self.scene, [self.controller])
        return settled(scene, self.scene)


Reader = Callable[[Path, Options], Imported]


def read_game(scene: Scene, scene_path: Path | None, run: Reader | None = None) -> Game:
    """`run` reads the running game in place of its files. Raises SceneError if they cannot be read."""
    if was_run(scene) and not run:
        raise SceneError(RUN_IT_AGAIN)
    try:
        return _read(scene, scene_path, run or import_level)
    except SceneError as error:
        raise SceneError(f"the game's files cannot be read: {error}") from None


def _read(scene: Scene, scene_path: Path | None, read: Reader) -> Game:
    path, options = source_of(scene, scene_path)
    imported_character(scene)  # A spoiled record is refused here, and not each time that it is used.
    with recording_reads() as stamps:
        imported = read(path, options)
        scale = scene.units.pixels_per_metre
        if imported.scene.units.pixels_per_metre != scale and not _shares_ground(scene, imported.scene):
            imported = read(path, options._replace(pixels_per_metre=scale))  # It was guessed anew.
    require_ground(path, imported)
    fresh, level = imported
    unread = [name for names in level.unread.values() for name in names]
    # What the last import could not read either is no news. The user was told of it then.
    known = source_value(scene.source, "unreadable", values.items, [])
    scripts, parts = (
        [each for each in some if each not in known] for some in (level.missing_scripts, unread)
    )
    lacking = f"cannot be read: {first_few(parts, 3)}"
    if scripts:
        raise SceneError(f"{path}: there is no {first_few(scripts, 3)}")
    if scene.source.get("character") and options.character and not fresh.source["character"]:
        raise SceneError(f"{path}: the player is no longer in it" + f", or {lacking}" * bool(parts))
    if parts and changed_colliders(scene, fresh)[1]:
        raise SceneError(f"{path}: some of its ground is gone, and this {lacking}")
    files = {each.name: each.source.rpartition(" in ")[2] for each in level.facts if " in " in each.source}
    player_file = files.get("size") or files.get("controller") or path.name
    return Game(replace(fresh, units=scene.units), path.name, player_file, files, unread, stamps)


def _shares_ground(scene: Scene, fresh: Scene) -> bool:
    """If so, the metre is the same in both, and the user has only changed the units that are shown."""
    added, _, reshaped = changed_colliders(scene, fresh)
    return len(added) + len(reshaped) < len(fresh.colliders)


def as_in_game(scene: Scene, game: Game) -> Scene:
    """The result has the new import's record, so that a report says what that had to assume."""
    merged = updated(without_pending(game.settled(scene)), game.scene, Level())
    return (
        replace(merged, source=merged.source | game.scene.source)
        if game.scene.source["character"]
        else merged
    )


def with_games_character(scene: Scene, game: Game) -> Scene:
    """Like `as_in_game`, but the level stays the scene's own, less any pending fix."""
    return with_merged_character(without_pending(game.settled(scene)), game.scene, Level())


def scenes_to_check(scene: Scene, game: Game) -> list[Scene]:
    """A check must pass in each. There are two if a value may be a fix or a correction."""
    doubtful = [each for each in pending_fixes(game.settled(scene)) if each.may_be_correction]
    return [as_in_game(each, game) for each in (scene, *[dismissed(scene, *doubtful)] * bool(doubtful))]


def differences(scene: Scene, game: Game) -> list[str]:
    """A sentence for each thing that the scene has otherwise than the game's files."""
    units = (scene := game.settled(scene)).units
    base, fresh, pending = without_pending(scene), game.scene, pending_fixes(scene)
    used = with_merged_character(base, fresh, Level())
    compared: list[tuple[str, list[str], str, tuple[str, str]]] = []
    if fresh.source["character"] and fresh.capsule.size:
        texts = [body_text(each.capsule, units) for each in (scene, used, fresh)]
        compared.append(("body", texts, f"in {game.player_file}", ("", "shape")))
    if fresh.probe == GAME_PROBE.name:
        texts = [f"“{check_text(each.ground_check, units)}”" for each in (scene, used, fresh)]
        compared.append(("ground check", texts, f"in {fresh.ground_check.file or 'the game'}", ("", "")))
    if controller := CONTROLLERS.get(fresh.controller):
        names = [each.controller or "the usual" for each in (scene, used, fresh)]
        compared.append(("controller", names, f"in {game.player_file}", ("", "")))
    for owner in filter(None, (controller, game.controller)):
        settings = [owner.settings_in(each) for each in (scene, used, fresh)]
        for parameter in owner.parameters_in(units):
            name = parameter.name
            texts = [parameter.text(each[name], units) for each in settings]
            compared.append((name, texts, _where(name, game), (owner.name, name)))
    lines, unlisted = [], {(each.owner, each.setting): each for each in pending if each.of != "level"}
    for name, (here, taken, there), where, key in compared:
        if here == there:
            continue
        fix, why = unlisted.pop(key, None), "It is your correction, so it is used"
        if fix:
            used_one = "the game's" if taken == there else taken
            why = _BOTH_WAYS if fix.may_be_correction else f"The fix is pending, so {used_one} is used"
        elif taken == there:
            why = "The game has changed, and is followed"
        lines.append(f"{name}: {here} here, {there} {where}. {why}.")
    for fix in (*unlisted.values(), *(each for each in pending if each.of == "level")):
        lines.append(f"The game lacks a pending fix, so it is not used: {fix_text(fix, units)}.")
    return [one_line(each) for each in (*lines, *_unread_settings(base), *_level_differences(base, game))]


def _unread_settings(scene: Scene) -> list[str]:
    """No file of the game can contradict these, and an older release may have put a fix among them."""
    own = {name: each for name, each in scene.controller_settings.items() if is_user_file(name)}
    names = [f"{name} of {owner}" for owner, each in (scene.probe_settings | own).items() for name in each]
    return [f"The import cannot read {first_few(names, 3)}, so the scene's own value is used."] * bool(names)


def _where(setting: str, game: Game) -> str:
    if game.controller:
        return "in the running game"
    if file := game.read_from.get(setting):
        return f"in {file}"
    is_of_the_node = game.scene.controller == "godot4" and any(each.name == setting for each in BODY_SETTINGS)
    return f"in {game.player_file}" if is_of_the_node else "as the import assumes"


def _level_differences(scene: Scene, game: Game) -> list[str]:
    lines, changed = [], [name for names in changed_colliders(scene, game.scene) for name in sorted(names)]
    if changed:
        some = f"{counted(len(changed), 'collider')} ({first_few(changed, 3)})"
        lines.append(f"The level here differs from {game.level_file} in {some}. The game's is used.")
    if game.unread:
        some = f"{counted(len(game.unread), 'part')} ({first_few(game.unread, 3)})"
        lines.append(f"In {game.level_file}, {some} could not be read, and may be ground.")
    return lines
