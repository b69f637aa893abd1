import math
import random
from dataclasses import replace

import numpy as np
import pytest
import shapely
from pytest import approx

from probe_studio import Capsule, Scene, World, load_scene
from probe_studio.audit import standing
from probe_studio.audit.findings import diff_findings
from probe_studio.audit.standing import audit
from probe_studio.common.errors import UserError
from probe_studio.physics.rest_poses import find_rest_poses
from probe_studio.probes.catalogue import PROBES
from tests.support import oracle
from tests.support.building import FLOOR, line, slope, solid
from tests.support.scene_files import scene_files
from tests.support.terrain import random_terrain


def findings(probe, *colliders, step=0.01, radius=0.5, **settings):
    scene = Scene(colliders, Capsule(radius=radius), probe_settings={probe: settings})
    return audit(scene, World(scene), PROBES[probe], step).findings


def kinds_in_the_middle(*arguments):
    return {each.kind for each in findings(*arguments) if each.start.x < -0.5 and each.end.x > 0.5}


def places(colliders, capsule, step):
    batches = find_rest_poses(World(Scene(colliders)).geometry, capsule, step)
    return np.vstack([np.empty((0, 2)), *(batch.soles for batch, _ in batches)])


@pytest.mark.parametrize("origin", [(0, 0), (1e5, -1e5)])
def test_every_place_fits_and_touches_and_none_that_shapely_finds_is_left_out(origin):
    rng, ball, wedges = random.Random(5), Capsule(spheres=(0.5,)), 0
    for _ in range(20):
        colliders = random_terrain(rng, 0.5, origin)
        found, level = places(colliders, ball, 0.2), oracle.Level(colliders, 0.5)
        assert shapely.distance(shapely.points(found + (0, 0.5)), level.shapes) == approx(0.5, abs=1e-8)
        for spot in oracle.spots_of(colliders, 0.5, rng, 20):
            wedges += spot.kind == "wedge"
            allowed = {"air": math.inf, "wedge": 1e-4}.get(spot.kind, 0.1001)
            assert np.hypot(*(found - spot.soles).T).min() <= allowed, spot
    assert wedges


def test_every_storey_is_visited_but_not_one_too_low_for_the_capsule():
    storeys = [line(f"at {y}", (0, y), (4, y)) for y in (0, 2.5, 4.4)]
    found = places(storeys, Capsule(), 0.1)
    assert set(found[np.abs(found[:, 0] - 2) < 1, 1].tolist()) == {0, 4.4}


def test_a_ray_sinks_all_along_a_slope_in_one_finding():
    [sinking] = [each for each in findings("ray", slope(30, 2)) if each.kind == "sinks"]
    assert (sinking.amount, sinking.collider) == (approx(0.5 / math.cos(math.radians(30)) - 0.5), "slope")
    assert sinking.end.x - sinking.start.x == approx(4 * math.cos(math.radians(30)), abs=0.02)


@pytest.mark.parametrize("step", [0.01, 0.37, 50])
def test_a_3_mm_crack_is_found_whatever_the_step(step):
    [crack] = findings("ray", line("a", (-2, 0), (0.123, 0)), line("b", (0.126, 0), (2, 0)), step=step)
    assert (crack.kind, crack.worst.x) == ("false-air", approx(0.1245, abs=0.0015))


@pytest.mark.parametrize("step", [0.01, 50])
def test_the_one_wedged_spot_of_a_pit_is_found(step):
    pit = line("pit", (-0.7, 7), (0, 0), (0.7, 7))
    [wedged] = [each for each in findings("sphere", pit, step=step) if each.kind == "false-air"]
    assert wedged.worst == approx((0, 0.5 * math.sqrt(101) - 0.5), abs=1e-5)


def test_scc_shows_its_dead_band_its_crest_and_its_posts():
    def kinds(*colliders):
        return {each.kind for each in findings("scc", *colliders, step=0.02)}

    assert [kinds_in_the_middle("scc", slope(degrees, 2)) for degrees in (55, 58)] == [set(), {"false-air"}]
    assert kinds(line("hill", (-2, 0), (0, 0), (2, -2))) >= {"false-air"}
    assert kinds(FLOOR, line("post", (0, 0), (0, 0.3))) >= {"sinks"}
    assert kinds(FLOOR, line("post", (5, 0), (5, 1))) >= {"false-ground"}


def test_a_recipe_is_judged_on_what_it_gives_at_its_own_reach():
    # The soles rest r (1 − cos θ) off a slope, which passes the circle's 0.2 at 53.1°.
    assert kinds_in_the_middle("foot-circle", slope(53, 2)) == set()
    assert {each.kind for each in findings("foot-circle", slope(54, 2))} == {"false-air"}
    assert findings("foot-circle", FLOOR) == []
    [beside_a_wall, *_] = findings("foot-circle", line("wall", (0, 0), (0, 9)), reach=0.6)
    assert beside_a_wall.kind == "false-ground"


def test_a_flat_box_hovers_on_a_slope():
    hovering = [
        each
        for each in findings("box-cast", line("ramp", (-3, 0), (0, 0), (3, 3), stand_angle=46))
        if each.kind == "hovers"
    ]
    assert hovering[0].amount == approx(0.4995 - 0.5 * (math.sqrt(2) - 1))


@pytest.mark.parametrize("path", scene_files(), ids=lambda path: path.stem)
def test_the_sound_probes_audit_clean_on_every_bundled_scene(path):
    scene = load_scene(path)
    for name in ("box-cast" if scene.capsule.is_box else "near-far", "exact"):
        result = audit(scene, World(scene), PROBES[name], 0.1)
        assert (result.coverage.positions > 50, result.findings) == (True, [])


@pytest.mark.parametrize("radius", [0.05, 0.5, 5])
def test_near_far_audits_clean_on_tangled_storeys_with_one_way_colliders(radius):
    rng = random.Random(radius)
    for _ in range(6):
        colliders = random_terrain(rng, radius) + random_terrain(rng, radius, (0, rng.uniform(0, 6) * radius))
        colliders = [replace(each, one_way=rng.random() < 0.3) for each in colliders]
        assert findings("near-far", *colliders, step=radius / 4, radius=radius) == []


@pytest.mark.parametrize("radius", [0.05, 0.5])
def test_the_end_of_a_slope_at_exactly_its_stand_angle_is_no_false_alarm(radius):
    ramp = solid("ramp", (0, 0), (1, 1), (1, 0), stand_angle=45)
    assert findings("near-far", ramp, line("floor", (-1, -0.2), (2, -0.2)), radius=radius, step=0.05) == []


def test_two_audits_tell_what_was_fixed_and_what_broke():
    level = line("level", (-3, 0), (0, 0), (2, 2), (4, 2))
    ray, sphere = findings("ray", level), findings("sphere", level)
    fixed, broke = diff_findings(ray, sphere, 0.01)
    assert "sinks" in {each.kind for each in fixed}
    assert {each.kind for each in broke} == {"wrong-normal"}
    assert diff_findings(ray, ray, 0.01) == ([], [])


def test_an_empty_level_and_an_endless_one_are_refused_at_once():
    with pytest.raises(UserError, match="nothing was tried"):
        findings("ray")
    with pytest.raises(UserError, match="limit is 50,000,000"):
        findings("ray", line("endless", (-1e7, 0), (1e7, 0)))


@pytest.mark.parametrize("probe", ["ray", "sphere", "scc", "ray-fan"])
def test_the_screening_of_answers_hides_no_fault(probe, monkeypatch):
    rng = random.Random(probe)
    levels = [random_terrain(rng, 0.5) for _ in range(4)]

    def found():
        return [each[:5] for colliders in levels for each in findings(probe, *colliders, step=0.1)]

    screened = found()
    monkeypatch.setattr(standing, "plainly_right", lambda _, answers, *__: np.zeros(len(answers), bool))
    assert screened
    assert found() == screened
