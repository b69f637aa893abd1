"""Ten public bug reports, each with its symptom, cause and cure. docs/own-controller.md lists them."""

import math
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from probe_studio import Capsule, Scene
from probe_studio.controllers.catalogue import CONTROLLERS
from probe_studio.plugins.user_controller import UserController, template
from probe_studio.probes.catalogue import PROBES
from probe_studio.runs.causes import cause_of
from probe_studio.runs.events import events_in
from probe_studio.scene.units import Units
from tests.support.building import FLOOR, slope, solid
from tests.support.own_code import loaded, played
from tests.support.playing import hold, kinds

GODOT, RIGID = CONTROLLERS["godot4"], CONTROLLERS["rigidbody"]
PX = 1 / 32
MANUAL = Path(__file__).parents[1] / "docs/own-controller.md"
MARGIN = 0.08  # Pixels.


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with closing(UserController(tmp_path_factory.mktemp("reports") / "mine.py")) as made:
        yield made


def block(left, bottom, right, top, **settings):
    """In pixels, as `in_pixels` is."""
    corners = (left, bottom), (right, bottom), (right, top), (left, top)
    return solid("block", *((x * PX, y * PX) for x, y in corners), **settings)


def in_pixels(colliders, x, y, shape="box", height=16):
    return Scene(
        colliders, Capsule((x * PX, y * PX), shape=shape, size=(16 * PX, height * PX)), units=Units(32)
    )


def box(x, y):
    return Capsule((x, y), shape="box", size=(0.8, 1.0))


def heights(run):
    return run.frames["position"][:, 1]


def cause_text(run, kind):
    return cause_of(run, next(each for each in events_in(run) if each.kind == kind)).text


def assert_the_manual_has_its_cause(report, run):
    """The row of that report has an event, and the very words that are printed for it."""
    rows = [line.split(" | ") for line in MANUAL.read_text("utf-8").splitlines() if line.startswith("| ")]
    [(kind, words)] = [row[2].split(": ", 1) for row in rows if report in row[0]]
    assert words == f'"{cause_text(run, kind.strip("`"))}"'


def wall_hits(run):
    return [state for state in map(run.state_before, range(1, len(run.frames) + 1)) if state.memory.on_wall]


def test_a_box_that_falls_corner_on_corner_is_held_up_but_is_not_on_the_floor():
    level = [block(-64, -64, 0, 0), block(-64, -96, 64, -64)]

    def dropped(x, shape="box"):
        return played(GODOT, in_pixels(level, x, 20, shape), hold(0, 60))

    held = dropped(8)
    assert heights(held)[-1] / PX == approx(0, abs=MARGIN)
    assert not held.frames["grounded"].any()
    assert wall_hits(held)
    assert "stuck" in kinds(held)
    assert_the_manual_has_its_cause("held up by a corner", held)
    # The margin does not widen the fault: it takes corners that are exactly in line.
    for run, floor in ((dropped(7.99), 0), (dropped(8.02), -64), (dropped(8, "capsule"), -64)):
        assert run.frames["grounded"][-1]
        assert heights(run)[-1] / PX == approx(floor, abs=MARGIN)


def test_a_capsule_that_jumps_through_one_way_tiles_hits_a_wall_inside_the_row():
    def jump_through(row):
        scene = in_pixels([block(-160, -32, 640, 0), *row], 0, 0, "capsule", 32)
        # It rises about 330² / (2 × 980) = 56 px, which leaves its round foot among the tiles' top corners.
        return played(GODOT, scene, hold(0, 3) + hold(1, 60, jump=True), speed=100 * PX, jump_speed=330 * PX)

    tiled = jump_through([block(x, 48, x + 16, 64, one_way=True) for x in range(-160, 640, 16)])
    x, y = wall_hits(tiled)[0].position * 32
    assert math.dist((x, y + 8), (16 * math.ceil(x / 16), 64)) == approx(
        8, abs=1
    )  # One-way's margin is 1 px.
    assert tiled.frames["velocity"][3:, 0].min() == 0
    assert_the_manual_has_its_cause("one-way tiles", tiled)
    merged = jump_through([block(-160, 48, 640, 64, one_way=True)])
    assert not wall_hits(merged)
    assert merged.frames["position"][-1, 0] / PX == approx(100, abs=0.1)


ALONG_THE_SLOPE = """
def controller(world, capsule, state, input, dt, turns=True):
    x, y = input.move * 300 / 32, state.velocity.y - 980 / 32 * dt
    if world.is_on_floor():
        normal = world.get_floor_normal()
        x, y = (x * normal.y, -x * normal.x) if turns else (x, 0)
    return world.move_and_slide(state, (x, y), floor_snap_length=1.0, floor_constant_speed=not turns)
"""


def test_a_script_that_turns_the_velocity_along_a_slope_takes_off_at_the_crest_despite_the_snap(own):
    hill = solid("hill", (-4, -1), (-4, 0), (0, 0), (2, 2), (20, 2), (20, -1))
    script, scene, inputs = loaded(own, ALONG_THE_SLOPE), in_pixels([hill], -32, 0), hold(0, 3) + hold(1, 70)
    thrown = played(script, scene, inputs)
    upwards = 300 * math.sin(math.radians(45))
    assert (heights(thrown).max() - 2) / PX == approx(upwards**2 / (2 * 980), abs=upwards / 60)
    assert "move up, so there is no snap" in cause_text(thrown, "lost-ground")
    assert_the_manual_has_its_cause("takes off at a crest", thrown)
    cured = played(script, scene, inputs, turns=False)
    assert cured.frames["grounded"][3:].all()
    assert heights(cured).max() / PX < 64 + upwards / 60  # The frame that passes the crest ends its slide.
    assert heights(cured)[-1] / PX == approx(64, abs=2 * MARGIN)


def test_a_users_script_is_told_of_the_snap_that_its_own_call_gave(own):
    script = loaded(own, ALONG_THE_SLOPE.replace("length=1.0", "length=2 / 32"))
    hill = solid("hill", (-4, -9), (-4, 0), (0, 0), (8, -6), (8, -9))
    run = played(script, in_pixels([hill], -32, 0), hold(0, 3) + hold(1, 40), turns=False)
    assert cause_text(run, "lost-ground").endswith("and floor_snap_length is 2 px.")


def test_a_body_that_is_spawned_in_tiles_is_airborne_and_cannot_move():
    tiles = [block(x, y - 16, x + 16, y) for x in range(-128, 256, 16) for y in range(0, -96, -16)]
    buried = played(GODOT, in_pixels(tiles, 0, -1.7 * 16), hold(1, 30))
    assert not buried.frames["grounded"].any()
    assert np.ptp(buried.frames["position"][10:], axis=0) / PX == approx((0, 0), abs=MARGIN)
    assert {"overlap", "stuck"} <= kinds(buried)
    assert_the_manual_has_its_cause("spawned", buried)
    for scene in (in_pixels(tiles, 0, 0), in_pixels([block(-128, -96, 256, 0)], 0, -1.7 * 16)):
        cured = played(GODOT, scene, hold(1, 30))
        assert cured.frames["grounded"][-1]
        assert cured.frames["position"][-1] / PX == approx((300 / 2, 0), abs=2 * MARGIN)


def test_the_flag_of_a_box_with_rays_alternates_at_rest_unless_gravity_always_pulls(own):
    rays, scene = loaded(own, template("box_and_rays")), Scene([FLOOR], box(0, 0))
    resting = played(rays, scene, hold(0, 20), skin_width=0.02, gravity_when_grounded=False)
    assert resting.frames["grounded"].tolist() == [False, True] * 10
    assert heights(resting) == approx(0)
    assert "flicker" in kinds(resting)
    assert_the_manual_has_its_cause("alternates at rest", resting)
    assert played(rays, scene, hold(0, 20), skin_width=0.02).frames["grounded"].all()


def test_a_long_slope_ray_jerks_a_box_down_on_to_a_slope_that_is_still_below(own):
    start = 1 + 0.4 * math.tan(math.radians(10))  # Its uphill corner is 1 m above the slope.
    rays, scene = loaded(own, template("box_and_rays")), Scene([slope(10)], box(0, start))
    jerked = played(rays, scene, hold(-1, 40), slope_ray_length=1.8)
    # It drops the metre, a skin's worth of slope, since the ray is inset, and one stride's worth.
    angle = math.radians(10)
    assert start - heights(jerked)[0] == approx(1 + 0.02 * math.tan(angle) + 6 / 60 * math.sin(angle))
    assert jerked.frames["grounded"][0]
    assert_the_manual_has_its_cause(
        "jerks down", played(rays, scene, hold(0, 3) + hold(-1, 9), slope_ray_length=1.8)
    )
    cured = played(rays, scene, hold(-1, 40))
    assert start - heights(cured)[:15] == approx([25 / 60**2 * n * (n + 1) / 2 for n in range(1, 16)])
    assert cured.frames["grounded"][25:].all()


@pytest.mark.parametrize(("radius", "lands_at_take_off"), [(0.2, True), (0.1, False)])
def test_a_foot_circle_still_overlaps_in_the_step_after_a_jump(radius, lands_at_take_off):
    scene = Scene([FLOOR], box(0, 0.015), probe_settings={"foot-circle": {"reach": radius}})
    run = played(RIGID, scene, hold(0, 5) + hold(0, 4, jump=True), PROBES["foot-circle"], jump_speed=8)
    assert heights(run)[5] - heights(run)[4] == approx((8 - 29.43 / 50) / 50, abs=1e-4)
    # The game clears its flag as it jumps, so ground in the next step is a landing.
    assert run.frames["grounded"][6:].tolist() == [lands_at_take_off, False, False]
    assert not events_in(run)


def test_an_idle_rigid_body_slides_down_a_slope_until_friction_passes_its_tangent():
    angle = math.radians(30)
    scene = Scene([slope(30)], box(0, 0.4 * math.tan(angle) + 0.017))

    def slid(friction):
        return -played(RIGID, scene, hold(0, 80), PROBES["box-cast"], friction=friction).frames["position"][
            -1, 0
        ]

    # Each step zeroes the horizontal speed, and the slope turns the rest: v = (v sin θ + g dt) sin θ.
    along = 29.43 / 50 * math.sin(angle) / math.cos(angle) ** 2
    assert slid(0) == approx(along * math.cos(angle) * 80 / 50, rel=0.02)
    assert slid(0.6) == approx(0, abs=1e-3)
    assert_the_manual_has_its_cause("slides down", played(RIGID, scene, hold(0, 80), PROBES["box-cast"]))


PUSHED_OUT = """
def controller(world, capsule, state, input, dt, ignored_offset=0.0):
    y = state.velocity.y - 25 * dt
    position = state.position + (0, y * dt)
    if world.overlap_box(position + (0, 0.5 - ignored_offset), (0.8, 1.0)):
        return world.raycast(position + (0, 0.5), (0, -1)).point, (0, 0), True
    return position, (0, y), False
"""


def test_an_overlap_box_that_ignores_the_colliders_offset_makes_the_body_jitter(own):
    script, scene = loaded(own, PUSHED_OUT), Scene([FLOOR], box(0, 0))
    jittering = played(script, scene, hold(0, 28), ignored_offset=-0.15)
    sinking = [-25 / 60**2 * n * (n + 1) / 2 for n in range(1, 7)]  # The seventh frame passes 0.15.
    assert heights(jittering) == approx([*sinking, 0] * 4)
    assert {"overlap", "flicker"} <= kinds(jittering)
    assert_the_manual_has_its_cause("jitters", jittering)
    cured = played(script, scene, hold(0, 28))
    assert heights(cured) == approx(0)
    assert cured.frames["grounded"].all()


SHOT_UPWARDS = """
def controller(world, capsule, state, input, dt, casts=False):
    centre, step = state.position + (0, capsule.height / 2), 6000 / 32 * dt
    if casts:
        hit = world.box_cast(centre, capsule.size, (0, 1), step)
        step = hit.distance if hit else step
    elif world.overlap_box(centre + (0, step), capsule.size):
        step = 0
    return state.position + (0, step), (0, step / dt), False
"""


def test_a_box_whose_step_is_longer_than_a_shelf_jumps_through_it_unless_it_is_cast(own):
    script, scene = loaded(own, SHOT_UPWARDS), in_pixels([block(-64, 140, 64, 172)], 0, 0)
    assert heights(played(script, scene, hold(0, 3))) / PX == approx([100, 200, 300])
    assert_the_manual_has_its_cause("shelf", played(script, scene, hold(0, 3)))
    assert heights(played(script, scene, hold(0, 3), casts=True)) / PX == approx([100, 124, 124])
