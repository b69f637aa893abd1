"""The switches as the user left them, from one start to the next."""

from probe_studio.editing.snapping import Snapping
from probe_studio.ui.preferences import Preferences
from probe_studio.ui.state.studio import Studio


def remember(studio: Studio, preferences: Preferences) -> None:
    workspace = studio.editor.workspace
    preferences.set(
        off=sorted(studio.view.hidden_layers),
        resting=workspace.resting,
        **{f"snap_to_{name}": on for name, on in workspace.snapping._asdict().items()},
    )


def restore(studio: Studio, preferences: Preferences) -> None:
    workspace, defaults = studio.editor.workspace, Snapping()._asdict().items()
    studio.hide_layers(preferences.texts("off"))
    workspace.resting = preferences.get("resting", True)
    workspace.snapping = Snapping(*(preferences.get(f"snap_to_{name}", on) for name, on in defaults))
