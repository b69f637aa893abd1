import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from probe_studio.cli.main import main
from probe_studio.common.bundled import SCENES

GAME = Path(__file__).parent.parent / "vectors" / "godot4-game"
LEVEL, DOWNHILL = str(GAME / "level.tscn"), str(SCENES / "engines" / "01-downhill.json")


@pytest.mark.parametrize(
    ("arguments", "walks"),
    [
        ([DOWNHILL], True),
        ([LEVEL], True),
        ([DOWNHILL, "--probe", "godot4"], True),
        ([DOWNHILL, "--stand"], False),
        ([DOWNHILL, "--step", "0.5"], False),
        ([DOWNHILL, "--probe", "ray"], False),
        ([str(SCENES / "welcome.json")], False),
        ([str(SCENES / "welcome.json"), "--within", "-1,-1,1,1"], True),
    ],
)
def test_audit_walks_when_the_window_would_unless_a_flag_chooses(arguments, walks, capsys):
    main(["audit", *arguments, "--no-fixes", "--json"])
    assert ("runs" in json.loads(capsys.readouterr().out)) == walks


def test_flags_of_both_kinds_of_audit_are_refused(capsys):
    assert main(["audit", DOWNHILL, "--stand", "--controller", "scc"]) == 2
    assert "--stand is for the standing audit, and --controller for a walk" in capsys.readouterr().err


def test_a_level_gives_what_its_imported_scene_gives(qapp, tmp_path, capsys):
    scene, inputs = str(tmp_path / "level.json"), tmp_path / "right.json"
    inputs.write_text('[{"move": 1, "frames": 60}]')
    assert main(["import", LEVEL, "-o", scene]) == 0
    for command, *more in (
        ["probe"],
        ["play", "--inputs", str(inputs)],
        ["log", str(GAME / "as-saved.csv"), "--explain", "0"],
    ):
        capsys.readouterr()
        direct, imported = (
            (main([command, each, *more]), capsys.readouterr().out) for each in (LEVEL, scene)
        )
        assert direct == imported
        assert direct[0] != 2
    assert main(["render", LEVEL, "-o", str(tmp_path / "level.png")]) == 0


def test_a_level_is_never_written_to(tmp_path, capsys):
    level = shutil.copytree(GAME, tmp_path / "game") / "level.tscn"
    assert main(["audit", str(level), "--accept", "1"]) == 2
    assert "probe-studio import" in capsys.readouterr().err
    assert level.read_bytes() == Path(LEVEL).read_bytes()
    (drawing := tmp_path / "a.svg").write_text(svg := '<svg><rect width="90" height="9"/></svg>')
    assert main(["render", str(drawing), "-o", str(drawing)]) == 2
    assert drawing.read_text() == svg


@pytest.mark.parametrize(("checks", "code"), [([{"at": [0, 9], "expect": {"grounded": True}}], 1), ([], 2)])
def test_the_exit_code_survives_a_broken_pipe(tmp_path, checks, code):
    scene = {"colliders": [{"points": [[-1, 0], [1, 0]]}], "checks": checks, "nmae": "This gets a warning."}
    (tmp_path / "a.json").write_text(json.dumps(scene))
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "probe_studio", "check", str(tmp_path / "a.json")]
    assert subprocess.run(command, stdout=writing, stderr=writing, check=False).returncode == code
    os.close(writing)
