"""The public `find_ground` goes by the scene, as the window and the `probe` command do."""

import json
from dataclasses import replace

import pytest

import probe_studio as ps
from probe_studio.cli.main import main
from probe_studio.scene.units import Units
from tests.support.building import FLOOR, line
from tests.support.scene_files import scene_files

HOVERING = ps.Scene([FLOOR], ps.Capsule((0, 0.3)), probe="ray", probe_settings={"ray": {"reach": 0.1}})


def is_grounded(scene, *probe, **parameters):
    return ps.find_ground(ps.World(scene), scene.capsule, *probe, **parameters).grounded


def test_the_scene_chooses_the_probe_unless_one_is_named():
    past_a_ledge = ps.Scene([line("ledge", (-4, 0), (0, 0))], ps.Capsule((0.3, -0.1)), probe="ray")
    assert (is_grounded(past_a_ledge), is_grounded(past_a_ledge, "sphere")) == (False, True)


def test_the_scene_gives_the_settings_unless_they_are_named():
    assert not is_grounded(HOVERING)
    assert not is_grounded(replace(HOVERING, probe="sphere"), "ray")
    assert is_grounded(HOVERING, reach=0.4)
    assert is_grounded(HOVERING, "sphere")


def test_the_godot_probe_has_the_snap_of_its_controller():
    scene = replace(HOVERING, probe="godot4", units=Units(32))
    snapping = replace(scene, controller_settings={"godot4": {"floor_snap_length": 0.5}})
    assert (is_grounded(scene), is_grounded(snapping)) == (False, True)
    assert not is_grounded(snapping, floor_snap_length=0.1)


def test_a_users_probe_that_passes_its_tracer_gets_the_defaults():
    assert ps.find_ground(ps.Tracer(ps.World(HOVERING)), HOVERING.capsule, "ray").grounded


def test_an_unknown_probe_in_the_scene_is_refused():
    with pytest.raises(ValueError, match="laser"):
        is_grounded(replace(HOVERING, probe="laser"))


@pytest.mark.parametrize("path", scene_files(), ids=lambda path: path.stem)
def test_it_agrees_with_the_probe_command(path, capsys):
    assert main(["probe", str(path), "--json"]) == 0
    [printed], scene = json.loads(capsys.readouterr().out), ps.load_scene(path)
    ground = ps.find_ground(ps.World(scene), scene.capsule)
    assert (ground.state, ground.distance, ground.reason) == tuple(
        printed[key] for key in ("state", "distance", "reason")
    )
