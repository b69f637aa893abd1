"""What a verdict rests on, in words: who ran, what was assumed, and what was left out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from probe_studio.audit.assumptions import assumed_in, in_words
from probe_studio.audit.import_record import (
    game_warnings,
    import_warnings,
    left_out_of_game,
    levels_reached,
    unread_count,
)
from probe_studio.audit.result import Audit
from probe_studio.common.words import counted, first_few
from probe_studio.controllers.step import Setup
from probe_studio.probes.probe import Probe
from probe_studio.runs.frames import Frames
from probe_studio.runs.runner import RanBy, runner_of
from probe_studio.scene.model import Scene


class Basis(NamedTuple):
    ran_by: RanBy
    assumed: tuple[str, ...]
    text: str


def left_out_of(audit: Audit) -> list[str]:
    units, coverage, left_out = audit.scene.units, audit.coverage, []
    if audit.within:
        left_out.append(f"all outside {' to '.join(units.point(each, 1) for each in audit.within)}")
    for length, why in ((coverage.out_of_reach, "out of reach"), (coverage.too_tight, "in tight gaps")):
        left_out += [f"{units.length(length, 1)} {why}"] * (length > 0)
    for count, noun, why in (
        (coverage.on_others, "frame", "on or beside ground that moved or went"),
        (coverage.platforms - coverage.ridden, "moving collider", "that the body cannot stand on or get to"),
        (coverage.cut_short, "run", "that the game cut short"),
        (len(audit.dropped), "suspected fault", "that no replay showed with hazards and enemies on"),
    ):
        left_out += [f"{counted(count, noun)} {why}"] * (count > 0)
    return [*left_out, *_unread_parts(audit.scene)]


def basis_of(audit: Audit) -> str:
    units, coverage = audit.scene.units, audit.coverage
    done = f"walked {units.length(coverage.ground, 1)} of ground" if audit.walked else "answered at each"
    if audit.walked and (levels := levels_reached(audit.scene)):
        done += f" in {first_few(levels, 3)} alone"
    if coverage.ridden:
        done = f"{done}, and " * (coverage.ground > 0) + f"rode {counted(coverage.ridden, 'platform')}"
    elif not audit.walked and any(each.motion for each in audit.scene.colliders):
        done += ", with the platforms as they are at 0 s"
    who = _who(audit.ran_by, audit.scene, is_users=(audit.controller or audit.probe).is_users)
    text = _sentences(f"{who} {done}", audit.assumed, left_out_of(audit))
    return text + _taken_as_still(audit.scene)


def run_basis(setup: Setup) -> Basis:
    """For runs that were given, as those of `play` and `check` are."""
    ran_by, scene = runner_of(setup).ran_by(setup), setup.scene
    assumed = assumed_in(scene, setup.probe, setup.controller) if ran_by.by == "model" else ()
    who = _who(ran_by, scene, is_users=setup.controller.is_users)
    text = _sentences(f"{who} ran", assumed, _unread_parts(scene)) + _taken_as_still(scene)
    return Basis(ran_by, assumed, " ".join([text, *game_warnings(scene)]))


def pose_basis(scene: Scene, probe: Probe) -> Basis:
    ran_by, assumed = RanBy("model", probe.name), assumed_in(scene, probe, None)
    who = _who(ran_by, scene, is_users=probe.is_users)
    return Basis(ran_by, assumed, _sentences(f"{who} answered", assumed, _unread_parts(scene)))


def ran_object(ran_by: RanBy, assumed: Sequence[str]) -> dict[str, Any]:
    """What JSON has under `ran`."""
    return ran_by._asdict() | {"assumed": list(assumed)}


def log_basis(setup: Setup, frames: Frames) -> str:
    left_out = [*filter(None, [unjudged_text(frames)]), *_unread_parts(setup.scene)]
    return _sentences("The game itself ran, and only where its log goes", (), left_out)


def unjudged_text(frames: Frames) -> str:
    """Empty if all of a log was judged."""
    if not (count := int(frames["on_other"].sum())):
        return ""
    remedy = "" if frames["floor"][-1] else " (our present logger records its pose)"
    return f"{count:,} of {counted(len(frames), 'frame')} on or near a body that may move{remedy}"


def warnings_of(audit: Audit) -> list[str]:
    """The import's doubts about the character do not hold of the game itself."""
    return [*game_warnings(audit.scene), *import_warnings(audit.scene) * (audit.ran_by.by == "model")]


def warnings_heading(audit: Audit) -> str:
    if game_warnings(audit.scene):
        return "What was noticed as the game started"
    return "What the import said of the character"


def _who(ran_by: RanBy, scene: Scene, *, is_users: bool) -> str:
    if ran_by.by == "game":
        return f"The game itself, in {ran_by.engine},"
    who = f"Your {ran_by.engine}" if is_users else f"Our {ran_by.engine} model"
    return f"{who}, not the game," if scene.source else who


def _taken_as_still(scene: Scene) -> str:
    names = list(
        dict.fromkeys(each.may_move.path for each in scene.colliders if each.may_move and not each.motion)
    )
    return f" Taken as still, though the game may move such a body: {first_few(names, 3)}." * bool(names)


def _unread_parts(scene: Scene) -> list[str]:
    count = unread_count(scene)
    bodies = [f"{first_few(names, 3)} ({why})" for why, names in left_out_of_game(scene).items()]
    return bodies + [f"{counted(count, 'part')} of the level that could not be read"] * (count > 0)


def _sentences(lead: str, assumed: Sequence[str], left_out: Sequence[str]) -> str:
    lists = {"Assumed": list(map(in_words, assumed)), "Left out": left_out}
    return " ".join(
        [f"{lead}.", *(f"{title}: {', '.join(items)}." for title, items in lists.items() if items)]
    )
