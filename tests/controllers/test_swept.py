import math
import random
from dataclasses import replace

import numpy as np
import pytest
import shapely
from pytest import approx

from tests.support import oracle
from tests.support.building import FLOOR, FLOOR_AND_WALL, line, rest_on_slope, slope, solid
from tests.support.playing import hold, kinds, play, states
from tests.support.terrain import random_terrain

LONG_FLOOR = line("floor", (-12, 0), (12, 0))


def end(run):
    return tuple(run.frames["position"][-1])


def wander(seed):
    """Random input in a closed room of random terrain, and then none. Returns what went wrong."""
    rng = random.Random(seed)
    radius, origin = rng.choice((0.1, 0.5, 0.5, 2)), rng.choice(((0, 0), (1e5, -1e5)))
    colliders = random_terrain(rng, radius, origin)
    if rng.random() < 0.5:
        colliders += random_terrain(rng, radius, (origin[0], origin[1] + rng.uniform(2, 8) * radius))
    colliders = [replace(each, slope_limit=rng.choice((80, 80, 30, 50))) for each in colliders]
    left, bottom, right, top = shapely.total_bounds([oracle.shape_of(each) for each in colliders])
    left, bottom, right, top = left - 3 * radius, bottom - radius, right + 3 * radius, top + 6 * radius
    colliders.append(line("room", (left, top), (left, bottom), (right, bottom), (right, top), (left, top)))
    inputs = [
        each
        for _ in range(10)
        for each in hold(rng.choice((-1, 0, 1, 1)), rng.randint(3, 40), rng.random() < 0.4)
    ]
    start = rng.uniform(left + radius, right - radius), top - 4.5 * radius
    run = play(
        "near-far", colliders, start, inputs + hold(0, 300), radius, jump_height=rng.choice((1, 6)) * radius
    )

    level, path = oracle.Level(colliders, radius), run.frames["position"]
    centres = [shapely.points(path + (0, radius * count)) for count in (1, 2, 3)]
    touched = [normal for _, _, normal in level.contacts(tuple(path[-1] + (0, radius)))]
    problems = {
        "inside": min(shapely.distance(each, level.shapes).min() for each in centres) < radius - 1e-3,
        "tunnelled": run.fell_out
        or not shapely.box(left, bottom, right, top).contains(shapely.MultiPoint(path + (0, radius))),
        "not at rest": states(run)[-30:] != ["idle"] * 30 or np.ptp(path[-30:], axis=0).max() > 0,
        "in the air": not touched,
        "hanging": bool(touched) and not _is_held(level, path[-1], radius),
        "climbed": _climbs_past_the_limit(run, colliders, level, radius),
    }
    return [name for name, found in problems.items() if found]


def _is_held(level, soles, radius):
    """On something standable, or touched on both sides."""
    contacts = list(level.contacts(tuple(soles + (0, radius))))
    if any(oracle.tilt(normal) <= face.stand_angle + 1e-3 for face, _, normal in contacts):
        return True
    spine = shapely.LineString([soles + (0, radius), soles + (0, 3 * radius)])
    near = level.lines[shapely.distance(level.lines, spine) < radius + 1e-5]
    sides = [shapely.shortest_line(each, spine).coords[0][0] - soles[0] for each in near]
    return min(sides) < 0 < max(sides)


def _climbs_past_the_limit(run, colliders, level, radius):
    """Has it walked upwards from the inside of one face that is too steep to the inside of the same?"""
    limits = [each.slope_limit for each in colliders for _ in range(each.segment_count)]
    limit_of, frames = dict(zip(level.faces, limits, strict=True)), run.frames

    def steep_faces(index):
        contacts = list(level.contacts(tuple(frames["position"][index] + (0, radius))))
        inside = [face for face, _, normal in contacts if oracle.degrees_apart(face.normal, normal) < 1e-3]
        return {face for face in inside if len(contacts) == 1 and oracle.tilt(face.normal) > limit_of[face]}

    walking = frames["grounded"][1:] & frames["grounded"][:-1] & (np.diff(frames["position"][:, 1]) > 1e-6)
    return any(steep_faces(index) & steep_faces(index + 1) for index in np.flatnonzero(walking))


@pytest.mark.parametrize("seed", range(24))
def test_random_input_on_random_terrain(seed):
    assert wander(seed) == []


@pytest.mark.parametrize("gravity", [25, 1e4, 1e6])
def test_nothing_is_tunnelled_through_at_any_speed(gravity):
    run = play("near-far", [line("thin", (-1, 0), (1, 0))], (0, 500), hold(0, 400), gravity=gravity)
    assert (end(run), states(run)[-1]) == (approx((0, 0), abs=1e-6), "idle")


def test_it_comes_down_a_wall_to_the_floor():
    assert end(play("near-far", [FLOOR_AND_WALL], (0.58, 0.4463), hold(0, 5)))[1] == approx(0, abs=1e-6)


def test_pushing_against_a_wall_stays_at_its_foot():
    run = play("near-far", [FLOOR_AND_WALL], (-1, 0), hold(1, 90))
    assert (end(run), kinds(run)) == (approx((1 - 0.5 * math.tan(math.radians(42.5)), 0), abs=1e-4), set())


def test_a_low_fence_is_crossed_and_never_overlapped():
    run = play("near-far", [LONG_FLOOR, line("fence", (0, 0), (0, 0.2))], (-1.5, 0), hold(1, 120))
    assert (end(run)[0] > 2, kinds(run)) == (True, set())


@pytest.mark.parametrize("steepness", [2, 10])
def test_a_wedge_is_landed_in(steepness):
    pit = line("pit", (-1, steepness), (0, 0), (1, steepness))
    run = play("near-far", [pit], (0.1, steepness * 0.75), hold(0, 120))
    assert states(run)[-1] == "idle"
    if steepness == 10:  # On the gentler one it can stand where it lands.
        assert end(run) == approx((0, 0.5 * math.hypot(1, steepness) - 0.5), abs=1e-4)


def test_the_slope_limit_holds_unless_it_is_switched_off():
    level = [LONG_FLOOR, line("ramp", (1, 0), (4, 2.5173), slope_limit=30)]
    assert end(play("near-far", level, (-1, 0), hold(1, 200))) == approx(
        (1 - 0.5 * math.tan(math.radians(20)), 0), abs=1e-4
    )
    assert end(play("near-far", level, (-1, 0), hold(1, 70), slope_limiting=False))[1] > 0.5


def test_a_low_slope_limit_does_not_forbid_stairs():
    stairs = line("stairs", (-3, 0), (0, 0), (0, 0.2), (0.5, 0.2), (0.5, 0.4), (9, 0.4), slope_limit=10)
    assert end(play("near-far", [stairs], (-1, 0), hold(1, 90)))[1] == approx(0.4)


@pytest.mark.parametrize("degrees", [20, 45, 58, 75])
def test_it_keeps_the_ground_over_a_crest_and_down_a_slope(degrees):
    foot = 2 / math.tan(math.radians(degrees))
    hill = line("hill", (-4, 0), (0, 0), (foot, -2), (20, -2))
    run = play("near-far", [hill], (-1, 0), hold(1, 130))
    assert (set(states(run)), end(run)[1]) == ({"walk"}, approx(-2))


def test_without_clamping_it_skips_down_a_slope():
    assert "lost-ground" in kinds(
        play("near-far", [slope(-30)], rest_on_slope(30), hold(1, 60), clamping=False)
    )


def test_a_jump_reaches_its_height_and_a_ceiling_stops_it():
    assert play("near-far", [FLOOR], (0, 0), hold(0, 80, True)).frames["position"][:, 1].max() == approx(
        3, abs=0.11
    )
    run = play("near-far", [FLOOR, solid("lid", (-3, 3), (3, 3), (3, 4), (-3, 4))], (0, 0), hold(0, 40, True))
    assert (run.frames["position"][:, 1].max(), states(run)[-1], kinds(run)) == (approx(1), "idle", set())


@pytest.mark.parametrize("probe", ["near-far", "scc"])
@pytest.mark.parametrize(
    "shelf",
    [
        line("shelf", (-2, 2), (2, 2), one_way=True),
        solid("shelf", (-2, 1.5), (2, 1.5), (2, 2), (-2, 2), one_way=True),
    ],
)
def test_a_one_way_shelf_is_jumped_through_and_landed_on(probe, shelf):
    run = play(probe, [FLOOR, shelf], (0, 0.01), hold(0, 90, True))
    assert (end(run), states(run)[-1]) == (approx((0, 2), abs=0.011), "idle")


def test_a_start_inside_a_solid_is_freed():
    block = solid("block", (0, 0), (3, 0), (3, 0.7), (0, 0.7))
    assert end(play("near-far", [LONG_FLOOR, block], (1, 0), hold(0, 10))) == approx((1, 0.7))


def test_a_ray_makes_the_body_sink_into_a_slope():
    run = play("ray", [slope(45)], rest_on_slope(45), hold(0, 3))
    assert run.frames["depth"][0] == approx(0.5 * (1 - math.sqrt(0.5)), abs=1e-4)


def test_walking_off_the_level_ends_the_run_and_is_not_lost_ground():
    run = play("near-far", [FLOOR], (0, 0), hold(1, 1000))
    assert ("fell out" in run.ending, len(run.frames) < 200, kinds(run)) == (True, True, {"fell-out"})


def test_a_rerun_is_identical():
    rng = random.Random(1)
    level, inputs = random_terrain(rng, 0.5), hold(1, 40) + hold(-1, 60, True)
    assert len({play("near-far", level, (0.5, 9), inputs).frames.tobytes() for _ in range(2)}) == 1


@pytest.mark.parametrize("speed", [1, 2.5, 4])
def test_going_over_the_top_of_a_leaning_wall_is_not_lost_ground(speed):
    cliff = line("cliff", (-3, 3), (0, 3), (0.2625, 0), (30, 0))
    run = play("near-far", [cliff], (-0.5, 3), hold(1, 150), walk_speed=speed)
    assert (end(run)[1], "lost-ground" in kinds(run)) == (approx(0), False)


def test_a_body_that_is_jammed_above_its_feet_counts_as_grounded_and_can_jump_out():
    # The feet slide down an 85° wall until the head meets a wall that ends above them, at x = 0 and y = 0.
    normal = np.array([math.sin(math.radians(85)), math.cos(math.radians(85))])
    touch, along = (0, 0.5) - 0.5 * normal, normal[::-1] * (-1, 1)
    chute = [line("under", touch - 5 * along, touch + 5 * along), line("beside", (0.5, 1.2), (0.5, 9))]
    run = play("near-far", chute, (-0.02, 1), hold(0, 60) + hold(0, 10, jump=True))
    assert (run.frames["position"][59].tolist(), states(run)[59]) == (approx([0, 0], abs=1e-5), "idle")
    assert not run.frames["verdict"][59]
    assert end(run)[1] > 1
