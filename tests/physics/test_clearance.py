import pytest
from pytest import approx

from probe_studio import Capsule
from probe_studio.physics.clearance import measure_clearance
from tests.support.building import FLOOR, line, world_of


@pytest.mark.parametrize(
    ("obstacle", "depth"),
    [(line("ceiling", (-3, 1.9), (3, 1.9)), 0.1), (line("shelf", (0.3, 1), (3, 1)), 0.2)],
    ids=["head", "middle"],
)
def test_overlap_is_measured_above_the_feet_too(obstacle, depth):
    assert measure_clearance(world_of(FLOOR, obstacle).geometry, Capsule()).depth == approx(depth)
