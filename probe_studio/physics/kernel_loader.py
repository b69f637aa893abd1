"""Loading the kernel. Compiled, it takes about a second; as plain Python it is there at once, and slow."""

import importlib.util
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from probe_studio.common.errors import Cancelled
from probe_studio.common.worker import Worker, WorkerStopped

_loading: threading.Thread | None = None


def load_kernel() -> ModuleType:
    return interpreted_kernel() if is_loading() else _compiled_kernel()


def load_in_background() -> Callable[[], None]:
    """From now until the compiled kernel has loaded, new worlds use the plain one. Returns what starts it."""
    global _loading
    _loading = threading.Thread(target=load_via_cache, args=(_compiled_kernel,))
    return _loading.start


@cache
def can_cache() -> bool:
    """Has numba a folder that it can write to? Without one, each process compiles the kernel anew."""
    import numba

    try:
        numba.njit(cache=True)(is_loading)  # Nothing is compiled, since it is never called.
    except RuntimeError:
        return False
    return True


def is_loading() -> bool:
    return _loading is not None and (_loading.ident is None or _loading.is_alive())


def must_not_wait() -> bool:
    """Has this process a window, which compiling would freeze?"""
    return _loading is not None


@cache
def interpreted_kernel(folder: Path = Path(__file__).parent) -> ModuleType:
    spec = importlib.util.spec_from_file_location("interpreted_kernel", folder / "kernel.py")
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    vars(module)["INTERPRETED"] = True
    spec.loader.exec_module(module)
    return module


@cache
def entry_point(function: Any) -> Any:
    """A compiled function without numba's choosing among signatures, which takes longer than a cast."""
    return function.get_overload(function.signatures[0]) if hasattr(function, "signatures") else function


def load_via_cache(load: Callable[[], ModuleType]) -> None:
    """The first load ever compiles for many seconds, which in a thread would make the window stutter."""
    with suppress(Cancelled):
        with suppress(WorkerStopped), closing(Worker()) as compiler:
            compiler.call(_fill_cache, load, progress=_stop_if_quitting)
        load()


def _stop_if_quitting(_: float) -> None:
    if not threading.main_thread().is_alive():
        raise Cancelled


def _fill_cache(load: Callable[[], ModuleType]) -> None:
    if can_cache():
        load()


@cache
def _compiled_kernel() -> ModuleType:
    from probe_studio.physics import kernel

    return kernel
