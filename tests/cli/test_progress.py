import io
import json
import sys

import pytest

import probe_studio as ps
from probe_studio.cli.main import main
from tests.support.building import FLOOR


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("command", "shown"),
    [("audit scene.json", "Auditing near-far"), ("import level.obj -o new.json", "Reading")],
)
def test_only_a_terminal_shows_progress_and_the_json_stays_clean(
    command, shown, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    ps.save_scene(ps.Scene([FLOOR]), "scene.json")
    (tmp_path / "level.obj").write_text("v -4 0 -1\nv -4 0 1\nv 4 0 1\nv 4 0 -1\nf 1 2 3 4\n")
    terminal, log = Terminal(), io.StringIO()
    for stream in (terminal, log):
        monkeypatch.setattr(sys, "stderr", stream)
        assert main([*command.split(), "--json"]) == 0
        assert isinstance(json.loads(capsys.readouterr().out), dict)
    *drawn, last, after = terminal.getvalue().split("\r")
    assert shown in "".join(drawn)
    assert (last.strip(), after, log.getvalue()) == ("", "", "")  # The line is wiped at the end.
