"""A run or an audit is stale once anything that it depends on has changed, and not before."""

from dataclasses import replace

import pytest

from probe_studio import Capsule, Scene, World
from probe_studio.audit.standing import audit
from probe_studio.controllers.step import Setup
from probe_studio.probes.catalogue import PROBES
from probe_studio.scene.player import Player
from probe_studio.scene.units import Units
from tests.support.building import FLOOR, WALL

SCENE, PROBE = Scene([FLOOR], Capsule(spheres=(0.5, 1.5))), PROBES["near-far"]
# A change, whether it makes a run stale, and whether it makes an audit stale.
CHANGES = {
    "radius": ({"capsule": Capsule(radius=0.4, spheres=(0.5, 1.5))}, True, True),
    "spheres": ({"capsule": Capsule(spheres=(0.5, 2.5))}, True, True),
    "colliders": ({"colliders": (FLOOR, WALL)}, True, True),
    "its probe's settings": ({"probe_settings": {"near-far": {"reach": 0.1}}}, True, True),
    "player": ({"player": Player(gravity=9)}, True, False),
    "units": ({"units": Units(16)}, False, True),
    "another probe's settings": ({"probe_settings": {"scc": {"reach": 0.1}}}, False, False),
    "position": ({"capsule": SCENE.capsule.at((1, 1))}, False, False),
    "name": ({"name": "Another", "note": "Words"}, False, False),
}


@pytest.mark.parametrize(("fields", "run_is_stale", "audit_is_stale"), CHANGES.values(), ids=CHANGES)
def test_what_makes_a_run_or_an_audit_stale(fields, run_is_stale, audit_is_stale):
    changed, world = replace(SCENE, **fields), World(SCENE)
    assert Setup(SCENE, world, PROBE).is_like(Setup(changed, World(changed), PROBE)) != run_is_stale
    assert audit(SCENE, world, PROBE, 1.0).is_of(Setup(changed, world, PROBE)) != audit_is_stale
