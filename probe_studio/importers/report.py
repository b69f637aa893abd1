"""What an import took, assumed, left out and could not read."""

from pathlib import Path
from typing import Any

from probe_studio.common.errors import SceneError
from probe_studio.common.files import one_line
from probe_studio.common.words import counted, first_few
from probe_studio.importers.importing import Imported
from probe_studio.importers.level import Level
from probe_studio.importers.source import plane_text
from probe_studio.scene.model import count_segments

_MOST_NAMED = 6


def report_lines(imported: Imported) -> list[str]:
    described, level = report_object(imported), imported.level
    colliders, segments = (counted(described[f"{each}s"], each) for each in ("collider", "segment"))
    lines = [f"Took {colliders} with {segments}."]
    lines += [*level.changes, *_listed("Could not read", level.unread), *_character_lines(level)]
    lines += [*level.assumed, *_listed("Left out", level.left_out)]
    for heading, taken in (("Layers taken", True), ("Layers not taken", False)):
        names = [offer.name for offer in level.offers.values() if offer.taken == taken]
        lines += [f"{heading}: {_name_list(names, 20)}"] * bool(names)
    return [one_line(line) for line in lines]


def warning_lines(imported: Imported) -> list[str]:
    """Those of the report's lines that say why a result may not hold of the game."""
    level = imported.level
    character = level.character if level.options.character else None
    lines = _listed("Could not read", level.unread)
    lines += (
        [*character.warnings, *_assumed_line(character.assumed)] if character else _character_lines(level)
    )
    return [one_line(line) for line in lines]


def _listed(heading: str, found: dict[str, list[str]]) -> list[str]:
    return [f"{heading} {len(names):,} ({why}): {_name_list(names)}" for why, names in found.items()]


def _assumed_line(assumed: set[str]) -> list[str]:
    return [f"An audit will take these as assumed: {', '.join(sorted(assumed))}."] * bool(assumed)


def require_ground(path: Path, imported: Imported) -> None:
    if not any(collider.imported for collider in imported.scene.colliders):
        raise SceneError(f"{path}: no ground was found. {' '.join(report_lines(imported)[1:])}")


def report_object(imported: Imported) -> dict[str, Any]:
    scene, level = imported
    colliders = [each for each in scene.colliders if each.imported]
    skipped = [
        {"why": why, "count": len(names), "names": names, "may_be_ground": unread}
        for unread, found in ((True, level.unread), (False, level.left_out))
        for why, names in found.items()
    ]
    return {
        "colliders": len(colliders),
        "segments": count_segments(colliders),
        "pixels_per_metre": level.units.pixels_per_metre,
        "y_down": level.units.y_down,
        "plane": level.plane and plane_text(level.plane),
        "layers": [{"name": offer.name, "taken": offer.taken} for offer in level.offers.values()],
        "assumed": level.assumed,
        "skipped": skipped,
        "merged_tiles": level.merges_tiles,
        "character": _character_object(level),
        "players": [str(each) for each in level.players],
        "changes": level.changes,
    }


def _character_object(level: Level) -> dict[str, Any] | None:
    if not (level.character and level.options.character):
        return None
    facts = {
        each.name: {"value": each.value, "source": each.source or None, "default": not each.source}
        for each in level.facts
    }
    return {"name": level.character.name, "facts": facts, "assumed": sorted(level.character.assumed)}


def _character_lines(level: Level) -> list[str]:
    if not level.options.character:
        return ["The player's character is left out."]
    if not level.character:
        files = [f"The player may be in {_name_list([str(each) for each in level.players])}."]
        return [
            "No character was found in the level, so the body is not the game's.",
            *files * bool(level.players),
        ]
    lines = [f"The character is {level.character.name or 'the player'}."]
    assumed = level.character.assumed
    lines += [
        f"{'Assumed' if each.name in assumed else 'Read'} {each.name}: {each.text}, from {each.source}."
        for each in sorted(level.facts, key=lambda each: each.name != "ground_check")
        if each.source
    ]
    if defaults := [f"{each.name} {each.text}" for each in level.facts if not each.source]:
        lines.append(f"Only defaults: {', '.join(defaults)}.")
    return lines + _assumed_line(assumed)


def _name_list(names: list[str], most: int = _MOST_NAMED) -> str:
    return first_few(list(dict.fromkeys(names)), most)
