"""Godot files that are unusual, broken, missing or too large."""

import pytest
from pytest import approx

from probe_studio.common.errors import SceneError
from probe_studio.importers.formats import read_level
from probe_studio.importers.level import Options
from tests.support.levels import Imported

LEVEL = r"""[gd_scene load_steps=2 format=3 uid="uid://b1"]
; A comment.
[ext_resource type="Script" path="res://missing.gd" id="1_a"]

[node name="Höhle" type="StaticBody2D" groups=["a", "b"] node_paths=PackedStringArray("c")]
script = ExtResource("1_a")
text = "Say \"hi\"
[node name=\"Not a node\"]"
"odd = key" = &"name"
typed = Array[ExtResource("1_a")]([null, ^"a/b", -inf, 1e-05])
table = Dictionary[int, String]({
1: "one",
2: { "k": Object(InputEventKey,"pressed":false,"script":null) }
})

[node name="Wedge" type="CollisionPolygon2D" parent="."]
polygon = PackedVector2Array(0, 0,
    4, 0, 4, -3)

[connection signal="ready" from="." to="." method="go" binds= [1]]
"""


def written(folder, text, name="level.tscn", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def instancing(folder, name, other, times=1):
    head = f'[gd_scene format=3]\n[ext_resource path="{other}" id="1"]\n[node name="R" type="Node2D"]\n'
    nodes = (f'[node name="N{n}" parent="." instance=ExtResource("1")]\n' for n in range(times))
    return written(folder, head + "".join(nodes), name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_kind_of_value_is_read_past(tmp_path, encoding, newline):
    level = Imported(written(tmp_path, LEVEL.replace("\n", newline), encoding=encoding))
    assert level.shape("Wedge").area == approx(6)
    assert list(level.level.offers) == ["Höhle"]


def test_a_file_cut_short_anywhere_is_read_or_refused_in_one_line(tmp_path):
    refusals = {}
    for length in range(len(LEVEL)):
        try:
            read_level(written(tmp_path, LEVEL[:length]), Options())
        except SceneError as error:
            refusals[length] = str(error)
    assert not any("\n" in refusal for refusal in refusals.values())
    assert refusals[LEVEL.index("4, -3")].endswith("line 18: the file is cut short")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4, -3", "4", "line 17: polygon: has 5 numbers, but they come in groups of 2"),
        ("4, -3", "4, nan", "line 17: polygon: holds a number that is too large, or not finite"),
        ("script = Ext", 'rotation = "up"\nscript = Ext', "line 6: rotation: expected a finite number"),
        ("; A comment.", "<<<<<<< HEAD", 'line 2: expected key = value, found "<<<<<<< HEAD"'),
        ("format=3", "format=1", "line 1: format: is 1; only 2"),
        (' parent="."', "", "line 16: name: only the first node may have no parent"),
        ("1e-05", "[" * 5000, "line 10: a value is nested more than 64 levels deep"),
        ("[gd_scene", "[scene", "line 1: a Godot file starts with"),
    ],
)
def test_a_mistake_is_given_its_line(tmp_path, old, new, message):
    with pytest.raises(SceneError, match=message):
        Imported(written(tmp_path, LEVEL.replace(old, new)))


def test_a_mistake_in_an_instance_is_given_its_file(tmp_path):
    written(tmp_path, LEVEL.replace("4, -3", "4"), "part.tscn")
    with pytest.raises(SceneError, match=r"level\.tscn: part\.tscn: line 17"):
        Imported(instancing(tmp_path, "level.tscn", "part.tscn"))


@pytest.mark.parametrize(("name", "mark"), [("a.scn", "RSRC"), ("a.scn", "RSCC"), ("a.tscn", "RSRC")])
def test_a_binary_scene_is_told_how_to_become_text(tmp_path, name, mark):
    advice = "Scene > Save Scene As, and end its name with .tscn"
    with pytest.raises(SceneError, match=advice):
        Imported(written(tmp_path, mark + "\0" * 40, name))
    [(why, names)] = Imported(instancing(tmp_path, "level.tscn", name)).level.unread.items()
    assert (why.endswith(advice), names) == (True, [f"N0 ({name})"])


@pytest.mark.parametrize("other", ["res://gone.tscn", "folder.tscn", "user://saved.tscn"])
def test_an_instance_of_what_is_not_a_file_is_missing(tmp_path, other):
    (tmp_path / "folder.tscn").mkdir()
    level = Imported(instancing(tmp_path, "level.tscn", other)).level
    assert level.unread == {"its scene is missing": [f"N0 ({other})"]}


def test_3d_shapes_are_named(tmp_path):
    level = Imported(written(tmp_path, LEVEL.replace("CollisionPolygon2D", "CollisionPolygon3D"))).level
    assert level.unread == {"it is 3D; export the scene as glTF, and import that": ["Wedge"]}


def test_scenes_that_include_each_other_are_refused(tmp_path):
    instancing(tmp_path, "b.tscn", "a.tscn")
    with pytest.raises(SceneError, match=r"include each other: a\.tscn > b\.tscn > a\.tscn"):
        Imported(instancing(tmp_path, "a.tscn", "b.tscn"))


@pytest.mark.parametrize(("files", "times", "message"), [(12, 10, "over 500,000 nodes"), (70, 1, "64 deep")])
def test_instances_that_expand_past_the_limits_are_refused(tmp_path, files, times, message):
    for number in range(files):
        instancing(tmp_path, f"{number}.tscn", f"{number + 1}.tscn", times)
    with pytest.raises(SceneError, match=message):
        Imported(tmp_path / "0.tscn")


def test_instances_of_a_tile_map_that_expand_past_the_limit_are_refused(tmp_path):
    cells = ", ".join(f"{column}, 0, 0" for column in range(3000))
    tile_map = f'[gd_scene format=2]\n[node name="M" type="TileMap"]\ntile_data = PoolIntArray( {cells} )'
    written(tmp_path, tile_map + "\nformat = 1", "map.tscn")
    with pytest.raises(SceneError, match="over 2,000,000 cells"):
        Imported(instancing(tmp_path, "level.tscn", "map.tscn", 700))


def test_a_cancel_gets_through(tmp_path):
    def cancel(_):
        raise InterruptedError

    written(tmp_path, LEVEL, "part.tscn")
    with pytest.raises(InterruptedError):
        read_level(instancing(tmp_path, "level.tscn", "part.tscn", 300), Options(), cancel)
