import math

import pytest

from probe_studio import Scene, World
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.model import Check
from probe_studio.scene.player import packed
from probe_studio.scene.vector import Vec2
from tests.support.building import line
from tests.support.playing import hold, kinds, play, run_check

FLOOR = line("floor", (-12, 0), (12, 0))


def ramp(slope_limit):
    return [FLOOR, line("ramp", (1, 0), (21, 20 * math.tan(math.radians(40))), slope_limit=slope_limit)]


def test_the_original_climbs_a_face_over_its_slope_limit_and_the_method_stays_at_its_foot():
    leaks, holds = (play(probe, ramp(30), (-1, 0.01), hold(1, 120)) for probe in ("scc", "near-far"))
    assert ("climbs" in kinds(leaks), leaks.frames["position"][-1, 1] > 0.1) == (True, True)
    assert (kinds(holds), holds.frames["position"][-1, 1]) == (set(), pytest.approx(0, abs=1e-6))


@pytest.mark.parametrize("probe", ["scc", "near-far"])
@pytest.mark.parametrize(("slope_limit", "limiting"), [(40, True), (30, False)])
def test_walking_up_within_the_limit_or_with_limiting_off_is_no_event(probe, slope_limit, limiting):
    run = play(probe, ramp(slope_limit), (-1, 0.01), hold(1, 90), slope_limiting=limiting)
    assert ("climbs" in kinds(run), run.frames["position"][-1, 1] > 1) == (False, True)


def test_walking_down_a_face_over_the_limit_is_no_event():
    start = 6, 5 * math.tan(math.radians(40)) + 0.5 / math.cos(math.radians(40)) - 0.5
    run = play("near-far", ramp(30), start, hold(-1, 60))
    assert ("climbs" in kinds(run), run.frames["position"][-1, 1] < start[1] - 1) == (False, True)


def test_a_check_fails_on_climbing_only_if_it_names_it():
    scene, inputs = Scene(ramp(30)), packed(hold(1, 120))
    checks = [Check(Vec2(-1, 0.01), {"never": (kind,)}, inputs=inputs) for kind in ("climbs", "fell-out")]
    assert [run_check(scene, World(scene), each, PROBES["scc"]).passed for each in checks] == [False, True]
