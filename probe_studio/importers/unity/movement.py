"""How the player's scripts move it. A number is read only if the evaluator is left in no doubt of it."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

from probe_studio.importers.character import Fact
from probe_studio.importers.scripts.arithmetic import operate
from probe_studio.importers.scripts.tree import Assign, Call, Expression, Member, walk
from probe_studio.importers.scripts.values import Value
from probe_studio.importers.unity.gate import Gate, Lift, Spot, Step
from probe_studio.importers.unity.hierarchy import Node
from probe_studio.importers.unity.project import gravity_of
from probe_studio.importers.unity.reader import LIVE, SCREEN_RATE
from probe_studio.importers.unity.trials import Scenario, Trial
from probe_studio.scene.vector import Vec2

DRIVE = {"speed", "acceleration", "wall_handling"}
_WARM_UP, _MOST_FRAMES = 4, 120
_SETTLED = 2e-4  # Of the speed, in a frame.
_ALIKE = 0.02
_RISING = 4.0  # Units a second: past any easing at the top of a jump, and short of any limit on a fall.
_DIGITS = 6


@dataclass
class Movement:
    facts: dict[str, Fact] = field(default_factory=dict)  # Settings of the rigid body, with the guesses.
    assumed: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    drag: float | None = None

    def note(self, name: str, number: float, made_of: Value, gate: Gate, *, is_sure: bool = True) -> None:
        """What the number is made of must also never change while the game runs."""
        named = [each for each in made_of.sources if each.kind in ("field", "constant")]
        named = named or [*made_of.sources[:1]]
        changed = any(
            gate.game.changes(instance, variable.name)
            for each in named
            for instance in gate.instances
            if (variable := instance.script.fields.get(each.name.partition(".")[0]))
            and variable.at == each.at
            and each.value
        )
        words = (
            f"{each.name} on {each.saved_in}"
            if each.saved_in
            else f"{each.name or 'the number'} at {each.at}"
            for each in named[:3]
            if each.value
        )
        self.facts[name] = Fact(
            float(f"{number:.{_DIGITS}g}"), ", ".join(dict.fromkeys(words)) or "its script"
        )
        self.assumed |= set() if is_sure and not made_of.doubts - {LIVE} and not changed else {name}


def movement_of(gate: Gate, sensors: list[Step], ground: list[Node]) -> Movement:
    found, trials = Movement(), list[Trial]()

    running = Scenario(on_ground=True, holds_right=True)
    first = _pinned(Trial(gate, sensors, ground, running), Vec2(0.0, 0.0)).part("x")
    is_held_back = not (first.sure and first.number)

    def trial(scenario: Scenario) -> Trial:
        trials.append(Trial(gate, sensors, ground, scenario._replace(is_made_to_play=is_held_back)))
        return trials[-1]

    _jump(found, gate, sensors, trial(Scenario(holds_jump=True)))
    walking = trial(running)
    if push := _drive(found, gate, walking, partial(trial, running._replace(updates=2))):
        _walls(
            found, push, trial(Scenario(holds_right=True)), trial(Scenario(holds_right=True, at_wall=True))
        )
    _gravity(found, gate, trial(Scenario(holds_jump=True)), trial(Scenario()), trials)
    found.drag = walking.of_body("drag").number
    if _minds_slopes(gate, trial(Scenario(on_ground=True)), trial(Scenario())):
        found.assumed.add("slope_handling")
    if any(gate.game.settings_changed("gravity")):
        found.assumed.add("gravity")
    scripts = [each.script for each in gate.instances]
    if any(each.assignments(name) for each in scripts for name in ("sharedMaterial", "friction")):
        found.assumed.add("friction")
        found.warnings.append("A script changes a physics material. Here the friction is as it was saved.")
    nudges = (each for script in scripts for each in script.assignments("position") if each.operator)
    if any(nudges) or any(each.calls("MovePosition") for each in scripts):
        found.assumed.add("step_up")
    if walking.resized:
        found.assumed |= {"body", "ground_check"}
        found.warnings.append(
            f"A script changes the body's {min(walking.resized)}. Here it is as it was saved."
        )
    return found


def _minds_slopes(gate: Gate, standing: Trial, falling: Trial) -> bool:
    """A script may steer by the ground's normal, or hold the body where it stands."""
    given = (
        Step(drive.instance, each, True)
        for drive in gate.drives
        if drive not in {jump.spot for jump in gate.jumps}
        for each in _around(drive, gate)
    )
    if any(
        isinstance(each.node, Member) and each.node.name == "normal"
        for each in gate.behind(given, by_data=True)
    ):
        return True
    on_ground, in_air = (_pinned(each, Vec2(0.0, -1.0)).part("y").number for each in (standing, falling))
    may_be_weightless = not standing.of_body("gravityScale").number
    return may_be_weightless or (on_ground == 0 and in_air != 0) or standing.is_frozen


def _jump(found: Movement, gate: Gate, sensors: list[Step], rising: Trial) -> None:
    """Of several jumps, that from the ground is the one nearest to the check."""

    def distance(steps: dict[Step, int]) -> float:
        return min((steps.get(each, math.inf) for each in sensors), default=0)

    jumps = sorted(gate.jumps, key=lambda each: (distance(each.steps), not each.speed.number))
    nearest = [each for each in jumps if distance(each.steps) == distance(jumps[0].steps)]
    if not (nearest and (speed := (value := nearest[0].speed).number)):
        found.assumed.add("jump_speed")
        return
    instance, node = nearest[0].spot
    if instance.script.runs_only_from(node, {"FixedUpdate"}):  # There, deltaTime is the fixed step.
        value = replace(value, doubts=value.doubts - {SCREEN_RATE})
    # A limit on the velocity takes more from a jump than from a slow rise.
    slow, fast = (up - (_pinned(rising, Vec2(0.0, up)).part("y").number or 0) for up in (speed / 4, speed))
    is_sure = all(each.speed.number == speed for each in nearest) and fast - slow < _ALIKE * speed
    found.note("jump_speed", speed, value, gate, is_sure=is_sure and not _adds_up(nearest, gate))


def _adds_up(lifts: list[Lift], gate: Gate) -> bool:
    """A push may follow another lift at once, or be given in every frame while its key is held."""
    guards = {each.spot: gate.guards(each.spot) for each in lifts}
    for spot, own in guards.items():
        if isinstance(spot.node, Assign) and not spot.node.operator:
            continue
        is_joined = sum(each.method is spot.method and guards[each] == own for each in guards) > 1
        steps = (step for each in lifts if each.spot == spot for step in each.steps if step.wants)
        keys = {step.node.name for step in steps if isinstance(step.node, Call)}
        if is_joined or (keys & {"GetKey", "GetButton"} and not keys & {"GetKeyDown", "GetButtonDown"}):
            return True
    return False


def _pinned(trial: Trial, velocity: Vec2) -> Value:
    """What a frame leaves of a velocity that something holds it to, once the script's own easing is over."""
    last = Value()
    for count in range(_MOST_FRAMES):
        now = trial.frame(velocity)
        if count >= _WARM_UP and (
            not now.pair or not last.pair or (now.pair - last.pair).length <= _SETTLED * now.pair.length
        ):
            break
        last = now
    return now


def _drive(found: Movement, gate: Gate, trial: Trial, at_twice_the_rate: partial[Trial]) -> float | None:
    """Gives the speed that one frame makes from rest, which is how hard it pushes against a wall."""
    push = _pinned(trial, Vec2(0.0, 0.0)).part("x")
    if not push.number or push.number < 0:
        found.assumed |= DRIVE
        if (shift := trial.shift.part("x")).number:
            found.note("speed", abs(shift.number) / trial.step, shift, gate, is_sure=False)
            found.assumed.add("step_up")
            found.warnings.append(
                "A script moves the player by its position, and not by its velocity as here."
            )
        return None
    if trial.shift.part("x").number:  # It is moved by its position as well.
        found.assumed |= DRIVE
    top, speed, drag, frames = push, push.number, trial.of_body("drag").number or 0, 0
    gain = speed
    while (frames := frames + 1) < _MOST_FRAMES:
        now = trial.frame(Vec2(speed / (1 + drag * trial.step), 0.0)).part("x")
        if now.number is None or now.doubts - top.doubts or now.number <= speed * (1 + _SETTLED):
            # An easing never quite arrives, but its steps shrink evenly.
            last = max((now.number or 0) - speed, 0.0) * (not now.doubts - top.doubts)
            speed += last / (1 - last / gain) if frames > 1 and last < gain else 0.0
            top = top.doubted(now.doubts)
            break
        top, speed, gain = now, now.number, now.number - speed
    # What is done in Update with no regard to deltaTime depends on the player's screen.
    is_steady = _is_alike(_pinned(at_twice_the_rate(), Vec2(0.0, 0.0)).part("x").number, push.number)
    if frames == _MOST_FRAMES:
        found.assumed.add("speed")
    else:
        found.note("speed", speed if frames == 1 else float(f"{speed:.3g}"), top, gate, is_sure=is_steady)
    if frames > 1:
        found.note(
            "acceleration", push.number / trial.step, push, gate, is_sure=is_steady and not trial.is_rough
        )
    found.assumed |= set() if push.sure else DRIVE
    found.assumed |= {"wall_handling"} if trial.is_guarded else set()
    return push.number


def _walls(found: Movement, push: float, in_air: Trial, at_wall: Trial) -> None:
    """A body hangs on a wall by how hard it pushes in the air, unless its script does something there."""
    for velocity in (Vec2(0.0, 0.0), Vec2(0.0, -_RISING)):
        free, held = (_pinned(each, velocity) for each in (in_air, at_wall))
        scales = [each.of_body("gravityScale") for each in (in_air, at_wall)]
        if not _is_alike(free.part("x").number, push):
            found.assumed |= {"acceleration", "wall_handling"}
        if free.pair != held.pair or scales[0].data != scales[1].data:
            found.assumed.add("wall_handling")
            slides = (
                held.pair
                and free.pair
                and (held.pair.x <= 0 or (held.pair.y != free.pair.y and held.pair.y < 0))
            )
            if slides:
                found.facts["stops_at_walls"] = Fact(True, "its script, beside a wall")
            else:
                found.warnings.append(
                    "Its script acts on a wall beside it, and the body here only goes on pushing."
                )
            return
        if not held.part("x").sure or at_wall.is_guarded or held.part("y").doubts - free.part("y").doubts:
            found.assumed.add("wall_handling")


def _gravity(found: Movement, gate: Gate, rising: Trial, falling: Trial, trials: list[Trial]) -> None:
    """The body rises with the jump key held, as it does in a walk."""
    world, pulls, scales = -gravity_of(gate.game.project).y, [], {0.0}
    for trial, up in ((rising, _RISING), (falling, _RISING), (falling, -_RISING)):
        lost = operate("-", [Value(up), _pinned(trial, Vec2(0.0, up)).part("y")])
        scale = trial.of_body("gravityScale")
        scales.add(scale.number or 0.0)
        pulls.append(
            operate("+", [operate("*", [scale, Value(world)]), operate("/", [lost, Value(trial.step)])])
        )
    rise, _, fall = pulls
    reached = {node for each in trials for node in each.reached}
    unseen = [
        each
        for instance in gate.instances
        for each in instance.script.assignments("gravityScale")
        if each.value not in reached
        and (each.operator or gate.value(instance, each.value).number not in scales)
    ]
    # What works on the velocity over time, and was never stepped through, may be a gravity of its own.
    has_own = any(
        not any(each in reached for each in walk(drive.node))
        and any(
            isinstance(each, Member) and each.name in ("gravity", "deltaTime", "fixedDeltaTime")
            for each in _around(drive, gate)
        )
        for drive in set(gate.drives) - {each.spot for each in gate.jumps if each.speed.sure}
    )
    # What takes a share of the speed in each frame, as a short hop or a drag does, is no gravity.
    faster = _pinned(rising, Vec2(0.0, 1.5 * _RISING)).part("y").number
    slower = _pinned(rising, Vec2(0.0, _RISING)).part("y").number
    is_even = faster is None or slower is None or math.isclose(faster - slower, _RISING / 2, rel_tol=1e-4)
    is_sure = not unseen and not has_own
    if not is_even or not rise.number or not fall.number or min(rise.number, fall.number) <= 0:
        found.assumed |= {"gravity", "fall_multiplier"}
        return
    saved = gate.game.player.node.component("Rigidbody2D")
    assert saved
    if not math.isclose(rise.number, world * saved.number("m_GravityScale", 1)):
        found.note("gravity", rise.number, rise, gate)
    if not math.isclose(fall.number, rise.number):
        found.note("fall_multiplier", fall.number / rise.number, fall, gate)
    found.assumed |= {
        name for name, each in (("gravity", rise), ("fall_multiplier", fall)) if not (is_sure and each.sure)
    }


def _around(drive: Spot, gate: Gate) -> list[Expression]:
    """All that a statement's value is made of."""
    node = drive.node
    given = node.arguments if isinstance(node, Call) else (node.value,) if isinstance(node, Assign) else ()
    script, found = drive.instance.script, [inner for each in given for inner in walk(each)]
    for each in list(found):
        if isinstance(each, Expression) and script.is_local(each):
            found += [inner for definition in script.definitions(each) for inner in walk(definition)]
    return [each for each in found if isinstance(each, Expression)]


def _is_alike(one: float | None, other: float) -> bool:
    return one is not None and math.isclose(one, other, rel_tol=_ALIKE)
