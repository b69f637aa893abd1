"""Which probes the table, the menu and the pickers list."""

from probe_studio.probes.probe import Probe
from probe_studio.ui.state.studio import Studio


def is_worth_listing(studio: Studio, probe: Probe) -> bool:
    """A built-in probe that works in pixels waits until the scene has pixels, or it has been chosen."""
    is_called_for = studio.scene.units.pixels_per_metre != 1 or probe in (studio.probe, studio.second_probe)
    return is_called_for or probe.is_users or not probe.works_in_pixels
