import json
from dataclasses import dataclass, field, fields, make_dataclass, replace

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


@pytest.mark.parametrize("version", [{}, {"version": 2}])
def test_only_a_scene_that_uses_a_key_of_version_2_is_saved_as_version_2(version):
    scene, warnings = read(**version, controller=" Godot4 ")
    assert (scene.controller, warnings, saved(scene)["version"]) == ("godot4", [], 2)
    assert saved(replace(scene, controller=""))["version"] == 1


@pytest.mark.parametrize("key", ["controller", "Controller"])
def test_in_version_1_a_later_key_is_somebodys_own_and_stays_so(key):
    scene, [warning] = read(version=1, **{key: {"pad": 2}, f"{key} (from version 1)": 0})
    assert warning == f'unknown key "{key}" is kept but ignored; it needs "version": 2'
    assert (scene.controller, saved(scene)["version"], saved(scene)[key]) == ("", 1, {"pad": 2})
    later, warnings = read(**saved(replace(scene, controller="scc")))
    assert (later.controller, list(later.extra.values()), warnings) == ("scc", [{"pad": 2}, 0], [])


def test_a_later_key_may_be_at_any_level():
    @dataclass
    class Body:
        shape: str = "spheres"
        extra: dict = field(default_factory=dict)

    bodies = keys.list_of(keys.object_of(Body, {"shape": keys.since(2, NAME), "extra": keys.EXTRA}))
    [old] = keys.read_document(bodies, [{"shape": "box"}], 1, warnings := [], "bodies")
    [new] = keys.read_document(bodies, [{"shape": "box"}], 2, [])
    assert (old, new) == (Body(extra={"shape": "box"}), Body("box"))
    assert warnings[0].startswith('bodies[0]: unknown key "shape"')
    assert bodies.write([old, new], 2) == [{"shape (from version 1)": "box"}, {"shape": "box"}]
    with pytest.raises(keys.NeedsLaterVersion):
        bodies.write([old, new], 1)


@pytest.mark.parametrize(("never", "version"), [(["stuck"], 1), (["stuck", "climbs"], 2)])
def test_a_check_that_forbids_climbing_is_saved_as_version_2(never, version):
    check = {"at": [0, 0], "expect": {"never": never}, "inputs": [{"move": 1, "frames": 2}]}
    scene, warnings = read(version=2, checks=[check])
    assert (warnings, saved(scene)["version"], saved(scene)["checks"]) == ([], version, [check])
