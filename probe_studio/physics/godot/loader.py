"""Loading this kernel on its first use. A window has it as plain Python meanwhile, with the same answers."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from probe_studio.physics import kernel_loader

_plain = False


def load_move_and_slide() -> Callable[..., Any]:
    return interpreted() if _plain or is_compiling() else compiled()


def is_compiling() -> bool:
    """Is a window still loading it in the background? The first call starts that."""
    return kernel_loader.must_not_wait() and (kernel_loader.is_loading() or _loading().is_alive())


def use_plain_kernel(plain: bool) -> None:
    """A worker that a window waits for must not compile it either."""
    global _plain
    _plain = plain


def interpreted() -> Callable[..., Any]:
    function: Callable[..., Any] = kernel_loader.interpreted_kernel(Path(__file__).parent).move_and_slide
    return function


@cache
def compiled() -> Callable[..., Any]:
    function: Callable[..., Any] = kernel_loader.entry_point(_compiled_kernel().move_and_slide)
    return function


@cache
def _loading() -> threading.Thread:
    thread = threading.Thread(target=kernel_loader.load_via_cache, args=(_compiled_kernel,))
    thread.start()
    return thread


def _compiled_kernel() -> ModuleType:
    from probe_studio.physics.godot import kernel

    return kernel
