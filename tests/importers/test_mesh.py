import base64
import json
import math
import struct

import numpy as np
import pytest
import shapely
import trimesh
from pytest import approx

from probe_studio.common.errors import SceneError
from probe_studio.importers.formats import read_level
from probe_studio.importers.level import Options, Plane
from tests.support.levels import OTHER_PEOPLES_LEVELS, Imported, needs_other_peoples_levels

# Corner n has x, y and z by its bits. Each face is anticlockwise from outside.
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
AT_HALF = Plane("z", 0.5)


def box(low=(0, 0, 0), high=(1, 1, 1)):
    corners = [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    return [[corners[index] for index in face] for face in FACES]


def inside_out(faces):
    return [face[::-1] for face in faces]


@pytest.fixture
def obj(tmp_path):
    def imported(objects, plane=AT_HALF, **options):
        lines = ["mtllib missing.mtl"]
        for name, faces in objects.items():
            lines.append(f"o {name}")
            for face in faces:
                lines += [f"v {x} {y} {z}" for x, y, z in face]
                lines.append("f " + " ".join(f"{index}//1" for index in range(-len(face), 0)))
        (tmp_path / "level.obj").write_text("\n".join(lines))
        return Imported(tmp_path / "level.obj", plane=plane, **options)

    return imported


def closed(imported):
    return {collider.name: collider.closed for collider in imported.colliders}


@pytest.mark.parametrize(
    ("plane", "bounds", "extent"),
    [(Plane("z", 4), (1, 2, 5, 4), (3, 9)), (Plane("x", 2), (3, 2, 9, 4), (1, 5))],
)
def test_a_box_is_cut_into_a_solid_of_four_corners(obj, plane, bounds, extent):
    imported = obj({"Big crate": box((1, 2, 3), (5, 4, 9))}, plane)
    assert imported.shape("Big crate").bounds == approx(bounds)
    assert len(imported.colliders[0].points) == 4
    assert (imported.level.plane, imported.level.plane_range) == (plane, extent)


@pytest.mark.parametrize("at", [0, 1, 1 + 1e-7])
def test_a_face_in_the_plane_gives_its_outline_from_either_side(obj, at):
    imported = obj({"a": box()}, Plane("z", at))
    assert closed(imported) == {"a": True}
    assert imported.shape("a").area == approx(1)


def test_vertices_and_edges_in_the_plane_give_one_line(obj):
    halves = [[(0, 0, z), (0, 0, z + 1), (4, 3, z + 1), (4, 3, z)] for z in (-1, 0)]
    tip = [(4, 3, 0), (6, 3, 1), (6, 3, -1)]
    imported = obj({"ramp": [*halves, tip], "backdrop": [[(0, 0, 0), (1, 0, 0), (0, 1, 0)]]}, Plane("z", 0))
    assert closed(imported) == {"ramp": False}
    assert imported.shape("ramp").length == approx(7)
    assert imported.level.left_out == {"it lies flat in the plane": ["backdrop"]}


ROOM = box((-5, 0, -5), (5, 4, 5))


@pytest.mark.parametrize(
    "faces", [inside_out(ROOM), ROOM + inside_out(ROOM), ROOM[:3] + inside_out(ROOM[3:])]
)
def test_a_room_seen_from_inside_is_not_a_solid(obj, faces):
    imported = obj({"room": faces})
    assert closed(imported) == {"room": False}
    assert imported.shape("room").length == approx(28)
    assert imported.ground_below((0, 2)) == approx((0, 0))


def test_a_box_with_things_in_it_is_a_room_but_a_copy_is_not_a_thing(obj):
    assert closed(obj({"room": ROOM, "crate": box()})) == {"room": False, "crate": True}
    assert closed(obj({"a": ROOM, "b": ROOM})) == {"a": True, "b": True}


def test_a_room_with_thick_walls_is_a_hole_and_its_pillar_is_solid(obj):
    imported = obj({"a": box((-6, -1, -6), (6, 5, 6)) + inside_out(ROOM) + box((0, 1, 0), (1, 2, 1))})
    assert sum(imported.shape(name).area for name in imported.by_name) == approx(72 - 40 + 1)


@pytest.mark.parametrize("low", [(1, 0, 0), (1, 1, 0), (0.3, 0.6, 0), (1, 0.5, 0)])
def test_boxes_of_one_object_that_touch_or_overlap_stay_whole(obj, low):
    imported = obj({"a": box() + box(low, np.add(low, 1))})
    assert [imported.shape(name).area for name in imported.by_name] == approx([1, 1])


def test_a_plane_runs_up_a_ramp_rather_than_across_it(obj):
    ramp = [[(0, 0, 0), (0, 1, 2), (6, 1, 2), (6, 0, 0)]]
    assert obj({"ramp": ramp}, None).shape("ramp").length == approx(math.sqrt(5))


def test_a_concave_face_keeps_its_notch(obj):
    outline = [(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)]
    imported = obj({"floor": [[(x, 0, z) for x, z in outline]]}, Plane("z", 1.5))
    assert sorted(imported.shape(name).bounds[::2] for name in imported.by_name) == [(0, 1), (2, 3)]


def test_the_plane_that_is_chosen_runs_up_the_ramp_and_through_what_else_there_is(obj):
    floor = [[(-9, 0, -9), (-9, 0, 9), (9, 0, 9), (9, 0, -9)]]
    objects = {
        "floor": floor,
        "ramp": [[(6, 0, 0), (6, 2, 5), (7, 2, 5), (7, 0, 0)]],
        "step": box((6, 0, -4), (7, 1, -3)),
    }
    imported = obj(objects, None)
    assert imported.level.plane.axis == "x"
    assert list(imported.by_name) == ["floor", "ramp", "step"]
    assert obj(objects, Plane("z")).level.plane.axis == "z"


def test_objects_are_layers_and_what_is_missed_is_named(obj):
    objects = {"a": box(), "door_trigger": box(), "far": box((0, 0, 5), (1, 1, 6))}
    assert list(obj(objects).level.left_out.values()) == [["door_trigger"], ["far"]]
    assert list(obj(objects, layers=["door_trigger"]).by_name) == ["door_trigger"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v 0 0", "line 1: a vertex needs three numbers"),
        ("v 0 0 nan", "line 1: a vertex is not finite"),
        ("v 0 0 0\nf 1 1", "line 2: a face needs"),
        ("v 0 0 0\nf 1 1 7", "line 2: there is no vertex 7"),
        ("", "no faces"),
    ],
)
def test_a_bad_obj_is_refused(tmp_path, text, message):
    (tmp_path / "a.obj").write_text(text)
    with pytest.raises(SceneError, match=message):
        Imported(tmp_path / "a.obj")


CUBE = np.array([[a, b, c, a, c, d] for a, b, c, d in box()], "<f4").tobytes()


def gltf(folder, nodes, data=CUBE, form="data", **more):
    content = {
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
        "images": [{"uri": "missing.png"}],
        **more,
    }
    if form == "glb":
        text = json.dumps(content).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
        (folder / "a.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return folder / "a.glb"
    (folder / "the data.bin").write_bytes(data)
    content["buffers"][0]["uri"] = (
        f"data:;base64,{base64.b64encode(data).decode()}" if form == "data" else form
    )
    (folder / "a.gltf").write_text(json.dumps(content))
    return folder / "a.gltf"


@pytest.mark.parametrize("form", ["data", "glb", "the%20data.bin"])
def test_nodes_are_scaled_then_turned_then_moved_within_their_parents(tmp_path, form):
    quarter_turn = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
    nodes = [
        {"name": "Level", "children": [1, 2], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]},
        {"name": "post", "mesh": 0, "scale": [3, 1, 1], "rotation": quarter_turn, "translation": [0, 5, 0]},
        {"name": "mirrored", "mesh": 0, "scale": [-2, 1, 1]},
        {"name": "PlayerStart", "translation": [9, 1, 0.5]},
    ]
    imported = Imported(gltf(tmp_path, nodes, form=form), layers=["Level"])
    assert closed(imported) == {"post": True, "mirrored": True}
    assert imported.shape("post").bounds == approx((9, 5, 10, 8))
    assert imported.shape("mirrored").bounds == approx((8, 0, 10, 1))
    assert (imported.level.plane, imported.level.start) == (AT_HALF, (9, 1))


@pytest.mark.parametrize(("mode", "order"), [(4, [0, 1, 2, 2, 1, 3]), (5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])])
def test_indexed_strided_and_quantised_triangles_strips_and_fans(tmp_path, mode, order):
    data = bytes([0, 0, 0, 9, 0, 0, 255, 9, 255, 51, 0, 9, 255, 51, 255, 9, *order])
    path = gltf(
        tmp_path,
        [{"mesh": 0}],
        data,
        meshes=[
            {"name": "ramp", "primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": mode}]}
        ],
        accessors=[
            {"bufferView": 0, "componentType": 5121, "normalized": True, "type": "VEC3", "count": 4},
            {"bufferView": 1, "componentType": 5121, "type": "SCALAR", "count": len(order)},
        ],
        bufferViews=[
            {"buffer": 0, "byteLength": 16, "byteStride": 4},
            {"buffer": 0, "byteOffset": 16, "byteLength": len(order)},
        ],
    )
    assert Imported(path, plane=AT_HALF).shape("ramp").bounds == approx((0, 0, 1, 0.2))


def test_instances_placed_by_a_sparse_accessor(tmp_path):
    sparse = {
        "count": 1,
        "indices": {"bufferView": 0, "byteOffset": len(CUBE), "componentType": 5125},
        "values": {"bufferView": 0, "byteOffset": len(CUBE) + 4},
    }
    accessors = [
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 36},
        {"componentType": 5126, "type": "VEC3", "count": 2, "sparse": sparse},
    ]
    node = {
        "name": "a",
        "mesh": 0,
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}},
    }
    imported = Imported(
        gltf(tmp_path, [node], CUBE + struct.pack("<I3f", 1, 7, 0, 0), accessors=accessors), plane=AT_HALF
    )
    assert [imported.shape(name).bounds[0] for name in imported.by_name] == approx([0, 7])


def test_static_only_leaves_out_what_an_animation_carries(tmp_path):
    nodes = [{"children": [1]}, {"name": "lift", "mesh": 0}, {"name": "floor", "mesh": 0}]
    path = gltf(tmp_path, nodes, animations=[{"channels": [{"target": {"node": 0, "path": "translation"}}]}])
    assert list(Imported(path).by_name) == ["lift", "floor"]
    assert Imported(path, static_only=True).level.left_out == {"it moves": ["lift"]}


@pytest.mark.parametrize("uri", ["gone.bin", ".", "scheme:the%20data.bin"])
def test_a_buffer_that_is_not_a_file_is_missing(tmp_path, uri):
    level = Imported(gltf(tmp_path, [{"name": "a", "mesh": 0}], form=uri)).level
    assert level.unread == {f'its buffer "{uri}" is missing': ["a"]}


def test_a_compressed_mesh_is_named(tmp_path):
    meshes = [
        {"primitives": [{"attributes": {"POSITION": 0}, "extensions": {"KHR_draco_mesh_compression": {}}}]}
    ]
    accessors = [{"componentType": 5126, "type": "VEC3", "count": 36}]
    level = Imported(gltf(tmp_path, [{"name": "a", "mesh": 0}], meshes=meshes, accessors=accessors)).level
    assert level.unread == {"it is compressed; export it without Draco or meshopt": ["a"]}


@pytest.mark.parametrize(
    ("nodes", "more", "message"),
    [
        ([{"children": [0]}], {}, "inside itself"),
        ([{"mesh": 3}], {}, r"nodes\[0\].mesh: there is no meshes\[3\]"),
        ([{"mesh": 0}], {"data": CUBE[:-4]}, "do not fit"),
        ([{"mesh": 0, "scale": [1e300] * 3}], {}, "not finite"),
        ([{"mesh": 0}] * 100, {"accessors": [{"count": 3_000_000}]}, "expands to over"),
        ([], {"asset": {"version": "1.0"}}, "export it as glTF 2.0"),
    ],
)
def test_a_bad_gltf_is_refused(tmp_path, nodes, more, message):
    with pytest.raises(SceneError, match=message):
        Imported(gltf(tmp_path, nodes, **more))


@pytest.mark.parametrize("length", [6, 30, -1])
def test_a_glb_that_is_cut_short_says_so(tmp_path, length):
    path = gltf(tmp_path, [{"mesh": 0}], form="glb")
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(SceneError, match="cut short"):
        Imported(path)


def test_a_cancel_gets_through(tmp_path):
    def cancel(_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        read_level(gltf(tmp_path, [{"mesh": 0}]), Options(), cancel)


@needs_other_peoples_levels
@pytest.mark.parametrize(
    ("file", "plane"),
    [
        ("godot-navigation/level_mesh.obj", Plane("z", 2.013)),
        ("avian-character-demo/character_controller_demo.glb", Plane("x", -5.013)),
    ],
)
def test_the_cut_of_a_real_level_holds_every_segment_that_trimesh_finds_alone(file, plane):
    path = OTHER_PEOPLES_LEVELS / "mesh" / file
    scene = trimesh.load_scene(path, skip_materials=True)
    normal, columns = (np.eye(3)[2], [0, 1]) if plane.axis == "z" else (np.eye(3)[0], [2, 1])
    meshes = [
        trimesh.Trimesh(
            trimesh.transform_points(scene.geometry[name].vertices, matrix), scene.geometry[name].faces
        )
        for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)
    ]
    segments = np.concatenate(
        [trimesh.intersections.mesh_plane(mesh, normal, normal * plane.at) for mesh in meshes]
    )
    imported = Imported(path, plane=plane)
    shapes = [imported.shape(name) for name in imported.by_name]
    ours = shapely.union_all([shape.boundary if shape.area else shape for shape in shapes])
    assert shapely.hausdorff_distance(ours, shapely.multilinestrings(segments[:, :, columns])) < 1e-5
