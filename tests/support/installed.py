"""The other programs that tests run. Without one its tests skip, unless REQUIRE_ENGINES is set, as in CI."""

import os
import shutil
import subprocess

import pytest

GODOT = os.environ.get("GODOT") or shutil.which("godot4") or shutil.which("godot")


def _needs(found, reason):
    return pytest.mark.skipif(not (found or os.environ.get("REQUIRE_ENGINES")), reason=reason)


needs_godot = _needs(GODOT, "needs Godot 4, named by GODOT or on the PATH; scripts/debian-godot4 gets one")
needs_mono = _needs(shutil.which("mcs") and shutil.which("mono"), "needs mono-mcs")


def run_godot(project, *arguments, timeout=120):
    """Run Godot 4 with no window. Whatever it writes for its user stays in the project's folder."""
    assert GODOT, "Godot 4 was not found: set GODOT, or put it on the PATH"
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), f"{project}/.home")
    command = [GODOT, "--headless", "--path", project, *arguments]
    return subprocess.run(command, env=os.environ | homes, capture_output=True, text=True, timeout=timeout)
