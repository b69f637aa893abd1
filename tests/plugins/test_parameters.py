import pytest

import probe_studio as ps
from probe_studio.plugins.choice import with_controller
from probe_studio.plugins.user_probe import template
from probe_studio.probes.probe import probe_from, run_probe
from probe_studio.scene.units import Units
from tests.support.building import FLOOR, world_of

DECLARED = """
from typing import Annotated
import probe_studio as ps
def probe(world, capsule, a: ps.Length = 1, b: ps.Speed = 1, c: ps.Acceleration = 1, d: ps.Angle = 1,
          e: ps.Count = 1, ray_length: ps.Number = 1.0, f: Annotated[ps.Length, "Help."] = 1,
          g=True, h: float = 1):
    pass
"""


def loaded(own, source):
    own.path.write_text(source, "utf-8")
    own.load()
    assert not own.problem
    return own.probe


@pytest.mark.parametrize("head", ["", "from __future__ import annotations"])
def test_annotations_give_the_kinds(own, head):
    _, *found = loaded(own, head + DECLARED).parameters
    kinds = ["length", "speed", "acceleration", "angle", "count", "number", "length", "flag", "undeclared"]
    assert [each.kind for each in found] == kinds
    assert [each.symbol(Units(32)) for each in found[:5]] == ["px", "px/s", "px/s²", "°", ""]
    assert found[6].help == "Help"


def test_a_name_gives_a_kind_only_where_its_default_fits():
    def probe(world, capsule, skin=0, ray_length=0.1, snap_length=4, max_angle=45, min_angle=0.7, radius=0.9):
        pass

    kinds = {
        each.name: each.kind for each in probe_from(probe, "", "").parameters if each.kind != "undeclared"
    }
    assert kinds == {"reach": "length", "skin": "length", "ray_length": "length", "max_angle": "angle"}


def test_a_new_probe_declares_its_lengths(own):
    assert {each.kind for each in loaded(own, template()).parameters} == {"length"}


def test_a_probe_of_the_first_release_gets_the_values_that_it_got_then(own):
    source = """from probe_studio import Ground
def probe(world, capsule, loud=True, /, rays=3, depth: "not valid(" = 2, ray_length=0.1,
          debug=False, skin=True):
    return Ground("air", repr((loud, rays, depth, ray_length, debug, skin)))
"""
    saved = {"rays": 4.0, "depth": 2.5, "ray_length": -3.0}
    run = run_probe(loaded(own, source), world_of(FLOOR), ps.Capsule(), saved, Units(32))
    assert (run.ground.reason, run.skin) == ("(True, 4, 2.5, -3.0, False, True)", 0)


@pytest.mark.parametrize("value", [0.5, False])
def test_a_saved_setting_keeps_its_type(tmp_path, value):
    ps.save_scene(ps.Scene([FLOOR], probe_settings={"Mine.py": {"a": value}}), path := tmp_path / "a.json")
    assert repr(ps.load_scene(path).probe_settings["Mine.py"]["a"]) == repr(value)


def test_the_players_settings_may_be_in_pixels():
    text = "swept:walk_speed=96px,gravity=640px,jump_height=48px,friction=32px,clamping=false"
    player = with_controller(ps.Scene(units=Units(32)), text).player
    assert (player.walk_speed, player.gravity, player.jump_height, player.friction) == (3, 20, 1.5, 1)
    assert player.clamping is False
