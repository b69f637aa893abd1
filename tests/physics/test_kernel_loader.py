import os
import shutil
import subprocess
import sys
from pathlib import Path

import probe_studio

LOAD = """
import time
from probe_studio import Collider, Scene, World
from probe_studio.physics import kernel_loader
def cast():
    return World(Scene([Collider("floor", [(-1, 0), (1, 0)])])).sphere_cast((0, 2), 0.5, (0, -1)).distance
start = kernel_loader.load_in_background()
before = cast()
start()
while kernel_loader.is_loading():
    time.sleep(0.05)
print(before, cast(), hasattr(kernel_loader.load_kernel().first_hit, "signatures"))
"""


def test_the_first_load_ever_fills_the_cache_and_casts_work_meanwhile(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", LOAD], env=environment, text=True)
    assert said.split() == ["1.5", "1.5", "True"]
    assert list(tmp_path.rglob("*.nbi"))


def test_with_no_folder_to_write_to_the_kernel_is_compiled_without_a_cache(tmp_path):
    # Not even root can make a folder where a file is.
    shutil.copytree(
        Path(probe_studio.__file__).parent,
        tmp_path / "probe_studio",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    blocked = tmp_path / "probe_studio" / "physics" / "__pycache__"
    blocked.touch()
    environment = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(blocked))
    said = subprocess.check_output([sys.executable, "-c", LOAD], env=environment, text=True, cwd=tmp_path)
    assert said.split() == ["1.5", "1.5", "True"]
    assert not list(tmp_path.rglob("*.nbi"))
