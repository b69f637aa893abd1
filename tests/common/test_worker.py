"""A worker, and whatever it has started, ends with its parent."""

import os
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The tests use POSIX signals and pipes")

ROOT = Path(__file__).parent.parent.parent
# The engine says its own id and the worker's. The power never lets go of Python's lock.
WORK = """
import os, subprocess, sys, time
from contextlib import closing
from probe_studio.common.worker import Worker

def start_engine():
    code = f"import os, time; print(os.getpid(), {os.getpid()}, flush=True); time.sleep(600)"
    globals()["engine"] = subprocess.Popen([sys.executable, "-c", code])

def long_call():
    start_engine()
    10**10**9

def controller(world, capsule, state, input, dt):
    long_call()
"""


@pytest.fixture
def start(tmp_path):
    """Starts Python. All that it starts in turn shares its stderr, which so ends only when they all have."""
    started, pids = [], []

    def python(*arguments, **environment):
        command, environment = [sys.executable, *arguments], os.environ | environment
        environment["PYTHONPATH"] = os.pathsep.join([str(ROOT), str(tmp_path)])
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
        started.append(process := subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes))
        pids.extend(map(int, process.stderr.readline().split()))
        return process

    (tmp_path / "work.py").write_text(WORK)
    yield python
    for process in started:
        for pid in pids if not has_ended(process, 0) else ():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        with process:
            process.kill()


def has_ended(process, seconds=20):
    """Have all the processes that share its stderr?"""
    while select.select([process.stderr], [], [], seconds)[0]:
        if not process.stderr.read(4096):
            return True
    return False


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL", "SIGINT"])
def test_a_worker_in_a_long_call_and_its_child_end_with_the_parent(start, ending):
    process = start("-c", "from work import *; Worker().call(long_call)")
    assert not has_ended(process, 0)
    process.send_signal(getattr(signal, ending))
    assert has_ended(process)


def test_a_users_controller_in_a_long_call_ends_with_the_command(start, tmp_path):
    (tmp_path / "inputs.json").write_text('[{"frames": 3}]')
    scene = next((ROOT / "scenes").rglob("*.json"))
    process = start(
        "-m", "probe_studio", "play", str(scene), "--controller", "work.py", "--inputs", "inputs.json"
    )
    process.terminate()
    assert has_ended(process)


@pytest.mark.parametrize("ending", ["worker.close()", "del worker"])
def test_closing_or_dropping_a_worker_ends_its_child_while_the_parent_lives(start, ending):
    program = f"""
import multiprocessing.resource_tracker as tracker
from work import *
pipe = os.dup(2)
os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
tracker.ensure_running()  # It lasts as long as this process, so it must not get the pipe.
os.dup2(pipe, 2)
os.close(pipe)
worker = Worker()
worker.call(start_engine)
input()
{ending}
os.close(2)
time.sleep(600)"""
    process = start("-c", program)
    process.stdin.write(b"\n")
    assert (has_ended(process), process.poll()) == (True, None)


def test_a_worker_whose_parent_dies_as_it_starts_never_begins_its_call(start):
    program = """
from work import *
import multiprocessing
def die(_):
    print(multiprocessing.active_children()[0].pid, file=sys.stderr, flush=True)
    os.kill(os.getpid(), 9)
Worker().call(long_call, progress=die)"""
    assert has_ended(start("-c", program))


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_process_that_compiles_the_kernel_ends_with_its_parent(start, is_killed):
    program = """
import threading, work
from probe_studio.physics import kernel_loader
threading.Thread(target=kernel_loader.load_via_cache, args=(work.long_call,)).start()
input()"""
    process = start("-c", program)
    process.kill() if is_killed else process.stdin.write(b"\n")
    assert has_ended(process)
