"""Unity's prefabs, and files that are odd, bad or too large."""

import pytest
import yaml

from probe_studio.common.errors import SceneError
from probe_studio.importers.formats import read_level
from probe_studio.importers.level import Options
from probe_studio.importers.unity import text
from tests.support.levels import Imported
from tests.support.unity_text import (
    HEADER,
    box,
    instance,
    part,
    polygon,
    prefab,
    record,
    ref,
    scene,
    stripped,
    thing,
)

BINARY = bytes(8) + b"\0\0\0\x16" + bytes(20) + b"2022.3.1f1\0\xff\xfe\x80" * 9
LEDGE = thing(10, "Ledge", box())


def bounds(path):
    imported = Imported(path)
    return {name: imported.shape(name).bounds for name in imported.by_name}


@pytest.mark.parametrize("old", [False, True])
def test_each_instance_has_its_own_overrides_and_parent(tmp_path, old):
    itself = record("Prefab", 100100000, m_ParentPrefab=ref(0), m_IsPrefabParent=1)
    source = prefab(tmp_path, 1, LEDGE, itself * old)
    changes = (10, "m_Name", "Wide"), (11, "m_LocalPosition.x", 5), (12, "m_Size.x", 6), (99, "m_Gone.x", 1)
    tower = thing(30, "Tower", at=(0, 10, 0))
    path = scene(tmp_path, tower, instance(1, 1, *changes, under=31, old=old), instance(2, 1, old=old))
    assert bounds(path) == {"Tower/Wide": (2, 9, 8, 11), "Ledge": (-1, -1, 1, 1)}
    assert bounds(source) == {"Ledge": (-1, -1, 1, 1)}


def test_an_instance_that_is_written_out_in_full_is_not_doubled(tmp_path):
    prefab(tmp_path, 1, LEDGE)
    links = "  m_PrefabParentObject: {fileID: 11}\n  m_PrefabInternal: {fileID: 5}\n  m_Father"
    path = scene(tmp_path, LEDGE.replace("  m_Father", links), instance(5, 1, old=True))
    assert list(bounds(path)) == ["Ledge"]


def test_an_override_reaches_a_nested_prefab_and_the_outermost_wins(tmp_path):
    prefab(tmp_path, 1, LEDGE)
    inner = instance(7000, 1, (12, "m_Size.x", 4), (12, "m_Size.y", 4), under=21)
    prefab(tmp_path, 2, thing(20, "Room", at=(10, 0, 0)), inner)
    prefab(tmp_path, 3, instance(-90000, 2))  # A variant.
    size_in_variant = (-90000 ^ 7000 ^ 12) & (2**63 - 1)
    path = scene(tmp_path, instance(5, 3, (size_in_variant, "m_Size.x", 8)))
    assert bounds(path) == {"Room/Ledge": (6, -2, 14, 2)}


def test_overrides_resize_arrays_and_change_their_points(tmp_path):
    prefab(tmp_path, 1, thing(10, "Hill", polygon([(0, 0), (4, 0), (4, 4)])))
    ring = "m_Points.m_Paths.Array.data[0].Array"
    changes = (12, f"{ring}.data[3].x", 0), (12, f"{ring}.size", 4), (12, f"{ring}.data[9].x", 7)
    imported = Imported(scene(tmp_path, instance(1, 1, *changes), instance(2, 1)))
    assert (imported.shape("Hill").area, imported.shape("Hill #2").area) == (16, 8)


def test_an_instance_loses_what_is_removed_and_gains_what_is_added(tmp_path):
    prefab(tmp_path, 1, LEDGE, thing(20, "Rail", box(), under=11), thing(30, "Post", box(), under=21))
    removed = {"m_RemovedComponents": [ref(12)], "m_RemovedGameObjects": [ref(20)]}
    path = scene(
        tmp_path,
        instance(5, 1, (11, "m_LocalPosition.y", 10), **removed),
        stripped("GameObject", 50, 10, 5),
        stripped("Transform", 51, 11, 5),
        record("BoxCollider2D", 52, m_GameObject=ref(50), m_Size=(8, 2)),
        thing(60, "Added", box(), at=(9, 0, 0), under=51),
    )
    assert bounds(path) == {"Ledge": (-4, 9, 4, 11), "Ledge/Added": (8, 9, 10, 11)}


def test_prefabs_that_cannot_be_opened_are_named_with_what_hangs_on_them(tmp_path):
    prefab(tmp_path, 2).write_bytes(BINARY)
    prefab(tmp_path, 3, suffix="fbx", meta="ModelImporter:\n  meshes:\n    addColliders: 1\n")
    prefab(tmp_path, 4, suffix="fbx", meta="ModelImporter:\n  meshes:\n    addColliders: 0\n")
    names = enumerate(["Gone", "Binary", "Cliff", "Fern"], 1)
    instances = [instance(n, n, (10, "m_Name", name)) for n, name in names]
    added = stripped("Transform", 51, 11, 1), thing(60, "Added", box(), under=51)
    level = Imported(scene(tmp_path, *instances, *added)).level
    assert list(level.unread.values()) == [["Gone"], ["Gone/Added"], ["Binary"], ["Cliff"]]
    assert list(level.left_out.values()) == [["Fern"]]


def test_prefabs_that_include_each_other_are_refused(tmp_path):
    prefab(tmp_path, 1, instance(5, 2))
    prefab(tmp_path, 2, instance(5, 1))
    with pytest.raises(SceneError, match=r"include each other: P1\.prefab > P2\.prefab > P1\.prefab"):
        Imported(scene(tmp_path, instance(5, 1)))


@pytest.mark.parametrize(("copies", "depth", "cause"), [(10, 12, "which is the limit"), (1, 80, "64 deep")])
def test_prefabs_that_multiply_or_nest_without_end_are_refused(tmp_path, copies, depth, cause):
    prefab(tmp_path, 0, LEDGE)
    for n in range(1, depth):
        last = prefab(tmp_path, n, *(instance(copy + 1, n - 1) for copy in range(copies)))
    with pytest.raises(SceneError, match=cause):
        Imported(last)


@pytest.mark.parametrize("sizes", [(10**12, 3), (5000, 5000)])
def test_overrides_that_ask_for_too_many_points_are_refused(tmp_path, sizes):
    prefab(tmp_path, 1, thing(10, "Hill", polygon([(0, 0)] * sizes[1])))
    with pytest.raises(SceneError, match="limit"):
        Imported(scene(tmp_path, instance(1, 1, (12, "m_Points.m_Paths.Array.size", sizes[0]))))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BINARY, "binary Unity file.*Force Text"),
        ("", "empty"),
        ("hello", "starts with %YAML"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (HEADER + "<<<<<<< HEAD\n" + LEDGE, "line 3: a merge conflict"),
        (HEADER + thing(10, "A", box("wide")), r"line 14: BoxCollider2D\.m_Size\.x: expected a number"),
        (HEADER + thing(10, "A", under=21) + thing(20, "B", under=11), "chain of parents"),
        (HEADER + thing(10, "A", box(m_Deep="[" * 200)), "nested more than"),
        (HEADER + thing(10, "A", box(m_A="&a [1]", m_B="[*a, *a]")), "an alias"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "Level.unity"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(SceneError, match=cause):
        Imported(path)


def test_a_file_that_is_cut_anywhere_before_its_size_is_refused(tmp_path):
    text, path = HEADER + LEDGE, tmp_path / "Level.unity"
    for length in range(text.index("\n  m_Offset")):
        path.write_text(text[:length])
        with pytest.raises(SceneError):
            read_level(path, Options())


def test_a_shape_too_large_to_use_is_named(tmp_path):
    sphere = part("SphereCollider", m_Radius=1e300, m_Center=(0, 0, 0))
    path = scene(tmp_path, thing(10, "A", box(), scale=(1e300, 1e300, 1)), thing(20, "B", sphere))
    assert Imported(path).level.unread == {"it is too far away or too large": ["A", "B"]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("loader", [text._LOADER, yaml.BaseLoader])
def test_any_encoding_and_either_loader_read_a_bare_name(tmp_path, monkeypatch, encoding, loader):
    monkeypatch.setattr(text, "_LOADER", loader)
    path = tmp_path / "Level.unity"
    path.write_text(HEADER + thing(10, "Côte: it's", box()), encoding=encoding, newline="\r\n")
    assert bounds(path) == {"Côte: it's": (-1, -1, 1, 1)}


def test_a_cancel_gets_through(tmp_path):
    def cancel(_):
        raise InterruptedError

    prefab(tmp_path, 1, LEDGE)
    with pytest.raises(InterruptedError):
        read_level(scene(tmp_path, instance(1, 1)), Options(), cancel)
