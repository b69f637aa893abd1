"""A cause is a code with numbers, whatever the colliders are called and whatever the steps say."""

import ast
import inspect
import pickle
import pickletools
import re
from contextlib import closing
from dataclasses import replace
from functools import cache

import pytest
from pytest import approx

from probe_studio import Collider, World
from probe_studio.controllers.step import advance
from probe_studio.plugins.user_controller import UserController
from probe_studio.runs.causes import (
    cast_faults,
    cause_in,
    cause_of,
    evidence,
    grounding,
    level,
    motion,
    own_casts,
)
from probe_studio.runs.causes import recorded as records
from probe_studio.runs.causes.evidence import Cause, Evidence
from probe_studio.runs.causes.reasons import REASONS, Reason, reason
from probe_studio.runs.events import Event, events_in
from probe_studio.runs.frames import input_at, inputs_of
from probe_studio.scene.event_kinds import EVENT_KINDS
from probe_studio.tracing.facts import HeldByFriction, SlidesSpent, SnapFellShort, SnapMissed
from probe_studio.tracing.steps import Fact, Note, StepGroup, flatten
from tests.support import godot_runs, own_code
from tests.support.building import line, slope, solid
from tests.support.engines import BALL, BOX, TILES, block, played
from tests.support.playing import hold, recorded

NAMES = [
    "Mt. Doom",
    "Friction",
    "max_slides",
    "meets nothing",
    "floor_snap_length",
    "throws it up",
    "Slides down",
    "The steps of this frame do not show why.",
]
WALL = [block(-9, 1, 0, "floor"), block(1, 2, 9, "wall")]
LEDGE = [block(-9, 1, 0, "high"), block(1, 9, -0.5, "low")]
RAMP = [block(-9, 9, 0, "floor"), solid("ramp", (0.9, 0), (0.95, 0), (0.95, 0.03))]
HILL = [line("hill", (-9, 9), (20, -20))]
WALK = hold(0, 20) + hold(1, 25)
RUNS = {
    "hang": lambda: played("rigidbody", BOX, WALL, (0.5, 3), hold(1, 40)),
    "rigid wall": lambda: played("rigidbody", BOX, WALL, (0, 0.1), WALK),
    "rigid slope": lambda: played("rigidbody", BOX, [slope(30)], (0, 0.3), hold(0, 40)),
    "rigid seams": lambda: played("rigidbody", BALL, TILES[:12], (1.5, 0.5), hold(0, 30) + hold(1, 60)),
    "godot wall": lambda: played("godot4", BOX, WALL, (0, 0.1), WALK),
    "godot ledge": lambda: played("godot4", BOX, LEDGE, (0, 0.1), WALK),
    "godot hill": lambda: played("godot4", BOX, HILL, (0, 0.5), WALK),
    "godot creep": lambda: played("godot4", BOX, [slope(30)], (0, 0.3), WALK, floor_stop_on_slope=False),
    "godot ramp": lambda: played("godot4", BOX, RAMP, (0, 0.1), hold(0, 10) + hold(1, 2), speed=60),
    "godot seam": lambda: godot_runs.played(godot_runs.RUNS["fault-seam-slope"]),
    "swept": lambda: played("swept", BALL, LEDGE, (0, 0), WALK + hold(0, 5)),
    "scc": lambda: played("scc", BALL, WALL, (0, 0), WALK),
}


def evidence_in(setup, run):
    """Every fifth frame, and the first of each event."""
    firsts = {event.first for event in events_in(run)}
    for index in sorted({*range(0, len(run.frames), 5), *firsts}):
        before, pressed = run.state_before(index), input_at(run.frames, index)
        yield Evidence(setup, before, pressed, advance(setup, before, pressed))


def causes_in(frames):
    return [cause_in(frame, kind, 0) for frame in frames for kind in EVENT_KINDS]


@cache
def causes_of(name):
    return causes_in(evidence_in(*RUNS[name]()))


def numbers(value):
    """All of a cause but its colliders' names and the words that it quotes."""
    if isinstance(value, Fact | Reason):
        named = value.values if isinstance(value, Reason) else vars(value)
        return value.code, [numbers(each) for name, each in named.items() if name != "words"]
    if isinstance(value, Collider):
        return value.points.tolist()
    return [numbers(each) for each in value] if isinstance(value, tuple | list) else value


def scrambled(steps, words):
    def changed(step):
        step = step._replace(title=words)
        step = step._replace(text=words) if isinstance(step, StepGroup | Note) else step
        return step._replace(steps=scrambled(step.steps, words)) if isinstance(step, StepGroup) else step

    return tuple(map(changed, steps))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("case", ["hang", "rigid wall", "godot wall", "godot ramp", "godot seam", "scc"])
def test_the_names_of_colliders_change_only_the_names_in_a_cause(case, name):
    setup, run = RUNS[case]()
    scene = replace(setup.scene, colliders=[replace(each, name=name) for each in setup.scene.colliders])
    renamed = replace(setup, scene=scene, world=World(scene))
    causes = causes_in(evidence_in(renamed, recorded(renamed, run.script.start, inputs_of(run.frames))))
    assert numbers(causes) == numbers(causes_of(case))
    old_names = "|".join(each.quoted for each in setup.scene.colliders)
    for new, old in zip(causes, causes_of(case), strict=True):
        assert (new.is_known, new.settings) == (old.is_known, old.settings)
        assert new.text == re.sub(old_names, f"'{name}'", old.text)


@pytest.mark.parametrize("words", ["?", "Slide 1", "Snap", "State", ". ".join(NAMES)])
@pytest.mark.parametrize("case", RUNS)
def test_the_words_of_steps_change_no_code_and_no_number(case, words):
    frames = []
    for frame in evidence_in(*RUNS[case]()):
        runs = tuple(run._replace(ground=run.ground._replace(reason=words)) for run in frame.trace.runs)
        trace = frame.trace._replace(steps=scrambled(frame.trace.steps, words), runs=runs)
        frames.append(frame._replace(trace=trace))
    assert numbers(causes_in(frames)) == numbers(causes_of(case))


def test_those_runs_reach_the_causes_that_depend_on_a_stage():
    codes = {fact.code for case in RUNS for cause in causes_of(case) for fact in cause.facts}
    assert codes >= {"held-by-friction", "slides-down-slope", "thrown-by-corner", "coasts", "beyond-snap"}
    assert codes >= {"slid-into-air", "slides-spent-on-floor", "no-stop-on-slope", "on-wall", "unknown"}


@pytest.mark.parametrize("case", RUNS)
def test_the_settings_of_a_cause_are_those_that_its_text_names(case):
    setup, _ = RUNS[case]()
    known = {each.name for each in setup.controller.parameters} - {"speed", "gravity"} | {"reach"}
    for cause in causes_of(case):
        if not any("words" in getattr(fact, "values", ()) for fact in cause.facts):
            assert set(cause.settings) == known & set(re.findall(r"\w+", cause.text.lower())), cause.text


@pytest.mark.parametrize("case", RUNS)
def test_a_cause_can_be_sent_to_another_process_without_its_world(case):
    for cause in causes_of(case):
        data = pickle.dumps(cause)
        copy = pickle.loads(data)
        assert (copy, hash(copy), copy.text) == (cause, hash(cause), cause.text)
        named = {value for _, value, _ in pickletools.genops(data) if isinstance(value, str)}
        assert not named & {"Setup", "World", "Geometry", "Scene", "FrameTrace", "ProbeRun", "StepGroup"}


@pytest.mark.parametrize("module", [cast_faults, evidence, grounding, level, motion, own_casts, records])
def test_each_reason_is_given_the_values_that_its_sentences_name(module):
    calls = [each for each in ast.walk(ast.parse(inspect.getsource(module))) if isinstance(each, ast.Call)]
    calls = [each for each in calls if getattr(each.func, "id", "") == "reason"]
    assert calls
    for call in calls:
        if None not in (
            given := {each.arg for each in call.keywords}
        ):  # Values that are unpacked have no name.
            _, *sentences = REASONS[call.args[0].value]
            named = set(re.findall(r"\{(\w+)", "".join(sentences)))
            assert given == named, ast.unparse(call)


def test_facts_of_two_kinds_differ_even_with_the_same_numbers():
    assert SlidesSpent(4) != SnapMissed(4)


def test_a_wall_with_a_full_stop_in_its_name_holds_a_body_up():
    wall = block(1, 2, 9, "Mt. Doom")
    _, run = played("rigidbody", BOX, [wall], (0.5, 3), hold(1, 60))
    stuck = next(each for each in events_in(run) if each.kind == "stuck")
    cause = cause_of(run, stuck)
    assert (cause.code, cause.facts[0]) == ("held-by-friction", HeldByFriction(wall, against_gravity=True))
    assert (
        cause.text == "Friction against 'Mt. Doom' holds it up. The key presses it in, and friction is 0.4."
    )


def test_godot_reports_the_gap_that_its_snap_fell_short_of():
    setup, run = RUNS["godot ledge"]()
    index = int(run.frames["grounded"][20:].argmin()) + 20
    trace = advance(setup, run.state_before(index), input_at(run.frames, index))
    assert trace.runs[0].facts == (SnapFellShort(approx(0.5, abs=0.1 / 32), 1 / 32, 1 / 32),)
    snaps = [step for step, _ in flatten(trace.steps) if isinstance(step, StepGroup) and step.key == "snap"]
    assert [each.facts for each in snaps] == [(SnapMissed(1 / 32),)]


def test_a_users_notes_do_not_change_the_causes_of_move_and_slide(tmp_path):
    source = (
        "def controller(world, capsule, state, input, dt):\n"
        "    fall = 0 if world.is_on_floor() else state.velocity.y - 30 * dt\n"
        "    after = world.move_and_slide(state, (input.move * 60, fall))\n"
        "    world.note('Slide 3', 'max_slides')\n"
        "    return after\n"
    )
    with closing(UserController(tmp_path / "mine.py")) as own:
        scene = RUNS["godot ramp"]()[0].scene
        run = own_code.played(own_code.loaded(own, source), scene, hold(0, 10) + hold(1, 2))
        slid, lost = (
            cause_of(run, Event(*each)) for each in [("false-ground", 10, 10), ("lost-ground", 11, 11)]
        )
    assert (slid.code, lost.code, lost.settings) == ("slid-into-air", "beyond-snap", ("floor_snap_length",))


def test_a_cause_says_when_it_is_from_the_level_alone_or_from_another_frame():
    cause = Cause((reason("wedged"),), from_level_alone=True, frame_number=0)
    assert cause.text == f"Frame 0: {Cause((reason('wedged'),)).text} That is from the level alone."
