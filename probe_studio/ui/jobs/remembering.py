"""How the user left a window: its panes and its switches."""

from probe_studio.editing.snapping import Snapping
from probe_studio.ui.window import Window


def remember(window: Window) -> None:
    workspace, preferences = window.studio.editor.workspace, window.preferences
    window.panes.remember(preferences)
    preferences.set(
        off=sorted(window.studio.hidden_layers),
        resting=workspace.resting,
        **{f"snap_to_{name}": on for name, on in workspace.snapping._asdict().items()},
    )


def restore(window: Window) -> None:
    workspace, defaults = window.studio.editor.workspace, Snapping()._asdict().items()
    preferences = window.preferences
    window.studio.hidden_layers = frozenset(preferences.texts("off"))
    workspace.resting = preferences.get("resting", True)
    workspace.snapping = Snapping(*(preferences.get(f"snap_to_{name}", on) for name, on in defaults))
    window.panes.restore(preferences)
