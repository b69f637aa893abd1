"""A command that reads a scene, works and writes it back loses nothing that was written meanwhile."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from probe_studio import Scene, load_scene, save_scene
from probe_studio.cli import import_level
from probe_studio.cli.main import main
from tests.support.building import FLOOR, slope

LEVEL = Path(__file__).parent.parent / "samples" / "imported" / "level.tmx"

EDITING_PROBE = """
from pathlib import Path
from probe_studio import Ground

path = Path(__file__).with_name("scene.json")
path.write_text(path.read_text().replace('"before"', '"theirs"'))

def probe(world, capsule):
    return Ground("air", "")
"""


def test_accepting_refuses_a_scene_that_changed_during_the_audit(tmp_path, capsys):
    scene, path, probe = Scene([slope(30)], name="before"), tmp_path / "scene.json", tmp_path / "edits.py"
    save_scene(scene, path)
    probe.write_text(EDITING_PROBE)
    command = ["audit", str(path), "--probe", str(probe), "--step", "0.5", "--accept", "1"]
    assert main(command) == 2
    assert "another program has changed it" in capsys.readouterr().err
    assert load_scene(path) == replace(scene, name="theirs")


@pytest.mark.parametrize(("exists", "flags"), [(False, []), (True, []), (True, ["--afresh"])])
def test_importing_refuses_a_scene_that_was_written_meanwhile(tmp_path, monkeypatch, capsys, exists, flags):
    path, real = tmp_path / "scene.json", import_level.import_level
    command = ["import", shutil.copy(LEVEL, tmp_path), "-o", str(path), *flags]
    if exists:
        assert main(command) == 0
    monkeypatch.setattr(
        import_level, "import_level", lambda *given: (save_scene(Scene([FLOOR]), path), real(*given))[1]
    )
    assert main(command) == 2
    assert "another program has changed it" in capsys.readouterr().err
    assert load_scene(path) == Scene([FLOOR])
    assert sorted(each.name for each in tmp_path.iterdir()) == ["level.tmx", "scene.json"]
