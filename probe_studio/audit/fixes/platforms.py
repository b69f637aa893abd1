"""The usual changes to a platform: make it carry, slow it, stop it short, and have it pause level."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from probe_studio.audit.findings import Finding
from probe_studio.audit.fixes.changes import Change
from probe_studio.audit.fixes.settings import Sweep
from probe_studio.audit.walking.rides import decks_of
from probe_studio.common.words import counted
from probe_studio.controllers.step import Setup
from probe_studio.physics.tolerances import NOTICEABLE
from probe_studio.runs.causes.wording import length_text
from probe_studio.runs.scripts import Script
from probe_studio.scene.model import Collider
from probe_studio.scene.motion import Motion, MotionKey
from probe_studio.scene.vector import Vec2

_SLOWER = 1.5, 2, 3, 4  # Times as long. A platform that must be slower still is another platform.
_TOO_FAST = "floor-drops", "falls-over-lift", "floor-outruns-jump", "platform-enters", "left-behind"
_HEADROOM = 0.1  # Of the body's height.


def platform_sweeps(setup: Setup, findings: Sequence[Finding]) -> Iterator[Sweep]:
    if not setup.world.geometry.platforms:
        return
    for name, changes in (
        ("making the platforms carry", _carrying(setup, findings)),
        ("slowing the platforms", _slowings(setup, findings)),
        ("stopping the platforms short", _shortenings(setup, findings)),
        ("levelling the platforms' stops", _levellings(setup, findings)),
    ):
        if some := list(changes):
            yield Sweep(name, some)


def replay_after(changed: Setup, setup: Setup, finding: Finding) -> Script:
    """The finding's replay, for a level in which the platform at fault may move in another way.

    The body starts at the same place on it, and the deciding frame meets it at the same point of its cycle.
    """
    assert finding.replay
    script, colliders = finding.replay, changed.scene.colliders
    blamed = finding.cause and finding.cause.collider
    if not (
        blamed
        and blamed.motion
        and blamed in setup.scene.colliders
        and len(colliders) == len(setup.scene.colliders)
    ):
        return script
    old, new = blamed, colliders[setup.scene.colliders.index(blamed)]
    if not (old.motion and new.motion and old.motion.duration) or old.motion.keys == new.motion.keys:
        return script
    lead = finding.deciding_frame * setup.dt
    time = (script.time + lead) * new.motion.duration / old.motion.duration - lead
    under = setup.world.at(script.time).closest_point(script.start)
    if under and under.collider.motion == old.motion:
        script = script._replace(
            start=old.pose_at(script.time).inverse.then(new.pose_at(time)).apply(script.start)
        )
    return script._replace(time=time)


def _blamed(setup: Setup, findings: Sequence[Finding], *codes: str) -> Iterator[tuple[int, Motion, Finding]]:
    """The findings whose causes begin with one of those codes, each with the platform that it names."""
    for finding in findings:
        if finding.cause and finding.cause.code in codes:
            yield from ((*each, finding) for each in _found(setup, finding.cause.values["collider"]))


def _found(setup: Setup, platform: Collider) -> Iterator[tuple[int, Motion]]:
    """A cause may have come from another process, with a copy of its collider."""
    if platform.motion and platform in setup.scene.colliders:
        yield setup.scene.colliders.index(platform), platform.motion


def _carrying(setup: Setup, findings: Sequence[Finding]) -> Iterator[Change]:
    blamed = _blamed(setup, findings, *_TOO_FAST)
    if motions := {index: replace(each, carries=True) for index, each, _ in blamed if not each.carries}:
        how = "move it with a velocity"
        if setup.controller.uses_move_and_slide:
            how = "make it an AnimatableBody2D, and move it in the physics step"
        elif setup.controller.is_rigid_body:
            how = "give it a kinematic Rigidbody2D, and move that with MovePosition"
        yield (change := _change(setup, "Make {} carry", how, motions))
        if setup.arguments.get("rides_platforms") is False:  # Neither of the two is of use without the other.
            how = f"{change.how}. Turn rides_platforms on too"
            yield change._replace(part="controller", setting="rides_platforms", value=True, how=how)


def _slowings(setup: Setup, findings: Sequence[Finding]) -> Iterator[Change]:
    now = {index: motion for index, motion, _ in _blamed(setup, findings, *_TOO_FAST)}
    for times in _SLOWER if now else ():
        motions = {
            index: replace(each, keys=tuple(key._replace(seconds=key.seconds * times) for key in each.keys))
            for index, each in now.items()
        }
        seconds = next(iter(now.values())).duration
        yield _change(
            setup, "Slow {}", f"let its cycle take {seconds * times:g} s, not {seconds:g} s", motions
        )


def _shortenings(setup: Setup, findings: Sequence[Finding]) -> Iterator[Change]:
    """Each key that lies beyond where the pinch began is drawn back to there, and a little further."""
    motions, cuts = dict[int, Motion](), dict[int, float]()
    for index, motion, finding in _blamed(setup, findings, "crushed-between"):
        assert finding.cause
        direction = finding.cause.values["direction"]
        (_, *pinching, _) = motion.key_at(finding.cause.values["time"])
        furthest = direction.dot(pinching) - _HEADROOM * setup.scene.capsule.height
        keys = motions.get(index, motion).keys
        excesses = [max(direction.dot(key[1:3]) - furthest, 0.0) for key in keys]
        if any(excesses) and not all(excesses):
            drawn_back = (_moved(key, direction * -by) for key, by in zip(keys, excesses, strict=True))
            motions[index] = replace(motion, keys=tuple(drawn_back))
            cuts[index] = cuts.get(index, 0) + max(excesses)
    if motions:
        how = f"end its path {length_text(setup.scene.units, next(iter(cuts.values())))} sooner"
        yield _change(setup, "Stop {} short", how, motions)


def _levellings(setup: Setup, findings: Sequence[Finding]) -> Iterator[Change]:
    """A platform that pauses too high or too low makes a lip with the ground beside it."""
    motions, how = dict[int, Motion](), ""
    for finding in findings:
        lip = finding.cause.lip if finding.cause else None
        if not (lip and lip.height and finding.replay) or lip.before.motion == lip.beyond.motion:
            continue
        platform, rise = (lip.beyond, -lip.height) if lip.beyond.motion else (lip.before, lip.height)
        time = finding.replay.time + finding.deciding_frame * setup.dt
        for index, motion in _found(setup, platform):
            stop, keys = Vec2(*motion.key_at(time)[1:3]), motions.get(index, motion).keys
            there = [(stop - key[1:3]).length <= NOTICEABLE for key in keys]
            if any(there) and not all(there):
                rises = (Vec2(0.0, rise * each) for each in there)
                motions[index] = replace(motion, keys=tuple(map(_moved, keys, rises)))
                height = length_text(setup.scene.units, lip.height)
                how = how or f"have it pause {height} {'higher' if rise > 0 else 'lower'}"
    if motions:
        yield _change(setup, "Level the stop of {}", how, motions)


def _moved(key: MotionKey, by: Vec2) -> MotionKey:
    return key._replace(dx=key.dx + by.x, dy=key.dy + by.y)


def _change(setup: Setup, title: str, how: str, motions: dict[int, Motion]) -> Change:
    """`how` tells of the first platform. The colliders that move as one with it change too."""
    geometry, first = setup.world.geometry, setup.scene.colliders[next(iter(motions))]
    decks = [deck for deck in decks_of(geometry) if motions.keys() & set(deck)]
    colliders = tuple(
        (index, (replace(setup.scene.colliders[index], motion=motions[min(motions.keys() & set(deck))]),))
        for deck in decks
        for index in deck
    )
    name = first.quoted + f" and {counted(len(decks) - 1, 'other platform')}" * (len(decks) > 1)
    return Change(
        "level", title.format(name), colliders=colliders, how=how + ", and so on" * (len(decks) > 1)
    )
