import json
from dataclasses import astuple
from pathlib import Path

import pytest

import probe_studio as ps
from probe_studio.common.files import MAX_FILE_BYTES
from probe_studio.scene import limits
from probe_studio.scene.model import Acceptance, Check
from probe_studio.scene.player import Input, packed

SAMPLES = Path(__file__).parent.parent / "samples"
CLEAN = '{"name": "坡 é", "colliders": [{"name": "floor", "points": [[0, 0], [1.5, -2]], "stand_angle": 60}]}'
MEANT = ps.Scene([ps.Collider("floor", [(0, 0), (1.5, -2)], stand_angle=60)], name="坡 é")


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "level.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ps.load_scene(path)

    return load


def test_the_frozen_sample_of_version_1_opens_whole():
    scene = ps.load_scene(SAMPLES / "version-1.json")
    floor, platform = scene.colliders
    assert (scene.name, scene.probe, scene.slider) == ("Every key of version 1", "scc", "floor")
    assert scene.note.startswith("Frozen")
    assert scene.probe_settings == {"scc": {"reach": 0.25}}
    assert (scene.units.pixels_per_metre, scene.units.y_down) == (16, True)
    assert scene.view == ((-4, -1), (3, 4))
    assert scene.capsule == ps.Capsule((0.55, 0.1033), 0.25, (0.25, 0.75))
    assert floor == ps.Collider("floor", [(-4, 0), (1, 0), (1.2625, 3)], slope_limit=45)
    assert platform == ps.Collider(
        "平台", [(-3, 2), (-2, 2), (-2, 2.1)], True, 50, 80, True, True, True, {"material": "ice"}, True
    )
    assert (scene.source["path"], scene.source["layers"]) == ("level.tmx", ["Ground"])
    assert astuple(scene.player) == (5, 31, 11, 6, 9.81, 1, 50, False, False, {})
    first, second, run = scene.checks
    assert run.expect == {"never": ("overlap", "stuck"), "end": (-1, 0), "end_state": "idle"}
    assert [astuple(held) for held in run.inputs] == [(1, False, 20, {}), (0, True, 1, {})]
    assert (first.name, first.at, first.probe, first.reach, first.tolerance) == (
        "on the floor",
        (-1, 0),
        "near-far",
        0.1,
        0.001,
    )
    assert list(first.expect.values()) == [True, "ground", "floor", 0, (-1, 0), ((0, 1),), 0]
    assert (second.expect, second.extra) == ({"collider": None, "normal": ((0, 1), (1, 0))}, {"ticket": 12})
    assert scene.extra == {"level": {"id": 7}}


def test_the_frozen_sample_of_version_2_opens_whole():
    floor = ps.Collider("floor", [(-4, 0), (4, 0)])
    walk = Check(ps.Vec2(0, 0), {"never": ("climbs",)}, inputs=packed([Input(1)] * 10), controller="swept")
    expected = ps.Scene(
        [floor],
        name="The keys that version 2 adds",
        controller="scc",
        checks=(walk,),
        capsule=ps.Capsule(shape="box", size=(0.8, 1.2)),
        controller_settings={"godot4": {"floor_snap_length": 0.1875, "floor_stop_on_slope": False}},
        casts="2d",
        strict_ledges=True,
        accepted=[Acceptance("sinks", ((1, 0), (2, 0)), 0.05, "ray", 0.02)],
    )
    assert ps.load_scene(SAMPLES / "version-2.json") == expected


def test_only_the_points_are_required(load):
    scene = load('{"colliders": [{"points": [[0, 0], [1, 0]]}]}')
    [only] = scene.colliders
    assert (only.closed, only.stand_angle, only.slope_limit, only.one_way) == (False, 80, 80, False)
    assert (scene.capsule.radius, scene.capsule.spheres) == (0.5, (0.5, 1.0, 1.5))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace(", ", ",\r\n"),
        CLEAN.replace("colliders", "Colliders")
        .replace("stand_angle", "standAngle")
        .replace("points", "POINTS"),
        CLEAN.replace("1.5", '"1.5"').replace("60", '" 60 "'),
        CLEAN.replace("[1.5, -2]", '{"y": -2, "X": 1.5}'),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, content):
    assert load(content) == MEANT


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        ("", "", "empty"),
        (CLEAN[:60], "line 1", "cut short"),
        (CLEAN.replace("1.5", "NaN"), "colliders[0]", "not"),
        (CLEAN.replace("1.5", "1e999"), "colliders[0]", "finite"),
        (CLEAN.replace("1.5", "2e7"), "points[1]", "past the limit"),
        (CLEAN.replace("1.5", "true"), "points[1][0]", "expected a number"),
        (CLEAN.replace(", [1.5, -2]", ""), '"floor"', "at least 2"),
        (CLEAN.replace("[1.5, -2]", "[0, 0]"), '"floor"', "same point"),
        (CLEAN.replace("60", "200"), "stand_angle", "0 to 180"),
        (CLEAN.replace('"stand_angle"', '"name"'), '"name"', "twice"),
        ('{"colliders": [], "capsule": {"radius": -1}}', "capsule", "radius is -1"),
        ('{"colliders": [],}', "line 1", "comma"),
        ('{"coliders": []}', "colliders", "misspelling"),
        ('{"version": 4, "colliders": 7}', "version", "version 4, from a newer"),
        ('{"version": 1.5, "colliders": []}', "version", "no format version 1.5"),
        ('{"colliders": 7}', "colliders: ", "expected a list […], found 7"),
        ('{"colliders": [], "checks": [{}]}', '"checks[0].at"', "missing"),
        (
            '{"colliders": [], "probe_settings": {"scc": {"reach": "x"}}}',
            "probe_settings.scc.reach",
            "a number",
        ),
        ('{"colliders": [], "checks": [{"at": [0, 0], "inputs": [{"jmup": 1}]}]}', "inputs[0]", '"jump"?'),
        ('{\n<<<<<<< HEAD\n"colliders": []}', "line 2", "merge conflict"),
        ('{"colliders": [] // none\n}', "line 1", "no comments"),
        ("{'colliders': []}", "line 1", "straight double quotes"),
        ("<scene/>", "line 1", "this is not a scene file"),
        ('{"colliders" []}', "line 1", "not valid JSON"),
        pytest.param('{"version": ' + "1" * 5000 + "}", "", "thousands of digits", id="long"),
        ('{"points": [[0, 0], [1, 0]]}', "colliders", "can be pasted"),
        (CLEAN.replace("[0, 0]", '{"x": 0, "z": 0}'), "points[0]", "just the keys x and y"),
        ('{"colliders": [], "view": [[0, 0]]}', "view", "two opposite corners"),
        ('{"colliders": [], "units": {"pixels_per_metre": 0}}', "units", "pixels_per_metre is 0"),
        ('{"colliders": [], "capsule": {"spheres": []}}', "spheres", "at least its feet"),
        ('{"colliders": [], "capsule": {"spheres": [-1]}}', "spheres", "none negative"),
        ('{"colliders": [], "checks": [{"at": [0, 0], "expect": {"normal": [0, 0]}}]}', "normal", "(0, 0)"),
        ('{"colliders": [], "checks": [{"at": [0, 0], "inputs": []}]}', "inputs", "0 frames"),
        ('{"colliders": [], "checks": [{"at": [0, 0], "inputs": [{"frames": 0}]}]}', "inputs[0]", "over 0"),
        ("[]", "top level", "expected an object"),
        pytest.param("[" * 100_000, "", "nested too deeply", id="deep"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "", "binary"),
    ],
)
def test_a_broken_file_is_refused_with_the_file_the_place_and_the_cause(load, content, place, cause):
    with pytest.raises(ps.SceneError) as raised:
        load(content)
    assert all(part in str(raised.value) for part in ("level.json", place, cause))


def test_a_likely_misspelling_warns_and_is_kept(load):
    with pytest.warns(ps.SceneWarning, match='"stand_angel".*did you mean "stand_angle"'):
        [floor] = load(CLEAN.replace("stand_angle", "stand_angel")).colliders
    assert (floor.stand_angle, floor.extra) == (80, {"stand_angel": 60})


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(ps.SceneError, match="256 MB"):
        ps.load_scene(tmp_path / "huge.json")


def test_too_many_segments_are_refused(load, monkeypatch):
    assert limits.MAX_SEGMENTS == 2_000_000
    monkeypatch.setattr("probe_studio.scene.model.MAX_SEGMENTS", 1999)  # So many take seconds to read.
    line = {"points": [[0, 0], [1, 0]] * 1000}
    assert load(json.dumps({"colliders": [line]})).colliders[0].segment_count == 1999
    with pytest.raises(ps.SceneError, match="there are 2,000 segments; the limit is 1,999"):
        load(json.dumps({"colliders": [line, {"points": [[0, 0], [1, 0]]}]}))


@pytest.mark.parametrize(
    "points", [[[0, 0], [2, 0], [2, 1], [0, 1]], [[0, 1], [2, 1], [2, 1], [2, 0], [0, 0], [0, 1]]]
)
def test_winding_and_repeated_points_do_not_change_what_a_cast_sees(load, points):
    world = ps.World(load(json.dumps({"colliders": [{"points": points, "closed": True}]})))
    hit = world.raycast((1, 3), (0, -1))
    assert (hit.distance, hit.normal) == (2, (0, 1))
