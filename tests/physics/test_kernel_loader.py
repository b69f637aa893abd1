import os
import subprocess
import sys

LOAD = """
import time
from probe_studio import Collider, Scene, World
from probe_studio.physics import kernel_loader
def cast():
    return World(Scene([Collider("floor", [(-1, 0), (1, 0)])])).sphere_cast((0, 2), 0.5, (0, -1)).distance
start = kernel_loader.load_in_the_background()
before = cast()
start()
while kernel_loader.is_loading():
    time.sleep(0.05)
loaded = kernel_loader.load_kernel().first_hit.stats
print(before, cast(), len(loaded.cache_hits), len(loaded.cache_misses))
"""


def test_the_first_load_ever_compiles_in_another_process_and_casts_work_meanwhile(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", LOAD], env=environment, text=True)
    assert said.split() == ["1.5", "1.5", "1", "0"]
