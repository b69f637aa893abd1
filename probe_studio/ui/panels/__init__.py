"""The panels around the canvas.

Those in `__all__` start out of sight. Each is imported when it is first used as an attribute of this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from probe_studio.ui.panels import (
        checks,
        colliders,
        compare,
        findings,
        parameter_form,
        properties,
        scene_settings,
        timeline,
    )

__all__ = [
    "checks",
    "colliders",
    "compare",
    "findings",
    "parameter_form",
    "properties",
    "scene_settings",
    "timeline",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
