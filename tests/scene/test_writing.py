import errno
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import probe_studio as ps
from probe_studio.scene.reading import parse_scene
from probe_studio.scene.writing import scene_bytes
from tests.support.building import FLOOR, WALL, line, scene_text

SAMPLES = Path(__file__).parent.parent / "samples"
coordinates = st.floats(-1e7, 1e7)


@given(st.lists(st.tuples(coordinates, coordinates), min_size=2, max_size=6, unique=True), st.text())
def test_every_float_and_every_name_comes_back_exactly(points, name):
    scene = ps.Scene([ps.Collider(name, points)], ps.Capsule(points[0]), name=name)
    again = parse_scene(scene_text(scene), [])
    assert again == scene
    assert again.colliders[0].points.tobytes() == scene.colliders[0].points.tobytes()


def test_a_load_and_save_of_the_latest_version_changes_no_byte(tmp_path):
    ps.save_scene(ps.load_scene(SAMPLES / "version-3.json"), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (SAMPLES / "version-3.json").read_bytes()


def test_moving_one_vertex_changes_one_line():
    before = ps.Scene([line("ramp", (0, 0), (1, 0), (2, 1)), WALL])
    after = replace(before, colliders=[line("ramp", (0, 0), (1, 0.25), (2, 1)), WALL])
    lines = zip(scene_text(before).splitlines(), scene_text(after).splitlines(), strict=True)
    assert [new.strip() for old, new in lines if old != new] == ["[1.0, 0.25],"]


def test_a_full_disk_leaves_the_old_file_whole_and_nothing_beside_it(tmp_path, monkeypatch):
    path = tmp_path / "level.json"
    ps.save_scene(ps.Scene([FLOOR]), path)

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ps.SceneError, match=r"level\.json: cannot be saved: no space"):
        ps.save_scene(ps.Scene([WALL]), path)
    assert ps.load_scene(path) == ps.Scene([FLOOR])
    assert list(tmp_path.iterdir()) == [path]


def test_saving_through_a_link_keeps_the_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    ps.save_scene(ps.Scene([FLOOR]), link)
    assert link.is_symlink()
    assert (ps.load_scene(real), real.stat().st_mode & 0o777) == (ps.Scene([FLOOR]), 0o640)


def test_spelling_only_what_changed_gives_the_same_text_and_keeps_no_old_collider():
    colliders, written = [line(f"line {at}", (at, 0), (at, 1)) for at in range(3)], {}
    for place in (0, 2, 2, 1):
        colliders[place] = colliders[place].with_points(colliders[place].points + 0.5)
        text = scene_bytes(ps.Scene(colliders), written)
        assert [each["points"] for each in json.loads(text)["colliders"]] == [
            each.points.tolist() for each in colliders
        ]
        assert len(written) == 3
