import math
import random
from collections import Counter

import pytest
from pytest import approx

from probe_studio import Capsule, Scene, World
from probe_studio.audit.inspection import inspect
from probe_studio.probes.catalogue import PROBES
from tests.support.building import FLOOR, FLOOR_AND_WALL, rest_on_slope, slope
from tests.support.oracle import spots_of
from tests.support.terrain import random_terrain


def inspected(probe, colliders, at):
    scene = Scene(colliders, Capsule(at))
    return inspect(scene, World(scene), PROBES[probe])


def on_the_wall(height):
    """The soles of a capsule that leans on the 85° wall, this far above the floor."""
    wall = math.atan2(3, 0.2625)
    return 1 + (height + 0.5) / math.tan(wall) - 0.5 / math.sin(wall), height


@pytest.mark.parametrize("probe", PROBES)
@pytest.mark.parametrize(("height", "grounded"), [(0.01, True), (3, False)])
def test_every_probe_agrees_on_a_level_floor_and_high_above_it(probe, height, grounded):
    agreement = inspected(probe, [FLOOR], (0, height)).agreement
    assert (agreement.outcome, agreement.out_of_reach) == ("agree", not grounded)
    assert (agreement.true_state, agreement.true.distance) == (
        "Grounded" if grounded else "Ground below",
        approx(height),
    )


def test_a_ray_that_says_grounded_on_a_slope_differs_by_how_far_it_would_sink():
    agreement = inspected("ray", [slope(45)], rest_on_slope(45)).agreement
    assert (agreement.outcome, agreement.finding) == ("differ", f"sinks {0.5 * (math.sqrt(2) - 1):.3f} m")
    assert agreement.true.distance == approx(0)


def test_beside_a_wall_one_probe_loses_the_floor_one_hangs_above_it_and_one_finds_it():
    lost, hangs, finds = (
        inspected(probe, [FLOOR_AND_WALL], on_the_wall(0.3)).agreement
        for probe in ("sphere", "scc", "near-far")
    )
    assert [each.outcome for each in (lost, hangs, finds)] == ["differ", "differ", "agree"]
    assert ("misses" in lost.finding, "hangs" in hangs.finding) == (True, True)
    assert lost.true.distance == approx(0.3)


def test_high_on_a_wall_it_is_right_to_find_no_ground():
    assert inspected("sphere", [FLOOR_AND_WALL], on_the_wall(1.5)).agreement.outcome == "agree"


def test_on_a_ledge_air_is_not_judged_and_ground_agrees():
    outcomes = [inspected(probe, [FLOOR], (3.3, -0.1)).agreement.outcome for probe in ("ray", "near-far")]
    assert outcomes == ["unjudged", "agree"]


@pytest.mark.parametrize("probe", PROBES)
def test_deep_inside_the_level_nothing_is_judged(probe):
    assert inspected(probe, [FLOOR], (0, -0.3)).agreement.outcome == "unjudged"


def test_a_right_answer_in_a_frame_of_an_event_is_still_marked():
    inspection = inspected("near-far", [FLOOR], (0, 0))
    assert inspection.during([]).agreement.outcome == "agree"
    assert inspection.during(["stuck"]).agreement[:2] == ("differ", "gets stuck")


@pytest.mark.parametrize("seed", range(15))
def test_exact_never_differs_and_no_probe_agrees_with_the_opposite_verdict(seed):
    rng, outcomes = random.Random(seed), Counter()
    colliders = random_terrain(rng, radius := rng.choice((0.2, 0.5, 1.0)))
    world = World(Scene(colliders))
    for spot in spots_of(colliders, radius, rng, 16):
        for lift in (0, rng.uniform(0, 0.7), -rng.uniform(0, 0.15) * radius):
            scene = Scene(colliders, Capsule((spot.soles[0], spot.soles[1] + lift), radius, (radius,)))
            exact = inspect(scene, world, PROBES["exact"]).agreement
            assert exact.outcome != "differ", (scene.capsule.position, exact.finding)
            outcomes[exact.outcome] += 1
            if lift == 0 and spot.kind in ("face", "crest", "wedge", "wall", "air"):
                for name in ("ray", "sphere", "scc", "foot-circle"):
                    other = inspect(scene, world, PROBES[name])
                    right = other.run.ground.grounded == (spot.kind not in ("wall", "air"))
                    assert right or other.agreement.outcome != "agree", (name, spot)
    assert outcomes["agree"] > outcomes.total() / 2


@pytest.mark.parametrize("seed", range(10))
def test_there_is_one_truth_and_no_probes_mark_contradicts_it(seed):
    rng, marks = random.Random(seed), Counter()
    colliders = random_terrain(rng, 0.5) if seed else [FLOOR_AND_WALL]
    world = World(Scene(colliders))
    rests = [spot.soles for spot in spots_of(colliders, 0.5, rng, 12)]
    for x, y in rests + [on_the_wall(rng.uniform(0, 0.7)) for _ in range(12 * (not seed))]:
        for lift in (0, rng.uniform(0, 0.03), rng.uniform(0, 0.8), -rng.uniform(0, 0.05)):
            scene = Scene(colliders, Capsule((x, y + lift), 0.5, (0.5,)))
            rows = [inspect(scene, world, probe) for probe in PROBES.values()]
            [true] = {(each.agreement.true_state, each.agreement.true) for each in rows}
            for row in rows:
                agreement, says = row.agreement, row.run.ground.grounded
                reach = row.run.settings["reach"] + row.run.skin
                in_reach = true[1].grounded and true[1].distance <= reach + 1e-7
                mark = "grey" if agreement.out_of_reach else agreement.outcome
                marks[mark] += 1
                where = row.run.probe.name, scene.capsule.position, agreement.finding
                if mark == "agree":
                    assert says == true[1].grounded == in_reach, where
                elif mark == "grey":
                    assert (says, true[1].grounded, in_reach) == (False, True, False), where
                elif mark == "differ" and says and in_reach:
                    assert agreement.finding.split()[0] in ("sinks", "hovers", "hangs", "normal", "misses"), (
                        where
                    )
                elif mark == "differ":
                    assert says != in_reach, where
    assert min(marks[each] for each in ("agree", "grey", "differ")) > 0
