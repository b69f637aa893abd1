"""Fixes that were applied to an imported scene, and that the game's own files still lack.

The scene has their values, so that they can be tried. Checks and logs go by the scene without them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from probe_studio.scene.model import Collider, PendingFix, Scene, changed_indices

GODOT_FILES = ".tscn", ".scn", ".godot"
_SETTINGS = "controller_settings", "probe_settings"


def is_imported(scene: Scene) -> bool:
    return bool(scene.source.get("path"))


def is_of_godot(scene: Scene) -> bool:
    return str(scene.source.get("path")).lower().endswith(GODOT_FILES)


def was_run(scene: Scene) -> bool:
    """Was it read from the running game? The game's files alone may then lack its ground and its player."""
    return is_imported(scene) and "game" in scene.source


def with_fix(before: Scene, after: Scene, text: str, line: str) -> Scene:
    """`after` is `before` with a fix applied. If the scene is imported, each difference becomes pending."""
    if not is_imported(before):
        return after
    pending = pending_fixes(before)
    for fix in _differences(before, after):
        fix = replace(fix, text=text, line=line)
        for earlier in [each for each in pending if _overlap(each, fix)]:
            pending.remove(earlier)
            fix = _joined(earlier, fix)
        pending += [fix] * (fix.of == "level" or fix.value != fix.was)
    return replace(after, pending=tuple(pending))


def pending_fixes(scene: Scene) -> list[PendingFix]:
    """A value that the user has typed over a fix is a correction, so that fix is no longer pending."""
    return [each for each in scene.pending if each.of == "level" or value_in(scene, each) == each.value]


def without_pending(scene: Scene) -> Scene:
    for fix in pending_fixes(scene):
        scene = taken_back(scene, fix)
    return replace(scene, pending=()) if scene.pending else scene


def taken_back(scene: Scene, fix: PendingFix) -> Scene:
    if fix.of == "level":
        return dismissed(with_colliders_swapped(scene, fix.after, fix.before), fix)
    return dismissed(with_value(scene, fix, fix.was), fix)


def dismissed(scene: Scene, *fixes: PendingFix) -> Scene:
    """The scene keeps the changes, which are no longer listed."""
    return replace(scene, pending=tuple(each for each in scene.pending if each not in fixes))


def value_in(scene: Scene, fix: PendingFix) -> Any:
    """What the scene has for the fix's setting. None stands for the default."""
    if fix.of in _SETTINGS:
        return getattr(scene, fix.of).get(fix.owner, {}).get(fix.setting)
    if fix.of == "ground_check":
        return {name: getattr(scene.ground_check, name) for name in fix.value}
    return getattr(getattr(scene, fix.of), fix.setting, None)


def with_value(scene: Scene, fix: PendingFix, value: Any) -> Scene:
    if fix.of == "capsule":
        body = scene.capsule
        width = body.width if value == "box" else min(body.width, body.height)
        return replace(scene, capsule=body.reshaped(value, width, body.height))
    if fix.of == "ground_check":
        return replace(scene, ground_check=replace(scene.ground_check, **value))
    if fix.of == "player":
        return replace(scene, player=replace(scene.player, **{fix.setting: value}))
    owners = getattr(scene, fix.of)
    settings = {**owners.get(fix.owner, {}), fix.setting: value}
    owners = owners | {fix.owner: {name: each for name, each in settings.items() if each is not None}}
    changed: dict[str, Any] = {fix.of: {name: each for name, each in owners.items() if each}}
    return replace(scene, **changed)


def with_check_corrected(scene: Scene, settings: Mapping[str, Any]) -> Scene:
    """These settings of the check are the game's own. The rest of a fix that has some stays pending."""
    pending = []
    for fix in pending_fixes(scene):
        if fix.of == "ground_check":
            was, value = (
                {key: each[key] for key in each if key not in settings} for each in (fix.was, fix.value)
            )
            pending += [replace(fix, was=was, value=value)] * bool(value)
        else:
            pending.append(fix)
    assumed = tuple(each for each in scene.ground_check.assumed if each not in settings)
    check = replace(scene.ground_check, **settings, assumed=assumed)
    return replace(scene, ground_check=check, pending=tuple(pending))


def with_colliders_swapped(scene: Scene, old: tuple[Collider, ...], new: tuple[Collider, ...]) -> Scene:
    """Imported colliders have names of their own. Drawn ones may share a name, so they go by shape too."""
    names, drawn = {each.name for each in old if each.imported}, [each for each in old if not each.imported]
    is_old = [each.name in names if each.imported else each in drawn for each in scene.colliders]
    first = is_old.index(True) if any(is_old) else len(is_old)
    later = [each for each, goes in zip(scene.colliders[first:], is_old[first:], strict=True) if not goes]
    return replace(scene, colliders=(*scene.colliders[:first], *new, *later))


def _differences(before: Scene, after: Scene) -> Iterator[PendingFix]:
    def changed(of: str, owner: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[PendingFix]:
        names = [name for name in new if old.get(name) != new[name]]
        return [
            PendingFix(of, owner=owner, setting=each, was=old.get(each), value=new[each]) for each in names
        ]

    for of in _SETTINGS:
        for owner, settings in getattr(after, of).items():
            yield from changed(of, owner, getattr(before, of).get(owner, {}), settings)
    yield from changed("player", "", vars(before.player), vars(after.player))
    yield from changed("capsule", "", {"shape": before.capsule.shape}, {"shape": after.capsule.shape})
    was, now = before.ground_check.settings, after.ground_check.settings
    if value := {name: each for name, each in now.items() if each != was[name]}:
        yield PendingFix("ground_check", was={name: was[name] for name in value}, value=value)
    if len(before.colliders) != len(after.colliders) or changed_indices(before.colliders, after.colliders):
        old, new = (set(map(id, each.colliders)) for each in (before, after))
        yield PendingFix(
            "level",
            before=tuple(each for each in before.colliders if id(each) not in new),
            after=tuple(each for each in after.colliders if id(each) not in old),
        )


def _overlap(earlier: PendingFix, later: PendingFix) -> bool:
    if earlier.of == later.of == "level":
        return not {each.name for each in earlier.after}.isdisjoint(each.name for each in later.before)
    if earlier.of == later.of == "ground_check":
        return not earlier.value.keys().isdisjoint(later.value)
    return (earlier.of, earlier.owner, earlier.setting) == (later.of, later.owner, later.setting)


def _joined(earlier: PendingFix, later: PendingFix) -> PendingFix:
    """Two fixes of one thing become one, so that any entry can be taken back by itself."""
    if later.of == "ground_check":
        return replace(later, was=later.was | earlier.was, value=earlier.value | later.value)
    if later.of != "level":
        return replace(later, was=earlier.was)
    made, used = {each.name for each in earlier.after}, {each.name for each in later.before}
    return replace(
        later,
        text=f"{earlier.text}. {later.text}",
        before=(*earlier.before, *(each for each in later.before if each.name not in made)),
        after=(*(each for each in earlier.after if each.name not in used), *later.after),
    )
