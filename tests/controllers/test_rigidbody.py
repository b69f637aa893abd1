"""The rigid body has Box2D's own faults, and yet any frame of it can be gone back to."""

import math
import random
import subprocess
import sys
from dataclasses import replace

import Box2D
import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Collider, Scene, Vec2, World
from probe_studio.controllers.controller import BodyState
from probe_studio.controllers.frame import FrameTracer
from probe_studio.controllers.rigidbody import CONTROLLER, rigidbody, simulation
from probe_studio.controllers.rigidbody.pieces import pieces_near
from probe_studio.controllers.step import Setup, advance
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.events import events_in
from probe_studio.runs.recording import Recording
from probe_studio.runs.scripts import Script
from probe_studio.scene.player import Input, Player
from probe_studio.tracing.steps import ContactStep, flatten
from tests.support.building import line, slope, solid
from tests.support.playing import continued, hold, recorded, states

BOX = Capsule(shape="box", size=(0.8, 1.0))
BALL = Capsule(shape="capsule", size=(0.8, 0.8))
BODIES = {"box": BOX, "ball": BALL, "capsule": Capsule(shape="capsule", size=(0.8, 1.6)), "stack": Capsule()}
each_body = pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
DT, GRAVITY = 1 / 50, 29.43
ACROSS = 49  # At 2 m/s friction takes back 0.4 g dt of each step, so a run of 55 m gets this far.
REST = 0.015  # Two skins of 10 mm, less Box2D's slop of 5 mm.


def block(name, left, bottom, right, top, **settings):
    return solid(name, (left, bottom), (right, bottom), (right, top), (left, top), **settings)


TILES = [block(f"tile {x}", x, -1, x + 1, 0) for x in range(60)]
MERGED = [block("floor", 0, -1, 60, 0)]
# It keeps the tiles' vertices, and its wall makes it concave.
OUTLINE = [solid("floor", *((x, 0) for x in range(61)), (60, 5), (61, 5), (61, -1), (0, -1))]
WALL = [block("wall", 1, -50, 2, 50)]
WEDGE = [solid("left", (0, 0), (-1, 6), (-3, 0)), solid("right", (0, 0), (1, 6), (3, 0))]


def setup_of(colliders, body=BOX, probe="overlap-box"):
    scene = Scene(colliders, body, player=Player(frame_rate=50), controller="rigidbody")
    return Setup(scene, World(scene), PROBES[probe])


def frames_of(setup, start, inputs, *, silent=True, **settings):
    """Each state, with the steps that led to it."""
    state = BodyState(Vec2(*start))
    for pressed in inputs:
        world = FrameTracer(setup.scene, setup.world, setup.probe)
        world.silent = silent
        capsule = setup.scene.capsule.at(state.position)
        state = rigidbody(
            world, capsule, state, pressed, DT, **CONTROLLER.settings_in(setup.scene) | settings
        )
        yield state, world.steps


def path_of(*arguments, **settings):
    return np.array([state.position for state, _ in frames_of(*arguments, **settings)])


def results_of(*arguments, **settings):
    return [steps[-2].text for _, steps in frames_of(*arguments, silent=False, **settings)]


def lasting_path(colliders, body, start, inputs, speed=5.0, friction=0.4):
    """The same run in one plain Box2D world."""
    world, path = Box2D.b2World((0, -GRAVITY)), []
    for each in colliders:
        shape = Box2D.b2PolygonShape(vertices=each.points.tolist())
        world.CreateStaticBody().CreateFixture(shape=shape, friction=friction)
    moving = world.CreateDynamicBody(position=start, fixedRotation=True)
    box, ball = (
        Box2D.b2PolygonShape(box=(0.4, 0.5, (0, 0.5), 0)),
        Box2D.b2CircleShape(radius=0.41, pos=(0, 0.4)),
    )
    moving.CreateFixture(shape=box if body.is_box else ball, friction=friction, density=1)
    for pressed in inputs:
        moving.linearVelocity = speed * pressed.move, moving.linearVelocity.y
        world.Step(DT, 8, 3)
        path.append(tuple(moving.position))
    return np.array(path)


def crossings(count):
    """The start, the inputs and the speed of runs that drop on to the floor and then cross it."""
    chance = random.Random(1)
    for speed in np.linspace(2, 9, count).tolist():
        yield (
            (1 + chance.random(), chance.uniform(0.1, 1)),
            hold(0, 30) + hold(1, int(55 / speed / DT)),
            speed,
        )


def paths_across(colliders, body, count):
    setup = setup_of(colliders, body)
    return [path_of(setup, start, inputs, speed=speed)[29:] for start, inputs, speed in crossings(count)]


def test_a_box_stalls_at_a_seam_in_most_runs_just_where_a_lasting_world_does():
    ends = [path[-1] for path in paths_across(TILES, BOX, 12)]
    assert 9 <= sum(x < ACROSS for x, _ in ends) <= 12
    expected = [lasting_path(TILES, BOX, *each)[-1] for each in crossings(12)]
    assert np.array(ends) == approx(np.array(expected), abs=1e-3)


def test_a_round_foot_hops_at_seams_in_most_runs():
    hops = [path[:, 1].max() - REST for path in paths_across(TILES, BALL, 8)]
    assert sum(hop > 0.004 for hop in hops) >= 7
    assert max(hops) < 0.06


@pytest.mark.parametrize("floor", [MERGED, OUTLINE, [line("floor", *((x, 0) for x in range(61)))]])
@pytest.mark.parametrize("body", [BOX, BALL])
def test_one_merged_floor_has_no_seams(floor, body):
    for path in paths_across(floor, body, 3):
        assert path[-1, 0] > ACROSS
        assert path[:, 1] == approx(REST, abs=1e-3)


def test_the_frame_names_the_seam():
    # The step from here ends with the box 17 mm short of the next tile: nearer by the side than by the top.
    *_, (state, steps) = frames_of(setup_of(TILES), (11.483, REST), hold(1, 3), silent=False, friction=0)
    assert state.position.x == approx(11.583, abs=1e-4)
    assert steps[-2].text.startswith("Stopped by the side of 'tile 12': the soles clear its top by 0.015 m")
    touches = {step.role: step.hit for step, _ in flatten(steps) if isinstance(step, ContactStep)}
    assert (touches["side"].collider.name, touches["side"].normal) == ("tile 12", (-1, 0))
    assert (touches["floor"].collider.name, touches["floor"].normal) == ("tile 11", (0, 1))
    assert (touches["side"].distance, touches["floor"].distance) == approx((0.003, 0.005), abs=1e-5)


def test_the_frame_measures_a_lip_and_names_a_hop():
    lip = setup_of([*MERGED, block("lip", 3, -1, 4, REST + 0.004)])
    assert results_of(lip, (2, REST), hold(1, 20))[-1] == "Stopped by the side of 'lip', 4 mm below its top"
    said = results_of(setup_of(TILES, BALL), (1.56, REST), hold(1, 60))
    assert any(each.startswith("A corner of 'tile") for each in said)
    assert set(results_of(setup_of(MERGED, BALL), (1.56, REST), hold(1, 60))) == {"Held up by 'floor'"}


@each_body
def test_it_hangs_on_a_wall_that_it_pushes_unless_friction_is_zero(body):
    run = setup_of(WALL, body), (0.4, 0), hold(1, 50)
    assert np.ptp(path_of(*run)[10:, 1]) < 1e-4
    assert results_of(*run)[-1] == "Stopped by the side of 'wall'. Friction against 'wall' holds it up"
    assert path_of(*run, friction=0)[-1, 1] == approx(-GRAVITY / 2, rel=0.03)
    assert results_of(*run, friction=0)[-1] == "Stopped by the side of 'wall'"


@pytest.mark.parametrize(("friction", "across"), [(0.4, 0.13), (0, 0.54), (0.6, 0)])
def test_idle_on_30_degrees_it_slides_unless_friction_is_over_the_tangent(friction, across):
    run = setup_of([slope(30)]), (0, 0.4 * math.tan(math.radians(30)) + 0.02), hold(0, 80)
    assert path_of(*run, friction=friction)[-1, 0] == approx(-across, abs=0.01)
    assert results_of(*run, friction=friction)[-1].startswith(
        "Slides down 'slope'" if across else "Held up by"
    )


@pytest.mark.parametrize("body", [BOX, BALL])
def test_warm_starting_holds_it_in_a_sharp_wedge_as_in_a_lasting_world(body):
    *_, (state, _) = frames_of(setup_of(WEDGE, body), (0.02, 4.8), hold(0, 100), friction=0)
    assert state.velocity == approx((0, 0), abs=1e-3)  # From a cold start, it would keep 0.4 m/s.
    # It may rest anywhere within Box2D's slop of the sides, and they rise 6 in 1.
    expected = lasting_path(WEDGE, body, (0.02, 4.8), hold(0, 100), friction=0)[-1]
    assert state.position == approx(expected, abs=6 * 0.005)


@each_body
@pytest.mark.parametrize("probe", ["box-cast", "overlap-box", "near-far"])
@pytest.mark.parametrize("floor", [MERGED, OUTLINE])
def test_a_healthy_run_raises_no_event_and_ends_grounded(body, probe, floor):
    inputs = hold(0, 20) + hold(1, 20) + hold(1, 60, jump=True) + hold(-1, 10) + hold(0, 70, jump=True)
    for height in (0, 0.03, 0.7):
        run = recorded(setup_of(floor, body, probe), Vec2(2, height), inputs)
        assert events_in(run) == []
        assert (states(run)[-1], run.frames["gap"][-1]) == ("idle", approx(REST, abs=1e-3))
        assert run.frames["position"][:, 1].max() == approx(12**2 / 2 / GRAVITY, abs=0.15)


def test_it_jumps_only_when_the_probe_says_grounded():
    assert path_of(setup_of(MERGED), (2, 0.3), hold(0, 5, jump=True))[-1, 1] < 0.3
    assert path_of(setup_of(MERGED, probe="near-far"), (2, 0.3), hold(0, 5, jump=True))[-1, 1] > 1


@each_body
@pytest.mark.parametrize(
    "shelf",
    [
        line("shelf", (0, 2), (4, 2), one_way=True),
        block("shelf", 0, 1.7, 4, 2, one_way=True),
        solid("shelf", (0, 2), (0, 1), (2, 1.5), (4, 1), (4, 2), one_way=True),
    ],
)
def test_a_one_way_collider_is_passed_from_below_and_landed_on(body, shelf):
    run = setup_of([*MERGED, shelf], body), (2, REST), hold(0, 70, jump=True)
    assert path_of(*run)[-1, 1] == approx(2 + REST, abs=1e-3)
    assert "Passes through 'shelf', which is one-way" in results_of(*run)
    assert path_of(*run, jump_speed=10)[-1, 1] == approx(REST, abs=1e-3)
    closed = setup_of([*MERGED, replace(shelf, one_way=False)], BOX)
    assert path_of(closed, *run[1:])[:, 1].max() < 1


def mixed_inputs(seed, count):
    chance = random.Random(seed)
    return [each for _ in range(count) for each in hold(chance.choice((-1, 0, 1)), 15, chance.random() < 0.4)]


ROUGH = [*TILES, block("wall", 33, 0, 34, 9), line("shelf", (28, 1), (31, 1.5), one_way=True)]


@each_body
def test_any_frame_can_be_traced_or_taken_over_in_any_order_beside_another_run(body):
    setup, inputs = setup_of(ROUGH, body), mixed_inputs(3, 20)
    run, other = recorded(setup, Vec2(31, 0.5), inputs), Recording(setup, Script(Vec2(20, 2)))
    original = run.frames.tobytes()
    assert len({each.history.start.capsule.position for each in run.memories}) > 3  # It spans several worlds.
    for index in random.Random(0).sample(range(len(run.frames)), len(run.frames)):
        other.play(Input(1))
        assert advance(setup, run.state_before(index), inputs[index]).state == run.state_before(index + 1)
    assert continued(run, 137, inputs[137:], setup_of(ROUGH, body)).frames.tobytes() == original
    assert np.array_equal(path_of(setup, (31, 0.5), inputs), run.frames["position"])


@each_body
def test_leaving_out_the_far_pieces_changes_nothing(body, monkeypatch):
    run = setup_of(ROUGH, body), (31, -0.4), mixed_inputs(4, 10)
    near, far = path_of(*run), Vec2(100, 100)
    monkeypatch.setattr(simulation, "pieces_near", lambda geometry, *_: pieces_near(geometry, -far, far))
    assert np.array_equal(path_of(*run), near)


def test_only_the_near_part_of_a_long_line_is_given_to_box2d():
    world = setup_of([line("long", *((x, x % 2) for x in range(10_000)))]).world
    pieces = pieces_near(world.geometry, Vec2(5007.5, 0), Vec2(5008.5, 1))
    assert [(each.before.x, each.after.x) for each in pieces] == [(5006, 5009), (5007, 5010)]


@pytest.mark.parametrize("floor", [line("floor", (-1e7, 9e6), (1e7, 9e6)), block("floor", 0, 0, 1e7, 9e6)])
def test_far_from_the_origin_it_walks_as_it_does_near_it(floor):
    end = path_of(setup_of([floor]), (5e6, 9e6 + 0.5), hold(1, 50), friction=0)[-1]
    assert end - (5e6, 9e6) == approx((5, REST), abs=1e-3)


@pytest.mark.parametrize("seed", [*range(40), 249])
def test_degenerate_colliders_never_stop_a_run(seed):
    chance = np.random.default_rng(seed)
    centre, colliders = chance.choice([0, 63.9, 9e6]), []
    for _ in range(6):
        points = chance.normal(size=(chance.integers(3, 12), 2)) * chance.choice(
            [1e-6, 1e-3, 0.01, 1, 2000], 2
        )
        points = np.repeat(points, chance.integers(1, 3, len(points)), axis=0)
        points += chance.normal(size=points.shape) * chance.choice([0, 1e-9, 1e-3]) + chance.normal(size=2)
        colliders.append(
            Collider("odd", points + centre, chance.random() < 0.7, one_way=chance.random() < 0.2)
        )
    size = chance.choice([0.002, 0.02, 1, 30])
    body = Capsule().reshaped(
        chance.choice(["box", "capsule", "spheres"]), size, size * chance.choice([1, 2])
    )
    path = path_of(setup_of(colliders, body), (centre, centre), mixed_inputs(seed, 2), silent=False)
    assert np.isfinite(path).all()


def test_a_silent_frame_builds_no_stage():
    for silent, count in ((True, 0), (False, 3)):
        [(_, steps)] = frames_of(setup_of(MERGED), (2, REST), hold(1, 1), silent=silent)
        assert sum(step.role == "stage" for step in steps) == count


def test_box2d_loads_only_when_it_is_used_and_without_a_warning():
    program = """
import sys
from probe_studio import Scene, Vec2, World
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from tests.support.playing import recorded
from probe_studio.scene.player import Input
for name in ("swept", "rigidbody"):
    scene = Scene(controller=name)
    recorded(Setup(scene, World(scene), PROBES["ray"]), Vec2(0, 0), [Input()])
    print("Box2D" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-W", "error", "-c", program], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr, done.returncode) == (["False", "True"], "", 0)


@pytest.mark.parametrize(("acceleration", "hangs"), [(25.0, False), (70.0, False), (80.0, True)])
def test_a_force_holds_the_body_on_a_wall_only_if_its_friction_beats_gravity(acceleration, hangs):
    assert hangs == (0.4 * acceleration > GRAVITY)
    path = path_of(setup_of(WALL), (0.6 - REST, 0), hold(1, 50), acceleration=acceleration)
    assert (path[-1, 1] > -0.01) == hangs


@pytest.mark.parametrize(("angle", "falls"), [(0, True), (180, True), (90, False), (2, False)])
@pytest.mark.parametrize("body", [BOX, BALL])
def test_a_side_within_the_side_arc_has_no_friction(body, angle, falls):
    wall = block("wall", 1, -50, 2, 50, side_arc=1, effector_angle=angle)
    path = path_of(setup_of([wall], body), (0.6 - REST, 0), hold(1, 50))
    assert path[-1, 1] == approx(-GRAVITY * DT**2 * 50 * 51 / 2 * falls, abs=0.02)


@pytest.mark.parametrize(
    ("arc", "angle", "holds"),
    [(180, 0, True), (92, 0, True), (88, 0, False), (40, 45, True), (100, -10, False)],
)
def test_a_one_way_slope_holds_only_within_its_surface_arc(arc, angle, holds):
    ramp = line("ramp", (-9, -9), (9, 9), one_way=True, surface_arc=arc, effector_angle=angle)
    x, y = path_of(setup_of([ramp]), (0, 1), hold(0, 30))[-1]
    assert (y > x) == holds
