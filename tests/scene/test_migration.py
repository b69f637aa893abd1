"""Files of older formats. The scenes in samples/imported were written by the releases of their day."""

import json
import shutil
from dataclasses import fields, replace
from pathlib import Path

import pytest

import probe_studio as ps
from probe_studio.cli.main import main
from probe_studio.scene.migration import LATEST_VERSION
from probe_studio.scene.reading import parse_scene
from tests.support.building import scene_text

ROOT = Path(__file__).parent.parent.parent
SAMPLES = ROOT / "tests" / "samples"


def read(**document):
    return parse_scene(json.dumps({"colliders": []} | document), warnings := []), warnings


@pytest.mark.parametrize("path", sorted(SAMPLES.rglob("*.json")), ids=lambda path: path.name)
def test_a_sample_keeps_every_key_through_a_save(path):
    old, scene = json.loads(path.read_text("utf-8")), ps.load_scene(path)
    new = json.loads(scene_text(scene))
    assert old.pop("source", {}).items() <= new.pop("source", {}).items()
    assert new == old | {"version": LATEST_VERSION}
    assert parse_scene(scene_text(scene), []) == scene


def test_the_bundled_scenes_are_of_the_latest_version():
    versions = {json.loads(path.read_text("utf-8"))["version"] for path in (ROOT / "scenes").rglob("*.json")}
    assert versions == {LATEST_VERSION}


@pytest.mark.parametrize(
    "key", ["controller", "Controller", "controllerSettings", "casts", "strict_ledges", "accepted"]
)
def test_a_key_of_version_2_is_the_users_own_in_version_1_and_stays_so(key):
    scene, warnings = read(version=1, **{key: {"pad": 2}, f"{key} (from version 1)": 0})
    assert warnings == [f'unknown key "{key}" is kept but ignored; it needs "version": 2']
    assert replace(scene, extra={}) == ps.Scene()
    later, warnings = read(**json.loads(scene_text(replace(scene, controller="scc"))))
    assert (later.controller, list(later.extra.values()), warnings) == ("scc", [{"pad": 2}, 0], [])


def test_such_a_key_may_be_in_the_body_or_in_a_check():
    checks = [{"at": [0, 0]}, {"at": [0, 0], "controller": "pad 1"}]
    scene, warnings = read(Version="1", Capsule={"Shape": "round", "size": 3}, checks=checks)
    assert [each.split(":")[0] for each in warnings] == ["capsule", "capsule", "checks[1]"]
    assert scene.capsule == ps.Capsule(extra={"Shape (from version 1)": "round", "size (from version 1)": 3})
    assert (scene.checks[1].controller, scene.checks[1].extra) == (
        "",
        {"controller (from version 1)": "pad 1"},
    )
    assert read(**json.loads(scene_text(scene))) == (scene, [])


@pytest.mark.parametrize("bad", [{"capsule": 3}, {"checks": 3}, {"checks": [3]}, {"source": ["path"]}])
def test_a_bad_value_in_an_old_file_is_refused_by_name(bad):
    with pytest.raises(ps.SceneError, match=f"^{min(bad)}.*: expected"):
        read(version=1, **bad)


@pytest.fixture
def import_again(tmp_path):
    """The level's player has grown from 8 to 12 px wide since the samples were imported."""
    shutil.copytree(SAMPLES / "imported", tmp_path, dirs_exist_ok=True)
    level = tmp_path / "level.tmx"
    level.write_text(level.read_text().replace('width="8"', 'width="12"'))

    def import_again(name):
        assert main(["import", str(level), "-o", str(tmp_path / name)]) == 0
        return ps.load_scene(tmp_path / name)

    return import_again


@pytest.mark.parametrize("version", [1, 2])
def test_a_scene_imported_before_characters_were_read_keeps_its_body(import_again, tmp_path, version):
    path = tmp_path / "without-character.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": version}))
    for _ in range(2):
        scene = import_again(path.name)
        assert (scene.capsule, scene.source["merge_tiles"]) == (ps.Capsule((3.5, 0)), True)


def test_a_scene_that_records_its_character_follows_the_game(import_again):
    assert import_again("with-character.json").capsule.size == (12 / 16, 24 / 16)


@pytest.mark.parametrize("version", [1, 2])
def test_a_key_of_version_3_is_the_users_own_before_it(version):
    check = {"at": [0, 0], "clearance": "high", "expect": {"reaches_x": "far"}}
    scene, warnings = read(version=version, Pending="review", checks=[check])
    assert [each.endswith('it needs "version": 3') for each in warnings] == [True] * 3
    assert (scene.pending, scene.extra) == ((), {f"Pending (from version {version})": "review"})
    assert (scene.checks[0].clearance, list(scene.checks[0].expect.values())) == (None, ["far"])
    assert read(**json.loads(scene_text(scene))) == (scene, [])


def test_what_version_2_may_have_applied_as_a_fix_is_marked_and_keeps_its_value():
    record = {
        "controller": "godot4",
        "shape": "box",
        "size": [1, 2],
        "settings": {"speed": 5, "max_slides": 4},
    }
    settings = {"godot4": {"speed": 6, "max_slides": 4, "floor_snap_length": 0.25}}
    body, source = {"shape": "capsule", "size": [1, 2]}, {"path": "a.tscn", "character": record}
    scene, _ = read(version=2, source=source, controller_settings=settings, capsule=body)
    assert [(each.setting, each.may_be_correction) for each in scene.pending] == [
        ("floor_snap_length", True),
        ("shape", True),
    ]
    assert (scene.controller_settings, scene.capsule.shape) == (settings, "capsule")


@pytest.mark.parametrize(
    "fix",
    [
        {"of": "sky"},
        {"of": "capsule", "setting": "shape", "value": "box"},
        {"of": "player", "setting": "colour", "was": 1, "value": 2},
        {"of": "controller_settings", "owner": "godot4", "setting": "speed"},
    ],
)
def test_a_pending_fix_that_could_not_be_taken_back_is_refused(fix):
    with pytest.raises(ps.SceneError, match=r"^pending\[0\]"):
        read(pending=[fix])


def test_every_key_that_a_collider_has_gained_is_the_users_own_in_an_older_file():
    released = "name", "points", "closed", "stand_angle", "slope_limit", "one_way", "hidden", "locked"
    gained = {each.name for each in fields(ps.Collider)} - {*released, "imported", "extra"}
    scene, _ = read(version=2, colliders=[{"points": [[0, 0], [1, 0]], **dict.fromkeys(gained, "mine")}])
    assert scene.colliders[0].extra == {f"{name} (from version 2)": "mine" for name in gained}
