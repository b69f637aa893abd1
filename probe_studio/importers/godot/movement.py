"""A player's speed, jump and gravity, going by what its scripts hand to `move_and_slide`.

The scripts are taken through a walk, a jump and a fall. A setting is read only if no step on the way to it
was in doubt, and the `godot4` controller would move the same with it.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from probe_studio.importers.character import Fact
from probe_studio.importers.godot.scripts import snake_case
from probe_studio.importers.godot.stepping import DELTA, Frame, Snapshot, Stepper
from probe_studio.importers.scripts.engine import Instance
from probe_studio.importers.scripts.survey import Survey
from probe_studio.importers.scripts.tree import Assign, path_of, walk
from probe_studio.importers.scripts.values import Source, Value

_SPECIAL_MOVES = re.compile(
    r"(?<![a-z])(dash|wall|knock|double|second|sprint|crouch|climb|ladder|swim|water|bounce|roll|hurt|aim|look"
    r"|damage|hit|die|dead|death|spring|boost|pound|glide|dodge|attack|cut|min_|short|releas|super|fast|slid)"
)
_USUAL_NAMES = {
    "speed": re.compile(r"(max_|base_)?((move|movement|walk|run|player)_)?(max_)?speed"),
    "jump_speed": re.compile(r"jump_(velocity|speed|force|power|strength|impulse)"),
    "gravity": re.compile(r"(jump_)?gravity"),
}
_RIGHT, _LEFT = (re.compile(rf"{word}|\bkey[_.]{key}\b") for word, key in (("right", "d"), ("left", "a")))
_ACROSS = {"speed", "acceleration"}
_DOWN = {"gravity", "gravity_on_floor", "fall_multiplier"}
_ALL = _ACROSS | _DOWN | {"jump_speed"}
_SETTLING, _REACTION, _STEADY = 20, 12, 20  # Frames, as are the next.
_PATIENCE, _LONGEST_RUN, _LONGEST_RISE, _FALL = 200, 400, 240, 24
_MOST_ACTIONS, _MOST_KEYS_RIGHT = 8, 2
_NO_KEYS = frozenset[str]()


class Movement(NamedTuple):
    facts: dict[str, Fact]
    assumed: set[str]  # The settings that the scripts leave in doubt, whether or not they have a fact.
    notes: list[str]  # How the scripts differ from the controller. Each lacks its subject.


def movement_of(game: Stepper) -> Movement:
    found = Movement({}, set(_ALL), [])
    if any(each.script.methods for each in game.family):
        standing = _frames(game, game.beginning, _NO_KEYS, True, _SETTLING)[-1]
        # A key that nothing looks for makes the scripts say which keys they do.
        game.frame(standing.after, frozenset({"?"}), True)
        jump, take_off = _jump_of(game, standing.after)
        walking = _read_walk(game, standing.after, jump, found)
        _read_fall(game, standing, walking, jump, take_off, found)
        if jump and take_off:
            _read_jump(game, take_off, walking and _take_off(game, walking.after, jump), found)
    found.assumed.update(_ALL if game.may_move_unseen or game.scripts.notes_on(game.player.script) else ())
    found.assumed.update(["frame_rate"] * game.scripts.changes_tick_rate)
    _doubt_unreached(game, found)
    for setting in _USUAL_NAMES.keys() - found.facts.keys():
        found.facts.update({setting: guess} if (guess := _by_name(setting, game)) else {})
    return found


def source_of(value: Value, number: float | None = None) -> str:
    """The variable that has this very number, or else all that it is made of."""
    sources = [
        each
        for each in value.sources
        if each.name != DELTA and each.value and (each.at.file or each.saved_in)
    ]
    named = [each for each in sources if each.name]
    same = [each for each in sources if number and _same(abs(each.value), number)]
    chosen = [each for each in same if each.name][:1] or same[:1] or named or sources[:1]
    return ", ".join(dict.fromkeys(map(_in_words, chosen)))


def _in_words(source: Source) -> str:
    return f"{source.name} in {source.saved_in or source.at.file}" if source.name else str(source.at)


def _same(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-5, abs_tol=1e-6)


def _put(found: Movement, setting: str, number: float, value: Value, is_read: bool) -> None:
    number = float(f"{number:.6g}") if not isinstance(number, bool) else number
    found.facts[setting] = Fact(number, source_of(value, number))
    found.assumed.difference_update([setting] * is_read)


def _frames_from(game: Stepper, start: Snapshot, held: frozenset[str], has_floor: bool) -> Iterator[Frame]:
    while True:
        yield (frame := game.frame(start, held, has_floor))
        start = frame.after


def _frames(game: Stepper, start: Snapshot, held: frozenset[str], has_floor: bool, count: int) -> list[Frame]:
    return list(islice(_frames_from(game, start, held, has_floor), count))


def _x(frame: Frame) -> float:
    return frame.velocity.part("x").number or 0.0


def _y(frame: Frame) -> float:
    return frame.velocity.part("y").number or 0.0


def _are_sure(frames: Iterable[Frame], axis: str) -> bool:
    return all(each.velocity.part(axis).sure for each in frames)


def _plain_actions(game: Stepper) -> list[str]:
    return [each for each in game.keyboard.actions if not _SPECIAL_MOVES.search(snake_case(each))]


def _is_rate_independent(game: Stepper, value: Value) -> bool:
    """A gain in each frame depends on the rate of frames, unless the frame's length is a factor of it."""
    return not game.has_unknown_rate or any(each.name == DELTA for each in value.sources)


# Across


def _until_steady(game: Stepper, start: Snapshot, held: frozenset[str], has_floor: bool) -> list[Frame]:
    frames: list[Frame] = []
    for frame in islice(_frames_from(game, start, held, has_floor), _LONGEST_RUN):
        frames.append(frame)
        is_steady = len(frames) > _STEADY and all(
            abs(_x(each) - _x(frame)) < 1e-5 for each in frames[-_STEADY:]
        )
        # While a script still counts something, it may yet break into a run.
        if is_steady and (len(frames) > _PATIENCE or frame.after == frames[-2].after):
            break
    return frames


def _read_walk(game: Stepper, standing: Snapshot, jump: str, found: Movement) -> Frame | None:
    """The last frame of a walk to the right, if there is a key for that."""
    actions, axes = _plain_actions(game), game.keyboard.axes
    keys = [each for each in actions if _RIGHT.search(each.lower())] or [*axes]
    keys.sort(key=lambda each: each not in axes)
    walks = {key: _until_steady(game, standing, frozenset({key}), True) for key in keys[:_MOST_KEYS_RIGHT]}
    right, run = next(((key, run) for key, run in walks.items() if _x(run[-1]) > 0), ("", []))
    if not run:
        # A body that asks for a key and then stays put is waiting for something, as for an animation to end.
        game.unfollowed.update(key for key, run in walks.items() if _are_sure(run, "x"))
        return None
    # A body that breaks into a run has two speeds, of which the first is the guess.
    pause = next(
        (at for at in range(len(run) - _STEADY) if 0 < _x(run[at]) == _x(run[at + _STEADY // 2])), None
    )
    has_one_speed = len(run) < _LONGEST_RUN and (pause is None or _same(_x(run[pause]), _x(run[-1])))
    run = run if has_one_speed or pause is None else run[: pause + 1]
    last, speed = run[-1], _x(run[-1])
    lefts = [axes[right]] if right in axes else [each for each in actions if _LEFT.search(each.lower())]
    left = frozenset(lefts[:1])
    # A jump comes first, or else a state machine might not know that the body is in the air.
    in_air = _frames(game, last.after, frozenset({right, jump} - {""}), False, _STEADY)
    is_read = has_one_speed and _are_sure(run + in_air, "x") and _same(_x(in_air[-1]), speed)
    # The speed at which a gain and a drag balance may depend on the rate of frames.
    is_read &= not game.has_unknown_rate or any(
        _same(abs(each.value), speed) for each in last.velocity.sources
    )
    _put(found, "speed", speed, last.velocity.part("x"), is_read)

    gain = _x(first := next(each for each in run if _x(each) > 0))
    step = math.inf if _same(gain, speed) else gain
    trials = [(0.0, speed, run)]
    for start in (last, in_air[2]):
        for held, wanted in ((_NO_KEYS, 0.0), (left, -speed * len(left))):
            trials.append((_x(start), wanted, _frames(game, start.after, held, start is last, _STEADY)))
    is_alike = all(_follows(*each, step) and _are_sure(each[2], "x") for each in trials)
    is_read = is_read and is_alike and (step == math.inf or _is_rate_independent(game, first.velocity))
    if step == math.inf:
        found.assumed.difference_update(["acceleration"] * is_read)
    else:
        # An uneven gain is taken as the even one that is as soon at nine tenths of the speed.
        frames = next(index for index, each in enumerate(run, 1) if _x(each) >= 0.9 * speed)
        gain = gain if _follows(*trials[0], step) else _x(run[frames - 1]) / frames
        _put(found, "acceleration", gain * game.rate, first.velocity.part("x"), is_read)
    if not is_alike and all(_are_sure(each[2], "x") for each in trials):
        found.notes.append("does not gain and lose speed at one even rate, as the body does here")
    return last


def _follows(start: float, wanted: float, frames: Sequence[Frame], step: float) -> bool:
    speeds = [start, *map(_x, frames)]
    return all(_same(after, min(max(wanted, now - step), now + step)) for now, after in pairwise(speeds))


# Up and down


def _take_off(game: Stepper, start: Snapshot, action: str) -> Frame | None:
    frames = islice(_frames_from(game, start, start.held | {action}, True), _REACTION)
    return next((each for each in frames if _y(each) < 0), None)


def _jump_of(game: Stepper, standing: Snapshot) -> tuple[str, Frame | None]:
    """The action that may jump, and the frame in which it does, if that is known."""
    axes = game.keyboard.axes
    actions = [each for each in _plain_actions(game) if each not in (*axes, *axes.values())]
    actions = [each for each in actions if "jump" in each.lower()] or actions
    jumps = [(each, frame) for each in actions[:_MOST_ACTIONS] if (frame := _take_off(game, standing, each))]
    if len({_y(frame) for _, frame in jumps}) == 1:
        return jumps[0]
    presses = ((each, game.frame(standing, frozenset({each}), True)) for each in actions[:_MOST_ACTIONS])
    likely = (each for each, frame in presses if "jump" in each.lower() or not _are_sure([frame], "y"))
    return next(likely, ""), None


def _gains(frames: Sequence[Frame], game: Stepper) -> list[float]:
    return [(_y(after) - _y(before)) * game.rate for before, after in pairwise(frames)]


def _before_limit(gains: list[float]) -> list[float]:
    """Without the frames in which a fall meets its top speed, or stays at it."""
    moving = [index for index, each in enumerate(gains) if not _same(each, 0)]
    return gains[moving[0] : moving[-1]] if moving else []


def _read_fall(
    game: Stepper, standing: Frame, walking: Frame | None, jump: str, take_off: Frame | None, found: Movement
) -> None:
    drop = _frames(game, standing.after, _NO_KEYS, False, _FALL)
    if not (falls := _before_limit(_gains(drop, game))) or falls[0] <= 0:
        return
    pulled = next(each for each in drop if _y(each) > 0).velocity.part("y")
    pressed = game.frame(standing.after, frozenset({jump} - {""}), False)
    start = take_off.after if take_off else game.launched(pressed.after, falls[0] / 3)
    going, rise = _frames_from(game, start, start.held, False), [take_off] if take_off else []
    while len(rise) < _LONGEST_RISE and (not rise or _y(rise[-1]) < 0):
        rise.append(next(going))
    after_top = list(islice(going, _FALL))
    # In the frame that passes the top, either gravity may apply.
    rises = _gains(rise[:-1], game)
    gravity = rises[len(rises) // 2] if rises else 0.0
    is_sure = _are_sure(drop + rise + after_top, "y") and _is_rate_independent(game, pulled)
    if gravity <= 0:
        _put(found, "gravity", falls[0], pulled, False)
        return
    falls += _before_limit(_gains(after_top, game))
    is_even, falls_evenly = (all(_same(each, gains[0]) for each in gains) for gains in (rises, falls))
    sources = rise[-1].velocity.part("y").sources
    rising = Value(None, tuple(each for each in sources if abs(each.value) != -_y(rise[0])) or sources)
    _put(found, "gravity", gravity, pulled if _same(gravity, falls[0]) else rising, is_sure and is_even)
    if not _same(gravity, falls[0]):
        _put(found, "fall_multiplier", falls[0] / gravity, pulled, False)
    found.assumed.difference_update(["fall_multiplier"] * (is_sure and is_even and falls_evenly))
    if is_sure and not (is_even and falls_evenly):
        found.notes.append("changes its gravity within a jump or a fall, which is not followed")

    on_floor = [standing, *filter(None, [walking])]
    pulls = [_y(each) * game.rate for each in on_floor]
    if pulls[-1] > 0:
        _put(found, "gravity_on_floor", True, on_floor[-1].velocity.part("y"), False)
    is_plain = any(all(_same(each, usual) for each in pulls) for usual in (0, gravity, falls[0]))
    found.assumed.difference_update(["gravity_on_floor"] * (is_plain and _are_sure(on_floor, "y")))


def _read_jump(game: Stepper, take_off: Frame, running: Frame | None, found: Movement) -> None:
    value, speed = take_off.velocity.part("y"), -_y(take_off)
    following = game.frame(take_off.after, take_off.after.held, False)
    gain = _y(following) - _y(take_off)
    # Where gravity is added after the jump, the first frame has lost that much already.
    written = [abs(each.value) for each in value.sources if _same(abs(each.value), speed + gain)]
    given = max([-take_off.after.upward, *written])
    speed = given if speed < given < speed + 2 * gain else speed
    is_alike = running is None or (_same(_y(running), _y(take_off)) and _are_sure([running], "y"))
    _put(found, "jump_speed", speed, value, value.sure and is_alike and gain > 0)


# What the frames did not reach


def _doubt_unreached(game: Stepper, found: Movement) -> None:
    """A node under the player may move it in a way that was not set off, as a state that is never entered."""
    game.evaluator.state, jumps = {}, dict[float, Value]()
    for member in game.family[1:]:
        script = member.script
        changes = [each for name in ("velocity", "Velocity") for each in script.assignments(name)]
        changes = [each for each in changes if snake_case(path_of(each.target)[0]) != "velocity"]
        methods = {script.sites[each].method for each in changes}
        if methods & game.evaluator.invoked:
            continue
        for each in changes:
            method, axis = script.sites[each].method, path_of(each.target)[-1].lower()
            if method is None or _SPECIAL_MOVES.search(snake_case(f"{member.handle.name} {method.name}")):
                continue
            adds = each.operator or any(
                getattr(inner, "name", "") == "velocity" for inner in walk(each.value)
            )
            found.assumed.update(_ACROSS if axis != "y" else (), _DOWN if axis != "x" and adds else ())
            if axis == "y" and not adds:
                found.assumed.add("jump_speed")
                jumps |= _jump_in(game, member, each)
    if len(jumps) == 1 and "jump_speed" not in found.facts:
        _put(found, "jump_speed", *jumps.popitem(), False)


def _jump_in(game: Stepper, member: Instance, assignment: Assign) -> dict[float, Value]:
    own, survey = game.evaluator, Survey(member, game)
    game.evaluator = survey
    value = survey.value(assignment.value)
    game.evaluator = own
    return {-value.number: value} if value.number and value.number < 0 else {}


def _by_name(setting: str, game: Stepper) -> Fact | None:
    """A guess, for scripts that could not be followed."""
    owners = list(game.family)
    held = (game.evaluator.held(game.player, name) for name in game.player.script.fields)
    owners += [
        each.data for each in held if each and isinstance(each.data, Instance) and each.data not in owners
    ]
    for group in (owners[:1], owners[1:]):
        values = {
            name: value
            for owner in group
            for name in owner.script.fields
            if _USUAL_NAMES[setting].fullmatch(snake_case(name).strip("_"))
            and (value := game.evaluator.get(name, owner)).number
        }
        chosen = [each for name, each in values.items() if "walk" in name.lower()] or [*values.values()]
        if len(numbers := {abs(each.data) for each in chosen}) == 1 and (source := source_of(chosen[0])):
            return Fact(float(numbers.pop()), f"{source}, going by its name alone")
    return None
