"""Loading the kernel. Compiled, it takes about a second; as plain Python it is there at once, and slow."""

import importlib.util
import multiprocessing
import signal
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

_loading: threading.Thread | None = None


def load_kernel() -> ModuleType:
    return interpreted_kernel() if is_loading() else _compiled_kernel()


def load_in_the_background() -> Callable[[], None]:
    """Until it is done, new worlds use the plain Python. Returns the function that starts it."""
    global _loading
    _loading = threading.Thread(target=_load_without_compiling_here)
    return _loading.start


def is_loading() -> bool:
    return _loading is not None and (_loading.ident is None or _loading.is_alive())


@cache
def interpreted_kernel() -> ModuleType:
    spec = importlib.util.spec_from_file_location("interpreted_kernel", Path(__file__).with_name("kernel.py"))
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def entry_point(function: Any) -> Any:
    """A compiled function without numba's choosing among signatures, which takes longer than a cast."""
    return function.get_overload(function.signatures[0]) if hasattr(function, "signatures") else function


def _load_without_compiling_here() -> None:
    """The first load ever compiles for many seconds, which in a thread would make the window stutter."""
    from numba.core import event

    class NotYetCompiled(Exception):
        pass

    class Refusal(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            raise NotYetCompiled

        def on_end(self, _: object) -> None:
            pass

    try:
        with event.install_listener("numba:compile", Refusal()):
            _compiled_kernel()
    except NotYetCompiled:
        compiler = multiprocessing.get_context("spawn").Process(target=_fill_the_cache, daemon=True)
        compiler.start()
        compiler.join()
        _compiled_kernel()  # From the cache that it has filled or, if it failed, compiled here after all.


def _fill_the_cache() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _compiled_kernel()


@cache
def _compiled_kernel() -> ModuleType:
    from probe_studio.physics import kernel

    return kernel
