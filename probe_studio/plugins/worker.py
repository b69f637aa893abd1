"""The process in which a user's probe runs, so that it can be stopped whatever it does."""

import io
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from ctypes import c_int
from multiprocessing.connection import Connection
from typing import Any

from probe_studio.audit.pose_results import as_row
from probe_studio.physics.kernel_loader import load_kernel
from probe_studio.physics.world import World
from probe_studio.plugins.user_code import UserCode
from probe_studio.probes.probe import ProbeError
from probe_studio.scene.model import Collider, Scene
from probe_studio.tracing.tracer import Tracer

WORLDS_KEPT = 2  # The window's, and a running audit's.
SLICE_SECONDS = 0.004  # Seconds that an audit keeps the probe from the window.


def packed(reply: object, place_of: Callable[[int], int | None]) -> bytes:
    """Both sides have the colliders, so each goes as its place in the scene."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            return place_of(id(value)) if type(value) is Collider else None

    buffer = io.BytesIO()
    Pickler(buffer).dump(reply)
    return buffer.getvalue()


def unpacked(data: bytes, colliders: tuple[Collider, ...]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: int) -> Collider:
            return colliders[place]

    return Unpickler(io.BytesIO(data)).load()


def serve(connection: Connection, reached: c_int) -> None:
    """Each request gets one reply: an error or "", and what was asked for.

    `reached` tells which of several positions is being answered, even once this process has been ended.
    """
    become_a_worker()
    load_kernel()
    code: UserCode
    worlds: dict[int, tuple[World, dict[int, int]]] = {}
    while True:
        try:
            request, *details = connection.recv()
        except EOFError:
            return
        error, places = "", dict[int, int]()
        result: object = None
        try:
            if request == "load":
                code = UserCode(*details)
                result = code.summary, code.parameters
            elif request == "world":
                slot, colliders = details
                worlds[slot] = World(Scene(colliders)), {id(each): at for at, each in enumerate(colliders)}
            elif request == "run":
                slot, units, capsule, settings = details
                world, places = worlds[slot]
                tracer, ground = Tracer(world, units), None
                try:
                    ground = code.answer(tracer, capsule, settings)
                finally:
                    result = ground, tracer.steps, tracer.hits
            elif request == "answers":
                slot, units, capsule, settings, positions = details
                result = rows = list[tuple[float, ...]]()
                ends = time.monotonic() + SLICE_SECONDS
                for reached.value, at in enumerate(positions.tolist()):
                    tracer = Tracer(worlds[slot][0], units)  # Never a silent one: it may read its trace.
                    rows.append(as_row(code.answer(tracer, capsule.at(at), settings)))
                    if time.monotonic() > ends:
                        break
        except ProbeError as failure:
            error = str(failure)
        print(end="", flush=True)
        connection.send_bytes(packed((error, result), places.get))


def become_a_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # What a probe prints must not end up in the JSON.
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
