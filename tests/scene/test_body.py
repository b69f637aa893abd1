"""The keys of a body that has a size."""

import json

import pytest

import probe_studio as ps
from probe_studio.scene.reading import parse_scene
from tests.support.building import scene_text


def read(capsule, **keys):
    warnings = []
    return parse_scene(json.dumps({"colliders": [], "capsule": capsule, **keys}), warnings), warnings


@pytest.mark.parametrize("size", [[0.8, 1.2], {"x": 0.8, "y": 1.2}, {"Width": 0.8, "height": "1.2"}])
def test_a_box_is_saved_by_its_size(size):
    scene, warnings = read({"shape": " Box", "size": size})
    saved = json.loads(scene_text(scene))
    assert (saved["version"], warnings) == (3, [])
    assert saved["capsule"] == {"shape": "box", "size": [0.8, 1.2], "position": [0, 0]}
    assert (scene.capsule.radius, scene.capsule.feet) == (0.4, (0, 0.4))


@pytest.mark.parametrize(
    ("capsule", "words"),
    [
        ({"shape": "cylinder", "size": [1, 2]}, 'shape: "cylinder" is not a shape'),
        ({"shape": "box"}, "size is missing"),
        ({"shape": "box", "size": [0, 1]}, "size is 0 wide"),
        ({"shape": "box", "size": [1, -2]}, "-2 tall"),
        ({"shape": "box", "size": [1, 2, 3]}, "size must be"),
        ({"shape": "box", "size": "big"}, "size"),
        ({"shape": "capsule", "size": [2, 1]}, "wider than it is tall"),
        ({"size": [1, 2]}, "size needs the shape"),
    ],
)
def test_a_bad_shape_or_size_is_refused_by_name(capsule, words):
    with pytest.raises(ps.SceneError, match=words):
        read(capsule)


def test_an_unknown_rule_for_casts_is_refused_by_name():
    with pytest.raises(ps.SceneError, match=r"casts: .*4d.* there are 3d, 2d"):
        read({}, casts="4d")


@pytest.mark.parametrize(
    ("capsule", "keys", "words"),
    [
        ({"height": 2}, {}, '"height"'),
        ({"shape": "box", "size": [1, 1]}, {"version": 1}, '"version": 2'),
        ({"shape": "box", "size": [1, 1], "radius": 3}, {}, "radius is ignored"),
    ],
)
def test_a_key_that_has_no_effect_gets_a_warning(capsule, keys, words):
    assert words in read(capsule, **keys)[1][0]


def test_a_stack_keeps_its_number_of_spheres_at_a_new_size():
    assert ps.Capsule(spheres=(0.5, 2)).reshaped("spheres", 0.6, 1.8).spheres == (0.3, 1.5)
    assert ps.Capsule(shape="box", size=(1, 1)).reshaped("spheres", 1, 3).spheres == (0.5, 1.5, 2.5)
    assert ps.Capsule(shape="box", size=(2, 1)).resized(1).size == (4, 2)
