import math

import pytest

from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.units import METRES
from probe_studio.tracing.narration import name_of
from probe_studio.tracing.stages import IDEAS, stages_of
from probe_studio.tracing.steps import flatten
from probe_studio.tracing.summaries import Narrator
from tests.support.building import FLOOR, FLOOR_AND_WALL, line, rest_on_slope, run, slope, world_of

CREST = line("hill", (-3, -3), (0, 0), (3, 0))
PIT = line("pit", (-1, 3), (0, 0), (1, 3), stand_angle=60)
POSES = [
    ([FLOOR], (0, 0.3)),
    ([FLOOR], (0, -0.2)),
    ([FLOOR], (9, 0)),
    ([CREST], (-0.15, 0.1)),
    ([FLOOR_AND_WALL], (0.55, 0.1033)),
    ([FLOOR_AND_WALL], (0.7, 1.9)),
    ([PIT], (0, 0.5 * math.sqrt(10) - 0.5)),
    ([line("post", (0, -1), (0, 0))], (0.1, 0)),
    ([], (0, 0)),
]


def summaries(probe, colliders, at):
    result = run(probe, colliders, at)
    narrator = Narrator(METRES, world_of(*colliders).geometry, result.capsule, result.ground.normal)
    return {stage.key: narrator.summary(stage) for stage in stages_of(result.steps)}


@pytest.mark.parametrize("probe", PROBES)
def test_every_step_is_in_one_stage_and_every_stage_has_a_result(probe):
    for colliders, at in POSES:
        steps = run(probe, colliders, at).steps
        stages, walked = stages_of(steps), [step for step, _ in flatten(steps)]
        placed = sorted(pair for stage in stages for pair in zip(stage.indices, stage.steps, strict=True))
        assert placed == list(enumerate(walked))
        order = ("stage 0", "stage 1", "stage 2") if probe == "godot4" else IDEAS
        assert [stage.key for stage in stages] == sorted({stage.key for stage in stages}, key=order.index)
        assert all(each.title and each.result for each in summaries(probe, colliders, at).values()), at


def test_on_a_crest_near_and_far_read_the_two_faces():
    told = summaries("near-far", [CREST], (-0.15, 0.1))
    assert list(told)[:3] == ["cast", "near-far", "filter"]
    assert "a corner of 'hill'" in told["cast"].result
    assert ("nearHit 45.0°" in told["near-far"].result, "farHit 0.0°" in told["near-far"].result) == (
        True,
        True,
    )
    assert {each.passed for each in told.values()} == {True}


def test_against_a_wall_the_cast_finds_the_wall_and_the_ray_down_it_the_floor():
    told = summaries("near-far", [FLOOR_AND_WALL], (0.55, 0.1033))
    assert "'room'" in told["cast"].result
    assert ("85.0°" in told["filter"].result, told["filter"].passed) == (True, False)
    assert ("'room', 0.0°" in told["wall"].result, told["wall"].passed) == (True, True)


@pytest.mark.parametrize(("stand_angle", "passed"), [(39.9, False), (40, True), (40.1, True)])
def test_the_filter_passes_up_to_the_stand_angle(stand_angle, passed):
    told = summaries("sphere", [slope(40, stand_angle=stand_angle)], rest_on_slope(40))["filter"]
    assert (told.passed, "40.0°" in told.result, f"{stand_angle:g}°" in told.result) == (passed, True, True)


def test_the_simulated_contact_lies_r_sine_theta_off_the_axis_and_has_no_tick_on_a_plain_face():
    told = summaries("near-far", [slope(30)], rest_on_slope(30))["simulated"]
    assert ("0.250 m" in told.result, told.passed) == (True, None)


@pytest.mark.parametrize("at", [(9, 0), (0, -0.2)])
def test_a_cast_that_misses_or_skips_the_floor_fails(at):
    assert summaries("sphere", [FLOOR], at)["cast"].passed is False


def test_a_hit_is_named_by_its_collider_and_a_corner_is_called_one():
    world = world_of(CREST)
    hits = [world.sphere_cast((x, 9), 0.5, (0, -1)) for x in (1, -0.1)]
    assert [name_of(hit, world.geometry) for hit in hits] == ["'hill'", "a corner of 'hill'"]
