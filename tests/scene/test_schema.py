import json
from dataclasses import fields, make_dataclass

import pytest

from probe_studio import Capsule, Collider, Scene
from probe_studio.scene import keys
from probe_studio.scene.model import Check
from probe_studio.scene.player import Held, Player
from probe_studio.scene.reading import parse_scene
from probe_studio.scene.schema import NAME
from probe_studio.scene.units import Units
from tests.support.building import scene_text


def read(**document):
    return parse_scene(json.dumps({"colliders": []} | document), warnings := []), warnings


def saved(scene):
    return json.loads(scene_text(scene))


@pytest.mark.parametrize("model", [Scene, Capsule, Collider, Check, Player, Units, Held])
def test_a_field_with_no_key_stops_the_schema_from_loading(model):
    grown = make_dataclass("Grown", [("colour", str, "")], bases=(model,), frozen=True)
    with pytest.raises(TypeError, match=r"no key for Grown\.colour"):
        keys.object_of(grown, {each.name: NAME for each in fields(model)})


def test_an_unknown_key_in_a_runs_inputs_is_named_and_kept():
    inputs = [{"move": 1, "frames": 2}, {"move": 0, "frames": 1, "dash": True}]
    scene, warnings = read(checks=[{"at": [0, 0], "inputs": inputs}])
    assert warnings == ['checks[0].inputs[1]: unknown key "dash" is kept but ignored']
    assert saved(scene)["checks"][0]["inputs"] == inputs


def test_every_scene_is_saved_in_the_latest_version():
    assert saved(Scene())["version"] == saved(read(version=1)[0])["version"] == 3


def test_a_file_with_no_version_is_of_the_latest():
    scene, warnings = read(controller=" Godot4 ")
    assert (scene.controller, warnings) == ("godot4", [])
